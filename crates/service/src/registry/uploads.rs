//! Files that users upload, addresses that they paste, and the captures of their searches. Each has a folder of its own.

use std::{
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use geoloupe_core::{
    api::{FileChoices, Placement, SourceInfo},
    sidecar,
};
use geoloupe_engine::{Engine, Error, GivenBy, Opened, Result, files::remove_stale, names::new_id};
use geoloupe_imagery::{
    FileOptions, Listing, Service, Source, credited, open_file, placed, unplaced,
};
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::{file_options, info};
use crate::store::{Store, Upload};

/// An open file may hold overviews in the temporary folder, so only the latest few stay open.
const KEPT_OPEN: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

const CAPTURE: &str = "capture-";
const LANDING: &str = "landing-";
/// A server that is killed during an upload leaves its part behind. Another's may still be arriving.
const LONGEST_UPLOAD: Duration = Duration::from_hours(48);

/// A map's first dozen tiles wait for one opening of their file, and other files do not wait.
type Slot = Arc<OnceCell<Arc<dyn Source>>>;

pub struct Uploads {
    folder: PathBuf,
    store: Arc<Store>,
    open: Mutex<LruCache<String, Slot>>,
}

impl Uploads {
    pub(super) fn new(folder: PathBuf, store: Arc<Store>) -> Self {
        remove_stale(&folder, |name| name.starts_with(LANDING), LONGEST_UPLOAD);
        Self { folder, store, open: Mutex::new(LruCache::new(KEPT_OPEN)) }
    }

    /// A folder to receive files in. It vanishes unless it is kept.
    pub fn landing(&self) -> Result<TempDir> {
        let made = fs::create_dir_all(&self.folder)
            .and_then(|()| TempDir::with_prefix_in(LANDING, &self.folder));
        made.map_err(Error::failed_to("make a folder for the upload"))
    }

    /// Keeps the landed `file` as a source called `name`, if it opens.
    pub async fn keep(
        &self,
        landing: TempDir,
        file: &str,
        name: &str,
        crs: Option<String>,
    ) -> Result<SourceInfo> {
        let choices = FileChoices::default();
        let trial = open(&landing.path().join(file), name, crs.as_deref(), &choices).await?;
        let mut info = info::of_image(&format!("upload-{}", new_id()), trial.as_ref());
        info.name = self.unused_name(name)?;
        self.settle(landing, &Upload { crs, ..Upload::new(info.clone(), file) })?;
        Ok(info)
    }

    /// Keeps the address of a layer or a scene as a source, if it opens.
    pub async fn keep_link(&self, engine: &Engine, link: Listing) -> Result<SourceInfo> {
        let id = format!("link-{}", new_id());
        let mut info = match open_link(engine, &link, &FileChoices::default()).await? {
            (_, Some(service)) => info::of_service(&id, &service),
            (source, None) => info::of_image(&id, source.as_ref()),
        };
        info.name = self.unused_name(&info.name)?;
        self.settle(
            self.landing()?,
            &Upload { link: Some(link), ..Upload::new(info.clone(), "") },
        )?;
        Ok(info)
    }

    /// With a number, if another source has the name.
    fn unused_name(&self, name: &str) -> Result<String> {
        let taken: Vec<_> = self.list()?.into_iter().map(|info| info.name).collect();
        let numbered = (2..taken.len() + 3).map(|number| format!("{name} ({number})"));
        Ok([name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|name| !taken.contains(name))
            .unwrap_or_default())
    }

    /// Reads an upload with other bands from now on. Another layer may lie elsewhere, so that is
    /// refused once it has been searched.
    pub async fn choose(
        &self,
        engine: &Engine,
        id: &str,
        choices: FileChoices,
    ) -> Result<SourceInfo> {
        let old = self.find(id)?;
        if choices.layer != old.choices.layer && !self.store.searches_of(id)?.is_empty() {
            return Err(Error::Conflict(
                "this layer has been searched. Add the file again for another".to_owned(),
            ));
        }
        let mut upload = Upload { choices, ..old };
        let source = Self::as_stored(&upload, self.open_afresh(engine, &upload).await?)?;
        upload.info = SourceInfo { name: upload.info.name, ..info::of_image(id, source.as_ref()) };
        self.store.put_upload(&upload)?;
        Ok(upload.info)
    }

    /// Keeps a capture that is already open, and gives its id.
    pub async fn keep_capture(
        &self,
        bytes: &[u8],
        source: Arc<dyn Source>,
        placement: Option<Placement>,
    ) -> Result<String> {
        let landing = self.landing()?;
        let file = "capture".to_owned();
        tokio::fs::write(landing.path().join(&file), bytes)
            .await
            .map_err(Error::failed_to("keep the capture"))?;
        let info = info::of_image(&format!("{CAPTURE}{}", new_id()), source.as_ref());
        let id = info.id.clone();
        self.settle(landing, &Upload { placement, is_capture: true, ..Upload::new(info, &file) })?;
        Ok(id)
    }

    fn settle(&self, landing: TempDir, upload: &Upload) -> Result<()> {
        fs::rename(landing.keep(), self.folder.join(&upload.info.id))
            .map_err(Error::failed_to("keep the upload"))?;
        self.store.put_upload(upload)
    }

    /// An upload as it would be if it were put where the user says. Nothing is stored yet.
    pub async fn placed_at(
        &self,
        engine: &Engine,
        id: &str,
        placement: Placement,
    ) -> Result<(Upload, Arc<dyn Source>)> {
        let upload = self.find(id)?;
        if upload.info.size.is_none() {
            return Err(Error::refused("a tile service cannot be moved"));
        }
        let file = self.file(engine, &upload).await?;
        let extent = file.grid().extent();
        if let Placement::View { zoom, .. } = placement
            && extent.width.max(extent.height) > 256.0 * zoom.exp2()
        {
            return Err(Error::refused(format!(
                "at zoom {zoom} the image would be larger than the whole world. Streets are seen at a zoom of 16 to 21"
            )));
        }
        let source = credited(placed(file, placement)?, &upload.info.attribution);
        let info = info::of_image(id, source.as_ref());
        Ok((Upload { info, placement: Some(placement), ..upload }, source))
    }

    /// Describes afresh each upload whose row cannot be read. Its placing is dropped, since that
    /// is what made it so.
    pub async fn repair(&self) -> Result<()> {
        for (id, remains) in self.store.damaged_uploads()? {
            match self.salvage(&id, &remains).await {
                Ok(()) => {
                    tracing::warn!(source = id, "a damaged upload was mended. Place it again");
                }
                Err(error) => tracing::warn!(source = id, %error, "a damaged upload is left out"),
            }
        }
        Ok(())
    }

    async fn salvage(&self, id: &str, remains: &Value) -> Result<()> {
        let folder = self.folder.join(id);
        let names = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names = names.filter_map(|entry| entry.file_name().into_string().ok());
        let file = names.find(|name| !sidecar::is_name(name) && !name.starts_with("member-"));
        let file = file.ok_or_else(|| Error::refused("its file is gone"))?;
        let crs = remains["crs"].as_str().map(str::to_owned);
        let name = remains["info"]["name"].as_str().unwrap_or(&file);
        let source =
            open(&folder.join(&file), name, crs.as_deref(), &FileChoices::default()).await?;
        let info = info::of_image(id, source.as_ref());
        let is_capture = id.starts_with(CAPTURE);
        self.store.put_upload(&Upload { crs, is_capture, ..Upload::new(info, &file) })
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        if !self.store.delete_upload(id)? {
            return Err(unknown(id));
        }
        fs::remove_dir_all(self.folder.join(id)).map_err(Error::failed_to("remove the upload"))
    }

    /// Removes a capture once no search needs it.
    pub fn release(&self, id: &str) -> Result<()> {
        let is_capture = matches!(self.store.upload(id), Ok(Some(Upload { is_capture: true, .. })));
        if is_capture && self.store.searches_of(id)?.is_empty() { self.remove(id) } else { Ok(()) }
    }

    pub(super) fn list(&self) -> Result<Vec<SourceInfo>> {
        Ok(self
            .store
            .uploads()?
            .into_iter()
            .filter(|upload| !upload.is_capture)
            .map(|upload| upload.info)
            .collect())
    }

    pub fn find(&self, id: &str) -> Result<Upload> {
        self.store.upload(id)?.ok_or_else(|| unknown(id))
    }

    /// Its placing is read each time, since another server on the folder may have changed it.
    pub async fn source(
        &self,
        engine: &Engine,
        id: &str,
        choices: &FileChoices,
    ) -> Result<Arc<dyn Source>> {
        let mut upload = self.find(id)?;
        upload.choices.bands = choices.bands.or(upload.choices.bands);
        upload.choices.layer = choices.layer.clone().or(upload.choices.layer);
        Self::as_stored(&upload, self.file(engine, &upload).await?)
    }

    fn as_stored(upload: &Upload, file: Arc<dyn Source>) -> Result<Arc<dyn Source>> {
        let source = match upload.placement {
            Some(placement) => placed(file, placement)?,
            // Its searches are in pixels, although a later version may know how to place it.
            None if upload.info.bbox.is_none()
                && upload.link.is_none()
                && file.grid().is_placed() =>
            {
                unplaced(file, upload.info.metres_per_pixel)
            }
            None => file,
        };
        Ok(credited(source, &upload.info.attribution))
    }

    /// The image as it was uploaded, without a placing.
    pub async fn file(&self, engine: &Engine, upload: &Upload) -> Result<Arc<dyn Source>> {
        self.slot(upload).get_or_try_init(|| self.open_afresh(engine, upload)).await.cloned()
    }

    async fn open_afresh(&self, engine: &Engine, upload: &Upload) -> Result<Arc<dyn Source>> {
        let Upload { info, file, crs, choices, link, .. } = upload;
        match link {
            Some(link) => Ok(open_link(engine, link, choices).await?.0),
            None => {
                open(&self.folder.join(&info.id).join(file), &info.name, crs.as_deref(), choices)
                    .await
            }
        }
    }

    fn slot(&self, upload: &Upload) -> Slot {
        let key = format!("{} {:?}", upload.info.id, upload.choices);
        self.open.lock().get_or_insert(key, Slot::default).clone()
    }
}

fn unknown(id: &str) -> Error {
    Error::NotFound(format!("there is no source {id}"))
}

async fn open(
    path: &Path,
    name: &str,
    crs: Option<&str>,
    choices: &FileChoices,
) -> Result<Arc<dyn Source>> {
    let crs = crs.map(str::parse).transpose().map_err(Error::refused)?;
    let options =
        FileOptions { crs, name: Some(name.to_owned()), is_upload: true, ..file_options(choices)? };
    let source = open_file(path, &options).await?;
    options.layers.check().map_err(Error::refused)?;
    Ok(source)
}

/// The hosts are judged at each opening, since the operator's rules may have changed.
async fn open_link(
    engine: &Engine,
    link: &Listing,
    choices: &FileChoices,
) -> Result<(Arc<dyn Source>, Option<Box<Service>>)> {
    let rules = engine.confinement(&link.offer.address, GivenBy::Visitor);
    let options = file_options(choices)?;
    let opened = engine.open_listing(link, rules, &options).await?;
    options.layers.check().map_err(Error::refused)?;
    match opened {
        Opened::Image(source) => Ok((source, None)),
        Opened::Service(service) if choices.bands.is_none() => {
            Ok((engine.tiles_of(&service)?, Some(service)))
        }
        _ => Err(Error::refused("a tile service has no bands to choose")),
    }
}

#[cfg(test)]
mod tests {
    use std::{future::pending, pin::pin};

    use futures::poll;

    use super::*;

    static AS_IT_IS: FileChoices = FileChoices { bands: None, layer: None };

    fn engine(folder: &Path) -> Engine {
        let config = geoloupe_engine::Config {
            offline: true,
            data_dir: folder.into(),
            ..Default::default()
        };
        Engine::new(config).unwrap()
    }

    async fn two_uploads(folder: &Path) -> (Uploads, Vec<String>) {
        let uploads = Uploads::new(folder.join("uploads"), Arc::new(Store::open(folder).unwrap()));
        let mut ids = Vec::new();
        for name in ["first.png", "second.png"] {
            let landing = uploads.landing().unwrap();
            image::RgbImage::new(64, 64).save(landing.path().join(name)).unwrap();
            ids.push(uploads.keep(landing, name, name, None).await.unwrap().id);
        }
        (uploads, ids)
    }

    #[tokio::test]
    async fn a_file_that_is_opening_holds_up_only_its_own_readers() {
        let folder = TempDir::new().unwrap();
        let engine = engine(folder.path());
        let (uploads, ids) = two_uploads(folder.path()).await;
        let slot = uploads.slot(&uploads.find(&ids[0]).unwrap());
        let mut opening = pin!(slot.get_or_init(pending));
        let mut reader = pin!(uploads.source(&engine, &ids[0], &AS_IT_IS));
        assert!(poll!(&mut opening).is_pending() && poll!(&mut reader).is_pending());
        assert_eq!(
            uploads.source(&engine, &ids[1], &AS_IT_IS).await.unwrap().about().name,
            "second.png"
        );
        assert!(poll!(&mut reader).is_pending());
    }

    #[tokio::test]
    async fn unknown_ids_do_not_close_an_open_file() {
        let folder = TempDir::new().unwrap();
        let engine = engine(folder.path());
        let (uploads, ids) = two_uploads(folder.path()).await;
        let upload = uploads.find(&ids[0]).unwrap();
        let open = uploads.file(&engine, &upload).await.unwrap();
        for number in 0..=KEPT_OPEN.get() {
            assert!(uploads.source(&engine, &format!("upload-{number}"), &AS_IT_IS).await.is_err());
        }
        assert!(Arc::ptr_eq(&open, &uploads.file(&engine, &upload).await.unwrap()));
    }
}
