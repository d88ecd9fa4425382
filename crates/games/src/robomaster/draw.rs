//! RoboMaster as a scene.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{
    Colour, Figure, Game, Layer, Pose, Scene, Shape, Size, Vec2, Wall, clock_text,
};

use super::unit::Life;
use super::view::is_in_sight;
use super::{Kind, RoboMaster, UNITS, team_of};
use crate::drawing::{DARK, LIGHT, disc, gauge, scoreboard, writing};

/// A red and a blue from Okabe and Ito's palette, which the common kinds of colour blindness keep apart.
pub(super) const TEAMS: [Colour; 2] = [Colour::rgb(0xf26a3d), Colour::rgb(0x56b4e9)];
const FLOOR: Colour = Colour::rgb(0x1b2230);
const WALL: Colour = Colour::rgb(0x8391ab);
const CENTRE: Colour = Colour::rgb(0x6ff0b4);
/// Seconds for which a shot stays in sight.
const AFTERGLOW: f64 = 0.2;

/// A scene of a part of the field.
struct Frame<'a> {
    game: &'a RoboMaster,
    scene: &'a mut Scene,
    /// Where on the field its lower left corner is.
    origin: Vec2,
}

pub(super) fn whole_field(game: &RoboMaster, poses: &[Pose], scene: &mut Scene) {
    scene.size = game.field.size;
    let mut frame = Frame { game, scene, origin: Vec2::ZERO };
    frame.draw(poses, |_| true, |_| true);
    let [red, blue] = game.scores;
    scoreboard(format!("{red}   {}   {blue}", clock_text(game.seconds_left())), scene);
}

/// The square around the first of `own` that lives.
pub(super) fn one_view(game: &RoboMaster, own: &[usize], poses: &[Pose], scene: &mut Scene) {
    let eye = own.iter().find(|id| game.units[**id].is_alive()).unwrap_or(&own[0]);
    let (place, vision) =
        (game.shown_pose(*eye, poses[*eye]).position(), game.settings.robot_vision);
    scene.size = Size { width: 2.0 * vision, height: 2.0 * vision };
    let can_see = |id: usize| id == *eye || game.units[*eye].is_alive();
    let is_seen =
        |id: usize| can_see(id) && is_in_sight(place, poses[id].position(), game.sight_range());
    Frame { game, scene, origin: place - vision }.draw(poses, is_seen, |id| own.contains(&id));
    let unit = &game.units[*eye];
    let text = match unit.life {
        Life::Dead { until } => format!("Back in {}", clock_text(game.seconds_until(until))),
        _ => format!("Health {}   Bullets {}", unit.health, unit.bullets),
    };
    scene.label(Overlay, LIGHT, Vec2::new(vision, vision * 0.1), vision * 0.07, text);
}

impl Frame<'_> {
    fn draw(
        &mut self,
        poses: &[Pose],
        is_seen: impl Fn(usize) -> bool,
        is_known: impl Fn(usize) -> bool,
    ) {
        let (game, field) = (self.game, &self.game.field);
        let extent = Vec2::new(field.size.width, field.size.height);
        self.fill(Physical, FLOOR, &Wall::boxed(extent / 2.0, extent));
        for (boxes, colour) in field.zones.iter().zip([CENTRE, TEAMS[0], TEAMS[1]]) {
            boxes.iter().for_each(|zone| self.fill(Overlay, colour.faded(0.22), zone));
        }
        for wall in &field.walls {
            // A hair larger, or seams show between the boxes.
            let grown = extent.max_element() * 0.001;
            let Shape::Rectangle { length, width } = wall.shape else { continue };
            let shape = Shape::Rectangle { length: length + grown, width: width + grown };
            self.fill(
                if wall.is_projected { Overlay } else { Physical },
                WALL,
                &Wall { shape, ..*wall },
            );
        }
        let shown = || (0..UNITS).filter(|id| !game.units[*id].is_benched && is_seen(*id));
        let origin = self.origin;
        let pose = |id: usize| Pose::at(poses[id].position() - origin, poses[id].angle);
        shown().for_each(|id| self.draw_robot(id, pose(id)));
        shown().filter(|id| is_known(*id)).for_each(|id| self.draw_shot(id, pose(id).position()));
        shown().filter(|id| is_known(*id)).for_each(|id| self.draw_gauges(id, pose(id)));
    }

    /// As much of a box as lies in the frame.
    fn fill(&mut self, layer: Layer, colour: Colour, wall: &Wall) {
        let Shape::Rectangle { length, width } = wall.shape else { return };
        let (centre, half) = (wall.pose.position() - self.origin, Vec2::new(length, width) / 2.0);
        let extent = Vec2::new(self.scene.size.width, self.scene.size.height);
        // To a tenth of a millimetre, which halves the JSON of a map with many walls.
        let [low, high] = [centre - half, centre + half]
            .map(|corner| (corner.clamp(Vec2::ZERO, extent) * 1e4).round() / 1e4);
        if low.x < high.x && low.y < high.y {
            let points = vec![[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
            self.scene.add(layer, colour, Figure::Polygon { points });
        }
    }

    fn draw_robot(&mut self, id: usize, pose: Pose) {
        let (shape, centre) = (self.game.field.shape, pose.position());
        let (reach, paint) =
            (shape.reach(), if self.game.units[id].is_alive() { TEAMS[team_of(id)] } else { WALL });
        self.scene.add(Physical, paint, Figure::solid(shape, pose));
        self.scene.add(
            Physical,
            DARK,
            Figure::line(centre, centre + pose.heading() * reach * 0.85, reach * 0.2),
        );
        self.scene.add(Physical, DARK, disc(centre, reach * 0.45));
        let text = Kind::of(id).letter();
        self.scene.add(Physical, LIGHT, writing(centre, reach * 0.62, text));
    }

    fn draw_shot(&mut self, id: usize, from: Vec2) {
        let Some(shot) = self.game.units[id].last_shot else { return };
        let glow =
            1.0 - f64::from(self.game.tick - shot.tick - 1) * self.game.settings.tick / AFTERGLOW;
        if glow <= 0.0 {
            return;
        }
        let (reach, way) = (self.game.field.ways.reach, shot.at - self.origin - from);
        let extent = Vec2::new(self.scene.size.width, self.scene.size.height);
        let end = from
            + way
            + if shot.is_hit { Vec2::ZERO } else { way.normalize_or_zero().perp() * reach * 1.3 };
        // A target beyond the frame must not be given away.
        let shares = ((end.clamp(Vec2::ZERO, extent) - from) / (end - from)).to_array();
        let share = shares.into_iter().fold(1.0, f64::min).max(0.0);
        let (end, width) =
            (from.lerp(end, share), reach * if Kind::of(id) == Kind::Hero { 0.2 } else { 0.08 });
        let colour = TEAMS[team_of(id)].faded(glow * if shot.is_hit { 1.0 } else { 0.4 });
        self.scene.add(
            Overlay,
            colour,
            Figure::line(from + (end - from).clamp_length_max(reach), end, width),
        );
        if shot.is_hit && share == 1.0 {
            self.scene.add(
                Overlay,
                LIGHT.faded(0.8 * glow),
                Figure::ring(end, reach * (1.9 - 0.5 * glow), width),
            );
        }
    }

    fn draw_gauges(&mut self, id: usize, pose: Pose) {
        let (game, unit, reach) = (self.game, &self.game.units[id], self.game.field.ways.reach);
        let mut ring = |colour, scale: f64, share: f64, width: f64| {
            self.scene.add(
                Overlay,
                colour,
                gauge(pose.position(), reach * scale, share, reach * width),
            );
        };
        let colour = TEAMS[team_of(id)];
        ring(colour.faded(0.3), 1.25, 1.0, 0.16);
        ring(colour, 1.25, f64::from(unit.health) / f64::from(unit.class.health), 0.16);
        if let Life::Dead { until } = unit.life {
            ring(
                WALL,
                1.25,
                f64::from(until.saturating_sub(game.tick)) / f64::from(unit.class.rebirth),
                0.16,
            );
        } else {
            ring(
                LIGHT.faded(0.6),
                1.44,
                f64::from(unit.bullets) / f64::from(unit.class.bullets.max(1)),
                0.05,
            );
        }
        // On a floor the robots look alike.
        if game.settings.wheels.is_some() {
            let side = if pose.y + reach * 1.6 > self.scene.size.height { -1.0 } else { 1.0 };
            self.scene.label(
                Overlay,
                colour,
                pose.position() + Vec2::Y * reach * 1.3 * side,
                reach * 0.36,
                Kind::of(id).letter(),
            );
        }
    }
}
