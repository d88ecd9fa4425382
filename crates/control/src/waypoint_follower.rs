//! Steers a robot slowly along straight segments between waypoints, and gives up if it strays or
//! stalls.

use botfield_core::{BodyState, Drive, Pose, Setup, Vec2, wrap_angle};

/// The highest forward speed, in metres a second.
const MAX_SPEED: f64 = 0.25;
/// The highest rate of turn, in radians a second.
const MAX_SPIN: f64 = 2.5;
/// A waypoint on the way counts as reached within this many metres.
const WAYPOINT_TOLERANCE: f64 = 0.02;
/// The last waypoint counts as reached within this many metres.
const GOAL_TOLERANCE: f64 = 0.008;
/// The final heading counts as reached within this many radians.
const HEADING_TOLERANCE: f64 = 0.04;
/// The least power that the faster motor gets, from 0 to 1.
const MIN_POWER: f64 = 0.15;
/// The power that is added to that for each second without progress, to overcome friction.
const STALL_POWER_RAMP: f64 = 0.3;
/// The follower gives up when the robot is this many metres from its segment.
const MAX_CROSS_TRACK_ERROR: f64 = 0.05;
/// The follower gives up after this many seconds without progress.
const STALL_TIMEOUT: f64 = 2.5;
/// The least fall in the remaining wheel travel that counts as progress, in metres.
const MIN_PROGRESS: f64 = 0.002;
/// The forward speed for each metre to the next waypoint, in metres a second.
const DISTANCE_GAIN: f64 = 2.5;
/// The rate of turn for each radian of heading error, in radians a second.
const HEADING_GAIN: f64 = 5.0;
/// At this heading error or more, in radians, the robot only turns on the spot.
const TURN_IN_PLACE_ERROR: f64 = 0.3;

/// A proportional controller that drives one robot along a planned path.
pub struct WaypointFollower {
    body: usize,
    /// The remaining waypoints, from the start of the current segment on.
    waypoints: Vec<Vec2>,
    /// The heading to turn to at the last waypoint, in radians, if there is one.
    heading: Option<f64>,
    /// The lowest value so far of the distance that the wheels must still roll to finish this
    /// segment, in metres.
    least_remaining: f64,
    /// The time since `least_remaining` last fell.
    stalled_seconds: f64,
}

/// The result of one tick of following a path.
pub enum FollowerStatus {
    /// The robot is on its way, and needs these commands for its left and right motor.
    Driving([f64; 2]),
    /// The robot has reached the goal.
    Arrived,
    /// The robot has strayed from the path, has stalled, or has no wheels.
    Failed,
}

/// How far a robot is from its next waypoint and from its path.
struct TrackingError {
    /// The distance to the next waypoint, in metres.
    distance: f64,
    /// The turn toward the next waypoint, or to the final heading, in radians.
    turn: f64,
    /// The distance from the current segment, in metres.
    cross_track: f64,
}

impl WaypointFollower {
    pub(super) fn new(body: usize, waypoints: Vec<Vec2>, heading: Option<f64>) -> Self {
        Self { body, waypoints, heading, least_remaining: f64::INFINITY, stalled_seconds: 0.0 }
    }

    /// Returns the remaining waypoints, from the start of the current segment on.
    pub fn waypoints(&self) -> &[Vec2] {
        &self.waypoints
    }

    /// Returns the next motor commands, or how the drive ended. Call this once a tick.
    pub fn steer(&mut self, setup: &Setup, states: &[BodyState]) -> FollowerStatus {
        let pose = states[self.body].pose;
        let Drive::Differential(wheels) = setup.bodies[self.body].drive else {
            return FollowerStatus::Failed;
        };
        let tolerance = |waypoints: &[Vec2]| {
            // With only two waypoints left, the next one is the goal.
            if waypoints.len() > 2 { WAYPOINT_TOLERANCE } else { GOAL_TOLERANCE }
        };
        while self
            .waypoints
            .get(1)
            .is_some_and(|next| next.distance(pose.position()) < tolerance(&self.waypoints))
        {
            self.waypoints.remove(0);
            self.least_remaining = f64::INFINITY;
        }
        let TrackingError { distance, turn, cross_track } = self.tracking_error(pose);
        if self.waypoints.len() == 1 && turn.abs() < HEADING_TOLERANCE {
            return FollowerStatus::Arrived;
        }
        let remaining = distance + turn.abs() * wheels.wheelbase / 2.0;
        if remaining < self.least_remaining - MIN_PROGRESS {
            self.least_remaining = remaining;
            self.stalled_seconds = 0.0;
        } else {
            self.stalled_seconds += setup.tick;
        }
        if cross_track > MAX_CROSS_TRACK_ERROR || self.stalled_seconds > STALL_TIMEOUT {
            return FollowerStatus::Failed;
        }
        let speed = (DISTANCE_GAIN * distance).min(MAX_SPEED)
            * (1.0 - (turn / TURN_IN_PLACE_ERROR).powi(2)).max(0.0);
        let turn_speed = (HEADING_GAIN * turn).clamp(-MAX_SPIN, MAX_SPIN) * wheels.wheelbase / 2.0;
        let controls = Vec2::new(speed - turn_speed, speed + turn_speed) / wheels.top_speed;
        // Both controls are scaled up until the faster motor has enough power to overcome friction.
        // On a slow robot both are scaled down, since clipping one alone would spoil the steering.
        let fastest = controls.abs().max_element();
        let wanted = fastest.max(MIN_POWER + STALL_POWER_RAMP * self.stalled_seconds).min(1.0);
        FollowerStatus::Driving((controls * (wanted / fastest)).to_array())
    }

    fn tracking_error(&self, pose: Pose) -> TrackingError {
        let from = self.waypoints[0];
        let position = pose.position();
        let Some(&to) = self.waypoints.get(1) else {
            return TrackingError {
                distance: 0.0,
                turn: self.heading.map_or(0.0, |heading| wrap_angle(heading - pose.angle)),
                cross_track: position.distance(from),
            };
        };
        let fraction =
            ((position - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        TrackingError {
            distance: position.distance(to),
            turn: pose.turn_toward(to),
            cross_track: position.distance(from.lerp(to, fraction)),
        }
    }
}
