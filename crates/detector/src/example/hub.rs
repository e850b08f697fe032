//! The net's one file, in the cache that Hugging Face's own tools use.

use std::{
    env, fs,
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use geoloupe_net::HttpClient;
use sha2::{Digest, Sha256};
use url::Url;

use super::BACKBONE_NAME;

pub(super) const FILE: &str = "model.safetensors";
pub(super) const BYTES: u64 = 88_249_960;
/// The graph holds offsets into this very file, so no other version will do.
const SHA256: &str = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1";
const REVISION: &str = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
const STALL: Duration = Duration::from_mins(1);

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn is_genuine(bytes: &[u8]) -> bool {
    format!("{:x}", Sha256::digest(bytes)) == SHA256
}

pub(super) fn cached_path() -> PathBuf {
    let caches = || {
        variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::home_dir()?.join(".cache")))
    };
    let home =
        || variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches()?.join("huggingface")));
    let hub = variable("HF_HUB_CACHE")
        .map_or_else(|| home().unwrap_or_default().join("hub"), PathBuf::from);
    let repository = format!("models--{}", BACKBONE_NAME.replace('/', "--"));
    hub.join(repository).join("snapshots").join(REVISION).join(FILE)
}

/// None if the hub may not be reached.
pub(super) fn url(net: &HttpClient) -> Option<Url> {
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let url = format!("{}/{BACKBONE_NAME}/resolve/{REVISION}/{FILE}", hub.trim_end_matches('/'));
    let is_off = variable("HF_HUB_OFFLINE").is_some_and(|value| value != "0");
    Url::parse(&url).ok().filter(|url| !is_off && net.check(url).is_ok())
}

/// Tells `progress` each further hundredth.
pub(super) async fn download(
    net: &HttpClient,
    url: &Url,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Vec<u8>, String> {
    let stalled = |_| "the server stopped sending".to_owned();
    progress(0.0);
    let response = tokio::time::timeout(STALL, net.download(url)).await.map_err(stalled)?;
    let mut response = response.map_err(|error| error.to_string())?;
    let mut bytes = Vec::with_capacity(BYTES as usize);
    let percent = |bytes: &[u8]| bytes.len() as u64 * 100 / BYTES;
    while bytes.len() as u64 <= BYTES {
        let chunk = tokio::time::timeout(STALL, response.chunk()).await.map_err(stalled)?;
        let Some(chunk) = chunk.map_err(|_| "the connection broke".to_owned())? else { break };
        let before = percent(&bytes);
        bytes.extend_from_slice(&chunk);
        if percent(&bytes) > before {
            progress(percent(&bytes).min(100) as f64 / 100.0);
        }
    }
    if is_genuine(&bytes) {
        Ok(bytes)
    } else {
        Err("what arrived does not match its checksum".to_owned())
    }
}

/// All of it appears, or none.
pub(super) fn keep(bytes: &[u8]) -> io::Result<()> {
    let path = cached_path();
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.persist(&path).map(drop)?)
}
