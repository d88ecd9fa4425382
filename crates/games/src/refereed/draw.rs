//! Draws a game that has a referee: the field, zones, bodies, the referee's drawings and the score.
//!
//! The `Physical` layer holds what exists in a real arena, and the `Overlay` layer what a projector
//! adds. Unnamed factors are sizes in radii or opacities, which were chosen by eye.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{
    Colour, Drive, Edge, Figure, Pose, Scene, Shape, Vec2, team_colour, unit_caption,
};

use super::Refereed;
use super::ruling::{Anchor, Drawing, DrawnFigure, Zone, is_hidden_from};
use crate::drawing::{DARK, LIGHT, add_scoreboard, disc, ring_gauge};
use crate::floor_drawing::{RobotOutline, WALL, draw_floor, draw_obstacle};

const BALL: Colour = Colour::rgb(0xff6e19);
/// The colour of a zone that has neither a team nor a colour of its own.
const NEUTRAL: Colour = Colour::rgb(0xd7dde8);
// These are fractions of the field's longer side, so that they suit any field.
const STROKE: f64 = 0.004;
const LABEL_HEIGHT: f64 = 0.019;
const ANNOUNCEMENT_HEIGHT: f64 = 0.045;

/// One picture of a match.
pub(super) struct Picture<'a> {
    pub game: &'a Refereed,
    pub poses: &'a [Pose],
    /// The team that looks, or `None` for a spectator, who sees everything.
    pub viewer: Option<usize>,
}

impl Picture<'_> {
    pub fn draw(&self, scene: &mut Scene) {
        let Refereed { setup, state, markings, .. } = self.game;
        scene.size = setup.size;
        draw_floor(scene);
        let is_seen =
            |zone: &&Zone| self.viewer.is_none_or(|team| !is_hidden_from(zone.hidden, team));
        state.zones.iter().filter(is_seen).for_each(|zone| self.draw_zone(zone, scene));
        markings.iter().for_each(|drawing| self.draw_drawing(drawing, scene));
        for wall in &setup.walls {
            let layer = if wall.is_projected { Overlay } else { Physical };
            scene.add(layer, WALL, Figure::solid(wall.shape, wall.pose));
        }
        let seen = |bodies: usize| (0..bodies).filter(|body| self.sees(*body));
        let is_ball = |body: &usize| setup.bodies[*body].is_ball();
        let others = seen(setup.bodies.len()).filter(|body| !is_ball(body));
        others.for_each(|body| self.draw_body(body, scene));
        state.drawings.iter().for_each(|drawing| self.draw_drawing(drawing, scene));
        seen(state.robots.len()).for_each(|robot| self.draw_label(robot, scene));
        self.draw_score(scene);
        // A ball is small and everyone watches it, so no text may cover it.
        seen(setup.bodies.len()).filter(is_ball).for_each(|ball| self.draw_body(ball, scene));
    }

    fn sees(&self, body: usize) -> bool {
        self.viewer.is_none_or(|team| self.game.sees(team, body))
    }

    /// Returns this fraction of the field's longer side, in metres.
    fn scaled(&self, fraction: f64) -> f64 {
        let size = self.game.setup.size;
        fraction * size.width.max(size.height)
    }

    fn draw_zone(&self, zone: &Zone, scene: &mut Scene) {
        let colour = zone.colour.map(Colour::rgb).or(zone.team.map(team_colour)).unwrap_or(NEUTRAL);
        let shape = if zone.is_round {
            Shape::Circle { radius: zone.width / 2.0 }
        } else {
            Shape::Rectangle { length: zone.width, width: zone.height }
        };
        let centre = Vec2::new(zone.x, zone.y);
        scene.add(Overlay, colour.faded(0.14), Figure::solid(shape, Pose::at(centre, 0.0)));
        self.draw_outline(shape, centre, colour, scene);
    }

    fn draw_outline(&self, shape: Shape, centre: Vec2, colour: Colour, scene: &mut Scene) {
        let stroke = self.scaled(STROKE);
        if let Shape::Circle { radius } = shape {
            return scene.add(Overlay, colour, Figure::ring(centre, radius, stroke));
        }
        for ends in Figure::solid(shape, Pose::at(centre, 0.0)).points().windows(2) {
            scene.add(Overlay, colour, Figure::line(ends[0], ends[1], stroke));
        }
    }

    fn draw_body(&self, id: usize, scene: &mut Scene) {
        let body = &self.game.setup.bodies[id];
        let pose = self.poses[id];
        let radius = body.bounding_radius();
        match body.drive {
            Drive::Differential(wheels) => {
                let outline = RobotOutline {
                    radius,
                    wheelbase: wheels.wheelbase,
                    wheel_diameter: radius * 0.72,
                };
                let colour = team_colour(self.game.roster().robots[id]);
                outline.draw(pose, colour, scene);
                if self.game.limit_of(id) == 0.0 {
                    scene.add(Physical, DARK.faded(0.55), disc(pose.position(), radius));
                }
            }
            Drive::Rolling(_) => {
                scene.add(Physical, LIGHT, disc(pose.position(), radius));
                scene.add(Physical, BALL, disc(pose.position(), radius * 0.82));
            }
            _ => draw_obstacle(pose.position(), radius, scene),
        }
    }

    /// Marks a robot with its team's colour and name, since real robots all look alike.
    fn draw_label(&self, robot: usize, scene: &mut Scene) {
        let Refereed { seats, settings, setup, .. } = self.game;
        let team = self.game.roster().robots[robot];
        let colour =
            team_colour(team).faded(if self.game.limit_of(robot) > 0.0 { 1.0 } else { 0.45 });
        let centre = self.poses[robot].position();
        let radius = settings.robot.radius;
        scene.add(Overlay, colour, Figure::ring(centre, radius * 1.12, radius * 0.07));
        let height = self.scaled(LABEL_HEIGHT);
        let offset = radius * 1.4 + height;
        // A label that lay on another robot would seem to name that one.
        let is_free = |at: &Vec2| {
            let mut robots = (0..self.game.state.robots.len()).filter(|other| self.sees(*other));
            Edge::all_clear(setup.size, *at, height)
                && robots
                    .all(|other| self.poses[other].position().distance(*at) > radius + height / 2.0)
        };
        let places =
            [Vec2::Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X].map(|side| centre + side * offset);
        let place = places.into_iter().find(is_free).unwrap_or(centre);
        scene.label(Overlay, colour, place, height, unit_caption(seats, robot).unwrap_or_default());
    }

    /// Returns where an anchor is, or `None` if it is a body that the viewer can't see.
    pub fn locate(&self, anchor: Anchor) -> Option<Vec2> {
        match anchor {
            Anchor::Body(body) => self.sees(body).then(|| self.poses[body].position()),
            Anchor::Point(point) => Some(point.into()),
        }
    }

    fn draw_drawing(&self, drawing: &Drawing, scene: &mut Scene) {
        let is_for_another =
            self.viewer.zip(drawing.only_for).is_some_and(|(team, only)| team != only);
        let Some(at) = self.locate(drawing.at).filter(|_| !is_for_another) else { return };
        let colour = Colour::rgb(drawing.colour);
        let stroke = self.scaled(STROKE);
        let (shape, is_filled) = match drawing.figure {
            DrawnFigure::Circle { radius, is_filled } => (Shape::Circle { radius }, is_filled),
            DrawnFigure::Rectangle { width, height, is_filled } => {
                (Shape::Rectangle { length: width, width: height }, is_filled)
            }
            DrawnFigure::Line { to } => {
                let line = self.locate(to).map(|to| Figure::line(at, to, stroke));
                return line.into_iter().for_each(|line| scene.add(Overlay, colour, line));
            }
            DrawnFigure::Gauge { radius, fraction } => {
                return scene.add(Overlay, colour, ring_gauge(at, radius, fraction, stroke * 1.8));
            }
            DrawnFigure::Effect { .. } => return,
            DrawnFigure::Text { ref text } => {
                return scene.label(Overlay, colour, at, self.scaled(LABEL_HEIGHT), text.clone());
            }
        };
        if is_filled {
            scene.add(Overlay, colour.faded(0.6), Figure::solid(shape, Pose::at(at, 0.0)));
        } else {
            self.draw_outline(shape, at, colour, scene);
        }
    }

    /// Writes the scores, the clock and any announcement.
    fn draw_score(&self, scene: &mut Scene) {
        let Refereed { setup, state, .. } = self.game;
        add_scoreboard(self.game, scene);
        if !state.announcement.is_empty() {
            let letters = state.announcement.chars().count() as f64;
            let height = self.scaled(ANNOUNCEMENT_HEIGHT).min(1.3 * setup.size.width / letters);
            let centre = Vec2::new(setup.size.width / 2.0, setup.size.height * 0.78);
            scene.label(Overlay, LIGHT, centre, height, state.announcement.clone());
        }
    }
}
