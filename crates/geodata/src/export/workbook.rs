//! An Excel workbook, with a sheet each for the finds, the totals and the method.

use geoloupe_core::answer::Total;
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use serde_json::{Value, json};

use super::{Export, ExportError, Result, table::Table};

const TOTALS: [&str; 9] =
    ["zone", "category", "count", "area_m2", "kwp", "of", "share", "seen", "remark"];
const WIDEST_COLUMN_PX: u32 = 600;

pub(super) fn write(export: &Export) -> Result<Vec<u8>> {
    workbook(export).map_err(ExportError::failed_to("write the workbook"))
}

fn workbook(export: &Export) -> std::result::Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    let table = Table::of(export);
    let names: Vec<_> = table.columns.iter().map(|(name, _)| *name).collect();
    add_sheet(
        &mut book,
        "Finds",
        &names,
        export.features.iter().map(|feature| table.row(feature)),
    )?;
    let total = |total: &Total| {
        let mut members = json!(total);
        members["remark"] = json!(total.remark());
        TOTALS.iter().map(|name| members[name].take()).collect()
    };
    add_sheet(&mut book, "Totals", &TOTALS, export.report.totals.iter().map(total))?;
    let method = export.method().into_iter().map(|(name, text)| vec![name.into(), text.into()]);
    add_sheet(&mut book, "Method", &["item", "value"], method)?;
    book.save_to_buffer()
}

/// Text is written as a string, so none of it can be run as a formula.
fn add_sheet(
    book: &mut Workbook,
    name: &str,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<Value>>,
) -> std::result::Result<(), XlsxError> {
    let sheet = book.add_worksheet().set_name(name)?;
    sheet.write_row_with_format(0, 0, headings.iter().copied(), &Format::new().set_bold())?;
    let percentage = Format::new().set_num_format("0.0%");
    let wrapped = Format::new().set_text_wrap();
    for (values, row) in rows.zip(1..) {
        for ((value, heading), column) in values.into_iter().zip(headings).zip(0..) {
            match (value.as_str(), value.as_f64(), *heading) {
                (Some(text), _, "value") => {
                    sheet.write_string_with_format(row, column, text, &wrapped)?
                }
                (Some(text), ..) => sheet.write_string(row, column, text)?,
                (_, Some(share), "share" | "seen") => {
                    sheet.write_number_with_format(row, column, share, &percentage)?
                }
                (_, Some(number), _) => sheet.write_number(row, column, number)?,
                _ => continue,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?.set_autofit_max_width(WIDEST_COLUMN_PX).autofit();
    Ok(())
}
