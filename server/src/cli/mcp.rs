//! `geoloupe mcp`.

use std::path::PathBuf;

use clap::Args;
use geoloupe_engine::{Config, Error, Result};
use rmcp::ServiceExt;

use super::{Exit, imagery::FileArgs, interruption, options::Options};
use crate::mcp::{Imagery, Tools};

#[derive(Args)]
pub struct Arguments {
    /// A file, a folder, a URL of a COG, a tile URL template or a name. May be repeated
    #[arg(long, env = "GEOLOUPE_IMAGERY", hide_env_values = true, value_name = "SOURCE")]
    imagery: Vec<String>,
    /// Where exports are written [default: `exports` in the data folder]
    #[arg(long, env = "GEOLOUPE_EXPORT_DIR", value_name = "DIR")]
    export_dir: Option<PathBuf>,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    options: Options,
}

pub async fn run(Arguments { imagery, export_dir, files, options }: Arguments) -> Result<Exit> {
    let config = Config::from(options);
    let export_dir = export_dir.unwrap_or_else(|| config.data_dir.join("exports"));
    let tools =
        Tools::open(config, Imagery { sources: imagery, options: files.options() }, export_dir)
            .await?;
    let serving = async {
        let running = tools
            .clone()
            .serve(rmcp::transport::stdio())
            .await
            .map_err(Error::failed_to("greet the MCP client"))?;
        running.waiting().await.map(drop).map_err(Error::failed_to("serve the MCP client"))
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = interruption() => Ok(()),
    };
    tools.close().await;
    outcome.map(|()| Exit::Complete)
}
