//! Listening to a search. Its events are read from the store, so a slow listener costs no memory.

use std::sync::Arc;

use geoloupe_core::Status;
use geoloupe_engine::{Result, blocking};
use tokio::sync::mpsc;

use crate::{Service, StoredEvent, runs::search_threads};

const BATCH: u32 = 200;

impl Service {
    /// A search's events after the one numbered `after`, until it ends. None if there are no more.
    pub async fn listen(
        self: Arc<Self>,
        id: String,
        after: u32,
        with_features: bool,
    ) -> Result<Option<mpsc::Receiver<StoredEvent>>> {
        let store = self.store.clone();
        let search = id.clone();
        let is_over = move || {
            Ok(store.search(&search)?.report.status != Status::Running
                && store.events(&search, after, 1, true)?.is_empty())
        };
        if blocking(is_over).await? {
            return Ok(None);
        }
        let (sender, receiver) = mpsc::channel(16);
        search_threads().spawn(async move {
            tokio::select! {
                _ = self.relay(&id, after, with_features, &sender) => {}
                () = sender.closed() => {}
            }
        });
        Ok(Some(receiver))
    }

    /// The events so far after the one numbered `after`, without waiting for more.
    pub async fn events_after(self: Arc<Self>, id: String, after: u32) -> Result<Vec<StoredEvent>> {
        self.store.search(&id)?;
        blocking(move || self.store.events(&id, after, u32::MAX, true)).await
    }

    async fn relay(
        self: &Arc<Self>,
        id: &str,
        mut after: u32,
        with_features: bool,
        sender: &mpsc::Sender<StoredEvent>,
    ) -> Result<()> {
        let mut waiter = self.waiter(id);
        loop {
            let was_running = self.store.search(id)?.report.status == Status::Running;
            let events = self.store.events(id, after, BATCH, with_features)?;
            match (events.is_empty(), was_running) {
                (true, false) => return Ok(()),
                (true, true) => waiter.wait(self).await?,
                (false, _) => {}
            }
            for event in events {
                after = event.number;
                sender.send(event).await.ok();
            }
        }
    }
}
