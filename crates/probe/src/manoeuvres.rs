//! The ways of ramming. A new one is a function, and a line in [`WAYS`].

use botfield_core::{Pose, Random, Vec2, bearing_of, direction};

use super::chart::Chart;
use super::course::{OBSTACLE, ROBOT};
use super::targets::Target;

/// Its name, and how it lays out one try, if there is room for that.
pub(super) type Way = (&'static str, fn(&Aim<'_>) -> Option<Ram>);

pub(super) const WAYS: [Way; 6] = [
    ("head on", head_on),
    ("at a glancing angle", glancing),
    ("sliding along", sliding),
    ("spinning", spinning),
    ("in reverse", reversing),
    ("pushing an obstacle", pushing),
];

/// One try at one target.
pub(super) struct Aim<'a> {
    pub chart: &'a Chart,
    pub target: Target,
    /// From 0 to 1, and evenly spread over the tries, so that they meet a wall at every phase of a tick.
    pub share: f64,
    /// -1 or 1.
    pub side: f64,
}

pub(super) struct Ram {
    pub robot: Pose,
    pub obstacle: Option<Pose>,
    /// From -1 to 1, until something touches a wall.
    pub speed: f64,
    /// After which it has missed.
    pub metres: f64,
    /// For how many beats it presses on after the first touch.
    pub beats: f64,
    /// Draws the speed and the turn for each half of such a beat. Both are then multiplied by `signs`.
    pub press: fn(&mut Random) -> [f64; 2],
    pub signs: [f64; 2],
}

impl Aim<'_> {
    fn reach(&self) -> f64 {
        self.chart.course.reach()
    }

    /// Straight at a point, facing `facing`, from about this many reaches away or from wherever there is room.
    fn run_at(&self, point: Vec2, way: Vec2, facing: Vec2, reaches: f64) -> Option<Ram> {
        let (chart, angle) = (self.chart, bearing_of(facing));
        let backs = [1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 1.3, 1.7, 2.2, 3.0].into_iter();
        let robot = backs
            .map(|share| Pose::at(point - way * self.reach() * reaches * share, angle))
            .find(|pose| {
                chart.is_reached(pose.position())
                    && chart.has_room(ROBOT, *pose)
                    && chart.survey.first_wall(pose.position(), point - way * 0.002).is_none()
            })?;
        Some(Ram {
            robot,
            obstacle: None,
            speed: 1.0,
            metres: robot.position().distance(point) + 3.0 * self.reach(),
            beats: 6.0,
            press: |random| [random.between(0.0, 1.3).min(1.0), random.between(-0.3, 0.3)],
            signs: [1.0, self.side],
        })
    }

    /// This many radians off the straight way in.
    fn aslant(&self, radians: f64) -> Vec2 {
        self.target.way().rotate(direction(radians * self.side))
    }
}

pub(super) fn head_on(aim: &Aim<'_>) -> Option<Ram> {
    let (point, way) = (aim.target.point(), aim.target.way());
    let ram = aim.run_at(point, way, way, 1.4 + aim.share)?;
    Some(Ram { metres: ram.metres + aim.chart.way_out(point, way).unwrap_or(0.0), ..ram })
}

fn glancing(aim: &Aim<'_>) -> Option<Ram> {
    let way = aim.aslant(0.2 + aim.share);
    aim.run_at(aim.target.point(), way, way, 3.0)
}

fn sliding(aim: &Aim<'_>) -> Option<Ram> {
    let (way, beside) =
        (aim.aslant(1.3 + 0.25 * aim.share), aim.target.way() * aim.chart.course.half_width());
    let ram = aim.run_at(aim.target.point() - beside, way, way, 2.5)?;
    // It steers now along the wall and now into it.
    Some(Ram { press: |random| [1.0, random.between(-0.5, 0.5)], beats: 8.0, ..ram })
}

fn spinning(aim: &Aim<'_>) -> Option<Ram> {
    let way = aim.aslant(0.8 * aim.share);
    let ram = aim.run_at(aim.target.point(), way, way, 1.6)?;
    Some(Ram { press: |random| [random.between(-0.3, 0.6), 1.0], beats: 12.0, ..ram })
}

fn reversing(aim: &Aim<'_>) -> Option<Ram> {
    (!aim.chart.course.robot().drive.swims()).then_some(())?;
    let way = aim.aslant(0.7 * aim.share);
    let ram = aim.run_at(aim.target.point(), way, -way, 1.4 + aim.share)?;
    Some(Ram { speed: -1.0, signs: [-1.0, aim.side], ..ram })
}

fn pushing(aim: &Aim<'_>) -> Option<Ram> {
    let radius = aim.chart.course.setup.bodies.get(OBSTACLE)?.reach();
    let place = aim.target.point() - aim.target.way() * (radius + 0.1 * aim.reach());
    let (obstacle, way) = (Pose::at(place, 0.0), aim.aslant(0.5 * aim.share * aim.share));
    let ram = aim.run_at(place, way, way, 1.5 + radius / aim.reach())?;
    let has_room = aim.chart.has_room(OBSTACLE, obstacle)
        && ram.robot.position().distance(place) > aim.reach() + radius;
    (has_room && !aim.chart.has_left(place)).then_some(Ram { obstacle: Some(obstacle), ..ram })
}
