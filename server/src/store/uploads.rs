//! What is known of each uploaded file.

use rusqlite::OptionalExtension;

use super::{Store, json};
use crate::{error::Result, library::Upload};

impl Store {
    pub fn put_upload(&self, upload: &Upload) -> Result<()> {
        let sql = "INSERT INTO uploads VALUES (?1, ?2) ON CONFLICT DO UPDATE SET upload = ?2";
        self.connection().execute(sql, (&upload.info.id, serde_json::to_string(upload)?))?;
        Ok(())
    }

    pub fn upload(&self, id: &str) -> Result<Option<Upload>> {
        Ok(self
            .connection()
            .query_row("SELECT upload FROM uploads WHERE id = ?", [id], |row| json(row, 0))
            .optional()?)
    }

    /// Newest first.
    pub fn uploads(&self) -> Result<Vec<Upload>> {
        let connection = self.connection();
        let mut statement = connection.prepare("SELECT upload FROM uploads ORDER BY rowid DESC")?;
        Ok(statement.query_map([], |row| json(row, 0))?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn delete_upload(&self, id: &str) -> Result<()> {
        self.connection().execute("DELETE FROM uploads WHERE id = ?", [id])?;
        Ok(())
    }

    pub fn is_searched(&self, source: &str) -> Result<bool> {
        Ok(self.connection().query_row(
            "SELECT EXISTS (SELECT 1 FROM searches WHERE source = ?)",
            [source],
            |row| row.get(0),
        )?)
    }
}
