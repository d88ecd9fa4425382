//! Lines of one pixel across the map. Each pixel knows how far the nearest obstacle is, so a line
//! is followed in strides, with the same result as pixel by pixel.

use super::grid::{Grid, SOLID};

#[derive(Debug)]
pub(super) struct SightMap {
    width: usize,
    /// In a king's moves.
    room: Vec<u8>,
}

impl SightMap {
    pub fn new(grid: &Grid) -> Self {
        let width = grid.width;
        let mut room: Vec<u8> =
            grid.cells.iter().map(|cell| if *cell == SOLID { 0 } else { u8::MAX }).collect();
        // Each pass takes from the row above and from the left, and then turns the map around.
        for _ in 0..2 {
            let mut above = vec![u8::MAX; width + 2];
            for row in room.chunks_exact_mut(width) {
                // In loops of their own, the three above are taken for many cells at once.
                for shift in 0..3 {
                    for (cell, over) in row.iter_mut().zip(&above[shift..]) {
                        *cell = (*cell).min(over.saturating_add(1));
                    }
                }
                let mut left = u32::from(u8::MAX);
                for cell in row.iter_mut() {
                    left = u32::from(*cell).min(left + 1);
                    *cell = left as u8;
                }
                above[1..=width].copy_from_slice(row);
            }
            room.reverse();
        }
        Self { width, room }
    }

    /// `hunch` is the share of the line at which it was last blocked. That pixel is tried first.
    #[inline]
    pub fn is_clear(&self, a: [usize; 2], b: [usize; 2], hunch: &mut f32) -> bool {
        // In one order, so that whoever is seen also sees.
        let [from, to] = if a[0] < b[0] || (a[0] == b[0] && a[1] < b[1]) { [a, b] } else { [b, a] }
            .map(|pixel| pixel.map(|index| index as i64));
        let way = [to[0] - from[0], to[1] - from[1]];
        let steps = way[0].abs().max(way[1].abs()).max(1);
        // With 32 bits after the point.
        let unit = (1_u64 << 32) as f64 / steps as f64;
        let (stride, start) = (
            way.map(|length| (length as f64 * unit) as i64),
            from.map(|index| (index << 32) + (1 << 31)),
        );
        let room_at = |step: i64| {
            let [column, row] =
                [0, 1].map(|axis| ((start[axis] + stride[axis] * step) >> 32) as usize);
            self.room[row * self.width + column]
        };
        if room_at((*hunch * steps as f32) as i64) == 0 {
            return false;
        }
        let mut step = 0;
        while step <= steps {
            let room = room_at(step);
            if room == 0 {
                // Well inside the obstacle the hunch holds for longer.
                let deeper = [12, 6, 3]
                    .map(|depth| step + depth)
                    .into_iter()
                    .find(|step| *step <= steps && room_at(*step) == 0);
                *hunch = deeper.unwrap_or(step) as f32 / steps as f32;
                return false;
            }
            step += i64::from(room);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Random;

    use super::*;

    #[test]
    fn strides_find_what_single_steps_do() {
        let mut random = Random::new(1, "lines");
        let cells =
            (0..200 * 120).map(|_| if random.chance(0.006) { SOLID } else { b'.' }).collect();
        let strides = SightMap::new(&Grid { width: 200, height: 120, cells });
        let steps =
            SightMap { width: 200, room: strides.room.iter().map(|room| (*room).min(1)).collect() };
        let (mut clear, mut hunch) = (0, 0.0);
        for _ in 0..5000 {
            let [a, b] = [(); 2].map(|()| [200, 120].map(|side| random.bits() as usize % side));
            assert_eq!(strides.is_clear(a, b, &mut hunch), steps.is_clear(b, a, &mut 0.0));
            clear += usize::from(strides.is_clear(a, b, &mut 0.0));
        }
        assert!((1000..4000).contains(&clear), "{clear}");
    }
}
