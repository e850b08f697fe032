//! A GeoPackage's geometries as plain points, lines and polygons, with arcs cut into short sides.

use std::f64::consts::TAU;

use geo::{Coord, Geometry, LineString, Point, Polygon};
use geozero::{
    GeomProcessor, GeozeroGeometry,
    error::{GeozeroError, Result},
    wkb::GpkgWkb,
};

use super::MAX_NESTING;

/// Sides to a full circle, which then loses 0.02% of its area.
const SIDES: f64 = 180.0;

/// geozero's own conversion takes no curves, allocates whatever a count says, and recurses without limit.
pub(super) fn decode(blob: Vec<u8>) -> Result<Vec<Geometry>> {
    let mut builder = Builder::default();
    GpkgWkb(blob).process_geom(&mut builder)?;
    Ok(builder.parts)
}

#[derive(Default)]
struct Builder {
    parts: Vec<Geometry>,
    /// The positions of the string that is being read.
    string: Option<Vec<Coord>>,
    /// The curve that strings are being joined to.
    compound: Option<Vec<Coord>>,
    /// The rings of the polygon that is being read.
    rings: Option<Vec<LineString>>,
    depth: usize,
}

impl Builder {
    fn add_line(&mut self, line: Vec<Coord>) {
        match (&mut self.compound, &mut self.rings) {
            (Some(compound), _) => compound.extend(line),
            (None, Some(rings)) => rings.push(line.into()),
            (None, None) => self.parts.push(LineString::from(line).into()),
        }
    }

    fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(GeozeroError::GeometryFormat) } else { Ok(()) }
    }
}

impl GeomProcessor for Builder {
    fn xy(&mut self, x: f64, y: f64, _: usize) -> Result<()> {
        match &mut self.string {
            Some(string) => string.push(Coord { x, y }),
            None => self.parts.extend((!x.is_nan()).then(|| Point::new(x, y).into())),
        }
        Ok(())
    }

    fn empty_point(&mut self, _: usize) -> Result<()> {
        Ok(())
    }

    fn linestring_begin(&mut self, _: bool, _: usize, _: usize) -> Result<()> {
        self.string = Some(Vec::new());
        Ok(())
    }

    fn linestring_end(&mut self, _: bool, _: usize) -> Result<()> {
        let string = self.string.take().unwrap_or_default();
        self.add_line(string);
        Ok(())
    }

    fn circularstring_begin(&mut self, size: usize, index: usize) -> Result<()> {
        self.linestring_begin(false, size, index)
    }

    fn circularstring_end(&mut self, _: usize) -> Result<()> {
        let string = self.string.take().unwrap_or_default();
        let arcs = string.windows(3).step_by(2).flat_map(|three| arc(three[0], three[1], three[2]));
        self.add_line(arcs.chain(string.last().copied()).collect());
        Ok(())
    }

    fn compoundcurve_begin(&mut self, _: usize, _: usize) -> Result<()> {
        self.compound = Some(Vec::new());
        self.enter()
    }

    fn compoundcurve_end(&mut self, _: usize) -> Result<()> {
        let compound = self.compound.take().unwrap_or_default();
        self.add_line(compound);
        self.depth -= 1;
        Ok(())
    }

    fn polygon_begin(&mut self, _: bool, _: usize, _: usize) -> Result<()> {
        self.rings = Some(Vec::new());
        Ok(())
    }

    fn polygon_end(&mut self, _: bool, _: usize) -> Result<()> {
        let mut rings = self.rings.take().unwrap_or_default().into_iter();
        self.parts
            .extend(rings.next().map(|exterior| Polygon::new(exterior, rings.collect()).into()));
        Ok(())
    }

    fn curvepolygon_begin(&mut self, size: usize, index: usize) -> Result<()> {
        self.polygon_begin(false, size, index)
    }

    fn curvepolygon_end(&mut self, index: usize) -> Result<()> {
        self.polygon_end(false, index)
    }

    fn geometrycollection_begin(&mut self, _: usize, _: usize) -> Result<()> {
        self.enter()
    }

    fn geometrycollection_end(&mut self, _: usize) -> Result<()> {
        self.depth -= 1;
        Ok(())
    }
}

/// Points along the arc from `start` through `middle`, up to but without `end`.
fn arc(start: Coord, middle: Coord, end: Coord) -> Vec<Coord> {
    let (a, b) = (middle - start, end - start);
    let turn = a.x * b.y - a.y * b.x;
    let [aa, bb] = [a, b].map(|side| side.x * side.x + side.y * side.y);
    // A whole circle is given by its start, the point opposite, and its start again.
    let to_centre = match start == end {
        true => a / 2.0,
        false if turn.abs() <= 1e-9 * (aa * bb).sqrt() => return vec![start, middle],
        false => Coord { x: b.y * aa - a.y * bb, y: a.x * bb - b.x * aa } / (2.0 * turn),
    };
    let angle = |at: Coord| (at.y - to_centre.y).atan2(at.x - to_centre.x);
    let first = angle(Coord::zero());
    let leftwards = (angle(b) - first).rem_euclid(TAU);
    let sweep = if start == end {
        TAU
    } else if turn > 0.0 {
        leftwards
    } else {
        leftwards - TAU
    };
    let steps = (sweep.abs() / TAU * SIDES).ceil().max(1.0);
    let point = |step: u32| {
        let (sin, cos) = (first + sweep * f64::from(step) / steps).sin_cos();
        start + to_centre + Coord { x: cos, y: sin } * to_centre.x.hypot(to_centre.y)
    };
    (0..steps as u32).map(point).collect()
}

#[cfg(test)]
mod tests {
    use geo::Area;

    use super::*;

    #[test]
    fn a_blob_that_lies_about_its_size_or_nests_without_end_is_refused() {
        let blob = |body: Vec<u8>| [b"GP\0\x01\0\0\0\0".to_vec(), body].concat();
        let collection = |count: u32| [&[1, 7, 0, 0, 0][..], &count.to_le_bytes()].concat();
        assert!(decode(blob(collection(0))).is_ok());
        assert!(decode(blob(collection(u32::MAX))).is_err());
        assert!(decode(blob(collection(1).repeat(200_000))).is_err());
    }

    #[test]
    fn an_arc_bends_to_the_side_of_its_middle() {
        for side in [1.0, -1.0] {
            let end = Coord { x: 12.0, y: 5.0 };
            let mut half = arc((10.0, 5.0).into(), (11.0, 5.0 + side).into(), end);
            half.push(end);
            let area = Polygon::new(half.into(), Vec::new()).signed_area();
            assert!((area + side * TAU / 4.0).abs() < 1e-3, "{area}");
        }
    }
}
