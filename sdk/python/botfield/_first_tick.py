"""A strategy that saves the first tick of its match and exits, for `botfield.testing`."""

import json
import os

from botfield.common import BaseWorld


def move(world: BaseWorld) -> None:
    with open(os.environ["BOTFIELD_FIRST_TICK"], "w", encoding="utf-8") as file:
        json.dump([world._messages.start, world._messages.state], file)
    os._exit(0)
