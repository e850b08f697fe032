//! MBTiles and GeoPackage, which keep their tiles in SQLite.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use geoloupe_core::{Advice, Bbox, LonLat, listed};
use geoloupe_geodata::{Crs, LayerChoice};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, Params, Row};
use url::Url;

use super::{Matrix, TileSet, Tiles, first_picture};
use crate::{About, ImageryError, Tile, formats::Decoded};

/// A view in the file may be a query that never ends.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_ROWS: usize = 1000;
const DEEPEST_ZOOM: u8 = 30;

struct Database {
    connection: Mutex<Connection>,
    name: String,
}

pub(crate) fn open_database(
    path: &Path,
    layers: &LayerChoice,
    about: &mut About,
) -> Result<Decoded, ImageryError> {
    let database = Arc::new(Database::open(path, &about.name)?);
    let tables: Vec<String> = database.rows(
        "SELECT name FROM sqlite_master WHERE name IN ('tiles', 'gpkg_contents')",
        [],
        |row| row.get(0),
    )?;
    let set = match tables.iter().min().map(String::as_str) {
        Some("gpkg_contents") => geopackage(database, layers, about)?,
        Some(_) => mbtiles(database, about)?,
        None => return Err(ImageryError::UnknownFormat { name: about.name.clone() }),
    };
    set.into_decoded(&about.name)
}

impl Database {
    fn open(path: &Path, name: &str) -> Result<Self, ImageryError> {
        let path = path
            .canonicalize()
            .map_err(|cause| ImageryError::Open { name: name.to_owned(), cause })?;
        let mut url = Url::from_file_path(&path)
            .map_err(|()| ImageryError::unusable(name, "its path has no URL"))?;
        // Without a log of recent changes, SQLite need not leave files of its own beside the user's.
        if !Path::new(&format!("{}-wal", path.display())).exists() {
            url.set_query(Some("immutable=1"));
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(url.as_str(), flags)
            .map_err(ImageryError::damaged(name))?;
        Ok(Self { connection: Mutex::new(connection), name: name.to_owned() })
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, ImageryError> {
        let mut connection = self.connection.lock();
        let started = Instant::now();
        let rows = || -> rusqlite::Result<Vec<T>> {
            connection.progress_handler(10_000, Some(move || started.elapsed() > PATIENCE))?;
            connection.prepare_cached(query)?.query_map(values, read)?.take(MAX_ROWS).collect()
        };
        rows().map_err(ImageryError::damaged(&self.name))
    }

    /// The shallowest and the deepest zoom that has tiles, and one tile of the deepest.
    fn survey(&self, table: &str) -> Result<([u8; 2], image::RgbaImage), ImageryError> {
        let end = |order: &str| {
            let query = format!(
                "SELECT zoom_level, tile_data FROM {table} ORDER BY zoom_level {order} LIMIT 1"
            );
            Ok::<Option<(u8, Vec<u8>)>, ImageryError>(
                self.rows(&query, [], |row| row.try_into())?.pop(),
            )
        };
        let (shallowest, deepest) = (end("ASC")?, end("DESC")?);
        let picture =
            first_picture(&self.name, deepest.as_ref().map(|(_, bytes)| bytes.as_slice()))?;
        Ok((
            [shallowest, deepest].map(|end| end.map_or(0, |(zoom, _)| zoom.min(DEEPEST_ZOOM))),
            picture,
        ))
    }

    fn tiles(self: Arc<Self>, table: &str, row_of: fn(u8, u32) -> i64) -> Tiles {
        let query = format!(
            "SELECT tile_data FROM {table} WHERE zoom_level = ? AND tile_column = ? AND tile_row = ? LIMIT 1"
        );
        Arc::new(move |zoom, x, y| {
            Ok(self.rows(&query, (zoom, x, row_of(zoom, y)), |row| row.get(0))?.pop())
        })
    }
}

/// MBTiles counts rows from the south.
fn flipped(zoom: u8, row: u32) -> i64 {
    (1_i64 << zoom) - 1 - i64::from(row)
}

fn mbtiles(database: Arc<Database>, about: &mut About) -> Result<TileSet, ImageryError> {
    let (zooms, picture) = database.survey("tiles")?;
    let said = |key: &str| -> Option<String> {
        database
            .rows("SELECT value FROM metadata WHERE name = ?", [key], |row| row.get(0))
            .ok()?
            .pop()
    };
    about.attribution = crate::discovery::without_markup(&said("attribution").unwrap_or_default());
    let query = "SELECT min(tile_column), max(tile_row), max(tile_column), min(tile_row) FROM tiles WHERE zoom_level = ?";
    let ends: Vec<(u32, u32, u32, u32)> = database.rows(query, [zooms[1]], |row| row.try_into())?;
    let corners =
        ends.into_iter().flat_map(|(left, top, right, bottom)| [(left, top), (right, bottom)]);
    let corners = corners.flat_map(|(x, y)| {
        Tile { zoom: zooms[1], x, y: flipped(zooms[1], y) as u32 }.bounds().corners()
    });
    let held = Bbox::enclosing(corners.map(LonLat::from_mercator)).unwrap_or(Bbox::WORLD);
    let declared = said("bounds").and_then(|text| held.intersection(text.parse().ok()?));
    Ok(TileSet::web_mercator(
        database.tiles("tiles", flipped),
        zooms,
        declared.unwrap_or(held),
        &picture,
    ))
}

fn geopackage(
    database: Arc<Database>,
    layers: &LayerChoice,
    about: &mut About,
) -> Result<TileSet, ImageryError> {
    let name = about.name.clone();
    let query = "SELECT table_name FROM gpkg_contents WHERE data_type = 'tiles' ORDER BY rowid";
    let tables: Vec<String> = database.rows(query, [], |row| row.get(0))?;
    let chosen = layers.choose(&name, &tables);
    let Some(table) = chosen.first().or(tables.first()) else {
        return Err(ImageryError::unusable(
            &name,
            "it holds no imagery. Give a GeoPackage of polygons as the area",
        ));
    };
    if tables.len() > 1 && chosen.len() != 1 {
        about.warnings.push(format!(
            "{name} has the layers {}. Only {table} was searched. {}.",
            listed(&tables, "and"),
            Advice::ChooseLayer
        ));
    }
    let quoted = format!("\"{}\"", table.replace('"', "\"\""));
    let (zooms, _) = database.survey(&quoted)?;
    let query = "SELECT zoom_level, tile_width, tile_height, pixel_x_size, pixel_y_size
        FROM gpkg_tile_matrix WHERE table_name = ? AND zoom_level BETWEEN ? AND ?";
    let matrices = database.rows(query, (table, zooms[0], zooms[1]), |row| {
        let (zoom, width, height, across, down): (u8, u32, u32, f64, f64) = row.try_into()?;
        Ok(Matrix { zoom, tile: (width, height).into(), step: [across, down] })
    })?;
    let query = "SELECT grid.min_x, grid.max_y, organization, organization_coordsys_id, definition,
        coalesce(held.min_x, grid.min_x), coalesce(held.min_y, grid.min_y),
        coalesce(held.max_x, grid.max_x), coalesce(held.max_y, grid.max_y)
        FROM gpkg_tile_matrix_set grid JOIN gpkg_contents held USING (table_name)
        JOIN gpkg_spatial_ref_sys system ON system.srs_id = grid.srs_id WHERE table_name = ?";
    let mut placed = database.rows(query, [table], |row| {
        let crs =
            Crs::of_geopackage(&row.get::<_, String>(2)?, row.get(3)?, &row.get::<_, String>(4)?);
        Ok(([row.get(0)?, row.get(1)?], crs, [row.get(5)?, row.get(6)?, row.get(7)?, row.get(8)?]))
    })?;
    let (origin, crs, bounds) =
        placed.pop().ok_or_else(|| ImageryError::damaged(&name)("its layer has no extent"))?;
    Ok(TileSet {
        tiles: database.tiles(&quoted, |_, row| row.into()),
        matrices,
        crs,
        origin,
        bounds,
    })
}
