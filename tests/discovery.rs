//! Learning from a service's address what imagery it has.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Json, Router,
    extract::{Query, Request},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use geoloupe_imagery::png;
use image::{Rgba, RgbaImage};
use parking_lot::Mutex;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    images::{geotiff, lawn},
    serve,
};

const WMS: &str = r#"<WMS_Capabilities version="1.3.0" xmlns="http://www.opengis.net/wms" xmlns:xlink="http://www.w3.org/1999/xlink">
<Capability><Request><GetMap><Format>image/png</Format><DCPType><HTTP><Get><OnlineResource xlink:href="HERE/wms?"/></Get></HTTP></DCPType></GetMap></Request>
<Layer><Title>All</Title><CRS>EPSG:3857</CRS>
<Layer><Name>ortho2020</Name><Title>Spring 2020</Title></Layer><Layer><Name>ortho2024</Name><Title>Spring 2024</Title></Layer>
</Layer></Capability></WMS_Capabilities>"#;
const WMTS: &str = r#"<Capabilities xmlns="http://www.opengis.net/wmts/1.0" xmlns:ows="http://www.opengis.net/ows/1.1"><Contents>
<Layer><ows:Title>Aerial</ows:Title><ows:Identifier>aerial</ows:Identifier><Style><ows:Identifier>default</ows:Identifier></Style><Format>image/png</Format>
<TileMatrixSetLink><TileMatrixSet>web</TileMatrixSet></TileMatrixSetLink>
<ResourceURL format="image/png" resourceType="tile" template="HERE/tile/{TileMatrixSet}/{TileMatrix}/{TileRow}/{TileCol}.png"/></Layer>
<TileMatrixSet><ows:Identifier>web</ows:Identifier><ows:SupportedCRS>urn:ogc:def:crs:EPSG::3857</ows:SupportedCRS>
<TileMatrix><ows:Identifier>EPSG:3857:19</ows:Identifier><ScaleDenominator>1066.36479192489</ScaleDenominator><TopLeftCorner>-20037508.3428 20037508.3428</TopLeftCorner>
<TileWidth>256</TileWidth><TileHeight>256</TileHeight><MatrixWidth>524288</MatrixWidth><MatrixHeight>524288</MatrixHeight></TileMatrix>
</TileMatrixSet></Contents></Capabilities>"#;
const TILEJSON: &str = r#"{"tilejson":"3.0.0","tiles":["HERE/tile/{z}/{x}/{y}.png"],"maxzoom":19,"attribution":"<b>The city</b>"}"#;
const ARCGIS: &str = r#"{"currentVersion":10.9,"name":"Ortho","serviceDataType":"esriImageServiceDataTypeProcessed","pixelSizeX":0.2,"extent":{"xmin":9,"ymin":49,"xmax":11,"ymax":51,"spatialReference":{"wkid":4326}},"bandCount":3,"capabilities":"Image","copyrightText":"The county"}"#;
const PLACE: &str = "--bbox 10.0,50.0,10.0005,50.0004";

/// Gives its address, and the addresses of the pictures that it was asked for.
async fn service(description: &'static str) -> (String, Arc<Mutex<Vec<String>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let pictures = asked.clone();
    let answer =
        async move |Query(query): Query<HashMap<String, String>>, request: Request| -> Response {
            let address = request.uri().to_string();
            if !["/tile/", "GetMap", "exportImage"].iter().any(|part| address.contains(part)) {
                let here = format!("http://{}", request.headers()["host"].to_str().unwrap());
                return description.replace("HERE", &here).into_response();
            }
            pictures.lock().push(address);
            let side = query
                .get("WIDTH")
                .or(query.get("size"))
                .map_or(256, |size| size.split(',').next().unwrap().parse().unwrap());
            let grass = RgbaImage::from_fn(side, side, |x, y| {
                Rgba([60 + (x * 7 % 13) as u8, 110 + (y * x % 17) as u8, 50, 255])
            });
            ([("content-type", "image/png")], png(&grass).unwrap()).into_response()
        };
    (serve(Router::new().fallback(answer)).await, asked)
}

#[rstest]
#[case::wms(WMS, "/wms?key=k --layer ortho2024", "LAYERS=ortho2024", "127.0.0.1")]
#[case::wmts(WMTS, "/WMTSCapabilities.xml", "/tile/web/EPSG:3857:19/", "127.0.0.1")]
#[case::tilejson(TILEJSON, "/aerial.json", "/tile/19/", "\"The city\"")]
#[case::arcgis(
    ARCGIS,
    "/arcgis/rest/services/Ortho/ImageServer",
    "/ImageServer/exportImage?",
    "The county"
)]
#[tokio::test]
async fn a_service_is_searched_by_its_address(
    #[case] description: &'static str,
    #[case] path: &str,
    #[case] request: &str,
    #[case] credit: &str,
) {
    let (address, asked) = service(description).await;
    let line = format!("search buildings {PLACE} --imagery {address}{path}");
    let result = Sandbox::new().run(&line).await.json(0);
    assert_eq!(result["search"]["coverage"]["share"], 1.0);
    assert_has(&result["search"]["attribution"], credit);
    assert_has(&asked.lock().join(" "), request);
}

#[tokio::test]
async fn a_service_with_several_layers_lists_them_and_asks_for_one() {
    let (address, asked) = service(WMS).await;
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&format!("search cars {PLACE} --imagery {address}/wms")).await;
    refused.assert_fails(2, "ortho2024");
    assert_has(&refused.stderr, "--layer");
    assert_has(&sandbox.run(&format!("imagery {address}/wms")).await.stdout, "Spring 2020");
    assert!(asked.lock().is_empty());
}

#[tokio::test]
async fn a_services_own_complaint_is_quoted() {
    let complaint = "<ServiceExceptionReport><ServiceException>Your licence has expired</ServiceException></ServiceExceptionReport>";
    let (address, _) = service(complaint).await;
    let run = Sandbox::new().run(&format!("search cars {PLACE} --imagery {address}/wms")).await;
    run.assert_fails(2, "Your licence has expired");
}

/// A STAC API whose second page holds the newer scene, and which serves both as files.
async fn scenes(request: Request) -> Response {
    let here = format!("http://{}", request.headers()["host"].to_str().unwrap());
    let scene = |id: &str, date: &str| {
        let file = json!({ "href": format!("{here}/{id}.tif"), "type": "image/tiff; application=geotiff; profile=cloud-optimized", "roles": ["visual"] });
        json!({
            "type": "Feature", "stac_version": "1.0.0", "id": id, "collection": "flights", "bbox": [9.999, 49.999, 10.002, 50.001],
            "properties": { "datetime": format!("{date}T10:00:00Z"), "gsd": 0.2, "license": "CC-BY-4.0" }, "assets": { "visual": file },
        })
    };
    let page = |scene: Value, links: Value| {
        Json(json!({ "type": "FeatureCollection", "stac_version": "1.0.0", "features": [scene], "links": links })).into_response()
    };
    match request.uri().path() {
        "/stac" => {
            let search = json!({ "rel": "search", "href": format!("{here}/stac/search"), "type": "application/geo+json" });
            Json(json!({ "type": "Catalog", "stac_version": "1.0.0", "id": "ours", "links": [search] })).into_response()
        }
        "/stac/search" => page(
            scene("old", "2020-05-01"),
            json!([{ "rel": "next", "href": format!("{here}/stac/more") }]),
        ),
        "/stac/more" | "/api/stac/v1/search" => page(scene("new", "2024-05-01"), json!([])),
        _ => {
            let file = geotiff(&lawn(600, 400), 4326, [9.9998, 50.0006], 2e-6);
            let range = request.headers()["range"].to_str().unwrap().trim_start_matches("bytes=");
            let (start, end) = range.split_once('-').unwrap();
            let (start, end): (usize, usize) =
                (start.parse().unwrap(), end.parse::<usize>().unwrap().min(file.len() - 1));
            let range = [("content-range", format!("bytes {start}-{end}/{}", file.len()))];
            (StatusCode::PARTIAL_CONTENT, range, file[start..=end].to_vec()).into_response()
        }
    }
}

#[tokio::test]
async fn a_catalogues_scenes_are_listed_across_pages_and_one_is_searched() {
    let address = serve(Router::new().fallback(scenes)).await;
    let sandbox = Sandbox::new();
    let list = sandbox.run(&format!("imagery {address}/stac {PLACE}")).await.stdout;
    assert!(list.find("2024-05-01").unwrap() < list.find("2020-05-01").unwrap(), "{list}");
    let line = format!("search buildings {PLACE} --imagery {address}/stac --layer old");
    let result = sandbox.run(&line).await.json(0);
    assert_eq!(result["search"]["date"], "2020-05-01");
    assert_has(&result["search"]["attribution"], "CC-BY-4.0");
}

#[tokio::test]
async fn a_scenes_expired_token_is_renewed_once() {
    let issued = Arc::new(Mutex::new(0));
    let count = issued.clone();
    let answer = async move |request: Request| match (request.uri().path(), request.uri().query()) {
        ("/api/sas/v1/token/flights", _) => {
            *count.lock() += 1;
            Json(json!({ "token": format!("sig={}", count.lock()) })).into_response()
        }
        ("/new.tif", query) if query != Some("sig=2") => StatusCode::FORBIDDEN.into_response(),
        _ => scenes(request).await,
    };
    let address = serve(Router::new().fallback(answer)).await;
    let line = format!("search buildings {PLACE} --imagery {address}/api/stac/v1/search");
    assert_eq!(Sandbox::new().run(&line).await.json(0)["search"]["date"], "2024-05-01");
    assert_eq!(*issued.lock(), 2);
}
