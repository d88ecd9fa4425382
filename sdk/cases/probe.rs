//! Answers with all that it was told, so that cases.json can check an SDK's every field.

use botfield_strategy::{Located, Strategy, World};

/// A strategy that keeps no state between ticks.
#[derive(Default)]
pub struct Player;

impl Strategy for Player {
    fn play(&mut self, world: &mut World) {
        for unit in world.mine() {
            world.drive(
                unit,
                4.0 * unit.vx + 0.5,
                if world.tick == 9 { f64::NAN } else { -unit.spin },
            );
            if unit.charge == 0 {
                world.start_charging(unit);
            }
            if unit.charge > 20 {
                world.fire(unit);
            }
        }
        let me = world.me();
        let enemy = world.enemy();
        let rules = world.rules.clone();
        world.draw_line((world.tick as f64, world.time), (world.time_left, world.team as f64), 1);
        world.draw_line(
            (world.width, world.height),
            ((rules.seed % 1000) as f64, rules.full_charge as f64),
            2,
        );
        if let Some(wall) = rules.walls.first() {
            world.draw_line(wall, (wall.length, wall.width), 3);
        }
        for body in [me.body, enemy.body].into_iter().chain(world.obstacles.last().copied()) {
            world.draw_line(body, (body.angle, body.radius), body.id as u32);
            world.draw_line((body.vx, body.vy), (body.spin, body.raw_age), body.id as u32);
            world.draw_circle(body.raw, body.raw.angle, body.id as u32);
        }
        world.draw_line(
            (enemy.team as f64, enemy.health as f64),
            (enemy.charge as f64, world.enemies().len() as f64),
            4,
        );
        world.draw_text(me, "ééééééééééééééééééééééééé is cut", 0xff8800);
        world.plot("angle", (me.angle_to(enemy) * 1000.0).round() + 0.5);
        world.plot("distance", (me.distance_to(enemy) * 1000.0).round());
        world.plot("left out", f64::INFINITY);
        for shot in world.shots.clone() {
            world.draw_line(shot, (shot.vx, shot.vy), shot.team as u32);
            let angle = (shot.angle * 1000.0).round();
            world.draw_line((shot.damage as f64, angle), (rules.shot_speed, 0.0), 5);
        }
        for pickup in world.pickups.clone() {
            world.draw_line(pickup, (pickup.radius, pickup.time_left), pickup.kind as u32);
            world.draw_line((me.shield, me.fast_reload), (enemy.shield, enemy.fast_reload), 6);
        }
        let aim = (me.aim_error(enemy) * 1000.0).round() + 0.5;
        world.draw_line((me.heading, enemy.heading), (aim, 0.0), 7);
        let zone = world.zone;
        world.draw_line(zone, zone.next, zone.holder.map_or(0, |team| team as u32 + 1));
        world.draw_line((zone.radius, zone.time_left), (rules.zone_period, rules.zone_drain), 8);
        world.draw_line((rules.charge_exponent, rules.rim_damage), (rules.side_damage, 0.0), 9);
    }
}
