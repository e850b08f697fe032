//! The flags that say where the broker is.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use geoloupe_engine::{Engine, Result, WorkerPool};
use geoloupe_queue::{Broker, QueueConfig};

const HEADING: &str = "Many machines";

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
    pub async fn connect(&self, engine: &Engine) -> Result<Option<Broker>> {
        let Some(url) = self.nats.clone().filter(|url| !url.is_empty()) else { return Ok(None) };
        let config = QueueConfig {
            url,
            credentials: self.nats_creds.clone(),
            authority: self.nats_ca.clone(),
            certificate: self.nats_cert.clone().zip(self.nats_key.clone()),
        };
        config.connect(&engine.net).await.map(Some)
    }

    /// The engine, with the broker's workers if there is one.
    pub async fn attach_to(&self, engine: Engine) -> Result<Engine> {
        let broker = self.connect(&engine).await?;
        Ok(engine.with_workers(broker.map(|broker| Arc::new(broker) as Arc<dyn WorkerPool>)))
    }
}
