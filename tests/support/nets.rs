//! The downloadable nets, which `scripts/test` fetches.

use std::{env, path::PathBuf};

pub fn folder() -> PathBuf {
    let unset = "set GEOLOUPE_TEST_MODELS to the --models-dir of `geoloupe models download`";
    env::var_os("GEOLOUPE_TEST_MODELS").unwrap_or_else(|| panic!("{unset}")).into()
}

pub fn weights(name: &str) -> PathBuf {
    folder().join(name).join("model.safetensors")
}

pub fn flags() -> String {
    format!("--models-dir '{}'", folder().display())
}
