//! The steps after the passes: from what the analyst found to the answer.

use geoloupe_core::{EarlierImagery, Event, Feature, Report, answer};
use geoloupe_search::{Finished, Listener};

use crate::{
    EarlierResult, Job,
    colours::add_colours,
    error::blocking_in_place,
    zone_coverage::{Looks, zone_rows},
};

impl Job {
    /// The report before anything has happened.
    pub fn opening_report(&self) -> Report {
        self.described(self.search.opening_report())
    }

    /// With what was asked, rather than what the analyst was told.
    fn described(&self, report: Report) -> Report {
        Report {
            query: self.order.query.clone(),
            reading: self.plan.estimate.reading.clone(),
            inquiry: Some(Box::new(self.assignment.inquiry.clone())),
            before: report.before.clone().or_else(|| {
                let about = self.order.before.as_ref()?.about();
                Some(EarlierImagery {
                    name: about.name.clone(),
                    date: about.date.clone(),
                    offset_m: None,
                })
            }),
            compared_with: self.references.description(),
            ..report
        }
    }

    /// Adds what depends on no other find: its zone and its power.
    pub(crate) fn label(&self, find: &mut Feature, id_prefix: &str) {
        find.id.insert_str(0, id_prefix);
        find.properties.kwp = self.assignment.inquiry.power_of(&find.properties);
        find.properties.zone = self.references.zone_of(find);
    }

    /// Leaves only the result in `finished`, and gives the finds that are set aside.
    pub(crate) async fn answer(
        &self,
        finished: &mut Finished,
        earlier: Option<&EarlierResult>,
        id_prefix: &str,
        looks: &Looks,
        listener: Listener<'_>,
    ) -> Vec<Feature> {
        finished.report = self.described(std::mem::take(&mut finished.report));
        for find in finished.features.iter_mut().chain(&mut finished.unsure) {
            self.label(find, id_prefix);
        }
        let published: Vec<_> =
            finished.features.iter().map(|find| find.properties.clone()).collect();
        if let Some(earlier) = earlier {
            earlier.add_to(finished);
            finished
                .features
                .iter_mut()
                .chain(&mut finished.unsure)
                .for_each(|find| self.label(find, ""));
        }
        let Finished { report, features, unsure, .. } = finished;
        let scope = &self.search.scope;
        let finds = features.iter_mut().chain(unsure).collect();
        let question = &self.assignment.inquiry.question;
        if let Some(text) = add_colours(question, scope.source.as_ref(), finds).await {
            listener(Event::Warning { text: text.clone() });
            report.warnings.push(text);
        }
        if let Some(zones) = &self.order.zones {
            report.totals = zone_rows(zones, scope, report, looks).await;
        }
        blocking_in_place(|| answer::apply(report, features));
        let taken_over = features.len() - published.len();
        for (index, find) in features.iter().enumerate() {
            if index.checked_sub(taken_over).is_none_or(|index| published[index] != find.properties)
            {
                listener(Event::Feature(Box::new(find.clone())));
            }
        }
        self.references.compare(features, listener);
        self.references.report(features, report, listener);
        features.extract_if(.., |find| find.properties.set_aside.is_some()).collect()
    }
}
