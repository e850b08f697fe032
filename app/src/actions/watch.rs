//! The open search: following it, stopping it, resuming it and closing it.

use geoloupe_core::{
    Event, Feature, Filter, Status,
    api::{SearchInfo, SearchRequest},
};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, Answer},
    glue::{Listener, callback},
    model::{Finds, Palette, Progress, fold},
    state::{State, Tab, Tool},
};

pub async fn load_finds(id: &str) -> Answer<Finds> {
    let features: Vec<Feature> = api::get(&format!("/api/searches/{id}/features")).await?;
    Ok(features.into_iter().map(|feature| (feature.id.clone(), feature.into())).collect())
}

impl State {
    /// Opens a search. Its events are replayed from the start, so nothing is run twice.
    pub async fn watch(self, mut search: SearchInfo) -> Answer<()> {
        self.close_search();
        let (id, is_running) = (search.id.clone(), search.report.status == Status::Running);
        search.report.warnings.clear();
        // Re-ranking changes these after the last event.
        let settled =
            (!is_running).then(|| (search.report.summary.clone(), search.report.threshold));
        self.draft.write().query.clone_from(&search.report.query);
        self.search.set(Some(search));
        self.tab.set(Tab::Results);
        let take = callback(move |batch: String| self.take_events(&batch, settled.clone()));
        let connected = callback(move |is_connected| self.is_connected.set(is_connected));
        self.listener.set_value(Some(Listener::new(
            &format!("/api/searches/{id}/events?features={is_running}"),
            &take,
            &connected,
        )));
        let request: SearchRequest = api::get(&format!("/api/searches/{id}/request")).await?;
        if self.search_id.get_untracked().as_ref() == Some(&id) {
            self.searched_area.set(request.area.and_then(|area| serde_json::from_value(area).ok()));
        }
        if is_running { Ok(()) } else { self.refresh_finds(id).await }
    }

    /// Events do not hold the reviews made after a search's end.
    pub(super) async fn refresh_finds(self, id: String) -> Answer<()> {
        let finds = load_finds(&id).await?;
        if self.search_id.get_untracked() == Some(id) {
            self.finds.set(finds);
        }
        Ok(())
    }

    fn take_events(self, batch: &str, settled: Option<(String, Option<f64>)>) {
        let is_live = settled.is_none();
        let events: Vec<Event> = serde_json::from_str(batch).unwrap_or_default();
        let mut news = None;
        if let Some(search) = self.search.write().as_mut() {
            let (mut progress, mut finds) = (self.progress.write(), self.finds.write());
            for event in events {
                match &event {
                    Event::Pass { pass } => {
                        news = Some(format!("Pass {pass} of {}", geoloupe_core::MAX_PASSES));
                    }
                    Event::Done(report) => {
                        news = Some(format!(
                            "{} {}",
                            report.summary,
                            report.error.as_deref().unwrap_or_default()
                        ));
                    }
                    _ => {}
                }
                fold(event, &mut search.report, &mut progress, &mut finds);
            }
            if let Some(settled) = settled {
                (search.report.summary, search.report.threshold) = settled;
            }
        }
        if let Some(news) = news.filter(|_| is_live) {
            self.announcement.set(news);
            if !untrack(|| self.is_running()) {
                self.attempt(self.load_history());
            }
        }
    }

    /// Searches the cells that failed or were not reached.
    pub fn resume(self, id: String, max_calls: u32) {
        self.begin(async move {
            let route = format!("/api/searches/{id}/resume?max_calls={max_calls}");
            self.watch(api::send(Method::POST, &route, &()).await?).await?;
            self.load_history().await
        });
    }

    pub fn stop(self) {
        let Some(id) = self.search_id.get_untracked() else { return };
        self.attempt(async move {
            api::send::<SearchInfo>(Method::POST, &format!("/api/searches/{id}/cancel"), &())
                .await
                .map(drop)
        });
    }

    /// A search that is still running goes on without the page.
    pub fn close_search(self) {
        if let Some(listener) = self.listener.write_value().take() {
            listener.close();
        }
        self.search.set(None);
        self.searched_area.set(None);
        self.progress.set(Progress::default());
        self.finds.set(Finds::default());
        if self.layers.read_untracked().is_empty() {
            self.palette.set_value(Palette::default());
        }
        self.filter.set(Filter::default());
        self.selected.set(None);
        self.undo.set(Vec::new());
        self.is_connected.set(true);
        self.use_tool(Tool::Select);
    }
}
