//! What the pointer does on the map.

use geoloupe_core::{
    LonLat,
    api::{Edit, Marks},
};
use leptos::prelude::*;

use crate::{
    glue::MapEvent,
    model::{Viewport, drawing},
    state::{State, Tool},
};

const CLOSING_PIXELS: f64 = 10.0;

impl State {
    pub fn use_tool(self, tool: Tool) {
        self.map.sketch.set(Vec::new());
        self.map.marks.set(Marks::default());
        self.map.outlined.set(None);
        self.map.is_outlining.set(false);
        self.map.tool.set(tool);
    }

    pub fn on_map_event(self, event: MapEvent) {
        match event {
            MapEvent::Moved { bbox, centre, zoom } => {
                if self.map.pin.read_untracked().as_ref().is_some_and(|pin| !bbox.holds(pin.at)) {
                    self.set_pin(None);
                }
                self.map.view.set(Some(Viewport { bbox, centre, zoom }));
            }
            MapEvent::Hovered { at } => {
                if self.map.tool.get_untracked() == Tool::Lasso
                    && !self.map.sketch.read_untracked().is_empty()
                {
                    self.map.sketch.write().push(at);
                }
                self.map.pointer.set(Some(at));
            }
            MapEvent::DragStarted { at } => self.map.sketch.set(vec![at]),
            MapEvent::Dragged { path } => self.on_drag(&path),
            MapEvent::Drawn { geometry } => self.take_drawn(geometry),
            MapEvent::DoubleClicked => self.finish_polygon(),
            MapEvent::Clicked { key: Some(key), adds: true, .. }
                if self.map.tool.get_untracked() == Tool::Select =>
            {
                let clicked = key
                    .split_once('/')
                    .filter(|(search, _)| self.is_open(search))
                    .map(|(_, id)| id.to_owned());
                self.open
                    .selected
                    .get_untracked()
                    .into_iter()
                    .chain(clicked)
                    .for_each(|id| self.toggle_picked(&id));
                self.open.selected.set(None);
            }
            MapEvent::Clicked { at, key, .. } => self.on_click(at, key.as_deref()),
        }
    }

    fn on_drag(self, path: &[LonLat]) {
        let &[from, .., to] = path else { return };
        match self.map.tool.get_untracked() {
            Tool::Add => self.box_missed(from, to),
            Tool::Lasso => {
                self.pick_within(path);
                self.use_tool(Tool::Select);
            }
            // A drag is a click at each end.
            _ => self.on_click(to, None),
        }
    }

    /// Whether a click is on the first corner of a polygon that could be closed there.
    fn closes_polygon(self, at: LonLat) -> bool {
        let reach = self
            .map
            .view
            .get_untracked()
            .map_or(0.0, |view| view.metres_per_pixel() * CLOSING_PIXELS);
        matches!(&self.map.sketch.read_untracked()[..], [first, _, _, ..] if first.distance(at) <= reach)
    }

    fn on_click(self, at: LonLat, key: Option<&str>) {
        let position = Some(self.position_of(at));
        let last = self.map.sketch.read_untracked().last().copied();
        match (self.map.tool.get_untracked(), last) {
            (Tool::Select, _) => {
                // A click that only closes a card points at nothing.
                let is_dismissal = key.is_none() && self.open.selected.read_untracked().is_some();
                self.set_pin((!is_dismissal).then_some(at));
                return self.pick(key);
            }
            (Tool::Lasso | Tool::Reshape | Tool::Draw | Tool::Split, _) => return,
            (Tool::Polygon, _) if self.closes_polygon(at) => return self.finish_polygon(),
            (Tool::Rectangle | Tool::Polygon | Tool::Example, Some(last)) if last == at => return,
            (Tool::Example, Some(first)) => self.mark_example(first, at),
            (Tool::Rectangle, Some(first)) => self
                .next
                .area
                .set(Some(drawing::geometry(&drawing::polygon(&drawing::rectangle(first, at))))),
            (Tool::Rectangle | Tool::Polygon | Tool::Example, _) => {
                return self.map.sketch.write().push(at);
            }
            (Tool::Move, _) => self.edit_selected(&Edit { position, ..Edit::default() }),
            (Tool::Add, _) => return self.click_missed(at),
        }
        self.use_tool(Tool::Select);
    }

    /// A feature of another layer opens its search.
    fn pick(self, key: Option<&str>) {
        match key.and_then(|key| key.split_once('/')) {
            Some((search, _)) if !self.is_open(search) => {
                self.reopen(search.to_owned());
            }
            found => {
                self.open.is_aside.set_value(false);
                self.open.selected.set(found.map(|(_, id)| id.to_owned()));
            }
        }
    }

    pub fn finish_polygon(self) {
        let corners = self.map.sketch.get_untracked();
        if self.map.tool.get_untracked() == Tool::Polygon && corners.len() >= 3 {
            self.next.area.set(Some(drawing::geometry(&drawing::polygon(&corners))));
            self.use_tool(Tool::Select);
        }
    }
}
