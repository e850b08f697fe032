//! Lists the files of `weights/` for embedding, so that the manifest alone says which nets exist.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("weights");
    // By its whole path, which the table holds, so that a checkout that has moved is noticed.
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut table = String::from("&[");
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let (Some(name), Some(whole)) =
            (path.file_name().and_then(|name| name.to_str()), path.to_str())
        {
            let sha256 = Sha256::digest(fs::read(&path)?).to_vec();
            let bytes = format!("include_bytes!({whole:?})");
            write!(table, "Embedded {{ name: {name:?}, bytes: {bytes}, sha256: {sha256:?} }},")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("weights.rs"), table + "]")?)
}
