//! The same ground, in the forms that other tools save, gives the same finds.

use geoloupe_core::{LonLat, Rect};
use geoloupe_imagery::{Source, Town};
use image::{DynamicImage, Rgb, RgbImage};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{assert_has, binary::Sandbox, column, features, images::geotiff, numbers};

const SIDE: u32 = 768;
const CORNER: [f64; 2] = [1000.0, 1000.0];
const STEP: f64 = 0.149_291;

async fn street() -> RgbImage {
    let town = Town::at(Town::HOME);
    let window = Rect::around(town.grid().extent().centre(), 2304.0, 2304.0);
    DynamicImage::from(town.read(window, (SIDE, SIDE).into()).await.unwrap().image).into_rgb8()
}

/// A folder with `plain.tif`, and what the commands make of it.
async fn folder(commands: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("plain.tif", geotiff(&street().await, 3857, CORNER, STEP));
    sandbox.write("sheets/north/.keep", "");
    for command in commands.split("; ").filter(|command| !command.is_empty()) {
        sandbox.gdal(command).await;
    }
    sandbox
}

async fn search(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("search 'solar panels' --imagery {flags}")).await.json(0)
}

fn places(result: &Value) -> Vec<[f64; 2]> {
    features(result).iter().map(|find| numbers(&find["geometry"]["coordinates"])).collect()
}

#[track_caller]
fn assert_same_finds(result: &Value, plain: &Value) {
    let (found, expected) = (places(result), places(plain));
    assert!(expected.len() >= 3 && found.len() == expected.len(), "{found:?} for {expected:?}");
    for place in expected.into_iter().map(LonLat::from) {
        let is_near = |[lon, lat]: &[f64; 2]| (lon - place.lon).hypot(lat - place.lat) < 5e-6;
        assert!(found.iter().any(is_near), "nothing at {place:?}: {found:?}");
    }
}

#[rstest]
#[case::jpeg_2000(
    "gdal_translate -of JP2OpenJPEG -co BLOCKXSIZE=256 -co BLOCKYSIZE=256 -co QUALITY=100 plain.tif a.jp2",
    "a.jp2"
)]
#[case::mbtiles("gdal_translate -of MBTiles plain.tif a.mbtiles", "a.mbtiles")]
#[case::geopackage("gdal_translate -of GPKG -co TILE_FORMAT=PNG plain.tif a.gpkg", "a.gpkg")]
#[case::external_overviews(
    "gdal_translate plain.tif a.tif; gdaladdo -ro -r average a.tif 2 4",
    "a.tif"
)]
#[case::vrt(
    "gdal_translate -srcwin 0 0 400 768 plain.tif w.tif; gdal_translate -srcwin 400 0 368 768 plain.tif e.tif; gdalbuildvrt a.vrt w.tif e.tif",
    "a.vrt"
)]
#[case::subfolders(
    "gdal_translate -srcwin 0 0 768 400 plain.tif sheets/north/a.tif; gdal_translate -srcwin 0 400 768 368 plain.tif sheets/b.tif",
    "sheets"
)]
#[case::blue_first(
    "gdal_translate -b 3 -b 2 -b 1 -colorinterp red,green,blue plain.tif a.tif",
    "a.tif --bands 3,2,1"
)]
#[case::control_points(
    "gdal_translate -a_srs EPSG:3857 -gcp 0 0 1000 1000 -gcp 768 0 1114.6555 1000 -gcp 0 768 1000 885.3445 -gcp 768 768 1114.6555 885.3445 plain.tif a.tif",
    "a.tif"
)]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn another_form_gives_the_same_finds(#[case] commands: &str, #[case] imagery: &str) {
    let sandbox = folder(commands).await;
    assert_same_finds(&search(&sandbox, imagery).await, &search(&sandbox, "plain.tif").await);
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_height_model_in_a_folder_is_left_out_and_named() {
    let sandbox = folder("gdal_translate plain.tif sheets/ortho.tif; gdal_translate -b 1 -ot Float32 -outsize 120% 120% plain.tif sheets/dsm.tif").await;
    let result = search(&sandbox, "sheets").await;
    assert_same_finds(&result, &search(&sandbox, "plain.tif").await);
    assert_has(&result["search"]["warnings"], "dsm.tif");
}

#[rstest]
#[tokio::test]
async fn a_flat_collar_hides_no_other_flight(#[values(0, 255)] tone: u8) {
    let sandbox = folder("").await;
    for (name, is_collar) in [("a", (|x| x >= 450) as fn(u32) -> bool), ("b", |x| x < 320)] {
        let mut flight = street().await;
        for (_, _, pixel) in flight.enumerate_pixels_mut().filter(|(x, ..)| is_collar(*x)) {
            *pixel = Rgb([tone; 3]);
        }
        sandbox.write(&format!("sheets/{name}.tif"), geotiff(&flight, 3857, CORNER, STEP));
    }
    assert_same_finds(&search(&sandbox, "sheets").await, &search(&sandbox, "plain.tif").await);
}

#[tokio::test]
async fn a_position_corrected_in_a_sidecar_wins() {
    let sandbox = folder("").await;
    sandbox.write("a.tif", geotiff(&street().await, 3857, [1040.0, 970.0], STEP));
    let transform = format!("1000, {STEP}, 0, 1000, 0, -{STEP}");
    sandbox.write(
        "a.tif.aux.xml",
        format!("<PAMDataset><GeoTransform>{transform}</GeoTransform></PAMDataset>"),
    );
    assert_same_finds(&search(&sandbox, "a.tif").await, &search(&sandbox, "plain.tif").await);
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_damaged_jpeg_2000_file_is_refused_by_name() {
    let sandbox = folder("gdal_translate -of JP2OpenJPEG plain.tif a.jp2").await;
    let whole = std::fs::read(sandbox.path("a.jp2")).unwrap();
    sandbox.write("cut.jp2", &whole[..200]);
    sandbox.run("search cars --imagery cut.jp2").await.assert_fails(2, "cut.jp2");
}

#[rstest]
#[case::shapefile("ogr2ogr site.shp site.geojson", "site.shp")]
#[case::closed_line("ogr2ogr -nlt MULTILINESTRING line.geojson site.geojson", "line.geojson")]
#[case::curved_type("ogr2ogr -nlt MULTISURFACE site.gpkg site.geojson", "site.gpkg")]
#[case::one_layer(
    "ogr2ogr -nln site two.gpkg site.geojson; ogr2ogr -update -nln all two.gpkg all.geojson",
    "two.gpkg --layer site"
)]
#[case::esri_json("", "esri.json")]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn another_form_of_an_area_gives_the_same_finds(#[case] commands: &str, #[case] area: &str) {
    let sandbox = folder("").await;
    let ring = |east: f64| {
        json!([[[0.008, 0.007], [0.008, 0.01], [east, 0.01], [east, 0.007], [0.008, 0.007]]])
    };
    for (name, east) in [("site", 0.0096), ("all", 0.011)] {
        let polygon = json!({ "type": "Polygon", "coordinates": ring(east) });
        sandbox.write(&format!("{name}.geojson"), polygon.to_string());
    }
    let esri = json!({ "spatialReference": { "wkid": 4326 }, "features": [{ "geometry": { "rings": ring(0.0096) } }] });
    sandbox.write("esri.json", esri.to_string());
    for command in commands.split("; ").filter(|command| !command.is_empty()) {
        sandbox.gdal(command).await;
    }
    let count = async |area: &str| {
        features(&search(&sandbox, &format!("plain.tif --area {area}")).await).len()
    };
    let expected = count("site.geojson").await;
    assert!((1..count("all.geojson").await).contains(&expected));
    assert_eq!(count(area).await, expected);
}

#[rstest]
#[case::german("Nummer;Längengrad;Breitengrad\nA7;LON;LAT\n", "")]
#[case::one_column("id,Location\nA7,\"(LAT, LON)\"\n", "")]
#[case::picked("a,b,c\nLON,LAT,A7\n", "--known-columns a,b --known-id c")]
#[case::projected("id,x,y\nA7,EAST,NORTH\n", "--known-crs EPSG:3857")]
#[tokio::test]
async fn a_register_is_read_by_its_own_columns(#[case] table: &str, #[case] flags: &str) {
    let sandbox = folder("").await;
    let [lon, lat] = places(&search(&sandbox, "plain.tif").await)[0];
    let values =
        [("LON", lon), ("LAT", lat), ("EAST", lon * 111_319.49), ("NORTH", lat * 111_319.49)];
    let table = values
        .iter()
        .fold(table.to_owned(), |table, (name, value)| table.replace(name, &value.to_string()));
    sandbox.write("known.csv", table);
    let result = search(&sandbox, &format!("plain.tif --known known.csv {flags}")).await;
    assert_eq!(column(&result, "known_id")[0], "A7");
}
