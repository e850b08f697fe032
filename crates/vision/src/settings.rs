//! Which model, where, and with which key.

use std::time::Duration;

use secrecy::SecretString;
use url::Url;

use crate::{BoxFormat, Grounding, profile::Profile};

/// The model that `OPENAI_API_KEY` alone selects.
const DEFAULT_MODEL: &str = "gpt-5.4";
const OPENAI: &str = "https://api.openai.com/v1";
const OPENROUTER: &str = "https://openrouter.ai/api/v1";

/// Why the model's settings cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingsError {
    #[error("a base URL was given without a model: name one with --model")]
    NoModel,
    #[error("the model's base URL is not an http or https URL, such as http://localhost:11434/v1")]
    BadUrl,
    #[error(
        "there is no key for {model}: set {variable}, or give --base-url for a server that needs none"
    )]
    NoKey { model: String, variable: &'static str },
    #[error("the API key holds a space or a character that cannot be sent; copy it again")]
    BadKey,
}

/// The variables that bear on the choice.
#[derive(Clone, Default)]
pub struct Environment {
    /// `GEOLOUPE_API_KEY`.
    pub own_key: Option<String>,
    /// `OPENAI_API_KEY`.
    pub openai_key: Option<String>,
    /// `OPENAI_BASE_URL`.
    pub openai_url: Option<String>,
}

impl Environment {
    /// From this process. An empty variable counts as unset.
    pub fn current() -> Self {
        let read = |name| {
            std::env::var(name)
                .ok()
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        Self {
            own_key: read("GEOLOUPE_API_KEY"),
            openai_key: read("OPENAI_API_KEY"),
            openai_url: read("OPENAI_BASE_URL"),
        }
    }
}

/// A model and the way to it.
#[derive(Clone)]
pub struct Connection {
    /// The model's name.
    pub model: String,
    /// Without `/chat/completions`.
    pub base_url: Url,
    /// Empty for a server that needs none.
    pub key: SecretString,
}

impl Connection {
    /// None if nothing configures a model. OpenAI's key goes only to OpenAI or `OPENAI_BASE_URL`.
    pub fn resolve(
        model: Option<&str>,
        base_url: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<Self>, SettingsError> {
        let Environment { own_key, openai_key, openai_url } = environment;
        let model =
            match (model.map(str::trim).filter(|model| !model.is_empty()), base_url, openai_key) {
                (Some(model), ..) => model,
                (None, Some(_), _) => return Err(SettingsError::NoModel),
                (None, None, Some(_)) => DEFAULT_MODEL,
                (None, None, None) => return Ok(None),
            };
        let no_key = |variable| SettingsError::NoKey { model: model.to_owned(), variable };
        let (base_url, key) = match (base_url, openai_url, Profile::of(model).base_url) {
            (Some(url), ..) => {
                let url = parse(url)?;
                let is_openai = url.origin() == parse(OPENAI)?.origin() && openai_url.is_none();
                (url, own_key.as_ref().or(openai_key.as_ref().filter(|_| is_openai)))
            }
            (None, Some(url), _) => (parse(url)?, openai_key.as_ref()),
            (None, None, Some(home)) => {
                (parse(&home)?, Some(own_key.as_ref().ok_or_else(|| no_key("GEOLOUPE_API_KEY"))?))
            }
            (None, None, None) => {
                (parse(OPENAI)?, Some(openai_key.as_ref().ok_or_else(|| no_key("OPENAI_API_KEY"))?))
            }
        };
        let key = key.map_or("", |key| key.trim());
        if !key.chars().all(|letter| letter.is_ascii_graphic()) {
            return Err(SettingsError::BadKey);
        }
        Ok(Some(Self { model: model.to_owned(), base_url, key: key.into() }))
    }

    /// Whether it is one of the well-known providers.
    pub fn is_hosted(&self) -> bool {
        let homes = Profile::all().into_iter().filter_map(|profile| profile.base_url);
        let mut homes = homes.chain([OPENAI, OPENROUTER].map(str::to_owned));
        homes.any(|home| parse(&home).is_ok_and(|home| home.origin() == self.base_url.origin()))
    }

    pub(crate) fn is_openrouter(&self) -> bool {
        self.base_url.host_str() == Some("openrouter.ai")
    }

    /// Where images and words go. The rest of the URL may hold a key.
    pub fn host(&self) -> String {
        self.base_url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
    }
}

fn parse(text: &str) -> Result<Url, SettingsError> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or(SettingsError::BadUrl)?;
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&path);
    Ok(url)
}

/// How to use the model.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How it says where things are.
    pub grounding: Grounding,
    /// Overrides its profile's.
    pub box_format: Option<BoxFormat>,
    /// Overrides its profile's.
    pub image_side: Option<u32>,
    /// How long it may be silent.
    pub timeout: Duration,
    /// Requests at a time, over all searches.
    pub concurrency: usize,
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use secrecy::ExposeSecret;

    use super::*;

    #[rstest]
    #[case::key_alone(None, None, "gpt-5.4 api.openai.com openai")]
    #[case::own_server(
        Some("llava"),
        Some("http://localhost:8080/v1/"),
        "llava localhost:8080 own"
    )]
    #[case::by_family(Some("claude-sonnet-4-5"), None, "claude-sonnet-4-5 api.anthropic.com own")]
    fn each_key_goes_to_its_own_host(
        #[case] model: Option<&str>,
        #[case] url: Option<&str>,
        #[case] expected: &str,
    ) {
        let environment = Environment {
            own_key: Some("own".into()),
            openai_key: Some("openai".into()),
            openai_url: None,
        };
        let found = Connection::resolve(model, url, &environment).unwrap().unwrap();
        assert_eq!(
            format!("{} {} {}", found.model, found.host(), found.key.expose_secret()),
            expected
        );
    }

    #[test]
    fn openais_key_never_goes_elsewhere() {
        let environment =
            Environment { openai_key: Some("openai".into()), ..Environment::default() };
        let local = Connection::resolve(Some("m"), Some("http://localhost/v1"), &environment);
        assert_eq!(local.unwrap().unwrap().key.expose_secret(), "");
        assert!(Connection::resolve(Some("gemini-3-pro"), None, &environment).is_err());
    }

    #[test]
    fn a_key_with_a_line_break_is_an_error() {
        let environment =
            Environment { openai_key: Some("sk\nx".into()), ..Environment::default() };
        assert_eq!(
            Connection::resolve(None, None, &environment).err(),
            Some(SettingsError::BadKey)
        );
    }
}
