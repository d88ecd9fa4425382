//! The manoeuvres with which the collision probe's robot rams a target, which is a point on a wall,
//! to see whether it gets through. To add one, write a function and list it in [`MANOEUVRES`].
//!
//! A robot radius is that of the circle around the robot. Angles are in radians from head on, and
//! speeds and turns are fractions of the robot's maximum. The manoeuvres' numbers are only meant to
//! give a wide variety of impacts.

use botfield_core::{Pose, Random, Vec2, bearing_of, direction};

use super::free_space::FreeSpace;
use super::targets::Target;
use super::world::{OBSTACLE, ROBOT};

/// The multiples of a run-up's length that are tried, in order, until the robot fits.
const RUN_UP_SCALES: [f64; 10] = [1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 1.3, 1.7, 2.2, 3.0];
/// The line of sight is tested to this many metres short of the target, which is on a wall itself.
const SIGHT_MARGIN: f64 = 0.002;
/// How far past the target the robot drives before it has missed, in robot radii.
const OVERSHOOT_RADII: f64 = 3.0;
/// The space between the obstacle and the wall at the start, in robot radii.
const OBSTACLE_GAP_RADII: f64 = 0.1;

/// One way of ramming a wall.
#[derive(Clone, Copy)]
pub(super) struct Manoeuvre {
    /// The name in reports, which also seeds the manoeuvre's random numbers.
    pub name: &'static str,
    /// Plans one attempt, or returns `None` if there is no room for it.
    pub plan: fn(&Attempt<'_>) -> Option<Ram>,
}

pub(super) const MANOEUVRES: [Manoeuvre; 6] = [
    Manoeuvre { name: "head on", plan: head_on },
    Manoeuvre { name: "at a glancing angle", plan: glancing },
    Manoeuvre { name: "sliding along", plan: sliding },
    Manoeuvre { name: "spinning", plan: spinning },
    Manoeuvre { name: "in reverse", plan: reversing },
    Manoeuvre { name: "pushing an obstacle", plan: pushing },
];

/// The parameters of one attempt at one target.
pub(super) struct Attempt<'a> {
    pub free_space: &'a FreeSpace,
    pub target: Target,
    /// A number from 0 to 1 that varies the distance and the angle. It is spread evenly over the
    /// attempts, so that they meet the wall at every phase of a tick.
    pub fraction: f64,
    /// Which way the approach is angled and the robot turns: 1 for counter-clockwise, -1 for
    /// clockwise.
    pub side: f64,
}

/// A planned ram: a straight run at a wall, and then a spell of pressing against it.
pub(super) struct Ram {
    /// The robot's starting pose.
    pub robot: Pose,
    /// The starting pose of the obstacle that the robot pushes, if any.
    pub obstacle: Option<Pose>,
    /// The speed of the run, from -1 to 1, which is held until something touches a wall.
    pub speed: f64,
    /// The length of the run, in metres, after which the robot has missed.
    pub max_distance: f64,
    /// How long the robot presses, in units of the time that it takes to drive one robot radius.
    pub press_time: f64,
    /// Returns a random speed and turn for pressing. It is called twice in each unit of
    /// `press_time`.
    pub press: fn(&mut Random) -> [f64; 2],
    /// The signs by which that speed and turn are multiplied.
    pub signs: [f64; 2],
}

impl Attempt<'_> {
    fn robot_radius(&self) -> f64 {
        self.free_space.world.robot_radius()
    }

    /// Plans a straight run at `point` along `heading`, with the robot's front towards `facing`. It
    /// starts about `run_up_radii` robot radii away, or nearer or farther if there is no room
    /// there.
    fn run_at(&self, point: Vec2, heading: Vec2, facing: Vec2, run_up_radii: f64) -> Option<Ram> {
        let free_space = self.free_space;
        let angle = bearing_of(facing);
        let robot = RUN_UP_SCALES
            .into_iter()
            .map(|scale| {
                Pose::at(point - heading * self.robot_radius() * run_up_radii * scale, angle)
            })
            .find(|pose| {
                free_space.is_reachable(pose.position())
                    && free_space.body_fits(ROBOT, *pose)
                    && free_space
                        .wall_distances
                        .cast_ray(pose.position(), point - heading * SIGHT_MARGIN)
                        .is_none()
            })?;
        Some(Ram {
            robot,
            obstacle: None,
            speed: 1.0,
            max_distance: robot.position().distance(point) + OVERSHOOT_RADII * self.robot_radius(),
            press_time: 6.0,
            // The range exceeds 1 and is clipped, so that full speed is common.
            press: |random| [random.between(0.0, 1.3).min(1.0), random.between(-0.3, 0.3)],
            signs: [1.0, self.side],
        })
    }

    /// Returns the direction into the wall, rotated by `radians` towards this attempt's side.
    fn angled_heading(&self, radians: f64) -> Vec2 {
        self.target.heading().rotate(direction(radians * self.side))
    }
}

/// Drives straight at the target. If that is a gap, the run goes on until it has left the map.
pub(super) fn head_on(attempt: &Attempt<'_>) -> Option<Ram> {
    let point = attempt.target.point();
    let heading = attempt.target.heading();
    let run_up_radii = 1.4 + attempt.fraction;
    let ram = attempt.run_at(point, heading, heading, run_up_radii)?;
    Some(Ram {
        max_distance: ram.max_distance
            + attempt.free_space.distance_to_exit(point, heading).unwrap_or(0.0),
        ..ram
    })
}

/// Hits the wall at 0.2 to 1.2 radians from head on.
fn glancing(attempt: &Attempt<'_>) -> Option<Ram> {
    let heading = attempt.angled_heading(0.2 + attempt.fraction);
    let run_up_radii = 3.0;
    attempt.run_at(attempt.target.point(), heading, heading, run_up_radii)
}

/// Runs almost parallel to the wall, and scrapes along it.
fn sliding(attempt: &Attempt<'_>) -> Option<Ram> {
    let heading = attempt.angled_heading(1.3 + 0.25 * attempt.fraction);
    let beside = attempt.target.heading() * attempt.free_space.world.half_width();
    let run_up_radii = 2.5;
    let ram = attempt.run_at(attempt.target.point() - beside, heading, heading, run_up_radii)?;
    // The robot steers at random, both along the wall and into it.
    Some(Ram { press: |random| [1.0, random.between(-0.5, 0.5)], press_time: 8.0, ..ram })
}

/// Hits the wall, and then turns against it at the full rate.
fn spinning(attempt: &Attempt<'_>) -> Option<Ram> {
    let heading = attempt.angled_heading(0.8 * attempt.fraction);
    let run_up_radii = 1.6;
    let ram = attempt.run_at(attempt.target.point(), heading, heading, run_up_radii)?;
    Some(Ram { press: |random| [random.between(-0.3, 0.6), 1.0], press_time: 12.0, ..ram })
}

/// Backs into the wall. A robot fish can't reverse, so it skips this.
fn reversing(attempt: &Attempt<'_>) -> Option<Ram> {
    (!attempt.free_space.world.robot().drive.swims()).then_some(())?;
    let heading = attempt.angled_heading(0.7 * attempt.fraction);
    let run_up_radii = 1.4 + attempt.fraction;
    let ram = attempt.run_at(attempt.target.point(), heading, -heading, run_up_radii)?;
    Some(Ram { speed: -1.0, signs: [-1.0, attempt.side], ..ram })
}

/// Pushes a loose obstacle into the wall, if the game has one.
fn pushing(attempt: &Attempt<'_>) -> Option<Ram> {
    let radius = attempt.free_space.world.setup.bodies.get(OBSTACLE)?.bounding_radius();
    let position = attempt.target.point()
        - attempt.target.heading() * (radius + OBSTACLE_GAP_RADII * attempt.robot_radius());
    let obstacle = Pose::at(position, 0.0);
    let heading = attempt.angled_heading(0.5 * attempt.fraction * attempt.fraction);
    let run_up_radii = 1.5 + radius / attempt.robot_radius();
    let ram = attempt.run_at(position, heading, heading, run_up_radii)?;
    let both_fit = attempt.free_space.body_fits(OBSTACLE, obstacle)
        && ram.robot.position().distance(position) > attempt.robot_radius() + radius;
    (both_fit && !attempt.free_space.is_outside(position))
        .then_some(Ram { obstacle: Some(obstacle), ..ram })
}
