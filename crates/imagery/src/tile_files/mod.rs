//! Files that hold a pyramid of PNG, JPEG or WebP tiles: MBTiles, GeoPackage and PMTiles.

mod database;
mod pmtiles;

use std::sync::Arc;

pub(crate) use database::open_database;
use geoloupe_core::{Bbox, EARTH_CIRCUMFERENCE_M, LonLat, Pixel, Rect, Size};
use geoloupe_geodata::{Crs, CrsError, mercator_metres};
use image::RgbaImage;
pub(crate) use pmtiles::open_pmtiles;

use crate::{
    ImageryError, decode_picture,
    formats::Decoded,
    placing::Placing,
    pyramid::{Layer, Pixels, Pyramid},
    resample,
};

const MAX_TILE_SIDE: u32 = 4096;
const MAX_SIDE: f64 = 1e9;

/// Gives the bytes of the tile at a zoom, column and row. Rows count from the top. It blocks.
type Tiles = Arc<dyn Fn(u8, u32, u32) -> Result<Option<Vec<u8>>, ImageryError> + Send + Sync>;

/// One zoom of a file.
#[derive(Clone, Copy)]
struct Matrix {
    zoom: u8,
    tile: Size,
    /// Map units to a pixel, across and down.
    step: [f64; 2],
}

struct TileSet {
    tiles: Tiles,
    matrices: Vec<Matrix>,
    crs: Result<Crs, CrsError>,
    /// The top left of every zoom's first tile.
    origin: [f64; 2],
    /// West, south, east and north of the imagery, in map units.
    bounds: [f64; 4],
}

impl TileSet {
    /// The usual tiles of a web map, of the same size as `one` of them.
    fn web_mercator(tiles: Tiles, zooms: [u8; 2], bbox: Bbox, one: &RgbaImage) -> Self {
        let step =
            |zoom: u8| EARTH_CIRCUMFERENCE_M / f64::from(one.width()) / f64::from(zoom).exp2();
        let matrix = |zoom| Matrix { zoom, tile: one.dimensions().into(), step: [step(zoom); 2] };
        let [_, [east, north], _, [west, south]] =
            bbox.corners().map(LonLat::to_mercator).map(mercator_metres);
        Self {
            tiles,
            matrices: (zooms[0]..=zooms[1]).map(matrix).collect(),
            crs: Ok(Crs::web_mercator()),
            origin: [-EARTH_CIRCUMFERENCE_M / 2.0, EARTH_CIRCUMFERENCE_M / 2.0],
            bounds: [west, south, east, north],
        }
    }

    fn into_decoded(mut self, name: &str) -> Result<Decoded, ImageryError> {
        self.matrices.sort_by(|a, b| a.step[0].total_cmp(&b.step[0]));
        let [west, south, east, north] = self.bounds;
        let [x, y] = self.origin;
        let in_pixels = |Matrix { step: [across, down], .. }: Matrix| {
            Rect::<Pixel>::between(
                (west - x) / across,
                (y - north) / down,
                (east - x) / across,
                (y - south) / down,
            )
        };
        let is_sound = |matrix: &Matrix| {
            let covered = in_pixels(*matrix);
            [matrix.tile.width, matrix.tile.height]
                .iter()
                .all(|side| (1..=MAX_TILE_SIDE).contains(side))
                && covered.area() > 0.0
                && covered.width.max(covered.height) < MAX_SIDE
        };
        let finest = self.matrices.first().copied().filter(|_| self.matrices.iter().all(is_sound));
        let finest = finest.ok_or_else(|| {
            ImageryError::damaged(name)("its extent or the size of its tiles is impossible")
        })?;
        // Rounding in the bounds must not add a row of pixels.
        let extent = in_pixels(finest).grown(-0.01, -0.01).snapped();
        let level = |matrix: &Matrix| {
            let [across, down] = [0, 1].map(|axis| matrix.step[axis] / finest.step[axis]);
            let [width, height] = [matrix.tile.width, matrix.tile.height].map(f64::from);
            let (span_x, span_y) = (width * across, height * down);
            let range = Rect::<Pixel>::new(
                extent.x / span_x,
                extent.y / span_y,
                extent.width / span_x,
                extent.height / span_y,
            )
            .snapped();
            let layer =
                Zoom { tiles: self.tiles.clone(), matrix: *matrix, range, name: name.to_owned() };
            let covers = Rect::new(
                range.x * span_x - extent.x,
                range.y * span_y - extent.y,
                range.width * span_x,
                range.height * span_y,
            );
            Level { factor: across, covers, pyramid: Pyramid::new(Box::new(layer), Vec::new()) }
        };
        let [across, down] = finest.step;
        Ok(Decoded {
            pixels: Box::new(Levels {
                size: Size::nearest(extent.width, extent.height),
                levels: self.matrices.iter().map(level).collect(),
            }),
            placing: Placing {
                transform: Some([
                    x + extent.x * across,
                    across,
                    0.0,
                    y - extent.y * down,
                    0.0,
                    -down,
                ]),
                crs: Some(self.crs),
                control_points: Vec::new(),
            },
        })
    }
}

/// Decodes a tile, which shows whether the file holds pictures at all.
fn first_picture(name: &str, bytes: Option<&[u8]>) -> Result<RgbaImage, ImageryError> {
    let bytes = bytes.ok_or_else(|| ImageryError::unusable(name, "it holds no tile"))?;
    decode_picture(name, bytes).map_err(|_| {
        ImageryError::unusable(
            name,
            "its tiles are not PNG, JPEG or WebP pictures. It may be a vector map",
        )
    })
}

/// Finest first. Each zoom's tiles begin at another place, so each is a pyramid of its own.
struct Levels {
    size: Size,
    levels: Vec<Level>,
}

struct Level {
    /// Pixels of the finest zoom to each of its own.
    factor: f64,
    /// Where its tiles lie, in pixels of the image.
    covers: Rect<Pixel>,
    pyramid: Pyramid,
}

impl Pixels for Levels {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let shrink =
            (window.width / f64::from(size.width)).min(window.height / f64::from(size.height));
        let fine_enough = self.levels.iter().rfind(|level| level.factor <= shrink * 1.01);
        let Level { covers, pyramid, .. } = fine_enough.unwrap_or(&self.levels[0]);
        pyramid.read(Rect::of(pyramid.size()).stitch(covers.relative(window)), size)
    }
}

struct Zoom {
    tiles: Tiles,
    matrix: Matrix,
    /// In whole tiles.
    range: Rect<Pixel>,
    name: String,
}

impl Layer for Zoom {
    fn size(&self) -> Size {
        let tile = Rect::of(self.matrix.tile);
        Size::nearest(self.range.width * tile.width, self.range.height * tile.height)
    }

    fn block_size(&self) -> Size {
        self.matrix.tile
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        let Matrix { zoom, tile, .. } = self.matrix;
        let [x, y] = [self.range.x + f64::from(column), self.range.y + f64::from(row)];
        let bytes = if x.min(y) < 0.0 { None } else { (self.tiles)(zoom, x as u32, y as u32)? };
        let Some(bytes) = bytes else { return Ok(RgbaImage::new(tile.width, tile.height)) };
        let image = decode_picture(&self.name, &bytes)?;
        let size = Size::from(image.dimensions());
        if size == tile { Ok(image) } else { resample(&image, Rect::of(size), tile) }
    }
}
