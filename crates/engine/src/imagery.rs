//! What a SOURCE argument means: a file, a folder, a URL or a name.

use std::{path::Path, sync::Arc};

use geoloupe_core::{Advice, LonLat, api::SourceKind, listed};
use geoloupe_imagery::{
    Catalogue, FileOptions, Mosaic, Service, Source, TileSource, Town, open_file, open_folder,
};
use geoloupe_search::Extent;

use crate::{
    Engine,
    error::{Error, Result},
    files::read_if_present,
};

/// The name of the drawn town, as a source.
pub const SAMPLE: &str = "sample";
/// The name of the same town on an earlier date.
pub const SAMPLE_BEFORE: &str = "sample-before";

/// What a source's name or path turned out to be.
pub enum Opened {
    /// The drawn town.
    Sample,
    /// A tile service.
    Service(Box<Service>),
    /// One file, local or remote.
    Image(Arc<dyn Source>),
    /// The images in a folder.
    Folder(Vec<Arc<dyn Source>>),
}

pub(crate) fn catalogue(data_dir: &Path) -> Result<Catalogue> {
    let built_in = Catalogue::built_in()?;
    let user_file = data_dir.join("catalogue.toml");
    Ok(match read_if_present(&user_file)? {
        Some(bytes) => built_in.extended(&user_file.display().to_string(), &bytes)?,
        None => built_in,
    })
}

/// The sample town stands at home, or in the middle of an area that lies elsewhere.
pub fn sample_for(extent: &Extent) -> Arc<dyn Source> {
    Arc::new(town_for(extent))
}

/// The same town, some years earlier.
pub fn earlier_sample_for(extent: &Extent) -> Arc<dyn Source> {
    Arc::new(town_for(extent).earlier())
}

fn town_for(extent: &Extent) -> Town {
    let home = Town::at(Town::HOME);
    let elsewhere = |area: &geoloupe_geodata::Area| -> Option<LonLat> {
        home.grid()
            .bbox()?
            .intersection(area.bbox())
            .is_none()
            .then(|| area.bbox().centre().wrapped())
    };
    let centre = if let Extent::Area(area) = extent { elsewhere(area) } else { None };
    centre.map_or(home, Town::at)
}

impl Engine {
    /// Opens a file, a folder, the URL of a file or a service, a tile template, or a name from the catalogue.
    pub async fn open(&self, text: &str, options: &FileOptions) -> Result<Opened> {
        let path = Path::new(text);
        let named = self.catalogue.services.iter().find(|service| service.name == text);
        if text == SAMPLE {
            Ok(Opened::Sample)
        } else if text == SAMPLE_BEFORE && !path.exists() {
            Ok(Opened::Image(earlier_sample_for(
                &options.near.map_or(Extent::Whole, |near| Extent::Area(near.into())),
            )))
        } else if let (Some(service), false) = (named, path.is_file()) {
            turned_on(service).map(|service| Opened::Service(Box::new(service)))
        } else if text.contains("://")
            && (text.contains('{') || text.to_lowercase().contains("%7b"))
        {
            Ok(Opened::Service(Box::new(Service::from_template(text)?)))
        } else if text.contains("://") || (self.scene_catalogue(text).is_some() && !path.exists()) {
            self.open_address(text, options).await
        } else if path.is_dir() {
            Ok(Opened::Folder(open_folder(path, options).await?))
        } else if path.exists() || text.contains(['/', '\\', '.']) {
            Ok(Opened::Image(open_file(path, options).await?))
        } else {
            let names = self.catalogue.services.iter().map(|service| service.name.clone());
            let names: Vec<_> = [SAMPLE.to_owned()].into_iter().chain(names).collect();
            Err(Error::refused(format!(
                "{text} is not a file or a folder, nor one of the named sources: {}",
                listed(&names, "or")
            )))
        }
    }

    /// Opens `text` as [`Self::open`] does, and makes one source of it for a search of `extent`.
    pub async fn source(
        &self,
        text: &str,
        options: &FileOptions,
        extent: &Extent,
    ) -> Result<Arc<dyn Source>> {
        let near = if let Extent::Area(area) = extent { Some(area.bbox()) } else { None };
        let opened = self.open(text, &FileOptions { near, ..options.clone() }).await?;
        if options.bands.is_some() && matches!(opened, Opened::Sample | Opened::Service(_)) {
            return Err(Error::refused(
                "only a file has bands to choose. This imagery comes as red, green and blue",
            ));
        }
        match opened {
            Opened::Sample => Ok(sample_for(extent)),
            Opened::Image(source) => Ok(source),
            Opened::Service(service) if service.kind == SourceKind::Direct => {
                Err(Error::refused(format!(
                    "{} may only be loaded by a browser. Search it on the page, with `geoloupe serve`",
                    service.title
                )))
            }
            Opened::Service(_) if matches!(extent, Extent::Whole) => {
                Err(Error::refused(format!("a tile service needs an area: {}", Advice::GiveArea)))
            }
            Opened::Service(service) => self.tiles_of(&service),
            Opened::Folder(files) => joined(text, files, extent),
        }
    }

    /// Each source that a command or a server could have made of `text`, for one called `name`.
    pub async fn readings_of(
        &self,
        text: &str,
        options: &FileOptions,
        extent: &Extent,
        name: &str,
    ) -> Result<Vec<Arc<dyn Source>>> {
        Ok(match self.open(text, options).await? {
            Opened::Sample => vec![sample_for(extent)],
            Opened::Image(source) => vec![source],
            Opened::Service(service) => vec![self.tiles_of(&service)?],
            Opened::Folder(files) => {
                let mosaics =
                    [extent, &Extent::Whole].map(|extent| joined(text, files.clone(), extent));
                let named = files.into_iter().filter(|file| file.about().name == name);
                named.chain(mosaics.into_iter().flatten()).collect()
            }
        })
    }

    /// Refuses a service that `--offline` puts out of reach.
    pub fn tiles_of(&self, service: &Service) -> Result<Arc<dyn Source>> {
        let confined = service.confinement.clone().map(|rules| self.net.confined(rules));
        confined
            .as_ref()
            .unwrap_or(&self.net)
            .check(&service.first_url()?)
            .map_err(Error::refused)?;
        Ok(Arc::new(TileSource::new(service, self.net.clone(), Some(self.cache.clone()))?))
    }

    /// The catalogue's services that are turned on.
    pub fn services(&self) -> impl Iterator<Item = Service> {
        self.catalogue.services.iter().filter_map(|service| turned_on(service).ok())
    }
}

/// A folder's files as one source.
fn joined(name: &str, mut files: Vec<Arc<dyn Source>>, extent: &Extent) -> Result<Arc<dyn Source>> {
    // Files elsewhere may be in a projection that does not reach the area.
    let is_near = |file: &Arc<dyn Source>| match (extent, file.grid().bbox()) {
        (Extent::Area(area), Some(covered)) => covered.intersection(area.bbox()).is_some(),
        _ => true,
    };
    if files.iter().any(is_near) {
        files.retain(is_near);
    }
    match &files[..] {
        [only] if !only.grid().is_placed() => Ok(only.clone()),
        _ => Ok(Arc::new(Mosaic::new(name, files)?)),
    }
}

fn turned_on(service: &Service) -> Result<Service> {
    service.with_key(|name| std::env::var(name).ok()).ok_or_else(|| {
        let variable = service.key_variable.as_deref().unwrap_or_default();
        let terms = service.terms.as_deref().unwrap_or_default();
        Error::refused(
            format!("{} is off until {variable} holds your own key. {terms}", service.title)
                .trim_end()
                .trim_end_matches('.'),
        )
    })
}
