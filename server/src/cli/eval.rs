//! `geoloupe eval`.

use std::path::PathBuf;

use clap::Args;
use geoloupe_engine::{
    Engine, Error, Result,
    files::{Readers, check_output_folder, write_atomically},
};
use geoloupe_eval::{
    Case, CaseResult, Labelled, Rule, Strategy, Trial, errors_page, examples, from_geojson,
    join_into_scenes, table,
};
use indicatif::ProgressBar;
use serde::Serialize;

use super::{Exit, announce_model, imagery::AreaArgs, options::Options, to_stdout};

const FILES: [&str; 2] = ["scores.json", "errors.html"];

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Arguments {
    /// A folder with images/ and a COCO labels.json; or, with --truth, any imagery
    #[arg(value_name = "DIR")]
    data: String,
    /// The objects that are truly on the imagery, as GeoJSON
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    #[command(flatten)]
    place: AreaArgs,
    /// The category to score, if the labels have several
    #[arg(long)]
    category: Option<String>,
    /// The words to search with [default: "find" and the category]
    #[arg(long)]
    query: Option<String>,
    /// The images to score, or `all`
    #[arg(long, default_value = "test", conflicts_with = "truth")]
    split: String,
    /// Score only the first N images
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "truth")]
    limit: Option<u32>,
    /// When a find is right: iou:0.5, metres:6, point or within [default: by category]
    #[arg(long = "match", value_name = "RULE")]
    rule: Option<Rule>,
    /// Join the images into scenes about this wide
    #[arg(long, value_name = "METRES", value_parser = super::imagery::metres, conflicts_with = "truth")]
    mosaic: Option<f64>,
    /// Have a model sweep each image closely
    #[arg(long)]
    thorough: bool,
    /// Compare one pass, enlarging the capture, the zoom loop and --thorough
    #[arg(long, conflicts_with = "thorough")]
    ablate: bool,
    /// Find by example, with this many of each image's labels as the examples
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=20), conflicts_with_all = ["ablate", "clicks"])]
    examples: Option<u8>,
    /// How often to draw those examples, each time with its own seed
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=100), requires = "examples")]
    draws: u64,
    /// Replay rough clicks on the labels, and score what each is taken to mean
    #[arg(long, conflicts_with = "ablate")]
    clicks: bool,
    /// Print JSON rather than a table
    #[arg(long)]
    json: bool,
    /// Write scores.json, and errors.html with the worst images, into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let engine = Engine::new(arguments.options.clone().into())?;
    if let Some(folder) = &arguments.output {
        check_output_folder(folder, &FILES, arguments.truth.as_deref().as_slice())?;
    }
    let Labelled { category, cases, is_synthetic } = arguments.load(&engine).await?;
    announce_model(&engine);
    let usual = if arguments.examples.is_some() { Rule::Point } else { Rule::usual_for(&category) };
    let trial = Trial {
        engine: &engine,
        category: &category,
        query: arguments.query.as_deref(),
        rule: arguments.rule.unwrap_or(usual),
        thorough: arguments.thorough,
        strategy: None,
    };
    let bar = ProgressBar::new(cases.len() as u64);
    if arguments.clicks {
        let scores = trial.replay_clicks(&cases, || bar.inc(1)).await?;
        bar.finish_and_clear();
        return arguments.write(&scores, &[]).await;
    }
    let rounds = arguments.rounds(cases)?;
    bar.set_length(rounds.iter().map(|(_, cases)| cases.len() as u64).sum());
    let mut all = Vec::new();
    let mut outcomes = Vec::new();
    // The costliest first, so that a budget too small for it is refused before any is spent.
    for (strategy, cases) in rounds.iter().rev() {
        let (mut scores, round_outcomes) =
            Trial { strategy: *strategy, ..trial.clone() }.run(cases, || bar.inc(1)).await?;
        if outcomes.is_empty() {
            outcomes = round_outcomes;
        }
        if is_synthetic {
            scores.note = Some(format!(
                "the imagery is synthetic, so these figures say nothing of accuracy in the field. {}",
                scores.note.unwrap_or_default()
            ));
        }
        all.insert(0, scores);
    }
    bar.finish_and_clear();
    if arguments.examples.is_some() {
        examples::average(&mut all);
    }
    arguments.write(&all, &outcomes).await
}

impl Arguments {
    /// A column of the table each.
    fn rounds(&self, cases: Vec<Case>) -> Result<Vec<(Option<Strategy>, Vec<Case>)>> {
        let drawn = |count: u8, seed| Ok((None, examples::draw(&cases, count.into(), seed)?));
        match self.examples {
            Some(count) => (1..=self.draws).map(|seed| drawn(count, seed)).collect(),
            None if self.ablate => {
                Ok(Strategy::ALL.map(|strategy| (Some(strategy), cases.clone())).into())
            }
            None => Ok(vec![(None, cases)]),
        }
    }

    async fn write(&self, all: &[impl Serialize], outcomes: &[CaseResult<'_>]) -> Result<Exit> {
        let json = if let [only] = all {
            serde_json::to_string_pretty(only)?
        } else {
            serde_json::to_string_pretty(all)?
        } + "\n";
        let table = table(all);
        to_stdout(if self.json { &json } else { &table }.as_bytes())?;
        if let Some(folder) = &self.output {
            for (name, text) in FILES.iter().zip([json, errors_page(&table, outcomes).await?]) {
                write_atomically(&folder.join(name), text.as_bytes(), Readers::Usual)?;
            }
        }
        Ok(Exit::Complete)
    }

    async fn load(&self, engine: &Engine) -> Result<Labelled> {
        let category = self.category.as_deref();
        if let Some(truth) = &self.truth {
            let files = self.place.options();
            let (source, extent) = self.place.open(engine, &self.data, None, &files).await?;
            files.layers.check().map_err(Error::refused)?;
            return from_geojson(source, extent, truth, category).await;
        }
        if self.place.says_where() {
            return Err(Error::refused(
                "--bbox, --area and --crs need --truth: a folder's images are scored whole",
            ));
        }
        let mut labelled =
            Labelled::read(self.data.as_ref(), category, &self.split, self.place.gsd)?;
        labelled.cases.truncate(self.limit.map_or(usize::MAX, |limit| limit as usize));
        if let Some(metres) = self.mosaic {
            labelled.cases = join_into_scenes(labelled.cases, metres).await?;
        }
        Ok(labelled)
    }
}
