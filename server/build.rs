//! Builds the page's wasm, and lists it with `public/` and `style/` for embedding.

use std::{
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["app", "crates/core", "public", "style", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let mut assets = Vec::new();
    list(&root.join("public"), "", &mut assets)?;
    list(&root.join("style"), "/style", &mut assets)?;

    let library = wasm_library()?;
    if library.exists() {
        let wasm = build_wasm(&root, &out)?;
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(wasm)
            .out_name("app")
            .web(true)?
            .remove_name_section(true)
            .generate(out.join("pkg"))?;
        list(&out.join("pkg"), "/pkg", &mut assets)?;
    } else {
        // Where the target would be installed, so that adding it is noticed.
        let targets = library.ancestors().nth(2).context("rustc has no library folder")?;
        println!("cargo::rerun-if-changed={}", targets.display());
        println!(
            "cargo::warning=Building without the map page: the command line and the API are whole. \
             For the page, run `rustup target add {WASM_TARGET}` and build again, or use scripts/start."
        );
    }

    let mut table = String::from("&[");
    for (route, path) in assets {
        write!(
            table,
            "({route:?}, include_bytes!({:?})),",
            path.to_str().context("a path is not UTF-8")?
        )?;
    }
    Ok(fs::write(out.join("assets.rs"), table + "]")?)
}

/// rustc names the folder whether or not the target is installed.
fn wasm_library() -> Result<PathBuf> {
    let output = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", WASM_TARGET])
        .output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

fn build_wasm(root: &Path, out: &Path) -> Result<PathBuf> {
    let profile = if env::var("PROFILE")? == "release" { "wasm-release" } else { "wasm-dev" };
    // A folder of its own, or the two cargos deadlock; shared by build and clippy.
    let target =
        out.ancestors().nth(4).context("OUT_DIR is not under a target folder")?.join("front");
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--package", "geoloupe-app", "--lib", "--features", "hydrate"])
        .args(["--target", WASM_TARGET, "--profile", profile, "--target-dir"])
        .arg(&target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        // The host's link flags break the wasm link, and clippy's wrapper would lint twice.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the page's wasm did not build");
    Ok(target.join(WASM_TARGET).join(profile).join("geoloupe_app.wasm"))
}

fn list(folder: &Path, route: &str, assets: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let entry = entry?;
        let route = format!("{route}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            list(&entry.path(), &route, assets)?;
        } else {
            assets.push((route, entry.path()));
        }
    }
    Ok(())
}
