//! The analyst that asks a vision model.
