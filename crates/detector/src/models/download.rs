//! Fetching one large file, so that a broken download goes on where it stopped.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::Path,
    time::Duration,
};

use geoloupe_net::HttpClient;
use sha2::{Digest, Sha256};
use tokio::time::{sleep, timeout};
use url::Url;

use super::PublishedFile;

const STALL: Duration = Duration::from_mins(1);
/// Tries in a row that may bring no new bytes.
const FRUITLESS_TRIES: u32 = 2;

/// Whether the file at `path` is the published one.
pub(crate) fn is_genuine(path: &Path, file: &PublishedFile) -> io::Result<bool> {
    let mut digest = Sha256::new();
    let mut opened = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    let has_length = opened.get_ref().metadata()?.len() == file.bytes;
    Ok(has_length && {
        io::copy(&mut opened, &mut digest)?;
        format!("{:x}", digest.finalize()) == file.sha256
    })
}

/// The file appears at `path` only once it is whole and checked. `progress` is told its length.
pub(super) async fn download(
    net: &HttpClient,
    url: &Url,
    file: &'static PublishedFile,
    path: &Path,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<(), String> {
    let partial = path.with_added_extension("incomplete");
    let unwritable = |error: io::Error| format!("{} cannot be written: {error}", partial.display());
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(unwritable)?;
    let mut output =
        File::options().create(true).append(true).open(&partial).map_err(unwritable)?;
    let length = |output: &File| output.metadata().map_or(0, |metadata| metadata.len());
    // Another search or program may be fetching the same file.
    while matches!(output.try_lock(), Err(TryLockError::WouldBlock)) {
        progress(length(&output));
        sleep(Duration::from_millis(250)).await;
    }
    if !partial.exists() {
        return if path.is_file() {
            Ok(())
        } else {
            Err("another download of it failed".to_owned())
        };
    }
    let mut fruitless = 0;
    while length(&output) < file.bytes {
        let before = length(&output);
        let outcome = append_rest(net, url, file, &mut output, progress).await;
        fruitless = if length(&output) > before { 0 } else { fruitless + 1 };
        match outcome {
            Ok(()) => break,
            Err(cause) if fruitless >= FRUITLESS_TRIES => return Err(cause),
            Err(_) => {}
        }
    }
    let checked = partial.clone();
    let check = tokio::task::spawn_blocking(move || is_genuine(&checked, file));
    if check.await.map_err(|error| error.to_string())?.map_err(unwritable)? {
        return fs::rename(&partial, path).map_err(unwritable);
    }
    fs::remove_file(&partial).map_err(unwritable)?;
    Err("what arrived does not match its checksum".to_owned())
}

async fn append_rest(
    net: &HttpClient,
    url: &Url,
    file: &PublishedFile,
    output: &mut File,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<(), String> {
    let stalled = |_| "the server stopped sending".to_owned();
    let unwritable = |error: io::Error| format!("it cannot be written: {error}");
    let mut length = output.metadata().map_err(unwritable)?.len();
    progress(length);
    let response = timeout(STALL, net.download_from(url, length)).await.map_err(stalled)?;
    let mut response = response.map_err(|error| error.to_string())?;
    // A server that knows no ranges sends all of it.
    if response.status().as_u16() != 206 {
        output.set_len(0).map_err(unwritable)?;
        length = 0;
    }
    while length <= file.bytes {
        let chunk = timeout(STALL, response.chunk()).await.map_err(stalled)?;
        let Some(chunk) = chunk.map_err(|_| "the connection broke".to_owned())? else { break };
        output.write_all(&chunk).map_err(unwritable)?;
        length += chunk.len() as u64;
        progress(length.min(file.bytes));
    }
    Ok(())
}
