//! `geoloupe search`.

use std::{
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Instant,
};

use clap::Args;
use geoloupe_core::{Event, GeometryKind, Status, counted};
use geoloupe_search::{Finished, Search};
use tokio_util::sync::CancellationToken;

use super::{Exit, announce_model, imagery::Ground, interruption, progress::Progress, to_stdout};
use crate::{
    engine::{Engine, Options, Order, check_budget},
    error::{Error, Result},
    export::{Export, Format, Timeline, report},
    files::{Readers, check_output, write_atomically},
};

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Arguments {
    /// What to find. Without it, all that stands out is marked
    query: Option<String>,
    /// A file, a folder, a URL of a COG, a tile URL template, or a name such as `sample`
    #[arg(long, env = "GEOLOUPE_IMAGERY", hide_env_values = true, value_name = "SOURCE")]
    imagery: String,
    #[command(flatten)]
    ground: Ground,
    /// Have the model sweep all of the area closely, whatever it thinks of the whole view
    #[arg(long)]
    thorough: bool,
    /// With --grounding marks, look closely at every find
    #[arg(long)]
    refine: bool,
    /// Spend one more call on what kind of place this is
    #[arg(long)]
    scene_summary: bool,
    /// Say what the search would take, and stop
    #[arg(long)]
    dry_run: bool,
    /// [default: by the output's extension, else geojson]
    #[arg(long)]
    format: Option<Format>,
    /// A point on each object, or its outline
    #[arg(long, default_value = "point", value_parser = geometry, value_name = "point|outline")]
    geometry: GeometryKind,
    /// Write the result here rather than to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a numbered image, a manifest and an HTML report into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

fn geometry(text: &str) -> std::result::Result<GeometryKind, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use point or outline")
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let engine = Engine::new(arguments.options.clone())?;
    let format = arguments
        .format
        .or_else(|| Format::of_name(arguments.output.as_deref()?))
        .unwrap_or_default();
    let (source, extent) = arguments.ground.open(&engine, &arguments.imagery).await?;
    let order = engine.order(arguments.query.as_deref().unwrap_or_default(), source, extent);
    let (thorough, refine, scene_summary) =
        (arguments.thorough, arguments.refine, arguments.scene_summary);
    let mut search = engine.prepare(Order { thorough, scene_summary, refine, ..order }).await?;
    if arguments.dry_run {
        return describe(&search).map(|()| Exit::Complete);
    }
    arguments.check_outputs(format)?;
    if search.estimate()?.calls > 0 {
        announce_model(&engine);
        agree_on_budget(&mut search)?;
    }
    let (Finished { report, features, is_off_imagery }, timeline) =
        follow(&engine, &mut search).await;
    let export = Export::new(report, features, arguments.geometry);
    let exit = match export.report.status {
        Status::Complete => Exit::Complete,
        Status::Partial => Exit::Partial,
        Status::Cancelled => Exit::Interrupted,
        Status::Failed | Status::Running => {
            let cause = export.report.error.clone().unwrap_or_default();
            if is_off_imagery {
                return Err(Error::refused(cause));
            }
            // A program that reads the output learns why. An earlier result in a file is kept.
            if arguments.output.is_none() && format == Format::Geojson {
                to_stdout(&export.to_bytes(format)?)?;
            }
            return Err(Error::Failed(cause));
        }
    };
    arguments.write(&export, format, &search, &timeline).await.map(|()| exit)
}

async fn follow(engine: &Engine, search: &mut Search) -> (Finished, Timeline) {
    let (cancel, interrupted) = (CancellationToken::new(), interruption());
    let canceller = cancel.clone();
    tokio::spawn(async move {
        interrupted.await;
        canceller.cancel();
    });
    let (progress, started, timeline) =
        (Progress::new(), Instant::now(), Mutex::new(Timeline::default()));
    cancel.run_until_cancelled(engine.add_context(search)).await;
    let listener = |event: Event| {
        timeline.lock().unwrap_or_else(PoisonError::into_inner).note(started.elapsed(), &event);
        progress.show(&event);
    };
    let finished = search.run(&listener, &cancel).await;
    (finished, timeline.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn describe(search: &Search) -> Result<()> {
    let estimate = search.estimate()?;
    let (calls, windows) =
        (counted(estimate.calls as usize, "model call"), counted(estimate.windows, "window"));
    let more = if estimate.model.is_some() {
        format!("; zooms may add more, up to {}", estimate.max_calls)
    } else {
        String::new()
    };
    eprintln!("The {} analyst would sweep {windows} and make {calls}{more}.", estimate.analyst);
    if let Err(refusal) = check_budget(search) {
        eprintln!("warning: {refusal}");
    }
    to_stdout(format!("{}\n", serde_json::to_string_pretty(&estimate)?).as_bytes())
}

fn agree_on_budget(search: &mut Search) -> Result<()> {
    let needed = search.estimate()?.calls;
    if needed > search.max_calls && io::stdin().is_terminal() && io::stderr().is_terminal() {
        eprint!(
            "This search needs {needed} model calls, and the budget is {}. Make them? [y/N] ",
            search.max_calls
        );
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).is_ok()
            && answer.trim().to_lowercase().starts_with('y')
        {
            search.max_calls = needed;
        }
    }
    check_budget(search)
}

impl Arguments {
    fn check_outputs(&self, format: Format) -> Result<()> {
        let given = [
            Some(Path::new(&self.imagery)),
            self.ground.area.as_deref(),
            self.options.weights.as_deref(),
        ];
        let inputs: Vec<_> = given.into_iter().flatten().collect();
        match &self.output {
            Some(path) => check_output(path, &inputs)?,
            None if format == Format::Gpkg && io::stdout().is_terminal() => {
                return Err(Error::refused("a GeoPackage is not text: give -o FILE"));
            }
            None => {}
        }
        let Some(folder) = &self.report else { return Ok(()) };
        fs::create_dir_all(folder).map_err(|error| {
            Error::refused(format!("cannot make {}: {error}", folder.display()))
        })?;
        report::FILES.iter().try_for_each(|name| check_output(&folder.join(name), &inputs))
    }

    async fn write(
        &self,
        export: &Export,
        format: Format,
        search: &Search,
        timeline: &Timeline,
    ) -> Result<()> {
        let bytes = export.to_bytes(format)?;
        match &self.output {
            Some(path) => write_atomically(path, &bytes, Readers::Usual)?,
            None => to_stdout(&bytes)?,
        }
        let Some(folder) = &self.report else { return Ok(()) };
        for (name, bytes) in
            report::FILES.iter().zip(report::files(export, &search.scope, timeline).await?)
        {
            write_atomically(&folder.join(name), &bytes, Readers::Usual)?;
        }
        Ok(())
    }
}
