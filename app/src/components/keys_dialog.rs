use leptos::prelude::*;

use super::controls::Modal;

const KEYS: [(&str, &str); 15] = [
    ("/", "Type what to find"),
    ("G", "Go to a place"),
    ("J, K", "Next and previous feature"),
    ("A", "Accept, and move on"),
    ("R, X", "Reject, and move on"),
    ("U, Ctrl Z", "Undo"),
    ("E, C", "Edit its name or its category"),
    ("M", "Move it"),
    ("N", "Add a missed one"),
    (".", "Hide the finds, or show them"),
    ("Shift, click", "Pick several on the map. A and R then act on them all"),
    ("B", "Draw a box around an example"),
    ("Arrows, +, −", "Pan and zoom, on the map"),
    ("Enter", "Click the middle of the map, to draw, move or add"),
    ("Esc", "Leave a field without saving it, a tool or a feature"),
];

#[component]
pub fn KeysDialog() -> impl IntoView {
    view! {
        <Modal title="Keyboard shortcuts">
            <dl class="keys">
                {KEYS
                    .map(|(key, effect)| {
                        view! {
                            <dt>
                                <kbd>{key}</kbd>
                            </dt>
                            <dd>{effect}</dd>
                        }
                    })}
            </dl>
        </Modal>
    }
}
