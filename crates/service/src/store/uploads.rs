//! What is known of each uploaded file.

use std::time::Duration;

use geoloupe_core::api::{FileChoices, Placement, SourceInfo};
use geoloupe_engine::{References, Result};
use geoloupe_imagery::Listing;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Revision, Store, encode, json, readable};

/// An uploaded image, or the capture of a search.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub info: SourceInfo,
    /// The image's name in the folder.
    pub file: String,
    pub crs: Option<String>,
    pub placement: Option<Placement>,
    /// A capture belongs to its searches, and is not offered as a source.
    pub is_capture: bool,
    #[serde(default)]
    pub choices: FileChoices,
    /// Where the imagery is, if only its address was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Listing>,
}

impl Upload {
    pub fn new(info: SourceInfo, file: &str) -> Self {
        let file = file.to_owned();
        Self {
            info,
            file,
            crs: None,
            placement: None,
            is_capture: false,
            choices: FileChoices::default(),
            link: None,
        }
    }
}

impl Store {
    pub fn put_upload(&self, upload: &Upload) -> Result<()> {
        self.write(|database| put(database, upload))
    }

    /// Stores an upload's new place, and lets `follow` move each of its searches: all or none.
    pub fn place_upload(
        &self,
        upload: &Upload,
        follow: impl Fn(&str, &mut Revision) -> Result<()>,
    ) -> Result<()> {
        self.write(|database| {
            put(database, upload)?;
            for id in searches_of(database, &upload.info.id)? {
                let mut revision = Revision::begin(database, &id)?;
                follow(&id, &mut revision)?;
                revision.end(&References::default(), Duration::ZERO)?;
            }
            Ok(())
        })
    }

    pub fn upload(&self, id: &str) -> Result<Option<Upload>> {
        let sql = "SELECT upload FROM uploads WHERE id = ?";
        self.read(|database| Ok(database.query_row(sql, [id], |row| json(row, 0)).optional()?))
    }

    /// Newest first.
    pub fn uploads(&self) -> Result<Vec<Upload>> {
        let sql = "SELECT upload FROM uploads ORDER BY rowid DESC";
        self.read(|database| {
            readable(database.prepare(sql)?.query_map([], |row| json(row, 0))?, "upload")
        })
    }

    /// The id of each upload that cannot be read, with as much of it as can.
    pub fn damaged_uploads(&self) -> Result<Vec<(String, Value)>> {
        let if_damaged = |row: &Row| {
            let remains = json::<Upload>(row, 1).is_err().then(|| json(row, 1).unwrap_or_default());
            Ok(Some(row.get(0)?).zip(remains))
        };
        self.read(|database| {
            let mut statement = database.prepare("SELECT id, upload FROM uploads")?;
            let rows = statement.query_map([], if_damaged)?;
            Ok(rows.filter_map(rusqlite::Result::transpose).collect::<rusqlite::Result<_>>()?)
        })
    }

    /// False if there is no such upload.
    pub fn delete_upload(&self, id: &str) -> Result<bool> {
        self.write(|database| Ok(database.execute("DELETE FROM uploads WHERE id = ?", [id])? > 0))
    }

    /// The ids of a source's searches.
    pub fn searches_of(&self, source: &str) -> Result<Vec<String>> {
        self.read(|database| searches_of(database, source))
    }
}

fn put(database: &Connection, upload: &Upload) -> Result<()> {
    let sql = "INSERT INTO uploads VALUES (?1, ?2) ON CONFLICT DO UPDATE SET upload = ?2";
    Ok(database.execute(sql, (&upload.info.id, encode(upload)?)).map(drop)?)
}

fn searches_of(database: &Connection, source: &str) -> Result<Vec<String>> {
    let mut statement = database.prepare("SELECT id FROM searches WHERE source = ?")?;
    Ok(statement.query_map([source], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
}
