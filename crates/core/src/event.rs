//! The stream that a search produces, and that the page and the command line consume.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cells, Feature, LonLat, MAX_PASSES, Report, Tokens};

/// Why a region is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The whole view, in pass 1.
    Capture,
    /// One closer crop.
    Zoom,
    /// One of the windows that cover an area.
    Sweep,
    /// A second look at something already seen.
    Verify,
    /// Two dates side by side.
    Compare,
}

/// How far a region has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionState {
    /// Being looked at.
    Started,
    /// Looked at to the end.
    Done,
    /// Looked at, but the answer was cut short.
    Truncated,
    /// Could not be looked at.
    Failed,
    /// Held no imagery.
    Skipped,
}

/// One region of a pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionProgress {
    /// From 1.
    pub pass: u8,
    /// From 1.
    pub index: usize,
    /// Regions in this pass.
    pub of: usize,
    /// How far it has come.
    pub state: RegionState,
    /// Why it was asked for, in the analyst's words.
    pub reason: String,
    /// The kind of look.
    pub purpose: Purpose,
    /// Top left, top right, bottom right and bottom left, if the image has a position.
    pub footprint: Option<[LonLat; 4]>,
    /// `[x, y, width, height]` on the source's grid.
    pub window: [f64; 4],
    /// How many things were seen in it.
    pub found: usize,
    /// Why it failed or was cut short.
    pub error: Option<String>,
}

impl RegionProgress {
    /// `Pass 2 of 3 · region 1 of 4`.
    pub fn heading(&self) -> String {
        format!("Pass {} of {MAX_PASSES} · region {} of {}", self.pass, self.index, self.of)
    }
}

/// One cell of a large search, and how far the whole has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellProgress {
    /// From 1.
    pub index: usize,
    /// `truncated` if part of it was not seen.
    pub state: RegionState,
    /// Top left, top right, bottom right and bottom left, if the image has a position.
    pub footprint: Option<[LonLat; 4]>,
    /// `[x, y, width, height]` on the source's grid.
    pub window: [f64; 4],
    /// Why it failed.
    pub error: Option<String>,
    /// The count so far.
    pub cells: Cells,
    /// The rate, once a cell has been searched.
    pub cells_per_minute: Option<f64>,
    /// At that rate.
    pub seconds_left: Option<f64>,
}

impl CellProgress {
    /// `12 of 40 cells · 9.5 a minute · about 3 min left`.
    pub fn heading(&self) -> String {
        let rate = self.cells_per_minute.map(|rate| format!("{rate:.1} a minute"));
        let left =
            self.seconds_left.filter(|seconds| *seconds > 0.0).map(|seconds| match seconds {
                ..90.0 => format!("about {:.0} s left", seconds.ceil()),
                ..5400.0 => format!("about {:.0} min left", seconds / 60.0),
                _ => format!("about {:.1} h left", seconds / 3600.0),
            });
        let parts = [Some(self.cells.to_string()), rate, left];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// Something that happened in a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", content = "data", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Event {
    /// The server is busy, and the search waits for its turn.
    Queued {},
    /// A pass begins.
    Pass { pass: u8 },
    /// A region begins or ends.
    Region(RegionProgress),
    /// A cell begins or ends. A search in cells has these in place of regions.
    Cell(CellProgress),
    /// An unfinished search goes on. Its earlier warnings no longer hold.
    Resumed {},
    /// This share of a net is downloaded.
    Download { name: String, share: f64 },
    /// A feature is new or updated.
    Feature(Box<Feature>),
    /// A feature is withdrawn.
    Retract { id: String },
    /// More of what the analyst says about the region `index` of `pass`.
    Text { text: String, pass: u8, index: usize },
    /// Something that the user should know.
    Warning { text: String },
    /// Model use so far.
    Usage { calls: u32, tokens: Tokens },
    /// The last event.
    Done(Box<Report>),
}

impl Event {
    /// The `event:` name and the `data:` of the server-sent event.
    pub fn to_wire(&self) -> serde_json::Result<(String, Value)> {
        let mut tagged = serde_json::to_value(self)?;
        Ok((serde_json::from_value(tagged["event"].take())?, tagged["data"].take()))
    }

    /// The inverse of [`Self::to_wire`].
    pub fn from_wire(name: &str, data: &str) -> serde_json::Result<Self> {
        serde_json::from_str(&format!(r#"{{"event":{},"data":{data}}}"#, Value::from(name)))
    }
}
