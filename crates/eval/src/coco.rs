//! A folder of `images/` with COCO boxes, or with a yes or no for each image.

use std::{collections::HashMap, path::Path};

use geoloupe_core::{Point, Rect, category_name, listed};
use geoloupe_engine::{Error, Result, files::read_within};
use geoloupe_geodata::decode_text;
use geoloupe_search::Extent;
use serde::Deserialize;
use serde_json::Value;

use super::{Case, Image, Object, Truth, matching::is_thin};

const LABEL_FILES: [&str; 3] = ["labels.json", "image_labels.json", "_annotations.coco.json"];
const MAX_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
struct File {
    images: Vec<Picture>,
    #[serde(default)]
    annotations: Vec<Annotation>,
    categories: Vec<Category>,
    #[serde(default)]
    info: Value,
}

#[derive(Deserialize)]
struct Picture {
    id: Value,
    file_name: String,
    gsd_m: Option<f64>,
    split: Option<String>,
    /// Holds `has_<category>`, if the labels are for whole images.
    #[serde(flatten)]
    rest: HashMap<String, Value>,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: Value,
    category_id: Value,
    bbox: [f64; 4],
    point: Option<[f64; 2]>,
    #[serde(default)]
    iscrowd: Value,
}

#[derive(Deserialize)]
struct Category {
    id: Value,
    name: String,
}

/// The cases of one category.
pub struct Labelled {
    /// The category that is labelled.
    pub category: String,
    /// The images, each with its labels.
    pub cases: Vec<Case>,
    /// Whether the images are drawn, so that figures say nothing of the field.
    pub is_synthetic: bool,
}

impl Labelled {
    /// `split` is ignored if no image has one. `gsd` is for the images that give none.
    pub fn read(
        folder: &Path,
        category: Option<&str>,
        split: &str,
        gsd: Option<f64>,
    ) -> Result<Self> {
        let path = LABEL_FILES.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        let path = path.ok_or_else(|| {
            Error::refused(format!(
                "{} holds no labels.json or image_labels.json. For one raster, give --truth FILE",
                folder.display()
            ))
        })?;
        let refuse = |cause: String| Error::refused(format!("{} {cause}", path.display()));
        let file: File = serde_json::from_str(&decode_text(&read_within(&path, MAX_BYTES)?))
            .map_err(|error| refuse(format!("is not a COCO file: {error}")))?;
        let names: Vec<_> =
            file.categories.iter().map(|category| category_name(&category.name)).collect();
        let index = category.map_or((names.len() == 1).then_some(0), |wanted| {
            names.iter().position(|name| *name == category_name(wanted))
        });
        let index = index.ok_or_else(|| {
            refuse(format!(
                "has the categories {}. Choose one with --category",
                listed(&names, "and")
            ))
        })?;

        let mut objects = HashMap::<_, Vec<_>>::new();
        for annotation in file
            .annotations
            .iter()
            .filter(|annotation| annotation.category_id == file.categories[index].id)
        {
            let labelled = Rect::from(annotation.bbox);
            let bounds = annotation.point.map_or(labelled, |[x, y]| {
                Rect::around(Point::new(x, y), labelled.width, labelled.height)
            });
            let is_ignored = annotation.iscrowd == 1
                || annotation.iscrowd == true
                || (annotation.point.is_none() && is_thin(labelled));
            objects
                .entry(annotation.image_id.to_string())
                .or_default()
                .push(Object { bounds, is_ignored });
        }
        let takes_all = split == "all" || file.images.iter().all(|picture| picture.split.is_none());
        let case = |picture: &Picture| {
            let path =
                Some(folder.join("images").join(&picture.file_name)).filter(|path| path.exists());
            let present =
                picture.rest.get(&format!("has_{}", names[index])).and_then(Value::as_bool);
            Case {
                name: picture.file_name.clone(),
                image: Image::File(
                    path.unwrap_or_else(|| folder.join(&picture.file_name)),
                    picture.gsd_m.or(gsd),
                ),
                extent: Extent::Whole,
                like: Vec::new(),
                truth: present.map_or_else(
                    || Truth::Objects(objects.remove(&picture.id.to_string()).unwrap_or_default()),
                    Truth::Present,
                ),
            }
        };
        let cases: Vec<_> = file
            .images
            .iter()
            .filter(|picture| takes_all || picture.split.as_deref() == Some(split))
            .map(case)
            .collect();
        if cases.is_empty() {
            return Err(refuse(format!(
                "has no image in the split `{split}`. Give another --split, or --split all"
            )));
        }
        Ok(Self {
            category: names[index].clone(),
            cases,
            is_synthetic: file.info["synthetic"] == true,
        })
    }
}
