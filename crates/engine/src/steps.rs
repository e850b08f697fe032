//! The steps after the passes: from what the analyst found to the answer.

use geoloupe_core::{Event, Feature, Filter, Properties, answer, summary};
use geoloupe_search::{Finished, Listener};
use tokio_util::sync::CancellationToken;

use crate::{
    CheckpointKey, EarlierResult, Engine, Job, Result, colours::add_colours,
    error::blocking_in_place, job::Found, zone_coverage::zone_rows,
};

/// Something that is worked out from the finds. Analysts only find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Outlines the finds that have only a box, if that was asked for.
    Outline,
    /// Searches an earlier date, and says of each find whether it is new.
    CompareDates,
    /// Adds the finds of the search that this one follows up.
    TakeOver,
    /// Reads the colours that the question needs.
    Colour,
    /// Works out how much of each zone was searched.
    MeasureZones,
    /// Applies the question's conditions, and totals and words the answer.
    Select,
    /// Matches the finds with a register and with OpenStreetMap.
    Match,
    /// Words the summary of all that.
    Summarise,
}

impl Step {
    /// Every step, in the order in which they are taken: after the passes, and again after each
    /// review or ranking. A stored result keeps what the steps that read imagery have given it.
    pub const ALL: [Self; 8] = [
        Self::Outline,
        Self::CompareDates,
        Self::TakeOver,
        Self::Colour,
        Self::MeasureZones,
        Self::Select,
        Self::Match,
        Self::Summarise,
    ];
}

/// One run through the steps.
pub(crate) struct Steps<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) job: &'a Job,
    pub(crate) checkpoint: Option<&'a CheckpointKey>,
    /// Takes finds as the analyst gave them, and labels them for `listener`.
    pub(crate) relay: Listener<'a>,
    pub(crate) listener: Listener<'a>,
    pub(crate) cancel: &'a CancellationToken,
    pub(crate) id_prefix: &'a str,
    /// The result that is followed up, until its finds are taken over.
    pub(crate) earlier: Option<EarlierResult>,
    /// The new finds as the listener last heard of them.
    pub(crate) published: Vec<Properties>,
}

impl Steps<'_> {
    pub(crate) async fn take_all(mut self, found: &mut Found) -> Result<()> {
        for step in Step::ALL {
            Box::pin(self.take(step, found)).await?;
        }
        Ok(())
    }

    async fn take(&mut self, step: Step, found: &mut Found) -> Result<()> {
        let Self { engine, job, listener, .. } = *self;
        let Finished { report, features, .. } = &mut found.finished;
        match step {
            Step::Outline => {
                let taken_over = self.earlier.as_mut().map(|earlier| &mut earlier.features[..]);
                let taken_over = taken_over.unwrap_or_default();
                let finished = &mut found.finished;
                engine.trace_result(job, finished, taken_over, self.relay, self.cancel).await;
            }
            Step::CompareDates => self.compare_dates(found).await?,
            Step::TakeOver => self.take_over(&mut found.finished),
            Step::Colour => self.colour(&mut found.finished).await,
            Step::MeasureZones => {
                if let Some(zones) = &job.order.zones {
                    let looks = found.looks.get_mut();
                    report.totals = zone_rows(zones, &job.search.scope, report, looks).await;
                }
            }
            Step::Select => {
                blocking_in_place(|| answer::apply(report, features));
                self.publish_changes(features);
            }
            Step::Match => {
                job.references.compare(features, listener);
                job.references.report(features, report, listener);
            }
            Step::Summarise => {
                let properties = features.iter().map(|feature| &feature.properties);
                report.summary = summary::restated(report, properties, &Filter::default());
            }
        }
        Ok(())
    }

    async fn compare_dates(&self, found: &mut Found) -> Result<()> {
        let Self { engine, job, checkpoint, relay, cancel, .. } = *self;
        if job.assignment.looks {
            engine.compare_dates(job, found, checkpoint, relay, cancel).await?;
            let finds = found.finished.features.iter();
            for find in finds.filter(|find| find.properties.change.is_some()) {
                relay(Event::Feature(Box::new(find.clone())));
            }
        }
        Ok(())
    }

    /// The new finds first get the ids and labels under which they were published.
    fn take_over(&mut self, finished: &mut Finished) {
        finished.report = self.job.described(std::mem::take(&mut finished.report));
        let label_all = |finished: &mut Finished, id_prefix| {
            for find in finished.features.iter_mut().chain(&mut finished.unsure) {
                self.job.label(find, id_prefix);
            }
        };
        label_all(finished, self.id_prefix);
        let published = finished.features.iter().map(|find| find.properties.clone()).collect();
        if let Some(earlier) = &self.earlier {
            earlier.add_to(finished);
            label_all(finished, "");
        }
        self.published = published;
    }

    async fn colour(&self, Finished { report, features, unsure, .. }: &mut Finished) {
        let finds = features.iter_mut().chain(unsure).collect();
        let question = &self.job.assignment.inquiry.question;
        let source = self.job.search.scope.source.as_ref();
        if let Some(text) = add_colours(question, source, finds).await {
            (self.listener)(Event::Warning { text: text.clone() });
            report.warnings.push(text);
        }
    }

    /// The finds that were taken over come first, and have not been published at all.
    fn publish_changes(&self, features: &[Feature]) {
        let (taken_over, new) = features.split_at(features.len() - self.published.len());
        let changed =
            new.iter().zip(&self.published).filter(|(now, then)| now.properties != **then);
        for find in taken_over.iter().chain(changed.map(|(now, _)| now)) {
            (self.listener)(Event::Feature(Box::new(find.clone())));
        }
    }
}
