//! The model of how commands get from the host to the motors: with latency, jitter and packet loss,
//! and through the motors' drivers.

use botfield_control::{MotorEffort, MotorProfile, Profile};
use botfield_core::{Actuation, Body, Drive, Random, Setup};

use crate::physics::Physics;

/// Delays and drops commands as a real radio link would.
#[derive(Debug, Clone, Default)]
pub(crate) struct CommandLatencyModel {
    /// Each driven body has one delay line.
    delay_lines: Vec<DelayLine>,
    /// The mean latency, in ticks.
    delay_ticks: f64,
    /// The standard deviation of the latency, in ticks.
    jitter_ticks: f64,
    /// The length of a tick, in seconds.
    tick: f64,
    motor: MotorProfile,
    /// The probability that a command is lost.
    loss: f64,
    /// A robot stops once this many commands in a row have been lost, as its firmware does.
    lifetime_ticks: u32,
    random: Random,
}

/// The recent commands to one robot.
#[derive(Debug, Clone)]
struct DelayLine {
    body: usize,
    drive: Drive,
    /// The last command that wasn't lost.
    obeyed: [f64; 2],
    /// The powers that the motors' drivers have ramped to.
    powers: [f64; 2],
    /// A ring buffer of what the drivers will do, with one entry for each tick.
    efforts: Vec<[MotorEffort; 2]>,
    /// The index of the latest entry in `efforts`.
    newest: usize,
    consecutive_losses: u32,
}

impl DelayLine {
    /// Adds this tick's efforts in place of the oldest.
    fn push(&mut self, motor: MotorProfile, tick: f64) {
        let supply = 1.0;
        let efforts = [0, 1].map(|side| match self.drive {
            Drive::Differential(_) => {
                motor.effort(&mut self.powers[side], self.obeyed[side], supply, tick)
            }
            // A fish's controls select fixed levels of speed and turn, so they have no dead band.
            Drive::Swimming { .. } => MotorEffort::toward(self.obeyed[side]),
            _ => MotorEffort::toward(motor.response(self.obeyed[side])),
        });
        self.newest = if self.newest + 1 == self.efforts.len() { 0 } else { self.newest + 1 };
        self.efforts[self.newest] = efforts;
    }

    /// Returns the efforts for the command that was sent `ticks` ago.
    fn sent_ago(&self, ticks: usize) -> [MotorEffort; 2] {
        let length = self.efforts.len();
        self.efforts[self.newest.checked_sub(ticks).unwrap_or(self.newest + length - ticks)]
    }

    /// Returns the mean efforts during this tick, under a latency of `delay_ticks`. A command that
    /// arrives partway through the tick is averaged with the one before it.
    fn delayed(&self, delay_ticks: f64) -> [MotorEffort; 2] {
        let whole_ticks = delay_ticks as usize;
        let older = self.sent_ago(whole_ticks + 1);
        let newer = self.sent_ago(whole_ticks);
        [0, 1].map(|side| newer[side].lerp(older[side], delay_ticks - whole_ticks as f64))
    }
}

impl CommandLatencyModel {
    /// Creates the model with no commands in flight. `profile` gives the link's delay, jitter and
    /// loss, and the motors.
    pub fn new(setup: &Setup, profile: &Profile) -> Self {
        let delay_ticks = profile.command.delay / setup.tick;
        let jitter_ticks = profile.command.jitter / setup.tick;
        // The longest delay falls between two entries, and both are needed.
        let buffer_length = (delay_ticks + Random::MAX_NOISE * jitter_ticks) as usize + 2;
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        let delay_lines = driven.map(|(body, Body { drive, .. })| DelayLine {
            body,
            drive: *drive,
            obeyed: [0.0; 2],
            powers: [0.0; 2],
            efforts: vec![[MotorEffort::toward(0.0); 2]; buffer_length],
            newest: 0,
            consecutive_losses: 0,
        });
        Self {
            delay_lines: delay_lines.collect(),
            delay_ticks,
            jitter_ticks,
            tick: setup.tick,
            motor: profile.motor,
            loss: profile.command.loss,
            lifetime_ticks: (profile.command_timeout() / setup.tick).ceil() as u32,
            random: Random::new(setup.seed, "radio"),
        }
    }

    /// Sends this tick's commands, and gives the motors those that have arrived.
    pub fn transmit(&mut self, commands: &[Actuation], physics: &mut Physics) {
        // A body with no delay line, such as a moving obstacle, gets its command at once.
        for (body, command) in commands.iter().enumerate() {
            physics.set_controls(body, command.controls);
        }
        let is_ideal = self.delay_ticks + self.jitter_ticks + self.loss == 0.0
            && self.motor == MotorProfile::with_lag(self.motor.lag);
        if is_ideal {
            return;
        }
        for line in &mut self.delay_lines {
            let is_lost = self.loss > 0.0 && self.random.chance(self.loss);
            line.consecutive_losses = if is_lost { line.consecutive_losses + 1 } else { 0 };
            // After a loss the robot keeps its last command, until that expires.
            line.obeyed = match line.consecutive_losses {
                0 => commands[line.body].controls,
                losses if losses < self.lifetime_ticks => line.obeyed,
                _ => [0.0; 2],
            };
            line.push(self.motor, self.tick);
            let extra_ticks =
                if self.jitter_ticks > 0.0 { self.random.noise(self.jitter_ticks) } else { 0.0 };
            physics.set_efforts(line.body, line.delayed((self.delay_ticks + extra_ticks).max(0.0)));
        }
    }
}
