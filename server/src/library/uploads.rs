//! Files that users upload, and the captures of their searches. Each has a folder of its own.

use std::{
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use geoloupe_core::api::{Placement, SourceInfo};
use geoloupe_imagery::{FileOptions, Source, open_file, placed};
use lru::LruCache;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::sync::Mutex;

use super::info;
use crate::{
    error::{Error, Result},
    files::remove_stale,
    names::new_id,
    store::Store,
};

/// An open file may hold overviews in the temporary folder, so only the latest few stay open.
const KEPT_OPEN: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

const LANDING: &str = "landing-";
/// A server that is killed during an upload leaves its part behind. Another's may still be arriving.
const LONGEST_UPLOAD: Duration = Duration::from_hours(48);

#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub info: SourceInfo,
    /// The image's name in the folder.
    file: String,
    crs: Option<String>,
    placement: Option<Placement>,
    /// A capture belongs to its searches, and is not offered as a source.
    is_capture: bool,
}

pub struct Uploads {
    folder: PathBuf,
    store: Arc<Store>,
    open: Mutex<LruCache<String, Arc<dyn Source>>>,
}

impl Uploads {
    pub(super) fn new(folder: PathBuf, store: Arc<Store>) -> Self {
        remove_stale(&folder, LANDING, LONGEST_UPLOAD);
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
        let (landing, file) = (self.landing()?, "capture".to_owned());
        tokio::fs::write(landing.path().join(&file), bytes)
            .await
            .map_err(Error::failed_to("keep the capture"))?;
        let info = info::of_image(&format!("capture-{}", new_id()), source.as_ref());
        let id = info.id.clone();
        self.settle(landing, &Upload { info, file, crs: None, placement, is_capture: true })?;
        Ok(id)
    }

    fn settle(&self, landing: TempDir, upload: &Upload) -> Result<()> {
        fs::rename(landing.keep(), self.folder.join(&upload.info.id))
            .map_err(Error::failed_to("keep the upload"))?;
        self.store.put_upload(upload)
    }

    /// Puts a plain image where the user says. Its earlier searches keep their pixel boxes.
    pub async fn place(&self, id: &str, placement: Placement) -> Result<SourceInfo> {
        let source = placed(self.source(id).await?, placement)?;
        let upload = Upload {
            info: info::of_image(id, source.as_ref()),
            placement: Some(placement),
            ..self.find(id)?
        };
        self.store.put_upload(&upload)?;
        self.open.lock().await.put(id.to_owned(), source);
        Ok(upload.info)
    }

    pub async fn remove(&self, id: &str) -> Result<()> {
        let upload = self.find(id)?;
        self.store.delete_upload(id)?;
        self.open.lock().await.pop(id);
        fs::remove_dir_all(self.folder.join(upload.info.id))
            .map_err(Error::failed_to("remove the upload"))
    }

    /// Removes a capture once no search needs it.
    pub async fn release(&self, id: &str) -> Result<()> {
        let is_capture = self.store.upload(id)?.is_some_and(|upload| upload.is_capture);
        if is_capture && !self.store.is_searched(id)? { self.remove(id).await } else { Ok(()) }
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

    pub(super) fn find(&self, id: &str) -> Result<Upload> {
        self.store.upload(id)?.ok_or_else(|| {
            Error::NotFound(format!(
                "there is no source {id}. GET /api/sources lists those that there are"
            ))
        })
    }

    pub(super) async fn source(&self, id: &str) -> Result<Arc<dyn Source>> {
        // Held while opening, so that a map's first dozen tiles do not each decode the file.
        let mut kept = self.open.lock().await;
        if let Some(source) = kept.get(id) {
            return Ok(source.clone());
        }
        let Upload { info, file, crs, placement, .. } = self.find(id)?;
        let mut source =
            open(&self.folder.join(&info.id).join(file), &info.name, crs.as_deref()).await?;
        if let Some(placement) = placement {
            source = placed(source, placement)?;
        }
        let source = geoloupe_imagery::credited(source, &info.attribution);
        kept.put(info.id, source.clone());
        Ok(source)
    }
}

async fn open(path: &Path, name: &str, crs: Option<&str>) -> Result<Arc<dyn Source>> {
    let crs = crs.map(str::parse).transpose().map_err(Error::refused)?;
    Ok(open_file(path, &FileOptions { gsd: None, crs, name: Some(name.to_owned()) }).await?)
}
