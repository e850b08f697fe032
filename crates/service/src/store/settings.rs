//! What a search was resolved to when it began, and what it has looked up.

use geoloupe_engine::{OnTheMap, Result, SearchSpec};
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;

use super::{Store, encode};

impl Store {
    /// None for a search that format 1 stored.
    pub fn spec(&self, search: &str) -> Result<Option<SearchSpec>> {
        self.parsed(search, "settings")
    }

    pub fn set_spec(&self, search: &str, spec: &SearchSpec) -> Result<()> {
        self.write(|database| put(database, search, "settings", Some(&encode(spec)?)))
    }

    /// What OpenStreetMap had, if the search asked it.
    pub fn mapped(&self, search: &str) -> Result<Option<OnTheMap>> {
        self.parsed(search, "mapped")
    }

    pub fn image_position(&self, search: &str) -> Result<Option<String>> {
        self.text(search, "image_position")
    }

    fn parsed<T: DeserializeOwned>(&self, search: &str, column: &'static str) -> Result<Option<T>> {
        Ok(self.text(search, column)?.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn text(&self, search: &str, column: &'static str) -> Result<Option<String>> {
        let sql = format!("SELECT {column} FROM search_settings WHERE search = ?");
        self.read(|database| {
            Ok(database.query_row(&sql, [search], |row| row.get(0)).optional()?.flatten())
        })
    }
}

pub(super) fn put(
    database: &Connection,
    search: &str,
    column: &'static str,
    value: Option<&str>,
) -> Result<()> {
    let sql = format!(
        "INSERT INTO search_settings (search, {column}) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET {column} = ?2"
    );
    Ok(database.execute(&sql, (search, value)).map(drop)?)
}
