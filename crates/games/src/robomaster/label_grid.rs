//! A bitmap in which each pixel is a label, such as free, solid or a zone.
//!
//! A label is an ASCII character, so that a grid can be stored as text in the settings.
//!
//! RoboMaster uses such grids for its map and for a robot's picture. On the map, teams score in the
//! central zone and refill in their own reload zones, and a spawn is where a robot starts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

/// The label of open floor, or of a transparent pixel in a robot's bitmap.
pub(super) const FREE: u8 = b'.';
/// The label of an obstacle, or of the body in a robot's bitmap.
pub(super) const SOLID: u8 = b'#';
/// The labels of the central zone, red's reload zone and blue's reload zone.
pub(super) const ZONES: [u8; 3] = *b"crb";
/// The index of the central zone in [`ZONES`].
pub(super) const CENTRE_ZONE: usize = 0;
/// The label of the central zone.
pub(super) const CENTRE_LABEL: u8 = ZONES[CENTRE_ZONE];
/// The zones' names in messages, in the order of [`ZONES`].
pub(super) const ZONE_NAMES: [&str; 3] =
    ["the central zone", "red's reload zone", "blue's reload zone"];
/// The label of each robot's spawn, by id: red's infantry, hero and sentry, and then blue's.
pub(super) const SPAWNS: [u8; 6] = *b"IHSihs";
/// The label of the pixels in a robot's bitmap that take the team's colour.
pub(super) const ARMOUR: u8 = b'a';
/// The label of the pixels in a robot's bitmap that take the colour of its class, such as hero.
pub(super) const MARK: u8 = b'm';

/// The most pixels that a grid may have, which bounds its memory.
pub(super) const MAX_PIXELS: usize = 25_000_000;

/// Returns the index of a team's reload zone in [`ZONES`].
pub(super) const fn reload_zone(team: usize) -> usize {
    1 + team
}

/// Returns the label of a team's reload zone.
pub(super) const fn reload_label(team: usize) -> u8 {
    ZONES[reload_zone(team)]
}

/// A rectangle of labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct LabelGrid {
    pub width: usize,
    pub height: usize,
    /// The labels, row by row from the top, as in an image.
    pub cells: Vec<u8>,
}

impl LabelGrid {
    pub fn at(&self, [column, row]: [usize; 2]) -> u8 {
        self.cells[row * self.width + column]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.chunks_exact(self.width)
    }

    /// Returns the `[column, row]` of every pixel that has this label.
    pub fn find(&self, label: u8) -> impl Iterator<Item = [usize; 2]> {
        let found = self.cells.iter().enumerate().filter(move |(_, cell)| **cell == label);
        found.map(|(index, _)| [index % self.width, index / self.width])
    }

    /// Encodes the grid as run-length text, with `/` between rows. For example, `2*3.1#` stands for
    /// two equal rows, each of three free pixels and a solid one.
    pub fn to_text(&self) -> String {
        let rows: Vec<_> = self.rows().collect();
        let mut text = String::new();
        for equal_rows in rows.chunk_by(|a, b| a == b) {
            let _ = write!(text, "/{}*", equal_rows.len());
            for run in equal_rows[0].chunk_by(|a, b| a == b) {
                let _ = write!(text, "{}{}", run.len(), char::from(run[0]));
            }
        }
        // This drops the `/` before the first row.
        text.split_off(1)
    }

    /// Decodes the text of [`Self::to_text`], in which a count of 1 may be left out. Returns `None`
    /// if it is malformed, is too large, or has a label that isn't among `labels`.
    pub fn from_text(text: &str, labels: &[u8]) -> Option<Self> {
        let mut grid = Self { width: 0, height: 0, cells: Vec::new() };
        for row in text.split('/').map(str::trim) {
            let (repeats, runs) = row.split_once('*').unwrap_or(("1", row));
            let repeats = repeats.parse::<usize>().ok().filter(|repeats| *repeats > 0)?;
            let start = grid.cells.len();
            for run in runs.split_inclusive(|label: char| !label.is_ascii_digit()) {
                let label = run.bytes().last().filter(|label| labels.contains(label))?;
                let count = if run.len() == 1 { 1 } else { run[..run.len() - 1].parse().ok()? };
                let length =
                    grid.cells.len().checked_add(count).filter(|length| *length <= MAX_PIXELS)?;
                grid.cells.resize(length, label);
            }
            let width = grid.cells.len() - start;
            let fits = width.checked_mul(repeats)? <= MAX_PIXELS - start;
            // Every row must be as wide as those before. The grid's width is 0 until the first.
            if !(fits && width > 0 && [0, width].contains(&grid.width)) {
                return None;
            }
            (1..repeats).for_each(|_| grid.cells.extend_from_within(start..start + width));
            grid.width = width;
            grid.height += repeats;
        }
        Some(grid)
    }

    /// Resamples the grid by nearest neighbour. When it shrinks, a pixel that covers any solid
    /// pixel becomes solid, so that no thin wall is lost.
    pub fn scaled(&self, width: usize, height: usize) -> Self {
        // Along one axis, this gives the old pixel at a new one's centre, and all that it covers.
        let source_pixels = |index: usize, old: usize, new: usize| {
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
        let columns: Vec<_> =
            (0..width).map(|column| source_pixels(column, self.width, width)).collect();
        let mut cells = Vec::with_capacity(width * height);
        for row in 0..height {
            let (middle_row, rows) = source_pixels(row, self.height, height);
            // A row that covers the same old rows as the one above is a copy of it.
            let covered_rows = |row| {
                let (_middle, covered) = source_pixels(row, self.height, height);
                covered
            };
            if row > 0 && covered_rows(row - 1) == rows {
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

    /// Returns boxes that together cover the pixels with this label, each as `[columns, rows]`.
    pub fn boxes(&self, label: u8) -> Vec<[Range<usize>; 2]> {
        let mut boxes = Vec::<[Range<usize>; 2]>::new();
        // This maps each run of columns in the previous row to the box that it may extend.
        let mut open = BTreeMap::new();
        let mut row = 0;
        for equal_rows in self.rows().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let above = std::mem::take(&mut open);
            let mut start = 0;
            for run in equal_rows[0].chunk_by(|a, b| a == b) {
                let span @ (left, right) = (start, start + run.len());
                start = right;
                if run[0] == label {
                    let index = above.get(&span).copied().unwrap_or_else(|| {
                        boxes.push([left..right, row..row]);
                        boxes.len() - 1
                    });
                    let [_, box_rows] = &mut boxes[index];
                    box_rows.end += equal_rows.len();
                    open.insert(span, index);
                }
            }
            row += equal_rows.len();
        }
        boxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(text: &str) -> Option<LabelGrid> {
        LabelGrid::from_text(text, b".#c")
    }

    #[test]
    fn text_round_trips_and_malformed_text_is_refused() {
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
