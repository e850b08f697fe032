//! Finds on a flat plane in metres, where distances can be measured.

use geo::{Area, BoundingRect, Coord, Distance, Euclidean, Geometry, MapCoords, Point};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use crate::{EARTH_CIRCUMFERENCE_M, Feature, LonLat};

/// One find.
pub(super) struct Placed {
    /// Its outline, or else its box or its point.
    pub(super) shape: Geometry,
    pub(super) point: Geometry,
    /// That of its outline, or else of its box. A bare point has none.
    pub(super) area_m2: Option<f64>,
}

/// The plane is true at the first find, and 0.3% off 20 km north or south of it at latitude 45°.
pub(super) fn placed(features: &[Feature], metres_per_pixel: f64) -> Vec<Placed> {
    let origin = features.iter().find_map(Feature::place).unwrap_or(LonLat::new(0.0, 0.0));
    let north = EARTH_CIRCUMFERENCE_M / 360.0;
    let east = north * origin.lat.to_radians().cos();
    let flatten = |Coord { x, y }| Coord {
        x: (LonLat::new(x, y).near(origin.lon).lon - origin.lon) * east,
        y: (y - origin.lat) * north,
    };
    let place = |feature: &Feature| {
        let (shape, point) = if let Some((shape, at)) = feature.shape().zip(feature.place()) {
            (shape.map_coords(flatten), flatten(Coord { x: at.lon, y: at.lat }))
        } else {
            let pixels = feature.properties.pixel_box.unwrap_or_default();
            let [x, y, width, height] = pixels.map(|value| value * metres_per_pixel);
            let bounds = geo::Rect::new((x, y), (x + width, y + height));
            (bounds.to_polygon().into(), bounds.center())
        };
        let area_m2 = feature.properties.area_m2.or(Some(shape.unsigned_area()));
        Placed { shape, point: Point(point).into(), area_m2: area_m2.filter(|area| *area > 0.0) }
    };
    features.iter().map(place).collect()
}

/// Some of the finds, indexed by where they are.
pub(super) struct Neighbours<'a> {
    all: &'a [Placed],
    tree: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl<'a> Neighbours<'a> {
    pub(super) fn among(all: &'a [Placed], indices: &[usize]) -> Self {
        let entry = |index: &usize| {
            let [low, high] = corners(&all[*index].shape, 0.0)?;
            Some(GeomWithData::new(Rectangle::from_corners(low, high), *index))
        };
        Self { all, tree: RTree::bulk_load(indices.iter().filter_map(entry).collect()) }
    }

    /// The index and the distance of each one that is at most `metres` from a shape.
    pub(super) fn within(&self, shape: &Geometry, metres: f64) -> Vec<(usize, f64)> {
        let Some([low, high]) = corners(shape, metres) else { return Vec::new() };
        let near = self.tree.locate_in_envelope_intersecting(AABB::from_corners(low, high));
        near.map(|entry| (entry.data, Euclidean.distance(shape, &self.all[entry.data].shape)))
            .filter(|(_, distance)| *distance <= metres)
            .collect()
    }
}

fn corners(shape: &Geometry, margin: f64) -> Option<[[f64; 2]; 2]> {
    let bounds = shape.bounding_rect()?;
    let (low, high) = (bounds.min(), bounds.max());
    Some([[low.x - margin, low.y - margin], [high.x + margin, high.y + margin]])
}
