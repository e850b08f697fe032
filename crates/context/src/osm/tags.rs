//! The things that OpenStreetMap is asked for, and their tags.

use std::ops::Range;

use geoloupe_core::{names, words};

pub(super) struct Thing {
    pub(super) category: &'static str,
    /// Any one of these will do. Each is `key=value` or `key` terms, all of which must hold.
    filters: &'static [&'static str],
}

const fn thing(category: &'static str, filters: &'static [&'static str]) -> Thing {
    Thing { category, filters }
}

static THINGS: [Thing; 16] = [
    thing("solar_panel", &["generator:source=solar", "plant:source=solar"]),
    thing("wind_turbine", &["generator:source=wind"]),
    thing("swimming_pool", &["leisure=swimming_pool"]),
    thing("building", &["building"]),
    thing("tree", &["natural=tree"]),
    thing("storage_tank", &["man_made=storage_tank"]),
    thing("silo", &["man_made=silo"]),
    thing("water_tower", &["man_made=water_tower"]),
    thing("chimney", &["man_made=chimney"]),
    thing("pylon", &["power=tower"]),
    thing("tennis_court", &["leisure=pitch sport=tennis"]),
    thing("basketball_court", &["leisure=pitch sport=basketball"]),
    thing("football_pitch", &["leisure=pitch sport=soccer"]),
    thing("car_park", &["amenity=parking"]),
    thing("greenhouse", &["building=greenhouse"]),
    thing("helipad", &["aeroway=helipad"]),
];

/// Words from which on a query says where things are, rather than what.
const RELATIONS: [&str; 9] =
    ["on", "near", "with", "without", "beside", "next", "by", "under", "behind"];

pub(super) fn named_in(query: &str) -> Vec<&'static Thing> {
    let mut query = words(query);
    query.truncate(
        query.iter().position(|word| RELATIONS.contains(&word.as_str())).unwrap_or(usize::MAX),
    );

    let position = |thing: &Thing| {
        let names = names::synonyms(thing.category).chain([thing.category]).map(words);
        let spans = names.filter_map(|name| {
            query
                .windows(name.len())
                .position(|phrase| phrase == name)
                .map(|start| start..start + name.len())
        });
        spans.max_by_key(ExactSizeIterator::len)
    };
    let named: Vec<_> = THINGS.iter().filter_map(|thing| Some((thing, position(thing)?))).collect();
    // In "house pools" the first word only says where, and in "solar roofs" the last does.
    let is_place = |thing: &Thing, span: &Range<usize>| {
        let is_said_of = |other: &Range<usize>| {
            other != span && (other.start == span.end || other.contains(&span.start))
        };
        thing.category == "building" && named.iter().any(|(_, other)| is_said_of(other))
    };
    named.iter().filter(|(thing, span)| !is_place(thing, span)).map(|(thing, _)| *thing).collect()
}

/// The category under which OpenStreetMap is asked for a find of this category, if it can be.
///
/// A model names things freely. The last words decide: a "backyard pool" is a pool, and a "pool
/// house" is a building.
pub fn osm_category(category: &str) -> Option<&'static str> {
    let mut said = words(category);
    said.pop_if(|last| ["lot", "field", "area", "ground"].contains(&last.as_str()));
    let fit = |thing: &'static Thing| {
        let names = names::synonyms(thing.category).chain(names::kinds(thing.category));
        let endings = names.chain([thing.category]).map(words).filter(|name| said.ends_with(name));
        // A silo is a kind of tank, but has tags of its own.
        Some((endings.map(|name| name.len()).max()?, thing.category == category, thing.category))
    };
    THINGS.iter().filter_map(fit).max().map(|(_, _, category)| category)
}

impl Thing {
    /// Each filter's keys, and their values where they matter.
    pub(super) fn filters(
        &self,
    ) -> impl Iterator<Item = Vec<(&'static str, Option<&'static str>)>> {
        let term = |term: &'static str| {
            term.split_once('=').map_or((term, None), |(key, value)| (key, Some(value)))
        };
        self.filters.iter().map(move |filter| filter.split(' ').map(term).collect())
    }

    /// A value may be a list, as `tennis;padel` is.
    pub(super) fn fits<'a>(&self, tag: impl Fn(&str) -> Option<&'a str>) -> bool {
        let holds = |(key, wanted): &(&str, Option<&str>)| {
            tag(key).is_some_and(|value| {
                wanted.map_or(value != "no", |wanted| {
                    value.split(';').any(|part| part.trim() == wanted)
                })
            })
        };
        self.filters().any(|terms| terms.iter().all(holds))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_subjects_of_a_query_are_looked_up() {
        let named =
            |query| super::named_in(query).iter().map(|thing| thing.category).collect::<Vec<_>>();
        assert_eq!(named("pools and solar panels on red roofs"), ["solar_panel", "swimming_pool"]);
        assert_eq!(named("rooftop solar"), ["solar_panel"]);
        assert_eq!(named("solar roofs"), ["solar_panel"]);
        assert_eq!(named("dwellings"), ["building"]);
        assert_eq!(named("Tennis Courts"), ["tennis_court"]);
        assert!(named("cars").is_empty());
    }

    #[test]
    fn a_find_is_of_the_thing_that_its_last_words_name() {
        let finds = ["backyard_pool", "pool_house", "solar_roof", "parking_lot", "silo", "boat"];
        assert_eq!(
            finds.map(|find| super::osm_category(find).unwrap_or("")),
            ["swimming_pool", "building", "solar_panel", "car_park", "silo", ""]
        );
    }
}
