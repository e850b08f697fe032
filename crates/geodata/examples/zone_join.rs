//! Times reading 20,000 parcels, giving 50,000 finds their zone, and totalling them.
#![expect(clippy::print_stdout, reason = "it is a benchmark")]

use std::time::Instant;

use geoloupe_core::{
    Finder, LonLat, Properties, Report,
    answer::{Total, totals},
};
use geoloupe_geodata::{AreaError, Zones};
use serde_json::json;

/// About 30 m.
const SIDE: f64 = 0.0003;

fn main() -> Result<(), AreaError> {
    let parcel = |index: u32| {
        let corner = |(x, y)| {
            [15.0 + f64::from(index % 200 + x) * SIDE, 50.0 + f64::from(index / 200 + y) * SIDE]
        };
        let ring = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)].map(corner);
        json!({ "type": "Feature", "properties": { "name": index }, "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    let file = json!({ "features": (0..20_000).map(parcel).collect::<Vec<_>>() }).to_string();

    let started = Instant::now();
    let zones = Zones::read(file.as_bytes(), None)?;
    let find = |index: u32| {
        let along = |step: u32, of: u32| (f64::from(step) + 0.51) / f64::from(of) * SIDE;
        let place = LonLat::new(
            15.0 + 200.0 * along(index % 250, 250),
            50.0 + 100.0 * along(index / 250, 200),
        );
        Properties {
            zone: zones.name_at(place).map(str::to_owned),
            ..Properties::new(Finder::Builtin, "tree")
        }
    };
    let finds: Vec<_> = (0..50_000).map(find).collect();
    let row = |(name, _): (&str, _)| Total { zone: Some(name.to_owned()), ..Total::default() };
    let report = Report { totals: zones.samples().map(row).collect(), ..Report::default() };
    let rows = totals(&report, &finds);
    let joined: usize = rows.iter().filter(|row| row.zone.is_some()).map(|row| row.count).sum();
    println!("{joined} finds in {} parcels, in {:.2?}", rows.len(), started.elapsed());
    Ok(())
}
