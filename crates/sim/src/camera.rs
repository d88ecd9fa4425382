//! The way from the floor to the host: pictures at their own rate, late, noisy and incomplete.

use std::collections::VecDeque;

use botfield_control::{PoseMeasurement, Profile};
use botfield_core::{Pose, Random, Setup, wrap_angle};

use crate::physics::Physics;

/// Sums of ticks are not exact, and an event must not slip a tick for that.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Default)]
pub(super) struct Camera {
    tick: f64,
    period: f64,
    delay: f64,
    jitter: f64,
    loss: f64,
    /// Of the position and of the angle.
    noise: (f64, f64),
    next_picture: f64,
    poses_a_tick_ago: Vec<Pose>,
    /// Each with when it arrives.
    under_way: VecDeque<(f64, PoseMeasurement)>,
    random: Random,
}

impl Camera {
    pub fn new(setup: &Setup, profile: &Profile) -> Self {
        let camera = profile.camera;
        let mut random = Random::new(setup.seed, "camera");
        let (period, next_picture) = match camera.rate {
            0.0 => (setup.tick, setup.tick),
            rate => (1.0 / rate, random.between(0.0, 1.0 / rate)),
        };
        let pictures_under_way = ((camera.delay + Random::MOST_NOISE * camera.jitter + setup.tick)
            / period) as usize
            + 2;
        Self {
            tick: setup.tick,
            period,
            delay: camera.delay,
            jitter: camera.jitter,
            loss: camera.loss,
            noise: (camera.position_noise, camera.angle_noise),
            next_picture,
            poses_a_tick_ago: setup.bodies.iter().map(|body| body.start).collect(),
            under_way: VecDeque::with_capacity(pictures_under_way * setup.bodies.len()),
            random,
        }
    }

    /// Keeps a body that was put somewhere from being seen on its way there.
    pub fn note_jump(&mut self, body: usize, pose: Pose) {
        self.poses_a_tick_ago[body] = pose;
    }

    /// Takes the pictures that fall within the tick that ends `now`.
    pub fn watch(&mut self, physics: &Physics, now: f64) {
        while self.next_picture <= now + ROUNDING {
            let time = self.next_picture.min(now);
            let share = 1.0 - (now - time) / self.tick;
            let jitter = if self.jitter > 0.0 { self.random.noise(self.jitter) } else { 0.0 };
            for (body, before) in self.poses_a_tick_ago.iter().enumerate() {
                if self.random.chance(self.loss) {
                    continue;
                }
                let Pose { x, y, angle } = before.blend(physics.pose(body), share);
                let pose = Pose {
                    x: x + self.random.noise(self.noise.0),
                    y: y + self.random.noise(self.noise.0),
                    angle: wrap_angle(angle + self.random.noise(self.noise.1)),
                };
                self.under_way
                    .push_back((time + self.delay + jitter, PoseMeasurement { body, pose, time }));
            }
            self.next_picture += self.period;
        }
        for (body, pose) in self.poses_a_tick_ago.iter_mut().enumerate() {
            *pose = physics.pose(body);
        }
    }

    pub fn next_arrival(&mut self, now: f64) -> Option<PoseMeasurement> {
        let arrived = self.under_way.pop_front_if(|(arrival, _)| *arrival <= now + ROUNDING);
        arrived.map(|(_, sighting)| sighting)
    }
}
