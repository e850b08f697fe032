//! Mending, at start, what format 1 could leave in a data folder.

use geoloupe_core::{AnalystKind, api::SearchInfo};
use geoloupe_engine::Result;

use crate::Service;

impl Service {
    pub(crate) async fn repair(&self) -> Result<()> {
        self.registry.uploads.repair().await?;
        for search in self.store.searches()? {
            // One search that cannot be mended must not keep the server from starting.
            if let Err(error) = self.repair_search(&search).await {
                tracing::warn!(search = search.id, %error, "a stored search could not be mended");
            }
        }
        Ok(())
    }

    async fn repair_search(&self, search: &SearchInfo) -> Result<()> {
        if search.bbox.is_none() {
            self.rejoin_image(search).await?;
        }
        if search.report.analyst_kind() == Some(AnalystKind::Example)
            && self.store.spec(&search.id)?.is_none()
        {
            // It takes a copy of the examples that it named, before they are replaced or forgotten.
            let mut order = self.order_of(&search.id).await?;
            self.engine.add_saved_examples(&mut order)?;
            if order.saved_examples.is_some() {
                let spec = self.engine.resolve(&order, AnalystKind::Example, &order.query);
                self.store.set_spec(&search.id, &spec)?;
            }
        }
        Ok(())
    }
}
