//! DINOv2: a graph that is embedded, and weights that are not.

use std::{fs, path::PathBuf};

use geoloupe_net::HttpClient;
use rten::{Model, ModelOptions, Value};
use tokio::sync::OnceCell;

use super::{hub, tile::SIDE};
use crate::{DetectorError, turns::blocking};

/// Its name on Hugging Face.
pub const BACKBONE_NAME: &str = "facebook/dinov2-small";
/// `training/geoloupe_training/example_graph.py` writes it.
static GRAPH: &[u8] = include_bytes!("dinov2.onnx");
const WEIGHTS_IN_GRAPH: &str = "safetensors.data";

/// The net that describes patches. It is loaded, and if need be downloaded, on first use.
pub struct Backbone {
    /// The user's own copy.
    given_path: Option<PathBuf>,
    net: HttpClient,
    model: OnceCell<Model>,
}

fn fault(cause: impl std::fmt::Display) -> DetectorError {
    DetectorError::Net { name: BACKBONE_NAME.to_owned(), cause: cause.to_string() }
}

fn by_hand() -> String {
    format!(
        "put {} from huggingface.co/{BACKBONE_NAME} in a folder, and give --example-model FOLDER",
        hub::FILE
    )
}

fn unavailable() -> DetectorError {
    DetectorError::Refused(format!(
        "finding by example needs {BACKBONE_NAME} ({} MB), which cannot be downloaded offline. Search by example once while online, or {}",
        hub::BYTES / 1_000_000,
        by_hand()
    ))
}

impl Backbone {
    /// Read from `folder`, or else from Hugging Face's cache.
    pub fn new(folder: Option<PathBuf>, net: HttpClient) -> Self {
        let given_path =
            folder.map(|path| if path.is_file() { path } else { path.join(hub::FILE) });
        Self { given_path, net, model: OnceCell::new() }
    }

    /// What its first use would fetch.
    pub fn download_bytes(&self) -> u64 {
        let is_here =
            self.given_path.is_some() || self.model.initialized() || hub::cached_path().is_file();
        if is_here { 0 } else { hub::BYTES }
    }

    /// Refuses at once what [`Self::load`] would surely fail at.
    pub fn check(&self) -> Result<(), DetectorError> {
        match &self.given_path {
            Some(path) if !path.is_file() => Err(DetectorError::Refused(format!(
                "{} does not exist: {}",
                path.display(),
                by_hand()
            ))),
            None if self.download_bytes() > 0 && hub::url(&self.net).is_none() => {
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
        let path = self.given_path.clone().unwrap_or_else(hub::cached_path);
        let read = move || {
            let has_length = path.metadata().is_ok_and(|metadata| metadata.len() == hub::BYTES);
            Ok(has_length
                .then(|| fs::read(path).ok())
                .flatten()
                .filter(|bytes| hub::is_genuine(bytes)))
        };
        match (blocking(read).await?, &self.given_path) {
            (Some(bytes), _) => return Ok(bytes),
            (None, Some(path)) => {
                let path = path.display();
                return Err(DetectorError::Refused(format!(
                    "{path} does not match its checksum: {}",
                    by_hand()
                )));
            }
            (None, None) => {}
        }
        let url = hub::url(&self.net).ok_or_else(unavailable)?;
        let bytes = hub::download(&self.net, &url, progress).await.map_err(|cause| {
            DetectorError::Failed(format!(
                "cannot download {BACKBONE_NAME}: {cause}. Try again, or {}",
                by_hand()
            ))
        })?;
        // A cache that cannot be written only costs another download.
        blocking(move || Ok((hub::keep(&bytes), bytes).1)).await
    }

    /// From red, green and blue planes to each patch's numbers, row by row.
    pub(super) fn describe(&self, planes: Vec<f32>) -> Result<Vec<f32>, DetectorError> {
        let model = self.model.get().ok_or_else(|| fault("it is not loaded"))?;
        let input = Value::from_shape([1, 3, SIDE, SIDE], planes).map_err(fault)?;
        let output = model.run_one(input.into(), None).map_err(fault)?;
        output.into_shape_vec::<f32, 3>().map(|(_, values)| values).map_err(fault)
    }
}
