//! Outlining the one object that a person marks on a search's imagery.

use geo::{Area, BoundingRect, CoordsIter, MapCoords, MultiPolygon};
use geojson::{Geometry, GeometryValue};
use geoloupe_core::{
    Feature, Finder, Finding, Pixel, Point, Rect,
    api::{Marks, Outlined, Remedy},
    categories::{Form, form_of},
    polygons,
};
use geoloupe_detector::Marked;
use geoloupe_engine::{Error, Result};
use geoloupe_imagery::Grid;
use geoloupe_search::{Scope, tidied};

use crate::Service;

const MOST_MARKS: usize = 32;
const MOST_CORNERS: usize = 5000;

impl Service {
    /// Nothing is stored. `category` says whether it is drawn round or square.
    pub async fn outline(&self, id: &str, marks: Marks, category: &str) -> Result<Outlined> {
        let Marks { inside, outside, corners } = marks;
        if (inside.is_empty() && corners.is_none()) || inside.len() + outside.len() > MOST_MARKS {
            return Err(Error::refused(format!(
                "give `corners` or a position `inside`, and at most {MOST_MARKS} positions"
            )));
        }
        let scope = self.scope_of(id).await?.probed().await;
        self.engine.models.require("outlining", Remedy::DownloadOutlineModel)?;
        let grid = scope.source.grid();
        let located = |positions: &[[f64; 2]]| -> Result<Vec<_>> {
            let on_imagery =
                |at: &[f64; 2]| pixel_at(grid, *at).filter(|at| grid.extent().holds(*at));
            let pixels: Option<_> = positions.iter().map(on_imagery).collect();
            pixels.ok_or_else(|| Error::refused("that lies outside this search's imagery"))
        };
        let corners = corners.iter().flatten().filter_map(|at| pixel_at(grid, *at));
        let marked = Marked {
            inside: located(&inside)?,
            outside: located(&outside)?,
            bounds: Rect::enclosing(corners).and_then(|bounds| bounds.intersection(grid.extent())),
        };
        let outline = self.engine.outliner.outline(&scope, marked, form_of(category)).await?;
        let nothing =
            || Error::refused("no object was seen there. Click it again, or drag a box around it");
        let outline = outline.ok_or_else(nothing)?;
        described(&scope, &outline).ok_or_else(nothing)
    }

    /// A feature's outline with straight walls and right angles. Nothing is stored.
    pub async fn squared(&self, id: &str, feature: &str) -> Result<Outlined> {
        let scope = self.scope_of(id).await?;
        let none = || Error::refused("that feature has no outline to square");
        let outline = self.store.feature(id, feature)?.outline.ok_or_else(none)?;
        let shape = on_grid(scope.source.grid(), &outline).ok_or_else(none)?;
        // A hand draws about as closely as a mask of this many pixels does.
        let pixel = (shape.unsigned_area() / 1500.0).sqrt();
        let squared = Some(tidied(&shape, Form::Built, [pixel; 2])).filter(|squared| {
            (squared.unsigned_area() - shape.unsigned_area()).abs() > 1e-6
                || squared.coords_count() != shape.coords_count()
        });
        squared
            .and_then(|squared| described(&scope, &squared))
            .ok_or_else(|| Error::refused("that outline is square already, or too far from it"))
    }

    /// A feature that has nothing but the outline which a person gives.
    pub(crate) async fn given_shape(&self, id: &str, outline: &Geometry) -> Result<Feature> {
        let scope = self.scope_of(id).await?;
        on_grid(scope.source.grid(), outline)
            .filter(geo::Validation::is_valid)
            .and_then(|shape| shaped(&scope, shape))
            .ok_or_else(|| {
                Error::refused(format!(
                    "`outline` must be a polygon on the imagery that does not cross itself, with at most {MOST_CORNERS} corners"
                ))
            })
    }
}

fn on_grid(grid: &Grid, outline: &Geometry) -> Option<MultiPolygon> {
    let located = |at: geo::Coord| {
        pixel_at(grid, [at.x, at.y]).map(|at| geo::coord! { x: at.x, y: at.y }).ok_or(())
    };
    polygons(outline)
        .filter(|shape| shape.coords_count() <= MOST_CORNERS)?
        .try_map_coords(located)
        .ok()
}

fn described(scope: &Scope, outline: &MultiPolygon) -> Option<Outlined> {
    let shape = shaped(scope, outline.clone())?;
    Some(Outlined {
        position: shape.position()?,
        area_m2: shape.properties.area_m2,
        outline: shape.outline.unwrap_or_else(|| Geometry::new(GeometryValue::from(outline))),
    })
}

fn pixel_at(grid: &Grid, position @ [x, y]: [f64; 2]) -> Option<Point<Pixel>> {
    if grid.is_placed() { grid.locate(position.into()) } else { Some(Point::new(x, y)) }
}

/// None if it lies off the imagery.
fn shaped(scope: &Scope, outline: MultiPolygon) -> Option<Feature> {
    let bounds = Rect::from(outline.bounding_rect()?);
    bounds.intersection(scope.source.grid().extent())?;
    let finding = Finding { outline: Some(outline), ..Finding::new(Finder::User, "", bounds) };
    Some(geoloupe_search::feature(scope, String::new(), &finding, 0))
}
