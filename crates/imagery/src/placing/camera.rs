//! Placing a drone's photo by what its camera noted, in EXIF and XMP.

use exif::{Exif, In, Tag, Value};
use geoloupe_core::{Advice, Size};
use geoloupe_geodata::Crs;

use super::Placing;
use crate::{About, FileOptions, Nature, xml};

/// Degrees from straight down, within which the ground is taken as flat in the photo.
const MOST_TILT: f64 = 12.0;
/// The diagonal of a frame of 35 mm film.
const FILM_DIAGONAL_MM: f64 = 43.267;
/// How far off a drone's GPS is without corrections.
const GPS_ERROR_M: f64 = 3.0;

/// A photo's metadata, as it is stored.
#[derive(Default)]
pub(crate) struct Camera {
    pub(crate) exif: Option<Vec<u8>>,
    pub(crate) xmp: Option<Vec<u8>>,
}

impl Camera {
    /// None for what is not a drone's photo. One that cannot be placed gets a warning. A scale
    /// that the user gave is taken out of `options` if it is used.
    pub(crate) fn placing(
        self,
        size: Size,
        options: &mut FileOptions,
        about: &mut About,
    ) -> Option<Placing> {
        let xmp = String::from_utf8(self.xmp?).ok()?;
        let document = xml::parse(xmp.trim_end_matches('\0')).ok()?;
        let number = |name: &str| -> Option<f64> {
            let element = || xml::find(document.root(), name)?.text();
            let text = document.descendants().find_map(|node| xml::attribute(node, name));
            let text = text.or_else(element)?.trim();
            let (above, below) = text.split_once('/').unwrap_or((text, "1"));
            Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
                .filter(|value| value.is_finite())
        };
        // DJI counts from the horizon, and the others from straight down.
        let pitch = number("GimbalPitchDegree").or(number("CameraPitchDegree"));
        let tilt = pitch.map(|pitch| pitch + 90.0).or(number("Pitch"))?.abs();
        let exif = self.exif.and_then(|bytes| exif::Reader::new().read_raw(bytes).ok());
        let mut give_up = |cause: &str| {
            about.warnings.push(format!("{} is a drone's photo, but {cause}.", about.name));
        };
        if tilt > MOST_TILT {
            give_up(&format!(
                "it was taken {tilt:.0}° from straight down, so it has no one scale or position"
            ));
            return None;
        }
        let height = number("RelativeAltitude").or(number("AboveGroundAltitude"));
        let focal = exif
            .as_ref()
            .and_then(|exif| focal_pixels(exif, number("CalibratedFocalLength"), size));
        let own_scale = height.zip(focal).map(|(height, focal)| height / focal);
        let Some(scale) = options.gsd.or(own_scale.filter(|scale| (1e-4..10.0).contains(scale)))
        else {
            give_up(&format!(
                "it does not give its height and lens, so its scale is unknown. {}",
                Advice::GiveScale
            ));
            return None;
        };
        let yaw = ["GimbalYawDegree", "CameraYawDegree", "Yaw"].into_iter().find_map(&number);
        let (Some([lon, lat]), Some(yaw)) = (exif.as_ref().and_then(position), yaw) else {
            give_up("it does not give its position and heading, so only its scale is used");
            options.gsd = Some(scale);
            return None;
        };
        // Looking straight down, a gimbal may report a half turn as roll.
        let (sin, cos) = (yaw + number("GimbalRollDegree").unwrap_or(0.0)).to_radians().sin_cos();
        let [x, y] = [size.width, size.height].map(|side| f64::from(side) / 2.0);
        let [east, north] = [[cos, -sin], [-sin, -cos]].map(|row| row.map(|term| term * scale));
        let from_centre = |[across, down]: [f64; 2]| -across * x - down * y;
        let error = GPS_ERROR_M
            + height.unwrap_or(0.0) * tilt.to_radians().tan()
            + 0.05 * x.hypot(y) * scale;
        about.warnings.push(format!(
            "{} was placed from its camera's GPS, heading and height, at {scale:.3} m to a pixel. \
             Positions may be {error:.0} m off, and sizes are right only for ground as high as the \
             take-off point.",
            about.name
        ));
        about.nature = Nature::RoughlyPlaced;
        options.gsd = None;
        Some(Placing {
            transform: Some([
                from_centre(east),
                east[0],
                east[1],
                from_centre(north),
                north[0],
                north[1],
            ]),
            crs: Some(Crs::from_proj(&format!(
                "+proj=tmerc +lon_0={lon} +lat_0={lat} +datum=WGS84"
            ))),
            control_points: Vec::new(),
        })
    }
}

/// The focal length in pixels of an image of this size, which may have been shrunk since.
fn focal_pixels(exif: &Exif, calibrated: Option<f64>, size: Size) -> Option<f64> {
    let whole =
        |tag| exif.get_field(tag, In::PRIMARY)?.value.get_uint(0).filter(|value| *value > 0);
    let [width, height] = [size.width, size.height].map(f64::from);
    let shrunk = whole(Tag::PixelXDimension).map_or(1.0, |taken| width / f64::from(taken));
    let by_film = whole(Tag::FocalLengthIn35mmFilm)
        .map(|millimetres| f64::from(millimetres) / FILM_DIAGONAL_MM * width.hypot(height));
    // An editor that shrinks a photo updates its size and leaves the calibration as it was.
    let agrees = |focal: &f64| by_film.is_none_or(|rough| (focal / rough - 1.0).abs() < 0.2);
    calibrated.map(|focal| focal * shrunk).filter(agrees).or(by_film)
}

fn position(exif: &Exif) -> Option<[f64; 2]> {
    let degrees = |tag, side, negative: u8| {
        let Value::Rational(parts) = &exif.get_field(tag, In::PRIMARY)?.value else { return None };
        let value: f64 =
            parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per)| part.to_f64() / per).sum();
        let Value::Ascii(side) = &exif.get_field(side, In::PRIMARY)?.value else { return None };
        Some(if side.first()?.first() == Some(&negative) { -value } else { value })
    };
    let lon = degrees(Tag::GPSLongitude, Tag::GPSLongitudeRef, b'W')?;
    let lat = degrees(Tag::GPSLatitude, Tag::GPSLatitudeRef, b'S')?;
    // A camera with no fix writes zeros.
    (lon.abs() <= 180.0 && lat.abs() < 89.0 && lon.hypot(lat) > 0.0).then_some([lon, lat])
}
