//! From a stored search back to its imagery, its ground and its job.

use std::sync::Arc;

use geoloupe_imagery::Source;
use geoloupe_search::{Extent, Scope};

use super::{Server, orders::extent_of};
use crate::{
    engine::{CellFolder, Job, SAMPLE},
    error::Result,
};

impl Server {
    pub(super) async fn source_of(&self, id: &str) -> Result<Arc<dyn Source>> {
        let source = self.store.search(id)?.source;
        // Each thumbnail comes here, and a request may hold megabytes of area and register. Only
        // the sample town needs it, to know where it stood.
        let extent =
            if source == SAMPLE { extent_of(&self.store.request(id)?)? } else { Extent::Whole };
        self.library.source(&source, &extent).await
    }

    pub(super) async fn scope_of(&self, id: &str) -> Result<Scope> {
        let request = self.store.request(id)?;
        let extent = extent_of(&request)?;
        let source = self.library.source(&request.source.unwrap_or_default(), &extent).await?;
        Ok(Scope::new(source, &extent).await?)
    }

    pub(super) async fn job_of(&self, id: &str) -> Result<Job> {
        let mut request = self.store.request(id)?;
        request.parent = request.parent.filter(|parent| self.store.search(parent).is_ok());
        let (mut order, _) = self.order(&mut request).await?;
        order.thread =
            CellFolder::thread(&self.engine.options.data_dir(), id).unwrap_or(order.thread);
        self.engine.prepare(order).await
    }
}
