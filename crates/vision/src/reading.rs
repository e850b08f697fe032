//! What a reply means: its findings, the closer looks that it calls for, and how it ended.

use std::ops::ControlFlow;

use geoloupe_core::{Finding, Purpose, Rect, Unit, words};
use geoloupe_search::{Brief, Earlier, Ending, Outcome, Request, Seen, Sink};
use serde_json::Value;

use crate::{
    boxes::number,
    client::Fault,
    grounding::{Frame, Marks, marks_of, members_of, text_of},
    prompt::{EXAMPLE_SUMMARY, is_from_example},
    reply::{FEATURE_LISTS, Piece, ReplyShape, stated_error},
};

/// A box over this much of the image places nothing, and means "look closer".
const WHOLE_IMAGE: f64 = 0.9;
/// With marks: the crop around a mark, less the tenth that the loop adds, and what counts as small.
const REFINING_CROP: f64 = 0.18 / 1.1;
const SMALL: f64 = 0.002;
const MAX_REPEATS: usize = 20;
const MAX_ITEMS: usize = 1000;
const MAX_SUMMARY_BYTES: usize = 2000;
const ECHOED: &str = "the model repeated the prompt's example. Use a stronger vision model";

/// A reply, piece by piece.
pub(crate) struct Reading<'a> {
    frame: Frame<'a>,
    sink: Sink<'a>,
    /// Each with whether a grid mark placed it too roughly.
    findings: Vec<(Finding<Unit>, bool)>,
    zooms: Vec<Request<Unit>>,
    /// None unless the reply says.
    is_complete: Option<bool>,
    boxed_everything: bool,
    repeats: usize,
    summary: String,
    /// Why an item was left out.
    flaw: Option<String>,
    /// Why the reply is no answer, whatever lists it holds.
    non_answer: Option<String>,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(frame: Frame<'a>, sink: Sink<'a>) -> Self {
        Self {
            frame,
            sink,
            findings: Vec::new(),
            zooms: Vec::new(),
            is_complete: None,
            boxed_everything: false,
            repeats: 0,
            summary: String::new(),
            flaw: None,
            non_answer: None,
        }
    }

    pub(crate) fn take(&mut self, piece: Piece) -> ControlFlow<()> {
        for item in piece.nested_features().into_iter().flatten() {
            let taken = self.take_feature(item).err();
            self.flaw.get_or_insert(taken.unwrap_or_else(|| {
                "the model put its features inside another member of its reply".to_owned()
            }));
        }
        let taken = match piece {
            Piece::Summary(text) => {
                let room = MAX_SUMMARY_BYTES.saturating_sub(self.summary.len());
                self.summary += &text;
                let text: String =
                    text.chars().take(room).map(|c| if c.is_control() { ' ' } else { c }).collect();
                if !text.is_empty() {
                    (self.sink)(Seen::Text(text));
                }
                Ok(())
            }
            Piece::Member(key, value) if words(&key).concat().eq("iscomplete") => {
                self.is_complete = Some(value == true || value == "true");
                Ok(())
            }
            Piece::Member(key, value) => {
                if let Some(error) = stated_error(&key, &value) {
                    self.non_answer = Some(format!("the model reported an error: “{error}”"));
                }
                Ok(())
            }
            Piece::Item(_, item)
                if is_from_example(&item, &["name", "category"])
                    || is_from_example(&item, &["reason", "targetObject"]) =>
            {
                self.non_answer = Some(ECHOED.to_owned());
                Ok(())
            }
            Piece::Item(list, item)
                if list == "crowds" && is_from_example(&item, &["category"]) =>
            {
                self.non_answer = Some(ECHOED.to_owned());
                Ok(())
            }
            Piece::Item(list, item)
                if list == "crowds" && item["boxes"] == Value::Array(Vec::new()) =>
            {
                Ok(())
            }
            Piece::Item(list, item) if list.starts_with("zoom") => self.take_zoom(&item),
            Piece::Item(list, item)
                if list == "crowds" || FEATURE_LISTS.contains(&list.as_str()) =>
            {
                // One bad box must not cost the rest.
                let members = members_of(&item);
                let taken: Vec<_> = members.iter().map(|one| self.take_feature(one)).collect();
                taken.into_iter().collect()
            }
            Piece::Item(list, _) => Err(format!(
                "the model listed things under `{}`, which was not asked for",
                list.escape_debug()
            )),
        };
        if let Err(flaw) = taken {
            self.flaw.get_or_insert(flaw);
        }
        let is_endless = self.repeats > MAX_REPEATS
            || self.findings.len() + self.zooms.len() > MAX_ITEMS
            || self.summary.len() > 10 * MAX_SUMMARY_BYTES;
        if is_endless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn take_feature(&mut self, item: &Value) -> Result<(), String> {
        for finding in self.frame.findings(item)? {
            let same = |(old, _): &&mut (Finding<Unit>, bool)| {
                old.bounds == finding.bounds && old.category == finding.category
            };
            if finding.revises.is_none() && finding.bounds.area() >= WHOLE_IMAGE {
                self.boxed_everything = true;
            } else if let Some((_, is_rough)) = self.findings.iter_mut().find(same) {
                // Two things at one grid mark are a crowd.
                *is_rough = true;
                self.repeats += 1;
            } else {
                (self.sink)(Seen::Finding(finding.clone()));
                let is_rough = self.is_rough(item, &finding);
                self.findings.push((finding, is_rough));
            }
        }
        Ok(())
    }

    /// Whether it is small or doubtful. `size` is in grid cells.
    fn is_rough(&self, item: &Value, finding: &Finding<Unit>) -> bool {
        let Marks::Grid(grid) = self.frame.marks else { return false };
        let is_small = number(&item["size"])
            .is_some_and(|side| side * side < SMALL * f64::from(grid.columns * grid.rows));
        is_small
            || marks_of(item).len() > 1
            || finding.confidence.is_some_and(|confidence| confidence < 0.5)
    }

    fn take_zoom(&mut self, item: &Value) -> Result<(), String> {
        let zoom = Request::new(Purpose::Zoom, self.frame.region(item)?, text_of(item, "reason"));
        let target = Some(text_of(item, "targetObject")).filter(|target| !target.is_empty());
        self.zooms.push(Request { categories: target.into_iter().collect(), ..zoom });
        Ok(())
    }

    pub(crate) fn ending(&self, asked: Result<(), Fault>, shape: ReplyShape) -> Ending {
        let has_items = !self.findings.is_empty() || !self.zooms.is_empty();
        // What did arrive stands, but such a reply withdraws nothing and completes nothing.
        let no_answer = if has_items { Ending::Truncated } else { Ending::Failed };
        let is_echo = [EXAMPLE_SUMMARY, "...", "…"].contains(&self.summary.as_str()) && !has_items;
        let non_answer = self.non_answer.clone().or(is_echo.then(|| ECHOED.to_owned()));
        if let (Ok(()) | Err(Fault::Length), Some(cause)) = (&asked, non_answer) {
            return no_answer(cause);
        }
        match (asked, shape) {
            (Ok(()) | Err(Fault::Length), ReplyShape::Whole) => {
                self.flaw.clone().map_or(Ending::Whole, Ending::Truncated)
            }
            (Ok(()), ReplyShape::Flawed(cause)) => no_answer(cause.to_owned()),
            (Ok(()), ReplyShape::Absent(_)) if has_items => Ending::Truncated(
                self.flaw.clone().unwrap_or("the model gave no list of features".to_owned()),
            ),
            (Ok(()), ReplyShape::Unfinished) => Ending::Truncated(Fault::Broken.to_string()),
            (Ok(()), ReplyShape::Absent(text)) if text.is_empty() => {
                Ending::Failed("the model's reply was empty".to_owned())
            }
            (Ok(()), ReplyShape::Absent(text)) => Ending::Failed(format!(
                "the model answered “{text}”, not the JSON that was asked for. Use a stronger vision model"
            )),
            (Err(fault @ Fault::Length), ReplyShape::Unfinished) => {
                Ending::Truncated(fault.to_string())
            }
            (Err(fault), _) if has_items => Ending::Truncated(fault.to_string()),
            (Err(fault), _) if fault.is_unreachable() => Ending::Unreachable(fault.to_string()),
            (Err(fault), _) => Ending::Failed(fault.to_string()),
        }
    }

    /// Sends the requests: the model's own unless it is done, and those that its finds call for.
    pub(crate) fn conclude(
        mut self,
        ending: Ending,
        brief: &Brief<'_>,
        refines_all: bool,
    ) -> Outcome {
        let is_done = self.is_complete == Some(true);
        let mut requests = if is_done { Vec::new() } else { std::mem::take(&mut self.zooms) };
        if self.boxed_everything {
            let quarter = |(x, y)| {
                Request::new(
                    Purpose::Zoom,
                    Rect::new(x, y, 0.5, 0.5),
                    "One box held the whole image: look closer",
                )
            };
            requests.extend([(0.0, 0.0), (0.5, 0.0), (0.0, 0.5), (0.5, 0.5)].map(quarter));
        }
        if matches!(self.frame.marks, Marks::Grid(_)) {
            requests.extend(self.refinements(refines_all));
        }
        let is_complete = requests.is_empty();
        let has_given_up = is_complete && self.is_complete == Some(false);
        if has_given_up && ending == Ending::Whole {
            let text = "The model said that it had not finished, but asked for no closer look. Check the result by eye, or search a smaller area.";
            (self.sink)(Seen::Warning(text.to_owned()));
        }
        for request in requests {
            (self.sink)(Seen::Request(request));
        }
        let can_withdraw = !(self.boxed_everything || has_given_up && self.findings.is_empty());
        let sought =
            brief.earlier.iter().filter(|earlier| can_withdraw && was_sought(earlier, brief));
        Outcome { ending, is_complete, sought: sought.map(|earlier| earlier.id.clone()).collect() }
    }

    /// A close crop around each mark that is small, doubtful or in a crowd. Neighbours share one.
    fn refinements(&self, refines_all: bool) -> Vec<Request<Unit>> {
        let mut requests: Vec<Request<Unit>> = Vec::new();
        for (finding, is_rough) in &self.findings {
            let is_crowded = self
                .findings
                .iter()
                .filter(|(other, _)| other.bounds.shared_area(finding.bounds) > 0.0)
                .count()
                > 1;
            let is_covered = requests.iter().any(|request| request.region.contains(finding.bounds));
            if (refines_all || *is_rough || is_crowded) && !is_covered {
                let crop = Rect::around(finding.bounds.centre(), REFINING_CROP, REFINING_CROP)
                    .clamped(Rect::WHOLE);
                requests.push(Request::new(
                    Purpose::Verify,
                    crop,
                    format!("Place “{}” exactly", finding.name),
                ));
            }
        }
        requests
    }
}

/// Every look carries the whole query. But where that names several things or none, a zoom made
/// for one of them says nothing of the others.
fn was_sought(earlier: &Earlier, brief: &Brief<'_>) -> bool {
    let target = words(&brief.categories.join(" "));
    let query = words(brief.query);
    let name_words = words(&format!("{} {}", earlier.finding.category, earlier.finding.name));
    let is_for_one_thing = !query.is_empty()
        && !brief.query.contains([',', '&'])
        && !query.iter().any(|word| word == "and" || word == "or");
    let is_the_query = is_for_one_thing
        && (name_words.iter().any(|word| query.contains(word))
            || !target.iter().any(|word| query.contains(word)));
    brief.is_marked
        || target.is_empty()
        || name_words.iter().any(|word| target.contains(word))
        || is_the_query
}
