//! The count of cells, and the time left.

use std::time::Instant;

use geoloupe_core::{Cells, rounded};

pub(super) struct Pace {
    pub(super) cells: Cells,
    /// When the searching began, and the cells that had ended by then. Stored ones take no time.
    start: Option<(Instant, usize)>,
}

impl Pace {
    pub(super) fn new(total: usize) -> Self {
        Self { cells: Cells { total, ..Cells::default() }, start: None }
    }

    pub(super) fn begin(&mut self) {
        self.start = Some((Instant::now(), self.ended()));
    }

    pub(super) fn count(&mut self, has_failed: bool) {
        *(if has_failed { &mut self.cells.failed } else { &mut self.cells.done }) += 1;
    }

    pub(super) fn cells_per_minute(&self) -> Option<f64> {
        self.seconds_each().map(|seconds| rounded(60.0 / seconds, 2))
    }

    pub(super) fn seconds_left(&self) -> Option<f64> {
        let left = (self.cells.total - self.ended()) as f64;
        self.seconds_each().map(|seconds| rounded(seconds * left, 1))
    }

    fn ended(&self) -> usize {
        self.cells.done + self.cells.failed
    }

    fn seconds_each(&self) -> Option<f64> {
        let (began, before) = self.start.filter(|(_, before)| self.ended() > *before)?;
        Some(began.elapsed().as_secs_f64().max(1e-3) / (self.ended() - before) as f64)
    }
}
