//! OpenStreetMap XML, for checking and merging in JOSM.

use std::collections::HashMap;

use geo::{Coord, LineString};
use geoloupe_core::{
    Feature, Properties,
    categories::{self, Category},
    counted,
    known::Known,
    polygons, summary,
};

use super::{Export, ExportError, Result};

/// New objects have negative ids. They are written in rising order, which streaming readers need.
#[derive(Default)]
struct Document {
    nodes: Vec<String>,
    ways: Vec<String>,
    relations: Vec<String>,
    /// The id of the corner at each position, in OpenStreetMap's own units of 10⁻⁷ degrees.
    corners: HashMap<[i64; 2], i64>,
    last_id: i64,
}

pub(super) fn write(export: &Export) -> Result<Vec<u8>> {
    let mut document = Document::default();
    for feature in export.features.iter().filter(|feature| !is_mapped(&feature.properties)) {
        if let Some(category) = tagged_category(&feature.properties) {
            document.add(feature, category)?;
        }
    }
    let Document { nodes, ways, relations, .. } = document;
    let body: String =
        [nodes, ways, relations].into_iter().flat_map(|some| some.into_iter().rev()).collect();
    Ok(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\" upload=\"never\" generator=\"geoloupe\">\n{body}</osm>\n"
    )
    .into_bytes())
}

/// What is left out, or may be there twice.
pub(super) fn notes(export: &Export) -> Vec<String> {
    let finds = export.features.iter().map(|feature| &feature.properties);
    let (mapped, new): (Vec<_>, Vec<_>) = finds.partition(|find| is_mapped(find));
    let (tagged, untagged): (Vec<_>, Vec<_>) =
        new.into_iter().partition(|find| tagged_category(find).is_some());
    let unchecked = tagged.iter().filter(|find| find.osm.is_none()).count();
    let notes = [
        summary::by_category(mapped)
            .map(|things| format!("Left out, since OpenStreetMap has them or may have: {things}.")),
        summary::by_category(untagged).map(|things| {
            format!("Left out, since OpenStreetMap has no usual tags for them: {things}.")
        }),
        (unchecked > 0).then(|| {
            format!(
                "Not compared with OpenStreetMap, which may have some of them already: {}.",
                counted(unchecked, "find")
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn is_mapped(find: &Properties) -> bool {
    matches!(find.osm, Some(Known::Matched | Known::Ambiguous))
}

/// Its own category first: a silo is a kind of tank, but has tags of its own.
fn tagged_category(find: &Properties) -> Option<&'static Category> {
    let tagged = || categories::all().iter().filter(|category| !category.osm.is_empty());
    let broader =
        || tagged().find(|category| categories::stands_for(&find.category, &category.name));
    tagged().find(|category| category.name == find.category).or_else(broader)
}

/// Only from `categories.toml`, so no text of a user's or a model's gets into the file.
fn tags(category: &Category) -> String {
    let tags = category.osm[0].split_whitespace().chain(category.osm_also.split_whitespace());
    let tag = |tag: &str| {
        let (key, value) = tag.split_once('=').unwrap_or((tag, "yes"));
        format!(r#"<tag k="{key}" v="{value}"/>"#)
    };
    tags.map(tag).collect::<Vec<_>>().concat()
}

impl Document {
    /// A box is no outline, so a find that has only that becomes a node.
    fn add(&mut self, feature: &Feature, category: &Category) -> Result<()> {
        let tags = tags(category);
        let outline = feature.outline.as_ref().filter(|_| feature.properties.area_m2.is_some());
        match outline.and_then(polygons).as_ref().map(|shape| &shape.0[..]) {
            None => {
                let at = feature.place().ok_or(ExportError::NoPosition)?;
                self.node(Coord { x: at.lon, y: at.lat }, &tags);
            }
            Some([only]) if only.interiors().is_empty() => drop(self.way(only.exterior(), &tags)),
            Some(parts) => {
                let mut members = Vec::new();
                for part in parts {
                    let holes = part.interiors().iter().map(|hole| (hole, "inner"));
                    for (ring, role) in [(part.exterior(), "outer")].into_iter().chain(holes) {
                        let way = self.way(ring, "");
                        members.push(format!(r#"<member type="way" ref="{way}" role="{role}"/>"#));
                    }
                }
                let (id, members) = (self.new_id(), members.concat());
                self.relations.push(format!(
                    "<relation id=\"{id}\">{members}<tag k=\"type\" v=\"multipolygon\"/>{tags}</relation>\n"
                ));
            }
        }
        Ok(())
    }

    fn way(&mut self, ring: &LineString, tags: &str) -> i64 {
        let mut corners: Vec<_> =
            ring.coords().map(|at| format!(r#"<nd ref="{}"/>"#, self.corner(*at))).collect();
        corners.dedup();
        let id = self.new_id();
        self.ways.push(format!("<way id=\"{id}\">{}{tags}</way>\n", corners.concat()));
        id
    }

    /// Outlines that meet at a corner share its node.
    fn corner(&mut self, at: Coord) -> i64 {
        let position = [at.x, at.y].map(|degrees| (degrees * 1e7).round() as i64);
        let id = self.corners.get(&position).copied().unwrap_or_else(|| self.node(at, ""));
        *self.corners.entry(position).or_insert(id)
    }

    fn node(&mut self, at: Coord, tags: &str) -> i64 {
        let id = self.new_id();
        self.nodes.push(format!(
            "<node id=\"{id}\" lat=\"{:.7}\" lon=\"{:.7}\">{tags}</node>\n",
            at.y, at.x
        ));
        id
    }

    fn new_id(&mut self) -> i64 {
        self.last_id -= 1;
        self.last_id
    }
}
