//! A user's own list of known things: points or parcels, each with an id.

use geo::{Geometry, GeometryCollection, HasDimensions, MapCoords};
use geoloupe_core::{known::Record, listed};
use serde_json::{Value, json};

use super::{
    AreaError, MAX_RECORDS, Naming, ReadOptions, VectorLayer, close_lines, json, read_layers,
    table, unproject, warning, workbook,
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
        Self::read_with(bytes, &ReadOptions::default())
    }

    /// As [`Self::read`], with what the user says of the file.
    pub fn read_with(bytes: &[u8], options: &ReadOptions) -> Result<Self, AreaError> {
        let naming = options.naming();
        let mut layers = match read_layers(bytes, &naming) {
            Err(AreaError::UnknownFormat) if workbook::is_one(bytes) => {
                workbook::read(bytes, options, &naming)?
            }
            Err(AreaError::UnknownFormat) => {
                vec![table::read(&decode_text(bytes), options, &naming)?]
            }
            Ok(_) if options.columns.is_some() => {
                return Err(AreaError::invalid("as a table")(
                    "it has shapes of its own, and no columns to pick",
                ));
            }
            layers => layers?,
        };
        if let (Some(wanted), None) = (naming.wanted, &*naming.chosen.borrow()) {
            return Err(AreaError::NoField {
                wanted: wanted.to_owned(),
                fields: listed(&naming.fields.borrow(), "and"),
            });
        }
        for (_, crs) in &mut layers {
            *crs = options.crs.clone().unwrap_or(crs.clone());
        }
        Self::from_layers(layers, &naming)
    }

    /// The headings of a table, to pick from. Empty for any other file.
    pub fn columns_of(bytes: &[u8]) -> Vec<String> {
        match read_layers(bytes, &Naming::default()) {
            Err(AreaError::UnknownFormat) if workbook::is_one(bytes) => workbook::headings(bytes),
            Err(AreaError::UnknownFormat) => table::headings(&decode_text(bytes)),
            _ => Vec::new(),
        }
    }

    /// From a GeoJSON geometry, Feature or collection.
    pub fn from_geojson(value: &Value) -> Result<Self, AreaError> {
        Self::from_layers(vec![json::from_value(value, &Naming::default())?], &Naming::default())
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

    fn from_layers(mut layers: Vec<VectorLayer>, naming: &Naming) -> Result<Self, AreaError> {
        close_lines(&mut layers);
        if layers.iter().map(|(shapes, _)| shapes.len()).sum::<usize>() > MAX_RECORDS {
            return Err(AreaError::TooManyRecords);
        }
        let warning = warning(&layers, naming, "the register");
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
