//! Searches, events, reviews and uploads, in SQLite. Several servers may share the folder.

mod accepting;
mod events;
mod features;
mod resuming;
mod revision;
mod runners;
mod searches;
mod settings;
mod uploads;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use events::StoredEvent;
use geoloupe_engine::{Error, Result, blocking_in_place};
use parking_lot::Mutex;
pub use revision::Revision;
use runners::Runners;
use rusqlite::{Connection, Row, Transaction, TransactionBehavior, types::Type};
use serde::{Serialize, de::DeserializeOwned};
pub use uploads::Upload;

/// Each takes the schema from one version to the next. Released ones never change.
const MIGRATIONS: [&str; 2] = [include_str!("001.sql"), include_str!("002.sql")];
/// How long a change waits for another to end.
const LOCK_WAIT: Duration = Duration::from_secs(10);
const IDLE_READERS: usize = 8;

pub struct Store {
    path: PathBuf,
    writer: Mutex<Connection>,
    /// In WAL mode a reader never waits for a writer, as long as it has a connection of its own.
    readers: Mutex<Vec<Connection>>,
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
        let path = folder.join("geoloupe.sqlite");
        let writer =
            connect(&path).and_then(migrate).map_err(|error| unusable(error.to_string()))?;
        let runners = Runners::join(folder).map_err(|error| unusable(error.to_string()))?;
        Ok(Self { path, writer: Mutex::new(writer), readers: Mutex::default(), runners })
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let reader = idle.map_or_else(|| connect(&self.path), Ok)?;
        let result = query(&reader);
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        result
    }

    /// All of it happens, or none. While it waits for the lock, other requests are answered.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        blocking_in_place(|| {
            let locked = || Error::failed_to("use the database")("it is locked");
            let mut writer = self.writer.try_lock_for(2 * LOCK_WAIT).ok_or_else(locked)?;
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(LOCK_WAIT)?;
    Ok(connection)
}

fn migrate(mut connection: Connection) -> Result<Connection> {
    let version =
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    let pending = MIGRATIONS
        .get(version..)
        .ok_or_else(|| Error::refused(format!("a newer geoloupe wrote it (format {version})")))?;
    // In WAL mode a commit survives the process being killed, without waiting for the disk.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON",
    )?;
    // 32 MB, so that a review of thousands of features is written once.
    connection.pragma_update(None, "cache_size", -32_000)?;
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

/// A value as JSON for a column. Refuses one that would not read back, as an infinite number.
fn encode<T: Serialize + DeserializeOwned>(value: &T) -> Result<String> {
    let text = serde_json::to_string(value)?;
    match serde_json::from_str::<T>(&text) {
        Ok(_) => Ok(text),
        Err(_) => Err(Error::refused("that gives a number too large to store. Check its values")),
    }
}

/// Each row's value. A row that cannot be read is logged, and must not hide the others.
fn readable<T>(rows: impl Iterator<Item = rusqlite::Result<T>>, what: &str) -> Result<Vec<T>> {
    let read = |row| match row {
        Err(error @ rusqlite::Error::FromSqlConversionFailure(..)) => {
            tracing::warn!(%error, "a stored {what} is damaged, and is left out");
            None
        }
        row => Some(row),
    };
    Ok(rows.filter_map(read).collect::<rusqlite::Result<_>>()?)
}
