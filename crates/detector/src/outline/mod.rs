//! Outlines from points and boxes, by SAM 2.1.

mod derived;
mod mask;
mod sam;
mod tracer;

pub(crate) use mask::Mask;
pub use sam::Outliner;
pub(crate) use sam::{Prompt, SIDE, SamView};
pub(crate) use tracer::drawn;
pub use tracer::{Marked, Traced};
