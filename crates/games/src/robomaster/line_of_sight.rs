//! Line-of-sight tests on RoboMaster's map, accelerated by a distance field.
//!
//! Each cell stores its distance to the nearest obstacle, so a ray can skip that many cells at
//! once. The result is the same as that of testing every cell.

use super::label_grid::{LabelGrid, SOLID};

/// The steps beyond an obstacle's first cell at which a hint is tried, deepest first.
const HINT_DEPTHS: [i64; 3] = [12, 6, 3];

/// A distance field over the map's cells, which answers line-of-sight queries.
#[derive(Debug)]
pub(super) struct LineOfSight {
    width: usize,
    /// Each cell's Chebyshev distance to the nearest obstacle, in cells, capped at 255.
    clearances: Vec<u8>,
}

impl LineOfSight {
    pub fn new(grid: &LabelGrid) -> Self {
        let width = grid.width;
        let mut clearances: Vec<u8> =
            grid.cells.iter().map(|cell| if *cell == SOLID { 0 } else { u8::MAX }).collect();
        // This is a two-pass distance transform. A pass propagates distances from above and from
        // the left. Reversing the cells then turns the map by half a turn for the next.
        for _ in 0..2 {
            let mut above = vec![u8::MAX; width + 2];
            for row in clearances.chunks_exact_mut(width) {
                // A separate loop for each of the three neighbours above lets it be vectorised.
                for shift in 0..3 {
                    for (cell, neighbour) in row.iter_mut().zip(&above[shift..]) {
                        *cell = (*cell).min(neighbour.saturating_add(1));
                    }
                }
                let mut left = u32::from(u8::MAX);
                for cell in row.iter_mut() {
                    left = u32::from(*cell).min(left + 1);
                    *cell = left as u8;
                }
                above[1..=width].copy_from_slice(row);
            }
            clearances.reverse();
        }
        Self { width, clearances }
    }

    /// Returns whether the line between two cells, given as `[column, row]`, crosses no obstacle.
    /// `blocked_hint` is the fraction of the line at which it was last blocked. That cell is tested
    /// first, and the hint is updated.
    #[inline]
    pub fn is_clear(&self, a: [usize; 2], b: [usize; 2], blocked_hint: &mut f32) -> bool {
        // The ends are sorted so that the answer is the same in both directions.
        let [from, to] = if a[0] < b[0] || (a[0] == b[0] && a[1] < b[1]) { [a, b] } else { [b, a] }
            .map(|pixel| pixel.map(|index| index as i64));
        let delta = [to[0] - from[0], to[1] - from[1]];
        let steps = delta[0].abs().max(delta[1].abs()).max(1);
        // Coordinates along the line are fixed-point numbers with 32 fractional bits.
        let fixed_per_step = (1_u64 << 32) as f64 / steps as f64;
        let stride = delta.map(|length| (length as f64 * fixed_per_step) as i64);
        // Adding half a cell starts the line at the centre of its first cell.
        let start = from.map(|index| (index << 32) + (1 << 31));
        let clearance_at = |step: i64| {
            let [column, row] =
                [0, 1].map(|axis| ((start[axis] + stride[axis] * step) >> 32) as usize);
            self.clearances[row * self.width + column]
        };
        if clearance_at((*blocked_hint * steps as f32) as i64) == 0 {
            return false;
        }
        let mut step = 0;
        while step <= steps {
            let clearance = clearance_at(step);
            if clearance == 0 {
                // A hint deep inside the obstacle stays valid for longer as the robots move.
                let deeper = HINT_DEPTHS
                    .map(|depth| step + depth)
                    .into_iter()
                    .find(|step| *step <= steps && clearance_at(*step) == 0);
                *blocked_hint = deeper.unwrap_or(step) as f32 / steps as f32;
                return false;
            }
            step += i64::from(clearance);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Random;

    use super::*;

    #[test]
    fn skipping_cells_gives_the_same_answer_as_testing_each() {
        let mut random = Random::new(1, "lines");
        let cells =
            (0..200 * 120).map(|_| if random.chance(0.006) { SOLID } else { b'.' }).collect();
        let skipping = LineOfSight::new(&LabelGrid { width: 200, height: 120, cells });
        // With every clearance capped at 1, a ray tests each cell. A hint of 0 is the same as none.
        let stepping = LineOfSight {
            width: 200,
            clearances: skipping.clearances.iter().map(|clearance| (*clearance).min(1)).collect(),
        };
        let mut clear_count = 0;
        let mut blocked_hint = 0.0;
        for _ in 0..5000 {
            let [a, b] = [(); 2].map(|()| [200, 120].map(|side| random.bits() as usize % side));
            assert_eq!(
                skipping.is_clear(a, b, &mut blocked_hint),
                stepping.is_clear(b, a, &mut 0.0)
            );
            clear_count += usize::from(skipping.is_clear(a, b, &mut 0.0));
        }
        // Both answers must be common, or the comparison would prove little.
        assert!((1000..4000).contains(&clear_count), "{clear_count}");
    }
}
