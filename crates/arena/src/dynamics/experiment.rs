//! Runs the system identification experiment: each robot in turn warms up, drives random manoeuvres
//! and pushes obstacles, while its commands and poses are recorded. The first also kicks any ball.
//!
//! Every command passes through `limit_commands`, which brakes a robot before it hits something or
//! reaches an open edge (an edge of the field that has no wall). A body is one of a match's robots
//! or obstacles, and is known by its index.

mod kicks;

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_control::{FollowerStatus, Profile, Quantity, WaypointFollower};
use botfield_core::{
    Actuation, Drive, Error, IEnvironment, Random, Result, Sensed, Setup, Status, Vec2,
    limit_commands,
};
use tracing::info;

use super::excitation::{ExcitationPlanner, Manoeuvre};
use super::measurement::{DynamicsMeasurement, IdentifiedRobot, capitalised, display_name};
use super::recorder::MotionRecorder;
use crate::Arena;

/// The seconds of driving after which a robot is first fitted and trimmed. It then drives as planned,
/// and at the powers that it will play with.
const UNTRIMMED_TIME: f64 = 24.0;
/// The seconds of driving after which the random manoeuvres end.
const EXCITATION_TIME: f64 = 60.0;
/// The most seconds that one robot drives in all, apart from kicking a ball.
const MAX_DRIVE_TIME: f64 = 115.0;
const PUSH_COUNT: usize = 4;
/// The seconds for which a moving obstacle is pushed.
const PUSH_TIME: f64 = 1.2;
/// The most seconds that a push may take, including its run-up.
const PUSH_TIMEOUT: f64 = 2.5;
/// The seconds of backing away after a push, and of standing still after that.
const RETREAT_TIME: f64 = 0.4;
/// The warm-up's power. It is low, since nothing is known of the robot yet.
const WARM_UP_POWER: f64 = 0.45;
/// The metres that a robot's rim must be from any open edge before the warm-up.
const WARM_UP_START_CLEARANCE: f64 = 0.2;
/// The metres that a robot's rim must keep from any open edge during the warm-up.
const WARM_UP_MIN_CLEARANCE: f64 = 0.12;
/// The metres after which a warm-up manoeuvre is reversed.
const WARM_UP_REACH: f64 = 0.03;
/// If a robot exceeds its assumed top speed by more than this factor, that speed is corrected.
const MAX_SPEED_RATIO: f64 = 1.25;
/// A pause in mid-experiment may last this many times [`Experiment::wait_limit`].
const PAUSE_LIMIT_FACTOR: f64 = 10.0;
/// The label that, with the seed, selects the manoeuvres' random numbers. Any text would do, but
/// changing it changes every seeded experiment.
const RANDOM_STREAM: &str = "tour";
/// The left and right power that stop a robot.
const STOP: [f64; 2] = [0.0; 2];
/// How often the last stop command is sent, in case one is lost.
const STOP_REPEATS: usize = 3;
/// The highest motor power.
const FULL_POWER: f64 = 1.0;
/// The seconds that a robot stands still before its model is fitted.
const SETTLING_TIME: f64 = 0.3;
/// The seconds that a robot stands still before the next one's turn.
const FINAL_REST_TIME: f64 = 0.5;
/// How many seconds ahead a running manoeuvre is checked for collisions.
const LOOK_AHEAD_TIME: f64 = 0.05;
/// The chance that a manoeuvre is followed by three spins in alternate directions.
const REVERSAL_CHANCE: f64 = 0.06;
/// The least seconds from one such reversal on a straight to the next. Those need room, so they are
/// made whenever there is some.
const STRAIGHT_REVERSAL_PERIOD: f64 = 7.0;
/// The traction that the trim assumes until the true one is known. It is high enough to let the
/// tyres slip.
const SLIPPING_TRACTION: f64 = 1.2;
/// The seconds that each part of a reversal lasts.
const REVERSAL_TIME: f64 = 0.26;
/// The least seconds that the warm-up lasts.
const MIN_WARM_UP_TIME: f64 = 8.0;
/// The seconds after which the warm-up ends, even with too few straight manoeuvres.
const MAX_WARM_UP_TIME: f64 = 20.0;
/// The number of roughly straight manoeuvres that the warm-up needs to measure the speed.
const WARM_UP_STRAIGHTS: usize = 3;
/// The most seconds of a warm-up manoeuvre before it is reversed.
const WARM_UP_OUTWARD_TIME: f64 = 0.35;
/// The seconds of rest after a warm-up manoeuvre.
const WARM_UP_REST_TIME: f64 = 0.2;
/// The seconds before each next try, so that time passes even if no manoeuvre is clear.
const WARM_UP_RETRY_TIME: f64 = 0.04;
/// A push's speed, as a share of the highest speed at which a robot may run into anything.
const PUSH_SPEED_SHARE: f64 = 0.85;
/// The highest power of a push, which leaves the rest for steering.
const MAX_PUSH_POWER: f64 = 0.8;
/// The most power that steering adds to a wheel or takes from it during a push.
const MAX_STEERING_POWER: f64 = 0.2;
/// The turn rate toward a pushed obstacle, in rad/s for each radian of heading error.
const STEERING_GAIN: f64 = 4.0;
/// An obstacle has begun to move once it is this many metres from where it stood.
const PUSH_ONSET_DISTANCE: f64 = 0.005;

/// An experiment that is ready to run.
pub(super) struct Experiment<'a> {
    pub environment: &'a mut Arena,
    /// The field and the bodies, whose start poses are ignored.
    pub setup: Setup,
    /// The seconds to wait for the environment to become ready.
    pub wait_limit: f64,
    pub stop: &'a AtomicBool,
    /// Is called with what was sensed after every step.
    pub on_step: &'a mut dyn FnMut(&Sensed),
}

/// What a manoeuvre does when a collision is near.
#[derive(Clone, Copy, PartialEq)]
enum IfBlocked {
    EndEarly,
    DriveOn,
}

/// The state of a running experiment.
struct ExperimentRun<'a> {
    experiment: Experiment<'a>,
    recorder: MotionRecorder,
    sensed: Sensed,
    random: Random,
    /// The body of the robot whose turn it is.
    body: usize,
    /// The seconds that this robot has driven.
    drive_time: f64,
}

impl Experiment<'_> {
    /// Returns the recording, and the longest time in seconds that any robot drove. The robots are
    /// stopped however it ends.
    pub fn run(self, earlier_profile: &Profile) -> Result<(MotionRecorder, f64)> {
        let recorder = MotionRecorder::new(&self.setup, earlier_profile);
        let random = Random::new(self.setup.seed, RANDOM_STREAM);
        let mut run = ExperimentRun {
            experiment: self,
            recorder,
            sensed: Sensed::default(),
            random,
            body: 0,
            drive_time: 0.0,
        };
        let longest = run.drive_all_robots();
        let stops = vec![Actuation::default(); run.experiment.setup.bodies.len()];
        let stopped = (0..STOP_REPEATS)
            .try_for_each(|_| run.experiment.environment.step(&stops, &mut run.sensed));
        longest.and_then(|longest| stopped.map(|()| (run.recorder, longest)))
    }
}

impl ExperimentRun<'_> {
    fn drive_all_robots(&mut self) -> Result<f64> {
        let mut longest: f64 = 0.0;
        self.initialize_environment()?;
        for body in 0..self.experiment.setup.bodies.len() {
            if self.experiment.setup.bodies[body].is_driven() {
                self.body = body;
                self.drive_time = 0.0;
                self.drive_one_robot()?;
                longest = longest.max(self.drive_time);
            }
        }
        Ok(longest)
    }

    fn initialize_environment(&mut self) -> Result<()> {
        self.experiment.environment.initialize(&self.experiment.setup)?;
        // The environment would now drive the robots to their start poses. Halting cancels that, so
        // that every body begins wherever it stands.
        self.experiment.environment.halt();
        self.step(None)
    }

    fn drive_one_robot(&mut self) -> Result<()> {
        let name = capitalised(&self.display_name());
        info!("{name} drives a pattern.");
        let home = self.sensed.bodies[self.body].pose;
        let untrimmed =
            (self.experiment.environment.profile_mut().clone(), self.experiment.setup.clone());
        self.warm_up()?;
        self.drive_randomly_until(UNTRIMMED_TIME)?;
        self.hold(STOP, SETTLING_TIME)?;
        self.trim(&untrimmed.0, untrimmed.1.command_timeout)?;
        self.drive_randomly_until(EXCITATION_TIME)?;
        self.hold(STOP, SETTLING_TIME)?;
        if self.planner().next_push().is_some() {
            info!("{name} pushes obstacles.");
        }
        (0..PUSH_COUNT).try_for_each(|_| self.push())?;
        let before_kicks = self.drive_time;
        if self.body == 0 {
            self.kick_ball()?;
        }
        if let Some(route) = self.planner().path_planner(self.body).drive_to(home) {
            self.follow(route, MAX_DRIVE_TIME + (self.drive_time - before_kicks))?;
        }
        self.hold(STOP, FINAL_REST_TIME)?;
        (*self.experiment.environment.profile_mut(), self.experiment.setup) = untrimmed;
        self.initialize_environment()
    }

    /// Drives random manoeuvres until the robot has driven for `end` seconds.
    fn drive_randomly_until(&mut self, end: f64) -> Result<()> {
        let mut next_straight_reversal = UNTRIMMED_TIME;
        while self.drive_time < end {
            let manoeuvre =
                ExcitationPlanner::new(&self.experiment.setup, &self.sensed.bodies, self.body)
                    .next_manoeuvre(FULL_POWER, &mut self.random);
            self.execute(manoeuvre, IfBlocked::EndEarly)?;
            // Only a reversal at full power is sure to make the tyres slip.
            if self.random.chance(REVERSAL_CHANCE) {
                self.reverse([1.0, -1.0])?;
            }
            let has_room = |power| {
                self.planner().is_clear(Manoeuvre { controls: [power; 2], seconds: REVERSAL_TIME })
            };
            let is_due = self.drive_time > next_straight_reversal;
            if is_due && has_room(FULL_POWER) && has_room(-FULL_POWER) {
                self.reverse([FULL_POWER; 2])?;
                next_straight_reversal = self.drive_time + STRAIGHT_REVERSAL_PERIOD;
            }
        }
        Ok(())
    }

    /// Drives at `controls`, then at their opposite, and then at them again.
    fn reverse(&mut self, controls: [f64; 2]) -> Result<()> {
        [controls, controls.map(|control| -control), controls]
            .into_iter()
            .try_for_each(|controls| self.hold(controls, REVERSAL_TIME))
    }

    /// Fits the robot, and has the arena trim it from now on. `untrimmed` and `command_timeout` are
    /// those that the experiment began with.
    fn trim(&mut self, untrimmed: &Profile, command_timeout: f64) -> Result<()> {
        let Experiment { setup, .. } = &self.experiment;
        let measurement = DynamicsMeasurement::of_robots(vec![self.identify()?], setup.tick);
        // With no allowance for a low battery, the weaker motor is driven at full power.
        let low_battery = measurement.robots[0].log.volts;
        let replaces = true;
        let mut profile =
            measurement.merged_into(&Profile { low_battery, ..untrimmed.clone() }, replaces);
        // Slip spoils the fit of everything else, so it is sought only until it has been seen.
        if measurement.robots[0].fit.robot.traction.is_none() {
            profile.robot.traction = Some(SLIPPING_TRACTION);
        }
        // The estimator needs the delay that the poses' timestamps leave over.
        let camera_delay = self.recorder.camera_delay().value;
        let shift = profile.camera.delay - camera_delay;
        profile.camera = untrimmed.camera;
        profile.set(Quantity::CommandDelay, profile.command.delay + shift);
        profile.robots.iter_mut().for_each(|robot| robot.delay = None);
        let mut setup = Setup { command_timeout, ..profile.physical().applied_to(setup) };
        let rolling_time = measurement.robots[0].fit.model.dynamics.extra_rolling_time();
        setup.allow_for_rolling(rolling_time);
        // Outside a match nothing brakes a coasting robot, and the estimator must know.
        profile.motor.coasting = measurement.robots[0].fit.model.dynamics.motors[0].coasting;
        self.experiment.setup = setup;
        *self.experiment.environment.profile_mut() = profile;
        self.initialize_environment()
    }

    /// Drives short manoeuvres out and back, which keep the robot in place however it is wired.
    /// They give its speed well enough to plan with.
    fn warm_up(&mut self) -> Result<()> {
        let mut straights = 0;
        self.require_edge_clearance(WARM_UP_START_CLEARANCE)?;
        while self.drive_time < MIN_WARM_UP_TIME
            || (straights < WARM_UP_STRAIGHTS && self.drive_time < MAX_WARM_UP_TIME)
        {
            let manoeuvre =
                ExcitationPlanner::new(&self.experiment.setup, &self.sensed.bodies, self.body)
                    .next_manoeuvre(FULL_POWER, &mut self.random);
            let strongest = manoeuvre.controls[0].abs().max(manoeuvre.controls[1].abs()).max(1e-9);
            let controls = manoeuvre.controls.map(|control| control / strongest * WARM_UP_POWER);
            let outward = Manoeuvre { controls, seconds: WARM_UP_OUTWARD_TIME };
            if self.planner().is_clear(outward) {
                straights += usize::from((controls[0] + controls[1]).abs() > WARM_UP_POWER);
                let start = self.measured_position(self.body);
                let began = self.drive_time;
                while self.drive_time - began < outward.seconds
                    && self.measured_position(self.body).distance(start) < WARM_UP_REACH
                {
                    self.step(Some(controls))?;
                }
                // The microsecond keeps a rounding error from adding a tick to the way back.
                let return_time = self.drive_time - began - 1e-6;
                self.hold(controls.map(|control| -control), return_time)?;
                self.hold(STOP, WARM_UP_REST_TIME)?;
                self.require_edge_clearance(WARM_UP_MIN_CLEARANCE)?;
            }
            self.hold(STOP, WARM_UP_RETRY_TIME)?;
        }
        self.hold(STOP, SETTLING_TIME)?;
        let model = self.identify()?.fit.model;
        self.experiment.setup.allow_for_rolling(model.dynamics.extra_rolling_time());
        let speeds = model.steady_speeds([WARM_UP_POWER; 2]);
        let speed = (speeds[0] + speeds[1]) / 2.0 / WARM_UP_POWER;
        if let Drive::Differential(wheels) = &mut self.experiment.setup.bodies[self.body].drive
            && speed > wheels.top_speed * MAX_SPEED_RATIO
        {
            wheels.top_speed = speed;
            self.initialize_environment()?;
        }
        Ok(())
    }

    /// Fails if the robot's rim is within `metres` of an open edge, since `limit_commands` can't
    /// brake a robot of unknown speed and wiring.
    fn require_edge_clearance(&self, metres: f64) -> Result<()> {
        let setup = &self.experiment.setup;
        let position = self.measured_position(self.body);
        let min_clearance = metres + setup.bodies[self.body].shape.bounding_radius();
        if setup.open_edges.iter().all(|edge| edge.clearance(setup.size, position) >= min_clearance)
        {
            return Ok(());
        }
        let fix = format!(
            "put it {WARM_UP_START_CLEARANCE} m or more from any, and run `botfield robots check`"
        );
        Err(Error::failure("it is too near an open edge")
            .with_subject(self.display_name())
            .hint(fix))
    }

    /// Returns where the camera last saw a body. Its `pose` is a prediction instead, which relies
    /// on the very dynamics that are being measured.
    fn measured_position(&self, body: usize) -> Vec2 {
        self.sensed.bodies[body].raw.position()
    }

    fn display_name(&self) -> String {
        let robot = self.sensed.robots.iter().find(|robot| robot.body == self.body);
        display_name(self.body, robot.map(|robot| robot.name.as_str()))
    }

    /// Fits the model to what the robot has done so far.
    fn identify(&self) -> Result<IdentifiedRobot> {
        let (body, log) =
            self.recorder.logs().find(|(body, _)| *body == self.body).unwrap_or_default();
        IdentifiedRobot::new(body, log).map_err(|error| {
            Error::failure(error.lines()[0])
                .with_subject(self.display_name())
                .hint("give it a hand's width of room all round, and run `botfield robots check`")
        })
    }

    fn planner(&self) -> ExcitationPlanner<'_> {
        ExcitationPlanner::new(&self.experiment.setup, &self.sensed.bodies, self.body)
    }

    /// Keeps the motors at `controls` for `seconds`.
    fn hold(&mut self, controls: [f64; 2], seconds: f64) -> Result<()> {
        self.execute(Manoeuvre { controls, seconds }, IfBlocked::DriveOn)
    }

    /// Drives a manoeuvre, for at least one tick.
    fn execute(&mut self, manoeuvre: Manoeuvre, if_blocked: IfBlocked) -> Result<()> {
        let end = self.drive_time + manoeuvre.seconds;
        loop {
            self.step(Some(manoeuvre.controls))?;
            let is_blocked =
                || !self.planner().is_clear(Manoeuvre { seconds: LOOK_AHEAD_TIME, ..manoeuvre });
            if self.drive_time >= end || (if_blocked == IfBlocked::EndEarly && is_blocked()) {
                return Ok(());
            }
        }
    }

    /// Follows waypoints. Returns whether the robot arrived before its drive time reached
    /// `deadline`.
    fn follow(&mut self, mut route: WaypointFollower, deadline: f64) -> Result<bool> {
        loop {
            match route.steer(&self.experiment.setup, &self.sensed.bodies) {
                FollowerStatus::Driving(controls) if self.drive_time < deadline => {
                    self.step(Some(controls))?
                }
                status => return Ok(matches!(status, FollowerStatus::Arrived)),
            }
        }
    }

    /// Drives up to an obstacle, pushes it and backs away, if there is the time and the space.
    fn push(&mut self) -> Result<()> {
        // Leave time for the push, the retreat and the rest after it, with a margin.
        let deadline = MAX_DRIVE_TIME - PUSH_TIMEOUT - 3.0 * RETREAT_TIME;
        let wheels =
            self.experiment.setup.bodies[self.body].wheels().filter(|_| self.drive_time < deadline);
        let Some(((obstacle, route), wheels)) = self.planner().next_push().zip(wheels) else {
            return Ok(());
        };
        if !self.follow(route, deadline)? {
            return self.hold(STOP, RETREAT_TIME);
        }
        let power = (PUSH_SPEED_SHARE * self.experiment.setup.bump_speed / wheels.top_speed)
            .min(MAX_PUSH_POWER);
        let start = self.measured_position(obstacle);
        let mut end = self.drive_time + PUSH_TIMEOUT;
        while self.drive_time < end {
            let [robot, pushed] = [self.body, obstacle].map(|body| self.sensed.bodies[body]);
            if self.measured_position(obstacle).distance(start) > PUSH_ONSET_DISTANCE {
                end = end.min(self.drive_time + PUSH_TIME);
            }
            let spin = STEERING_GAIN * robot.pose.turn_toward(pushed.pose.position());
            let turn = (spin * wheels.wheelbase / 2.0 / wheels.top_speed)
                .clamp(-MAX_STEERING_POWER, MAX_STEERING_POWER);
            self.step(Some([power - turn, power + turn]))?;
        }
        self.hold([-power; 2], RETREAT_TIME)?;
        self.hold(STOP, RETREAT_TIME)
    }

    /// Steps once with `controls`, and then with none until the environment is ready.
    fn step(&mut self, mut controls: Option<[f64; 2]>) -> Result<()> {
        let Experiment { environment, setup, wait_limit, stop, on_step, .. } = &mut self.experiment;
        let mut waited = 0.0;
        loop {
            let mut commands = vec![Actuation::default(); setup.bodies.len()];
            if let Some(controls) = controls.take() {
                commands[self.body].controls = controls;
                limit_commands(setup, &self.sensed.bodies, &mut commands);
                self.drive_time += setup.tick;
            }
            environment.step(&commands, &mut self.sensed)?;
            self.recorder.record(&commands, &self.sensed);
            on_step(&self.sensed);
            let (limit, missing) = match &self.sensed.status {
                _ if stop.load(Ordering::Relaxed) => {
                    return Err(Error::failure("interrupted, and the robots are stopped"));
                }
                Status::Ready => return Ok(()),
                Status::CloseRequested(why) => return Err(Error::failure(why)),
                Status::Waiting(missing) => (*wait_limit, missing),
                Status::Paused(missing) => (*wait_limit * PAUSE_LIMIT_FACTOR, missing),
            };
            waited += if self.sensed.is_driving() { 0.0 } else { setup.tick };
            if waited > limit {
                return Err(Error::not_ready(limit, missing));
            }
        }
    }
}
