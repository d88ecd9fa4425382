//! The follower's hot loops. Each is written once, and compiled for every instruction set and for
//! none; `Level` picks among them at run time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use image::GrayImage;

use crate::warp::Warp;

pub(super) const LANES: usize = 8;
pub(super) type Lanes = [f32; LANES];

/// Overwrites `levels` with the picture's brightness at each point's x and y on a marker. Points
/// beyond the picture get its rim's.
pub(super) fn sample(
    level: Level,
    picture: &GrayImage,
    warp: Warp,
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
    let (pixels, width) = (picture.as_raw().as_slice(), picture.width() as usize);
    let (right, bottom) = (width as f32 - 1.01, picture.height() as f32 - 1.01);
    for ([u, v], out) in points.iter().zip(levels) {
        let (u, v) = (f32x8::load_array_ref(simd, u), f32x8::load_array_ref(simd, v));
        let depth = u.mul_add(to_depth[0], v.mul_add(to_depth[1], to_depth[2]));
        let x = (u.mul_add(to_x[0], v.mul_add(to_x[1], to_x[2])) / depth).min(right).max(0.0);
        let y = (u.mul_add(to_y[0], v.mul_add(to_y[1], to_y[2])) / depth).min(bottom).max(0.0);
        let (column, row): (i32x8<S>, i32x8<S>) = (x.to_int(), y.to_int());
        let (across, down) = (x - column.to_float::<f32x8<S>>(), y - row.to_float::<f32x8<S>>());
        // The four pixels around a point travel as the bytes of one lane.
        let (starts, mut blocks) = ((row * width as i32 + column).to_array(), [0; LANES]);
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

/// The dot product of `levels` with each of `N` columns, and with itself.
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
    let (mut sums, mut energy) = ([f32x8::splat(simd, 0.0); N], f32x8::splat(simd, 0.0));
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

/// Takes the weighted sum of the columns from `levels`.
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

/// The correlation, from -1 to 1, of a pattern with `levels` at each of eight starts in a row. A
/// tap is an offset from the start, and a weight. The weights sum to 0, and their squares to 1.
pub(super) fn correlate(level: Level, levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    dispatch!(level, simd => correlate_with(simd, levels, taps))
}

#[inline(always)]
fn correlate_with<S: Simd>(simd: S, levels: &[f32], taps: &[(usize, f32)]) -> Lanes {
    let [mut product, mut sum, mut energy] = [f32x8::splat(simd, 0.0); 3];
    for &(offset, weight) in taps {
        let levels = f32x8::from_slice(simd, &levels[offset..offset + LANES]);
        (product, sum) = (levels.mul_add(weight, product), sum + levels);
        energy = levels.mul_add(levels, energy);
    }
    // The floor keeps the noise of a blank floor from matching.
    let spread = (energy - sum * sum / taps.len() as f32).max(16.0 * taps.len() as f32);
    (product / spread.sqrt()).to_array()
}
