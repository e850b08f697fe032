//! Adding, placing and removing sources of imagery.

use geoloupe_core::api::{FileChoices, OfferRequest, Placement, SourceInfo};
use gloo_net::http::Method;
use leptos::prelude::*;
use web_sys::File;

use crate::{
    api::{self, Answer},
    glue::{callback, text_of, upload},
    model::wording::for_page,
    state::State,
};

impl State {
    pub(super) async fn take_image(self, files: Vec<File>) -> Answer<()> {
        self.map.uploading.set(Some(0.0));
        let answer = text_of(upload(
            "/api/sources",
            files,
            &callback(move |share| self.map.uploading.set(Some(share))),
        ))
        .await;
        self.map.uploading.set(None);
        self.show_source(api::parse(&answer)?).await
    }

    pub async fn add_link(self, request: &OfferRequest) -> Answer<()> {
        self.show_source(api::send(Method::POST, "/api/links", request).await?).await
    }

    pub async fn choose_in_upload(self, id: &str, choices: &FileChoices) -> Answer<()> {
        self.show_source(
            api::send(Method::PUT, &format!("/api/sources/{id}/choices"), choices).await?,
        )
        .await
    }

    pub async fn place_image(self, id: &str, placement: Placement) -> Answer<()> {
        let open = self.open.search.get_untracked().filter(|search| search.source == id);
        self.show_source(
            api::send(Method::PATCH, &format!("/api/sources/{id}"), &placement).await?,
        )
        .await?;
        if let Some(search) = open {
            self.reopen(search.id);
        }
        Ok(())
    }

    pub async fn load_sources(self) -> Answer<()> {
        let sources: Vec<SourceInfo> = api::get("/api/sources").await?;
        if *self.map.sources.read_untracked() != sources {
            self.map.sources.set(sources);
        }
        Ok(())
    }

    pub async fn remove_image(self, id: String) -> Answer<()> {
        api::delete::<()>(&format!("/api/sources/{id}")).await?;
        self.map.chosen_source.set(None);
        self.map.sources.write().retain(|source| source.id != id);
        Ok(())
    }

    async fn show_source(self, source: SourceInfo) -> Answer<()> {
        self.load_sources().await?;
        Self::push_address(None);
        self.close_search();
        self.next.area.set(None);
        self.next.examples.set(Vec::new());
        self.announcement.set(format!("{} is on the map", source.name));
        self.note.set(Some(for_page(&source.warnings.join(" "))).filter(|text| !text.is_empty()));
        self.visit(&source);
        self.map.chosen_source.set(Some(source.id));
        Ok(())
    }
}
