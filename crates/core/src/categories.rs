//! The things that geoloupe knows by name, from `categories.toml`. To add one, add a table there.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

/// The category whose finds have a peak power.
pub const SOLAR_PANEL: &str = "solar_panel";
/// The category that arrays lie on.
pub const BUILDING: &str = "building";

/// How a thing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// As it is seen.
    #[default]
    Free,
    /// With straight edges and right angles.
    Built,
    /// As a circle.
    Round,
    /// It is measured rather than counted, as water is.
    Region,
}

/// What is known of one kind of thing.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Category {
    /// As outputs spell it: singular, in `snake_case`. It is the name of its table.
    #[serde(skip)]
    pub name: String,
    /// Whether the embedded detector finds it.
    pub built_in: bool,
    /// Other names that mean all of it, as "car" does for `vehicle`.
    pub synonyms: Vec<String>,
    /// Names that mean only some of it, as "van" does for `vehicle`.
    pub kinds: Vec<String>,
    /// Words before it that ask for no more than the thing, as "parked" does.
    pub modifiers: Vec<String>,
    /// Whether a building has one only if it lies on its roof, rather than beside it.
    pub is_on_roofs: bool,
    /// The resolution at which it is some twenty pixels across, which a model's sweep then uses.
    pub metres_per_pixel: Option<f64>,
    /// The usual range of its long side, in metres. Of a region, that of a piece that shows what it is.
    pub length_m: Option<[f64; 2]>,
    /// Its usual length divided by its width, if it has one.
    pub elongation: Option<f64>,
    /// How its outline is drawn.
    pub form: Form,
    /// What the `text` analyst is told to find in place of its name. Any one phrase will do.
    pub looks_like: Vec<String>,
    /// What counts as one of it, where a vision model could be in doubt.
    pub one_is: Option<String>,
    /// Its OpenStreetMap tags. Any one entry will do, and all of its `key=value` or `key` terms must hold.
    pub osm: Vec<String>,
    /// The tags that a new one gets beside the first entry of `osm`.
    pub osm_also: String,
    /// Its usual colour on the map.
    pub colour: Option<String>,
    /// When a find of it counts as right in an evaluation, if not at an IoU of 0.5. Panels and
    /// turbines have loose boxes, and trees only points.
    pub match_rule: Option<String>,
}

/// Every category, in the file's order.
pub fn all() -> &'static [Category] {
    static ALL: LazyLock<Vec<Category>> = LazyLock::new(|| {
        #[expect(clippy::expect_used, reason = "the file is embedded, and tests read it")]
        let tables: IndexMap<String, Category> =
            toml::from_str(include_str!("categories.toml")).expect("categories.toml is valid");
        tables.into_iter().map(|(name, category)| Category { name, ..category }).collect()
    });
    &ALL
}

/// The categories that the embedded detector finds.
pub fn built_in() -> impl Iterator<Item = &'static Category> {
    all().iter().filter(|category| category.built_in)
}

/// The category with this name, as outputs spell it.
pub fn named(name: &str) -> Option<&'static Category> {
    all().iter().find(|category| category.name == name)
}

/// The synonyms of the category with this name. An unknown category has none.
pub fn synonyms(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    named(name).into_iter().flat_map(|category| &category.synonyms).map(String::as_str)
}

/// The names of the kinds of the category with this name. An unknown category has none.
pub fn kinds(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    named(name).into_iter().flat_map(|category| &category.kinds).map(String::as_str)
}

/// The category that this is a kind of, as `vehicle` is for "van" and for `truck`.
pub fn broader_than(kind: &str) -> Option<&'static str> {
    let has_kind = |category: &&Category| category.kinds.iter().any(|one| one == kind);
    all().iter().find(has_kind).map(|category| category.name.as_str())
}

/// `a_b_c`, `b_c` and `c`.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.match_indices('_').map(|(at, _)| &name[at + 1..]))
}

/// Whether some words are a category's name, as "parked car" is `parked_car`.
fn spells(words: &str, name: &str) -> bool {
    words.split(' ').eq(name.split('_'))
}

/// `building` for `damaged_building`. None for a thing with a name of its own, such as `palm_tree`.
pub fn plain_thing(kind: &str) -> Option<&'static str> {
    let called = |noun: &str| {
        let is_synonym = |words: &str| spells(words, noun);
        all().iter().find(|one| one.name == noun || synonyms(&one.name).any(is_synonym))
    };
    let plain = endings(kind).skip(1).find_map(called).filter(|_| called(kind).is_none())?;
    Some(&plain.name)
}

/// What is known of the thing that a category's name ends in: a `rusty_tank` is a storage tank.
pub fn nearest(name: &str) -> Option<&'static Category> {
    let broader = |ending| all().iter().find(|category| stands_for(ending, &category.name));
    endings(name).find_map(|ending| named(ending).or_else(|| broader(ending)))
}

/// How things of this category are drawn.
pub fn form_of(name: &str) -> Form {
    nearest(name).map(|category| category.form).unwrap_or_default()
}

/// Whether a find of one category is a thing of another. A model may say `house` for `building`.
pub fn stands_for(found: &str, wanted: &str) -> bool {
    found == wanted || synonyms(wanted).chain(kinds(wanted)).any(|words| spells(words, found))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_spelled_as_outputs_spell_it_and_keeps_its_place() {
        for category in all() {
            assert_eq!(crate::category_name(&category.name), category.name);
        }
        assert_eq!(all()[0].name, "solar_panel");
    }

    #[test]
    fn a_name_that_is_not_listed_is_known_by_its_last_words() {
        let known = |name| nearest(name).map(|category| category.name.as_str());
        let names = ["rusty_tank", "clay_tennis_court", "pine", "boat_ramp"].map(known);
        assert_eq!(names, [Some("storage_tank"), Some("tennis_court"), Some("tree"), None]);
    }

    #[test]
    fn every_thing_has_a_usual_length() {
        assert!(all().len() >= 100);
        for Category { name, length_m, .. } in all() {
            assert!(length_m.is_some_and(|[least, most]| 0.0 < least && least < most), "{name}");
        }
    }
}
