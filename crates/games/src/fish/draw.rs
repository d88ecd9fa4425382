//! Draws a match of the fish game for the viewer: the pool, its bodies, their labels and the
//! scoreboard.
//!
//! The mission is the set of rules being played, such as water polo. A team's target is the area
//! that it should bring balls to. A team has a side (an end of the pool) only while it plays.
//! During the other team's turn, its fish are parked far outside the pool.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{
    Drive, Figure, Pose, Scene, Shape, Vec2, Wall, team_colour, team_label, unit_caption,
};

use super::Fish;
use super::area::Area;
use super::draw_fish::draw_fish;
use super::layout::is_parked;
use super::palette::{BONUS_BALL, MOVING_OBSTACLE, PLAIN_BALL, SHADOW, SHADOW_OFFSET, WALL, WATER};
use crate::drawing::{DARK, LIGHT, add_scoreboard, disc, text_figure};

/// The height of the team's name on a target, in metres.
const TARGET_TEXT_HEIGHT: f64 = 0.04;
/// The height of a fish's name, in metres.
const NAME_TEXT_HEIGHT: f64 = 0.04;
/// How far a fish's name or a foul's countdown is from the fish, in metres.
const LABEL_DISTANCE: f64 = 0.16;
/// The height of a foul's countdown, in metres.
const FOUL_TEXT_HEIGHT: f64 = 0.05;
/// The height of a caption such as "First half", in metres.
const PERIOD_TEXT_HEIGHT: f64 = 0.036;

/// Draws the whole match, with its bodies at `poses`.
pub(super) fn draw_match(game: &Fish, poses: &[Pose], scene: &mut Scene) {
    scene.size = game.layout.size;
    draw_pool(game, scene);
    draw_bodies(game, poses, scene);
    draw_fish_labels(game, poses, scene);
    draw_period_and_score(game, scene);
}

/// Draws the water, the teams' targets, the mission's markings and the walls.
fn draw_pool(game: &Fish, scene: &mut Scene) {
    let solid = |wall: Wall| Figure::solid(wall.shape, wall.pose);
    let water = Area::new(game.layout.centre(), 2.0 * game.layout.centre());
    scene.add(Physical, WATER, solid(water.to_wall()));
    for team in (0..game.team_count()).filter(|team| game.periods.side_of(*team).is_some()) {
        let target = game.target_of(team);
        scene.add(Physical, team_colour(team).faded(0.3), solid(target.to_wall()));
    }
    game.mission.draw(&game.layout, scene);
    for wall in &game.setup.walls {
        scene.add(Physical, WALL, solid(*wall));
    }
    for team in (0..game.team_count()).filter(|team| game.periods.side_of(*team).is_some()) {
        let centre = game.target_of(team).centre();
        scene.label(Physical, team_colour(team), centre, TARGET_TEXT_HEIGHT, team_label(team));
    }
}

/// Draws the bodies in reverse order, which puts the fish on top.
fn draw_bodies(game: &Fish, poses: &[Pose], scene: &mut Scene) {
    for (id, (body, pose)) in game.setup.bodies.iter().zip(poses).enumerate().rev() {
        match (game.fish.get(id), body.drive) {
            (Some(fish), _) if fish.side.is_some() && !is_parked(*pose) => {
                draw_fish(*pose, fish, team_colour(game.team_of(id)), scene);
            }
            (Some(_), _) => {}
            // A body that floats freely is a ball.
            (None, Drive::Afloat) => {
                draw_ball(*pose, body.shape, game.layout.balls[id - game.fish.len()].worth, scene)
            }
            (None, _) => scene.add(Physical, MOVING_OBSTACLE, Figure::solid(body.shape, *pose)),
        }
    }
}

/// Draws each fish's name, and the time that is left of any penalty.
fn draw_fish_labels(game: &Fish, poses: &[Pose], scene: &mut Scene) {
    for (id, fish) in game.fish.iter().enumerate().filter(|(id, _)| !is_parked(poses[*id])) {
        let name = unit_caption(&game.seats, id).unwrap_or_default();
        let centre = poses[id].position();
        let toward_the_middle =
            Vec2::Y * LABEL_DISTANCE.copysign(game.layout.centre().y - centre.y);
        let colour = team_colour(game.team_of(id));
        scene.label(Overlay, colour, centre + toward_the_middle, NAME_TEXT_HEIGHT, name);
        if fish.penalty_ticks > 0 {
            let text = format!("Foul: {:.0} s", game.seconds(fish.penalty_ticks).ceil());
            scene.label(Overlay, LIGHT, centre + toward_the_middle * 1.4, FOUL_TEXT_HEIGHT, text);
        }
    }
}

fn draw_period_and_score(game: &Fish, scene: &mut Scene) {
    if let Some(caption) = game.periods.caption() {
        let on_the_bottom_wall = game.layout.centre().with_y(-0.02);
        scene.add(Overlay, DARK, text_figure(on_the_bottom_wall, PERIOD_TEXT_HEIGHT, caption));
    }
    add_scoreboard(game, scene);
}

/// Draws a ball as four stacked discs: its shadow, its shaded side, its lit side and a highlight.
/// `worth` is the points that it scores.
fn draw_ball(pose: Pose, shape: Shape, worth: u16, scene: &mut Scene) {
    let centre = pose.position();
    let radius = shape.bounding_radius();
    let colours = if worth > 1 { BONUS_BALL } else { PLAIN_BALL };
    let toward_the_light = Vec2::new(-0.6, 0.8) * radius;
    for (colour, centre, scale) in [
        (SHADOW, centre + SHADOW_OFFSET, 1.0),
        (colours.shaded, centre, 1.0),
        (colours.lit, centre + toward_the_light * 0.14, 0.84),
        (LIGHT, centre + toward_the_light * 0.5, 0.18),
    ] {
        scene.add(Physical, colour, disc(centre, radius * scale));
    }
    if worth > 1 {
        scene.add(Physical, DARK, text_figure(centre, radius, worth.to_string()));
    }
}
