//! The sensor model of the overhead camera. It samples the true poses at the camera's frame rate,
//! adds noise, drops some of them, and delivers the rest after a latency. A ball is also missed
//! while a body hides it.

use std::collections::VecDeque;

use botfield_control::{CameraProfile, PoseMeasurement, Profile, is_ball_hidden};
use botfield_core::{Pose, Random, Setup, Vec2, wrap_angle};

use crate::physics::Physics;

/// The slack in comparisons of time, in seconds. Without it, rounding could delay an event by a
/// whole tick.
const TIME_TOLERANCE: f64 = 1e-9;

/// Turns true poses into the measurements that a real camera would give.
#[derive(Debug, Clone, Default)]
pub(crate) struct SensorModel {
    camera: CameraProfile,
    setup: Setup,
    /// The time between two frames, in seconds.
    frame_period: f64,
    /// The time at which the next frame is captured, in seconds.
    next_frame_time: f64,
    /// Each body's true pose at the end of the last tick, for interpolating between ticks.
    previous_poses: Vec<Pose>,
    /// The measurements that have been captured but not delivered, oldest first.
    in_flight: VecDeque<DelayedMeasurement>,
    random: Random,
}

/// A measurement on its way to the host.
#[derive(Debug, Clone)]
struct DelayedMeasurement {
    /// The time at which the host gets it, in seconds.
    arrival_time: f64,
    measurement: PoseMeasurement,
}

impl SensorModel {
    /// Creates the model of a camera with the rate, delay, noise and loss that `profile` gives. Its
    /// frames begin at a random phase to the ticks.
    pub fn new(setup: &Setup, profile: &Profile) -> Self {
        let camera = profile.camera;
        let mut random = Random::new(setup.seed, "camera");
        let (frame_period, next_frame_time) = match camera.rate {
            // A rate of zero means one frame at the end of each tick.
            0.0 => (setup.tick, setup.tick),
            rate => (1.0 / rate, random.between(0.0, 1.0 / rate)),
        };
        let max_latency = camera.delay + Random::MAX_NOISE * camera.jitter + setup.tick;
        // Two more frames allow for rounding at both ends.
        let max_frames_in_flight = (max_latency / frame_period) as usize + 2;
        Self {
            camera,
            setup: setup.clone(),
            frame_period,
            next_frame_time,
            previous_poses: setup.bodies.iter().map(|body| body.start).collect(),
            in_flight: VecDeque::with_capacity(max_frames_in_flight * setup.bodies.len()),
            random,
        }
    }

    /// Notes that a body was teleported, so that no frame interpolates across the jump.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.previous_poses[body] = pose;
    }

    /// Captures the frames that fall within the tick that ends at `now`, in seconds.
    pub fn capture(&mut self, physics: &Physics, now: f64) {
        let CameraProfile { delay, jitter, position_noise, angle_noise, loss, .. } = self.camera;
        while self.next_frame_time <= now + TIME_TOLERANCE {
            let time = self.next_frame_time.min(now);
            let tick_fraction = 1.0 - (now - time) / self.setup.tick;
            let extra_delay = if jitter > 0.0 { self.random.noise(jitter) } else { 0.0 };
            let pose_of = |body: usize| {
                self.previous_poses[body].interpolate(physics.pose(body), tick_fraction)
            };
            for body in 0..self.previous_poses.len() {
                if self.random.chance(loss) {
                    continue;
                }
                let Pose { x, y, angle } = pose_of(body);
                let is_ball = self.setup.bodies[body].is_ball();
                if is_ball && is_ball_hidden(&self.setup, body, Vec2::new(x, y), pose_of) {
                    continue;
                }
                let position_noise =
                    if is_ball { self.camera.ball_noise() } else { position_noise };
                let pose = Pose {
                    x: x + self.random.noise(position_noise),
                    y: y + self.random.noise(position_noise),
                    angle: if is_ball {
                        0.0
                    } else {
                        wrap_angle(angle + self.random.noise(angle_noise))
                    },
                };
                self.in_flight.push_back(DelayedMeasurement {
                    arrival_time: time + delay + extra_delay,
                    measurement: PoseMeasurement { body, pose, time },
                });
            }
            self.next_frame_time += self.frame_period;
        }
        for (body, pose) in self.previous_poses.iter_mut().enumerate() {
            *pose = physics.pose(body);
        }
    }

    /// Takes the oldest measurement, if it has reached the host by `now`, in seconds.
    pub fn pop_arrived(&mut self, now: f64) -> Option<PoseMeasurement> {
        self.in_flight
            .pop_front_if(|delayed| delayed.arrival_time <= now + TIME_TOLERANCE)
            .map(|delayed| delayed.measurement)
    }
}
