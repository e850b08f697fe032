use leptos::prelude::*;

use super::controls::{IconButton, icons};

const STORED_AS: &str = "theme";

/// The theme is the system's until this is pressed.
#[component]
pub fn ThemeButton() -> impl IntoView {
    Effect::new(|| {
        restore();
    });
    let flip = |_| {
        set(if is_dark() { "light" } else { "dark" });
    };
    view! { <IconButton icon=icons::THEME label="Switch between light and dark" on:click=flip /> }
}

fn restore() -> Option<()> {
    set(&window().local_storage().ok()??.get_item(STORED_AS).ok()??)
}

fn is_dark() -> bool {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    let system = || matches!(window().match_media("(prefers-color-scheme: dark)"), Ok(Some(query)) if query.matches());
    chosen.map_or_else(system, |theme| theme == "dark")
}

fn set(theme: &str) -> Option<()> {
    document().document_element()?.set_attribute("data-theme", theme).ok()?;
    window().local_storage().ok()??.set_item(STORED_AS, theme).ok()
}
