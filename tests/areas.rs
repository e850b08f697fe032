//! Areas, as GIS tools save them.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    binary::Sandbox,
    features,
    images::{geotiff, lawn},
    model::{Model, reply, thing},
    numbers,
};

/// 60 m square, with a hole in its middle and a third coordinate.
fn polygon() -> Value {
    let ring = |from: f64, to: f64| {
        [[from, from], [from, to], [to, to], [to, from], [from, from]]
            .map(|[x, y]| [15.0 + x, 50.0 + y, 7.0])
    };
    json!({ "type": "Polygon", "coordinates": [ring(0.0001, 0.0007), ring(0.0003, 0.0005)] })
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scene.tif", geotiff(&lawn(400, 400), 4326, [15.0, 50.0008], 2e-6));
    sandbox.write("area.json", polygon().to_string());
    sandbox
}

/// The model reports one thing in the ring and one in the hole.
async fn assert_only_the_ring_counts(sandbox: &Sandbox, file: &str) {
    let model = Model::saying(reply(
        &[thing("ring", [0.1, 0.1, 0.1, 0.1]), thing("hole", [0.45, 0.45, 0.1, 0.1])],
        &[],
    ))
    .await;
    let result = sandbox
        .run(&format!("search things --imagery scene.tif --area {file} {}", model.flags()))
        .await
        .json(0);
    let [feature] = &features(&result)[..] else { panic!("{result}") };
    let [lon, lat] = numbers(&feature["geometry"]["coordinates"]);
    assert!((lon - 15.000_19).hypot(lat - 50.000_61) < 5e-6, "{lon}, {lat}");
}

#[rstest]
#[case::projected_geojson_with_a_crs_member("a.geojson", "-t_srs EPSG:32633")]
#[case::rewound("a.geojson", "-lco RFC7946=YES")]
#[case::sequence("a.geojsons", "-nlt PROMOTE_TO_MULTI")]
#[case::kml("a.kml", "-f KML")]
#[case::kmz("a.kmz", "-f LIBKML")]
#[case::geopackage("a.gpkg", "-t_srs EPSG:3857")]
#[case::shapefile("a.shp.zip", "-t_srs EPSG:32633")]
#[case::shapefile_in_lambert("a.shp.zip", "-t_srs EPSG:3035")]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn every_format_gives_the_same_area(#[case] file: &str, #[case] options: &str) {
    let sandbox = sandbox();
    sandbox.gdal(&format!("ogr2ogr {options} {file} area.json")).await;
    assert_only_the_ring_counts(&sandbox, file).await;
}

#[tokio::test]
async fn geojson_may_be_a_feature_in_utf_16_with_pythons_nan() {
    let sandbox = sandbox();
    let feature = format!(
        r#"{{"type": "Feature", "properties": {{"height": NaN}}, "geometry": {}}}"#,
        polygon()
    );
    sandbox.write(
        "a.txt",
        format!("\u{feff}{feature}\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_only_the_ring_counts(&sandbox, "a.txt").await;
}

#[rstest]
#[case::swapped(
    r#"{"type": "Polygon", "coordinates": [[[50, 15], [50.001, 15], [50.001, 15.001]]]}"#,
    "swapped"
)]
#[case::metres_without_a_crs(
    r#"{"type": "Polygon", "coordinates": [[[5e5, 5e6], [6e5, 5e6], [6e5, 6e6]]]}"#,
    "coordinate system"
)]
#[case::a_point(r#"{"type": "Point", "coordinates": [15, 50]}"#, "no polygon")]
#[case::cut_short(r#"{"type": "Polygon", "coord"#, "not valid GeoJSON")]
#[case::a_table("lon,lat", "is not GeoJSON, KML")]
#[case::empty("\n", "is empty")]
#[tokio::test]
async fn a_bad_area_names_the_file_or_its_fault(#[case] text: &str, #[case] cause: &str) {
    let sandbox = sandbox();
    sandbox.write("bad.json", text);
    sandbox.run("search pools --imagery scene.tif --area bad.json").await.assert_fails(2, cause);
}

#[tokio::test]
async fn an_outline_across_the_antimeridian_is_split_there() {
    let sandbox = Sandbox::new();
    let model = Model::saying(reply(&[thing("pier", [0.4, 0.4, 0.2, 0.2])], &[])).await;
    sandbox.write("a.json", json!({ "type": "Polygon", "coordinates": [[[179.999, -17], [-179.999, -17], [-179.999, -16.999], [179.999, -16.999]]] }).to_string());
    let result = sandbox
        .run(&format!(
            "search piers --imagery sample --area a.json --geometry outline {}",
            model.flags()
        ))
        .await
        .json(0);
    let [west, _, east, _] = numbers(&result["features"][0]["bbox"]);
    let geometry = &result["features"][0]["geometry"];
    assert!((west - 179.9998).abs() < 1e-5 && (east + 179.9998).abs() < 1e-5, "{west} {east}");
    assert_eq!(
        (geometry["type"].as_str(), geometry["coordinates"].as_array().unwrap().len()),
        (Some("MultiPolygon"), 2)
    );
}
