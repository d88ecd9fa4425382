//! The duel as numbers. `docs/reference/learning.md` lists them.

use botfield_core::{Game, Learnable, ObservationEncoder, ObservationKind, Pose, Sensed, Vec2};

use super::{Action, Duel, Settings, UnitAction, UnitView, View};
use crate::observing::{agent_name, ahead_and_left, filler, picture_side};
use crate::stamp::{Sprite, Window};

/// The numbers that go with a picture.
const OWN: usize = 10;
/// The nearest shots and pickups that a vector tells of.
const ITEMS: usize = 2;
/// The robot itself, a teammate and an enemy, which have a black front, and then the plain discs.
const COLOURS: [[u8; 3]; 8] = [
    [0, 255, 0],
    [0, 0, 255],
    [255, 0, 0],
    [128; 3],
    [255, 128, 0],
    [0, 255, 255],
    [255, 255, 0],
    [255, 0, 255],
];
const GREY: usize = 3;
const SHOT: usize = 4;
const PICKUPS: usize = 5;

struct Eyes {
    rules: Settings,
    bodies: (usize, usize),
    side: usize,
    sprites: [Sprite; COLOURS.len()],
}

impl Learnable for Duel {
    const ACTIONS: usize = 3;
    const REWARDS: &'static [(&'static str, f64)] =
        &[("score", 0.02), ("damage", 1.0), ("aim", 0.3)];

    fn agent_name(&self, unit: usize) -> String {
        agent_name(unit, self.seats[0].units.len())
    }

    fn senses(&self, sight: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        let units = self.seats.len() * self.seats[0].units.len();
        let side = picture_side(sight);
        Box::new(Eyes {
            sprites: std::array::from_fn(|index| {
                Sprite::disc(COLOURS[index], if index < GREY { [0; 3] } else { COLOURS[index] })
            }),
            rules: self.settings.clone(),
            bodies: (units, self.setup.bodies.len() - units),
            side,
        })
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    /// The third number is a trigger: held it charges, and let go it fires.
    fn command(unit: usize, values: &[f32], action: &mut Action) {
        let (motors, is_held) = ([values[0], values[1]].map(f64::from), values[2] > 0.0);
        action.units.push(UnitAction {
            start_charging: is_held,
            fire: !is_held,
            ..UnitAction::drive(unit, motors)
        });
    }

    fn tally(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let (unit, pose) = (&self.units[id], sensed.bodies[id].actual_pose());
        match term {
            0 => {
                let rivals = (0..self.seats.len()).filter(|team| *team != unit.team);
                (self.score(unit.team) - rivals.map(|team| self.score(team)).max().unwrap_or(0))
                    as f64
            }
            1 => unit.shooting.damage as f64 / f64::from(self.settings.robot.health),
            _ => {
                let enemies = self
                    .units
                    .iter()
                    .zip(&sensed.bodies)
                    .filter(|(other, _)| other.team != unit.team);
                -enemies
                    .map(|(_, body)| pose.turn_toward(body.pose.position()).abs())
                    .fold(std::f64::consts::PI, f64::min)
            }
        }
    }
}

impl ObservationEncoder<Duel> for Eyes {
    fn shape(&self) -> (usize, usize) {
        let (units, obstacles) = self.bodies;
        (
            if self.side > 0 { OWN } else { OWN + 2 + 7 * (units - 1) + 2 * obstacles + 9 * ITEMS },
            self.side,
        )
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let (me, rules) = (&view.units[id], &self.rules);
        let (place, heading) = (me.body.position(), me.body.pose.heading());
        let extent = Vec2::new(view.size.width, view.size.height);
        let turned = |vector: Vec2| ahead_and_left(heading, vector);
        let toward = |point: Vec2| turned((point - place) / extent.length());
        let gauges = |unit: &UnitView| {
            let longest = if unit.charge < 0 { rules.gun.reload } else { rules.gun.full_charge };
            [
                f64::from(unit.health) / f64::from(rules.robot.health),
                f64::from(unit.charge) / f64::from(rules.ticks(longest)),
            ]
        };
        let mut put = filler(numbers);
        put(&gauges(me));
        put(&[heading.x, heading.y, me.body.velocity().dot(heading) / rules.robot.top_speed]);
        put(&[
            me.body.spin / rules.wheels().motion([-1.0, 1.0]).1,
            view.time_left / rules.duration,
        ]);
        put(&[me.shield > 0.0, me.fast_reload > 0.0, me.health > 0].map(f64::from));
        if self.side > 0 {
            return self.photograph(view, id, picture);
        }
        put(&(place / extent * 2.0 - 1.0).to_array());
        let others = || view.units.iter().filter(|unit| unit.body.id != id);
        for unit in others()
            .filter(|unit| unit.team == me.team)
            .chain(others().filter(|unit| unit.team != me.team))
        {
            put(&[f64::from(unit.health > 0)]);
            [toward(unit.body.position()), turned(unit.body.pose.heading()), gauges(unit)]
                .iter()
                .for_each(|pair| put(pair));
        }
        view.obstacles.iter().for_each(|obstacle| put(&toward(obstacle.position())));
        let shots = view.shots.iter().filter(|shot| shot.team != me.team);
        for shot in nearest(
            shots.map(|shot| (Vec2::new(shot.x, shot.y), Vec2::new(shot.vx, shot.vy))),
            place,
        ) {
            let Some((point, velocity)) = shot else {
                put(&[0.0; 5]);
                continue;
            };
            put(&[1.0]);
            put([toward(point), turned(velocity.normalize_or_zero())].as_flattened());
        }
        let pickups =
            view.pickups.iter().map(|pickup| (Vec2::new(pickup.x, pickup.y), pickup.kind));
        for (point, kind) in nearest(pickups, place).into_iter().flatten() {
            put([[1.0, f64::from(kind as i32 - 2)], toward(point)].as_flattened());
        }
    }
}

fn nearest<T: Copy>(
    items: impl Iterator<Item = (Vec2, T)>,
    place: Vec2,
) -> [Option<(Vec2, T)>; ITEMS] {
    let mut nearest = [None; ITEMS];
    for item in items {
        let is_farther = |slot: &Option<(Vec2, T)>| {
            slot.is_none_or(|(point, _)| point.distance(place) > item.0.distance(place))
        };
        if let Some(index) = nearest.iter().position(is_farther) {
            nearest[index..].rotate_right(1);
            nearest[index] = Some(item);
        }
    }
    nearest
}

impl Eyes {
    fn photograph(&self, view: &View, id: usize, pixels: &mut [u8]) {
        let mut window =
            Window::around(Vec2::new(view.size.width, view.size.height), self.side, pixels);
        let mut disc = |sprite: usize, pose: Pose, radius: f64| {
            window.stamp(&self.sprites[sprite], Vec2::splat(2.0 * radius), pose)
        };
        for pickup in &view.pickups {
            disc(
                PICKUPS + pickup.kind as usize - 1,
                Pose::new(pickup.x, pickup.y, 0.0),
                pickup.radius,
            );
        }
        view.obstacles.iter().for_each(|obstacle| disc(GREY, obstacle.pose, obstacle.radius));
        for UnitView { body, team, health, .. } in &view.units {
            let kinship = usize::from(body.id != id) + usize::from(*team != view.team);
            disc(if *health > 0 { kinship } else { GREY }, body.pose, body.radius);
        }
        for shot in &view.shots {
            disc(SHOT, Pose::new(shot.x, shot.y, 0.0), self.rules.robot.radius / 4.0);
        }
    }
}
