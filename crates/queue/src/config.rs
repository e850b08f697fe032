//! Connecting to the broker.

use std::{path::PathBuf, time::Duration};

use async_nats::{ConnectOptions, ServerAddr};
use geoloupe_engine::{Error, Result};
use geoloupe_net::HttpClient;
use url::Url;

use super::Broker;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

/// Where the NATS server is, and how to sign in to it.
#[derive(Clone, Default)]
pub struct QueueConfig {
    /// `nats://` or `tls://`, with any `USER:PASSWORD@` or `TOKEN@`.
    pub url: String,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The authority that signed the server's certificate, if it is a private one.
    pub authority: Option<PathBuf>,
    /// A certificate to show the server, and its key.
    pub certificate: Option<(PathBuf, PathBuf)>,
}

impl QueueConfig {
    /// Connects, and makes the work queue if it is not there.
    pub async fn connect(&self, net: &HttpClient) -> Result<Broker> {
        let wrong = || Error::refused("--nats takes a URL such as nats://localhost:4222");
        let mut url = self.url.parse::<ServerAddr>().map_err(|_| wrong())?.into_inner();
        let host = url.host_str().ok_or_else(wrong)?.to_owned();
        net.check(&url).map_err(Error::refused)?;
        let options = self.secured(signed_in(&url)).await?.request_timeout(Some(REQUEST_TIMEOUT));
        // Only the server that was named is ever dialled.
        let options = options.name("geoloupe").ignore_discovered_servers();
        url.set_username("").and(url.set_password(None)).map_err(|()| wrong())?;
        let client = options.connect(url.as_str()).await.map_err(|error| {
            Error::Upstream(format!("cannot connect to the NATS server at {host}: {error}"))
        })?;
        Broker::new(client).await
    }

    async fn secured(&self, mut options: ConnectOptions) -> Result<ConnectOptions> {
        if let Some(path) = &self.credentials {
            options = options.credentials_file(path).await.map_err(|error| {
                Error::refused(format!("cannot use the credentials {}: {error}", path.display()))
            })?;
        }
        if let Some(path) = &self.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.certificate.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        Ok(options)
    }
}

fn signed_in(url: &Url) -> ConnectOptions {
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    match (url.username(), url.password()) {
        ("", None) => ConnectOptions::new(),
        (token, None) => ConnectOptions::with_token(decoded(token)),
        (user, Some(password)) => {
            ConnectOptions::with_user_and_password(decoded(user), decoded(password))
        }
    }
}
