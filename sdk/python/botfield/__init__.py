"""What a botfield strategy sees. A strategy is a file that defines ``move(world)``."""

from botfield.duel import Body, Pickup, Place, Pose, Shot, Unit, Wall, World

__all__ = ["Body", "Pickup", "Place", "Pose", "Shot", "Unit", "Wall", "World"]
