//! Joining chips into scenes, so that there is something to zoom into.

use std::collections::BTreeMap;

use geoloupe_core::{Rect, Size, api::Placement};
use geoloupe_engine::{Error, Result};
use geoloupe_imagery::{from_pixels, placed};
use geoloupe_search::{ASSUMED_METRES_PER_PIXEL, Extent};
use image::{RgbaImage, imageops};

use super::{Case, Image, Object, Truth};

const LARGEST_SIDE: f64 = 8192.0;

/// Chips of one size and scale go side by side, into squares of about `metres`.
pub async fn join_into_scenes(cases: Vec<Case>, metres: f64) -> Result<Vec<Case>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        let grid = case.open().await?.grid().clone();
        let microns = grid.metres_per_pixel().unwrap_or(ASSUMED_METRES_PER_PIXEL) * 1e6;
        kinds
            .entry((
                microns.round() as u64,
                grid.extent().width as u32,
                grid.extent().height as u32,
            ))
            .or_default()
            .push(case);
    }
    let mut scenes = Vec::new();
    for ((microns, width, height), chips) in kinds {
        let step = microns as f64 / 1e6;
        let across = ((metres / step).min(LARGEST_SIDE) / f64::from(width.max(height)))
            .round()
            .max(1.0) as u32;
        for chips in chips.chunks(across.pow(2) as usize) {
            let name = format!("scene {}", scenes.len() + 1);
            let (image, objects) = join(chips, across, Size { width, height }).await?;
            let source = placed(from_pixels(&name, image), Placement::Scale(step))?;
            scenes.push(Case {
                name,
                image: Image::Open(source),
                extent: Extent::Whole,
                like: Vec::new(),
                truth: Truth::Objects(objects),
            });
        }
    }
    Ok(scenes)
}

async fn join(chips: &[Case], across: u32, size: Size) -> Result<(RgbaImage, Vec<Object>)> {
    let mut image = RgbaImage::new(across * size.width, across * size.height);
    let mut all = Vec::new();
    for (index, chip) in (0..).zip(chips) {
        let Truth::Objects(objects) = &chip.truth else {
            return Err(Error::refused("--mosaic needs labels with boxes"));
        };
        let x = index % across * size.width;
        let y = index / across * size.height;
        imageops::replace(
            &mut image,
            &chip.open().await?.read(Rect::of(size), size).await?.image,
            x.into(),
            y.into(),
        );
        let moved = |Rect { x: left, y: top, width, height, .. }| {
            Rect::new(left + f64::from(x), top + f64::from(y), width, height)
        };
        all.extend(objects.iter().map(|object| Object { bounds: moved(object.bounds), ..*object }));
    }
    Ok((image, all))
}
