//! The loop, with an analyst that follows a script.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use geoloupe_core::{Event, Finder, Finding, Purpose, Rect, Status, Unit};
use geoloupe_imagery::Town;
use geoloupe_search::{
    Analyst, Brief, CellBackends, Ending, Extent, Finished, ImageSpec, Outcome, Request, Scope,
    Search, Seen, Sink, View,
};
use tokio_util::sync::CancellationToken;

/// Asks for the top left quarter of whatever it is shown, and sees a boat in pass `sees_in`.
struct Scripted {
    sees_in: u8,
    complete_in: u8,
    closer_looks_end: Ending,
}

#[async_trait]
impl Analyst for Scripted {
    fn name(&self) -> &'static str {
        "scripted"
    }

    fn eye(&self, _pass: u8) -> ImageSpec {
        ImageSpec::Model(64)
    }

    async fn look(&self, _view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        if brief.pass == self.sees_in {
            sink(Seen::Finding(Finding::new(
                Finder::Vision,
                "boat",
                Rect::new(0.1, 0.1, 0.1, 0.1),
            )));
        }
        sink(Seen::Request(Request::new(Purpose::Zoom, Rect::new(0.0, 0.0, 0.5, 0.5), "closer")));
        Outcome {
            ending: if brief.pass == 1 { Ending::Whole } else { self.closer_looks_end.clone() },
            is_complete: brief.pass == self.complete_in,
            sought: brief.earlier.iter().map(|earlier| earlier.id.clone()).collect(),
        }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        Vec::new()
    }
}

async fn run(sees_in: u8, complete_in: u8, closer_looks_end: Ending) -> Finished {
    let scope = Scope::unprobed(Arc::new(Town::variant(Town::HOME, 0)), &Extent::Whole).unwrap();
    let analyst = Arc::new(Scripted { sees_in, complete_in, closer_looks_end });
    let search = Search { max_calls: 20, ..Search::new("boats".to_owned(), scope, analyst) };
    search
        .run(&search.plan().unwrap(), &CellBackends::default(), &|_| {}, &CancellationToken::new())
        .await
}

#[tokio::test]
async fn it_stops_when_the_analyst_is_sure_and_after_three_passes_at_most() {
    for (complete_in, passes) in [(1, 1), (2, 2), (9, 3)] {
        let report = run(0, complete_in, Ending::Whole).await.report;
        assert_eq!((report.passes, report.status), (passes, Status::Complete));
    }
}

#[tokio::test]
async fn a_find_in_a_crop_lands_where_that_crop_lies() {
    let finished = run(2, 2, Ending::Whole).await;
    let place = finished.features[0].place().unwrap();
    assert!(
        place.lon < Town::HOME.lon - 0.0015 && place.lat > Town::HOME.lat + 0.0008,
        "{place:?}"
    );
}

#[tokio::test]
async fn only_a_whole_answer_takes_an_earlier_find_back() {
    assert!(run(1, 2, Ending::Whole).await.features.is_empty());
    for ending in [Ending::Failed("no list".to_owned()), Ending::Truncated("cut".to_owned())] {
        let finished = run(1, 2, ending).await;
        assert_eq!((finished.features.len(), finished.report.status), (1, Status::Partial));
    }
}

/// Hints at two places, finds a boat in the first, and then ends or is stopped.
struct Hinting(Option<CancellationToken>);

#[async_trait]
impl Analyst for Hinting {
    fn name(&self) -> &'static str {
        "hinting"
    }

    fn eye(&self, _pass: u8) -> ImageSpec {
        ImageSpec::Model(64)
    }

    async fn look(&self, _view: View, _brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let boat = |x| Finding::new(Finder::Text, "boat", Rect::new(x, 0.1, 0.1, 0.1));
        for seen in [Seen::Hint(boat(0.1)), Seen::Hint(boat(0.6)), Seen::Finding(boat(0.12))] {
            sink(seen);
        }
        if let Some(stop) = &self.0 {
            stop.cancel();
            std::future::pending::<()>().await;
        }
        Outcome { is_complete: true, ..Ending::Whole.into() }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        Vec::new()
    }
}

#[tokio::test]
async fn a_hint_is_shown_and_withdrawn_and_is_in_no_result_even_of_a_stopped_search() {
    for is_stopped in [false, true] {
        let cancel = CancellationToken::new();
        let scope =
            Scope::unprobed(Arc::new(Town::variant(Town::HOME, 0)), &Extent::Whole).unwrap();
        let analyst = Arc::new(Hinting(is_stopped.then(|| cancel.clone())));
        let search = Search { max_calls: 1, ..Search::new("boats".to_owned(), scope, analyst) };
        let told = Mutex::new(Vec::new());
        let listener = |event| match event {
            Event::Feature(feature) => told.lock().unwrap().push(format!("+{}", feature.id)),
            Event::Retract { id } => told.lock().unwrap().push(format!("-{id}")),
            _ => {}
        };
        let plan = search.plan().unwrap();
        let finished = search.run(&plan, &CellBackends::default(), &listener, &cancel).await;
        assert_eq!(
            told.into_inner().unwrap(),
            ["+hint-0-1", "+hint-0-2", "-hint-0-1", "+1-1-1", "-hint-0-2"]
        );
        assert_eq!(finished.features.len(), 1);
    }
}
