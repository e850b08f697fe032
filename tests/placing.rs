//! Imagery that is placed, moved or replaced while it is served.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    images::{geotiff, lawn},
    model::{Model, reply, thing},
    server::Server,
};

const PARIS: [f64; 2] = [2.2945, 48.8584];
const MASHIKI: [f64; 2] = [130.803_479, 32.816_267];

async fn boat_in_the_middle() -> Model {
    Model::saying(reply(&[thing("boat", [0.45, 0.45, 0.1, 0.1])], &[])).await
}

/// Gives its id.
async fn upload_screenshot(server: &Server) -> String {
    let image = image::RgbaImage::from_pixel(1600, 1300, [90, 110, 80, 255].into());
    let source =
        server.upload("/sources?name=shot.png", geoloupe_imagery::png(&image).unwrap()).await;
    source["id"].as_str().unwrap().to_owned()
}

fn view(centre: [f64; 2], zoom: u8) -> Value {
    json!({ "view": { "centre": centre, "zoom": zoom } })
}

async fn place_of_boat(server: &Server, source: &str) -> Value {
    let (_, result) = server.search(&json!({ "query": "boats", "source": source })).await;
    result["features"][0]["geometry"]["coordinates"].clone()
}

#[tokio::test]
async fn an_image_wider_than_the_world_is_refused_and_nothing_is_stored() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let id = upload_screenshot(&server).await;
    let before = server.get("/sources").await;
    let (status, problem) =
        server.send(Method::PATCH, &format!("/sources/{id}"), &view(MASHIKI, 2)).await;
    assert_eq!(status, 422);
    assert_has(&problem["detail"], "zoom");
    assert_eq!(server.get("/sources").await, before);
}

#[tokio::test]
async fn searches_and_their_reviews_follow_an_image_each_time_it_is_placed() {
    let sandbox = Sandbox::new();
    let model = boat_in_the_middle().await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let id = upload_screenshot(&server).await;
    let (route, _) = server.search(&json!({ "query": "boats", "source": id })).await;
    let boat = format!("{route}/features/1-1-1");
    server.patch(&boat, json!({ "review": "accepted", "name": "Ferry" })).await;
    for centre in [PARIS, MASHIKI] {
        let source = server.patch(&format!("/sources/{id}"), view(centre, 19)).await;
        let feature = server.get(&boat).await;
        assert_eq!(feature["geometry"]["coordinates"], json!(centre));
        assert_eq!(
            (&feature["properties"]["review"], &feature["properties"]["name"]),
            (&json!("accepted"), &json!("Ferry"))
        );
        assert_eq!(server.get(&route).await["bbox"], source["bbox"]);
        assert!(image::load_from_memory(&server.bytes(&format!("{boat}/thumbnail")).await).is_ok());
    }
    assert_has(&server.get(&route).await["warnings"], "another scale");
}

#[tokio::test]
async fn a_placing_by_another_server_on_the_folder_counts() {
    let sandbox = Sandbox::new();
    let model = boat_in_the_middle().await;
    let first = Server::start(&sandbox, &model.flags()).await;
    let id = upload_screenshot(&first).await;
    first.patch(&format!("/sources/{id}"), view(PARIS, 19)).await;
    assert_eq!(place_of_boat(&first, &id).await, json!(PARIS));
    Server::start(&sandbox, "").await.patch(&format!("/sources/{id}"), view(MASHIKI, 19)).await;
    assert_eq!(place_of_boat(&first, &id).await, json!(MASHIKI));
}

#[tokio::test]
async fn a_file_that_is_replaced_is_read_again() {
    let sandbox = Sandbox::new();
    let model = boat_in_the_middle().await;
    sandbox.write("scene.tif", geotiff(&lawn(300, 200), 4326, [10.0, 1.0], 1e-5));
    let server = Server::start(&sandbox, &format!("--imagery scene.tif {}", model.flags())).await;
    assert_eq!(place_of_boat(&server, "scene").await, json!([10.0015, 0.999]));
    sandbox.write("scene.tif", geotiff(&lawn(300, 200), 4326, [10.002, 1.0], 1e-5));
    assert_eq!(place_of_boat(&server, "scene").await, json!([10.0035, 0.999]));
    assert_eq!(server.get("/sources").await[0]["bbox"][0], 10.002);
}

#[tokio::test]
async fn a_sheet_that_is_added_to_a_served_folder_joins_its_mosaic() {
    let sandbox = Sandbox::new();
    let write = |name, west| sandbox.write(name, geotiff(&lawn(100, 100), 4326, [west, 1.0], 1e-5));
    write("sheets/a.tif", 10.0);
    write("sheets/b.tif", 10.001);
    let server = Server::start(&sandbox, "--imagery sheets").await;
    write("sheets/c.tif", 10.002);
    let east = server.get("/sources/sheets").await["bbox"][2].as_f64().unwrap();
    assert!((east - 10.003).abs() < 1e-4, "{east}");
}
