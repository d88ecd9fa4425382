//! The bit patterns of a dictionary's markers, and how one is decoded from a picture.
//!
//! A cell is one square of a marker's black and white grid. A quad is a quadrilateral in a picture
//! that may be a marker.

use botfield_core::Vec2;
use image::GrayImage;

use super::homography::Homography;

/// The least contrast, in grey levels. Fainter cells match a pattern by chance too often.
const MIN_CONTRAST: f64 = 14.0;
/// One inner cell in this many may be misread.
const CELLS_PER_MISREAD: u32 = 16;
/// How far from black toward the brightest cell a cell must be to read as white.
const WHITE_THRESHOLD: f64 = 0.4;
/// The brightest cell must be this many times as far above the border's level as the darkest is
/// below it. Otherwise the border isn't black.
const MIN_BRIGHT_TO_DARK: f64 = 1.5;
/// A rough reading may have this many times the usual misread cells, since it is verified later.
const GUESS_TOLERANCE_FACTOR: u32 = 3;

/// A way in which a camera or a printer makes a good marker unreadable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reversal {
    /// Left and right are exchanged.
    Mirrored,
    /// Black and white are exchanged.
    Inverted,
}

impl Reversal {
    /// Returns the cause and the fix, worded to follow "marker 10".
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Mirrored => {
                "is mirrored: turn off the camera's mirroring or flipping, or print it the right way round"
            }
            Self::Inverted => {
                "is inverted, with white for black: print it with a black border, or turn off the camera's negative effect"
            }
        }
    }
}

/// The black and white cells of one square marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pattern {
    /// The number of cells along a side, including the black border.
    pub cells: usize,
    /// One bit for each inner cell, set if it is white, row by row from the lowest bit.
    white: u64,
}

impl Pattern {
    /// Builds a pattern by calling `is_white` with the column and the row of each inner cell.
    pub(crate) fn new(cells: usize, is_white: impl Fn(usize, usize) -> bool) -> Self {
        let inner = (1..cells - 1).flat_map(|row| (1..cells - 1).map(move |column| (column, row)));
        let bits = inner.enumerate().map(|(bit, (x, y))| u64::from(is_white(x, y)) << bit);
        Self { cells, white: bits.sum() }
    }

    /// Whether a cell is white. Cells outside the border count as white paper.
    pub fn is_white(self, column: isize, row: isize) -> bool {
        let last = self.cells as isize - 1;
        let cells_from_edge = column.min(row).min(last - column.max(row));
        match cells_from_edge {
            ..0 => true,
            0 => false,
            _ => self.white >> ((row - 1) * (last - 1) + column - 1) & 1 == 1,
        }
    }

    /// Returns how many cells of a recognised marker may be misread, as from dirt or a reflection.
    pub(crate) fn tolerance(self) -> u32 {
        (self.cells as u32 - 2).pow(2) / CELLS_PER_MISREAD
    }

    /// Returns the centre of a cell on the unit square that a [`Homography`] maps.
    pub(crate) fn centre(self, column: usize, row: usize) -> Vec2 {
        (Vec2::new(column as f64, row as f64) + 0.5) / self.cells as f64 - 0.5
    }

    fn turned_left(self) -> Self {
        Self::new(self.cells, |column, row| {
            self.is_white((self.cells - 1 - row) as isize, column as isize)
        })
    }

    /// Estimates the shade just outside a quad that holds this pattern, on a scale where its black
    /// cells are 0 and its white cells 1. Returns `None` if the white cells are no brighter.
    pub(crate) fn surround(self, picture: &GrayImage, quad: Homography) -> Option<f64> {
        let mut black = Vec::new();
        let mut white = Vec::new();
        let mut around = Vec::new();
        for (column, row) in
            (0..self.cells).flat_map(|row| (0..self.cells).map(move |column| (column, row)))
        {
            let kind =
                if self.is_white(column as isize, row as isize) { &mut white } else { &mut black };
            kind.push(self.centre(column, row));
        }
        for along in (0..self.cells).map(|column| self.centre(column, 0).x) {
            let place = Vec2::new(along, 0.5 + 0.5 / self.cells as f64);
            around.extend([place, place.perp(), -place, -place.perp()]);
        }
        let [black, white, around] = [black, white, around].map(|places| {
            places.iter().map(|place| brightness(picture, quad, *place)).sum::<f64>()
                / places.len() as f64
        });
        (white > black).then(|| (around - black) / (white - black))
    }

    /// Roughly decodes the cells within a quad. The black level is interpolated from the border, so
    /// this copes with glare that makes one side's black brighter than the other side's white.
    fn read(
        picture: &GrayImage,
        quad: Homography,
        cells: usize,
        is_inverted: bool,
    ) -> Option<Self> {
        let blank = Self { cells, white: 0 };
        let sign = if is_inverted { -1.0 } else { 1.0 };
        let level = |index: usize| {
            sign * brightness(picture, quad, blank.centre(index % cells, index / cells))
        };
        let levels: Vec<f64> = (0..cells * cells).map(level).collect();
        let at = |column: usize, row: usize| levels[row * cells + column];
        let last = cells - 1;
        // The border is black all round, so it tells how bright black is under each inner cell.
        let above_black = |column: usize, row: usize| {
            let (u, v) = (column as f64 / last as f64, row as f64 / last as f64);
            let across = at(0, row) * (1.0 - u) + at(last, row) * u;
            let down = at(column, 0) * (1.0 - v) + at(column, last) * v;
            at(column, row) - (across + down) / 2.0
        };
        let inner = (1..last).flat_map(|row| (1..last).map(move |column| (column, row)));
        let (darkest, brightest) = inner
            .map(|(column, row)| above_black(column, row))
            .fold((0.0f64, 0.0f64), |(low, high), level| (low.min(level), high.max(level)));
        // Black is taken to be midway between the border's level, which is 0, and the darkest cell.
        let threshold = darkest / 2.0 + WHITE_THRESHOLD * (brightest - darkest / 2.0);
        (brightest > MIN_CONTRAST.max(-MIN_BRIGHT_TO_DARK * darkest))
            .then(|| Self::new(cells, |column, row| above_black(column, row) > threshold))
    }
}

/// Every pattern of a dictionary, by id.
pub struct Codebook(pub Vec<Pattern>);

impl Codebook {
    /// Returns the pattern of marker `id`. Panics if the dictionary has no such marker.
    pub fn pattern(&self, id: u32) -> Pattern {
        self.0[id as usize]
    }

    /// Returns the number of cells along a marker's side.
    pub(crate) fn cells(&self) -> usize {
        self.pattern(0).cells
    }

    /// Whether `reading` is a marker in any of its four rotations.
    pub(crate) fn contains(&self, reading: Pattern) -> bool {
        rotations(reading).any(|turned| self.0.contains(&turned))
    }

    /// Whether the mirror image of `pattern` is a marker in any of its four rotations.
    pub(crate) fn contains_mirror_image(&self, pattern: Pattern) -> bool {
        self.contains(Pattern::new(pattern.cells, |column, row| {
            pattern.is_white(row as isize, column as isize)
        }))
    }

    /// Returns the one of `ids` that best matches a quad, and the quad rotated to that marker's
    /// top.
    pub(crate) fn guess(
        &self,
        picture: &GrayImage,
        quad: Homography,
        ids: &[u32],
        reversal: Option<Reversal>,
    ) -> Option<(u32, Homography)> {
        let quad = if reversal == Some(Reversal::Mirrored) { quad.mirrored() } else { quad };
        let is_inverted = reversal == Some(Reversal::Inverted);
        let reading = Pattern::read(picture, quad, self.cells(), is_inverted)?;
        let candidates = rotations(reading).enumerate().flat_map(|(turns, turned)| {
            let differences = move |id: u32| (self.pattern(id).white ^ turned.white).count_ones();
            ids.iter().map(move |id| (differences(*id), *id, turns))
        });
        let (differences, id, turns) = candidates.min()?;
        let mut corners = quad.corners();
        corners.rotate_left(turns);
        (differences <= GUESS_TOLERANCE_FACTOR * reading.tolerance())
            .then(|| (id, Homography::onto(corners)))
    }
}

/// Returns the grey level at a point of a quad's unit square, or 0 beyond the picture.
fn brightness(picture: &GrayImage, quad: Homography, place: Vec2) -> f64 {
    let pixel = quad.pixel(place).0 + 0.5;
    picture
        .get_pixel_checked(pixel.x as u32, pixel.y as u32)
        .map_or(0.0, |&image::Luma([level])| level.into())
}

fn rotations(pattern: Pattern) -> impl Iterator<Item = Pattern> {
    std::iter::successors(Some(pattern), |pattern| Some(pattern.turned_left())).take(4)
}
