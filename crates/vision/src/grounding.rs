//! From an item of a reply to a place on the image.

use std::str::FromStr;

use geoloupe_core::{Finder, Finding, Rect, Size, Unit, category_name, display_name};
use geoloupe_search::{Earlier, marks::MarkGrid};
use serde_json::Value;

use crate::{
    boxes::{Written, number},
    profile::Profile,
};

/// The side of the box that a grid mark stands for, as a share of the image.
const MARK_BOX: f64 = 0.06;
const BOX_KEYS: [&str; 7] = ["box", "boxes", "region", "box_2d", "bbox_2d", "bbox", "boundingBox"];

/// How a model says where things are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grounding {
    /// It writes coordinates.
    Boxes,
    /// It picks numbers drawn on the image.
    Marks,
}

impl FromStr for Grounding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "boxes" => Ok(Self::Boxes),
            "marks" => Ok(Self::Marks),
            _ => Err("use boxes or marks"),
        }
    }
}

/// What is drawn on one image.
#[derive(Clone, Copy)]
pub(crate) enum Marks<'a> {
    None,
    Grid(MarkGrid),
    /// Numbered from 1.
    Candidates(&'a [Earlier]),
}

/// All that is needed to read the places in one reply.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) size: Size,
    pub(crate) marks: Marks<'a>,
}

pub(crate) fn written_box(item: &Value) -> Option<Written> {
    BOX_KEYS.iter().find_map(|key| Written::of(item.get(key)?))
}

pub(crate) fn marks_of(item: &Value) -> Vec<u32> {
    let given = item.get("marks").or(item.get("mark")).unwrap_or(&Value::Null);
    let numbers = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    numbers.iter().filter_map(number).map(|mark| mark as u32).collect()
}

/// A member as one line of plain text, of bounded length.
pub(crate) fn text_of(item: &Value, key: &str) -> String {
    let letters = item[key].as_str().unwrap_or_default().trim().chars();
    letters.take(600).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

impl Frame<'_> {
    /// A box as the model should write it.
    pub(crate) fn write(&self, rect: Rect<Unit>) -> Value {
        self.profile.box_format.write(rect, self.size)
    }

    /// How it should write one, in words.
    pub(crate) fn explain(&self) -> String {
        self.profile.box_format.explain(self.size)
    }

    /// One finding, or one for each candidate that the item picks. An error says what is wrong.
    pub(crate) fn findings(&self, item: &Value) -> Result<Vec<Finding<Unit>>, String> {
        let marks = marks_of(item);
        match self.marks {
            Marks::Candidates(candidates) if !marks.is_empty() => {
                let pick = |mark: &u32| {
                    let picked = candidates
                        .get((*mark as usize).wrapping_sub(1))
                        .ok_or_else(|| unknown_mark(*mark))?;
                    let is_corrected = marks.len() == 1 && written_box(item).is_some();
                    let bounds =
                        if is_corrected { self.boxed(item)? } else { picked.finding.bounds };
                    Ok(Finding {
                        revises: Some(picked.id.clone()),
                        ..describe(item, &picked.finding.category, bounds)
                    })
                };
                marks.iter().map(pick).collect()
            }
            Marks::Grid(grid) if !marks.is_empty() => {
                let cells = cells(grid, &marks)?;
                // Two marks far apart are two guesses, and the first is the better.
                let is_near =
                    |other: &&Rect<Unit>| cells[0].grown(1e-3, 1e-3).shared_area(**other) > 0.0;
                let around = cells
                    .iter()
                    .take(2)
                    .filter(is_near)
                    .fold(cells[0], |around, cell| around.union(*cell));
                Ok(vec![describe(
                    item,
                    "object",
                    Rect::around(around.centre(), MARK_BOX, MARK_BOX).clamped(Rect::WHOLE),
                )])
            }
            _ => Ok(vec![describe(item, "object", self.boxed(item)?)]),
        }
    }

    /// The region of a zoom request.
    pub(crate) fn region(&self, item: &Value) -> Result<Rect<Unit>, String> {
        match (self.marks, marks_of(item)) {
            (Marks::Grid(grid), marks) if !marks.is_empty() => {
                let cells = cells(grid, &marks)?;
                let around = cells.iter().fold(cells[0], |around, cell| around.union(*cell));
                Ok(around.grown(cells[0].width, cells[0].height).clamped(Rect::WHOLE))
            }
            _ => self.boxed(item),
        }
    }

    fn boxed(&self, item: &Value) -> Result<Rect<Unit>, String> {
        let written = written_box(item)
            .ok_or("the model named something without saying where, so it was left out")?;
        self.profile.box_format.read(written, self.size).ok_or_else(|| {
            format!(
                "the model gave coordinates that are off the {} scale, so they were left out. {}",
                self.profile.box_format,
                geoloupe_core::Advice::CheckBoxFormat
            )
        })
    }
}

/// An item with several `boxes` and no marks stands for one item with each of them.
pub(crate) fn members_of(item: &Value) -> Vec<Value> {
    let is_crowd = marks_of(item).is_empty() && Written::of(&item["boxes"]).is_none();
    let boxes = item["boxes"].as_array().filter(|boxes| is_crowd && !boxes.is_empty());
    let Some(boxes) = boxes else { return vec![item.clone()] };
    let mut shared = item.clone();
    shared["boxes"] = Value::Null;
    let member = |bounds: &Value| {
        let mut member = shared.clone();
        member["box"] = bounds.clone();
        member
    };
    boxes.iter().map(member).collect()
}

fn cells(grid: MarkGrid, marks: &[u32]) -> Result<Vec<Rect<Unit>>, String> {
    marks.iter().map(|mark| grid.cell(*mark).ok_or_else(|| unknown_mark(*mark))).collect()
}

fn unknown_mark(mark: u32) -> String {
    format!("the model picked mark {mark}, which is not on the image")
}

fn describe(item: &Value, default_category: &str, bounds: Rect<Unit>) -> Finding<Unit> {
    let first =
        |keys: &[&str]| keys.iter().map(|key| text_of(item, key)).find(|text| !text.is_empty());
    let category = first(&["category", "label", "name"])
        .map_or_else(|| default_category.to_owned(), |text| category_name(&text));
    // Some write a percentage.
    let confidence =
        number(&item["confidence"]).map(|value| if value >= 2.0 { value / 100.0 } else { value });
    Finding {
        name: first(&["name", "label"]).unwrap_or_else(|| display_name(&category)),
        description: text_of(item, "description"),
        reasoning: text_of(item, "reasoning"),
        confidence: confidence.filter(|value| (0.0..=1.0).contains(value)),
        ..Finding::new(Finder::Vision, &category, bounds)
    }
}
