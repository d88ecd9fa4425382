//! A marker's template: its pattern at one blur sigma, sampled at the most informative points.
//!
//! Near a good guess, the grey levels at those points are linear in a few parameters: the lighting,
//! the error of the homography, and the look of the edges. Each parameter has a column in a fixed
//! design matrix, whose normal equations are inverted here once, so one product solves for all.
//!
//! A cell is one square of a marker's black and white grid. A marker's surround is the shade just
//! outside its border, where its black is 0 and its white 1.

use std::ops::Range;

use fearless_simd::Level;
use nalgebra::{SMatrix, SVector};

use super::kernels::{self, LANES, Lanes};
use crate::marker_pattern::Pattern;

/// The columns for the black level and its gradient along x and y.
pub(super) const BLACK: Range<usize> = 0..3;
/// The columns for the contrast (white less black) and its gradient along x and y.
pub(super) const CONTRAST: Range<usize> = 3..6;
/// The columns for a small projective motion, row by row. From here on, each weight is the
/// parameter times the contrast.
pub(super) const MOTION: Range<usize> = 6..14;
/// The columns for the logarithm of the blur sigma over the template's, along x and y.
pub(super) const BLUR: Range<usize> = 14..16;
/// The column for how much brighter the marker's surround is than the template's.
pub(super) const SURROUND: usize = 16;
/// The number of columns. The last one models white that bleeds into black.
pub(super) const COLUMNS: usize = 18;

/// The positions of a cell's sample points along each axis, as fractions of the cell.
const IN_CELL: [f32; 2] = [0.35, 0.65];
pub(super) const POINTS_PER_CELL: usize = 4;
/// What is added to the normal matrix's diagonal, except for the lighting's columns.
const REGULARISATION: f64 = 0.02;
/// How far to each side of an edge it is sampled, in blur sigmas.
const EDGE_OFFSET_SIGMAS: f32 = 1.4;
/// The limit on that distance, in cells.
const MAX_EDGE_OFFSET: f32 = 0.25;

/// A blur sigma, quantised in steps of √2.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlurLevel(i8);

impl BlurLevel {
    /// The largest sigma, in cells. Beyond this, neighbouring cells merge.
    const MAX_SIGMA: f64 = 0.42;
    const STEPS: f64 = 12.0;

    /// Returns the level nearest to a sigma of this many cells.
    pub fn nearest(cells: f64) -> Self {
        Self((2.0 * (Self::MAX_SIGMA / cells).log2()).round().clamp(0.0, Self::STEPS) as i8)
    }

    /// Returns the sigma, in cells.
    pub fn cells(self) -> f64 {
        Self::MAX_SIGMA * (-f64::from(self.0) / 2.0).exp2()
    }
}

/// The quantised shade just outside the border, where the ink is 0 and the white cells are 1. It is
/// 1 on a white margin, and below 0 where a grey print has been trimmed and lies on a black robot.
///
/// The solution gives the exact shade. The template's need only be near it, so that the gradients
/// at the outer edges have the right sign and about the right size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SurroundLevel(usize);

impl SurroundLevel {
    const SHADES: [f64; 7] = [1.0, 0.3, 0.0, -0.4, -1.0, -2.0, -4.0];

    pub fn nearest(shade: f64) -> Self {
        Self(Self::SHADES.windows(2).filter(|pair| shade < (pair[0] + pair[1]) / 2.0).count())
    }

    pub fn shade(self) -> f64 {
        Self::SHADES[self.0]
    }
}

pub(super) struct Template {
    /// The sample points' x and y: first those in each cell, row by row, then those across the
    /// edges. The last lanes are padded with the first point.
    pub points: Vec<[Lanes; 2]>,
    /// The design matrix, with a row for each point.
    pub columns: Vec<[Lanes; COLUMNS]>,
    /// The fraction of the grey level at a cell's points that comes from that cell.
    pub purity: f32,
    /// The standard deviation of the points' grey levels, as a fraction of the contrast.
    pub spread: f32,
    /// The inverse of the normal matrix.
    inverse: SMatrix<f32, COLUMNS, COLUMNS>,
}

impl Template {
    pub fn new(
        simd_level: Level,
        pattern: Pattern,
        blur_level: [BlurLevel; 2],
        surround: SurroundLevel,
    ) -> Self {
        let [across, down] =
            blur_level.map(|blur_level| AxisSample::all(pattern.cells, blur_level));
        let mut sample_indices = informative_points(pattern);
        sample_indices.resize(sample_indices.len().next_multiple_of(LANES), sample_indices[0]);
        let shade_of = |(column, row): (isize, isize)| {
            let is_outside = column.min(row) < 0 || column.max(row) >= pattern.cells as isize;
            if is_outside { surround.shade() as f32 } else { pattern.is_white(column, row).into() }
        };
        let mut points = Vec::new();
        let mut columns = Vec::new();
        for chunk in sample_indices.chunks(LANES) {
            let mut point = [Lanes::default(); 2];
            let mut row = [Lanes::default(); COLUMNS];
            for (lane, (x, y)) in chunk.iter().map(|(x, y)| (&across[*x], &down[*y])).enumerate() {
                (point[0][lane], point[1][lane]) = (x.place, y.place);
                row.iter_mut()
                    .zip(columns_at(x, y, shade_of))
                    .for_each(|(to, from)| to[lane] = from);
            }
            points.push(point);
            columns.push(row);
        }
        // The middle of the three cells is the sample's own.
        let purity = across[AxisSample::index(0, AxisSample::INSIDE)].cell_weights[1]
            * down[AxisSample::index(0, AxisSample::INSIDE)].cell_weights[1];
        let shades = || columns.iter().flat_map(|row| row[CONTRAST.start]);
        let mean = shades().sum::<f32>() / sample_indices.len() as f32;
        let spread = (shades().map(|shade| (shade - mean).powi(2)).sum::<f32>()
            / sample_indices.len() as f32)
            .sqrt();
        Self { inverse: invert(simd_level, &columns), points, columns, purity, spread }
    }

    /// Returns the least-squares weights of the columns for `grey_levels`, and the RMS residual.
    pub fn solve(&self, simd_level: Level, grey_levels: &[Lanes]) -> ([f32; COLUMNS], f32) {
        let (products, energy) = kernels::project(simd_level, &self.columns, grey_levels);
        let products = SVector::from(products);
        let weights = self.inverse * products;
        let unexplained = (energy - weights.dot(&products)).max(0.0);
        (weights.into(), (unexplained / (grey_levels.len() * LANES) as f32).sqrt())
    }
}

fn invert(simd_level: Level, columns: &[[Lanes; COLUMNS]]) -> SMatrix<f32, COLUMNS, COLUMNS> {
    let mut gram = SMatrix::<f64, COLUMNS, COLUMNS>::zeros();
    for index in 0..COLUMNS {
        let column: Vec<Lanes> = columns.iter().map(|row| row[index]).collect();
        gram.set_column(
            index,
            &SVector::from(kernels::project(simd_level, columns, &column).0).cast(),
        );
        // Regularise, since a pattern with few edges leaves some columns almost collinear.
        gram[(index, index)] += if index < MOTION.start { 0.0 } else { REGULARISATION };
    }
    gram.cholesky().map_or_else(SMatrix::zeros, |factors| factors.inverse().cast())
}

/// A sample position along one axis, and what the three nearest cells contribute there under blur.
struct AxisSample {
    place: f32,
    first_cell: isize,
    /// The fraction of the grey level that comes from each cell.
    cell_weights: [f32; 3],
    /// The derivatives of `cell_weights` with respect to position.
    gradients: [f32; 3],
    /// The derivatives of `cell_weights` with respect to the logarithm of the blur sigma.
    blur_gradients: [f32; 3],
    /// The sum of the weights of the cells that belong to the marker.
    coverage: f32,
}

impl AxisSample {
    /// The samples for each cell: three across the edge before it, and then two inside it.
    const KINDS: usize = 5;
    /// The index of the first of the two samples inside a cell.
    const INSIDE: usize = 3;

    fn index(cell: usize, kind: usize) -> usize {
        cell * Self::KINDS + kind
    }

    fn all(cells: usize, blur_level: BlurLevel) -> Vec<Self> {
        let blur = blur_level.cells() as f32;
        // A marker's white margin may be thin, so the points stay close to the edge.
        let edge_offset = (EDGE_OFFSET_SIGMAS * blur).min(MAX_EDGE_OFFSET);
        let kinds = [-edge_offset, 0.0, edge_offset, IN_CELL[0], IN_CELL[1]];
        let kinds = kinds.map(|offset| Self::in_first_cell(offset, blur));
        let in_cell = |cell: isize, sample: &Self| {
            let first_cell = sample.first_cell + cell;
            let is_inside =
                |step: &usize| (0..cells as isize).contains(&(first_cell + *step as isize));
            Self {
                place: (sample.place + cell as f32) / cells as f32 - 0.5,
                first_cell,
                gradients: sample.gradients.map(|gradient| gradient * cells as f32),
                coverage: (0..3).filter(is_inside).map(|step| sample.cell_weights[step]).sum(),
                ..*sample
            }
        };
        (0..=cells as isize)
            .flat_map(|cell| kinds.iter().map(move |sample| in_cell(cell, sample)))
            .collect()
    }

    /// Returns the sample at `place` in the first cell. `place` and the sigma `blur` are in cells.
    fn in_first_cell(place: f32, blur: f32) -> Self {
        let cell = place.floor();
        let edges = [cell, cell + 1.0].map(|edge| (place - edge) / blur);
        let gaussian = |z: f32| (-z * z / 2.0).exp() / std::f32::consts::TAU.sqrt();
        // Turns the cumulative values at a cell's two edges into those of the three cells.
        let split_among_cells = |whole: f32, [a, b]: [f32; 2]| [whole - a, a - b, b];
        Self {
            place,
            first_cell: cell as isize - 1,
            cell_weights: split_among_cells(
                1.0,
                edges.map(|z| 0.5 + libm::erff(z / 2f32.sqrt()) / 2.0),
            ),
            gradients: split_among_cells(0.0, edges.map(|z| gaussian(z) / blur)),
            blur_gradients: split_among_cells(0.0, edges.map(|z| -z * gaussian(z))),
            coverage: 1.0,
        }
    }
}

/// Returns the sample points in each cell and across each black-white edge, as the indices of an x
/// sample and a y sample.
fn informative_points(pattern: Pattern) -> Vec<(usize, usize)> {
    let inside = |cell| [0, 1].map(|kind| AxisSample::index(cell, AxisSample::INSIDE + kind));
    // This counts cells from 1, so that 0 is the paper before the first.
    let is_white =
        |column: usize, row: usize| pattern.is_white(column as isize - 1, row as isize - 1);
    let mut points = Vec::new();
    let cells = 0..pattern.cells;
    for (row, column) in
        cells.clone().flat_map(|row| cells.clone().map(move |column| (row, column)))
    {
        points.extend(inside(row).into_iter().flat_map(|y| inside(column).map(|x| (x, y))));
    }
    for (edge, along) in
        (0..=pattern.cells).flat_map(|edge| cells.clone().map(move |at| (edge, at)))
    {
        let crossings = (0..AxisSample::INSIDE)
            .flat_map(|kind| inside(along).map(|at| (AxisSample::index(edge, kind), at)));
        if is_white(edge, along + 1) != is_white(edge + 1, along + 1) {
            points.extend(crossings.clone());
        }
        if is_white(along + 1, edge) != is_white(along + 1, edge + 1) {
            points.extend(crossings.map(|(y, x)| (x, y)));
        }
    }
    points
}

/// Returns the design matrix's row for the point (`x`, `y`).
fn columns_at(
    x: &AxisSample,
    y: &AxisSample,
    shade_of: impl Fn((isize, isize)) -> f32,
) -> [f32; COLUMNS] {
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let rows = [0, 1, 2]
        .map(|row| [0, 1, 2].map(|column| shade_of((x.first_cell + column, y.first_cell + row))));
    let along_x = |weights: [f32; 3]| rows.map(|row| dot(row, weights));
    let shades = along_x(x.cell_weights);
    let (u, v) = (x.place, y.place);
    let shade = dot(shades, y.cell_weights);
    let by_u = dot(along_x(x.gradients), y.cell_weights);
    let by_v = dot(shades, y.gradients);
    // The local variance is 0 within a cell, and peaks on each edge.
    let variance =
        dot(rows.map(|row| dot(row.map(|shade| shade * shade), x.cell_weights)), y.cell_weights)
            - shade * shade;
    let inward = -(by_u * u + by_v * v);
    #[rustfmt::skip]
    let columns = [
        1.0, u, v,
        shade, shade * u, shade * v,
        by_u * u, by_u * v, by_u,
        by_v * u, by_v * v, by_v,
        inward * u, inward * v,
        dot(along_x(x.blur_gradients), y.cell_weights), dot(shades, y.blur_gradients),
        1.0 - x.coverage * y.coverage, variance,
    ];
    columns
}
