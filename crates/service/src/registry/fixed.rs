//! A source that the operator named, or that comes with the program.

use std::{collections::BTreeSet, fs, path::PathBuf, sync::Arc};

use geoloupe_core::api::SourceInfo;
use geoloupe_engine::{Engine, Error, Opened, Result};
use geoloupe_imagery::{FileOptions, Mosaic, Source, is_image_name};
use parking_lot::RwLock;

use super::info;

pub(super) struct Fixed {
    pub(super) id: String,
    /// The `--imagery` that its files came from.
    argument: Option<String>,
    /// The images that were in its folder, if it is a mosaic of one.
    listed: RwLock<BTreeSet<PathBuf>>,
    open: RwLock<(SourceInfo, Arc<dyn Source>)>,
}

impl Fixed {
    pub(super) fn new(info: SourceInfo, source: Arc<dyn Source>, argument: Option<&str>) -> Self {
        let argument = argument.map(str::to_owned);
        let listed = mosaic_files(source.as_ref(), argument.as_deref()).into();
        Self { id: info.id.clone(), argument, listed, open: RwLock::new((info, source)) }
    }

    pub(super) fn info(&self) -> SourceInfo {
        self.open.read().0.clone()
    }

    pub(super) fn source(&self) -> Arc<dyn Source> {
        self.open.read().1.clone()
    }

    /// Opens it again if its files have changed, and says whether they have.
    pub(super) async fn refresh(&self, engine: &Engine) -> Result<bool> {
        let old = self.source();
        let Some(argument) = &self.argument else { return Ok(false) };
        let listed = mosaic_files(old.as_ref(), Some(argument));
        if old.is_current().await && listed == *self.listed.read() {
            return Ok(false);
        }
        let name = &old.about().name;
        let source = match engine.open(argument, &FileOptions::default()).await? {
            Opened::Image(source) => Some(source),
            Opened::Folder(files) if old.about().is_one_image => {
                files.into_iter().find(|file| file.about().name == *name)
            }
            Opened::Folder(files) => Some(Arc::new(Mosaic::new(name, files)?) as Arc<dyn Source>),
            Opened::Sample | Opened::Service(_) => None,
        };
        let source = source.ok_or_else(|| Error::refused(format!("{name} has been removed")))?;
        tracing::info!(source = self.id, "its files have changed, and were opened again");
        *self.open.write() = (info::of_image(&self.id, source.as_ref()), source);
        *self.listed.write() = listed;
        Ok(true)
    }
}

fn mosaic_files(source: &dyn Source, argument: Option<&str>) -> BTreeSet<PathBuf> {
    let folder =
        argument.filter(|_| !source.about().is_one_image).and_then(|path| fs::read_dir(path).ok());
    let paths = folder.into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_image_name(path)).collect()
}
