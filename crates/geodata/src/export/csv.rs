use geoloupe_core::GeometryKind;
use geozero::ToWkt;
use serde_json::Value;

use super::{
    Export, ExportError, Result,
    table::{self, Table},
};

/// Without it, Excel reads UTF-8 as a Windows code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) fn write(export: &Export) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
    let has_outlines = export.geometry == GeometryKind::Outline;
    let table = Table::of(export);
    let mut names: Vec<_> = table.columns.iter().map(|(name, _)| *name).collect();
    // Before the optional columns, so that it is always in the same place.
    let outline_at = table::COLUMNS.len()..table::COLUMNS.len();
    names.splice(outline_at.clone(), has_outlines.then_some("WKT"));
    writer.write_record(names).map_err(ExportError::failed_to("write CSV"))?;
    for feature in &export.features {
        let shape = has_outlines.then(|| {
            export.shape_of(feature).and_then(|shape| shape.to_wkt().ok()).unwrap_or_default()
        });
        let mut cells: Vec<_> = table.row(feature).iter().map(cell).collect();
        cells.splice(outline_at.clone(), shape);
        writer.write_record(cells).map_err(ExportError::failed_to("write CSV"))?;
    }
    writer.into_inner().map_err(ExportError::failed_to("write CSV"))
}

/// A spreadsheet would run text that starts like a formula. Numbers are left alone.
fn cell(value: &Value) -> String {
    let text = table::cell_text(value);
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if value.is_string() && is_formula { format!("'{text}") } else { text }
}
