//! What a search will take, and the cells that a large one is cut into.

use std::collections::{BTreeMap, BTreeSet};

use geoloupe_core::{MergedFindings, Pixel, Rect, Tokens, api::Estimate, rounded};

use crate::{Plot, Refusal, Request, Scope, Search, cuts, region::Sweep};

/// About 1,000 km² for a detector at 0.2 m/px.
const MAX_WINDOWS: usize = 50_000;
/// Of the boxes around the area's polygons, which may be far larger than a thin one is.
const MAX_GRID_CELLS: usize = 1_000_000;
const CELL_METRES: f64 = 500.0;
/// A cell is at least this many windows wide, so that a coarse sweep is not all margin.
const LEAST_LOCAL_WINDOWS: f64 = 2.0;
/// A model's cells are wider, since each cell's capture costs a call.
const LEAST_MODEL_WINDOWS: f64 = 3.0;
/// The pass in which the planned sweeps run.
const SWEEP_PASS: u8 = 2;
/// An area this little over one cell is left whole.
const LEEWAY: f64 = 1.1;
/// How much of its neighbours' ground a cell knows the shape of, as a share of its side.
const SURROUND: f64 = 0.25;

/// A search, measured and cut up.
pub struct Plan {
    /// What it will take.
    pub estimate: Estimate,
    /// In reading order. Empty if the area is searched whole.
    pub(crate) cells: Vec<Cell>,
}

pub(crate) struct Cell {
    pub(crate) plot: Plot,
    /// Model requests that it is sure to make.
    pub(crate) calls: u32,
}

impl Plan {
    /// Whether the area is cut into cells.
    pub fn has_cells(&self) -> bool {
        !self.cells.is_empty()
    }

    /// The ground of each.
    pub fn plots(&self) -> impl Iterator<Item = &Plot> {
        self.cells.iter().map(|cell| &cell.plot)
    }
}

fn too_large() -> Refusal {
    Refusal::new(format!(
        "the area is too large: it needs more than {MAX_WINDOWS} windows. Zoom in, or give a smaller area"
    ))
}

impl Search {
    /// Refuses an area that is past the limit.
    pub fn plan(&self) -> Result<Plan, Refusal> {
        let scope = &self.scope;
        let eye = self.analyst.eye(SWEEP_PASS);
        let requests = self.planned_sweeps();
        let pixels = scope.pixels();
        let sweeps: Vec<_> =
            requests.iter().map(|request| Sweep::new(scope, eye, request)).collect();
        if sweeps.iter().map(|sweep| pixels / sweep.stride().powi(2)).sum::<f64>()
            > MAX_WINDOWS as f64
        {
            return Err(too_large());
        }
        let stride = sweeps.iter().map(Sweep::stride).reduce(f64::min);
        let plots = stride.map(|stride| self.cut(stride)).transpose()?.unwrap_or_default();
        let has_cells = !plots.is_empty();
        let mut cells = Vec::new();
        let mut windows = 0;
        for plot in if has_cells { plots } else { vec![scope.plot.clone()] } {
            let cell_windows = self.within(plot.clone()).windows();
            windows += cell_windows;
            if windows > MAX_WINDOWS {
                return Err(too_large());
            }
            let capture = u32::from(self.analyst.model().is_some());
            let is_free = self.analyst.kind().sweeps_locally();
            cells.push(Cell {
                plot,
                calls: if is_free { 0 } else { capture + cell_windows as u32 },
            });
        }
        let fetched =
            |coarseness: f64| scope.source.download_bytes(pixels, coarseness.max(scope.coarseness));
        let capture = scope.window.width.max(scope.window.height) / 1024.0;
        let bytes = sweeps.iter().map(|sweep| fetched(sweep.coarseness())).reduce(|a, b| a + b);
        let calls = cells.iter().map(|cell| cell.calls).sum::<u32>()
            + u32::from(self.analyst.judge().is_some())
            + u32::from(self.narrator.is_some());
        let estimate = Estimate {
            analyst: self.analyst.name().to_owned(),
            model: self.analyst.model().map(str::to_owned),
            area_km2: scope.area_km2().map(|area| rounded(area, 4)),
            windows,
            cells: cells.len(),
            download_mb: rounded(bytes.unwrap_or_else(|| fetched(capture)) / 1e6, 2),
            calls,
            prices: self.prices,
            cost_usd: self.prices.map(|prices| prices.cost(calls, Tokens::default())),
            max_calls: self.max_calls,
            suits_hybrid: false,
            reading: String::new(),
        };
        Ok(Plan { estimate, cells: if has_cells { cells } else { Vec::new() } })
    }

    /// This search, narrowed to one cell.
    pub(crate) fn within(&self, plot: Plot) -> Self {
        let scope = Scope { source: self.scope.source.clone(), plot };
        Self {
            context: self.context.clone(),
            thorough: self.thorough,
            max_calls: self.max_calls,
            concurrency: self.concurrency,
            ..Self::new(self.query.clone(), scope, self.analyst.clone())
        }
    }

    fn planned_sweeps(&self) -> Vec<Request<Pixel>> {
        let is_swept = self.thorough || self.analyst.kind().sweeps_locally();
        if is_swept { self.sweeps(self.analyst.as_ref()) } else { Vec::new() }
    }

    fn windows(&self) -> usize {
        let count = |request: &Request<Pixel>| {
            Sweep::new(&self.scope, self.analyst.eye(SWEEP_PASS), request)
                .regions(&MergedFindings::default())
                .len()
        };
        self.planned_sweeps().iter().map(count).sum()
    }

    /// Cells over the area, or none if it is small. `stride` is that of the closest sweep.
    fn cut(&self, stride: f64) -> Result<Vec<Plot>, Refusal> {
        let window = self.scope.window;
        let scale = self.scope.working_scale();
        let metres = self.cell_metres.unwrap_or(CELL_METRES);
        if window.area() * scale.x * scale.y <= metres * metres * LEEWAY {
            return Ok(Vec::new());
        }
        // Cells are made of whole windows, so that cutting the area up adds none.
        let (unit, units_a_cell) = if self.cell_metres.is_some() {
            (metres * LEEWAY.sqrt(), 1.0)
        } else {
            let least = if self.analyst.kind().sweeps_locally() {
                LEAST_LOCAL_WINDOWS
            } else {
                LEAST_MODEL_WINDOWS
            };
            (stride * scale.mean(), (metres / stride / scale.mean()).ceil().max(least))
        };
        let counts = |pixels: f64, metres_each: f64| {
            let units = cuts::count(pixels, (unit / metres_each).max(1.0)) as f64;
            (units, (units / units_a_cell).ceil())
        };
        let columns = counts(window.width, scale.x);
        let rows = counts(window.height, scale.y);
        if (columns.1 * rows.1) as usize == 1 {
            return Ok(Vec::new());
        }
        if columns.1.max(rows.1) as usize > MAX_GRID_CELLS {
            return Err(too_large());
        }
        let edges = |start: f64, length: f64, (units, cells): (f64, f64)| -> Vec<f64> {
            let edge = |index| (f64::from(index) * units / cells).round() / units * length + start;
            (0..=cells as u32).map(|index| edge(index).round()).collect()
        };
        let across = edges(window.x, window.width, columns);
        let down = edges(window.y, window.height, rows);
        let margin = unit * units_a_cell / scale.mean() * SURROUND;
        let mut plots = Vec::new();
        for (row, columns) in reached_cells(&self.scope.pieces(), &across, &down)? {
            let top = down[row];
            let bottom = down[row + 1];
            // A row first, so that each cell is cut from a small part of a detailed boundary.
            let row = Rect::between(window.x, top, window.right(), bottom);
            let Some(row) = self.scope.part(row, margin) else { continue };
            let cell =
                |column: usize| Rect::between(across[column], top, across[column + 1], bottom);
            let cells = columns.into_iter().filter_map(|column| row.part(cell(column), margin));
            plots.extend(cells.map(|plot| self.with_local_scale(plot)));
            if plots.len() > MAX_WINDOWS {
                return Err(too_large());
            }
        }
        Ok(plots)
    }

    /// Far from the middle of the area, a projection's pixels have another size on the ground.
    fn with_local_scale(&self, mut plot: Plot) -> Plot {
        let local = self.scope.source.grid().scale_at(plot.window.centre());
        let usual = plot.scale;
        if local
            .zip(usual)
            .is_some_and(|(local, usual)| (local.mean() / usual.mean() - 1.0).abs() > 0.01)
        {
            plot.scale = local;
        }
        plot
    }
}

/// For each row of the grid with these edges, the columns that one of the `boxes` reaches.
fn reached_cells(
    boxes: &[Rect<Pixel>],
    across: &[f64],
    down: &[f64],
) -> Result<BTreeMap<usize, BTreeSet<usize>>, Refusal> {
    let reached = |edges: &[f64], from: f64, to: f64| {
        let first = edges.partition_point(|edge| *edge <= from).saturating_sub(1);
        first..edges.partition_point(|edge| *edge < to).min(edges.len() - 1)
    };
    let mut cells = BTreeMap::<_, BTreeSet<_>>::new();
    let mut count = 0;
    for bounds in boxes {
        let columns = reached(across, bounds.x, bounds.right());
        for row in reached(down, bounds.y, bounds.bottom()) {
            count += columns.len();
            if count > MAX_GRID_CELLS {
                return Err(too_large());
            }
            cells.entry(row).or_default().extend(columns.clone());
        }
    }
    Ok(cells)
}
