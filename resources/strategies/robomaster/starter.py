"""A first RoboMaster strategy. It feels its way to the centre, and gets lost in a maze.

The editor's Reference lists all that it can see and do, as does botfield/robomaster.pyi.
"""

import math

from botfield.robomaster import World

GAME = "robomaster"


def move(world: World) -> None:
    """Called 20 times a second, for one robot or for a whole team."""
    for robot in world.mine:
        # This wastes bullets on enemies that are far away: mend that!
        robot.attack()
        if robot.in_centre and robot.bullets > 0:
            continue
        goal = world.centre if robot.bullets > 0 else world.reload

        # Of the ways that are open for a few steps, take the one nearest to the goal's.
        wanted, reach = robot.angle_to(goal), 2 * world.radius
        for step in range(24):
            turn = wanted + (step + 1) // 2 * (0.26 if step % 2 else -0.26)
            angle = robot.angle + turn
            ahead = (robot.x + reach * math.cos(angle), robot.y + reach * math.sin(angle))
            crowd = [other for other in world.units if other.distance_to(ahead) < 0.95 * reach]
            if not crowd and world.is_clear(robot, ahead, world.radius * 0.8):
                break
        turn = robot.angle_to(ahead)
        robot.drive(1.0 if abs(turn) < 0.4 else 0.0, 2 * turn)
        world.draw_line(robot, ahead)
