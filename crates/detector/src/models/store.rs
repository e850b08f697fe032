//! Where the downloaded nets are kept.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering},
};

use geoloupe_core::api::{ModelInfo, Remedy};
use geoloupe_net::HttpClient;
use geoloupe_search::Refusal;
use url::Url;

use super::{
    PublishedFile, PublishedModel,
    download::{download, is_genuine},
    hub,
};
use crate::{DetectorError, turns::blocking};

/// A folder of the user's, or else Hugging Face's cache.
#[derive(Clone)]
pub struct ModelStore {
    folder: Option<PathBuf>,
    net: HttpClient,
}

impl ModelStore {
    /// In `folder`, each net has a subfolder of its short name.
    pub fn new(folder: Option<PathBuf>, net: HttpClient) -> Self {
        Self { folder, net }
    }

    /// The same hub, with the nets kept in another folder.
    pub(crate) fn in_folder(&self, folder: PathBuf) -> Self {
        Self::new(Some(folder), self.net.clone())
    }

    /// The folder that a net's files are in, or would be.
    pub fn folder_of(&self, model: &PublishedModel) -> PathBuf {
        (self.folder.as_ref()).map_or_else(
            || hub::snapshot(model, &hub::environment),
            |folder| folder.join(model.name),
        )
    }

    /// What must still be fetched before a net can be used.
    pub fn missing_bytes(&self, model: &PublishedModel) -> u64 {
        let folder = self.folder_of(model);
        let missing = model.files.iter().filter(|file| !folder.join(file.name).is_file());
        missing.map(|file| file.bytes).sum()
    }

    /// How a net stands.
    pub fn info(&self, model: &PublishedModel) -> ModelInfo {
        ModelInfo {
            name: model.name.to_owned(),
            repository: model.repository.to_owned(),
            purpose: model.purpose.to_owned(),
            licence: model.licence.to_owned(),
            megabytes: (model.bytes() as f64 / 1e6).round() as u64,
            is_downloaded: self.missing_bytes(model) == 0,
            can_download: self.can_download(model),
            ..ModelInfo::default()
        }
    }

    /// Whether the hub may be reached.
    pub fn can_download(&self, model: &PublishedModel) -> bool {
        self.url(model, &model.files[0]).is_some()
    }

    fn url(&self, model: &PublishedModel, file: &PublishedFile) -> Option<Url> {
        hub::url(model, file, &hub::environment).filter(|url| self.net.check(url).is_ok())
    }

    /// Refuses what `need`s nets that are not here. `remedy` is their download.
    pub fn require(&self, need: &str, remedy: Remedy) -> Result<(), Refusal> {
        let models = || remedy.models().iter().filter_map(|name| PublishedModel::named(name));
        let megabytes = models().map(|model| self.missing_bytes(model)).sum::<u64>() as f64 / 1e6;
        if megabytes == 0.0 {
            return Ok(());
        }
        let is_online = models().all(|model| self.can_download(model));
        let offline = if is_online { "" } else { ", which cannot be made offline" };
        let cause = format!("{need} needs a download of {megabytes:.0} MB{offline}");
        Err(Refusal { remedies: vec![remedy], ..Refusal::new(cause) })
    }

    /// Fetches the files that are missing or damaged. Tells `progress` each further hundredth.
    pub async fn download(
        &self,
        model: &'static PublishedModel,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(), DetectorError> {
        let name = model.repository;
        let told = AtomicU64::new(u64::MAX);
        let mut done = 0;
        for file in model.files {
            let path = self.folder_of(model).join(file.name);
            if self.checked(model, file).await.is_err() {
                let url = self.url(model, file).ok_or_else(|| {
                    DetectorError::Refused(format!(
                        "{name} cannot be downloaded offline. Download it on another machine with `geoloupe models download --models-dir DIR`, and give that folder here"
                    ))
                })?;
                let report = |length: u64| {
                    let percent = (done + length) * 100 / model.bytes();
                    if told.swap(percent, Ordering::Relaxed) != percent {
                        progress(percent as f64 / 100.0);
                    }
                };
                download(&self.net, &url, file, &path, &report).await.map_err(|cause| {
                    DetectorError::Failed(format!(
                        "cannot download {name}: {cause}. Try again, and it goes on where it stopped"
                    ))
                })?;
            }
            done += file.bytes;
        }
        Ok(())
    }

    /// The path of a file whose checksum is right.
    pub(crate) async fn checked(
        &self,
        model: &'static PublishedModel,
        file: &'static PublishedFile,
    ) -> Result<PathBuf, DetectorError> {
        let path = self.folder_of(model).join(file.name);
        blocking(move || {
            let fault = match is_genuine(&path, file) {
                Ok(true) => return Ok(path),
                Ok(false) => "does not match its checksum".to_owned(),
                Err(error) => format!("cannot be read: {error}"),
            };
            Err(DetectorError::Refused(format!(
                "{} {fault}. Fetch it again with `geoloupe models download {}`",
                path.display(),
                model.name
            )))
        })
        .await
    }
}
