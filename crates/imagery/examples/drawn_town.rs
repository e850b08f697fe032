//! Writes drawn towns as a COCO folder, for training and for `geoloupe eval`.
//!
//! The test split is the sample town; the training split is other towns.

use std::{env, error::Error, fs, path::PathBuf};

use geoloupe_core::{Pixel, Rect, Size};
use geoloupe_imagery::{Source, Town, jpeg};
use serde_json::{Value, json};

const CATEGORIES: [&str; 5] = ["solar_panel", "swimming_pool", "vehicle", "building", "tree"];
const TRAINING_TOWNS: u64 = 4;
const METRES_PER_PIXEL: f64 = 0.1;
/// Images across and down each town.
const CUTS: (u32, u32) = (6, 4);

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: drawn_town FOLDER")?);
    fs::create_dir_all(folder.join("images"))?;
    let mut images = Vec::new();
    let mut annotations = Vec::new();
    for seed in 0..=TRAINING_TOWNS {
        let town = Town::variant(Town::HOME, seed);
        let whole = town.grid().extent();
        let shrink = town.grid().scale_at(whole.centre()).ok_or("no scale")?.x / METRES_PER_PIXEL;
        let width = whole.width / f64::from(CUTS.0);
        let height = whole.height / f64::from(CUTS.1);
        let size = Size::nearest(width * shrink, height * shrink);
        for cut in 0..CUTS.0 * CUTS.1 {
            let x = f64::from(cut % CUTS.0) * width;
            let y = f64::from(cut / CUTS.0) * height;
            let window = Rect::new(x, y, width, height);
            let id = images.len() + 1;
            let name = format!("town{seed}_{cut}.jpg");
            fs::write(
                folder.join("images").join(&name),
                jpeg(&town.read(window, size).await?.image)?,
            )?;
            images.push(json!({
                "id": id, "file_name": name, "width": size.width, "height": size.height,
                "gsd_m": METRES_PER_PIXEL, "group": format!("town{seed}"),
                "split": if seed == 0 { "test" } else { "train" },
            }));
            annotate(&town, window, size, id, &mut annotations);
        }
    }
    let categories: Vec<_> =
        (1..).zip(CATEGORIES).map(|(id, name)| json!({ "id": id, "name": name })).collect();
    let info = json!({ "description": "Synthetic towns drawn by geoloupe", "synthetic": true });
    let labels = json!({ "info": info, "images": images, "annotations": annotations, "categories": categories });
    Ok(fs::write(folder.join("labels.json"), labels.to_string())?)
}

fn annotate(
    town: &Town,
    window: Rect<Pixel>,
    size: Size,
    image: usize,
    annotations: &mut Vec<Value>,
) {
    let on_image = |rect| Rect::of(size).stitch(window.relative(rect));
    for thing in town.planted() {
        let Some(visible) = thing.bounds().intersection(window).map(on_image) else { continue };
        let corners = thing.outline.iter().map(|&corner| on_image(Rect::around(corner, 0.0, 0.0)));
        annotations.push(json!({
            "id": annotations.len() + 1, "image_id": image, "iscrowd": 0,
            "category_id": CATEGORIES.iter().position(|name| *name == thing.category).map(|index| index + 1),
            "bbox": visible.to_array(), "area": visible.area(),
            "point": [visible.centre().x, visible.centre().y],
            "segmentation": [corners.flat_map(|corner| [corner.x, corner.y]).collect::<Vec<_>>()],
        }));
    }
}
