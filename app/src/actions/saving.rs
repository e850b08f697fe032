//! Sending changes to the server: in order, and again until it has answered.

use std::{collections::HashMap, time::Duration};

use geoloupe_core::{
    Event, Feature, Review,
    api::{Acceptance, Accepted, Edit, Problem},
    counted,
};
use gloo_net::http::Method;
use leptos::{ev, prelude::*, task::spawn_local};
use web_sys::js_sys::{Date, Math};

use super::watch::load_finds;
use crate::{
    api::{self, Answer, problem},
    glue::pause,
    model::{
        fold_finds,
        outbox::{Change, Unsaved},
    },
    state::State,
    storage::Storage,
};

const STORED_AS: &str = "unsaved-";
/// A save that takes longer than this is reported as stalled.
const SLOW: Duration = Duration::from_secs(2);
const RETRY_MS: u32 = 2000;

fn storage_key(unsaved: &Unsaved) -> String {
    format!("{STORED_AS}{}", unsaved.key)
}

/// The id that the server gives to a feature added with this key.
pub(super) fn added_id(key: &str) -> String {
    format!("user-{key}")
}

/// Whether the same request may succeed later. Other answers refuse it for good.
fn may_pass(problem: &Problem) -> bool {
    !(400..500).contains(&problem.status) || [401, 408, 429].contains(&problem.status)
}

fn are_many_acceptances(edits: &[(String, Edit)]) -> bool {
    let acceptance = Edit::acceptance();
    edits.len() > 1 && edits.iter().all(|(_, edit)| *edit == acceptance)
}

impl State {
    /// Sends what an earlier visit left unsaved.
    pub fn recover_unsaved(self) {
        let keys = Storage::Browser.keys().into_iter().filter(|key| key.starts_with(STORED_AS));
        keys.filter_map(|key| Storage::Browser.get(&key)).for_each(|unsaved| self.enqueue(unsaved));
        window_event_listener(ev::beforeunload, move |event| {
            let kept = Storage::Browser.keys();
            if self
                .saving
                .outbox
                .read_untracked()
                .iter()
                .any(|unsaved| !kept.contains(&storage_key(unsaved)))
            {
                event.prevent_default();
            }
        });
    }

    /// Queues a change to the open search, and gives its key.
    pub(super) fn save(self, change: Change) -> Option<String> {
        let search = self.open.search_id.get_untracked()?;
        let time = (Date::now() as u64).max(self.saving.last_change.get_value() + 1);
        self.saving.last_change.set_value(time);
        let key = format!("{time:011x}{:04x}", (Math::random() * 65536.0) as u32);
        let unsaved = Unsaved { key: key.clone(), search, change };
        Storage::Browser.set(&storage_key(&unsaved), &unsaved);
        self.enqueue(unsaved);
        Some(key)
    }

    pub fn discard_unsaved(self) {
        for unsaved in self.saving.outbox.get_untracked() {
            self.forget_undo(&unsaved.key);
            self.dequeue(&unsaved);
        }
    }

    fn enqueue(self, unsaved: Unsaved) {
        self.saving.outbox.write().push_back(unsaved);
        if !std::mem::replace(&mut *self.saving.is_sending.write_value(), true) {
            spawn_local(self.send_all());
        }
    }

    fn dequeue(self, unsaved: &Unsaved) {
        Storage::Browser.remove(&storage_key(unsaved));
        self.saving.outbox.write().retain(|other| other.key != unsaved.key);
        self.saving.stalled.set(None);
    }

    async fn send_all(self) {
        while let Some(unsaved) =
            self.saving.outbox.with_untracked(|outbox| outbox.front().cloned())
        {
            let stall = move || self.stall("the server is slow to answer".to_owned());
            let timer = set_timeout_with_handle(stall, SLOW);
            let answer = match self.send(&unsaved).await {
                Err(refusal) if refusal.status == 409 => {
                    self.send_unopposed(&unsaved, refusal).await
                }
                answer => answer,
            };
            timer.iter().for_each(TimeoutHandle::clear);
            match answer {
                Ok(()) => self.dequeue(&unsaved),
                Err(failure) if may_pass(&failure) => {
                    self.stall(failure.detail);
                    pause(RETRY_MS).await;
                }
                Err(refusal) => {
                    self.report_refusal(
                        &unsaved,
                        format!("that change was not saved: {}", refusal.detail),
                    );
                    self.forget_undo(&unsaved.key);
                    self.dequeue(&unsaved);
                }
            }
        }
        self.saving.is_sending.set_value(false);
        self.catch_up().await;
        if untrack(|| self.is_ranked()) {
            self.attempt(self.rerank(None));
        }
    }

    async fn send(self, Unsaved { key, search, change }: &Unsaved) -> Answer<()> {
        let route = format!("/api/searches/{search}/features");
        let stored = |feature: Feature| Event::Feature(Box::new(feature));
        let events: Vec<_> = match change {
            Change::Edit(edits) if are_many_acceptances(edits) => {
                return self.send_acceptances(search, edits).await;
            }
            Change::Edit(edits) => {
                let features: Vec<_> = api::send_promptly(Method::PATCH, &route, edits).await?;
                features.into_iter().map(stored).collect()
            }
            Change::Add(edit) => {
                vec![stored(
                    api::send_promptly(Method::POST, &format!("{route}?key={key}"), edit).await?,
                )]
            }
            Change::Remove(id) => {
                match api::send_promptly(Method::DELETE, &format!("{route}/{id}"), &()).await {
                    Ok(()) | Err(Problem { status: 404, .. }) => {
                        vec![Event::Retract { id: id.clone() }]
                    }
                    Err(problem) => return Err(problem),
                }
            }
        };
        if self.is_open(search) {
            self.open
                .finds
                .update(|finds| events.into_iter().for_each(|event| fold_finds(event, finds)));
        }
        Ok(())
    }

    /// The server need not send thousands of features back, since only their verdicts change.
    async fn send_acceptances(self, search: &str, edits: &[(String, Edit)]) -> Answer<()> {
        let known = self.open.revision.get_value().filter(|_| self.is_open(search));
        let features = edits.iter().map(|(id, _)| id.clone()).collect();
        let acceptance = Acceptance { features, revision: known };
        let route = format!("/api/searches/{search}/accept");
        let Accepted { revision } = api::send_promptly(Method::POST, &route, &acceptance).await?;
        if !self.is_open(search) {
            return Ok(());
        }
        let mut finds = self.open.finds.write();
        for id in &acceptance.features {
            if let Some(item) = finds.get_mut(id) {
                let mut feature = Feature::clone(item);
                feature.properties.review = Review::Accepted;
                *item = feature.into();
            }
        }
        if revision.is_some() && self.open.revision.get_value() == known {
            self.open.revision.set_value(revision);
        }
        Ok(())
    }

    /// After a conflict: makes the edits that nobody else has overtaken, and reports the rest.
    async fn send_unopposed(self, unsaved: &Unsaved, refusal: Problem) -> Answer<()> {
        let Change::Edit(edits) = &unsaved.change else { return Err(refusal) };
        let finds = load_finds(&unsaved.search).await?;
        let conflicts: HashMap<_, _> = (edits.iter())
            .filter_map(|(id, edit)| Some((id.clone(), edit.conflict(finds.get(id)?)?)))
            .collect();
        let Some(example) = edits.iter().find_map(|(id, _)| conflicts.get(id)) else {
            return Err(refusal);
        };
        let mut rest = unsaved.clone();
        rest.change.leave_out(&conflicts);
        if self.is_open(&unsaved.search) {
            self.open.finds.set(finds);
        }
        if conflicts.len() < edits.len() {
            self.send(&rest).await?;
            for (_, undo) in
                self.saving.undo.write().iter_mut().filter(|(key, _)| *key == unsaved.key)
            {
                undo.leave_out(&conflicts);
            }
        } else {
            self.forget_undo(&unsaved.key);
        }
        let text = match edits.len() {
            1 => format!(
                "that change was not saved: the feature was changed elsewhere, and {example}"
            ),
            count => format!(
                "that change left out {} of {}, which someone else has changed meanwhile. The first of them {example}",
                conflicts.len(),
                counted(count, "feature")
            ),
        };
        self.report_refusal(unsaved, text);
        Ok(())
    }

    /// The card stays where it is, since a key for the feature on it may be on its way.
    fn report_refusal(self, unsaved: &Unsaved, text: String) {
        let finds = self.open.finds.read_untracked();
        let subject = unsaved.change.subject().filter(|_| self.is_open(&unsaved.search));
        let name =
            subject.and_then(|id| finds.get(id)).map(|item| format!(" ({})", item.properties.name));
        self.problem.set(Some(problem(text + &name.unwrap_or_default())));
    }

    /// Holds the review at the first feature whose change is not stored.
    fn stall(self, cause: String) {
        let Some(first) = self.saving.outbox.with_untracked(|outbox| outbox.front().cloned())
        else {
            return;
        };
        let subject = first.change.subject().filter(|_| self.is_open(&first.search));
        let item = subject.and_then(|id| self.open.finds.read_untracked().get(id).cloned());
        if let (Some(item), None) = (item, self.saving.stalled.get_untracked()) {
            self.go_to_feature(&item);
        }
        self.saving.stalled.set(Some(cause));
    }

    fn forget_undo(self, key: &str) {
        self.saving.undo.write().retain(|(undone, _)| undone != key);
    }
}
