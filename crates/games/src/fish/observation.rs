//! Encodes a team's view as one fish's observation for reinforcement learning: a vector of numbers,
//! or a picture with a shorter vector. `docs/reference/learning.md` lists their contents.
//!
//! A mission is one of the fish game's sets of rules, such as water polo. It publishes named values
//! of its own. A team's target is the area that it should bring balls to, and a bar is a moving
//! obstacle. A gear is one of 15 levels of speed or of turn, as on real robot fish.

use botfield_core::{
    Gears, ObservationEncoder, ObservationKind, Pose, Shape, Vec2, Wall, fast_direction,
};
use botfield_sim::swimmer_body;

use super::Fish;
use super::view::{FishView, Motion, Values, View};
use crate::observation_helpers::{ahead_and_left, picture_side, vector_writer};
use crate::rasteriser::{Sprite, SpriteCanvas};

/// Every observation begins with this many numbers about the fish itself, the clock and the score.
/// The mission's values follow them.
const STATE_LENGTH: usize = 9;
// A vector observation then adds the positions of the fish and both targets, and the other bodies.
const POSITIONS_LENGTH: usize = 6;
const NUMBERS_PER_BALL: usize = 5;
const NUMBERS_PER_BAR: usize = 4;
const NUMBERS_PER_FISH: usize = 6;

// Observations are clamped to ±1, so the score margin and a ball's worth in points are divided by
// these.
const SCORE_MARGIN_SCALE: f64 = 10.0;
const WORTH_SCALE: f64 = 3.0;

const BLACK: [u8; 3] = [0; 3];
const GREY: [u8; 3] = [128; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const CYAN: [u8; 3] = [0, 255, 255];
const MAGENTA: [u8; 3] = [255, 0, 255];
const ORANGE: [u8; 3] = [255, 128, 0];

/// Encodes the observations of one mission.
pub(super) struct FishEncoder {
    walls: Vec<Wall>,
    /// The highest speed of any gear, in metres a second.
    top_speed: f64,
    /// The highest rate of turn of any gear, in radians a second.
    top_turn_rate: f64,
    /// The `duration` setting, in seconds.
    duration: f64,
    vector_length: usize,
    /// The number of other fish that a vector observation describes.
    other_fish: usize,
    /// The picture's side in pixels, or 0 for a vector observation.
    picture_side: usize,
    sprites: Sprites,
}

struct Sprites {
    observer: Sprite,
    teammate: Sprite,
    opponent: Sprite,
    plain_ball: Sprite,
    /// This is for a ball that is worth more than one point.
    bonus_ball: Sprite,
    rectangular_wall: Sprite,
    round_wall: Sprite,
    moving_obstacle: Sprite,
    target: Sprite,
}

impl Sprites {
    fn new() -> Self {
        let rectangle = |colour| Sprite { dimensions: [1, 1], pixels: vec![Some(colour)] };
        Self {
            observer: Sprite::disc(GREEN, BLACK),
            teammate: Sprite::disc(BLUE, BLACK),
            opponent: Sprite::disc(RED, BLACK),
            plain_ball: Sprite::disc(ORANGE, ORANGE),
            bonus_ball: Sprite::disc(MAGENTA, MAGENTA),
            rectangular_wall: rectangle(BLACK),
            round_wall: Sprite::disc(BLACK, BLACK),
            moving_obstacle: rectangle(GREY),
            target: rectangle(CYAN),
        }
    }
}

/// Returns the largest magnitude in a gear table. It is never 0, so it is safe to divide by.
fn largest_magnitude(table: &[f64]) -> f64 {
    table.iter().fold(1e-9, |largest, value| value.abs().max(largest))
}

impl FishEncoder {
    pub fn new(game: &Fish, kind: ObservationKind) -> Self {
        let picture_side = picture_side(kind);
        let mut values = Values::default();
        game.write_values(&mut values);
        // Where teams take turns, only the fish in the pool count. The vector then has the same
        // length with one team as with two.
        let other_fish = game.fish.iter().filter(|fish| fish.side.is_some()).count() - 1;
        let bodies_length = POSITIONS_LENGTH
            + NUMBERS_PER_FISH * other_fish
            + NUMBERS_PER_BALL * game.layout.balls.len()
            + NUMBERS_PER_BAR * game.layout.moving.len();
        let state_length = STATE_LENGTH + values.entries.len();
        Self {
            walls: game.setup.walls.clone(),
            top_speed: largest_magnitude(&game.settings.gears.speed),
            top_turn_rate: largest_magnitude(&game.settings.gears.turn_rate),
            duration: game.settings.duration,
            vector_length: state_length + if picture_side > 0 { 0 } else { bodies_length },
            other_fish,
            picture_side,
            sprites: Sprites::new(),
        }
    }

    /// Draws the whole pool from above.
    fn draw_picture(&self, view: &View, observer: &FishView, pixels: &mut [u8]) {
        let sprites = &self.sprites;
        let mut canvas = SpriteCanvas::of_whole_field(
            Vec2::new(view.width, view.height),
            self.picture_side,
            pixels,
        );
        canvas.draw_sprite(
            &sprites.target,
            view.target.extent(),
            Pose::at(view.target.centre(), 0.0),
        );
        for Wall { pose, shape, .. } in &self.walls {
            match *shape {
                Shape::Circle { radius } => {
                    canvas.draw_sprite(&sprites.round_wall, Vec2::splat(2.0 * radius), *pose)
                }
                Shape::Rectangle { length, width } => {
                    canvas.draw_sprite(&sprites.rectangular_wall, Vec2::new(length, width), *pose)
                }
            }
        }
        for bar in &view.moving {
            canvas.draw_sprite(
                &sprites.moving_obstacle,
                Vec2::new(bar.length, bar.width),
                bar.motion.pose,
            );
        }
        for ball in &view.balls {
            let sprite = if ball.worth > 1 { &sprites.bonus_ball } else { &sprites.plain_ball };
            canvas.draw_sprite(sprite, Vec2::splat(2.0 * ball.radius), ball.motion.pose);
        }
        // A fish is an ellipse that reaches from its nose to the tip of its tail.
        let [to_nose, _] = swimmer_body::NOSE;
        let to_tail = swimmer_body::BOUNDING_RADIUS;
        let size = Vec2::new(to_nose + to_tail, 1.5 * swimmer_body::WIDTH);
        for FishView { motion, team, .. } in &view.fish {
            let sprite = if motion.id == observer.motion.id {
                &sprites.observer
            } else if *team == observer.team {
                &sprites.teammate
            } else {
                &sprites.opponent
            };
            let middle =
                motion.position() + fast_direction(motion.pose.angle) * (to_nose - to_tail) / 2.0;
            canvas.draw_sprite(sprite, size, Pose::at(middle, motion.pose.angle));
        }
    }
}

impl ObservationEncoder<Fish> for FishEncoder {
    /// Returns the vector's length and the picture's side, which is 0 without a picture.
    fn shape(&self) -> (usize, usize) {
        (self.vector_length, self.picture_side)
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let Some(observer) = view.fish.iter().find(|fish| fish.motion.id == id) else { return };
        let position = observer.motion.position();
        let heading = fast_direction(observer.motion.pose.angle);
        let pool_extent = Vec2::new(view.width, view.height);
        let in_observer_frame = |vector: Vec2| ahead_and_left(heading, vector);
        let offset_to = |point: Vec2| in_observer_frame((point - position) / pool_extent.length());
        let offset_and_velocity = |motion: &Motion| {
            [offset_to(motion.position()), in_observer_frame(motion.velocity() / self.top_speed)]
        };

        let mut append = vector_writer(numbers);
        append(&[
            heading.x,
            heading.y,
            observer.motion.velocity().dot(heading) / self.top_speed,
            observer.motion.spin / self.top_turn_rate,
        ]);
        append(&Gears::controls([observer.speed, observer.turn]));
        let score_margin = view.scores[view.team] - view.scores[1 - view.team];
        append(&[
            // This is 1 while the fish must sit out.
            f64::from(observer.waiting > 0.0),
            view.time_left / self.duration,
            score_margin as f64 / SCORE_MARGIN_SCALE,
        ]);
        // A mission's values have no known range, so the softsign function brings them within ±1.
        for (_, value) in &view.values.entries {
            append(&[value / (1.0 + value.abs())]);
        }
        if self.picture_side > 0 {
            return self.draw_picture(view, observer, picture);
        }

        append(&(position / pool_extent * 2.0 - 1.0).to_array());
        append(&offset_to(view.target.centre()));
        append(&offset_to(view.rivals_target.centre()));
        for ball in &view.balls {
            append(offset_and_velocity(&ball.motion).as_flattened());
            append(&[f64::from(ball.worth) / WORTH_SCALE]);
        }
        for bar in &view.moving {
            append(offset_and_velocity(&bar.motion).as_flattened());
        }
        let teammates = view.own_fish().filter(|fish| fish.motion.id != id);
        let opponents = view.fish.iter().filter(|fish| fish.team != observer.team);
        for other in teammates.chain(opponents).take(self.other_fish) {
            append(offset_and_velocity(&other.motion).as_flattened());
            append(&in_observer_frame(fast_direction(other.motion.pose.angle)));
        }
    }
}
