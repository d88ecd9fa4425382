//! Plans the excitation for system identification: random manoeuvres that reveal a robot's dynamics
//! without collisions, and pushes of obstacles that reveal the floor's friction.
//!
//! A body is one of a match's robots or obstacles, and is known by its index.

use std::f64::consts::TAU;

use botfield_control::{PathPlanner, WaypointFollower};
use botfield_core::{BodyState, Pose, Random, Setup, Vec2, direction};

/// The clearance that a manoeuvre keeps from everything, in metres.
const MARGIN: f64 = 0.04;
/// The seconds that a manoeuvre is assumed to continue after its end, through delay and lag.
const COASTING_TIME: f64 = 0.15;
/// The distance from which a robot approaches an obstacle to push it, in metres.
const RUN_UP: f64 = 0.06;
/// The free distance that a push needs beyond the obstacle, in metres.
const PUSH_DISTANCE: f64 = 0.25;
/// A manoeuvre's kind is a random number below this. Each kind has a range of those numbers, whose
/// length sets how often it is chosen.
const MANOEUVRE_KINDS: u64 = 19;
/// A kind that gives a spin on the spot.
const SPIN_KIND: u64 = u64::MAX;
/// The most random manoeuvres that are tried in search of a clear one.
const MAX_TRIES: usize = 30;
/// The number of directions in which pushing an obstacle is considered.
const PUSH_DIRECTIONS: u32 = 24;
/// The number of steps in which a push's path is checked for clearance.
const PUSH_CHECK_STEPS: u32 = 12;
/// The metres of extra driving that a metre of clearance at a push's end is worth.
const END_CLEARANCE_WEIGHT: f64 = 5.0;
/// The most pushes to which a route is searched.
const MAX_PUSH_ROUTES: usize = 8;

/// A constant left and right command, and how long it lasts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Manoeuvre {
    pub controls: [f64; 2],
    pub seconds: f64,
}

/// Plans for one robot, from a snapshot of all bodies.
pub(super) struct ExcitationPlanner<'a> {
    setup: &'a Setup,
    state: BodyState,
    poses: Vec<Pose>,
    body: usize,
}

impl<'a> ExcitationPlanner<'a> {
    pub fn new(setup: &'a Setup, states: &[BodyState], body: usize) -> Self {
        Self {
            setup,
            state: states[body],
            poses: states.iter().map(|state| state.pose).collect(),
            body,
        }
    }

    pub fn path_planner(&self, body: usize) -> PathPlanner<'_> {
        PathPlanner { setup: self.setup, poses: &self.poses, body }
    }

    /// Returns a random manoeuvre that hits nothing, or else a spin on the spot.
    ///
    /// Straights, arcs and spins reveal the gains and the wheelbase, slow driving the dead bands,
    /// and the steps between manoeuvres the delay and the lag.
    pub fn next_manoeuvre(&self, max_power: f64, random: &mut Random) -> Manoeuvre {
        let random_manoeuvre = |kind: u64, random: &mut Random| {
            // A range that reaches over 1 is cut off there, so that full power is common.
            let mut random_power = |low: f64, high: f64| {
                random.between(low, high).min(1.0)
                    * max_power
                    * if random.chance(0.5) { 1.0 } else { -1.0 }
            };
            let (controls, max_seconds) = match kind {
                // Straight.
                0..=6 => ([random_power(0.3, 1.3); 2], 1.2),
                // An arc.
                7..=12 => ([random_power(0.1, 1.1), random_power(0.1, 1.1)], 0.9),
                // Slowly straight.
                13..=14 => ([random_power(0.1, 0.35); 2], 0.9),
                // Standing still.
                15 => ([0.0; 2], 0.4),
                // A spin on the spot.
                _ => (
                    [-1.0, 1.0].map({
                        let power = random_power(0.15, 1.2);
                        move |side| side * power
                    }),
                    0.6,
                ),
            };
            Manoeuvre { controls, seconds: random.between(max_seconds / 3.0, max_seconds) }
        };
        let kind = random.bits() % MANOEUVRE_KINDS;
        let clear = (0..MAX_TRIES)
            .map(|_| random_manoeuvre(kind, random))
            .find(|manoeuvre| self.is_clear(*manoeuvre));
        clear.unwrap_or_else(|| random_manoeuvre(SPIN_KIND, random))
    }

    /// Whether a manoeuvre keeps [`MARGIN`] from everything. A robot that is already nearer than
    /// that may not get any nearer.
    pub fn is_clear(&self, Manoeuvre { controls, seconds }: Manoeuvre) -> bool {
        const STEP_SECONDS: f64 = 0.025;
        let Some(wheels) = self.setup.bodies[self.body].wheels() else { return false };
        let (speed, spin) = wheels.motion(controls);
        let path_planner = self.path_planner(self.body);
        let mut pose = self.state.pose;
        // Allow for the distance that the robot coasts from its present speed.
        pose = Pose::at(
            pose.position() + Vec2::from(self.state.velocity) * COASTING_TIME / 2.0,
            pose.angle,
        );
        let min_clearance = MARGIN.min(path_planner.clearance(pose.position()) - 1e-6);
        (0..((seconds + COASTING_TIME) / STEP_SECONDS) as usize).all(|_| {
            let position = pose.position()
                + direction(pose.angle + spin * STEP_SECONDS / 2.0) * speed * STEP_SECONDS;
            pose = Pose::at(position, pose.angle + spin * STEP_SECONDS);
            path_planner.clearance(position) >= min_clearance
        })
    }

    /// Returns an obstacle that has room to be pushed, and the route to the start of that push.
    pub fn next_push(&self) -> Option<(usize, WaypointFollower)> {
        let robot = self.body;
        let here = self.state.pose.position();
        let obstacles = (0..self.poses.len()).filter(|body| self.setup.bodies[*body].is_obstacle());
        let starts = obstacles.flat_map(|obstacle| {
            (0..PUSH_DIRECTIONS)
                .map(move |step| (obstacle, TAU * f64::from(step) / f64::from(PUSH_DIRECTIONS)))
        });
        let starts = starts.filter_map(|(obstacle, angle)| {
            let contact_distance = self.setup.bodies[robot].shape.bounding_radius()
                + self.setup.bodies[obstacle].shape.bounding_radius();
            let push_line_at =
                |metres: f64| self.poses[obstacle].position() + direction(angle) * metres;
            let is_path_clear = (0..=PUSH_CHECK_STEPS)
                .map(|step| {
                    (RUN_UP + PUSH_DISTANCE) * f64::from(step) / f64::from(PUSH_CHECK_STEPS)
                        - RUN_UP
                })
                .all(|travelled| {
                    self.path_planner(robot)
                        .clearance_ignoring(obstacle, push_line_at(travelled - contact_distance))
                        > MARGIN
                        && self
                            .path_planner(obstacle)
                            .clearance_ignoring(robot, push_line_at(travelled.max(0.0)))
                            > MARGIN
                });
            // A push that ends in the open leaves room for the next.
            let cost = here.distance(push_line_at(-contact_distance))
                - END_CLEARANCE_WEIGHT
                    * self
                        .path_planner(obstacle)
                        .clearance_ignoring(robot, push_line_at(PUSH_DISTANCE));
            is_path_clear.then(|| {
                (cost, obstacle, Pose::at(push_line_at(-contact_distance - RUN_UP), angle))
            })
        });
        let mut starts: Vec<(f64, usize, Pose)> = starts.collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Routes are slow to plan, and neighbouring starts are alike, so try every second one.
        starts.into_iter().step_by(2).take(MAX_PUSH_ROUTES).find_map(|(_, obstacle, start)| {
            Some((obstacle, self.path_planner(robot).drive_to(start)?))
        })
    }
}
