"""A first football strategy. Every robot swings round behind the ball and pushes it at the goal."""

import math

from botfield.general import World

GAME = "football"


def move(world: World) -> None:
    """Called 50 times a second, for the whole team."""
    ball, goal = world.ball, world.zone("goal", 1 - world.team)
    if not ball or not goal:
        return
    for me in world.mine:
        # To send the ball to the left, aim to the right of it.
        detour = math.remainder(me.angle_to(goal) - me.angle_to(ball), math.tau)
        turn = me.angle_to(ball) - max(-0.8, min(0.8, detour))
        # A robot that noses into a wall sticks to it, so drive along the wall instead.
        lane = max(1.3 * me.radius, min(world.height - 1.3 * me.radius, ball.y))
        if lane != ball.y:
            turn = me.angle_to((ball.x, lane))
        forward = 0.5 if abs(turn) < 0.6 else 0.0
        me.drive(forward - 0.5 * turn, forward + 0.5 * turn)
        world.draw_line(ball, goal)


# What to try next:
# - Aim at where the ball will be, with ball.vx and ball.vy.
# - Back off when a rival stops you. Get between the ball and your own goal first.
# - With `units_per_team: 2`, send only the nearer robot, and let the other guard the goal.
