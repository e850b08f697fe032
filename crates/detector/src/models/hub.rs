//! Hugging Face's cache and address, from the variables that its own tools read.

use std::path::PathBuf;

use url::Url;

use super::{PublishedFile, PublishedModel};

/// Looks up an environment variable. Tests give their own.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that holds a net's files.
pub(super) fn snapshot(model: &PublishedModel, variables: Variables) -> PathBuf {
    let path = |name| variables(name).map(|value| PathBuf::from(&*shellexpand::tilde(&value)));
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    let hub = path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE"));
    let hub = hub.unwrap_or_else(|| home().unwrap_or_default().join("hub"));
    let repository = format!("models--{}", model.repository.replace('/', "--"));
    hub.join(repository).join("snapshots").join(model.revision)
}

/// None if the user has switched the hub off.
pub(super) fn url(
    model: &PublishedModel,
    file: &PublishedFile,
    variables: Variables,
) -> Option<Url> {
    let switch = variables("HF_HUB_OFFLINE").or_else(|| variables("TRANSFORMERS_OFFLINE"));
    if switch.is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase())) {
        return None;
    }
    let hub = variables("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let PublishedModel { repository, revision, .. } = model;
    let hub = hub.trim_end_matches('/');
    Url::parse(&format!("{hub}/{repository}/resolve/{revision}/{}", file.name)).ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::{super::SAM, *};

    fn only(name: &'static str, value: &'static str) -> impl Fn(&str) -> Option<String> {
        move |asked| (asked == name).then(|| value.to_owned())
    }

    #[rstest]
    #[case("HF_HUB_OFFLINE", "false", true)]
    #[case("HF_HUB_OFFLINE", "0", true)]
    #[case("HF_HUB_OFFLINE", "yes", false)]
    #[case("TRANSFORMERS_OFFLINE", "1", false)]
    fn the_hub_is_off_when_its_own_tools_take_it_to_be(
        #[case] name: &'static str,
        #[case] value: &'static str,
        #[case] is_on: bool,
    ) {
        assert_eq!(url(&SAM, &SAM.files[0], &only(name, value)).is_some(), is_on);
    }

    #[rstest]
    #[case("HF_HUB_CACHE", "nets")]
    #[case("HUGGINGFACE_HUB_CACHE", "nets")]
    #[case("HF_HOME", "nets/hub")]
    fn a_tilde_is_the_home_folder(#[case] name: &'static str, #[case] hub: &str) {
        let folder = snapshot(&SAM, &only(name, "~/nets"));
        let hub = dirs::home_dir().unwrap().join(hub);
        assert!(folder.starts_with(hub.join("models--facebook--sam2.1-hiera-tiny")), "{folder:?}");
    }
}
