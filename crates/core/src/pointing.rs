//! Which thing a rough click and a few words mean. Pure and deterministic.

use geo::{Area, BoundingRect, Distance, Euclidean, Geometry, Point};
use serde::{Deserialize, Serialize};

use crate::{Feature, Rect, Review, Unit, api::Click, categories, words};

/// The error radius, in standard deviations of the click.
const RADIUS_SIGMAS: f64 = 2.5;
/// The best candidate must be this many times as likely as the next, and within this share of the
/// radius. Both were chosen on the train splits.
const CLEAR_ODDS: f64 = 1.3;
const CLEAR_REACH: f64 = 0.62;
/// A choice with less than this share of the best's likelihood is not worth offering.
const WORTH_OFFERING: f64 = 0.05;
const MOST_CHOICES: usize = 3;

const FILLERS: &str = "a an the this that these those one it here there thing object what which is \
    i mean me show select pick find please near nearest closest next by to of on at in side most";
/// They may be in a candidate's name, and need not be.
const LOOKS: &str = "red green blue white black grey gray yellow orange brown dark light pale bright \
    round square long old new parked";
/// What follows one of these is not what is meant, but something near it.
const RELATIONS: &str = "near next by behind beside under with opposite";
const SIZES: [(&str, f64); 2] = [
    ("large larger largest big bigger biggest", 1.0),
    ("small smaller smallest little tiny", -1.0),
];
/// Each way, as east and north.
const WAYS: [(&str, [f64; 2]); 4] = [
    ("north northern northernmost top upper", [0.0, 1.0]),
    ("south southern southernmost bottom lower", [0.0, -1.0]),
    ("east eastern easternmost right rightmost", [1.0, 0.0]),
    ("west western westernmost left leftmost", [-1.0, 0.0]),
];

/// Something that may be meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Given back in the answer.
    pub id: String,
    /// In `snake_case`, singular.
    pub category: String,
    /// Its label.
    pub name: String,
    /// In metres east and north of the click.
    pub shape: Geometry,
    /// Rejected, or otherwise no longer to be trusted. It is never chosen.
    pub is_stale: bool,
}

/// What was meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "status", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Resolution {
    /// Clearly this one.
    Grounded { id: String },
    /// One of these two or three, likeliest first; or perhaps this one, at the radius's edge.
    Ambiguous { ids: Vec<String> },
    /// Nothing that is known. A closer look there may find it.
    Unresolved,
}

/// Resolves a click among a search's features.
pub fn resolve_among<'a>(
    click: &Click,
    features: impl IntoIterator<Item = &'a Feature>,
) -> Resolution {
    let candidate = |feature: &Feature| {
        Some(Candidate {
            id: feature.id.clone(),
            category: feature.properties.category.clone(),
            name: feature.properties.name.clone(),
            shape: click.at.flatten(&feature.shape()?),
            is_stale: feature.properties.review == Review::Rejected,
        })
    };
    let candidates: Vec<_> = features.into_iter().filter_map(candidate).collect();
    resolve(click.radius_m, &click.hint, &candidates)
}

/// Whether words speak of one thing that was pointed at, as "this pool" does.
pub fn is_pointing(text: &str) -> bool {
    let words = words(text);
    match &words[..] {
        [first, ..] if has("this that", first) => true,
        [first, .., last] if first == "the" => text.trim().to_lowercase().ends_with(last.as_str()),
        _ => false,
    }
}

/// The words of a hint that name a kind of thing.
pub fn nouns(hint: &str) -> String {
    Hint::read(hint).nouns.join(" ")
}

/// The click is at the origin. No hint picks what lies farther than `radius_m` from it.
pub fn resolve(radius_m: f64, hint: &str, candidates: &[Candidate]) -> Resolution {
    let hint = Hint::read(hint);
    let click = Geometry::from(Point::new(0.0, 0.0));
    let mut near: Vec<_> = (candidates.iter())
        .filter(|candidate| {
            !candidate.is_stale && Euclidean.distance(&click, &candidate.shape) <= radius_m
        })
        .filter_map(|candidate| {
            Some((candidate, Rect::<Unit>::from(candidate.shape.bounding_rect()?)))
        })
        .collect();
    let best_fit = near.iter().filter_map(|(candidate, _)| hint.fit(candidate)).max();
    near.retain(|(candidate, _)| best_fit.is_some() && hint.fit(candidate) == best_fit);

    let sigma = (radius_m / RADIUS_SIGMAS).max(0.1);
    let score = |(candidate, bounds): &(&Candidate, Rect<Unit>)| {
        log_likelihood(*bounds, sigma) + hint.preference(candidate.shape.unsigned_area(), *bounds)
    };
    near.sort_by(|a, b| score(b).total_cmp(&score(a)).then_with(|| a.0.id.cmp(&b.0.id)));
    let mut distinct: Vec<(&Candidate, Rect<Unit>)> = Vec::new();
    for (candidate, bounds) in near {
        let is_twin = |(other, theirs): &(&Candidate, Rect<Unit>)| {
            other.category == candidate.category && crate::matching::boxes_agree(*theirs, bounds)
        };
        if !distinct.iter().any(is_twin) {
            distinct.push((candidate, bounds));
        }
    }
    let Some(best) = distinct.first() else { return Resolution::Unresolved };
    let odds: Vec<_> = distinct.iter().map(|scored| (score(scored) - score(best)).exp()).collect();
    let is_close = Euclidean.distance(&click, &best.0.shape) <= CLEAR_REACH * radius_m;
    if is_close && odds.get(1).is_none_or(|next| next * CLEAR_ODDS <= 1.0) {
        return Resolution::Grounded { id: best.0.id.clone() };
    }
    let offered = odds.iter().filter(|odds| **odds >= WORTH_OFFERING).count().min(MOST_CHOICES);
    Resolution::Ambiguous {
        ids: distinct.iter().take(offered).map(|scored| scored.0.id.clone()).collect(),
    }
}

/// People aim near the middle. The density is normalised, so a thing wins over what it stands on.
fn log_likelihood(bounds: Rect<Unit>, sigma: f64) -> f64 {
    let along = |offset: f64, side: f64| {
        let variance = sigma.powi(2) + (side / 4.0).powi(2);
        -(offset.powi(2) / variance + variance.ln()) / 2.0
    };
    along(bounds.centre().x, bounds.width) + along(bounds.centre().y, bounds.height)
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

#[derive(Default)]
struct Hint {
    nouns: Vec<String>,
    looks: Vec<String>,
    /// 1 for large, -1 for small.
    size: f64,
    way: [f64; 2],
}

impl Hint {
    fn read(text: &str) -> Self {
        let mut hint = Self::default();
        for word in words(text) {
            if let Some((_, size)) = SIZES.iter().find(|(list, _)| has(list, &word)) {
                hint.size = *size;
            } else if let Some((_, way)) = WAYS.iter().find(|(list, _)| has(list, &word)) {
                hint.way = [hint.way[0] + way[0], hint.way[1] + way[1]];
            } else if has(LOOKS, &word) {
                hint.looks.push(word);
            } else if !hint.nouns.is_empty() && has(RELATIONS, &word) {
                break;
            } else if !has(FILLERS, &word) {
                hint.nouns.push(word);
            }
        }
        hint
    }

    /// None unless every noun names the candidate. Then, how many of the looks are in its name.
    fn fit(&self, candidate: &Candidate) -> Option<usize> {
        let name_words = words(&format!("{} {}", candidate.category, candidate.name));
        let category = &candidate.category;
        let others: Vec<_> =
            categories::synonyms(category).chain(categories::kinds(category)).collect();
        let is_named = others.contains(&self.nouns.join(" ").as_str())
            || self
                .nouns
                .iter()
                .all(|noun| name_words.contains(noun) || others.contains(&noun.as_str()));
        is_named.then(|| self.looks.iter().filter(|word| name_words.contains(word)).count())
    }

    /// In the units of a log-likelihood: twice the area, or eight metres that way, count about 3.
    fn preference(&self, area: f64, bounds: Rect<Unit>) -> f64 {
        let centre = bounds.centre();
        4.5 * self.size * area.max(1.0).ln()
            + 0.4 * (self.way[0] * centre.x + self.way[1] * centre.y)
    }
}
