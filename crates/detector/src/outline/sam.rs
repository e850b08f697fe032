//! Running SAM: its encoder once for a window, and its decoder for each prompt.

use std::{num::NonZeroUsize, sync::Arc};

use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_imagery::Source;
use image::RgbaImage;
use rten::{Model, Value};
use tokio::sync::OnceCell;

use super::mask::{CELLS, Mask};
use crate::{
    DetectorError,
    models::{ModelStore, Precision, SAM, load_graph, run_graph},
    turns::{blocking, in_turn},
    window_cache::{Window, WindowCache},
};

/// The side of the encoder's input, in pixels.
pub(crate) const SIDE: u32 = 448;
static ENCODER: &[u8] = include_bytes!("../../graphs/sam-encoder.onnx");
static DECODER: &[u8] = include_bytes!("../../graphs/sam-decoder.onnx");
/// Each is 3 MB.
const VIEWS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(39);

/// The net that outlines what a point or a box marks. It is loaded on first use.
pub struct Outliner {
    store: ModelStore,
    graphs: OnceCell<Arc<Graphs>>,
    views: WindowCache<[Value; 3]>,
}

struct Graphs {
    encoder: Model,
    decoder: Model,
}

/// What marks one object, on the source's grid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prompt {
    pub(crate) inside: Vec<Point<Pixel>>,
    pub(crate) outside: Vec<Point<Pixel>>,
    pub(crate) bounds: Option<Rect<Pixel>>,
}

/// One window, encoded.
pub(crate) struct SamView {
    pub(crate) window: Rect<Pixel>,
    image: RgbaImage,
    features: Arc<[Value; 3]>,
    graphs: Arc<Graphs>,
}

fn fault(cause: impl std::fmt::Display) -> DetectorError {
    DetectorError::Net { name: SAM.repository.to_owned(), cause: cause.to_string() }
}

impl Outliner {
    /// Its weights must be in the store before it is used.
    pub fn new(store: ModelStore) -> Self {
        Self { store, graphs: OnceCell::new(), views: WindowCache::new(VIEWS_KEPT) }
    }

    /// Checks and loads the weights, once.
    pub async fn load(&self) -> Result<(), DetectorError> {
        self.graphs().await.map(drop)
    }

    async fn graphs(&self) -> Result<&Arc<Graphs>, DetectorError> {
        let load = async || {
            let path = self.store.checked(&SAM, &SAM.files[0]).await?;
            blocking(move || {
                let load = |graph, prefixes| load_graph(graph, &path, prefixes, Precision::Float);
                Ok(Arc::new(Graphs {
                    encoder: load(ENCODER, &["vision_encoder", "no_memory", "mask_decoder.conv"])?,
                    decoder: load(DECODER, &["mask_decoder", "prompt_encoder", "shared_image"])?,
                }))
            })
            .await
        };
        self.graphs.get_or_try_init(load).await
    }

    /// None where there is no imagery.
    pub(crate) async fn view(
        &self,
        source: &dyn Source,
        window: Rect<Pixel>,
    ) -> Result<Option<SamView>, DetectorError> {
        let graphs = self.graphs().await?.clone();
        let Some(pixels) = Window::read(source, window, (SIDE, SIDE).into()).await? else {
            return Ok(None);
        };
        let (encoder, image) = (graphs.clone(), pixels.0.clone());
        let encode = |pixels: Window| {
            in_turn(move || {
                run_graph(&encoder.encoder, vec![pixels.planes()?.into()]).map_err(fault)
            })
        };
        let features = self.views.get_or_make(pixels, encode).await?;
        Ok(Some(SamView { window, image, features, graphs }))
    }
}

impl SamView {
    /// Red, green and blue, from 0 to 1.
    pub(crate) fn colour_at(&self, at: Point<Pixel>) -> [f64; 3] {
        let Rect { x, y, .. } = self.window.relative(Rect::around(at, 0.0, 0.0));
        let [x, y] = [x, y].map(|share| ((share * f64::from(SIDE)) as u32).min(SIDE - 1));
        [0, 1, 2].map(|band| f64::from(self.image[(x, y)][band]) / 255.0)
    }

    /// SAM's best reading of an unambiguous prompt, and then three of an ambiguous one: a part, a
    /// whole and a group. Those that are empty are None.
    pub(crate) fn masks(&self, prompt: &Prompt) -> Result<[Option<Mask>; 4], DetectorError> {
        let corners = prompt.bounds.map(Rect::corners);
        let marks = (corners.iter().flat_map(|[first, _, last, _]| [(first, 2), (last, 3)]))
            .chain(prompt.inside.iter().map(|point| (point, 1)))
            .chain(prompt.outside.iter().map(|point| (point, 0)));
        let Rect { x, y, width, height, .. } = self.window;
        let relative =
            |at: &Point<Pixel>| [(at.x - x) / width, (at.y - y) / height].map(|v| v as f32);
        let (points, roles): (Vec<_>, Vec<i32>) =
            marks.map(|(at, role)| (relative(at), role)).unzip();
        let mut inputs: Vec<_> = self.features.iter().map(Into::into).collect();
        inputs.push(Value::from_shape([roles.len(), 2], points.concat()).map_err(fault)?.into());
        inputs.push(Value::from_shape([roles.len()], roles).map_err(fault)?.into());
        let [logits, qualities] = run_graph(&self.graphs.decoder, inputs).map_err(fault)?;
        let (_, logits) = logits.into_shape_vec::<f32, 2>().map_err(fault)?;
        let (_, qualities) = qualities.into_shape_vec::<f32, 1>().map_err(fault)?;
        Ok(std::array::from_fn(|index| {
            let logits = &logits[index * CELLS * CELLS..][..CELLS * CELLS];
            Mask::new(self.window, logits, qualities[index].into())
        }))
    }
}
