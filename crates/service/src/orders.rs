//! From the body of a request to an order for the engine.

use std::sync::Arc;

use geoloupe_core::{
    Bbox, Pixel, Rect,
    api::{Capture, Placement, SearchRequest},
};
use geoloupe_engine::{
    Error, MOST_CALLS, NamedRegister, Order, Result, blocking, blocking_in_place,
};
use geoloupe_geodata::{Area, Register};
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

pub(crate) fn extent_of(request: &SearchRequest) -> Result<Extent> {
    match (request.bbox, &request.area, request.window) {
        (None, None, None) => Ok(Extent::Whole),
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
        self.inherit_place(request).map_err(as_refusal)?;
        let extent = blocking_in_place(|| extent_of(request))?;
        let (source, file) = self.imagery(request, &extent).await.map_err(as_refusal)?;
        let cap = self.engine.config.max_calls;
        let mut order = self.engine.order(&request.query, source, extent);
        order.analyst = request.analyst.unwrap_or(order.analyst);
        order.max_calls =
            request.max_calls.unwrap_or(order.max_calls).min(cap.unwrap_or(MOST_CALLS));
        (order.thorough, order.refine, order.scene_summary) =
            (request.thorough, request.refine, request.scene_summary);
        order.like = examples_of(request, order.source.grid())?;
        let around = order.area().map(Area::bbox).or_else(|| order.source.grid().bbox());
        order.register = self.register_of(request, around).await.map_err(as_refusal)?;
        order.known_within = request.known_within.unwrap_or(order.known_within);
        order.min_confidence = request.min_confidence.or(order.min_confidence);
        order.osm = request.osm.unwrap_or(order.osm);
        order.stays_here =
            file.is_some() || request.source.as_ref().is_some_and(|id| !self.registry.is_fixed(id));
        blocking_in_place(|| self.add_thread(&mut order, request.parent.clone()))?;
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

    /// A follow-up that names no place looks where its parent did.
    fn inherit_place(&self, request: &mut SearchRequest) -> Result<()> {
        let Some(parent) = &request.parent else { return Ok(()) };
        let earlier = self.store.request(parent)?;
        if request.capture.is_none()
            && (request.source.is_none() || request.source == earlier.source)
        {
            if (request.bbox, &request.area, request.window) == (None, &None, None) {
                (request.bbox, request.area, request.window) =
                    (earlier.bbox, earlier.area, earlier.window);
            }
            request.source = earlier.source;
        }
        Ok(())
    }

    async fn imagery(
        &self,
        request: &SearchRequest,
        extent: &Extent,
    ) -> Result<(Arc<dyn Source>, Option<Vec<u8>>)> {
        let named = request.source.as_deref().map(|id| self.registry.info(id)).transpose()?;
        match (&request.capture, named) {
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
                Ok((self.registry.source(&info.id, extent).await?, None))
            }
            (None, None) => {
                Err(Error::refused("give a `source` from GET /api/sources, or a `capture`"))
            }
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
