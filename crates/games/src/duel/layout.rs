//! Where everything starts: as listed, or drawn so that no team has the better place.

use std::f64::consts::PI;

use botfield_core::{Body, Drive, Edge, Invalid, Pose, Random, Setup, Shape, Vec2, wrap_angle};

use super::Settings;

const ATTEMPTS: usize = 2000;
/// Metres left free around a drawn place, so that a robot can turn and be put down by hand.
const ELBOW_ROOM: f64 = 0.02;

/// Units come first, team by team, then obstacles.
pub(super) fn lay_out(settings: &Settings, seed: u64) -> Result<Setup, Invalid> {
    let listed = listed_places(settings)?;
    let mut random = Random::new(seed, "layout");
    let places = (0..ATTEMPTS).find_map(|_| draw_places(settings, listed.clone(), &mut random));
    let places = places.ok_or_else(|| {
        let fix = "use fewer or smaller ones, a larger field, or list their places under `starts`";
        Invalid::new("", "the robots and obstacles don't fit on the field", fix)
    })?;
    let bodies = places.into_iter().enumerate().map(|(index, start)| {
        let shape = Shape::Circle { radius: radius(settings, index) };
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
    let (size, open_edges) = (settings.size(), settings.field.open_edges.clone());
    Ok(Setup {
        seed,
        tick: settings.tick,
        size,
        walls: size.walls(&open_edges),
        open_edges,
        speed_cap: settings.robot.speed_cap,
        bump_speed: settings.robot.bump_speed,
        uses_raw_poses: !settings.prediction,
        pool: None,
        bodies: bodies.collect(),
    })
}

fn radius(settings: &Settings, body: usize) -> f64 {
    match body.checked_sub(settings.unit_count()) {
        None => settings.robot.radius,
        Some(obstacle) => settings.obstacle_radius(obstacle),
    }
}

/// Whether a body at `pose` is on the field and clear of those placed so far.
fn fits(settings: &Settings, places: &[Option<Pose>], body: usize, pose: Pose, room: f64) -> bool {
    let (needed, centre) = (radius(settings, body) + room, pose.position());
    let mut others = places.iter().enumerate().filter_map(|(i, place)| Some((i, (*place)?)));
    Edge::all_clear(settings.size(), centre, needed)
        && others
            .all(|(i, other)| centre.distance(other.position()) >= needed + radius(settings, i))
}

fn listed_places(settings: &Settings) -> Result<Vec<Option<Pose>>, Invalid> {
    let units = settings.unit_count();
    let mut places = vec![None; units + settings.obstacles.count as usize];
    let lists =
        [("units", 0, &settings.starts.units), ("obstacles", units, &settings.starts.obstacles)];
    for (name, first, poses) in lists {
        for (index, pose) in poses.iter().enumerate() {
            if !fits(settings, &places, first + index, *pose, -1e-9) {
                return Err(Invalid::new(
                    format!("starts.{name}.{index}"),
                    format!(
                        "at ({}, {}) it overlaps the field's edge or another start",
                        pose.x, pose.y
                    ),
                    format!(
                        "give its centre in metres, and allow for its radius of {}",
                        radius(settings, first + index)
                    ),
                ));
            }
            places[first + index] = Some(Pose { angle: wrap_angle(pose.angle), ..*pose });
        }
    }
    Ok(places)
}

fn draw_places(
    settings: &Settings,
    mut places: Vec<Option<Pose>>,
    random: &mut Random,
) -> Option<Vec<Pose>> {
    let extent = Vec2::new(settings.field.width, settings.field.height);
    let (units, per_team) = (settings.unit_count(), settings.units_per_team as usize);
    let obstacles = places.len() - units;
    if obstacles % 2 == 1 && settings.starts.obstacles.is_empty() {
        let (last, centre) = (places.len() - 1, Pose::at(extent / 2.0, 0.0));
        places[last] = Some(centre).filter(|pose| fits(settings, &places, last, *pose, 0.0));
    }
    for body in 0..places.len() {
        if places[body].is_some() {
            continue;
        }
        // The region for this body, in parts of the field, and the body that mirrors it.
        let (low, high, twin, end) = if body < units {
            let (bottom, top) = match (units / per_team, body / per_team) {
                (2, _) => (0.0, 1.0),
                (_, 0) => (0.0, 0.5),
                _ => (0.5, 1.0),
            };
            (Vec2::new(0.0, bottom), Vec2::new(0.3, top), body + per_team, units)
        } else {
            (Vec2::new(0.2, 0.1), Vec2::new(0.8, 0.9), body + 1, places.len())
        };
        let mut attempts = (0..50).map(|_| {
            let share = Vec2::new(random.between(low.x, high.x), random.between(low.y, high.y));
            Pose::at(share * extent, random.between(-PI, PI))
        });
        let pose = attempts.find(|pose| fits(settings, &places, body, *pose, ELBOW_ROOM))?;
        places[body] = Some(pose);
        if twin < end {
            let mirrored = Pose::at(extent - pose.position(), wrap_angle(pose.angle + PI));
            fits(settings, &places, twin, mirrored, ELBOW_ROOM).then_some(())?;
            places[twin] = Some(mirrored);
        }
    }
    // Three teams can't be placed alike, so each gets the lone end equally often.
    if units / per_team == 3 && settings.starts.units.is_empty() {
        places[..units].rotate_left(random.bits() as usize % 3 * per_team);
    }
    places.into_iter().collect()
}
