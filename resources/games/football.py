"""Football: push the ball into the other team's goal.

Team 0 defends the left end. Every place is given as team 0 sees it, and `mirror` turns it round
for team 1. Sizes follow from the field's and the robots', so the game fits any arena.
"""

from __future__ import annotations

import random

from botfield.referee import Referee, Robot, Zone

CONFIRM_SECONDS = 0.1  # A call must hold this long, so that one bad picture decides nothing.
HIDDEN_SECONDS = 1.0  # A ball that robots hide for longer is judged where it should be.
CHEER_SECONDS = 1.5  # Play stops this long after a goal, so that everyone sees the ball in it.
GREY = 0x56637A
# Where each of a team's robots kicks off, in fractions of the field's width and height.
FORMATION = [(0.3, 0.5), (0.2, 0.25), (0.2, 0.75)]


class Football(Referee):
    SETTINGS = {
        "duration": 120,
        "units_per_team": 1,
        "goals_to_win": 3,
        "goal_width": 0.6,  # a fraction of the field's height
        "scrum_seconds": 2.5,
        "free_kick_seconds": 3.0,
        "stuck_seconds": 8.0,
        "parking_seconds": 5.0,
    }

    def setup(self) -> None:
        self.require_setting("teams", 2, 2)
        self.require_setting("units_per_team", 1, len(FORMATION))
        self.require_setting("goals_to_win", 1, 1000)
        self.require_setting("goal_width", 0.2, 1)
        self.radius = self.settings.robot.radius
        # Robots that take over 0.2 s to drive their own radius get up to twice the time.
        pace = min(max(self.radius / self.settings.robot.top_speed / 0.2, 1), 2)
        self.seconds = {}
        for rule in ("scrum", "free_kick", "stuck", "parking"):
            self.require_setting(f"{rule}_seconds", 1, 86400)
            self.seconds[rule] = pace * getattr(self.settings, f"{rule}_seconds")
        self.ball = self.add_ball(self.width / 2, self.height / 2)
        self.goal_depth = max(self.radius, 4 * self.ball.radius)
        self.goal_width = self.settings.goal_width * self.height
        self.areas = []
        for team in self.teams:
            # The area reaches one robot's length beyond the goal, and half that beside it.
            depth, span = self.goal_depth + 2 * self.radius, self.goal_width + 2 * self.radius
            self.areas.append(self.add_end_zone("area", team, depth, min(span, self.height)))
            self.areas[team].colour = GREY
            self.add_end_zone("goal", team, self.goal_depth, self.goal_width)
            for _ in range(self.settings.units_per_team):
                self.add_robot(team, self.ball.x, self.ball.y)
            for statistic in ("own_goals", "scrums_won", "stuck_balls", "outs", "parking_fouls"):
                self.count(team, statistic, 0)
        # The ball is only ever put on one of three spots, which a floor can have in tape.
        self.spots = [(self.width * quarter / 4, self.height / 2) for quarter in (1, 2, 3)]
        for spot in self.spots:
            self.draw_circle(spot, 3 * self.ball.radius, GREY)
        # One team wins the toss and kicks off, so the other gets the first scrum.
        self.next_scrum = random.choice(self.teams)
        self.kick_off(1 - self.next_scrum)
        self.show()

    def add_end_zone(self, name: str, team: int, depth: float, span: float) -> Zone:
        x, y, _ = self.mirror(team, depth / 2, self.height / 2)
        return self.add_zone(name, x, y, width=depth, height=span, team=team)

    def tick(self) -> None:
        if self.conceded is None:
            self.judge_parking()
            self.judge_scrum()
            self.judge_ball()
        elif self.time >= self.cheer_until:
            self.kick_off(self.conceded)
        self.show()

    def kick_off(self, kickers: int) -> None:
        """Each team lines up in its own half, and one of the kickers stands at the ball."""
        for team in self.teams:
            for number, robot in enumerate(self.robots_of(team)):
                x, y = FORMATION[number][0] * self.width, FORMATION[number][1] * self.height
                if team == kickers and number == 0:
                    x = self.width / 2 - 2.5 * self.radius
                # Chance keeps two equal strategies from playing mirror images of each other.
                robot.place(*self.mirror(team, x, y + random.uniform(-1, 1) * self.radius))
                robot.enable()
        self.conceded: int | None = None
        self.parked = dict.fromkeys(self.robots, 0.0)
        self.put_ball(self.spots[1])
        self.announce(f"{self.label_of(kickers)} kicks off", 1.0)

    def put_ball(self, spot: tuple[float, float]) -> None:
        """In an arena a person must walk over for this, so the rules ask for it seldom."""
        self.ball.place(*spot)
        self.last_touch: Robot | None = None
        self.resting_place, self.scrum_line = spot, spot[0]
        self.moved_at = self.in_play_at = self.open_play_at = self.time

    def judge_ball(self) -> None:
        """Call a goal, a ball that has left by an open edge, or a ball that is stuck."""
        ball = self.ball
        touching = [robot for robot in self.robots if robot.touches(ball)]
        self.last_touch = min(touching, key=ball.distance_to, default=self.last_touch)
        to_edge = min(ball.x, self.width - ball.x, ball.y, self.height - ball.y)
        conceding = [team for team in self.teams if self.is_in_goal(team)]
        if not conceding and (to_edge >= 0 or ball.touches_wall()):
            self.in_play_at = self.time
        if ball.distance_to(self.resting_place) > self.radius:
            self.resting_place, self.moved_at = (ball.x, ball.y), self.time
        is_confirmed = self.time - self.in_play_at >= CONFIRM_SECONDS
        is_still = self.time - self.moved_at >= self.seconds["stuck"]
        if is_confirmed and conceding:
            self.goal(conceding[0])
        elif is_confirmed:
            self.announce("Out")
            if self.last_touch:
                self.count(self.last_touch.team, "outs")
                self.free_kick(1 - self.last_touch.team, "Out")
            self.put_ball(self.nearest_spot())
        elif is_still and (touching or to_edge < self.radius):
            self.count(int(ball.x > self.width / 2), "stuck_balls")
            self.announce("Stuck ball")
            self.put_ball(self.nearest_spot())

    def nearest_spot(self) -> tuple[float, float]:
        gaps = {spot: min(robot.distance_to(spot) for robot in self.robots) for spot in self.spots}
        free = [spot for spot in self.spots if gaps[spot] > 2 * self.radius]
        return min(free or self.spots, key=self.ball.distance_to)

    def is_in_goal(self, team: int) -> bool:
        """The cameras must see the whole ball in the box. It has no posts, so any side will do."""
        seen = self.ball.raw if self.ball.raw_age < HIDDEN_SECONDS else self.ball
        x, y, _ = self.mirror(team, seen.x, seen.y)
        is_over_line = x + self.ball.radius < self.goal_depth
        return is_over_line and abs(y - self.height / 2) + self.ball.radius < self.goal_width / 2

    def goal(self, conceding: int) -> None:
        """A goal counts whoever touched the ball last. The team that conceded it kicks off."""
        scorers = 1 - conceding
        self.scores[scorers] += 1
        self.announce(f"Goal for {self.label_of(scorers)}!", CHEER_SECONDS)
        if self.last_touch and self.last_touch.team == conceding:
            self.count(conceding, "own_goals")
            self.announce(f"Own goal! {self.label_of(scorers)} scores", CHEER_SECONDS)
        self.conceded, self.cheer_until = conceding, self.time + CHEER_SECONDS
        for robot in self.robots:
            robot.disable()
        if self.scores[scorers] >= self.settings.goals_to_win:
            self.end(scorers, "goals")

    def judge_scrum(self) -> None:
        """When both teams crowd the ball and neither gains ground, they take turns to get it."""
        crowd = [robot for robot in self.robots if robot.distance_to(self.ball) < 3 * self.radius]
        teams = {robot.team for robot in crowd if robot.is_enabled}
        if len(teams) < 2 or abs(self.ball.x - self.scrum_line) > 2 * self.radius:
            self.scrum_line, self.open_play_at = self.ball.x, self.time
        elif self.time - self.open_play_at >= self.seconds["scrum"]:
            self.count(self.next_scrum, "scrums_won")
            self.free_kick(self.next_scrum, "Scrum")
            self.next_scrum = 1 - self.next_scrum

    def free_kick(self, team: int, why: str) -> None:
        """The other team must stand still for a while."""
        self.announce(f"{why}: free kick for {self.label_of(team)}", 1.5)
        for robot in self.robots_of(1 - team):
            robot.disable(self.seconds["free_kick"])

    def judge_parking(self) -> None:
        """A robot that waits in its own area, with the ball elsewhere, is sent to the side."""
        for robot in self.robots:
            area = self.areas[robot.team]
            if not area.contains(robot):
                self.parked[robot] = max(self.parked[robot] - self.tick_seconds, 0)
            elif robot.is_enabled and not area.contains(self.ball):
                self.parked[robot] += self.tick_seconds
            if self.parked[robot] >= self.seconds["parking"]:
                self.parked[robot] = 0
                self.count(robot.team, "parking_fouls")
                self.announce(f"{self.label_of(robot.team)} parked in its goal")
                robot.place(*self.mirror(robot.team, 0.4 * self.width, 1.5 * self.radius))

    def show(self) -> None:
        """Tell strategies and spectators how near each call is. The leaders' LEDs are lit."""
        still = self.time - self.moved_at
        stuck_in = max(self.seconds["stuck"] - still, 0)
        self.publish("stuck_in", round(stuck_in, 1))
        self.publish("next_scrum", self.next_scrum)
        if 0 < stuck_in < still:
            self.draw_gauge(self.ball, 3 * self.ball.radius, stuck_in / still)
        leader = self.leader()
        for number, (robot, parked) in enumerate(self.parked.items()):
            robot.set_leds(robot.team == leader)
            self.publish(f"parked_{number}", round(parked, 1))
            if parked > 1:
                self.draw_gauge(robot, 1.3 * self.radius, parked / self.seconds["parking"])
