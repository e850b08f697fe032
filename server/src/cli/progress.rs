//! A search's events, on standard error.

use geoloupe_core::{Event, Purpose, RegionState, Status};
use indicatif::{ProgressBar, ProgressStyle};

use super::printable;

/// A bar on a terminal, and plain lines elsewhere.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(1).with_style(style))
    }

    fn advance(&self, done: usize, of: usize, line: String) {
        self.0.set_length(of as u64);
        self.0.set_position(done as u64);
        self.0.set_message(line);
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Cell(cell) if cell.state != RegionState::Started => {
                let line = cell.heading();
                // Stored cells come all at once, and have no rate.
                if self.0.is_hidden() && cell.cells_per_minute.is_some() {
                    eprintln!("{line}");
                }
                self.advance(cell.cells.done + cell.cells.failed, cell.cells.total, line);
            }
            Event::Download { name, share } => {
                if self.0.is_hidden() && *share == 0.0 {
                    eprintln!("Downloading {name}");
                }
                self.advance((share * 100.0) as usize, 100, format!("Downloading {name}"));
            }
            Event::Region(region) if region.state == RegionState::Started => {
                let line = printable(&format!("{}: {}", region.heading(), region.reason));
                // A sweep has too many windows for a line each.
                let is_news = region.index == 1
                    || region.purpose == Purpose::Zoom
                    || region.index.is_multiple_of(50);
                if self.0.is_hidden() && is_news {
                    eprintln!("{line}");
                }
                self.advance(region.index - 1, region.of, line);
            }
            Event::Warning { text } => self.0.suspend(|| eprintln!("warning: {}", printable(text))),
            Event::Done(report) => {
                self.0.finish_and_clear();
                if report.status != Status::Failed {
                    let usage =
                        report.usage().map(|usage| format!("; {usage}")).unwrap_or_default();
                    eprintln!("{} ({}{usage})", printable(&report.summary), report.coverage);
                }
                if let Some(cells) =
                    report.cells.filter(|cells| cells.done > 0 && cells.done < cells.total)
                {
                    let budget = cells.calls_needed.map(|calls| {
                        format!(", with --max-calls {} or more,", report.calls + calls)
                    });
                    eprintln!(
                        "Run the same command again{} to search only the cells that are left.",
                        budget.unwrap_or_default()
                    );
                }
                if let Some(scene) = &report.scene {
                    eprintln!("Scene: {}", printable(&scene.kind));
                }
            }
            _ => {}
        }
    }
}
