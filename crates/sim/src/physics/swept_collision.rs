//! Continuous collision detection: whether two moving shapes collide at any time during a step.
//!
//! The move is bisected until the shapes overlap, or are too far apart to touch in what is left.
//! The parry library's time of impact query would also work, but it is too slow: one call takes
//! longer than simulating a whole tick should.

use super::separating_axis::OrientedShape;

/// The test may miss a graze that is shallower than this, in metres.
const GRAZE_TOLERANCE: f64 = 0.002;

/// Two shapes at the same instant.
type ShapePair<'a> = [&'a OrientedShape; 2];

/// One end of an interval that is being bisected.
#[derive(Clone, Copy)]
struct SweepSample<'a> {
    shapes: ShapePair<'a>,
    /// The separation of the shapes, in metres.
    separation: f64,
}

/// Returns whether two shapes collide on their way from `start` to `end`.
///
/// `travel` bounds how far any point of one moves relative to the other, in metres. Shapes that
/// already overlap at the start collide only if they end deeper in each other, so they can get
/// free.
#[inline]
pub(super) fn collide_during_move(start: ShapePair<'_>, end: ShapePair<'_>, travel: f64) -> bool {
    let end = SweepSample { shapes: end, separation: end[0].separation(end[1]) };
    if end.separation >= travel {
        return false;
    }
    let start = SweepSample { shapes: start, separation: start[0].separation(start[1]) };
    if start.separation < 0.0 || end.separation < 0.0 {
        return end.separation < start.separation.min(0.0);
    }
    collide_between(start, end, travel)
}

/// Bisects an interval at both ends of which the shapes are apart.
fn collide_between(start: SweepSample<'_>, end: SweepSample<'_>, travel: f64) -> bool {
    // To touch in between, the shapes would have to close one gap and then open the other.
    if start.separation + end.separation + 2.0 * GRAZE_TOLERANCE >= travel {
        return false;
    }
    let [a, b] = [0, 1].map(|side| start.shapes[side].halfway_to(end.shapes[side]));
    let middle = SweepSample { shapes: [&a, &b], separation: a.separation(&b) };
    middle.separation < 0.0
        || collide_between(start, middle, travel / 2.0)
        || collide_between(middle, end, travel / 2.0)
}

#[cfg(test)]
mod tests {
    use botfield_core::{Pose, Random, Shape};

    use super::*;
    use crate::physics::collider::Collider;

    /// Shapes that come within this many metres of just touching are skipped as a graze.
    const GRAZE_DISTANCE: f64 = 0.006;

    #[test]
    fn the_swept_test_agrees_with_parry_at_two_hundred_poses_along_the_move() {
        let mut random = Random::new(1, "sweeps");
        let mut tunnelling_moves = 0;
        for round in 0..4000 {
            let mut plus_minus = |limit: f64| random.between(-limit, limit);
            let shape = match round % 4 {
                0 => Shape::Circle { radius: 0.2 },
                _ => Shape::Rectangle { length: 0.5, width: 0.4 },
            };
            let wall = Collider::new(
                Shape::Rectangle { length: 0.01, width: 0.31 + plus_minus(0.3) },
                Pose::new(plus_minus(0.8), plus_minus(0.8), plus_minus(3.0)),
            );
            let start = Pose::new(0.0, 0.0, 0.0);
            let end = Pose::new(plus_minus(0.9), plus_minus(0.9), plus_minus(1.0));
            let distance_at = |step: i32| {
                let collider =
                    Collider::new(shape, start.interpolate(end, f64::from(step) / 200.0));
                collider.contact_with(&wall, 0.1).map_or(0.1, |contact| contact.distance)
            };
            let min_distance = (0..=200).map(distance_at).fold(1.0, f64::min);
            // The two methods may disagree about a graze, or about a move that starts in the wall.
            if distance_at(0) < 0.0 || min_distance.abs() < GRAZE_DISTANCE {
                continue;
            }
            let wall_shape = OrientedShape::from(&wall);
            let travel = end.position().length() + end.angle.abs() * shape.bounding_radius();
            let collides = collide_during_move(
                [&OrientedShape::new(shape, start), &wall_shape],
                [&OrientedShape::new(shape, end), &wall_shape],
                travel,
            );
            assert_eq!(collides, min_distance < 0.0, "round {round}: {min_distance}");
            tunnelling_moves += u32::from(collides && distance_at(200) > 0.0);
        }
        assert!(tunnelling_moves > 50, "only {tunnelling_moves} passed right through");
    }
}
