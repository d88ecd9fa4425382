//! The SIMD kernels of template alignment. Each is compiled for every instruction set and as scalar
//! code, and `Level` picks among them at run time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use image::GrayImage;

use crate::homography::Homography;

pub(super) const LANES: usize = 8;
pub(super) type Lanes = [f32; LANES];

/// Overwrites `levels` with the picture's grey level, interpolated bilinearly, at each of `points`
/// on a marker. Points beyond the picture are clamped to its edge.
pub(super) fn sample(
    level: Level,
    picture: &GrayImage,
    warp: Homography,
    points: &[[Lanes; 2]],
    levels: &mut Vec<Lanes>,
) {
    levels.resize(points.len(), Lanes::default());
    dispatch!(level, simd => sample_with(simd, picture, warp.rows(), points, levels));
}

#[inline(always)]
fn sample_with<S: Simd>(
    simd: S,
    picture: &GrayImage,
    [to_x, to_y, to_depth]: [[f32; 3]; 3],
    points: &[[Lanes; 2]],
    levels: &mut [Lanes],
) {
    let pixels = picture.as_raw().as_slice();
    let width = picture.width() as usize;
    let right = width as f32 - 1.01;
    let bottom = picture.height() as f32 - 1.01;
    for ([u, v], out) in points.iter().zip(levels) {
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

/// Returns the dot product of `levels` with each of `N` columns, and with itself.
pub(super) fn project<const N: usize>(
    level: Level,
    columns: &[[Lanes; N]],
    levels: &[Lanes],
) -> ([f32; N], f32) {
    dispatch!(level, simd => project_with(simd, columns, levels))
}

#[inline(always)]
fn project_with<S: Simd, const N: usize>(
    simd: S,
    columns: &[[Lanes; N]],
    levels: &[Lanes],
) -> ([f32; N], f32) {
    let mut sums = [f32x8::splat(simd, 0.0); N];
    let mut energy = f32x8::splat(simd, 0.0);
    for (row, levels) in columns.iter().zip(levels) {
        let levels = f32x8::load_array_ref(simd, levels);
        energy = levels.mul_add(levels, energy);
        for column in 0..N {
            sums[column] = f32x8::load_array_ref(simd, &row[column]).mul_add(levels, sums[column]);
        }
    }
    let mut products = [0.0; N];
    for column in 0..N {
        products[column] = sums[column].reduce_sum();
    }
    (products, energy.reduce_sum())
}

/// Subtracts the weighted sum of the columns from `levels`, which leaves the residuals.
pub(super) fn subtract<const N: usize>(
    level: Level,
    columns: &[[Lanes; N]],
    weights: &[f32; N],
    levels: &mut [Lanes],
) {
    dispatch!(level, simd => subtract_with(simd, columns, weights, levels));
}

#[inline(always)]
fn subtract_with<S: Simd, const N: usize>(
    simd: S,
    columns: &[[Lanes; N]],
    weights: &[f32; N],
    levels: &mut [Lanes],
) {
    for (row, levels) in columns.iter().zip(levels) {
        let mut rest = f32x8::load_array_ref(simd, levels);
        for column in 0..N {
            rest = f32x8::load_array_ref(simd, &row[column]).mul_add(-weights[column], rest);
        }
        rest.store_array(levels);
    }
}

/// Returns the normalised cross-correlation of a pattern with `levels` at eight consecutive starts.
/// A tap is an offset from the start and a weight. The weights sum to 0, and their squares to 1.
pub(super) fn correlate(level: Level, levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    dispatch!(level, simd => correlate_with(simd, levels, taps))
}

#[inline(always)]
fn correlate_with<S: Simd>(simd: S, levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    let [mut product, mut sum, mut energy] = [f32x8::splat(simd, 0.0); 3];
    for &(offset, weight) in taps {
        let levels = f32x8::from_slice(simd, &levels[offset..offset + LANES]);
        product = levels.mul_add(weight, product);
        sum += levels;
        energy = levels.mul_add(levels, energy);
    }
    // The lower bound on the variance keeps the noise of a blank area from matching.
    let spread = (energy - sum * sum / taps.len() as f32).max(16.0 * taps.len() as f32);
    (product / spread.sqrt()).to_array()
}
