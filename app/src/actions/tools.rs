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
            MapEvent::Hovered { at } => self.map.pointer.set(Some(at)),
            MapEvent::DragStarted { at } => self.map.sketch.set(vec![at]),
            MapEvent::Dragged { from, to } => self.box_missed(from, to),
            MapEvent::DoubleClicked => self.finish_polygon(),
            MapEvent::Clicked { at, key } => self.on_click(at, key.as_deref()),
        }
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
            found => self.open.selected.set(found.map(|(_, id)| id.to_owned())),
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
