//! Searches and their events.

use std::time::Duration;

use geoloupe_core::{
    Event, Report, Status,
    api::{SearchInfo, SearchRequest},
};
use rusqlite::{Connection, OptionalExtension, Row};

use super::{Store, features, json};
use crate::error::{Error, Result};

const COLUMNS: &str = "id, title, created, source, bbox, report";

/// An event as it goes on the wire.
pub struct StoredEvent {
    pub number: u32,
    pub at: Duration,
    pub name: String,
    pub data: String,
}

fn info(row: &Row) -> rusqlite::Result<SearchInfo> {
    Ok(SearchInfo {
        id: row.get(0)?,
        title: row.get(1)?,
        created: row.get(2)?,
        source: row.get(3)?,
        bbox: json(row, 4)?,
        report: json(row, 5)?,
    })
}

fn unknown(id: &str) -> Error {
    Error::NotFound(format!(
        "there is no search {id}. GET /api/searches lists those that there are"
    ))
}

impl Store {
    pub fn add_search(&self, info: &SearchInfo, request: &SearchRequest) -> Result<()> {
        let SearchInfo { id, title, created, source, bbox, report } = info;
        let (bbox, report, request) = (
            serde_json::to_string(bbox)?,
            serde_json::to_string(report)?,
            serde_json::to_string(request)?,
        );
        let sql = format!(
            "INSERT INTO searches ({COLUMNS}, request, runner) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        );
        self.connection().execute(
            &sql,
            (id, title, created, source, bbox, report, request, &self.runners.own),
        )?;
        Ok(())
    }

    pub fn search(&self, id: &str) -> Result<SearchInfo> {
        search(&self.connection(), id)
    }

    /// Newest first.
    pub fn searches(&self) -> Result<Vec<SearchInfo>> {
        let connection = self.connection();
        let mut statement =
            connection.prepare(&format!("SELECT {COLUMNS} FROM searches ORDER BY rowid DESC"))?;
        Ok(statement.query_map([], info)?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn request(&self, id: &str) -> Result<SearchRequest> {
        self.connection()
            .query_row("SELECT request FROM searches WHERE id = ?", [id], |row| json(row, 0))
            .optional()?
            .ok_or_else(|| unknown(id))
    }

    pub fn set_request(&self, id: &str, request: &SearchRequest) -> Result<()> {
        let sql = "UPDATE searches SET request = ? WHERE id = ?";
        Ok(self.connection().execute(sql, [&serde_json::to_string(request)?, id]).map(drop)?)
    }

    /// Of a search that has ended.
    pub fn set_report(&self, id: &str, report: &Report) -> Result<SearchInfo> {
        let sql = "UPDATE searches SET report = ? WHERE id = ?";
        self.connection().execute(sql, [&serde_json::to_string(report)?, id])?;
        self.search(id)
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<SearchInfo> {
        self.connection().execute("UPDATE searches SET title = ? WHERE id = ?", [title, id])?;
        self.search(id)
    }

    pub fn delete_search(&self, id: &str) -> Result<()> {
        let count = self.connection().execute("DELETE FROM searches WHERE id = ?", [id])?;
        if count == 0 { Err(unknown(id)) } else { Ok(()) }
    }

    /// Appends an event, and applies it to the search and its features.
    pub fn record(&self, id: &str, at: Duration, event: &Event) -> Result<()> {
        self.write(|database| record(database, id, at, event))
    }

    /// Up to `limit` of the events after the one with this number.
    pub fn events(
        &self,
        id: &str,
        after: u32,
        limit: u32,
        with_features: bool,
    ) -> Result<Vec<StoredEvent>> {
        let sql = "SELECT number, milliseconds, name, data FROM events
            WHERE search = ? AND number > ? AND (? OR name NOT IN ('feature', 'retract'))
            ORDER BY number LIMIT ?";
        self.select_events(sql, (id, after, with_features, limit))
    }

    /// The `pass` and `done` events.
    pub fn milestones(&self, id: &str) -> Result<Vec<StoredEvent>> {
        self.select_events("SELECT number, milliseconds, name, data FROM events WHERE search = ? AND name IN ('pass', 'done') ORDER BY number", [id])
    }

    fn select_events(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
    ) -> Result<Vec<StoredEvent>> {
        let event = |row: &Row| {
            let at = Duration::from_millis(row.get::<_, i64>(1)? as u64);
            Ok(StoredEvent { number: row.get(0)?, at, name: row.get(2)?, data: row.get(3)? })
        };
        Ok(self
            .connection()
            .prepare_cached(sql)?
            .query_map(parameters, event)?
            .collect::<rusqlite::Result<_>>()?)
    }
}

pub(super) fn search(database: &Connection, id: &str) -> Result<SearchInfo> {
    let mut statement =
        database.prepare_cached(&format!("SELECT {COLUMNS} FROM searches WHERE id = ?"))?;
    statement.query_row([id], info).optional()?.ok_or_else(|| unknown(id))
}

pub(super) fn record(database: &Connection, id: &str, at: Duration, event: &Event) -> Result<()> {
    let update = |change: &dyn Fn(&mut Report)| -> Result<bool> {
        let mut report = search(database, id)?.report;
        change(&mut report);
        let sql = "UPDATE searches SET report = ?, runner = iif(?, runner, NULL) WHERE id = ?";
        Ok(database.execute(
            sql,
            (serde_json::to_string(&report)?, report.status == Status::Running, id),
        )? > 0)
    };
    let stands = match event {
        Event::Feature(feature) => features::put_found(database, id, feature)?,
        Event::Retract { id: feature } => features::retract(database, id, feature)?,
        Event::Pass { pass } => update(&|report| report.passes = *pass)?,
        Event::Warning { text } => update(&|report| report.warnings.push(text.clone()))?,
        Event::Usage { calls, tokens } => {
            update(&|report| (report.calls, report.tokens) = (*calls, *tokens))?
        }
        Event::Done(last) => update(&|report| report.clone_from(last))?,
        Event::Cell(cell) => update(&|report| report.cells = Some(cell.cells))?,
        Event::Resumed {} => update(&Report::reopen)?,
        Event::Queued {} | Event::Region(_) | Event::Text { .. } | Event::Download { .. } => true,
    };
    if stands { append(database, id, Some(at), event) } else { Ok(()) }
}

/// Without a time, it gets that of the event before it.
pub(super) fn append(
    database: &Connection,
    id: &str,
    at: Option<Duration>,
    event: &Event,
) -> Result<()> {
    let mut last = database.prepare_cached(
        "SELECT number, milliseconds FROM events WHERE search = ? ORDER BY number DESC LIMIT 1",
    )?;
    let (number, before): (i64, i64) =
        last.query_row([id], |row| row.try_into()).optional()?.unwrap_or_default();
    let (name, data) = event.to_wire()?;
    let milliseconds = at.map_or(before, |at| before.max(at.as_millis() as i64));
    database.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?)")?.execute((
        id,
        number + 1,
        milliseconds,
        name,
        data.to_string(),
    ))?;
    Ok(())
}
