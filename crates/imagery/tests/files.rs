//! One small picture, written by GDAL in each of the ways that people have it.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::{fs, path::Path, process::Command, sync::Arc};

use geoloupe_core::{LonLat, Rect};
use geoloupe_imagery::{FileOptions, Source, open_file};
use image::{Rgb, RgbImage};
use rstest::rstest;
use tempfile::TempDir;

const GROUND: [u8; 3] = [60, 140, 100];
const DISC: [u8; 3] = [240, 40, 20];
/// UTM 33N (500030, 6650980), by PROJ: the middle of a disc 16 m wide, at 60° N.
const CENTRE: LonLat = LonLat::new(15.000_537_79, 59.996_128_23);

/// `base.tif` is 160×100 pixels of 0.5 m, with a black strip at its right.
fn converted(steps: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let colour = |x: u32, y: u32| match (f64::from(x) - 59.5).hypot(f64::from(y) - 39.5) {
        ..16.0 => DISC,
        _ if x >= 128 => [0; 3],
        _ => GROUND,
    };
    RgbImage::from_fn(160, 100, |x, y| Rgb(colour(x, y)))
        .save(folder.path().join("base.png"))
        .unwrap();
    let base =
        "gdal_translate -a_srs EPSG:32633 -a_ullr 500000 6651000 500080 6650950 base.png base.tif";
    for step in [base].into_iter().chain(steps.split("; ")) {
        let mut words = step.split(' ').map(|word| word.replace('~', " "));
        let output =
            Command::new(words.next().unwrap()).args(words).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{step}: {}", String::from_utf8_lossy(&output.stderr));
    }
    folder
}

async fn open(path: &Path) -> Arc<dyn Source> {
    open_file(path, &FileOptions::default()).await.unwrap()
}

/// The colour this many metres east and north of the disc's middle.
async fn colour_at(source: &dyn Source, east: f64, north: f64) -> [u8; 4] {
    let place = LonLat::new(CENTRE.lon + east / 55_800.0, CENTRE.lat + north / 111_400.0);
    let window = Rect::around(source.grid().locate(place).unwrap(), 1.0, 1.0);
    source.read(window, (1, 1).into()).await.unwrap().image[(0, 0)].0
}

#[rstest]
#[case::strips("gdal_translate -co BLOCKYSIZE=7 base.tif out.tif")]
#[case::big_endian_bigtiff(
    "gdal_translate -co BIGTIFF=YES -co ENDIANNESS=BIG -co COMPRESS=PACKBITS base.tif out.tif"
)]
#[case::planar_tiles(
    "gdal_translate -co INTERLEAVE=BAND -co TILED=YES -co BLOCKXSIZE=48 -co BLOCKYSIZE=48 -co COMPRESS=LZW base.tif out.tif"
)]
#[case::jpeg("gdal_translate -of COG -co COMPRESS=JPEG -co QUALITY=98 base.tif out.tif")]
#[case::jpeg_strips_in_rgb("gdal_translate -co COMPRESS=JPEG -co JPEG_QUALITY=98 base.tif out.tif")]
#[case::webp("gdal_translate -of COG -co COMPRESS=WEBP -co QUALITY=100 base.tif out.tif")]
#[case::zstd("gdal_translate -of COG -co COMPRESS=ZSTD -co PREDICTOR=YES base.tif out.tif")]
#[case::eleven_bits(
    "gdal_translate -ot UInt16 -scale 0 255 0 2047 -co COMPRESS=DEFLATE -co PREDICTOR=2 base.tif out.tif"
)]
#[case::floats(
    "gdal_translate -ot Float32 -scale 0 255 0 1 -co COMPRESS=DEFLATE -co PREDICTOR=3 base.tif out.tif"
)]
#[case::blue_first("gdal_translate -b 3 -b 2 -b 1 -colorinterp blue,green,red base.tif out.tif")]
#[case::infrared_marked_as_alpha(
    "gdal_translate -b 1 -b 2 -b 3 -b 1 -co PHOTOMETRIC=RGB -co ALPHA=YES base.tif out.tif"
)]
#[case::infrared_in_a_wide_collar(
    "gdal_translate -srcwin -300 -300 760 700 -b 1 -b 2 -b 3 -b 1 -co PHOTOMETRIC=RGB -co ALPHA=YES base.tif out.tif"
)]
#[case::sparse_and_deep(
    "gdal_translate -srcwin -1100 -1200 3000 3000 -ot UInt16 -scale 0 255 0 2047 -a_nodata 0 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=32 base.tif out.tif"
)]
#[case::pixel_is_point("gdal_translate -mo AREA_OR_POINT=Point base.tif out.tif")]
#[case::degrees("gdalwarp -t_srs EPSG:4326 -tr 0.000004 0.000004 base.tif out.tif")]
#[case::parameters_in_feet(
    "gdalwarp -t_srs +proj=lcc~+lat_1=58~+lat_2=62~+lat_0=59~+lon_0=14~+x_0=300000~+datum=WGS84~+units=us-ft base.tif out.tif"
)]
#[case::own_datum(
    "gdalwarp -t_srs +proj=tmerc~+lon_0=15.8~+x_0=1500000~+ellps=bessel~+towgs84=414,41,603 base.tif out.tif"
)]
#[case::auxiliary_xml("gdal_translate -of PNG base.tif out.tif")]
#[case::sixteen_bit_png("gdal_translate -of PNG -ot UInt16 -scale 0 255 0 4095 base.tif out.tif")]
#[case::tiff_with_a_world_file("gdal_translate -co PROFILE=BASELINE -co TFW=YES base.tif out.tif")]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn the_disc_keeps_its_place_its_shape_and_its_colour(#[case] steps: &str) {
    let folder = converted(steps);
    let source = open(&folder.path().join("out.tif")).await;
    assert_eq!(source.about().warnings, [] as [&str; 0]);
    for (east, north) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
        for (metres, expected) in [(6.9, DISC), (9.1, GROUND)] {
            let found = colour_at(source.as_ref(), east * metres, north * metres).await;
            assert!(
                found[3] == 255 && (0..3).all(|band| found[band].abs_diff(expected[band]) < 14),
                "{found:?} at {metres} m"
            );
        }
    }
}

#[rstest]
#[case::nodata("gdal_translate -a_nodata 0 base.tif out.tif")]
#[case::alpha("gdalwarp -srcnodata 0 -dstalpha base.tif out.tif")]
#[case::mask(
    "gdalwarp -srcnodata 0 -dstalpha base.tif a.tif; gdal_translate -of COG -co COMPRESS=JPEG a.tif out.tif"
)]
#[case::webp_alpha(
    "gdalwarp -srcnodata 0 -dstalpha base.tif a.tif; gdal_translate -of COG -co COMPRESS=WEBP a.tif out.tif"
)]
#[case::grey_floats_with_nan(
    "gdal_translate -b 2 base.tif a.tif; gdalwarp -ot Float32 -srcnodata 0 -dstnodata nan a.tif out.tif"
)]
#[case::sparse(
    "gdal_translate -a_nodata 0 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=32 base.tif out.tif"
)]
#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn no_data_is_transparent(#[case] steps: &str) {
    let folder = converted(steps);
    let source = open(&folder.path().join("out.tif")).await;
    assert_eq!(
        [
            colour_at(source.as_ref(), 0.0, 0.0).await[3],
            colour_at(source.as_ref(), 42.0, 0.0).await[3]
        ],
        [255, 0]
    );
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn gdals_sidecar_is_found_beside_a_name_in_capitals() {
    let folder = converted("gdal_translate -of PNG base.tif IMG.PNG");
    assert_eq!(
        colour_at(open(&folder.path().join("IMG.PNG")).await.as_ref(), 0.0, 0.0).await[..3],
        DISC
    );
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_palette_gives_its_colours() {
    let folder = converted("gdal_translate -b 1 -of VRT base.tif a.vrt");
    let entries: Vec<_> = (0..=255)
        .map(|index| format!(r#"<Entry c1="{}" c2="{index}" c3="7" c4="255"/>"#, 255 - index))
        .collect();
    let path = folder.path().join("a.vrt");
    let table =
        format!("<ColorInterp>Palette</ColorInterp><ColorTable>{}</ColorTable>", entries.concat());
    fs::write(
        &path,
        fs::read_to_string(&path).unwrap().replace("<ColorInterp>Red</ColorInterp>", &table),
    )
    .unwrap();
    assert!(
        Command::new("gdal_translate")
            .args(["-q", "a.vrt", "out.tif"])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        colour_at(open(&folder.path().join("out.tif")).await.as_ref(), 0.0, 0.0).await,
        [15, 240, 7, 255]
    );
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_rotated_world_file_from_windows_places_a_picture() {
    let folder = converted("gdal_translate base.tif unused.tif");
    image::open(folder.path().join("base.png"))
        .unwrap()
        .rotate90()
        .save(folder.path().join("vue aérienne.png"))
        .unwrap();
    fs::write(
        folder.path().join("vue aérienne.PGW"),
        "\u{feff}0\r\n0,5\r\n0,5\r\n0\r\n500000,25\r\n6650950,25\r\n\r\n",
    )
    .unwrap();
    let path = folder.path().join("vue aérienne.png");
    assert!(open(&path).await.about().warnings[0].contains("--crs"));
    let source =
        open_file(&path, &FileOptions { crs: "EPSG:32633".parse().ok(), ..FileOptions::default() })
            .await
            .unwrap();
    assert_eq!(
        [
            colour_at(source.as_ref(), 0.0, 7.0).await[0],
            colour_at(source.as_ref(), 0.0, 9.0).await[0]
        ],
        [DISC[0], GROUND[0]]
    );
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn a_wide_file_without_overviews_is_read_whole_and_by_window() {
    let folder =
        converted("gdal_translate -outsize 9600 2000 -co COMPRESS=PACKBITS -b 1 base.tif out.tif");
    let source = open(&folder.path().join("out.tif")).await;
    let whole = source.read(source.grid().extent(), (160, 100).into()).await.unwrap().image;
    assert_eq!([45, 42, 100, 150].map(|x| whole[(x, 40)][0]), [DISC[0], GROUND[0], GROUND[0], 0]);
    // Flat black that reaches a corner is a collar.
    assert_eq!(colour_at(source.as_ref(), 42.0, 0.0).await, [0; 4]);
}

#[tokio::test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
async fn no_damage_to_a_file_gets_past_an_error() {
    let folder = converted("gdal_translate -of COG -co COMPRESS=LZW base.tif out.tif");
    let path = folder.path().join("out.tif");
    let mut random = fastrand::Rng::with_seed(1);
    let whole = fs::read(&path).unwrap();
    for length in (0..whole.len() - 4).step_by(97) {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(open_file(&path, &FileOptions::default()).await.is_err(), "cut at {length}");
    }
    for _ in 0..300 {
        let mut lying = whole.clone();
        lying[random.usize(4..700)] = random.u8(..);
        fs::write(&path, lying).unwrap();
        let read = async {
            open_file(&path, &FileOptions::default())
                .await?
                .read(Rect::new(0.0, 0.0, 160.0, 100.0), (16, 10).into())
                .await
        };
        assert!(read.await.err().is_none_or(|error| !error.to_string().contains("panicked")));
    }
}
