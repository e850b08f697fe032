//! Asking an Overpass server. None of the user's words are sent: only tags and a box.

use std::time::Duration;

use geo::{ConvexHull, Coord, Geometry, LineString, MultiPoint, Point, Polygon};
use geoloupe_core::{Bbox, known::Record};
use serde_json::Value;
use url::Url;

use super::{Mapped, tags::Thing};
use crate::{LookupError, Lookups, lookup::short_text};

const SERVER_SECONDS: u64 = 25;
const PATIENCE: Duration = Duration::from_secs(SERVER_SECONDS + 15);
const KEEP: Duration = Duration::from_hours(24);

impl Lookups {
    pub(super) async fn ask_overpass(
        &self,
        url: &Url,
        things: &[&Thing],
        bbox: Bbox,
    ) -> Result<Vec<Mapped>, LookupError> {
        let query = query(things, bbox);
        let key = format!("{url} {query}");
        if let Some(stored) = self.cache.as_ref().and_then(|cache| cache.get(&key, KEEP)) {
            return read(&stored, things);
        }
        let form = [("data", query.as_str())];
        let answer = tokio::time::timeout(PATIENCE, self.net.post_form(url, &form)).await;
        let answer = answer.map_err(|_| LookupError::Slow)??;
        let mapped = read(&answer, things)?;
        self.cache.iter().for_each(|cache| cache.put(&key, &answer));
        Ok(mapped)
    }
}

fn query(things: &[&Thing], bbox: Bbox) -> String {
    let [west, south, east, north] = bbox.into();
    let term = |(key, value): (&str, Option<&str>)| match value {
        // A court is often for several sports.
        Some(value) if key == "sport" => format!("[\"{key}\"~\"{value}\"]"),
        Some(value) => format!("[\"{key}\"=\"{value}\"]"),
        None => format!("[\"{key}\"]"),
    };
    let statement = |terms: Vec<_>| {
        let terms: String = terms.into_iter().map(term).collect();
        format!("nwr{terms}({south:.6},{west:.6},{north:.6},{east:.6});")
    };
    let statements: String =
        things.iter().flat_map(|thing| thing.filters()).map(statement).collect();
    format!("[out:json][timeout:{SERVER_SECONDS}];({statements});out geom;")
}

fn read(bytes: &[u8], things: &[&Thing]) -> Result<Vec<Mapped>, LookupError> {
    let answer: Value = serde_json::from_slice(bytes).map_err(|_| LookupError::Unreadable)?;
    // A query that ran out of time or memory still answers 200, with some of the elements.
    if let Some(remark) = short_text(&answer["remark"]).filter(|remark| remark.contains("error")) {
        return Err(LookupError::Declined(format!("the server said “{remark}”")));
    }
    let record = |element: &Value| {
        let id = format!("{}/{}", short_text(&element["type"])?, element["id"].as_u64()?);
        Some(Record { id, shape: shape(element)? })
    };
    let mut mapped = Vec::new();
    for element in answer["elements"].as_array().ok_or(LookupError::Unreadable)? {
        let Some(record) = record(element) else { continue };
        let tags = &element["tags"];
        let fitting = things.iter().filter(|thing| thing.fits(|key| tags[key].as_str()));
        mapped.extend(fitting.map(|thing| Mapped {
            record: record.clone(),
            category: thing.category.to_owned(),
            name: short_text(&tags["name"]),
        }));
    }
    Ok(mapped)
}

fn shape(element: &Value) -> Option<Geometry> {
    let coord = |at: &Value| Some(Coord { x: at["lon"].as_f64()?, y: at["lat"].as_f64()? });
    let line = |way: &Value| {
        way["geometry"].as_array().into_iter().flatten().filter_map(coord).collect::<LineString>()
    };
    let way = line(element);
    if way.0.len() > 3 && way.is_closed() {
        return Some(Polygon::new(way, Vec::new()).into());
    }
    // A relation's rings come in pieces. Their hull is near enough to tell what is mapped.
    let members = element["members"].as_array().into_iter().flatten().flat_map(line);
    let points: MultiPoint = members.chain(way).map(Point::from).collect();
    if points.len() > 2 {
        return Some(points.convex_hull().into());
    }
    coord(element)
        .or(coord(&element["center"]))
        .map(Point::from)
        .or(points.0.first().copied())
        .map(Into::into)
}
