//! Tile services.

mod catalogue;
mod enlargement;
mod fetch;
mod service;
mod template;

use std::sync::Arc;

use async_trait::async_trait;
pub use catalogue::{Catalogue, SceneCatalogue};
use fetch::{Answer, Fetcher};
use futures::future::join_all;
use geoloupe_core::{Pixel, Point, Rect, Size};
use geoloupe_net::{DiskCache, HttpClient};
use image::RgbaImage;
pub use service::Service;
use template::Template;
pub use template::Tile;

use crate::{
    About, Grid, ImageryError, Patch, Source, digest, error::blocking, pixels::paste, resample,
};

/// How many zooms up a missing tile is looked for.
const MAX_FALLBACK: u8 = 6;
const MAX_TILES_PER_READ: usize = 400;
/// A 256 px JPEG of a town is about 20 kB.
const BYTES_PER_PIXEL: f64 = 0.3;

/// Where a window's resolution is tried. Its middle may be a bay that has only coarse tiles.
const PROBES: [(f64, f64); 5] = [(0.5, 0.5), (0.2, 0.2), (0.8, 0.8), (0.8, 0.2), (0.2, 0.8)];

/// A service as a source. Its grid is the world's pixels at the deepest zoom.
pub struct TileSource {
    about: About,
    grid: Grid,
    template: Template,
    fetcher: Fetcher,
    tile_size: u32,
    zooms: [u8; 2],
    /// Where its deepest tiles are only enlarged.
    metres_per_pixel: Option<f64>,
    missing_zooms: Vec<u8>,
    enlarges: bool,
}

/// The image that stands for a tile: its own, or that of the ancestor `levels` up.
struct Found {
    image: Arc<RgbaImage>,
    levels: u8,
}

impl TileSource {
    /// Checks the template. Nothing is fetched yet.
    pub fn new(
        service: &Service,
        net: HttpClient,
        cache: Option<Arc<DiskCache>>,
    ) -> Result<Self, ImageryError> {
        let net = match service.confinement.clone() {
            Some(rules) => net.confined(rules),
            None => net,
        };
        let template = Template::new(&service.template, service.tile_size)?;
        let world = f64::from(service.tile_size) * f64::from(service.max_zoom).exp2();
        let covered = service.bbox.and_then(|bbox| {
            let corners = bbox.corners().map(geoloupe_core::LonLat::to_mercator);
            Rect::enclosing(corners.map(|corner| Point::new(corner.x * world, corner.y * world)))
        });
        let extent =
            covered.map_or(Rect::new(-world / 2.0, 0.0, 2.0 * world, world), Rect::snapped);
        let about = About {
            attribution: service.attribution.clone(),
            date: service.date.clone(),
            kind: service.kind,
            is_one_image: false,
            ..About::image(&service.title)
        };
        Ok(Self {
            about,
            grid: Grid::mercator(extent, Point::new(0.0, 0.0), world),
            template,
            fetcher: Fetcher::new(net, cache, service.requests_per_second),
            missing_zooms: service.missing_zooms.clone(),
            enlarges: service.enlarges,
            tile_size: service.tile_size,
            zooms: [service.min_zoom, service.max_zoom],
            metres_per_pixel: service.metres_per_pixel,
        })
    }

    /// The side of a tile, in pixels of the grid.
    fn span(&self, zoom: u8) -> f64 {
        f64::from(self.tile_size) * f64::from(self.zooms[1] - zoom).exp2()
    }

    /// Enlarging by a tenth loses less than fetching four times as many tiles costs.
    fn zoom_for(&self, coarseness: f64) -> u8 {
        let levels_up = (1.1 * coarseness).log2().floor() as u8;
        let wanted = self.zooms[1].saturating_sub(levels_up).max(self.zooms[0]);
        (wanted..self.zooms[1])
            .find(|zoom| !self.missing_zooms.contains(zoom))
            .unwrap_or(self.zooms[1])
    }

    /// The finest tile over `tile` that holds detail of its own. None over water or snow, where no
    /// tile does.
    async fn find_sharp(&self, tile: Tile) -> Option<Found> {
        for levels in 0..=MAX_FALLBACK.min(tile.zoom - self.zooms[0]) {
            let found = self.find(tile.ancestor(levels)).await.ok()?;
            if !enlargement::is_enlarged(&found.image) {
                return Some(Found { levels: levels + found.levels, ..found });
            }
        }
        None
    }

    async fn find(&self, tile: Tile) -> Result<Found, String> {
        let mut first_cause = None;
        for levels in 0..=MAX_FALLBACK.min(tile.zoom - self.zooms[0]) {
            let url =
                self.template.url(tile.ancestor(levels)).map_err(|error| error.to_string())?;
            match self.fetcher.get(url).await {
                Answer::Imagery(image) => return Ok(Found { image, levels }),
                Answer::Failed(cause) => return Err(cause),
                Answer::Missing(cause) => first_cause = first_cause.or(Some(cause)),
            }
        }
        Err(first_cause.unwrap_or_default())
    }

    /// Grid pixels to each real pixel, by the catalogue.
    fn listed_coarseness(&self, window: Rect<Pixel>) -> f64 {
        let listed = self.metres_per_pixel.zip(self.grid.scale_at(window.centre()));
        listed.map_or(0.0, |(metres, scale)| metres / scale.mean())
    }

    fn coarseness_of(&self, tile: Tile, found: &Found) -> f64 {
        self.span(tile.zoom - found.levels) / f64::from(found.image.width())
    }
}

/// Columns wrap round the world.
fn tile_at(zoom: u8, column: i64, row: i64) -> Tile {
    let count = 1_i64 << zoom;
    Tile { zoom, x: column.rem_euclid(count) as u32, y: row.clamp(0, count - 1) as u32 }
}

impl Found {
    /// The part of the image that shows `tile`, `side` pixels wide.
    fn cut(&self, tile: Tile, side: u32) -> Result<RgbaImage, ImageryError> {
        let part = tile.ancestor(self.levels).bounds().relative(tile.bounds());
        resample(
            &self.image,
            Rect::of(self.image.dimensions().into()).stitch(part),
            (side, side).into(),
        )
    }
}

#[async_trait]
impl Source for TileSource {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let mut patch = Patch::from(RgbaImage::new(size.width, size.height));
        let Some(visible) = window.intersection(self.grid.extent()) else { return Ok(patch) };
        patch.coarseness = patch.coarseness.max(self.listed_coarseness(visible));
        let zoom = self.zoom_for(window.width / f64::from(size.width));
        let span = self.span(zoom);
        let in_tiles =
            |rect: Rect<Pixel>| Rect::<Pixel>::from(rect.to_array().map(|value| value / span));
        let [left, top, across, down] =
            in_tiles(visible).snapped().to_array().map(|value| value as i64);
        if across.saturating_mul(down) as usize > MAX_TILES_PER_READ {
            patch.note_gap(format!("{} has no imagery for so wide a view", self.about.name));
            return Ok(patch);
        }
        let cells = (0..down).flat_map(|row| (0..across).map(move |column| (column, row)));
        let tiles: Vec<_> = cells.map(|(x, y)| (x, y, tile_at(zoom, left + x, top + y))).collect();
        let answers = join_all(tiles.iter().map(|(_, _, tile)| self.find(*tile))).await;
        let mut pieces = Vec::new();
        for ((x, y, tile), answer) in tiles.into_iter().zip(answers) {
            match answer {
                Ok(found) => {
                    patch.coarseness = patch.coarseness.max(self.coarseness_of(tile, &found));
                    pieces.push((x, y, tile, found));
                }
                Err(cause) => patch.note_gap(cause),
            }
        }
        let Rect { x, y, width, height, .. } = in_tiles(window);
        blocking(move || {
            // Some services send tiles larger than they say.
            let Some(side) = pieces.iter().map(|piece| piece.3.image.width().min(1024)).max()
            else {
                return Ok(patch);
            };
            let mut sheet = RgbaImage::new(across as u32 * side, down as u32 * side);
            for (x, y, tile, found) in pieces {
                paste(
                    &mut sheet,
                    &found.cut(tile, side)?,
                    x * i64::from(side),
                    y * i64::from(side),
                );
            }
            let on_sheet = [x - left as f64, y - top as f64, width, height]
                .map(|value| value * f64::from(side));
            patch.image = resample(&sheet, on_sheet.into(), size)?;
            Ok(patch)
        })
        .await
    }

    async fn fingerprint(&self, _window: Rect<Pixel>) -> Result<String, ImageryError> {
        Ok(digest([self.template.without_keys(), self.span(0).to_string()]))
    }

    fn download_bytes(&self, pixels: f64, coarseness: f64) -> f64 {
        let step = self.span(self.zoom_for(coarseness)) / f64::from(self.tile_size);
        pixels / step.powi(2) * BYTES_PER_PIXEL
    }

    async fn coarseness_in(&self, window: Rect<Pixel>) -> f64 {
        let zoom = self.zooms[1];
        let index = |pixel: f64| (pixel / self.span(zoom)).floor() as i64;
        let mut best = None;
        for (x, y) in PROBES {
            let at = window.point_at(Point::new(x, y));
            let tile = tile_at(zoom, index(at.x), index(at.y));
            // A service that fails is the search's to report.
            let Ok(found) = self.find(tile).await else { break };
            let sharp = if self.enlarges { self.find_sharp(tile).await } else { Some(found) };
            let Some(found) = sharp else { continue };
            let coarseness = self.coarseness_of(tile, &found);
            best = Some(best.map_or(coarseness, |best: f64| best.min(coarseness)));
            if found.levels == 0 {
                break;
            }
        }
        best.unwrap_or(1.0).max(self.listed_coarseness(window))
    }
}
