//! The part of the experiment in which a robot kicks a ball, so that it rolls and hits a wall.

use std::f64::consts::TAU;

use botfield_control::{PathPlanner, WaypointFollower};
use botfield_core::{Actuation, BodyState, Edge, Pose, Result, Vec2, direction, limit_commands};
use botfield_sim::physics::Physics;
use tracing::{info, warn};

use super::{ExperimentRun, FULL_POWER, STOP};

const KICK_COUNT: usize = 8;
/// The most seconds that all the kicks may take.
const MAX_KICKING_TIME: f64 = 120.0;
/// The gap over which a robot gathers speed, in metres.
const RUN_UP: f64 = 0.1;
/// The most seconds from the start of a run-up to the kick.
const RUN_UP_TIMEOUT: f64 = 2.5;
/// The seconds for which a robot drives on once it has reached the ball, to be sure of the touch.
const FOLLOW_THROUGH_TIME: f64 = 0.04;
/// The seconds for which a robot then backs away, out of the path of the rebound.
const BACKING_TIME: f64 = 0.4;
/// The most seconds that a ball is given to come to rest.
const MAX_ROLLING_TIME: f64 = 8.0;
/// A ball is at rest below this speed, in metres a second.
const REST_SPEED: f64 = 0.02;
/// A ball whose last measurement is older than this many seconds is out of view.
const MAX_BALL_AGE: f64 = 1.0;
/// The number of directions in which a kick is considered.
const KICK_DIRECTIONS: u32 = 36;
/// A kicked ball's speed, as a multiple of the robot's. It is a guess, and only guides the plan.
const KICK_SPEED_RATIO: f64 = 1.2;
/// The seconds of free rolling that a bounce needs before and after it, to be measured.
const MIN_FREE_TIME: f64 = 0.2;
/// A larger change of the ball's velocity in one tick is a bounce, in metres a second.
const BOUNCE_SPEED_CHANGE: f64 = 0.1;
/// A ball that ends this many metres from everything can next be kicked in any direction.
const AMPLE_ROOM: f64 = 0.3;
/// What a metre of that room is worth to a plan, in metres a second of a bounce's change of speed.
const ROOM_WEIGHT: f64 = 2.0;
/// The gap that a run-up keeps from everything but the ball, in metres.
const MARGIN: f64 = 0.015;
/// The number of points at which a run-up is checked for clearance.
const CHECK_STEPS: u32 = 4;
/// The most kicks to which a route is searched.
const MAX_KICK_ROUTES: usize = 8;

impl ExperimentRun<'_> {
    /// Kicks the first ball that is in view a few times, for as long as there is the space.
    pub(super) fn kick_ball(&mut self) -> Result<()> {
        let bodies = &self.experiment.setup.bodies;
        let balls: Vec<usize> = (0..bodies.len()).filter(|body| bodies[*body].is_ball()).collect();
        let Some(&ball) = balls.iter().find(|ball| self.is_in_view(**ball)) else {
            if !balls.is_empty() {
                warn!("no ball is in view, so none is measured: put it on the field, in the open");
            }
            return Ok(());
        };
        info!("It kicks the ball.");
        let deadline = self.drive_time + MAX_KICKING_TIME;
        for _ in 0..KICK_COUNT {
            let is_on_field = Edge::all_clear(
                self.experiment.setup.size,
                self.sensed.bodies[ball].pose.position(),
                0.0,
            );
            let Some(route) =
                self.plan_kick(ball).filter(|_| is_on_field && self.drive_time < deadline)
            else {
                break;
            };
            if self.follow(route, deadline)? {
                self.kick(ball)?;
            }
            let end = self.drive_time + MAX_ROLLING_TIME;
            self.hold(STOP, BACKING_TIME)?;
            while Vec2::from(self.sensed.bodies[ball].velocity).length() > REST_SPEED
                && self.drive_time < end
            {
                self.step(Some(STOP))?;
            }
        }
        Ok(())
    }

    fn is_in_view(&self, ball: usize) -> bool {
        let state = &self.sensed.bodies[ball];
        state.raw_age < MAX_BALL_AGE
            && Edge::all_clear(self.experiment.setup.size, state.raw.position(), 0.0)
    }

    /// Returns the distance between the centres of the robot and the ball when they touch.
    fn contact_distance(&self, ball: usize) -> f64 {
        let bodies = &self.experiment.setup.bodies;
        bodies[self.body].bounding_radius() + bodies[ball].bounding_radius()
    }

    /// Drives straight through the ball's place, and backs away.
    fn kick(&mut self, ball: usize) -> Result<()> {
        let start = self.sensed.bodies[self.body].pose.position();
        let gap =
            start.distance(self.sensed.bodies[ball].pose.position()) - self.contact_distance(ball);
        let end = self.drive_time + RUN_UP_TIMEOUT;
        while self.sensed.bodies[self.body].pose.position().distance(start) < gap
            && self.drive_time < end
        {
            self.step(Some([FULL_POWER; 2]))?;
        }
        self.hold([FULL_POWER; 2], FOLLOW_THROUGH_TIME)?;
        self.hold([-FULL_POWER / 2.0; 2], BACKING_TIME)
    }

    /// Returns the route to the start of the best run-up, if there is any.
    fn plan_kick(&self, ball: usize) -> Option<WaypointFollower> {
        let planner = self.planner();
        let planner = planner.path_planner(self.body);
        let position = self.sensed.bodies[ball].pose.position();
        let kicks = (0..KICK_DIRECTIONS).filter_map(|step| {
            let angle = TAU * f64::from(step) / f64::from(KICK_DIRECTIONS);
            let start = position - direction(angle) * (self.contact_distance(ball) + RUN_UP);
            let has_room = (0..=CHECK_STEPS).all(|step| {
                let driven = RUN_UP * f64::from(step) / f64::from(CHECK_STEPS);
                planner.clearance_ignoring(ball, start + direction(angle) * driven) > MARGIN
            });
            let start = Some(Pose::at(start, angle)).filter(|_| has_room)?;
            Some((self.worth_of_kick(ball, start)?, start))
        });
        let mut kicks: Vec<(f64, Pose)> = kicks.collect();
        kicks.sort_by(|a, b| b.0.total_cmp(&a.0));
        kicks.into_iter().take(MAX_KICK_ROUTES).find_map(|(_, start)| planner.drive_to(start))
    }

    /// Simulates a kick whose run-up begins at `start`. Returns how hard its clean bounces are, plus
    /// the room that it leaves for the next kick, or `None` if the ball nears an open edge.
    fn worth_of_kick(&self, ball: usize, start: Pose) -> Option<f64> {
        let setup = &self.experiment.setup;
        let wheels = setup.bodies[self.body].wheels()?;
        // The safety stage slows a kick toward a wall that is near.
        let mut states = self.sensed.bodies.clone();
        states[self.body] = BodyState::at_rest(Pose::at(
            start.position() + start.heading() * RUN_UP / 2.0,
            start.angle,
        ));
        let mut commands = vec![Actuation::default(); states.len()];
        commands[self.body].controls = [FULL_POWER; 2];
        limit_commands(setup, &states, &mut commands);
        let speed = KICK_SPEED_RATIO * wheels.motion(commands[self.body].controls).0;
        let poses: Vec<Pose> = states.iter().map(|state| state.pose).collect();
        let motor_lag = 0.0;
        let mut physics = Physics::new(setup, motor_lag);
        poses.iter().enumerate().for_each(|(body, pose)| physics.place(body, *pose));
        physics.place_with_velocity(ball, poses[ball], (start.heading() * speed, 0.0));
        let (mut worth, mut unconfirmed, mut free_time) = (0.0, 0.0, 0.0);
        for _ in 0..(MAX_ROLLING_TIME / setup.tick) as u32 {
            let (before, _) = physics.velocity(ball);
            if before.length() < REST_SPEED {
                break;
            }
            physics.step(setup.tick);
            free_time += setup.tick;
            let change = physics.velocity(ball).0.distance(before);
            let position = physics.pose(ball).position();
            if change > BOUNCE_SPEED_CHANGE {
                let is_at_wall =
                    !Edge::all_clear(setup.size, position, self.contact_distance(ball));
                unconfirmed = if is_at_wall && free_time > MIN_FREE_TIME { change } else { 0.0 };
                free_time = 0.0;
            } else if free_time > MIN_FREE_TIME {
                worth += std::mem::take(&mut unconfirmed);
            }
        }
        let end = physics.pose(ball).position();
        let room =
            PathPlanner { setup, poses: &poses, body: ball }.clearance_ignoring(self.body, end);
        let is_safe =
            setup.open_edges.iter().all(|edge| edge.clearance(setup.size, end) > AMPLE_ROOM);
        is_safe.then(|| worth + ROOM_WEIGHT * room.min(AMPLE_ROOM))
    }
}
