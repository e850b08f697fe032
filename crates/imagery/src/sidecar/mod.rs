//! The small files that go with an image: world files, `.prj`, `.tab` and `.aux.xml`.

mod auxiliary;

use std::{
    fs,
    path::{Path, PathBuf},
};

use auxiliary::Auxiliary;
pub(crate) use auxiliary::hints;
use geoloupe_core::sidecar;
use geoloupe_geodata::decode_text;

use crate::{
    About, ImageryError,
    colour::Hints,
    placing::{Fit, Placing, mapinfo},
    xml::numbers,
};

const MAX_BYTES: u64 = 4 << 20;
/// ArcGIS's coordinates for the pixels of an image that has no position.
const UNPLACED_IN_ARCGIS: [f64; 6] = [-0.5, 1.0, 0.0, 0.5, 0.0, -1.0];

/// What lies beside one image.
pub(crate) struct Sidecars<'a> {
    image: &'a Path,
    auxiliary: Auxiliary,
}

impl<'a> Sidecars<'a> {
    pub(crate) fn of(image: &'a Path, about: &mut About) -> Result<Self, ImageryError> {
        let text = read(image, &format!("{}.aux.xml", extension_of(image)))?;
        let auxiliary =
            text.map(|(_, text)| Auxiliary::read(&text)).transpose().unwrap_or_else(|cause| {
                about
                    .warnings
                    .push(format!("The .aux.xml file of {} was not used: {cause}.", about.name));
                None
            });
        Ok(Self { image, auxiliary: auxiliary.unwrap_or_default() })
    }

    pub(crate) fn hints(&self) -> Hints {
        self.auxiliary.hints.clone()
    }

    /// Corrects and completes what the image itself said, in GDAL's order of precedence.
    pub(crate) fn complete(
        self,
        embedded: Placing,
        about: &mut About,
    ) -> Result<Placing, ImageryError> {
        let Auxiliary { placing: given, adjustment, .. } = self.auxiliary;
        let extensions = sidecar::world_extensions(&extension_of(self.image).to_lowercase());
        let mut transform = given.transform.or(embedded.transform);
        if transform.is_none() {
            transform = world_file(self.image, &extensions)?;
        }
        if adjustment.is_some() || transform.is_none() {
            // ArcGIS writes the outcome of its adjustment to a world file of its own.
            let outcome = world_file(self.image, &extensions.map(|extension| extension + "x"))?;
            let fit = adjustment.as_deref().and_then(Fit::to);
            let moved =
                outcome.or(fit.map(|fit| fit.after(transform.unwrap_or(UNPLACED_IN_ARCGIS))));
            if adjustment.is_some() && moved.is_none() {
                about.warnings.push(format!(
                    "{} was moved in ArcGIS in a way that cannot be read here, so its old position \
                     was used. Export it from ArcGIS as a GeoTIFF.",
                    about.name
                ));
            }
            transform = moved.or(transform);
        }
        let mut control_points = if given.control_points.is_empty() {
            embedded.control_points
        } else {
            given.control_points
        };
        let mut systems = vec![given.crs, embedded.crs];
        if transform.is_none()
            && control_points.is_empty()
            && let Some((_, text)) = read(self.image, "tab")?
        {
            let tab = mapinfo::read(&text);
            control_points = tab.control_points;
            systems.push(tab.crs);
        }
        if !systems.iter().flatten().any(Result::is_ok) {
            let text = read(self.image, "prj")?.filter(|(_, text)| !text.trim().is_empty());
            systems.insert(0, text.map(|(_, text)| text.parse()));
        }
        let crs = systems.into_iter().flatten().min_by_key(Result::is_err);
        Ok(Placing { transform, crs, control_points })
    }
}

fn extension_of(image: &Path) -> String {
    image.extension().unwrap_or_default().to_string_lossy().into_owned()
}

/// The file that is called as the image is, and then has this ending, such as `msk`.
pub(crate) fn following(image: &Path, ending: &str) -> Option<PathBuf> {
    let paths = spellings(image, &format!("{}.{ending}", extension_of(image)));
    paths.into_iter().find(|path| path.is_file())
}

fn world_file(image: &Path, extensions: &[String]) -> Result<Option<[f64; 6]>, ImageryError> {
    for extension in extensions {
        let Some((name, text)) = read(image, extension)? else { continue };
        // Some locales write a decimal comma.
        let Some([a, d, b, e, x, y]) = numbers(&text.replace(',', ".").replace('−', "-")) else {
            let cause = "a world file holds six numbers, one to a line".to_owned();
            return Err(ImageryError::Damaged { name, cause });
        };
        // A world file gives the middle of the first pixel, not its corner.
        return Ok(Some([x - a.midpoint(b), a, b, y - d.midpoint(e), d, e]));
    }
    Ok(None)
}

/// Every path at which a sidecar of `image` is looked for.
pub(crate) fn paths(image: &Path) -> Vec<PathBuf> {
    let extension = extension_of(image);
    let following = ["aux.xml", "msk", "ovr"].map(|ending| format!("{extension}.{ending}"));
    let world = sidecar::world_extensions(&extension.to_lowercase());
    let adjusted = [format!("{}x", world[0]), "prj".to_owned(), "tab".to_owned()];
    let extensions = world.into_iter().chain(following).chain(adjusted);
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
