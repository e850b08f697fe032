//! A stored search as a file.

use std::{
    io::{Cursor, Write},
    sync::Arc,
};

use geoloupe_core::{Event, Filter, GeometryKind, Status, counted};
use geoloupe_engine::{
    Error, Result, blocking,
    names::file_stem,
    report::{self, Timeline},
};
use geoloupe_geodata::export::{Export, Format};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::Service;

/// A file for the user to save.
pub struct Download {
    /// Made of the search's title. It has only letters, digits, hyphens and dots.
    pub name: String,
    /// For a `Content-Type` header.
    pub media_type: &'static str,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl Service {
    /// The features that pass the filter and are not rejected. A running search needs `partial`.
    pub async fn export(
        self: Arc<Self>,
        id: String,
        format: Format,
        geometry: GeometryKind,
        filter: Filter,
        partial: bool,
    ) -> Result<Download> {
        blocking(move || {
            let (stem, export) = self.gather(&id, geometry, &filter, partial)?;
            let zipped = if format == Format::Shp { ".zip" } else { "" };
            let name = format!("{stem}.{}{zipped}", format.extension());
            Ok(Download { name, media_type: format.media_type(), bytes: export.to_bytes(format)? })
        })
        .await
    }

    /// A report on the features that [`Self::export`] would give: its three files zipped, or only its page.
    pub async fn report(
        &self,
        id: &str,
        geometry: GeometryKind,
        filter: &Filter,
        partial: bool,
        only_html: bool,
    ) -> Result<Download> {
        let (stem, export) = self.gather(id, geometry, filter, partial)?;
        let mut timeline = Timeline::default();
        for event in self.store.milestones(id)? {
            timeline.note(event.at, &Event::from_wire(&event.name, &event.data)?);
        }
        let scope = self.scope_of(id).await?;
        let earlier = match export.report.before {
            Some(_) => Some(self.earlier_source_of(id, scope.source.as_ref()).await?),
            None => None,
        };
        if only_html {
            let page = report::page(&export, &scope, earlier.as_deref(), &timeline).await?;
            return Ok(Download {
                name: format!("{stem}.html"),
                media_type: "text/html; charset=utf-8",
                bytes: page.into_bytes(),
            });
        }
        let files = report::files(&export, &scope, earlier.as_deref(), &timeline).await?;
        let bytes = blocking(|| zipped(files).map_err(Error::failed_to("zip the report"))).await?;
        Ok(Download { name: format!("{stem}.zip"), media_type: "application/zip", bytes })
    }

    /// Also gives the stem of the file's name.
    fn gather(
        &self,
        id: &str,
        geometry: GeometryKind,
        filter: &Filter,
        partial: bool,
    ) -> Result<(String, Export)> {
        let mut info = self.store.search(id)?;
        if info.report.status == Status::Running && !partial {
            return Err(Error::Conflict(
                "the search is still running. Wait for it, or add partial=true".to_owned(),
            ));
        }
        let features = self.store.features(id)?;
        let damaged = self.store.count_features(id)?.saturating_sub(features.len());
        if damaged > 0 && info.report.status != Status::Running {
            let count = counted(damaged, "stored feature");
            info.report.warnings.push(format!("Left out, since they are damaged: {count}."));
        }
        let stem = file_stem(&info.title).unwrap_or_else(|| "geoloupe".to_owned());
        Ok((stem, Export::new(info.report, features, filter, geometry)))
    }
}

fn zipped(files: [Vec<u8>; 3]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in report::FILES.iter().zip(files) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
