//! A pool as a scene.

use botfield_core::Layer::{Overlay, Physical};
use botfield_core::{
    Colour, Drive, Figure, Game, Pose, Scene, Shape, Vec2, clock_text, team_letter, unit_label,
};

use super::layout::{Area, Format, is_benched};
use super::{Fish, portrait};
use crate::drawing::{DARK, LIGHT, disc, scoreboard, writing};

/// An orange and a pale yellow, which differ in brightness too, and both stand out from water.
pub(super) const TEAMS: [Colour; 2] = [Colour::rgb(0xf26a3d), Colour::rgb(0xf0e442)];
/// Of a marking, with its width.
pub(super) const LINE: (Colour, f64) = (Colour([0xd8, 0xf0, 0xff, 70]), 0.008);
pub(super) const SHADOW: (Colour, Vec2) =
    (Colour([0x03, 0x12, 0x22, 90]), Vec2::new(0.012, -0.016));
const WATER: Colour = Colour::rgb(0x0f3f5e);
const WALL: Colour = Colour::rgb(0x8391ab);
const BAR: Colour = Colour::rgb(0xc9d3e6);
/// A ball's shade and its colour: a plain one's, and those of one that is worth more.
const BALLS: [[u32; 2]; 2] = [[0xa9b8c6, 0xf4f7fa], [0xa34f86, 0xe58fc4]];

pub(super) fn outline(area: Area, colour: Colour, scene: &mut Scene) {
    let corners = Figure::solid(area.wall().shape, area.wall().pose).points();
    for pair in corners.windows(2) {
        scene.add(Physical, colour, Figure::line(pair[0], pair[1], LINE.1));
    }
}

pub(super) fn pool(game: &Fish, poses: &[Pose], scene: &mut Scene) {
    let Fish { layout, setup, athletes, periods, .. } = game;
    scene.size = layout.size;
    let water = Area::new(layout.centre(), 2.0 * layout.centre()).wall();
    scene.add(Physical, WATER, Figure::solid(water.shape, water.pose));
    for team in (0..game.seats.len()).filter(|team| periods.side_of(*team).is_some()) {
        let target = game.target_of(team);
        scene.add(
            Physical,
            TEAMS[team].faded(0.3),
            Figure::solid(target.wall().shape, target.wall().pose),
        );
        scene.add(
            Physical,
            TEAMS[team].faded(0.8),
            writing(target.centre(), 0.09, team_letter(team)),
        );
    }
    game.mission.draw(layout, scene);
    setup
        .walls
        .iter()
        .for_each(|wall| scene.add(Physical, WALL, Figure::solid(wall.shape, wall.pose)));
    for (id, (body, pose)) in setup.bodies.iter().zip(poses).enumerate().rev() {
        match (athletes.get(id), body.drive) {
            (Some(athlete), _) if athlete.side.is_some() && !is_benched(*pose) => {
                portrait::draw(*pose, athlete, TEAMS[game.team_of(id)], scene);
            }
            (Some(_), _) => {}
            (None, Drive::Afloat) => {
                ball(*pose, body.shape, layout.balls[id - athletes.len()].worth, scene)
            }
            (None, _) => scene.add(Physical, BAR, Figure::solid(body.shape, *pose)),
        }
    }
    for (id, athlete) in athletes.iter().enumerate().filter(|(id, _)| !is_benched(poses[*id])) {
        let name = unit_label(&game.seats, id).unwrap_or_default();
        let centre = poses[id].position();
        scene.add(Overlay, DARK, writing(centre, 0.03, name));
        if athlete.waiting > 0 {
            let text = format!("Foul: {:.0} s", game.seconds(athlete.waiting).ceil());
            let toward_the_middle = Vec2::Y * 0.1_f64.copysign(layout.centre().y - centre.y);
            scene.label(Overlay, LIGHT, centre + toward_the_middle, 0.05, text);
        }
    }
    let clock = clock_text(game.seconds_left());
    if let Some(name) = periods.name() {
        scene.add(Overlay, DARK, writing(layout.centre().with_y(-0.02), 0.036, name));
    }
    let text = match layout.format {
        Format::Turns if game.seats.len() == 1 => format!("{}   {clock}", game.score(0)),
        _ => format!("{}   {clock}   {}", game.score(0), game.score(1)),
    };
    scoreboard(text, scene);
}

fn ball(pose: Pose, shape: Shape, worth: u16, scene: &mut Scene) {
    let (centre, radius) = (pose.position(), shape.reach());
    let [shade, colour] = BALLS[usize::from(worth > 1)].map(Colour::rgb);
    let toward_the_light = Vec2::new(-0.6, 0.8) * radius;
    for (colour, centre, share) in [
        (SHADOW.0, centre + SHADOW.1, 1.0),
        (shade, centre, 1.0),
        (colour, centre + toward_the_light * 0.14, 0.84),
        (LIGHT, centre + toward_the_light * 0.5, 0.18),
    ] {
        scene.add(Physical, colour, disc(centre, radius * share));
    }
    if worth > 1 {
        scene.add(Physical, DARK, writing(centre, radius, worth.to_string()));
    }
}
