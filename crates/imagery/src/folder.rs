//! A folder of images.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use geoloupe_core::{listed, sidecar};
use walkdir::WalkDir;

use crate::{
    About, FileOptions, ImageryError, Nature, Source, file::open_local, is_image_name,
    restated::described,
};

/// Files whose edges are this many pixels apart, or fewer, adjoin.
const SEAM: f64 = 4.0;
const MAX_DEPTH: usize = 6;
/// More files than this in the subfolders are a store of tiles, or not imagery at all.
const MAX_FILES_BELOW: usize = 20_000;
const MOST_NAMED: usize = 8;

/// The files of a folder, and of its subfolders unless they are past the limit.
struct Listing {
    files: BTreeSet<PathBuf>,
    notes: Vec<String>,
}

fn list(folder: &Path) -> Result<Listing, ImageryError> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).min_depth(1);
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "__MACOSX"
    };
    let mut entries = walk.into_iter().filter_entry(is_shown);
    let mut listing = Listing { files: BTreeSet::new(), notes: Vec::new() };
    let (mut below, mut unread) = (Vec::new(), Vec::new());
    while let Some(entry) = entries.next() {
        match entry {
            Err(error) if error.depth() == 0 => {
                return Err(ImageryError::Open {
                    name: folder.display().to_string(),
                    cause: error.into(),
                });
            }
            Err(error) => unread.extend(error.path().map(|path| relative(path, folder))),
            Ok(entry) if entry.depth() > 1 && below.len() > MAX_FILES_BELOW => {
                entries.skip_current_dir();
            }
            Ok(entry) if entry.file_type().is_dir() => {
                unread.extend((entry.depth() == MAX_DEPTH).then(|| relative(entry.path(), folder)));
            }
            Ok(entry) if entry.depth() == 1 => listing.files.extend([entry.into_path()]),
            Ok(entry) => below.push(entry.into_path()),
        }
    }
    if below.len() > MAX_FILES_BELOW {
        listing
            .notes
            .push(format!("The subfolders were left out: they hold over {MAX_FILES_BELOW} files."));
    } else {
        listing.files.extend(below);
    }
    listing.notes.extend(left_out(unread, "they cannot be opened, or lie too deep"));
    Ok(listing)
}

/// The images that [`open_folder`] would try. It tells whether a folder has changed.
pub fn images_in(folder: &Path) -> BTreeSet<PathBuf> {
    let files = list(folder).map(|listing| listing.files).unwrap_or_default();
    files.into_iter().filter(|path| is_image_name(path)).collect()
}

/// Opens every image in a folder and its subfolders, in order of name. Each source's warnings
/// name what was left out.
pub async fn open_folder(
    folder: &Path,
    options: &FileOptions,
) -> Result<Vec<Arc<dyn Source>>, ImageryError> {
    let Listing { files, mut notes } = list(folder)?;
    let (images, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| is_image_name(path));
    let mut sources = Vec::new();
    let (mut unplaced, mut failures) = (Vec::new(), Vec::new());
    for path in images {
        let name = relative(&path, folder);
        let is_below = path.parent() != Some(folder);
        let options = FileOptions {
            name: is_below.then(|| name.clone()).or(options.name.clone()),
            ..options.clone()
        };
        match open_local(&path, &options, sources.is_empty()).await {
            // Subfolders also hold previews, logos and raw photos.
            Ok(source) if is_below && !source.grid().is_placed() => unplaced.push(source),
            Ok(source) => sources.push(source),
            Err(error) if is_below => failures.push((name, error)),
            Err(error) => return Err(error),
        }
    }
    if sources.is_empty() {
        sources = std::mem::take(&mut unplaced);
    }
    let Some(best) = sources.iter().map(|source| source.about().nature).min() else {
        let name = folder.display().to_string();
        return Err(failures.pop().map_or(ImageryError::NoImages { name }, |(_, error)| error));
    };
    let names = |sources: Vec<Arc<dyn Source>>| {
        sources.iter().map(|source| source.about().name.clone()).collect()
    };
    for (nature, reason) in [
        (Nature::Measurements, "they look like height models"),
        (Nature::RoughlyPlaced, "they are single photos, beside imagery that is placed better"),
    ] {
        let worse =
            sources.extract_if(.., |source| nature > best && source.about().nature == nature);
        notes.extend(left_out(names(worse.collect()), reason));
    }
    notes.extend(left_out(names(unplaced), "they have no position"));
    if let Some((_, first)) = failures.first() {
        let names = failures.iter().map(|(name, _)| name.clone()).collect();
        notes.extend(left_out(names, &format!("they do not open. {first}")));
    }
    let others = others.iter().map(|path| relative(path, folder));
    let is_metadata = |name: &String| {
        sidecar::is_name(name)
            || Path::new(name).extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"))
    };
    let others = others.filter(|name| !is_metadata(name)).collect();
    notes.extend(left_out(others, "they are not GeoTIFF, JPEG 2000, PNG, JPEG or WebP sheets"));
    let with_notes = |source: Arc<dyn Source>| {
        let warnings = [&notes[..], &source.about().warnings].concat();
        described(source.clone(), About { warnings, ..source.about().clone() })
    };
    Ok(sources.into_iter().map(with_notes).collect())
}

fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

fn left_out(mut names: Vec<String>, reason: &str) -> Option<String> {
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| {
        format!(
            "Left out of the folder: {}. Such files are left out because {reason}.",
            listed(&names, "and")
        )
    })
}

/// Whether the sources have positions, and each can be reached from the others without a gap.
pub fn all_adjoin(sources: &[Arc<dyn Source>]) -> bool {
    let reach =
        |source: &Arc<dyn Source>| source.grid().bbox_of(source.grid().extent().grown(SEAM, SEAM));
    let Some(mut apart) = sources.iter().map(reach).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let mut frontier: Vec<_> = apart.pop().into_iter().collect();
    while let Some(reached) = frontier.pop() {
        frontier.extend(apart.extract_if(.., |other| reached.intersection(*other).is_some()));
    }
    apart.is_empty()
}
