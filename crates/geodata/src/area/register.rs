//! A user's own list of known things: points or parcels, each with an id.

use geo::{Geometry, GeometryCollection, HasDimensions, MapCoords};
use geoloupe_core::known::Record;
use serde_json::{Value, json};

use super::{
    AreaError, MAX_RECORDS, Naming, VectorLayer, datum_warning, json, read_layers, table, unproject,
};
use crate::decode_text;

const MAX_ID_LETTERS: usize = 200;

/// Records in longitude and latitude.
#[derive(Clone, Debug, PartialEq)]
pub struct Register {
    /// One with no id has its number in the file, from 1.
    pub records: Vec<Record>,
    /// How many more have no position.
    pub unplaced: usize,
    /// What the user should know of how it was placed.
    pub warning: Option<String>,
}

impl Register {
    /// Reads a table of coordinates, or any file that an area can be.
    pub fn read(bytes: &[u8]) -> Result<Self, AreaError> {
        Self::from_layers(match read_layers(bytes, &Naming::default()) {
            Err(AreaError::UnknownFormat) => vec![table::read(&decode_text(bytes))?],
            layers => layers?,
        })
    }

    /// From a GeoJSON geometry, Feature or collection.
    pub fn from_geojson(value: &Value) -> Result<Self, AreaError> {
        Self::from_layers(vec![json::from_value(value, &Naming::default())?])
    }

    /// A collection that reads back as the same register.
    pub fn to_geojson(&self) -> Value {
        let features: Vec<_> = self.clone().into_features().collect();
        json!({ "type": "FeatureCollection", "features": features })
    }

    /// The features of [`Self::to_geojson`] one at a time, for a register too large to hold so.
    pub fn into_features(self) -> impl Iterator<Item = Value> {
        let placed = self.records.into_iter().map(|Record { id, shape }| {
            let geometry = geojson::Geometry::new(geojson::GeometryValue::from(&shape));
            json!({ "type": "Feature", "id": id, "geometry": geometry, "properties": {} })
        });
        let unplaced = json!({ "type": "Feature", "geometry": null, "properties": {} });
        placed.chain(std::iter::repeat_n(unplaced, self.unplaced))
    }

    fn from_layers(layers: Vec<VectorLayer>) -> Result<Self, AreaError> {
        if layers.iter().map(|(shapes, _)| shapes.len()).sum::<usize>() > MAX_RECORDS {
            return Err(AreaError::TooManyRecords);
        }
        let warning = datum_warning(&layers, "the register");
        let mut register = Self { records: Vec::new(), unplaced: 0, warning };
        for (shapes, crs) in layers {
            for mut shape in shapes {
                shape.parts.retain(|part| !part.is_empty());
                let whole = match &shape.parts[..] {
                    [] => {
                        register.unplaced += 1;
                        continue;
                    }
                    [Geometry::MultiPoint(points)] if points.len() == 1 => points.0[0].into(),
                    [only] => only.clone(),
                    _ => Geometry::GeometryCollection(GeometryCollection(shape.parts)),
                };
                let number = register.records.len() + register.unplaced + 1;
                let id =
                    shape.id.map(|id| id.trim().chars().take(MAX_ID_LETTERS).collect::<String>());
                register.records.push(Record {
                    id: id.filter(|id| !id.is_empty()).unwrap_or_else(|| number.to_string()),
                    shape: whole.try_map_coords(|coord| unproject(&crs, coord))?,
                });
            }
        }
        if register.records.is_empty() { Err(AreaError::NoRecord) } else { Ok(register) }
    }
}
