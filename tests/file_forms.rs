//! The same ground, in the forms that other tools save, gives the same finds.

use std::{collections::BTreeMap, io::Cursor, path::Path};

use exif::{Field, In, Rational, Tag};
use geoloupe_imagery::{jpeg, png};
use image::{DynamicImage, Rgb};
use rstest::rstest;
use serde_json::json;

use crate::support::{
    assert_has, column, features,
    images::geotiff,
    serve_ranges,
    street::{CORNER, METRES_A_DEGREE, STEP, assert_same_finds, folder, places, search, street},
};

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
    let values = [
        ("LON", lon),
        ("LAT", lat),
        ("EAST", lon * METRES_A_DEGREE),
        ("NORTH", lat * METRES_A_DEGREE),
    ];
    let table = values
        .iter()
        .fold(table.to_owned(), |table, (name, value)| table.replace(name, &value.to_string()));
    sandbox.write("known.csv", table);
    let result = search(&sandbox, &format!("plain.tif --known known.csv {flags}")).await;
    assert_eq!(column(&result, "known_id")[0], "A7");
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_register_is_read_from_a_workbook() {
    let sandbox = folder("").await;
    let [lon, lat] = places(&search(&sandbox, "plain.tif").await)[0];
    sandbox.write("known.csv", format!("id,lon,lat\nMüller,{lon},{lat}\n"));
    sandbox.gdal("ogr2ogr -oo AUTODETECT_TYPE=YES known.xlsx known.csv").await;
    let result = search(&sandbox, "plain.tif --known known.xlsx").await;
    assert_eq!(column(&result, "known_id")[0], "Müller");
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn an_edit_that_is_only_in_a_geopackages_log_counts() {
    let sandbox = folder("").await;
    let up_to = |east: f64| {
        let ring = [[0.008, 0.007], [0.008, 0.01], [east, 0.01], [east, 0.007], [0.008, 0.007]];
        json!({ "type": "Feature", "properties": {}, "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    sandbox.write("site.geojson", up_to(0.0096).to_string());
    let both = json!({ "type": "FeatureCollection", "features": [up_to(0.0096), up_to(0.011)] });
    sandbox.write("both.geojson", both.to_string());
    sandbox.gdal("ogr2ogr -nln site site.gpkg both.geojson").await;
    let count = async |area: &str| {
        features(&search(&sandbox, &format!("plain.tif --area {area}")).await).len()
    };
    let unedited = count("site.gpkg").await;
    // As QGIS holds it while the layer is open.
    let editor = rusqlite::Connection::open(sandbox.path("site.gpkg")).unwrap();
    editor.execute_batch("PRAGMA journal_mode = WAL; DELETE FROM site WHERE fid = 2").unwrap();
    let expected = count("site.geojson").await;
    assert!(expected < unedited);
    assert_eq!(count("site.gpkg").await, expected);
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn ground_that_a_mask_file_hides_is_not_searched() {
    let sandbox = folder("").await;
    let mut masked = DynamicImage::from(street().await).into_rgba8();
    masked.enumerate_pixels_mut().filter(|(x, ..)| *x >= 384).for_each(|(.., at)| at[3] = 0);
    sandbox.write("masked.png", png(&masked).unwrap());
    sandbox.gdal("gdal_translate --config GDAL_TIFF_INTERNAL_MASK NO -b 1 -b 2 -b 3 -mask 4 -a_srs EPSG:3857 -a_ullr 1000 1000 1114.6555 885.3445 masked.png a.tif").await;
    assert!(sandbox.path("a.tif.msk").exists());
    let is_hidden = |[lon, _]: &[f64; 2]| lon * METRES_A_DEGREE > 1000.0 + 384.0 * STEP;
    assert!(places(&search(&sandbox, "plain.tif").await).iter().any(is_hidden));
    let found = places(&search(&sandbox, "a.tif").await);
    assert!(!found.is_empty() && !found.iter().any(is_hidden), "{found:?}");
}

#[tokio::test]
async fn a_mapinfo_table_places_an_image() {
    let sandbox = folder("").await;
    street().await.save(sandbox.path("a.png")).unwrap();
    let table = r#"!table
Definition Table
  File "a.png"
  Type "RASTER"
  (1000,1000) (0,0) Label "Pt 1",
  (1114.6555,1000) (768,0) Label "Pt 2",
  (1114.6555,885.3445) (768,768) Label "Pt 3"
  CoordSys Earth Projection 10, 157, "m", 0
"#;
    sandbox.write("a.tab", table.replace('\n', "\r\n"));
    assert_same_finds(&search(&sandbox, "a.png").await, &search(&sandbox, "plain.tif").await);
}

/// The tiles of an `MBTiles` file as `PMTiles` 3, with one directory and no compression.
fn as_pmtiles(mbtiles: &Path) -> Vec<u8> {
    let database = rusqlite::Connection::open(mbtiles).unwrap();
    let mut query =
        database.prepare("SELECT zoom_level, tile_column, tile_row, tile_data FROM tiles").unwrap();
    let rows = query.query_map([], |row| <(u8, u32, u32, Vec<u8>)>::try_from(row)).unwrap();
    let mut zoom = 0;
    let mut tiles = BTreeMap::new();
    for (level, column, row, picture) in rows.map(Result::unwrap) {
        zoom = level;
        let tile = pmtiles::TileCoord::new(level, column, (1 << level) - 1 - row).unwrap();
        tiles.insert(pmtiles::TileId::from(tile).value(), picture);
    }
    let steps = tiles.keys().scan(0, |last, id| Some(id - std::mem::replace(last, *id)));
    let lengths = tiles.values().map(|picture| picture.len() as u64);
    // An offset of 1 is the start of the data, and 0 follows the tile before.
    let offsets = (0..tiles.len()).map(|index| u64::from(index == 0));
    let numbers = [tiles.len() as u64].into_iter().chain(steps).chain(tiles.keys().map(|_| 1));
    let mut directory = Vec::new();
    for mut number in numbers.chain(lengths).chain(offsets) {
        while number >= 128 {
            directory.push(number as u8 | 128);
            number >>= 7;
        }
        directory.push(number as u8);
    }
    let data: Vec<u8> = tiles.values().flatten().copied().collect();
    let end = 127 + directory.len();
    let count = tiles.len();
    let sections =
        [127, directory.len(), end, 2, end + 2, 0, end + 2, data.len(), count, count, count];
    let mut file = b"PMTiles\x03".to_vec();
    file.extend(sections.iter().flat_map(|value| (*value as u64).to_le_bytes()));
    file.extend([1, 1, 1, 2, zoom, zoom]);
    let bounds = [1000.0, 885.3445, 1114.6555, 1000.0];
    file.extend(
        bounds.iter().flat_map(|metres| ((metres / METRES_A_DEGREE * 1e7) as i32).to_le_bytes()),
    );
    file.extend([0; 9]);
    [file, directory, b"{}".to_vec(), data].concat()
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn pmtiles_give_the_same_finds_from_a_file_and_from_a_server() {
    let sandbox = folder("gdal_translate -of MBTiles plain.tif a.mbtiles").await;
    let archive = as_pmtiles(&sandbox.path("a.mbtiles"));
    sandbox.write("a.pmtiles", &archive);
    let plain = search(&sandbox, "plain.tif").await;
    assert_same_finds(&search(&sandbox, "a.pmtiles").await, &plain);
    let (address, _) = serve_ranges(archive).await;
    assert_same_finds(&search(&sandbox, &format!("{address}/a.pmtiles")).await, &plain);
}

/// The street from 90 m above its middle, by a camera of 24 mm whose top edge faces east.
async fn drone_photo(pitch: f64) -> Vec<u8> {
    let degrees = |metres: f64| {
        let whole = Rational { num: (metres / METRES_A_DEGREE * 1e9) as u32, denom: 1_000_000_000 };
        exif::Value::Rational(vec![whole, (0, 1).into(), (0, 1).into()])
    };
    let fields = [
        (Tag::GPSLongitude, degrees(1000.0 + 384.0 * STEP)),
        (Tag::GPSLongitudeRef, exif::Value::Ascii(vec![b"E".to_vec()])),
        (Tag::GPSLatitude, degrees(1000.0 - 384.0 * STEP)),
        (Tag::GPSLatitudeRef, exif::Value::Ascii(vec![b"N".to_vec()])),
        (Tag::FocalLengthIn35mmFilm, exif::Value::Short(vec![24])),
    ]
    .map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value });
    let mut writer = exif::experimental::Writer::new();
    for field in &fields {
        writer.push_field(field);
    }
    let mut tags = Cursor::new(Vec::new());
    writer.write(&mut tags, false).unwrap();
    let xmp = format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" drone-dji:RelativeAltitude="+89.94" drone-dji:GimbalYawDegree="+90.0" drone-dji:GimbalPitchDegree="{pitch}"/></x:xmpmeta>"#
    );
    let segment = |name: &[u8], body: &[u8]| {
        let length = (2 + name.len() + body.len()) as u16;
        [&[0xff, 0xe1], &length.to_be_bytes(), name, body].concat()
    };
    let turned = DynamicImage::from(street().await).rotate270().into_rgba8();
    let mut photo = jpeg(&turned).unwrap();
    let metadata = [
        segment(b"Exif\0\0", tags.get_ref()),
        segment(b"http://ns.adobe.com/xap/1.0/\0", xmp.as_bytes()),
    ];
    photo.splice(2..2, metadata.concat());
    photo
}

#[tokio::test]
async fn a_drone_photo_is_placed_by_its_camera_unless_it_is_tilted() {
    let sandbox = folder("").await;
    sandbox.write("down.jpg", drone_photo(-90.0).await);
    let result = search(&sandbox, "down.jpg").await;
    assert_has(&result["search"]["warnings"], "at 0.149 m to a pixel. Positions may be");
    let expected = places(&search(&sandbox, "plain.tif").await);
    let is_expected = |[lon, lat]: &[f64; 2]| {
        expected.iter().any(|place| (lon - place[0]).hypot(lat - place[1]) < 2e-5)
    };
    let found = places(&result);
    assert!(found.len() >= 3 && found.iter().all(is_expected), "{found:?} for {expected:?}");

    sandbox.write("tilted.jpg", drone_photo(-45.0).await);
    let result = search(&sandbox, "tilted.jpg").await;
    assert_has(&result["search"]["warnings"], "45° from straight down");
}
