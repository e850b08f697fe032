//! `geoloupe serve`.

use std::time::Duration;

use clap::{Args, value_parser};
use geoloupe_core::{listed, plural};
use geoloupe_engine::{Config, Engine, Error, Result};
use geoloupe_service::{Limits, Service};
use tokio::net::TcpListener;

use super::{
    Exit, announce_model, imagery::FileArgs, interruption, options::Options, queue::QueueOptions,
    to_stdout,
};
use crate::http::{self, Guard};

/// How long open connections get to finish once the searches are stopped.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Arguments {
    /// The address to listen on. Any but loopback needs --token
    #[arg(long, env = "GEOLOUPE_HOST", default_value = "127.0.0.1")]
    host: String,
    /// 0 takes any free port
    #[arg(long, env = "GEOLOUPE_PORT", default_value_t = 3000)]
    port: u16,
    /// A secret that every request must carry: as a bearer token, or by signing in on the page
    #[arg(long, env = "GEOLOUPE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A file, a folder, the URL of a file or a service, a tile URL template or a name. May be repeated
    #[arg(long, env = "GEOLOUPE_IMAGERY", hide_env_values = true, value_name = "SOURCE")]
    imagery: Vec<String>,
    #[command(flatten)]
    files: FileArgs,
    /// Searches that run at a time
    #[arg(long, env = "GEOLOUPE_MAX_RUNNING", default_value_t = 64, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    max_running: u16,
    /// Searches that may wait for their turn. More are refused
    #[arg(long, env = "GEOLOUPE_MAX_QUEUED", default_value_t = 64, value_name = "N")]
    max_queued: u16,
    #[command(flatten)]
    queue: QueueOptions,
    #[command(flatten)]
    options: Options,
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { host, port, token, imagery, files, max_running, max_queued, queue, options } =
        arguments;
    let unusable = |error| {
        Error::refused(format!(
            "cannot listen on {host}:{port}: {error}. Choose another with --host or --port"
        ))
    };
    let addresses: Vec<_> =
        tokio::net::lookup_host((host.as_str(), port)).await.map_err(unusable)?.collect();
    let token = token.filter(|token| !token.is_empty());
    if token.is_none() && !addresses.iter().all(|address| address.ip().is_loopback()) {
        return Err(Error::refused(format!(
            "listening on {host} lets other machines spend your key and read your imagery. Give --token SECRET"
        )));
    }
    // Without a token only this machine can ask, so the page may name a model that runs on it.
    let config = Config { allows_local_models: token.is_none(), ..options.into() };
    let engine = queue.attach_to(Engine::new(config)?).await?;
    let service =
        Service::open(engine, &imagery, files.options(), Limits { max_running, max_queued })
            .await?;
    let listener = TcpListener::bind(&addresses[..]).await.map_err(unusable)?;
    let address = listener.local_addr().map_err(unusable)?;

    announce_model(&service.engine);
    if service.engine.model.get().is_none() {
        let things: Vec<_> =
            service.engine.weights.categories().iter().map(|category| plural(category)).collect();
        eprintln!(
            "No vision model is configured. The built-in detector finds {}.",
            listed(&things, "and")
        );
    }
    if !http::has_page() {
        eprintln!("warning: {}", geoloupe_app::HOW_TO_GET_THE_PAGE);
    }
    let interrupted = interruption();
    service.adopt_abandoned().await?;
    to_stdout(format!("geoloupe is at http://{address}\n").as_bytes())?;

    let closing = service.closing.clone();
    let serving = axum::serve(listener, http::router(service.clone(), Guard::new(token)));
    let serving =
        tokio::spawn(serving.with_graceful_shutdown(closing.cancelled_owned()).into_future());
    interrupted.await;
    service.close().await;
    tokio::time::timeout(GRACE, serving).await.ok();
    Ok(Exit::Complete)
}
