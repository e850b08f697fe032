//! PMTiles, here or on a web server.

use std::sync::Arc;

use futures::{TryStreamExt, executor::block_on};
use geoloupe_core::Bbox;
use pmtiles::{
    AsyncBackend, AsyncPmTilesReader, BackendResponse, HashMapCache, PmtError, PmtResult, TileCoord,
};

use super::{TileSet, first_picture};
use crate::{About, ImageryError, discovery::without_markup, file_bytes::Bytes, formats::Decoded};

const MAX_READ_BYTES: u64 = 64 << 20;

/// Its reads block, so the reader is driven only on threads that may.
struct Ranges(Arc<dyn Bytes>);

impl AsyncBackend for Ranges {
    fn read(
        &self,
        offset: u64,
        length: usize,
    ) -> impl Future<Output = PmtResult<BackendResponse>> + Send {
        let length = self.0.length().saturating_sub(offset).min(length as u64).min(MAX_READ_BYTES);
        let read = self.0.read_exactly(offset, length as usize);
        std::future::ready(
            read.map(|bytes| BackendResponse::new(bytes.into())).map_err(PmtError::from),
        )
    }
}

pub(crate) fn open_pmtiles(
    file: &Arc<dyn Bytes>,
    about: &mut About,
) -> Result<Decoded, ImageryError> {
    let name = about.name.clone();
    let damaged = ImageryError::damaged::<PmtError>(&name);
    let opening =
        AsyncPmTilesReader::try_from_cached_source(Ranges(file.clone()), HashMapCache::default());
    let reader = Arc::new(block_on(opening).map_err(damaged)?);
    let first = block_on(async {
        let entry = reader.clone().entries().try_next().await?;
        let Some(tile) = entry.and_then(|entry| entry.iter_coords().next()) else {
            return Ok(None);
        };
        reader.get_tile_decompressed(tile).await
    });
    let picture = first_picture(&name, first.map_err(damaged)?.as_deref())?;
    let metadata = block_on(reader.get_metadata()).unwrap_or_default();
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap_or_default();
    about.attribution = without_markup(metadata["attribution"].as_str().unwrap_or_default());
    let header = reader.get_header();
    let zooms = [header.min_zoom, header.max_zoom];
    let bounds =
        [header.min_longitude, header.min_latitude, header.max_longitude, header.max_latitude];
    let bbox = Bbox::try_from(bounds).map_err(ImageryError::damaged(&name))?;
    let tiles = move |zoom, x, y| {
        let Ok(tile) = TileCoord::new(zoom, x, y) else { return Ok(None) };
        let bytes =
            block_on(reader.get_tile_decompressed(tile)).map_err(ImageryError::damaged(&name))?;
        Ok(bytes.map(Vec::from))
    };
    TileSet::web_mercator(Arc::new(tiles), zooms, bbox, &picture).into_decoded(&about.name)
}
