"""A first strategy. It drives at the ball, or else into a zone, or else at the enemy.

The editor's Reference lists all that it can see and do, as does botfield/general.pyi.
"""

import math

from botfield.general import World

GAME = "game.py"

# Use these names as in world.zone(name), world.value(name), me.perform(name), world.setting(name).
# What this game has is listed here.


def move(world: World) -> None:
    """Called every tick, for the whole team. To remember something, use a global variable."""
    # Whatever is hidden, or isn't in this game, is None or is left out of its list.
    zone = world.zones[0] if world.zones else None
    target = world.ball or zone or world.enemy or (world.width / 2, world.height / 2)

    for me in world.mine:
        # All go to one place, and know nothing of walls or of how to score: mend that!
        if me.distance_to(target) < 0.03:
            continue
        error = me.angle_to(target)

        # A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
        turn = error + math.copysign(0.15, error) if abs(error) > 0.04 else 0.0
        forward = 0.6 if abs(error) < 0.5 else 0.0
        me.drive(max(forward - turn, 0.0), max(forward + turn, 0.0))

        # Only you see this. Whatever you print goes to the log.
        world.draw_line(me, target)
