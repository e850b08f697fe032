//! A rough click and a few words.

use geo::{Destination, Haversine};
use geoloupe_core::{
    Bbox, LonLat,
    api::{Click, SearchRequest},
    plural,
    pointing::{Resolution, nouns, resolve_among},
};
use leptos::prelude::*;

use crate::state::State;

/// How far a click may be off: this many pixels of the screen, and never less than these metres.
const RADIUS_PIXELS: f64 = 40.0;
const LEAST_RADIUS_M: f64 = 5.0;
/// How far a closer look reaches past that.
const CLOSER_LOOK_M: f64 = 15.0;

/// The ground within `metres` of a place, as this many corners.
pub fn circle(at: LonLat, metres: f64, corners: u16) -> Vec<LonLat> {
    let corner = |index: u16| {
        let bearing = 360.0 * f64::from(index) / f64::from(corners);
        let point = Haversine.destination(geo::Point::new(at.lon, at.lat), bearing, metres);
        LonLat::new(point.x(), point.y()).near(at.lon)
    };
    (0..corners).map(corner).collect()
}

impl State {
    /// None takes the pin away.
    pub fn set_pin(self, at: Option<LonLat>) {
        let view = self.map.view.get_untracked().filter(|_| !untrack(|| self.is_on_stage()));
        self.map.pin.set(at.zip(view).map(|(at, view)| Click {
            at,
            radius_m: (view.metres_per_pixel() * RADIUS_PIXELS).max(LEAST_RADIUS_M),
            hint: String::new(),
        }));
        self.map.hint.set(String::new());
        self.map.resolution.set(None);
    }

    /// Selects what the words mean at the pin, or says why it cannot.
    pub fn point_out(self, hint: String) {
        let Some(click) = self.map.pin.get_untracked().map(|pin| Click { hint, ..pin }) else {
            return;
        };
        let resolution =
            resolve_among(&click, self.open.finds.read_untracked().values().map(|item| &**item));
        if let Resolution::Grounded { id } = resolution {
            return self.choose(id);
        }
        self.open.selected.set(None);
        self.map.pin.set(Some(click));
        self.map.resolution.set(Some(resolution));
    }

    pub fn choose(self, id: String) {
        self.set_pin(None);
        self.open.selected.set(Some(id));
        super::keys::focus("results");
    }

    /// Searches the ground at the pin for what the words named.
    pub fn look_closer(self) {
        let Some(Click { at, radius_m, hint }) = self.map.pin.get_untracked() else { return };
        let thing = nouns(&hint);
        let request = SearchRequest {
            query: if thing.is_empty() { thing } else { plural(&thing) },
            ..self.next.draft.get_untracked()
        };
        let bbox = Bbox::enclosing(circle(at, radius_m + CLOSER_LOOK_M, 4));
        self.begin(async move {
            let request = SearchRequest { bbox, area: None, ..self.aimed(request).await? };
            self.launch(&request).await
        });
    }
}
