//! Cached requests that are bounded in time.

use std::{sync::Arc, time::Duration};

use geoloupe_net::{DiskCache, HttpClient, NetError};
use serde_json::Value;
use url::Url;

/// Why a look-up gave nothing.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum LookupError {
    #[error("that look-up is switched off")]
    Off,
    #[error(transparent)]
    Net(#[from] NetError),
    #[error("the service took too long")]
    Slow,
    #[error("the service's answer is not what was expected")]
    Unreadable,
    #[error("{0}")]
    Declined(String),
}

/// The outside services that may be asked. One without a URL is switched off.
#[derive(Clone)]
pub struct Lookups {
    /// The way out.
    pub net: HttpClient,
    /// Where answers are kept.
    pub cache: Option<Arc<DiskCache>>,
    /// A Photon server.
    pub places_url: Option<Url>,
    /// GDELT's document API.
    pub news_url: Option<Url>,
    /// An Overpass server, or an extract.
    pub osm: Option<crate::OsmSource>,
}

impl Lookups {
    pub(crate) async fn json(
        &self,
        url: &Url,
        keep: Duration,
        patience: Duration,
    ) -> Result<Value, LookupError> {
        let parse = |bytes: &[u8]| {
            // GDELT leaves control characters in its strings.
            let text = String::from_utf8_lossy(bytes).replace(char::is_control, " ");
            serde_json::from_str(&text).ok().filter(Value::is_object)
        };
        if let Some(stored) =
            self.cache.as_ref().and_then(|cache| parse(&cache.get(url.as_str(), keep)?))
        {
            return Ok(stored);
        }
        let fetched = tokio::time::timeout(patience, self.net.get(url))
            .await
            .map_err(|_| LookupError::Slow)??;
        let answer = parse(&fetched.body).ok_or(LookupError::Unreadable)?;
        if let Some(cache) = &self.cache {
            cache.put(url.as_str(), &fetched.body);
        }
        Ok(answer)
    }
}

/// Outside text, at a length fit for a prompt or a menu.
pub(crate) fn short_text(value: &Value) -> Option<String> {
    value
        .as_str()
        .map(|text| text.trim().chars().take(160).collect::<String>())
        .filter(|text| !text.is_empty())
}
