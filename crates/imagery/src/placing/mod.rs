//! From what a file says of its position, and what the user adds, to a grid.

pub(crate) mod camera;
mod control_points;
pub(crate) mod mapinfo;

pub(crate) use control_points::{ControlPoint, Fit};
use geoloupe_core::{Advice, Rect, Size};
use geoloupe_geodata::{Crs, CrsError};

use crate::{About, FileOptions, Georef, Grid, ImageryError};

/// What a file and its sidecars say.
#[derive(Default)]
pub(crate) struct Placing {
    /// GDAL's six numbers.
    pub(crate) transform: Option<[f64; 6]>,
    pub(crate) crs: Option<Result<Crs, CrsError>>,
    /// From pixels to the map. They count only without a transform.
    pub(crate) control_points: Vec<ControlPoint>,
}

impl Placing {
    /// Adds warnings to `about` for whatever had to be assumed.
    pub(crate) fn into_grid(
        self,
        size: Size,
        options: &FileOptions,
        about: &mut About,
    ) -> Result<Grid, ImageryError> {
        let extent = Rect::of(size);
        let name = about.name.clone();
        let refuse = |cause: String| ImageryError::Unplaceable { name: name.clone(), cause };
        let fit = Fit::to(&self.control_points).filter(|_| self.transform.is_none());
        about.warnings.extend(fit.as_ref().and_then(|fit| fit.warning(&name)));
        let Some(transform) = self.transform.or(fit.map(|fit| fit.transform)) else {
            if self.control_points.len() > 1 {
                about.warnings.push(format!(
                    "The control points of {name} are too few, or in a line, so features have no position."
                ));
            }
            if options.crs.is_some() {
                return Err(refuse(
                    "a coordinate system needs a world file or GeoTIFF tags to go with".to_owned(),
                ));
            }
            return Ok(Grid::unplaced(extent, options.gsd));
        };
        let [x, across, _, y, skew, _] = transform;
        let step = across.hypot(skew);
        let crs = match options.crs.clone().map(Ok).or(self.crs) {
            Some(crs) => crs.map_err(|error| refuse(format!("{error}. {}", Advice::GiveCrs)))?,
            None if x.abs() <= 360.0 && y.abs() <= 90.0 && step < 1e-3 => {
                about.warnings.push(format!(
                    "{name} names no coordinate system; its numbers were taken as WGS 84 degrees. \
                     {} if they are not.",
                    Advice::GiveCrs
                ));
                Crs::wgs84()
            }
            None => {
                about.warnings.push(format!(
                    "{name} has coordinates but names no coordinate system, so features have no \
                     position and its units were taken as metres. {}.",
                    Advice::GiveCrs
                ));
                return Ok(Grid::unplaced(extent, options.gsd.or((step > 0.0).then_some(step))));
            }
        };
        about.warnings.extend(crs.datum_warning(&name, Advice::GiveCrs.for_command_line()));
        if options.gsd.is_some() {
            about
                .warnings
                .push(format!("The given scale was not used: {name} carries its own scale."));
        }
        Georef::affine(crs, transform).and_then(|georef| Grid::placed(extent, georef)).ok_or_else(|| {
            refuse(format!("its corner ({x}, {y}) and pixel size ({step}) do not fit its coordinate system. {}", Advice::GiveCrs))
        })
    }
}
