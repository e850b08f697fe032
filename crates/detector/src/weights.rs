use std::{
    collections::HashSet,
    fs,
    path::Path,
    sync::{Arc, OnceLock},
};

use geoloupe_imagery::digest;

use crate::{
    DetectorError,
    manifest::{Head, Manifest},
    net::{Embedded, Graph, Network},
};

static EMBEDDED: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/weights.rs"));

/// A set of nets. Each is loaded when it is first needed.
#[derive(Clone)]
pub struct Weights {
    pub(crate) nets: Vec<Arc<Network>>,
    digest: OnceLock<String>,
}

impl Weights {
    /// Those that come with the program.
    pub fn embedded() -> Result<Self, DetectorError> {
        let file = |name: &str| {
            let missing = || DetectorError::Open {
                name: name.to_owned(),
                cause: "it was not embedded".to_owned(),
            };
            EMBEDDED.iter().find(|file| file.name == name).ok_or_else(missing)
        };
        let nets = Manifest::parse("manifest.json", file("manifest.json")?.bytes)?.nets.into_iter();
        let graph_of = |name: &str| file(name).map(Graph::Embedded);
        let nets = nets.map(|spec| Network::new(spec, &graph_of).map(Arc::new));
        Ok(Self { nets: nets.collect::<Result<_, _>>()?, digest: OnceLock::new() })
    }

    /// A user's own, from a manifest or from an ONNX file with a `.json` manifest beside it.
    /// Each net is tried once, so that a mistake shows before the search.
    pub fn open(path: &Path) -> Result<Self, DetectorError> {
        let is_onnx =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx"));
        let manifest = if is_onnx { path.with_extension("json") } else { path.to_owned() };
        let name = manifest.display().to_string();
        let unreadable = |error: std::io::Error| DetectorError::Manifest {
            name: name.clone(),
            cause: error.to_string(),
        };
        let mut nets = Vec::new();
        for spec in Manifest::parse(&name, &fs::read(&manifest).map_err(unreadable)?)?.nets {
            let net = Network::new(spec, &|file| Ok(Graph::File(manifest.with_file_name(file))))?;
            net.check()?;
            nets.push(Arc::new(net));
        }
        Ok(Self { nets, digest: OnceLock::new() })
    }

    /// What they can find.
    pub fn categories(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let categories = self.heads().map(|head| &head.category);
        categories.filter(|category| seen.insert(*category)).cloned().collect()
    }

    /// Differs if any net or threshold does.
    pub fn digest(&self) -> String {
        self.digest.get_or_init(|| digest(self.nets.iter().map(|net| net.digest()))).clone()
    }

    /// Whether one of its nets finds this category.
    pub fn finds(&self, category: &str) -> bool {
        self.heads().any(|head| head.category == category)
    }

    /// The names of all known things, with those that its manifest adds.
    pub fn vocabulary(&self) -> geoloupe_core::query::Vocabulary {
        crate::query::vocabulary_of(&self.heads().collect::<Vec<_>>())
    }

    pub(crate) fn heads(&self) -> impl Iterator<Item = &Head> {
        self.nets.iter().flat_map(|net| &net.spec.heads)
    }
}
