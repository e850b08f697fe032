//! Everyday words, and the tags that OpenStreetMap has for them.

use geoloupe_core::words;

pub(super) struct Thing {
    pub(super) category: &'static str,
    /// Other names for it, between commas.
    names: &'static str,
    /// Any one of these will do. Each is `key=value` or `key` terms, all of which must hold.
    filters: &'static [&'static str],
}

const fn thing(
    category: &'static str,
    names: &'static str,
    filters: &'static [&'static str],
) -> Thing {
    Thing { category, names, filters }
}

static THINGS: [Thing; 16] = [
    thing(
        "solar_panel",
        "solar,panel,pv,photovoltaic",
        &["generator:source=solar", "plant:source=solar"],
    ),
    thing("wind_turbine", "turbine,windmill", &["generator:source=wind"]),
    thing("swimming_pool", "pool", &["leisure=swimming_pool"]),
    thing("building", "house,roof,rooftop,home", &["building"]),
    thing("tree", "", &["natural=tree"]),
    thing("storage_tank", "tank", &["man_made=storage_tank"]),
    thing("silo", "", &["man_made=silo"]),
    thing("water_tower", "", &["man_made=water_tower"]),
    thing("chimney", "", &["man_made=chimney"]),
    thing("pylon", "power tower,transmission tower", &["power=tower"]),
    thing("tennis_court", "tennis", &["leisure=pitch sport=tennis"]),
    thing("basketball_court", "basketball", &["leisure=pitch sport=basketball"]),
    thing("football_pitch", "football,soccer", &["leisure=pitch sport=soccer"]),
    thing("car_park", "parking", &["amenity=parking"]),
    thing("greenhouse", "glasshouse", &["building=greenhouse"]),
    thing("helipad", "", &["aeroway=helipad"]),
];

/// Words from which on a query says where things are, rather than what.
const RELATIONS: [&str; 9] =
    ["on", "near", "with", "without", "beside", "next", "by", "under", "behind"];

pub(super) fn named_in(query: &str) -> Vec<&'static Thing> {
    let mut query = words(query);
    query.truncate(
        query.iter().position(|word| RELATIONS.contains(&word.as_str())).unwrap_or(usize::MAX),
    );
    // In "rooftop solar" and "house pools", the first word only says where.
    let position = |thing: &Thing| {
        let names = thing
            .names
            .split(',')
            .chain([thing.category])
            .map(words)
            .filter(|name| !name.is_empty());
        let spans = names.filter_map(|name| {
            query
                .windows(name.len())
                .position(|own| own == name)
                .map(|start| start..start + name.len())
        });
        spans.max_by_key(ExactSizeIterator::len)
    };
    let named: Vec<_> = THINGS.iter().filter_map(|thing| Some((thing, position(thing)?))).collect();
    let is_place = |thing: &Thing, end: usize| {
        thing.category == "building" && named.iter().any(|(_, span)| span.start == end)
    };
    named
        .iter()
        .filter(|(thing, span)| !is_place(thing, span.end))
        .map(|(thing, _)| *thing)
        .collect()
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
                    value.split(';').any(|own| own.trim() == wanted)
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
        assert_eq!(named("Tennis Courts"), ["tennis_court"]);
        assert!(named("cars").is_empty());
    }
}
