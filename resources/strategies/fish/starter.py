"""A first fish strategy. It pushes the nearest ball at its target, and knows nothing of walls.

The editor's Reference lists all that it can see and do, as does botfield/fish.pyi.
"""

import math

from botfield.fish import World

GAME = "fish"


def move(world: World) -> None:
    """Called 10 times a second, for the whole team."""
    for fish in world.mine:
        # All chase a ball, even one that is home already: mend that!
        ball = min(world.balls, key=fish.distance_to)

        # To send the ball to the left, aim a little to the right of it.
        detour = math.remainder(fish.angle_to(world.target) - fish.angle_to(ball), math.tau)
        turn = fish.angle_to(ball) - max(-0.5, min(0.5, 0.4 * detour))

        # A fish turns slowly, so it turns most tightly in a low gear.
        speed = 1 if abs(turn) > 0.8 else 3 if fish.distance_to(ball) < 0.4 else 10
        fish.swim(speed, world.turn_gear(1.5 * turn))
        world.draw_line(fish, ball)
