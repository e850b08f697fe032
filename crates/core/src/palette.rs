//! A colour for each category.

use crate::{Change, Properties, categories};

/// Bright on imagery, and apart for the common kinds of colour blindness. None is red or green.
const COLOURS: [&str; 8] =
    ["#ffd60a", "#4cc9ff", "#ff8fcf", "#ff9633", "#e6fff5", "#b29bff", "#6f8dff", "#e0c39a"];

/// The categories on a map, and which colour each was given.
#[derive(Debug, Default)]
pub struct Palette(Vec<(String, usize)>);

impl Change {
    /// What has changed stands out, and the rest recedes.
    pub fn colour(self) -> &'static str {
        match self {
            Self::New => "#ffd60a",
            Self::Gone => "#ff5fd2",
            Self::Same => "#9fd8ff",
            Self::Uncertain => "#ff9633",
        }
    }
}

impl Palette {
    /// That of its change if there are two dates, and else that of its category.
    pub fn colour_of(&mut self, find: &Properties) -> &'static str {
        find.change.map_or_else(|| self.colour(&find.category), Change::colour)
    }

    /// No two share one until all are taken. A built-in category has its usual one if that is free.
    pub fn colour(&mut self, category: &str) -> &'static str {
        if let Some((_, index)) = self.0.iter().find(|(known, _)| known == category) {
            return COLOURS[*index];
        }
        let usual = categories::named(category).and_then(|known| known.colour.as_deref());
        let usual = COLOURS.iter().position(|colour| Some(*colour) == usual);
        let users = |index: &usize| self.0.iter().filter(|(_, used)| used == index).count();
        let index = usual.into_iter().chain(0..COLOURS.len()).min_by_key(users).unwrap_or(0);
        self.0.push((category.to_owned(), index));
        COLOURS[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_categories_get_eight_colours_and_keep_them() {
        let mut palette = Palette::default();
        let categories =
            ["tree", "boat", "solar_panel", "pier", "crane", "buoy", "vehicle", "dock"];
        let mut colours = categories.map(|category| palette.colour(category));
        assert_eq!(categories.map(|category| palette.colour(category)), colours);
        assert_eq!(colours[0], COLOURS[4]);
        colours.sort_unstable();
        assert!(colours.windows(2).all(|pair| pair[0] != pair[1]));
    }
}
