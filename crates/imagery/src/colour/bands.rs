//! Which of a file's bands are red, green and blue.

use std::{fmt, str::FromStr};

use geoloupe_core::Advice;
use serde::{Deserialize, Serialize};

use crate::{About, ImageryError};

/// The numbers of the red, green and blue bands, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "[u16; 3]")]
pub struct Bands([u16; 3]);

const EXPECTED: &str = "give the numbers of the red, green and blue bands, from 1, such as 3,2,1";

impl TryFrom<[u16; 3]> for Bands {
    type Error = &'static str;

    fn try_from(numbers: [u16; 3]) -> Result<Self, Self::Error> {
        if numbers.contains(&0) { Err(EXPECTED) } else { Ok(Self(numbers)) }
    }
}

impl FromStr for Bands {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<u16>> =
            text.split(',').map(|part| part.trim().parse().ok()).collect();
        numbers.and_then(|numbers| <[u16; 3]>::try_from(numbers).ok()).ok_or(EXPECTED)?.try_into()
    }
}

impl fmt::Display for Bands {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "{red},{green},{blue}")
    }
}

impl From<Bands> for [u16; 3] {
    fn from(bands: Bands) -> Self {
        bands.0
    }
}

/// What the user and the sidecars say of a file's samples. It wins over the file itself.
#[derive(Clone, Default)]
pub(crate) struct Hints {
    pub(crate) bands: Option<Bands>,
    /// The indices of bands, each with a name. Earlier ones count first.
    pub(crate) names: Vec<(usize, String)>,
    pub(crate) nodata: Option<f32>,
}

impl Hints {
    /// The indices of red, green and blue among `count` bands. `is_rgb` if the file's format says
    /// that they are the first three.
    pub(crate) fn choose(
        &self,
        count: usize,
        is_rgb: bool,
        about: &mut About,
    ) -> Result<[usize; 3], ImageryError> {
        let name = about.name.clone();
        if let Some(Bands(numbers)) = self.bands {
            let indices = numbers.map(|number| usize::from(number) - 1);
            return match indices.into_iter().find(|index| *index >= count) {
                None => Ok(indices),
                Some(index) => Err(ImageryError::NoSuchBand { name, band: index + 1, count }),
            };
        }
        let named = |colour| {
            let fits = |(index, text): &&(usize, String)| *index < count && names(text, colour);
            self.names.iter().find(fits).map(|(index, _)| *index)
        };
        match ["red", "green", "blue"].map(named) {
            [Some(red), Some(green), Some(blue)]
                if red != green && green != blue && blue != red =>
            {
                Ok([red, green, blue])
            }
            _ if count < 3 => Ok([0; 3]),
            _ if is_rgb => Ok([0, 1, 2]),
            _ => {
                about.warnings.push(format!(
                    "{name} does not say which of its {count} bands are red, green and blue, so the \
                     first three were assumed. Satellites often put blue first. {}.",
                    Advice::GiveBands
                ));
                Ok([0, 1, 2])
            }
        }
    }
}

/// Whether a band's name is that of this colour: "Red (665 nm)" is, and "Red edge" is not.
fn names(text: &str, colour: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|letter: char| !letter.is_alphabetic());
    let is_other = ["edge", "infra", "coast"].iter().any(|word| text.contains(word));
    !is_other && (words.any(|word| word == colour) || text.trim() == &colour[..1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_are_found_by_their_names() {
        let names =
            ["Coastal blue", "B2 Blue", "green", "Red edge", "Red (665 nm)", "Near infra-red"];
        let names = names.map(str::to_owned).into_iter().enumerate().collect();
        let mut about = About::image("scene.tif");
        let chosen = Hints { names, ..Hints::default() }.choose(6, false, &mut about).unwrap();
        assert_eq!((chosen, about.warnings.len()), ([4, 2, 1], 0));
    }

    #[test]
    fn only_three_numbers_from_one_are_bands() {
        assert_eq!("3, 2,1".parse::<Bands>().unwrap().to_string(), "3,2,1");
        assert!(
            ["0,1,2", "1,2", "1,2,3,4", "r,g,b"].iter().all(|text| text.parse::<Bands>().is_err())
        );
    }
}
