"""Tours the field with the helpers, and prints their answers. Its twins must print the same."""


def place(world, number):
    """A place on the field, or a little off it."""
    return (number * 7 % 23 / 20 - 0.05) * world.width, (number * 5 % 13 / 12) * world.height


def move(world):
    me, leg = world.me, world.tick // 100 + 1
    is_done = me.drive_to(place(world, leg))
    if world.tick % 100 >= 75:
        is_done = me.turn_to(place(world, leg + 3))
    probe = place(world, world.tick)
    if world.tick % 7 == 0:
        path = world.path(me, probe)
        sight = 2 * world.line_of_sight(me, probe) + world.line_of_sight(me, probe, 0.05)
        total = 0.0
        for point in path:
            total += point.x + 2 * point.y
        checksum = int(1e9 * total)
        print("answer", int(is_done), sight, len(path), checksum)
