//! Compares the simulator with a recorded match.
//!
//! A ghost is a simulated copy of a recorded body, driven by the recorded commands. Where the two
//! diverge, the simulator's model is wrong.

use std::collections::VecDeque;

use botfield_control::{MotorEffort, Profile};
use botfield_core::{
    Actuation, BodyState, Placement, Pose, Sensed, Setup, Touched, Vec2, direction, wrap_angle,
};

use crate::command_latency::CommandLatencyModel;
use crate::physics::Physics;

/// A ghost has diverged when it is farther than this from its body, in metres.
const MAX_POSITION_ERROR: f64 = 0.05;
/// A robot's ghost has diverged when their headings differ by more than this, in radians.
const MAX_HEADING_ERROR: f64 = 0.35;
/// How long after a contact it still counts as the cause of a divergence, in seconds.
const RECENT_CONTACT_SECONDS: f64 = 1.0;
/// A ball whose measurement is this many seconds overdue is hidden, and isn't compared.
const HIDDEN_AFTER: f64 = 0.2;
/// A gap of more than this many ticks between two steps means that the match was paused.
const PAUSE_TICKS: f64 = 10.0;

/// Simulates a ghost for every body of a recorded match.
pub struct Ghost {
    setup: Setup,
    profile: Profile,
    physics: Physics,
    command_latency: CommandLatencyModel,
    /// Every ghost's pose after each of the last ticks, newest first. Measurements arrive late, so
    /// they are compared with these.
    pose_history: VecDeque<Vec<Pose>>,
    /// What the motors did in each of those ticks.
    effort_history: VecDeque<Vec<[MotorEffort; 2]>>,
    /// The time on the environment's clock at the last tick, in seconds.
    last_tick_time: f64,
    seconds_played: f64,
    /// The last contact of each body or of its ghost.
    last_contacts: Vec<Option<TimedContact>>,
    /// Each ghost's pose at the time when its body was last measured.
    pub poses: Vec<Pose>,
}

/// What a body touched, and when.
#[derive(Clone, Copy)]
struct TimedContact {
    with: Touched,
    seconds_played: f64,
}

/// A report that a body and its ghost have moved too far apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Divergence {
    /// The body's index in the setup.
    pub body: usize,
    /// The body's measured pose.
    pub measured_pose: Pose,
    /// The distance between the body and its ghost, in metres.
    pub position_error: f64,
    /// The angle between their headings, in radians. It is 0 for a body that isn't driven.
    pub heading_error: f64,
    /// What the body or its ghost touched within the last second, which is the likely cause.
    pub recent_contact: Option<Touched>,
}

impl Ghost {
    /// Returns whether a gap of `seconds` between two steps of `tick` seconds was a pause.
    pub fn is_pause(seconds: f64, tick: f64) -> bool {
        seconds > PAUSE_TICKS * tick
    }

    /// Creates ghosts that are at rest at the bodies' measured (`raw`) poses. `profile` gives the
    /// delays and the motor response to simulate.
    pub fn new(setup: &Setup, profile: &Profile, sensed: &Sensed) -> Self {
        let mut discretised = profile.discretised(setup.tick);
        // Random loss and jitter can't be predicted, so every command arrives with the mean delay.
        discretised.command.loss = 0.0;
        discretised.command.jitter = 0.0;
        let poses: Vec<Pose> = sensed.bodies.iter().map(|body| body.raw).collect();
        let mut physics =
            Physics::with_profile(&discretised.physical().applied_to(setup), &discretised);
        for (body, state) in sensed.bodies.iter().enumerate() {
            // A ball rolls on through a pause.
            let is_ball = setup.bodies[body].is_ball();
            let velocity = if is_ball { state.velocity.into() } else { Vec2::ZERO };
            physics.place_with_velocity(body, state.raw, (velocity, 0.0));
        }
        Self {
            command_latency: CommandLatencyModel::new(setup, &discretised),
            pose_history: VecDeque::from([poses.clone()]),
            effort_history: VecDeque::new(),
            last_tick_time: sensed.time,
            seconds_played: 0.0,
            last_contacts: vec![None; poses.len()],
            setup: setup.clone(),
            profile: profile.clone(),
            physics,
            poses,
        }
    }

    /// Simulates one tick of `commands`, and compares the result with what was `sensed` after them.
    ///
    /// If any ghost has diverged, all of them go on from their bodies' measured poses.
    pub fn step(&mut self, commands: &[Actuation], sensed: &Sensed) -> Vec<Divergence> {
        self.advance(commands, sensed);
        let states = sensed.bodies.iter().enumerate();
        let in_view = states.filter(|(body, state)| !self.is_hidden_ball(*body, state));
        let divergences: Vec<Divergence> =
            in_view.filter_map(|(body, state)| self.divergence(body, state.raw)).collect();
        if !divergences.is_empty() {
            // Realigning only the diverged ghost could put it inside another ghost.
            self.realign_all(sensed);
        }
        divergences
    }

    /// Simulates one tick as [`step`](Self::step) does, but lets the ghosts drift however far.
    pub fn advance(&mut self, commands: &[Actuation], sensed: &Sensed) {
        let tick = self.setup.tick;
        if Self::is_pause(sensed.time - self.last_tick_time, tick) {
            *self = Self::new(&self.setup, &self.profile, sensed);
        }
        self.command_latency.transmit(commands, &mut self.physics);
        self.physics.step(tick);
        self.last_tick_time = sensed.time;
        self.seconds_played += tick;
        // A measurement is late by at most the longest delay, and twice that leaves a margin.
        self.pose_history.truncate((2.0 * Profile::MAX_DELAY / tick) as usize);
        self.pose_history
            .push_front((0..commands.len()).map(|body| self.physics.pose(body)).collect());
        self.effort_history.truncate(self.pose_history.len());
        self.effort_history
            .push_front((0..commands.len()).map(|body| self.physics.efforts(body)).collect());
        self.record_contacts(sensed);
        for (body, state) in sensed.bodies.iter().enumerate() {
            self.poses[body] = self.past_pose(body, state.raw_age);
        }
    }

    /// Lets every ghost go on from its body's measured pose. `sensed` is that of the last tick.
    pub fn realign_all(&mut self, sensed: &Sensed) {
        for (body, state) in sensed.bodies.iter().enumerate() {
            self.realign(body, state.raw);
            if self.setup.bodies[body].is_ball() {
                self.relaunch_ball(body, state);
            }
        }
        let bodies = self.setup.bodies.iter().zip(&sensed.bodies);
        let ages = bodies.filter_map(|(body, state)| body.wheels().map(|_| state.raw_age));
        if let Some(age) = ages.reduce(f64::min) {
            self.simulate_again((age / self.setup.tick) as usize);
        }
    }

    /// Repeats the last `ticks` from the realigned poses, since other things touch in them now.
    fn simulate_again(&mut self, ticks: usize) {
        let tick = self.setup.tick;
        let Some(earlier) = self.pose_history.get(ticks.saturating_add(1)) else { return };
        for (body, (from, to)) in earlier.iter().zip(&self.pose_history[ticks]).enumerate() {
            let velocity = (to.position() - from.position()) / tick;
            let spin = wrap_angle(to.angle - from.angle) / tick;
            self.physics.place_with_velocity(body, *to, (velocity, spin));
        }
        for ticks_ago in (0..ticks).rev() {
            let efforts = self.effort_history[ticks_ago].iter().enumerate();
            efforts.for_each(|(body, efforts)| self.physics.set_efforts(body, *efforts));
            self.physics.step(tick);
            let poses = self.pose_history[ticks_ago].iter_mut().enumerate();
            poses.for_each(|(body, pose)| *pose = self.physics.pose(body));
        }
    }

    /// Returns what a body or its ghost has touched within the last second.
    pub fn recent_contact(&self, body: usize) -> Option<Touched> {
        let is_recent = |contact: &TimedContact| {
            self.seconds_played - contact.seconds_played < RECENT_CONTACT_SECONDS
        };
        self.last_contacts[body].filter(is_recent).map(|contact| contact.with)
    }

    /// Returns the path of one robot that obeys `commands` on an empty floor. It begins at rest at
    /// the origin, and has one more pose for each tick.
    pub fn unobstructed_path(
        setup: &Setup,
        profile: &Profile,
        robot: usize,
        commands: impl IntoIterator<Item = Actuation>,
    ) -> Vec<Pose> {
        let alone = Setup { bodies: vec![setup.bodies[robot]], walls: Vec::new(), ..setup.clone() };
        let at_origin = Sensed { bodies: vec![BodyState::default()], ..Sensed::default() };
        let mut ghost = Self::new(&alone, profile, &at_origin);
        let poses = commands.into_iter().map(|command| {
            ghost.advance(&[command], &at_origin);
            ghost.physics.pose(0)
        });
        std::iter::once(Pose::default()).chain(poses).collect()
    }

    fn is_hidden_ball(&self, body: usize, state: &BodyState) -> bool {
        self.setup.bodies[body].is_ball()
            && state.raw_age > self.profile.camera.delay + HIDDEN_AFTER
    }

    /// Gives a ball's ghost the estimated motion, since after a missed kick it would diverge again.
    fn relaunch_ball(&mut self, body: usize, state: &BodyState) {
        let velocity = Vec2::from(state.velocity);
        // The estimate is for the time when the next command takes effect.
        let position = state.pose.position() - velocity * self.profile.command.delay;
        self.physics.place_with_velocity(body, Pose::at(position, 0.0), (velocity, 0.0));
        for (ticks_ago, poses) in self.pose_history.iter_mut().enumerate() {
            let fraction = ticks_ago as f64 * self.setup.tick / state.raw_age.max(self.setup.tick);
            poses[body] = Pose::at(position.lerp(state.raw.position(), fraction), 0.0);
        }
    }

    /// Moves a ghost as the game has moved its body, as for a kick-off in the simulator.
    pub fn place(&mut self, Placement { body, pose }: Placement) {
        self.physics.place(body, pose);
        self.pose_history.iter_mut().for_each(|poses| poses[body] = pose);
    }

    /// Records this tick's simulated and sensed contacts, for both bodies of each pair.
    fn record_contacts(&mut self, sensed: &Sensed) {
        for contact in self.physics.contacts().chain(sensed.contacts.iter().copied()) {
            let both_sides = match contact.with {
                Touched::Body(other) => {
                    [(contact.body, contact.with), (other, Touched::Body(contact.body))]
                }
                Touched::Wall(_) => [(contact.body, contact.with); 2],
            };
            for (body, with) in both_sides {
                if let Some(last_contact) = self.last_contacts.get_mut(body) {
                    *last_contact =
                        Some(TimedContact { with, seconds_played: self.seconds_played });
                }
            }
        }
    }

    /// Returns a ghost's pose at a time in the past, interpolated between ticks.
    fn past_pose(&self, body: usize, seconds_ago: f64) -> Pose {
        let oldest = self.pose_history.len() - 1;
        let ticks_ago = (seconds_ago / self.setup.tick).clamp(0.0, oldest as f64);
        let newer = ticks_ago as usize;
        let older = (newer + 1).min(oldest);
        self.pose_history[newer][body]
            .interpolate(self.pose_history[older][body], ticks_ago.fract())
    }

    /// Returns a report if the body's ghost is too far from the `measured` pose.
    fn divergence(&self, body: usize, measured: Pose) -> Option<Divergence> {
        let ghost = self.poses[body];
        let is_driven = self.setup.bodies[body].is_driven();
        let heading_error =
            if is_driven { wrap_angle(measured.angle - ghost.angle).abs() } else { 0.0 };
        let position_error = measured.position().distance(ghost.position());
        let has_diverged = position_error > MAX_POSITION_ERROR || heading_error > MAX_HEADING_ERROR;
        has_diverged.then(|| Divergence {
            body,
            measured_pose: measured,
            position_error,
            heading_error,
            recent_contact: self.recent_contact(body),
        })
    }

    /// Moves and rotates the ghost's whole recent path, so that it passes through `measured`.
    fn realign(&mut self, body: usize, measured: Pose) {
        let ghost = self.poses[body];
        let rotation =
            if self.setup.bodies[body].is_driven() { measured.angle - ghost.angle } else { 0.0 };
        let rotated = |vector: Vec2| direction(rotation).rotate(vector);
        let realigned = |pose: Pose| {
            let position = measured.position() + rotated(pose.position() - ghost.position());
            Pose::at(position, wrap_angle(pose.angle + rotation))
        };
        self.pose_history.iter_mut().for_each(|poses| poses[body] = realigned(poses[body]));
        let (velocity, spin) = self.physics.velocity(body);
        self.physics.place_with_velocity(
            body,
            realigned(self.physics.pose(body)),
            (rotated(velocity), spin),
        );
    }
}
