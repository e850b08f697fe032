//! The things that OpenStreetMap is asked for, and their tags.

use std::sync::LazyLock;

use geoloupe_core::{
    categories,
    query::{Query, Term, Vocabulary},
    words,
};

pub(super) struct Thing {
    pub(super) category: &'static str,
    /// Any one of these will do. Each is `key=value` or `key` terms, all of which must hold.
    filters: &'static [String],
}

static THINGS: LazyLock<Vec<Thing>> = LazyLock::new(|| {
    let tagged = categories::all().iter().filter(|category| !category.osm.is_empty());
    tagged.map(|category| Thing { category: &category.name, filters: &category.osm }).collect()
});

/// The subjects of a query that OpenStreetMap has tags for.
pub(super) fn named_in(query: &str) -> Vec<&'static Thing> {
    let query = Query::read(query, &Vocabulary::of_those(|category| !category.osm.is_empty()));
    let terms = query.subject_terms();
    let is_subject = |thing: &Thing, (index, term): (usize, &Term)| {
        // In "house pools" the first word only says where.
        let is_place = thing.category == "building"
            && terms
                .get(index + 1)
                .and_then(Term::thing)
                .is_some_and(|next| next.category != "building");
        !is_place
            && term
                .thing()
                .is_some_and(|named| named.category == thing.category && !named.is_narrower)
    };
    THINGS
        .iter()
        .filter(|thing| terms.iter().enumerate().any(|term| is_subject(thing, term)))
        .collect()
}

/// The category under which OpenStreetMap is asked for a find of this category, if it can be.
///
/// A model names things freely. The last words decide: a "backyard pool" is a pool, and a "pool
/// house" is a building.
pub fn osm_category(category: &str) -> Option<&'static str> {
    let mut said = words(category);
    said.pop_if(|last| ["lot", "field", "area", "ground"].contains(&last.as_str()));
    let fit = |thing: &'static Thing| {
        let names = categories::synonyms(thing.category).chain(categories::kinds(thing.category));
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
