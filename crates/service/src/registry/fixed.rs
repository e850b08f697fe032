//! A source that the operator named, or that comes with the program.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use geoloupe_core::api::SourceInfo;
use geoloupe_engine::{Engine, Error, Opened, Result};
use geoloupe_imagery::{FileOptions, Mosaic, Source, images_in};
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
    pub(super) async fn refresh(&self, engine: &Engine, options: &FileOptions) -> Result<bool> {
        let old = self.source();
        let Some(argument) = &self.argument else { return Ok(false) };
        let listed = mosaic_files(old.as_ref(), Some(argument));
        if old.is_current().await && listed == *self.listed.read() {
            return Ok(false);
        }
        let source = self.open_with(engine, options).await?;
        tracing::info!(source = self.id, "its files have changed, and were opened again");
        *self.open.write() = (info::of_image(&self.id, source.as_ref()), source);
        *self.listed.write() = listed;
        Ok(true)
    }

    /// Its files, opened afresh.
    pub(super) async fn open_with(
        &self,
        engine: &Engine,
        options: &FileOptions,
    ) -> Result<Arc<dyn Source>> {
        let old = self.source();
        let name = &old.about().name;
        let argument = self.argument.as_ref();
        let argument = argument
            .ok_or_else(|| Error::refused(format!("{name} has no bands or layers to choose")))?;
        let source = match engine.open(argument, options).await? {
            Opened::Image(source) => Some(source),
            Opened::Folder(files) if old.about().is_one_image => {
                files.into_iter().find(|file| file.about().name == *name)
            }
            Opened::Folder(files) => Some(Arc::new(Mosaic::new(name, files)?) as Arc<dyn Source>),
            Opened::Sample | Opened::Service(_) => None,
        };
        source.ok_or_else(|| Error::refused(format!("{name} has been removed")))
    }
}

fn mosaic_files(source: &dyn Source, argument: Option<&str>) -> BTreeSet<PathBuf> {
    let folder = argument.filter(|_| !source.about().is_one_image);
    folder.map(|path| images_in(path.as_ref())).unwrap_or_default()
}
