//! The cells of a CSV file or of a spreadsheet, as text.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetVisible};
use csv::{ReaderBuilder, StringRecord};

use super::text;
use crate::{Error, Result};

const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 500;
const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const MAX_WORKBOOK_MIB: u64 = 16;

/// A row that isn't empty.
pub(super) struct SheetRow {
    /// Its line in a CSV file, or its row in a spreadsheet, from 1.
    pub number: usize,
    pub cells: Vec<String>,
}

impl SheetRow {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The columns in which it has something.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|column| !self.cells[*column].is_empty())
    }
}

/// `sheet` picks one of a workbook's.
pub(super) fn read(path: &Path, sheet: Option<&str>) -> Result<Vec<SheetRow>> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let refuse = |cause: &str, fix: &str| Err(Error::input(cause).about(path.display()).hint(fix));
    let mut rows = if WORKBOOKS.contains(&ending.as_str()) {
        let bytes = text::read_bytes(path, MAX_WORKBOOK_MIB)?;
        of_workbook(&bytes, sheet).map_err(|error| error.about(path.display()))?
    } else if ending == "numbers" {
        return refuse("this is a file of Apple's Numbers", "export it to Excel, or as CSV");
    } else if sheet.is_some() {
        return refuse("a text file has no sheets", "leave out --sheet");
    } else {
        let text = text::read_lossy(path, text::MAX_MIB)?;
        let (rows, is_open) = (of_text(&text), text.matches('"').count() % 2 == 1);
        if let Some(row) = rows.last().filter(|row| is_open && row.cells.concat().contains('\n')) {
            return Err(open_quote().about(format!("{}:{}", path.display(), row.number)));
        }
        rows
    };
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        *cell = text::plain(cell).trim().into();
    }
    rows.retain(|row| row.filled().next().is_some());
    if rows.len() > MAX_ROWS {
        return refuse(
            &format!("it is over the limit of {MAX_ROWS} lines"),
            "is it the right file?",
        );
    }
    Ok(rows)
}

/// `#1 Bots` is a name.
pub(super) fn is_comment(first_cell: &str) -> bool {
    first_cell.starts_with("# ")
}

/// The separator is the one that splits the most rows. A bar must split most, since names have one too.
fn of_text(text: &str) -> Vec<SheetRow> {
    let split = |separator: &u8| {
        let rows = records(text, *separator).filter(|row| !row.get(0).is_some_and(is_comment));
        let (split, whole): (Vec<_>, Vec<_>) = rows.partition(|row| row.len() > 1);
        if *separator == b'|' && split.len() <= whole.len() { None } else { Some(split.len()) }
    };
    let separator = b"|,;\t".iter().copied().max_by_key(split).unwrap_or(b',');
    let (mut number, mut counted) = (1, 0);
    let rows = records(text, separator).map(|record| {
        let start = start_of(&record, text);
        number += text[counted..start].matches('\n').count();
        counted = start;
        SheetRow { number, cells: record.iter().map(String::from).collect() }
    });
    // Excel can be told the separator in a line of its own.
    rows.filter(|row| row.number > 1 || !text.starts_with("sep=")).collect()
}

fn of_workbook(bytes: &[u8], wanted: Option<&str>) -> Result<Vec<SheetRow>> {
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
            None => {
                ("it has several sheets".into(), sheets.into_iter().map(|sheet| sheet.0).collect())
            }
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
        Some(SheetRow { number, cells: margin.chain(cells.iter().map(shown)).collect() })
    });
    Ok(rows.take(MAX_ROWS + 1).collect())
}

/// A workbook holds a date as a count of days, which no one would know again.
fn shown(cell: &Data) -> String {
    let Data::DateTime(date) = cell else { return cell.to_string() };
    let (year, month, day, ..) = date.to_ymd_hms_milli();
    format!("{year}-{month:02}-{day:02}")
}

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

/// The byte of `text` at which a record begins. The reader's own count is that of the first of the
/// empty lines before it.
pub(super) fn start_of(record: &StringRecord, text: &str) -> usize {
    let start = record.position().map_or(0, |position| position.byte() as usize);
    text.len() - text[text.floor_char_boundary(start)..].trim_start_matches('\n').len()
}

pub(super) fn open_quote() -> Error {
    Error::input("a quote opens here and never closes").hint("close it, or take it out")
}

/// A header's cells, for a message.
pub(super) fn listed<'a>(heads: impl Iterator<Item = &'a str>) -> String {
    let heads = heads.filter(|head| !head.is_empty()).take(40);
    let heads = heads.map(|head| format!("`{:.80}`", head.replace(char::is_control, " ")));
    heads.collect::<Vec<_>>().join(", ")
}

/// A header in lower case, with only its letters and digits.
pub(super) fn word(header: &str) -> String {
    header.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}
