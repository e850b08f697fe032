//! Running one ONNX net on one image.

use std::{path::PathBuf, sync::OnceLock};

use geoloupe_core::{Pixel, Rect};
use geoloupe_imagery::digest;
use image::RgbaImage;
use rten::{Dimension, Model, Value};

use crate::{
    DetectorError,
    manifest::{Head, Kind, NetSpec},
    maps::Maps,
    screen::{mask_at_places, places},
};

pub(crate) enum Graph {
    Embedded(&'static [u8]),
    File(PathBuf),
}

pub(crate) struct Network {
    pub(crate) spec: NetSpec,
    graph: Graph,
    screen: Option<Box<Network>>,
    model: OnceLock<Result<Model, DetectorError>>,
}

impl Network {
    /// `graph_of` finds a file that the manifest names.
    pub(crate) fn new(
        spec: NetSpec,
        graph_of: &impl Fn(&str) -> Result<Graph, DetectorError>,
    ) -> Result<Self, DetectorError> {
        let screen = spec.of_screen().map(|spec| Self::new(spec, graph_of).map(Box::new));
        let (graph, screen) = (graph_of(&spec.file)?, screen.transpose()?);
        Ok(Self { spec, graph, screen, model: OnceLock::new() })
    }

    pub(crate) fn digest(&self) -> String {
        let mut settings = self.spec.fingerprint();
        settings.extend(self.screen.as_ref().map(|screen| screen.digest()));
        match &self.graph {
            Graph::Embedded(bytes) => digest([settings.as_bytes(), bytes]),
            Graph::File(path) => {
                digest([settings.into_bytes(), std::fs::read(path).unwrap_or_default()])
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), DetectorError> {
        self.infer(Maps::of_image(&RgbaImage::new(64, 64)), &self.spec.heads)?;
        self.screen.as_ref().map_or(Ok(()), |screen| screen.check())
    }

    /// The maps of these heads, in order. `turned` turns the padded input half round.
    ///
    /// A net with a screen leaves out the objects that do not reach into `focus`.
    pub(crate) fn run(
        &self,
        image: &RgbaImage,
        heads: &[Head],
        mut focus: Rect<Pixel>,
        turned: bool,
    ) -> Result<Vec<Maps>, DetectorError> {
        let mut input = Maps::of_image(image);
        if turned {
            input.turn_half_round();
            let whole = input.bounds();
            (focus.x, focus.y) = (whole.width - focus.right(), whole.height - focus.bottom());
        }
        let (Some(screen), [head]) = (&self.screen, heads) else {
            return self.infer(input, heads);
        };
        let screened = screen.infer(input.clone(), &screen.spec.heads)?.remove(0);
        let places = places(&screened, screen.spec.heads[0].mask_threshold, focus);
        let net = |crop| Ok(self.infer(crop, heads)?.remove(0));
        Ok(vec![mask_at_places(&input, &places, head.mask_threshold, net)?])
    }

    fn infer(&self, input: Maps, heads: &[Head]) -> Result<Vec<Maps>, DetectorError> {
        let model = self.model.get_or_init(|| self.load()).as_ref().map_err(Clone::clone)?;
        let Maps { width, height, values, .. } = input;
        let input =
            Value::from_shape([1, 3, height, width], values).map_err(|error| self.fault(error))?;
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
