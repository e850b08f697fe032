//! Reading and writing the user's files without losing any.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use geoloupe_core::{Advice, listed};
use geoloupe_geodata::{
    Area, AreaError, MAX_AREA_BYTES, ReadOptions, Register, Zones, bundle, companions,
};
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    /// Whoever the umask allows.
    Usual,
    /// Only its owner.
    Owner,
}

/// The file holds either what it held before or all of `bytes`, whatever happens.
pub fn write_atomically(path: &Path, bytes: &[u8], readers: Readers) -> Result<()> {
    replace(path, bytes, readers).map_err(Error::failed_to(format!("write {}", path.display())))
}

/// As [`write_atomically`], but gives the system's error.
pub(crate) fn replace(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    // A link is followed, and a pipe or a device is written to rather than replaced.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let mut file = temporary_beside(path, readers)?;
    if let (Some(existing), Readers::Usual) = (existing, readers) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Makes a folder of outputs, and checks each of the files that it is to hold.
pub fn check_output_folder(folder: &Path, names: &[&str], inputs: &[&Path]) -> Result<()> {
    fs::create_dir_all(folder)
        .map_err(|error| Error::refused(format!("cannot make {}: {error}", folder.display())))?;
    names.iter().try_for_each(|name| check_output(&folder.join(name), inputs))
}

/// Refuses, before any work is done, an output that would replace an input or cannot be written.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<()> {
    let name = path.display();
    if let Ok(output) = path.canonicalize() {
        let is_input = |input: &Path| {
            let Ok(input) = input.canonicalize() else { return false };
            // An image in an input folder is an input, and so are an image's sidecars.
            let in_folder = output.starts_with(&input) && geoloupe_imagery::is_image_name(&output);
            output == input
                || in_folder
                || companions(&input).contains(&output)
                || geoloupe_imagery::is_sidecar(&output, &input)
        };
        if inputs.iter().copied().any(is_input) {
            return Err(Error::refused(format!(
                "{name} is an input of this search. Write the result somewhere else"
            )));
        }
        if output.is_dir() {
            return Err(Error::refused(format!("{name} is a folder. Give a file's name")));
        }
    }
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(());
    }
    let trial = temporary_beside(path, Readers::Owner).map(drop);
    trial.map_err(|error| Error::refused(format!("cannot write {name}: {}", error.kind())))
}

fn temporary_beside(path: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
        if readers == Readers::Owner { 0o600 } else { 0o666 },
    ));
    builder.tempfile_in(
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")),
    )
}

/// Refuses a file that is longer than `limit`, without reading all of it.
pub fn read_within(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let name = path.display();
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::refused(format!("cannot open {name}: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(Error::refused(format!(
            "{name} is past the limit of {} MB. Simplify it, or keep only what is needed",
            limit >> 20
        )));
    }
    Ok(bytes)
}

/// A file of the data folder. One that is there but cannot be read is not taken for missing.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    path.exists().then(|| read_within(path, MAX_SETTINGS_BYTES)).transpose()
}

/// A file's bytes, or an archive of it and the files that belong with it.
fn read_with_companions(path: &Path) -> Result<Vec<u8>> {
    let mut files = Vec::new();
    for part in companions(path) {
        let name = part.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.push((name, read_within(&part, MAX_AREA_BYTES)?));
    }
    if files.is_empty() {
        return read_within(path, MAX_AREA_BYTES);
    }
    bundle(&files).map_err(|error| Error::refused(format!("{} {error}", path.display())))
}

/// Reads an area from a file in any of the area formats.
pub fn read_area(path: &Path, options: &ReadOptions) -> Result<Area> {
    let area = Area::read_with(&read_with_companions(path)?, options);
    area.map_err(|error| Error::refused(format!("the area {} {error}", path.display())))
}

/// Reads a register from a table, or from a file in any of the area formats.
pub fn read_register(path: &Path, options: &ReadOptions) -> Result<Register> {
    parse_register(
        &read_with_companions(path)?,
        options,
        &format!("the register {}", path.display()),
    )
}

/// Reads a register that is called `name`. Where a table's columns are at fault, the error lists them.
pub fn parse_register(bytes: &[u8], options: &ReadOptions, name: &str) -> Result<Register> {
    Register::read_with(bytes, options).map_err(|error| {
        let is_about_columns = match &error {
            AreaError::NoCoordinates | AreaError::OffTheGlobe(..) => true,
            error => error.to_string().contains("has a position that is not"),
        };
        let columns = if is_about_columns { Register::columns_of(bytes) } else { Vec::new() };
        let advice =
            format!(". Its columns are {}. {}", listed(&columns, "and"), Advice::PickColumns);
        Error::refused(match (&options.columns, &error) {
            _ if columns.is_empty() => format!("{name} {error}"),
            (Some(picked), AreaError::NoCoordinates) => {
                format!("{name} has no columns called “{picked}”{advice}")
            }
            _ => format!("{name} {error}{advice}"),
        })
    })
}

/// Reads zones from a file in any of the area formats.
pub fn read_zones(path: &Path, options: &ReadOptions) -> Result<Zones> {
    let zones = Zones::read_with(&read_with_companions(path)?, options);
    zones.map_err(|error| Error::refused(format!("the zones' file {} {error}", path.display())))
}

/// Removes the folders that `is_named` picks by name, and that have lain untouched for `age`.
pub fn remove_stale(parent: &Path, is_named: impl Fn(&str) -> bool, age: Duration) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let untouched =
            entry.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if is_named(&entry.file_name().to_string_lossy()) && untouched > Some(age) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
