//! Named services: those built in, and the user's own.

use geoloupe_core::{Bbox, api::SourceKind};
use serde::Deserialize;

use super::template::Template;
use crate::{ImageryError, decode_text};

const BUILT_IN: &str = include_str!("catalogue.toml");
const DEEPEST_ZOOM: u8 = 24;

/// A tile service. `catalogue.toml` explains the fields.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Service {
    pub name: String,
    pub title: String,
    pub template: String,
    pub tile_size: u32,
    pub min_zoom: u8,
    pub max_zoom: u8,
    pub bbox: Option<Bbox>,
    pub home: Option<Bbox>,
    pub metres_per_pixel: Option<f64>,
    pub date: Option<String>,
    pub attribution: String,
    pub terms: Option<String>,
    pub key_variable: Option<String>,
    pub kind: SourceKind,
}

impl Default for Service {
    fn default() -> Self {
        Self {
            name: String::new(),
            title: String::new(),
            template: String::new(),
            tile_size: 256,
            min_zoom: 0,
            max_zoom: 22,
            bbox: None,
            home: None,
            metres_per_pixel: None,
            date: None,
            attribution: String::new(),
            terms: None,
            key_variable: None,
            kind: SourceKind::Service,
        }
    }
}

impl Service {
    /// From a template alone. Options may follow it: `#max_zoom=19&tile_size=512`.
    pub fn from_template(text: &str) -> Result<Self, ImageryError> {
        let (template, options) = text.split_once('#').unwrap_or((text, ""));
        let mut service =
            Self { template: template.to_owned(), kind: SourceKind::Own, ..Self::default() };
        for (name, value) in url::form_urlencoded::parse(options.as_bytes()) {
            let unknown = || {
                ImageryError::Template(format!(
                    "`{name}={value}` is not one of max_zoom=N, min_zoom=N, tile_size=N and attribution=TEXT"
                ))
            };
            match &*name {
                "max_zoom" => service.max_zoom = value.parse().map_err(|_| unknown())?,
                "min_zoom" => service.min_zoom = value.parse().map_err(|_| unknown())?,
                "tile_size" => service.tile_size = value.parse().map_err(|_| unknown())?,
                "attribution" => service.attribution = value.to_string(),
                _ => return Err(unknown()),
            }
        }
        // Only the host is shown: the rest may hold a key.
        service.title =
            format!("Tiles from {}", service.first_url()?.host_str().unwrap_or_default());
        if service.attribution.is_empty() {
            service.attribution = service.title.clone();
        }
        Ok(service)
    }

    /// With the user's key filled in. None for a preset that has not been turned on.
    pub fn with_key(&self, variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let Some(name) = &self.key_variable else { return Some(self.clone()) };
        let key = variable(name).filter(|key| !key.trim().is_empty())?;
        let key: String = url::form_urlencoded::byte_serialize(key.trim().as_bytes()).collect();
        Some(Self { template: self.template.replace("{key}", &key), ..self.clone() })
    }

    /// The URL of the world's tile. Fails if the service is not described properly.
    pub fn first_url(&self) -> Result<url::Url, ImageryError> {
        if self.min_zoom > self.max_zoom
            || self.max_zoom > DEEPEST_ZOOM
            || !(64..=1024).contains(&self.tile_size)
        {
            let cause = format!("zooms go from 0 to {DEEPEST_ZOOM}, and tile_size from 64 to 1024");
            return Err(ImageryError::Template(cause));
        }
        let text = if self.key_variable.is_some() {
            &self.template.replace("{key}", "")
        } else {
            &self.template
        };
        Template::new(text, self.tile_size)?.url(super::Tile { zoom: 0, x: 0, y: 0 })
    }
}

/// The services that can be named.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalogue {
    /// In the order in which they are offered.
    #[serde(rename = "service")]
    pub services: Vec<Service>,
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
        let mut own: Self = toml::from_str(&text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            refuse(format!("line {line}: {}", error.message()))
        })?;
        for service in &mut own.services {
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
        own.services.append(&mut self.services);
        Ok(own)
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
        let own =
            "\u{feff}[[service]]\r\nname = 'naip'\r\ntemplate = 'http://localhost/{z}/{x}/{y}'";
        let catalogue = Catalogue::built_in().unwrap().extended("mine", own.as_bytes()).unwrap();
        let named: Vec<_> =
            catalogue.services.iter().filter(|service| service.name == "naip").collect();
        assert_eq!(named.len(), 1);
        assert!(named[0].template.contains("localhost"));
    }

    #[test]
    fn an_error_gives_the_line_and_not_the_key() {
        let own = b"[[service]]\ntemplate = http://localhost/?key=SECRET";
        let message = Catalogue::default().extended("mine", own).err().unwrap().to_string();
        assert!(message.contains("line 2") && !message.contains("SECRET"), "{message}");
    }
}
