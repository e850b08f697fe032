//! Searches, events, reviews and uploads, in SQLite. Several servers may share the folder.

mod features;
mod resuming;
mod runners;
mod searches;
mod uploads;

use std::{fs, path::Path, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use runners::Runners;
use rusqlite::{Connection, Row, Transaction, TransactionBehavior, types::Type};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Each takes the schema from one version to the next. Released ones never change.
const MIGRATIONS: [&str; 1] = [include_str!("001.sql")];

pub struct Store {
    connection: Mutex<Connection>,
    runners: Runners,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let unusable = |cause: String| {
            Error::refused(format!(
                "cannot use the data folder {}: {cause}. Choose another with --data-dir",
                folder.display()
            ))
        };
        fs::create_dir_all(folder).map_err(|error| unusable(error.to_string()))?;
        // One server at a time, since changing the journal mode does not wait for a lock.
        let opening = fs::File::create(folder.join("opening.lock"))
            .and_then(|file| file.lock().map(|()| file));
        let _opening = opening.map_err(|error| unusable(error.to_string()))?;
        let connection = connect(&folder.join("geoloupe.sqlite"))
            .map_err(|error| unusable(error.to_string()))?;
        let runners = Runners::join(folder).map_err(|error| unusable(error.to_string()))?;
        Ok(Self { connection: Mutex::new(connection), runners })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock()
    }

    /// All of it happens, or none.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    let version =
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    let pending = MIGRATIONS
        .get(version..)
        .ok_or_else(|| Error::refused(format!("a newer geoloupe wrote it (format {version})")))?;
    // In WAL mode a commit survives the process being killed, without waiting for the disk.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON",
    )?;
    let transaction = connection.transaction()?;
    if !pending.is_empty() {
        pending.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    }
    transaction.commit()?;
    Ok(connection)
}

/// A column that holds JSON.
fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
