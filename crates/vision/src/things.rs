//! The things that a query names, as far as the table of categories knows them.

use geoloupe_core::{
    categories::{self, Category},
    query::{Query, Vocabulary},
};

const USUAL_METRES_PER_PIXEL: f64 = 0.3;

/// Those that are named as a whole, and not by one of their kinds.
pub(crate) fn named_in(query: &str) -> Vec<&'static Category> {
    let query = Query::read(query, &Vocabulary::of_those(|_| true));
    let things = query.things().filter(|thing| !thing.is_narrower);
    things.filter_map(|thing| categories::named(&thing.category)).collect()
}

/// The resolution that the smallest thing named needs.
pub(crate) fn metres_per_pixel(query: &str) -> f64 {
    let needed = named_in(query).into_iter().filter_map(|category| category.metres_per_pixel);
    needed.reduce(f64::min).unwrap_or(USUAL_METRES_PER_PIXEL)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_smallest_thing_named_decides() {
        let needed = ["cars near bridges", "Storage tanks", "yurts"].map(super::metres_per_pixel);
        assert_eq!(needed.to_vec(), [0.2, 0.5, 0.3]);
    }
}
