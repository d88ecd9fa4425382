//! Reads a table of numbers from CSV, as spreadsheets and loggers save it.

use std::path::Path;

use csv::StringRecord;

use super::spreadsheet::{self, normalise_header, records};
use super::text::{self, UNDECODED};
use crate::{Error, Result};

/// The size limit of a file, in mebibytes.
const MAX_MIB: u64 = 64;
/// The size limit of a line, in kibibytes.
const MAX_LINE_KIB: usize = 64;
/// The number of lines, from the top, that are searched for the header.
const HEADER_SEARCH_LINES: usize = 50;
/// The most characters of a cell that an error quotes.
const MAX_QUOTED_CHARACTERS: usize = 40;

/// A column that a table must have. Its names are in lower case, with only letters and digits.
pub struct Column {
    /// The column's usual header.
    pub name: &'static str,
    /// Other headers that are accepted if none matches `name`.
    pub aliases: &'static [&'static str],
    /// The units that a header may state, each with the factor that converts it to the first unit
    /// of this list.
    pub units: &'static [(&'static str, f64)],
}

/// A CSV table whose columns are found by their headers, in any order and among any others.
pub struct Table {
    /// What errors call the file.
    name: String,
    /// The file's text from the header on.
    text: String,
    /// The number of lines above the header.
    lines_above: usize,
    separator: u8,
    header: StringRecord,
    columns: Vec<ColumnMatch>,
}

/// Where a wanted column was found.
struct ColumnMatch {
    name: &'static str,
    index: usize,
    /// The factor that converts from the header's unit, or `None` if it states no unit.
    factor: Option<f64>,
}

/// One row of a table's data.
pub struct Row<'a> {
    table: &'a Table,
    record: StringRecord,
}

impl Column {
    fn unit_factor(&self, unit: &str) -> Option<f64> {
        self.units.iter().find(|(known, _)| *known == unit).map(|(_, factor)| *factor)
    }

    /// Splits a header into its name and its unit, as in `x (cm)`, `x [cm]`, `x/cm` or `x_cm`.
    fn name_and_unit(&self, header: &str) -> (String, Option<String>) {
        let header = header.to_lowercase();
        let stated = header.split_once(['(', '[']).or(header
            .rsplit_once(['/', '_', ' '])
            .filter(|(_, unit)| self.unit_factor(unit).is_some()));
        match stated {
            Some((name, unit)) => {
                (normalise_header(name), Some(unit.trim_matches([')', ']', ' ', '"']).into()))
            }
            None => (normalise_header(&header), None),
        }
    }

    /// Returns the indices of the headers that match this column best. `chosen` is the header that
    /// the user has named for it.
    fn candidates(&self, header: &StringRecord, chosen: Option<&str>) -> Vec<usize> {
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..header.len()).filter(|index| fits(&header[*index])).collect()
        };
        let (name, aliases) = chosen
            .map_or((self.name.into(), self.aliases), |chosen| (normalise_header(chosen), &[]));
        // The whole header is tried first, then the header without its unit, and then the aliases.
        let tiers = [
            matching(&|cell| normalise_header(cell) == name),
            matching(&|cell| self.name_and_unit(cell).0 == name),
            matching(&|cell| aliases.contains(&self.name_and_unit(cell).0.as_str())),
        ];
        tiers.into_iter().find(|tier| !tier.is_empty()).unwrap_or_default()
    }

    fn find(&self, header: &StringRecord, chosen: Option<&str>) -> Result<ColumnMatch> {
        let name = self.name;
        let ask_for_column = |cause: String| {
            Error::input(cause)
                .hint(format!("its columns are: {}", spreadsheet::list_headers(header.iter())))
                .hint(format!("name the right one with --column {name}=HEADER"))
        };
        let index = match self.candidates(header, chosen)[..] {
            [index] => index,
            [] => {
                return Err(ask_for_column(format!(
                    "the header lacks `{}`",
                    chosen.unwrap_or(name)
                )));
            }
            [a, b, ..] if normalise_header(&header[a]) == normalise_header(&header[b]) => {
                let error = Error::input(format!("two columns are called `{}`", &header[a]));
                return Err(error.hint("rename one"));
            }
            [a, b, ..] => {
                return Err(ask_for_column(format!(
                    "both `{}` and `{}` may be `{name}`",
                    &header[a], &header[b]
                )));
            }
        };
        let factor = self.name_and_unit(&header[index]).1.map(|unit| {
            self.unit_factor(&unit).ok_or_else(|| {
                if unit.contains(UNDECODED) {
                    return Error::input("this line is not UTF-8")
                        .hint("save the file as \"CSV UTF-8\"");
                }
                let units: Vec<&str> = self.units.iter().map(|(unit, _)| *unit).collect();
                Error::input(format!("`{name}` can't be in `{unit:.40}`"))
                    .hint(format!("convert it to one of: {}", units.join(", ")))
            })
        });
        Ok(ColumnMatch { name, index, factor: factor.transpose()? })
    }
}

impl Table {
    /// Reads a table and finds the `wanted` columns. Each pair in `chosen` is a column's name and
    /// the header that the user has named for it.
    pub fn read(path: &Path, wanted: &[Column], chosen: &[(String, String)]) -> Result<Self> {
        let text = text::normalise_typography(&text::read_lossy(path, MAX_MIB)?);
        Self::parse(path.display().to_string(), &text, wanted, chosen)
    }

    fn parse(
        name: String,
        text: &str,
        wanted: &[Column],
        chosen: &[(String, String)],
    ) -> Result<Self> {
        if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_KIB << 10) {
            let error = Error::input(format!("the line is over the limit of {MAX_LINE_KIB} KiB"));
            return Err(error
                .with_subject(format!("{name}:{}", index + 1))
                .hint("is it the right file?"));
        }
        let names: Vec<&str> = wanted.iter().map(|column| column.name).collect();
        if let Some((unknown, _)) =
            chosen.iter().find(|(name, _)| !names.contains(&normalise_header(name).as_str()))
        {
            let error = Error::input(format!("--column can't choose `{unknown}`"));
            return Err(error.hint(format!("before the `=`, write one of: {}", names.join(", "))));
        }
        let chosen_for = |column: &Column| {
            chosen
                .iter()
                .rfind(|(name, _)| normalise_header(name) == column.name)
                .map(|(_, header)| header.as_str())
        };
        // The header is the line, split by any separator, that lacks the fewest wanted columns.
        let possible_headers =
            text.lines().take(HEADER_SEARCH_LINES).enumerate().flat_map(|(index, line)| {
                b",;\t|".map(|separator| {
                    (index, separator, records(line, separator).next().unwrap_or_default())
                })
            });
        let best = possible_headers.min_by_key(|(_, _, header)| {
            let lacking = wanted
                .iter()
                .filter(|column| column.candidates(header, chosen_for(column)).is_empty());
            (lacking.count(), header.len() < wanted.len())
        });
        let (lines_above, separator, header) = best.unwrap_or_default();
        let is_word =
            |cell: &str| !cell.is_empty() && cell.replace(',', ".").parse::<f64>().is_err();
        if header.iter().filter(|cell| is_word(cell)).count() < 2 {
            let error = Error::input("it has no header").with_subject(&name);
            return Err(error.hint(format!("begin it with the line: {}", names.join(","))));
        }
        let at_header_line =
            |error: Error| error.with_subject(format!("{name}:{}", lines_above + 1));
        let columns = wanted
            .iter()
            .map(|column| column.find(&header, chosen_for(column)).map_err(at_header_line));
        let columns = columns.collect::<Result<_>>()?;
        let text = text.split_inclusive('\n').skip(lines_above).collect();
        Ok(Self { name, text, lines_above, separator, header, columns })
    }

    /// Returns whether the header states this column's unit.
    pub fn has_unit(&self, column: &str) -> bool {
        self.columns.iter().any(|found| found.name == column && found.factor.is_some())
    }

    /// Returns the rows of data, skipping empty rows, comments, and any repeat of the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        let has_unclosed_quote = self.text.matches('"').count() % 2 == 1;
        let width = self.header.len();
        records(&self.text, self.separator).filter_map(move |record| {
            let row = Row { table: self, record };
            let is_header = self.columns.iter().all(|found| {
                normalise_header(row.text(found)) == normalise_header(&self.header[found.index])
            });
            // A lone cell that begins with a backtick is a Markdown fence, copied with the table.
            let is_comment = row.record.get(0).is_some_and(|first| {
                spreadsheet::is_comment(first)
                    || (first.starts_with(['#', '`']) && row.record.len() == 1)
            });
            if has_unclosed_quote && row.record.iter().any(|cell| cell.contains('\n')) {
                Some(Err(row.locate(spreadsheet::unclosed_quote_error())))
            } else if is_header || is_comment || row.record.iter().all(str::is_empty) {
                None
            } else if row.record.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause =
                    format!("it has {} cells, and the header has {width}", row.record.len());
                Some(Err(row
                    .error(cause)
                    .hint("put a value that holds the separator in quotes, and write 0.5 for 0,5")))
            } else {
                Some(Ok(row))
            }
        })
    }
}

impl Row<'_> {
    fn text(&self, column: &ColumnMatch) -> &str {
        self.record.get(column.index).unwrap_or_default().trim_matches('"')
    }

    /// Returns the number in `column`, converted to the column's first unit. Returns `None` for an
    /// empty cell, or for a placeholder such as `NaN` or `N/A`.
    pub fn number(&self, column: &str) -> Result<Option<f64>> {
        let Some(found) = self.table.columns.iter().find(|found| found.name == column) else {
            return Ok(None);
        };
        let text = self.text(found);
        if ["", "nan", "na", "n/a", "#n/a", "null", "none"]
            .iter()
            .any(|missing| text.eq_ignore_ascii_case(missing))
        {
            return Ok(None);
        }
        let number = text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        number.map(|number| Some(number * found.factor.unwrap_or(1.0))).ok_or_else(|| {
            let shown: String = text.chars().take(MAX_QUOTED_CHARACTERS).collect();
            self.error(format!("{column}: expected a number, found {shown:?}"))
                .hint("write a plain number, with no unit and no thousands separator")
        })
    }

    /// Creates an error that names the file and this row's line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.locate(Error::input(cause))
    }

    /// Puts the file and this row's line before an error's cause.
    fn locate(&self, error: Error) -> Error {
        let Table { name, text, lines_above, .. } = self.table;
        let line_ends = text[..spreadsheet::start_of(&self.record, text)].matches('\n').count();
        error.with_subject(format!("{name}:{}", lines_above + 1 + line_ends))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: [Column; 2] = [
        Column { name: "time", aliases: &["t", "stamp"], units: &[("s", 1.0), ("ms", 0.001)] },
        Column { name: "x", aliases: &[], units: &[("m", 1.0), ("cm", 0.01)] },
    ];

    fn read(text: &str) -> Result<Vec<[Option<f64>; 2]>> {
        read_with(text, &[])
    }

    fn read_with(text: &str, chosen: &[(String, String)]) -> Result<Vec<[Option<f64>; 2]>> {
        let table = Table::parse("t.csv".into(), text, &COLUMNS, chosen)?;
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
            "T [ms],x (cm)\n500,-200\n1000,\n",
            "time,time_ms,x\n0.5,7,-2\n1,8,\n",
            "stamp,time_ms,x/m\n7,500,-2\n8,1000,\n",
        ] {
            assert_eq!(read(text), Ok(vec![[Some(0.5), Some(-2.0)], [Some(1.0), None]]), "{text}");
        }
    }

    #[test]
    fn an_unknown_header_is_listed_and_can_be_chosen() {
        let text = "Zeit (ms);Ort\n500;-2\n";
        let message = read(text).unwrap_err().to_string();
        assert!(
            message.contains("`Zeit (ms)`, `Ort`\n  name the right one with --column time="),
            "{message}"
        );
        let chosen = [("time".into(), "zeit".into()), ("X".into(), "Ort".into())];
        assert_eq!(read_with(text, &chosen), Ok(vec![[Some(0.5), Some(-2.0)]]));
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
            ("t,stamp,x\n", "t.csv:1: both `t` and `stamp` may be `time`"),
            ("time,x (ft)\n", "t.csv:1: `x` can't be in `ft`"),
            ("title\ntime,x\n1,2\n\n\n1,2 cm\n", "t.csv:6: x: expected a number, found \"2 cm\""),
            ("time,x\n0,5,2\n", "t.csv:2: it has 3 cells, and the header has 2"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
