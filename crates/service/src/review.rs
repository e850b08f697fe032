//! Reading, reviewing and editing a search's features.

use std::{collections::HashMap, sync::Arc};

use geoloupe_core::{
    Feature, LonLat,
    api::{Acceptance, Accepted, Click, Edit},
    pointing::{Resolution, resolve_among},
};
use geoloupe_engine::{Error, Result, blocking};
use geoloupe_imagery::Grid;

use crate::{Service, edit};

impl Service {
    /// A search's features as they now stand, rejected ones too, as the text of a JSON array.
    pub async fn features_json(self: Arc<Self>, id: String) -> Result<String> {
        self.store.search(&id)?;
        blocking(move || self.store.features_json(&id)).await
    }

    /// One feature of a search.
    pub fn feature(&self, id: &str, feature: &str) -> Result<Feature> {
        self.store.feature(id, feature)
    }

    /// Makes all of the edits or none, and gives the features as they then stand.
    pub async fn edit(
        self: Arc<Self>,
        id: String,
        edits: Vec<(String, Edit)>,
    ) -> Result<Vec<Feature>> {
        let mut shapes = HashMap::new();
        for (index, (_, edit)) in edits.iter().enumerate() {
            if let Some(outline) = edit.outline.as_ref().filter(|outline| !edit::is_empty(outline))
            {
                shapes.insert(index, self.given_shape(&id, outline).await?);
            }
        }
        let moved = edits.iter().filter_map(|(_, edit)| edit.position.map(LonLat::from));
        let places: Vec<_> = moved.chain(shapes.values().filter_map(Feature::place)).collect();
        let grid = if places.is_empty() { None } else { self.image_grid(&id).await };
        let references = self.references_of(&id, &places).await?;
        blocking(move || {
            self.store.revise(&id, &references, |revision| {
                edits.iter().enumerate().try_for_each(|(index, (feature, edit))| {
                    revision.edit(feature, |feature| {
                        edit::apply(feature, edit, grid.as_ref())?;
                        edit::reshape(feature, edit, shapes.remove(&index));
                        Ok(())
                    })
                })
            })?;
            // Read again, since their matches are worked out after the edits.
            edits.iter().map(|(feature, _)| self.store.feature(&id, feature)).collect()
        })
        .await
    }

    /// Accepts all of these features, or none if one of them has been rejected.
    pub async fn accept(self: Arc<Self>, id: String, acceptance: Acceptance) -> Result<Accepted> {
        let references = self.references_of(&id, &[]).await?;
        let Acceptance { features, revision } = acceptance;
        let revision = blocking(move || self.store.accept(&id, &references, &features, revision));
        Ok(Accepted { revision: revision.await? })
    }

    /// Edits one feature, and gives it as it then stands.
    pub async fn edit_one(
        self: Arc<Self>,
        id: String,
        feature: String,
        edit: Edit,
    ) -> Result<Feature> {
        let edited = self.edit(id, vec![(feature, edit)]).await?.pop();
        edited.ok_or_else(|| Error::Failed("the edit gave no feature".to_owned()))
    }

    /// Adds a person's point or outline. With a `key`, adding it again changes nothing.
    pub async fn add_feature(&self, id: &str, key: Option<&str>, edit: &Edit) -> Result<Feature> {
        let is_placed = self.store.search(id)?.bbox.is_some();
        let mut feature = edit::create(key, edit, is_placed, self.image_grid(id).await.as_ref())?;
        if let Some(outline) = &edit.outline {
            feature.take_shape_of(self.given_shape(id, outline).await?);
        }
        let references = self.references_of(id, feature.place().as_slice()).await?;
        self.store.revise(id, &references, |revision| revision.add(&feature))?;
        self.store.feature(id, &feature.id)
    }

    /// Deletes a feature that a person added.
    pub async fn remove_feature(&self, id: &str, feature: &str) -> Result<()> {
        let references = self.references_of(id, &[]).await?;
        self.store.revise(id, &references, |revision| revision.remove(feature))
    }

    /// Which of a search's features a rough click and a few words mean.
    pub async fn resolve(self: Arc<Self>, id: String, click: Click) -> Result<Resolution> {
        if !(0.0..=1000.0).contains(&click.radius_m)
            || click.at.lat.abs() > 90.0
            || click.hint.len() > 1000
        {
            return Err(Error::refused(
                "give `at` as [longitude, latitude], a `radius_m` from 0 to 1000, and a short `hint`",
            ));
        }
        self.store.search(&id)?;
        blocking(move || Ok(resolve_among(&click, &self.store.features(&id)?))).await
    }

    /// The grid of a search's imagery, if that is one image and can still be opened.
    async fn image_grid(&self, id: &str) -> Option<Grid> {
        let source = self.source_of(id).await.ok()?;
        source.about().is_one_image.then(|| source.grid().clone())
    }
}
