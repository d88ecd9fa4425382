//! The plant, which is the ground truth of the rig (the virtual hardware): packets reach the
//! robots, their firmware sets the motors, and the bodies move.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use botfield_arena::site::Site;
use botfield_core::{Clock, Pose, Random, Setup};
use botfield_firmware_core::{
    BoardKind, FULL_POWER, Firmware, Key, MotorSettings, Name, Outputs, RobotSettings,
};
use botfield_sim::physics::Physics;

use crate::chassis::Chassis;
use crate::fault_injection::{FaultSchedule, InjectedFault};
use crate::parameters::{LinkParameters, PHYSICS_STEP, RigParameters, TYRE_LAG};

/// The key that authenticates packets to the rig's robots. They listen only on loopback, so it need
/// not be secret.
pub(crate) const KEY: Key = Key(*b"the virtual rig.");
/// The number of steps of pose history that are kept for the camera and for ground truth.
const HISTORY_STEPS: usize = 1000;
/// The probability that a bad link flips a bit in a packet.
const BAD_LINK_CORRUPTION: f64 = 0.1;
/// The probability that a bad link loses a packet.
const BAD_LINK_LOSS: f64 = 1.0 / 3.0;
/// The label that selects the random stream of the links' delays and losses.
const LINK_STREAM: &str = "air";

/// The true state of all robots and obstacles.
pub struct Plant {
    physics: Physics,
    pub robots: Vec<VirtualRobot>,
    pub faults: FaultSchedule,
    steps: u64,
    random: Random,
    /// Every body's pose after each of the last steps, oldest first.
    history: VecDeque<Vec<Pose>>,
}

/// One robot: its firmware, wiring, chassis and link.
pub struct VirtualRobot {
    /// The robot's index among all bodies.
    body: usize,
    pub firmware: Firmware,
    /// The outputs of a board in an emulator, which then replaces `firmware`.
    pub emulated_outputs: Option<Outputs>,
    /// How the wiring swaps or reverses the firmware's outputs.
    pub wiring: MotorSettings,
    /// The outputs that reach the motors and LEDs.
    pub outputs: Outputs,
    pub chassis: Chassis,
    pub link_parameters: LinkParameters,
    is_wireless: bool,
    /// The packets on their way to the robot, each with its arrival time.
    in_flight: VecDeque<(f64, Vec<u8>)>,
    /// The bytes that the robot has sent, and the host has yet to read.
    replies: Vec<u8>,
}

impl VirtualRobot {
    /// Delivers the packets that are due, and updates the outputs.
    fn run(&mut self, now: f64, random: &mut Random) {
        self.firmware.sensors.battery_mv = (self.chassis.volts * 1000.0) as u16;
        let now_ms = (now * 1000.0).round() as u64 as u32;
        while let Some((_, packet)) =
            self.in_flight.pop_front_if(|(arrival, _)| *arrival < now + PHYSICS_STEP / 2.0)
        {
            let frames: Vec<_> = if self.is_wireless {
                self.firmware.receive_datagram(&packet, now_ms).into_iter().collect()
            } else {
                packet.iter().filter_map(|byte| self.firmware.receive(*byte, now_ms)).collect()
            };
            if !self.loses_a_packet(random) {
                self.replies.extend(frames.iter().flat_map(|frame| frame.bytes()));
            }
        }
        self.outputs = self
            .wiring
            .apply(self.emulated_outputs.unwrap_or_else(|| self.firmware.outputs(now_ms)));
    }

    fn loses_a_packet(&self, random: &mut Random) -> bool {
        self.is_wireless && random.chance(self.link_parameters.loss)
    }
}

impl Plant {
    pub fn new(parameters: &RigParameters, site: &Site) -> Self {
        let setup = &parameters.setup;
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        let robots = driven.zip(site.robots.iter().zip(&parameters.robots)).map(
            |((body, _), (robot, parameters))| {
                let name = Name::new(robot.name.as_bytes()).unwrap_or_default();
                let boot_id = body as u32;
                let firmware = Firmware::new(
                    BoardKind::Virtual,
                    boot_id,
                    RobotSettings {
                        name,
                        key: Some(KEY.for_robot(&name)),
                        ..RobotSettings::default()
                    },
                );
                VirtualRobot {
                    body,
                    firmware,
                    emulated_outputs: None,
                    wiring: MotorSettings::default(),
                    outputs: Outputs::default(),
                    chassis: Chassis::new(*parameters),
                    link_parameters: parameters.link_parameters,
                    is_wireless: robot.link.as_ref().is_some_and(|link| link.is_networked()),
                    in_flight: VecDeque::new(),
                    replies: Vec::new(),
                }
            },
        );
        Self {
            physics: Physics::new(setup, TYRE_LAG),
            random: Random::new(setup.seed, LINK_STREAM),
            robots: robots.collect(),
            faults: FaultSchedule::default(),
            steps: 0,
            history: VecDeque::from([setup.bodies.iter().map(|body| body.start).collect()]),
        }
    }

    /// Moves a body at once, as a person would by hand.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.physics.place(body, pose);
        self.history.back_mut().into_iter().for_each(|poses| poses[body] = pose);
    }

    /// Puts every body back at its start, and gives each robot a charged battery.
    pub fn reset_bodies(&mut self, setup: &Setup) {
        setup.bodies.iter().enumerate().for_each(|(index, body)| self.place(index, body.start));
        self.robots.iter_mut().for_each(|robot| robot.chassis.recharge());
    }

    /// Returns a body's forward speed in m/s, and its turn rate in rad/s.
    pub fn motion(&self, body: usize) -> (f64, f64) {
        let (velocity, spin) = self.physics.velocity(body);
        (velocity.dot(self.physics.pose(body).heading()), spin)
    }

    pub fn time(&self) -> f64 {
        self.steps as f64 * PHYSICS_STEP
    }

    pub fn body_count(&self) -> usize {
        self.history[0].len()
    }

    /// Sends a packet to a robot, subject to its link's delay and loss.
    pub fn transmit(&mut self, robot: usize, bytes: &[u8]) {
        let Some(bytes) = self.apply_link_fault(robot, bytes.to_vec()) else { return };
        let now = self.time();
        let robot = &mut self.robots[robot];
        if !robot.loses_a_packet(&mut self.random) {
            let delay =
                robot.link_parameters.delay + self.random.noise(robot.link_parameters.jitter);
            robot.in_flight.push_back((now + delay, bytes));
        }
    }

    /// Applies any injected fault to a packet to or from a robot. Returns `None` if it is lost.
    fn apply_link_fault(&mut self, robot: usize, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        match self.faults.at(self.time()) {
            Some(InjectedFault::PowerCut(affected)) if affected == robot => None,
            Some(InjectedFault::BadLink(affected)) if affected == robot && !bytes.is_empty() => {
                if self.random.chance(BAD_LINK_CORRUPTION) {
                    let at = self.random.bits() as usize % bytes.len();
                    bytes[at] ^= 1;
                }
                (!self.random.chance(BAD_LINK_LOSS)).then_some(bytes)
            }
            _ => Some(bytes),
        }
    }

    /// Restarts a robot's firmware, and keeps its settings. The host notices a restart by the new
    /// `boot_id`.
    pub fn reboot(&mut self, robot: usize, boot_id: u32) {
        let firmware = &mut self.robots[robot].firmware;
        let sensors = firmware.sensors;
        *firmware = Firmware::new(BoardKind::Virtual, boot_id, *firmware.settings());
        firmware.sensors = sensors;
    }

    pub fn take_replies(&mut self, robot: usize) -> Vec<u8> {
        let replies = std::mem::take(&mut self.robots[robot].replies);
        self.apply_link_fault(robot, replies).unwrap_or_default()
    }

    pub fn leds(&self, body: usize) -> u8 {
        self.robots.iter().find(|robot| robot.body == body).map_or(0, |robot| robot.outputs.leds)
    }

    /// Runs to the step that is nearest to `time`.
    pub fn run_until(&mut self, time: f64) {
        while self.time() + PHYSICS_STEP / 2.0 < time {
            let now = self.time();
            if let Some(InjectedFault::PowerCut(robot)) = self.faults.at(now) {
                let boot_id = self.random.bits() as u32;
                self.reboot(robot, boot_id);
            }
            for index in 0..self.robots.len() {
                let motion = self.motion(self.robots[index].body);
                let robot = &mut self.robots[index];
                robot.run(now, &mut self.random);
                let powers = [robot.outputs.left, robot.outputs.right]
                    .map(|power| f64::from(power) / f64::from(FULL_POWER));
                self.physics.set_controls(robot.body, robot.chassis.step(powers, motion));
            }
            self.physics.step(PHYSICS_STEP);
            self.steps += 1;
            self.history
                .push_back((0..self.body_count()).map(|body| self.physics.pose(body)).collect());
            self.history.drain(..self.history.len().saturating_sub(HISTORY_STEPS));
        }
    }

    /// Returns a body's true pose at `time`, which is clamped to the history.
    pub fn pose_at(&self, body: usize, time: f64) -> Pose {
        let last = self.history.len() - 1;
        let index = (last as f64 - (self.time() - time) / PHYSICS_STEP).clamp(0.0, last as f64);
        let before = index as usize;
        let after = (index as usize + 1).min(last);
        self.history[before][body].interpolate(self.history[after][body], index.fract())
    }
}

/// A handle to the plant for several threads. As a [`Clock`], it runs the plant when waited on.
#[derive(Clone)]
pub struct SharedPlant(Arc<Mutex<Plant>>);

impl SharedPlant {
    pub fn new(parameters: &RigParameters, site: &Site) -> Self {
        Self(Arc::new(Mutex::new(Plant::new(parameters, site))))
    }

    pub fn lock(&self) -> MutexGuard<'_, Plant> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clock for SharedPlant {
    fn now(&self) -> f64 {
        self.lock().time()
    }

    fn wait_until(&mut self, time: f64) {
        self.lock().run_until(time);
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{field, robot};

    use super::*;

    #[test]
    fn each_match_on_one_rig_begins_with_the_battery_of_the_first() {
        let setup = field(&[robot(0.5, 0.5, 0.0)]);
        let (_, plant) = crate::without_camera(&setup);
        let mut plant = plant.lock();
        let charged = plant.robots[0].chassis.open_circuit_volts;
        plant.robots[0].emulated_outputs =
            Some(Outputs { left: FULL_POWER, right: FULL_POWER, leds: 0 });
        plant.run_until(5.0);
        assert!(plant.robots[0].chassis.open_circuit_volts < charged);
        plant.reset_bodies(&setup);
        assert_eq!(plant.robots[0].chassis.open_circuit_volts, charged);
        assert_eq!(plant.physics.pose(0).position(), setup.bodies[0].start.position());
    }
}
