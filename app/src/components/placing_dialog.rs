use geoloupe_core::{LonLat, api::Placement};
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::controls::{Choice, Modal, sentence};
use crate::{
    model::{coordinates, drawing},
    state::State,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    View,
    TwoCorners,
    FourCorners,
    Scale,
}

impl Way {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::View => {
                &["Centre, or the map's link", "Zoom, as in Google Maps (a link may hold it)"]
            }
            Self::TwoCorners => &["Top left", "Bottom right"],
            Self::FourCorners => &["Top left", "Top right", "Bottom right", "Bottom left"],
            Self::Scale => &["Metres per pixel"],
        }
    }

    fn read(self, texts: &[String]) -> Result<Placement, String> {
        let unread =
            |index: usize, wanted: &str| format!("{}: give {wanted}.", self.fields()[index]);
        let spot = |index: usize| {
            coordinates::parse(&texts[index])
                .ok_or_else(|| unread(index, "latitude and longitude, such as 48.8584, 2.2945"))
        };
        let number = |index: usize| {
            texts[index].trim().replace(',', ".").parse().map_err(|_| unread(index, "a number"))
        };
        Ok(match self {
            Self::View => {
                let (centre, linked) = spot(0)?;
                Placement::View { centre, zoom: number(1).or_else(|error| linked.ok_or(error))? }
            }
            Self::TwoCorners => {
                let first = spot(0)?.0;
                let second = spot(1)?.0;
                let corners: Result<[LonLat; 4], _> =
                    drawing::rectangle(first, second.near(first.lon)).try_into();
                Placement::Corners(corners.map_err(|_| unread(1, "another place"))?)
            }
            Self::FourCorners => {
                Placement::Corners([spot(0)?.0, spot(1)?.0, spot(2)?.0, spot(3)?.0])
            }
            Self::Scale => Placement::Scale(number(0)?),
        })
    }
}

#[component]
pub fn PlacingDialog() -> impl IntoView {
    let state = State::get();
    let way = RwSignal::new(Way::View);
    let error = RwSignal::new(None);
    let texts: [RwSignal<String>; 4] = Default::default();
    let ways = vec![
        (Way::View, "Its centre and zoom"),
        (Way::TwoCorners, "Two corners, with north up"),
        (Way::FourCorners, "All four corners"),
        (Way::Scale, "Only its scale"),
    ];
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let id = state.map.source.get().map(|source| source.id).unwrap_or_default();
        match way.get().read(&texts.map(|text| text.get())) {
            Err(text) => error.set(Some(text)),
            Ok(placement) => spawn_local(async move {
                match state.place_image(&id, placement).await {
                    Ok(()) => state.dialog.set(None),
                    Err(problem) => error.set(Some(sentence(&problem.detail))),
                }
            }),
        }
    };
    let fields = move || {
        way.get()
            .fields()
            .iter()
            .zip(texts)
            .map(|(label, text)| view! { <label>{*label}<input bind:value=text /></label> })
            .collect_view()
    };
    view! {
        <Modal title="Place this image">
            <form class="stack" on:submit=submit>
                <Choice
                    label="What you know"
                    options=ways
                    value=way
                    change=Callback::new(move |choice| way.set(choice))
                />
                {fields}
                <p class="quiet">
                    "Latitude comes first. For a screenshot of a high-density screen, add 1 to the zoom. Searches of this image move with it."
                </p>
                {move || {
                    error
                        .get()
                        .map(|text| {
                            view! {
                                <p class="notice error" role="alert">
                                    {text}
                                </p>
                            }
                        })
                }}
                <div class="row">
                    <button class="primary">"Place"</button>
                </div>
            </form>
        </Modal>
    }
}
