//! Measures the true dynamics of a robot of the rig (the virtual hardware), on an unbounded floor
//! and without a camera.
//!
//! A profile holds the values that calibration fitted, and in `rig` the rig's seed. A trimmed robot
//! has its commands corrected, so that it behaves like the profile's common robot.

use botfield_control::{Profile, Trim, TrimInputs};
use botfield_core::samples::{TICK, motors};
use botfield_core::statistics::rms;
use botfield_core::{Actuation, BodyState, Clock, Game, Pose, Random, Sensed, Setup};
use botfield_drivers::firmware::LinkState;
use botfield_games::duel::CLASSIC;
use botfield_sim::Ghost;

use crate::parameters::RigParameters;
use crate::plant::{KEY, SharedPlant};

const DRIVING_TICKS: usize = 3000;
const PREDICTION_TICKS: usize = 50;
/// The probability in each tick that the random command changes.
const COMMAND_CHANGE_CHANCE: f64 = 0.04;
const LOW_BATTERY_VOLTS: f64 = 7.1;

/// The poses of a robot and of its simulated copy after one tick.
struct GhostSample {
    robot: Pose,
    ghost: Pose,
    has_diverged: bool,
}

/// The values that identification should find for one robot.
pub struct TrueDynamics {
    /// The seconds by which a pose trails a command: the camera's delay, plus the mean delay of the
    /// robot's speed after steps between a quarter and three quarters of full power.
    pub latency: f64,
    /// Each wheel's speed at full power in m/s, at the voltage that the profile states.
    pub gains: [f64; 2],
    pub wheelbase: f64,
    pub traction: f64,
    /// The trimmed robot's speed at full command in m/s, with the battery as it is and with a low
    /// one.
    pub trimmed_top_speeds: [f64; 2],
    /// The RMS error in metres of the simulator's one-second predictions of the trimmed robot.
    pub simulator_error: f64,
}

/// One robot that is driven directly over its link.
struct RobotBench {
    setup: Setup,
    plant: SharedPlant,
    robot: usize,
    link: LinkState,
    trim: Option<Trim>,
}

impl RobotBench {
    fn new(profile: &Profile, robot: usize, is_trimmed: bool) -> Self {
        let mut setup = CLASSIC
            .with_settings(2, "obstacles: { count: 0 }")
            .unwrap()
            .reset(profile.rig_seed.unwrap())
            .unwrap();
        setup.walls.clear();
        // The other robot is put far out of the way.
        setup.bodies[1 - robot].start.x = 1e3;
        let (site, plant) = crate::without_camera(&setup);
        let setup = profile.physical().applied_to(&setup);
        let trim =
            Trim::new(&profile.robots[robot], &setup.bodies[robot], profile).filter(|_| is_trimmed);
        let link = LinkState::new(
            None,
            site.robots[robot].link.as_ref().unwrap().is_networked(),
            Some(KEY),
        );
        let mut bench = Self { setup, plant, robot, link, trim };
        bench.drive([0.0; 2], 1.0);
        bench
    }

    /// Drives for `seconds`, and returns the metres covered.
    fn drive(&mut self, controls: [f64; 2], seconds: f64) -> f64 {
        let ticks = (0..(seconds / TICK).round() as u32).map(|_| {
            let now = self.plant.now();
            let from = self.pose();
            let inputs = TrimInputs { volts: self.link.battery(), ..TrimInputs::default() };
            let [left, right] =
                self.trim.as_mut().map_or(controls, |trim| trim.powers(controls, inputs, TICK));
            self.plant
                .lock()
                .transmit(self.robot, self.link.command(motors(left, right), now).bytes());
            self.plant.wait_until(now + TICK);
            self.link.receive(&self.plant.lock().take_replies(self.robot), now + TICK);
            self.pose().position().distance(from.position())
        });
        ticks.sum()
    }

    fn pose(&self) -> Pose {
        self.plant.lock().pose_at(self.robot, f64::INFINITY)
    }

    /// Returns the steady speed and turn rate, after setting the battery to `charge` volts if
    /// given.
    fn steady_motion(&mut self, controls: [f64; 2], charge: Option<f64>) -> (f64, f64) {
        charge.into_iter().for_each(|volts| {
            self.plant.lock().robots[self.robot].chassis.open_circuit_volts = volts
        });
        self.drive(controls, 2.0);
        self.plant.lock().motion(self.robot)
    }

    /// Returns the mean delay in seconds with which the speed follows ten steps of power.
    fn latency(&mut self) -> f64 {
        self.drive([0.25; 2], 1.0);
        let mut speed = self.plant.lock().motion(self.robot).0;
        let steps = [0.75, 0.25].repeat(5).into_iter().map(|power| {
            let before = speed;
            let metres = self.drive([power; 2], 1.0);
            speed = self.plant.lock().motion(self.robot).0;
            // In one second at its final speed, the robot would have covered `speed` metres. The
            // shortfall, over the change of speed, is the delay.
            (speed - metres) / (speed - before)
        });
        steps.sum::<f64>() / 10.0
    }

    fn sensed(&self) -> Sensed {
        let poses = (0..2).map(|body| self.plant.lock().pose_at(body, f64::INFINITY));
        Sensed {
            time: self.plant.now(),
            bodies: poses.map(BodyState::at_rest).collect(),
            ..Sensed::default()
        }
    }

    /// Drives at random for a minute, with a ghost (a simulated copy that gets the same commands)
    /// alongside. Returns the RMS error in metres of the ghost's one-second predictions.
    fn simulator_error(&mut self, profile: &Profile) -> f64 {
        let mut ghost = Ghost::new(&self.setup, profile, &self.sensed());
        let mut random = Random::new(1, "test");
        let mut commands = [Actuation::default(); 2];
        let mut samples = Vec::new();
        for _ in 0..DRIVING_TICKS {
            if random.chance(COMMAND_CHANGE_CHANCE) {
                let forward = random.between(-1.0, 1.0);
                let turn = random.between(-1.0, 1.0).powi(3);
                commands[self.robot].controls =
                    [forward - turn, forward + turn].map(|power| power.clamp(-1.0, 1.0));
            }
            self.drive(commands[self.robot].controls, TICK);
            let has_diverged = !ghost.step(&commands, &self.sensed()).is_empty();
            samples.push(GhostSample {
                robot: self.pose(),
                ghost: ghost.poses[self.robot],
                has_diverged,
            });
        }
        // A ghost that diverges is put back onto the robot. Only its moves from tick to tick are
        // used, so that this doesn't hide its error.
        let relative_pose = |from: Pose, to: Pose| {
            Pose::at(
                botfield_core::direction(-from.angle).rotate(to.position() - from.position()),
                to.angle - from.angle,
            )
        };
        let moves: Vec<Pose> = samples
            .windows(2)
            .map(|pair| {
                relative_pose(
                    if pair[0].has_diverged { pair[0].robot } else { pair[0].ghost },
                    pair[1].ghost,
                )
            })
            .collect();
        rms((0..moves.len() - PREDICTION_TICKS).step_by(5).map(|start| {
            let end = moves[start..start + PREDICTION_TICKS].iter().fold(
                samples[start].robot,
                |pose, step| {
                    Pose::at(
                        pose.position() + pose.heading().rotate(step.position()),
                        pose.angle + step.angle,
                    )
                },
            );
            end.position().distance(samples[start + PREDICTION_TICKS].robot.position())
        }))
    }
}

impl TrueDynamics {
    pub fn measure(profile: &Profile, robot: usize) -> Self {
        let [mut untrimmed, mut trimmed] =
            [false, true].map(|is_trimmed| RobotBench::new(profile, robot, is_trimmed));
        let parameters = RigParameters::random(
            &CLASSIC.with_settings(2, "").unwrap().reset(0).unwrap(),
            profile.rig_seed.unwrap(),
        );
        let wheelbase = parameters.robots[robot].wheels.wheelbase;
        let latency = parameters.camera.delay + untrimmed.latency();
        let (speed, spin) = untrimmed.steady_motion([1.0; 2], profile.robots[robot].volts);
        Self {
            latency,
            gains: [-0.5, 0.5].map(|side| speed + side * spin * wheelbase),
            wheelbase,
            traction: parameters.robots[robot].wheels.traction,
            simulator_error: trimmed.simulator_error(profile),
            trimmed_top_speeds: [None, Some(LOW_BATTERY_VOLTS)]
                .map(|charge| trimmed.steady_motion([1.0; 2], charge).0),
        }
    }
}
