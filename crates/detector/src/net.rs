//! Running one ONNX net on one image.

use std::{path::PathBuf, sync::OnceLock};

use geoloupe_core::{Pixel, Rect};
use geoloupe_imagery::digest;
use image::RgbaImage;
use rten::{Dimension, ModelOptions, Value};

use crate::{
    DetectorError,
    crops::{mask_at_places, mask_in_bands},
    input::Input,
    manifest::{Head, Kind, NetSpec},
    maps::Maps,
    partner::mean_where_seen,
    screen::places,
    stepped_model::SteppedModel,
    turns::single_thread,
};

/// A file that is part of the program.
pub(crate) struct Embedded {
    pub(crate) name: &'static str,
    pub(crate) bytes: &'static [u8],
    /// Taken by the build, so that a search need not bring every net into memory.
    pub(crate) sha256: [u8; 32],
}

pub(crate) enum Graph {
    Embedded(&'static Embedded),
    File(PathBuf),
}

pub(crate) struct Network {
    pub(crate) spec: NetSpec,
    graph: Graph,
    screen: Option<Box<Network>>,
    partner: Option<Box<Network>>,
    model: OnceLock<Result<SteppedModel, DetectorError>>,
}

impl Network {
    /// `graph_of` finds a file that the manifest names.
    pub(crate) fn new(
        spec: NetSpec,
        graph_of: &impl Fn(&str) -> Result<Graph, DetectorError>,
    ) -> Result<Self, DetectorError> {
        let helper = |spec: Option<NetSpec>| {
            spec.map(|spec| Self::new(spec, graph_of).map(Box::new)).transpose()
        };
        let (screen, partner) = (helper(spec.of_screen())?, helper(spec.of_partner())?);
        Ok(Self { graph: graph_of(&spec.file)?, spec, screen, partner, model: OnceLock::new() })
    }

    pub(crate) fn digest(&self) -> String {
        let mut settings = self.spec.fingerprint();
        settings.extend(self.screen.iter().chain(&self.partner).map(|net| net.digest()));
        match &self.graph {
            Graph::Embedded(file) => digest([settings.as_bytes(), &file.sha256]),
            Graph::File(path) => {
                digest([settings.into_bytes(), std::fs::read(path).unwrap_or_default()])
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), DetectorError> {
        self.infer(&Input::new(&RgbaImage::new(64, 64), false), &self.spec.heads)?;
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
        let input = Input::new(image, turned);
        let (Some(screen), [head]) = (&self.screen, heads) else {
            return self.infer(&input, heads);
        };
        if turned {
            let whole = input.bounds();
            (focus.x, focus.y) = (whole.width - focus.right(), whole.height - focus.bottom());
        }
        let screened = mask_in_bands(&input, focus, |band| screen.mask(band))?;
        let passed = places(&screened, screen.spec.heads[0].mask_threshold, focus);
        drop(screened);
        let is_drawn = |_, _, value| value >= head.mask_threshold;
        let main = mask_at_places(&input, &passed, is_drawn, |crop| self.mask(crop))?;
        let Some(partner) = &self.partner else { return Ok(vec![main]) };
        Ok(vec![mean_where_seen(&input, &main, head.mask_threshold, focus, |crop| {
            partner.mask(crop)
        })?])
    }

    /// The output of a net whose only head is a mask.
    fn mask(&self, input: Maps) -> Result<Maps, DetectorError> {
        Ok(self.infer_alone(input, &self.spec.heads)?.remove(0))
    }

    /// The mean of its own maps and those of its partner.
    fn infer(&self, input: &Input, heads: &[Head]) -> Result<Vec<Maps>, DetectorError> {
        let mut outputs = self.infer_alone(input.whole(), heads)?;
        let Some(partner) = &self.partner else { return Ok(outputs) };
        for (maps, other) in outputs.iter_mut().zip(partner.infer_alone(input.whole(), heads)?) {
            if (maps.channels, maps.stride) != (other.channels, other.stride) {
                let cause = format!("its outputs differ in shape from those of {}", self.spec.file);
                return Err(partner.fault(cause));
            }
            maps.average_with(&other);
        }
        Ok(outputs)
    }

    fn infer_alone(&self, input: Maps, heads: &[Head]) -> Result<Vec<Maps>, DetectorError> {
        let model = self.model.get_or_init(|| self.load()).as_ref().map_err(Clone::clone)?;
        let Maps { width, height, values, .. } = input;
        let input =
            Value::from_shape([1, 3, height, width], values).map_err(|error| self.fault(error))?;
        let output_of = |head: &Head| match &head.output {
            Some(name) => model
                .graph
                .find_node(name)
                .ok_or_else(|| self.fault(format!("it has no output `{name}`"))),
            None => Ok(model.graph.output_ids()[0]),
        };
        let outputs: Vec<_> = heads.iter().map(output_of).collect::<Result<_, _>>()?;
        let values = model
            .run(input, &outputs, single_thread(width * height).as_ref())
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

    fn load(&self) -> Result<SteppedModel, DetectorError> {
        let mut options = ModelOptions::with_all_ops();
        options.prepack_weights(true);
        let model = match &self.graph {
            Graph::Embedded(file) => options.load_static_slice(file.bytes),
            Graph::File(path) => options.load_file(path),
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
        SteppedModel::new(model).map_err(|error| self.fault(error))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> DetectorError {
        DetectorError::Net { name: self.spec.file.clone(), cause: cause.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Manifest;

    /// A stored search is resumed only if the digest is the same.
    #[test]
    fn a_users_net_keeps_the_digest_that_0_1_gave_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "kernels").unwrap();
        let text = r#"{"nets": [{"file": "a", "gsd_m": 0.5, "heads": [{"category": "tank", "kind": "mask"}]}]}"#;
        let spec = Manifest::parse("a.json", text.as_bytes()).unwrap().nets.remove(0);
        let wanted = digest([spec.fingerprint().as_str(), "kernels"]);
        let net = Network::new(spec, &|_| Ok(Graph::File(file.path().to_owned()))).unwrap();
        assert_eq!(net.digest(), wanted);
    }
}
