"""Sumo: push the other robot out of the ring."""

from botfield.referee import Referee


class Sumo(Referee):
    SETTINGS = {"duration": 60, "ring_radius": 0.35}

    def setup(self) -> None:
        self.ring = self.add_zone(
            "ring", self.width / 2, self.height / 2, self.settings.ring_radius
        )
        for team in self.teams:
            self.add_robot(team, *self.mirror(team, self.ring.x - 0.2, self.ring.y))

    def tick(self) -> None:
        for robot in self.robots:
            if not self.ring.contains(robot):
                self.end(1 - robot.team, "push")
