//! The address of a remote file, which may need a token that expires.

use std::ops::Range;

use bytes::Bytes;
use geoloupe_net::{HttpClient, NetError};
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

pub(crate) struct SignedAddress {
    net: HttpClient,
    url: Url,
    /// Answers `{"token": QUERY}`, as the Planetary Computer does.
    token_url: Option<Url>,
    token: Mutex<Option<String>>,
}

impl SignedAddress {
    pub(crate) fn new(net: HttpClient, url: Url, token_url: Option<Url>) -> Self {
        Self { net, url, token_url, token: Mutex::default() }
    }

    pub(crate) fn path(&self) -> &str {
        self.url.path()
    }

    /// Part of the file, and the length of the whole.
    pub(crate) async fn get_range(&self, range: Range<u64>) -> Result<(Bytes, u64), NetError> {
        let Some(token_url) = &self.token_url else {
            return self.net.get_range(&self.url, range).await;
        };
        let with = |token: &str| {
            let mut url = self.url.clone();
            url.set_query(Some(token));
            url
        };
        let token = self.token(token_url, None).await?;
        match self.net.get_range(&with(&token), range.clone()).await {
            Err(NetError::Status { status, .. }) if matches!(status.as_u16(), 401 | 403) => {
                let fresh = self.token(token_url, Some(&token)).await?;
                self.net.get_range(&with(&fresh), range).await
            }
            answer => answer,
        }
    }

    /// Readers that were refused together fetch one new token between them.
    async fn token(&self, token_url: &Url, expired: Option<&str>) -> Result<String, NetError> {
        let mut held = self.token.lock().await;
        if let Some(token) = held.as_deref().filter(|token| Some(*token) != expired) {
            return Ok(token.to_owned());
        }
        let answer = self.net.get(token_url).await?.body;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let token = answer["token"].as_str().ok_or_else(|| NetError::Broken {
            host: token_url.host_str().unwrap_or_default().to_owned(),
            cause: "its answer holds no token".to_owned(),
        })?;
        Ok(held.insert(token.to_owned()).clone())
    }
}
