//! A source that the operator named, or that comes with the program.

use std::sync::Arc;

use geoloupe_core::api::SourceInfo;
use geoloupe_engine::{Engine, Error, Opened, Result};
use geoloupe_imagery::{FileOptions, Mosaic, Source};
use parking_lot::RwLock;

use super::info;

pub(super) struct Fixed {
    pub(super) id: String,
    /// The `--imagery` that its files came from.
    argument: Option<String>,
    open: RwLock<(SourceInfo, Arc<dyn Source>)>,
}

impl Fixed {
    pub(super) fn new(info: SourceInfo, source: Arc<dyn Source>, argument: Option<&str>) -> Self {
        let argument = argument.map(str::to_owned);
        Self { id: info.id.clone(), argument, open: RwLock::new((info, source)) }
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
        if old.is_current().await {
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
        Ok(true)
    }
}
