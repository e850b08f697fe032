//! Describing the candidates of a hybrid search, several to a tile.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_search::Describer;
use image::{RgbaImage, imageops};

use super::{
    Backbone, Descriptor, Patches,
    tile::{DIMENSIONS, GRID, PATCH, SIDE, Tile},
};
use crate::{DetectorError, turns::in_turn};

/// A crop's side, in patches.
const CROP: usize = 6;
const ACROSS: usize = GRID / CROP;

/// Describes things as finding by example does. It downloads nothing.
pub struct PatchDescriber(pub Arc<Backbone>);

#[async_trait]
impl Describer for PatchDescriber {
    fn crop_side(&self) -> u32 {
        (CROP * PATCH) as u32
    }

    async fn describe(&self, crops: Vec<RgbaImage>) -> Result<Vec<Vec<f32>>, String> {
        if self.0.download_bytes() > 0 {
            return Err(
                "the net for that is not downloaded. `geoloupe models download` fetches it"
                    .to_owned(),
            );
        }
        self.0.load(&|_| {}).await.map_err(|error| error.to_string())?;
        let tiles = crops.chunks(ACROSS * ACROSS).map(|crops| {
            let backbone = self.0.clone();
            let crops = crops.to_vec();
            in_turn(move || describe_tile(&backbone, &crops))
        });
        let described = futures::future::try_join_all(tiles.collect::<Vec<_>>()).await;
        Ok(described.map_err(|error| error.to_string())?.concat())
    }
}

fn describe_tile(backbone: &Backbone, crops: &[RgbaImage]) -> Result<Vec<Vec<f32>>, DetectorError> {
    let corner = |index: usize| [index % ACROSS, index / ACROSS].map(|at| at * CROP);
    let mut image = RgbaImage::new(SIDE as u32, SIDE as u32);
    for (index, crop) in crops.iter().enumerate() {
        let [x, y] = corner(index).map(|patches| i64::from((patches * PATCH) as u32));
        imageops::replace(&mut image, crop, x, y);
    }
    let tile = Tile::new(backbone, Patches::zeros(), &image)?;
    let half = CROP as f64 / 2.0;
    let describe = |index| {
        let centre = Patches::from(corner(index).map(|patches| patches as f64 + half));
        let descriptor = tile.describe(centre, Patches::repeat(half));
        descriptor.unwrap_or_else(|| Descriptor::zeros(DIMENSIONS)).as_slice().to_vec()
    };
    Ok((0..crops.len()).map(describe).collect())
}
