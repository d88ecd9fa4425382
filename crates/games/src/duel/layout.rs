//! Chooses the starting poses of robots and obstacles. They are either listed in the settings, or
//! chosen at random with point symmetry, so that no team has the better start.
//!
//! A unit is one robot. Bodies are numbered with the units first, team by team, and then the
//! obstacles.

use std::f64::consts::PI;

use botfield_core::{Body, Drive, Edge, Invalid, Pose, Random, Setup, Shape, Vec2, wrap_angle};

use super::settings::Settings;

/// How many whole layouts are tried before the bodies are deemed not to fit.
const LAYOUT_ATTEMPTS: usize = 2000;
/// How many poses are tried for one body before the layout is begun again.
const POSE_ATTEMPTS: usize = 50;
/// The metres left free around a random start, so that a robot can turn and be put down by hand.
const CLEARANCE: f64 = 0.02;
/// The metres by which listed starts may overlap, so that rounding can't reject bodies that touch.
const OVERLAP_TOLERANCE: f64 = 1e-9;

/// Returns the setup of the match with this seed. Units come first, team by team, then obstacles.
pub(super) fn build_setup(settings: &Settings, seed: u64) -> Result<Setup, Invalid> {
    let listed = listed_starts(settings)?;
    let mut random = Random::new(seed, "layout");
    let placed =
        (0..LAYOUT_ATTEMPTS).find_map(|_| random_starts(settings, listed.clone(), &mut random));
    let placed = placed.ok_or_else(|| {
        let fix = "use fewer or smaller ones, a larger field, or list their places under `starts`";
        // The empty key says that no single setting is at fault.
        Invalid::new("", "the robots and obstacles don't fit on the field", fix)
    })?;
    let bodies = placed.into_iter().enumerate().map(|(index, start)| {
        let shape = Shape::Circle { radius: body_radius(settings, index) };
        if index < settings.unit_count() {
            return Body::new(
                shape,
                settings.robot.mass,
                Drive::Differential(settings.wheels()),
                start,
            );
        }
        let floor_friction = settings.obstacles.floor_friction;
        Body::new(shape, settings.obstacles.mass, Drive::Passive { floor_friction }, start)
    });
    let size = settings.size();
    let open_edges = settings.field.open_edges.clone();
    let mut walls = size.walls(&open_edges);
    walls.extend(settings.walls.iter().map(|wall| wall.grown_by(0.0)));
    Ok(Setup {
        seed,
        tick: settings.tick,
        size,
        walls,
        open_edges,
        speed_cap: settings.robot.speed_cap,
        bump_speed: settings.robot.bump_speed,
        // Raw poses are the camera's measurements, with no prediction to make up for their delay.
        uses_raw_poses: !settings.prediction,
        bodies: bodies.collect(),
        ..Setup::default()
    })
}

fn body_radius(settings: &Settings, body: usize) -> f64 {
    match body.checked_sub(settings.unit_count()) {
        None => settings.robot.radius,
        Some(obstacle) => settings.obstacle_radius(obstacle),
    }
}

/// Returns whether a body at `pose` is on the field and clear of walls and of those placed so far.
fn fits(
    settings: &Settings,
    placed: &[Option<Pose>],
    body: usize,
    pose: Pose,
    clearance: f64,
) -> bool {
    let needed_distance = body_radius(settings, body) + clearance;
    let centre = pose.position();
    let mut others = placed.iter().enumerate().filter_map(|(i, start)| Some((i, (*start)?)));
    Edge::all_clear(settings.size(), centre, needed_distance)
        && settings.is_clear_of_walls(centre, needed_distance)
        && others.all(|(i, other)| {
            centre.distance(other.position()) >= needed_distance + body_radius(settings, i)
        })
}

/// Returns each body's start from the settings, or `None` for a body that has none listed.
fn listed_starts(settings: &Settings) -> Result<Vec<Option<Pose>>, Invalid> {
    let units = settings.unit_count();
    let mut placed = vec![None; units + settings.obstacles.count as usize];
    let lists =
        [("units", 0, &settings.starts.units), ("obstacles", units, &settings.starts.obstacles)];
    for (name, first, poses) in lists {
        for (index, pose) in poses.iter().enumerate() {
            if !fits(settings, &placed, first + index, *pose, -OVERLAP_TOLERANCE) {
                return Err(Invalid::new(
                    format!("starts.{name}.{index}"),
                    format!(
                        "at ({}, {}) it overlaps the field's edge, a wall or another start",
                        pose.x, pose.y
                    ),
                    format!(
                        "give its centre in metres, and allow for its radius of {}",
                        body_radius(settings, first + index)
                    ),
                ));
            }
            placed[first + index] = Some(Pose { angle: wrap_angle(pose.angle), ..*pose });
        }
    }
    Ok(placed)
}

/// Picks random starts where `placed` has none. Returns `None` if this attempt finds no space for a
/// body.
fn random_starts(
    settings: &Settings,
    mut placed: Vec<Option<Pose>>,
    random: &mut Random,
) -> Option<Vec<Pose>> {
    let extent = settings.extent();
    let units = settings.unit_count();
    let per_team = settings.units_per_team as usize;
    let obstacles = placed.len() - units;
    if obstacles % 2 == 1 && settings.starts.obstacles.is_empty() {
        // The odd obstacle goes to the centre, where it is its own mirror image.
        let last = placed.len() - 1;
        let centre = Pose::at(extent / 2.0, 0.0);
        placed[last] = Some(centre).filter(|pose| fits(settings, &placed, last, *pose, 0.0));
    }
    for body in 0..placed.len() {
        if placed[body].is_some() {
            continue;
        }
        let StartRegion { low, high } = start_region(settings, body);
        let mut attempts = (0..POSE_ATTEMPTS).map(|_| {
            let fractions = Vec2::new(random.between(low.x, high.x), random.between(low.y, high.y));
            Pose::at(fractions * extent, random.between(-PI, PI))
        });
        let pose = attempts.find(|pose| fits(settings, &placed, body, *pose, CLEARANCE))?;
        placed[body] = Some(pose);
        // A unit is mirrored by one of the next team, and an obstacle by the next obstacle.
        let mirror_body = if body < units { body + per_team } else { body + 1 };
        let group_end = if body < units { units } else { placed.len() };
        if mirror_body < group_end {
            let mirrored = Pose::at(extent - pose.position(), wrap_angle(pose.angle + PI));
            fits(settings, &placed, mirror_body, mirrored, CLEARANCE).then_some(())?;
            placed[mirror_body] = Some(mirrored);
        }
    }
    // Of three teams, one has no mirror image. The starts are rotated among the teams at random, so
    // that each is as likely to get that one.
    if units / per_team == 3 && settings.starts.units.is_empty() {
        placed[..units].rotate_left(random.bits() as usize % 3 * per_team);
    }
    placed.into_iter().collect()
}

/// A rectangle in which a body may start. Its corners are fractions of the field's size.
struct StartRegion {
    low: Vec2,
    high: Vec2,
}

/// Returns the left end of the field for a unit, and the middle for an obstacle. With more than
/// two teams, each gets half of that end.
fn start_region(settings: &Settings, body: usize) -> StartRegion {
    if body >= settings.unit_count() {
        return StartRegion { low: Vec2::new(0.2, 0.1), high: Vec2::new(0.8, 0.9) };
    }
    let per_team = settings.units_per_team as usize;
    let teams = settings.unit_count() / per_team;
    let team = body / per_team;
    let (bottom, top) = match (teams, team) {
        (2, _) => (0.0, 1.0),
        (_, 0) => (0.0, 0.5),
        _ => (0.5, 1.0),
    };
    StartRegion { low: Vec2::new(0.0, bottom), high: Vec2::new(0.3, top) }
}
