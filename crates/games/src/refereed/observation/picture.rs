//! Draws the general view as the picture that a learning unit (robot) observes.

use botfield_core::{Pose, Shape, Vec2};

use super::{from_own_side, ownership};
use crate::duel::BodyView;
use crate::rasteriser::{Sprite, SpriteCanvas};
use crate::refereed::{RobotView, View, ZoneView};

/// The colours of the observing unit, a teammate and a rival in a picture.
const ROBOT_COLOURS: [[u8; 3]; 3] = [[0, 255, 0], [0, 0, 255], [255, 0, 0]];
/// The colours of a zone of the unit's team, of a rival, and of no team. The deeper ones that
/// follow are for a zone that lies on a larger one.
const ZONE_COLOURS: [[u8; 3]; 6] = [
    [160, 255, 255],
    [255, 160, 255],
    [255, 255, 160],
    [0, 255, 255],
    [255, 0, 255],
    [255, 255, 0],
];
const BALL_COLOUR: [u8; 3] = [255, 128, 0];
const OBSTACLE_COLOUR: [u8; 3] = [128; 3];
/// The colour of a wall, and of a robot's front.
const BLACK: [u8; 3] = [0; 3];

/// All that a picture is made of.
pub(super) struct Sprites {
    robots: [Sprite; 3],
    round_zones: [Sprite; ZONE_COLOURS.len()],
    boxed_zones: [Sprite; ZONE_COLOURS.len()],
    ball: Sprite,
    obstacle: Sprite,
    wall: Sprite,
}

impl Sprites {
    pub fn new() -> Self {
        let disc = |colour| Sprite::disc(colour, colour);
        let rectangle = |colour| Sprite { dimensions: [1, 1], pixels: vec![Some(colour)] };
        Self {
            robots: ROBOT_COLOURS.map(|colour| Sprite::disc(colour, BLACK)),
            round_zones: ZONE_COLOURS.map(disc),
            boxed_zones: ZONE_COLOURS.map(rectangle),
            ball: disc(BALL_COLOUR),
            obstacle: disc(OBSTACLE_COLOUR),
            wall: rectangle(BLACK),
        }
    }

    /// Draws the whole field, with robots and zones coloured by their relation to unit `id`.
    pub fn draw(&self, view: &View, id: usize, side: usize, pixels: &mut [u8]) {
        let extent = Vec2::new(view.size.width, view.size.height);
        let mut canvas = SpriteCanvas::of_whole_field(extent, side, pixels);
        // Nothing is drawn smaller than a pixel, so that a ball shows in a small picture too.
        let pixel = Vec2::splat(canvas.metres_per_pixel);
        let mut draw = |sprite: &Sprite, size: Vec2, pose: Pose| {
            canvas.draw_sprite(sprite, size.max(pixel), from_own_side(view, pose));
        };
        let Self { robots, round_zones, boxed_zones, ball, obstacle, wall } = self;
        let mut zones = Vec::from_iter(&view.zones);
        // A small zone shows on top of a large one.
        zones.sort_by(|a, b| (b.width * b.height).total_cmp(&(a.width * a.height)));
        for (index, zone) in zones.iter().enumerate() {
            let lies_on = |larger: &&ZoneView| {
                (zone.x - larger.x).abs() < larger.width / 2.0
                    && (zone.y - larger.y).abs() < larger.height / 2.0
            };
            let shade = if zones[..index].iter().any(lies_on) { ZONE_COLOURS.len() / 2 } else { 0 };
            let sprites = if zone.is_round { round_zones } else { boxed_zones };
            let sprite = &sprites[shade + ownership(view, zone)];
            draw(sprite, Vec2::new(zone.width, zone.height), Pose::new(zone.x, zone.y, 0.0));
        }
        for solid in &view.walls {
            if let Shape::Rectangle { length, width } = solid.shape {
                draw(wall, Vec2::new(length, width), solid.pose);
            }
        }
        let mut draw_body = |sprite, body: &BodyView| {
            draw(sprite, Vec2::splat(2.0 * body.radius), body.pose);
        };
        view.obstacles.iter().for_each(|body| draw_body(obstacle, body));
        for RobotView { body, team, .. } in &view.robots {
            draw_body(&robots[usize::from(body.id != id) + usize::from(*team != view.team)], body);
        }
        view.balls.iter().for_each(|body| draw_body(ball, body));
    }
}
