//! Files that belong together, made into the one archive that the readers take.

use std::{
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::AreaError;

/// A Shapefile's parts, or a GeoPackage with the log of its latest edits. Empty for any other file.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let either_case = |wanted: &str| {
        [wanted.to_owned(), wanted.to_uppercase()]
            .map(|wanted| path.with_extension(wanted))
            .into_iter()
            .find(|path| path.is_file())
    };
    match extension.to_str() {
        _ if !path.is_file() => Vec::new(),
        Some("shp" | "shx" | "dbf") => {
            ["shp", "dbf", "prj", "cpg"].into_iter().filter_map(either_case).collect()
        }
        Some("gpkg") => {
            let log = PathBuf::from(format!("{}-wal", path.display()));
            [path.to_owned(), log].into_iter().filter(|path| path.is_file()).collect()
        }
        _ => Vec::new(),
    }
}

/// An archive of these named files.
pub fn bundle(files: &[(String, impl AsRef<[u8]>)]) -> Result<Vec<u8>, AreaError> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(1));
    for (name, bytes) in files {
        archive.start_file(name, options).map_err(AreaError::invalid("zip"))?;
        archive.write_all(bytes.as_ref()).map_err(AreaError::invalid("zip"))?;
    }
    Ok(archive.finish().map_err(AreaError::invalid("zip"))?.into_inner())
}
