//! How closely `--thorough` must look for the things that a query names.

use geoloupe_core::{
    categories,
    query::{Query, Vocabulary},
};

const USUAL: f64 = 0.3;

/// The resolution that the smallest thing named needs.
pub(crate) fn metres_per_pixel(query: &str) -> f64 {
    let query =
        Query::read(query, &Vocabulary::of_those(|category| category.metres_per_pixel.is_some()));
    let things = query.things().filter(|thing| !thing.is_narrower);
    let needed = things.filter_map(|thing| categories::named(&thing.category)?.metres_per_pixel);
    needed.reduce(f64::min).unwrap_or(USUAL)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_smallest_thing_named_decides() {
        let needed = ["cars near bridges", "Storage tanks", "yurts"].map(super::metres_per_pixel);
        assert_eq!(needed.to_vec(), [0.2, 0.5, 0.3]);
    }
}
