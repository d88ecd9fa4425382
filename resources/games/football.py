"""Football: push the ball into the other team's goal.

Team 0 defends the left end. Every place is given as team 0 sees it, and `mirror` turns it round
for team 1. Sizes follow from the field's and the robots', so the game fits any arena.
"""

from __future__ import annotations

import random

from botfield.referee import Referee, Robot

CONFIRM_SECONDS = 0.2  # A call must hold this long, since the newest poses are predictions.
CHEER_SECONDS = 1.5  # Play stops this long after a goal, so that everyone sees the ball in it.
# Where each of a team's robots kicks off, in fractions of the field's width and height.
FORMATION = [(0.3, 0.5), (0.2, 0.25), (0.2, 0.75)]


class Football(Referee):
    SETTINGS = {
        "duration": 120,
        "units_per_team": 1,
        "goals_to_win": 3,
        "goal_width": 0.6,  # a fraction of the field's height
        "scrum_seconds": 2.5,
        "free_kick_seconds": 2.5,
        "stuck_seconds": 8.0,
        "parking_seconds": 5.0,
    }

    def setup(self) -> None:
        rules, radius, middle = self.settings, self.settings.robot.radius, self.height / 2
        if rules.units_per_team not in (1, 2, 3) or not 0.2 <= rules.goal_width <= 1:
            raise ValueError("units_per_team must be 1, 2 or 3, and goal_width from 0.2 to 1")
        self.ball = self.add_ball(self.width / 2, middle)
        self.goal_line = max(radius, 4 * self.ball.radius)
        self.mouth = rules.goal_width * self.height
        self.areas = []
        for team in self.teams:
            depth, span = self.goal_line + 2 * radius, min(self.mouth + 2 * radius, self.height)
            x, y, _ = self.mirror(team, depth / 2, middle)
            self.areas.append(self.add_zone("area", x, y, width=depth, height=span, team=team))
            depth, span = self.goal_line, self.mouth
            x, y, _ = self.mirror(team, depth / 2, middle)
            self.add_zone("goal", x, y, width=depth, height=span, team=team)
            for _ in range(rules.units_per_team):
                self.add_robot(team, x, y)
        # The ball is only ever put on one of three spots, which a floor can have in tape.
        self.spots = [(self.width * quarter / 4, middle) for quarter in (1, 2, 3)]
        for spot in self.spots:
            self.draw_circle(spot, 3 * self.ball.radius, 0x56637A)
        # One team wins the toss and kicks off, so the other gets the first scrum.
        self.next_scrum = random.choice(self.teams)
        self.kick_off(1 - self.next_scrum)
        self.show()

    def tick(self) -> None:
        if self.conceded is None:
            touching = [robot for robot in self.robots if robot.touches(self.ball)]
            self.last_touch = min(touching, key=self.ball.distance_to, default=self.last_touch)
            self.judge_parking()
            self.judge_scrum()
            self.judge_ball()
        elif self.time >= self.cheer_until:
            self.kick_off(self.conceded)
        self.show()

    def kick_off(self, kickers: int) -> None:
        """Each team lines up in its own half, and one of the kickers stands at the ball."""
        radius = self.settings.robot.radius
        for team in self.teams:
            for number, robot in enumerate(self.robots_of(team)):
                x, y = FORMATION[number][0] * self.width, FORMATION[number][1] * self.height
                if team == kickers and number == 0:
                    x = self.width / 2 - 2.5 * radius
                # Chance keeps two equal strategies from playing mirror images of each other.
                robot.place(*self.mirror(team, x, y + random.uniform(-radius, radius)))
                robot.enable()
        self.conceded: int | None = None
        self.parked = dict.fromkeys(self.robots, 0.0)
        self.put_ball(self.spots[1])
        self.announce(f"{'AB'[kickers]} kicks off", 1.0)

    def put_ball(self, spot: tuple[float, float]) -> None:
        """In an arena a person must walk over for this, so the rules ask for it seldom."""
        self.ball.place(*spot)
        self.last_touch: Robot | None = None
        self.resting_place = spot
        self.moved_at = self.in_play_at = self.open_play_at = self.time
        self.scrum_line = spot[0]

    def judge_ball(self) -> None:
        """Call a goal, a ball that is out, or a ball that is stuck."""
        ball = self.ball
        to_edge = min(ball.x, self.width - ball.x, ball.y, self.height - ball.y)
        conceding = [team for team in self.teams if self.is_in_goal(team)]
        if not conceding and to_edge >= 0:
            self.in_play_at = self.time
        if ball.distance_to(self.resting_place) > self.settings.robot.radius:
            self.resting_place, self.moved_at = (ball.x, ball.y), self.time
        if self.time - self.in_play_at >= CONFIRM_SECONDS:
            if conceding:
                self.goal(conceding[0])
            else:
                self.ball_out()
        elif self.time - self.moved_at >= self.settings.stuck_seconds:
            if to_edge < self.settings.robot.radius or any(map(ball.touches, self.robots)):
                self.announce("Stuck ball")
                self.count(int(self.ball.x > self.width / 2), "stuck_balls")
                self.put_ball(min(self.spots, key=self.ball.distance_to))

    def judge_scrum(self) -> None:
        """When both teams crowd the ball and neither gains ground, they take turns to get it."""
        radius = self.settings.robot.radius
        crowd = [it for it in self.robots if it.distance_to(self.ball) < 3 * radius]
        teams = {robot.team for robot in crowd if robot.is_enabled}
        if len(teams) < 2 or abs(self.ball.x - self.scrum_line) > 2 * radius:
            self.scrum_line, self.open_play_at = self.ball.x, self.time
        elif self.time - self.open_play_at >= self.settings.scrum_seconds:
            self.free_kick(self.next_scrum, "Scrum")
            self.count(self.next_scrum, "scrums_won")
            self.next_scrum = 1 - self.next_scrum

    def free_kick(self, team: int, why: str) -> None:
        self.announce(f"{why}: free kick for {'AB'[team]}")
        for robot in self.robots_of(1 - team):
            robot.disable(self.settings.free_kick_seconds)

    def is_in_goal(self, team: int) -> bool:
        """The whole ball must be over the line, and between the posts."""
        x, y, _ = self.mirror(team, self.ball.x, self.ball.y)
        margin = self.ball.radius
        return x < self.goal_line - margin and abs(y - self.height / 2) < self.mouth / 2 - margin

    def goal(self, conceding: int) -> None:
        """A goal counts whoever touched the ball last. The team that conceded it kicks off."""
        scorers = 1 - conceding
        self.scores[scorers] += 1
        is_own_goal = self.last_touch is not None and self.last_touch.team == conceding
        self.count(conceding, "own_goals", is_own_goal)
        self.announce(f"Goal for {'AB'[scorers]}!" + " (own goal)" * is_own_goal, CHEER_SECONDS)
        self.conceded, self.cheer_until = conceding, self.time + CHEER_SECONDS
        for robot in self.robots:
            robot.disable()
        if self.scores[scorers] >= self.settings.goals_to_win:
            self.end(scorers, "goals")

    def ball_out(self) -> None:
        """A ball that leaves by an open edge goes to the nearest spot, for the other team."""
        self.announce("Out")
        if self.last_touch is not None:
            team = self.last_touch.team
            self.count(team, "balls_out")
            self.free_kick(1 - team, "Out")
        self.put_ball(min(self.spots, key=self.ball.distance_to))

    def judge_parking(self) -> None:
        """A robot may wait only so long in its own area. Time outside it wins the time back."""
        for robot in self.robots:
            area = self.areas[robot.team]
            if not area.contains(robot):
                self.parked[robot] = max(self.parked[robot] - self.tick_seconds, 0)
            elif not area.contains(self.ball):
                self.parked[robot] += self.tick_seconds
            if self.parked[robot] >= self.settings.parking_seconds:
                self.announce(f"{'AB'[robot.team]} parked in its goal")
                self.send_off(robot, "parking_fouls")

    def send_off(self, robot: Robot, foul: str) -> None:
        """The robot goes to the side of its own half. It drives there, so nobody has to walk."""
        self.count(robot.team, foul)
        self.parked[robot] = 0.0
        robot.place(*self.mirror(robot.team, 0.4 * self.width, 1.5 * robot.radius))

    def show(self) -> None:
        """Tell strategies and spectators how near each call is. The leaders' LEDs are lit."""
        still = self.time - self.moved_at if self.conceded is None else 0
        stuck_in = self.settings.stuck_seconds - still
        self.publish("stuck_in", round(max(stuck_in, 0), 1))
        self.publish("next_scrum", self.next_scrum)
        if 0 < stuck_in < still:
            self.draw_gauge(self.ball, 3 * self.ball.radius, stuck_in / still)
        leader = self.leader()
        for number, (robot, parked) in enumerate(self.parked.items()):
            robot.set_leds(robot.team == leader)
            self.publish(f"parked_{number}", round(parked, 1))
            if parked > 1:
                self.draw_gauge(robot, 1.3 * robot.radius, parked / self.settings.parking_seconds)
