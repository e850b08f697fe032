//! Adding a missed object: outlined from clicks or a dragged box, or else as a point.

use geo::Contains;
use geoloupe_core::{
    LonLat,
    api::{Edit, Marks, Outlined, Remedy, stage},
    polygons,
};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, escaped},
    model::listing,
    state::{State, Tool},
};

impl State {
    /// Whether the server has the net that draws outlines.
    pub fn can_outline(self) -> bool {
        !self.models.read().is_empty()
            && self.missing_models(Remedy::DownloadOutlineModel).is_empty()
    }

    /// A place on the map as the server takes it: in pixels, if the image has no position.
    pub(super) fn position_of(self, at: LonLat) -> [f64; 2] {
        let pixel = stage::pixel(at.to_mercator());
        if untrack(|| self.is_on_stage()) { [pixel.x, pixel.y] } else { at.into() }
    }

    /// A click outside the outline so far takes that part in, and one inside it takes that part out.
    pub(super) fn click_missed(self, at: LonLat) {
        let position = self.position_of(at);
        if !untrack(|| self.can_outline()) {
            return self.add_missed(Edit { position: Some(position), ..Edit::default() });
        }
        let shape =
            self.map.outlined.read_untracked().as_ref().and_then(|one| polygons(&one.outline));
        let is_inside = shape.is_some_and(|shape| shape.contains(&geo::Point::from(position)));
        self.map.marks.update(|marks| {
            if is_inside { &mut marks.outside } else { &mut marks.inside }.push(position);
        });
        self.outline_marks();
    }

    pub(super) fn box_missed(self, from: LonLat, to: LonLat) {
        self.map.sketch.set(Vec::new());
        let corners = Some([from, to].map(|at| self.position_of(at)));
        self.map.marks.set(Marks { corners, ..Marks::default() });
        self.outline_marks();
    }

    /// Adds what is outlined.
    pub fn add_outlined(self) {
        if let Some(Outlined { outline, position, .. }) = self.map.outlined.get_untracked() {
            self.add_missed(Edit {
                position: Some(position),
                outline: Some(outline),
                ..Edit::default()
            });
        }
    }

    /// Adds only the first click, for what has no clear outline.
    pub fn add_marked_point(self) {
        let first = self.map.marks.read_untracked().inside.first().copied();
        let position = first.or(self.map.outlined.get_untracked().map(|one| one.position));
        if position.is_some() {
            self.add_missed(Edit { position, ..Edit::default() });
        }
    }

    fn add_missed(self, edit: Edit) {
        self.add(Edit { category: Some(self.category_to_add()), ..edit });
        self.use_tool(Tool::Select);
    }

    /// The one that the list is limited to, or else that of the selected find, or else the commonest.
    pub(super) fn category_to_add(self) -> String {
        let selected = untrack(|| self.selection()).map(|item| item.properties.category.clone());
        let totals = listing::totals(self.open.shown.read_untracked().iter());
        let commonest =
            totals.into_iter().max_by_key(|(_, total)| total.count).map(|(category, _)| category);
        let sought = || untrack(|| self.question())?.subjects.into_iter().next()?.category;
        let chosen = self.open.filter.get_untracked().category;
        chosen.or(selected).or(commonest).or_else(sought).unwrap_or_else(|| "object".to_owned())
    }

    fn outline_marks(self) {
        let Some(search) = self.open.search_id.get_untracked() else { return };
        let marks = self.map.marks.get_untracked();
        let route =
            format!("/api/searches/{search}/outline?category={}", escaped(&self.category_to_add()));
        self.map.is_outlining.set(true);
        self.problem.set(None);
        self.attempt(async move {
            let answer = api::send(Method::POST, &route, &marks).await;
            // A later click, or leaving the tool, makes this answer worthless.
            if self.map.marks.get_untracked() != marks {
                return Ok(());
            }
            self.map.is_outlining.set(false);
            answer.map(|outlined| self.map.outlined.set(Some(outlined)))
        });
    }
}
