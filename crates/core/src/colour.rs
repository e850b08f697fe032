//! Basic colour words, and which of them some pixels have.

use serde::{Deserialize, Serialize};

/// A windscreen, a shadow or a rim takes up much of a thing, so a hue counts for more than a grey.
const HUE_WEIGHT: usize = 2;

/// A basic colour word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Colour {
    White,
    Grey,
    Black,
    Red,
    Orange,
    Brown,
    Yellow,
    Green,
    Blue,
}

const WORDS: [(&str, Colour); 11] = [
    ("white", Colour::White),
    ("grey", Colour::Grey),
    ("black", Colour::Black),
    ("red", Colour::Red),
    ("orange", Colour::Orange),
    ("brown", Colour::Brown),
    ("yellow", Colour::Yellow),
    ("green", Colour::Green),
    ("blue", Colour::Blue),
    ("gray", Colour::Grey),
    ("silver", Colour::Grey),
];

impl Colour {
    /// The colour that a lower-case word names.
    pub fn named(word: &str) -> Option<Self> {
        WORDS.iter().find(|(name, _)| *name == word).map(|(_, colour)| *colour)
    }

    /// The colour of a thing with these sRGB pixels. None if there are none.
    pub fn of_pixels(pixels: &[[u8; 3]]) -> Option<Self> {
        let hues: Vec<_> = pixels.iter().copied().filter_map(hue).collect();
        if hues.len() * HUE_WEIGHT > pixels.len() - hues.len() {
            let count = |colour: &Self| hues.iter().filter(|hue| *hue == colour).count();
            return WORDS.iter().map(|(_, colour)| *colour).max_by_key(count);
        }
        let mut levels: Vec<_> = pixels.iter().filter_map(|pixel| pixel.iter().max()).collect();
        levels.sort();
        // Glass darkens a part of a white car, and glare lightens a part of a black one.
        Some(match (levels.get(levels.len() / 2)?, levels.get(levels.len() * 2 / 3)?) {
            (_, 205..) => Self::White,
            (..105, _) => Self::Black,
            _ => Self::Grey,
        })
    }
}

impl std::fmt::Display for Colour {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(WORDS.iter().find(|(_, one)| one == self).map_or("", |(name, _)| name))
    }
}

/// None for a grey. Haze and skylight tint every grey blue, so a blue must be stronger.
fn hue(pixel: [u8; 3]) -> Option<Colour> {
    let [red, green, blue] = pixel.map(f64::from);
    let value = red.max(green).max(blue);
    let chroma = value - red.min(green).min(blue);
    let degrees = (3_f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees();
    let colour = match degrees {
        -150.0..-60.0 if chroma < 45.0 => return None,
        _ if chroma < 28.0 || chroma < 0.2 * value => return None,
        -60.0..22.0 => Colour::Red,
        22.0..50.0 if value < 190.0 => Colour::Brown,
        22.0..42.0 => Colour::Orange,
        42.0..70.0 => Colour::Yellow,
        70.0..170.0 => Colour::Green,
        _ if chroma < 45.0 => return None,
        _ => Colour::Blue,
    };
    Some(colour)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case([235, 238, 245], "white")]
    #[case([140, 148, 165], "grey")]
    #[case([35, 45, 70], "black")]
    #[case([180, 95, 70], "red")]
    #[case([120, 90, 60], "brown")]
    #[case([235, 215, 60], "yellow")]
    #[case([50, 120, 70], "green")]
    #[case([50, 100, 190], "blue")]
    fn paint_decides_rather_than_dark_glass(#[case] paint: [u8; 3], #[case] word: &str) {
        let pixels = [vec![paint; 6], vec![[30, 35, 45]; 4]].concat();
        assert_eq!(Colour::of_pixels(&pixels).unwrap().to_string(), word);
    }
}
