//! Finding imagery: the scenes of this place, a service's layers, and an upload's bands.

use geoloupe_core::api::{FileChoices, Offer, OfferRequest, Offers};
use gloo_net::http::Method;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::controls::{Fault, Modal, filled};
use crate::{
    api::{self, Answer, problem},
    model::{sources::is_upload, wording::for_page},
    state::State,
};

/// What the dialog is waiting for, and why the last try failed.
#[derive(Clone, Copy, Default)]
struct Work {
    is_busy: RwSignal<bool>,
    fault: RwSignal<Option<String>>,
}

impl Work {
    fn run(self, task: impl Future<Output = Answer<()>> + 'static) {
        self.is_busy.set(true);
        self.fault.set(None);
        spawn_local(async move {
            self.fault.try_set(task.await.err().map(|problem| problem.detail));
            self.is_busy.try_set(false);
        });
    }
}

#[component]
pub fn ImageryDialog() -> impl IntoView {
    let state = State::get();
    let work = Work::default();
    let address = RwSignal::new(String::new());
    let found = RwSignal::new(None::<Offers>);
    let bbox = state
        .map
        .view
        .get_untracked()
        .filter(|_| !untrack(|| state.is_on_stage()))
        .map(|view| view.bbox);
    let list = move |address| {
        found.set(None);
        work.run(async move {
            let offers = api::send(
                Method::POST,
                "/api/offers",
                &OfferRequest { address, bbox, layer: None },
            )
            .await?;
            found.try_set(Some(offers));
            Ok(())
        });
    };
    let entry = move |offer: Offer| {
        let request = OfferRequest {
            address: Some(offer.address.clone()),
            bbox,
            layer: Some(offer.layer.clone()),
        };
        let add = move |_| {
            let request = request.clone();
            work.run(
                async move { state.add_link(&request).await.map(|()| state.dialog.set(None)) },
            );
        };
        view! {
            <li>
                <button disabled=work.is_busy on:click=add>
                    <strong>{offer.title.clone()}</strong>
                    <span class="quiet">{offer.details()}</span>
                </button>
            </li>
        }
    };
    let results = move || {
        found.get().map(|Offers { offers, warnings }| {
            view! {
                {offers
                    .is_empty()
                    .then(|| view! { <p role="status">"No imagery was found for this view."</p> })}
                <ul class="formats offers" aria-label="Imagery on offer">
                    {offers.into_iter().map(entry).collect_view()}
                </ul>
                {warnings
                    .into_iter()
                    .map(|text| view! { <p class="notice">{for_page(&text)}</p> })
                    .collect_view()}
            }
        })
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        list(filled(&address.get()));
    };
    view! {
        <Modal title="Imagery">
            <div class="stack">
                <button
                    class="primary"
                    disabled=move || work.is_busy.get() || bbox.is_none()
                    on:click=move |_| list(None)
                >
                    "Find imagery here"
                </button>
                <form class="row end" on:submit=submit>
                    <label class="grow">
                        "Or the address of a WMS, WMTS, ArcGIS, TileJSON or STAC service"
                        <input type="url" required placeholder="https://" bind:value=address />
                    </label>
                    <button disabled=work.is_busy>"List"</button>
                </form>
                {move || {
                    work.is_busy.get().then(|| view! { <progress aria-label="Asking"></progress> })
                }}
                <Fault fault=work.fault />
                {results}
                <Choices work />
            </div>
        </Modal>
    }
}

/// For the upload that is showing.
#[component]
fn Choices(work: Work) -> impl IntoView {
    let state = State::get();
    let source = state
        .map
        .source
        .get_untracked()
        .filter(|source| is_upload(source) && source.size.is_some())?;
    let [bands, layer] = [(); 2].map(|()| RwSignal::new(String::new()));
    let id = StoredValue::new(source.id);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (id, text, layer) = (id.get_value(), filled(&bands.get()), filled(&layer.get()));
        work.run(async move {
            let bands = text.map(|text| serde_json::from_str(&format!("[{text}]"))).transpose();
            let bands = bands.map_err(|_| problem("give three numbers of bands, such as 3,2,1"))?;
            state
                .choose_in_upload(&id, &FileChoices { bands, layer })
                .await
                .map(|()| state.dialog.set(None))
        });
    };
    Some(view! {
        <form class="stack" on:submit=submit>
            <h3>{format!("How to read {}", source.name)}</h3>
            <div class="row end">
                <label>
                    "Red, green and blue bands" <input placeholder="3,2,1" bind:value=bands />
                </label>
                <label>"Layer" <input placeholder="The first" bind:value=layer /></label>
                <button disabled=work.is_busy>"Apply"</button>
            </div>
        </form>
    })
}
