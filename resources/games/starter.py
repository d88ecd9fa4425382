"""King of the hill: a team scores for each second that it has the hill to itself."""

import random

from botfield.referee import Referee


class Hill(Referee):
    # Anyone can change these with --config. `duration` is a setting that every game has.
    SETTINGS = {"duration": 60, "points_to_win": 20, "hill_radius": 0.2}

    def setup(self) -> None:
        """Lay the match out. `random` follows from the match's seed."""
        self.hill = self.add_zone(
            "hill", self.width / 2, self.height / 2, self.settings.hill_radius
        )
        y = self.height * random.uniform(0.2, 0.8)
        for team in self.teams:
            # `mirror` gives each team the same start on its own side.
            self.add_robot(team, *self.mirror(team, self.width * 0.12, y, 0.0))
        self.publish("points_to_win", self.settings.points_to_win)

    def tick(self) -> None:
        """Apply the rules. This is called 50 times a second, after the robots have moved."""
        on_hill = {robot.team for robot in self.robots if self.hill.contains(robot)}
        king = on_hill.pop() if len(on_hill) == 1 else None
        # A zone is drawn in its team's colour.
        self.hill.team = king
        for robot in self.robots:
            robot.set_leds(robot.team == king)
        if king is not None:
            self.scores[king] += self.tick_seconds
            if self.scores[king] >= self.settings.points_to_win:
                self.end(king, "points")
