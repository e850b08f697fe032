//! The step that gives an outline and an area to the finds that have only a box.

use geo::BoundingRect;
use geoloupe_core::{Event, Feature, Finder, Finding, Status, categories::form_of, counted};
use geoloupe_search::{Finished, Listener, Scope};
use tokio_util::sync::CancellationToken;

use crate::{Engine, Job, Result};

fn has_only_box(find: &Feature) -> bool {
    find.properties.area_m2.is_none()
        && ![Finder::Osm, Finder::User].contains(&find.properties.source)
}

impl Engine {
    /// The finds stand if it fails or is cancelled, but the result is then not complete.
    pub(crate) async fn trace_result(
        &self,
        job: &Job,
        Finished { report, features, .. }: &mut Finished,
        taken_over: &mut [Feature],
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) {
        if !job.order.trace {
            return;
        }
        let changed = |find: &Feature| listener(Event::Feature(Box::new(find.clone())));
        let tracing = async {
            let scope = &job.search.scope;
            // The earlier finds are announced later, and that search has warned of their boxes.
            self.trace(scope, taken_over, &|_| {}).await?;
            self.trace(scope, features, &changed).await
        };
        let (status, warning) = match cancel.run_until_cancelled(tracing).await {
            Some(Ok(warning)) => (Status::Complete, warning),
            Some(Err(cause)) => {
                (Status::Partial, Some(format!("Some finds were not outlined: {cause}.")))
            }
            None => (Status::Cancelled, Some("Some finds may not have been outlined.".to_owned())),
        };
        if report.status == Status::Complete {
            report.status = status;
        }
        if let Some(text) = warning {
            listener(Event::Warning { text: text.clone() });
            report.warnings.push(text);
        }
    }

    /// Outlines the finds that have only a box, and tells `changed` of each. Gives a warning if
    /// some keep their box.
    pub async fn trace(
        &self,
        scope: &Scope,
        finds: &mut [Feature],
        changed: &(dyn Fn(&Feature) + Sync),
    ) -> Result<Option<String>> {
        let grid = scope.source.grid();
        let boxed = finds.iter().enumerate().filter(|(_, find)| has_only_box(find));
        let (indices, boxes): (Vec<_>, Vec<_>) = boxed
            .filter_map(|(index, find)| {
                Some((index, (grid.bounds_of(find)?, form_of(&find.properties.category))))
            })
            .unzip();
        let mut left = boxes.len();
        let mut take = |at: usize, outline: geo::MultiPolygon| {
            let find = &mut finds[indices[at]];
            let bounds = outline.bounding_rect().map_or(boxes[at].0, Into::into);
            let finding =
                Finding { outline: Some(outline), ..Finding::new(Finder::User, "", bounds) };
            find.take_shape_of(geoloupe_search::feature(scope, String::new(), &finding, 0));
            left -= 1;
            changed(find);
        };
        self.outliner.trace(scope, &boxes, &mut take).await?;
        Ok((left > 0).then(|| {
            format!(
                "No plausible outline was seen for {}, so only the box is given.",
                counted(left, "find")
            )
        }))
    }
}
