//! Starting up, moving the map, and keeping the address in step.

use geoloupe_core::{
    Bbox, LonLat,
    api::{Setup, SourceInfo},
};
use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;

use crate::{
    api::{self, Answer},
    model::{address::Address, sources},
    state::State,
};

fn address_in_bar() -> Address {
    Address::parse(&location().hash().unwrap_or_default())
}

impl State {
    pub async fn start(self) -> Answer<()> {
        let address = address_in_bar();
        let setup = api::get::<Setup>("/api/setup").await?;
        self.load_sources().await?;
        let home = self
            .map
            .sources
            .read_untracked()
            .iter()
            .find(|source| source.id == setup.home)
            .cloned();
        self.setup.set(setup);
        if let (None, Some(home)) = (address.view, home) {
            self.visit(&home);
            // A first view without blank margins.
            if let (Some(bbox), Some(_)) = (home.bbox, home.size) {
                self.frame(bbox, true);
            }
            // The sharpest source for that view may be another of the user's.
            self.map.chosen_source.set(
                (home.bbox.is_none() || home.kind == geoloupe_core::api::SourceKind::Service)
                    .then_some(home.id),
            );
        }
        self.attempt(self.follow(address));
        window_event_listener(ev::popstate, move |_| self.attempt(self.follow(address_in_bar())));
        self.load_examples().await?;
        self.load_models().await?;
        self.load_history().await
    }

    async fn follow(self, address: Address) -> Answer<()> {
        if let Some((LonLat { lon, lat }, zoom)) = address.view {
            self.map.chosen_source.set(address.source);
            self.with_map(|map| map.go_to(lon, lat, zoom));
        }
        match address.search {
            same if same == self.open.search_id.get_untracked() => {}
            None => self.close_search(),
            Some(id) => {
                let search = api::get(&format!("/api/searches/{id}")).await?;
                if address.view.is_none() {
                    self.look_at(&search);
                }
                self.watch(search).await?;
            }
        }
        Ok(())
    }

    /// Moving the map rewrites the address, and leaves its search alone.
    pub fn note_view(self) {
        let view = self.map.view.get().map(|view| (view.centre, view.zoom));
        let address = Address { view, source: self.map.chosen_source.get(), ..address_in_bar() };
        if view.is_some() {
            window()
                .history()
                .and_then(|history| {
                    history.replace_state_with_url(&JsValue::NULL, "", Some(&address.to_string()))
                })
                .ok();
        }
    }

    /// Opening or closing a search is a step that Back undoes.
    pub fn push_address(search: Option<String>) {
        let address = Address { search, ..address_in_bar() }.to_string();
        window()
            .history()
            .and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&address)))
            .ok();
    }

    pub fn fit(self, bbox: Bbox) {
        self.frame(bbox, false);
    }

    fn frame(self, bbox: Bbox, fills: bool) {
        let [north_west, _, south_east, _] = bbox.corners();
        self.with_map(|map| {
            map.fit(&[north_west.lon, south_east.lat, south_east.lon, north_west.lat], fills);
        });
    }

    /// Goes to a source, unless it is a service that already covers the view.
    pub fn visit(self, source: &SourceInfo) {
        let is_here = source.size.is_none()
            && self.map.view.get_untracked().is_some_and(|view| {
                view.zoom > 10.0 && source.bbox.is_none_or(|bbox| bbox.holds(view.centre))
            });
        if let Some(bbox) = source.home.or(sources::extent(source)).filter(|_| !is_here) {
            self.fit(bbox);
        }
    }

    /// A jump of the user's, which Back undoes. The imagery there chooses itself.
    pub fn jump(self, centre: LonLat, zoom: Option<f64>, bbox: Option<Bbox>) {
        Self::push_address(self.open.search_id.get_untracked());
        let stays = |source: &SourceInfo| {
            !sources::is_unplaced(source) && source.bbox.is_none_or(|covered| covered.holds(centre))
        };
        if !self.map.source.read_untracked().as_ref().is_some_and(stays) {
            self.map.chosen_source.set(None);
        }
        match bbox {
            Some(bbox) => self.fit(bbox),
            None => {
                self.with_map(|map| map.go_to(centre.lon, centre.lat, zoom.unwrap_or(19.0) - 1.0));
            }
        }
    }
}
