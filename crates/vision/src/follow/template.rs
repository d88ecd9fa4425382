//! A marker's pattern as a camera shows it at one softness, at the points that tell the most.
//!
//! Near a good guess, the brightness at those points is a weighted sum of fixed columns: for the
//! light, for each way in which the guess may be off, and for the look of the edges. So one
//! least-squares solution, whose matrix is inverted here once, gives all of them.

use std::ops::Range;

use fearless_simd::Level;
use nalgebra::{SMatrix, SVector};

use super::kernels::{self, LANES, Lanes};
use crate::pattern::Pattern;

/// The brightness of black, and its slopes along x and y.
pub(super) const BLACK: Range<usize> = 0..3;
/// The same for white less black.
pub(super) const CONTRAST: Range<usize> = 3..6;
/// A small projective motion, row by row. Times the contrast, as are all that follow.
pub(super) const MOTION: Range<usize> = 6..14;
/// The logarithm of the blur over the template's, along x and y.
pub(super) const BLUR: Range<usize> = 14..16;
/// How much brighter than the template's the marker's surround is.
pub(super) const SURROUND: usize = 16;
/// The last allows for white that bleeds into black.
pub(super) const COLUMNS: usize = 18;

/// Where the four points that read a cell lie in it, along each axis.
const IN_CELL: [f32; 2] = [0.35, 0.65];
pub(super) const POINTS_A_CELL: usize = 4;

/// A blur, in steps of √2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Softness(i8);

impl Softness {
    /// Beyond this, neighbouring cells melt into each other.
    const MOST: f64 = 0.42;
    const STEPS: f64 = 12.0;

    /// The nearest to a standard deviation of this many cells.
    pub fn nearest(cells: f64) -> Self {
        Self((2.0 * (Self::MOST / cells).log2()).round().clamp(0.0, Self::STEPS) as i8)
    }

    pub fn cells(self) -> f64 {
        Self::MOST * (-f64::from(self.0) / 2.0).exp2()
    }
}

/// The shade just outside the border, where the ink's is 0 and the white cells' 1. It is 1 on a white
/// margin, and below 0 where a grey print has been trimmed and lies on a black robot.
///
/// The solution gives the exact shade. A template's need only be near it, so that the outer edges
/// pull the right way and about as hard as they should.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Surround(usize);

impl Surround {
    const SHADES: [f64; 7] = [1.0, 0.3, 0.0, -0.4, -1.0, -2.0, -4.0];

    pub fn nearest(shade: f64) -> Self {
        Self(Self::SHADES.windows(2).filter(|pair| shade < (pair[0] + pair[1]) / 2.0).count())
    }

    pub fn shade(self) -> f64 {
        Self::SHADES[self.0]
    }
}

pub(super) struct Template {
    /// First each cell's, row by row, then those across the edges. The last lanes repeat a point.
    pub points: Vec<[Lanes; 2]>,
    pub columns: Vec<[Lanes; COLUMNS]>,
    /// How much of the brightness at a cell's points comes from that cell.
    pub purity: f32,
    /// The standard deviation of its points' brightness, as a share of the contrast.
    pub spread: f32,
    inverse: SMatrix<f32, COLUMNS, COLUMNS>,
}

impl Template {
    pub fn new(
        level: Level,
        pattern: Pattern,
        softness: [Softness; 2],
        surround: Surround,
    ) -> Self {
        let [across, down] = softness.map(|softness| Line::all(pattern.cells, softness));
        let mut chosen = informative_points(pattern);
        chosen.resize(chosen.len().next_multiple_of(LANES), chosen[0]);
        let shades = |(column, row): (isize, isize)| {
            let is_outside = column.min(row) < 0 || column.max(row) >= pattern.cells as isize;
            if is_outside { surround.shade() as f32 } else { pattern.is_white(column, row).into() }
        };
        let (mut points, mut columns) = (Vec::new(), Vec::new());
        for chunk in chosen.chunks(LANES) {
            let (mut point, mut row) = ([Lanes::default(); 2], [Lanes::default(); COLUMNS]);
            for (lane, (x, y)) in chunk.iter().map(|(x, y)| (&across[*x], &down[*y])).enumerate() {
                (point[0][lane], point[1][lane]) = (x.place, y.place);
                row.iter_mut().zip(columns_at(x, y, shades)).for_each(|(to, from)| to[lane] = from);
            }
            points.push(point);
            columns.push(row);
        }
        let purity = across[Line::index(0, Line::INSIDE)].shares[1]
            * down[Line::index(0, Line::INSIDE)].shares[1];
        let shades = || columns.iter().flat_map(|row| row[CONTRAST.start]);
        let mean = shades().sum::<f32>() / chosen.len() as f32;
        let spread = (shades().map(|shade| (shade - mean).powi(2)).sum::<f32>()
            / chosen.len() as f32)
            .sqrt();
        Self { inverse: invert(level, &columns), points, columns, purity, spread }
    }

    /// The columns' weights that explain `levels` best, and the RMS of what they leave.
    pub fn solve(&self, level: Level, levels: &[Lanes]) -> ([f32; COLUMNS], f32) {
        let (products, energy) = kernels::project(level, &self.columns, levels);
        let products = SVector::from(products);
        let weights = self.inverse * products;
        let unexplained = (energy - weights.dot(&products)).max(0.0);
        (weights.into(), (unexplained / (levels.len() * LANES) as f32).sqrt())
    }
}

fn invert(level: Level, columns: &[[Lanes; COLUMNS]]) -> SMatrix<f32, COLUMNS, COLUMNS> {
    let mut gram = SMatrix::<f64, COLUMNS, COLUMNS>::zeros();
    for index in 0..COLUMNS {
        let column: Vec<Lanes> = columns.iter().map(|row| row[index]).collect();
        gram.set_column(index, &SVector::from(kernels::project(level, columns, &column).0).cast());
        // A pattern with few edges leaves some columns almost alike.
        gram[(index, index)] += if index < MOTION.start { 0.0 } else { 0.02 };
    }
    gram.cholesky().map_or_else(SMatrix::zeros, |factors| factors.inverse().cast())
}

/// A place along one axis, and how the three nearest cells on that axis show there.
struct Line {
    place: f32,
    first_cell: isize,
    shares: [f32; 3],
    /// The shares' slopes along the axis.
    slopes: [f32; 3],
    /// Their slopes with the logarithm of the blur.
    softenings: [f32; 3],
    /// The share of cells that belong to the marker.
    cover: f32,
}

impl Line {
    /// Each cell has three lines across the edge before it, and two inside it.
    const KINDS: usize = 5;
    const INSIDE: usize = 3;

    fn index(cell: usize, kind: usize) -> usize {
        cell * Self::KINDS + kind
    }

    fn all(cells: usize, softness: Softness) -> Vec<Self> {
        let blur = softness.cells() as f32;
        // Real margins are thin, so the points stay close to the edge.
        let beside = (1.4 * blur).min(0.25);
        let kinds = [-beside, 0.0, beside, IN_CELL[0], IN_CELL[1]];
        let kinds = kinds.map(|offset| Self::in_first_cell(offset, blur));
        let moved = |cell: isize, line: &Self| {
            let first_cell = line.first_cell + cell;
            let is_inside =
                |step: &usize| (0..cells as isize).contains(&(first_cell + *step as isize));
            Self {
                place: (line.place + cell as f32) / cells as f32 - 0.5,
                first_cell,
                slopes: line.slopes.map(|slope| slope * cells as f32),
                cover: (0..3).filter(is_inside).map(|step| line.shares[step]).sum(),
                ..*line
            }
        };
        (0..=cells as isize)
            .flat_map(|cell| kinds.iter().map(move |line| moved(cell, line)))
            .collect()
    }

    /// In cells.
    fn in_first_cell(place: f32, blur: f32) -> Self {
        let cell = place.floor();
        let edges = [cell, cell + 1.0].map(|edge| (place - edge) / blur);
        let bell = |z: f32| (-z * z / 2.0).exp() / std::f32::consts::TAU.sqrt();
        let between = |whole: f32, [a, b]: [f32; 2]| [whole - a, a - b, b];
        Self {
            place,
            first_cell: cell as isize - 1,
            shares: between(1.0, edges.map(|z| 0.5 + libm::erff(z / 2f32.sqrt()) / 2.0)),
            slopes: between(0.0, edges.map(|z| bell(z) / blur)),
            softenings: between(0.0, edges.map(|z| -z * bell(z))),
            cover: 1.0,
        }
    }
}

/// Pairs of a line across and a line down.
fn informative_points(pattern: Pattern) -> Vec<(usize, usize)> {
    let inside = |cell| [0, 1].map(|kind| Line::index(cell, Line::INSIDE + kind));
    let is_white =
        |column: usize, row: usize| pattern.is_white(column as isize - 1, row as isize - 1);
    let (mut points, cells) = (Vec::new(), 0..pattern.cells);
    for (row, column) in
        cells.clone().flat_map(|row| cells.clone().map(move |column| (row, column)))
    {
        points.extend(inside(row).into_iter().flat_map(|y| inside(column).map(|x| (x, y))));
    }
    for (edge, along) in
        (0..=pattern.cells).flat_map(|edge| cells.clone().map(move |at| (edge, at)))
    {
        let crossings = (0..Line::INSIDE)
            .flat_map(|kind| inside(along).map(|at| (Line::index(edge, kind), at)));
        if is_white(edge, along + 1) != is_white(edge + 1, along + 1) {
            points.extend(crossings.clone());
        }
        if is_white(along + 1, edge) != is_white(along + 1, edge + 1) {
            points.extend(crossings.map(|(y, x)| (x, y)));
        }
    }
    points
}

fn columns_at(x: &Line, y: &Line, shade_of: impl Fn((isize, isize)) -> f32) -> [f32; COLUMNS] {
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let rows = [0, 1, 2]
        .map(|row| [0, 1, 2].map(|column| shade_of((x.first_cell + column, y.first_cell + row))));
    let along_x = |weights: [f32; 3]| rows.map(|row| dot(row, weights));
    let (shades, (u, v)) = (along_x(x.shares), (x.place, y.place));
    let shade = dot(shades, y.shares);
    let (by_u, by_v) = (dot(along_x(x.slopes), y.shares), dot(shades, y.slopes));
    // It is 0 within a cell, and peaks on each edge.
    let variance = dot(rows.map(|row| dot(row.map(|shade| shade * shade), x.shares)), y.shares)
        - shade * shade;
    let inward = -(by_u * u + by_v * v);
    #[rustfmt::skip]
    let columns = [
        1.0, u, v,
        shade, shade * u, shade * v,
        by_u * u, by_u * v, by_u,
        by_v * u, by_v * v, by_v,
        inward * u, inward * v,
        dot(along_x(x.softenings), y.shares), dot(shades, y.softenings),
        1.0 - x.cover * y.cover, variance,
    ];
    columns
}
