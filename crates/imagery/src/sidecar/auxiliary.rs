//! The `.aux.xml` file in which GDAL, QGIS and ArcGIS keep what they do not write into an image.

use roxmltree::Node;

use crate::{
    colour::Hints,
    placing::{ControlPoint, Placing},
    xml::{self, child, children, find, measures, numbers, text},
};

#[derive(Default)]
pub(super) struct Auxiliary {
    pub(super) placing: Placing,
    /// How ArcGIS moved the image: from its old coordinates to its new ones.
    pub(super) adjustment: Option<Vec<ControlPoint>>,
    pub(super) hints: Hints,
}

impl Auxiliary {
    pub(super) fn read(content: &str) -> Result<Self, roxmltree::Error> {
        let document = xml::parse(content)?;
        let root = document.root_element();
        let list = child(root, "GCPList");
        let point = |node| {
            let [column, row, x, y] = measures(node, ["Pixel", "Line", "X", "Y"])?;
            Some(ControlPoint { from: [column, row], to: [x, y] })
        };
        let moved = find(root, "GeodataXform");
        let system = text(root, "SRS")
            .or_else(|| list?.attribute("Projection").filter(|text| !text.is_empty()))
            .or_else(|| {
                let reference = find(moved?, "SpatialReference")?;
                text(reference, "LatestWKID").or(text(reference, "WKT"))
            });
        let is_identity = |node: &Node| {
            xml::attribute(*node, "type").is_some_and(|kind| kind.contains("Identity"))
        };
        Ok(Self {
            placing: Placing {
                transform: text(root, "GeoTransform").and_then(numbers),
                crs: system.map(str::parse),
                control_points: list
                    .iter()
                    .flat_map(|list| children(*list, "GCP"))
                    .filter_map(point)
                    .collect(),
            },
            adjustment: moved.filter(|node| !is_identity(node)).map(adjustment),
            hints: hints(root, "PAMRasterBand"),
        })
    }
}

fn adjustment(node: Node) -> Vec<ControlPoint> {
    let points = |name| -> Vec<[f64; 2]> {
        let values = find(node, name).into_iter().flat_map(|list| children(list, "Double"));
        let values: Vec<f64> =
            values.filter_map(|value| value.text()?.trim().parse().ok()).collect();
        values.as_chunks::<2>().0.to_vec()
    };
    let pairs = points("SourceGCPs").into_iter().zip(points("TargetGCPs"));
    pairs.map(|(from, to)| ControlPoint { from, to }).collect()
}

/// The names and the no-data value in GDAL's elements for bands, which are called `element`.
pub(crate) fn hints(root: Node, element: &'static str) -> Hints {
    let named = |name: &'static str| {
        children(root, element).filter_map(move |band| {
            let index = band.attribute("band")?.parse::<usize>().ok()?.checked_sub(1)?;
            Some((index, text(band, name)?.to_owned()))
        })
    };
    Hints {
        bands: None,
        names: named("Description").chain(named("ColorInterp")).collect(),
        nodata: children(root, element).find_map(|band| text(band, "NoDataValue")?.parse().ok()),
    }
}
