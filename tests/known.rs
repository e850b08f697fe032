//! Comparing finds with a register and with OpenStreetMap.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, routing::post};
use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features,
    images::{geotiff, lawn},
    model::{Model, reply, stalling_model, thing},
    pools::pools,
    serve,
    server::Server,
    town::boats,
};

/// The first pool's address, and two records as far from the second as each other.
const REGISTER: &str =
    "id,latitude,longitude\nA-1,0.99912,10.0005\nB,0.9991,10.0015\nC,0.9989,10.0015\n";

#[tokio::test]
async fn each_find_says_whether_the_register_has_it() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    sandbox.write("declared.csv", REGISTER);
    let line = format!("search pools {flags} --known declared.csv");
    let result = sandbox.run(&line).await.json(0);
    assert_eq!(column(&result, "known"), json!(["matched", "ambiguous", "unmatched"]));
    assert_eq!(column(&result, "known_id")[0], "A-1");
    assert_has(
        &result["search"]["summary"],
        "In the register: 1 matched, 1 ambiguous, 1 unmatched",
    );
    assert_has(&sandbox.run(&format!("{line} --format csv")).await.stdout, "matched,A-1");
    let strict = sandbox.run(&format!("{line} --known-within 2")).await.json(0);
    assert_eq!(column(&strict, "known"), json!(["unmatched", "unmatched", "unmatched"]));
    sandbox.run(&format!("{line} -o declared.csv")).await.assert_fails(2, "is an input");
}

#[rstest]
#[case("lat,lon\n10.0005,0.999\n", "look swapped")]
#[case("name,town\na,b\n", "columns called latitude and longitude")]
#[case("lat,lon\n0.999,10.0005\nsoon,10\n", "line 3")]
#[case("x,y\n2600000,1200000\n", "does not fit its coordinate system")]
#[case("lat,lon\n", "no record")]
#[tokio::test]
async fn a_register_that_would_accuse_everyone_is_refused(#[case] text: &str, #[case] cause: &str) {
    let sandbox = Sandbox::new();
    let (model, flags) = pools(&sandbox).await;
    sandbox.write("declared.csv", text);
    sandbox.run(&format!("search pools {flags} --known declared.csv")).await.assert_fails(2, cause);
    assert!(model.calls().is_empty());
}

#[rstest]
#[case("GPKG", "declared.gpkg -t_srs EPSG:32632")]
#[case("KML", "declared.kml")]
#[case("GeoJSON", "declared.json")]
#[case("CSV", "declared.csv -lco GEOMETRY=AS_WKT")]
#[case("", "declared.shp.zip -t_srs EPSG:3857")]
#[tokio::test]
#[ignore = "needs GDAL"]
async fn a_register_may_be_any_area_format(#[case] format: &str, #[case] file: &str) {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    sandbox.write("own.csv", REGISTER.replace("id,", "permit_id,"));
    let format = if format.is_empty() { String::new() } else { format!("-f {format} ") };
    let columns =
        "-oo X_POSSIBLE_NAMES=longitude -oo Y_POSSIBLE_NAMES=latitude -oo KEEP_GEOM_COLUMNS=NO";
    let system = if file.contains("-t_srs") { "-s_srs" } else { "-a_srs" };
    sandbox.gdal(&format!("ogr2ogr {format}{file} own.csv {columns} {system} EPSG:4326")).await;
    let name = file.split(' ').next().unwrap();
    let result = sandbox.run(&format!("search pools {flags} --known {name}")).await.json(0);
    assert_eq!(column(&result, "known"), json!(["matched", "ambiguous", "unmatched"]));
    assert_eq!(column(&result, "known_id")[0], "A-1");
}

#[tokio::test]
#[ignore = "needs GDAL"]
async fn a_shapefiles_deleted_row_shifts_no_id_and_its_unknown_datum_is_a_warning() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    sandbox.write("own.csv", REGISTER.replace("A-1", "gone,0.999,10.0025\nA-1"));
    let columns = "-oo X_POSSIBLE_NAMES=longitude -oo Y_POSSIBLE_NAMES=latitude";
    sandbox.gdal(&format!("ogr2ogr own.shp own.csv {columns}")).await;
    let mut table = std::fs::read(sandbox.path("own.dbf")).unwrap();
    let first_row = u16::from_le_bytes([table[8], table[9]]);
    table[usize::from(first_row)] = b'*';
    let system = r#"GEOGCS["Old",DATUM["D_Old",SPHEROID["Bessel",6377397.155,299.15]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]"#;
    let mut archive = zip::ZipWriter::new(std::fs::File::create(sandbox.path("own.zip")).unwrap());
    let shapes = std::fs::read(sandbox.path("own.shp")).unwrap();
    for (name, bytes) in [("a.shp", shapes), ("a.dbf", table), ("a.prj", system.into())] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, &bytes).unwrap();
    }
    archive.finish().unwrap();
    let result = sandbox.run(&format!("search pools {flags} --known own.zip")).await.json(0);
    assert_eq!(column(&result, "known"), json!(["matched", "ambiguous", "unmatched"]));
    assert_eq!(column(&result, "known_id")[0], "A-1");
    assert_has(&result["search"]["warnings"], "The datum of the register is unknown");
}

#[rstest]
#[case::latin_1_by_default("Müller", "")]
#[case::utf_8("Müller", " -lco ENCODING=UTF-8")]
#[case::czech("Dvořák", " -lco ENCODING=CP1250")]
#[case::japanese("益城町", " -lco ENCODING=CP932")]
#[tokio::test]
#[ignore = "needs GDAL"]
async fn a_shapefiles_ids_are_read_in_its_own_encoding(#[case] id: &str, #[case] option: &str) {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    sandbox.write("own.csv", REGISTER.replace("A-1", id));
    let columns = "-oo X_POSSIBLE_NAMES=longitude -oo Y_POSSIBLE_NAMES=latitude";
    sandbox.gdal(&format!("ogr2ogr own.shp.zip own.csv {columns}{option}")).await;
    let result = sandbox.run(&format!("search pools {flags} --known own.shp.zip")).await.json(0);
    assert_eq!(column(&result, "known_id")[0], id);
}

/// Its URL, and the forms that it was sent.
async fn overpass(answer: Value) -> (String, Arc<Mutex<Vec<String>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = asked.clone();
    let interpret = async move |form: String| {
        record.lock().unwrap().extend(
            url::form_urlencoded::parse(form.as_bytes()).map(|(_, query)| query.into_owned()),
        );
        Json(answer)
    };
    (serve(Router::new().route("/", post(interpret))).await, asked)
}

/// The first pool, and one that the imagery does not show.
fn mapped() -> Value {
    let corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)];
    let ring = corners.map(|(x, y)| json!({ "lon": 10.00048 + 6e-5 * f64::from(x), "lat": 0.99897 + 6e-5 * f64::from(y) }));
    json!({ "elements": [
        { "type": "way", "id": 1, "tags": { "leisure": "swimming_pool" }, "geometry": ring },
        { "type": "node", "id": 2, "tags": { "leisure": "swimming_pool", "name": "Lido" }, "lon": 10.002, "lat": 0.9985 },
    ] })
}

#[tokio::test]
async fn mapped_objects_are_added_and_each_find_says_whether_it_is_mapped() {
    let sandbox = Sandbox::new();
    let (url, asked) = overpass(mapped()).await;
    let (_model, flags) = pools(&sandbox).await;
    let server = Server::start(&sandbox, &format!("{flags} --overpass-url {url}")).await;
    let (_, result) =
        server.search(&json!({ "query": "pools", "source": "scene", "known": REGISTER })).await;
    assert_eq!(column(&result, "known")[0], "matched");
    assert!(asked.lock().unwrap().is_empty());

    let request = json!({ "query": "my neighbour's \"pools\"];", "source": "scene", "osm": true });
    let (route, result) = server.search(&request).await;
    assert_eq!(column(&result, "source"), json!(["vision", "vision", "vision", "osm"]));
    assert_eq!(column(&result, "osm"), json!(["matched", "unmatched", "unmatched", "matched"]));
    assert_eq!(column(&result, "osm_id"), json!(["way/1", null, null, "node/2"]));
    assert_has(&result["search"]["attribution"], "OpenStreetMap contributors");
    let query = "[out:json][timeout:25];(nwr[\"leisure\"=\"swimming_pool\"](0.998000,10.000000,1.000000,10.003000););out geom;";
    assert_eq!(*asked.lock().unwrap(), [query]);
    assert_eq!(features(&server.get(&format!("{route}/export?osm=unmatched")).await).len(), 2);
}

#[tokio::test]
async fn a_failed_look_up_is_a_warning_and_calls_nothing_unmapped() {
    let sandbox = Sandbox::new();
    let (url, _) =
        overpass(json!({ "elements": [], "remark": "runtime error: Query timed out" })).await;
    let (_model, flags) = pools(&sandbox).await;
    let result =
        sandbox.run(&format!("search pools {flags} --osm --overpass-url {url}")).await.json(0);
    assert_has(&result["search"]["warnings"], "Query timed out");
    assert_eq!(column(&result, "osm"), json!([null, null, null]));
}

#[tokio::test]
async fn a_local_extract_stands_in_for_the_server() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let point = |id, lon, properties| json!({ "type": "Feature", "id": id, "properties": properties, "geometry": { "type": "Point", "coordinates": [lon, 0.999] } });
    let all = [
        point("node/1", 10.0005, json!({ "leisure": "swimming_pool" })),
        point(
            "node/2",
            10.0015,
            json!({ "other_tags": "\"access\"=>\"private\",\"leisure\"=>\"swimming_pool\"" }),
        ),
        point("node/3", 10.0025, json!({ "natural": "tree" })),
    ];
    sandbox
        .write("osm.geojson", json!({ "type": "FeatureCollection", "features": all }).to_string());
    let result = sandbox.run(&format!("search pools {flags} --osm-file osm.geojson")).await.json(0);
    assert_eq!(column(&result, "osm_id"), json!(["node/1", "node/2", null]));
}

#[tokio::test]
async fn a_find_that_is_reviewed_early_is_still_compared() {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let mut request = boats();
    request["known"] = "lat,lon\n35.0012,-29.998\n".into();
    let route = server.begin(&request).await;
    server.events_until(&route, 0, "feature").await;
    let feature = format!("{route}/features/1-1-1");
    server.send(Method::PATCH, &feature, &json!({ "review": "accepted" })).await;
    server.send(Method::POST, &format!("{route}/cancel"), &Value::Null).await;
    let properties = &server.get(&feature).await["properties"];
    assert_eq!(
        (&properties["review"], &properties["known"]),
        (&json!("accepted"), &json!("unmatched"))
    );
}

#[tokio::test]
async fn the_detectors_finds_are_compared_only_with_their_own_kind() {
    let sandbox = Sandbox::new();
    let (url, _) = overpass(json!({ "elements": [] })).await;
    let line = format!("search 'pools and cars' --imagery sample --osm --overpass-url {url}");
    let result = sandbox.run(&line).await.json(0);
    let is_left_out = |feature: &Value| {
        (feature["properties"]["category"] == "vehicle", feature["properties"]["osm"].is_null())
    };
    let kinds: std::collections::BTreeSet<_> = features(&result).iter().map(is_left_out).collect();
    assert_eq!(kinds, [(false, false), (true, true)].into());
}

/// A model that sees one of each of these, side by side, and the flags for it and its scene.
async fn one_of_each(sandbox: &Sandbox, [left, right]: [&str; 2]) -> (Model, String) {
    sandbox.write("scene.tif", geotiff(&lawn(300, 200), 4326, [10.0, 1.0], 1e-5));
    let at = |x: f64| [x / 6.0 - 0.01, 0.485, 0.02, 0.03];
    let model = Model::saying(reply(&[thing(left, at(1.0)), thing(right, at(3.0))], &[])).await;
    let flags = format!("--imagery scene.tif {}", model.flags());
    (model, flags)
}

#[tokio::test]
async fn what_was_never_looked_up_is_not_called_unmapped() {
    let sandbox = Sandbox::new();
    let (url, _) = overpass(json!({ "elements": [] })).await;
    let (_model, flags) = one_of_each(&sandbox, ["swimming_pool", "boat"]).await;
    let line = format!("search 'pools and boats' {flags} --osm --overpass-url {url}");
    let result = sandbox.run(&line).await.json(0);
    assert_eq!(column(&result, "osm"), json!(["unmatched", null]));
    assert_has(&result["search"]["warnings"], "boat");
}

#[tokio::test]
async fn a_greenhouse_is_matched_though_it_is_a_building_too() {
    let node = |id, lon, building| json!({ "type": "node", "id": id, "lon": lon, "lat": 0.999, "tags": { "building": building } });
    let elements = [node(1, 10.0005, "yes"), node(2, 10.0015, "greenhouse")];
    let sandbox = Sandbox::new();
    let (url, _) = overpass(json!({ "elements": elements })).await;
    let (_model, flags) = one_of_each(&sandbox, ["building", "greenhouse"]).await;
    let line = format!("search 'buildings and greenhouses' {flags} --osm --overpass-url {url}");
    assert_eq!(column(&sandbox.run(&line).await.json(0), "osm_id"), json!(["node/1", "node/2"]));
}

#[tokio::test]
async fn an_extract_without_usable_tags_calls_nothing_unmapped() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let untagged = json!({ "type": "Feature", "properties": { "name": "Lido" }, "geometry": { "type": "Point", "coordinates": [10.0005, 0.999] } });
    sandbox.write(
        "osm.geojson",
        json!({ "type": "FeatureCollection", "features": [untagged] }).to_string(),
    );
    let result = sandbox.run(&format!("search pools {flags} --osm-file osm.geojson")).await.json(0);
    assert_eq!(column(&result, "osm"), json!([null, null, null]));
    assert_has(&result["search"]["warnings"], "has the tags of swimming pools");
}

#[tokio::test]
async fn matches_follow_the_review_also_after_a_restart() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let server = Server::start(&sandbox, &flags).await;
    let file = "id,lat,lon\nA,0.999,10.0005\nB,0.9984,10.001\n";
    let register = server.upload("/registers?features=false&name=declared.csv", file).await;
    assert_eq!((&register["count"], &register["features"]), (&json!(2), &Value::Null));
    let (route, result) = server
        .search(&json!({ "query": "pools", "source": "scene", "register": register["id"] }))
        .await;
    assert_eq!(result["search"]["compared_with"], "declared.csv, within 25 m");

    drop(server);
    let server = Server::start(&sandbox, &flags).await;
    let add = async |position: [f64; 2]| {
        let pool = json!({ "category": "swimming_pool", "position": position });
        server.send(Method::POST, &format!("{route}/features"), &pool).await.1
    };
    assert_eq!(add([10.001, 0.9984]).await["properties"]["known_id"], "B");
    assert_eq!(add([10.002, 0.9984]).await["properties"]["known"], "unmatched");
    let first = format!("{route}/features/{}", features(&result)[0]["id"].as_str().unwrap());
    let moved = server.patch(&first, json!({ "position": [10.0005, 0.9998] })).await;
    assert_eq!(
        (&moved["properties"]["known"], &moved["properties"]["known_id"]),
        (&json!("unmatched"), &Value::Null)
    );
    assert_has(&server.get(&route).await["summary"], "1 matched, 0 ambiguous, 4 unmatched");
}
