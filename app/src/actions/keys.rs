//! What the keys do.

use geoloupe_core::{Review, api::Edit};
use leptos::{ev::KeyboardEvent, prelude::*};
use wasm_bindgen::JsCast;

use crate::state::{Dialog, State, Tool};

fn element(id: &str) -> Option<web_sys::HtmlElement> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

fn focus_unselected(id: &str) {
    element(id).map(|element| element.focus());
}

/// A field's text is selected, so that typing replaces it.
pub(super) fn focus(id: &str) {
    focus_unselected(id);
    element(id).and_then(|element| element.dyn_ref().map(web_sys::HtmlInputElement::select));
}

fn is_letter(key: &str) -> bool {
    key.parse().is_ok_and(char::is_alphabetic)
}

impl State {
    pub fn on_key(self, event: &KeyboardEvent) {
        let target =
            event.target().and_then(|target| target.dyn_into::<web_sys::HtmlElement>().ok());
        let within = |selector| {
            target.as_ref().is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
        };
        let key = event.key().to_lowercase();
        let has_command = event.ctrl_key() || event.meta_key();
        // The focus may have dropped out of an open dialog.
        if matches!(document().query_selector("dialog[open]"), Ok(Some(_))) || event.alt_key() {
            return;
        }
        if within("input:not([type=checkbox]), select, textarea") {
            if let (Some(field), "escape") = (&target, key.as_str()) {
                field.blur().ok();
            }
            return;
        }
        let is_open = self.open.search_id.read_untracked().is_some();
        let has_selection = self.open.selected.read_untracked().is_some();
        match key.as_str() {
            "z" if has_command && !event.shift_key() => self.undo_last(),
            _ if has_command => return,
            "escape" if self.map.tool.get_untracked() != Tool::Select => {
                self.use_tool(Tool::Select);
            }
            "escape" => {
                self.open.selected.set(None);
                self.open.picked.write().clear();
                self.set_pin(None);
            }
            "enter" if self.map.tool.get_untracked() == Tool::Reshape && !within("button") => {
                self.finish_reshaping();
            }
            _ if matches!(
                self.map.tool.get_untracked(),
                Tool::Reshape | Tool::Draw | Tool::Split
            ) =>
            {
                return;
            }
            "a" if self.map.tool.get_untracked() == Tool::Add => self.add_outlined(),
            "." if is_open => self.map.hides_finds.update(|hides| *hides = !*hides),
            "b" => self.use_tool(Tool::Example),
            "/" => focus("query"),
            "g" => focus("place"),
            "?" => self.dialog.set(Some(Dialog::Keys)),
            "j" | "k" => {
                self.step(if key == "j" { 1 } else { -1 });
            }
            "arrowdown" | "arrowup" if within(".finds") => {
                self.step(if key == "arrowdown" { 1 } else { -1 });
            }
            // A key that is held down gives one verdict.
            "a" | "r" | "x" | "u" if event.repeat() => {}
            "a" | "r" | "x" if !self.open.picked.read_untracked().is_empty() => {
                let review = Some(if key == "a" { Review::Accepted } else { Review::Rejected });
                self.edit_picked(&Edit { review, ..Edit::default() });
            }
            "a" => self.decide(Review::Accepted),
            "r" | "x" => self.decide(Review::Rejected),
            "u" => self.undo_last(),
            "e" => focus("find-name"),
            "c" => focus("find-category"),
            "m" if has_selection => self.use_tool(Tool::Move),
            "n" if is_open => self.use_tool(Tool::Add),
            _ if is_letter(&key) && self.map.tool.get_untracked() == Tool::Select => {
                self.start_typing(event.key());
            }
            _ => return,
        }
        event.prevent_default();
    }

    /// A letter that is no shortcut begins some words, whose other letters must not act as shortcuts.
    fn start_typing(self, letter: String) {
        if self.map.pin.read_untracked().is_some() {
            self.open.selected.set(None);
            self.map.hint.set(letter);
            focus_unselected("hint");
        } else {
            self.next.draft.write().query = letter;
            focus_unselected("query");
        }
    }
}
