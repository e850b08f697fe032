//! The layers that a user names, among all the files of a search.

use std::sync::{Arc, Mutex, PoisonError};

use geoloupe_core::listed;

/// Names of layers. Each file takes those that it has. Clones share what was offered.
#[derive(Clone, Debug, Default)]
pub struct LayerChoice {
    wanted: Vec<String>,
    offered: Arc<Mutex<Vec<FileLayers>>>,
}

/// A file's name, with its layers.
type FileLayers = (String, Vec<String>);

impl LayerChoice {
    /// Names are matched whatever their case.
    pub fn new(wanted: impl IntoIterator<Item = String>) -> Self {
        Self { wanted: wanted.into_iter().collect(), offered: Arc::default() }
    }

    /// Those of a file's layers that were named.
    pub fn choose(&self, file: &str, layers: &[String]) -> Vec<String> {
        self.offered().push((file.to_owned(), layers.to_vec()));
        self.among(layers)
    }

    /// What was chosen in the file whose name ends so.
    pub fn chosen_in(&self, file: &str) -> Vec<String> {
        let offered = self.offered();
        let of_file = offered.iter().rfind(|(name, _)| name.ends_with(file));
        of_file.map(|(_, layers)| self.among(layers)).unwrap_or_default()
    }

    /// Fails if a name fits no layer of the files that have been read.
    pub fn check(&self) -> Result<(), String> {
        let mut all: Vec<_> =
            self.offered().iter().flat_map(|(_, layers)| layers.clone()).collect();
        let Some(unused) =
            self.wanted.iter().find(|wanted| all.iter().all(|layer| !fits(wanted, layer)))
        else {
            return Ok(());
        };
        all.truncate(30);
        Err(if all.is_empty() {
            format!("there is no layer called “{unused}”: no file here has layers")
        } else {
            format!("there is no layer called “{unused}”, only {}", listed(&all, "and"))
        })
    }

    fn among(&self, layers: &[String]) -> Vec<String> {
        layers
            .iter()
            .filter(|layer| self.wanted.iter().any(|wanted| fits(wanted, layer)))
            .cloned()
            .collect()
    }

    fn offered(&self) -> std::sync::MutexGuard<'_, Vec<(String, Vec<String>)>> {
        self.offered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn fits(wanted: &str, layer: &str) -> bool {
    wanted.trim().to_lowercase() == layer.trim().to_lowercase()
}
