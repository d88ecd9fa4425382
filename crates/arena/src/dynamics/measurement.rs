//! System identification of each robot, the camera and the floor friction, from a drive log (a CSV
//! file of commands and poses) or from a recording of a match or an experiment.

use std::collections::BTreeMap;
use std::path::Path;

use botfield_control::{Estimate, Quantity};
use botfield_core::{Digest, Error, Result, Vec2};

use super::estimates::ModelFit;
use super::motion_log::MotionLog;
use super::recorder::MotionRecorder;
use super::validation::Validation;
use super::{ball_fit, camera_statistics, drive_log, floor_friction, model_fit, statistics};

/// Everything that was identified from one experiment, drive log or replay.
pub struct DynamicsMeasurement {
    pub(super) robots: Vec<IdentifiedRobot>,
    /// The estimates that belong to no one robot: those of the camera, links, obstacles and balls.
    pub(super) shared_estimates: BTreeMap<Quantity, Estimate>,
    /// The obstacle's measured and predicted path in each push that was held out of the fit.
    pub(super) pushes: Vec<[Vec<Vec2>; 2]>,
    /// Why a robot, or the pushing of obstacles, was left out of the result. Each has one message.
    pub(super) exclusions: Vec<String>,
    /// Whether there was a ball to measure.
    pub(super) has_ball: bool,
}

/// One robot's log, the model that was fitted to it, and that model's validation.
pub(super) struct IdentifiedRobot {
    /// The robot's index among the robots and obstacles of the recording.
    body: usize,
    pub log: MotionLog,
    pub fit: ModelFit,
    pub validation: Validation,
}

impl IdentifiedRobot {
    pub fn display_name(&self) -> String {
        display_name(self.body, self.log.name.as_deref())
    }

    pub fn new(body: usize, log: MotionLog) -> Result<Self> {
        let split = log.split();
        let mut windows = log.windows(&split.fitted);
        windows.retain(|window| log.is_driven(window));
        let fit = model_fit::fit(&log, &windows)?;
        Ok(Self { body, validation: Validation::new(&log, &fit.model, &split.held_out), fit, log })
    }
}

/// Returns what messages call a robot.
pub(super) fn display_name(body: usize, name: Option<&str>) -> String {
    name.map_or_else(|| format!("robot {body}"), |name| format!("robot \"{name}\""))
}

/// Returns a robot's display name as it begins a sentence: "Robot" for "robot".
pub(super) fn capitalised(display_name: &str) -> String {
    display_name.replacen('r', "R", 1)
}

impl DynamicsMeasurement {
    /// Identifies one robot from the CSV drive log at `path`.
    ///
    /// `robot` is its name, which the arena needs to correct that robot's motor powers in a match.
    /// `columns` holds (column name, header) pairs for columns whose headers aren't recognised.
    pub fn from_drive_log(
        path: &Path,
        robot: Option<&str>,
        columns: &[(String, String)],
    ) -> Result<Self> {
        let log = MotionLog { name: robot.map(Into::into), ..drive_log::read(path, columns)? };
        // A drive log has one body, and no ticks that limit how often its poses are logged.
        let (body, tick) = (0, 0.0);
        let identified =
            IdentifiedRobot::new(body, log).map_err(|error| error.with_subject(path.display()))?;
        Ok(Self::of_robots(vec![identified], tick))
    }

    /// Identifies every recorded robot, the floor friction if obstacles were pushed, and how any
    /// balls roll and bounce.
    ///
    /// A robot that can't be fitted is left out. Fails only if none can be.
    pub fn from_recording(recorder: &MotionRecorder) -> Result<Self> {
        let mut robots = Vec::new();
        let mut errors = Vec::new();
        for (body, log) in recorder.logs() {
            let display_name = display_name(body, log.name.as_deref());
            match IdentifiedRobot::new(body, log) {
                Ok(identified) => robots.push(identified),
                Err(error) => errors.push(error.with_subject(display_name)),
            }
        }
        if robots.is_empty() {
            return Err(errors
                .into_iter()
                .next()
                .unwrap_or_else(|| Error::input("it has no robot")));
        }
        let mut measurement = Self::of_robots(robots, recorder.setup.tick);
        measurement.exclusions = errors.iter().map(|error| error.lines()[0].to_owned()).collect();
        measurement.shared_estimates.extend(recorder.timings());
        measurement.has_ball = !recorder.balls.is_empty();
        measurement.shared_estimates.extend(ball_fit::estimate(&recorder.balls));

        let pushes = measurement.robots.iter().flat_map(|robot| {
            floor_friction::find_pushes(&robot.log, &robot.fit.model, recorder, robot.body)
        });
        // Every second push of full length is held out of the fit, to validate it.
        let mut full_length_count = 0;
        let (held_out, fitted): (Vec<_>, Vec<_>) = pushes.partition(|push| {
            full_length_count += usize::from(push.is_full_length);
            push.is_full_length && full_length_count % 2 == 0
        });
        let friction = floor_friction::estimate_friction(&fitted).unwrap_or_else(|error| {
            measurement.exclusions.push(error.with_subject("the pushes").to_string());
            None
        });
        if let Some(friction) = friction {
            measurement.shared_estimates.insert(Quantity::FloorFriction, friction);
            measurement.pushes = held_out
                .iter()
                .map(|push| [push.measured.clone(), push.predicted(friction.value)])
                .collect();
        }
        Ok(measurement)
    }

    /// Returns a hash of the commands and positions, which doesn't depend on the file's format.
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest::default();
        for IdentifiedRobot { log, .. } in &self.robots {
            let positions = log.samples.iter().flat_map(|sample| [sample.pose.x, sample.pose.y]);
            let powers = log.commands.iter().flat_map(|(_, powers)| *powers);
            positions.chain(powers).for_each(|value| digest.add_real(value));
        }
        digest.to_string()
    }

    /// Adds the camera's statistics to fitted robots. At most one pose was logged in each `tick`.
    pub(super) fn of_robots(robots: Vec<IdentifiedRobot>, tick: f64) -> Self {
        let camera_estimates: Vec<_> = robots
            .iter()
            .flat_map(|robot| camera_statistics::measure(&robot.log, &robot.fit.model, tick))
            .collect();
        let shared_estimates = Quantity::ALL.into_iter().filter_map(|quantity| {
            let per_robot = camera_estimates
                .iter()
                .filter(|(which, _)| *which == quantity)
                .map(|(_, estimate)| Some(*estimate));
            Some((quantity, statistics::average(per_robot)?))
        });
        Self {
            shared_estimates: shared_estimates.collect(),
            robots,
            pushes: Vec::new(),
            exclusions: Vec::new(),
            has_ball: false,
        }
    }
}
