//! The things that geoloupe knows by name, from `categories.toml`. To add one, add a table there.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

/// The category whose finds have a peak power.
pub const SOLAR_PANEL: &str = "solar_panel";
/// The category that arrays lie on.
pub const BUILDING: &str = "building";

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

/// Whether a find of one category is a thing of another. A model may say `house` for `building`.
pub fn stands_for(found: &str, wanted: &str) -> bool {
    let is_name = |name: &str| name.split(' ').eq(found.split('_'));
    found == wanted || synonyms(wanted).chain(kinds(wanted)).any(is_name)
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
}
