//! [`Arena`], the environment on real robots: commands go out through robot drivers, and poses come
//! back from a pose source.

mod waiting;

use std::cell::RefCell;
use std::rc::Rc;

use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{
    Actuation, BodyState, CameraState, Clock, IEnvironment, LoopRate, OperatorControls, Placement,
    Pose, PoseSource, Result, RobotDriver, Sensed, Setup, Status, TrackedPose,
};
use botfield_sim::physics::find_contacts;

use crate::dispatcher::Dispatcher;
use crate::latest_poses::LatestPoses;
use crate::load_monitor::LoadMonitor;
use crate::model_monitor::ModelMonitor;
use crate::placement::PlacementController;
use crate::readiness::ReadinessCheck;
use crate::rest_detector::RestDetector;
use crate::roles::{self, BodyRole};
use crate::site::Site;

/// Bodies that are measured within this many metres of each other count as touching.
const CONTACT_DISTANCE: f64 = 0.004;

/// The clock, robots and pose measurements that an [`Arena`] runs on.
///
/// The arena does all its I/O through these, so they may be real devices, the virtual rig or your
/// own implementations.
pub struct Hardware {
    /// The clock that paces the ticks, and that commands and poses are stamped with. Use a
    /// [`WallClock`](botfield_core::WallClock) with real robots.
    pub clock: Box<dyn Clock>,
    /// One driver for each robot that can be driven, in any order. Each must have the name of one
    /// of the site's robots.
    pub drivers: Vec<Box<dyn RobotDriver>>,
    /// The source of the robots' and obstacles' poses, which it reports under their marker ids.
    pub poses: Box<dyn PoseSource>,
}

/// The environment on real robots. Use it wherever an [`IEnvironment`] is needed, in place of the
/// simulator.
///
/// Each step sends the commands, waits for the end of the tick on the hardware's clock, and
/// estimates every body's state from the newest poses.
///
/// A match begins once every robot obeys its commands, is in view and stands at its start. The
/// arena drives the robots there itself, after a countdown. It pauses the match whenever a robot or
/// its pose is lost. While it waits or pauses, it ignores the motor commands that it is given, and
/// [`Sensed::status`] says what is missing.
///
/// During play the arena compares the robots' motion with the profile. It corrects moderate errors
/// in delay and speed, and pauses for the operator on larger ones.
pub struct Arena {
    /// The cameras' states as of the last step. Clone the handle to read them during a match.
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
    /// The emergency stop, hold and restart switches. Clone them to operate them from elsewhere.
    pub operator_controls: OperatorControls,
    /// Whether a match may begin with the obstacles wherever they stand. By default, the arena
    /// waits until each has been put at its start.
    pub has_loose_obstacles: bool,
    /// Whether the robots are being driven to identify their dynamics. If so, delay and speed are
    /// neither monitored nor corrected. The default is `false`.
    pub is_being_measured: bool,
    /// Whether there is no operator. If so, a robot that departs too far from the profile ends the
    /// match instead of pausing it. The default is `false`.
    pub is_unattended: bool,
    site: Site,
    profile: Profile,
    clock: Box<dyn Clock>,
    /// The drivers, in the order of the site's robots.
    drivers: Vec<Box<dyn RobotDriver>>,
    poses: LatestPoses,
    run: MatchState,
}

/// The state that is reset for each match.
#[derive(Default)]
struct MatchState {
    setup: Setup,
    /// The robot or obstacle that plays each body.
    roles: Vec<BodyRole>,
    dispatcher: Dispatcher,
    estimator: Estimator,
    loop_rate: LoopRate,
    model_monitor: ModelMonitor,
    /// Why the model monitor has paused the match, until the operator resumes it.
    mismatch: Option<String>,
    load_monitor: LoadMonitor,
    rest_detector: RestDetector,
    placement_controller: PlacementController,
    /// Whether robots are driving to their places, with the countdown for that already over.
    is_placing: bool,
    /// The commands that replace the game's while the match waits. `None` during play.
    override_commands: Option<Vec<Actuation>>,
    has_begun: bool,
    is_halted: bool,
    /// When the robots last had to stand still. The countdown runs from this time.
    held_at: f64,
    /// When a robot last moved toward its place, or the operator last held the start.
    last_placing_at: f64,
    /// A notice for each spare that has replaced a robot.
    substitutions: Vec<String>,
    /// The whole seconds left in the countdown, if one is running.
    countdown: Option<u32>,
    /// The value for [`Sensed::is_resuming`].
    is_resuming: bool,
    /// Whether the match waits for nothing but the operator.
    awaits_operator: bool,
}

impl Arena {
    /// Creates an arena for `site` on the given hardware. No robot moves until the first step.
    ///
    /// `profile` gives the delays and motor response with which poses are predicted, and the
    /// measurements with which each robot is trimmed. The drivers are checked against the site when
    /// a match is initialised.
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
            run: MatchState::default(),
            site,
            profile,
            clock,
        }
    }

    fn readiness(&self, now: f64) -> ReadinessCheck<'_> {
        let Self { site, drivers, poses, run: MatchState { setup, roles, has_begun, .. }, .. } =
            self;
        let health = poses.source().health(now);
        ReadinessCheck { site, setup, roles, drivers, poses, health, has_begun: *has_begun, now }
    }

    /// Replaces a robot that is off the field with a spare that is on it, if there is one.
    fn substitute_spare(&mut self, now: f64) {
        if let Some((body, spare)) = self.readiness(now).find_substitute() {
            self.run
                .substitutions
                .push(format!("{} stands in for {}", spare.name, self.run.roles[body].name));
            if let Ok(pose) = self.poses.find(spare.marker, now) {
                self.run.estimator.restart(PoseMeasurement { body, pose, time: now });
            }
            self.run.roles[body] = spare;
            self.run.model_monitor.reset_gain(body);
            self.run
                .placement_controller
                .set_target(Placement { body, pose: self.run.setup.bodies[body].start });
            self.run.held_at = now;
        }
    }

    /// Passes the new poses to the model monitor, the rest detector and the estimator.
    fn process_poses(&mut self, sent: &[Actuation], states: &[BodyState], now: f64) {
        let run = &mut self.run;
        let power = sent.iter().flat_map(|sent| sent.controls).map(f64::abs).fold(0.0, f64::max);
        for TrackedPose { id, pose, time } in self.poses.poll(power * run.setup.tick, now) {
            if let Some(body) = run.roles.iter().position(|role| role.marker == id) {
                let measurement = run.model_monitor.observe(
                    &run.setup,
                    states,
                    PoseMeasurement { body, pose, time },
                );
                run.rest_detector.observe(body, pose, measurement.time);
                run.estimator.observe(measurement);
            }
        }
        self.cameras.replace(self.poses.source().cameras(now));
    }

    /// Pauses the match for the operator if a robot differs from the profile beyond correction.
    fn check_model(&mut self, now: f64) {
        let run = &mut self.run;
        if !self.operator_controls.hold.is_pressed() {
            run.mismatch = None;
        }
        if run.override_commands.is_some() {
            run.model_monitor.clear_motion_history();
            run.model_monitor.reset_boosts();
        } else if let Some(cause) = run.model_monitor.check(&run.roles, now) {
            run.mismatch = Some(cause);
            self.operator_controls.hold.press();
        }
    }

    fn notices(&self, now: f64) -> Vec<String> {
        let MatchState { substitutions, dispatcher, roles, model_monitor, load_monitor, .. } =
            &self.run;
        let mut lines = substitutions.clone();
        if !self.is_being_measured {
            lines.extend(dispatcher.notices(roles, &self.profile));
        }
        lines.extend(model_monitor.notices(roles).into_iter().chain(load_monitor.notice()));
        lines.extend(self.readiness(now).notices());
        lines
    }
}

impl IEnvironment for Arena {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        let now = self.clock.now();
        let profile = self.profile.discretised(setup.tick);
        // The robots in a recording don't obey this match's commands.
        let is_monitored = !self.is_being_measured && self.poses.source().is_live();
        self.run = MatchState {
            setup: setup.clone(),
            roles: roles::assign(&self.site, &self.drivers, setup)?,
            dispatcher: Dispatcher::new(&self.drivers, setup, &self.profile),
            estimator: Estimator::new(setup, &profile, now),
            model_monitor: if is_monitored {
                ModelMonitor::new(setup, &profile, now)
            } else {
                ModelMonitor::default()
            },
            load_monitor: LoadMonitor::new(setup.tick),
            rest_detector: RestDetector::new(setup.bodies.len()),
            loop_rate: LoopRate::new(setup.tick, now),
            override_commands: Some(vec![Actuation::default(); setup.bodies.len()]),
            held_at: now,
            ..MatchState::default()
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
            placements.iter().filter(|placement| self.run.roles[placement.body].driver.is_some());
        robots.for_each(|placement| self.run.placement_controller.set_target(*placement));
        // In mid-play no one is on the field, so robots need no countdown before they drive.
        self.run.is_placing = self.run.override_commands.is_none();
    }

    /// Sends the commands, waits out the tick and then reads the poses, so that strategies get the
    /// newest measurement.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let run = &mut self.run;
        let mut commands = commands.to_vec();
        for (command, own) in commands.iter_mut().zip(run.override_commands.iter().flatten()) {
            command.controls = own.controls;
        }
        if self.operator_controls.emergency.is_pressed() {
            commands.iter_mut().for_each(|command| command.controls = [0.0; 2]);
        }
        let sent = run.model_monitor.correct_commands(&mut commands);
        let sent_at = self.clock.now();
        sensed.robots =
            run.dispatcher.drive(&mut self.drivers, &run.roles, &sent, sent_at, run.setup.tick);
        run.loop_rate.wait(self.clock.as_mut());
        let now = self.clock.now();
        self.drivers.iter_mut().for_each(|driver| driver.receive(now));
        run.estimator.advance(&commands, now);
        run.model_monitor.advance(&sent, now);
        run.rest_detector.record_commands(&sent, now);
        if run.load_monitor.record_step(now) {
            run.model_monitor.clear_motion_history();
        }
        self.process_poses(&sent, &sensed.bodies, now);
        self.check_model(now);
        if !self.run.has_begun && !self.run.is_halted {
            self.substitute_spare(now);
        }
        self.run.estimator.report(now, &mut sensed.bodies);
        for (state, role) in sensed.bodies.iter_mut().zip(&self.run.roles) {
            if role.driver.is_none() && self.poses.find(role.marker, now).is_err() {
                state.pose = state.raw;
            }
        }
        find_contacts(&self.run.setup, &sensed.bodies, CONTACT_DISTANCE, &mut sensed.contacts);

        commands.fill(Actuation::default());
        let blockers = self.blockers(&sensed.bodies, &mut commands, now);
        self.run.override_commands = (!blockers.is_empty()).then_some(commands);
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
            None if blockers.is_empty() => {
                self.run.has_begun = true;
                self.run.placement_controller = PlacementController::default();
                Status::Ready
            }
            // Waiting times out and a pause doesn't, so waiting for the operator is a pause.
            None if self.run.has_begun
                || self.run.awaits_operator
                || self.operator_controls.emergency.is_pressed() =>
            {
                Status::Paused(blockers)
            }
            None => Status::Waiting(blockers),
        };
        sensed.time = now;
        sensed.countdown = self.run.countdown;
        sensed.notices = self.notices(now);
        sensed.is_provisional = true;
        sensed.is_resuming = self.run.is_resuming;
        Ok(())
    }

    fn request_smoothed(&mut self) {
        self.run.estimator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.run.estimator.take_smoothed(poses);
    }

    fn halt(&mut self) {
        self.run.placement_controller = PlacementController::default();
        self.run.is_halted = true;
        self.run
            .override_commands
            .iter_mut()
            .for_each(|commands| commands.fill(Actuation::default()));
    }
}
