//! The HTTP API.

use geoloupe_core::{LonLat, Point};
use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    features,
    markers::{self, MARKERS, SIZE},
    model::{Model, reply, says, stalling_model, thing, zoom},
    numbers,
    server::Server,
    town::boats,
};

#[tokio::test]
async fn events_stream_before_the_reply_ends_and_cancelling_keeps_what_was_found() {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let route = server.begin(&boats()).await;
    let early = server.events_until(&route, 0, "feature").await;
    assert_eq!(
        early.iter().map(|event| event.1.as_str()).collect::<Vec<_>>(),
        ["pass", "region", "text", "feature"]
    );
    assert_eq!(server.get(&route).await["status"], "running");
    assert_eq!(server.send(Method::GET, &format!("{route}/export"), &Value::Null).await.0, 409);
    assert_eq!(features(&server.get(&format!("{route}/export?partial=true")).await).len(), 1);

    assert_eq!(
        server.send(Method::POST, &format!("{route}/cancel"), &Value::Null).await.1["status"],
        "cancelled"
    );
    assert_eq!(server.events_until(&route, 4, "done").await[0].0, 5);
    assert_eq!(server.events_until(&route, 0, "done").await[..4], early);
    assert_eq!(
        (features(&server.get(&format!("{route}/export")).await).len(), model.calls().len()),
        (1, 1)
    );
}

#[tokio::test]
async fn a_rotated_capture_maps_back_through_its_corners() {
    let sandbox = Sandbox::new();
    let model = Model::new(markers::look).await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let origin = LonLat::new(24.9, 60.1).to_mercator();
    let (sin, cos) = 0.6_f64.sin_cos();
    let place = |(x, y): (u32, u32)| {
        let x = f64::from(x) * 1e-8;
        let y = f64::from(y) * 1e-8;
        LonLat::from_mercator(Point::new(
            origin.x + x * cos - y * sin,
            origin.y + x * sin + y * cos,
        ))
    };
    let image =
        geoloupe_imagery::jpeg_data_url(&image::DynamicImage::from(markers::scene()).into_rgba8())
            .unwrap();
    let corners = [(0, 0), (SIZE.0, 0), SIZE, (0, SIZE.1)].map(place);
    let (route, result) = server
        .search(&json!({ "query": "markers", "capture": { "image": image, "corners": corners } }))
        .await;
    let found: Vec<_> = features(&result)
        .iter()
        .map(|feature| LonLat::from(numbers(&feature["geometry"]["coordinates"])))
        .collect();
    assert_eq!(found.len(), MARKERS.len());
    let two_pixels = place((0, 0)).distance(place((2, 0)));
    assert!(
        MARKERS
            .iter()
            .all(|marker| found.iter().any(|at| at.distance(place(*marker)) < two_pixels))
    );

    assert_eq!(server.send(Method::DELETE, &route, &Value::Null).await.0, 204);
    assert_eq!(std::fs::read_dir(sandbox.path("data/uploads")).unwrap().count(), 0);
}

#[tokio::test]
async fn what_a_person_reviewed_is_never_changed_by_a_later_pass() {
    let sandbox = Sandbox::new();
    let (release, held) = tokio::sync::watch::channel(false);
    let model = Model::new(move |call| {
        if call.number == 1 {
            return says(&reply(
                &[thing("marker", [0.1, 0.1, 0.05, 0.05])],
                &[zoom([0.0, 0.0, 0.3, 0.3])],
            ));
        }
        let mut held = held.clone();
        let body = futures::stream::once(async move {
            held.wait_for(|go| *go)
                .await
                .map(|_| format!("data: {}\n\n", crate::support::model::delta("[]")))
        });
        axum::response::IntoResponse::into_response((
            [("content-type", "text/event-stream")],
            axum::body::Body::from_stream(body),
        ))
    })
    .await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let route = server.begin(&json!({ "query": "markers", "source": "sample" })).await;
    server.events_until(&route, 0, "feature").await;
    server
        .send(Method::PATCH, &format!("{route}/features/1-1-1"), &json!({ "review": "accepted" }))
        .await;
    release.send_replace(true);
    let events = server.events_until(&route, 0, "done").await;
    assert!(
        events.iter().all(|event| event.1 != "retract")
            && events.last().unwrap().2["status"] == "complete"
    );
    assert_eq!(
        server.get(&format!("{route}/export")).await["features"][0]["properties"]["review"],
        "accepted"
    );
}

#[tokio::test]
async fn an_upload_is_listed_placed_shown_and_searched() {
    let sandbox = Sandbox::new();
    let model = Model::saying(reply(&[thing("boat", [0.45, 0.45, 0.1, 0.1])], &[])).await;
    let server = Server::start(&sandbox, &format!("--imagery sample {}", model.flags())).await;
    let png =
        geoloupe_imagery::png(&image::RgbaImage::from_pixel(300, 200, [90, 110, 80, 255].into()))
            .unwrap();
    let upload = server
        .request(Method::POST, "/sources?name=../../shot.png")
        .body(png)
        .send()
        .await
        .unwrap();
    let id = upload.json::<Value>().await.unwrap()["id"].clone();
    let route = format!("/sources/{}", id.as_str().unwrap());
    let sources = server.get("/sources").await;
    assert_eq!(
        (&sources[0]["id"], &sources[1]["name"], &sources[1]["bbox"]),
        (&json!("sample"), &json!("shot.png"), &Value::Null)
    );

    server
        .send(
            Method::PATCH,
            &route,
            &json!({ "view": { "centre": [2.2945, 48.8584], "zoom": 18 } }),
        )
        .await;
    assert!(
        image::load_from_memory(&server.bytes(&format!("{route}/tiles/17/66371/45091")).await)
            .is_ok()
    );
    let (_, result) = server.search(&json!({ "query": "boats", "source": id })).await;
    assert_eq!(result["features"][0]["geometry"]["coordinates"], json!([2.2945, 48.8584]));

    assert_eq!(
        server.request(Method::POST, "/sources").body("junk").send().await.unwrap().status(),
        422
    );
    assert_eq!(std::fs::read_dir(sandbox.path("data/uploads")).unwrap().count(), 1);
}

#[rstest]
#[case::unknown_thing(json!({ "query": "boats", "source": "sample" }), "It finds solar panels")]
#[case::unknown_source(json!({ "query": "pools", "source": "/etc/hosts" }), "no source")]
#[case::no_source(json!({ "query": "pools" }), "`source`")]
#[case::swapped_box(json!({ "source": "sample", "bbox": [32.8, 130.8, 32.9, 130.9] }), "swapped")]
#[case::misspelt_member(json!({ "source": "sample", "bbx": [] }), "bbx")]
#[case::bad_capture(json!({ "capture": { "image": "data:image/png;base64,AAAA" } }), "the capture")]
#[case::long_query(json!({ "query": "pool ".repeat(300), "source": "sample" }), "1000 characters")]
#[tokio::test]
async fn a_bad_request_is_a_problem_that_names_its_cause(#[case] body: Value, #[case] cause: &str) {
    let sandbox = Sandbox::new();
    let (status, problem) =
        Server::start(&sandbox, "").await.send(Method::POST, "/searches", &body).await;
    assert_eq!(status, 422);
    assert_has(&problem["detail"], cause);
}

#[rstest]
#[case("origin", "https://elsewhere.example")]
#[case("origin", "null")]
#[case("host", "rebound.example")]
#[case("sec-fetch-site", "cross-site")]
#[tokio::test]
async fn another_web_page_cannot_spend_the_key(#[case] header: &str, #[case] value: &str) {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let server = Server::start(&sandbox, &model.flags()).await;
    let post = || server.request(Method::POST, "/searches").json(&boats());
    assert_eq!(post().header(header, value).send().await.unwrap().status(), 403);
    assert_eq!(server.get("/searches").await, json!([]));
    assert_eq!(post().header("origin", &server.url).send().await.unwrap().status(), 201);
}

#[tokio::test]
async fn listening_beyond_loopback_needs_a_token_and_a_token_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.run("serve --host 0.0.0.0").await.assert_fails(2, "--token");
    let server = Server::start(&sandbox, "--token open-sesame").await;
    for (token, status) in [("open-sesame", 200), ("open", 401)] {
        assert_eq!(
            server
                .request(Method::GET, "/sources")
                .bearer_auth(token)
                .send()
                .await
                .unwrap()
                .status(),
            status
        );
    }
}

#[tokio::test]
async fn a_saved_key_stays_on_the_server_and_goes_only_to_its_own_url() {
    let sandbox = Sandbox::new();
    let first = Model::saying(reply(&[], &[])).await;
    let second = Model::saying(reply(&[], &[])).await;
    let server = Server::start(&sandbox, "").await;
    let (_, setup) = server
        .send(
            Method::PUT,
            "/model",
            &json!({ "model": "a", "base_url": first.url, "key": "sk-kept" }),
        )
        .await;
    assert!(setup["model"] == "a" && !setup.to_string().contains("sk-kept"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path("data/model.json").metadata().unwrap())
            & 0o777,
        0o600
    );

    server.send(Method::PUT, "/model", &json!({ "model": "b", "base_url": first.url })).await;
    assert_eq!(sandbox.run("search boats --imagery sample").await.json(0)["search"]["model"], "b");
    assert_eq!(first.calls()[0].headers["authorization"], "Bearer sk-kept");
    server
        .send(Method::POST, "/model/test", &json!({ "model": "b", "base_url": second.url }))
        .await;
    assert!(!second.calls()[0].headers.contains_key("authorization"));
}
