//! Chooses the moves that show a robot's dynamics, among those that touch nothing.

use std::f64::consts::TAU;

use botfield_control::{PathPlanner, WaypointFollower};
use botfield_core::{BodyState, Pose, Random, Setup, Vec2, direction};

/// Metres that a move keeps from everything.
const MARGIN: f64 = 0.04;
/// Seconds that a move is taken to go on after its end, for the delay and the motors' lag.
const COASTING: f64 = 0.15;
/// Metres of a push: the run-up, and the room beyond the obstacle.
const RUN_UP: f64 = 0.06;
const RUNWAY: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub(super) struct Move {
    pub controls: [f64; 2],
    pub seconds: f64,
}

/// The field as one robot finds it.
pub(super) struct Planner<'a> {
    setup: &'a Setup,
    state: BodyState,
    poses: Vec<Pose>,
    body: usize,
}

impl<'a> Planner<'a> {
    pub fn new(setup: &'a Setup, states: &[BodyState], body: usize) -> Self {
        Self {
            setup,
            state: states[body],
            poses: states.iter().map(|state| state.pose).collect(),
            body,
        }
    }

    pub fn floorplan(&self, body: usize) -> PathPlanner<'_> {
        PathPlanner { setup: self.setup, poses: &self.poses, body }
    }

    /// Straights, arcs and spins show the gains and the wheelbase, creeping the dead bands, and the
    /// jumps between them the delay and the lag.
    pub fn next_move(&self, most_power: f64, random: &mut Random) -> Move {
        let draw = |kind: u64, random: &mut Random| {
            let mut power = |low: f64, high: f64| {
                random.between(low, high).min(1.0)
                    * most_power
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
            Move { controls, seconds: random.between(longest / 3.0, longest) }
        };
        let kind = random.bits() % 19;
        let clear = (0..30).map(|_| draw(kind, random)).find(|one| self.is_clear(*one));
        clear.unwrap_or_else(|| draw(u64::MAX, random))
    }

    /// A robot that is too near something already may stay as near, or get away.
    pub fn is_clear(&self, Move { controls, seconds }: Move) -> bool {
        const STEP: f64 = 0.025;
        let Some(wheels) = self.setup.bodies[self.body].wheels() else { return false };
        let ((speed, spin), floorplan) = (wheels.motion(controls), self.floorplan(self.body));
        let mut pose = self.state.pose;
        pose = Pose::at(
            pose.position() + Vec2::from(self.state.velocity) * COASTING / 2.0,
            pose.angle,
        );
        let least = MARGIN.min(floorplan.clearance(pose.position()) - 1e-6);
        (0..((seconds + COASTING) / STEP) as usize).all(|_| {
            let place = pose.position() + direction(pose.angle + spin * STEP / 2.0) * speed * STEP;
            pose = Pose::at(place, pose.angle + spin * STEP);
            floorplan.clearance(place) >= least
        })
    }

    /// An obstacle that has room to be pushed, and the drive to where that push begins.
    pub fn next_push(&self) -> Option<(usize, WaypointFollower)> {
        let (robot, here) = (self.body, self.state.pose.position());
        let obstacles = (0..self.poses.len()).filter(|body| !self.setup.bodies[*body].is_driven());
        let starts = obstacles
            .flat_map(|obstacle| (0..24).map(move |step| (obstacle, TAU * f64::from(step) / 24.0)));
        let starts = starts.filter_map(|(obstacle, angle)| {
            let reach =
                self.setup.bodies[robot].shape.reach() + self.setup.bodies[obstacle].shape.reach();
            let along = |metres: f64| self.poses[obstacle].position() + direction(angle) * metres;
            let has_room = (0..=12)
                .map(|step| (RUN_UP + RUNWAY) * f64::from(step) / 12.0 - RUN_UP)
                .all(|gone| {
                    self.floorplan(robot).clearance_but_for(obstacle, along(gone - reach)) > MARGIN
                        && self.floorplan(obstacle).clearance_but_for(robot, along(gone.max(0.0)))
                            > MARGIN
                });
            // One that ends in the open leaves room for the next.
            let cost = here.distance(along(-reach))
                - 5.0 * self.floorplan(obstacle).clearance_but_for(robot, along(RUNWAY));
            has_room.then(|| (cost, obstacle, Pose::at(along(-reach - RUN_UP), angle)))
        });
        let mut starts: Vec<(f64, usize, Pose)> = starts.collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        starts.into_iter().step_by(2).take(8).find_map(|(_, obstacle, start)| {
            Some((obstacle, self.floorplan(robot).drive_to(start)?))
        })
    }
}
