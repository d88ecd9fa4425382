//! Reads one column of names from a plain list, or from a table that a spreadsheet or a learning
//! platform exports.
//!
//! The names are those of a contest's teams. The column is found by its header, which may have a
//! title above it.

use std::collections::BTreeSet;
use std::path::Path;

use super::spreadsheet::{self, SheetRow, normalise_header};
use super::text::UNDECODED;
use crate::{Error, Result};

/// The number of rows, from the top, that are searched for the header.
const HEADER_SEARCH_ROWS: usize = 50;
/// The cells that count as empty. Moodle writes the last two for a member of no group.
const EMPTY_CELLS: [&str; 4] = ["", "-", "no groups", "[no group]"];
const SPREADSHEET_ERRORS: [&str; 5] = ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!"];
/// The most rows of title above the header of a file with one column.
const MAX_TITLE_ROWS: usize = 3;

/// Which column to read. Headers are given in lower case, with only their letters and digits.
pub struct NameColumn<'a> {
    /// The headers that certainly name the column. The first is the most usual.
    pub headers: &'a [&'a str],
    /// The headers that name the column if none of `headers` is there. Such a word may also be one
    /// of the names.
    pub fallback_headers: &'a [&'a str],
    /// The headers that name the column only in a file with no other column.
    pub single_column_headers: &'a [&'a str],
    /// The user's own choice of column: a header, or a number from 1.
    pub column: Option<&'a str>,
    /// The user's choice of sheet, in a workbook with several.
    pub sheet: Option<&'a str>,
}

/// The names in one column of a file.
pub struct NameList {
    /// The names, in the file's order.
    pub items: Vec<String>,
    /// The column's header, or `None` if the file has none.
    pub header: Option<String>,
    /// The numbers of the lines that aren't blank but give no name: titles, comments, and rows
    /// whose cell is empty.
    pub skipped_lines: Vec<usize>,
}

/// Where the names are in a sheet.
struct ColumnChoice {
    /// The header's index among the rows, or `None` if there is no header.
    header: Option<usize>,
    column: usize,
}

/// Finds the wanted column among a sheet's rows.
struct ColumnFinder<'a> {
    path: &'a Path,
    rows: Vec<SheetRow>,
    name_column: &'a NameColumn<'a>,
}

impl NameColumn<'_> {
    fn is_exact_header(&self, cell: &str) -> bool {
        self.headers.contains(&normalise_header(cell).as_str())
    }

    fn is_header(&self, cell: &str) -> bool {
        self.is_exact_header(cell)
            || [self.fallback_headers, self.single_column_headers]
                .concat()
                .contains(&normalise_header(cell).as_str())
    }
}

impl NameList {
    /// Reads the wanted column of a text file or a workbook. It fails, and never guesses, if the
    /// column or its header is ambiguous.
    pub fn read(path: &Path, name_column: &NameColumn<'_>) -> Result<Self> {
        // Some programs start their header line with a comment mark.
        let is_comment = |row: &SheetRow| {
            spreadsheet::is_comment(row.cell(0))
                && !row.cells[1..].iter().any(|cell| name_column.is_header(cell))
        };
        let (comments, rows): (Vec<_>, _) =
            spreadsheet::read(path, name_column.sheet)?.into_iter().partition(is_comment);
        let finder = ColumnFinder { path, rows, name_column };
        let mut list = finder.collect_names(finder.choose()?)?;
        list.skipped_lines.extend(comments.iter().map(|row| row.number));
        list.skipped_lines.sort_unstable();
        Ok(list)
    }
}

impl ColumnFinder<'_> {
    fn error_at(&self, row: &SheetRow, cause: impl Into<String>) -> Error {
        Error::input(cause).with_subject(format!("{}:{}", self.path.display(), row.number))
    }

    fn not_utf8_error(&self, row: &SheetRow) -> Error {
        self.error_at(row, "this line is not UTF-8").hint("save the file as \"CSV UTF-8\"")
    }

    /// Returns whether there is an empty line just above the row at `index`.
    fn follows_a_gap(&self, index: usize) -> bool {
        index > 0 && self.rows[index].number > self.rows[index - 1].number + 1
    }

    fn choose(&self) -> Result<ColumnChoice> {
        let filled: BTreeSet<usize> = self.rows.iter().flat_map(SheetRow::filled_columns).collect();
        let number = self.name_column.column.and_then(|column| column.trim().parse::<usize>().ok());
        let multi_cell_rows: Vec<&SheetRow> =
            self.rows.iter().filter(|row| row.cells.len() > 1).collect();
        // If under half of the rows have several cells, and none of those is a header, the file is
        // a plain list in which some names hold a comma.
        let is_plain_list = multi_cell_rows.len() * 2 < self.rows.len()
            && !multi_cell_rows
                .iter()
                .flat_map(|row| &row.cells)
                .any(|cell| self.name_column.is_header(cell));
        match (number, self.name_column.column) {
            (Some(_), _) | (_, None)
                if is_plain_list
                    && let Some(row) =
                        multi_cell_rows.iter().find(|row| row.filled_columns().count() > 1) =>
            {
                let expected_width = 1;
                Err(self.too_wide_error(row, expected_width))
            }
            (Some(number), _) => self.choose_by_number(number, &filled),
            (None, Some(name)) => self.choose_by_name(name),
            (None, None) if filled.len() <= 1 => {
                self.choose_in_single_column(filled.first().map_or(0, |column| *column))
            }
            (None, None) => self.choose_among_several(),
        }
    }

    /// Chooses a column by its number from 1. Every row then counts as a name, unless the first is
    /// clearly a header.
    fn choose_by_number(&self, number: usize, filled: &BTreeSet<usize>) -> Result<ColumnChoice> {
        let column = number.checked_sub(1).filter(|column| filled.contains(column));
        let column = column
            .ok_or_else(|| self.ask_for_column(format!("it has nothing in column {number}")))?;
        let first = &self.rows[0];
        let has_header = first.filled_columns().filter(|other| *other != column).any(|other| {
            self.name_column.is_header(first.cell(other))
                || self.name_column.is_exact_header(first.cell(column))
        });
        Ok(ColumnChoice { header: has_header.then_some(0), column })
    }

    fn choose_by_name(&self, name: &str) -> Result<ColumnChoice> {
        let is_named = |cell: &str| {
            !normalise_header(cell).is_empty() && normalise_header(cell) == normalise_header(name)
        };
        let is_single = |index: &usize| self.rows[*index].filled_columns().count() == 1;
        // A row with one cell may be a title with the same word, so such rows are tried last.
        let (singles, others): (Vec<_>, Vec<_>) =
            (0..self.rows.len().min(HEADER_SEARCH_ROWS)).partition(is_single);
        let found = others
            .into_iter()
            .chain(singles)
            .find_map(|index| self.choose_in_row(index, is_named).transpose());
        found.unwrap_or_else(|| Err(self.ask_for_column(format!("it has no column `{name}`"))))
    }

    /// Looks for the header in a file with one column. Below the first line, a header can be told
    /// from a name only if an empty line sets it apart.
    fn choose_in_single_column(&self, column: usize) -> Result<ColumnChoice> {
        let is_exact_header =
            |index: usize| self.name_column.is_exact_header(self.rows[index].cell(column));
        let mut headers = (0..self.rows.len().min(HEADER_SEARCH_ROWS)).filter(|index| {
            let stands_apart = *index == 0 || self.follows_a_gap(*index);
            is_exact_header(*index)
                || (stands_apart && self.name_column.is_header(self.rows[*index].cell(column)))
        });
        match headers.next() {
            // In a spreadsheet, the title above the header `Team` is often `Teams`.
            Some(0) => {
                let second_row = headers.next().filter(|index| *index == 1 && is_exact_header(1));
                Ok(ColumnChoice { header: second_row.or(Some(0)), column })
            }
            Some(index)
                if is_exact_header(index)
                    && self.follows_a_gap(index)
                    && index <= MAX_TITLE_ROWS =>
            {
                Ok(ColumnChoice { header: Some(index), column })
            }
            Some(index) => {
                let row = &self.rows[index];
                let cell = self.rows[index].cell(column);
                let cause = format!("`{cell}` may be a name, or a header under a title");
                let fix = format!(
                    "give --column \"{cell}\" if it is the header, or --column {} to take every line",
                    column + 1
                );
                Err(self.error_at(row, cause).hint(fix))
            }
            // The only empty line is just below the first row, which may therefore be a title.
            None if (1..self.rows.len()).filter(|index| self.follows_a_gap(*index)).eq([1])
                && self.rows.len() > 2 =>
            {
                let error = self.error_at(&self.rows[0], "this line may be a name, or a title");
                Err(error.hint("take out the title, or else the empty line below it"))
            }
            None => Ok(ColumnChoice { header: None, column }),
        }
    }

    /// Returns the rows that may be a table's header, widest first. Such a row has several cells,
    /// and either is wider than every row above it or follows an empty line.
    fn table_starts(&self) -> Vec<usize> {
        let width = |index: usize| self.rows[index].filled_columns().count();
        let mut widest = 1;
        let starts = (0..self.rows.len().min(HEADER_SEARCH_ROWS)).filter(|index| {
            let is_wider = width(*index) > widest;
            widest = widest.max(width(*index));
            is_wider || (width(*index) > 1 && self.follows_a_gap(*index))
        });
        let mut starts: Vec<usize> = starts.collect();
        starts.sort_by_key(|index| std::cmp::Reverse(width(*index)));
        starts
    }

    fn choose_among_several(&self) -> Result<ColumnChoice> {
        let NameColumn { headers, fallback_headers, .. } = self.name_column;
        for (words, index) in [headers, fallback_headers]
            .into_iter()
            .flat_map(|words| self.table_starts().into_iter().map(move |index| (words, index)))
        {
            // A cell that ends with a colon, such as `Group:`, is a label in a title.
            let is_wanted = |cell: &str| {
                words.contains(&normalise_header(cell).as_str()) && !cell.ends_with(':')
            };
            let Some(choice) = self.choose_in_row(index, is_wanted)? else { continue };
            let row = &self.rows[index];
            let is_exact_match = words == headers;
            // A fallback such as `Name` is ambiguous beside a header such as `Team number`.
            let contains_exact_header = |cell: &&String| {
                cell.split([' ', '_']).any(|part| self.name_column.is_exact_header(part))
            };
            return match row.cells.iter().find(contains_exact_header).filter(|_| !is_exact_match) {
                Some(other) => Err(self.ambiguous_column_error(row.cell(choice.column), other)),
                None => Ok(choice),
            };
        }
        // The other columns may have no header. Only the most usual header is accepted then, since
        // any other word is more likely a title.
        let main_header = self.name_column.headers.first().copied();
        let choice = self.choose_in_row(0, |cell| main_header == Some(&normalise_header(cell)))?;
        choice.ok_or_else(|| {
            self.ask_for_column(
                "there are several columns, and no header says which to take".into(),
            )
        })
    }

    /// Chooses the one cell of the row at `index` that `is_wanted`. Fails if there are several.
    fn choose_in_row(
        &self,
        index: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<ColumnChoice>> {
        let row = &self.rows[index];
        match row.filled_columns().filter(|column| is_wanted(row.cell(*column))).collect::<Vec<_>>()
            [..]
        {
            [] => Ok(None),
            [column] => Ok(Some(ColumnChoice { header: Some(index), column })),
            [a, b, ..] => Err(self.ambiguous_column_error(row.cell(a), row.cell(b))),
        }
    }

    fn ambiguous_column_error(&self, a: &str, b: &str) -> Error {
        self.ask_for_column(format!("both `{a}` and `{b}` may be the column"))
    }

    fn ask_for_column(&self, cause: String) -> Error {
        let widest = self
            .rows
            .iter()
            .take(HEADER_SEARCH_ROWS)
            .min_by_key(|row| std::cmp::Reverse(row.filled_columns().count()));
        match widest {
            None => Error::input("it is empty")
                .with_subject(self.path.display())
                .hint("is it the right file?"),
            Some(row) if row.cells.concat().contains(UNDECODED) => self.not_utf8_error(row),
            Some(row) => self
                .error_at(row, cause)
                .hint(format!(
                    "its columns are: {}",
                    spreadsheet::list_headers(row.cells.iter().map(String::as_str))
                ))
                .hint(
                    "give --column the header of the right one. \
                     With no header, --column 2 takes every row of the second",
                ),
        }
    }

    fn too_wide_error(&self, row: &SheetRow, width: usize) -> Error {
        self.error_at(row, format!("it has {} cells, and should have {width}", row.cells.len()))
            .hint("put a name that holds a comma or a semicolon in quotes")
    }

    /// Collects the names below the header.
    fn collect_names(&self, ColumnChoice { header, column }: ColumnChoice) -> Result<NameList> {
        let (titles, rows) = self.rows.split_at(header.unwrap_or(0));
        let header = header.map(|index| &self.rows[index]);
        let mut list = NameList {
            items: Vec::new(),
            header: header.map(|row| row.cell(column).into()),
            skipped_lines: titles.iter().map(|row| row.number).collect(),
        };
        // Exports that were pasted one below the other repeat their header.
        for row in rows.iter().filter(|row| header.is_none_or(|header| header.cells != row.cells)) {
            let cell = row.cell(column);
            let width = header.map(|header| header.cells.len());
            if let Some(width) =
                width.filter(|width| row.filled_columns().any(|column| column >= *width))
            {
                return Err(self.too_wide_error(row, width));
            } else if cell.contains(UNDECODED) {
                return Err(self.not_utf8_error(row));
            } else if cell.contains('\n') {
                let error = self.error_at(row, "this name runs over several lines");
                return Err(error.hint("look for a stray quote, or take the line break out"));
            } else if SPREADSHEET_ERRORS.contains(&cell) {
                let error = self.error_at(row, format!("`{cell}` is a spreadsheet's error"));
                return Err(error.hint("mend that cell's formula, or empty it"));
            }
            if EMPTY_CELLS.contains(&cell.to_lowercase().as_str()) {
                list.skipped_lines.push(row.number)
            } else {
                list.items.push(cell.into())
            }
        }
        Ok(list)
    }
}
