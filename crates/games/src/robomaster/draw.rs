//! Draws a RoboMaster match as a [`Scene`]: either the whole field, or what one robot sees.
//!
//! A unit is one robot, and its gauges are the rings that show its health and bullets. The
//! `Physical` layer holds what exists in a real arena, and the `Overlay` layer what a projector
//! adds. Unnamed factors are sizes in robot radii or opacities, which were chosen by eye.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{
    Colour, Figure, Layer, Pose, Scene, Shape, Size, TEAM_COLOURS, Vec2, Wall, clock_text,
    team_label,
};

use super::RoboMaster;
use super::roster::{RobotClass, UNITS, team_of};
use super::unit::LifeState;
use super::view::is_in_sight;
use crate::drawing::{DARK, LIGHT, add_scoreboard, disc, ring_gauge, text_figure};

const FLOOR_COLOUR: Colour = Colour::rgb(0x1b2230);
const WALL_COLOUR: Colour = Colour::rgb(0x8391ab);
const CENTRE_COLOUR: Colour = Colour::rgb(0x6ff0b4);
/// How long a shot's tracer takes to fade, in seconds.
const TRACER_SECONDS: f64 = 0.2;
/// The radius and line width of the ring that shows health or the time to respawn, in robot radii.
const HEALTH_RING: RingStyle = RingStyle { radius: 1.25, width: 0.16 };
/// The radius and line width of the ring that shows bullets, in robot radii.
const BULLET_RING: RingStyle = RingStyle { radius: 1.44, width: 0.05 };

struct RingStyle {
    radius: f64,
    width: f64,
}

/// Draws a rectangular part of the field into a scene.
struct Viewport<'a> {
    game: &'a RoboMaster,
    scene: &'a mut Scene,
    /// The position on the field of the scene's lower left corner.
    origin: Vec2,
}

/// Draws the spectators' view: the whole field, every robot and the scoreboard.
pub(super) fn draw_whole_field(game: &RoboMaster, poses: &[Pose], scene: &mut Scene) {
    scene.size = game.field.size;
    let mut viewport = Viewport { game, scene, origin: Vec2::ZERO };
    let every_robot = |_| true;
    viewport.draw(poses, every_robot, every_robot);
    (0..UNITS)
        .filter(|id| !game.units[*id].is_parked)
        .for_each(|id| viewport.draw_name(id, poses[id]));
    add_scoreboard(game, scene);
}

/// Returns the robot whose field of view a seat is shown: the first live one in `commanded`, or the
/// first if all are dead.
pub(super) fn observer_of(game: &RoboMaster, commanded: &[usize]) -> usize {
    *commanded.iter().find(|id| game.units[**id].is_alive()).unwrap_or(&commanded[0])
}

/// Draws the field of view of a seat's [observer](observer_of).
pub(super) fn draw_robot_view(
    game: &RoboMaster,
    commanded: &[usize],
    poses: &[Pose],
    scene: &mut Scene,
) {
    let observer = observer_of(game, commanded);
    let position = game.shown_pose(observer, poses[observer]).position();
    let vision = game.settings.robot_vision;
    scene.size = Size { width: 2.0 * vision, height: 2.0 * vision };
    // A dead robot sees only itself.
    let may_see = |id: usize| id == observer || game.units[observer].is_alive();
    let is_seen =
        |id: usize| may_see(id) && is_in_sight(position, poses[id].position(), game.sight_range());
    Viewport { game, scene, origin: position - vision }
        .draw(poses, is_seen, |id| commanded.contains(&id));
    let unit = &game.units[observer];
    let text = match unit.life {
        LifeState::Dead { until } => format!("Back in {}", clock_text(game.seconds_until(until))),
        _ => format!("Health {}   Bullets {}", unit.health, unit.bullets),
    };
    scene.label(Overlay, LIGHT, Vec2::new(vision, vision * 0.1), vision * 0.07, text);
}

impl Viewport<'_> {
    /// Draws the map, and the robots for which `is_seen` holds. Their shots and gauges are drawn
    /// only if `shows_status` holds too.
    fn draw(
        &mut self,
        poses: &[Pose],
        is_seen: impl Fn(usize) -> bool,
        shows_status: impl Fn(usize) -> bool,
    ) {
        let game = self.game;
        let field = &game.field;
        let extent = Vec2::new(field.size.width, field.size.height);
        self.fill(Physical, FLOOR_COLOUR, &Wall::boxed(extent / 2.0, extent));
        for (boxes, colour) in
            field.zones.iter().zip([CENTRE_COLOUR, TEAM_COLOURS[0], TEAM_COLOURS[1]])
        {
            // The zones are the centre, and red's and blue's areas for reloading.
            boxes.iter().for_each(|zone| self.fill(Overlay, colour.faded(0.22), zone));
        }
        for wall in &field.walls {
            // The boxes overlap slightly, because seams would otherwise show between them.
            let overlap = extent.max_element() * 0.001;
            let Shape::Rectangle { length, width } = wall.shape else { continue };
            let shape = Shape::Rectangle { length: length + overlap, width: width + overlap };
            self.fill(
                if wall.is_projected { Overlay } else { Physical },
                WALL_COLOUR,
                &Wall { shape, ..*wall },
            );
        }
        // A parked robot is a dead one whose body has been moved off the map.
        let shown = || (0..UNITS).filter(|id| !game.units[*id].is_parked && is_seen(*id));
        let origin = self.origin;
        let pose = |id: usize| Pose::at(poses[id].position() - origin, poses[id].angle);
        shown().for_each(|id| self.draw_robot(id, pose(id)));
        shown()
            .filter(|id| shows_status(*id))
            .for_each(|id| self.draw_shot(id, pose(id).position()));
        shown().filter(|id| shows_status(*id)).for_each(|id| self.draw_gauges(id, pose(id)));
    }

    /// Fills the part of an axis-aligned box that lies within the viewport.
    fn fill(&mut self, layer: Layer, colour: Colour, wall: &Wall) {
        let Shape::Rectangle { length, width } = wall.shape else { return };
        let centre = wall.pose.position() - self.origin;
        let half = Vec2::new(length, width) / 2.0;
        let extent = Vec2::new(self.scene.size.width, self.scene.size.height);
        // Rounding to a tenth of a millimetre halves the JSON of a map with many walls.
        let [low, high] = [centre - half, centre + half]
            .map(|corner| (corner.clamp(Vec2::ZERO, extent) * 1e4).round() / 1e4);
        if low.x < high.x && low.y < high.y {
            let points = vec![[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
            self.scene.add(layer, colour, Figure::Polygon { points });
        }
    }

    fn draw_robot(&mut self, id: usize, pose: Pose) {
        let shape = self.game.field.shape;
        let centre = pose.position();
        let robot_radius = shape.bounding_radius();
        let body_colour =
            if self.game.units[id].is_alive() { TEAM_COLOURS[team_of(id)] } else { WALL_COLOUR };
        self.scene.add(Physical, body_colour, Figure::solid(shape, pose));
        self.scene.add(
            Physical,
            DARK,
            Figure::line(centre, centre + pose.heading() * robot_radius * 0.85, robot_radius * 0.2),
        );
        self.scene.add(Physical, DARK, disc(centre, robot_radius * 0.45));
        let text = RobotClass::of(id).letter();
        self.scene.add(Physical, LIGHT, text_figure(centre, robot_radius * 0.62, text));
    }

    /// Draws the fading tracer of a robot's last shot. A miss passes beside its target.
    fn draw_shot(&mut self, id: usize, from: Vec2) {
        let Some(shot) = self.game.units[id].last_shot else { return };
        let opacity = 1.0
            - f64::from(self.game.tick - shot.tick - 1) * self.game.settings.tick / TRACER_SECONDS;
        if opacity <= 0.0 {
            return;
        }
        let robot_radius = self.game.field.nav_grid.robot_radius;
        let to_target = shot.target_position - self.origin - from;
        let extent = Vec2::new(self.scene.size.width, self.scene.size.height);
        let end = from
            + to_target
            + if shot.is_hit {
                Vec2::ZERO
            } else {
                to_target.normalize_or_zero().perp() * robot_radius * 1.3
            };
        // The tracer is clipped to the viewport, so as not to reveal where a hidden target is.
        let fractions = ((end.clamp(Vec2::ZERO, extent) - from) / (end - from)).to_array();
        let fraction = fractions.into_iter().fold(1.0, f64::min).max(0.0);
        let end = from.lerp(end, fraction);
        let width = robot_radius * if RobotClass::of(id) == RobotClass::Hero { 0.2 } else { 0.08 };
        let colour = TEAM_COLOURS[team_of(id)].faded(opacity * if shot.is_hit { 1.0 } else { 0.4 });
        self.scene.add(
            Overlay,
            colour,
            Figure::line(from + (end - from).clamp_length_max(robot_radius), end, width),
        );
        if shot.is_hit && fraction == 1.0 {
            self.scene.add(
                Overlay,
                LIGHT.faded(0.8 * opacity),
                Figure::ring(end, robot_radius * (1.9 - 0.5 * opacity), width),
            );
        }
    }

    /// Draws the rings that show a robot's health and bullets, or its time to respawn.
    fn draw_gauges(&mut self, id: usize, pose: Pose) {
        let game = self.game;
        let unit = &game.units[id];
        let robot_radius = game.field.nav_grid.robot_radius;
        let mut ring = |colour, style: RingStyle, fraction: f64| {
            self.scene.add(
                Overlay,
                colour,
                ring_gauge(
                    pose.position(),
                    robot_radius * style.radius,
                    fraction,
                    robot_radius * style.width,
                ),
            );
        };
        let colour = TEAM_COLOURS[team_of(id)];
        ring(colour.faded(0.3), HEALTH_RING, 1.0);
        ring(colour, HEALTH_RING, f64::from(unit.health) / f64::from(unit.class.health));
        if let LifeState::Dead { until } = unit.life {
            ring(
                WALL_COLOUR,
                HEALTH_RING,
                f64::from(until.saturating_sub(game.tick)) / f64::from(unit.class.respawn_ticks),
            );
        } else {
            ring(
                LIGHT.faded(0.6),
                BULLET_RING,
                f64::from(unit.bullets) / f64::from(unit.class.bullets.max(1)),
            );
        }
    }

    /// Writes a robot's team beside it. Real robots all look alike, so one that has wheels also gets
    /// the letter of its class: infantry, hero or sentry.
    fn draw_name(&mut self, id: usize, pose: Pose) {
        let robot_radius = self.game.field.nav_grid.robot_radius;
        let side = if pose.y + robot_radius * 2.2 > self.scene.size.height { -1.0 } else { 1.0 };
        let centre = pose.position() + Vec2::Y * robot_radius * 1.9 * side;
        let mut text = team_label(team_of(id));
        if self.game.settings.wheels.is_some() {
            text = format!("{text} · {}", RobotClass::of(id).letter());
        }
        self.scene.label(Overlay, TEAM_COLOURS[team_of(id)], centre, robot_radius * 0.52, text);
    }
}
