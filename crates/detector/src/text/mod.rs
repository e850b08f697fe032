//! Find by words. SigLIP scores each patch against the words, SAM outlines what lies at the best
//! patches, and a small linear model judges each outline.

mod analyst;
mod candidate;
mod field;
mod gaps;
mod judging;
mod kinds;
mod objects;
mod regions;
mod reviews;
mod siglip;
mod target;

pub use analyst::ByWords;
pub use siglip::TextNets;
