//! Placing an upload. Its earlier searches move with it, reviews and all.

use std::sync::Arc;

use geo::{Coord, MapCoords, MultiPolygon};
use geoloupe_core::{
    Event, Feature, Finding, LonLat, Pixel, Rect, Status,
    api::{FileChoices, Placement, SearchInfo, SearchRequest, SourceInfo},
    polygons, rounded,
};
use geoloupe_engine::{Error, References, Result};
use geoloupe_imagery::{Grid, Source};
use geoloupe_search::{Extent, Scope, outline_geometry};

use crate::{
    Service,
    orders::{examples_of, extent_of},
    store::Revision,
};

const MOVED: &str = "The image was placed after this search ran, and its finds have moved with it.";
const RESCALED: &str = "It was searched at another scale, by which any size limit was applied too. Run it again for a result at this scale.";

impl Service {
    /// Puts an upload where the user says, and moves its searches with it.
    pub async fn place(&self, id: &str, placement: Placement) -> Result<SourceInfo> {
        let (upload, after) = self.registry.uploads.placed_at(&self.engine, id, placement).await?;
        let shift = Shift::new(
            self.registry.uploads.source(&self.engine, id, &FileChoices::default()).await?,
            after,
        )?;
        self.store.place_upload(&upload, |search, revision| {
            if revision.report.status == Status::Running {
                return Err(Error::Conflict(
                    "a search of this image is running. Wait for it, or stop it".to_owned(),
                ));
            }
            shift.apply(self.store.request(search)?, revision)
        })?;
        for search in self.store.searches_of(id)? {
            let references = self.references_of(&search, &[]).await?;
            self.store.revise(&search, &references, |revision| {
                revision.recount();
                Ok(())
            })?;
        }
        Ok(upload.info)
    }

    /// Format 1 left a search without a position when its image was given one.
    pub(crate) async fn rejoin_image(&self, search: &SearchInfo) -> Result<()> {
        let uploads = &self.registry.uploads;
        let Ok(upload) = uploads.find(&search.source) else { return Ok(()) };
        if upload.info.bbox.is_none() || search.report.status == Status::Running {
            return Ok(());
        }
        let shift = Shift::new(
            uploads.file(&self.engine, &upload).await?,
            uploads.source(&self.engine, &search.source, &FileChoices::default()).await?,
        )?;
        let request = self.store.request(&search.id)?;
        self.store
            .revise(&search.id, &References::default(), |revision| shift.apply(request, revision))
    }
}

/// One image, where it was and where it now is.
struct Shift {
    before: Arc<dyn Source>,
    after: Scope,
    /// How many times as long a pixel has become, if both places have a scale.
    stretch: Option<f64>,
}

impl Shift {
    fn new(before: Arc<dyn Source>, after: Arc<dyn Source>) -> Result<Self> {
        let scales = before.grid().metres_per_pixel().zip(after.grid().metres_per_pixel());
        let stretch = scales.map(|(before, after)| after / before);
        Ok(Self { before, after: Scope::unprobed(after, &Extent::Whole)?, stretch })
    }

    fn grid(&self) -> &Grid {
        self.after.source.grid()
    }

    fn apply(&self, request: SearchRequest, revision: &mut Revision) -> Result<()> {
        let searched = Scope::unprobed(self.before.clone(), &extent_of(&request)?);
        let window = searched.map_or(self.after.window, |scope| scope.window);
        let report = &mut revision.report;
        let is_rescaled = self.stretch.is_none_or(|stretch| (stretch - 1.0).abs() > 0.05);
        for text in [Some(MOVED), is_rescaled.then_some(RESCALED)].into_iter().flatten() {
            if !report.warnings.iter().any(|warning| warning == text) {
                report.warnings.push(text.to_owned());
            }
        }
        let coverage = &mut report.coverage;
        let levels = coverage.levels.iter_mut().map(|level| &mut level.metres_per_pixel);
        for metres in levels.chain([&mut coverage.metres_per_pixel]) {
            *metres = metres.map(|metres| rounded(metres * self.stretch.unwrap_or(1.0), 3));
        }
        let move_look = |event: &mut Event| match event {
            Event::Region(region) => region.footprint = self.grid().footprint(region.window.into()),
            Event::Cell(cell) => cell.footprint = self.grid().footprint(cell.window.into()),
            _ => {}
        };
        let request = self.request(request, window)?;
        revision.relocate(
            self.grid().bbox_of(window),
            &request,
            |feature| self.feature(feature),
            move_look,
        )
    }

    /// The same pixels, without any degrees of the old place.
    fn request(&self, request: SearchRequest, window: Rect<Pixel>) -> Result<SearchRequest> {
        let extent = extent_of(&request)?;
        let area = match &extent {
            Extent::Area(area) if request.area.is_some() => self.pixels(area.shape()),
            _ => None,
        };
        let area = area.and_then(|area| self.degrees(&area)).map(outline_geometry);
        let like = examples_of(&request, self.before.grid()).unwrap_or_default();
        Ok(SearchRequest {
            bbox: None,
            window: (area.is_none() && !matches!(extent, Extent::Whole)).then(|| window.to_array()),
            area: area.map(serde_json::to_value).transpose()?,
            like: like.into_iter().map(Rect::to_array).collect(),
            like_bbox: Vec::new(),
            ..request
        })
    }

    fn feature(&self, feature: &Feature) -> Feature {
        let Some(bounds) = self.before.grid().bounds_of(feature) else { return feature.clone() };
        // Format 1 could leave an outline at a still earlier place. Only the box is then sure.
        let is_here = |place| {
            self.before.grid().locate(place).is_some_and(|at| bounds.grown(2.0, 2.0).holds(at))
        };
        let outline = feature.outline.as_ref().filter(|_| feature.place().is_some_and(is_here));
        let outline = outline.and_then(polygons).and_then(|outline| self.pixels(&outline));
        let properties = &feature.properties;
        let finding =
            Finding { outline, ..Finding::new(properties.source, &properties.category, bounds) };
        let mut moved =
            geoloupe_search::feature(&self.after, feature.id.clone(), &finding, properties.pass);
        moved.outline = moved.outline.filter(|_| bounds.area() > 0.0);
        moved.properties = geoloupe_core::Properties {
            area_m2: properties
                .area_m2
                .map(|area| rounded(area * self.stretch.unwrap_or(1.0).powi(2), 2)),
            pixel_box: moved.properties.pixel_box,
            ..properties.clone()
        };
        moved
    }

    fn pixels(&self, shape: &MultiPolygon) -> Option<MultiPolygon> {
        let locate = |Coord { x, y }| self.before.grid().locate(LonLat::new(x, y)).ok_or(());
        shape.try_map_coords(|at| locate(at).map(|at| Coord { x: at.x, y: at.y })).ok()
    }

    fn degrees(&self, shape: &MultiPolygon) -> Option<MultiPolygon> {
        let place = |Coord { x, y }| self.grid().place(geoloupe_core::Point::new(x, y)).ok_or(());
        shape.try_map_coords(|at| place(at).map(|at| Coord { x: at.lon, y: at.lat })).ok()
    }
}
