//! Searches: their requests and their reports.

use geoloupe_core::{
    Report, Status,
    api::{SearchInfo, SearchRequest},
};
use geoloupe_engine::{Error, Result, SearchSpec};
use rusqlite::{Connection, OptionalExtension, Row};

use super::{Store, encode, json, settings};

const COLUMNS: &str = "id, title, created, source, bbox, report,
    (SELECT ifnull(max(number), 0) FROM events WHERE search = searches.id)";

/// A search whose report is damaged is still listed, so that it can be seen, exported and deleted.
fn info(row: &Row) -> rusqlite::Result<SearchInfo> {
    let damaged = |_| Report {
        status: Status::Failed,
        summary: "Its stored report is damaged.".to_owned(),
        error: Some("the stored report of this search cannot be read. Run it again".to_owned()),
        ..Report::default()
    };
    Ok(SearchInfo {
        id: row.get(0)?,
        title: row.get(1)?,
        created: row.get(2)?,
        source: row.get(3)?,
        bbox: json(row, 4).unwrap_or_default(),
        report: json(row, 5).unwrap_or_else(damaged),
        revision: row.get(6)?,
    })
}

fn unknown(id: &str) -> Error {
    Error::NotFound(format!("there is no search {id}"))
}

impl Store {
    /// `image_position` tells later whether the image has been replaced.
    pub fn add_search(
        &self,
        info: &SearchInfo,
        request: &SearchRequest,
        spec: &SearchSpec,
        image_position: Option<&str>,
    ) -> Result<()> {
        let SearchInfo { id, title, created, source, bbox, report, .. } = info;
        let request = encode(request)?;
        let sql = "INSERT INTO searches (id, title, created, source, bbox, report, request, runner)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        let row = (
            id,
            title,
            created,
            source,
            encode(bbox)?,
            encode(report)?,
            request,
            &self.runners.this_runner,
        );
        self.write(|database| {
            database.execute(sql, row)?;
            settings::put(database, id, "settings", Some(&encode(spec)?))?;
            settings::put(database, id, "image_position", image_position)
        })
    }

    pub fn search(&self, id: &str) -> Result<SearchInfo> {
        self.read(|database| search(database, id))
    }

    /// Newest first.
    pub fn searches(&self) -> Result<Vec<SearchInfo>> {
        self.read(|database| {
            let sql = format!("SELECT {COLUMNS} FROM searches ORDER BY rowid DESC");
            Ok(database.prepare(&sql)?.query_map([], info)?.collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn request(&self, id: &str) -> Result<SearchRequest> {
        self.read(|database| request(database, id, "request"))
    }

    /// The request without its `area` and its `zones`, which may take megabytes.
    pub fn request_without_area(&self, id: &str) -> Result<SearchRequest> {
        self.read(|database| request(database, id, "json_remove(request, '$.area', '$.zones')"))
    }

    pub fn set_request(&self, id: &str, request: &SearchRequest) -> Result<()> {
        self.write(|database| set(database, id, "request", &encode(request)?))
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<SearchInfo> {
        self.write(|database| set(database, id, "title", title))?;
        self.search(id)
    }

    pub fn delete_search(&self, id: &str) -> Result<()> {
        let sql = "DELETE FROM searches WHERE id = ?";
        let count = self.write(|database| Ok(database.execute(sql, [id])?))?;
        if count == 0 { Err(unknown(id)) } else { Ok(()) }
    }

    /// The ids of the kept registers that some search is compared with.
    pub fn registers_in_use(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT request ->> 'register' AS register FROM searches
            WHERE json_valid(request) AND register IS NOT NULL";
        self.read(|database| {
            Ok(database
                .prepare(sql)?
                .query_map([], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?)
        })
    }
}

pub(super) fn search(database: &Connection, id: &str) -> Result<SearchInfo> {
    let mut statement =
        database.prepare_cached(&format!("SELECT {COLUMNS} FROM searches WHERE id = ?"))?;
    statement.query_row([id], info).optional()?.ok_or_else(|| unknown(id))
}

fn request(database: &Connection, id: &str, expression: &str) -> Result<SearchRequest> {
    let sql = format!("SELECT {expression} FROM searches WHERE id = ?");
    database.query_row(&sql, [id], |row| json(row, 0)).optional()?.ok_or_else(|| unknown(id))
}

pub(super) fn set(
    database: &Connection,
    id: &str,
    column: &'static str,
    value: &str,
) -> Result<()> {
    database.execute(&format!("UPDATE searches SET {column} = ? WHERE id = ?"), [value, id])?;
    Ok(())
}

/// A search that has ended no longer has a runner.
pub(super) fn set_report(database: &Connection, id: &str, report: &Report) -> Result<()> {
    let sql = "UPDATE searches SET report = ?, runner = iif(?, runner, NULL) WHERE id = ?";
    database.execute(sql, (encode(report)?, report.status == Status::Running, id))?;
    Ok(())
}
