//! The environment on hardware: commands go out over links, and poses come back from cameras.

mod waiting;

use std::cell::RefCell;
use std::rc::Rc;

use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{
    Actuation, BodyState, CameraState, Clock, IEnvironment, LoopRate, OperatorControls, Placement,
    Pose, PoseSource, Result, RobotDriver, Sensed, Setup, Status, TrackedPose,
};
use botfield_sim::physics::find_contacts;

use crate::dispatch::Dispatcher;
use crate::latest_poses::LatestPoses;
use crate::load_monitor::LoadMonitor;
use crate::model_monitor::ModelMonitor;
use crate::placement::PlacementController;
use crate::readiness::ReadinessCheck;
use crate::rest::RestDetector;
use crate::roles::{self, Role};
use crate::site::Site;

/// Bodies that are seen within this many metres of each other are taken to touch.
const TOUCHING: f64 = 0.004;

/// All that the arena knows of the world outside.
pub struct Hardware {
    /// The time that commands and poses are stamped with. It is a `WallClock` on real robots.
    pub clock: Box<dyn Clock>,
    /// A driver for each of the site's robots that can be driven, in any order.
    pub drivers: Vec<Box<dyn RobotDriver>>,
    /// Measures where the robots and the obstacles are.
    pub poses: Box<dyn PoseSource>,
}

/// The environment on real robots. It holds a match until every robot obeys, is seen and stands at
/// its start, and pauses it whenever one is lost.
pub struct Arena {
    /// As they were at the last step.
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
    pub operator_controls: OperatorControls,
    /// Whether a match may begin with its obstacles wherever they stand.
    pub has_loose_obstacles: bool,
    /// Whether its robots are driven to find their profile, so that nothing may be corrected.
    pub is_being_measured: bool,
    /// Whether no one could end a pause that waits for the operator. The match then ends instead.
    pub is_unattended: bool,
    site: Site,
    profile: Profile,
    clock: Box<dyn Clock>,
    /// In the order of the site's robots.
    drivers: Vec<Box<dyn RobotDriver>>,
    poses: LatestPoses,
    run: Run,
}

/// What belongs to one match.
#[derive(Default)]
struct Run {
    setup: Setup,
    /// One for each body.
    roles: Vec<Role>,
    dispatcher: Dispatcher,
    estimator: Estimator,
    loop_rate: LoopRate,
    model: ModelMonitor,
    /// Why the monitor holds the match, until the operator lets it go on.
    mismatch: Option<String>,
    load: LoadMonitor,
    rest: RestDetector,
    staging: PlacementController,
    /// Whether robots are driving to their places, and the countdown to that is over.
    is_staging: bool,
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
    /// As in [`Sensed`].
    is_resuming: bool,
    /// Whether only the operator holds the match up.
    awaits_operator: bool,
}

impl Arena {
    /// Poses are predicted, and robots trimmed, as `profile` says.
    pub fn new(
        site: Site,
        profile: Profile,
        Hardware { clock, mut drivers, poses }: Hardware,
    ) -> Self {
        drivers
            .sort_by_key(|driver| site.robots.iter().position(|robot| robot.name == driver.name()));
        Self {
            cameras: Rc::default(),
            operator_controls: OperatorControls::default(),
            has_loose_obstacles: false,
            is_being_measured: false,
            is_unattended: false,
            drivers,
            poses: LatestPoses::new(poses, profile.camera.delay),
            run: Run::default(),
            site,
            profile,
            clock,
        }
    }

    fn inspect(&self, now: f64) -> ReadinessCheck<'_> {
        let Self { site, drivers, poses, run: Run { setup, roles, has_begun, .. }, .. } = self;
        let health = poses.source().health(now);
        ReadinessCheck { site, setup, roles, drivers, poses, health, has_begun: *has_begun, now }
    }

    fn bring_in_a_spare(&mut self, now: f64) {
        if let Some((body, spare)) = self.inspect(now).stand_in() {
            self.run
                .substitutions
                .push(format!("{} stands in for {}", spare.name, self.run.roles[body].name));
            if let Ok(pose) = self.poses.find(spare.marker, now) {
                self.run.estimator.restart(PoseMeasurement { body, pose, time: now });
            }
            self.run.roles[body] = spare;
            self.run.model.forget_gain(body);
            self.run.staging.send(Placement { body, pose: self.run.setup.bodies[body].start });
            self.run.held_at = now;
        }
    }

    /// Gives the new pictures' poses to all that follow the bodies.
    fn take_pictures(&mut self, sent: &[Actuation], states: &[BodyState], now: f64) {
        let run = &mut self.run;
        let power = sent.iter().flat_map(|sent| sent.controls).map(f64::abs).fold(0.0, f64::max);
        for TrackedPose { id, pose, time } in self.poses.poll(power * run.setup.tick, now) {
            if let Some(body) = run.roles.iter().position(|role| role.marker == id) {
                let sighting =
                    run.model.observe(&run.setup, states, PoseMeasurement { body, pose, time });
                run.rest.observe(body, pose, sighting.time);
                run.estimator.observe(sighting);
            }
        }
        self.cameras.replace(self.poses.source().cameras(now));
    }

    /// Holds the match for the operator if the robots have left the profile beyond correction.
    fn check_the_model(&mut self, now: f64) {
        let run = &mut self.run;
        if !self.operator_controls.hold.is_pressed() {
            run.mismatch = None;
        }
        if run.own_commands.is_some() {
            run.model.forget_motion();
            run.model.forget_boosts();
        } else if let Some(cause) = run.model.check(&run.roles, now) {
            run.mismatch = Some(cause);
            self.operator_controls.hold.press();
        }
    }

    fn notices(&self, now: f64) -> Vec<String> {
        let Run { substitutions, dispatcher, roles, model, load, .. } = &self.run;
        let mut lines = substitutions.clone();
        if !self.is_being_measured {
            lines.extend(dispatcher.notices(roles, &self.profile));
        }
        lines.extend(model.notices(roles).into_iter().chain(load.notice()));
        lines.extend(self.inspect(now).notices());
        lines
    }
}

impl IEnvironment for Arena {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        let (now, profile) = (self.clock.now(), self.profile.stepped(setup.tick));
        // The robots in a recording don't obey this match's commands.
        let is_monitored = !self.is_being_measured && self.poses.source().is_live();
        self.run = Run {
            setup: setup.clone(),
            roles: roles::assign(&self.site, &self.drivers, setup)?,
            dispatcher: Dispatcher::new(&self.drivers, setup, &self.profile),
            estimator: Estimator::new(setup, &profile, now),
            model: if is_monitored {
                ModelMonitor::new(setup, &profile, now)
            } else {
                ModelMonitor::default()
            },
            load: LoadMonitor::new(setup.tick),
            rest: RestDetector::new(setup.bodies.len()),
            loop_rate: LoopRate::new(setup.tick, now),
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
        // In mid-play no one is on the field, so robots need no countdown before they drive.
        self.run.is_staging = self.run.own_commands.is_none();
    }

    /// The tick passes here, between the commands and the poses, so that strategies get the
    /// freshest picture there is.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let (run, mut commands) = (&mut self.run, commands.to_vec());
        for (command, own) in commands.iter_mut().zip(run.own_commands.iter().flatten()) {
            command.controls = own.controls;
        }
        if self.operator_controls.emergency.is_pressed() {
            commands.iter_mut().for_each(|command| command.controls = [0.0; 2]);
        }
        let sent = run.model.correct_commands(&mut commands);
        let timing = (self.clock.now(), run.setup.tick);
        sensed.robots = run.dispatcher.drive(&mut self.drivers, &run.roles, &sent, timing);
        run.loop_rate.wait(self.clock.as_mut());
        let now = self.clock.now();
        self.drivers.iter_mut().for_each(|driver| driver.receive(now));
        run.estimator.advance(&commands, now);
        run.model.advance(&sent, now);
        run.rest.note_commands(&sent, now);
        if run.load.note_step(now) {
            run.model.forget_motion();
        }
        self.take_pictures(&sent, &sensed.bodies, now);
        self.check_the_model(now);
        if !self.run.has_begun && !self.run.is_halted {
            self.bring_in_a_spare(now);
        }
        self.run.estimator.report(now, &mut sensed.bodies);
        for (state, role) in sensed.bodies.iter_mut().zip(&self.run.roles) {
            if role.robot.is_none() && self.poses.find(role.marker, now).is_err() {
                state.pose = state.raw;
            }
        }
        find_contacts(&self.run.setup, &sensed.bodies, TOUCHING, &mut sensed.contacts);

        commands.fill(Actuation::default());
        let hold_ups = self.hold_ups(&sensed.bodies, &mut commands, now);
        self.run.own_commands = (!hold_ups.is_empty()).then_some(commands);
        sensed.status = match self.poses.source().health(now).ended {
            Some(reason) => Status::CloseRequested(reason),
            None if self.operator_controls.restart.is_pressed() => {
                Status::CloseRequested("the match is restarted".into())
            }
            None if self.is_unattended
                && let Some(cause) = &self.run.mismatch =>
            {
                Status::CloseRequested(cause.clone())
            }
            None if hold_ups.is_empty() => {
                (self.run.has_begun, self.run.staging) = (true, PlacementController::default());
                Status::Ready
            }
            // A wait has a time limit, and the operator has none.
            None if self.run.has_begun
                || self.run.awaits_operator
                || self.operator_controls.emergency.is_pressed() =>
            {
                Status::Paused(hold_ups)
            }
            None => Status::Waiting(hold_ups),
        };
        (sensed.time, sensed.countdown, sensed.notices) =
            (now, self.run.countdown, self.notices(now));
        (sensed.is_provisional, sensed.is_resuming) = (true, self.run.is_resuming);
        Ok(())
    }

    fn request_smoothed(&mut self) {
        self.run.estimator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.run.estimator.take_smoothed(poses);
    }

    fn halt(&mut self) {
        (self.run.staging, self.run.is_halted) = (PlacementController::default(), true);
        self.run.own_commands.iter_mut().for_each(|commands| commands.fill(Actuation::default()));
    }
}
