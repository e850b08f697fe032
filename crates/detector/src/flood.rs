//! Connected parts of a grid.

use std::collections::VecDeque;

/// The cells that no part has taken yet, row by row.
pub(crate) struct Flood {
    pub(crate) open: Vec<bool>,
    pub(crate) width: usize,
}

impl Flood {
    /// Takes all the open cells, as the indices of each connected part.
    pub(crate) fn parts(&mut self) -> Vec<Vec<usize>> {
        let mut parts = Vec::new();
        for start in 0..self.open.len() {
            if self.open[start] {
                let mut part = [vec![start]];
                self.grow(&mut part);
                parts.extend(part);
            }
        }
        parts
    }

    /// Grows all the parts at the same pace, through their four neighbours.
    pub(crate) fn grow(&mut self, parts: &mut [Vec<usize>]) {
        let seeds = parts
            .iter()
            .enumerate()
            .flat_map(|(part, cells)| cells.iter().map(move |cell| (part, *cell)));
        let mut queue: VecDeque<_> = seeds.collect();
        for (_, cell) in &queue {
            self.open[*cell] = false;
        }
        while let Some((part, cell)) = queue.pop_front() {
            let x = cell % self.width;
            let sideways = [(x > 0).then(|| cell - 1), (x + 1 < self.width).then_some(cell + 1)];
            for next in sideways
                .into_iter()
                .chain([cell.checked_sub(self.width), Some(cell + self.width)])
                .flatten()
            {
                if self.open.get_mut(next).is_some_and(std::mem::take) {
                    parts[part].push(next);
                    queue.push_back((part, next));
                }
            }
        }
    }
}
