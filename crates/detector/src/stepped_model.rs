//! Runs an ONNX graph in steps, with our own faster depthwise convolutions between them.
//!
//! The graph is complete without them. Its metadata only says which of its parts they may replace.

use std::{error::Error, sync::Arc};

use rten::{Model, NodeId, RunOptions, ThreadPool, Value, ValueOrView};
use serde::Deserialize;

use crate::depthwise::Kernel;

/// The key of a JSON list of [`Listed`], in the order of their use. Training's export writes it.
const METADATA_KEY: &str = "geoloupe.depthwise";

type Failure = Box<dyn Error + Send + Sync>;

/// A depthwise convolution, by the names of the graph's values.
#[derive(Deserialize)]
struct Listed {
    features: String,
    kernel: String,
    result: String,
    /// The other values that the rest of the graph needs.
    kept: Vec<String>,
}

/// The graph up to a depthwise convolution, and then that convolution.
struct Step {
    /// The values to keep, and last the features to convolve.
    outputs: Vec<NodeId>,
    kernel: Kernel,
    result: NodeId,
}

/// A graph with one input.
pub(crate) struct SteppedModel {
    pub(crate) graph: Model,
    steps: Vec<Step>,
}

impl SteppedModel {
    pub(crate) fn new(graph: Model) -> Result<Self, Failure> {
        let step = |listed: &Listed| -> Result<Step, Failure> {
            let names = listed.kept.iter().chain([&listed.features]);
            let outputs = names.map(|name| graph.node_id(name)).collect::<Result<_, _>>()?;
            let [kernel] = graph.run_n(Vec::new(), [graph.node_id(&listed.kernel)?], None)?;
            let (shape, weights) = kernel.into_shape_vec()?;
            let result = graph.node_id(&listed.result)?;
            Ok(Step { outputs, kernel: Kernel::new(shape, &weights)?, result })
        };
        let steps = || -> Result<_, Failure> {
            let text = graph.metadata().get(METADATA_KEY).unwrap_or("[]");
            serde_json::from_str::<Vec<Listed>>(text)?.iter().map(step).collect()
        };
        let steps = steps().map_err(|error| format!("its `{METADATA_KEY}` is wrong: {error}"))?;
        Ok(Self { graph, steps })
    }

    /// It runs on the threads of `pool`, or else on those that all nets share.
    pub(crate) fn run(
        &self,
        input: Value,
        outputs: &[NodeId],
        pool: Option<&Arc<ThreadPool>>,
    ) -> Result<Vec<Value>, Failure> {
        // Only the part of the graph between the known values and the outputs is run.
        let go_on = |input: ValueOrView, known: Vec<(NodeId, Value)>, outputs: &[NodeId]| {
            let known = known.into_iter().map(|(node, value)| (node, value.into()));
            let inputs = known.chain([(self.graph.input_ids()[0], input)]).collect();
            let options = RunOptions::default().with_thread_pool(pool.cloned());
            self.graph.run(inputs, outputs, Some(options))
        };
        // Entered once, since a change of threads at each step would slow a small run.
        pool.map_or(rten::thread_pool(), Arc::as_ref).run(|| {
            let mut known = Vec::new();
            for step in &self.steps {
                let mut values = go_on((&input).into(), known, &step.outputs)?;
                let features = values.remove(values.len() - 1).into_shape_vec()?;
                let (shape, result) = step.kernel.convolve(&features)?;
                known = step.outputs.iter().copied().zip(values).collect();
                known.push((step.result, Value::from_shape(shape, result)?));
            }
            Ok(go_on(input.into(), known, outputs)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const SCREEN: &[u8] = include_bytes!("../weights/solar_screen.onnx");
    const TREES: &[u8] = include_bytes!("../weights/tree.onnx");

    fn scores(model: &SteppedModel, pool: Option<&Arc<ThreadPool>>) -> Vec<f32> {
        let [height, width] = [64, 160];
        let pixels = (0..3 * height * width).map(|at| (at % width * 7 + at / width * 13) % 97);
        let pixels: Vec<_> = pixels.map(|level| level as f32 / 97.0).collect();
        let input = Value::from_shape([1, 3, height, width], pixels).unwrap();
        let output = model.run(input, model.graph.output_ids(), pool).unwrap().remove(0);
        let ([_, _, rows, columns], values) = output.into_shape_vec::<f32, 4>().unwrap();
        values[..rows * columns].to_vec()
    }

    #[rstest]
    #[case::mobilenet(SCREEN, 7)]
    #[case::convnext(TREES, 15)]
    fn the_steps_give_what_the_whole_graph_gives(
        #[case] file: &'static [u8],
        #[case] steps: usize,
    ) {
        let mut model = SteppedModel::new(Model::load_static_slice(file).unwrap()).unwrap();
        assert_eq!(model.steps.len(), steps);
        let stepped = scores(&model, None);
        assert_eq!(stepped, scores(&model, Some(&Arc::new(ThreadPool::with_num_threads(1)))));
        model.steps.clear();
        let whole = scores(&model, None);
        // Sums in another order can round a feature to the next byte.
        let difference: f32 = stepped.iter().zip(&whole).map(|(a, b)| (a - b).abs()).sum();
        assert!(difference < 0.05 * whole.iter().sum::<f32>(), "they differ by {difference}");
    }

    #[test]
    fn metadata_that_names_no_value_of_the_graph_is_refused() {
        let listed = br#""result": ""#;
        let name = SCREEN.windows(listed.len()).position(|part| part == listed).unwrap();
        let mut file = SCREEN.to_vec();
        file[name + listed.len()] = b'?';
        let cause = SteppedModel::new(Model::load(file).unwrap()).err().unwrap().to_string();
        assert!(cause.contains(METADATA_KEY) && cause.contains('?'), "{cause}");
    }
}
