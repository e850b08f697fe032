//! One thing to find: its size, the scales to look at, and what else a place might show.

use std::sync::LazyLock;

use geoloupe_core::{
    categories::{self, Form},
    plural,
};
use geoloupe_search::{ASSUMED_METRES_PER_PIXEL, Refusal, Scope};
use nalgebra::DMatrix;

use super::siglip::{DIMENSIONS, Embedding, PATCH};
use crate::lattice::real_pixel;

/// Imagery is enlarged at most twice, and reduced at most 64 times.
pub(super) const LEVELS: std::ops::RangeInclusive<i8> = -6..=1;
/// SigLIP knows a thing best when it is about this many pixels wide.
pub(super) const BEST_PIXELS: f64 = 56.0;
/// A level is used if the shortest things are at most this long on it, and the longest at least this.
const LONGEST_PIXELS: f64 = 100.0;
const SHORTEST_PIXELS: f64 = 40.0;
/// On sharper imagery than this, the closest of those levels would take long and add little.
const SHARP_METRES: f64 = 0.15;
/// Under this length in real pixels, nothing is recognised.
const LEAST_PIXELS: f64 = 6.0;
/// The lengths that are tried for a thing of unknown size, in real pixels.
const UNKNOWN_PIXELS: [f64; 2] = [16.0, 240.0];
/// How far a stated length may be off.
const STATED_LEEWAY: f64 = 1.5;
/// The softness of "the best rival", as a cosine.
const RIVAL_SOFTNESS: f32 = 0.01;

/// Imagery enlarged by two to this power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Level(pub(super) i8);

impl Level {
    pub(super) fn metres_per_pixel(self, scope: &Scope) -> f64 {
        real_pixel(scope) / f64::from(self.0).exp2()
    }

    pub(super) fn patch_metres(self, scope: &Scope) -> f64 {
        self.metres_per_pixel(scope) * f64::from(PATCH)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub(super) category: String,
    /// What SigLIP is told. Any one will do.
    pub(super) phrases: Vec<String>,
    /// The usual range of its long side.
    pub(super) length_m: [f64; 2],
    pub(super) elongation: Option<f64>,
    pub(super) form: Form,
    /// Coarsest first, and never empty.
    pub(super) levels: Vec<Level>,
}

impl Target {
    /// Refuses a thing that is too small for the imagery.
    pub(super) fn new(
        scope: &Scope,
        category: &str,
        stated_m: Option<f64>,
    ) -> Result<Self, Refusal> {
        let known = categories::nearest(category);
        let pixel = real_pixel(scope);
        let length_m @ [shortest, longest] = stated_m
            .map(|metres| [metres / STATED_LEEWAY, metres * STATED_LEEWAY])
            .or(known.and_then(|known| known.length_m))
            .unwrap_or(
                UNKNOWN_PIXELS.map(|pixels| pixels * pixel.max(ASSUMED_METRES_PER_PIXEL / 2.0)),
            );
        if longest / pixel < LEAST_PIXELS {
            return Err(Refusal::new(format!(
                "the imagery is too coarse, at {pixel:.2} m/px: {} need {:.2} m/px or finer. Use sharper imagery",
                plural(category),
                longest / LEAST_PIXELS
            )));
        }
        let (extent, scale) = (scope.source.grid().extent(), scope.working_scale());
        let source_m = (extent.width * scale.x).max(extent.height * scale.y);
        let form = known.map(|known| known.form).unwrap_or_default();
        let most_pixels = if pixel < SHARP_METRES { BEST_PIXELS } else { LONGEST_PIXELS };
        let fits = |level: &Level| {
            shortest / level.metres_per_pixel(scope) <= most_pixels
                && (level.0 <= 0 || form != Form::Region)
        };
        let finest = LEVELS.map(Level).rfind(fits).unwrap_or(Level(*LEVELS.start()));
        let is_useful = |level: &Level| {
            longest / level.metres_per_pixel(scope) >= SHORTEST_PIXELS
                && source_m / level.patch_metres(scope) >= 6.0
                && finest.0 - level.0 <= if form == Form::Region { 1 } else { 3 }
        };
        let coarser = (*LEVELS.start()..finest.0).map(Level).filter(is_useful);
        Ok(Self {
            phrases: (categories::named(category).map(|named| named.looks_like.clone()))
                .filter(|phrases| !phrases.is_empty())
                .unwrap_or_else(|| vec![category.replace('_', " ")]),
            category: category.to_owned(),
            length_m,
            elongation: known.and_then(|known| known.elongation),
            form,
            levels: coarser.chain([finest]).collect(),
        })
    }

    /// Whether it has a standard size, as a court has.
    pub(super) fn is_standard(&self) -> bool {
        self.form == Form::Built && self.length_m[1] < 1.8 * self.length_m[0]
    }

    /// Whether it is so long that its proportions vary widely, and it may be a stretch of a road.
    pub(super) fn is_long(&self) -> bool {
        self.form == Form::Built && self.elongation.is_some_and(|usual| usual >= 4.0)
    }

    /// The resolution of its sweep, at which the longest fill a quarter of a window at most.
    pub(super) fn sweep_metres_per_pixel(&self, scope: &Scope) -> f64 {
        let finest = self.levels.last().map_or(0.0, |level| level.metres_per_pixel(scope));
        if self.form == Form::Region {
            finest
        } else {
            finest.max(real_pixel(scope)).max(self.length_m[1] / 200.0)
        }
    }
}

struct Rival {
    /// The names of the things that it is no rival to.
    kin: Vec<String>,
    embedding: Embedding,
}

static RIVALS: LazyLock<Vec<Rival>> = LazyLock::new(|| {
    #[expect(clippy::expect_used, reason = "the file is embedded, and tests read it")]
    let kin: indexmap::IndexMap<String, String> =
        toml::from_str(include_str!("../../graphs/rivals.toml")).expect("rivals.toml is valid");
    let floats = include_bytes!("../../graphs/rivals.bin").as_chunks::<4>().0;
    let rival = |(kin, row): (&String, &[[u8; 4]])| Rival {
        kin: kin.split(' ').map(str::to_owned).collect(),
        embedding: Embedding::from_iterator(
            DIMENSIONS,
            row.iter().copied().map(f32::from_le_bytes),
        ),
    };
    kin.values().zip(floats.chunks(DIMENSIONS)).map(rival).collect()
});

/// The words for a thing, against its rivals.
pub(super) struct Contest {
    /// The embeddings of its phrases, and then those of the rivals.
    rows: DMatrix<f32>,
    phrases: usize,
}

/// How well one embedding fits a thing, in hundredths of a cosine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// Over its best rivals.
    pub(super) margin: f64,
    /// Over the mean of its rivals.
    pub(super) lead: f64,
}

impl Contest {
    pub(super) fn new(category: &str, phrases: &[Embedding]) -> Self {
        let rivals = RIVALS.iter().filter(|rival| !is_kin(category, rival));
        let rows = phrases.iter().chain(rivals.map(|rival| &rival.embedding));
        let rows: Vec<_> = rows.map(Embedding::transpose).collect();
        Self { rows: DMatrix::from_rows(&rows), phrases: phrases.len() }
    }

    /// Of each column.
    pub(super) fn fits(&self, embeddings: &DMatrix<f32>) -> Vec<Fit> {
        let fit = |cosines: &[f32]| {
            let (thing, rivals) = cosines.split_at(self.phrases);
            let thing = thing.iter().copied().fold(f32::MIN, f32::max);
            let soft: f32 = rivals.iter().map(|rival| (rival / RIVAL_SOFTNESS).exp()).sum();
            let mean = rivals.iter().sum::<f32>() / rivals.len() as f32;
            Fit {
                margin: f64::from(thing - RIVAL_SOFTNESS * (soft.ln() - 1.0)) * 100.0,
                lead: f64::from(thing - mean) * 100.0,
            }
        };
        (&self.rows * embeddings).as_slice().chunks(self.rows.nrows()).map(fit).collect()
    }
}

/// A "damaged building" must beat the plain building, or every building would be found.
fn is_kin(category: &str, rival: &Rival) -> bool {
    let known = categories::nearest(category);
    let is_kind_of_common = known.is_some_and(|known| known.built_in && known.name != category);
    let last_word = category.rsplit('_').next().filter(|_| known.is_none());
    let broader = known.filter(|_| !is_kind_of_common).map(|known| known.name.as_str());
    [Some(category), broader, last_word]
        .into_iter()
        .flatten()
        .any(|name| rival.kin.iter().any(|kin| kin == name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ModelStore, Outliner, TextNets};

    #[tokio::test]
    #[ignore = "needs the nets"]
    async fn words_are_embedded_here_as_the_rivals_were_by_the_published_code() {
        let folder = std::env::var_os("GEOLOUPE_TEST_MODELS").map(Into::into);
        let store = ModelStore::new(folder, geoloupe_net::HttpClient::new(true));
        let nets = TextNets::new(store.clone(), Outliner::new(store).into());
        let road = nets.phrase("road").await.unwrap();
        assert!(road.dot(&RIVALS[0].embedding) > 0.998 && road.dot(&RIVALS[1].embedding) < 0.99);
    }

    #[test]
    fn a_thing_is_not_its_own_rival_but_a_kind_must_beat_the_plain_thing() {
        let bytes = include_bytes!("../../graphs/rivals.bin").len();
        let listed = include_str!("../../graphs/rivals.toml").matches("\" = ").count();
        assert_eq!(bytes, listed * DIMENSIONS * 4);
        let is_rival = |category, kin: &str| {
            RIVALS.iter().any(|rival| rival.kin[0] == kin && !is_kin(category, rival))
        };
        assert!(
            !is_rival("storage_tank", "storage_tank") && !is_rival("rusty_tank", "storage_tank")
        );
        assert!(is_rival("damaged_building", "building") && is_rival("helicopter", "aircraft"));
    }
}
