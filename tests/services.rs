//! Tile services and remote files.

use std::sync::{Arc, Mutex, atomic::Ordering};

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use geoloupe_core::LonLat;
use image::{Rgba, RgbaImage};
use rstest::rstest;
use serde_json::json;

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    features,
    images::geotiff,
    markers,
    model::{Model, reply, says, thing},
    numbers, serve, serve_ranges,
};

const SPOT: LonLat = LonLat::new(8.0003, 47.0002);
const AREA: &str = "--bbox 8,47,8.001,47.0007";

type Tile = (u8, u32, u32);

/// Grass, with a red square of about 6 m on the spot.
fn draw((zoom, x, y): Tile, side: u32) -> Response {
    let spot = SPOT.to_mercator();
    let world = f64::from(side) * f64::from(zoom).exp2();
    let is_near = |tile: u32, pixel: u32, at: f64| {
        ((f64::from(tile * side + pixel) + 0.5) / world - at).abs() < 1.1e-7
    };
    let image = RgbaImage::from_fn(side, side, |column, row| {
        Rgba(if is_near(x, column, spot.x) && is_near(y, row, spot.y) {
            [255, 0, 0, 255]
        } else {
            [90, 110, 80, 255]
        })
    });
    geoloupe_imagery::png(&image).unwrap().into_response()
}

/// The template of a service, and the headers of the requests that it has had.
async fn service(
    answer: impl Fn(Tile) -> Response + Clone + Send + Sync + 'static,
) -> (String, Arc<Mutex<Vec<HeaderMap>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let record = requests.clone();
    let tile = async move |Path(tile): Path<Tile>, headers: HeaderMap| {
        record.lock().unwrap().push(headers);
        answer(tile)
    };
    (
        serve(Router::new().route("/{z}/{x}/{y}", get(tile))).await + "/{z}/{x}/{y}?token=SECRET",
        requests,
    )
}

async fn search(sandbox: &Sandbox, imagery: &str) -> Run {
    let model = Model::new(|call| {
        says(&reply(
            &markers::blobs(&call.image, 0)
                .into_iter()
                .map(|blob| thing("spot", blob))
                .collect::<Vec<_>>(),
            &[],
        ))
    })
    .await;
    let run =
        sandbox.run(&format!("search spots --imagery {imagery} {AREA} {}", model.flags())).await;
    assert!(!run.stdout.contains("SECRET") && !run.stderr.contains("SECRET"));
    run
}

fn assert_on_the_spot(result: &serde_json::Value) {
    let [feature] = &features(result)[..] else { panic!("{result}") };
    assert!(
        LonLat::from(numbers(&feature["geometry"]["coordinates"])).distance(SPOT) < 0.5,
        "{feature}"
    );
    assert!(feature["properties"].get("pixel_box").is_none());
}

#[rstest]
#[case::plain(256)]
#[case::twice_the_size_that_it_says(512)]
#[tokio::test]
async fn a_missing_zoom_falls_back_to_its_parent_and_tiles_are_cached(#[case] side: u32) {
    let sandbox = Sandbox::new();
    let (template, requests) =
        service(
            move |tile| {
                if tile.0 > 18 { StatusCode::NOT_FOUND.into_response() } else { draw(tile, side) }
            },
        )
        .await;
    let result = search(&sandbox, &template).await.json(0);
    assert_on_the_spot(&result);
    let seen = result["search"]["coverage"]["metres_per_pixel"].as_f64().unwrap();
    assert!((seen * f64::from(side) / 256.0 - 0.41).abs() < 0.02, "{seen}");
    assert_has(
        requests.lock().unwrap().drain(..).next().unwrap()["user-agent"].to_str().unwrap(),
        "geoloupe/",
    );

    assert_on_the_spot(&search(&sandbox, &format!("{template}#max_zoom=18")).await.json(0));
    assert!(requests.lock().unwrap().is_empty());
}

#[rstest]
#[case::forbidden(|| StatusCode::FORBIDDEN.into_response(), "403")]
#[case::rate_limited(|| (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600")]).into_response(), "429")]
#[case::login_page(|| Html("<p>Sign in</p>").into_response(), "not an image")]
#[case::placeholder(|| geoloupe_imagery::png(&RgbaImage::from_pixel(256, 256, Rgba([204, 204, 204, 255]))).unwrap().into_response(), "placeholder")]
#[tokio::test]
async fn what_is_not_imagery_is_a_gap_and_never_blank_ground(
    #[case] fault: fn() -> Response,
    #[case] cause: &str,
) {
    let is_east =
        |(zoom, x, _): Tile| f64::from(x) / f64::from(zoom).exp2() > SPOT.to_mercator().x + 2e-7;
    let (half, _) =
        service(move |tile| if is_east(tile) { fault() } else { draw(tile, 256) }).await;
    let result = search(&Sandbox::new(), &format!("{half}#min_zoom=20&max_zoom=20")).await.json(3);
    assert_on_the_spot(&result);
    assert_has(&result["search"]["warnings"], cause);
    assert!(result["search"]["coverage"]["share"].as_f64().unwrap() < 0.8);

    let (none, _) = service(move |_| fault()).await;
    search(&Sandbox::new(), &none).await.assert_fails(1, cause);
}

#[tokio::test]
async fn a_services_resolution_is_its_best_in_the_area_and_no_finer_than_its_entry_says() {
    let middle = LonLat::new(8.0005, 47.000_35).to_mercator();
    let (template, _) = service(move |tile @ (zoom, x, y)| {
        let is_bay = geoloupe_imagery::Tile { zoom, x, y }.bounds().holds(middle) && zoom > 16;
        if is_bay { StatusCode::NOT_FOUND.into_response() } else { draw(tile, 256) }
    })
    .await;
    let sandbox = Sandbox::new();
    let line = format!("search pools {AREA} --dry-run --imagery");
    sandbox.run(&format!("{line} {template}#max_zoom=20")).await.json(0);
    let entry =
        format!("[[service]]\nname = 'blurred'\ntemplate = '{template}'\nmetres_per_pixel = 3");
    sandbox.write("data/catalogue.toml", entry);
    sandbox.run(&format!("{line} blurred")).await.assert_fails(2, "too coarse, at 3.00 m/px");
}

#[tokio::test]
async fn a_remote_file_that_stops_being_served_is_not_called_damaged() {
    let file = geotiff(&markers::scene(), 4326, [8.0, 47.0007], 2e-6);
    let length = file.len();
    let start = file[..128 << 10].to_vec();
    let part = async move |headers: HeaderMap| {
        if !headers["range"].as_bytes().starts_with(b"bytes=0-") {
            return StatusCode::FORBIDDEN.into_response();
        }
        let range = format!("bytes 0-{}/{length}", start.len() - 1);
        (StatusCode::PARTIAL_CONTENT, [("content-range", range)], start).into_response()
    };
    let run =
        search(&Sandbox::new(), &(serve(Router::new().fallback(part)).await + "/a.tif")).await;
    run.assert_fails(2, "403");
    assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
}

#[tokio::test]
async fn a_users_catalogue_adds_a_named_service_whose_credit_travels() {
    let sandbox = Sandbox::new();
    let (template, _) = service(|tile| draw(tile, 256)).await;
    sandbox.write(
        "data/catalogue.toml",
        format!("[[service]]\nname = 'city'\ntemplate = '{template}'\nattribution = '© The city'"),
    );
    assert_eq!(
        search(&sandbox, "city").await.json(0)["search"]["attribution"],
        json!(["© The city"])
    );
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_remote_cog_is_read_by_range_and_only_in_part() {
    let sandbox = Sandbox::new();
    let colour = |x: u32, y: u32| {
        if x.abs_diff(150) < 10 && y.abs_diff(250) < 10 { [255, 0, 0] } else { [90, 110, 80] }
    };
    sandbox.write(
        "plain.tif",
        geotiff(
            &image::RgbImage::from_fn(2000, 2000, |x, y| colour(x, y).into()),
            4326,
            [8.0, 47.0007],
            2e-6,
        ),
    );
    sandbox
        .gdal("gdal_translate -q -of COG -co COMPRESS=NONE -co BLOCKSIZE=256 plain.tif cog.tif")
        .await;
    let file = std::fs::read(sandbox.path("cog.tif")).unwrap();
    let length = file.len();
    let (address, sent) = serve_ranges(file).await;
    let url = address + "/cog.tif?token=SECRET";
    let result = search(&sandbox, &url).await.json(0);
    assert!(
        LonLat::from(numbers(&result["features"][0]["geometry"]["coordinates"])).distance(SPOT)
            < 0.5
    );
    assert!(sent.load(Ordering::Relaxed) < length / 4);
}

#[tokio::test]
async fn a_folder_of_adjoining_files_is_one_mosaic() {
    let sandbox = Sandbox::new();
    // The spot lies on the seam.
    for (name, left) in [("west é.tif", 0), ("EAST.TIF", 150)] {
        let colour = |x: u32, y: u32| {
            if (x + left).abs_diff(150) < 10 && y.abs_diff(250) < 10 {
                [255, 0, 0]
            } else {
                [90, 110, 80]
            }
        };
        let image = image::RgbImage::from_fn(if left == 0 { 150 } else { 350 }, 350, |x, y| {
            colour(x, y).into()
        });
        sandbox.write(
            &format!("sheets/{name}"),
            geotiff(&image, 4326, [8.0 + f64::from(left) * 2e-6, 47.0007], 2e-6),
        );
    }
    let result = search(&sandbox, "sheets").await.json(0);
    assert_on_the_spot(&result);
    assert_eq!(result["search"]["coverage"]["share"], 1.0);
}
