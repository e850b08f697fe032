//! Learning from a person's verdicts: a find moves towards those on the finds that look like it.

use std::collections::{HashMap, hash_map::Entry};

use geoloupe_core::{Feature, Finder, Pixel, Rect, Review, rounded};
use geoloupe_search::Scope;

use super::{
    TextNets,
    candidate::probability,
    field::{Lattice, Tile},
    siglip::{DIMENSIONS, Embedding, WINDOWS_KEPT},
    target::{BEST_PIXELS, LEVELS, Level},
};
use crate::DetectorError;

/// How far verdicts can move a find, in log-odds.
const LARGEST_SHIFT: f64 = 4.0;
/// Likeness falls to a third over this much of a cosine.
const COSINE_REACH: f64 = 0.05;
/// The weight of a find's own first confidence, against that of one verdict on its very like.
const OWN_WEIGHT: f64 = 0.5;

/// What a find looks like.
struct Look {
    embedding: Embedding,
    area: f64,
}

impl Look {
    fn likeness(&self, other: &Self) -> f64 {
        let sizes = (self.area / other.area).log2().powi(2) / 6.0;
        ((f64::from(self.embedding.dot(&other.embedding)) - 1.0) / COSINE_REACH - sizes).exp()
    }
}

impl TextNets {
    /// Sets the confidence of the finds that nobody has judged. In a large result, only those near
    /// the judged ones move.
    pub async fn learn_from_reviews(
        &self,
        scope: &Scope,
        finds: &mut [Feature],
    ) -> Result<(), DetectorError> {
        let grid = scope.source.grid();
        let by_words =
            finds.iter().enumerate().filter(|(_, find)| find.properties.source == Finder::Text);
        let mut boxes: Vec<_> =
            by_words.filter_map(|(index, find)| Some((index, grid.bounds_of(find)?))).collect();
        let is_judged = |index: usize| finds[index].properties.review != Review::Pending;
        let judged: Vec<_> = boxes.iter().copied().filter(|(index, _)| is_judged(*index)).collect();
        boxes.sort_by_cached_key(|(_, bounds)| {
            judged
                .iter()
                .map(|(_, other)| (bounds.x - other.x).hypot(bounds.y - other.y) as u64)
                .min()
        });
        let looks = self.looks(scope, if judged.is_empty() { &[] } else { &boxes }).await?;
        let verdicts: Vec<_> = (judged.iter())
            .filter_map(|(index, _)| Some((finds[*index].properties.clone(), looks.get(index)?)))
            .collect();
        for (index, _) in boxes {
            let find = &mut finds[index].properties;
            let Some(first) = find
                .first_confidence
                .or(find.confidence)
                .filter(|_| find.review == Review::Pending)
            else {
                continue;
            };
            let (mut pull, mut total) = (0.0, OWN_WEIGHT);
            for (verdict, look) in
                verdicts.iter().filter(|(verdict, _)| verdict.category == find.category)
            {
                let likeness = looks.get(&index).map_or(0.0, |its| its.likeness(look));
                pull += if verdict.review == Review::Accepted { likeness } else { -likeness };
                total += likeness;
            }
            let odds = first.clamp(0.001, 0.999) / (1.0 - first.clamp(0.001, 0.999));
            let moved = rounded(probability(odds.ln() + LARGEST_SHIFT * pull / total), 3);
            find.first_confidence = Some(first).filter(|first| (first - moved).abs() > 0.002);
            find.confidence = Some(if find.first_confidence.is_some() { moved } else { first });
        }
        Ok(())
    }

    /// Of as many of the first boxes as the cache can hold the windows of, by their indices.
    async fn looks(
        &self,
        scope: &Scope,
        boxes: &[(usize, Rect<Pixel>)],
    ) -> Result<HashMap<usize, Look>, DetectorError> {
        let mut tiles = HashMap::<(Level, Tile), _>::new();
        let mut looks = HashMap::new();
        let scale = scope.working_scale();
        for &(index, bounds) in boxes {
            let pixels =
                (bounds.area() * scale.x * scale.y).sqrt() / Level(0).metres_per_pixel(scope);
            // Rounded down, since the sweep may have skipped the closest level.
            let level = Level(
                ((BEST_PIXELS / pixels).log2().floor() as i8).clamp(*LEVELS.start(), *LEVELS.end()),
            );
            let lattice = Lattice::new(scope, level);
            let Some(tile) = lattice.tiles(Rect::around(bounds.centre(), 0.0, 0.0)).pop() else {
                continue;
            };
            let is_full = tiles.len() >= WINDOWS_KEPT.get() * 3 / 4;
            let embeddings = match tiles.entry((level, tile.clone())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(_) if is_full => continue,
                Entry::Vacant(new) => new.insert(lattice.embed(self, scope, &tile).await?),
            };
            let Some(embeddings) = embeddings else { continue };
            let [width, height] = lattice.steps();
            let mut sum = Embedding::zeros(DIMENSIONS);
            for (patch, embedding) in tile.patches().zip(embeddings.column_iter()) {
                let shared = Rect::around(lattice.middle(patch), width, height).shared_area(bounds);
                sum.axpy(shared as f32, &embedding, 1.0);
            }
            looks.extend(
                sum.try_normalize(1e-9)
                    .map(|embedding| (index, Look { embedding, area: bounds.area() })),
            );
        }
        Ok(looks)
    }
}
