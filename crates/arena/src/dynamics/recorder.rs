//! Turns the steps of an environment into each robot's log.

use botfield_control::{Estimate, PathPlanner, Profile, Quantity};
use botfield_core::statistics::median;
use botfield_core::{Actuation, Pose, RobotState, Sensed, Setup, Status, Vec2};

use super::log::{Log, Near, SETTLING, Sample};
use super::statistics::{mean, spread};

/// Metres within which two things may have touched, between one picture and the next.
const NEAR: f64 = 0.012;
/// Two capture times this close are one picture.
const SAME_PICTURE: f64 = 1e-4;
/// A link's figures are taken this many seconds apart, so that they count different commands.
const LINK_PERIOD: f64 = 5.0;

pub struct Recorder {
    pub(super) setup: Setup,
    /// By body. Their samples have their capture times.
    logs: Vec<(usize, Log)>,
    /// The volts to which an earlier profile scales each robot's powers.
    known_volts: Vec<(String, f64)>,
    /// The time after the last step, if play could go on from there.
    ready_at: Option<f64>,
    /// How old each picture was when it was first reported.
    ages: Vec<f64>,
    links: Vec<RobotState>,
    links_at: f64,
}

impl Recorder {
    pub fn new(setup: &Setup, earlier: &Profile) -> Self {
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        let known_volts =
            earlier.robots.iter().filter_map(|robot| Some((robot.name.clone(), robot.volts?)));
        Self {
            setup: setup.clone(),
            logs: driven
                .map(|(index, body)| {
                    (index, Log { radius: Some(body.shape.reach()), ..Log::default() })
                })
                .collect(),
            known_volts: known_volts.collect(),
            ready_at: None,
            ages: Vec::new(),
            links: Vec::new(),
            links_at: f64::NEG_INFINITY,
        }
    }

    /// Takes a step's commands, and what was sensed after them. Returns false if they don't fit the setup.
    pub fn note(&mut self, commands: &[Actuation], sensed: &Sensed) -> bool {
        let count = self.setup.bodies.len();
        if commands.len() != count || sensed.bodies.len() != count {
            return false;
        }
        let is_ready = sensed.status == Status::Ready;
        let before = std::mem::replace(&mut self.ready_at, is_ready.then_some(sensed.time));
        let sent_at =
            before.filter(|time| is_ready && (0.0..SETTLING).contains(&(sensed.time - time)));
        for index in 0..self.logs.len() {
            match sent_at {
                Some(sent_at) => self.extend(index, sent_at, commands, sensed),
                None => self.logs[index].1.interrupt(sensed.time),
            }
        }
        if sent_at.is_some() && sensed.time > self.links_at + LINK_PERIOD {
            self.links.extend_from_slice(&sensed.robots);
            self.links_at = sensed.time;
        }
        true
    }

    fn extend(&mut self, index: usize, sent_at: f64, commands: &[Actuation], sensed: &Sensed) {
        let body = self.logs[index].0;
        let (state, near) = (sensed.bodies[body], self.near(body, sensed));
        let (log, mut powers) = (&mut self.logs[index].1, commands[body].controls);
        if let Some(robot) = sensed.robots.iter().find(|robot| robot.body == body) {
            if log.name.is_none() {
                let known = self
                    .known_volts
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(&robot.name));
                log.name = Some(robot.name.clone());
                log.volts = robot.volts.map(|volts| known.map_or(volts, |(_, known)| *known));
            }
            let sag = robot.volts.zip(log.volts).map_or(1.0, |(now, then)| now / then);
            powers = robot.powers.map(|power| power * sag);
        }
        if log.commands.last().is_none_or(|(time, last)| *last != powers && *time <= sent_at) {
            log.commands.push((sent_at, powers));
        }
        let time = sensed.time - state.raw_age;
        if log.samples.last().is_none_or(|last| time > last.time + SAME_PICTURE) {
            log.samples.push(Sample { time, pose: state.raw, near });
            self.ages.push(state.raw_age);
        }
    }

    fn near(&self, robot: usize, sensed: &Sensed) -> Near {
        let poses: Vec<Pose> = sensed.bodies.iter().map(|state| state.raw).collect();
        let floorplan = |body| PathPlanner { setup: &self.setup, poses: &poses, body };
        let is_free = |body: usize, but_for| {
            floorplan(body).clearance_but_for(but_for, poses[body].position()) > NEAR
        };
        if is_free(robot, robot) {
            return Near::Nothing;
        }
        let is_pushed_alone = |body: &usize| {
            !self.setup.bodies[*body].is_driven() && is_free(robot, *body) && is_free(*body, robot)
        };
        (0..poses.len()).find(is_pushed_alone).map_or(Near::Other, |body| {
            // An obstacle that this picture missed is carried on to it.
            let (state, age) = (sensed.bodies[body], sensed.bodies[robot].raw_age);
            let moved = Vec2::from(state.velocity) * (state.raw_age - age).clamp(-0.1, 0.1);
            Near::Obstacle { body, pose: Pose::at(state.raw.position() + moved, state.raw.angle) }
        })
    }

    /// Each robot's log, by its body.
    pub(super) fn logs(&self) -> impl Iterator<Item = (usize, Log)> {
        let delay = self.camera_delay().value;
        self.logs.iter().cloned().map(move |(body, mut log)| {
            log.samples.iter_mut().for_each(|sample| sample.time += delay);
            (body, log)
        })
    }

    /// A picture waits for the next tick, which takes half a tick on average and is no part of its delay.
    fn camera_delay(&self) -> Estimate {
        let age = mean(&self.usual_ages());
        Estimate::new(
            (age.value - self.setup.tick / 2.0).max(0.0),
            age.deviation.max(self.setup.tick / 20.0),
        )
    }

    /// Without those of markers that were lost.
    fn usual_ages(&self) -> Vec<f64> {
        let usual = median(self.ages.iter().copied());
        self.ages.iter().copied().filter(|age| *age < usual + 0.25).collect()
    }

    /// What the steps show with no fit.
    pub(super) fn timings(&self) -> Vec<(Quantity, Estimate)> {
        let (waiting, ages) = (self.setup.tick.powi(2) / 12.0, spread(&self.usual_ages()));
        let jitter = (ages.value.powi(2) - waiting).max(0.0).sqrt();
        let doubt = (jitter.powi(2) + 2.0 * ages.value * ages.deviation).sqrt() - jitter;
        let mut found = vec![
            (Quantity::CameraDelay, self.camera_delay()),
            (Quantity::CameraJitter, Estimate::new(jitter, doubt.max(2e-4))),
        ];
        let jitters: Vec<f64> = self.links.iter().filter_map(|link| link.jitter).collect();
        // An answer can be lost as well as a command.
        let one_way = |both: f64| 1.0 - (1.0 - both.clamp(0.0, 1.0)).sqrt();
        let losses: Vec<f64> =
            self.links.iter().filter_map(|link| link.loss.map(one_way)).collect();
        // A link that has lost nothing so far may yet, and a robot's clock counts whole milliseconds.
        for (quantity, values, least) in
            [(Quantity::CommandJitter, jitters, 2e-4), (Quantity::CommandLoss, losses, 0.002)]
        {
            let Estimate { value, deviation } = mean(&values);
            found.extend(
                (values.len() > 2).then(|| (quantity, Estimate::new(value, deviation.max(least)))),
            );
        }
        found
    }
}

impl Log {
    /// Play is held up, so the robots have been stopped.
    fn interrupt(&mut self, now: f64) {
        let Some(last) = self.samples.last().map(|sample| sample.time) else { return };
        let stopped_at = self.commands.last().map_or(now, |(time, _)| time.max(last));
        if self.breaks.pop_if(|newest| newest.start == last).is_none() {
            self.commands.push((stopped_at, [0.0; 2]));
        }
        self.breaks.push(last..now.max(last));
    }
}
