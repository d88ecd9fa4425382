"""A first sumo strategy. It charges at its rival, and turns back from the edge of the ring."""

from botfield.general import World

GAME = "sumo"


def move(world: World) -> None:
    """Called 50 times a second."""
    me, enemy, ring = world.me, world.enemy, world.zone("ring")
    if not enemy or not ring:
        return
    is_near_edge = me.distance_to(ring) > 0.85 * ring.radius
    turn = me.angle_to(ring if is_near_edge else enemy)
    forward = 0.7 if abs(turn) < 0.6 else 0.0
    me.drive(forward - 0.5 * turn, forward + 0.5 * turn)


# What to try next:
# - Pushing tires you. Compare world.value("stamina_0") and "stamina_1" before you push.
# - Standing in the zone "centre" wins control, and so does touching your rival's side or back.
# - Nobody can push you sideways. When me.limit falls, turn across the push, and rest.
