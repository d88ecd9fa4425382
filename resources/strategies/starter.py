"""A first strategy. It drives at the enemy and fires, which is enough to beat `idle`.

The editor's Reference lists all that it can see and do, as does botfield/duel.pyi.
"""

import math

from botfield import World

GAME = "duel"


def move(world: World) -> None:
    """Called 50 times a second. To remember something between ticks, use a global variable."""
    me, enemy = world.me, world.enemy
    error = me.angle_to(enemy)

    # Turn toward the enemy. Its pose is a prediction, so the camera's delay does no harm.
    # A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
    turn = error + math.copysign(0.15, error) if abs(error) > 0.04 else 0.0
    forward = 0.6 if abs(error) < 0.5 and me.distance_to(enemy) > 0.25 else 0.0
    me.drive(max(forward - turn, 0.0), max(forward + turn, 0.0))

    # Damage grows with the square of the charge. This fires too early, and even into obstacles.
    me.start_charging()
    if abs(me.aim_error(enemy)) < 0.05 and me.charge > 0.8 * world.full_charge:
        me.fire()

    # Only you see these. Whatever you print goes to the log.
    world.draw_line(me, enemy)
    world.plot("aim error", me.aim_error(enemy))
