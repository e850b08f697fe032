//! How much of each zone a search has seen, so that an unseen zone is never called empty.

use geoloupe_core::{
    Event, Pixel, Point, Rect, RegionState, Report, Status, answer::Total, rounded,
};
use geoloupe_geodata::Zones;
use geoloupe_imagery::Patch;
use geoloupe_search::Scope;

/// The long side of the image that shows where there is no imagery.
const OVERVIEW_SIDE: u32 = 2048;

/// The windows that were looked at, and those that failed.
#[derive(Default)]
pub(crate) struct Looks(Vec<(Rect<Pixel>, bool)>);

impl Looks {
    /// `first_pass` is the first that sees pixels: a local analyst only plans in pass 1.
    pub(crate) fn note(&mut self, event: &Event, first_pass: u8) {
        let (window, state) = match event {
            Event::Cell(cell) => (cell.window, cell.state),
            Event::Region(region) if region.pass == first_pass => (region.window, region.state),
            _ => return,
        };
        // A truncated look has gaps in its imagery, which the overview shows.
        if state != RegionState::Started {
            self.0.push((window.into(), state != RegionState::Failed));
        }
    }

    pub(crate) fn cover(&self, point: Point<Pixel>) -> bool {
        let mut holding = self.0.iter().filter(|(window, _)| window.holds(point)).peekable();
        holding.peek().is_some() && holding.all(|(_, is_seen)| *is_seen)
    }
}

/// A total for each zone, with only its name and how much of it was seen.
pub(crate) async fn zone_rows(
    zones: &Zones,
    scope: &Scope,
    report: &Report,
    looks: &Looks,
) -> Vec<Total> {
    let window = scope.window;
    let overview = if report.coverage.share < 1.0 {
        scope.source.read(window, scope.fitted(window, OVERVIEW_SIDE)).await.ok()
    } else {
        None
    };
    let has_imagery = |point: Point<Pixel>| {
        let Some(Patch { image, .. }) = &overview else { return report.coverage.share >= 1.0 };
        let x = (point.x - window.x) / window.width * f64::from(image.width());
        let y = (point.y - window.y) / window.height * f64::from(image.height());
        image.get_pixel_checked(x as u32, y as u32).is_some_and(|pixel| pixel[3] >= Patch::VALID)
    };
    let is_seen = |point: &Point<Pixel>| {
        scope.holds(*point)
            && has_imagery(*point)
            && (report.status == Status::Complete || looks.cover(*point))
    };
    let row = |(name, places): (&str, Vec<_>)| {
        let seen =
            places.iter().filter_map(|place| scope.source.grid().locate(*place)).filter(is_seen);
        let seen = rounded(seen.count() as f64 / places.len().max(1) as f64, 3);
        Total { zone: Some(name.to_owned()), seen: Some(seen), ..Total::default() }
    };
    zones.samples().map(row).collect()
}
