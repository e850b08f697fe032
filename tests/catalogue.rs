//! What the catalogue says of a service, and how that changes what it is asked.

use std::sync::Arc;

use axum::{
    Router,
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use geoloupe_imagery::{Catalogue, png};
use image::{Rgba, RgbaImage};
use parking_lot::Mutex;
use rstest::rstest;

use crate::support::{assert_has, binary::Sandbox, serve};

const AREA: &str = "--bbox 8,47,8.001,47.0007";

/// Grass whose grain is this many pixels wide.
fn grass(grain: u32) -> Response {
    let image = RgbaImage::from_fn(256, 256, |x, y| {
        let noise = (x / grain * 7919 + y / grain * 104_729).wrapping_mul(2_654_435_761) >> 27;
        Rgba([70, 100 + noise as u8, 60, 255])
    });
    png(&image).unwrap().into_response()
}

/// Adds a service to the user's catalogue, and gives the zooms that it has been asked for.
async fn listed(sandbox: &Sandbox, fields: &str, tile: fn(u8) -> Response) -> Arc<Mutex<Vec<u8>>> {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let zooms = asked.clone();
    let answer = async move |Path((zoom, _, _)): Path<(u8, u32, u32)>| {
        zooms.lock().push(zoom);
        tile(zoom)
    };
    let address = serve(Router::new().route("/{z}/{x}/{y}", get(answer))).await;
    let earlier = std::fs::read_to_string(sandbox.path("data/catalogue.toml")).unwrap_or_default();
    let entry = format!("[[service]]\ntemplate = '{address}/{{z}}/{{x}}/{{y}}'\n{fields}\n");
    sandbox.write("data/catalogue.toml", earlier + &entry);
    asked
}

#[rstest]
#[case("", true)]
#[case("missing_zooms = [18, 19]", false)]
#[tokio::test]
async fn a_missing_zoom_gives_way_to_the_next_finer(#[case] field: &str, #[case] is_asked: bool) {
    let sandbox = Sandbox::new();
    let fields = format!("name = 'city'\nmax_zoom = 20\nrequests_per_second = 200\n{field}");
    let asked = listed(&sandbox, &fields, |_| grass(1)).await;
    sandbox.run(&format!("search buildings --imagery city {AREA}")).await.json(0);
    assert_eq!(asked.lock().iter().any(|zoom| *zoom < 20), is_asked);
}

#[tokio::test]
async fn a_service_that_only_enlarges_is_known_to_be_coarse() {
    let sandbox = Sandbox::new();
    let enlarged = |zoom: u8| grass(1 << zoom.saturating_sub(16));
    listed(&sandbox, "name = 'blurred'\nmax_zoom = 21\nenlarges = true", enlarged).await;
    listed(&sandbox, "name = 'sharp'\nmax_zoom = 21\nenlarges = true", |_| grass(1)).await;
    let line = format!("search 'solar panels' {AREA} --dry-run --imagery");
    sandbox.run(&format!("{line} sharp")).await.json(0);
    sandbox.run(&format!("{line} blurred")).await.assert_fails(2, "too coarse, at 1.63 m/px");
}

#[tokio::test]
async fn the_doctor_tries_each_entry_within_reach() {
    let sandbox = Sandbox::new();
    let place = "bbox = [8, 47, 8.01, 47.01]";
    listed(&sandbox, &format!("name = 'sound'\n{place}"), |_| grass(1)).await;
    let refuse = |_| (StatusCode::FORBIDDEN, "Your licence has ended").into_response();
    listed(&sandbox, &format!("name = 'closed'\n{place}"), refuse).await;
    let run = sandbox.run("doctor").await;
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_has(&run.stdout, "sound: answers");
    let closed = run.stdout.lines().find(|line| line.starts_with("closed: ")).unwrap();
    assert_has(closed, "Your licence has ended");
}

#[test]
fn the_entries_agree_with_what_their_providers_say() {
    let services = Catalogue::built_in().unwrap().services;
    let entry = |name: &str| services.iter().find(|service| service.name == name).unwrap();
    let mashiki = entry("mashiki");
    assert_eq!(mashiki.missing_zooms, [19]);
    assert_eq!(mashiki.bbox, [130.7952, 32.8119, 130.8063, 32.8193].try_into().ok());
    assert!(entry("openaerialmap").enlarges && entry("linz").enlarges);
    assert_has(&entry("openaerialmap").template, "nodata=0");
    assert!(entry("swisstopo").terms.is_some() && entry("swisstopo").requests_per_second.is_some());
    assert_has(&entry("esri").template, "ibasemaps-api.arcgis.com");
    assert_has(&entry("google").template, "format=jpg");
}
