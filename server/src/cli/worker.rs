//! `geoloupe worker`.

use clap::Args;
use geoloupe_engine::{Engine, Error, Result, names::new_id};
use geoloupe_queue::Worker;

use super::{
    Exit, announce_model, imagery::FileArgs, interruption, options::Options, queue::QueueOptions,
    to_stdout,
};

#[derive(Args)]
pub struct Arguments {
    /// Imagery that it may read, as `search` or `serve` was given it. May be repeated
    #[arg(long, env = "GEOLOUPE_IMAGERY", hide_env_values = true, value_name = "SOURCE")]
    imagery: Vec<String>,
    #[command(flatten)]
    files: FileArgs,
    /// What to call it in warnings [default: a random name]
    #[arg(long, env = "GEOLOUPE_WORKER_NAME")]
    name: Option<String>,
    #[command(flatten)]
    queue: QueueOptions,
    #[command(flatten)]
    options: Options,
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { imagery, files, name, queue, options } = arguments;
    let engine = Engine::new(options.into())?;
    let files = files.options();
    for text in &imagery {
        engine.open(text, &files).await?;
    }
    files.layers.check().map_err(Error::refused)?;
    let broker = queue.connect(&engine).await?;
    let broker = broker.ok_or_else(|| Error::refused("a worker needs a queue: give --nats URL"))?;
    let name = name.unwrap_or_else(new_id);
    let interrupted = interruption();
    announce_model(&engine);
    to_stdout(format!("The worker {name} is waiting for cells\n").as_bytes())?;
    Worker::new(engine, broker, name, imagery, files).run(interrupted).await;
    Ok(Exit::Complete)
}
