//! From the body of a request to an order for the engine.

use std::sync::Arc;

use geoloupe_core::{
    Bbox, Pixel, Rect,
    api::{Capture, FileChoices, Placement, ReplyLimits, SearchRequest},
};
use geoloupe_engine::{
    Error, MOST_CALLS, NamedRegister, Order, Result, blocking, blocking_in_place,
};
use geoloupe_geodata::{Area, Register, Zones};
use geoloupe_imagery::{
    Grid, Source, credited, data_url_bytes, decode_picture, from_pixels, placed,
};
use geoloupe_search::Extent;

use crate::Service;

/// What to call a register that comes in a request's `known`.
pub(crate) const INLINE_REGISTER: &str = "a register";

/// The route is there, so a body that names something unknown gets no 404.
fn as_refusal(error: Error) -> Error {
    if let Error::NotFound(cause) = error { Error::refused(cause) } else { error }
}

pub(crate) fn choices_of(request: &SearchRequest) -> FileChoices {
    FileChoices { bands: request.bands, layer: request.layer.clone() }
}

pub(crate) fn examples_of(request: &SearchRequest, grid: &Grid) -> Result<Vec<Rect<Pixel>>> {
    let located = |bbox: &Bbox| {
        Rect::enclosing(bbox.corners().into_iter().filter_map(|corner| grid.locate(corner)))
            .ok_or_else(|| {
                Error::refused("`like_bbox` needs imagery with a position. Give `like`, in pixels")
            })
    };
    request
        .like
        .iter()
        .map(|pixels| Ok(Rect::from(*pixels)))
        .chain(request.like_bbox.iter().map(located))
        .collect()
}

pub(crate) fn zones_of(request: &SearchRequest) -> Result<Option<Arc<Zones>>> {
    if request.zones.is_none() && request.zone_field.is_some() {
        return Err(Error::refused("`zone_field` needs `zones`"));
    }
    let zones = request
        .zones
        .as_ref()
        .map(|zones| Zones::from_geojson(zones, request.zone_field.as_deref()));
    Ok(zones.transpose().map_err(|error| Error::refused(format!("`zones` {error}")))?.map(Arc::new))
}

pub(crate) fn extent_of(request: &SearchRequest) -> Result<Extent> {
    match (request.bbox, &request.area, request.window) {
        (None, None, None) => zones_of(request)?.map_or(Ok(Extent::Whole), |zones| {
            zones
                .area()
                .map(Extent::Area)
                .map_err(|error| Error::refused(format!("`zones` as the area {error}")))
        }),
        (Some(bbox), None, None) => Ok(Extent::Area(bbox.into())),
        (None, Some(area), None) => Area::from_geojson(area)
            .map(Extent::Area)
            .map_err(|error| Error::refused(format!("the area {error}"))),
        (None, None, Some(window)) => Ok(Extent::Window(Rect::from(window))),
        _ => Err(Error::refused("give only one of `bbox`, `area` and `window`")),
    }
}

impl Service {
    /// Also gives a capture's file.
    pub(crate) async fn order(
        &self,
        request: &mut SearchRequest,
    ) -> Result<(Order, Option<Vec<u8>>)> {
        let is_same_ground = self.inherit_place(request).map_err(as_refusal)?;
        let extent = blocking_in_place(|| extent_of(request))?;
        let (source, file) = self.imagery(request, &extent).await.map_err(as_refusal)?;
        let cap = self.engine.config.max_calls;
        let before = match &request.before {
            Some(id) => {
                self.registry.refresh(&self.engine, id).await?;
                Some(self.registry.source(&self.engine, id, &extent).await.map_err(as_refusal)?)
            }
            None => None,
        };
        let mut order = Order { before, ..self.engine.order(&request.query, source, extent) };
        order.analyst = request.analyst.unwrap_or(order.analyst);
        order.max_calls =
            request.max_calls.unwrap_or(order.max_calls).min(cap.unwrap_or(MOST_CALLS));
        (order.thorough, order.refine, order.scene_summary) =
            (request.thorough, request.refine, request.scene_summary);
        order.reply_limits = ReplyLimits {
            max_tokens: request.max_tokens,
            reasoning_effort: request.reasoning_effort,
        };
        order.like = examples_of(request, order.source.grid())?;
        let around = order.area().map(Area::bbox).or_else(|| order.source.grid().bbox());
        order.register = self.register_of(request, around).await.map_err(as_refusal)?;
        order.known_within = request.known_within.unwrap_or(order.known_within);
        order.min_confidence = request.min_confidence.or(order.min_confidence);
        order.trace = request.trace.unwrap_or(order.trace);
        order.osm = request.osm.unwrap_or(order.osm);
        order.stays_here = file.is_some()
            || choices_of(request) != FileChoices::default()
            || request.source.as_ref().is_some_and(|id| !self.registry.is_fixed(id));
        order.kwp_per_m2 = request.kwp_per_m2.unwrap_or(order.kwp_per_m2);
        blocking_in_place(|| {
            order.zones = zones_of(request)?;
            if let Some(parent) = request.parent.as_deref().filter(|_| is_same_ground) {
                order.earlier = self.earlier_result(parent, order.source.as_ref())?;
            }
            self.add_thread(&mut order, request.parent.clone())
        })?;
        Ok((order, file))
    }

    /// The request's register, or at least its records around a box.
    pub(crate) async fn register_of(
        &self,
        request: &SearchRequest,
        around: Option<Bbox>,
    ) -> Result<Option<NamedRegister>> {
        match (request.known.clone(), &request.register) {
            (None, None) => Ok(None),
            (None, Some(id)) => {
                self.registers.near(id, around.unwrap_or(Bbox::WORLD)).await.map(Some)
            }
            (Some(known), None) => {
                let read = move || {
                    let text = known.as_str().map(str::as_bytes);
                    let register =
                        text.map_or_else(|| Register::from_geojson(&known), Register::read);
                    register.map_err(|error| Error::refused(format!("`known` {error}")))
                };
                let register = Arc::new(blocking(read).await?);
                Ok(Some(NamedRegister { name: INLINE_REGISTER.to_owned(), register }))
            }
            (Some(_), Some(_)) => Err(Error::refused("give only one of `known` and `register`")),
        }
    }

    /// A follow-up that names no place looks where its parent did, with its zones and its power.
    /// Says whether it is on just the same ground.
    fn inherit_place(&self, request: &mut SearchRequest) -> Result<bool> {
        let Some(parent) = &request.parent else { return Ok(false) };
        let earlier = self.store.request(parent)?;
        request.kwp_per_m2 = request.kwp_per_m2.or(earlier.kwp_per_m2);
        if request.capture.is_some()
            || (request.source.is_some() && request.source != earlier.source)
        {
            return Ok(false);
        }
        let place = |request: &SearchRequest| (request.bbox, request.area.clone(), request.window);
        if place(request) == (None, None, None) && request.zones.is_none() {
            (request.bbox, request.area, request.window) = place(&earlier);
            (request.zones, request.zone_field) =
                (earlier.zones.clone(), earlier.zone_field.clone());
        }
        if request.source.is_none() && request.before.is_none() {
            request.before.clone_from(&earlier.before);
        }
        request.source.clone_from(&earlier.source);
        request.bands = request.bands.or(earlier.bands);
        request.layer = request.layer.take().or(earlier.layer.clone());
        let is_placed_by_zones = place(request) == (None, None, None);
        Ok(place(request) == place(&earlier)
            && (&request.before, choices_of(request)) == (&earlier.before, choices_of(&earlier))
            && (!is_placed_by_zones || request.zones == earlier.zones))
    }

    async fn imagery(
        &self,
        request: &SearchRequest,
        extent: &Extent,
    ) -> Result<(Arc<dyn Source>, Option<Vec<u8>>)> {
        let named = request.source.as_deref().map(|id| self.registry.info(id)).transpose()?;
        match (&request.capture, named) {
            (Some(_), _) if choices_of(request) != FileChoices::default() => {
                Err(Error::refused("a `capture` has no `bands` or `layer` to choose"))
            }
            (Some(capture), named) => {
                let (source, file) = open_capture(capture.clone()).await?;
                let credit = named.map(|info| info.attribution).unwrap_or_default();
                Ok((credited(source, &credit), Some(file)))
            }
            (None, Some(info)) if matches!(extent, Extent::Whole) && info.size.is_none() => {
                Err(Error::refused("a tile service needs an area: give `bbox` or `area`"))
            }
            (None, Some(info)) => {
                self.registry.refresh(&self.engine, &info.id).await?;
                Ok((
                    self.registry
                        .source_with(&self.engine, &info.id, extent, &choices_of(request))
                        .await?,
                    None,
                ))
            }
            (None, None) => Err(Error::refused("give the id of a `source`, or a `capture`")),
        }
    }
}

async fn open_capture(capture: Capture) -> Result<(Arc<dyn Source>, Vec<u8>)> {
    blocking(move || {
        let file = data_url_bytes(&capture.image)?;
        let source = from_pixels("the capture", decode_picture("the capture", &file)?);
        Ok((
            capture.corners.map_or(Ok(source.clone()), |corners| {
                placed(source, Placement::Corners(corners))
            })?,
            file,
        ))
    })
    .await
}
