//! Running SigLIP: words and patches of imagery become vectors of one space.

use std::{error::Error, fs, num::NonZeroUsize, path::Path, sync::Arc};

use kitoken::Kitoken;
use lru::LruCache;
use nalgebra::{DMatrix, DVector};
use parking_lot::Mutex;
use rten::{Model, Value};
use tokio::sync::OnceCell;

use crate::{
    DetectorError, Outliner, SAM, SIGLIP,
    models::{ModelStore, Precision, load_graph, run_graph},
    turns::{blocking, in_turn},
    window_cache::{Window, WindowCache},
};

/// A patch's side, in pixels.
pub(super) const PATCH: u32 = 16;
pub(super) const DIMENSIONS: usize = 768;
static IMAGE_TOWER: &[u8] = include_bytes!("../../graphs/siglip-image.onnx");
static TEXT_TOWER: &[u8] = include_bytes!("../../graphs/siglip-text.onnx");
const TEMPLATES: [&str; 3] =
    ["an aerial photo of a {}", "a satellite image of a {}", "a {} seen from above"];
/// In patches. Many a patch is noise by itself, and SigLIP's pooling then prefers its neighbours.
const NEIGHBOUR_SIGMA: f32 = 0.65;
const TOKENS: usize = 64;
/// It ends a text, and pads it.
const END: i32 = 1;
/// Each is about 1 MB.
pub(super) const WINDOWS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(255);
const PHRASES_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(255);

/// A vector of length 1.
pub(super) type Embedding = DVector<f32>;

/// The nets that find things by words. They are loaded on first use.
pub struct TextNets {
    store: ModelStore,
    pub(super) outliner: Arc<Outliner>,
    towers: OnceCell<Arc<Towers>>,
    windows: WindowCache<DMatrix<f32>>,
    phrases: Mutex<LruCache<String, Embedding>>,
}

struct Towers {
    image: Model,
    text: Model,
    tokenizer: Kitoken,
}

fn fault(cause: impl std::fmt::Display) -> DetectorError {
    DetectorError::Net { name: SIGLIP.repository.to_owned(), cause: cause.to_string() }
}

impl TextNets {
    /// Their weights must be in the store before they are used.
    pub fn new(store: ModelStore, outliner: Arc<Outliner>) -> Self {
        let windows = WindowCache::new(WINDOWS_KEPT);
        let phrases = Mutex::new(LruCache::new(PHRASES_KEPT));
        Self { store, outliner, towers: OnceCell::new(), windows, phrases }
    }

    /// Whether the store has their weights.
    pub fn are_downloaded(&self) -> bool {
        [&SIGLIP, &SAM].iter().all(|model| self.store.missing_bytes(model) == 0)
    }

    /// Checks and loads the weights, once.
    pub async fn load(&self) -> Result<(), DetectorError> {
        tokio::try_join!(self.towers(), self.outliner.load()).map(drop)
    }

    async fn towers(&self) -> Result<Arc<Towers>, DetectorError> {
        let load = async || {
            let weights = self.store.checked(&SIGLIP, &SIGLIP.files[0]).await?;
            let tokenizer = self.store.checked(&SIGLIP, &SIGLIP.files[1]).await?;
            let tower = |graph, prefix| {
                let weights = weights.clone();
                blocking(move || load_graph(graph, &weights, &[prefix], Precision::Integer))
            };
            let (image, text, tokenizer) = tokio::try_join!(
                tower(IMAGE_TOWER, "vision_model"),
                tower(TEXT_TOWER, "text_model"),
                blocking(move || read_tokenizer(&tokenizer).map_err(fault)),
            )?;
            Ok(Arc::new(Towers { image, text, tokenizer }))
        };
        self.towers.get_or_try_init(load).await.cloned()
    }

    /// What a thing with this name looks like from above.
    pub(super) async fn phrase(&self, phrase: &str) -> Result<Embedding, DetectorError> {
        if let Some(known) = self.phrases.lock().get(phrase) {
            return Ok(known.clone());
        }
        let towers = self.towers().await?;
        let texts = TEMPLATES.map(|template| template.replace("{}", phrase));
        let sum = in_turn(move || {
            texts
                .iter()
                .try_fold(Embedding::zeros(DIMENSIONS), |sum, text| Ok(sum + towers.text(text)?))
        });
        let embedding = sum.await?.normalize();
        self.phrases.lock().put(phrase.to_owned(), embedding.clone());
        Ok(embedding)
    }

    /// A column for each patch, row by row.
    pub(super) async fn patches(&self, window: Window) -> Result<Arc<DMatrix<f32>>, DetectorError> {
        let towers = self.towers().await?;
        let embed = |window: Window| {
            in_turn(move || {
                let columns = window.0.width() / PATCH;
                let patches = 0..columns * (window.0.height() / PATCH);
                let nearness = |a: u32, b: u32| {
                    let [x, y] =
                        [(a % columns).abs_diff(b % columns), (a / columns).abs_diff(b / columns)];
                    -((x * x + y * y) as f32) / 2.0 / NEIGHBOUR_SIGMA.powi(2)
                };
                let rows = patches
                    .clone()
                    .flat_map(|patch| patches.clone().map(move |other| nearness(patch, other)));
                towers.image(&window, rows.collect())
            })
        };
        self.windows.get_or_make(window, embed).await
    }

    /// The window as a whole. `focus` has the logarithm of each patch's weight.
    pub(super) async fn whole(
        &self,
        window: Window,
        focus: Vec<f32>,
    ) -> Result<Embedding, DetectorError> {
        let towers = self.towers().await?;
        in_turn(move || towers.image(&window, focus).map(|pooled| pooled.column(0).into())).await
    }
}

impl Towers {
    fn text(&self, text: &str) -> Result<Embedding, DetectorError> {
        let tokens = self.tokenizer.encode(text, false).map_err(fault)?;
        let mut ids: Vec<_> = tokens.into_iter().take(TOKENS - 1).map(u32::cast_signed).collect();
        ids.resize(TOKENS, END);
        let ids = Value::from_shape([TOKENS], ids).map_err(fault)?;
        let [embedding] = run_graph(&self.text, vec![ids.into()]).map_err(fault)?;
        Ok(columns(embedding)?.column(0).into())
    }

    /// A column for each row of `focus`, which has a number for each patch.
    fn image(&self, window: &Window, focus: Vec<f32>) -> Result<DMatrix<f32>, DetectorError> {
        let patches = (window.0.width() / PATCH * (window.0.height() / PATCH)) as usize;
        let focus = Value::from_shape([focus.len() / patches, patches], focus).map_err(fault)?;
        let [pooled] =
            run_graph(&self.image, vec![window.planes()?.into(), focus.into()]).map_err(fault)?;
        columns(pooled)
    }
}

/// Without its normaliser and its tokens for bytes, which `kitoken` cannot read. Phrases are
/// lower-case English words, which need neither.
fn read_tokenizer(path: &Path) -> Result<Kitoken, Box<dyn Error>> {
    let mut definition: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    definition["normalizer"].take();
    definition["model"]["byte_fallback"] = false.into();
    Ok(Kitoken::from_tokenizers_slice(&serde_json::to_vec(&definition)?)?)
}

fn columns(rows: Value) -> Result<DMatrix<f32>, DetectorError> {
    let ([count, _], values) = rows.into_shape_vec::<f32, 2>().map_err(fault)?;
    Ok(DMatrix::from_vec(DIMENSIONS, count, values))
}
