//! [`Arena`], the environment on real robots: commands go out through robot drivers, and poses come
//! back from a pose source.
//!
//! The site describes the physical installation, and the profile its delays, noise and motor
//! response. A body is one of a match's robots, obstacles or balls, and is known by its index. A
//! spare is a robot of the site that the match doesn't need. The operator is the person who runs the match.

mod balls;
mod monitoring;
mod waiting;

use std::cell::RefCell;
use std::rc::Rc;

use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{
    Actuation, CameraState, Clock, IEnvironment, LoopRate, OperatorControls, Placement, Pose,
    PoseSource, Result, RobotDriver, Sensed, Setup, Status,
};
use botfield_sim::physics::find_contacts;

use crate::dispatcher::{Dispatcher, Situation};
use crate::latest_poses::LatestPoses;
use crate::load_monitor::LoadMonitor;
use crate::model_monitor::ModelMonitor;
use crate::placement::{HandPlacement, PlacementController};
use crate::readiness::ReadinessCheck;
use crate::rest_detector::RestDetector;
use crate::roles::{self, BodyRole};
use crate::site::Site;
use crate::site_limits::{apply_command_timeouts, apply_site_limits};
use crate::wall_monitor::WallMonitor;

/// Bodies that are measured within this many metres of each other count as touching.
const CONTACT_DISTANCE: f64 = 0.004;

/// The clock, robots and pose measurements that an [`Arena`] runs on.
///
/// The arena does all its I/O through these, so they may be real devices, simulated ones or your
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
/// arena drives the robots there itself, after a countdown, and asks a person to place balls and
/// obstacles. It pauses the match whenever a robot, its pose or a ball is lost. While it waits or pauses, it ignores the motor commands that it is given, and
/// [`Sensed::status`] says what is missing.
///
/// The site's speed cap and open edges hold for every game, and a game whose field is larger than
/// the site's is refused. Robots brake early enough for the one that stops latest when its link
/// fails. If one may never stop, all are held to a crawl.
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
    /// neither monitored nor corrected, and the trims use no feedback. The default is `false`.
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
    match_state: MatchState,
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
    /// Compares the robots' motion with the profile, and corrects their delay and speed.
    model_monitor: ModelMonitor,
    /// Why a monitor has paused the match, until the operator resumes it.
    mismatch: Option<String>,
    load_monitor: LoadMonitor,
    rest_detector: RestDetector,
    wall_monitor: WallMonitor,
    placement_controller: PlacementController,
    hand_placement: HandPlacement,
    /// For each ball that is neither in view nor hidden, since when.
    missing_since: Vec<Option<f64>>,
    /// Whether robots that have given up are being asked for by hand.
    asks_for_robots: bool,
    /// Since when a person has been asked to place something, with no break.
    asked_since: Option<f64>,
    /// Whether robots are driving to their places, with the countdown for that already over.
    is_placing: bool,
    /// The commands that replace the game's while the match waits. `None` during play.
    override_commands: Option<Vec<Actuation>>,
    has_begun: bool,
    /// Whether the match was stopped, so that no robot is driven to its start any more.
    is_halted: bool,
    /// When a fault or a person last kept the robots from moving. The countdown runs from then.
    held_at: f64,
    /// When a robot last moved toward its place, or the operator last held the start.
    last_placing_at: f64,
    /// A notice for each spare that has replaced a robot.
    substitutions: Vec<String>,
    /// The whole seconds left in the countdown, if one is running.
    countdown: Option<u32>,
    /// Whether every fault has cleared, so that only a countdown or a robot's coming to rest still
    /// delays play.
    is_resuming: bool,
    /// Whether the match waits for nothing but the operator.
    awaits_operator: bool,
}

impl Arena {
    /// Creates an arena for `site` on the given hardware. No robot moves until the first step.
    ///
    /// `profile` gives the delays and motor response with which poses are predicted, and the
    /// measurements with which each robot's powers are corrected so that all drive alike. The
    /// drivers are checked against the site when a match is initialised.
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
            match_state: MatchState::default(),
            site,
            profile,
            clock,
        }
    }

    /// Returns the profile, for changes that take effect with the next match.
    pub(crate) fn profile_mut(&mut self) -> &mut Profile {
        &mut self.profile
    }

    fn readiness(&self, now: f64) -> ReadinessCheck<'_> {
        let Self {
            site,
            drivers,
            poses,
            match_state: MatchState { setup, roles, has_begun, .. },
            ..
        } = self;
        let health = poses.source().health(now);
        ReadinessCheck { site, setup, roles, drivers, poses, health, has_begun: *has_begun, now }
    }

    /// Replaces a robot that is off the field with a spare that is on it, if there is one.
    fn substitute_spare(&mut self, now: f64) {
        if let Some((body, spare)) = self.readiness(now).find_substitute() {
            self.match_state.substitutions.push(format!(
                "{} stands in for {}",
                spare.name, self.match_state.roles[body].name
            ));
            if let Ok(pose) = self.poses.find(spare.marker, now) {
                self.match_state.estimator.restart(PoseMeasurement { body, pose, time: now });
            }
            self.match_state.roles[body] = spare;
            self.match_state.model_monitor.reset_gain(body);
            self.match_state
                .placement_controller
                .set_target(Placement { body, pose: self.match_state.setup.bodies[body].start });
            self.match_state.held_at = now;
        }
    }
}

impl IEnvironment for Arena {
    fn is_real_time(&self) -> bool {
        self.clock.is_real_time()
    }

    fn restrict(&self, setup: &mut Setup) -> Result<()> {
        apply_site_limits(&self.site, setup)?;
        setup.command_timeout = self.profile.command_timeout();
        apply_command_timeouts(&self.site, &self.drivers, setup)?;
        setup.allow_for_rolling(self.profile.extra_rolling_time(setup));
        Ok(())
    }

    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        let now = self.clock.now();
        // A pause that the arena itself made was for the last match, and nobody may be there to end it.
        if self.match_state.mismatch.is_some() && self.is_unattended {
            self.operator_controls.pause.release();
        }
        // Adjust the delay and the lag for a model that moves in whole ticks.
        let profile = self.profile.discretised(setup.tick);
        // A source that isn't live plays a video, whose robots don't obey this match's commands.
        let is_monitored = !self.is_being_measured && self.poses.source().is_live();
        self.match_state = MatchState {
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
            rest_detector: RestDetector::new(&setup.bodies),
            wall_monitor: WallMonitor::new(setup, self.site.size()),
            missing_since: vec![None; setup.bodies.len()],
            loop_rate: LoopRate::new(setup.tick, now),
            override_commands: Some(vec![Actuation::default(); setup.bodies.len()]),
            held_at: now,
            ..MatchState::default()
        };
        let starts = setup
            .bodies
            .iter()
            .enumerate()
            .filter(|(_, body)| body.is_driven() || body.is_ball() || !self.has_loose_obstacles)
            .map(|(body, placed)| Placement { body, pose: placed.start });
        self.place(&starts.collect::<Vec<_>>());
        Ok(())
    }

    fn place(&mut self, placements: &[Placement]) {
        let match_state = &mut self.match_state;
        // The game may have asked for places in its last tick.
        if match_state.is_halted {
            return;
        }
        // During play, people are already clear of the field, so robots drive to their new places
        // without a countdown.
        match_state.is_placing = match_state.override_commands.is_none();
        for &placement in placements {
            if match_state.roles[placement.body].driver.is_some() {
                match_state.placement_controller.set_target(placement);
            } else {
                match_state.hand_placement.set_target(placement);
                if match_state.override_commands.is_none() {
                    match_state.hand_placement.allow_deferral();
                }
                // Someone may reach for a ball at once, as after a goal.
                match_state.is_placing = false;
                match_state.held_at = self.clock.now();
            }
        }
        // The game's commands for this step were made before it asked for the places.
        if !match_state.hand_placement.is_empty() {
            match_state.override_commands =
                Some(vec![Actuation::default(); match_state.roles.len()]);
        }
    }

    /// Sends the commands, waits out the tick and then reads the poses, so that strategies get the
    /// newest measurement.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let match_state = &mut self.match_state;
        let mut commands = commands.to_vec();
        for (command, replacement) in
            commands.iter_mut().zip(match_state.override_commands.iter().flatten())
        {
            command.controls = replacement.controls;
        }
        match_state.wall_monitor.limit(&sensed.bodies, &mut commands);
        let is_emergency = self.operator_controls.emergency.is_pressed();
        let is_playing =
            match_state.override_commands.is_none() && !match_state.is_halted && !is_emergency;
        if is_emergency {
            commands.iter_mut().for_each(|command| command.controls = [0.0; 2]);
        }
        let sent = match_state.model_monitor.correct_commands(&mut commands);
        let sent_at = self.clock.now();
        sensed.robots = match_state.dispatcher.send_commands(
            &mut self.drivers,
            &match_state.roles,
            &sent,
            Situation {
                estimator: &match_state.estimator,
                contacts: &sensed.contacts,
                is_playing,
                has_feedback: is_playing && !self.is_being_measured,
            },
            sent_at,
        );
        match_state.loop_rate.wait(self.clock.as_mut());
        let now = self.clock.now();
        self.drivers.iter_mut().for_each(|driver| driver.receive(now));
        match_state.estimator.advance(&commands, now);
        match_state.model_monitor.advance(&sent, now);
        match_state.rest_detector.record_commands(&sent, now);
        if match_state.load_monitor.record_step(now) {
            match_state.model_monitor.clear_motion_history();
        }
        self.process_poses(&sent, &sensed.bodies, now);
        self.check_model(&sensed.bodies, now);
        if !self.match_state.has_begun && !self.match_state.is_halted {
            self.substitute_spare(now);
        }
        self.match_state.estimator.report(now, &mut sensed.bodies);
        let MatchState { roles, setup, .. } = &self.match_state;
        for ((state, role), body) in sensed.bodies.iter_mut().zip(roles).zip(&setup.bodies) {
            if role.driver.is_none()
                && !body.is_ball()
                && self.poses.find(role.marker, now).is_err()
            {
                // An obstacle that is out of view stays where it was last measured.
                state.pose = state.raw;
            }
        }
        find_contacts(
            &self.match_state.setup,
            &sensed.bodies,
            CONTACT_DISTANCE,
            &mut sensed.contacts,
        );
        self.correct_ball_contacts(&sensed.bodies, &mut sensed.contacts);

        commands.fill(Actuation::default());
        // Each blocker is a message on something that keeps the match from being played.
        let blockers = self.blockers(&sensed.bodies, &mut commands, now);
        self.match_state.override_commands = (!blockers.is_empty()).then_some(commands);
        let is_abandoned = self.report_places(sensed, now);
        sensed.status = match self.poses.source().health(now).ended {
            Some(reason) => Status::CloseRequested(reason),
            None if self.operator_controls.restart.is_pressed() => {
                Status::CloseRequested("the match is restarted".into())
            }
            None if self.is_unattended
                && let Some(cause) = &self.match_state.mismatch =>
            {
                Status::CloseRequested(cause.clone())
            }
            None if is_abandoned => {
                Status::CloseRequested(format!("nobody is there to help: {}", blockers.join("; ")))
            }
            None if blockers.is_empty() => {
                self.match_state.has_begun = true;
                self.match_state.placement_controller = PlacementController::default();
                self.match_state.hand_placement = HandPlacement::default();
                Status::Ready
            }
            // The caller gives up if `Waiting` lasts too long, but allows for a long `Paused`. The
            // operator may take any time, so waiting for them is reported as a pause.
            None if self.match_state.has_begun
                || self.match_state.awaits_operator
                || self.operator_controls.emergency.is_pressed() =>
            {
                Status::Paused(blockers)
            }
            None => Status::Waiting(blockers),
        };
        sensed.time = now;
        sensed.countdown = self.match_state.countdown;
        sensed.notices = self.notices(now);
        // The poses are predictions, which later measurements improve on.
        sensed.poses_are_predicted = true;
        sensed.is_resuming = self.match_state.is_resuming;
        Ok(())
    }

    /// Asks for the poses of this step again, once later measurements have refined them.
    fn request_smoothed(&mut self) {
        self.match_state.estimator.request_smoothed();
    }

    /// Appends the refined poses that are ready.
    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.match_state.estimator.take_smoothed(poses);
    }

    fn halt(&mut self) {
        self.match_state.placement_controller = PlacementController::default();
        self.match_state.hand_placement = HandPlacement::default();
        self.match_state.is_halted = true;
        self.match_state
            .override_commands
            .iter_mut()
            .for_each(|commands| commands.fill(Actuation::default()));
    }
}
