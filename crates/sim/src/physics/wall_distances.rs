//! Distance, ray and penetration queries against a setup's walls.

use botfield_core::{Body, JointAngles, Pose, Setup, Vec2};

use super::collider::{Collider, wall_colliders};
use super::separating_axis::OrientedShape;
use super::swimmer_collider::SwimmerCollider;
use super::wall_grid::WallGrid;

/// A setup's solid walls, with a spatial index that makes repeated queries fast.
pub struct WallDistances {
    walls: Vec<Collider>,
    grid: WallGrid,
    /// The distance within which the grid finds every wall, in metres.
    range: f64,
}

impl WallDistances {
    /// Indexes the walls for queries up to `range` metres from a point. To measure a body's
    /// penetration, the range must be at least its bounding radius.
    pub fn new(setup: &Setup, range: f64) -> Self {
        let walls = wall_colliders(setup);
        Self { grid: WallGrid::new(setup.size, &walls, range), walls, range }
    }

    /// Returns the walls whose bounding boxes are within `distance` metres of `point`.
    fn walls_near(&self, point: Vec2, distance: f64) -> impl Iterator<Item = &Collider> {
        let candidates = self.grid.walls_near(point).map(|wall| &self.walls[wall]);
        candidates.filter(move |wall| wall.aabb_is_within(point, distance))
    }

    /// Returns the distance to the nearest wall in metres, capped at `max_distance`. It is negative
    /// inside a wall.
    pub fn clearance(&self, point: Vec2, max_distance: f64) -> f64 {
        self.walls_near(point, max_distance)
            .map(|wall| OrientedShape::from(wall).signed_distance(point))
            .fold(max_distance, f64::min)
    }

    /// Casts a ray from `from` to `to`, and returns the distance to the first wall in metres, or
    /// `None` if the way is clear.
    pub fn cast_ray(&self, from: Vec2, to: Vec2) -> Option<f64> {
        let (direction, length) = (to - from).normalize_and_length();
        // The grid has a limited range, so walls are looked up at the midpoints of short pieces.
        let piece_count = (length / self.range).ceil().max(1.0);
        let half_piece = length / piece_count / 2.0;
        let walls = (0..piece_count as u32).flat_map(|piece| {
            self.walls_near(from + direction * half_piece * f64::from(2 * piece + 1), half_piece)
        });
        walls
            .filter_map(|wall| wall.cast_ray(from, direction))
            .filter(|distance| *distance <= length)
            .min_by(f64::total_cmp)
    }

    /// Returns the deepest penetration of `body` into any wall, in metres, or 0 if it is clear.
    /// `tail` matters only for a swimmer, which is a robot fish.
    pub fn penetration_depth(&self, body: &Body, pose: Pose, tail: JointAngles) -> f64 {
        let mut walls = self.walls_near(pose.position(), body.bounding_radius()).peekable();
        if walls.peek().is_none() {
            return 0.0;
        }
        if body.drive.swims() {
            let swimmer = SwimmerCollider::at_rest(pose, tail);
            let margin = 0.0;
            let mut depth = 0.0_f64;
            walls.for_each(|wall| {
                swimmer.contacts_with_simple(wall, margin, &mut |contact, _| {
                    depth = depth.max(-contact.distance)
                })
            });
            return depth;
        }
        let shape = OrientedShape::new(body.shape, pose);
        walls.map(|wall| -shape.separation(&wall.into())).fold(0.0, f64::max)
    }
}
