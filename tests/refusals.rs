//! Bad input, and services that are not there.

use rstest::rstest;

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    dead_address, features,
    images::geotiff,
    model::{Model, stalls_after, thing},
    town::BLOCK,
};

fn files() -> Sandbox {
    let sandbox = Sandbox::new();
    let image = image::RgbImage::from_fn(200, 100, |x, y| [(x * y) as u8, 110, 80].into());
    let tiff = geotiff(&image, 4326, [130.8, 32.8], 2e-6);
    sandbox.write("good.tif", &tiff);
    sandbox.write("cut.tif", &tiff[..tiff.len() / 2]);
    sandbox.write("empty.png", "");
    sandbox.write("words.jpg", "<html>Sign in</html>");
    sandbox.write("nothing/notes.txt", "");
    image.save(sandbox.path("plain.jpg")).unwrap();
    let jpeg = std::fs::read(sandbox.path("plain.jpg")).unwrap();
    sandbox.write("cut.jpg", &jpeg[..jpeg.len() / 2]);
    image::RgbaImage::new(50, 50).save(sandbox.path("clear.png")).unwrap();
    sandbox
}

#[rstest]
#[case::missing_file("--imagery missing.tif", "cannot open missing.tif")]
#[case::unknown_name("--imagery mars", "sample, mashiki")]
#[case::empty_file("--imagery empty.png", "is empty")]
#[case::not_an_image("--imagery words.jpg", "is not a GeoTIFF")]
#[case::cut_tiff("--imagery cut.tif", "cut short")]
#[case::cut_jpeg("--imagery cut.jpg", "cut short")]
#[case::empty_folder("--imagery nothing", "holds no")]
#[case::only_no_data("--imagery clear.png", "only no-data")]
#[case::bad_box("--imagery good.tif --bbox 1,2,3", "four numbers")]
#[case::swapped_box("--imagery good.tif --bbox 32.7,130.8,32.8,130.9", "swapped")]
#[case::box_elsewhere("--imagery good.tif --bbox -104.7,38.9,-104.6,39", "outside the imagery")]
#[case::box_on_a_plain_image("--imagery plain.jpg --bbox 1,2,3,4", "no position")]
#[case::bad_scale("--imagery plain.jpg --gsd -1", "positive")]
#[case::unknown_crs("--imagery good.tif --crs EPSG:1", "EPSG:1")]
#[case::service_without_an_area("--imagery http://127.0.0.1:9/{z}/{x}/{y}", "--bbox")]
#[case::offline("--imagery swisstopo --bbox 8,47,8.001,47.001", "--offline")]
#[case::preset_is_off("--imagery esri --bbox 8,47,8.001,47.001", "GEOLOUPE_ESRI_KEY")]
#[case::no_model("--imagery sample --analyst vision", "--model")]
#[case::output_is_the_input("--imagery good.tif -o ./good.tif", "is an input")]
#[case::output_has_no_folder("--imagery good.tif -o nowhere/a.csv", "cannot write")]
#[tokio::test]
async fn bad_input_names_its_cause(#[case] arguments: &str, #[case] cause: &str) {
    files().run(&format!("search 'solar panels' {arguments}")).await.assert_fails(2, cause);
}

fn dead_server() -> (tokio::net::TcpSocket, String) {
    let (socket, address) = dead_address();
    (socket, format!("--model mock --base-url http://{address}/v1"))
}

#[tokio::test]
async fn a_dead_model_fails_the_search_and_leaves_an_earlier_result_alone() {
    let sandbox = Sandbox::new();
    let (_socket, dead) = dead_server();
    sandbox.write("kept.geojson", "earlier");
    sandbox
        .run(&format!("search 'solar panels' {BLOCK} --analyst vision -o kept.geojson {dead}"))
        .await
        .assert_fails(1, "cannot reach 127.0.0.1");
    assert_eq!(sandbox.read("kept.geojson"), "earlier");
}

#[tokio::test]
async fn auto_falls_back_to_the_detector_for_what_that_knows_and_says_so() {
    let sandbox = Sandbox::new();
    let (_socket, dead) = dead_server();
    let result = sandbox.run(&format!("search 'solar panels' {BLOCK} {dead}")).await.json(0);
    assert_eq!(result["search"]["analyst"], "builtin");
    assert_has(&result["search"]["warnings"], "instead of the model");
    assert_eq!(sandbox.run(&format!("search boats {BLOCK} {dead}")).await.code, 1);
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_writes_what_was_found() {
    use tokio::io::{AsyncBufReadExt, BufReader};

    let first = crate::support::model::reply(
        &[thing("boat", [0.1; 4])],
        &[crate::support::model::zoom([0.5; 4])],
    );
    let model = Model::new(move |call| {
        if call.number == 1 { crate::support::model::says(&first) } else { stalls_after("{") }
    })
    .await;
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.command(&format!("search boats --imagery sample -o out.geojson {}", model.flags()));
    let mut process = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
    while !lines.next_line().await.unwrap().unwrap().starts_with("Pass 2") {}
    Run::of(
        tokio::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", process.id().unwrap())]),
    )
    .await;
    assert_eq!(process.wait().await.unwrap().code(), Some(130));
    let result: serde_json::Value = serde_json::from_str(&sandbox.read("out.geojson")).unwrap();
    assert_eq!(
        (result["search"]["status"].as_str(), features(&result).len()),
        (Some("cancelled"), 1)
    );
}
