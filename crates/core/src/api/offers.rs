//! Imagery that a service or a catalogue of scenes has.

use serde::{Deserialize, Serialize};

use crate::Bbox;

/// One layer of a service, or one scene of a catalogue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Offer {
    /// The address or the catalogue's name that it was found under.
    pub address: String,
    /// What chooses it there.
    pub layer: String,
    /// For people.
    pub title: String,
    /// What it covers.
    pub bbox: Option<Bbox>,
    /// When it was taken.
    pub date: Option<String>,
    /// Its resolution, where that is stated.
    pub metres_per_pixel: Option<f64>,
    /// Its licence, where that is stated.
    pub licence: Option<String>,
}

impl Offer {
    /// `2021-06-03, 0.3 m, CC-BY-4.0`, or as much of that as is known.
    pub fn details(&self) -> String {
        let resolution =
            self.metres_per_pixel.map(|metres| format!("{} m", crate::rounded(metres, 2)));
        [self.date.clone(), resolution, self.licence.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// What was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Offers {
    /// Scenes come newest first.
    pub offers: Vec<Offer>,
    /// What was left out, and which catalogues did not answer.
    pub warnings: Vec<String>,
}

/// Where to look for imagery.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OfferRequest {
    /// A service's address, or the name of a catalogue of scenes. Without it, all of those catalogues.
    pub address: Option<String>,
    /// The place, for scenes.
    pub bbox: Option<Bbox>,
    /// The layer or the scene to add, if there are several.
    pub layer: Option<String>,
}

/// How a source's file is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FileChoices {
    /// The numbers of the red, green and blue bands, from 1.
    pub bands: Option<[u16; 3]>,
    /// The layer, of a file that has several.
    pub layer: Option<String>,
}

/// How a register's file is read, where that is not clear from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableChoices {
    /// The columns of east and north, parted by a comma; or the one that holds both.
    pub columns: Option<String>,
    /// The column or field that names each record.
    pub id: Option<String>,
    /// The coordinate system, such as `EPSG:25832`.
    pub crs: Option<String>,
    /// The layer or sheet.
    pub layer: Option<String>,
}
