//! Accepting thousands of features at once. That changes no total and no match, so SQLite can do it
//! without any feature being parsed here.

use std::collections::HashSet;

use geoloupe_engine::Result;
use rusqlite::Connection;

const ACCEPT: &str = "UPDATE features
    SET found = iif(is_edited, found, feature), is_edited = 1,
        feature = json_set(feature, '$.properties.review', 'accepted')
    WHERE search = ?1 AND id IN (SELECT value FROM json_each(?2))
      AND iif(json_valid(feature), feature ->> '$.properties.review' = 'pending'
              AND feature ->> '$.properties.set_aside' IS NOT 'excluded', 0)
    RETURNING id";

/// As `events::announce` does for one feature: a new event, in place of any earlier one.
const ANNOUNCE: &str = "INSERT INTO events
    SELECT ?1, ?3 + accepted.key + 1, ?4, 'feature', feature, features.id
    FROM json_each(?2) AS accepted CROSS JOIN features
    WHERE search = ?1 AND features.id = accepted.value";
const FORGET: &str = "DELETE FROM events INDEXED BY events_of_feature
    WHERE search = ?1 AND feature IN (SELECT value FROM json_each(?2)) AND number <= ?3";

/// Gives the ids of those that are not pending, not listed or damaged, which it leaves as they are.
pub(super) fn accept_pending(
    database: &Connection,
    search: &str,
    ids: &[String],
) -> Result<Vec<String>> {
    let accepted: Vec<String> = database
        .prepare(ACCEPT)?
        .query_map((search, serde_json::to_string(ids)?), |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    let listed = serde_json::to_string(&accepted)?;
    let (number, milliseconds) = super::events::last(database, search)?;
    database.execute(FORGET, (search, &listed, number))?;
    database.execute(ANNOUNCE, (search, &listed, number, milliseconds))?;
    let accepted: HashSet<_> = accepted.iter().collect();
    Ok(ids.iter().filter(|id| !accepted.contains(id)).cloned().collect())
}
