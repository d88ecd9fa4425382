//! Steers a robot along straight legs, slowly, and gives up if it doesn't go where it is steered.

use botfield_core as world;
use botfield_core::{BodyState, Pose, Setup, Vec2, wrap_angle};

/// Metres and radians a second.
const SPEED: f64 = 0.25;
const SPIN: f64 = 2.5;
/// How near is near enough: metres to a corner, metres to the end, and radians to its heading.
const REACHED: (f64, f64, f64) = (0.02, 0.008, 0.04);
/// The least power that a motor gets, and how much is added a second while the robot doesn't stir.
const EFFORT: (f64, f64) = (0.15, 0.3);
/// It gives up when it is this many metres from its leg, or this many seconds without progress.
const ASTRAY: f64 = 0.05;
const PATIENCE: f64 = 2.5;

pub struct WaypointFollower {
    body: usize,
    /// From the start of the present leg on.
    corners: Vec<Vec2>,
    heading: Option<f64>,
    /// The least that was left of this leg, and the seconds since that fell.
    best: f64,
    stalled: f64,
}

pub enum FollowerStatus {
    Steers([f64; 2]),
    Arrived,
    Failed,
}

impl WaypointFollower {
    pub(super) fn new(body: usize, corners: Vec<Vec2>, heading: Option<f64>) -> Self {
        Self { body, corners, heading, best: f64::INFINITY, stalled: 0.0 }
    }

    /// Called once a tick.
    pub fn steer(&mut self, setup: &Setup, states: &[BodyState]) -> FollowerStatus {
        let (world::Drive::Differential(wheels), pose) =
            (setup.bodies[self.body].drive, states[self.body].pose)
        else {
            return FollowerStatus::Failed;
        };
        let near = |corners: &[Vec2]| if corners.len() > 2 { REACHED.0 } else { REACHED.1 };
        while self
            .corners
            .get(1)
            .is_some_and(|next| next.distance(pose.position()) < near(&self.corners))
        {
            self.corners.remove(0);
            self.best = f64::INFINITY;
        }
        let (distance, turn, off_the_leg) = self.left_to_do(pose);
        if self.corners.len() == 1 && turn.abs() < REACHED.2 {
            return FollowerStatus::Arrived;
        }
        let left = distance + turn.abs() * wheels.wheelbase / 2.0;
        (self.best, self.stalled) = if left < self.best - 0.002 {
            (left, 0.0)
        } else {
            (self.best, self.stalled + setup.tick)
        };
        if off_the_leg > ASTRAY || self.stalled > PATIENCE {
            return FollowerStatus::Failed;
        }
        let speed = (2.5 * distance).min(SPEED) * (1.0 - (turn / 0.3).powi(2)).max(0.0);
        let sideways = (5.0 * turn).clamp(-SPIN, SPIN) * wheels.wheelbase / 2.0;
        let controls = Vec2::new(speed - sideways, speed + sideways) / wheels.top_speed;
        let boost = ((EFFORT.0 + EFFORT.1 * self.stalled) / controls.abs().max_element()).max(1.0);
        FollowerStatus::Steers((controls * boost).to_array())
    }

    /// The distance to the next corner, the turn toward it or to the last heading, and how far the
    /// robot is from where it should be.
    fn left_to_do(&self, pose: Pose) -> (f64, f64, f64) {
        let (from, place) = (self.corners[0], pose.position());
        let Some(&to) = self.corners.get(1) else {
            return (
                0.0,
                self.heading.map_or(0.0, |heading| wrap_angle(heading - pose.angle)),
                place.distance(from),
            );
        };
        let share = ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        (place.distance(to), pose.turn_toward(to), place.distance(from.lerp(to, share)))
    }
}
