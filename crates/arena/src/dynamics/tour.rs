//! Drives each robot in turn through a pattern and some pushes, behind the safety stage.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_control as motion;
use botfield_control::{Estimate, FollowerStatus, MeasuredMotor, Profile, Trim};
use botfield_core::{
    Actuation, Drive, Error, IEnvironment, Random, Result, Sensed, Setup, Status, make_safe,
};
use tracing::info;

use super::pattern::{Move, Planner};
use super::statistics::average;
use super::{Recorder, Studied, title};

/// Seconds of the pattern, and the most that one robot drives in all.
const PATTERN: f64 = 50.0;
const LONGEST: f64 = 115.0;
const PUSHES: usize = 4;
/// Seconds that an obstacle is pushed, that this may take with its run-up, and of backing away.
const PUSH: (f64, f64, f64) = (1.2, 2.5, 0.4);
/// The warm-up's power. It is low, since nothing is known of the robot yet.
const GENTLE: f64 = 0.45;
/// Metres from a robot's rim to an open edge before the warm-up, and at least during it.
const WARM_UP_ROOM: (f64, f64) = (0.2, 0.12);
/// Metres after which a move of the warm-up is turned back.
const WARM_UP_REACH: f64 = 0.03;
/// A robot whose speed is further than this factor from the plan's gets a new plan.
const MISJUDGED: f64 = 1.25;
/// A pause may last this many times as long as the first wait.
const PAUSE_PATIENCE: f64 = 10.0;

pub(crate) struct Tour<'a> {
    pub environment: &'a mut dyn IEnvironment,
    /// Its bodies' starts are not used.
    pub setup: Setup,
    pub wait_limit: f64,
    pub stop: &'a AtomicBool,
    /// Gets every step, and a line on each stage.
    pub watch: &'a mut dyn FnMut(&Sensed),
}

struct Run<'a> {
    tour: Tour<'a>,
    recorder: Recorder,
    sensed: Sensed,
    random: Random,
    /// The robot whose turn it is, and the seconds that it has driven.
    body: usize,
    driven: f64,
    trim: Option<Trim>,
}

impl Tour<'_> {
    /// Returns the record, and the most seconds that a robot drove. However it ends, the robots stop.
    pub fn drive(self, earlier: &Profile) -> Result<(Recorder, f64)> {
        let (recorder, random) =
            (Recorder::new(&self.setup, earlier), Random::new(self.setup.seed, "tour"));
        let mut run = Run {
            tour: self,
            recorder,
            sensed: Sensed::default(),
            random,
            body: 0,
            driven: 0.0,
            trim: None,
        };
        let longest = run.all_robots();
        let stops = vec![Actuation::default(); run.tour.setup.bodies.len()];
        let stopped = (0..3).try_for_each(|_| run.tour.environment.step(&stops, &mut run.sensed));
        longest.and_then(|longest| stopped.map(|()| (run.recorder, longest)))
    }
}

impl Run<'_> {
    fn all_robots(&mut self) -> Result<f64> {
        let mut longest: f64 = 0.0;
        self.begin()?;
        for body in 0..self.tour.setup.bodies.len() {
            if self.tour.setup.bodies[body].is_driven() {
                (self.body, self.driven) = (body, 0.0);
                self.one_robot()?;
                longest = longest.max(self.driven);
            }
        }
        Ok(longest)
    }

    fn begin(&mut self) -> Result<()> {
        self.tour.environment.initialize(&self.tour.setup)?;
        // Everything begins wherever it stands.
        self.tour.environment.halt();
        self.step(None)
    }

    fn one_robot(&mut self) -> Result<()> {
        let name = self.title().replacen('r', "R", 1);
        info!("{name} drives a pattern.");
        let home = self.sensed.bodies[self.body].pose;
        self.warm_up()?;
        while self.driven < PATTERN {
            let next = Planner::new(&self.tour.setup, &self.sensed.bodies, self.body)
                .next_move(1.0, &mut self.random);
            self.make(next, true)?;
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
        // Trimmed, it finds its way much sooner.
        let robot = self.study()?.fit.robot;
        self.trim = self.tour.setup.bodies[self.body].wheels().and_then(|wheels| {
            let both = |value: fn(&MeasuredMotor) -> Option<Estimate>| {
                average(robot.motors().iter().map(value))
            };
            let mut own = Profile::ideal();
            (own.command.delay, own.motor.lag) =
                (robot.delay?.value, both(|motor| motor.lag)?.value);
            Trim::new(&robot, wheels, &own)
        });
        (0..PUSHES).try_for_each(|_| self.push())?;
        if let Some(drive) = self.planner().floorplan(self.body).drive_to(home) {
            self.follow(drive, LONGEST)?;
        }
        self.trim = None;
        self.hold([0.0; 2], 0.5)
    }

    /// Short moves there and back, which keep it in place however it is wired. They tell its speed
    /// well enough to plan with.
    fn warm_up(&mut self) -> Result<()> {
        let mut straights = 0;
        self.require_room(WARM_UP_ROOM.0)?;
        while self.driven < 8.0 || (straights < 3 && self.driven < 20.0) {
            let next = Planner::new(&self.tour.setup, &self.sensed.bodies, self.body)
                .next_move(1.0, &mut self.random);
            let strongest = next.controls[0].abs().max(next.controls[1].abs()).max(1e-9);
            let controls = next.controls.map(|control| control / strongest * GENTLE);
            let there = Move { controls, seconds: 0.35 };
            if self.planner().is_clear(there) {
                straights += usize::from((controls[0] + controls[1]).abs() > GENTLE);
                let (start, began) = (self.sensed.bodies[self.body].raw.position(), self.driven);
                while self.driven - began < there.seconds
                    && self.sensed.bodies[self.body].raw.position().distance(start) < WARM_UP_REACH
                {
                    self.step(Some(controls))?;
                }
                self.hold(controls.map(|control| -control), self.driven - began - 1e-6)?;
                self.hold([0.0; 2], 0.2)?;
                self.require_room(WARM_UP_ROOM.1)?;
            }
            self.hold([0.0; 2], 0.04)?;
        }
        self.hold([0.0; 2], 0.3)?;
        let speeds = self.study()?.fit.model.steady_speeds([GENTLE; 2]);
        let speed = (speeds[0] + speeds[1]) / 2.0 / GENTLE;
        if let Drive::Differential(wheels) = &mut self.tour.setup.bodies[self.body].drive
            && speed > wheels.top_speed * MISJUDGED
        {
            wheels.top_speed = speed;
            self.begin()?;
        }
        Ok(())
    }

    /// The safety stage can't brake a robot whose speed and wiring aren't known.
    fn require_room(&self, metres: f64) -> Result<()> {
        let (setup, place) = (&self.tour.setup, self.sensed.bodies[self.body].raw.position());
        let least = metres + setup.bodies[self.body].shape.reach();
        if setup.open_edges.iter().all(|edge| edge.clearance(setup.size, place) >= least) {
            return Ok(());
        }
        let fix = format!(
            "put it {} m or more from any, and run `botfield robots check`",
            WARM_UP_ROOM.0
        );
        Err(Error::failure("it is too near an open edge").about(self.title()).hint(fix))
    }

    fn title(&self) -> String {
        let robot = self.sensed.robots.iter().find(|robot| robot.body == self.body);
        title(self.body, robot.map(|robot| robot.name.as_str()))
    }

    /// Fits what the robot has done so far.
    fn study(&self) -> Result<Studied> {
        let (body, log) =
            self.recorder.logs().find(|(body, _)| *body == self.body).unwrap_or_default();
        Studied::new(body, log).map_err(|error| {
            Error::failure(error.lines()[0])
                .about(self.title())
                .hint("give it a hand's width of room all round, and run `botfield robots check`")
        })
    }

    fn planner(&self) -> Planner<'_> {
        Planner::new(&self.tour.setup, &self.sensed.bodies, self.body)
    }

    fn hold(&mut self, controls: [f64; 2], seconds: f64) -> Result<()> {
        self.make(Move { controls, seconds }, false)
    }

    fn make(&mut self, next: Move, ends_before_things: bool) -> Result<()> {
        let end = self.driven + next.seconds;
        loop {
            self.step(Some(next.controls))?;
            let is_blocked = || !self.planner().is_clear(Move { seconds: 0.05, ..next });
            if self.driven >= end || (ends_before_things && is_blocked()) {
                return Ok(());
            }
        }
    }

    /// Returns whether it got there before it had driven for `latest` seconds.
    fn follow(&mut self, mut drive: motion::WaypointFollower, latest: f64) -> Result<bool> {
        loop {
            match drive.steer(&self.tour.setup, &self.sensed.bodies) {
                FollowerStatus::Steers(controls) if self.driven < latest => {
                    self.step(Some(controls))?
                }
                progress => return Ok(matches!(progress, FollowerStatus::Arrived)),
            }
        }
    }

    fn push(&mut self) -> Result<()> {
        let latest = LONGEST - PUSH.1 - 3.0 * PUSH.2;
        let wheels = self.tour.setup.bodies[self.body].wheels().filter(|_| self.driven < latest);
        let Some(((obstacle, drive), wheels)) = self.planner().next_push().zip(wheels) else {
            return Ok(());
        };
        if !self.follow(drive, latest)? {
            return self.hold([0.0; 2], PUSH.2);
        }
        let power = (0.85 * self.tour.setup.bump_speed / wheels.top_speed).min(0.8);
        let (start, mut end) = (self.sensed.bodies[obstacle].raw.position(), self.driven + PUSH.1);
        while self.driven < end {
            let [robot, pushed] = [self.body, obstacle].map(|body| self.sensed.bodies[body]);
            if pushed.raw.position().distance(start) > 0.005 {
                end = end.min(self.driven + PUSH.0);
            }
            let spin = 4.0 * robot.pose.turn_toward(pushed.pose.position());
            let turn = (spin * wheels.wheelbase / 2.0 / wheels.top_speed).clamp(-0.2, 0.2);
            self.step(Some([power - turn, power + turn]))?;
        }
        self.hold([-power; 2], PUSH.2)?;
        self.hold([0.0; 2], PUSH.2)
    }

    /// One tick, and then as many as it takes until the environment is ready.
    fn step(&mut self, mut controls: Option<[f64; 2]>) -> Result<()> {
        let Tour { environment, setup, wait_limit, stop, watch, .. } = &mut self.tour;
        let mut waited = 0.0;
        loop {
            let mut commands = vec![Actuation::default(); setup.bodies.len()];
            if let Some(controls) = controls.take() {
                commands[self.body].controls = controls;
                make_safe(setup, &self.sensed.bodies, &mut commands);
                let safe = &mut commands[self.body].controls;
                self.trim.iter_mut().for_each(|trim| *safe = trim.powers(*safe, None, setup.tick));
                self.driven += setup.tick;
            }
            environment.step(&commands, &mut self.sensed)?;
            self.recorder.note(&commands, &self.sensed);
            watch(&self.sensed);
            let (limit, missing) = match &self.sensed.status {
                _ if stop.load(Ordering::Relaxed) => {
                    return Err(Error::failure("interrupted, and the robots are stopped"));
                }
                Status::Ready => return Ok(()),
                Status::CloseRequested(why) => return Err(Error::failure(why)),
                Status::Waiting(missing) => (*wait_limit, missing),
                Status::Paused(missing) => (*wait_limit * PAUSE_PATIENCE, missing),
            };
            waited += setup.tick;
            if waited > limit {
                return Err(Error::unready(limit, missing));
            }
        }
    }
}
