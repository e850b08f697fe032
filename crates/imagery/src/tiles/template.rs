//! URL templates: XYZ, TMS, quadkeys, WMTS, WMS, ArcGIS and static maps.

use geoloupe_core::{LonLat, Mercator, Point, Rect};
use geoloupe_geodata::mercator_metres;
use url::Url;

use crate::ImageryError;

/// A square of the Web Mercator map. Rows count from the north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Tile {
    pub zoom: u8,
    pub x: u32,
    pub y: u32,
}

impl Tile {
    /// The part of the map that it shows.
    pub fn bounds(self) -> Rect<Mercator> {
        let side = (-f64::from(self.zoom)).exp2();
        Rect::new(f64::from(self.x) * side, f64::from(self.y) * side, side, side)
    }

    pub(super) fn ancestor(self, levels: u8) -> Self {
        Self { zoom: self.zoom - levels, x: self.x >> levels, y: self.y >> levels }
    }

    fn quadkey(self) -> String {
        let digit =
            |bit: u8| char::from(b'0' + ((self.x >> bit & 1) + 2 * (self.y >> bit & 1)) as u8);
        (0..self.zoom).rev().map(digit).collect()
    }
}

#[derive(Clone)]
pub(super) struct Template {
    text: String,
    tile_size: u32,
}

impl Template {
    pub(super) fn new(text: &str, tile_size: u32) -> Result<Self, ImageryError> {
        // Copied from a browser's address bar, the braces are escaped.
        let text =
            ["%7B", "%7b"].iter().fold(text.to_owned(), |text, open| text.replace(open, "{"));
        let template = Self { text: text.replace("%7D", "}").replace("%7d", "}"), tile_size };
        let url = |zoom, x, y| template.url(Tile { zoom, x, y });
        let first = url(8, 0, 0)?;
        let names_zooms = template.text.contains("{by-zoom:");
        if [url(8, 12, 0)?, url(8, 0, 12)?].contains(&first)
            || (url(9, 0, 0)? == first && !names_zooms)
        {
            let cause =
                "it needs {z}, {x} and {y}; or {quadkey}; or {bbox}; or {lon}, {lat} and {zoom}";
            return Err(ImageryError::Template(cause.to_owned()));
        }
        Ok(template)
    }

    pub(super) fn url(&self, tile: Tile) -> Result<Url, ImageryError> {
        let mut pieces = self.text.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let value = self.value(name, tile).ok_or_else(|| {
                let name: String =
                    name.chars().take_while(char::is_ascii_alphabetic).take(20).collect();
                ImageryError::Template(format!(
                    "{{{name}}} is not a known placeholder; put its value in its place"
                ))
            })?;
            text = text + &value + rest;
        }
        let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| ImageryError::Template("it is not an http or https URL".to_owned()))
    }

    /// The same text for everyone who uses the service, each with a key of their own.
    pub(super) fn without_keys(&self) -> String {
        let is_key = |part: &&str| {
            let name = part.split_once('=').unwrap_or_default().0.to_lowercase();
            ["key", "token", "api", "sig"].iter().any(|word| name.contains(word))
        };
        self.text.split(['?', '&']).filter(|part| !is_key(part)).collect::<Vec<_>>().join("&")
    }

    fn value(&self, name: &str, tile: Tile) -> Option<String> {
        let centre = LonLat::from_mercator(tile.bounds().centre());
        let corner = |index: usize| self.bbox(tile)[index].to_string();
        if let Some(names) = name.strip_prefix("by-zoom:") {
            return Some(names.split(',').nth(tile.zoom.into()).unwrap_or_default().to_owned());
        }
        Some(match name.to_lowercase().as_str() {
            "z" | "zoom" | "tilematrix" | "level" => tile.zoom.to_string(),
            "x" | "tilecol" | "col" => tile.x.to_string(),
            "y" | "tilerow" | "row" => tile.y.to_string(),
            "-y" => ((1_u64 << tile.zoom) - 1 - u64::from(tile.y)).to_string(),
            "quadkey" | "q" | "u" => tile.quadkey(),
            "bbox" | "bbox-epsg-3857" if self.puts_latitude_first() => {
                [1, 0, 3, 2].map(corner).join(",")
            }
            "bbox" | "bbox-epsg-3857" => [0, 1, 2, 3].map(corner).join(","),
            "xmin" => corner(0),
            "ymin" => corner(1),
            "xmax" => corner(2),
            "ymax" => corner(3),
            "lon" | "lng" => format!("{:.9}", centre.lon),
            "lat" => format!("{:.9}", centre.lat),
            "width" | "height" | "w" | "h" | "size" => self.tile_size.to_string(),
            "proj" | "crs" => "EPSG:3857".to_owned(),
            "wkid" => "3857".to_owned(),
            "r" | "ratio" => String::new(),
            "s" | "a-c" | "a-d" => "a".to_owned(),
            _ => name.strip_prefix("switch:")?.split(',').next()?.to_owned(),
        })
    }

    /// West, south, east, north, in the system that the template asks in.
    fn bbox(&self, tile: Tile) -> [f64; 4] {
        let in_degrees =
            ["rs=epsg:4326", "crs=crs:84", "bboxsr=4326"].iter().any(|term| self.says(term));
        let project = |point: Point<Mercator>| {
            if in_degrees { LonLat::from_mercator(point).into() } else { mercator_metres(point) }
        };
        let [_, [east, north], _, [west, south]] = tile.bounds().corners().map(project);
        [west, south, east, north]
    }

    /// WMS 1.3.0, which spells it `CRS`, follows EPSG's order of axes.
    fn puts_latitude_first(&self) -> bool {
        self.says("crs=epsg:4326")
    }

    fn says(&self, term: &str) -> bool {
        self.text.to_lowercase().replace("%3a", ":").contains(term)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::xyz("{z}/{x}/{y}.png", "3/3/5.png")]
    #[case::escaped("%7Bz%7D/%7Bx%7D/%7By%7D", "3/3/5")]
    #[case::tms("{z}/{x}/{-y}", "3/3/2")]
    #[case::quadkey("a{quadkey}", "a213")]
    #[case::wmts("{TileMatrix}/{TileRow}/{TileCol}", "3/5/3")]
    #[case::wms("?SRS=EPSG:3857&W={width}&BBOX={bbox}", "?SRS=EPSG:3857&W=256&BBOX=-5009377.08")]
    #[case::wms_degrees("?SRS=EPSG:4326&BBOX={bbox}", "?SRS=EPSG:4326&BBOX=-45,-66.51")]
    #[case::wms_130("?CRS=EPSG%3A4326&BBOX={bbox}", "?CRS=EPSG%3A4326&BBOX=-66.51")]
    #[case::static_map("{lon},{lat},{zoom}/{w}x{h}", "-22.500000000,-55.776573019,3/256x256")]
    fn fills_in(#[case] template: &str, #[case] start: &str) {
        let template = Template::new(&format!("http://localhost/{template}"), 256).unwrap();
        let url = template.url(Tile { zoom: 3, x: 3, y: 5 }).unwrap().to_string();
        assert!(url.starts_with(&format!("http://localhost/{start}")), "{url}");
    }

    #[rstest]
    #[case("http://localhost/{z}/{x}.png", "{y}")]
    #[case("http://localhost/{z}/{x}/{y}?key={token}", "{token}")]
    #[case("http://localhost/19/{x}/{y}.png", "{z}")]
    #[case("file:///{z}/{x}/{y}", "http")]
    fn names_what_is_wrong(#[case] template: &str, #[case] cause: &str) {
        assert!(Template::new(template, 256).err().unwrap().to_string().contains(cause));
    }

    proptest! {
        #[test]
        fn an_accepted_template_gives_each_tile_its_own_url(path in r"(\{[xyzq]\}|[{}/é?#a])*") {
            if let Ok(template) = Template::new(&format!("http://localhost/{path}"), 256) {
                let url = |x| template.url(Tile { zoom: 9, x, y: 1 }).unwrap();
                prop_assert_ne!(url(1), url(2));
            }
        }
    }
}
