"""What a game's referee is written with. A game is a file with one class that extends `Referee`.

Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to the
right and y up, and angles are counter-clockwise from +x.
"""

from botfield.referee.bodies import Body, Robot
from botfield.referee.rules import Referee
from botfield.referee.zone import Zone

__all__ = ["Body", "Referee", "Robot", "Zone"]
