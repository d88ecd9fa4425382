//! RoboMaster's local planner: steers a robot down a cost field (the cost-to-go from every cell to
//! one goal), around other robots, and frees it when stuck.
//!
//! Each tick it samples headings all around the robot, and turns toward the cheapest. Its commands
//! are `[velocity, rotation]`, as fractions of their maximums. Costs are roughly in metres of path.

use std::f64::consts::TAU;

use botfield_core::{Pose, Random, Vec2, direction, wrap_angle};

use super::battlefield::Battlefield;
use super::cost_field::CostField;
use super::nav_grid::NavGrid;
use super::settings::Settings;

/// The number of headings that are sampled.
const HEADINGS: u32 = 32;
/// How far ahead each heading is evaluated, in robot radii.
const LOOK_AHEAD: f64 = 0.9;
/// The distance from another robot within which a position costs extra, in robot radii.
const AVOIDANCE_DISTANCE: f64 = 2.5;
/// The cost of each metre by which a position is within that distance.
const AVOIDANCE_WEIGHT: f64 = 6.0;
/// The reward for each metre moved sideways during a detour.
const DETOUR_WEIGHT: f64 = 3.0;
/// The cost of turning by a radian, in robot radii.
const TURN_WEIGHT: f64 = 0.12;
/// The heading error, in radians, from which the robot turns on the spot.
const TURN_IN_PLACE_ANGLE: f64 = 0.9;
/// A robot is stuck if both its speed and its turn rate are below this fraction of their maximums.
const STUCK_SPEED: f64 = 0.08;
/// The time over which those speeds are measured, in seconds.
const STUCK_CHECK_PERIOD: f64 = 0.6;
/// The fall in cost that counts as progress, in robot radii.
const MIN_PROGRESS: f64 = 0.2;
/// The rise in cost that means that the goal has changed, in robot radii.
const NEW_GOAL_COST_JUMP: f64 = 3.0;
/// The rotation command for each radian of heading error.
const HEADING_GAIN: f64 = 2.0;
/// The chance that a stuck robot tries backward instead of forward.
const RECOVERY_REVERSE_CHANCE: f64 = 0.7;
/// The size of a stuck robot's velocity command.
const RECOVERY_VELOCITY: f64 = 0.5;
/// The largest rotation command of a stuck robot.
const RECOVERY_ROTATION: f64 = 0.6;

/// The steering state of one robot.
#[derive(Debug, Clone, Default)]
pub(super) struct LocalPlanner {
    /// The pose at the last check for being stuck.
    checked_pose: Pose,
    seconds_since_check: f64,
    /// The random `[velocity, rotation]` with which a stuck robot tries to get free.
    recovery_motion: [f64; 2],
    recovery_seconds_left: f64,
    /// The cost-to-go when the robot last made progress.
    best_cost: f64,
    seconds_without_progress: f64,
    /// The side on which the robot passes whatever blocks it: 1 for left and -1 for right.
    detour_side: f64,
    detour_seconds_left: f64,
}

/// Returns the rotation command that corrects a heading error of `angle` radians. The gain is low
/// enough to tolerate a camera's latency.
pub(super) fn rotation_for(angle: f64) -> f64 {
    (HEADING_GAIN * angle).clamp(-1.0, 1.0)
}

impl LocalPlanner {
    /// Starts a detour to a random side if the robot has made no progress for a while. Returns 1
    /// during a detour to the left, -1 during one to the right, and otherwise 0.
    fn update_detour(
        &mut self,
        settings: &Settings,
        nav_grid: &NavGrid,
        cost: f64,
        random: &mut Random,
    ) -> f64 {
        let radius = nav_grid.robot_radius;
        // This is the time that the robot needs to turn around and drive its own diameter.
        let timeout = 2.0 * radius / settings.max_speed + 0.5 * TAU / settings.max_turn_rate;
        let is_stalled = (-MIN_PROGRESS * radius..NEW_GOAL_COST_JUMP * radius)
            .contains(&(cost - self.best_cost));
        if !is_stalled || self.detour_seconds_left > 0.0 {
            self.best_cost = cost;
            self.seconds_without_progress = 0.0;
        } else {
            self.seconds_without_progress += settings.tick;
        }
        if self.seconds_without_progress > timeout {
            self.detour_side = if random.chance(0.5) { 1.0 } else { -1.0 };
            self.detour_seconds_left = timeout * random.between(0.5, 1.2);
        }
        self.detour_seconds_left -= settings.tick;
        if self.detour_seconds_left > 0.0 { self.detour_side } else { 0.0 }
    }

    /// Starts a short random move, usually backward, if the robot has hardly moved of late.
    fn check_if_stuck(&mut self, settings: &Settings, pose: Pose, random: &mut Random) {
        self.seconds_since_check += settings.tick;
        if self.seconds_since_check >= STUCK_CHECK_PERIOD {
            let before = std::mem::replace(&mut self.checked_pose, pose);
            self.seconds_since_check = 0.0;
            // These are the seconds that the motion would have taken at full speed.
            let driven = before.position().distance(pose.position()) / settings.max_speed;
            let turned = wrap_angle(pose.angle - before.angle).abs() / settings.max_turn_rate;
            if driven.max(turned) < STUCK_SPEED * STUCK_CHECK_PERIOD {
                let velocity = if random.chance(RECOVERY_REVERSE_CHANCE) {
                    -RECOVERY_VELOCITY
                } else {
                    RECOVERY_VELOCITY
                };
                let rotation = if random.chance(0.5) {
                    0.0
                } else {
                    random.between(-RECOVERY_ROTATION, RECOVERY_ROTATION)
                };
                self.recovery_motion = [velocity, rotation];
                self.recovery_seconds_left = random.between(0.2, 0.5);
            }
        }
    }

    /// Returns `[velocity, rotation]` for one tick. `others` are the other robots' positions.
    pub fn steer(
        &mut self,
        settings: &Settings,
        field: &Battlefield,
        pose: Pose,
        cost_field: &CostField,
        others: impl Iterator<Item = Vec2> + Clone,
        random: &mut Random,
    ) -> [f64; 2] {
        let nav_grid = &field.nav_grid;
        let radius = nav_grid.robot_radius;
        let costs = cost_field.costs(nav_grid);
        let position = pose.position();
        if self.recovery_seconds_left > 0.0 {
            self.recovery_seconds_left -= settings.tick;
            return self.recovery_motion;
        }
        self.check_if_stuck(settings, pose, random);
        let sideways = (cost_field.goal - position).normalize_or_zero().perp()
            * self.update_detour(settings, nav_grid, costs[nav_grid.node(position)], random);
        let look_ahead =
            (LOOK_AHEAD * radius).min(cost_field.goal.distance(position).max(nav_grid.cell_size));
        let cost = |turn: f64| {
            let point = position + direction(pose.angle + turn) * look_ahead;
            let crowding: f64 = others
                .clone()
                .map(|other| (AVOIDANCE_DISTANCE * radius - other.distance(point)).max(0.0))
                .sum();
            costs[nav_grid.node(point)] + AVOIDANCE_WEIGHT * crowding
                - DETOUR_WEIGHT * sideways.dot(point - position)
                + TURN_WEIGHT * radius * turn.abs()
        };
        let turns =
            (0..HEADINGS).map(|index| wrap_angle(f64::from(index) * TAU / f64::from(HEADINGS)));
        let turn = turns
            .map(|turn| (turn, cost(turn)))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(0.0, |(turn, _)| turn);
        [(1.0 - (turn / TURN_IN_PLACE_ANGLE).powi(2)).max(0.0), rotation_for(turn)]
    }
}
