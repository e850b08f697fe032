//! Running one ONNX net on one image.

use std::{path::PathBuf, sync::OnceLock};

use geoloupe_imagery::{Patch, digest};
use image::RgbaImage;
use rten::{Dimension, Model, Value};

use crate::{
    DetectorError,
    manifest::{Head, Kind, NetSpec},
};

/// The sides of an input are multiples of this.
const ALIGNMENT: usize = 32;
/// What the net is shown where there is no imagery. Black would look like a solar panel.
const NO_DATA: f32 = 0.45;

pub(crate) enum Graph {
    Embedded(&'static [u8]),
    File(PathBuf),
}

pub(crate) struct Network {
    pub(crate) spec: NetSpec,
    graph: Graph,
    model: OnceLock<Result<Model, DetectorError>>,
}

/// One output, as channels of rows. It may reach past the image, into the padding.
pub(crate) struct Maps {
    pub(crate) channels: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Image pixels to each cell.
    pub(crate) stride: usize,
    pub(crate) values: Vec<f32>,
}

impl Maps {
    pub(crate) fn at(&self, channel: usize, x: usize, y: usize) -> f32 {
        self.values[(channel * self.height + y) * self.width + x]
    }

    /// Becomes the mean of itself and of the masks from the same input turned half round.
    pub(crate) fn average_with_turned(&mut self, turned: &Self) {
        let plane = self.width * self.height;
        for (values, other) in self.values.chunks_mut(plane).zip(turned.values.chunks(plane)) {
            for (value, other) in values.iter_mut().zip(other.iter().rev()) {
                *value = value.midpoint(*other);
            }
        }
    }
}

impl Network {
    pub(crate) fn new(graph: Graph, spec: NetSpec) -> Self {
        Self { spec, graph, model: OnceLock::new() }
    }

    pub(crate) fn digest(&self) -> String {
        let settings = self.spec.fingerprint();
        match &self.graph {
            Graph::Embedded(bytes) => digest([settings.as_bytes(), bytes]),
            Graph::File(path) => {
                digest([settings.into_bytes(), std::fs::read(path).unwrap_or_default()])
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), DetectorError> {
        self.run(&RgbaImage::new(64, 64), &self.spec.heads, false).map(drop)
    }

    /// The maps of these heads, in order. `turned` turns the padded input half round.
    pub(crate) fn run(
        &self,
        image: &RgbaImage,
        heads: &[Head],
        turned: bool,
    ) -> Result<Vec<Maps>, DetectorError> {
        let model = self.model.get_or_init(|| self.load()).as_ref().map_err(Clone::clone)?;
        let [width, height] =
            [image.width(), image.height()].map(|side| (side as usize).next_multiple_of(ALIGNMENT));
        let mut planes = to_planes(image, width, height);
        if turned {
            planes.chunks_mut(width * height).for_each(<[f32]>::reverse);
        }
        let input =
            Value::from_shape([1, 3, height, width], planes).map_err(|error| self.fault(error))?;
        let output_of = |head: &Head| match &head.output {
            Some(name) => model
                .find_node(name)
                .ok_or_else(|| self.fault(format!("it has no output `{name}`"))),
            None => Ok(model.output_ids()[0]),
        };
        let outputs: Vec<_> = heads.iter().map(output_of).collect::<Result<_, _>>()?;
        let values = model
            .run(vec![(model.input_ids()[0], input.into())], &outputs, None)
            .map_err(|error| self.fault(error))?;
        values
            .into_iter()
            .zip(heads)
            .map(|(value, head)| self.maps(value, head, [width, height]))
            .collect()
    }

    fn maps(&self, value: Value, head: &Head, input: [usize; 2]) -> Result<Maps, DetectorError> {
        let (shape, values) =
            value.into_shape_vec::<f32, 4>().map_err(|error| self.fault(error))?;
        let [_, channels, height, width] = shape;
        let stride = input[0].checked_div(width).unwrap_or(0);
        let (fits, wanted) = match head.kind {
            Kind::Mask => (stride == 1 && (1..=2).contains(&channels), "[1, 1 or 2, H, W]"),
            Kind::Centres => (channels == 5, "[1, 5, H/s, W/s]"),
        };
        if !fits || [width * stride, height * stride] != input {
            return Err(self.fault(format!(
                "the output for {} has the shape {shape:?}, not {wanted}",
                head.category
            )));
        }
        Ok(Maps { channels, width, height, stride, values })
    }

    fn load(&self) -> Result<Model, DetectorError> {
        let model = match &self.graph {
            Graph::Embedded(bytes) => Model::load_static_slice(bytes),
            Graph::File(path) => Model::load_file(path),
        };
        let model = model.map_err(|error| DetectorError::Open {
            name: self.spec.file.clone(),
            cause: error.to_string(),
        })?;
        if model.input_ids().len() != 1 || model.output_ids().is_empty() {
            return Err(self.fault("it must have one input, and an output"));
        }
        if model.input_shape(0).is_some_and(|shape| matches!(shape[..], [.., Dimension::Fixed(_)]))
        {
            return Err(
                self.fault("its input has a fixed size; export it with a dynamic height and width")
            );
        }
        Ok(model)
    }

    fn fault(&self, cause: impl std::fmt::Display) -> DetectorError {
        DetectorError::Net { name: self.spec.file.clone(), cause: cause.to_string() }
    }
}

/// Red, green and blue planes from 0 to 1, mirrored past the image's right and bottom.
fn to_planes(image: &RgbaImage, width: usize, height: usize) -> Vec<f32> {
    let mirrored = |index: usize, side: u32| {
        let (side, folded) = (side as usize, index % (2 * side as usize));
        if folded < side { folded } else { 2 * side - 1 - folded }
    };
    let pixels = image.as_chunks::<4>().0;
    let columns: Vec<_> = (0..width).map(|x| mirrored(x, image.width())).collect();
    let mut planes = Vec::with_capacity(3 * width * height);
    for band in 0..3 {
        for y in 0..height {
            let row = &pixels[mirrored(y, image.height()) * image.width() as usize..];
            let value = |pixel: [u8; 4]| {
                if pixel[3] < Patch::VALID { NO_DATA } else { f32::from(pixel[band]) / 255.0 }
            };
            planes.extend(columns.iter().map(|x| value(row[*x])));
        }
    }
    planes
}
