//! Runs the identification experiment: each robot in turn warms up, drives random manoeuvres and
//! pushes obstacles, behind the safety stage.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_control::{Estimate, FollowerStatus, MeasuredMotor, Profile, Trim, WaypointFollower};
use botfield_core::{
    Actuation, Drive, Error, IEnvironment, Random, Result, Sensed, Setup, Status, limit_commands,
};
use tracing::info;

use super::excitation::{ExcitationPlanner, Manoeuvre};
use super::measurement::{IdentifiedRobot, display_name};
use super::recorder::MotionRecorder;
use super::statistics::average;

/// The seconds of driving after which the random manoeuvres end.
const EXCITATION_TIME: f64 = 50.0;
/// The most seconds that one robot drives in all.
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
/// If a robot is faster than the setup says by more than this factor, the setup is corrected.
const MAX_SPEED_RATIO: f64 = 1.25;
/// A pause may last this many times the wait limit.
const PAUSE_LIMIT_FACTOR: f64 = 10.0;

/// An experiment that is ready to run.
pub(super) struct Experiment<'a> {
    pub environment: &'a mut dyn IEnvironment,
    /// The field and the bodies, whose start poses are ignored.
    pub setup: Setup,
    /// The seconds to wait for the environment to become ready.
    pub wait_limit: f64,
    pub stop: &'a AtomicBool,
    /// Is called with what was sensed after every step.
    pub on_step: &'a mut dyn FnMut(&Sensed),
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
    trim: Option<Trim>,
}

impl Experiment<'_> {
    /// Returns the recording, and the longest time in seconds that any robot drove. The robots are
    /// stopped however it ends.
    pub fn run(self, earlier: &Profile) -> Result<(MotionRecorder, f64)> {
        let recorder = MotionRecorder::new(&self.setup, earlier);
        let random = Random::new(self.setup.seed, "tour");
        let mut run = ExperimentRun {
            experiment: self,
            recorder,
            sensed: Sensed::default(),
            random,
            body: 0,
            drive_time: 0.0,
            trim: None,
        };
        let longest = run.drive_all_robots();
        let stops = vec![Actuation::default(); run.experiment.setup.bodies.len()];
        let stopped =
            (0..3).try_for_each(|_| run.experiment.environment.step(&stops, &mut run.sensed));
        longest.and_then(|longest| stopped.map(|()| (run.recorder, longest)))
    }
}

impl ExperimentRun<'_> {
    fn drive_all_robots(&mut self) -> Result<f64> {
        let mut longest: f64 = 0.0;
        self.begin()?;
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

    fn begin(&mut self) -> Result<()> {
        self.experiment.environment.initialize(&self.experiment.setup)?;
        // Halting cancels the placement, so that every body begins wherever it stands.
        self.experiment.environment.halt();
        self.step(None)
    }

    fn drive_one_robot(&mut self) -> Result<()> {
        let name = self.display_name().replacen('r', "R", 1);
        info!("{name} drives a pattern.");
        let home = self.sensed.bodies[self.body].pose;
        self.warm_up()?;
        while self.drive_time < EXCITATION_TIME {
            let next =
                ExcitationPlanner::new(&self.experiment.setup, &self.sensed.bodies, self.body)
                    .next_manoeuvre(1.0, &mut self.random);
            self.execute(next, true)?;
            // Only a reversal at full power is sure to make the tyres slip.
            if self.random.chance(0.12) {
                self.hold([1.0, -1.0], 0.26)?;
                self.hold([-1.0, 1.0], 0.26)?;
                self.hold([1.0, -1.0], 0.26)?;
            }
        }
        if self.planner().next_push().is_some() {
            info!("{name} pushes obstacles.");
        }
        self.hold([0.0; 2], 0.3)?;
        // A trimmed robot follows its waypoints much faster.
        let robot = self.identify()?.fit.robot;
        self.trim = self.experiment.setup.bodies[self.body].wheels().and_then(|wheels| {
            let both = |value: fn(&MeasuredMotor) -> Option<Estimate>| {
                average(robot.motors().iter().map(value))
            };
            let mut own = Profile::ideal();
            own.command.delay = robot.delay?.value;
            own.motor.lag = both(|motor| motor.lag)?.value;
            Trim::new(&robot, wheels, &own)
        });
        (0..PUSH_COUNT).try_for_each(|_| self.push())?;
        if let Some(drive) = self.planner().path_planner(self.body).drive_to(home) {
            self.follow(drive, MAX_DRIVE_TIME)?;
        }
        self.trim = None;
        self.hold([0.0; 2], 0.5)
    }

    /// Drives short manoeuvres out and back, which keep the robot in place however it is wired.
    /// They give its speed well enough to plan with.
    fn warm_up(&mut self) -> Result<()> {
        let mut straights = 0;
        self.require_room(WARM_UP_START_CLEARANCE)?;
        while self.drive_time < 8.0 || (straights < 3 && self.drive_time < 20.0) {
            let next =
                ExcitationPlanner::new(&self.experiment.setup, &self.sensed.bodies, self.body)
                    .next_manoeuvre(1.0, &mut self.random);
            let strongest = next.controls[0].abs().max(next.controls[1].abs()).max(1e-9);
            let controls = next.controls.map(|control| control / strongest * WARM_UP_POWER);
            let there = Manoeuvre { controls, seconds: 0.35 };
            if self.planner().is_clear(there) {
                straights += usize::from((controls[0] + controls[1]).abs() > WARM_UP_POWER);
                let start = self.sensed.bodies[self.body].raw.position();
                let began = self.drive_time;
                while self.drive_time - began < there.seconds
                    && self.sensed.bodies[self.body].raw.position().distance(start) < WARM_UP_REACH
                {
                    self.step(Some(controls))?;
                }
                self.hold(controls.map(|control| -control), self.drive_time - began - 1e-6)?;
                self.hold([0.0; 2], 0.2)?;
                self.require_room(WARM_UP_MIN_CLEARANCE)?;
            }
            self.hold([0.0; 2], 0.04)?;
        }
        self.hold([0.0; 2], 0.3)?;
        let speeds = self.identify()?.fit.model.steady_speeds([WARM_UP_POWER; 2]);
        let speed = (speeds[0] + speeds[1]) / 2.0 / WARM_UP_POWER;
        if let Drive::Differential(wheels) = &mut self.experiment.setup.bodies[self.body].drive
            && speed > wheels.top_speed * MAX_SPEED_RATIO
        {
            wheels.top_speed = speed;
            self.begin()?;
        }
        Ok(())
    }

    /// Fails near an open edge, since the safety stage can't brake a robot of unknown speed and
    /// wiring.
    fn require_room(&self, metres: f64) -> Result<()> {
        let setup = &self.experiment.setup;
        let position = self.sensed.bodies[self.body].raw.position();
        let least = metres + setup.bodies[self.body].shape.bounding_radius();
        if setup.open_edges.iter().all(|edge| edge.clearance(setup.size, position) >= least) {
            return Ok(());
        }
        let fix = format!(
            "put it {WARM_UP_START_CLEARANCE} m or more from any, and run `botfield robots check`"
        );
        Err(Error::failure("it is too near an open edge")
            .with_subject(self.display_name())
            .hint(fix))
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

    fn hold(&mut self, controls: [f64; 2], seconds: f64) -> Result<()> {
        self.execute(Manoeuvre { controls, seconds }, false)
    }

    /// Drives a manoeuvre. With `stops_if_blocked`, it ends early when a collision is near.
    fn execute(&mut self, next: Manoeuvre, stops_if_blocked: bool) -> Result<()> {
        let end = self.drive_time + next.seconds;
        loop {
            self.step(Some(next.controls))?;
            let is_blocked = || !self.planner().is_clear(Manoeuvre { seconds: 0.05, ..next });
            if self.drive_time >= end || (stops_if_blocked && is_blocked()) {
                return Ok(());
            }
        }
    }

    /// Follows waypoints. Returns whether the robot arrived before its drive time reached
    /// `deadline`.
    fn follow(&mut self, mut drive: WaypointFollower, deadline: f64) -> Result<bool> {
        loop {
            match drive.steer(&self.experiment.setup, &self.sensed.bodies) {
                FollowerStatus::Driving(controls) if self.drive_time < deadline => {
                    self.step(Some(controls))?
                }
                status => return Ok(matches!(status, FollowerStatus::Arrived)),
            }
        }
    }

    fn push(&mut self) -> Result<()> {
        let deadline = MAX_DRIVE_TIME - PUSH_TIMEOUT - 3.0 * RETREAT_TIME;
        let wheels =
            self.experiment.setup.bodies[self.body].wheels().filter(|_| self.drive_time < deadline);
        let Some(((obstacle, drive), wheels)) = self.planner().next_push().zip(wheels) else {
            return Ok(());
        };
        if !self.follow(drive, deadline)? {
            return self.hold([0.0; 2], RETREAT_TIME);
        }
        let power = (0.85 * self.experiment.setup.bump_speed / wheels.top_speed).min(0.8);
        let start = self.sensed.bodies[obstacle].raw.position();
        let mut end = self.drive_time + PUSH_TIMEOUT;
        while self.drive_time < end {
            let [robot, pushed] = [self.body, obstacle].map(|body| self.sensed.bodies[body]);
            if pushed.raw.position().distance(start) > 0.005 {
                end = end.min(self.drive_time + PUSH_TIME);
            }
            let spin = 4.0 * robot.pose.turn_toward(pushed.pose.position());
            let turn = (spin * wheels.wheelbase / 2.0 / wheels.top_speed).clamp(-0.2, 0.2);
            self.step(Some([power - turn, power + turn]))?;
        }
        self.hold([-power; 2], RETREAT_TIME)?;
        self.hold([0.0; 2], RETREAT_TIME)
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
                let safe = &mut commands[self.body].controls;
                self.trim.iter_mut().for_each(|trim| *safe = trim.powers(*safe, None, setup.tick));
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
            waited += setup.tick;
            if waited > limit {
                return Err(Error::not_ready(limit, missing));
            }
        }
    }
}
