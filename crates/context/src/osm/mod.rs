//! What OpenStreetMap has of the things that a query names.

mod extract;
mod overpass;
mod tags;

use std::sync::Arc;

pub use extract::Extract;
use geoloupe_core::{Bbox, known::Record};
use serde::{Deserialize, Serialize};
pub use tags::osm_category;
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

/// One mapped object. One that is of two categories, as a greenhouse is, comes once for each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mapped {
    /// Its id is such as `way/123`.
    pub record: Record,
    /// In `snake_case`, singular.
    pub category: String,
    /// Its `name` tag.
    pub name: Option<String>,
}

impl Lookups {
    /// The query's categories that could be looked up, and their objects in the box.
    pub async fn mapped(
        &self,
        query: &str,
        bbox: Bbox,
    ) -> Result<(Vec<String>, Vec<Mapped>), LookupError> {
        let mut things = tags::named_in(query);
        if things.is_empty() {
            return Err(LookupError::Declined(
                "the query names nothing that its tags are known for".to_owned(),
            ));
        }
        let mapped = match self.osm.as_ref().ok_or(LookupError::Off)? {
            OsmSource::Overpass(url) => self.ask_overpass(url, &things, bbox).await?,
            OsmSource::Extract(extract) => {
                things = extract.speaks_of(&things)?;
                extract.within(&things, bbox)?
            }
        };
        Ok((things.iter().map(|thing| thing.category.to_owned()).collect(), mapped))
    }

    /// The part of a box that [`Self::mapped`] answers for. An extract may cover only some of it.
    pub fn osm_coverage(&self, bbox: Bbox) -> Option<Bbox> {
        match self.osm.as_ref()? {
            OsmSource::Overpass(_) => Some(bbox),
            OsmSource::Extract(extract) => bbox.intersection(extract.coverage()?),
        }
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
