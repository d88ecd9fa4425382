//! What really happens on the rig: bytes reach robots, firmware sets motors, and bodies move.

use std::collections::VecDeque;

use botfield_arena::site::Site;
use botfield_core::{Pose, Random, Setup};
use botfield_firmware_core::{
    Board, FULL_POWER, Key, Motors, Name, Outputs, Robot as Firmware, Settings,
};
use botfield_sim::physics::Physics;

use super::chassis::Chassis;
use super::mishap::{FaultSchedule, InjectedFault};
use super::traits::{RadioTraits, TYRE_LAG, Traits};

/// Seconds. Much finer than a tick, since real motors know nothing of ticks.
pub(crate) const STEP: f64 = 0.002;
/// Its robots are on loopback alone, so their key need not be secret.
pub(crate) const KEY: Key = Key(*b"the virtual rig.");
/// Steps of history, for the camera and the audit to look back on.
const MEMORY: usize = 1000;

pub struct Floor {
    physics: Physics,
    pub robots: Vec<Robot>,
    pub mishaps: FaultSchedule,
    steps: u64,
    random: Random,
    /// Every body's pose after each of the last steps, oldest first.
    history: VecDeque<Vec<Pose>>,
}

pub struct Robot {
    body: usize,
    pub firmware: Firmware,
    /// The pins of a board in an emulator, which then stands in for `firmware`.
    pub emulated: Option<Outputs>,
    /// What its wires do to the pins' outputs.
    pub wiring: Motors,
    /// What its wheels and LEDs get.
    pub outputs: Outputs,
    pub chassis: Chassis,
    pub radio: RadioTraits,
    is_on_air: bool,
    /// Packets in the air, each with the time that it arrives.
    under_way: VecDeque<(f64, Vec<u8>)>,
    answers: Vec<u8>,
}

impl Robot {
    fn run(&mut self, now: f64, random: &mut Random) {
        self.firmware.sensors.battery_mv = (self.chassis.volts * 1000.0) as u16;
        let now_ms = (now * 1000.0).round() as u64 as u32;
        while let Some((_, packet)) =
            self.under_way.pop_front_if(|(arrival, _)| *arrival < now + STEP / 2.0)
        {
            let replies: Vec<_> = if self.is_on_air {
                self.firmware.receive_datagram(&packet, now_ms).into_iter().collect()
            } else {
                packet.iter().filter_map(|byte| self.firmware.receive(*byte, now_ms)).collect()
            };
            if !self.loses_a_packet(random) {
                self.answers.extend(replies.iter().flat_map(|frame| frame.bytes()));
            }
        }
        self.outputs =
            self.wiring.apply(self.emulated.unwrap_or_else(|| self.firmware.outputs(now_ms)));
    }

    fn loses_a_packet(&self, random: &mut Random) -> bool {
        self.is_on_air && random.chance(self.radio.loss)
    }
}

impl Floor {
    pub fn new(traits: &Traits, site: &Site) -> Self {
        let setup = &traits.setup;
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        let robots = driven.zip(site.robots.iter().zip(&traits.robots)).map(
            |((body, _), (robot, traits))| {
                let name = Name::new(robot.name.as_bytes()).unwrap_or_default();
                let firmware = Firmware::new(
                    Board::Virtual,
                    body as u32,
                    Settings { name, key: Some(KEY.for_robot(&name)), ..Settings::default() },
                );
                Robot {
                    body,
                    firmware,
                    emulated: None,
                    wiring: Motors::default(),
                    outputs: Outputs::default(),
                    chassis: Chassis::new(*traits),
                    radio: traits.radio,
                    is_on_air: robot.link.as_ref().is_some_and(|link| link.is_on_air()),
                    under_way: VecDeque::new(),
                    answers: Vec::new(),
                }
            },
        );
        Self {
            physics: Physics::new(setup, TYRE_LAG),
            random: Random::new(setup.seed, "air"),
            robots: robots.collect(),
            mishaps: FaultSchedule::default(),
            steps: 0,
            history: VecDeque::from([setup.bodies.iter().map(|body| body.start).collect()]),
        }
    }

    /// Puts a body down by hand.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.physics.place(body, pose);
        self.history.back_mut().into_iter().for_each(|poses| poses[body] = pose);
    }

    /// Puts every body back at its start, and gives each robot a charged battery.
    pub fn make_ready(&mut self, setup: &Setup) {
        setup.bodies.iter().enumerate().for_each(|(index, body)| self.place(index, body.start));
        self.robots.iter_mut().for_each(|robot| robot.chassis.recharge());
    }

    /// Metres a second forward, and radians a second.
    pub fn motion(&self, body: usize) -> (f64, f64) {
        let (velocity, spin) = self.physics.velocity(body);
        (velocity.dot(self.physics.pose(body).heading()), spin)
    }

    pub fn time(&self) -> f64 {
        self.steps as f64 * STEP
    }

    pub fn body_count(&self) -> usize {
        self.history[0].len()
    }

    pub fn transmit(&mut self, robot: usize, bytes: &[u8]) {
        let Some(bytes) = self.through_mishap(robot, bytes.to_vec()) else { return };
        let (now, robot) = (self.time(), &mut self.robots[robot]);
        if !robot.loses_a_packet(&mut self.random) {
            let delay = robot.radio.delay + self.random.noise(robot.radio.jitter);
            robot.under_way.push_back((now + delay, bytes));
        }
    }

    /// What is left of a packet to or from a robot, if a mishap has struck that one.
    fn through_mishap(&mut self, robot: usize, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        match self.mishaps.at(self.time()) {
            Some(InjectedFault::PowerCut(struck)) if struck == robot => None,
            Some(InjectedFault::BadLink(struck)) if struck == robot && !bytes.is_empty() => {
                if self.random.chance(0.1) {
                    let at = self.random.bits() as usize % bytes.len();
                    bytes[at] ^= 1;
                }
                (!self.random.chance(1.0 / 3.0)).then_some(bytes)
            }
            _ => Some(bytes),
        }
    }

    /// Its firmware starts afresh, with the settings that it had.
    pub fn reboot(&mut self, robot: usize, boot: u32) {
        let firmware = &mut self.robots[robot].firmware;
        let sensors = firmware.sensors;
        *firmware = Firmware::new(Board::Virtual, boot, *firmware.settings());
        firmware.sensors = sensors;
    }

    pub fn take_answers(&mut self, robot: usize) -> Vec<u8> {
        let answers = std::mem::take(&mut self.robots[robot].answers);
        self.through_mishap(robot, answers).unwrap_or_default()
    }

    pub fn leds(&self, body: usize) -> u8 {
        self.robots.iter().find(|robot| robot.body == body).map_or(0, |robot| robot.outputs.leds)
    }

    /// Runs to the step that is nearest to `time`.
    pub fn run_until(&mut self, time: f64) {
        while self.time() + STEP / 2.0 < time {
            let now = self.time();
            if let Some(InjectedFault::PowerCut(robot)) = self.mishaps.at(now) {
                let boot = self.random.bits() as u32;
                self.reboot(robot, boot);
            }
            for index in 0..self.robots.len() {
                let (motion, robot) =
                    (self.motion(self.robots[index].body), &mut self.robots[index]);
                robot.run(now, &mut self.random);
                let powers = [robot.outputs.left, robot.outputs.right]
                    .map(|power| f64::from(power) / f64::from(FULL_POWER));
                self.physics.control(robot.body, robot.chassis.step(powers, motion));
            }
            self.physics.step(STEP);
            self.steps += 1;
            self.history
                .push_back((0..self.body_count()).map(|body| self.physics.pose(body)).collect());
            self.history.drain(..self.history.len().saturating_sub(MEMORY));
        }
    }

    /// A body's true pose at `time`, or at the nearer end of the history.
    pub fn pose_at(&self, body: usize, time: f64) -> Pose {
        let last = self.history.len() - 1;
        let place = (last as f64 - (self.time() - time) / STEP).clamp(0.0, last as f64);
        let (before, after) = (place as usize, (place as usize + 1).min(last));
        self.history[before][body].blend(self.history[after][body], place.fract())
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{field, robot};

    use super::*;

    #[test]
    fn each_match_on_one_rig_begins_with_the_battery_of_the_first() {
        let setup = field(&[robot(0.5, 0.5, 0.0)]);
        let (_, floor) = crate::bare(&setup);
        let mut floor = floor.lock();
        let charged = floor.robots[0].chassis.charge;
        floor.robots[0].emulated = Some(Outputs { left: FULL_POWER, right: FULL_POWER, leds: 0 });
        floor.run_until(5.0);
        assert!(floor.robots[0].chassis.charge < charged);
        floor.make_ready(&setup);
        assert_eq!(floor.robots[0].chassis.charge, charged);
        assert_eq!(floor.physics.pose(0).position(), setup.bodies[0].start.position());
    }
}
