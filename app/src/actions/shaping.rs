//! Changing a feature's outline: by hand, by squaring, splitting or merging, or by outlining it again.

use geo::{Geometry, InteriorPoint, MultiPolygon};
use geoloupe_core::{
    Feature, Review,
    api::{Edit, Marks, Outlined},
    polygons,
};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, escaped, problem},
    model::{drawing, outbox::Change, shapes},
    state::{State, Tool},
};

fn shape_of(feature: &Feature) -> Option<MultiPolygon> {
    polygons(feature.outline.as_ref()?)
}

/// The edit that gives a feature this outline, and the one that gives it back its own.
fn reshaping(feature: &Feature, outline: geojson::Geometry) -> [(String, Edit); 2] {
    let old =
        feature.outline.clone().unwrap_or_else(|| drawing::geometry(&MultiPolygon::<f64>::empty()));
    let position = feature.position().filter(|_| feature.outline.is_none());
    [
        Edit { outline: Some(outline), ..Edit::default() },
        Edit { outline: Some(old), position, ..Edit::default() },
    ]
    .map(|edit| (feature.id.clone(), edit))
}

fn undoable([edit, undo]: [(String, Edit); 2]) -> (Change, Option<Change>) {
    (Change::Edit(vec![edit]), Some(Change::Edit(vec![undo])))
}

fn addition(shape: &MultiPolygon, category: String) -> Edit {
    let position = shape.interior_point().map(Into::into);
    Edit {
        position,
        category: Some(category),
        outline: Some(drawing::geometry(shape)),
        ..Edit::default()
    }
}

impl State {
    fn reshape(self, feature: &Feature, outline: geojson::Geometry) {
        self.problem.set(None);
        self.save_together(vec![undoable(reshaping(feature, outline))]);
    }

    /// Keeps the corners as they have been dragged.
    pub fn finish_reshaping(self) {
        let edited =
            self.map.canvas.get_untracked().and_then(|map| api::parse(&map.edited_shape()).ok());
        let ring = edited.as_ref().and_then(polygons).and_then(shapes::main_ring);
        if let (Some(item), Some(ring)) = (untrack(|| self.selection()), ring)
            && let Some(shape) = shape_of(&item)
                .filter(|shape| shapes::main_ring(shape.clone()).as_ref() != Some(&ring))
        {
            self.reshape(&item, drawing::geometry(&shapes::with_main_ring(shape, ring)));
        }
        self.use_tool(Tool::Select);
    }

    pub(super) fn take_drawn(self, drawn: geojson::Geometry) {
        match (Geometry::try_from(drawn), untrack(|| self.selection())) {
            (Ok(Geometry::Polygon(ring)), Some(item)) => {
                self.reshape(&item, drawing::geometry(&ring));
            }
            (Ok(Geometry::Polygon(ring)), None) => {
                self.add(addition(&ring.into(), self.category_to_add()));
            }
            (Ok(Geometry::LineString(line)), Some(item)) => self.split(&item, &line),
            _ => {}
        }
        self.use_tool(Tool::Select);
    }

    /// The largest piece stays the feature, and the others are added.
    fn split(self, feature: &Feature, line: &geo::LineString) {
        let pieces =
            shape_of(feature).and_then(|shape| shapes::split(&shape, line)).unwrap_or_default();
        let [largest, others @ ..] = &pieces[..] else {
            return self.problem.set(Some(problem("draw the line right across the outline")));
        };
        let added = others
            .iter()
            .map(|piece| addition(&piece.clone().into(), feature.properties.category.clone()));
        let added = added.map(|edit| (Change::Add(Box::new(edit)), None));
        self.problem.set(None);
        self.save_together(
            [undoable(reshaping(feature, drawing::geometry(largest)))]
                .into_iter()
                .chain(added)
                .collect(),
        );
    }

    /// The first takes the outline of them all, and the others are rejected.
    pub fn merge_picked(self) {
        let items = untrack(|| self.picked_items());
        let outlines: Option<Vec<_>> = items.iter().map(|item| shape_of(item)).collect();
        let (Some(outlines), [first, others @ ..]) = (outlines, &items[..]) else {
            return self
                .problem
                .set(Some(problem("only features that have outlines can be merged")));
        };
        let [edit, undo] = reshaping(first, drawing::geometry(&shapes::merged(&outlines)));
        let verdict = |item: &Feature, review| {
            (item.id.clone(), Edit { review: Some(review), ..Edit::default() })
        };
        let edits =
            [edit].into_iter().chain(others.iter().map(|item| verdict(item, Review::Rejected)));
        let undos = [undo]
            .into_iter()
            .chain(others.iter().map(|item| verdict(item, item.properties.review)));
        self.save_together(vec![(
            Change::Edit(edits.collect()),
            Some(Change::Edit(undos.collect())),
        )]);
        self.open.picked.write().clear();
        self.open.selected.set(Some(first.id.clone()));
    }

    pub fn square_selected(self) {
        let Some((search, item)) =
            self.open.search_id.get_untracked().zip(untrack(|| self.selection()))
        else {
            return;
        };
        self.attempt(async move {
            let Outlined { outline, .. } =
                api::get(&format!("/api/searches/{search}/features/{}/squared", item.id)).await?;
            if self.is_open(&search) {
                self.reshape(&item, outline);
            }
            Ok(())
        });
    }

    pub fn outline_selected_again(self) {
        let Some((search, item)) =
            self.open.search_id.get_untracked().zip(untrack(|| self.selection()))
        else {
            return;
        };
        let corners = item
            .bbox
            .filter(|_| item.outline.is_some())
            .map(|[west, south, east, north]| [[west, south], [east, north]]);
        let marks =
            Marks { corners, inside: item.position().into_iter().collect(), ..Marks::default() };
        let route = format!(
            "/api/searches/{search}/outline?category={}",
            escaped(&item.properties.category)
        );
        self.map.is_outlining.set(true);
        self.attempt(async move {
            let answer = api::send(Method::POST, &route, &marks).await;
            self.map.is_outlining.set(false);
            answer
                .map(|Outlined { outline, .. }| {
                    self.is_open(&search).then(|| self.reshape(&item, outline))
                })
                .map(drop)
        });
    }
}
