//! Features as they now stand, reviews included.

use geoloupe_core::{Event, Feature, Finder, Properties, Status};
use rusqlite::{Connection, OptionalExtension};

use super::{Store, json, searches};
use crate::error::{Error, Result};

impl Store {
    /// In the order of their ids, which does not depend on timing.
    pub fn features(&self, search: &str) -> Result<Vec<Feature>> {
        Ok(serde_json::from_str(&self.features_json(search)?)?)
    }

    /// The same as a JSON array, without the cost of parsing them.
    pub fn features_json(&self, search: &str) -> Result<String> {
        let mut rows: Vec<(String, String)> = {
            let connection = self.connection();
            let mut statement = connection
                .prepare("SELECT id, feature FROM features WHERE search = ? ORDER BY rowid")?;
            statement.query_map([search], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?
        };
        // OpenStreetMap's and a person's own are not all numbers, and come last.
        let numbers = |id: &str| {
            id.split('-')
                .map(str::parse)
                .collect::<std::result::Result<Vec<u32>, _>>()
                .unwrap_or(vec![u32::MAX])
        };
        rows.sort_by_cached_key(|(id, _)| numbers(id));
        Ok(format!("[{}]", rows.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(",")))
    }

    pub fn feature(&self, search: &str, id: &str) -> Result<Feature> {
        feature(&self.connection(), search, id)
    }

    /// Changes all of these features, or none.
    pub fn edit<E>(
        &self,
        search: &str,
        edits: &[(String, E)],
        apply: impl Fn(&mut Feature, &E) -> Result<()>,
    ) -> Result<Vec<Feature>> {
        self.write(|database| {
            let is_running = is_running(database, search)?;
            let edit = |(id, edit): &(String, E)| {
                let mut feature = feature(database, search, id)?;
                apply(&mut feature, edit)?;
                put_edited(database, search, &feature, is_running).map(|()| feature)
            };
            edits.iter().map(edit).collect()
        })
    }

    pub fn add_feature(&self, search: &str, feature: &Feature) -> Result<()> {
        self.write(|database| put_edited(database, search, feature, is_running(database, search)?))
    }

    /// Puts these in place of all that no person has touched.
    pub fn replace_found(&self, search: &str, features: &[Feature]) -> Result<()> {
        self.write(|database| {
            database
                .execute("DELETE FROM features WHERE search = ? AND NOT is_edited", [search])?;
            features.iter().try_for_each(|feature| put_found(database, search, feature).map(drop))
        })
    }

    /// Only one that a person added. An analyst's is rejected instead, which can be undone.
    pub fn remove_feature(&self, search: &str, id: &str) -> Result<()> {
        self.write(|database| {
            if feature(database, search, id)?.properties.source != Finder::User {
                return Err(Error::Conflict(
                    "only a feature that you added can be deleted. Reject this one instead"
                        .to_owned(),
                ));
            }
            database.execute("DELETE FROM features WHERE search = ? AND id = ?", [search, id])?;
            if is_running(database, search)? {
                searches::append(database, search, None, &Event::Retract { id: id.to_owned() })?;
            }
            Ok(())
        })
    }
}

fn is_running(database: &Connection, search: &str) -> Result<bool> {
    Ok(searches::search(database, search)?.report.status == Status::Running)
}

fn feature(database: &Connection, search: &str, id: &str) -> Result<Feature> {
    let mut statement =
        database.prepare_cached("SELECT feature FROM features WHERE search = ? AND id = ?")?;
    let found = statement.query_row([search, id], |row| json(row, 0)).optional()?;
    found.ok_or_else(|| Error::NotFound(format!("the search {search} has no feature {id}")))
}

/// Listeners hear of an edit only while the search runs, since `done` is the last event.
fn put_edited(
    database: &Connection,
    search: &str,
    feature: &Feature,
    is_running: bool,
) -> Result<()> {
    let sql = "INSERT INTO features VALUES (?1, ?2, ?3, 1) ON CONFLICT DO UPDATE SET feature = ?3, is_edited = 1";
    database.prepare_cached(sql)?.execute((
        search,
        &feature.id,
        serde_json::to_string(feature)?,
    ))?;
    if is_running {
        searches::append(database, search, None, &Event::Feature(Box::new(feature.clone())))
    } else {
        Ok(())
    }
}

/// Those that a person has touched.
pub(super) fn edited(database: &Connection, search: &str) -> Result<Vec<Feature>> {
    let mut statement =
        database.prepare("SELECT feature FROM features WHERE search = ? AND is_edited")?;
    Ok(statement.query_map([search], |row| json(row, 0))?.collect::<rusqlite::Result<_>>()?)
}

/// Whether it is known is no change to a reviewed feature, and comes only at the end of a search.
fn add_standing(database: &Connection, search: &str, found: &Feature) -> Result<()> {
    let Properties { known, known_id, osm, osm_id, .. } = found.properties.clone();
    if known.or(osm).is_none() {
        return Ok(());
    }
    let stored = feature(database, search, &found.id)?;
    let properties = Properties { known, known_id, osm, osm_id, ..stored.properties.clone() };
    if properties == stored.properties {
        return Ok(());
    }
    put_edited(database, search, &Feature { properties, ..stored }, is_running(database, search)?)
}

/// False if nothing changes, as when a person has touched it.
pub(super) fn put_found(database: &Connection, search: &str, feature: &Feature) -> Result<bool> {
    let sql = "INSERT INTO features VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET feature = ?3 WHERE NOT is_edited AND feature != ?3";
    let text = serde_json::to_string(feature)?;
    let has_changed = database.prepare_cached(sql)?.execute((search, &feature.id, text))? > 0;
    if !has_changed {
        add_standing(database, search, feature)?;
    }
    Ok(has_changed)
}

/// The same.
pub(super) fn retract(database: &Connection, search: &str, id: &str) -> Result<bool> {
    Ok(database
        .prepare_cached("DELETE FROM features WHERE search = ? AND id = ? AND NOT is_edited")?
        .execute([search, id])?
        > 0)
}
