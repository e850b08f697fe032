//! The sources that a server offers: those named at start, uploads, the catalogue and the sample.

mod fixed;
mod info;
mod uploads;

use std::{path::Path, sync::Arc, time::Duration};

use fixed::Fixed;
use geoloupe_core::{
    Point, Rect,
    api::{FileChoices, SourceInfo, SourceKind},
};
use geoloupe_engine::{
    Engine, Error, Opened, Result, SAMPLE, SAMPLE_BEFORE, earlier_sample_for, names::slug,
    sample_for,
};
use geoloupe_geodata::LayerChoice;
use geoloupe_imagery::{FileOptions, Mosaic, Service, Source, all_adjoin};
use geoloupe_search::Extent;
use tokio::sync::OnceCell;
use uploads::Uploads;

use crate::store::Store;

/// The catalogue's good first place, for a user who is online and has named no imagery.
const SHOWCASE: &str = "mashiki";

pub struct SourceRegistry {
    /// Those named with `--imagery` first.
    fixed: Vec<Fixed>,
    named: usize,
    /// How the operator said to read them.
    options: FileOptions,
    pub uploads: Uploads,
    home: OnceCell<String>,
}

impl SourceRegistry {
    pub async fn open(
        engine: &Engine,
        store: Arc<Store>,
        imagery: &[String],
        options: FileOptions,
    ) -> Result<Self> {
        let uploads = Uploads::new(engine.config.data_dir.join("uploads"), store);
        let mut registry = Self {
            fixed: Vec::new(),
            named: 0,
            options: options.clone(),
            uploads,
            home: OnceCell::new(),
        };
        for text in imagery {
            match engine.open(text, &options).await? {
                Opened::Sample => registry.add_sample(),
                Opened::Service(service) => registry.add_service(engine, &service)?,
                Opened::Image(_) if text == SAMPLE_BEFORE => {}
                Opened::Image(source) => registry.add_image(source, text),
                Opened::Folder(files) if files.len() > 1 && all_adjoin(&files) => {
                    let name = Path::new(text)
                        .file_name()
                        .map_or(text.into(), |name| name.to_string_lossy());
                    registry.add_image(Arc::new(Mosaic::new(&name, files)?), text);
                }
                Opened::Folder(files) => {
                    for file in files {
                        registry.add_image(file, text);
                    }
                }
            }
        }
        options.layers.check().map_err(Error::refused)?;
        registry.named = registry.fixed.len();
        for service in engine.services() {
            if registry.fixed(&service.name).is_none() {
                // Offline, the outside services are simply not offered.
                registry.add_service(engine, &service).ok();
            }
        }
        if registry.fixed(SAMPLE).is_none() {
            registry.add_sample();
        }
        if registry.fixed(SAMPLE_BEFORE).is_none() {
            let town = earlier_sample_for(&Extent::Whole);
            registry.fixed.push(Fixed::new(
                info::of_image(SAMPLE_BEFORE, town.as_ref()),
                town,
                None,
            ));
        }
        Ok(registry)
    }

    pub fn list(&self) -> Result<Vec<SourceInfo>> {
        let (named, rest) = self.fixed.split_at(self.named);
        let infos = |sources: &[Fixed]| sources.iter().map(Fixed::info).collect::<Vec<_>>();
        Ok([infos(named), self.uploads.list()?, infos(rest)].concat())
    }

    pub fn info(&self, id: &str) -> Result<SourceInfo> {
        match self.fixed(id) {
            Some(fixed) => Ok(fixed.info()),
            None => Ok(self.uploads.find(id)?.info),
        }
    }

    /// Opens a source again if its files have been replaced, and says whether they have.
    pub async fn refresh(&self, engine: &Engine, id: &str) -> Result<bool> {
        let Some(fixed) = self.fixed(id) else { return Ok(false) };
        fixed.refresh(engine, &self.options).await
    }

    /// Refreshes every source. One that no longer opens stays listed, and says why when it is used.
    pub async fn refresh_all(&self, engine: &Engine) {
        futures::future::join_all(
            self.fixed.iter().map(|fixed| fixed.refresh(engine, &self.options)),
        )
        .await;
    }

    /// The source with this id, for a search of `extent`.
    pub async fn source(
        &self,
        engine: &Engine,
        id: &str,
        extent: &Extent,
    ) -> Result<Arc<dyn Source>> {
        match self.fixed(id).map(Fixed::source) {
            Some(source) if source.about().kind == SourceKind::Direct => {
                Err(Error::refused(format!(
                    "{} may only be loaded by a browser. Send a `capture` of it",
                    source.about().name
                )))
            }
            Some(_) if id == SAMPLE && matches!(extent, Extent::Area(_)) => Ok(sample_for(extent)),
            Some(_) if id == SAMPLE_BEFORE && matches!(extent, Extent::Area(_)) => {
                Ok(earlier_sample_for(extent))
            }
            Some(source) => Ok(source),
            None => self.uploads.source(engine, id, &FileChoices::default()).await,
        }
    }

    /// As [`Self::source`], but read with these bands or this layer.
    pub async fn source_with(
        &self,
        engine: &Engine,
        id: &str,
        extent: &Extent,
        choices: &FileChoices,
    ) -> Result<Arc<dyn Source>> {
        match self.fixed(id) {
            _ if *choices == FileChoices::default() => self.source(engine, id, extent).await,
            Some(fixed) => {
                let FileOptions { bands, layers, .. } = file_options(choices)?;
                let usual = self.options.clone();
                let layers = if choices.layer.is_some() { layers } else { usual.layers.clone() };
                let options = FileOptions { bands: bands.or(usual.bands), layers, ..usual };
                let source = fixed.open_with(engine, &options).await?;
                options.layers.check().map_err(Error::refused).map(|()| source)
            }
            None => self.uploads.source(engine, id, choices).await,
        }
    }

    /// The id of the source that the page opens on.
    pub async fn home(&self) -> &str {
        let choose =
            async || match (self.fixed.first().filter(|_| self.named > 0), self.fixed(SHOWCASE)) {
                (Some(first), _) => first.id.clone(),
                (None, Some(showcase))
                    if answers(&showcase.info(), showcase.source().as_ref()).await
                        == Some(true) =>
                {
                    showcase.id.clone()
                }
                _ => SAMPLE.to_owned(),
            };
        self.home.get_or_init(choose).await
    }

    /// Whether it is not an upload, so that another machine could have it too.
    pub fn is_fixed(&self, id: &str) -> bool {
        self.fixed(id).is_some()
    }

    fn fixed(&self, id: &str) -> Option<&Fixed> {
        self.fixed.iter().find(|fixed| fixed.id == id)
    }

    fn add_sample(&mut self) {
        let town = sample_for(&Extent::Whole);
        self.fixed.push(Fixed::new(info::of_image(SAMPLE, town.as_ref()), town, None));
    }

    fn add_image(&mut self, source: Arc<dyn Source>, argument: &str) {
        let name = &source.about().name;
        let id = self.free_id(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        self.fixed.push(Fixed::new(info::of_image(&id, source.as_ref()), source, Some(argument)));
    }

    fn add_service(&mut self, engine: &Engine, service: &Service) -> Result<()> {
        let id = if service.name.is_empty() {
            self.free_id(&service.title)
        } else {
            service.name.clone()
        };
        self.fixed.push(Fixed::new(
            info::of_service(&id, service),
            engine.tiles_of(service)?,
            None,
        ));
        Ok(())
    }

    /// Made from the name, so that stored searches find their source again after a restart.
    fn free_id(&self, name: &str) -> String {
        let plain = slug(name).unwrap_or_else(|| "image".to_owned());
        let candidates = (1..=self.fixed.len() + 2)
            .map(|number| if number == 1 { plain.clone() } else { format!("{plain}-{number}") });
        candidates.into_iter().find(|id| id != SAMPLE && self.fixed(id).is_none()).unwrap_or(plain)
    }
}

fn file_options(choices: &FileChoices) -> Result<FileOptions> {
    Ok(FileOptions {
        bands: choices.bands.map(TryFrom::try_from).transpose().map_err(Error::refused)?,
        layers: LayerChoice::new(choices.layer.clone()),
        ..FileOptions::default()
    })
}

/// Whether a service gives imagery at its first view, without a long wait.
async fn answers(info: &SourceInfo, source: &dyn Source) -> Option<bool> {
    let centre: Point<_> = source.grid().locate(info.home?.centre())?;
    let read = source.read(Rect::around(centre, 64.0, 64.0), (8, 8).into());
    Some(!tokio::time::timeout(Duration::from_secs(3), read).await.ok()?.ok()?.is_blank())
}
