//! Reads the cells of a CSV file or a workbook as text.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetVisible};
use csv::{ReaderBuilder, StringRecord};

use super::text;
use crate::{Error, Result};

const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 500;
const WORKBOOK_EXTENSIONS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const MAX_WORKBOOK_MIB: u64 = 16;
/// The most headers that an error lists.
const MAX_LISTED_HEADERS: usize = 40;

/// A row that isn't empty.
pub(super) struct SheetRow {
    /// The line in a CSV file, or the row in a workbook, from 1.
    pub number: usize,
    pub cells: Vec<String>,
}

impl SheetRow {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Returns the indices of the cells that aren't empty.
    pub fn filled_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|column| !self.cells[*column].is_empty())
    }
}

/// Reads the rows that aren't empty. `sheet` selects a sheet of a workbook by name.
pub(super) fn read(path: &Path, sheet: Option<&str>) -> Result<Vec<SheetRow>> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let refuse =
        |cause: &str, fix: &str| Err(Error::input(cause).with_subject(path.display()).hint(fix));
    let mut rows = if WORKBOOK_EXTENSIONS.contains(&extension.as_str()) {
        let bytes = text::read_bytes(path, MAX_WORKBOOK_MIB)?;
        workbook_rows(&bytes, sheet).map_err(|error| error.with_subject(path.display()))?
    } else if extension == "numbers" {
        return refuse("this is a file of Apple's Numbers", "export it to Excel, or as CSV");
    } else if sheet.is_some() {
        return refuse("a text file has no sheets", "leave out --sheet");
    } else {
        let text = text::read_lossy(path, text::MAX_MIB)?;
        let rows = csv_rows(&text);
        let has_unclosed_quote = text.matches('"').count() % 2 == 1;
        if let Some(row) =
            rows.last().filter(|row| has_unclosed_quote && row.cells.concat().contains('\n'))
        {
            return Err(unclosed_quote_error().with_subject(format!(
                "{}:{}",
                path.display(),
                row.number
            )));
        }
        rows
    };
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        *cell = text::normalise_typography(cell).trim().into();
    }
    rows.retain(|row| row.filled_columns().next().is_some());
    if rows.len() > MAX_ROWS {
        return refuse(
            &format!("it is over the limit of {MAX_ROWS} lines"),
            "is it the right file?",
        );
    }
    Ok(rows)
}

/// Returns whether a row is a comment. That needs a space after the `#`, since `#1 Bots` is a name.
pub(super) fn is_comment(first_cell: &str) -> bool {
    first_cell.starts_with("# ")
}

/// Splits text into rows and cells, by the separator that splits the most rows. A `|` must split
/// more than half of them, since names may contain one.
fn csv_rows(text: &str) -> Vec<SheetRow> {
    let count_split_rows = |separator: &u8| {
        let rows = records(text, *separator).filter(|row| !row.get(0).is_some_and(is_comment));
        let (split, whole): (Vec<_>, Vec<_>) = rows.partition(|row| row.len() > 1);
        if *separator == b'|' && split.len() <= whole.len() { None } else { Some(split.len()) }
    };
    let separator = b"|,;\t".iter().copied().max_by_key(count_split_rows).unwrap_or(b',');
    let mut number = 1;
    let mut counted_bytes = 0;
    let rows = records(text, separator).map(|record| {
        let start = start_of(&record, text);
        number += text[counted_bytes..start].matches('\n').count();
        counted_bytes = start;
        SheetRow { number, cells: record.iter().map(String::from).collect() }
    });
    // A first line such as `sep=;` only tells Excel the separator.
    rows.filter(|row| row.number > 1 || !text.starts_with("sep=")).collect()
}

fn workbook_rows(bytes: &[u8], wanted: Option<&str>) -> Result<Vec<SheetRow>> {
    let damaged = |error: calamine::Error| {
        Error::input(format!("it is no spreadsheet that can be read ({error})"))
            .hint("save it again with no password, as .xlsx, .ods or \"CSV UTF-8\"")
    };
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        let is_named = wanted.map(|name| name.trim().to_lowercase() == sheet.name.to_lowercase());
        if is_named.unwrap_or(sheet.visible == SheetVisible::Visible) {
            let range = book.worksheet_range(&sheet.name).map_err(damaged)?;
            sheets.extend(range.start().map(|start| (sheet.name, start, range)));
        }
    }
    let [(_, (top, left), range)] = &sheets[..] else {
        let (cause, names) = match wanted {
            Some(name) => {
                (format!("it has no sheet `{name}` with anything on it"), book.sheet_names())
            }
            None if sheets.is_empty() => return Ok(Vec::new()),
            None => (
                "it has several sheets".into(),
                sheets.into_iter().map(|(name, ..)| name).collect(),
            ),
        };
        return Err(Error::input(cause).hint(format!("give --sheet one of: {}", names.join(", "))));
    };
    if range.width() + *left as usize > MAX_COLUMNS {
        let error = Error::input(format!("it is over the limit of {MAX_COLUMNS} columns"));
        return Err(error.hint("delete those on the far right"));
    }
    let rows = range.rows().zip(*top as usize + 1..).filter_map(|(cells, number)| {
        cells.iter().find(|cell| **cell != Data::Empty)?;
        let margin = std::iter::repeat_n(String::new(), *left as usize);
        Some(SheetRow { number, cells: margin.chain(cells.iter().map(cell_text)).collect() })
    });
    Ok(rows.take(MAX_ROWS + 1).collect())
}

/// Returns a cell as text. A date is stored as a count of days, so it is formatted as `2024-01-31`.
fn cell_text(cell: &Data) -> String {
    let Data::DateTime(date) = cell else { return cell.to_string() };
    let (year, month, day, ..) = date.to_ymd_hms_milli();
    format!("{year}-{month:02}-{day:02}")
}

/// Parses CSV records of any length, and trims their cells.
pub(super) fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // Valid text in memory, in rows of any length, gives the reader nothing to fail on.
    reader.into_records().map_while(Result::ok)
}

/// Returns the byte offset in `text` at which a record begins. The CSV reader's own position is
/// that of the first empty line before the record.
pub(super) fn start_of(record: &StringRecord, text: &str) -> usize {
    let start = record.position().map_or(0, |position| position.byte() as usize);
    text.len() - text[text.floor_char_boundary(start)..].trim_start_matches('\n').len()
}

pub(super) fn unclosed_quote_error() -> Error {
    Error::input("a quote opens here and never closes").hint("close it, or take it out")
}

/// Formats a header row's cells for an error message.
pub(super) fn list_headers<'a>(headers: impl Iterator<Item = &'a str>) -> String {
    let headers = headers.filter(|header| !header.is_empty()).take(MAX_LISTED_HEADERS);
    let headers = headers.map(|header| format!("`{:.80}`", header.replace(char::is_control, " ")));
    headers.collect::<Vec<_>>().join(", ")
}

/// Returns a header in lower case, with only its letters and digits.
pub(super) fn normalise_header(header: &str) -> String {
    header.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}
