//! Positions as people paste them. Latitude comes first, unless letters or its size say otherwise.

use geoloupe_core::LonLat;

/// A place, and the zoom if a link gave one, on the scale of 256 px tiles.
pub fn parse(text: &str) -> Option<(LonLat, Option<f64>)> {
    let text = text.trim().replace(['−', '–'], "-");
    if text.contains("://") || text.starts_with("geo:") || text.contains("/maps") {
        return from_link(
            &text
                .replace("%2C", ",")
                .replace("%2c", ",")
                .replace("%7E", "~")
                .replace("%20", "")
                .replace('+', ""),
        );
    }
    Some((from_words(&text)?, None))
}

fn from_link(link: &str) -> Option<(LonLat, Option<f64>)> {
    let after = |marker: &str| -> Vec<f64> {
        let rest = link.split_once(marker).map_or("", |(_, rest)| rest);
        let end =
            rest.find(|c: char| !c.is_ascii_digit() && !".,-/~".contains(c)).unwrap_or(rest.len());
        rest[..end].split([',', '/', '~']).map_while(|number| number.parse().ok()).collect()
    };
    let zoom = ["z=", "lvl=", "zoom="].iter().find_map(|marker| after(marker).first().copied());
    let found = |lat: f64, lon: f64, zoom: Option<f64>| {
        Some((place(lat, lon)?, zoom.filter(|zoom| (0.0..=24.0).contains(zoom))))
    };
    // Google gives its pin after the view.
    if let ([lat], [lon]) = (&after("!3d")[..], &after("!4d")[..]) {
        return found(*lat, *lon, None);
    }
    if let [zoom, lat, lon] = after("map=")[..] {
        return found(lat, lon, Some(zoom));
    }
    if let ([lat], [lon]) = (&after("lat=")[..], &after("lon=")[..]) {
        return found(*lat, *lon, zoom);
    }
    ["@", "geo:", "ll=", "cp=", "q=", "query=", "center=", "coordinate=", "/place/", "/search/"]
        .iter()
        .find_map(|marker| match after(marker)[..] {
            // Google writes `17z` for a zoom, and `250m` for a height.
            [lat, lon, third] if link.contains(&format!(",{third}z")) => {
                found(lat, lon, Some(third))
            }
            [lat, lon, ..] => found(lat, lon, zoom),
            _ => None,
        })
}

fn from_words(text: &str) -> Option<LonLat> {
    let mut text = text.to_uppercase();
    for (word, letter) in [
        ("LATITUDE", ""),
        ("LONGITUDE", "X"),
        ("LAT", ""),
        ("LONG", "X"),
        ("LON", "X"),
        ("LNG", "X"),
    ] {
        text = text.replace(word, letter);
    }
    // `48,8584 2,2945` uses decimal commas, and `48,2` does not.
    let decimal_commas = text
        .as_bytes()
        .windows(3)
        .filter(|three| three[1] == b',' && three[0].is_ascii_digit() && three[2].is_ascii_digit());
    if !text.contains('.') && decimal_commas.count() == 2 {
        text = text.replace(", ", " ").replace(',', ".");
    }
    let is_known = |c: char| {
        c.is_ascii_digit() || c.is_whitespace() || "NSEWX.,;:=-+/()[]°º'\"′″’”".contains(c)
    };
    let numbers = text
        .split(|c: char| !c.is_ascii_digit() && !".-".contains(c))
        .filter(|word| !word.is_empty());
    let numbers: Vec<f64> = numbers
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()
        .filter(|_| text.chars().all(is_known))?;
    if ![2, 4, 6].contains(&numbers.len()) {
        return None;
    }
    let angle = |parts: &[f64]| {
        let fraction: Option<f64> = parts[1..]
            .iter()
            .zip([60.0, 3600.0])
            .map(|(part, per)| (0.0..60.0).contains(part).then(|| part / per))
            .sum();
        Some((parts[0].abs() + fraction?).copysign(parts[0]))
    };
    let (first, second) = numbers.split_at(numbers.len() / 2);
    let first = angle(first)?;
    let second = angle(second)?;
    let leads_with_lon = match text.matches(['N', 'S', 'E', 'W']).collect::<Vec<_>>()[..] {
        [] => text.trim_start_matches(['(', '[']).starts_with('X') || first.abs() > 90.0,
        ["N" | "S", "E" | "W"] => false,
        ["E" | "W", "N" | "S"] => true,
        _ => return None,
    };
    let (lat, lon) = if leads_with_lon { (second, first) } else { (first, second) };
    let signed =
        |value: f64, letter: char| if text.contains(letter) { -value.abs() } else { value };
    place(signed(lat, 'S'), signed(lon, 'W'))
}

fn place(lat: f64, lon: f64) -> Option<LonLat> {
    (lat.abs() <= 90.0 && lon.abs() <= 180.0).then_some(LonLat::new(lon, lat))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("-33.8568, 151.2153", None)]
    #[case("(−33.8568 151.2153)", None)]
    #[case("151.2153,-33.8568", None)]
    #[case("-33,8568; 151,2153", None)]
    #[case("lat: -33.8568, lng: 151.2153", None)]
    #[case("33.8568° S, 151.2153° E", None)]
    #[case("33°51'24.5\"S 151°12'55.1\"E", None)]
    #[case("E151 12.918 S33 51.408", None)]
    #[case("geo:-33.8568,151.2153?z=18", Some(18.0))]
    #[case(
        "https://www.google.com/maps/place/Opera/@-33.8568,151.2153,17.5z/data=!3m1",
        Some(17.5)
    )]
    #[case("https://www.google.com/maps/@-33.8568,151.2153,20m/data=!3m1", None)]
    #[case("https://maps.google.com/?q=-33.8568%2C151.2153", None)]
    #[case("https://www.openstreetmap.org/#map=19/-33.8568/151.2153", Some(19.0))]
    #[case("https://www.bing.com/maps?cp=-33.8568~151.2153&lvl=16", Some(16.0))]
    fn finds_the_opera_house(#[case] text: &str, #[case] zoom: Option<f64>) {
        let found = parse(text).unwrap();
        assert!(found.0.distance(LonLat::new(151.2153, -33.8568)) < 2.0, "{found:?}");
        assert_eq!(found.1, zoom);
    }

    #[rstest]
    #[case("Sydney")]
    #[case("10 Downing Street 2")]
    #[case("95, 200")]
    #[case("2000")]
    fn leaves_other_text_to_the_place_search(#[case] text: &str) {
        assert_eq!(parse(text), None);
    }

    proptest! {
        #[test]
        fn whatever_it_accepts_is_on_earth(text in r"(geo:|://|@|map=|[0-9]{1,3}|[-.,/° NSEW]|\PC){0,14}") {
            prop_assert!(parse(&text).is_none_or(|(place, _)| place.lat.abs() <= 90.0 && place.lon.abs() <= 180.0));
        }
    }
}
