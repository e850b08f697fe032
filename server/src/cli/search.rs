//! `geoloupe search`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clap::Args;
use geoloupe_core::{
    AnalystKind, Event, Filter, Pixel, Rect, Status, answer::USUAL_KWP_PER_M2, priced_calls,
};
use geoloupe_engine::{
    CheckpointKey, Ended, Engine, Error, Job, NamedRegister, Order, Result, USUAL_KNOWN_WITHIN,
    files::{read_register, read_zones},
    report::Timeline,
};
use geoloupe_geodata::{
    Crs, ReadOptions,
    export::{Export, Format},
};
use geoloupe_search::Verdicts;
use geoloupe_search::{Extent, Finished};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    Exit, announce_model, ask, imagery::AreaArgs, interruption, models::prepare_asking,
    options::Options, outputs::Outputs, printable, progress::Progress, queue::QueueOptions,
    to_stdout,
};

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Arguments {
    /// What to find. Without it, all that stands out is marked
    query: Option<String>,
    /// A file, a folder, the URL of a file or a service, a tile URL template, or a name such as `sample`
    #[arg(long, env = "GEOLOUPE_IMAGERY", hide_env_values = true, value_name = "SOURCE")]
    imagery: String,
    /// Imagery of an earlier date, in any of those forms. Each find then says what changed
    #[arg(long, value_name = "SOURCE")]
    before: Option<String>,
    #[command(flatten)]
    place: AreaArgs,
    /// An example to find more of, in the file's pixels from its top left. May be repeated
    #[arg(long, value_name = "X,Y,W,H", value_parser = example, allow_hyphen_values = true)]
    like: Vec<Rect<Pixel>>,
    /// Keep those examples, or the surest finds by words, so that a search for this name finds their like anywhere
    #[arg(long, value_name = "NAME")]
    save_examples: Option<String>,
    /// Compare the finds with a register: a CSV or Excel table of coordinates, or any format of --area
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// The register's columns of east and north, or the one that holds both [default: likely ones]
    #[arg(long, value_name = "X,Y", requires = "known")]
    known_columns: Option<String>,
    /// The register's column that names each record [default: a likely one]
    #[arg(long, value_name = "NAME", requires = "known")]
    known_id: Option<String>,
    /// The register's coordinate system, if it is not WGS 84
    #[arg(long, value_name = "EPSG:N", requires = "known")]
    known_crs: Option<Crs>,
    /// How far a record may lie from its object
    #[arg(long, value_name = "METRES", default_value_t = USUAL_KNOWN_WITHIN, requires = "known")]
    known_within: f64,
    /// Total the finds by these named polygons, in any format of --area. Without an area, search them
    #[arg(long, value_name = "FILE")]
    zones: Option<PathBuf>,
    /// The field that holds the zones' names [default: a likely one]
    #[arg(long, value_name = "NAME", requires = "zones")]
    zone_field: Option<String>,
    /// The peak power of a square metre of solar panel
    #[arg(long, value_name = "KWP", default_value_t = USUAL_KWP_PER_M2)]
    kwp_per_m2: f64,
    /// Start again, rather than resume an unfinished search of a large area
    #[arg(long)]
    fresh: bool,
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
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    queue: QueueOptions,
    #[command(flatten)]
    options: Options,
}

fn example(text: &str) -> std::result::Result<Rect<Pixel>, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let four = numbers.and_then(|numbers| <[f64; 4]>::try_from(numbers).ok());
    four.map(Rect::from).ok_or("give four numbers of pixels: left,top,width,height")
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let engine = Engine::new(arguments.options.clone().into())?;
    let mut job = prepare_asking(&engine, arguments.order(&engine).await?).await?;
    if arguments.dry_run {
        return describe(&job).map(|()| Exit::Complete);
    }
    let format = arguments.outputs.check(&arguments.inputs(), &job.search.scope)?;
    arguments.save_examples.as_deref().map_or(Ok(()), |name| agree_on_name(&engine, &job, name))?;
    let engine = arguments.queue.attach_to(engine).await?;
    if job.opening_report().inquiry.is_some_and(|inquiry| inquiry.question.has_conditions()) {
        eprintln!("Read as: {}", printable(&job.plan.estimate.reading));
    }
    if job.plan.has_cells() {
        eprintln!("Searching {}.", job.plan.estimate);
    }
    if job.plan.estimate.calls > 0 {
        announce_model(&engine);
        agree_on_budget(&mut job)?;
    }
    let (ended, timeline) = follow(&engine, &job, arguments.fresh).await?;
    let Finished { report, features, is_off_imagery, .. } = ended.finished;
    let export = Export::new(report, features, &Filter::default(), arguments.outputs.geometry);
    let exit = match export.report.status {
        Status::Complete => Exit::Complete,
        Status::Partial => Exit::Partial,
        Status::Cancelled => Exit::Interrupted,
        Status::Failed | Status::Running => {
            let cause = export.report.error.clone().unwrap_or_default();
            if is_off_imagery {
                ended.stored.settle();
                return Err(Error::refused(cause));
            }
            // A program that reads the output learns why. An earlier result in a file is kept.
            if arguments.outputs.output.is_none() && format == Format::Geojson {
                to_stdout(&export.to_bytes(format)?)?;
            }
            return Err(Error::Failed(cause));
        }
    };
    arguments.outputs.write(&export, format, &job, &timeline).await?;
    ended.stored.settle();
    if let Some(name) = &arguments.save_examples {
        let lesson = match job.learned_examples(Verdicts::default()).await? {
            Some(learned) => learned,
            None => engine.lesson_from_finds(job.order, export.features()).await?,
        };
        let saved = engine.save_examples(name, &lesson)?;
        eprintln!("Saved. Search for “{}” to find more, in any imagery.", printable(&saved.name));
    }
    Ok(exit)
}

async fn follow(engine: &Engine, job: &Job, fresh: bool) -> Result<(Ended, Timeline)> {
    let cancel = CancellationToken::new();
    let interrupted = interruption();
    let canceller = cancel.clone();
    tokio::spawn(async move {
        interrupted.await;
        canceller.cancel();
    });
    let progress = Progress::new();
    let started = Instant::now();
    let timeline = Mutex::new(Timeline::default());
    let listener = |event: Event| {
        timeline.lock().note(started.elapsed(), &event);
        progress.show(&event);
    };
    let ended =
        engine.run(job, Some(&CheckpointKey::ForCommand { fresh }), &listener, &cancel).await?;
    Ok((ended, timeline.into_inner()))
}

fn describe(job: &Job) -> Result<()> {
    let estimate = &job.plan.estimate;
    let more = estimate.model.as_ref().map(|_| {
        format!(
            "; closer looks may add more, up to {}",
            priced_calls(estimate.max_calls, "call", estimate.prices)
        )
    });
    eprintln!("Read as: {}", printable(&estimate.reading));
    eprintln!(
        "The {} analyst would search {estimate}{}.",
        estimate.analyst,
        more.unwrap_or_default()
    );
    if let Err(refusal) = job.check_budget() {
        eprintln!("warning: {refusal}");
    }
    to_stdout(format!("{}\n", serde_json::to_string_pretty(estimate)?).as_bytes())
}

fn agree_on_budget(job: &mut Job) -> Result<()> {
    let needed = job.plan.estimate.calls;
    let budget = job.search.max_calls;
    let priced = priced_calls(needed, "model call", job.plan.estimate.prices);
    let question = format!("This search needs {priced}, and the budget is {budget}. Make them?");
    if needed > budget && ask(&question) == Some(true) {
        job.search.max_calls = needed;
    }
    job.check_budget()
}

/// A script replaces its own examples each time that it runs, so it is only told.
fn agree_on_name(engine: &Engine, job: &Job, name: &str) -> Result<()> {
    if job.order.like.is_empty() && job.search.analyst.kind() != AnalystKind::Text {
        return Err(Error::refused("--save-examples needs --like, or a search by words"));
    }
    engine.backbone.check()?;
    let Some(saved) = engine.examples_replaced_by(name)? else { return Ok(()) };
    match ask(&format!("Examples are already saved as “{saved}”. Replace them?")) {
        Some(true) => {}
        Some(false) => return Err(Error::refused("give --save-examples another name")),
        None => eprintln!("warning: this replaces the examples saved as “{}”.", printable(&saved)),
    }
    Ok(())
}

fn named_register(path: &Path, options: &ReadOptions) -> Result<NamedRegister> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(NamedRegister { name, register: Arc::new(read_register(path, options)?) })
}

impl Arguments {
    async fn order(&self, engine: &Engine) -> Result<Order> {
        self.save_examples.as_deref().map(|name| engine.examples_replaced_by(name)).transpose()?;
        let files = self.place.options();
        let reading = |field: &Option<String>| ReadOptions {
            layers: files.layers.clone(),
            field: field.clone(),
            ..ReadOptions::default()
        };
        let zones = self
            .zones
            .as_deref()
            .map(|path| read_zones(path, &reading(&self.zone_field)))
            .transpose()?;
        let (source, extent) =
            self.place.open(engine, &self.imagery, zones.as_ref(), &files).await?;
        let table = ReadOptions {
            columns: self.known_columns.clone(),
            crs: self.known_crs.clone(),
            ..reading(&self.known_id)
        };
        let register =
            self.known.as_deref().map(|path| named_register(path, &table)).transpose()?;
        let before = match &self.before {
            // A tile service needs no area of its own here.
            Some(text) => {
                let around = source.grid().bbox().filter(|_| matches!(extent, Extent::Whole));
                let around = around.map_or(extent.clone(), |bbox| Extent::Area(bbox.into()));
                Some(engine.source(text, &files, &around).await?)
            }
            None => None,
        };
        files.layers.check().map_err(Error::refused)?;
        Ok(Order {
            before,
            thorough: self.thorough,
            refine: self.refine,
            scene_summary: self.scene_summary,
            like: self.like.clone(),
            register,
            known_within: self.known_within,
            zones: zones.map(Arc::new),
            kwp_per_m2: self.kwp_per_m2,
            ..engine.order(self.query.as_deref().unwrap_or_default(), source, extent)
        })
    }

    /// The files that the result must not replace.
    fn inputs(&self) -> Vec<&Path> {
        let given = [
            Some(Path::new(&self.imagery)),
            self.before.as_deref().map(Path::new),
            self.place.area.as_deref(),
            self.known.as_deref(),
            self.zones.as_deref(),
            self.options.osm_file.as_deref(),
            self.options.weights.as_deref(),
        ];
        given.into_iter().flatten().collect()
    }
}
