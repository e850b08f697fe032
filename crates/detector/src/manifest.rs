//! What each net finds, and how to read its outputs. `docs/detector.md` describes the format.

use geoloupe_core::category_name;
use geoloupe_geodata::decode_text;
use serde::Deserialize;

use crate::DetectorError;

#[derive(Deserialize)]
pub(crate) struct Manifest {
    pub(crate) nets: Vec<NetSpec>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct NetSpec {
    pub(crate) file: String,
    /// The resolution that it was trained at.
    pub(crate) gsd_m: f64,
    pub(crate) heads: Vec<Head>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Head {
    pub(crate) category: String,
    /// The net's first, if not named.
    pub(crate) output: Option<String>,
    pub(crate) kind: Kind,
    /// The confidence from which an object counts.
    #[serde(default = "half")]
    pub(crate) threshold: f32,
    /// The probability from which a pixel belongs to a mask.
    #[serde(default = "half")]
    pub(crate) mask_threshold: f32,
    #[serde(default)]
    pub(crate) min_area_m2: f64,
    /// How far a mask's box reaches past its outline.
    #[serde(default)]
    pub(crate) box_margin_m: f64,
    /// The coarsest imagery that it may be run on.
    pub(crate) max_gsd_m: Option<f64>,
    /// Other words for the category.
    #[serde(default)]
    pub(crate) synonyms: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Mask,
    Centres,
}

fn half() -> f32 {
    0.5
}

impl Manifest {
    pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Self, DetectorError> {
        let refuse = |cause: String| DetectorError::Manifest { name: name.to_owned(), cause };
        let mut manifest: Self =
            serde_json::from_str(&decode_text(bytes)).map_err(|error| refuse(error.to_string()))?;
        if manifest.nets.is_empty() || manifest.nets.iter().any(|net| net.heads.is_empty()) {
            return Err(refuse(
                "it needs at least one net, and each net at least one head".to_owned(),
            ));
        }
        for net in &mut manifest.nets {
            if !(0.005..=1000.0).contains(&net.gsd_m) {
                return Err(refuse(format!(
                    "gsd_m is {}; give metres per pixel, from 0.005 to 1000",
                    net.gsd_m
                )));
            }
            for head in &mut net.heads {
                head.category = category_name(&head.category);
                if [head.threshold, head.mask_threshold]
                    .iter()
                    .any(|value| *value <= 0.0 || *value > 1.0)
                {
                    return Err(refuse(format!(
                        "the thresholds of {} must be above 0 and at most 1",
                        head.category
                    )));
                }
            }
        }
        Ok(manifest)
    }
}
