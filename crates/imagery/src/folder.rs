//! A folder of images.

use std::{fs, path::Path, sync::Arc};

use crate::{FileOptions, ImageryError, Source, file::open_lazily, is_image_name};

/// Files whose edges are this many pixels apart, or fewer, adjoin.
const SEAM: f64 = 4.0;

/// Opens every image in a folder, in order of name.
pub async fn open_folder(
    folder: &Path,
    options: &FileOptions,
) -> Result<Vec<Arc<dyn Source>>, ImageryError> {
    let name = folder.display().to_string();
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|cause| ImageryError::Open { name: name.clone(), cause })?;
    let mut paths: Vec<_> =
        entries.iter().map(fs::DirEntry::path).filter(|path| is_image_name(path)).collect();
    paths.sort();
    let mut sources = Vec::new();
    for path in paths {
        sources.push(open_lazily(&path, options).await?);
    }
    if sources.is_empty() { Err(ImageryError::NoImages { name }) } else { Ok(sources) }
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
