//! The simulator's bodies, driven by a recorded match's commands and set beside what the camera saw.

use std::collections::VecDeque;

use botfield_control::Profile;
use botfield_core::{Actuation, Pose, Sensed, Setup, Touched, Vec2, direction, wrap_angle};

use super::radio::Radio;
use crate::physics::Physics;

/// Metres between a body and its ghost, and radians between a robot's heading and its ghost's, at
/// which the two have parted.
const PARTED: (f64, f64) = (0.05, 0.35);
/// Seconds for which a contact is taken to explain a parting.
const AFTERMATH: f64 = 1.0;
/// Steps that are more ticks apart than this had a pause between them.
const PAUSE: f64 = 10.0;

pub struct Ghost {
    setup: Setup,
    profile: Profile,
    physics: Physics,
    radio: Radio,
    /// Every body's pose after each of the last ticks, newest first.
    history: VecDeque<Vec<Pose>>,
    /// The environment's, at the last tick.
    time: f64,
    seconds_played: f64,
    /// What each body or its ghost last touched, and in which second of play.
    touches: Vec<Option<(Touched, f64)>>,
    /// Each ghost at the moment of its body's newest picture.
    pub poses: Vec<Pose>,
}

/// A body and its ghost went different ways. The ghost then goes on from where the body is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Divergence {
    pub body: usize,
    pub place: Pose,
    pub metres: f64,
    pub radians: f64,
    pub after_touching: Option<Touched>,
}

impl Ghost {
    /// Begins where the camera saw the bodies.
    pub fn new(setup: &Setup, profile: &Profile, sensed: &Sensed) -> Self {
        let (stated, mut profile) = (profile.clone(), profile.stepped(setup.tick));
        // Chance can't be predicted, so it gets the likeliest course.
        (profile.command.loss, profile.command.jitter) = (0.0, 0.0);
        let poses: Vec<Pose> = sensed.bodies.iter().map(|body| body.raw).collect();
        let mut physics = Physics::new(&profile.physical().applied_to(setup), profile.motor.lag);
        poses.iter().enumerate().for_each(|(body, pose)| physics.place(body, *pose));
        Self {
            radio: Radio::new(setup, &profile),
            history: VecDeque::from([poses.clone()]),
            time: sensed.time,
            seconds_played: 0.0,
            touches: vec![None; poses.len()],
            setup: setup.clone(),
            profile: stated,
            physics,
            poses,
        }
    }

    /// Plays one tick's commands, and compares with what was sensed after them.
    pub fn follow(&mut self, commands: &[Actuation], sensed: &Sensed) -> Vec<Divergence> {
        let tick = self.setup.tick;
        if sensed.time - self.time > PAUSE * tick {
            *self = Self::new(&self.setup, &self.profile, sensed);
        }
        self.radio.transmit(commands, &mut self.physics);
        self.physics.step(tick);
        (self.time, self.seconds_played) = (sensed.time, self.seconds_played + tick);
        self.history.truncate((2.0 * Profile::MAX_DELAY / tick) as usize);
        self.history.push_front((0..commands.len()).map(|body| self.physics.pose(body)).collect());
        for contact in self.physics.contacts().chain(sensed.contacts.iter().copied()) {
            let both = match contact.with {
                Touched::Body(other) => {
                    [(contact.body, contact.with), (other, Touched::Body(contact.body))]
                }
                Touched::Wall(_) => [(contact.body, contact.with); 2],
            };
            for (body, with) in both {
                if let Some(touch) = self.touches.get_mut(body) {
                    *touch = Some((with, self.seconds_played));
                }
            }
        }
        for (body, state) in sensed.bodies.iter().enumerate() {
            self.poses[body] = self.pose_ago(body, state.raw_age);
        }
        let partings = sensed
            .bodies
            .iter()
            .enumerate()
            .filter_map(|(body, state)| self.parting(body, state.raw));
        let partings: Vec<Divergence> = partings.collect();
        if !partings.is_empty() {
            // All of them, or one would be put down inside another's ghost.
            sensed.bodies.iter().enumerate().for_each(|(body, state)| self.rejoin(body, state.raw));
        }
        partings
    }

    fn pose_ago(&self, body: usize, seconds: f64) -> Pose {
        let last = self.history.len() - 1;
        let ticks = (seconds / self.setup.tick).clamp(0.0, last as f64);
        let (newer, older) = (ticks as usize, (ticks as usize + 1).min(last));
        self.history[newer][body].blend(self.history[older][body], ticks.fract())
    }

    fn parting(&self, body: usize, seen: Pose) -> Option<Divergence> {
        let ghost = self.poses[body];
        let is_driven = self.setup.bodies[body].is_driven();
        let radians = if is_driven { wrap_angle(seen.angle - ghost.angle).abs() } else { 0.0 };
        let metres = seen.position().distance(ghost.position());
        let touch = self.touches[body].filter(|(_, time)| self.seconds_played - time < AFTERMATH);
        (metres > PARTED.0 || radians > PARTED.1).then(|| Divergence {
            body,
            place: seen,
            metres,
            radians,
            after_touching: touch.map(|(with, _)| with),
        })
    }

    /// Moves and turns the ghost's whole recent path, so that it passes through `seen`.
    fn rejoin(&mut self, body: usize, seen: Pose) {
        let ghost = self.poses[body];
        let turn = if self.setup.bodies[body].is_driven() { seen.angle - ghost.angle } else { 0.0 };
        let turned = |vector: Vec2| direction(turn).rotate(vector);
        let moved = |pose: Pose| {
            let place = seen.position() + turned(pose.position() - ghost.position());
            Pose::at(place, wrap_angle(pose.angle + turn))
        };
        self.history.iter_mut().for_each(|poses| poses[body] = moved(poses[body]));
        let (velocity, spin) = self.physics.velocity(body);
        self.physics.launch(body, moved(self.physics.pose(body)), (turned(velocity), spin));
    }
}
