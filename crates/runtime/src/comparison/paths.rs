//! The errors of the simulator's one-second predictions, for one match or for many.

use botfield_core::Vec2;
use botfield_core::statistics::rms;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Agreement;

/// How far ahead a path is predicted, in seconds.
pub(super) const PREDICTION_SECONDS: f64 = 1.0;
/// A body has moved if it gets this many metres from where it was.
const MIN_TRAVEL: f64 = 0.03;
/// A fitted robot's error in free driving is below this even if it coasts, in millimetres.
const MAX_FITTED_ERROR_MM: f64 = 20.0;
/// The fewest predictions or partings that are judged.
const MIN_SAMPLES: usize = 5;
/// A fitted robot's ghost parts less often than this in a minute with nothing in the way. This
/// finds errors of heading too, which the position of a robot that turns on the spot doesn't show.
const MAX_FITTED_PARTINGS: f64 = 15.0;

/// One second of a body's path, from one starting pose.
#[derive(Debug, Clone)]
pub struct PathPrediction {
    /// Where the camera saw the body.
    pub measured: Vec<Vec2>,
    /// Where the simulator has it at the same moments.
    pub predicted: Vec<Vec2>,
}

impl PathPrediction {
    /// Returns the prediction, unless the body stays in place in both paths. That is easy to predict,
    /// and would hide the errors of the rest.
    pub(super) fn if_moving(measured: Vec<Vec2>, predicted: Vec<Vec2>) -> Option<Self> {
        let start = *measured.first()?;
        let is_moving = measured.iter().chain(&predicted).any(|it| it.distance(start) > MIN_TRAVEL);
        is_moving.then_some(Self { measured, predicted })
    }

    /// Returns the distance between the ends of the two paths, in metres.
    pub fn error(&self) -> f64 {
        self.measured.last().zip(self.predicted.last()).map_or(0.0, |(a, b)| a.distance(*b))
    }
}

/// Some predictions of one kind. As JSON they are `{"error_mm", "predictions"}`.
#[derive(Debug, Clone, Default)]
pub struct PathErrors(pub Vec<PathPrediction>);

impl PathErrors {
    /// Returns the RMS error in millimetres, or `None` if there are no predictions.
    pub fn error_mm(&self) -> Option<f64> {
        let error = rms(self.0.iter().map(PathPrediction::error)) * 1000.0;
        (!self.0.is_empty()).then(|| to_tenths(error))
    }
}

impl Serialize for PathErrors {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("PathErrors", 2)?;
        fields.serialize_field("error_mm", &self.error_mm())?;
        fields.serialize_field("predictions", &self.0.len())?;
        fields.end()
    }
}

/// What kind of thing has moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BodyKind {
    /// One physical robot.
    Robot,
    /// The balls.
    Ball,
    /// The obstacles.
    Obstacles,
}

/// The prediction errors of one physical robot, or of all balls, or of all obstacles.
#[derive(Debug, Clone, Serialize)]
pub struct BodyErrors {
    /// A robot's name in the site file, or else `ball` or `obstacles`.
    pub name: String,
    /// What it is.
    pub kind: BodyKind,
    /// The seconds in which it touched nothing.
    pub free: PathErrors,
    /// The seconds in which it or its ghost touched something.
    pub contact: PathErrors,
}

impl BodyErrors {
    /// Returns the error in free motion in millimetres, if it is larger than a fitted robot's.
    pub(super) fn excessive_error_mm(&self) -> Option<f64> {
        let is_judged = self.free.0.len() >= MIN_SAMPLES;
        self.free.error_mm().filter(|error| is_judged && *error > MAX_FITTED_ERROR_MM)
    }
}

/// How often ghosts have parted from their bodies, by what either had just touched.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct PartingCounts {
    /// With nothing in the way.
    pub nothing: usize,
    /// After a contact between two robots.
    pub robot: usize,
    /// After a contact of an obstacle.
    pub obstacle: usize,
    /// After a contact of a ball.
    pub ball: usize,
    /// After a robot's contact with a wall.
    pub wall: usize,
}

impl PartingCounts {
    /// Returns the number of all partings.
    pub fn total(self) -> usize {
        self.nothing + self.robot + self.obstacle + self.ball + self.wall
    }
}

/// How well the simulator follows the paths of one match or of many.
#[derive(Debug, Clone, Serialize)]
pub struct PathAgreement {
    /// Whether the robots drive freely as a fitted simulator would predict.
    pub verdict: Agreement,
    /// The seconds of play.
    pub seconds: f64,
    /// How often a ghost parted from its body in a minute, or `None` if there was no play.
    pub partings_per_minute: Option<f64>,
    /// What had been touched when they parted.
    pub partings_after: PartingCounts,
    /// The robots by name, then the ball and the obstacles.
    pub bodies: Vec<BodyErrors>,
}

impl PathAgreement {
    /// Joins the errors of bodies that have the same name.
    pub(super) fn new(seconds: f64, partings: PartingCounts, all: Vec<BodyErrors>) -> Self {
        let mut bodies: Vec<BodyErrors> = Vec::new();
        for body in all {
            match bodies.iter_mut().find(|it| it.kind == body.kind && it.name == body.name) {
                Some(same) => {
                    same.free.0.extend(body.free.0);
                    same.contact.0.extend(body.contact.0);
                }
                None => bodies.push(body),
            }
        }
        bodies.sort_by_key(|body| body.kind);
        let per_minute = || to_tenths(partings.total() as f64 * 60.0 / seconds);
        let robots: Vec<&BodyErrors> =
            bodies.iter().filter(|it| it.kind == BodyKind::Robot).collect();
        let most_partings = MAX_FITTED_PARTINGS * robots.len() as f64 * seconds / 60.0;
        let verdict = if robots.iter().any(|robot| robot.excessive_error_mm().is_some())
            || partings.nothing > MIN_SAMPLES.max(most_partings as usize)
        {
            Agreement::Disagree
        } else if robots.iter().any(|robot| robot.free.0.len() >= MIN_SAMPLES) {
            Agreement::Agree
        } else {
            Agreement::TooFew
        };
        Self {
            verdict,
            seconds: (seconds * 1e3).round() / 1e3,
            partings_per_minute: (seconds > 0.0).then(per_minute),
            partings_after: partings,
            bodies,
        }
    }

    /// Returns the agreement over several matches.
    pub(super) fn pooled<'a>(matches: impl Iterator<Item = &'a Self>) -> Self {
        let mut seconds = 0.0;
        let mut sum = PartingCounts::default();
        let mut bodies = Vec::new();
        for paths in matches {
            seconds += paths.seconds;
            sum.nothing += paths.partings_after.nothing;
            sum.robot += paths.partings_after.robot;
            sum.obstacle += paths.partings_after.obstacle;
            sum.ball += paths.partings_after.ball;
            sum.wall += paths.partings_after.wall;
            bodies.extend_from_slice(&paths.bodies);
        }
        Self::new(seconds, sum, bodies)
    }

    /// Returns the errors of each robot.
    pub fn robots(&self) -> impl Iterator<Item = &BodyErrors> {
        self.bodies.iter().filter(|body| body.kind == BodyKind::Robot)
    }
}

pub(super) fn to_tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
