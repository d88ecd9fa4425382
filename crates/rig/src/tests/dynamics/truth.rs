//! What a rig's robot really does, on a floor without end and with no camera in between.

use botfield_control::{Profile, Trim};
use botfield_core::samples::{TICK, motors};
use botfield_core::statistics::rms;
use botfield_core::{Actuation, BodyState, Clock, Game, Pose, Random, Sensed, Setup};
use botfield_drivers::firmware::LinkState;
use botfield_games::duel::DEFINITION;
use botfield_sim::Ghost;

use crate::{KEY, SharedFloor, Traits};

pub struct Robot {
    /// Seconds by which a pose trails a command: the camera's delay, and the mean lateness of the
    /// robot's speed after steps between a quarter and three quarters of full power.
    pub lateness: f64,
    /// Each wheel's speed at full power, at the volts that the profile states.
    pub gains: [f64; 2],
    pub wheelbase: f64,
    pub traction: f64,
    /// At command 1 under the trim, with the battery as it is and with a low one.
    pub trimmed_top_speeds: [f64; 2],
    /// Metres RMS by which the simulator misses a second of its trimmed driving.
    pub simulator_error: f64,
}

struct Bench {
    setup: Setup,
    floor: SharedFloor,
    robot: usize,
    link: LinkState,
    trim: Option<Trim>,
}

impl Bench {
    fn new(profile: &Profile, robot: usize, is_trimmed: bool) -> Self {
        let mut setup = DEFINITION
            .with_settings(2, "obstacles: { count: 0 }")
            .unwrap()
            .reset(profile.rig.unwrap())
            .unwrap();
        setup.walls.clear();
        setup.bodies[1 - robot].start.x = 1e3;
        let (site, floor) = crate::bare(&setup);
        let setup = profile.physical().applied_to(&setup);
        let trim =
            Trim::new(&profile.robots[robot], setup.bodies[robot].wheels().unwrap(), profile)
                .filter(|_| is_trimmed);
        let link =
            LinkState::new(None, site.robots[robot].link.as_ref().unwrap().is_on_air(), Some(KEY));
        let mut bench = Self { setup, floor, robot, link, trim };
        bench.drive([0.0; 2], 1.0);
        bench
    }

    /// Returns the metres driven.
    fn drive(&mut self, controls: [f64; 2], seconds: f64) -> f64 {
        let ticks = (0..(seconds / TICK).round() as u32).map(|_| {
            let (now, from, volts) = (self.floor.now(), self.pose(), self.link.battery());
            let [left, right] =
                self.trim.as_mut().map_or(controls, |trim| trim.powers(controls, volts, TICK));
            self.floor
                .lock()
                .transmit(self.robot, self.link.command(motors(left, right), now).bytes());
            self.floor.wait_until(now + TICK);
            self.link.receive(&self.floor.lock().take_answers(self.robot), now + TICK);
            self.pose().position().distance(from.position())
        });
        ticks.sum()
    }

    fn pose(&self) -> Pose {
        self.floor.lock().pose_at(self.robot, f64::INFINITY)
    }

    fn steady_motion(&mut self, controls: [f64; 2], charge: Option<f64>) -> (f64, f64) {
        charge
            .into_iter()
            .for_each(|volts| self.floor.lock().robots[self.robot].chassis.charge = volts);
        self.drive(controls, 2.0);
        self.floor.lock().motion(self.robot)
    }

    fn lateness(&mut self) -> f64 {
        self.drive([0.25; 2], 1.0);
        let mut speed = self.floor.lock().motion(self.robot).0;
        let steps = [0.75, 0.25].repeat(5).into_iter().map(|power| {
            let (before, metres) = (speed, self.drive([power; 2], 1.0));
            speed = self.floor.lock().motion(self.robot).0;
            (speed - metres) / (speed - before)
        });
        steps.sum::<f64>() / 10.0
    }

    fn sensed(&self) -> Sensed {
        let poses = (0..2).map(|body| self.floor.lock().pose_at(body, f64::INFINITY));
        Sensed {
            time: self.floor.now(),
            bodies: poses.map(BodyState::at_rest).collect(),
            ..Sensed::default()
        }
    }

    fn simulator_error(&mut self, profile: &Profile) -> f64 {
        let (mut ghost, mut random) =
            (Ghost::new(&self.setup, profile, &self.sensed()), Random::new(1, "test"));
        let (mut commands, mut paths) = ([Actuation::default(); 2], Vec::new());
        for _ in 0..3000 {
            if random.chance(0.04) {
                let (forward, turn) =
                    (random.between(-1.0, 1.0), random.between(-1.0, 1.0).powi(3));
                commands[self.robot].controls =
                    [forward - turn, forward + turn].map(|power| power.clamp(-1.0, 1.0));
            }
            self.drive(commands[self.robot].controls, TICK);
            let has_parted = !ghost.follow(&commands, &self.sensed()).is_empty();
            paths.push((self.pose(), ghost.poses[self.robot], has_parted));
        }
        // The ghost's own moves, so that being put back on the robot doesn't help it.
        let seen_from = |from: Pose, to: Pose| {
            Pose::at(
                botfield_core::direction(-from.angle).rotate(to.position() - from.position()),
                to.angle - from.angle,
            )
        };
        let moves: Vec<Pose> = paths
            .windows(2)
            .map(|pair| seen_from(if pair[0].2 { pair[0].0 } else { pair[0].1 }, pair[1].1))
            .collect();
        rms((0..moves.len() - 50).step_by(5).map(|start| {
            let end = moves[start..start + 50].iter().fold(paths[start].0, |pose, step| {
                Pose::at(
                    pose.position() + pose.heading().rotate(step.position()),
                    pose.angle + step.angle,
                )
            });
            end.position().distance(paths[start + 50].0.position())
        }))
    }
}

impl Robot {
    pub fn measure(profile: &Profile, robot: usize) -> Self {
        let [mut raw, mut trimmed] =
            [false, true].map(|is_trimmed| Bench::new(profile, robot, is_trimmed));
        let traits = Traits::draw(
            &DEFINITION.with_settings(2, "").unwrap().reset(0).unwrap(),
            profile.rig.unwrap(),
        );
        let (wheelbase, lateness) =
            (traits.robots[robot].wheels.wheelbase, traits.camera.delay + raw.lateness());
        let (speed, spin) = raw.steady_motion([1.0; 2], profile.robots[robot].volts);
        Self {
            lateness,
            gains: [-0.5, 0.5].map(|side| speed + side * spin * wheelbase),
            wheelbase,
            traction: traits.robots[robot].wheels.traction,
            simulator_error: trimmed.simulator_error(profile),
            trimmed_top_speeds: [None, Some(7.1)]
                .map(|charge| trimmed.steady_motion([1.0; 2], charge).0),
        }
    }
}
