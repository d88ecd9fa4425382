//! A bitmap after its colours were read: one letter a pixel.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

pub(super) const FREE: u8 = b'.';
/// A map's obstacle, or a robot's body.
pub(super) const SOLID: u8 = b'#';
pub(super) const ZONES: [u8; 3] = *b"crb";
pub(super) const ZONE_NAMES: [&str; 3] =
    ["the central zone", "red's reload zone", "blue's reload zone"];
/// By unit.
pub(super) const SPAWNS: [u8; 6] = *b"IHSihs";
pub(super) const ARMOUR: u8 = b'a';
pub(super) const MARK: u8 = b'm';

pub(super) const MAX_PIXELS: usize = 25_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    /// From the top row, as in a picture.
    pub cells: Vec<u8>,
}

impl Grid {
    pub fn at(&self, [column, row]: [usize; 2]) -> u8 {
        self.cells[row * self.width + column]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.chunks_exact(self.width)
    }

    /// The pixels that have this letter.
    pub fn find(&self, letter: u8) -> impl Iterator<Item = [usize; 2]> {
        let found = self.cells.iter().enumerate().filter(move |(_, cell)| **cell == letter);
        found.map(|(index, _)| [index % self.width, index / self.width])
    }

    /// Rows with `/` between them. A letter may follow its count, and a row its count and `*`.
    pub fn to_text(&self) -> String {
        let (rows, mut text) = (self.rows().collect::<Vec<_>>(), String::new());
        for alike in rows.chunk_by(|a, b| a == b) {
            let _ = write!(text, "/{}*", alike.len());
            for run in alike[0].chunk_by(|a, b| a == b) {
                let _ = write!(text, "{}{}", run.len(), char::from(run[0]));
            }
        }
        text.split_off(1)
    }

    pub fn from_text(text: &str, letters: &[u8]) -> Option<Self> {
        let mut grid = Self { width: 0, height: 0, cells: Vec::new() };
        for row in text.split('/').map(str::trim) {
            let (times, runs) = row.split_once('*').unwrap_or(("1", row));
            let (times, start) =
                (times.parse::<usize>().ok().filter(|times| *times > 0)?, grid.cells.len());
            for run in runs.split_inclusive(|letter: char| !letter.is_ascii_digit()) {
                let letter = run.bytes().last().filter(|letter| letters.contains(letter))?;
                let count = if run.len() == 1 { 1 } else { run[..run.len() - 1].parse().ok()? };
                let length =
                    grid.cells.len().checked_add(count).filter(|length| *length <= MAX_PIXELS)?;
                grid.cells.resize(length, letter);
            }
            let width = grid.cells.len() - start;
            let fits = width.checked_mul(times)? <= MAX_PIXELS - start;
            (fits && width > 0 && [0, width].contains(&grid.width)).then_some(())?;
            (1..times).for_each(|_| grid.cells.extend_from_within(start..start + width));
            (grid.width, grid.height) = (width, grid.height + times);
        }
        Some(grid)
    }

    /// Each pixel takes what lies at its centre. In a smaller one any obstacle under it wins, so that no thin wall is lost.
    pub fn scaled(&self, width: usize, height: usize) -> Self {
        let under = |index: usize, old: usize, new: usize| {
            let middle = (2 * index + 1) * old / (2 * new);
            (
                middle,
                if old <= new {
                    middle..middle + 1
                } else {
                    index * old / new..((index + 1) * old).div_ceil(new)
                },
            )
        };
        let columns: Vec<_> = (0..width).map(|column| under(column, self.width, width)).collect();
        let mut cells = Vec::with_capacity(width * height);
        for row in 0..height {
            let (middle_row, rows) = under(row, self.height, height);
            if row > 0 && under(row - 1, self.height, height).1 == rows {
                cells.extend_from_within(cells.len() - width..);
                continue;
            }
            cells.extend(columns.iter().map(|(middle, columns)| {
                let is_solid = rows
                    .clone()
                    .any(|row| self.cells[row * self.width..][columns.clone()].contains(&SOLID));
                if is_solid { SOLID } else { self.at([*middle, middle_row]) }
            }));
        }
        Self { width, height, cells }
    }

    /// The columns and rows of boxes that together cover the pixels with this letter.
    pub fn boxes(&self, letter: u8) -> Vec<[Range<usize>; 2]> {
        let (mut boxes, mut open) = (Vec::<[Range<usize>; 2]>::new(), BTreeMap::new());
        let mut row = 0;
        for alike in self.rows().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let (above, mut start) = (std::mem::take(&mut open), 0);
            for run in alike[0].chunk_by(|a, b| a == b) {
                let span = (start, start + run.len());
                start = span.1;
                if run[0] == letter {
                    let index = above.get(&span).copied().unwrap_or_else(|| {
                        boxes.push([span.0..span.1, row..row]);
                        boxes.len() - 1
                    });
                    boxes[index][1].end += alike.len();
                    open.insert(span, index);
                }
            }
            row += alike.len();
        }
        boxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(text: &str) -> Option<Grid> {
        Grid::from_text(text, b".#c")
    }

    #[test]
    fn text_comes_back_and_nonsense_is_refused() {
        assert_eq!(grid("..#/..#/3c").unwrap().to_text(), "2*2.1#/1*3c");
        for text in ["", "..#/.", "3x", "3", "0*.", "99999999*9999.", "99999999999999999999.", "é"]
        {
            assert_eq!(grid(text), None, "{text}");
        }
    }

    #[test]
    fn a_thin_wall_survives_scaling_down() {
        assert_eq!(grid("4*#7.").unwrap().scaled(2, 1).cells, b"#.");
        assert_eq!(grid("#c").unwrap().scaled(4, 2).cells, b"##cc##cc");
    }

    #[test]
    fn equal_runs_of_rows_merge_into_one_box() {
        assert_eq!(
            grid("2*2#.#/4#").unwrap().boxes(SOLID),
            [[0..2, 0..2], [3..4, 0..2], [0..4, 2..3]]
        );
    }
}
