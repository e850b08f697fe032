//! Where PROJ puts one point of each EPSG system, as a check on our own reckoning.
//!
//! `scripts/proj_anchors.py` writes the table.

use geoloupe_core::LonLat;

use super::Crs;

const TABLE: &str = include_str!("anchors.csv");
/// From this many metres off, the user is warned.
pub(super) const WARN_FROM_M: f64 = 10.0;
/// No datum shifts so far. The projection or its axes must be wrong.
pub(super) const REFUSE_FROM_M: f64 = 3000.0;

/// How many metres from PROJ's place this system puts the code's point: the worst, if it has several.
pub(super) fn miss(code: u32, crs: &Crs) -> Option<f64> {
    let miss_on = |line: &str| {
        let numbers: Vec<f64> = line.split(',').map(str::parse).collect::<Result<_, _>>().ok()?;
        let [x, y, lon, lat] = numbers.try_into().ok()?;
        let miss = crs.unproject([x, y]).map(|place| place.distance(LonLat::new(lon, lat)));
        Some(miss.filter(|metres| metres.is_finite()).unwrap_or(f64::MAX))
    };
    let start = format!("\n{code},");
    TABLE.split(&start).skip(1).filter_map(|rest| miss_on(rest.lines().next()?)).reduce(f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_system_is_over_ten_metres_from_proj_in_silence() {
        let mut agreeing = 0;
        for line in TABLE.lines().skip(1) {
            let numbers: Vec<f64> = line.split(',').map(|number| number.parse().unwrap()).collect();
            let Ok(crs) = Crs::from_code(numbers[0] as u32) else { continue };
            let place = crs.unproject([numbers[1], numbers[2]]).unwrap();
            let agrees = place.distance(LonLat::new(numbers[3], numbers[4])) <= 10.0;
            assert!(agrees || crs.datum_warning("it", "").is_some(), "{line}");
            agreeing += usize::from(agrees);
        }
        assert!(agreeing > 4500, "{agreeing}");
    }
}
