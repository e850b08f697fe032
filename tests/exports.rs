//! The files that are handed over, as GDAL reads them.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    model::{Model, reply, thing},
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
    #[values("geojson", "csv", "kml", "gpkg")] format: &str,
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
    for name in ["pools.shp", "pools.OSM"] {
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
