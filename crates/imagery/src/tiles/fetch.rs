//! Getting one tile, and telling imagery from what services send in its place.

use std::{
    num::NonZeroUsize,
    sync::Arc,
    time::{Duration, Instant},
};

use geoloupe_net::{DiskCache, Fetched, HttpClient, NetError, Refused};
use image::RgbaImage;
use lru::LruCache;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use url::Url;

use crate::{decode_picture, discovery::with_words, error::blocking};

const KEEP_ON_DISK: Duration = Duration::from_hours(30 * 24);
/// Long enough to spare a refusing service a search's repeats, and short enough to recover.
const KEEP_IN_MEMORY: Duration = Duration::from_secs(20);
const TILES_IN_MEMORY: NonZeroUsize = NonZeroUsize::MIN.saturating_add(95);
const MAX_SIDE: u32 = 2048;
/// Esri's "Map data not yet available".
const PLACEHOLDER_ETAG: &str = "\"vvvvvvvvvvvvf\"";

#[derive(Clone)]
pub(super) enum Answer {
    Imagery(Arc<RgbaImage>),
    /// The service has nothing at this zoom, and may have at a lower one.
    Missing(String),
    Failed(String),
}

type Slot = (Instant, Arc<OnceCell<Answer>>);

pub(super) struct Fetcher {
    net: HttpClient,
    disk: Option<Arc<DiskCache>>,
    /// Also makes concurrent reads of a tile share one request.
    recent: Mutex<LruCache<Url, Slot>>,
    /// The least time between two requests, and when the next may go.
    pace: Option<(Duration, Mutex<Instant>)>,
}

impl Fetcher {
    pub(super) fn new(
        net: HttpClient,
        disk: Option<Arc<DiskCache>>,
        per_second: Option<u16>,
    ) -> Self {
        let gap = per_second.and_then(|rate| Duration::from_secs(1).checked_div(rate.into()));
        let pace = gap.map(|gap| (gap, Mutex::new(Instant::now())));
        Self { net, disk, recent: Mutex::new(LruCache::new(TILES_IN_MEMORY)), pace }
    }

    async fn request(&self, url: &Url) -> Result<Fetched, Refused> {
        if let Some((gap, next)) = &self.pace {
            let turn = {
                let mut next = next.lock();
                let turn = Instant::now().max(*next);
                *next = turn + *gap;
                turn
            };
            tokio::time::sleep_until(turn.into()).await;
        }
        self.net.get_explained(url).await
    }

    pub(super) async fn get(&self, url: Url) -> Answer {
        let cell = {
            let mut recent = self.recent.lock();
            let fresh = || (Instant::now(), Arc::default());
            let slot = recent.get_or_insert_mut(url.clone(), fresh);
            if slot.0.elapsed() > KEEP_IN_MEMORY {
                *slot = fresh();
            }
            slot.1.clone()
        };
        cell.get_or_init(|| self.load(url)).await.clone()
    }

    async fn load(&self, url: Url) -> Answer {
        let host = url.host_str().unwrap_or_default().to_owned();
        let placeholder = Answer::Missing(format!("{host} sent a placeholder in place of imagery"));
        let stored = self.disk.as_ref().and_then(|disk| disk.get(url.as_str(), KEEP_ON_DISK));
        let disk = self.disk.clone().filter(|_| stored.is_none());
        let bytes: bytes::Bytes = match stored {
            Some(bytes) => bytes.into(),
            None => match self.request(&url).await {
                Ok(tile) if tile.headers.get("etag").is_some_and(|tag| tag == PLACEHOLDER_ETAG) => {
                    return placeholder;
                }
                Ok(tile) if tile.body.is_empty() => {
                    return Answer::Missing(format!("{host} sent an empty tile"));
                }
                Ok(tile) => tile.body,
                Err(Refused { error, body }) => {
                    let cause = with_words(error.to_string(), &url, &body);
                    return match error {
                        NetError::Status { status, .. } if matches!(status.as_u16(), 400 | 404) => {
                            Answer::Missing(cause)
                        }
                        _ => Answer::Failed(cause),
                    };
                }
            },
        };
        let (asked, answer) = (url.clone(), bytes.clone());
        let decoded = blocking(move || {
            let image = decode_picture("the tile", &bytes)?;
            if image.width().max(image.height()) > MAX_SIDE {
                let host = url.host_str().unwrap_or_default();
                return Ok(Answer::Failed(format!(
                    "{host} sent a tile of over {MAX_SIDE} pixels a side"
                )));
            }
            if is_placeholder(&image) {
                return Ok(placeholder);
            }
            if let Some(disk) = disk {
                disk.put(url.as_str(), &bytes);
            }
            Ok(Answer::Imagery(Arc::new(image)))
        });
        decoded.await.unwrap_or_else(|_| {
            Answer::Failed(with_words(
                format!("{host} sent something that is not an image"),
                &asked,
                &answer,
            ))
        })
    }
}

/// One flat grey, white or black, with at most some lettering on it. Real ground has grain.
fn is_placeholder(image: &RgbaImage) -> bool {
    let Some(corner) = image.pixels().next() else { return true };
    let [red, green, blue, alpha] = corner.0;
    let is_neutral =
        |pixel: &image::Rgba<u8>| pixel[0].abs_diff(pixel[1]).max(pixel[1].abs_diff(pixel[2])) <= 8;
    let flat = image.pixels().filter(|pixel| pixel.0 == [red, green, blue, alpha]).count();
    alpha > 0 && flat * 10 >= image.pixels().len() * 9 && image.pixels().all(is_neutral)
}
