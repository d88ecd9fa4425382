//! Draws a duel as a [`Scene`]: the field, robots, gauges, shots and pickups.
//!
//! A unit is one robot, and a pickup is a power-up on the floor. The `Physical` layer holds what
//! exists in a real arena, and the `Overlay` layer what a projector adds. Unnamed factors are sizes
//! in radii or opacities, which were chosen by eye.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{Colour, Figure, Pose, Scene, Vec2, team_colour, team_label};

use super::Duel;
use super::draw_standing::{draw_scoreboard, draw_zone};
use super::gun::Gun;
use super::pickups::{Pickup, PickupKind};
use super::shots::FlyingShot;
use super::unit::{GLOW_SECONDS, Unit};
use crate::drawing::{DARK, LIGHT, disc, ring_gauge};
use crate::floor_drawing::{RobotOutline, WALL, draw_floor, draw_obstacle};

const CHARGE: Colour = Colour::rgb(0xfff3b0);
const HEALING: Colour = Colour::rgb(0x6ff0b4);
const SHIELD: Colour = Colour::rgb(0xd9ccff);

// The radii of the rings around a robot, in robot radii.
const HEALTH_RING: f64 = 1.17;
const GUN_RING: f64 = 1.36;

/// The length of one unit of the icons' outlines below, in pickup radii.
const ICON_SCALE: f64 = 0.19;
const CROSS_ICON: &[[f64; 2]] = &[
    [1., 3.],
    [1., 1.],
    [3., 1.],
    [3., -1.],
    [1., -1.],
    [1., -3.],
    [-1., -3.],
    [-1., -1.],
    [-3., -1.],
    [-3., 1.],
    [-1., 1.],
    [-1., 3.],
];
const LIGHTNING_ICON: &[[f64; 2]] =
    &[[1.2, 3.6], [0.3, 0.7], [2.2, 0.7], [-1.2, -3.6], [-0.3, -0.7], [-2.2, -0.7]];
const SHIELD_ICON: &[[f64; 2]] =
    &[[0., 3.2], [2.6, 2.2], [2.2, -1.2], [0., -3.4], [-2.2, -1.2], [-2.6, 2.2]];

/// Draws the match with its bodies at `poses`. Flying shots are drawn where they will be in
/// `seconds_ahead`, to make up for a projector's delay.
pub(super) fn draw(duel: &Duel, poses: &[Pose], seconds_ahead: f64, scene: &mut Scene) {
    scene.size = duel.setup.size;
    draw_floor(scene);
    draw_zone(duel, scene);
    for wall in &duel.setup.walls {
        let layer = if wall.is_projected { Overlay } else { Physical };
        scene.add(layer, WALL, Figure::solid(wall.shape, wall.pose));
    }
    // The bodies after the units are the obstacles.
    for (body, pose) in duel.setup.bodies.iter().zip(poses).skip(duel.units.len()) {
        draw_obstacle(pose.position(), body.shape.bounding_radius(), scene);
    }
    duel.pickups.iter().for_each(|pickup| draw_pickup(duel, pickup, scene));
    let units = || duel.units.iter().zip(poses.iter().copied());
    units().for_each(|(unit, pose)| draw_robot(duel, unit, pose, scene));
    units().for_each(|(unit, pose)| draw_impact(duel, unit, pose, poses, scene));
    for mut shot in duel.visible_shots() {
        let distance = duel.settings.gun.shot_speed * seconds_ahead.max(0.0);
        duel.advance_shot(&mut shot, distance, poses.iter().copied());
        draw_flying_shot(duel, &shot, scene);
    }
    units().for_each(|(unit, pose)| draw_gauges(duel, unit, pose, scene));
    draw_scoreboard(duel, scene);
}

fn draw_robot(duel: &Duel, unit: &Unit, pose: Pose, scene: &mut Scene) {
    let robot = duel.settings.robot;
    let colour = if unit.is_alive() { team_colour(unit.team) } else { WALL };
    let outline = RobotOutline {
        radius: robot.radius,
        wheelbase: robot.wheelbase,
        wheel_diameter: robot.wheel_diameter,
    };
    outline.draw(pose, colour, scene);
}

/// Returns the brightness of an event that happened at `tick`. It fades from 1 to 0, and is then
/// `None`.
fn glow_since(duel: &Duel, tick: u32) -> Option<f64> {
    let age = f64::from(duel.tick - tick) * duel.settings.tick;
    (age < GLOW_SECONDS).then_some(1.0 - age / GLOW_SECONDS)
}

/// Draws the fading flash of a unit's latest shot, and its beam if the gun fires beams.
fn draw_impact(duel: &Duel, unit: &Unit, pose: Pose, poses: &[Pose], scene: &mut Scene) {
    let Some(impact) = unit.last_impact else { return };
    let Some(glow) = glow_since(duel, impact.tick) else { return };
    let radius = duel.settings.robot.radius;
    // If the shot hit a body, `impact.end` is relative to that body, so the flash moves with it.
    let end = impact.end + impact.target.map_or(Vec2::ZERO, |body| poses[body].position());
    let muzzle = pose.position() + (end - pose.position()).clamp_length_max(radius);
    let colour = team_colour(unit.team);
    let width = radius * (0.05 + 0.08 * impact.power);
    if duel.has_beams() {
        scene.add(Overlay, colour.faded(0.3 * glow), Figure::line(muzzle, end, width * 3.5));
        scene.add(Overlay, colour.faded(glow), Figure::line(muzzle, end, width * 1.6));
        scene.add(Overlay, LIGHT.faded(glow), Figure::line(muzzle, end, width * 0.6));
    }
    let burst = disc(end, width * (4.0 - 2.0 * glow));
    scene.add(Overlay, LIGHT.faded(0.8 * glow), burst);
}

/// Draws a unit's health, shield, charge, hit flash, aim and label.
fn draw_gauges(duel: &Duel, unit: &Unit, pose: Pose, scene: &mut Scene) {
    let robot = duel.settings.robot;
    let colour = team_colour(unit.team);
    let centre = pose.position();
    let radius = robot.radius;
    // This gap keeps projected gauges out of the robot's shadow.
    let gap = robot.gauge_gap;
    // A ring's `scale` and `width` are in robot radii, and `fraction` is the part that is drawn.
    let mut ring = |colour, scale: f64, fraction: f64, width: f64| {
        scene.add(
            Overlay,
            colour,
            ring_gauge(centre, radius * scale + gap, fraction, radius * width),
        );
    };
    ring(DARK.faded(0.55), HEALTH_RING, 1.0, 0.2);
    ring(colour, HEALTH_RING, f64::from(unit.health) / f64::from(robot.health), 0.14);
    let tick_ratio = |ticks: u32, total: u32| f64::from(ticks) / f64::from(total);
    if unit.is_alive() && unit.shield_until > duel.tick {
        ring(SHIELD.faded(0.25), 1.56, 1.0, 0.2);
        ring(SHIELD, 1.6, 1.0, 0.05);
    }
    match unit.gun {
        Gun::Charging { ticks } => {
            ring(CHARGE, GUN_RING, tick_ratio(ticks, duel.gun_timing.full_charge), 0.1)
        }
        Gun::Reloading { ticks_left } => {
            ring(LIGHT.faded(0.3), GUN_RING, tick_ratio(ticks_left, duel.gun_timing.reload), 0.04);
        }
        Gun::Idle => {}
    }
    if let Some(glow) = unit.last_hit_tick.and_then(|tick| glow_since(duel, tick)) {
        scene.add(Overlay, LIGHT.faded(0.6 * glow), disc(centre, radius));
        // A projector must leave the robot itself dark, so the hit also spreads over the floor.
        scene.add(
            Overlay,
            LIGHT.faded(glow),
            Figure::ring(centre, gap + radius * (2.4 - glow), radius * 0.12),
        );
    }
    if unit.is_alive() {
        let along = |scale: f64| pose.position() + pose.heading() * (radius * scale + gap);
        scene.add(Overlay, colour, Figure::line(along(1.2), along(1.6), radius * 0.09));
    }
    // The label goes above the robot, unless that would be off the field.
    let side = if pose.y + gap + radius * 2.3 > scene.size.height { -1.0 } else { 1.0 };
    let position = pose.position() + Vec2::Y * (gap + radius * 2.0) * side;
    let fast_reload_mark = if unit.fast_reload_until > duel.tick { " »" } else { "" };
    let is_drained = unit.is_alive() && duel.zone.holder.is_some_and(|team| team != unit.team);
    let drain_mark = if is_drained { " ↓" } else { "" };
    scene.label(
        Overlay,
        colour,
        position,
        radius * 0.42,
        format!("{} · {}{drain_mark}{fast_reload_mark}", team_label(unit.team), unit.health),
    );
}

fn draw_flying_shot(duel: &Duel, shot: &FlyingShot, scene: &mut Scene) {
    let colour = team_colour(duel.units[shot.shooter].team);
    let radius = duel.settings.robot.radius;
    let width = radius * (0.12 + 0.14 * shot.power);
    let mut streak = |length_in_radii: f64, width: f64, colour: Colour| {
        let length = (radius * length_in_radii).min(shot.distance_flown);
        let tail = shot.position - shot.direction * length;
        scene.add(Overlay, colour, Figure::line(tail, shot.position, width));
    };
    streak(1.8, width * 1.5, colour.faded(0.25));
    streak(0.9, width * 1.3, colour);
    streak(0.3, width * 0.7, LIGHT);
}

/// Draws a pickup. Each kind has its own icon, so that no one has to tell them apart by colour.
fn draw_pickup(duel: &Duel, pickup: &Pickup, scene: &mut Scene) {
    let centre = pickup.position;
    let radius = duel.settings.pickups.radius;
    let (colour, icon) = match pickup.kind {
        PickupKind::Health => (HEALING, CROSS_ICON),
        PickupKind::Reload => (CHARGE, LIGHTNING_ICON),
        PickupKind::Shield => (SHIELD, SHIELD_ICON),
    };
    let lifetime_left = duel.seconds_until(pickup.expiry_tick) / duel.settings.pickups.lifetime;
    scene.add(Overlay, colour.faded(0.18), disc(centre, radius));
    scene.add(Overlay, colour, ring_gauge(centre, radius, lifetime_left, radius * 0.14));
    let points =
        icon.iter().map(|point| (centre + Vec2::from(*point) * radius * ICON_SCALE).to_array());
    scene.add(Overlay, colour, Figure::Polygon { points: points.collect() });
}
