//! Joining an embedded graph with downloaded weights. `training/geoloupe_training/graphs` writes
//! the graphs, which name each tensor's bytes `NAME.data`.

use std::{
    error::Error,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use rten::{Model, ModelOptions, Value, ValueOrView};
use safetensors::tensor::Metadata;

use crate::DetectorError;

/// Weights are kept to 7 bits, since products of 8 overflow on processors without VNNI.
const LARGEST_WEIGHT: f32 = 63.0;

/// How a graph takes the matrices of its linear layers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Float,
    /// As `NAME.int8`, transposed, and `NAME.scale`. That halves the time and quarters the memory.
    Integer,
}

/// Reads only the tensors whose names begin with one of `prefixes`.
pub(crate) fn load_graph(
    graph: &'static [u8],
    weights: &Path,
    prefixes: &[&str],
    precision: Precision,
) -> Result<Model, DetectorError> {
    let load = || -> Result<Model, Box<dyn Error>> {
        let mut file = File::open(weights)?;
        let header_length = read_at(&mut file, 0, 8)?;
        let start = 8 + usize::try_from(u64::from_le_bytes(header_length[..].try_into()?))?;
        let header: Metadata = serde_json::from_slice(&read_at(&mut file, 8, start)?)?;
        let mut options = ModelOptions::with_all_ops();
        for (name, tensor) in header.tensors() {
            if !prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                continue;
            }
            let (first, end) = tensor.data_offsets;
            let bytes = read_at(&mut file, start + first, start + end)?;
            let is_linear =
                name.rsplit('.').next() == Some("weight") && !name.contains("embeddings");
            if let (&[_, columns], true, Precision::Integer) =
                (&tensor.shape[..], is_linear, precision)
            {
                let (integers, scales) = quantised(&bytes, columns);
                options.external_data(&format!("{name}.int8.data"), integers);
                options.external_data(&format!("{name}.scale.data"), scales);
            } else {
                options.external_data(&format!("{name}.data"), bytes);
            }
        }
        Ok(options.prepack_weights(true).load_static_slice(graph)?)
    };
    load().map_err(|error| DetectorError::Open {
        name: weights.display().to_string(),
        cause: error.to_string(),
    })
}

/// Runs a graph on its inputs, in their order, and gives all of its outputs.
pub(crate) fn run_graph<const N: usize>(
    model: &Model,
    inputs: Vec<ValueOrView>,
) -> Result<[Value; N], Box<dyn Error>> {
    let inputs = model.input_ids().iter().copied().zip(inputs).collect();
    Ok(model.run_n(inputs, model.output_ids().try_into()?, None)?)
}

fn read_at(file: &mut File, start: usize, end: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = vec![0; end - start];
    file.seek(SeekFrom::Start(start as u64))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// The bytes of the transposed matrix of integers, and those of each row's scale.
fn quantised(floats: &[u8], columns: usize) -> (Vec<u8>, Vec<u8>) {
    let floats = floats.as_chunks::<4>().0;
    let rows = floats.len() / columns;
    let mut integers = vec![0; floats.len()];
    let mut scales = Vec::with_capacity(4 * rows);
    for (index, row) in floats.chunks(columns).enumerate() {
        let row = row.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let scale =
            row.clone().fold(f32::MIN_POSITIVE, |most, one| most.max(one.abs())) / LARGEST_WEIGHT;
        scales.extend(scale.to_le_bytes());
        for (integer, weight) in integers[index..].iter_mut().step_by(rows).zip(row) {
            *integer = ((weight / scale).round() as i8).cast_unsigned();
        }
    }
    (integers, scales)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_matrix_is_transposed_and_each_row_fills_seven_bits() {
        let floats = [6.3_f32, -2.1, 0.0, 0.1, 0.2, -0.63].map(f32::to_le_bytes).concat();
        let (integers, scales) = super::quantised(&floats, 3);
        let integers: Vec<_> = integers.into_iter().map(u8::cast_signed).collect();
        assert_eq!(integers, [63, 10, -21, 20, 0, -63]);
        let first = f32::from_le_bytes(scales[..4].try_into().unwrap());
        assert!((first - 0.1).abs() < 1e-6);
    }
}
