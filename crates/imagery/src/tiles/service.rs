use geoloupe_core::{Bbox, api::SourceKind};
use geoloupe_net::Confinement;
use serde::{Deserialize, Serialize};

use super::template::Template;
use crate::ImageryError;

const DEEPEST_ZOOM: u8 = 24;

/// A tile service. `catalogue.toml` explains the fields.
#[derive(Clone, Serialize, Deserialize)]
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
    pub missing_zooms: Vec<u8>,
    pub enlarges: bool,
    pub requests_per_second: Option<u16>,
    /// Set where the template is not the operator's own.
    #[serde(skip)]
    pub confinement: Option<Confinement>,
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
            missing_zooms: Vec::new(),
            enlarges: false,
            requests_per_second: None,
            confinement: None,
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
        // A server that draws any box answers at any zoom.
        service.enlarges = template.contains("{bbox") && !options.contains("max_zoom");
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
