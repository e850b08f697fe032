//! The flags that say where a result goes, and writing it there.

use std::{
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use geoloupe_core::GeometryKind;
use geoloupe_engine::{
    Error, Job, Result, earlier_as_searched,
    files::{Readers, check_output, check_output_folder, write_atomically},
    report::{self, Timeline},
};
use geoloupe_geodata::export::{Export, ExportError, Format, SHAPEFILE_PARTS, check_replaceable};
use geoloupe_search::Scope;

use super::{printable, to_stdout};

/// A GIS would go on using these with a new Shapefile of the same name, and show the wrong shapes.
const SHAPEFILE_INDEXES: [&str; 3] = ["qix", "sbn", "sbx"];

#[derive(Args)]
pub struct Outputs {
    /// [default: by the output's extension, else geojson]
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
    /// A point on each object, or its outline
    #[arg(long, default_value = "point", value_parser = geometry, value_name = "point|outline")]
    pub geometry: GeometryKind,
    /// Write the result here rather than to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a numbered image, a manifest and an HTML report into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = PossibleValuesParser::new(Format::ALL.map(Format::extension));
    names.map(|name| Format::with_extension(&name).unwrap_or_default())
}

fn geometry(text: &str) -> std::result::Result<GeometryKind, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use point or outline")
}

impl Outputs {
    /// Refuses, before any work is done, what could not be written. Gives the format to write.
    pub fn check(&self, inputs: &[&Path], scope: &Scope) -> Result<Format> {
        if let Some(path) = &self.output {
            check_output(path, inputs)?;
            check_replaceable(path)?;
        }
        let format = match (self.format, &self.output) {
            (None, Some(path)) => Format::of_name(path)?,
            (format, _) => format.unwrap_or_default(),
        };
        if self.output.is_none() && !format.is_text() && io::stdout().is_terminal() {
            return Err(Error::refused(format!(
                "{} is not a text format: give -o FILE",
                format.extension()
            )));
        }
        if format.needs_position() && !scope.source.grid().is_placed() {
            return Err(ExportError::NoPosition.into());
        }
        self.loose_files(format)
            .iter()
            .flatten()
            .try_for_each(|path| check_output(path, inputs))?;
        let absolute = |path: &Path| std::path::absolute(path).ok();
        if let Some((output, folder)) = self.output.as_deref().zip(self.report.as_deref())
            && report::FILES.iter().any(|name| absolute(&folder.join(name)) == absolute(output))
        {
            return Err(Error::refused(format!(
                "{} is a file of the report. Give -o another name",
                output.display()
            )));
        }
        let check = |folder| check_output_folder(folder, &report::FILES, inputs);
        self.report.as_deref().map_or(Ok(()), check).map(|()| format)
    }

    pub async fn write(
        &self,
        export: &Export,
        format: Format,
        job: &Job,
        timeline: &Timeline,
    ) -> Result<()> {
        match (&self.output, self.loose_files(format)) {
            (Some(main), Some(paths)) => {
                for (path, bytes) in paths.iter().zip(export.shapefile_parts()?) {
                    write_atomically(path, &bytes, Readers::Usual)?;
                }
                for extension in SHAPEFILE_INDEXES {
                    fs::remove_file(main.with_extension(extension)).ok();
                }
            }
            (Some(path), None) => {
                // A long search leaves time to add a layer.
                check_replaceable(path)?;
                write_atomically(path, &export.to_bytes(format)?, Readers::Usual)?;
            }
            (None, _) => to_stdout(&export.to_bytes(format)?)?,
        }
        for note in export.notes(format) {
            eprintln!("warning: {}", printable(&note));
        }
        let Some(folder) = &self.report else { return Ok(()) };
        let scope = &job.search.scope;
        let earlier = job
            .order
            .before
            .clone()
            .map(|before| earlier_as_searched(before, scope.source.as_ref(), &export.report))
            .transpose()?;
        for (name, bytes) in report::FILES
            .iter()
            .zip(report::files(export, scope, earlier.as_deref(), timeline).await?)
        {
            write_atomically(&folder.join(name), &bytes, Readers::Usual)?;
        }
        Ok(())
    }

    /// The files of a Shapefile whose name ends in `.shp`. Under any other name it is zipped.
    fn loose_files(&self, format: Format) -> Option<[PathBuf; 5]> {
        let path = self.output.as_ref().filter(|_| format == Format::Shp)?;
        let is_loose = path.extension()?.eq_ignore_ascii_case("shp");
        let named = |extension| {
            if extension == "shp" { path.clone() } else { path.with_extension(extension) }
        };
        is_loose.then(|| SHAPEFILE_PARTS.map(named))
    }
}
