//! Files that users upload, and the captures of their searches. Each has a folder of its own.

use std::{
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use geoloupe_core::{
    api::{Placement, SourceInfo},
    sidecar,
};
use geoloupe_engine::{Error, Result, files::remove_stale, names::new_id};
use geoloupe_imagery::{FileOptions, Source, credited, open_file, placed};
use lru::LruCache;
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::info;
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
        let trial = open(&landing.path().join(file), name, crs.as_deref()).await?;
        let info = info::of_image(&format!("upload-{}", new_id()), trial.as_ref());
        self.settle(
            landing,
            &Upload {
                info: info.clone(),
                file: file.to_owned(),
                crs,
                placement: None,
                is_capture: false,
            },
        )?;
        Ok(info)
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
        self.settle(landing, &Upload { info, file, crs: None, placement, is_capture: true })?;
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
        id: &str,
        placement: Placement,
    ) -> Result<(Upload, Arc<dyn Source>)> {
        let upload = self.find(id)?;
        let file = self.file(&upload).await?;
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
        let file = names.find(|name| !sidecar::is_name(name));
        let file = file.ok_or_else(|| Error::refused("its file is gone"))?;
        let crs = remains["crs"].as_str().map(str::to_owned);
        let name = remains["info"]["name"].as_str().unwrap_or(&file);
        let source = open(&folder.join(&file), name, crs.as_deref()).await?;
        let info = info::of_image(id, source.as_ref());
        let is_capture = id.starts_with(CAPTURE);
        self.store.put_upload(&Upload { info, file, crs, placement: None, is_capture })
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        if !self.store.delete_upload(id)? {
            return Err(unknown(id));
        }
        self.open.lock().pop(id);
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
    pub async fn source(&self, id: &str) -> Result<Arc<dyn Source>> {
        let upload = self.find(id)?;
        let mut source = self.file(&upload).await?;
        if let Some(placement) = upload.placement {
            source = placed(source, placement)?;
        }
        Ok(credited(source, &upload.info.attribution))
    }

    /// The image as it was uploaded, without a placing.
    pub async fn file(&self, upload: &Upload) -> Result<Arc<dyn Source>> {
        let Upload { info, file, crs, .. } = upload;
        let path = self.folder.join(&info.id).join(file);
        let opening = || open(&path, &info.name, crs.as_deref());
        self.slot(&info.id).get_or_try_init(opening).await.cloned()
    }

    fn slot(&self, id: &str) -> Slot {
        self.open.lock().get_or_insert(id.to_owned(), Slot::default).clone()
    }
}

fn unknown(id: &str) -> Error {
    Error::NotFound(format!("there is no source {id}"))
}

async fn open(path: &Path, name: &str, crs: Option<&str>) -> Result<Arc<dyn Source>> {
    let crs = crs.map(str::parse).transpose().map_err(Error::refused)?;
    Ok(open_file(path, &FileOptions { gsd: None, crs, name: Some(name.to_owned()) }).await?)
}

#[cfg(test)]
mod tests {
    use std::{future::pending, pin::pin};

    use futures::poll;

    use super::*;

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
        let (uploads, ids) = two_uploads(folder.path()).await;
        let slot = uploads.slot(&ids[0]);
        let mut opening = pin!(slot.get_or_init(pending));
        let mut reader = pin!(uploads.source(&ids[0]));
        assert!(poll!(&mut opening).is_pending() && poll!(&mut reader).is_pending());
        assert_eq!(uploads.source(&ids[1]).await.unwrap().about().name, "second.png");
        assert!(poll!(&mut reader).is_pending());
    }

    #[tokio::test]
    async fn unknown_ids_do_not_close_an_open_file() {
        let folder = TempDir::new().unwrap();
        let (uploads, ids) = two_uploads(folder.path()).await;
        let upload = uploads.find(&ids[0]).unwrap();
        let open = uploads.file(&upload).await.unwrap();
        for number in 0..=KEPT_OPEN.get() {
            assert!(uploads.source(&format!("upload-{number}")).await.is_err());
        }
        assert!(Arc::ptr_eq(&open, &uploads.file(&upload).await.unwrap()));
    }
}
