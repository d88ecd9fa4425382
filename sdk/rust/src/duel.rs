//! Reads the duel's messages.

use crate::runner::{Fields, Plays, Reply, Tick};
use crate::{Body, Pickup, PickupKind, Pose, Rules, Shot, Strategy, Unit, World};

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

impl Tick for World {
    const GAME: &'static str = "duel";

    fn read_start(&mut self, fields: Fields<'_>) {
        self.rules = read_start(fields);
    }

    fn read_state(&mut self, fields: Fields<'_>) -> Option<i32> {
        (!read_state(fields, self)).then_some(self.tick)
    }

    fn reply(&self) -> &Reply {
        &self.reply
    }
}

fn read_start(mut fields: Fields<'_>) -> Rules {
    let [_protocol, _seat, _team, seed, walls, health, reload, full_charge] = fields.integers();
    let [tick, duration, wheelbase, top_speed, damage] = fields.reals();
    Rules {
        seed: seed as u32,
        health,
        reload,
        full_charge,
        damage,
        tick,
        duration,
        wheelbase,
        top_speed,
        walls: fields.walls(walls),
        shot_speed: fields.reals::<1>()[0],
    }
}

/// Returns whether the match is over.
fn read_state(mut fields: Fields<'_>, world: &mut World) -> bool {
    let [units, obstacles, tick, _] = fields.integers();
    [world.width, world.height] = fields.reals();
    let [team, _teams, finished, _] = fields.integers();
    (world.tick, world.team) = (tick, team);
    let units = (0..units).map(|_| {
        let (pose, [radius], [charge, health, team, id]) =
            (fields.pose(), fields.reals(), fields.integers());
        Unit {
            body: Body { pose, id, radius, ..Body::default() },
            team,
            health,
            charge,
            ..Unit::default()
        }
    });
    world.units = units.collect();
    let obstacles = (0..obstacles).map(|_| {
        let (pose, [radius], [id, _]) = (fields.pose(), fields.reals(), fields.integers());
        Body { pose, id, radius, ..Body::default() }
    });
    world.obstacles = obstacles.collect();
    [world.time, world.time_left] = fields.reals();
    for body in world.units.iter_mut().map(|unit| &mut unit.body).chain(&mut world.obstacles) {
        ([body.vx, body.vy, body.spin], body.raw, [body.raw_age]) =
            (fields.reals(), fields.pose(), fields.reals());
    }
    read_items(&mut fields, world);
    let own = world.units.iter().filter(|unit| unit.team == team);
    world.reply.begin(own.map(|unit| unit.id));
    finished != 0
}

fn read_items(fields: &mut Fields<'_>, world: &mut World) {
    world.units.iter_mut().for_each(|unit| [unit.shield, unit.fast_reload] = fields.reals());
    let [shots, pickups] = fields.integers();
    let shots = (0..shots).map(|_| {
        let ([x, y, vx, vy], [team, damage]) = (fields.reals(), fields.integers());
        Shot { pose: Pose { x, y, angle: vy.atan2(vx) }, vx, vy, team, damage }
    });
    world.shots = shots.collect();
    let pickups = (0..pickups).map(|_| {
        let ([x, y, radius, time_left], [kind, _]) = (fields.reals(), fields.integers());
        let kind = match kind {
            1 => PickupKind::Health,
            2 => PickupKind::Reload,
            3 => PickupKind::Shield,
            _ => PickupKind::Other,
        };
        Pickup { x, y, radius, time_left, kind }
    });
    world.pickups = pickups.collect();
}
