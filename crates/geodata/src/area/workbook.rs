//! A table of coordinates in an Excel workbook. Its sheets are its layers.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use csv::{Position, StringRecord};
use zip::ZipArchive;

use super::{AreaError, MAX_AREA_BYTES, MAX_RECORDS, Naming, ReadOptions, VectorLayer, table};

const FORMAT: &str = "as a workbook";
const MAX_UNZIPPED_BYTES: u64 = 12 * MAX_AREA_BYTES;
const MAX_COLUMNS: u32 = 500;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn is_one(bytes: &[u8]) -> bool {
    ZipArchive::new(Cursor::new(bytes))
        .is_ok_and(|archive| archive.index_for_name("xl/workbook.xml").is_some())
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>, AreaError> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(AreaError::invalid(FORMAT))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNZIPPED_BYTES.into()) {
        return Err(AreaError::TooLarge);
    }
    Xlsx::new(Cursor::new(bytes)).map_err(AreaError::invalid(FORMAT))
}

pub(super) fn read(
    bytes: &[u8],
    options: &ReadOptions,
    naming: &Naming,
) -> Result<Vec<VectorLayer>, AreaError> {
    let mut workbook = open(bytes)?;
    let sheets = workbook.sheet_names();
    let named = options.layers.choose("", &sheets);
    let (mut layers, mut used) = (Vec::new(), Vec::new());
    for sheet in if named.is_empty() { &sheets } else { &named } {
        let rows = rows(&mut workbook, sheet)?;
        let is_empty = rows.is_empty();
        match table::from_rows(rows.into_iter().map(Ok), FORMAT, options, naming) {
            Err(AreaError::NoCoordinates) if is_empty => {}
            Err(AreaError::NoCoordinates) => {
                naming.note(format!("has no coordinates on its sheet {sheet}, which was not used"));
            }
            layer => {
                layers.push(layer?);
                used.push(sheet.clone());
            }
        }
    }
    // Notes it if several sheets were joined unasked.
    naming.layers(&used);
    if layers.is_empty() { Err(AreaError::NoCoordinates) } else { Ok(layers) }
}

pub(super) fn headings(bytes: &[u8]) -> Vec<String> {
    let Ok(mut workbook) = open(bytes) else { return Vec::new() };
    let sheets = workbook.sheet_names();
    let of_sheets = sheets.iter().rev().filter_map(|sheet| rows(&mut workbook, sheet).ok());
    of_sheets
        .map(|rows| table::likely_headings(rows.into_iter()))
        .max_by_key(Vec::len)
        .unwrap_or_default()
}

/// Cell by cell, since a stray cell far out would make a sheet's whole range enormous.
fn rows(workbook: &mut Workbook, sheet: &str) -> Result<Vec<StringRecord>, AreaError> {
    let mut rows: Vec<StringRecord> = Vec::new();
    // A sheet that is only a chart has no cells.
    let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return Ok(rows) };
    while let Some(cell) = cells.next_cell().map_err(AreaError::invalid(FORMAT))? {
        let (row, column) = cell.get_position();
        let text = Data::from(cell.get_value().clone()).to_string();
        if text.trim().is_empty() || column >= MAX_COLUMNS {
            continue;
        }
        let line = u64::from(row) + 1;
        if rows.last().and_then(StringRecord::position).map(Position::line) != Some(line) {
            let mut fresh = StringRecord::new();
            fresh.set_position(Some(Position::new().set_line(line).clone()));
            rows.push(fresh);
        }
        if rows.len() > MAX_RECORDS + 100 {
            return Err(AreaError::TooManyRecords);
        }
        if let Some(last) = rows.last_mut() {
            (last.len()..column as usize).for_each(|_| last.push_field(""));
            last.push_field(text.trim());
        }
    }
    Ok(rows)
}
