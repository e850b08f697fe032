//! A table of coordinates, as spreadsheets save it in any locale.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{AreaError, Naming, ReadOptions, Shape, VectorLayer, columns::Columns};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Titles and notes may stand above the header.
const MOST_ROWS_ABOVE: usize = 20;
const MOST_HEADINGS: usize = 200;

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, AreaError>> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    builder
        .from_reader(text.as_bytes())
        .into_records()
        .map(|row| row.map_err(AreaError::invalid("CSV")))
}

pub(super) fn read(
    text: &str,
    options: &ReadOptions,
    naming: &Naming,
) -> Result<VectorLayer, AreaError> {
    let tried = DELIMITERS
        .into_iter()
        .map(|delimiter| from_rows(rows(text, delimiter), "CSV", options, naming));
    tried
        .into_iter()
        .find(|layer| !matches!(layer, Err(AreaError::NoCoordinates)))
        .unwrap_or(Err(AreaError::NoCoordinates))
}

pub(super) fn headings(text: &str) -> Vec<String> {
    let tried = DELIMITERS
        .into_iter()
        .rev()
        .map(|delimiter| likely_headings(rows(text, delimiter).flatten()));
    tried.max_by_key(Vec::len).unwrap_or_default()
}

/// The fullest of the first rows that holds no number.
pub(super) fn likely_headings(rows: impl Iterator<Item = StringRecord>) -> Vec<String> {
    let is_heading = |cell: &String| {
        cell.len() < 100 && cell.parse::<f64>().is_err() && !cell.contains(char::is_control)
    };
    let filled = |row: StringRecord| -> Vec<String> {
        row.iter().filter(|cell| !cell.is_empty()).take(MOST_HEADINGS).map(str::to_owned).collect()
    };
    let mut rows: Vec<_> = rows
        .take(MOST_ROWS_ABOVE)
        .map(filled)
        .filter(|row| row.len() > 1 && row.iter().all(is_heading))
        .collect();
    rows.reverse();
    rows.into_iter().max_by_key(Vec::len).unwrap_or_default()
}

pub(super) fn from_rows(
    mut rows: impl Iterator<Item = Result<StringRecord, AreaError>>,
    format: &'static str,
    options: &ReadOptions,
    naming: &Naming,
) -> Result<VectorLayer, AreaError> {
    let header = |row: StringRecord| Some((Columns::named_in(&row, options)?, row));
    let found = rows.by_ref().take(MOST_ROWS_ABOVE).flatten().find_map(header);
    let (columns, header) = found.ok_or(AreaError::NoCoordinates)?;
    let id =
        naming.field(&header).and_then(|name| header.iter().position(|heading| heading == name));
    let mut shapes = Vec::new();
    for row in rows {
        let row = row?;
        let damaged = |cause: &str| {
            let line = row.position().map_or(0, csv::Position::line);
            AreaError::invalid(format)(format!("line {line} {cause}"))
        };
        let is_note = row.get(0).is_some_and(|first| first.starts_with('#')) && row.len() == 1;
        if row.iter().all(str::is_empty) || is_note || row == header {
            continue;
        }
        if format == "CSV" && row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(damaged(
                "has more cells than the header. Put quotes around a cell that holds the delimiter",
            ));
        }
        let id = id.and_then(|id| row.get(id)).map(str::to_owned);
        shapes.push(Shape {
            id,
            parts: columns.position_in(&row).map_err(damaged)?.into_iter().collect(),
        });
    }
    Ok((shapes, columns.crs))
}
