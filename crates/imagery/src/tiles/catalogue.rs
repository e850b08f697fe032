//! Named services: those built in, and the user's own.

use geoloupe_geodata::decode_text;
use serde::Deserialize;

use super::Service;
use crate::ImageryError;

const BUILT_IN: &str = include_str!("catalogue.toml");

/// The services that can be named.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalogue {
    /// In the order in which they are offered.
    #[serde(rename = "service")]
    pub services: Vec<Service>,
    /// Where "Find imagery here" looks.
    #[serde(rename = "stac")]
    pub scene_catalogues: Vec<SceneCatalogue>,
}

/// A STAC catalogue. `catalogue.toml` explains the fields.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct SceneCatalogue {
    pub name: String,
    pub url: String,
    pub licence: Option<String>,
    pub attribution: Option<String>,
}

impl Catalogue {
    /// The services that come with the program.
    pub fn built_in() -> Result<Self, ImageryError> {
        Self::default().extended("that is built in", BUILT_IN.as_bytes())
    }

    /// With a file's services first, in place of any of the same name.
    pub fn extended(mut self, name: &str, bytes: &[u8]) -> Result<Self, ImageryError> {
        let refuse = |cause: String| ImageryError::Catalogue { name: name.to_owned(), cause };
        let text = decode_text(bytes);
        // The parser's own report would quote the line, which may hold a key.
        let mut added: Self = toml::from_str(&text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            refuse(format!("line {line}: {}", error.message()))
        })?;
        for service in &mut added.services {
            if service.name.is_empty()
                || !service.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            {
                return Err(refuse(
                    "each service needs a name made of letters, digits and hyphens".to_owned(),
                ));
            }
            service.first_url().map_err(|error| refuse(format!("{}: {error}", service.name)))?;
            if service.title.is_empty() {
                service.title.clone_from(&service.name);
            }
            self.services.retain(|other| other.name != service.name);
        }
        self.scene_catalogues
            .retain(|old| added.scene_catalogues.iter().all(|new| new.name != old.name));
        added.scene_catalogues.append(&mut self.scene_catalogues);
        added.services.append(&mut self.services);
        Ok(added)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presets_stay_off_without_a_key_and_open_services_give_credit() {
        for service in Catalogue::built_in().unwrap().services {
            assert!(!service.attribution.is_empty(), "{}", service.name);
            let is_commercial = ["mapbox", "google", "esri"].contains(&service.name.as_str());
            assert!(
                !is_commercial || (service.terms.is_some() && service.with_key(|_| None).is_none())
            );
            assert!(
                !service.with_key(|_| Some("k".to_owned())).unwrap().template.contains("{key}")
            );
        }
    }

    #[test]
    fn a_users_service_replaces_one_of_its_name() {
        let text =
            "\u{feff}[[service]]\r\nname = 'naip'\r\ntemplate = 'http://localhost/{z}/{x}/{y}'";
        let catalogue = Catalogue::built_in().unwrap().extended("mine", text.as_bytes()).unwrap();
        let named: Vec<_> =
            catalogue.services.iter().filter(|service| service.name == "naip").collect();
        assert_eq!(named.len(), 1);
        assert!(named[0].template.contains("localhost"));
    }

    #[test]
    fn an_error_gives_the_line_and_not_the_key() {
        let text = b"[[service]]\ntemplate = http://localhost/?key=SECRET";
        let message = Catalogue::default().extended("mine", text).err().unwrap().to_string();
        assert!(message.contains("line 2") && !message.contains("SECRET"), "{message}");
    }
}
