//! `geoloupe imagery`.

use std::fmt::Write;

use clap::Args;
use geoloupe_core::Bbox;
use geoloupe_engine::{Engine, GivenBy, Result};

use super::{Exit, options::Options, printable, to_stdout};

#[derive(Args)]
pub struct Arguments {
    /// A WMS, WMTS, ArcGIS, TileJSON or STAC address [default: the catalogue]
    address: Option<String>,
    /// List only what covers this box, in degrees. Catalogues of scenes are then searched too
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<Bbox>,
    #[command(flatten)]
    options: Options,
}

pub async fn run(Arguments { address, bbox, options }: Arguments) -> Result<Exit> {
    let engine = Engine::new(options.into())?;
    let is_near = |covered: Option<Bbox>| {
        bbox.zip(covered).is_none_or(|(near, covered)| near.touches(covered))
    };
    let mut rows = Vec::new();
    if address.is_none() {
        let services = engine.services().filter(|service| is_near(service.bbox));
        rows.extend(
            services
                .map(|service| [service.name, String::new(), service.title, service.attribution]),
        );
    }
    if address.is_some() || bbox.is_some() {
        let found = engine.offers(address.as_deref(), bbox, GivenBy::Operator).await?;
        for warning in found.warnings {
            eprintln!("warning: {}", printable(&warning));
        }
        // An address may hold a key, and its user has it already.
        let named = |source: String| if address.is_some() { String::new() } else { source };
        let near = found.offers.into_iter().filter(|offer| is_near(offer.bbox));
        rows.extend(
            near.map(|offer| (offer.details(), offer))
                .map(|(details, offer)| [named(offer.address), offer.layer, offer.title, details]),
        );
    }
    let mut table = "--imagery\t--layer\ttitle\tdetails\n".to_owned();
    for row in rows {
        writeln!(table, "{}", row.map(|cell| printable(&cell)).join("\t")).ok();
    }
    to_stdout(table.as_bytes()).map(|()| Exit::Complete)
}
