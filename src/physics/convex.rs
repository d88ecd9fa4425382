//! Gaps between small convex polygons, by their separating axes. They are ours, and checked against
//! parry's, because those allocate for shapes that overlap.

use super::query::{Gap, Placed};
use crate::world::{Shape, Vec2};

const MOST_CORNERS: usize = 6;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Convex {
    /// Counter-clockwise, each with the outward normal of the edge that begins there.
    corners: [(Vec2, Vec2); MOST_CORNERS],
    count: usize,
    /// Of a circle around it.
    pub centre: Vec2,
    pub radius: f64,
}

impl Convex {
    pub fn new(points: &[Vec2]) -> Self {
        let count = points.len();
        let mut corners = [Default::default(); MOST_CORNERS];
        for (index, point) in points.iter().enumerate() {
            corners[index] = (*point, (*point - points[(index + 1) % count]).perp().normalize());
        }
        let centre = points.iter().sum::<Vec2>() / count as f64;
        let radius = points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max);
        Self { corners, count, centre, radius }
    }

    /// None for a circle.
    pub fn of(placed: &Placed) -> Option<Self> {
        let Shape::Rectangle { length, width } = placed.shape else { return None };
        let (half, mut corners) =
            (Vec2::new(length, width) / 2.0, [Default::default(); MOST_CORNERS]);
        for (corner, normal) in corners.iter_mut().zip([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y])
        {
            *corner = ((normal - normal.perp()) * half, normal);
        }
        let own = Self { corners, count: 4, centre: Vec2::ZERO, radius: half.length() };
        Some(own.moved(placed.centre, placed.heading))
    }

    pub fn moved(&self, to: Vec2, heading: Vec2) -> Self {
        let corner = |(point, normal)| (to + heading.rotate(point), heading.rotate(normal));
        Self {
            corners: self.corners.map(corner),
            centre: to + heading.rotate(self.centre),
            ..*self
        }
    }

    fn corners(&self) -> &[(Vec2, Vec2)] {
        &self.corners[..self.count]
    }

    fn edge(&self, index: usize) -> [Vec2; 2] {
        [index, if index + 1 == self.count { 0 } else { index + 1 }].map(|end| self.corners[end].0)
    }

    /// The edge for which `measure` of its corner and its normal is highest, and that value.
    #[inline]
    fn best_edge(&self, measure: impl Fn(Vec2, Vec2) -> f64) -> (usize, f64) {
        let values = self.corners().iter().map(|(corner, normal)| measure(*corner, *normal));
        values.enumerate().fold((0, f64::NEG_INFINITY), |a, b| if b.1 > a.1 { b } else { a })
    }

    fn widest_gap(&self, other: &Self) -> (usize, f64) {
        self.best_edge(|corner, normal| {
            let heights = other.corners().iter().map(|(point, _)| normal.dot(*point));
            heights.fold(f64::INFINITY, |a, b| if b < a { b } else { a }) - normal.dot(corner)
        })
    }

    pub fn gap_to_circle(&self, centre: Vec2, radius: f64) -> Gap {
        let (index, height) = self.best_edge(|corner, normal| normal.dot(centre - corner));
        let [from, to] = self.edge(index);
        let share = (centre - from).dot(to - from) / from.distance_squared(to);
        let nearest = from.lerp(to, share.clamp(0.0, 1.0));
        let (normal, distance) = match height > 1e-9 {
            true => (centre - nearest).normalize_and_length(),
            false => (self.corners[index].1, height),
        };
        Gap { points: [nearest, centre - normal * radius], normal, distance: distance - radius }
    }

    /// Up to two gaps, at the ends of where their nearest edges face each other, so that neither can
    /// turn into the other. Those wider than `margin` are left out.
    pub fn gaps_to(&self, other: &Self, margin: f64, mut found: impl FnMut(Gap)) {
        let own = self.widest_gap(other);
        if own.1 > margin {
            return;
        }
        let theirs = other.widest_gap(self);
        if own.1 >= theirs.1 {
            self.gaps_from(own.0, other, margin, found);
        } else if theirs.1 <= margin {
            other.gaps_from(theirs.0, self, margin, |gap| found(gap.reversed()));
        }
    }

    fn gaps_from(&self, index: usize, other: &Self, margin: f64, mut found: impl FnMut(Gap)) {
        let ((corner, normal), [_, end]) = (self.corners[index], self.edge(index));
        let [from, to] = other.edge(other.best_edge(|_, theirs| -theirs.dot(normal)).0);
        let along = |point: Vec2| normal.perp_dot(point - corner);
        // What lies just beside the edge may slide in front of it.
        let (low, high) = (-margin / 4.0, along(end) + margin / 4.0);
        for point in [from, to] {
            let share = (along(point).clamp(low, high) - along(from)) / (along(to) - along(from));
            let point = from.lerp(to, share.clamp(0.0, 1.0));
            let distance = normal.dot(point - corner);
            if distance <= margin {
                found(Gap { points: [point - normal * distance, point], normal, distance });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Pose, Random};

    #[test]
    fn gaps_agree_with_parrys() {
        let (mut random, mut overlaps) = (Random::new(1, "gaps"), 0);
        for _ in 0..3000 {
            let mut about = |most: f64| random.between(-most, most);
            let [a, b] = [(); 2].map(|()| {
                let shape = Shape::Rectangle { length: 0.3 + about(0.2), width: 0.1 + about(0.09) };
                Placed::new(shape, Pose::new(about(0.2), about(0.2), about(3.0)))
            });
            let ball = Placed::new(Shape::Circle { radius: 0.05 }, Pose::at(b.centre, 0.0));
            let [own, other] = [a, b].map(|placed| Convex::of(&placed).unwrap());
            let to_ball = own.gap_to_circle(ball.centre, 0.05).distance;
            assert!((to_ball - a.gap_to(&ball, 1.0).unwrap().distance).abs() < 1e-9);

            let (mut least, exact) = (f64::INFINITY, a.gap_to(&b, 1.0).unwrap().distance);
            own.gaps_to(&other, 4.0, |gap| least = least.min(gap.distance));
            // Between two corners an axis gives less than the distance.
            assert!(least < exact + 1e-6 && least > exact.min(0.0) - 1e-6, "{least} {exact}");
            assert_eq!(least < 0.0, exact < 0.0);
            overlaps += u32::from(exact < 0.0);
        }
        assert!((500..2500).contains(&overlaps));
    }
}
