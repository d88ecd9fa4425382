//! Distances to a setup's walls, for those who ask many times.

use botfield_core::{Body, JointAngles, Pose, Setup, Vec2};

use super::hull::Hull;
use super::outline::Outline;
use super::query::{Placed, solid_walls};
use super::wall_index::WallIndex;

pub struct WallDistances {
    walls: Vec<Placed>,
    index: WallIndex,
    range: f64,
}

impl WallDistances {
    /// It knows of no distance over `range`, which must be at least the reach of any body.
    pub fn new(setup: &Setup, range: f64) -> Self {
        let walls = solid_walls(setup);
        Self { index: WallIndex::new(setup.size, &walls, range), walls, range }
    }

    fn near(&self, point: Vec2, metres: f64) -> impl Iterator<Item = &Placed> {
        let listed = self.index.near(point).map(|wall| &self.walls[wall]);
        listed.filter(move |wall| wall.box_is_within(point, metres))
    }

    /// Metres to the nearest wall, up to `most`. Negative inside one.
    pub fn clearance(&self, point: Vec2, most: f64) -> f64 {
        self.near(point, most)
            .map(|wall| Outline::from(wall).distance_to(point))
            .fold(most, f64::min)
    }

    /// Metres from `from` to the first wall on the straight way to `to`.
    pub fn first_wall(&self, from: Vec2, to: Vec2) -> Option<f64> {
        let (way, length) = (to - from).normalize_and_length();
        let legs = (length / self.range).ceil().max(1.0);
        let half = length / legs / 2.0;
        let walls = (0..legs as u32)
            .flat_map(|leg| self.near(from + way * half * f64::from(2 * leg + 1), half));
        walls
            .filter_map(|wall| wall.along_ray(from, way))
            .filter(|metres| *metres <= length)
            .min_by(f64::total_cmp)
    }

    /// By how many metres a body lies in the walls.
    pub fn depth(&self, body: &Body, pose: Pose, tail: JointAngles) -> f64 {
        let (mut near, mut depth) = (self.near(pose.position(), body.reach()).peekable(), 0.0_f64);
        if near.peek().is_none() {
            return 0.0;
        }
        if body.drive.swims() {
            let hull = Hull::new(pose, tail, [0.0; 3]);
            near.for_each(|wall| {
                hull.gaps_to_shape(wall, 0.0, &mut |gap, _| depth = depth.max(-gap.distance))
            });
            return depth;
        }
        let outline = Outline::new(body.shape, pose);
        near.map(|wall| -outline.separation(&wall.into())).fold(0.0, f64::max)
    }
}
