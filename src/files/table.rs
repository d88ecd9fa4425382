//! CSV as spreadsheets and loggers save it.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::lenient::plain_key;
use super::text;
use crate::world::{Error, Result};

const MAX_MIB: u64 = 64;
const MAX_LINE_KIB: usize = 64;
const MAX_LIST_LINES: usize = 10_000;
/// The lines within which the header must stand.
const TITLE_LINES: usize = 50;

/// Columns are found by their names, in any order and among any others.
pub(crate) struct Table {
    name: String,
    /// From the header on.
    text: String,
    lines_above: usize,
    separator: u8,
    columns: Vec<(&'static str, usize)>,
    width: usize,
}

pub(crate) struct Row<'a> {
    table: &'a Table,
    record: StringRecord,
}

impl Table {
    pub fn read(path: &Path, wanted: &[&'static str]) -> Result<Self> {
        Self::parse(path.display().to_string(), &text::read_plain(path, MAX_MIB)?, wanted)
    }

    /// The cells under the first of `headers` that the file has, or else its lines.
    pub fn read_list(path: &Path, headers: &[&'static str]) -> Result<Vec<String>> {
        let (name, text) = (path.display().to_string(), text::read(path)?);
        if text.lines().count() > MAX_LIST_LINES {
            let error = Error::input(format!("it is over the limit of {MAX_LIST_LINES} lines"));
            return Err(error.about(name).hint("is it the right file?"));
        }
        for header in headers {
            if let Ok(table) = Self::parse(name.clone(), &text, &[header]) {
                let cells = table.rows().map(|row| Ok(row?.text(header).to_owned()));
                return cells.filter(|cell| cell.as_deref() != Ok("")).collect();
            }
        }
        let cells = |line: &str| {
            let split = b",;\t".map(|separator| {
                records(line, separator)
                    .next()
                    .iter()
                    .flatten()
                    .filter(|cell| !cell.is_empty())
                    .map(String::from)
                    .collect::<Vec<_>>()
            });
            // A quoted cell is whole under its own separator alone.
            let is_quoted = line.trim_start().starts_with('"');
            split
                .into_iter()
                .max_by_key(|cells| {
                    (
                        if is_quoted { 0 } else { cells.len() },
                        std::cmp::Reverse(cells.concat().len()),
                    )
                })
                .unwrap_or_default()
        };
        let mut list = Vec::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.starts_with("# ")) {
            let cells = cells(line);
            if cells.len() > 1 {
                let error =
                    Error::input("there are several columns, and no header says which to take")
                        .about(format!("{name}:{number}"));
                return Err(error.hint(format!("head that column `{}`", headers[0])));
            }
            list.extend(cells);
        }
        Ok(list)
    }

    fn parse(name: String, text: &str, wanted: &[&'static str]) -> Result<Self> {
        if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_KIB << 10) {
            let error = Error::input(format!("the line is over the limit of {MAX_LINE_KIB} KiB"));
            return Err(error.about(format!("{name}:{}", index + 1)).hint("is it the right file?"));
        }
        let tries = text.lines().take(TITLE_LINES).enumerate().flat_map(|(index, line)| {
            b",;\t|".map(|separator| (index, separator, heads(line, separator)))
        });
        let lacking = |heads: &[String]| -> Vec<&str> {
            wanted.iter().copied().filter(|name| !heads.iter().any(|head| head == name)).collect()
        };
        let (lines_above, separator, heads) =
            tries.min_by_key(|(_, _, heads)| lacking(heads).len()).unwrap_or_default();
        let (lacking, header) = (lacking(&heads), wanted.join(","));
        let refuse =
            |cause: String| Error::input(cause).about(format!("{name}:{}", lines_above + 1));
        if lacking.len() == wanted.len() {
            return Err(Error::input("it has no header")
                .about(&name)
                .hint(format!("begin it with the line: {header}")));
        } else if !lacking.is_empty() {
            return Err(refuse(format!("the header lacks `{}`", lacking.join("`, `")))
                .hint(format!("it needs: {header}")));
        }
        let mut columns = Vec::new();
        for column in wanted {
            let mut places = heads.iter().enumerate().filter(|(_, head)| head == column);
            columns.extend(places.next().map(|(index, _)| (*column, index)));
            if places.next().is_some() {
                return Err(refuse(format!("two columns are called `{column}`")).hint("rename one"));
            }
        }
        let text = text.split_inclusive('\n').skip(lines_above).collect();
        Ok(Self { name, text, lines_above, separator, columns, width: heads.len() })
    }

    /// Leaves out empty rows, comments, and the header wherever it is repeated.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        let is_open = self.text.matches('"').count() % 2 == 1;
        records(&self.text, self.separator).filter_map(move |record| {
            let row = Row { table: self, record };
            let is_header = self.columns.iter().all(|(name, _)| head(row.text(name)) == *name);
            let is_comment = row.record.get(0).is_some_and(|first| {
                first.starts_with("# ") || (first.starts_with(['#', '`']) && row.record.len() == 1)
            });
            if is_open && row.record.iter().any(|cell| cell.contains('\n')) {
                Some(Err(row
                    .mistake("a quote opens here and never closes")
                    .hint("close it, or take it out")))
            } else if is_header || is_comment || row.record.iter().all(str::is_empty) {
                None
            } else if row.record.iter().skip(self.width).any(|cell| !cell.is_empty()) {
                let cause =
                    format!("it has {} cells, and the header has {}", row.record.len(), self.width);
                Some(Err(row
                    .mistake(cause)
                    .hint("put a value that holds the separator in quotes, and write 0.5 for 0,5")))
            } else {
                Some(Ok(row))
            }
        })
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // Valid text in memory, in rows of any length, gives the reader nothing to fail on.
    reader.into_records().map_while(Result::ok)
}

fn heads(line: &str, separator: u8) -> Vec<String> {
    records(line, separator).next().iter().flatten().map(head).collect()
}

/// NumPy puts `#` before a header.
fn head(cell: &str) -> String {
    plain_key(cell.trim_start_matches('#').trim_matches(['"', ' ']))
}

impl Row<'_> {
    pub fn text(&self, column: &str) -> &str {
        let index = self.table.columns.iter().find(|(name, _)| *name == column);
        index.and_then(|(_, index)| self.record.get(*index)).unwrap_or_default()
    }

    /// None for an empty cell, and for the words that programs write in one.
    pub fn number(&self, column: &str) -> Result<Option<f64>> {
        let text = self.text(column).trim_matches('"');
        if ["", "nan", "na", "n/a", "#n/a", "null", "none"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word))
        {
            return Ok(None);
        }
        let number = text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Some).ok_or_else(|| {
            let shown: String = text.chars().take(40).collect();
            self.mistake(format!("{column}: expected a number, found {shown:?}"))
                .hint("write a plain number, with no unit and no thousands separator")
        })
    }

    /// An error that names the file and this row's line.
    pub fn mistake(&self, cause: impl Into<String>) -> Error {
        // The reader's own count is that of the first of the empty lines before a row.
        let start = self.record.position().map_or(0, |position| position.byte() as usize);
        let (before, rest) = self.table.text.as_bytes().split_at(start.min(self.table.text.len()));
        let ends = before.iter().chain(rest.iter().take_while(|byte| **byte == b'\n'));
        let line = self.table.lines_above + 1 + ends.filter(|byte| **byte == b'\n').count();
        Error::input(cause).about(format!("{}:{line}", self.table.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<[Option<f64>; 2]>> {
        let table = Table::parse("t.csv".into(), text, &["time", "x"])?;
        table
            .rows()
            .map(|row| row.and_then(|row| Ok([row.number("time")?, row.number("x")?])))
            .collect()
    }

    #[test]
    fn tables_load_as_people_save_them() {
        for text in [
            "time,x\n0.5,-2\n1,\n",
            "My drive\n\nsep=;\n X ;Note;TIME\n-2;a, b;0,5\n;;\n;;1",
            "# time\tx\n5e-1\t-2\n# later\ntime\tx\n1\tNaN\n",
            "\"time\",\"x\",\n\"0,5\",\"-2\",\n1\n",
        ] {
            assert_eq!(read(text), Ok(vec![[Some(0.5), Some(-2.0)], [Some(1.0), None]]), "{text}");
        }
    }

    #[test]
    fn a_list_has_a_limit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows = |count: usize| {
            std::fs::write(&file, format!("team\n{}", "a\n".repeat(count))).unwrap();
            Table::read_list(file.path(), &["team"]).map(|list| list.len())
        };
        assert_eq!(rows(9_999), Ok(9_999));
        assert!(rows(10_000).unwrap_err().to_string().contains("limit of 10000 lines"));
    }

    #[test]
    fn a_mistake_gets_its_line() {
        for (text, expected) in [
            ("title\ntime,y\n", "t.csv:2: the header lacks `x`"),
            ("time,x,note\n1,2,\"bump\n2,3,\n3,4,\n", "t.csv:2: a quote opens here"),
            ("time,x\n#DIV/0!,2\n", "t.csv:2: time: expected a number"),
            ("1,2\n", "t.csv: it has no header"),
            (&format!("time,x\n{}", ",".repeat(70_000)), "t.csv:2: the line is over the limit"),
            ("time,x,X\n", "t.csv:1: two columns are called `x`"),
            ("title\ntime,x\n1,2\n\n\n1,2 cm\n", "t.csv:6: x: expected a number, found \"2 cm\""),
            ("time,x\n0,5,2\n", "t.csv:2: it has 3 cells, and the header has 2"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
