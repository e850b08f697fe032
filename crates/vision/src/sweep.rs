//! How closely `--thorough` must look for the things that a query names.

use geoloupe_core::words;

const USUAL: f64 = 0.3;

/// Metres per pixel at which each thing is some twenty pixels across, or more.
const NEEDED: [(f64, &str); 5] = [
    (0.05, "person manhole hydrant bench bicycle skylight chimney antenna cow sheep cattle"),
    (0.2, "solar pv panel car van vehicle trampoline tent shed tarpaulin tarp crosswalk kayak"),
    (0.3, "pool truck lorry bus boat container tree helicopter"),
    (
        0.5,
        "building house roof tank silo court aircraft plane airplane greenhouse pylon crane turbine",
    ),
    (1.0, "ship bridge stadium pitch field runway warehouse factory roundabout quarry lake pond"),
];

pub(crate) fn metres_per_pixel(query: &str) -> f64 {
    let words = words(query);
    let is_named =
        |things: &str| things.split(' ').any(|thing| words.iter().any(|word| word == thing));
    NEEDED.iter().find(|(_, things)| is_named(things)).map_or(USUAL, |(metres, _)| *metres)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_smallest_thing_named_decides() {
        let needed = ["cars near bridges", "Storage tanks", "yurts"].map(super::metres_per_pixel);
        assert_eq!(needed.to_vec(), [0.2, 0.5, 0.3]);
    }
}
