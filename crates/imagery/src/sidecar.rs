//! The small files that place an image from beside it: world files, `.prj` and `.aux.xml`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use geoloupe_core::sidecar;
use geoloupe_geodata::decode_text;

use crate::{ImageryError, placing::Placing};

const MAX_BYTES: u64 = 4 << 20;

/// Fills in what the image itself did not say.
pub(crate) fn complete(placing: &mut Placing, image: &Path) -> Result<(), ImageryError> {
    if placing.transform.is_some() && matches!(placing.crs, Some(Ok(_))) {
        return Ok(());
    }
    let image_extension = image.extension().unwrap_or_default().to_string_lossy();
    let auxiliary = read(image, &format!("{image_extension}.aux.xml"))?.map(|(_, text)| text);
    let from_auxiliary = |tag| element(auxiliary.as_deref()?, tag);
    if placing.transform.is_none() {
        let given =
            from_auxiliary("GeoTransform").and_then(|text| numbers(&text.replace(',', " ")));
        placing.transform = world_file(image, &image_extension.to_lowercase())?.or(given);
    }
    let definition = read(image, "prj")?.map(|(_, text)| text).or_else(|| from_auxiliary("SRS"));
    let is_needed = !matches!(placing.crs, Some(Ok(_)));
    if let Some(definition) = definition.filter(|text| is_needed && !text.trim().is_empty()) {
        placing.crs = Some(definition.parse());
    }
    Ok(())
}

fn world_file(image: &Path, image_extension: &str) -> Result<Option<[f64; 6]>, ImageryError> {
    for extension in sidecar::world_extensions(image_extension) {
        let Some((name, text)) = read(image, &extension)? else { continue };
        // Some locales write a decimal comma.
        let Some([a, d, b, e, x, y]) = numbers(&text.replace(',', ".")) else {
            let cause = "a world file holds six numbers, one to a line".to_owned();
            return Err(ImageryError::Damaged { name, cause });
        };
        // A world file gives the middle of the first pixel, not its corner.
        return Ok(Some([x - a.midpoint(b), a, b, y - d.midpoint(e), d, e]));
    }
    Ok(None)
}

fn numbers(text: &str) -> Option<[f64; 6]> {
    let numbers = text.split_whitespace().map(|word| word.replace('−', "-").parse().ok());
    numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn element(xml: &str, tag: &str) -> Option<String> {
    let (_, rest) = xml.split_once(&format!("<{tag}"))?;
    let (text, _) = rest.split_once('>')?.1.split_once('<')?;
    Some(quick_xml::escape::unescape(text).ok()?.into_owned())
}

/// Every path at which a sidecar of `image` is looked for.
pub(crate) fn paths(image: &Path) -> Vec<PathBuf> {
    let extension = image.extension().unwrap_or_default().to_string_lossy();
    let others = [format!("{extension}.aux.xml"), "prj".to_owned()];
    let extensions = sidecar::world_extensions(&extension.to_lowercase()).into_iter().chain(others);
    extensions.flat_map(|extension| spellings(image, &extension)).collect()
}

fn spellings(image: &Path, extension: &str) -> [PathBuf; 3] {
    [extension.to_owned(), extension.to_lowercase(), extension.to_uppercase()]
        .map(|extension| image.with_extension(extension))
}

/// The name and the text of the file with this extension, in either case.
fn read(image: &Path, extension: &str) -> Result<Option<(String, String)>, ImageryError> {
    let paths = spellings(image, extension);
    let Some(path) = paths.iter().find(|path| path.is_file()) else { return Ok(None) };
    let name = path.display().to_string();
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        return Err(ImageryError::Damaged { name, cause: "it is larger than 4 MB".to_owned() });
    }
    match fs::read(path) {
        Ok(bytes) => Ok(Some((name, decode_text(&bytes)))),
        Err(cause) => Err(ImageryError::Open { name, cause }),
    }
}

/// Whether `path` is one of the files that could place `image`.
pub fn is_sidecar(path: &Path, image: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    path.parent() == image.parent() && sidecar::belongs_to(&name(path), &name(image))
}
