//! Gaps between small convex polygons, by their separating axes. They are ours, and checked against
//! parry's, because those allocate for shapes that overlap.

use botfield_core::{Shape, Vec2};

use super::query::{Gap, Placed};

const MOST_CORNERS: usize = 6;

/// A vector for each corner, stored by axis so that the processor works on several at once.
#[derive(Debug, Clone, Copy, Default)]
struct ByCorner {
    x: [f64; MOST_CORNERS],
    y: [f64; MOST_CORNERS],
}

impl ByCorner {
    /// The first is repeated in place of those after `count`, so that no loop depends on the count.
    #[inline]
    fn new(count: usize, vector: impl Fn(usize) -> Vec2) -> Self {
        let mut this = Self::default();
        for index in 0..MOST_CORNERS {
            (this.x[index], this.y[index]) = vector(if index < count { index } else { 0 }).into();
        }
        this
    }

    #[inline]
    fn at(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index], self.y[index])
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Convex {
    /// Counter-clockwise.
    corners: ByCorner,
    /// Outward, of the edge that begins at each corner.
    normals: ByCorner,
    /// Of a circle around it.
    pub centre: Vec2,
    pub radius: f64,
}

impl Convex {
    pub fn new(points: &[Vec2]) -> Self {
        let count = points.len();
        let normal =
            |index: usize| (points[index] - points[(index + 1) % count]).perp().normalize();
        let centre = points.iter().sum::<Vec2>() / count as f64;
        Self {
            corners: ByCorner::new(count, |index| points[index]),
            normals: ByCorner::new(count, normal),
            centre,
            radius: points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max),
        }
    }

    /// None for a circle.
    pub fn of(placed: &Placed) -> Option<Self> {
        const NORMALS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        let Shape::Rectangle { length, width } = placed.shape else { return None };
        let half = Vec2::new(length, width) / 2.0;
        let own = Self {
            corners: ByCorner::new(4, |index| (NORMALS[index] - NORMALS[index].perp()) * half),
            normals: ByCorner::new(4, |index| NORMALS[index]),
            centre: Vec2::ZERO,
            radius: half.length(),
        };
        Some(own.moved(placed.centre, placed.heading))
    }

    #[inline]
    pub fn moved(&self, to: Vec2, heading: Vec2) -> Self {
        Self {
            corners: ByCorner::new(MOST_CORNERS, |index| {
                to + heading.rotate(self.corners.at(index))
            }),
            normals: ByCorner::new(MOST_CORNERS, |index| heading.rotate(self.normals.at(index))),
            centre: to + heading.rotate(self.centre),
            radius: self.radius,
        }
    }

    fn edge(&self, index: usize) -> [Vec2; 2] {
        [self.corners.at(index), self.corners.at((index + 1) % MOST_CORNERS)]
    }

    /// The first edge for which `measure` of its index is highest, and that value.
    #[inline]
    fn best_edge(measure: impl Fn(usize) -> f64) -> (usize, f64) {
        let values = (0..MOST_CORNERS).map(measure).enumerate();
        values.fold((0, f64::NEG_INFINITY), |a, b| if b.1 > a.1 { b } else { a })
    }

    #[inline]
    fn widest_gap(&self, other: &Self) -> (usize, f64) {
        let mut lowest = [f64::INFINITY; MOST_CORNERS];
        for corner in (0..MOST_CORNERS).map(|index| other.corners.at(index)) {
            for (edge, lowest) in lowest.iter_mut().enumerate() {
                let height = self.normals.at(edge).dot(corner);
                *lowest = if *lowest < height { *lowest } else { height };
            }
        }
        Self::best_edge(|edge| lowest[edge] - self.normals.at(edge).dot(self.corners.at(edge)))
    }

    pub fn gap_to_circle(&self, centre: Vec2, radius: f64) -> Gap {
        let (index, height) =
            Self::best_edge(|edge| self.normals.at(edge).dot(centre - self.corners.at(edge)));
        let [from, to] = self.edge(index);
        let share = (centre - from).dot(to - from) / from.distance_squared(to);
        let nearest = from.lerp(to, share.clamp(0.0, 1.0));
        let (normal, distance) = match height > 1e-9 {
            true => (centre - nearest).normalize_and_length(),
            false => (self.normals.at(index), height),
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
        let (normal, [corner, end]) = (self.normals.at(index), self.edge(index));
        let [from, to] = other.edge(Self::best_edge(|edge| -other.normals.at(edge).dot(normal)).0);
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
    use botfield_core::{Pose, Random};

    use super::*;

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
