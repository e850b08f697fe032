use geoloupe_core::Size;
use serde::Deserialize;

use crate::BoxFormat;

/// How to talk to a family of models. `profiles.toml` explains the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Profile {
    names: Vec<String>,
    pub(crate) box_format: BoxFormat,
    pub(crate) box_key: String,
    pub(crate) image_side: u32,
    side_multiple: u32,
    least_area: u32,
    pub(crate) image_first: bool,
    pub(crate) temperature: Option<f64>,
    pub(crate) most_listed: usize,
    pub(crate) token_field: String,
    pub(crate) max_tokens: u32,
    pub(crate) base_url: Option<String>,
}

#[derive(Default, Deserialize)]
struct File {
    profile: Vec<Profile>,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            names: Vec::new(),
            box_format: BoxFormat::Normalized,
            image_side: 1024,
            box_key: "box".to_owned(),
            side_multiple: 1,
            least_area: 0,
            image_first: false,
            temperature: None,
            most_listed: 40,
            token_field: "max_tokens".to_owned(),
            max_tokens: 4096,
            base_url: None,
        }
    }
}

impl Profile {
    pub(crate) fn all() -> Vec<Self> {
        toml::from_str::<File>(include_str!("profiles.toml")).unwrap_or_default().profile
    }

    pub(crate) fn of(model: &str) -> Self {
        // The caret lets a short word such as "o3" be tied to the start.
        let name = format!("^{}", model.rsplit('/').next().unwrap_or(model).to_lowercase());
        let fits = |profile: &Self| profile.names.iter().any(|word| name.contains(word));
        Self::all().into_iter().find(fits).unwrap_or_default()
    }

    /// The nearest size that the model's server takes as it is.
    pub(crate) fn unresized(&self, Size { width, height }: Size) -> Size {
        let multiple = f64::from(self.side_multiple);
        let fit = |scale: f64, round: fn(f64) -> f64| {
            let side = |side: u32| round(f64::from(side) * scale / multiple).max(1.0) * multiple;
            Size::nearest(side(width), side(height))
        };
        let nearest = fit(1.0, f64::round);
        if nearest.width * nearest.height >= self.least_area {
            return nearest;
        }
        fit((f64::from(self.least_area) / f64::from(width * height)).sqrt(), f64::ceil)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("gpt-4o-mini", BoxFormat::Pixels, 768)]
    #[case("gpt-5-mini", BoxFormat::Pixels, 1024)]
    #[case("openai/o3", BoxFormat::Pixels, 768)]
    #[case("google/gemini-2.5-flash", BoxFormat::Yxyx1000, 1024)]
    #[case("Qwen/Qwen2.5-VL-7B-Instruct", BoxFormat::Pixels, 896)]
    #[case("qwen3-vl:8b", BoxFormat::Xyxy1000, 896)]
    #[case("gpt-5.4", BoxFormat::Xyxy1000, 1024)]
    #[case("gpt-5.1", BoxFormat::Pixels, 768)]
    #[case("qwen2-5-vl-72b-instruct", BoxFormat::Pixels, 896)]
    #[case("qwen25-vl-7b", BoxFormat::Pixels, 896)]
    #[case("z-ai/glm-4.6v", BoxFormat::Xyxy1000, 1024)]
    #[case("molmo3", BoxFormat::Normalized, 1024)]
    fn a_name_picks_its_family(#[case] model: &str, #[case] format: BoxFormat, #[case] side: u32) {
        let profile = Profile::of(model);
        assert_eq!((profile.box_format, profile.image_side), (format, side));
    }
}
