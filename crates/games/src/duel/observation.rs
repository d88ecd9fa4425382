//! Encodes the state of a duel as the observation of one unit (robot) for reinforcement learning: a
//! vector, or a picture with a short vector. `docs/reference/learning.md` gives the layout.

use botfield_core::{ObservationEncoder, ObservationKind, Pose, Vec2};

use super::{Duel, Settings, UnitView, View};
use crate::observation_helpers::{ahead_and_left, picture_side, vector_writer};
use crate::rasteriser::{Sprite, SpriteCanvas};

// How many values each part of the vector has. With a picture, the vector has only the first part,
// which describes the observing unit.
const OBSERVER_VALUES: usize = 10;
const POSITION_VALUES: usize = 2;
const OTHER_UNIT_VALUES: usize = 7;
const SHOT_VALUES: usize = 5;
const PICKUP_VALUES: usize = 4;
/// How many of the nearest enemy shots, and of the nearest pickups (power-ups), the vector
/// describes.
const NEAREST_COUNT: usize = 2;
/// The fraction of its radius with which a picture shows the zone's next place at first. It grows
/// until the zone moves, which tells the time.
const NEXT_ZONE_FIRST_SIZE: f64 = 0.25;

/// The colour of each sprite in a picture.
const SPRITE_COLOURS: [[u8; 3]; 12] = [
    [0, 255, 0],     // The observing unit.
    [0, 0, 255],     // A teammate.
    [255, 0, 0],     // An enemy.
    [128; 3],        // An obstacle or a dead unit.
    [255, 128, 0],   // A shot.
    [0, 255, 255],   // A health pickup.
    [255, 255, 0],   // A reload pickup.
    [255, 0, 255],   // A shield pickup.
    [200, 200, 255], // The zone while it is free.
    [170, 255, 170], // The zone while the observer's team holds it.
    [255, 170, 170], // The zone while an enemy holds it.
    [255, 230, 170], // The zone's next place.
];
// These are indices into `SPRITE_COLOURS`.
const OBSTACLE_SPRITE: usize = 3;
const SHOT_SPRITE: usize = 4;
const FIRST_PICKUP_SPRITE: usize = 5;
const FREE_ZONE_SPRITE: usize = 8;
const NEXT_ZONE_SPRITE: usize = 11;
/// The colour that marks a live unit's front.
const FRONT_COLOUR: [u8; 3] = [0; 3];

/// Encodes the observations of any unit in one duel.
pub(super) struct DuelEncoder {
    rules: Settings,
    unit_count: usize,
    obstacle_count: usize,
    /// The picture's side in pixels, or 0 if observations are vectors.
    picture_side: usize,
    sprites: [Sprite; SPRITE_COLOURS.len()],
}

impl DuelEncoder {
    pub fn new(
        rules: Settings,
        unit_count: usize,
        obstacle_count: usize,
        kind: ObservationKind,
    ) -> Self {
        let sprites = std::array::from_fn(|index| {
            let colour = SPRITE_COLOURS[index];
            let is_live_unit = index < OBSTACLE_SPRITE;
            Sprite::disc(colour, if is_live_unit { FRONT_COLOUR } else { colour })
        });
        Self { rules, unit_count, obstacle_count, picture_side: picture_side(kind), sprites }
    }

    /// Draws the whole field, with the units coloured by their relation to unit `id`.
    fn draw_picture(&self, view: &View, id: usize, pixels: &mut [u8]) {
        let extent = Vec2::new(view.size.width, view.size.height);
        let mut canvas = SpriteCanvas::of_whole_field(extent, self.picture_side, pixels);
        let mut draw_disc = |sprite: usize, pose: Pose, radius: f64| {
            canvas.draw_sprite(&self.sprites[sprite], Vec2::splat(2.0 * radius), pose)
        };
        if self.rules.has_zone() {
            let zone = view.zone;
            let waited = 1.0 - zone.time_left / self.rules.zone.period;
            let size = NEXT_ZONE_FIRST_SIZE + (1.0 - NEXT_ZONE_FIRST_SIZE) * waited;
            draw_disc(NEXT_ZONE_SPRITE, Pose::at(zone.next.position(), 0.0), zone.radius * size);
            let held = zone.holder.map_or(0, |team| if team == view.team { 1 } else { 2 });
            draw_disc(FREE_ZONE_SPRITE + held, Pose::at(zone.position(), 0.0), zone.radius);
        }
        for pickup in &view.pickups {
            // The kinds are numbered from 1.
            let sprite = FIRST_PICKUP_SPRITE + pickup.kind as usize - 1;
            draw_disc(sprite, Pose::new(pickup.x, pickup.y, 0.0), pickup.radius);
        }
        for obstacle in &view.obstacles {
            draw_disc(OBSTACLE_SPRITE, obstacle.pose, obstacle.radius);
        }
        for UnitView { body, team, health, .. } in &view.units {
            // This is 0 for the observing unit, 1 for a teammate and 2 for an enemy.
            let live_sprite = usize::from(body.id != id) + usize::from(*team != view.team);
            draw_disc(
                if *health > 0 { live_sprite } else { OBSTACLE_SPRITE },
                body.pose,
                body.radius,
            );
        }
        for shot in &view.shots {
            draw_disc(SHOT_SPRITE, Pose::new(shot.x, shot.y, 0.0), self.rules.robot.radius / 4.0);
        }
    }
}

impl ObservationEncoder<Duel> for DuelEncoder {
    /// Returns the vector's length and the picture's side, which is 0 without a picture.
    fn shape(&self) -> (usize, usize) {
        if self.picture_side > 0 {
            return (OBSERVER_VALUES, self.picture_side);
        }
        let length = OBSERVER_VALUES
            + POSITION_VALUES
            + OTHER_UNIT_VALUES * (self.unit_count - 1)
            + POSITION_VALUES * self.obstacle_count
            + (SHOT_VALUES + PICKUP_VALUES) * NEAREST_COUNT;
        (length, 0)
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let rules = &self.rules;
        let observer = &view.units[id];
        let position = observer.body.position();
        let heading = observer.body.pose.heading();
        let extent = Vec2::new(view.size.width, view.size.height);
        let in_observer_frame = |vector: Vec2| ahead_and_left(heading, vector);
        // Offsets are fractions of the field's diagonal, which keeps them between -1 and 1.
        let offset_to = |point: Vec2| in_observer_frame((point - position) / extent.length());
        let health_and_charge = |unit: &UnitView| {
            // A negative charge counts the ticks of reload that are left.
            let full_seconds =
                if unit.charge < 0 { rules.gun.reload } else { rules.gun.full_charge };
            [
                f64::from(unit.health) / f64::from(rules.robot.health),
                f64::from(unit.charge) / f64::from(rules.ticks(full_seconds)),
            ]
        };

        let mut append = vector_writer(numbers);
        append(&health_and_charge(observer));
        append(&[
            heading.x,
            heading.y,
            observer.body.velocity().dot(heading) / rules.robot.top_speed,
        ]);
        append(&[observer.body.spin / rules.top_spin(), view.time_left / rules.duration]);
        append(
            &[observer.shield > 0.0, observer.fast_reload > 0.0, observer.health > 0]
                .map(f64::from),
        );
        if self.picture_side > 0 {
            return self.draw_picture(view, id, picture);
        }
        append(&(position / extent * 2.0 - 1.0).to_array());

        let teammates =
            view.units.iter().filter(|unit| unit.team == observer.team && unit.body.id != id);
        let enemies = view.units.iter().filter(|unit| unit.team != observer.team);
        for unit in teammates.chain(enemies) {
            append(&[f64::from(unit.health > 0)]);
            append(&offset_to(unit.body.position()));
            append(&in_observer_frame(unit.body.pose.heading()));
            append(&health_and_charge(unit));
        }
        view.obstacles.iter().for_each(|obstacle| append(&offset_to(obstacle.position())));

        // The first value of a shot or a pickup says whether it is present.
        let enemy_shots = view.shots.iter().filter(|shot| shot.team != observer.team);
        let enemy_shots =
            enemy_shots.map(|shot| (Vec2::new(shot.x, shot.y), Vec2::new(shot.vx, shot.vy)));
        // The zone takes the places of the second shot and the second pickup. The vector's length
        // then stays the same, so a policy that was trained without a zone can play with one.
        let zone = rules.has_zone().then_some(view.zone);
        let listed = NEAREST_COUNT - usize::from(zone.is_some());
        for shot in nearest(enemy_shots, position).into_iter().take(listed) {
            let Some((point, velocity)) = shot else {
                append(&[0.0; SHOT_VALUES]);
                continue;
            };
            append(&[1.0]);
            append(&offset_to(point));
            append(&in_observer_frame(velocity.normalize_or_zero()));
        }
        if let Some(zone) = zone {
            let held = zone.holder.map_or(0.0, |team| if team == view.team { 1.0 } else { -1.0 });
            let is_inside = position.distance(zone.position()) < zone.radius;
            append(&[held]);
            append(&offset_to(zone.position()));
            append(&[zone.time_left / rules.zone.period, f64::from(is_inside)]);
        }
        let pickups =
            view.pickups.iter().map(|pickup| (Vec2::new(pickup.x, pickup.y), pickup.kind));
        for pickup in nearest(pickups, position).into_iter().take(listed) {
            let Some((point, kind)) = pickup else {
                append(&[0.0; PICKUP_VALUES]);
                continue;
            };
            // The kinds 1, 2 and 3 become -1, 0 and 1.
            append(&[1.0, f64::from(kind as i32 - 2)]);
            append(&offset_to(point));
        }
        if let Some(zone) = zone {
            let places = [zone.position(), zone.next.position()];
            append(&places.map(|place| place.distance(position) / extent.length()));
            append(&offset_to(zone.next.position()));
        }
    }
}

/// Returns the items whose positions are nearest to `origin`, nearest first.
fn nearest<T: Copy>(
    items: impl Iterator<Item = (Vec2, T)>,
    origin: Vec2,
) -> [Option<(Vec2, T)>; NEAREST_COUNT] {
    let mut nearest = [None; NEAREST_COUNT];
    for (position, item) in items {
        let is_farther = |slot: &Option<(Vec2, T)>| {
            slot.is_none_or(|(point, _)| point.distance(origin) > position.distance(origin))
        };
        if let Some(index) = nearest.iter().position(is_farther) {
            nearest[index..].rotate_right(1);
            nearest[index] = Some((position, item));
        }
    }
    nearest
}
