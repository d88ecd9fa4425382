"""Answers with all that it was told, so that cases.json can check an SDK's every field."""

import math

from botfield import World


def move(world: World) -> None:
    for unit in world.mine:
        unit.drive(4 * unit.vx + 0.5, math.nan if world.tick == 9 else -unit.spin)
        if unit.charge == 0:
            unit.start_charging()
        if unit.charge > 20:
            unit.fire()
    me, enemy = world.me, world.enemy
    world.draw_line((world.tick, world.time), (world.time_left, world.team), 1)
    world.draw_line((world.width, world.height), (world.seed % 1000, world.full_charge), 2)
    for wall in world.walls[:1]:
        world.draw_line(wall, (wall.length, wall.width), 3)
    for body in [me, enemy, *world.obstacles[-1:]]:
        world.draw_line(body, (body.angle, body.radius), body.id)
        world.draw_line((body.vx, body.vy), (body.spin, body.raw_age), body.id)
        world.draw_circle(body.raw, body.raw.angle, body.id)
    world.draw_line((enemy.team, enemy.health), (enemy.charge, len(world.enemies)), 4)
    world.draw_text(me, "ééééééééééééééééééééééééé is cut", 0xFF8800)
    world.plot("angle", round(me.angle_to(enemy) * 1000) + 0.5)
    world.plot("distance", round(me.distance_to(enemy) * 1000))
    world.plot("left out", math.inf)
    for shot in world.shots:
        world.draw_line(shot, (shot.vx, shot.vy), shot.team)
        world.draw_line(
            (shot.damage, round(shot.angle * 1000)), (world.rules["gun"]["shot_speed"], 0), 5
        )
    for pickup in world.pickups:
        kind = ["health", "reload", "shield"].index(pickup.kind) + 1
        world.draw_line(pickup, (pickup.radius, pickup.time_left), kind)
        world.draw_line((me.shield, me.fast_reload), (enemy.shield, enemy.fast_reload), 6)
    world.draw_line((me.heading, enemy.heading), (round(me.aim_error(enemy) * 1000) + 0.5, 0), 7)
    zone, rules = world.zone, world.rules
    world.draw_line(zone, zone.next, 0 if zone.holder is None else zone.holder + 1)
    world.draw_line(
        (zone.radius, zone.time_left), (rules["zone"]["period"], rules["zone"]["drain"]), 8
    )
    gun = rules["gun"]
    world.draw_line((gun["charge_exponent"], gun["rim_damage"]), (gun["side_damage"], 0), 9)
