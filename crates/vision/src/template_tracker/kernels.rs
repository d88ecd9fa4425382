//! The SIMD kernels of template alignment. Each is compiled for every instruction set and as scalar
//! code, and `Level` picks among them at run time.
//!
//! Alignment samples grey levels at points on a marker, and fits them by linear least squares.
//! `columns` is that fit's design matrix, with its rows in groups of eight, one for each lane.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use image::GrayImage;

use crate::homography::Homography;

pub(super) const LANES: usize = 8;
/// The lower bound on the variance in a correlation, in grey levels squared.
const MIN_VARIANCE: f32 = 16.0;
pub(super) type Lanes = [f32; LANES];

/// Overwrites `grey_levels` with the picture's grey level, interpolated bilinearly, at each of
/// `points` on a marker. Points beyond the picture are clamped to its edge.
pub(super) fn sample(
    simd_level: Level,
    picture: &GrayImage,
    warp: Homography,
    points: &[[Lanes; 2]],
    grey_levels: &mut Vec<Lanes>,
) {
    grey_levels.resize(points.len(), Lanes::default());
    dispatch!(simd_level, simd => sample_with(simd, picture, warp.rows(), points, grey_levels));
}

#[inline(always)]
fn sample_with<S: Simd>(
    simd: S,
    picture: &GrayImage,
    [to_x, to_y, to_depth]: [[f32; 3]; 3],
    points: &[[Lanes; 2]],
    grey_levels: &mut [Lanes],
) {
    let pixels = picture.as_raw().as_slice();
    let width = picture.width() as usize;
    // Stay just short of the last column and row, so that the next pixel exists too.
    let right = width as f32 - 1.01;
    let bottom = picture.height() as f32 - 1.01;
    for ([u, v], out) in points.iter().zip(grey_levels) {
        let (u, v) = (f32x8::load_array_ref(simd, u), f32x8::load_array_ref(simd, v));
        let depth = u.mul_add(to_depth[0], v.mul_add(to_depth[1], to_depth[2]));
        let x = (u.mul_add(to_x[0], v.mul_add(to_x[1], to_x[2])) / depth).min(right).max(0.0);
        let y = (u.mul_add(to_y[0], v.mul_add(to_y[1], to_y[2])) / depth).min(bottom).max(0.0);
        let (column, row): (i32x8<S>, i32x8<S>) = (x.to_int(), y.to_int());
        let across = x - column.to_float::<f32x8<S>>();
        let down = y - row.to_float::<f32x8<S>>();
        // The four pixels around a point are packed into the bytes of one lane.
        let starts = (row * width as i32 + column).to_array();
        let mut blocks = [0; LANES];
        for lane in 0..LANES {
            let start = starts[lane] as u32 as usize;
            if let Some(rows) = pixels.get(start..start + width + 2) {
                blocks[lane] = i32::from_le_bytes([rows[0], rows[1], rows[width], rows[width + 1]]);
            }
        }
        let blocks = i32x8::load_array(simd, blocks);
        let top_left: f32x8<S> = (blocks & 255).to_float();
        let top_right: f32x8<S> = (blocks >> 8 & 255).to_float();
        let bottom_left: f32x8<S> = (blocks >> 16 & 255).to_float();
        let bottom_right: f32x8<S> = (blocks >> 24 & 255).to_float();
        let upper = across.mul_add(top_right - top_left, top_left);
        let lower = across.mul_add(bottom_right - bottom_left, bottom_left);
        down.mul_add(lower - upper, upper).store_array(out);
    }
}

/// Returns the dot product of `grey_levels` with each of `N` columns, and with itself.
pub(super) fn project<const N: usize>(
    simd_level: Level,
    columns: &[[Lanes; N]],
    grey_levels: &[Lanes],
) -> ([f32; N], f32) {
    dispatch!(simd_level, simd => project_with(simd, columns, grey_levels))
}

#[inline(always)]
fn project_with<S: Simd, const N: usize>(
    simd: S,
    columns: &[[Lanes; N]],
    grey_levels: &[Lanes],
) -> ([f32; N], f32) {
    let mut sums = [f32x8::splat(simd, 0.0); N];
    let mut energy = f32x8::splat(simd, 0.0);
    for (row, grey_levels) in columns.iter().zip(grey_levels) {
        let grey_levels = f32x8::load_array_ref(simd, grey_levels);
        energy = grey_levels.mul_add(grey_levels, energy);
        for column in 0..N {
            sums[column] =
                f32x8::load_array_ref(simd, &row[column]).mul_add(grey_levels, sums[column]);
        }
    }
    let mut products = [0.0; N];
    for column in 0..N {
        products[column] = sums[column].reduce_sum();
    }
    (products, energy.reduce_sum())
}

/// Subtracts the weighted sum of the columns from `grey_levels`, which leaves the residuals.
pub(super) fn subtract<const N: usize>(
    simd_level: Level,
    columns: &[[Lanes; N]],
    weights: &[f32; N],
    grey_levels: &mut [Lanes],
) {
    dispatch!(simd_level, simd => subtract_with(simd, columns, weights, grey_levels));
}

#[inline(always)]
fn subtract_with<S: Simd, const N: usize>(
    simd: S,
    columns: &[[Lanes; N]],
    weights: &[f32; N],
    grey_levels: &mut [Lanes],
) {
    for (row, grey_levels) in columns.iter().zip(grey_levels) {
        let mut residuals = f32x8::load_array_ref(simd, grey_levels);
        for column in 0..N {
            residuals =
                f32x8::load_array_ref(simd, &row[column]).mul_add(-weights[column], residuals);
        }
        residuals.store_array(grey_levels);
    }
}

/// Returns the normalised cross-correlation of a pattern with `grey_levels` at eight consecutive
/// starts. A tap is an offset from the start and a weight. The weights sum to 0, and their squares
/// to 1.
pub(super) fn correlate(simd_level: Level, grey_levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    dispatch!(simd_level, simd => correlate_with(simd, grey_levels, taps))
}

#[inline(always)]
fn correlate_with<S: Simd>(simd: S, grey_levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    let [mut product, mut sum, mut energy] = [f32x8::splat(simd, 0.0); 3];
    for &(offset, weight) in taps {
        let grey_levels = f32x8::from_slice(simd, &grey_levels[offset..offset + LANES]);
        product = grey_levels.mul_add(weight, product);
        sum += grey_levels;
        energy = grey_levels.mul_add(grey_levels, energy);
    }
    // The lower bound on the variance keeps the noise of a blank area from matching.
    let spread = (energy - sum * sum / taps.len() as f32).max(MIN_VARIANCE * taps.len() as f32);
    (product / spread.sqrt()).to_array()
}
