//! The commands and the measured poses of a replay, cut at its pauses.

use std::collections::BTreeMap;

use botfield_core::statistics::median;
use botfield_core::{
    Actuation, BodyState, Contact, Pose, Report, Result, Sensed, Setup, Status, Touched,
};
use botfield_sim::Ghost;
use botfield_sim::physics::find_contacts;
use serde::de::IgnoredAny;

use crate::replay::{RecordedStep, ReplayEntry, ReplayReader};

/// Two bodies within this many metres may have touched between one picture and the next.
const CONTACT_DISTANCE: f64 = 0.015;
/// Two capture times within this many seconds belong to the same picture.
const SAME_FRAME_TOLERANCE: f64 = 1e-4;
/// A body whose picture is this many seconds overdue is out of view.
pub(super) const HIDDEN_AFTER: f64 = 0.2;
/// This many seconds before a match was halted don't count, since a hand may have been at work.
const SECONDS_BEFORE_HALT: f64 = 1.0;
/// No real position, speed or angle is larger than this, in SI units.
const MAX_MAGNITUDE: f64 = 1e4;

/// What the arena sent and saw while a match was in play.
pub(super) struct Recording {
    /// The stretches of play, in order.
    pub runs: Vec<Run>,
    /// The result, or `None` if the replay was cut off.
    pub report: Option<Report>,
    /// The time from capturing a picture to having its poses, in seconds.
    pub camera_delay: f64,
    pub setup: Setup,
}

/// A stretch of play with no pause. Every robot begins it at rest.
pub(super) struct Run {
    /// What was sensed before the first tick.
    pub start: Sensed,
    pub ticks: Vec<Tick>,
}

/// One tick of play.
pub(super) struct Tick {
    pub commands: Vec<Actuation>,
    /// What was sensed after the commands.
    pub sensed: Sensed,
    /// The pairs that were seen so near to each other that they may have touched.
    pub near: Vec<Contact>,
    /// Whether each body's measured pose is from a new picture.
    pub is_fresh: Vec<bool>,
}

impl Recording {
    /// Reads the rest of a replay, whose match had this `setup`.
    pub fn read(reader: &mut ReplayReader, setup: Setup) -> Result<Self> {
        let mut runs: Vec<Run> = Vec::new();
        let mut report: Option<Report> = None;
        let mut previous: Option<Sensed> = None;
        let mut is_running = false;
        while let Some(entry) = reader.next_entry::<IgnoredAny>()? {
            let RecordedStep { actions, commands, sensed, .. } = match entry {
                ReplayEntry::Step(step) => step,
                ReplayEntry::Result(result) => {
                    report = Some(result);
                    continue;
                }
                _ => continue,
            };
            if !is_plausible(&commands, &sensed, &setup) {
                return Err(reader.damaged("a step doesn't fit the match's bodies"));
            }
            let before = previous.replace(sensed.clone()).filter(|before| {
                let seconds = sensed.time - before.time;
                actions.is_some()
                    && sensed.status == Status::Ready
                    && seconds >= 0.0
                    && !Ghost::is_pause(seconds, setup.tick)
            });
            let was_running = std::mem::replace(&mut is_running, before.is_some());
            let Some(before) = before else { continue };
            let tick = Tick::new(&setup, &before, commands, sensed);
            match runs.last_mut().filter(|_| was_running) {
                Some(run) => run.ticks.push(tick),
                None => runs.push(Run { start: before, ticks: vec![tick] }),
            }
        }
        let was_halted = report.as_ref().is_none_or(|report| report.reason == Report::INTERRUPTED);
        if let Some(last) = runs.last_mut().filter(|_| was_halted) {
            let doubtful = (SECONDS_BEFORE_HALT / setup.tick) as usize;
            last.ticks.truncate(last.ticks.len().saturating_sub(doubtful));
        }
        Ok(Self { camera_delay: camera_delay(&runs, &setup), runs, report, setup })
    }

    /// Returns every tick of play.
    pub fn ticks(&self) -> impl Iterator<Item = &Tick> {
        self.runs.iter().flat_map(|run| &run.ticks)
    }

    /// Returns the seconds of game time.
    pub fn seconds(&self) -> f64 {
        self.ticks().count() as f64 * self.setup.tick
    }

    /// Returns the seconds that the play took on the arena's clock.
    pub fn clock_seconds(&self) -> f64 {
        let length = |run: &Run| Some(run.ticks.last()?.sensed.time - run.start.time);
        self.runs.iter().filter_map(length).sum()
    }

    /// Returns whether a body's last picture is recent.
    pub fn is_in_view(&self, state: &BodyState) -> bool {
        state.raw_age <= self.camera_delay + HIDDEN_AFTER
    }

    /// Returns the name in the site file of each real robot, by its body's index.
    pub fn robot_names(&self) -> BTreeMap<usize, &str> {
        let robots = self.runs.iter().take(1).flat_map(|run| &run.start.robots);
        robots.map(|robot| (robot.body, robot.name.as_str())).collect()
    }
}

impl Tick {
    fn new(setup: &Setup, before: &Sensed, commands: Vec<Actuation>, sensed: Sensed) -> Self {
        let mut near = Vec::new();
        find_contacts(setup, &sensed.bodies, CONTACT_DISTANCE, &mut near);
        let is_fresh = sensed.bodies.iter().zip(&before.bodies).map(|(now, then)| {
            sensed.time - now.raw_age > before.time - then.raw_age + SAME_FRAME_TOLERANCE
        });
        Self { is_fresh: is_fresh.collect(), commands, sensed, near }
    }

    /// Returns whether a body may have touched anything.
    pub fn is_near(&self, body: usize) -> bool {
        self.near.iter().any(|pair| pair.body == body || pair.with == Touched::Body(body))
    }
}

/// Returns whether a step has the setup's bodies, and numbers that the physics can take.
fn is_plausible(commands: &[Actuation], sensed: &Sensed, setup: &Setup) -> bool {
    let of_body = |BodyState { raw, pose, velocity: [vx, vy], .. }: &BodyState| {
        [raw.x, raw.y, raw.angle, pose.x, pose.y, *vx, *vy]
    };
    let mut numbers =
        sensed.bodies.iter().flat_map(of_body).chain(commands.iter().flat_map(|it| it.controls));
    commands.len() == setup.bodies.len()
        && sensed.bodies.len() == setup.bodies.len()
        && numbers.all(|number| number.abs() <= MAX_MAGNITUDE)
}

/// Returns the usual age of a robot's new pose, less the half tick that it waits to be read.
fn camera_delay(runs: &[Run], setup: &Setup) -> f64 {
    let ages = runs.iter().flat_map(|run| &run.ticks).flat_map(|tick| {
        let robots = (0..setup.bodies.len()).filter(|body| setup.bodies[*body].is_driven());
        robots.filter(|body| tick.is_fresh[*body]).map(|body| tick.sensed.bodies[body].raw_age)
    });
    (median(ages) - setup.tick / 2.0).max(0.0)
}

impl Run {
    /// Returns the stretches in which a body was in view and touched nothing. Each is a list of its
    /// pictures, with their capture times in seconds of game time since the run began.
    pub fn free_spans(&self, body: usize, tick_seconds: f64) -> Vec<Vec<TimedPose>> {
        let mut spans = vec![Vec::<TimedPose>::new()];
        for (index, tick) in self.ticks.iter().enumerate() {
            let state = &tick.sensed.bodies[body];
            let time = (index + 1) as f64 * tick_seconds - state.raw_age;
            let gap = spans.last().and_then(|span| span.last()).map(|last| time - last.time);
            if gap.is_some_and(|gap| tick.is_near(body) || gap > HIDDEN_AFTER) {
                spans.push(Vec::new());
            }
            let is_new = tick.is_fresh[body] && gap.is_none_or(|gap| gap > 0.0);
            if let Some(span) = spans.last_mut().filter(|_| is_new && !tick.is_near(body)) {
                span.push(TimedPose { time, pose: state.raw });
            }
        }
        spans
    }
}

/// A measured pose, and when it was captured, in seconds.
#[derive(Clone, Copy)]
pub(super) struct TimedPose {
    pub time: f64,
    pub pose: Pose,
}

/// Cuts pictures into windows of at least `seconds`. Each begins with the last of the one before.
pub(super) fn windows(mut span: &[TimedPose], seconds: f64) -> impl Iterator<Item = &[TimedPose]> {
    std::iter::from_fn(move || {
        let end_time = span.first()?.time + seconds - SAME_FRAME_TOLERANCE;
        let end = span.iter().position(|sample| sample.time >= end_time)?;
        let window = &span[..=end];
        span = &span[end.max(1)..];
        Some(window)
    })
}
