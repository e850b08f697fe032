//! What each net finds, and how to read its outputs. `docs/detector.md` describes the format.

use geoloupe_core::category_name;
use geoloupe_geodata::decode_text;
use serde::Deserialize;

use crate::DetectorError;

/// Past this, size says no more about whether a find is right.
const LARGEST_FITTED_M2: f64 = 100.0;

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
    pub(crate) screen: Option<Screen>,
    /// The file of another net with the same input and outputs. The mean of the two is decoded.
    pub(crate) partner: Option<String>,
}

/// A faster net with the same input, whose mask says where to run the slower one.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Screen {
    file: String,
    /// The probability from which a pixel passes.
    threshold: f32,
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
    pub(crate) split: Option<Split>,
    /// How far a mask's box reaches past its outline.
    #[serde(default)]
    pub(crate) box_margin_m: f64,
    /// The coarsest imagery that it may be run on.
    pub(crate) max_gsd_m: Option<f64>,
    /// The F1 that was measured at each resolution, finest first, as `[gsd_m, f1]`.
    #[serde(default)]
    pub(crate) f1_by_gsd: Vec<[f64; 2]>,
    /// From the net's score to a confidence. Without it they are the same.
    pub(crate) calibration: Option<Calibration>,
    /// Whether outlines are redrawn with straight walls and right angles.
    #[serde(default)]
    pub(crate) squared: bool,
    /// Other words for the category.
    #[serde(default)]
    pub(crate) synonyms: Vec<String>,
}

/// An object in a mask is divided between its surest parts, if several are large.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Split {
    /// The probability from which a pixel belongs to such a part.
    pub(crate) threshold: f32,
    pub(crate) min_area_m2: f64,
}

/// A logistic fit of how often a find is right.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Calibration {
    /// Times the score's logit.
    score: f64,
    /// Times the logarithm of the outline's area in m², or else the box's.
    #[serde(default)]
    area: f64,
    bias: f64,
}

impl Calibration {
    pub(crate) fn confidence(self, score: f64, area_m2: f64) -> f64 {
        let size = area_m2.clamp(1.0, LARGEST_FITTED_M2).ln();
        logistic(self.score * logit(score) + self.area * size + self.bias)
    }

    /// The score that gives the smallest find this confidence.
    pub(crate) fn score_for(self, confidence: f64) -> f64 {
        logistic((logit(confidence) - self.bias) / self.score)
    }
}

fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(0.001, 0.999);
    (probability / (1.0 - probability)).ln()
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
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

impl NetSpec {
    /// Its screen, as a net of its own.
    pub(crate) fn of_screen(&self) -> Option<Self> {
        let Screen { file, threshold } = self.screen.clone()?;
        let head = Head { output: None, mask_threshold: threshold, ..self.heads.first()?.clone() };
        Some(Self { file, gsd_m: self.gsd_m, heads: vec![head], screen: None, partner: None })
    }

    /// Its partner, as a net of its own.
    pub(crate) fn of_partner(&self) -> Option<Self> {
        Some(Self { file: self.partner.clone()?, screen: None, partner: None, ..self.clone() })
    }

    /// The settings that decide what is found. Members that 0.1 lacked are left out while unused,
    /// so that a search that it began with the same net can be resumed.
    pub(crate) fn fingerprint(&self) -> String {
        format!("{} {:?}", self.gsd_m, self.heads)
            .replace(" f1_by_gsd: [], calibration: None, squared: false,", "")
            .replace(" split: None,", "")
    }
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
            if net.screen.is_some() && !matches!(net.heads[..], [Head { kind: Kind::Mask, .. }]) {
                return Err(refuse(format!(
                    "{} has a screen, so it must have just one head, a mask",
                    net.file
                )));
            }
            let of_screen = net.screen.as_ref().map_or(1.0, |screen| screen.threshold);
            for head in &mut net.heads {
                head.category = category_name(&head.category);
                let of_split = head.split.map_or(1.0, |split| split.threshold);
                if [head.threshold, head.mask_threshold, of_screen, of_split]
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_of_0_1_keeps_its_fingerprint() {
        let text = r#"{"nets": [{"file": "a", "gsd_m": 0.5, "heads": [{"category": "tank", "kind": "mask"}]}]}"#;
        assert_eq!(
            Manifest::parse("a.json", text.as_bytes()).unwrap().nets[0].fingerprint(),
            r#"0.5 [Head { category: "tank", output: None, kind: Mask, threshold: 0.5, mask_threshold: 0.5, min_area_m2: 0.0, box_margin_m: 0.0, max_gsd_m: None, synonyms: [] }]"#
        );
    }

    #[rstest::rstest]
    #[case("centres", 0.1, 0.9, "must have just one head, a mask")]
    #[case("mask", 0.0, 0.9, "must be above 0")]
    #[case("mask", 0.1, 90.0, "must be above 0")]
    fn a_screen_or_a_split_that_cannot_work_is_refused(
        #[case] kind: &str,
        #[case] screen: f64,
        #[case] split: f64,
        #[case] cause: &str,
    ) {
        let text = serde_json::json!({ "nets": [{
            "file": "a", "gsd_m": 0.5, "screen": { "file": "b", "threshold": screen },
            "heads": [{ "category": "tank", "kind": kind, "split": { "threshold": split, "min_area_m2": 9 } }],
        }] });
        let error = Manifest::parse("a.json", text.to_string().as_bytes()).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }

    /// Training fits the calibration with its own code, whose test has the same figures.
    #[test]
    fn calibration_weighs_the_score_and_the_area_up_to_a_limit() {
        let calibration = Calibration { score: 2.0, area: 0.5, bias: -5.0 };
        for (score, area_m2, wanted) in [(0.9, 16.0, 0.686), (0.9, 5000.0, 0.845), (1.0, 0.0, 1.0)]
        {
            assert!((calibration.confidence(score, area_m2) - wanted).abs() < 1e-3);
        }
    }
}
