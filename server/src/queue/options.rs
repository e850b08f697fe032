//! The flags that say where the broker is.

use std::{path::PathBuf, time::Duration};

use async_nats::{ConnectOptions, ServerAddr};
use clap::Args;
use geoloupe_net::Net;
use url::Url;

use super::Broker;
use crate::error::{Error, Result};

const HEADING: &str = "Many machines";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Args, Clone, Default)]
pub struct QueueOptions {
    /// The NATS server that hands out cells: nats:// or tls://, with any USER:PASSWORD@ or TOKEN@
    #[arg(
        long,
        env = "GEOLOUPE_NATS",
        hide_env_values = true,
        value_name = "URL",
        help_heading = HEADING
    )]
    nats: Option<String>,
    /// Its .creds file
    #[arg(long, env = "GEOLOUPE_NATS_CREDS", value_name = "FILE", help_heading = HEADING)]
    nats_creds: Option<PathBuf>,
    /// The authority that signed its certificate, if that is your own. Requires TLS
    #[arg(long, env = "GEOLOUPE_NATS_CA", value_name = "FILE", help_heading = HEADING)]
    nats_ca: Option<PathBuf>,
    /// A certificate to show it
    #[arg(
        long,
        env = "GEOLOUPE_NATS_CERT",
        value_name = "FILE",
        requires = "nats_key",
        help_heading = HEADING
    )]
    nats_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(
        long,
        env = "GEOLOUPE_NATS_KEY",
        value_name = "FILE",
        requires = "nats_cert",
        help_heading = HEADING
    )]
    nats_key: Option<PathBuf>,
}

impl QueueOptions {
    /// None without `--nats`.
    pub async fn connect(&self, net: &Net) -> Result<Option<Broker>> {
        let Some(text) = self.nats.as_deref().filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let wrong = || Error::refused("--nats takes a URL such as nats://localhost:4222");
        let mut url = text.parse::<ServerAddr>().map_err(|_| wrong())?.into_inner();
        let host = url.host_str().ok_or_else(wrong)?.to_owned();
        net.check(&url).map_err(Error::refused)?;
        let options = self.secured(signed_in(&url)).await?.request_timeout(Some(REQUEST_TIMEOUT));
        // Only the server that was named is ever dialled.
        let options = options.name("geoloupe").ignore_discovered_servers();
        url.set_username("").and(url.set_password(None)).map_err(|()| wrong())?;
        let client = options.connect(url.as_str()).await.map_err(|error| {
            Error::Upstream(format!("cannot connect to the NATS server at {host}: {error}"))
        })?;
        Broker::new(client).await.map(Some)
    }

    async fn secured(&self, mut options: ConnectOptions) -> Result<ConnectOptions> {
        if let Some(path) = &self.nats_creds {
            options = options.credentials_file(path).await.map_err(|error| {
                Error::refused(format!("cannot use the credentials {}: {error}", path.display()))
            })?;
        }
        if let Some(path) = &self.nats_ca {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.nats_cert.clone().zip(self.nats_key.clone()) {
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
