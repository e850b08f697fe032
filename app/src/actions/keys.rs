//! What the keys do.

use geoloupe_core::Review;
use leptos::{ev::KeyboardEvent, prelude::*};
use wasm_bindgen::JsCast;

use super::Change;
use crate::state::{Dialog, State, Tool};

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
