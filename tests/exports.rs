//! The files that are handed over, as GDAL reads them.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    model::{Model, reply, thing},
    town::BLOCK,
};

const HOSTILE: &str = "=HYPERLINK(\"x\"), <script>é</script> & ]]>";

async fn export(sandbox: &Sandbox, flags: &str) {
    let mut hostile = thing("boat", [0.1, 0.2, 0.1, 0.1]);
    (hostile["name"], hostile["description"]) = (json!(HOSTILE), json!(HOSTILE));
    let model = Model::saying(reply(&[hostile, thing("boat", [0.6, 0.6, 0.1, 0.1])], &[])).await;
    let run = sandbox
        .run(&format!("search '<b>boats</b>' --imagery sample {flags} {}", model.flags()))
        .await;
    assert_eq!((run.code, run.stdout.as_str()), (0, ""), "{}", run.stderr);
}

#[rstest]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn gdal_reads_every_format_with_its_text_and_credit(
    #[values("geojson", "csv", "kml", "gpkg", "shp", "shp.zip", "fgb")] format: &str,
    #[values("point", "outline")] geometry: &str,
) {
    let sandbox = Sandbox::new();
    let name = format!("out.{format}");
    export(&sandbox, &format!("--geometry {geometry} -o {name}")).await;
    let read = sandbox.ogrinfo(&name).await;
    assert_has(&read, "Feature Count: 2");
    assert_has(&read, HOSTILE);
    assert_has(&read, if geometry == "point" { "-30.0016" } else { "POLYGON" });
    assert_has(&if format == "geojson" { sandbox.read(&name) } else { read }, "Synthetic imagery");
}

#[tokio::test]
async fn text_stays_text_in_a_spreadsheet_and_a_balloon_and_numbers_stay_numbers() {
    let sandbox = Sandbox::new();
    export(&sandbox, "-o out.csv").await;
    assert_has(
        &sandbox.read("out.csv"),
        ",\"'=HYPERLINK(\"\"x\"\"), <script>é</script> & ]]>\",boat,-30.0016",
    );
    export(&sandbox, "-o out.kml").await;
    assert_has(&sandbox.read("out.kml"), "<description>=HYPERLINK(\"x\"), &amp;lt;script&amp;gt;");
}

#[tokio::test]
async fn a_report_has_numbered_marks_a_manifest_and_one_page() {
    let sandbox = Sandbox::new();
    export(&sandbox, "-o out.geojson --report report").await;
    let manifest: Value = serde_json::from_str(&sandbox.read("report/manifest.json")).unwrap();
    let image = image::open(sandbox.path("report/marked.jpg")).unwrap().into_rgb8();
    let [x, y, _, height] = crate::support::numbers(&manifest["marks"][1]["box"]);
    assert!((x / f64::from(image.width()) - 0.6).abs() < 0.002);
    let frame = image[(x as u32 - 3, (y + height / 2.0) as u32)];
    assert!(frame[0] > 190 && frame[1] > 190 && frame[2] < 150, "{frame:?}");
    assert_eq!(
        (&manifest["marks"][1]["number"], &manifest["stages"][1]["stage"]),
        (&json!(2), &json!("pass 1"))
    );
    let page = sandbox.read("report/report.html");
    assert!(page.contains("data:image/jpeg") && !page.contains("<script") && !page.contains("<b>"));
}

#[tokio::test]
async fn a_format_that_does_not_exist_and_a_geopackage_with_other_layers_are_refused() {
    let sandbox = Sandbox::new();
    let (model, flags) = crate::support::pools::pools(&sandbox).await;
    for name in ["pools.dxf", "pools.KMZ"] {
        sandbox.run(&format!("search pools {flags} -o {name}")).await.assert_fails(2, "gpkg");
        assert!(!sandbox.path(name).exists());
    }
    assert!(model.calls().is_empty());

    let line = format!("search pools {flags} -o project.gpkg");
    for _ in 0..2 {
        sandbox.run(&line).await.assert_succeeds("Found 3");
    }
    std::fs::copy(sandbox.path("project.gpkg"), sandbox.path("noted.gpkg")).unwrap();
    let add_column = "ALTER TABLE features ADD COLUMN owner TEXT";
    rusqlite::Connection::open(sandbox.path("noted.gpkg"))
        .unwrap()
        .execute_batch(add_column)
        .unwrap();
    sandbox.run(&format!("search pools {flags} -o noted.gpkg")).await.assert_fails(2, "owner");
    let overlap = format!("search pools {flags} --report out -o out/manifest.json");
    std::fs::create_dir(sandbox.path("out")).unwrap();
    sandbox.run(&overlap).await.assert_fails(2, "a file of the report");

    sandbox.write("roads.geojson", r#"{"type": "Point", "coordinates": [10, 1]}"#);
    sandbox.gdal("ogr2ogr -update project.gpkg roads.geojson").await;
    let before = std::fs::read(sandbox.path("project.gpkg")).unwrap();
    sandbox.run(&line).await.assert_fails(2, "roads");
    assert_eq!(std::fs::read(sandbox.path("project.gpkg")).unwrap(), before);
}

#[rstest]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_relations_columns_reach_every_table_even_when_it_is_empty(
    #[values("xlsx", "shp", "fgb", "gpkg")] format: &str,
) {
    let sandbox = Sandbox::new();
    let name = format!("out.{format}");
    let run = async |query| {
        sandbox.run(&format!("search '{query}' {BLOCK} --geometry outline -o {name}")).await
    };
    run("houses with solar panels").await.assert_succeeds("have solar panels");
    let read = sandbox.ogrinfo(&name).await;
    assert_has(
        &read,
        if format == "shp" { "solar_n (Integer) = " } else { "solar_panel_count (Integer" },
    );
    assert_has(&read, "kwp (Real) = ");
    if format == "xlsx" {
        assert!(
            ["Finds", "Totals", "Method"]
                .iter()
                .all(|sheet| read.contains(&format!("Layer name: {sheet}")))
        );
        assert_has(&read, "Power assumes 0.2 kWp");
    }
    run("houses over 5 ha").await.assert_succeeds("0 of ");
    assert!(!sandbox.ogrinfo(&name).await.contains("source (String) = builtin"));
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_file_for_josm_has_usual_tags_and_lacks_what_is_mapped() {
    let sandbox = Sandbox::new();
    let search = async |flags| {
        sandbox.run(&format!("search 'houses, trees and cars' {BLOCK} {flags}")).await
    };
    let run = search("-o first.osm").await;
    run.assert_succeeds("no usual tags for them");
    assert_has(&run.stderr, "Not compared with OpenStreetMap");
    let file = sandbox.read("first.osm");
    assert_has(&file, r#"upload="never""#);
    let read = sandbox.ogrinfo("first.osm").await;
    assert_eq!(
        read.matches("building (String) = yes").count(),
        file.matches(r#"k="building""#).count()
    );
    assert!(read.contains("MULTIPOLYGON (((") && read.contains(r#""natural"=>"tree""#), "{read}");

    let buildings = sandbox.run(&format!("search houses {BLOCK} --geometry outline")).await.json(0);
    let mut mapped = buildings["features"][0].clone();
    (mapped["id"], mapped["properties"]) = (json!("way/1"), json!({ "building": "yes" }));
    let mut wide = mapped.clone();
    (wide["id"], wide["geometry"]) = (
        json!("node/2"),
        json!({ "type": "MultiPoint", "coordinates": [[-30.01, 34.99], [-29.99, 35.01]] }),
    );
    sandbox.write(
        "map.geojson",
        json!({ "type": "FeatureCollection", "features": [mapped, wide] }).to_string(),
    );
    search("--osm --osm-file map.geojson -o second.osm")
        .await
        .assert_succeeds("has them or may have");
    assert_eq!(
        sandbox.read("second.osm").matches(r#"k="building""#).count() + 1,
        file.matches(r#"k="building""#).count()
    );
}
