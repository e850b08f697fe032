//! A search's events. Storing one also applies it to the search and its features.

use std::time::Duration;

use geoloupe_core::{Event, Report, SetAside};
use geoloupe_engine::Result;
use rusqlite::{Connection, OptionalExtension, Row};

use super::{Store, features, searches};

/// An event as it goes on the wire.
pub struct StoredEvent {
    /// Its id within its search, from 1.
    pub number: u32,
    /// How long after the search's start it came.
    pub at: Duration,
    /// Its kind, such as `feature`.
    pub name: String,
    /// Its data, as JSON.
    pub data: String,
}

impl Store {
    /// Appends an analyst's event, and applies it to the search and its features.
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
        let condition =
            "number > ? AND (? OR name NOT IN ('feature', 'retract')) ORDER BY number LIMIT ?";
        self.read(|database| select(database, condition, (id, after, with_features, limit)))
    }

    /// The `pass` and `done` events.
    pub fn milestones(&self, id: &str) -> Result<Vec<StoredEvent>> {
        self.read(|database| select(database, "name IN ('pass', 'done') ORDER BY number", [id]))
    }
}

/// The first parameter is the search's id.
fn select(
    database: &Connection,
    condition: &'static str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<StoredEvent>> {
    let event = |row: &Row| {
        let at = Duration::from_millis(row.get::<_, i64>(1)? as u64);
        Ok(StoredEvent { number: row.get(0)?, at, name: row.get(2)?, data: row.get(3)? })
    };
    let sql = format!(
        "SELECT number, milliseconds, name, data FROM events WHERE search = ? AND {condition}"
    );
    let mut statement = database.prepare_cached(&sql)?;
    Ok(statement.query_map(parameters, event)?.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn record(database: &Connection, id: &str, at: Duration, event: &Event) -> Result<()> {
    let update = |change: &dyn Fn(&mut Report)| {
        let mut report = searches::search(database, id)?.report;
        change(&mut report);
        searches::set_report(database, id, &report).map(|()| true)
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
    if stands { append(database, id, at, event, None).map(drop) } else { Ok(()) }
}

/// Tells listeners of a change to a feature. This event replaces any earlier one of its kind.
pub(super) fn announce(
    database: &Connection,
    id: &str,
    feature: &str,
    event: &Event,
) -> Result<()> {
    let number = append(database, id, Duration::ZERO, event, Some(feature))?;
    let sql = "DELETE FROM events INDEXED BY events_of_feature
        WHERE search = ? AND feature = ? AND number < ?";
    Ok(database.prepare_cached(sql)?.execute((id, feature, number)).map(drop)?)
}

/// Ends a search's events with this report, in place of any earlier `done`.
pub(super) fn conclude(
    database: &Connection,
    id: &str,
    at: Duration,
    report: &Report,
) -> Result<()> {
    searches::set_report(database, id, report)?;
    let number = append(database, id, at, &Event::Done(Box::new(report.clone())), None)?;
    let sql = "DELETE FROM events INDEXED BY last_events
        WHERE search = ? AND name = 'done' AND number < ?";
    Ok(database.execute(sql, (id, number)).map(drop)?)
}

/// Changes the stored `region` and `cell` events in place.
pub(super) fn rewrite_looks(
    database: &Connection,
    id: &str,
    change: impl Fn(&mut Event),
) -> Result<()> {
    for stored in select(database, "name IN ('region', 'cell')", [id])? {
        let Ok(mut event) = Event::from_wire(&stored.name, &stored.data) else { continue };
        change(&mut event);
        let sql = "UPDATE events SET data = ? WHERE search = ? AND number = ?";
        database.prepare_cached(sql)?.execute((
            event.to_wire()?.1.to_string(),
            id,
            stored.number,
        ))?;
    }
    Ok(())
}

/// The number and the time of a search's last event, or zeros.
pub(super) fn last(database: &Connection, id: &str) -> Result<(i64, i64)> {
    let mut statement = database.prepare_cached(
        "SELECT number, milliseconds FROM events WHERE search = ? ORDER BY number DESC LIMIT 1",
    )?;
    Ok(statement.query_row([id], |row| row.try_into()).optional()?.unwrap_or_default())
}

/// Gives the event's number. Its time is never before that of the last event.
fn append(
    database: &Connection,
    id: &str,
    at: Duration,
    event: &Event,
    feature: Option<&str>,
) -> Result<i64> {
    let (number, before) = last(database, id)?;
    let (name, data) = match event {
        // It stays in the store, since a review may bring it back.
        Event::Feature(find) if find.properties.set_aside == Some(SetAside::Excluded) => {
            Event::Retract { id: find.id.clone() }.to_wire()?
        }
        _ => event.to_wire()?,
    };
    let row = (id, number + 1, before.max(at.as_millis() as i64), name, data.to_string(), feature);
    database.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
    Ok(number + 1)
}
