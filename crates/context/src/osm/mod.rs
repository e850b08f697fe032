//! What OpenStreetMap has of the things that a query names.

mod extract;
mod overpass;
mod tags;

use std::sync::Arc;

pub use extract::Extract;
use geoloupe_core::{Bbox, known::Record};
use url::Url;

use crate::{LookupError, Lookups};

/// Owed wherever its data is shown.
pub const OSM_CREDIT: &str = "© OpenStreetMap contributors, ODbL (openstreetmap.org/copyright)";

/// Where OpenStreetMap is asked.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum OsmSource {
    Overpass(Url),
    Extract(Arc<Extract>),
}

/// One mapped object.
#[derive(Clone, Debug)]
pub struct Mapped {
    /// Its id is such as `way/123`.
    pub record: Record,
    /// In `snake_case`, singular.
    pub category: String,
    /// Its `name` tag.
    pub name: Option<String>,
}

impl Lookups {
    /// The categories that the query names, and their objects in the box.
    pub async fn mapped(
        &self,
        query: &str,
        bbox: Bbox,
    ) -> Result<(Vec<String>, Vec<Mapped>), LookupError> {
        let things = tags::named_in(query);
        if things.is_empty() {
            return Err(LookupError::Declined(
                "the query names nothing that its tags are known for".to_owned(),
            ));
        }
        let mapped = match self.osm.as_ref().ok_or(LookupError::Off)? {
            OsmSource::Overpass(url) => self.ask_overpass(url, &things, bbox).await?,
            OsmSource::Extract(extract) => extract.within(&things, bbox)?,
        };
        Ok((things.iter().map(|thing| thing.category.to_owned()).collect(), mapped))
    }

    /// For people: where that is asked, if it can be.
    pub fn osm_from(&self) -> Option<String> {
        match self.osm.as_ref()? {
            OsmSource::Overpass(url) => {
                url.host_str().filter(|_| self.net.check(url).is_ok()).map(str::to_owned)
            }
            OsmSource::Extract(_) => Some("a local extract".to_owned()),
        }
    }
}
