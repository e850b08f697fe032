//! What an analyst is shown and told.

use geoloupe_core::{
    Finding, LonLat, Pixel, Purpose, Rect, Scene, Unit,
    query::Vocabulary,
    question::{Question, Reading},
};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::Calls;

/// One region's image. Its pixels are square on the ground.
#[derive(Clone, Debug)]
pub struct View {
    /// The alpha channel says where there is imagery.
    pub image: RgbaImage,
    /// Its width and height on the ground, if the imagery has a scale.
    pub metres: Option<[f64; 2]>,
    /// Its corners, clockwise from the top left, if the imagery has a position.
    pub footprint: Option<[LonLat; 4]>,
    /// Where it lies on the source's grid.
    pub window: Rect<Pixel>,
    /// Where it lies in the capture.
    pub in_capture: Rect<Unit>,
    /// The part that was asked for. The rest is margin, which a neighbour may hold better.
    pub focus: Rect<Unit>,
    /// The image's pixels to each real pixel of the imagery. Under 1, a closer look shows more.
    pub enlargement: f64,
    /// Whether it is a contact sheet, with a panel for each of the brief's `earlier` finds.
    pub is_sheet: bool,
}

/// What a look is for.
#[derive(Clone)]
pub struct Brief<'a> {
    /// The user's words.
    pub query: &'a str,
    /// What else is known.
    pub context: &'a Context,
    /// From 1.
    pub pass: u8,
    /// The kind of look.
    pub purpose: Purpose,
    /// Why it was asked for.
    pub reason: &'a str,
    /// What it was asked for.
    pub categories: &'a [String],
    /// What earlier passes found wholly within the image.
    pub earlier: Vec<Earlier>,
    /// Whether `earlier` is drawn on the image, as marks numbered from 1.
    pub is_marked: bool,
    /// Whether it is one of a large search's many looks, which should give way to others.
    pub is_bulk: bool,
    /// How many closer looks the budget leaves for it to ask for.
    pub closer_looks: u32,
    /// Every request to a model is taken from this.
    pub calls: &'a Calls<'a>,
}

/// A finding of an earlier pass, on this image.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Earlier {
    pub id: String,
    pub finding: Finding<Unit>,
}

/// What is known beyond the pixels. Much of it is outside text, to be passed on as data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    /// When the imagery was taken.
    pub imagery_date: Option<String>,
    /// The time there now, with its zone.
    pub local_time: Option<String>,
    /// The place's name.
    pub place: Option<String>,
    /// Recent headlines about it.
    pub news: Vec<String>,
    /// The searches that this one follows up, oldest first.
    pub thread: Vec<Turn>,
    /// The scene summary of one of those.
    pub scene: Option<Scene>,
}

/// An earlier search of the same conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    /// The user's words.
    pub query: String,
    /// How it ended.
    pub summary: String,
    /// The middle area among what it found.
    pub median_area_m2: Option<f64>,
    /// How its words were understood, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
}

impl Turn {
    /// The question that the next search of a conversation follows up.
    pub fn last_question(thread: &[Self], vocabulary: &Vocabulary) -> Option<Question> {
        thread.iter().fold(None, |before, turn| {
            turn.question.clone().or_else(|| {
                let reading = Reading::of(&turn.query, before.as_ref(), vocabulary);
                let is_understood = reading.unknown.is_empty();
                Some(if is_understood { reading.question } else { Question::of_words(&turn.query) })
            })
        })
    }
}
