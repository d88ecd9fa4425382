"""What a botfield strategy sees. A strategy is a file that defines ``move(world)``.

The names here are the duel's. The other games' are in `botfield.robomaster`, `botfield.fish` and
`botfield.general`, and the installed package adds `botfield.rl`.
"""

from botfield.common import DEFAULT_COLOUR, Observation, Place, Pose, Wall
from botfield.duel import Body, Pickup, Shot, Unit, World, Zone
from botfield.parameters import parameter

__all__ = [
    "DEFAULT_COLOUR",
    "Body",
    "Observation",
    "Pickup",
    "Place",
    "Pose",
    "Shot",
    "Unit",
    "Wall",
    "World",
    "Zone",
    "parameter",
]
