//! Plans the excitation: random manoeuvres and pushes that reveal the dynamics without collisions.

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

    /// Draws a random manoeuvre that is clear, or else a spin on the spot.
    ///
    /// Straights, arcs and spins reveal the gains and the wheelbase, slow driving the dead bands,
    /// and the steps between manoeuvres the delay and the lag.
    pub fn next_manoeuvre(&self, max_power: f64, random: &mut Random) -> Manoeuvre {
        let draw = |kind: u64, random: &mut Random| {
            let mut power = |low: f64, high: f64| {
                random.between(low, high).min(1.0)
                    * max_power
                    * if random.chance(0.5) { 1.0 } else { -1.0 }
            };
            let (controls, longest) = match kind {
                0..=6 => ([power(0.3, 1.3); 2], 1.2),
                7..=12 => ([power(0.1, 1.1), power(0.1, 1.1)], 0.9),
                13..=14 => ([power(0.1, 0.35); 2], 0.9),
                15 => ([0.0; 2], 0.4),
                _ => (
                    [-1.0, 1.0].map({
                        let power = power(0.15, 1.2);
                        move |side| side * power
                    }),
                    0.6,
                ),
            };
            Manoeuvre { controls, seconds: random.between(longest / 3.0, longest) }
        };
        let kind = random.bits() % 19;
        let clear = (0..30).map(|_| draw(kind, random)).find(|one| self.is_clear(*one));
        clear.unwrap_or_else(|| draw(u64::MAX, random))
    }

    /// Whether a manoeuvre keeps the margin. A robot that is already inside it may not get closer.
    pub fn is_clear(&self, Manoeuvre { controls, seconds }: Manoeuvre) -> bool {
        const STEP: f64 = 0.025;
        let Some(wheels) = self.setup.bodies[self.body].wheels() else { return false };
        let (speed, spin) = wheels.motion(controls);
        let path_planner = self.path_planner(self.body);
        let mut pose = self.state.pose;
        pose = Pose::at(
            pose.position() + Vec2::from(self.state.velocity) * COASTING_TIME / 2.0,
            pose.angle,
        );
        let min_clearance = MARGIN.min(path_planner.clearance(pose.position()) - 1e-6);
        (0..((seconds + COASTING_TIME) / STEP) as usize).all(|_| {
            let position =
                pose.position() + direction(pose.angle + spin * STEP / 2.0) * speed * STEP;
            pose = Pose::at(position, pose.angle + spin * STEP);
            path_planner.clearance(position) >= min_clearance
        })
    }

    /// Returns an obstacle that has room to be pushed, and the route to the start of that push.
    pub fn next_push(&self) -> Option<(usize, WaypointFollower)> {
        let robot = self.body;
        let here = self.state.pose.position();
        let obstacles = (0..self.poses.len()).filter(|body| !self.setup.bodies[*body].is_driven());
        let starts = obstacles
            .flat_map(|obstacle| (0..24).map(move |step| (obstacle, TAU * f64::from(step) / 24.0)));
        let starts = starts.filter_map(|(obstacle, angle)| {
            let reach = self.setup.bodies[robot].shape.bounding_radius()
                + self.setup.bodies[obstacle].shape.bounding_radius();
            let along = |metres: f64| self.poses[obstacle].position() + direction(angle) * metres;
            let has_room = (0..=12)
                .map(|step| (RUN_UP + PUSH_DISTANCE) * f64::from(step) / 12.0 - RUN_UP)
                .all(|gone| {
                    self.path_planner(robot).clearance_ignoring(obstacle, along(gone - reach))
                        > MARGIN
                        && self
                            .path_planner(obstacle)
                            .clearance_ignoring(robot, along(gone.max(0.0)))
                            > MARGIN
                });
            // A push that ends in the open leaves room for the next.
            let cost = here.distance(along(-reach))
                - 5.0 * self.path_planner(obstacle).clearance_ignoring(robot, along(PUSH_DISTANCE));
            has_room.then(|| (cost, obstacle, Pose::at(along(-reach - RUN_UP), angle)))
        });
        let mut starts: Vec<(f64, usize, Pose)> = starts.collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        starts.into_iter().step_by(2).take(8).find_map(|(_, obstacle, start)| {
            Some((obstacle, self.path_planner(robot).drive_to(start)?))
        })
    }
}
