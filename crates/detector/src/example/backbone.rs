//! DINOv2: a graph that is embedded, and weights that are not.

use std::{fs, path::PathBuf};

use geoloupe_net::HttpClient;
use rten::{Model, ModelOptions, Value};
use tokio::sync::OnceCell;

use super::tile::SIDE;
use crate::{DINOV2, DetectorError, ModelStore, models::is_genuine, turns::blocking};

/// Its name on Hugging Face.
pub const BACKBONE_NAME: &str = DINOV2.repository;
static GRAPH: &[u8] = include_bytes!("../../graphs/dinov2.onnx");
const WEIGHTS_IN_GRAPH: &str = "safetensors.data";

/// The net that describes patches. It is loaded, and if need be downloaded, on first use.
pub struct Backbone {
    /// The user's own copy.
    given_path: Option<PathBuf>,
    store: ModelStore,
    model: OnceCell<Model>,
}

fn fault(cause: impl std::fmt::Display) -> DetectorError {
    DetectorError::Net { name: BACKBONE_NAME.to_owned(), cause: cause.to_string() }
}

fn by_hand() -> String {
    format!(
        "put {} from huggingface.co/{BACKBONE_NAME} in a folder, and {}",
        DINOV2.files[0].name,
        geoloupe_core::Advice::GiveExampleModel
    )
}

fn unavailable() -> DetectorError {
    DetectorError::Refused(format!(
        "finding by example needs {BACKBONE_NAME} ({} MB), which cannot be downloaded offline. Search by example once while online, or {}",
        DINOV2.bytes() / 1_000_000,
        by_hand()
    ))
}

impl Backbone {
    /// Read from `folder`, or else from Hugging Face's cache.
    pub fn new(folder: Option<PathBuf>, net: HttpClient) -> Self {
        Self::in_store(folder, ModelStore::new(None, net))
    }

    /// Read from `folder`, or else from the store.
    pub fn in_store(folder: Option<PathBuf>, store: ModelStore) -> Self {
        let file =
            |path: PathBuf| if path.is_file() { path } else { path.join(DINOV2.files[0].name) };
        Self { given_path: folder.map(file), store, model: OnceCell::new() }
    }

    /// What its first use would fetch.
    pub fn download_bytes(&self) -> u64 {
        let is_here = self.given_path.is_some() || self.model.initialized();
        if is_here { 0 } else { self.store.missing_bytes(&DINOV2) }
    }

    /// Refuses at once what [`Self::load`] would surely fail at.
    pub fn check(&self) -> Result<(), DetectorError> {
        match &self.given_path {
            Some(path) if !path.is_file() => Err(DetectorError::Refused(format!(
                "{} does not exist: {}",
                path.display(),
                by_hand()
            ))),
            None if self.download_bytes() > 0 && !self.store.can_download(&DINOV2) => {
                Err(unavailable())
            }
            _ => Ok(()),
        }
    }

    /// Tells `progress` the share that is downloaded, if it must be.
    pub async fn load(&self, progress: &(dyn Fn(f64) + Sync)) -> Result<(), DetectorError> {
        let load = async || {
            let weights = self.weights(progress).await?;
            blocking(move || {
                let mut options = ModelOptions::with_all_ops();
                options.external_data(WEIGHTS_IN_GRAPH, weights).prepack_weights(true);
                options.load_static_slice(GRAPH).map_err(fault)
            })
            .await
        };
        self.model.get_or_try_init(load).await.map(drop)
    }

    async fn weights(&self, progress: &(dyn Fn(f64) + Sync)) -> Result<Vec<u8>, DetectorError> {
        self.check()?;
        let file = &DINOV2.files[0];
        let is_given = self.given_path.is_some();
        // A cache that cannot be written only costs another download.
        let is_unwritable =
            self.download_bytes() > 0 && fs::create_dir_all(self.store.folder_of(&DINOV2)).is_err();
        let scratch = is_unwritable.then(tempfile::tempdir).and_then(Result::ok);
        let store = scratch
            .as_ref()
            .map_or(self.store.clone(), |folder| self.store.in_folder(folder.path().into()));
        if !is_given {
            store.download(&DINOV2, progress).await?;
        }
        let path =
            self.given_path.clone().unwrap_or_else(|| store.folder_of(&DINOV2).join(file.name));
        blocking(move || {
            let refusal = |fault| {
                DetectorError::Refused(format!("{} {fault}: {}", path.display(), by_hand()))
            };
            if is_given && !is_genuine(&path, file).unwrap_or(false) {
                return Err(refusal("does not match its checksum".to_owned()));
            }
            fs::read(&path).map_err(|error| refusal(format!("cannot be read ({error})")))
        })
        .await
    }

    /// From red, green and blue planes to each patch's numbers, row by row.
    pub(super) fn describe(&self, planes: Vec<f32>) -> Result<Vec<f32>, DetectorError> {
        let model = self.model.get().ok_or_else(|| fault("it is not loaded"))?;
        let input = Value::from_shape([1, 3, SIDE, SIDE], planes).map_err(fault)?;
        let output = model.run_one(input.into(), None).map_err(fault)?;
        output.into_shape_vec::<f32, 3>().map(|(_, values)| values).map_err(fault)
    }
}
