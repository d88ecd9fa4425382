//! The layout of a pool: its size and goals, and where the fish, balls and obstacles start.
//!
//! A mission is one of the fish game's sets of rules, such as water polo. A side is a team's end of
//! the pool: 0 is the left and 1 the right.

use std::f64::consts::PI;

use botfield_core::{Edge, Invalid, Pose, Size, Vec2, Wall, wrap_angle};

use super::area::Area;
use super::periods::MatchFormat;
use super::settings::{Ball, Bar, Settings};

/// Parked fish lie at least this many metres to the left of the pool, and this far below it.
const PARKING_DISTANCE: f64 = 10.0;
/// A fish whose x is below this many metres is parked. No fish in the pool gets near it.
const PARKED_BELOW_X: f64 = -1.0;
/// A goal's extent along x, in metres.
const GOAL_DEPTH: f64 = 0.15;
/// A goal's extent along y, in metres.
const GOAL_WIDTH: f64 = 0.4;

/// A mission's pool. Positions are in metres from its lower left corner.
///
/// The fish and the target are given for side 0. Side 1 has them rotated by half a turn around the
/// pool's centre.
#[derive(Debug, Clone)]
pub(super) struct PoolLayout {
    pub size: Size,
    /// Whether the teams play together in halves, or in turns. It is copied from the mission's
    /// definition, so a mission needn't set it.
    pub format: MatchFormat,
    /// Whether each end of the pool has a goal, with a wall on either side of it.
    pub has_goals: bool,
    /// The starting pose of each fish of one team.
    pub fish: Vec<Pose>,
    pub balls: Vec<Ball>,
    /// The fixed obstacles.
    pub obstacles: Vec<Wall>,
    /// The moving obstacles.
    pub moving: Vec<Bar>,
    /// The area that balls should be brought to.
    pub target: Area,
}

impl PoolLayout {
    /// Creates an empty pool of this size, unless the settings give another.
    pub fn new(settings: &Settings, [width, height]: [f64; 2]) -> Self {
        Self {
            size: settings.pool.unwrap_or(Size { width, height }),
            format: MatchFormat::Halves,
            has_goals: false,
            fish: Vec::new(),
            balls: Vec::new(),
            obstacles: Vec::new(),
            moving: Vec::new(),
            target: Area::default(),
        }
    }

    pub fn centre(&self) -> Vec2 {
        Vec2::new(self.size.width, self.size.height) / 2.0
    }

    /// Returns the position at this offset from the pool's centre.
    pub fn centre_plus(&self, x: f64, y: f64) -> Vec2 {
        self.centre() + Vec2::new(x, y)
    }

    /// Converts a position of side 0 to the matching one of `side`.
    pub fn position_for(&self, side: usize, position: Vec2) -> Vec2 {
        if side == 0 { position } else { 2.0 * self.centre() - position }
    }

    /// Converts an area of side 0 to the matching one of `side`.
    pub fn area_for(&self, side: usize, area: Area) -> Area {
        Area::new(self.position_for(side, area.centre()), area.extent())
    }

    /// Returns the starting pose of the fish with this number in its team.
    pub fn fish_start(&self, side: usize, number: usize) -> Pose {
        let pose = self.fish[number];
        Pose::at(
            self.position_for(side, pose.position()),
            wrap_angle(pose.angle + PI * side as f64),
        )
    }

    /// Returns the goal at a side's own end. Side 0's is on the left.
    pub fn goal(&self, side: usize) -> Area {
        let centre = Vec2::new(GOAL_DEPTH / 2.0, self.centre().y);
        self.area_for(side, Area::new(centre, Vec2::new(GOAL_DEPTH, GOAL_WIDTH)))
    }

    /// Returns the pool's four walls, and those beside any goals.
    pub fn boundary_walls(&self) -> Vec<Wall> {
        let extent = Vec2::new(GOAL_DEPTH, (self.size.height - GOAL_WIDTH) / 2.0);
        let beside_left_goal = [extent.y / 2.0, self.size.height - extent.y / 2.0]
            .map(|y| Area::new(Vec2::new(GOAL_DEPTH / 2.0, y), extent));
        let beside_goals = (0..2)
            .flat_map(|side| beside_left_goal.map(|area| self.area_for(side, area).to_wall()));
        let open_edges = [];
        self.size
            .walls(&open_edges)
            .into_iter()
            .chain(beside_goals.filter(|_| self.has_goals))
            .collect()
    }

    /// Applies the user's settings. Their fish and balls replace the mission's, and their obstacles
    /// are added.
    pub fn with_overrides(mut self, settings: &Settings) -> Result<Self, Invalid> {
        if self.has_goals && settings.ball_radius > GOAL_DEPTH / 2.0 {
            let fix = format!("give at most {}", GOAL_DEPTH / 2.0);
            return Err(Invalid::new("ball_radius", "no goal could hold such a ball", fix));
        }
        self.fish = settings.fish.clone().unwrap_or(self.fish);
        self.balls = settings.balls.clone().unwrap_or(self.balls);
        // The user's obstacles come first, so that an error's index matches the settings file. They
        // have been checked already, so `to_wall` needs no key for its errors.
        let added = settings.obstacles.iter().map(|obstacle| obstacle.to_wall(""));
        self.obstacles =
            added.chain(self.obstacles.into_iter().map(Ok)).collect::<Result<_, _>>()?;
        let is_outside = |wall: &Wall| {
            !Edge::all_clear(self.size, wall.pose.position(), -wall.shape.bounding_radius())
        };
        if let Some(index) = self.obstacles[..settings.obstacles.len()].iter().position(is_outside)
        {
            let fix = format!(
                "the pool is {} × {} m, from its lower left corner",
                self.size.width, self.size.height
            );
            return Err(Invalid::new(
                format!("obstacles.{index}"),
                "it lies outside the pool",
                fix,
            ));
        }
        self.moving = [&settings.moving[..], &self.moving].concat();
        Ok(self)
    }
}

/// Returns a pose far outside the pool, where a fish is parked during the other team's turn.
pub(super) fn parking_pose(fish: usize) -> Pose {
    Pose::new(-PARKING_DISTANCE - fish as f64, -PARKING_DISTANCE, 0.0)
}

/// Returns whether a fish with this pose is parked outside the pool.
pub(super) fn is_parked(pose: Pose) -> bool {
    pose.x < PARKED_BELOW_X
}
