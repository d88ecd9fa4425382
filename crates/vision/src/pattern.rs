//! The black and white cells of a dictionary's markers.

use botfield_core::Vec2;
use image::GrayImage;

use super::warp::Warp;

/// Fainter cells match a pattern by chance too often.
const MIN_CONTRAST: f64 = 14.0;

/// A way in which a camera or a printer makes a good marker unreadable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reversal {
    Mirrored,
    /// White for black.
    Inverted,
}

impl Reversal {
    /// What follows "marker 10": the cause and the fix.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pattern {
    /// Along a side, the black border included.
    pub cells: usize,
    /// The inner cells, row by row from the lowest bit.
    white: u64,
}

impl Pattern {
    /// `is_white` takes the column and the row of each cell inside the border.
    pub fn new(cells: usize, is_white: impl Fn(usize, usize) -> bool) -> Self {
        let inner = (1..cells - 1).flat_map(|row| (1..cells - 1).map(move |column| (column, row)));
        let bits = inner.enumerate().map(|(bit, (x, y))| u64::from(is_white(x, y)) << bit);
        Self { cells, white: bits.sum() }
    }

    /// Beyond the border lies white paper.
    pub fn is_white(self, column: isize, row: isize) -> bool {
        let (last, rim) = (self.cells as isize - 1, column.min(row));
        match rim.min(last - column.max(row)) {
            ..0 => true,
            0 => false,
            _ => self.white >> ((row - 1) * (last - 1) + column - 1) & 1 == 1,
        }
    }

    /// How many of its cells may read wrong, to dirt or a reflection, once it has been recognised.
    pub fn tolerance(self) -> u32 {
        (self.cells as u32 - 2).pow(2) / 16
    }

    /// The centre of a cell, in the coordinates of a [`Warp`].
    pub fn centre(self, column: usize, row: usize) -> Vec2 {
        (Vec2::new(column as f64, row as f64) + 0.5) / self.cells as f64 - 0.5
    }

    fn turned_left(self) -> Self {
        Self::new(self.cells, |column, row| {
            self.is_white((self.cells - 1 - row) as isize, column as isize)
        })
    }

    /// Roughly the shade around an outline that holds this pattern, where its black cells' is 0 and
    /// its white cells' 1. None if those are no brighter.
    pub fn surround(self, picture: &GrayImage, outline: Warp) -> Option<f64> {
        let (mut black, mut white, mut around) = (Vec::new(), Vec::new(), Vec::new());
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
            places.iter().map(|place| brightness(picture, outline, *place)).sum::<f64>()
                / places.len() as f64
        });
        (white > black).then(|| (around - black) / (white - black))
    }

    /// A rough reading of the cells within an outline. Unlike one threshold for the whole marker,
    /// it allows for glare that makes the black of one side brighter than the white of the other.
    fn read(picture: &GrayImage, outline: Warp, cells: usize, is_inverted: bool) -> Option<Self> {
        let blank = Self { cells, white: 0 };
        let sign = if is_inverted { -1.0 } else { 1.0 };
        let level = |index: usize| {
            sign * brightness(picture, outline, blank.centre(index % cells, index / cells))
        };
        let levels: Vec<f64> = (0..cells * cells).map(level).collect();
        let (at, last) = (|column: usize, row: usize| levels[row * cells + column], cells - 1);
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
        let threshold = darkest / 2.0 + 0.4 * (brightest - darkest / 2.0);
        (brightest > MIN_CONTRAST.max(-1.5 * darkest))
            .then(|| Self::new(cells, |column, row| above_black(column, row) > threshold))
    }
}

/// Every pattern of a dictionary, by id.
pub struct Codebook(pub Vec<Pattern>);

impl Codebook {
    pub fn pattern(&self, id: u32) -> Pattern {
        self.0[id as usize]
    }

    /// Along a marker's side.
    pub fn cells(&self) -> usize {
        self.0[0].cells
    }

    /// Whether `reading` is a marker in any of its turns.
    pub fn holds(&self, reading: Pattern) -> bool {
        turns(reading).any(|turned| self.0.contains(&turned))
    }

    /// Whether the mirror image of `pattern` is a marker in any of its turns.
    pub fn holds_mirror_image(&self, pattern: Pattern) -> bool {
        self.holds(Pattern::new(pattern.cells, |column, row| {
            pattern.is_white(row as isize, column as isize)
        }))
    }

    /// Which of `ids` an outline most likely holds, and its outline with the print's top first.
    pub fn guess(
        &self,
        picture: &GrayImage,
        outline: Warp,
        ids: &[u32],
        reversal: Option<Reversal>,
    ) -> Option<(u32, Warp)> {
        let outline =
            if reversal == Some(Reversal::Mirrored) { outline.mirrored() } else { outline };
        let is_inverted = reversal == Some(Reversal::Inverted);
        let reading = Pattern::read(picture, outline, self.cells(), is_inverted)?;
        let candidates = turns(reading).enumerate().flat_map(|(turns, turned)| {
            let differences = move |id: u32| (self.pattern(id).white ^ turned.white).count_ones();
            ids.iter().map(move |id| (differences(*id), *id, turns))
        });
        let (differences, id, turns) = candidates.min()?;
        let mut corners = outline.corners();
        corners.rotate_left(turns);
        (differences <= 3 * reading.tolerance()).then(|| (id, Warp::onto(corners)))
    }
}

/// The grey level at a place on an outline's square, or 0 beyond the picture.
fn brightness(picture: &GrayImage, outline: Warp, place: Vec2) -> f64 {
    let pixel = outline.pixel(place).0 + 0.5;
    picture.get_pixel_checked(pixel.x as u32, pixel.y as u32).map_or(0.0, |pixel| pixel.0[0].into())
}

fn turns(pattern: Pattern) -> impl Iterator<Item = Pattern> {
    std::iter::successors(Some(pattern), |pattern| Some(pattern.turned_left())).take(4)
}
