//! What the pointer and the keys do.

use geoloupe_core::{
    LonLat, Review,
    api::{Edit, stage},
};
use leptos::{ev::KeyboardEvent, prelude::*};
use wasm_bindgen::JsCast;

use super::Change;
use crate::{
    glue::MapEvent,
    model::{Viewport, drawing},
    state::{Dialog, State, Tool},
};

pub(super) fn focus(id: &str) {
    if let Some(element) = document()
        .get_element_by_id(id)
        .and_then(|found| found.dyn_into::<web_sys::HtmlElement>().ok())
    {
        element.focus().ok();
        element.dyn_ref().map(web_sys::HtmlInputElement::select);
    }
}

impl State {
    pub fn use_tool(self, tool: Tool) {
        self.sketch.set(Vec::new());
        self.tool.set(tool);
    }

    pub fn on_map_event(self, event: MapEvent) {
        match event {
            MapEvent::Moved { bbox, centre, zoom } => {
                if self.pin.read_untracked().as_ref().is_some_and(|pin| !bbox.holds(pin.at)) {
                    self.set_pin(None);
                }
                self.view.set(Some(Viewport { bbox, centre, zoom }));
            }
            MapEvent::Hovered { at } => self.pointer.set(Some(at)),
            MapEvent::DoubleClicked => self.finish_polygon(),
            MapEvent::Clicked { at, key } => self.on_click(at, key.as_deref()),
        }
    }

    fn on_click(self, at: LonLat, key: Option<&str>) {
        let pixel = stage::pixel(at.to_mercator());
        let position =
            Some(if untrack(|| self.is_on_stage()) { [pixel.x, pixel.y] } else { at.into() });
        let last = self.sketch.read_untracked().last().copied();
        match (self.tool.get_untracked(), last) {
            (Tool::Select, _) => {
                // A click that only closes a card points at nothing.
                let is_dismissal = key.is_none() && self.selected.read_untracked().is_some();
                self.set_pin((!is_dismissal).then_some(at));
                return self.pick(key);
            }
            (Tool::Rectangle | Tool::Polygon | Tool::Example, Some(last)) if last == at => return,
            (Tool::Example, Some(first)) => self.mark_example(first, at),
            (Tool::Rectangle, Some(first)) => self
                .area
                .set(Some(drawing::geometry(&drawing::polygon(&drawing::rectangle(first, at))))),
            (Tool::Rectangle | Tool::Polygon | Tool::Example, _) => {
                return self.sketch.write().push(at);
            }
            (Tool::Move, _) => self.edit_selected(Edit { position, ..Edit::default() }),
            (Tool::Add, _) => {
                let usual = self
                    .shown
                    .read_untracked()
                    .first()
                    .map(|item| item.properties.category.clone());
                let category = self
                    .filter
                    .get_untracked()
                    .category
                    .or(usual)
                    .unwrap_or_else(|| "object".to_owned());
                self.change(Change::Add(Edit {
                    position,
                    category: Some(category),
                    ..Edit::default()
                }));
            }
        }
        self.use_tool(Tool::Select);
    }

    /// A feature of another layer opens its search.
    fn pick(self, key: Option<&str>) {
        match key.and_then(|key| key.split_once('/')) {
            Some((search, _)) if self.search_id.get_untracked().as_deref() != Some(search) => {
                self.reopen(search.to_owned());
            }
            found => self.selected.set(found.map(|(_, id)| id.to_owned())),
        }
    }

    pub fn finish_polygon(self) {
        let corners = self.sketch.get_untracked();
        if self.tool.get_untracked() == Tool::Polygon && corners.len() >= 3 {
            self.area.set(Some(drawing::geometry(&drawing::polygon(&corners))));
            self.use_tool(Tool::Select);
        }
    }

    pub fn on_key(self, event: &KeyboardEvent) {
        let target =
            event.target().and_then(|target| target.dyn_into::<web_sys::HtmlElement>().ok());
        let within = |selector| {
            target.as_ref().is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
        };
        let (key, has_command) = (event.key(), event.ctrl_key() || event.meta_key());
        if within("dialog") || event.alt_key() {
            return;
        }
        if within("input:not([type=checkbox]), select, textarea") {
            if let (Some(field), "Escape") = (&target, key.as_str()) {
                field.blur().ok();
            }
            return;
        }
        let (is_open, has_selection) =
            (self.search_id.read_untracked().is_some(), self.selected.read_untracked().is_some());
        match key.as_str() {
            "z" if has_command => self.change(Change::Undo),
            _ if has_command => return,
            "Escape" if self.tool.get_untracked() != Tool::Select => self.use_tool(Tool::Select),
            "Escape" => {
                self.selected.set(None);
                self.set_pin(None);
            }
            "b" => self.use_tool(Tool::Example),
            "/" => focus("query"),
            "g" => focus("place"),
            "?" => self.dialog.set(Some(Dialog::Keys)),
            "j" | "k" => {
                self.step(if key == "j" { 1 } else { -1 });
            }
            "ArrowDown" | "ArrowUp" if within(".finds") => {
                self.step(if key == "ArrowDown" { 1 } else { -1 });
            }
            "a" => self.decide(Review::Accepted),
            "r" | "x" => self.decide(Review::Rejected),
            "u" => self.change(Change::Undo),
            "e" => focus("find-name"),
            "c" => focus("find-category"),
            "m" if has_selection => self.use_tool(Tool::Move),
            "n" if is_open => self.use_tool(Tool::Add),
            _ => return,
        }
        event.prevent_default();
    }
}
