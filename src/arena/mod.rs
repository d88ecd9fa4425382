//! The environment on hardware: commands go out over links, and poses come back from cameras.

mod cast;
mod drivers;
mod eyes;
mod readiness;
mod staging;

use std::cell::RefCell;
use std::rc::Rc;

use botfield_firmware_core::Key;
use cast::Role;
use drivers::Drivers;
pub(crate) use eyes::Eyes;
use readiness::Inspection;
use staging::{Staging, Step};

use crate::link::{Fleet, OpenPort};
use crate::motion::{Estimator, Profile, Sighting, make_safe};
use crate::physics::find_contacts;
use crate::site::Site;
use crate::vision::Feed;
use crate::world::{
    Actuation, BodyState, CameraState, Clock, Desk, IEnvironment, Metronome, Placement, Result,
    Sensed, Setup, Status,
};

/// Bodies that are seen within this many metres of each other are taken to touch.
const TOUCHING: f64 = 0.004;
/// Seconds for which all must be well before robots move, so that hands can be taken away.
const COUNTDOWN: f64 = 3.0;
const TO_START: &str = "press Start on the operator's page, or type `go` in the terminal";

/// All that the arena knows of the world outside: time, bytes and what cameras see.
pub(crate) struct Hardware {
    pub clock: Box<dyn Clock>,
    pub open_port: Box<OpenPort>,
    /// For the robots on WiFi.
    pub key: Option<Key>,
    /// One for each of the site's cameras.
    pub feeds: Vec<Box<dyn Feed>>,
}

pub(crate) struct Arena {
    /// As they were at the last step.
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
    pub desk: Desk,
    /// Whether a match may begin with its obstacles wherever they stand.
    pub has_loose_obstacles: bool,
    site: Site,
    profile: Profile,
    clock: Box<dyn Clock>,
    fleet: Fleet,
    eyes: Eyes,
    run: Run,
}

/// What belongs to one match.
#[derive(Default)]
struct Run {
    setup: Setup,
    /// One for each body.
    roles: Vec<Role>,
    drivers: Drivers,
    estimator: Estimator,
    metronome: Metronome,
    staging: Staging,
    /// What the robots do while the match waits. None while it is played.
    own_commands: Option<Vec<Actuation>>,
    has_begun: bool,
    is_halted: bool,
    /// When robots last had to stand, for the countdown.
    held_at: f64,
    /// When one last drove to its place.
    staged_at: f64,
    substitutions: Vec<String>,
    countdown: Option<u32>,
    /// Whether only the operator holds the match up.
    awaits_operator: bool,
}

impl Arena {
    /// Poses are predicted, and robots trimmed, as `profile` says.
    pub fn new(
        site: Site,
        profile: Profile,
        Hardware { clock, mut open_port, key, feeds }: Hardware,
    ) -> Self {
        Self {
            cameras: Rc::default(),
            desk: Desk::default(),
            has_loose_obstacles: false,
            fleet: Fleet::open(&site, key, &mut open_port),
            eyes: Eyes::new(&site, feeds, profile.camera.delay),
            run: Run::default(),
            site,
            profile,
            clock,
        }
    }

    fn inspect(&self, now: f64) -> Inspection<'_> {
        let (Self { site, fleet, eyes, .. }, Run { setup, roles, has_begun, .. }) =
            (self, &self.run);
        Inspection { site, setup, roles, fleet, eyes, has_begun: *has_begun, now }
    }

    fn bring_in_a_spare(&mut self, now: f64) {
        if let Some((body, spare)) = self.inspect(now).stand_in() {
            self.run
                .substitutions
                .push(format!("{} stands in for {}", spare.name, self.run.roles[body].name));
            if let Ok(pose) = self.eyes.find(spare.marker, now) {
                self.run.estimator.restart(Sighting { body, pose, time: now });
            }
            self.run.roles[body] = spare;
            self.run.staging.send(Placement { body, pose: self.run.setup.bodies[body].start });
            self.run.held_at = now;
        }
    }

    /// What keeps the match from being played. If that is only the robots' places, it drives them.
    fn hold_ups(
        &mut self,
        states: &[BodyState],
        commands: &mut [Actuation],
        now: f64,
    ) -> Vec<String> {
        let mut lines = self.inspect(now).faults();
        let is_held = self.desk.hold.is_pressed();
        if is_held && self.run.has_begun {
            lines.insert(0, format!("the operator has paused the match: {TO_START}"));
        }
        if self.desk.emergency.is_pressed() {
            lines.insert(
                0,
                "emergency stop: resume on the operator's page, or type `go` in the terminal"
                    .into(),
            );
        }
        if !self.run.has_begun && !self.has_loose_obstacles && self.eyes.complaints(now).is_empty()
        {
            lines.extend(self.inspect(now).misplaced_obstacles());
        }
        let run = &mut self.run;
        (run.countdown, run.awaits_operator) = (None, false);
        let mut countdown = |since: f64, what: &str| {
            run.countdown =
                Some((COUNTDOWN - (now - since)).ceil() as u32).filter(|left| *left > 0);
            Vec::from_iter(run.countdown.map(|left| format!("stand clear: {what} in {left}")))
        };
        if !lines.is_empty() {
            run.held_at = now;
            run.staging.halt();
            return lines;
        } else if is_held && run.staging.is_done(states) {
            (run.staged_at, run.awaits_operator) = (now, true);
            return vec![format!("all is ready: {TO_START}")];
        } else if run.staging.is_done(states) {
            return countdown(
                run.held_at.max(run.staged_at),
                if run.has_begun { "play goes on" } else { "play begins" },
            );
        } else if now - run.held_at < COUNTDOWN && !run.staging.needs_hands(states) {
            return countdown(run.held_at, "robots drive to their places");
        }
        match run.staging.step(&run.setup, &run.roles, states) {
            Step::Drives(body, controls) => {
                (commands[body].controls, run.staged_at) = (controls, now);
                make_safe(&run.setup, states, commands);
                vec![format!("{} is driving to its place", run.roles[body].name)]
            }
            Step::NeedsHands(lines) => {
                run.held_at = now;
                if lines.is_empty() { countdown(now, "play begins") } else { lines }
            }
        }
    }
}

impl IEnvironment for Arena {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        let now = self.clock.now();
        self.run = Run {
            setup: setup.clone(),
            roles: cast::cast(&self.site, setup)?,
            drivers: Drivers::new(&self.fleet, setup, &self.profile),
            estimator: Estimator::new(setup, &self.profile.stepped(setup.tick), now),
            metronome: Metronome::new(setup.tick, now),
            own_commands: Some(vec![Actuation::default(); setup.bodies.len()]),
            held_at: now,
            ..Run::default()
        };
        let starts = setup
            .bodies
            .iter()
            .enumerate()
            .map(|(body, placed)| Placement { body, pose: placed.start });
        self.place(&starts.collect::<Vec<_>>());
        Ok(())
    }

    fn place(&mut self, placements: &[Placement]) {
        let robots =
            placements.iter().filter(|placement| self.run.roles[placement.body].robot.is_some());
        robots.for_each(|placement| self.run.staging.send(*placement));
    }

    /// The tick passes here, between the commands and the poses, so that strategies get the
    /// freshest picture there is.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let (run, mut commands) = (&mut self.run, commands.to_vec());
        for (command, own) in commands.iter_mut().zip(run.own_commands.iter().flatten()) {
            command.controls = own.controls;
        }
        if self.desk.emergency.is_pressed() {
            commands.iter_mut().for_each(|command| command.controls = [0.0; 2]);
        }
        let timing = (self.clock.now(), run.setup.tick);
        sensed.robots = run.drivers.drive(&mut self.fleet, &run.roles, &commands, timing);
        run.metronome.wait(self.clock.as_mut());
        let now = self.clock.now();
        self.fleet.receive(now);
        run.estimator.advance(&commands, now);
        let power =
            commands.iter().flat_map(|command| command.controls).map(f64::abs).fold(0.0, f64::max);
        for (id, pose, time) in self.eyes.look(power * run.setup.tick, now) {
            let body = run.roles.iter().position(|role| role.marker == id);
            body.into_iter().for_each(|body| run.estimator.observe(Sighting { body, pose, time }));
        }
        self.cameras.replace(self.eyes.states(now));
        if !run.has_begun && !run.is_halted {
            self.bring_in_a_spare(now);
        }
        self.run.estimator.report(now, &mut sensed.bodies);
        for (state, role) in sensed.bodies.iter_mut().zip(&self.run.roles) {
            if role.robot.is_none() && self.eyes.find(role.marker, now).is_err() {
                state.pose = state.raw;
            }
        }
        find_contacts(&self.run.setup, &sensed.bodies, TOUCHING, &mut sensed.contacts);

        commands.fill(Actuation::default());
        let hold_ups = self.hold_ups(&sensed.bodies, &mut commands, now);
        self.run.own_commands = (!hold_ups.is_empty()).then_some(commands);
        sensed.status = match self.eyes.ended() {
            Some(name) => Status::CloseRequested(format!("the video of camera \"{name}\" is over")),
            None if self.desk.restart.is_pressed() => {
                Status::CloseRequested("the match is restarted".into())
            }
            None if hold_ups.is_empty() => {
                (self.run.has_begun, self.run.staging) = (true, Staging::default());
                Status::Ready
            }
            // A wait has a time limit, and the operator has none.
            None if self.run.has_begun
                || self.run.awaits_operator
                || self.desk.emergency.is_pressed() =>
            {
                Status::Paused(hold_ups)
            }
            None => Status::Waiting(hold_ups),
        };
        sensed.countdown = self.run.countdown;
        let untrimmed = self.run.drivers.notices(&self.run.roles, &self.profile);
        (sensed.time, sensed.notices) = (
            now,
            [self.run.substitutions.clone(), untrimmed, self.inspect(now).notices()].concat(),
        );
        Ok(())
    }

    fn halt(&mut self) {
        (self.run.staging, self.run.is_halted) = (Staging::default(), true);
        self.run.own_commands.iter_mut().for_each(|commands| commands.fill(Actuation::default()));
    }
}
