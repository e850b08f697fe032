use serde::Deserialize;

use crate::BoxFormat;

/// How to talk to a family of models. `profiles.toml` explains the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Profile {
    names: Vec<String>,
    pub(crate) box_format: BoxFormat,
    pub(crate) image_side: u32,
    pub(crate) side_multiple: u32,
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
            side_multiple: 1,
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
    #[case("molmo3", BoxFormat::Normalized, 1024)]
    fn a_name_picks_its_family(#[case] model: &str, #[case] format: BoxFormat, #[case] side: u32) {
        let profile = Profile::of(model);
        assert_eq!((profile.box_format, profile.image_side), (format, side));
    }
}
