//! Noticing imagery that is missing only at the scales at which the nets read it.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size};
use geoloupe_imagery::{About, Grid, ImageryError, Patch, Source};

/// A source that remembers why a part of it could not be read.
pub(super) struct GapWatcher {
    source: Arc<dyn Source>,
    first_gap: OnceLock<String>,
}

impl GapWatcher {
    pub(super) fn over(source: Arc<dyn Source>) -> Arc<Self> {
        Arc::new(Self { source, first_gap: OnceLock::new() })
    }

    pub(super) fn gap(&self) -> Option<&String> {
        self.first_gap.get()
    }
}

#[async_trait]
impl Source for GapWatcher {
    fn about(&self) -> &About {
        self.source.about()
    }

    fn grid(&self) -> &Grid {
        self.source.grid()
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let patch = self.source.read(window, size).await?;
        if let Some(gap) = patch.gaps.first() {
            self.first_gap.get_or_init(|| gap.clone());
        }
        Ok(patch)
    }

    async fn fingerprint(&self, window: Rect<Pixel>) -> Result<String, ImageryError> {
        self.source.fingerprint(window).await
    }
}
