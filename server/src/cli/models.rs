//! `geoloupe models`, and the question before a search downloads one.

use std::{fmt::Write, path::PathBuf};

use clap::{Args, Subcommand, builder::BoolishValueParser};
use geoloupe_core::{Event, listed};
use geoloupe_detector::{MODELS, ModelStore, PublishedModel};
use geoloupe_engine::{Engine, Error, Job, Order, Result};
use geoloupe_net::HttpClient;

use super::{Exit, ask, progress::Progress, to_stdout};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Where the nets are kept [default: Hugging Face's cache]
    #[arg(long, env = "GEOLOUPE_MODELS_DIR", value_name = "DIR", global = true)]
    models_dir: Option<PathBuf>,
    /// Reach nothing but this machine
    #[arg(long, env = "GEOLOUPE_OFFLINE", value_parser = BoolishValueParser::new(), global = true)]
    offline: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Fetch one net, or all. Files that are here already are only checked
    Download {
        /// siglip, sam or dinov2
        name: Option<String>,
    },
}

pub async fn run(Arguments { action, models_dir, offline }: Arguments) -> Result<Exit> {
    let store = ModelStore::new(models_dir, HttpClient::new(offline));
    let Some(Action::Download { name }) = action else {
        return to_stdout(table(&store).as_bytes()).map(|()| Exit::Complete);
    };
    let wanted = name.as_deref().map(named).transpose()?;
    for model in wanted.map_or(MODELS.to_vec(), |one| vec![one]) {
        download(&store, model).await?;
        eprintln!("{} is ready, in {}", model.repository, store.folder_of(model).display());
    }
    Ok(Exit::Complete)
}

/// Prepares an order. If it needs nets that are not here, a person at a terminal is asked.
pub async fn prepare_asking(engine: &Engine, order: Order) -> Result<Job> {
    let refusal = match engine.prepare(order.clone()).await {
        Err(Error::Refused(refusal)) => refusal,
        prepared => return prepared,
    };
    let store = &engine.models;
    let names = refusal.remedies.iter().flat_map(|remedy| remedy.models());
    let mut missing: Vec<_> = names.filter_map(|name| PublishedModel::named(name)).collect();
    missing.retain(|model| store.missing_bytes(model) > 0);
    let sizes: Vec<_> = (missing.iter())
        .map(|model| format!("{} ({} MB)", model.repository, store.info(model).megabytes))
        .collect();
    let question =
        format!("This search needs {} from Hugging Face. Download?", listed(&sizes, "and"));
    let can_download = !missing.is_empty() && missing.iter().all(|model| store.can_download(model));
    if !can_download || ask(&question) != Some(true) {
        return Err(refusal.into());
    }
    for model in missing {
        download(store, model).await?;
    }
    engine.prepare(order).await
}

fn named(name: &str) -> Result<&'static PublishedModel> {
    PublishedModel::named(name).ok_or_else(|| {
        let names = MODELS.map(|model| model.name.to_owned());
        Error::refused(format!("there is no net called {name}. Use {}", listed(&names, "or")))
    })
}

async fn download(store: &ModelStore, model: &'static PublishedModel) -> Result<()> {
    let name = format!("{} ({} MB)", model.repository, store.info(model).megabytes);
    let progress = Progress::new();
    let show = |share| progress.show(&Event::Download { name: name.clone(), share });
    Ok(store.download(model, &show).await?)
}

fn table(store: &ModelStore) -> String {
    let mut text = String::new();
    for info in MODELS.map(|model| store.info(model)) {
        let state = if info.is_downloaded { "downloaded" } else { "not downloaded" };
        let (name, repository, size) = (info.name, info.repository, info.megabytes);
        writeln!(text, "{name:<8}{repository:<32}{size:>4} MB  {}  {state}", info.licence).ok();
        writeln!(text, "        for {}", info.purpose).ok();
    }
    text
}
