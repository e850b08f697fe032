//! Features as they now stand, reviews included.

use geoloupe_core::{Feature, Properties};
use geoloupe_engine::{Error, Result};
use rusqlite::{Connection, OptionalExtension, Row};

use super::{Store, encode, json, readable};

impl Store {
    /// In the order of their ids, which does not depend on timing.
    pub fn features(&self, search: &str) -> Result<Vec<Feature>> {
        let mut features = self.read(|database| all(database, search))?;
        features.sort_by_cached_key(|feature| order_of(&feature.id));
        Ok(features)
    }

    /// As [`Self::features`], as a JSON array, without those that the query excludes. It spares the
    /// parsing of those that no one edited.
    pub fn features_json(&self, search: &str) -> Result<String> {
        let sql = "SELECT id, feature, is_edited OR NOT json_valid(feature) FROM features
            WHERE search = ?
            AND iif(instr(feature, 'excluded') AND json_valid(feature),
                feature ->> '$.properties.set_aside', NULL) IS NOT 'excluded'
            ORDER BY rowid";
        let checked = |row: &Row| {
            let text: String = row.get(1)?;
            if row.get(2)? {
                json::<Feature>(row, 1)?;
            }
            Ok((row.get::<_, String>(0)?, text))
        };
        let mut rows = self.read(|database| {
            readable(database.prepare(sql)?.query_map([search], checked)?, "feature")
        })?;
        rows.sort_by_cached_key(|(id, _)| order_of(id));
        Ok(format!("[{}]", rows.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(",")))
    }

    /// How many are stored, whether or not they can be read.
    pub fn count_features(&self, search: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM features WHERE search = ?";
        self.read(|database| {
            Ok(database.query_row(sql, [search], |row| row.get::<_, u32>(0))? as usize)
        })
    }

    /// The analyst's own versions of the features that a person has rejected.
    pub fn rejected_as_found(&self, search: &str) -> Result<Vec<Feature>> {
        let sql = "SELECT found FROM features
            WHERE search = ? AND found IS NOT NULL AND json_valid(feature)
            AND feature ->> '$.properties.review' = 'rejected'";
        self.read(|database| {
            readable(database.prepare(sql)?.query_map([search], |row| json(row, 0))?, "feature")
        })
    }

    /// Those that a person has touched.
    pub fn edited_features(&self, search: &str) -> Result<Vec<Feature>> {
        self.read(|database| edited(database, search))
    }

    /// Marks the finds that a follow-up took over as touched by a person, where they were before.
    pub fn take_over_edits(&self, parent: &str, search: &str) -> Result<()> {
        let sql = "UPDATE features SET is_edited = 1, found = earlier.found
            FROM (SELECT id, found FROM features WHERE search = ? AND is_edited) AS earlier
            WHERE features.search = ? AND features.id = earlier.id";
        self.write(|database| Ok(database.execute(sql, [parent, search]).map(drop)?))
    }

    /// Stores the finds under a search's threshold, in place of those of an earlier run.
    pub fn keep_aside(&self, search: &str, finds: &[Feature]) -> Result<()> {
        self.write(|database| {
            database.execute("DELETE FROM withdrawn WHERE search = ?", [search])?;
            finds.iter().try_for_each(|find| withdraw(database, search, find))
        })
    }

    /// Those that are under the threshold, or that ranking again has taken out of the result.
    pub fn withdrawn_features(&self, search: &str) -> Result<Vec<Feature>> {
        self.read(|database| withdrawn(database, search))
    }

    pub fn feature(&self, search: &str, id: &str) -> Result<Feature> {
        self.read(|database| find(database, search, id)?.ok_or_else(|| unknown(search, id)))
    }
}

/// OpenStreetMap's ids and a person's own are not all numbers, and come last.
fn order_of(id: &str) -> Vec<u32> {
    id.split('-').map(|part| part.parse().ok()).collect::<Option<_>>().unwrap_or(vec![u32::MAX])
}

pub(super) fn unknown(search: &str, id: &str) -> Error {
    Error::NotFound(format!("the search {search} has no feature {id}"))
}

fn select<T: serde::de::DeserializeOwned>(
    database: &Connection,
    sql: &str,
    search: &str,
) -> Result<Vec<T>> {
    readable(database.prepare(sql)?.query_map([search], |row| json(row, 0))?, "feature")
}

pub(super) fn all(database: &Connection, search: &str) -> Result<Vec<Feature>> {
    select(database, "SELECT feature FROM features WHERE search = ? ORDER BY rowid", search)
}

/// Quicker than [`all`], since outlines are most of a feature.
pub(super) fn properties(database: &Connection, search: &str) -> Result<Vec<Properties>> {
    let sql = "SELECT iif(json_valid(feature), ifnull(feature -> 'properties', ''), '')
        FROM features WHERE search = ?";
    select(database, sql, search)
}

pub(super) fn edited(database: &Connection, search: &str) -> Result<Vec<Feature>> {
    select(database, "SELECT feature FROM features WHERE search = ? AND is_edited", search)
}

pub(super) fn withdrawn(database: &Connection, search: &str) -> Result<Vec<Feature>> {
    select(database, "SELECT feature FROM withdrawn WHERE search = ?", search)
}

/// Keeps a find that is out of the result, so that it can come back.
pub(super) fn withdraw(database: &Connection, search: &str, find: &Feature) -> Result<()> {
    let mut statement = database.prepare_cached("REPLACE INTO withdrawn VALUES (?, ?, ?)")?;
    Ok(statement.execute((search, &find.id, encode(find)?)).map(drop)?)
}

pub(super) fn find(database: &Connection, search: &str, id: &str) -> Result<Option<Feature>> {
    let mut statement =
        database.prepare_cached("SELECT feature FROM features WHERE search = ? AND id = ?")?;
    Ok(statement.query_row([search, id], |row| json(row, 0)).optional()?)
}

/// Stores an analyst's feature. False if nothing changes, as when a person has touched it.
pub(super) fn put_found(database: &Connection, search: &str, feature: &Feature) -> Result<bool> {
    let sql = "INSERT INTO features VALUES (?1, ?2, ?3, 0, NULL)
        ON CONFLICT DO UPDATE SET feature = ?3 WHERE NOT is_edited AND feature != ?3";
    Ok(database.prepare_cached(sql)?.execute((search, &feature.id, encode(feature)?))? > 0)
}

/// Removes an analyst's feature. False if it is not there, or a person has touched it.
pub(super) fn retract(database: &Connection, search: &str, id: &str) -> Result<bool> {
    let sql = "DELETE FROM features WHERE search = ? AND id = ? AND NOT is_edited";
    Ok(database.prepare_cached(sql)?.execute([search, id])? > 0)
}
