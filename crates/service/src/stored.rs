//! From a stored search back to its imagery, its ground, its order and what it is compared with.

use std::sync::Arc;

use geoloupe_core::{AnalystKind, Bbox, Feature, LonLat, api::SourceKind, rounded};
use geoloupe_engine::{CellFolder, Error, Order, References, Result, SAMPLE, blocking_in_place};
use geoloupe_imagery::{Source, digest};
use geoloupe_search::{Extent, Scope};

use crate::{
    Service,
    orders::{extent_of, zones_of},
};

impl Service {
    pub(crate) async fn source_of(&self, id: &str) -> Result<Arc<dyn Source>> {
        let source = self.store.search(id)?.source;
        // Each thumbnail comes here, and a request may hold megabytes of area and register. Only
        // the sample town needs it, to know where it stood.
        let extent =
            if source == SAMPLE { extent_of(&self.store.request(id)?)? } else { Extent::Whole };
        let imagery = self.registry.source(&self.engine, &source, &extent).await?;
        self.check_unmoved(id, &source, imagery.as_ref()).map(|()| imagery)
    }

    pub(crate) async fn scope_of(&self, id: &str) -> Result<Scope> {
        self.registry.refresh(&self.engine, &self.store.search(id)?.source).await?;
        Ok(Scope::unprobed(self.source_of(id).await?, &extent_of(&self.store.request(id)?)?)?)
    }

    /// The order as it was when the search began.
    pub(crate) async fn order_of(&self, id: &str) -> Result<Order> {
        let mut request = self.request(id)?;
        let (order, _) = self.order(&mut request).await?;
        self.check_unmoved(id, &request.source.unwrap_or_default(), order.source.as_ref())?;
        if let Some(spec) = self.store.spec(id)? {
            return Ok(spec.applied_to(order));
        }
        let thread = CellFolder::thread(&self.engine.config.data_dir, id);
        Ok(Order { thread: thread.unwrap_or(order.thread), ..order })
    }

    /// What a search's features are compared with, wherever they are or are about to be moved.
    pub(crate) async fn references_of(&self, id: &str, moved_to: &[LonLat]) -> Result<References> {
        let search = self.store.search(id)?;
        let Some(searched) = search.bbox else { return Ok(References::default()) };
        // Zones may take megabytes, and only a find that is new or has moved needs them.
        let is_ranked = search.report.analyst_kind() == Some(AnalystKind::Example);
        let has_zones = search.report.status == geoloupe_core::Status::Running
            || search.report.totals.iter().any(|total| total.zone.is_some());
        let zones = if has_zones && (is_ranked || !moved_to.is_empty()) {
            blocking_in_place(|| zones_of(&self.store.request(id)?))?
        } else {
            None
        };
        let request = self.store.request_without_area(id)?;
        let mut places = moved_to.to_vec();
        if request.register.is_some() {
            places.extend(self.store.edited_features(id)?.iter().filter_map(Feature::place));
        }
        let places = places.into_iter().map(|place| place.near(searched.centre().lon));
        let register = match self
            .register_of(&request, Bbox::enclosing(places.chain(searched.corners())))
            .await
        {
            // A review is worth more than its matches.
            Err(error @ Error::NotFound(_)) => {
                tracing::warn!(search = id, %error, "its finds are not compared again");
                None
            }
            register => register?,
        };
        Ok(References::restored(register, request.known_within, self.store.mapped(id)?)
            .with_zones(zones))
    }

    /// Stands for where a file of the operator's lies. An upload takes its searches along instead.
    pub(crate) fn image_position(&self, id: &str, source: &dyn Source) -> Option<String> {
        let about = source.about();
        let grid = source.grid();
        let corners =
            grid.footprint(grid.extent()).into_iter().flatten().flat_map(<[f64; 2]>::from);
        let numbers = corners.chain(grid.extent().to_array());
        (self.registry.is_fixed(id) && about.kind == SourceKind::Own && about.is_one_image)
            .then(|| digest(numbers.map(|number| rounded(number, 7).to_string())))
    }

    /// A search's pixel boxes mean nothing on an image of another size or place.
    pub(crate) fn check_unmoved(&self, search: &str, id: &str, source: &dyn Source) -> Result<()> {
        match self.store.image_position(search)? {
            then @ Some(_) if then != self.image_position(id, source) => {
                Err(Error::Conflict(format!(
                    "{} has been replaced since this search ran. Run the search again",
                    source.about().name
                )))
            }
            _ => Ok(()),
        }
    }
}
