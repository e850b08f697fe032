//! A source as a lattice of tiles, of which the latest are kept.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::{StreamExt, TryStreamExt, stream};
use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_imagery::Source;
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::{
    Backbone, Patches,
    tile::{CORE, GRID, MARGIN, SIDE, Tile},
};
use crate::{DetectorError, turns::in_turn};

/// Over all searches. Each is about 1 MB.
const TILES_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(511);
const AT_ONCE: usize = 4;

/// A tile's column and row.
pub(super) type Key = [i64; 2];
/// None where there is no imagery.
type Slot = Arc<OnceCell<Option<Arc<Tile>>>>;

/// By field and key.
type Kept = LruCache<(u64, Key), Slot>;

fn kept() -> MutexGuard<'static, Kept> {
    static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(|| LruCache::new(TILES_KEPT).into());
    KEPT.lock()
}

/// How patches lie on the source's grid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Lattice {
    /// The whole area. The first tile's core begins at its corner.
    pub(super) area: Rect<Pixel>,
    /// Source pixels to a patch, across and down.
    pub(super) step: [f64; 2],
}

impl Lattice {
    pub(super) fn patches(&self, at: Point<Pixel>) -> Patches {
        self.sides(at.x - self.area.x, at.y - self.area.y)
    }

    pub(super) fn sides(&self, width: f64, height: f64) -> Patches {
        Patches::new(width / self.step[0], height / self.step[1])
    }

    pub(super) fn pixel(&self, at: Patches) -> Point<Pixel> {
        Point::new(self.area.x + at.x * self.step[0], self.area.y + at.y * self.step[1])
    }

    /// The tiles whose cores meet a window, row by row.
    pub(super) fn keys(&self, window: Rect<Pixel>) -> impl Iterator<Item = Key> + use<> {
        let [first, _, last, _] = window.corners().map(|corner| self.patches(corner));
        // Less than half a patch holds no patch's middle.
        let (first, last) = (key_at(first), key_at(last.add_scalar(-0.5).sup(&first)));
        (first[1]..=last[1])
            .flat_map(move |row| (first[0]..=last[0]).map(move |column| [column, row]))
    }

    /// The ground of this many tiles, each way, around a point.
    pub(super) fn around(&self, at: Point<Pixel>, tiles: f64) -> Rect<Pixel> {
        let [width, height] = self.step.map(|step| step * tiles * CORE as f64);
        Rect::around(at, width, height)
    }
}

pub(super) fn key_at(at: Patches) -> Key {
    [at.x, at.y].map(|along| (along / CORE as f64).floor() as i64)
}

pub(super) fn middle_of([column, row]: Key) -> Patches {
    Patches::new(column as f64 + 0.5, row as f64 + 0.5) * CORE as f64
}

pub(super) struct Field {
    pub(super) lattice: Lattice,
    pub(super) source: Arc<dyn Source>,
    pub(super) backbone: Arc<Backbone>,
    id: u64,
}

impl Drop for Field {
    fn drop(&mut self) {
        let mut kept = kept();
        let keys: Vec<_> =
            kept.iter().map(|(key, _)| *key).filter(|(id, _)| *id == self.id).collect();
        for key in keys {
            kept.pop(&key);
        }
    }
}

impl Field {
    pub(super) fn new(backbone: Arc<Backbone>, source: Arc<dyn Source>, lattice: Lattice) -> Self {
        static FIELDS: AtomicU64 = AtomicU64::new(0);
        Self { lattice, source, backbone, id: FIELDS.fetch_add(1, Ordering::Relaxed) }
    }

    /// Those that hold imagery, in order.
    pub(super) async fn tiles(&self, keys: Vec<Key>) -> Result<Vec<Arc<Tile>>, DetectorError> {
        let tiles = stream::iter(keys).map(|key| self.tile(key)).buffered(AT_ONCE);
        Ok(tiles.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    pub(super) async fn tile(&self, key: Key) -> Result<Option<Arc<Tile>>, DetectorError> {
        let slot = kept().get_or_insert((self.id, key), Slot::default).clone();
        slot.get_or_try_init(|| self.make(key)).await.cloned()
    }

    async fn make(&self, key: Key) -> Result<Option<Arc<Tile>>, DetectorError> {
        let origin = middle_of(key).add_scalar(-((CORE / 2 + MARGIN) as f64));
        let first = self.lattice.pixel(origin);
        let last = self.lattice.pixel(origin.add_scalar(GRID as f64));
        let read = self.source.read(
            Rect::between(first.x, first.y, last.x, last.y),
            (SIDE as u32, SIDE as u32).into(),
        );
        let patch = read.await.map_err(|error| DetectorError::Failed(error.to_string()))?;
        if patch.is_blank() {
            return Ok(None);
        }
        let backbone = self.backbone.clone();
        in_turn(move || Tile::new(&backbone, origin, &patch.image).map(|tile| Some(Arc::new(tile))))
            .await
    }
}
