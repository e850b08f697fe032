//! Learning from a service's address what imagery it has.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    extract::{Query, Request},
    response::{IntoResponse, Response},
};
use geoloupe_imagery::png;
use image::{Rgba, RgbaImage};
use parking_lot::Mutex;
use rstest::rstest;

use crate::support::{assert_has, binary::Sandbox, serve};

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
