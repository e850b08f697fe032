//! Examples as they are saved: numbers, and no pixels.

use serde::{Deserialize, Serialize};

use super::{Descriptor, tile::DIMENSIONS};

const FORMAT: u32 = 1;

/// What some examples look like, apart from the imagery that they were marked on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LearnedExamples {
    format: u32,
    /// An object's usual width and height on the ground.
    pub(super) metres: [f64; 2],
    descriptors: Vec<Vec<f32>>,
}

impl LearnedExamples {
    pub(super) fn new(metres: [f64; 2], descriptors: impl Iterator<Item = Descriptor>) -> Self {
        Self {
            format: FORMAT,
            metres,
            descriptors: descriptors.map(|descriptor| descriptor.as_slice().to_vec()).collect(),
        }
    }

    /// From its JSON.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let text = geoloupe_geodata::decode_text(bytes);
        let lesson: Self = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        let is_sound = lesson.count() > 0
            && lesson.descriptors.iter().all(|descriptor| descriptor.len() == DIMENSIONS)
            && lesson.metres.iter().all(|side| *side > 0.0);
        match lesson.format {
            FORMAT if is_sound => Ok(lesson),
            FORMAT => Err("the file is damaged".to_owned()),
            newer => Err(format!("a newer geoloupe wrote it (format {newer})")),
        }
    }

    /// The examples, with the surest finds that were like them.
    pub fn count(&self) -> usize {
        self.descriptors.len()
    }

    pub(super) fn descriptors(&self) -> Vec<Descriptor> {
        self.descriptors
            .iter()
            .map(|descriptor| Descriptor::from_column_slice(descriptor))
            .collect()
    }
}
