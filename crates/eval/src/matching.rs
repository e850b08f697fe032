//! Pairing finds with labels, one to one, the most confident first.

use std::{fmt, str::FromStr};

use geoloupe_core::{Pixel, Rect, Scale, categories};
use geoloupe_search::ASSUMED_METRES_PER_PIXEL;

use super::Object;

/// Thinner objects, labelled or found, count neither way.
const THINNEST: f64 = 4.0;

pub(super) fn is_thin(bounds: Rect<Pixel>) -> bool {
    bounds.width.min(bounds.height) < THINNEST
}

fn apart(a: Rect<Pixel>, b: Rect<Pixel>, Scale { x, y }: Scale) -> f64 {
    ((a.centre().x - b.centre().x) * x).hypot((a.centre().y - b.centre().y) * y)
}

/// When a find matches a label.
/// When a find counts as that of a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Their boxes overlap this much.
    Iou(f64),
    /// Their middles are this near.
    Metres(f64),
    /// The find's middle is in the label's box. Several may share one, as arrays share a roof.
    Within,
    /// The find's middle is in the label's box, and a second find there is a duplicate.
    Point,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Find {
    pub(super) bounds: Rect<Pixel>,
    pub(super) confidence: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Judgement {
    /// With the metres between the middles, if the image has a scale.
    Hit(Option<f64>),
    /// Its label was taken. A false alarm too.
    Duplicate,
    FalseAlarm,
    Uncounted,
}

pub(super) struct Matches {
    pub(super) finds: Vec<(Find, Judgement)>,
    pub(super) missed: Vec<Rect<Pixel>>,
}

impl Rule {
    /// The rule that `categories.toml` gives for a category, or else an IoU of 0.5.
    pub fn usual_for(category: &str) -> Self {
        let named = categories::named(category).and_then(|category| category.match_rule.as_ref());
        named.and_then(|rule| rule.parse().ok()).unwrap_or(Self::Iou(0.5))
    }

    /// None if they do not match. Greater is closer.
    pub(super) fn closeness(
        self,
        find: Rect<Pixel>,
        label: Rect<Pixel>,
        scale: Scale,
    ) -> Option<f64> {
        let metres = apart(find, label, scale);
        match self {
            Self::Metres(most) => (metres <= most).then_some(-metres),
            _ if label.area() == 0.0 => find.holds(label.centre()).then_some(-metres),
            Self::Iou(least) => Some(find.iou(label)).filter(|iou| *iou >= least),
            Self::Within | Self::Point => label.holds(find.centre()).then_some(-metres),
        }
    }

    pub(super) fn apply(
        self,
        mut finds: Vec<Find>,
        objects: &[Object],
        scale: Option<Scale>,
    ) -> Matches {
        let working = scale.unwrap_or(Scale::square(ASSUMED_METRES_PER_PIXEL));
        finds.sort_by(|a, b| b.confidence.unwrap_or(0.0).total_cmp(&a.confidence.unwrap_or(0.0)));
        let mut taken = vec![false; objects.len()];
        let judge = |find: Find| {
            let near = objects.iter().enumerate().filter_map(|(index, object)| {
                Some((index, self.closeness(find.bounds, object.bounds, working)?))
            });
            let near: Vec<_> = near.collect();
            let free =
                near.iter().filter(|(index, _)| !taken[*index]).max_by(|a, b| a.1.total_cmp(&b.1));
            let verdict = match free.map(|(index, _)| *index) {
                Some(index) if objects[index].is_ignored => Judgement::Uncounted,
                Some(index) => {
                    taken[index] = true;
                    Judgement::Hit(
                        scale.map(|scale| apart(find.bounds, objects[index].bounds, scale)),
                    )
                }
                None if is_thin(find.bounds) || (self == Self::Within && !near.is_empty()) => {
                    Judgement::Uncounted
                }
                None if near.is_empty() => Judgement::FalseAlarm,
                None => Judgement::Duplicate,
            };
            (find, verdict)
        };
        let finds = finds.into_iter().map(judge).collect();
        let missed =
            objects.iter().zip(taken).filter(|(object, taken)| !object.is_ignored && !taken);
        Matches { finds, missed: missed.map(|(object, _)| object.bounds).collect() }
    }
}

impl FromStr for Rule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').map(|(name, value)| (name, value.parse())) {
            Some(("iou", Ok(least))) if least > 0.0 && least <= 1.0 => Ok(Self::Iou(least)),
            Some(("metres", Ok(most))) if most > 0.0 => Ok(Self::Metres(most)),
            None if text == "within" => Ok(Self::Within),
            None if text == "point" => Ok(Self::Point),
            _ => Err("use iou:0.5, metres:6, point or within"),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Iou(least) => write!(formatter, "iou:{least}"),
            Self::Metres(most) => write!(formatter, "metres:{most}"),
            Self::Within => formatter.write_str("within"),
            Self::Point => formatter.write_str("point"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Judgement::*, *};

    #[test]
    fn the_most_confident_takes_the_label_and_the_rest_are_told_apart() {
        let square = |x: f64| Rect::new(x, 0.0, 10.0, 10.0);
        let objects = [(0.0, false), (100.0, false), (200.0, true)]
            .map(|(x, is_ignored)| Object { bounds: square(x), is_ignored });
        let finds = [(0.0, 0.6), (2.0, 0.9), (50.0, 0.5), (200.0, 0.4)]
            .map(|(x, confidence)| Find { bounds: square(x), confidence: Some(confidence) });
        let verdicts = |rule: Rule| {
            let matches = rule.apply(finds.to_vec(), &objects, Some(Scale::square(0.5)));
            assert_eq!(matches.missed, [square(100.0)]);
            matches.finds.into_iter().map(|(_, verdict)| verdict).collect::<Vec<_>>()
        };
        assert_eq!(verdicts(Rule::Iou(0.5)), [Hit(Some(1.0)), Duplicate, FalseAlarm, Uncounted]);
        assert_eq!(verdicts(Rule::Within), [Hit(Some(1.0)), Uncounted, FalseAlarm, Uncounted]);
    }

    #[test]
    fn every_categorys_rule_can_be_read() {
        for rule in categories::all().iter().filter_map(|category| category.match_rule.as_ref()) {
            assert!(rule.parse::<Rule>().is_ok(), "{rule}");
        }
    }
}
