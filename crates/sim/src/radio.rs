//! The way from the host to the motors: late, and now and then lost.

use botfield_control::{MotorProfile, Profile};
use botfield_core::{Actuation, Body, Random, Setup};
use botfield_firmware_core::COMMAND_LIFETIME_MS;

use crate::physics::Physics;

#[derive(Debug, Clone, Default)]
pub(super) struct Radio {
    channels: Vec<Channel>,
    /// Ticks, and their standard deviation.
    delay: f64,
    jitter: f64,
    motor: MotorProfile,
    loss: f64,
    lifetime_ticks: u32,
    random: Random,
}

#[derive(Debug, Clone)]
struct Channel {
    body: usize,
    /// Gears have no dead band.
    has_gears: bool,
    /// A ring of the controls that the robot obeys, by the tick in which they were sent.
    under_way: Vec<[f64; 2]>,
    newest: usize,
    lost_in_a_row: u32,
}

impl Radio {
    pub fn new(setup: &Setup, profile: &Profile) -> Self {
        let [delay, jitter] =
            [profile.command.delay, profile.command.jitter].map(|time| time / setup.tick);
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        let channels = driven.map(|(body, Body { drive, .. })| Channel {
            body,
            has_gears: drive.swims(),
            under_way: vec![[0.0; 2]; (delay + Random::MOST_NOISE * jitter) as usize + 2],
            newest: 0,
            lost_in_a_row: 0,
        });
        Self {
            channels: channels.collect(),
            delay,
            jitter,
            motor: profile.motor,
            loss: profile.command.loss,
            lifetime_ticks: (f64::from(COMMAND_LIFETIME_MS) / 1000.0 / setup.tick).ceil() as u32,
            random: Random::new(setup.seed, "radio"),
        }
    }

    /// Sends this tick's commands, and gives the motors those that have arrived.
    pub fn transmit(&mut self, commands: &[Actuation], physics: &mut Physics) {
        // What has no channel, such as a moving obstacle, needs no radio.
        for (body, command) in commands.iter().enumerate() {
            physics.control(body, command.controls);
        }
        if self.delay + self.jitter + self.loss + self.motor.dead_band == 0.0 {
            return;
        }
        for channel in &mut self.channels {
            let lost = self.loss > 0.0 && self.random.chance(self.loss);
            channel.lost_in_a_row = if lost { channel.lost_in_a_row + 1 } else { 0 };
            let obeyed = match channel.lost_in_a_row {
                0 if channel.has_gears => commands[channel.body].controls,
                0 => commands[channel.body].controls.map(|control| self.motor.response(control)),
                ticks if ticks < self.lifetime_ticks => channel.under_way[channel.newest],
                _ => [0.0; 2],
            };
            let length = channel.under_way.len();
            channel.newest = if channel.newest + 1 == length { 0 } else { channel.newest + 1 };
            channel.under_way[channel.newest] = obeyed;
            let sent_ago = |ticks: usize| {
                channel.under_way
                    [channel.newest.checked_sub(ticks).unwrap_or(channel.newest + length - ticks)]
            };
            let jitter = if self.jitter > 0.0 { self.random.noise(self.jitter) } else { 0.0 };
            let delay = (self.delay + jitter).max(0.0);
            // A command that arrives within the tick shares it with the one before.
            let whole = delay as usize;
            let (leaving, arriving) = (sent_ago(whole + 1), sent_ago(whole));
            let mixed =
                [0, 1].map(|i| arriving[i] + (leaving[i] - arriving[i]) * (delay - whole as f64));
            physics.control(channel.body, mixed);
        }
    }
}
