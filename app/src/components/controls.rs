//! Small parts that several components use.

use leptos::{ev::KeyboardEvent, html, prelude::*};

use crate::{model::wording::for_page, state::State};

/// Strokes on a 20 px square.
pub mod icons {
    pub const PLACE: &str =
        "M10 17.5S4.5 12.5 4.5 8a5.5 5.5 0 0 1 11 0c0 4.5-5.5 9.5-5.5 9.5ZM10 8h.01";
    pub const SEARCH: &str = "M14 8.5a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0ZM12.5 12.5 17 17";
    pub const CLOSE: &str = "M5 5l10 10M15 5 5 15";
    pub const CHECK: &str = "M4 10.5l4 4 8-9";
    pub const SLIDERS: &str = "M3 6h8M15 6h2M3 14h2M9 14h8M13 4v4M7 12v4";
    pub const THEME: &str = "M10 3a7 7 0 1 0 7 7 5 5 0 0 1-7-7Z";
    pub const KEYS: &str = "M2.5 5.5h15v9h-15ZM6 8.5h.01M10 8.5h.01M14 8.5h.01M7 11.5h6";
    pub const RECTANGLE: &str = "M3.5 5h13v10h-13Z";
    pub const POLYGON: &str = "M10 3l7 5-3 9H6L3 8Z";
    pub const EXAMPLE: &str =
        "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M12.5 10a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0Z";
    pub const UPLOAD: &str = "M10 13V3M6 7l4-4 4 4M4 13v4h12v-4";
    pub const UNDO: &str = "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H8";
    pub const PLUS: &str = "M10 4v12M4 10h12";
    pub const PENCIL: &str = "M4 16l1-4 8-8 3 3-8 8Z";
    pub const AGAIN: &str = "M16 10a6 6 0 1 1-2-4.5L16 7M16 3v4h-4";
    pub const GRID: &str = "M3 3h6v6H3ZM11 3h6v6h-6ZM3 11h6v6H3ZM11 11h6v6h-6Z";
    pub const LASSO: &str = "M6 13c-2-1-3-2.5-3-4.5C3 5.5 6 3.5 10 3.5s7 2 7 5-3 5-7 5c-1.5 0-3-.2-4-.5Zm0 0c0 2 0 3-2 4";
    pub const LAYERS: &str = "M10 3l7 4-7 4-7-4ZM3 11l7 4 7-4";
    pub const MORE: &str = "M4 10h.01M10 10h.01M16 10h.01M4 9.5v1M10 9.5v1M16 9.5v1";
    pub const BIN: &str = "M4 6h12M8 6V4h4v2M6 6l1 10h6l1-10";
}

#[component]
pub fn Icon(path: &'static str) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
            <path d=path />
        </svg>
    }
}

#[component]
pub fn IconButton(icon: &'static str, #[prop(into)] label: String) -> impl IntoView {
    view! {
        <button type="button" class="plain" aria-label=label.clone() title=label>
            <Icon path=icon />
        </button>
    }
}

#[component]
pub fn Check(
    label: &'static str,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] change: Callback<bool>,
) -> impl IntoView {
    view! {
        <label class="check">
            <input
                type="checkbox"
                prop:checked=checked
                on:change=move |event| change.run(event_target_checked(&event))
            />
            {label}
        </label>
    }
}

#[component]
pub fn Choice<T>(
    label: &'static str,
    options: Vec<(T, &'static str)>,
    #[prop(into)] value: Signal<T>,
    #[prop(into)] change: Callback<T>,
) -> impl IntoView
where
    T: Copy + PartialEq + Send + Sync + 'static,
{
    let items = options.iter().map(|&(option_value, name)| view! { <option prop:selected=move || value.get() == option_value>{name}</option> }).collect_view();
    let pick = move |event| {
        options
            .iter()
            .filter(|(_, name)| *name == event_target_value(&event))
            .for_each(|(option_value, _)| change.run(*option_value));
    };
    view! { <label>{label}<select on:change=pick>{items}</select></label> }
}

/// For a field that is saved when it is left: Escape first puts back the stored text.
pub fn revert_on_escape(event: &KeyboardEvent, stored: &str) {
    if event.key() == "Escape" {
        event_target::<web_sys::HtmlInputElement>(event).set_value(stored);
    }
}

/// A modal dialog. The browser traps the focus in it, and closes it on Escape.
#[component]
pub fn Modal(
    title: &'static str,
    #[prop(optional)] is_wide: bool,
    children: Children,
) -> impl IntoView {
    let state = State::get();
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move |_| element.get().map(|dialog| dialog.show_modal()));
    view! {
        <dialog
            node_ref=element
            class:wide=is_wide
            aria-labelledby="dialog-title"
            on:close=move |_| state.dialog.set(None)
        >
            <h2 id="dialog-title">{title}</h2>
            {children()}
            <IconButton
                icon=icons::CLOSE
                label="Close"
                on:click=move |_| element.get().iter().for_each(web_sys::HtmlDialogElement::close)
            />
        </dialog>
    }
}

/// A server's message as a sentence.
pub fn sentence(text: &str) -> String {
    let text = for_page(text);
    let mut letters = text.trim().trim_end_matches('.').chars();
    // A file's name keeps its case.
    let is_name = text
        .split(' ')
        .next()
        .is_some_and(|word| word.contains(['.', '_']) || word.starts_with("geoloupe"));
    let first = letters
        .next()
        .map(|first| if is_name { first.to_string() } else { first.to_uppercase().to_string() });
    format!("{}{}.", first.unwrap_or_default(), letters.as_str())
}

/// Why the last thing that was tried in a dialog failed. The panel's own notice lies behind it.
#[component]
pub fn Fault(fault: RwSignal<Option<String>>) -> impl IntoView {
    move || {
        fault.get().map(|text| {
            view! {
                <p class="notice error" role="alert">
                    {sentence(&text)}
                </p>
            }
        })
    }
}

/// None for a field that is left empty.
pub fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
