//! Whether outlines meet, at rest and on the move. The tests are ours, since a whole tick of six
//! kinematic robots has less time than one of parry's turning sweeps takes.

use botfield_core::{Pose, Shape, Vec2};

use super::query::Placed;

/// Metres. A sweep may miss a graze that is shallower than this.
const GRAZE: f64 = 0.002;

#[derive(Debug, Clone, Copy)]
pub(super) struct Outline {
    pub shape: Shape,
    pub centre: Vec2,
    pub heading: Vec2,
}

impl From<&Placed> for Outline {
    fn from(&Placed { shape, centre, heading, .. }: &Placed) -> Self {
        Self { shape, centre, heading }
    }
}

pub fn overlap(a: (Shape, Pose), b: (Shape, Pose)) -> bool {
    Outline::new(a.0, a.1).separation(&Outline::new(b.0, b.1)) < 0.0
}

impl Outline {
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { shape, centre: pose.position(), heading: pose.heading() }
    }

    fn local(&self, vector: Vec2) -> Vec2 {
        Vec2::new(vector.dot(self.heading), self.heading.perp_dot(vector))
    }

    /// Negative inside.
    pub fn distance_to(&self, point: Vec2) -> f64 {
        match self.shape {
            Shape::Circle { radius } => self.centre.distance(point) - radius,
            Shape::Rectangle { length, width } => {
                let beyond = self.local(point - self.centre).abs() - Vec2::new(length, width) / 2.0;
                beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0)
            }
        }
    }

    /// No more than the distance between them, and negative just when they overlap.
    #[inline(always)]
    pub fn separation(&self, other: &Self) -> f64 {
        match (self.shape, other.shape) {
            (Shape::Circle { radius }, _) => other.distance_to(self.centre) - radius,
            (_, Shape::Circle { radius }) => self.distance_to(other.centre) - radius,
            (
                Shape::Rectangle { length, width },
                Shape::Rectangle { length: theirs, width: wide },
            ) => {
                let (offset, turn) = (other.centre - self.centre, self.local(other.heading).abs());
                let extent = |half: Vec2| turn * half.x + Vec2::new(turn.y, turn.x) * half.y;
                let (own, others) = (Vec2::new(length, width) / 2.0, Vec2::new(theirs, wide) / 2.0);
                let along_own = self.local(offset).abs() - own - extent(others);
                let along_others = other.local(offset).abs() - others - extent(own);
                let larger = |a: f64, b: f64| if a > b { a } else { b };
                larger(larger(along_own.x, along_own.y), larger(along_others.x, along_others.y))
            }
        }
    }

    /// A circle's corners are those of the square inside it.
    pub fn has_a_corner_in(&self, other: &Self) -> bool {
        let half = match self.shape {
            Shape::Circle { radius } => Vec2::splat(radius * std::f64::consts::FRAC_1_SQRT_2),
            Shape::Rectangle { length, width } => Vec2::new(length, width) / 2.0,
        };
        [half, -half, half * Vec2::new(1.0, -1.0), half * Vec2::new(-1.0, 1.0)]
            .iter()
            .any(|corner| other.distance_to(self.centre + self.heading.rotate(*corner)) <= 0.0)
    }

    pub fn halfway_to(&self, end: &Self) -> Self {
        let heading = (self.heading + end.heading).normalize_or(self.heading.perp());
        Self { shape: self.shape, centre: self.centre.midpoint(end.centre), heading }
    }
}

/// Two outlines at one moment.
type Pair<'a> = [&'a Outline; 2];

/// Whether two outlines meet between two moments, in which no point of one travels farther than
/// `travel` past the other. Two that begin in each other may still move, unless that is deeper in.
#[inline]
pub(super) fn meet(from: Pair<'_>, to: Pair<'_>, travel: f64) -> bool {
    let after = to[0].separation(to[1]);
    if after >= travel {
        return false;
    }
    let before = from[0].separation(from[1]);
    if before < 0.0 || after < 0.0 {
        return after < before.min(0.0);
    }
    meet_between((from, before), (to, after), travel)
}

fn meet_between(from: (Pair<'_>, f64), to: (Pair<'_>, f64), travel: f64) -> bool {
    if from.1 + to.1 + 2.0 * GRAZE >= travel {
        return false;
    }
    let [a, b] = [0, 1].map(|which| from.0[which].halfway_to(to.0[which]));
    let middle = ([&a, &b], a.separation(&b));
    middle.1 < 0.0
        || meet_between(from, middle, travel / 2.0)
        || meet_between(middle, to, travel / 2.0)
}

#[cfg(test)]
mod tests {
    use botfield_core::Random;

    use super::*;

    #[test]
    fn a_sweep_agrees_with_parry_at_two_hundred_moments_along_it() {
        let (mut random, mut met) = (Random::new(1, "sweeps"), [0; 2]);
        for round in 0..4000 {
            let mut about = |most: f64| random.between(-most, most);
            let mover = match round % 4 {
                0 => Shape::Circle { radius: 0.2 },
                _ => Shape::Rectangle { length: 0.5, width: 0.4 },
            };
            let wall = Placed::new(
                Shape::Rectangle { length: 0.01, width: 0.31 + about(0.3) },
                Pose::new(about(0.8), about(0.8), about(3.0)),
            );
            let (from, to) =
                (Pose::new(0.0, 0.0, 0.0), Pose::new(about(0.9), about(0.9), about(1.0)));
            let gap = |step: i32| {
                let placed = Placed::new(mover, from.blend(to, f64::from(step) / 200.0));
                placed.gap_to(&wall, 0.1).map_or(0.1, |gap| gap.distance)
            };
            let least = (0..=200).map(gap).fold(1.0, f64::min);
            if gap(0) < 0.0 || least.abs() < 0.006 {
                continue;
            }
            let (fixed, travel) =
                (Outline::from(&wall), to.position().length() + to.angle.abs() * mover.reach());
            let found = meet(
                [&Outline::new(mover, from), &fixed],
                [&Outline::new(mover, to), &fixed],
                travel,
            );
            assert_eq!(found, least < 0.0, "round {round}: {least}");
            met[usize::from(found && gap(200) > 0.0)] += 1;
        }
        assert!(met[1] > 50, "only {} passed right through", met[1]);
    }
}
