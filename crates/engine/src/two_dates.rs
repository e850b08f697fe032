//! A search of an earlier date beside the later one, and what changed between them.

use std::sync::Arc;

use geoloupe_core::{
    Advice, AnalystKind, Change, EarlierImagery, Event, Feature, Report, Status, api::Estimate,
    counted, rounded,
};
use geoloupe_imagery::{Source, aligned};
use geoloupe_search::{
    Finished, Listener, Scope, Verdicts,
    change::{Date, Evidence, PairJudge, offset, weigh},
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{
    CheckpointKey, Engine, Error, Job, Order, Result, job::Found, spec::choice_of,
    zone_coverage::Looks,
};

/// What the ids of the earlier date's finds start with.
const EARLIER_IDS: &str = "before-";

/// The earlier imagery of a search, laid over the later as the search laid it.
pub fn earlier_as_searched(
    before: Arc<dyn Source>,
    later: &dyn Source,
    report: &Report,
) -> Result<Arc<dyn Source>> {
    let grid = later.grid();
    let scale = report.inquiry.as_ref().map_or(1.0, |inquiry| inquiry.metres_per_pixel);
    let offset = report.before.as_ref().and_then(|before| before.offset_m).unwrap_or_default();
    let scale = if scale > 0.0 { scale } else { grid.metres_per_pixel().unwrap_or(1.0) };
    Ok(aligned(before, later, offset.map(|metres| metres / scale))?)
}

impl Job {
    /// The model requests that each date may make. A tenth is kept for comparing them.
    pub(crate) fn calls_for_each_date(&self) -> u32 {
        let all = self.search.max_calls;
        ((all - all.div_ceil(10)) / 2).max(self.plan.estimate.calls / 2)
    }
}

impl Engine {
    /// Refuses earlier imagery that cannot be searched, and adds its share to the estimate.
    pub(crate) async fn plan_earlier(&self, job: &mut Job) -> Result<()> {
        let Some(before) = job.order.before.clone().filter(|_| job.assignment.looks) else {
            return Ok(());
        };
        let (grid, scope) = (before.grid(), &job.search.scope);
        let here = scope.source.grid().bbox_of(scope.window);
        if grid.bbox().zip(here).is_some_and(|(there, here)| !there.touches(here)) {
            return Err(Error::refused(format!(
                "the earlier imagery, {}, does not cover this area",
                before.about().name
            )));
        }
        let source = aligned(before, scope.source.as_ref(), [0.0; 2])?;
        let earlier = Box::pin(
            self.prepare(Order { like: job.order.like.clone(), ..earlier_order(job, source) }),
        )
        .await;
        let Estimate { windows, download_mb, calls, .. } =
            earlier.map_err(of_earlier)?.plan.estimate;
        let estimate = &mut job.plan.estimate;
        estimate.windows += windows;
        estimate.download_mb += download_mb;
        estimate.calls += calls + u32::from(job.search.analyst.model().is_some());
        estimate.cost_usd = estimate
            .prices
            .map(|prices| prices.cost(estimate.calls, geoloupe_core::Tokens::default()));
        Ok(())
    }

    /// Searches the earlier date, says of each find what became of it, and adds those that are gone.
    pub(crate) async fn compare_dates(
        &self,
        job: &Job,
        later: &mut Found,
        checkpoint: Option<&CheckpointKey>,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let Some(before) = job.order.before.clone() else { return Ok(()) };
        let scope = &job.search.scope;
        let about = before.about().clone();
        let warn = |report: &mut Report, text: String| {
            listener(Event::Warning { text: text.clone() });
            report.warnings.push(text);
        };
        let in_place = aligned(before.clone(), scope.source.as_ref(), [0.0; 2])?;
        let offset = cancel.run_until_cancelled(offset(scope, in_place.as_ref())).await.flatten();
        let metres = scope.working_scale().mean();
        let offset_m = offset.map(|pixels| pixels.map(|pixels| rounded(pixels * metres, 2)));
        later.finished.report.before =
            Some(EarlierImagery { name: about.name, date: about.date, offset_m });
        if matches!(later.finished.report.status, Status::Failed | Status::Cancelled) {
            later
                .finished
                .features
                .iter_mut()
                .for_each(|find| find.properties.change = Some(Change::Uncertain));
            return Ok(());
        }
        if offset.is_none() {
            let text = "The two dates have too little in common to measure their offset, so each was taken to lie where it says.";
            warn(&mut later.finished.report, text.to_owned());
        }
        let source = aligned(before, scope.source.as_ref(), offset.unwrap_or_default())?;
        let mut order = earlier_order(job, source);
        order.saved_examples = job.learned_examples(Verdicts::default()).await?;
        let earlier_job = Box::pin(self.prepare(order)).await.map_err(of_earlier)?;
        // Its finds are not shown until they are compared.
        let relay = |event| {
            if matches!(event, Event::Pass { .. } | Event::Region(_) | Event::Cell(_)) {
                listener(event);
            }
        };
        let checkpoint = checkpoint.map(CheckpointKey::of_earlier_date);
        let mut earlier =
            Box::pin(self.find(&earlier_job, checkpoint.as_ref(), &relay, cancel)).await?;
        self.trace_result(&earlier_job, &mut earlier.finished, &mut [], &relay, cancel).await;
        later.journals.append(&mut earlier.journals);
        add_report(&mut later.finished.report, &earlier.finished.report, listener);

        let scopes = [&earlier_job.search.scope, scope];
        let [of_earlier, of_later] = evidence(scopes, [&earlier, later]).await;
        let Finished { report, features, unsure, .. } = &mut later.finished;
        unsure.clear();
        let mut cases: Vec<_> =
            of_later.into_iter().map(|evidence| (evidence, Change::New)).collect();
        for (mut find, evidence) in earlier.finished.features.into_iter().zip(of_earlier) {
            if evidence != Evidence::Matched {
                find.id.insert_str(0, EARLIER_IDS);
                features.push(find);
                cases.push((evidence, Change::Gone));
            }
        }
        for (find, (evidence, if_changed)) in features.iter_mut().zip(&cases) {
            find.properties.change = Some(evidence.verdict(*if_changed));
        }
        if report.model.is_some() {
            let judging = Box::pin(ask_model(job, scopes, &cases, features, report));
            if let Some(text) = cancel.run_until_cancelled(judging).await.flatten() {
                warn(report, text);
            }
        }
        Ok(())
    }
}

fn of_earlier(error: Error) -> Error {
    match error {
        Error::Refused(refusal) => Error::refused(format!("in the earlier imagery, {refusal}")),
        error => error,
    }
}

/// The same analyst's search for the same things, and nothing that is worked out from them.
fn earlier_order(job: &Job, source: Arc<dyn Source>) -> Order {
    Order {
        query: job.search.query.clone(),
        source,
        analyst: choice_of(job.search.analyst.kind()),
        max_calls: job.calls_for_each_date(),
        // Workers know only the later imagery.
        stays_here: true,
        before: None,
        like: Vec::new(),
        thread: Vec::new(),
        scene_summary: false,
        note: None,
        register: None,
        osm: false,
        zones: None,
        earlier: None,
        ..job.order.clone()
    }
}

/// The evidence on the finds of the earlier date, and on those of the later.
async fn evidence(scopes: [&Scope; 2], found: [&Found; 2]) -> [Vec<Evidence>; 2] {
    let has_seen = found.map(|Found { finished, looks, .. }| {
        let is_whole = finished.report.status == Status::Complete;
        let looks: &Mutex<Looks> = looks;
        move |point| is_whole || looks.lock().cover(point)
    });
    let [earlier, later] = [0, 1].map(|date| Date {
        scope: scopes[date],
        finds: &found[date].finished.features,
        unsure: &found[date].finished.unsure,
        has_seen: &has_seen[date],
    });
    [weigh(&earlier, &later).await, weigh(&later, &earlier).await]
}

fn add_report(report: &mut Report, earlier: &Report, listener: Listener<'_>) {
    report.status = match earlier.status {
        Status::Complete | Status::Running => report.status,
        Status::Cancelled => Status::Cancelled,
        Status::Partial | Status::Failed => Status::Partial,
    };
    let failure = earlier.error.iter().map(|cause| format!("It could not be searched: {cause}."));
    let is_short = earlier.error.is_none() && earlier.coverage.share < report.coverage.share - 0.05;
    let shortfall =
        is_short.then(|| format!("Only {}. Finds elsewhere are uncertain.", earlier.coverage));
    let fresh = earlier.warnings.iter().filter(|text| !report.warnings.contains(text)).cloned();
    for text in failure.chain(shortfall).chain(fresh).collect::<Vec<_>>() {
        let text = format!("The earlier date: {text}");
        listener(Event::Warning { text: text.clone() });
        report.warnings.push(text);
    }
    let credits: Vec<_> = earlier
        .attribution
        .iter()
        .filter(|credit| !report.attribution.contains(credit))
        .cloned()
        .collect();
    report.attribution.extend(credits);
    report.calls_wanted =
        [report.calls_wanted, earlier.calls_wanted].into_iter().flatten().reduce(|a, b| a + b);
    report.add_usage(earlier.calls, earlier.tokens);
}

/// Has the model confirm each change. Gives a warning if it could not judge them all.
async fn ask_model(
    job: &Job,
    scopes: [&Scope; 2],
    cases: &[(Evidence, Change)],
    finds: &mut [Feature],
    report: &mut Report,
) -> Option<String> {
    let analyst = job.search.analyst.as_ref();
    let model =
        if analyst.kind() == AnalystKind::Hybrid { analyst.judge()?.model } else { analyst };
    let open: Vec<_> = (0..cases.len()).filter(|index| cases[*index].0.is_open()).collect();
    let max_calls = job.search.max_calls.saturating_sub(report.calls);
    let judge = PairJudge { model, query: &job.search.query, scopes, max_calls };
    let judged = judge.judge(&open.iter().map(|index| &finds[*index]).collect::<Vec<_>>()).await;
    report.add_usage(judged.calls, judged.tokens);
    for (index, has_changed) in open.iter().zip(&judged.has_changed) {
        let change = &mut finds[*index].properties.change;
        *change = Some(match (has_changed, *change) {
            (Some(true), _) => cases[*index].1,
            // Only the model and the pixels together call a find unchanged that one date lacks.
            (Some(false), Some(Change::Uncertain)) => Change::Same,
            _ => Change::Uncertain,
        });
    }
    let left = judged.has_changed.iter().filter(|verdict| verdict.is_none()).count();
    (left > 0).then(|| {
        report.status =
            if report.status == Status::Complete { Status::Partial } else { report.status };
        let cause = judged.failure.unwrap_or_else(|| {
            report.calls_wanted =
                Some(report.calls_wanted.unwrap_or(0) + left.div_ceil(PairJudge::PAIRS) as u32);
            format!("the budget is spent. {}", Advice::RaiseBudget)
        });
        format!(
            "The model did not compare the dates of {}, left uncertain: {cause}.",
            counted(left, "find")
        )
    })
}
