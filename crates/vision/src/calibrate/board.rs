//! Describes the chessboard and ChArUco boards that are used to calibrate intrinsics.

use std::fmt;
use std::str::FromStr;

use botfield_arena::site::{Dictionary, parse_pair};

/// The hint that ends each parsing error.
const SYNTAX_HINT: &str = "write chessboard:9x6:0.025 (inner corners, square), or charuco:9x6:0.066:0.049:5x5_1000 (squares, square, marker, dictionary), in metres";

/// A chessboard or ChArUco board. It is parsed from text such as `chessboard:9x6:0.025`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CalibrationBoard {
    /// The number of squares across.
    pub(super) columns: usize,
    /// The number of squares down.
    pub(super) rows: usize,
    /// The side of a square, in metres.
    pub(super) square: f64,
    /// For a ChArUco board, its markers' side in metres and their dictionary.
    pub(super) markers: Option<(f64, Dictionary)>,
}

/// Which colour a ChArUco board begins with. OpenCV changed that in 4.6, and people have both.
#[derive(Debug, Clone, Copy)]
pub(super) enum CharucoLayout {
    MarkerFirst = 0,
    BlackFirst = 1,
}

impl CalibrationBoard {
    /// The board that `botfield markers` prints. It fits A4 and Letter paper, and its 5x5 markers
    /// can't be mistaken for the 4x4 ones of an arena.
    pub const PRINTED: &str = "charuco:9x6:0.028:0.021:5x5_100";

    /// Returns the column and the row of each white square, in the order of the markers' ids.
    pub(super) fn white_squares(
        self,
        layout: CharucoLayout,
    ) -> impl Iterator<Item = (usize, usize)> {
        let squares =
            (0..self.rows).flat_map(move |row| (0..self.columns).map(move |column| (column, row)));
        // A layout's number is the parity of column + row on its white squares.
        squares.filter(move |(column, row)| (column + row) % 2 == layout as usize)
    }
}

impl FromStr for CalibrationBoard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let with_hint = |cause: &str| format!("{cause}\n  {SYNTAX_HINT}");
        let length = |text: &str| {
            let metres =
                text.replace(',', ".").parse().ok().filter(|metres| (0.001..=1.0).contains(metres));
            metres.ok_or_else(|| with_hint(&format!("`{text}` is no length from 0.001 to 1 m")))
        };
        let text = text.to_lowercase();
        let (size, square, markers) = match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            ["chessboard", size, square] => (size, square, None),
            ["charuco", size, square, marker, dictionary] => {
                (size, square, Some((length(marker)?, dictionary.parse::<Dictionary>()?)))
            }
            _ => return Err(with_hint("this is no board")),
        };
        let Some((columns @ 3..=50, rows @ 3..=50)) = parse_pair::<usize>(size) else {
            return Err(with_hint(&format!("`{size}` is no size from 3x3 to 50x50")));
        };
        let square = length(square)?;
        // A chessboard is given by its inner corners, which are one fewer than its squares.
        let extra_square = usize::from(markers.is_none());
        match markers {
            Some((marker, _)) if marker >= square => {
                Err(with_hint("its markers must be smaller than its squares"))
            }
            Some((_, dictionary))
                if (columns * rows).div_ceil(2) > dictionary.marker_count() as usize =>
            {
                Err(with_hint(&format!("dictionary {dictionary} has too few markers for it")))
            }
            _ => Ok(Self {
                columns: columns + extra_square,
                rows: rows + extra_square,
                square,
                markers,
            }),
        }
    }
}

impl fmt::Display for CalibrationBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { columns, rows, square, markers } = self;
        match markers {
            None => write!(f, "chessboard:{}x{}:{square}", columns - 1, rows - 1),
            Some((marker, dictionary)) => {
                write!(f, "charuco:{columns}x{rows}:{square}:{marker}:{dictionary}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_is_read_as_typed_or_refused_with_the_cause() {
        let read = |text: &str| {
            text.parse::<CalibrationBoard>().map_or_else(|error| error, |board| board.to_string())
        };
        assert_eq!(read("Chessboard: 9 × 6 : 0,025"), "chessboard:9x6:0.025");
        assert_eq!(read(CalibrationBoard::PRINTED), CalibrationBoard::PRINTED);
        let mistakes = [
            ("chessboard:9x6:25", "`25` is no length"),
            ("chessboard:9x1:0.02", "`9x1` is no size"),
            ("charuco:9x6:0.049:0.066:5x5_50", "its markers must be smaller"),
            ("charuco:12x9:0.03:0.02:5x5_50", "dictionary 5x5_50 has too few"),
            ("charuco:9x6:0.03", "this is no board"),
        ];
        mistakes
            .into_iter()
            .for_each(|(text, cause)| assert!(read(text).starts_with(cause), "{text}"));
    }
}
