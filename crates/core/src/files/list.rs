//! One column of names, from a plain list or from a table that a spreadsheet or a school's platform exports.

use std::collections::BTreeSet;
use std::path::Path;

use super::sheet::{self, SheetRow, word};
use super::text::UNDECODED;
use crate::{Error, Result};

/// The rows within which the header must stand.
const TITLE_ROWS: usize = 50;
/// Moodle writes the last two for a member of no group.
const EMPTY_CELLS: [&str; 4] = ["", "-", "no groups", "[no group]"];
const SPREADSHEET_ERRORS: [&str; 5] = ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!"];

/// Which column to take. Headers are in lower case, and have only their letters and digits.
pub struct Wanted<'a> {
    /// Headers that name the column for sure.
    pub headers: &'a [&'a str],
    /// Those that name it if none of those does. One of these may also be an item.
    pub second_best: &'a [&'a str],
    /// Those that name it only in a file with no other column.
    pub if_alone: &'a [&'a str],
    /// The user's choice: a header, or a number from 1.
    pub column: Option<&'a str>,
    pub sheet: Option<&'a str>,
}

pub struct List {
    pub items: Vec<String>,
    /// None for a file that has none.
    pub header: Option<String>,
    /// The lines that hold something and give no item: titles, comments, and rows with an empty cell.
    pub passed_over: Vec<usize>,
}

/// The header's index among the rows, if there is one, and the column.
type Choice = (Option<usize>, usize);

struct Sheet<'a> {
    path: &'a Path,
    rows: Vec<SheetRow>,
    wanted: &'a Wanted<'a>,
}

impl Wanted<'_> {
    fn is_sure(&self, cell: &str) -> bool {
        self.headers.contains(&word(cell).as_str())
    }

    fn is_header(&self, cell: &str) -> bool {
        self.is_sure(cell)
            || [self.second_best, self.if_alone].concat().contains(&word(cell).as_str())
    }
}

impl List {
    pub fn read(path: &Path, wanted: &Wanted<'_>) -> Result<Self> {
        // Some programs put the mark of a comment before their header.
        let is_comment = |row: &SheetRow| {
            sheet::is_comment(row.cell(0))
                && !row.cells[1..].iter().any(|cell| wanted.is_header(cell))
        };
        let (comments, rows): (Vec<_>, _) =
            sheet::read(path, wanted.sheet)?.into_iter().partition(is_comment);
        let sheet = Sheet { path, rows, wanted };
        let mut list = sheet.take(sheet.choose()?)?;
        list.passed_over.extend(comments.iter().map(|row| row.number));
        list.passed_over.sort_unstable();
        Ok(list)
    }
}

impl Sheet<'_> {
    fn mistake(&self, row: &SheetRow, cause: impl Into<String>) -> Error {
        Error::input(cause).about(format!("{}:{}", self.path.display(), row.number))
    }

    fn not_utf8(&self, row: &SheetRow) -> Error {
        self.mistake(row, "this line is not UTF-8").hint("save the file as \"CSV UTF-8\"")
    }

    fn follows_a_gap(&self, index: usize) -> bool {
        index > 0 && self.rows[index].number > self.rows[index - 1].number + 1
    }

    fn choose(&self) -> Result<Choice> {
        let filled: BTreeSet<usize> = self.rows.iter().flat_map(SheetRow::filled).collect();
        let number = self.wanted.column.and_then(|column| column.trim().parse::<usize>().ok());
        let split: Vec<&SheetRow> = self.rows.iter().filter(|row| row.cells.len() > 1).collect();
        // A plain list in which few names hold a comma is no table.
        let is_plain = split.len() * 2 < self.rows.len()
            && !split.iter().flat_map(|row| &row.cells).any(|cell| self.wanted.is_header(cell));
        match (number, self.wanted.column) {
            (Some(_), _) | (_, None)
                if is_plain
                    && let Some(row) = split.iter().find(|row| row.filled().count() > 1) =>
            {
                Err(self.too_wide(row, 1))
            }
            (Some(number), _) => self.choose_by_number(number, &filled),
            (None, Some(name)) => self.choose_by_name(name),
            (None, None) if filled.len() <= 1 => {
                self.choose_alone(filled.first().map_or(0, |column| *column))
            }
            (None, None) => self.choose_among_several(),
        }
    }

    /// A number is for a file with no header, so every row counts, unless the first is plainly one.
    fn choose_by_number(&self, number: usize, filled: &BTreeSet<usize>) -> Result<Choice> {
        let column = number.checked_sub(1).filter(|column| filled.contains(column));
        let column = column
            .ok_or_else(|| self.ask_for_column(format!("it has nothing in column {number}")))?;
        let first = &self.rows[0];
        let is_headed = first.filled().filter(|other| *other != column).any(|other| {
            self.wanted.is_header(first.cell(other)) || self.wanted.is_sure(first.cell(column))
        });
        Ok((is_headed.then_some(0), column))
    }

    fn choose_by_name(&self, name: &str) -> Result<Choice> {
        let is_named = |cell: &str| !word(cell).is_empty() && word(cell) == word(name);
        let is_single = |index: &usize| self.rows[*index].filled().count() == 1;
        // A title may be the same word.
        let (singles, others): (Vec<_>, Vec<_>) =
            (0..self.rows.len().min(TITLE_ROWS)).partition(is_single);
        let found = others
            .into_iter()
            .chain(singles)
            .find_map(|index| self.headed(index, is_named).transpose());
        found.unwrap_or_else(|| Err(self.ask_for_column(format!("it has no column `{name}`"))))
    }

    /// Below the first line, a header can't be told from an item, unless an empty line sets it off.
    fn choose_alone(&self, column: usize) -> Result<Choice> {
        let is_sure = |index: usize| self.wanted.is_sure(self.rows[index].cell(column));
        let mut headers = (0..self.rows.len().min(TITLE_ROWS)).filter(|index| {
            let is_set_off = *index == 0 || self.follows_a_gap(*index);
            is_sure(*index) || (is_set_off && self.wanted.is_header(self.rows[*index].cell(column)))
        });
        match headers.next() {
            // In a spreadsheet, the title above the header `Team` is often `Teams`.
            Some(0) => {
                Ok((headers.next().filter(|index| *index == 1 && is_sure(1)).or(Some(0)), column))
            }
            Some(index) if is_sure(index) && self.follows_a_gap(index) && index <= 3 => {
                Ok((Some(index), column))
            }
            Some(index) => {
                let (row, cell) = (&self.rows[index], self.rows[index].cell(column));
                Err(self
                    .mistake(row, format!("`{cell}` may be a name, or a header under a title"))
                    .hint(format!("give --column \"{cell}\" if it is the header, or --column {} to take every line", column + 1)))
            }
            None if (1..self.rows.len()).filter(|index| self.follows_a_gap(*index)).eq([1])
                && self.rows.len() > 2 =>
            {
                let error = self.mistake(&self.rows[0], "this line may be a name, or a title");
                Err(error.hint("take out the title, or else the empty line below it"))
            }
            None => Ok((None, column)),
        }
    }

    /// The rows of several cells that may begin a table, the widest first. Any other row is no wider
    /// than one above it, and follows that at once.
    fn table_starts(&self) -> Vec<usize> {
        let (width, mut widest) = (|index: usize| self.rows[index].filled().count(), 1);
        let starts = (0..self.rows.len().min(TITLE_ROWS)).filter(|index| {
            let is_wider = width(*index) > widest;
            widest = widest.max(width(*index));
            is_wider || (width(*index) > 1 && self.follows_a_gap(*index))
        });
        let mut starts: Vec<usize> = starts.collect();
        starts.sort_by_key(|index| std::cmp::Reverse(width(*index)));
        starts
    }

    fn choose_among_several(&self) -> Result<Choice> {
        let Wanted { headers, second_best, .. } = self.wanted;
        for (words, index) in [headers, second_best]
            .into_iter()
            .flat_map(|words| self.table_starts().into_iter().map(move |index| (words, index)))
        {
            // `Group:` is a label in a title.
            let is_wanted =
                |cell: &str| words.contains(&word(cell).as_str()) && !cell.ends_with(':');
            let Some(choice @ (_, column)) = self.headed(index, is_wanted)? else { continue };
            let (row, is_sure) = (&self.rows[index], words == headers);
            let mentions =
                |cell: &&String| cell.split([' ', '_']).any(|part| self.wanted.is_sure(part));
            return match row.cells.iter().find(mentions).filter(|_| !is_sure) {
                Some(rival) => Err(self.either(row.cell(column), rival)),
                None => Ok(choice),
            };
        }
        // The other columns may have no header. Any word but the plainest is then more likely a title.
        let plainest = self.wanted.headers.first().copied();
        let choice = self.headed(0, |cell| plainest == Some(&word(cell)))?;
        choice.ok_or_else(|| {
            self.ask_for_column(
                "there are several columns, and no header says which to take".into(),
            )
        })
    }

    /// The one cell of a row that `is_wanted`.
    fn headed(&self, index: usize, is_wanted: impl Fn(&str) -> bool) -> Result<Option<Choice>> {
        let row = &self.rows[index];
        match row.filled().filter(|column| is_wanted(row.cell(*column))).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [column] => Ok(Some((Some(index), column))),
            [a, b, ..] => Err(self.either(row.cell(a), row.cell(b))),
        }
    }

    fn either(&self, a: &str, b: &str) -> Error {
        self.ask_for_column(format!("both `{a}` and `{b}` may be the column"))
    }

    fn ask_for_column(&self, cause: String) -> Error {
        let widest = self
            .rows
            .iter()
            .take(TITLE_ROWS)
            .min_by_key(|row| std::cmp::Reverse(row.filled().count()));
        match widest {
            None => Error::input("it is empty").about(self.path.display()).hint("is it the right file?"),
            Some(row) if row.cells.concat().contains(UNDECODED) => self.not_utf8(row),
            Some(row) => self
                .mistake(row, cause)
                .hint(format!("its columns are: {}", sheet::listed(row.cells.iter().map(String::as_str))))
                .hint("give --column the header of the right one. With no header, --column 2 takes every row of the second"),
        }
    }

    fn too_wide(&self, row: &SheetRow, width: usize) -> Error {
        self.mistake(row, format!("it has {} cells, and should have {width}", row.cells.len()))
            .hint("put a name that holds a comma or a semicolon in quotes")
    }

    fn take(&self, (header, column): Choice) -> Result<List> {
        let (titles, rows) = self.rows.split_at(header.unwrap_or(0));
        let header = header.map(|index| &self.rows[index]);
        let mut list = List {
            items: Vec::new(),
            header: header.map(|row| row.cell(column).into()),
            passed_over: titles.iter().map(|row| row.number).collect(),
        };
        // Exports that were pasted one below the other repeat their header.
        for row in rows.iter().filter(|row| header.is_none_or(|header| header.cells != row.cells)) {
            let (cell, width) = (row.cell(column), header.map(|header| header.cells.len()));
            if let Some(width) = width.filter(|width| row.filled().any(|column| column >= *width)) {
                return Err(self.too_wide(row, width));
            } else if cell.contains(UNDECODED) {
                return Err(self.not_utf8(row));
            } else if cell.contains('\n') {
                let error = self.mistake(row, "this name runs over several lines");
                return Err(error.hint("look for a stray quote, or take the line break out"));
            } else if SPREADSHEET_ERRORS.contains(&cell) {
                let error = self.mistake(row, format!("`{cell}` is a spreadsheet's error"));
                return Err(error.hint("mend that cell's formula, or empty it"));
            }
            if EMPTY_CELLS.contains(&cell.to_lowercase().as_str()) {
                list.passed_over.push(row.number)
            } else {
                list.items.push(cell.into())
            }
        }
        Ok(list)
    }
}
