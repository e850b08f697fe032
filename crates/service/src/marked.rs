//! A page of a search's finds, and a picture of it with numbered marks.

use geoloupe_core::{Feature, Filter, Point, Rect, Review};
use geoloupe_engine::{Result, blocking_in_place, outlined::draw_numbers};
use geoloupe_imagery::jpeg_data_url;

use crate::Service;

const SIDE: u32 = 1024;
/// The least ground around the finds, in pixels of the imagery.
const MARGIN: f64 = 96.0;

impl Service {
    /// The finds that pass a filter. Rejected ones are among them only if it asks for those.
    pub fn finds(&self, id: &str, filter: &Filter) -> Result<Vec<Feature>> {
        self.store.search(id)?;
        let mut finds = blocking_in_place(|| self.store.features(id))?;
        let wants_rejected = filter.review == Some(Review::Rejected);
        finds.retain(|find| {
            filter.allows(&find.properties) && (wants_rejected || find.properties.counts())
        });
        Ok(finds)
    }

    /// A JPEG data URL of the ground around some finds, which are numbered from 1. With no finds it
    /// shows all that was searched.
    pub async fn marked_picture(&self, id: &str, finds: &[Feature]) -> Result<String> {
        let scope = self.scope_of(id).await?;
        let bounds = finds.iter().filter_map(|find| scope.source.grid().bounds_of(find));
        let corners = bounds.flat_map(|bounds| {
            [
                Point::new(bounds.x - MARGIN, bounds.y - MARGIN),
                Point::new(bounds.right() + MARGIN, bounds.bottom() + MARGIN),
            ]
        });
        let window = Rect::enclosing(corners)
            .and_then(|around| around.intersection(scope.window))
            .unwrap_or(scope.window);
        let mut image = scope.source.read(window, scope.fitted(window, SIDE)).await?.image;
        draw_numbers(&mut image, scope.source.grid(), window, finds);
        Ok(jpeg_data_url(&image)?)
    }
}
