//! Searches that were interrupted: ending them, or opening them again.

use std::{collections::HashSet, time::Duration};

use geoloupe_core::{Event, Feature, Finder, Report, Status};
use geoloupe_engine::{Error, Result};
use rusqlite::Connection;

use super::{
    Store,
    events::{announce, record},
    features,
    searches::search,
};

impl Store {
    /// Of the searches whose server died, takes over those in cells and gives their ids. The
    /// others are ended, with what they had found.
    pub fn claim_abandoned(&self) -> Result<Vec<String>> {
        // Listeners ask twice a second, and must not wait for the lock to learn that there is none.
        if self.read(|database| self.abandoned(database))?.is_empty() {
            return Ok(Vec::new());
        }
        self.write(|database| {
            let mut claimed = Vec::new();
            for id in self.abandoned(database)? {
                if search(database, &id)?.report.cells.is_some() {
                    self.claim(database, &id)?;
                    claimed.push(id);
                } else {
                    cut_short(database, &id, "the server stopped before it ended")?;
                }
            }
            Ok(claimed)
        })
    }

    /// Sets an ended search running. Its `done` gives way, since that is always the last event.
    pub fn reopen(&self, id: &str) -> Result<()> {
        self.write(|database| {
            if search(database, id)?.report.status == Status::Running {
                return Err(Error::Conflict("that search is running already".to_owned()));
            }
            // It keeps its number, which a listener may hold.
            let sql = "UPDATE events SET name = 'resumed', data = '{}' WHERE search = ? AND name = 'done'";
            database.execute(sql, [id])?;
            self.claim(database, id)?;
            // Format 1 wrote no events for the reviews of an ended search.
            let tell = |feature: Feature| {
                announce(database, id, &feature.id.clone(), &Event::Feature(Box::new(feature)))
            };
            features::edited(database, id)?.into_iter().try_for_each(tell)
        })
    }

    pub fn cut_short(&self, id: &str, cause: &str) -> Result<()> {
        self.write(|database| cut_short(database, id, cause))
    }

    /// Withdraws what earlier runs of a search found, and this one, with these ids, did not. One
    /// that a person has touched stays, in place of the same object's new find.
    pub fn drop_leftovers(&self, id: &str, found: &HashSet<&str>) -> Result<()> {
        let all = self.features(id)?;
        let (new, old): (Vec<_>, Vec<_>) =
            all.iter().partition(|feature| found.contains(feature.id.as_str()));
        self.write(|database| {
            let retract = |feature: &Feature| {
                record(database, id, Duration::ZERO, &Event::Retract { id: feature.id.clone() })
            };
            let edited = features::edited(database, id)?;
            for leftover in
                old.into_iter().filter(|feature| feature.properties.source != Finder::User)
            {
                let twin = || new.iter().copied().find(|feature| feature.coincides_with(leftover));
                let stays = edited.iter().any(|feature| feature.id == leftover.id);
                if stays { twin() } else { Some(leftover) }.map(retract).transpose()?;
            }
            Ok(())
        })
    }

    fn abandoned(&self, database: &Connection) -> Result<Vec<String>> {
        let mut statement =
            database.prepare("SELECT id, runner FROM searches WHERE runner IS NOT NULL")?;
        let running: Vec<(String, String)> =
            statement.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
        let dead = running.into_iter().filter(|(_, runner)| !self.runners.is_alive(runner));
        Ok(dead.map(|(id, _)| id).collect())
    }

    fn claim(&self, database: &Connection, id: &str) -> Result<()> {
        record(database, id, Duration::ZERO, &Event::Resumed {})?;
        database.execute(
            "UPDATE searches SET runner = ? WHERE id = ?",
            [&self.runners.this_runner, id],
        )?;
        Ok(())
    }
}

fn cut_short(database: &Connection, id: &str, cause: &str) -> Result<()> {
    let earlier = search(database, id)?.report;
    let (status, summary) = if earlier.passes == 0 {
        (Status::Failed, "Could not look.")
    } else {
        let text = format!(
            "This search was cut short: {cause}. What it had found is kept; run it again for the rest."
        );
        record(database, id, Duration::ZERO, &Event::Warning { text })?;
        (Status::Partial, "Cut short.")
    };
    let error = Some(cause.to_owned());
    let summary = summary.to_owned();
    let report = Report { status, error, summary, ..search(database, id)?.report };
    record(database, id, Duration::ZERO, &Event::Done(Box::new(report)))
}
