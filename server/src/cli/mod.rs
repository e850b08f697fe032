//! The command line.
#![expect(clippy::print_stderr, reason = "this is where the program speaks")]

mod doctor;
mod eval;
mod imagery;
mod mcp;
mod models;
mod offers;
mod options;
mod outputs;
mod progress;
mod queue;
mod search;
mod serve;
mod worker;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use geoloupe_engine::{Engine, Error, Result};
use options::Options;
use tracing_subscriber::{filter::Targets, prelude::*};

// Lines fit 80 columns, since an example that clap wraps cannot be pasted.
const EXAMPLES: &str = r#"Examples:
  geoloupe serve
  geoloupe search "find solar panels" --imagery sample -o panels.geojson
  geoloupe search "pools larger than 30 m²" --imagery ortho.tif \
      --area district.gpkg -o pools.csv
  geoloupe search "tennis courts and helicopters" --imagery town.tif
  geoloupe search "storage tanks" --imagery refinery.tif --trace \
      --like 310,420,60,60 --like 505,430,58,60
  geoloupe search "pools" --imagery ortho.tif --known declared.csv -o pools.gpkg
  geoloupe search "boats" --imagery harbour.tif \
      --model qwen3-vl --base-url http://localhost:11434/v1

Exit status: 0 complete, 1 failed, 2 cannot be done as asked, 3 partial,
130 interrupted."#;
const SERVE_EXAMPLES: &str = "Examples:
  geoloupe serve --imagery ortho.tif
  geoloupe serve --host 0.0.0.0 --token SECRET --imagery sheets/ --max-calls 50";
const WORKER_EXAMPLES: &str = "Example:
  geoloupe worker --nats nats://queue:4222 --imagery sheets/";
const EVAL_EXAMPLES: &str = "Examples:
  geoloupe eval labelled/ -o scores/
  geoloupe eval labelled/ --examples 3
  geoloupe eval ortho.tif --truth pools.geojson --category swimming_pool";

#[derive(Parser)]
#[command(name = "geoloupe", version, about, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the map page and the HTTP API
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(serve::Arguments),
    /// Search imagery, and write what is found
    #[command(after_help = EXAMPLES)]
    Search(Box<search::Arguments>),
    /// Search the cells that `search` or `serve` hands out with --nats
    #[command(after_help = WORKER_EXAMPLES)]
    Worker(worker::Arguments),
    /// Offer searches as tools to an assistant, by MCP on standard input and output
    Mcp(mcp::Arguments),
    /// Measure an analyst against labelled imagery
    #[command(after_help = EVAL_EXAMPLES)]
    Eval(eval::Arguments),
    /// List the nets that are downloaded when needed, or fetch them
    Models(models::Arguments),
    /// List the imagery of a place, or the layers of a service
    Imagery(offers::Arguments),
    /// Try the catalogue's services, and the configured vision model
    Doctor(Options),
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy)]
enum Exit {
    Complete = 0,
    Failed = 1,
    Refused = 2,
    Partial = 3,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    start_logging();
    let exit =
        tokio::runtime::Runtime::new().map_err(Error::failed_to("start")).and_then(|runtime| {
            let exit = runtime.block_on(run(command));
            // A cancelled search may leave a decoder running, which nobody needs to wait for.
            runtime.shutdown_background();
            exit
        });
    let exit = exit.unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&error.to_string()));
        if matches!(error, Error::Refused(_)) { Exit::Refused } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
}

async fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Search(arguments) => Box::pin(search::run(*arguments)).await,
        Command::Worker(arguments) => Box::pin(worker::run(arguments)).await,
        Command::Mcp(arguments) => Box::pin(mcp::run(arguments)).await,
        Command::Eval(arguments) => eval::run(arguments).await,
        Command::Models(arguments) => models::run(arguments).await,
        Command::Imagery(arguments) => offers::run(arguments).await,
        Command::Doctor(options) => doctor::run(options).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "geoloupe", &mut script);
            to_stdout(&script).map(|()| Exit::Complete)
        }
    }
}

/// Only our own crates log: libraries would print URLs and bodies, which may hold keys.
fn start_logging() {
    let level = std::env::var("GEOLOUPE_LOG").ok().and_then(|level| level.parse().ok());
    let ours = Targets::new().with_target("geoloupe", level.unwrap_or(tracing::Level::INFO));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_target(false);
    let is_json = std::env::var("GEOLOUPE_LOG_FORMAT").is_ok_and(|format| format == "json");
    let lines = if is_json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(lines).with(ours).init();
}

fn announce_model(engine: &Engine) {
    if let Some(model) = engine.model.get() {
        let connection = model.connection();
        eprintln!(
            "Vision model: {}. Your words and images of the area go to {}.",
            printable(&connection.model),
            connection.host()
        );
    }
}

/// The user's yes or no. None if there is nobody to ask.
fn ask(question: &str) -> Option<bool> {
    (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| {
        eprint!("{} [y/N] ", printable(question));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok() && answer.trim().to_lowercase().starts_with('y')
    })
}

/// A reader that has had enough, as `head` has, is no error.
fn to_stdout(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failed_to("write the result")(error))
        }
        _ => Ok(()),
    }
}

/// Text from a model or a file must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Ctrl-C, or a service manager's request to stop. Listens from the call on, not from the first poll.
fn interruption() -> impl Future<Output = ()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let signals = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()));
        async move {
            let (Ok(mut interrupt), Ok(mut terminate)) = signals else {
                return std::future::pending().await;
            };
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        }
    }
    #[cfg(not(unix))]
    async {
        tokio::signal::ctrl_c().await.ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_of_80_columns_wraps_no_example() {
        let root = Cli::command();
        for command in root.get_subcommands().chain([&root]) {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let help = command.clone().term_width(80).render_help().to_string();
            assert!(help.contains(&examples), "{help}");
        }
    }
}
