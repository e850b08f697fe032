//! Totals by zone.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{assert_has, binary::Sandbox, column, features, server::Server};

const HOSTILE: &str = "=Čtvrť <b>";

/// Two halves of a block, a corner with nothing in it, and a zone that is half off the imagery.
fn districts() -> Value {
    let zone = |(number, name, [west, south, east, north]): (u32, &str, [f64; 4])| {
        let ring = [[west, south], [east, south], [east, north], [west, north], [west, south]];
        json!({ "type": "Feature", "properties": { "code": number, "nazev": name },
            "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    let zones = [
        (1, "West", [-30.0008, 34.9995, -30.0, 35.0005]),
        (2, HOSTILE, [-30.0, 34.9995, -29.9992, 35.0005]),
        (3, "Speck", [-30.000_81, 34.9995, -30.0008, 34.999_51]),
        (4, "Elsewhere", [-30.1, 34.9995, -30.09, 35.0005]),
    ];
    json!({ "type": "FeatureCollection", "features": zones.map(zone) })
}

fn members(result: &Value, name: &str) -> Value {
    result["search"]["totals"].as_array().unwrap().iter().map(|total| total[name].clone()).collect()
}

const SEARCH: &str = "search buildings --imagery sample --bbox -30.001,34.9995,-29.9996,35.0005";

#[tokio::test]
async fn each_find_has_its_zone_and_each_zone_says_how_much_of_it_was_seen() {
    let sandbox = Sandbox::new();
    sandbox.write("zones.geojson", districts().to_string());
    let result = sandbox.run(&format!("{SEARCH} --zones zones.geojson --report out")).await.json(0);
    assert_eq!(
        members(&result, "zone").as_array().unwrap()[..4],
        [json!("West"), json!(HOSTILE), json!("Speck"), json!("Elsewhere")]
    );
    assert_eq!(members(&result, "seen").as_array().unwrap()[..4], [1.0, 0.5, 1.0, 0.0]);
    for total in result["search"]["totals"].as_array().unwrap() {
        let inside =
            features(&result).iter().filter(|find| find["properties"]["zone"] == total["zone"]);
        assert_eq!(total["count"], inside.count());
    }
    for find in features(&result).iter().filter(|find| find["properties"]["zone"] == "West") {
        assert!(find["geometry"]["coordinates"][0].as_f64() < Some(-30.0));
    }
    let page = sandbox.read("out/report.html");
    assert!(
        ["50% seen", "not seen", "empty", "&lt;b&gt;"].iter().all(|text| page.contains(text)),
        "{page:.2000}"
    );

    let coded =
        sandbox.run(&format!("{SEARCH} --zones zones.geojson --zone-field CODE")).await.json(0);
    assert_eq!(members(&coded, "zone")[1], "2");
    sandbox
        .run(&format!("{SEARCH} --zones zones.geojson --zone-field ward"))
        .await
        .assert_fails(2, "code and nazev");
    sandbox
        .run(&format!("{SEARCH} --zones zones.geojson -o zones.geojson"))
        .await
        .assert_fails(2, "is an input");
}

#[rstest]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn every_area_format_gives_the_same_totals(
    #[values("zones.gpkg", "zones.kml", "zones.shp.zip -lco ENCODING=UTF-8")] target: &str,
) {
    let sandbox = Sandbox::new();
    sandbox.write("zones.geojson", districts().to_string());
    let (name, options) = target.split_at(target.find(' ').unwrap_or(target.len()));
    sandbox.gdal(&format!("ogr2ogr {name} zones.geojson{options}")).await;
    let totals = async |name| {
        sandbox.run(&format!("{SEARCH} --zones {name}")).await.json(0)["search"]["totals"].take()
    };
    assert_eq!(totals(name).await, totals("zones.geojson").await);
}

#[tokio::test]
async fn zones_are_the_area_and_their_totals_follow_a_move_and_a_follow_up() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let mut zones = districts();
    zones["features"].as_array_mut().unwrap().pop();
    let read = server.upload("/zones", zones.to_string()).await;
    assert_eq!(read["field"], "nazev");
    let (route, result) = server
        .search(
            &json!({ "query": "houses by district", "source": "sample", "zones": read["zones"] }),
        )
        .await;
    assert!(column(&result, "zone").as_array().unwrap().iter().all(Value::is_string));
    let before = members(&result, "count")[0].as_u64().unwrap();

    let western =
        features(&result).iter().find(|find| find["properties"]["zone"] == "West").unwrap();
    let edit = json!({ "position": [-29.9995, 35.0] });
    let moved =
        server.patch(&format!("{route}/features/{}", western["id"].as_str().unwrap()), edit).await;
    assert_eq!(moved["properties"]["zone"], HOSTILE);
    assert_eq!(server.get(&route).await["totals"][0]["count"], before - 1);

    let (route, largest) = server
        .search(&json!({ "query": "the largest one", "parent": route.rsplit('/').next() }))
        .await;
    assert_eq!(
        json!([features(&largest).len(), members(&largest, "of")[0]]),
        json!([1, before - 1])
    );
    let table =
        String::from_utf8(server.bytes(&format!("{route}/export?format=csv")).await).unwrap();
    assert_has(&table, ",osm_id,zone,rank\n");
}
