//! A search's events, on standard error.

use geoloupe_core::{Event, Purpose, RegionState, Status};
use indicatif::{ProgressBar, ProgressStyle};

use super::printable;

/// A bar on a terminal, and plain lines elsewhere.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg} {eta}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(1).with_style(style))
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Pass { .. } => self.0.reset(),
            Event::Region(region) if region.state == RegionState::Started => {
                let line = printable(&format!("{}: {}", region.heading(), region.reason));
                // A sweep has too many windows for a line each.
                let is_news = region.index == 1
                    || region.purpose == Purpose::Zoom
                    || region.index.is_multiple_of(50);
                if self.0.is_hidden() && is_news {
                    eprintln!("{line}");
                }
                self.0.set_length(region.of as u64);
                self.0.set_message(line);
            }
            Event::Region(_) => self.0.inc(1),
            Event::Warning { text } => self.0.suspend(|| eprintln!("warning: {}", printable(text))),
            Event::Done(report) => {
                self.0.finish_and_clear();
                if report.status != Status::Failed {
                    let usage =
                        report.usage().map(|usage| format!("; {usage}")).unwrap_or_default();
                    eprintln!("{} ({}{usage})", printable(&report.summary), report.coverage);
                }
                if let Some(scene) = &report.scene {
                    eprintln!("Scene: {}", printable(&scene.kind));
                }
            }
            _ => {}
        }
    }
}
