//! The open search: following it, stopping it, resuming it and closing it.

use geoloupe_core::{
    Event, Feature, Filter, Report, Status,
    api::{Changes, SearchInfo, SearchRequest},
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
    let text = api::get_text(&format!("/api/searches/{id}/features")).await?;
    // Growing wasm's memory once is much quicker than growing it for every few features.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 * text.len())));
    let features = Feature::list_from_json(&text).map_err(|_| api::problem_in(&text))?;
    Ok(features.into_iter().map(|feature| (feature.id.clone(), feature.into())).collect())
}

pub async fn cancel(id: &str) -> Answer<SearchInfo> {
    api::send(Method::POST, &format!("/api/searches/{id}/cancel"), &()).await
}

impl State {
    /// Opens a search. Its events are replayed from the start, so nothing is run twice.
    pub async fn watch(self, mut search: SearchInfo) -> Answer<()> {
        self.close_search();
        let id = search.id.clone();
        let is_running = search.report.status == Status::Running;
        let revision = search.revision;
        if is_running {
            search.report.warnings.clear();
        }
        self.next.draft.write().query.clone_from(&search.report.query);
        self.open.search.set(Some(search));
        self.recall_undo(&id);
        self.tab.set(Tab::Results);
        let take = callback(move |batch: String| match api::parse(&batch) {
            Ok(changes) if is_running => self.take_live(changes),
            Ok(changes) => self.take_replay(changes),
            Err(_) => self.problem.set(Some(api::problem(
                "the server sent events that this page cannot read. Reload it",
            ))),
        });
        let connected = callback(move |is_connected| self.open.is_connected.set(is_connected));
        self.open.listener.set_value(Some(Listener::new(
            &format!("/api/searches/{id}/events?features={is_running}"),
            &take,
            &connected,
        )));
        let request: SearchRequest = api::get(&format!("/api/searches/{id}/request")).await?;
        if self.is_open(&id) {
            self.next.draft.write().before = request.before;
            self.open
                .searched_area
                .set(request.area.and_then(|area| serde_json::from_value(area).ok()));
            let field = request.zone_field.unwrap_or_else(|| "name".to_owned());
            self.open.zones.set(request.zones.map(|zones| (zones, field)));
        }
        if !is_running {
            let finds = load_finds(&id).await?;
            if self.is_open(&id) {
                self.open.finds.set(finds);
                self.open.revision.set_value(Some(revision));
            }
        }
        Ok(())
    }

    /// Of a search that has ended, only the passes come from its events.
    fn take_replay(self, changes: Changes) {
        let mut progress = self.open.progress.write();
        for event in changes.events {
            fold(event, &mut Report::default(), &mut progress, &mut Finds::default());
        }
    }

    fn take_live(self, changes: Changes) {
        let mut news = None;
        if let Some(search) = self.open.search.write().as_mut() {
            let mut progress = self.open.progress.write();
            let mut finds = self.open.finds.write();
            for event in changes.events {
                match &event {
                    Event::Pass { pass } => {
                        news = Some(format!("Pass {pass} of {}", geoloupe_core::MAX_PASSES));
                    }
                    Event::Done(report) => {
                        let error = report.error.as_deref().unwrap_or_default();
                        news = Some(format!("{} {error}", report.summary));
                    }
                    _ => {}
                }
                fold(event, &mut search.report, &mut progress, &mut finds);
            }
        }
        if let Some(news) = news {
            self.announcement.set(news);
        }
        if !untrack(|| self.is_running()) {
            self.open.revision.set_value(Some(changes.revision));
            self.attempt(self.load_history());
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
        let Some(id) = self.open.search_id.get_untracked() else { return };
        self.attempt(async move { cancel(&id).await.map(drop) });
    }

    /// A search that is still running goes on without the page.
    pub fn close_search(self) {
        if let Some(listener) = self.open.listener.write_value().take() {
            listener.close();
        }
        self.open.search.set(None);
        self.open.revision.set_value(None);
        self.open.held.set(None);
        self.open.searched_area.set(None);
        self.open.zones.set(None);
        self.open.progress.set(Progress::default());
        self.open.finds.set(Finds::default());
        if self.layers.read_untracked().is_empty() {
            self.map.palette.set_value(Palette::default());
        }
        self.open.filter.set(Filter::default());
        self.open.selected.set(None);
        self.open.picked.write().clear();
        self.open.selected_row.set_value(0);
        self.map.hides_finds.set(false);
        self.problem.set(None);
        self.saving.undo.set(Vec::new());
        self.open.is_connected.set(true);
        self.use_tool(Tool::Select);
    }
}
