"""Runs a stock game's referee on poses that a test chooses, with no physics."""

import math
from pathlib import Path

from botfield.referee import host

GAMES = Path(__file__).parents[2] / "resources" / "games"
TICK = 0.02
STANDARD = {
    "field": {"width": 2.0, "height": 1.0, "open_edges": []},
    "tick": TICK,
    "teams": 2,
    "robot": {"radius": 0.09, "top_speed": 0.5, "speed_cap": 0.6, "bump_speed": 0.25},
    "ball": {"radius": 0.02},
}


class StagedMatch:
    """Bodies stay where the test or the referee put them. They go by their ids."""

    def __init__(self, game, seed=0, **changes):
        code = compile((GAMES / f"{game}.py").read_text(), f"{game}.py", "exec")
        settings = {**STANDARD, **host.load(code).SETTINGS, **changes}
        last_tick = round(settings["duration"] / TICK)
        self.match = host.Match(code, {"seed": seed, "settings": settings, "last_tick": last_tick})
        self.state = self.match.set_up()
        layout = self.state["layout"]
        poses = [robot["pose"] for robot in layout["robots"]] + layout["balls"]
        self.poses = [(it["x"], it["y"], it["angle"]) for it in poses]
        self.commands = [{"left": 0, "right": 0, "actions": []} for _ in layout["robots"]]
        self.measured = {}
        """What the cameras last saw of a body, and how long ago, where that isn't its pose."""
        self.placed = []
        """The body of each placement so far."""

    def put(self, body, x, y, degrees=0):
        self.poses[body] = (x, y, math.radians(degrees))
        return self

    def play(self, seconds):
        for _ in range(round(seconds / TICK)):
            if "end" in self.state:
                break
            seen = [self.measured.get(body, [*pose, 0]) for body, pose in enumerate(self.poses)]
            bodies = [[*pose, 0, 0, 0] for pose in self.poses]
            request = {"bodies": bodies, "measured": seen, "commands": self.commands}
            ruling = self.match.tick({**request, "forfeited": [False, False]})
            for placement in ruling.pop("placements", []):
                pose = placement["pose"]
                self.poses[placement["body"]] = (pose["x"], pose["y"], pose["angle"])
                self.placed.append(placement["body"])
            self.state.update(ruling)
        return self

    @property
    def scores(self):
        return self.state["scores"]

    @property
    def announcement(self):
        return self.state["announcement"]

    @property
    def limits(self):
        return [robot["limit"] for robot in self.state["robots"]]

    @property
    def leds(self):
        return [robot["leds"] for robot in self.state["robots"]]

    def stat(self, name):
        return [stats[name] for stats in self.state["stats"]]

    def value(self, name):
        return next(it["value"] for it in self.state["values"] if it["name"] == name)

    def zone(self, name):
        return next(it for it in self.state["zones"] if it["name"] == name)
