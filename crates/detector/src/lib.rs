//! The analyst that runs on this machine.
