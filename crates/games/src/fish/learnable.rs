//! The fish missions as numbers. `docs/reference/learning.md` lists them.

use botfield_core::{
    Game, Gears, Learnable, ObservationEncoder, ObservationKind, Pose, Sensed, Shape, Vec2, Wall,
    quick_direction,
};
use botfield_sim::swimmer_body;

use super::layout::is_benched;
use super::{Action, Fish, FishView, Motion, UnitAction, Values, View};
use crate::observing::{agent_name, ahead_and_left, filler, picture_side};
use crate::stamp::{Sprite, Window};

/// The numbers that go with a picture, before the mission's values.
const OWN: usize = 9;
/// The fish itself, a teammate and a rival, which have a black head.
const FISH: [[u8; 3]; 3] = [[0, 255, 0], [0, 0, 255], [255, 0, 0]];
const BALLS: [[u8; 3]; 2] = [[255, 128, 0], [255, 0, 255]];
/// Walls, moving obstacles and the team's target.
const BOXES: [[u8; 3]; 3] = [[0; 3], [128; 3], [0, 255, 255]];

struct Eyes {
    walls: Vec<Wall>,
    /// The top speed and the top rate of turn.
    tops: [f64; 2],
    duration: f64,
    /// Of a vector or with a picture, and of the other fish in a vector.
    numbers: usize,
    others: usize,
    side: usize,
    fish: [Sprite; 3],
    balls: [Sprite; 2],
    boxes: [Sprite; 3],
    post: Sprite,
}

impl Learnable for Fish {
    const ACTIONS: usize = 2;
    const REWARDS: &'static [(&'static str, f64)] =
        &[("score", 1.0), ("conceded", -1.0), ("progress", 1.0), ("approach", 0.3)];

    fn agent_name(&self, unit: usize) -> String {
        agent_name(unit, self.layout.fish.len())
    }

    fn senses(&self, sight: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        let side = picture_side(sight);
        let (mut values, gears) = (Values::default(), &self.settings.gears);
        self.write_values(&mut values);
        // A team that plays in turn observes the same whether or not another follows it.
        let others = self.athletes.iter().filter(|athlete| athlete.side.is_some()).count() - 1;
        let vector = 6 + 6 * others + 5 * self.layout.balls.len() + 4 * self.layout.moving.len();
        Box::new(Eyes {
            walls: self.setup.walls.clone(),
            tops: [&gears.speed, &gears.turn_rate]
                .map(|table| table.iter().fold(1e-9, |top, value| value.abs().max(top))),
            duration: self.settings.duration,
            numbers: OWN + values.0.len() + if side > 0 { 0 } else { vector },
            others,
            side,
            fish: FISH.map(|colour| Sprite::disc(colour, [0; 3])),
            balls: BALLS.map(|colour| Sprite::disc(colour, colour)),
            boxes: BOXES.map(|colour| Sprite { counts: [1, 1], pixels: vec![Some(colour)] }),
            post: Sprite::disc(BOXES[0], BOXES[0]),
        })
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    /// The speed runs from a stop at -1 to the top gear at 1, and a positive turn is to the left.
    fn command(unit: usize, values: &[f32], action: &mut Action) {
        let [speed, turn] = [values[0], values[1]].map(f64::from);
        let controls = [(speed + 1.0) / 2.0, if turn.is_nan() { 0.0 } else { turn }];
        action.units.push(UnitAction::new(unit, Gears::of(controls)));
    }

    fn tally(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let (team, place) = (self.team_of(id), |body: usize| sensed.bodies[body].pose.position());
        let balls = (0..self.layout.balls.len()).map(|ball| place(self.athletes.len() + ball));
        match term {
            0 => self.score(team) as f64,
            1 => self.score(1 - team) as f64,
            _ if self.athletes[id].side.is_none() || is_benched(sensed.bodies[id].pose) => 0.0,
            2 => -balls.map(|ball| ball.distance(self.target_of(team).centre())).sum::<f64>(),
            _ => -balls.map(|ball| ball.distance(place(id))).fold(f64::INFINITY, f64::min),
        }
    }
}

impl ObservationEncoder<Fish> for Eyes {
    fn shape(&self) -> (usize, usize) {
        (self.numbers, self.side)
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let Some(me) = view.fish.iter().find(|fish| fish.motion.id == id) else { return };
        let (place, heading) = (me.motion.position(), quick_direction(me.motion.pose.angle));
        let extent = Vec2::new(view.width, view.height);
        let turned = |vector: Vec2| ahead_and_left(heading, vector);
        let toward = |point: Vec2| turned((point - place) / extent.length());
        let moving =
            |motion: &Motion| [toward(motion.position()), turned(motion.velocity() / self.tops[0])];
        let mut put = filler(numbers);
        put(&[
            heading.x,
            heading.y,
            me.motion.velocity().dot(heading) / self.tops[0],
            me.motion.spin / self.tops[1],
        ]);
        put(&Gears::controls([me.speed, me.turn]));
        let lead = view.scores[view.team] - view.scores[1 - view.team];
        put(&[f64::from(me.waiting > 0.0), view.time_left / self.duration, lead as f64 / 10.0]);
        view.values.0.iter().for_each(|(_, value)| put(&[value / (1.0 + value.abs())]));
        if self.side > 0 {
            return self.photograph(view, me, picture);
        }
        let on_the_map = (place / extent * 2.0 - 1.0).to_array();
        put([on_the_map, toward(view.target.centre()), toward(view.rivals_target.centre())]
            .as_flattened());
        view.balls.iter().for_each(|ball| {
            put(moving(&ball.motion).as_flattened());
            put(&[f64::from(ball.worth) / 3.0]);
        });
        view.moving.iter().for_each(|bar| put(moving(&bar.motion).as_flattened()));
        let rivals = view.fish.iter().filter(|fish| fish.team != me.team);
        for other in view.own().filter(|fish| fish.motion.id != id).chain(rivals).take(self.others)
        {
            put(moving(&other.motion).as_flattened());
            put(&turned(quick_direction(other.motion.pose.angle)));
        }
    }
}

impl Eyes {
    fn photograph(&self, view: &View, me: &FishView, pixels: &mut [u8]) {
        let mut window = Window::around(Vec2::new(view.width, view.height), self.side, pixels);
        window.stamp(&self.boxes[2], view.target.extent(), Pose::at(view.target.centre(), 0.0));
        for Wall { pose, shape, .. } in &self.walls {
            match *shape {
                Shape::Circle { radius } => {
                    window.stamp(&self.post, Vec2::splat(2.0 * radius), *pose)
                }
                Shape::Rectangle { length, width } => {
                    window.stamp(&self.boxes[0], Vec2::new(length, width), *pose)
                }
            }
        }
        for bar in &view.moving {
            window.stamp(&self.boxes[1], Vec2::new(bar.length, bar.width), bar.motion.pose);
        }
        for ball in &view.balls {
            window.stamp(
                &self.balls[usize::from(ball.worth > 1)],
                Vec2::splat(2.0 * ball.radius),
                ball.motion.pose,
            );
        }
        let (nose, tail) = (swimmer_body::NOSE[0], swimmer_body::REACH);
        for FishView { motion, team, .. } in &view.fish {
            let kinship = usize::from(motion.id != me.motion.id) + usize::from(*team != me.team);
            let middle =
                motion.position() + quick_direction(motion.pose.angle) * (nose - tail) / 2.0;
            let size = Vec2::new(nose + tail, 1.5 * swimmer_body::WIDTH);
            window.stamp(&self.fish[kinship], size, Pose::at(middle, motion.pose.angle));
        }
    }
}
