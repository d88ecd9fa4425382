"""Football: push the ball into the other team's goal."""

from botfield.referee import Referee


class Football(Referee):
    SETTINGS = {"duration": 120, "units_per_team": 1, "goal_width": 0.4}

    def setup(self) -> None:
        self.ball = self.add_ball(self.width / 2, self.height / 2)
        for team in self.teams:
            x, y, _ = self.mirror(team, 0.04, self.height / 2)
            self.add_zone("goal", x, y, width=0.08, height=self.settings.goal_width, team=team)
            count = self.settings.units_per_team
            for number in range(count):
                y = self.height * (number + 1) / (count + 1)
                self.add_robot(team, *self.mirror(team, self.width / 4, y))

    def tick(self) -> None:
        for goal in self.zones:
            if goal.team is not None and goal.contains(self.ball):
                self.scores[1 - goal.team] += 1
                self.announce("Goal!")
                for body in self.bodies:
                    body.place_at_start()
