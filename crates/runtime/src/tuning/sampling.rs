//! Chooses the candidates of one stage of a search.

use std::ops::Range;

use botfield_core::Random;

use super::axis::Axis;

/// A narrowed range spans this many of the last stage's gaps between candidates, so that it still
/// holds the optimum if a neighbour won by luck.
const GAPS_KEPT: f64 = 3.0;
/// The least and the most of a range that narrowing keeps.
const SHARE_KEPT: Range<f64> = 0.3..0.6;

/// A candidate, as an index into each axis's values.
pub(super) type Point = Vec<usize>;

/// The indices that a stage may try on each axis.
pub(super) struct Region(Vec<Range<usize>>);

impl Region {
    pub fn whole(axes: &[Axis]) -> Self {
        Self(axes.iter().map(|axis| 0..axis.values.len()).collect())
    }

    /// Returns the number of points in it.
    pub fn size(&self) -> usize {
        self.0.iter().map(Range::len).fold(1, usize::saturating_mul)
    }

    /// Returns every point if there are at most `count`. Otherwise it returns up to `count` points
    /// of a Latin hypercube, which are spread evenly along each axis.
    pub fn sample(&self, count: usize, random: &mut Random) -> Vec<Point> {
        if self.size() <= count {
            return (0..self.size()).map(|number| self.point(number)).collect();
        }
        let shuffled = |range: &Range<usize>| {
            let spread = |step: usize| match range.len() {
                length if length <= count => step % length,
                length => (step * (length - 1) + (count - 1) / 2) / (count - 1).max(1),
            };
            let mut column: Vec<usize> =
                (0..count).map(|step| range.start + spread(step)).collect();
            column.sort_by_cached_key(|_| random.bits());
            column
        };
        let columns: Vec<_> = self.0.iter().map(shuffled).collect();
        let mut points: Vec<Point> =
            (0..count).map(|row| columns.iter().map(|column| column[row]).collect()).collect();
        points.sort();
        points.dedup();
        points
    }

    fn point(&self, mut number: usize) -> Point {
        let next_index = |range: &Range<usize>| {
            let index = range.start + number % range.len();
            number /= range.len();
            index
        };
        self.0.iter().map(next_index).collect()
    }

    /// Returns a smaller region around `best`, which was one of `count` points in this one. Words
    /// and booleans have no neighbours, so they keep all their values.
    pub fn narrowed(&self, axes: &[Axis], best: &Point, count: usize) -> Self {
        let dimensions = axes.iter().filter(|axis| axis.is_numeric()).count().max(1);
        let gaps = libm::pow(count as f64, 1.0 / dimensions as f64);
        let share = (GAPS_KEPT / gaps).clamp(SHARE_KEPT.start, SHARE_KEPT.end);
        let around = |((range, axis), index): ((&Range<usize>, &Axis), &usize)| {
            if !axis.is_numeric() {
                return range.clone();
            }
            let reach = (range.len() as f64 * share / 2.0).ceil() as usize;
            index.saturating_sub(reach)..(index + reach + 1).min(axis.values.len())
        };
        Self(self.0.iter().zip(axes).zip(best).map(around).collect())
    }
}
