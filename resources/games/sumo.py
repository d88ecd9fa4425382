"""Sumo: push the other robot out of the ring, or control the round for long enough.

Equal robots can't move each other, and none can be pushed sideways. So two rules decide a push.
Control is won on the centre or at the other's side. It costs stamina, and a tired robot is weak.
The ring never moves or shrinks, so it can be taped. Its size follows from the field and the robots.
"""

from __future__ import annotations

import math
import random

from botfield.common import Place
from botfield.referee import Referee, Robot

CONFIRM_SECONDS = 0.1  # A robot must stay out this long, so that one bad picture decides nothing.
CHEER_SECONDS = 2.0  # Play stops this long after a round, so that everyone sees how it ended.
FRONT = math.radians(45)  # A robot faces what is within this angle of its heading.
FLANK = math.radians(60)  # Its side and back begin at this angle.
CONTROL_COST = 0.1  # The stamina, of 1, that a second of control costs.
REST_GAIN = 0.1  # The stamina that a second of rest brings back.
STAMINA_MARGIN = 0.15  # A robot is tired if it has this much less than the other.
TIRED_POWER = 0.5  # A tired robot pushes with this fraction of the other's power.
GREY = 0x56637A


class Sumo(Referee):
    SETTINGS = {
        "duration": 120,
        "rounds_to_win": 3,
        "round_seconds": 20.0,
        "control_to_win": 8.0,  # seconds
        "ring_radius": 0.0,  # metres; 0 makes it as large as suits the field and the robots
    }

    def setup(self) -> None:
        self.require_setting("teams", 2, 2)
        self.require_setting("rounds_to_win", 1, 1000)
        self.require_setting("round_seconds", 1, 86400)
        self.require_setting("control_to_win", 1, 86400)
        robot, x, y = self.settings.robot, self.width / 2, self.height / 2
        # A robot must be able to leave the ring before it meets a wall or an edge.
        largest = min(x, y) - 1.5 * robot.radius
        if self.settings.ring_radius:
            self.require_setting("ring_radius", 2 * robot.radius, largest)
        # Whole centimetres are easier to tape.
        radius = self.settings.ring_radius or math.floor(100 * min(largest, 6 * robot.radius)) / 100
        if radius < 2 * robot.radius:
            raise ValueError(f"these robots need a field of {7 * robot.radius:g} m each way")
        self.ring = self.add_zone("ring", x, y, radius)
        # A robot whose centre is in this zone covers the middle of the ring, and only one can.
        self.centre = self.add_zone("centre", x, y, robot.radius)
        # The safety stage lets no robot push with more power than this.
        self.push_power = min(robot.bump_speed, robot.speed_cap, robot.top_speed) / robot.top_speed
        for team in self.teams:
            self.add_robot(team, x, y)
            for statistic in ("ring_outs", "control_wins", "control_seconds"):
                self.count(team, statistic, 0)
        self.round = 0
        self.begin_round()
        self.tell_strategies()

    def tick(self) -> None:
        if self.cheer_until is None:
            first, second = self.robots
            # The gap is wider than `touches` allows, so that a bounce doesn't end a push.
            is_clinch = first.distance_to(second) < 2.3 * first.radius
            self.judge_stamina(is_clinch, self.judge_control(is_clinch))
            self.judge_round()
        elif self.time >= self.cheer_until:
            self.begin_round()
        self.tell_strategies()
        self.show()

    def time_up(self) -> None:
        """The most rounds win. If those are level, the control in the unfinished round decides."""
        if self.leader() is None and self.cheer_until is None:
            self.end_round(self.ahead_in(self.control), "control_wins", "more control")
        self.end(self.leader(), "time")

    def begin_round(self) -> None:
        """The robots start opposite each other. Chance picks the line, and turns each a little."""
        line, reach = random.uniform(-1, 1), 0.65 * self.ring.radius
        x, y = self.ring.x - reach * math.cos(line), self.ring.y - reach * math.sin(line)
        for robot in self.robots:
            robot.place(*self.mirror(robot.team, x, y, line + random.uniform(-1, 1)))
            robot.enable()
            robot.limit(1)
        self.round += 1
        self.round_ends = self.time + self.settings.round_seconds
        self.cheer_until: float | None = None
        self.stamina = [1.0, 1.0]
        self.control = [0.0, 0.0]
        self.inside_at = [self.time, self.time]
        self.announce(f"Round {self.round}", 1.0)

    def rival_of(self, robot: Robot) -> Robot:
        return self.robots[1 - robot.team]

    def is_tired(self, robot: Robot) -> bool:
        return self.stamina[robot.team] < self.stamina[1 - robot.team] - STAMINA_MARGIN

    def is_flanking(self, robot: Robot) -> bool:
        rival = self.rival_of(robot)
        return abs(robot.angle_to(rival)) < FRONT and abs(rival.angle_to(robot)) > FLANK

    def judge_control(self, is_clinch: bool) -> Robot | None:
        """A robot has control while it is at the other's side or back, or else on the centre."""
        flanking = [robot for robot in self.robots if is_clinch and self.is_flanking(robot)]
        claims = flanking or [robot for robot in self.robots if self.centre.contains(robot)]
        holder = claims[0] if len(claims) == 1 else None
        self.centre.team = holder.team if holder else None
        if holder:
            self.control[holder.team] += self.tick_seconds
            self.count(holder.team, "control_seconds", self.tick_seconds)
        return holder

    def judge_stamina(self, is_clinch: bool, holder: Robot | None) -> None:
        """Control costs stamina, but not while driving a tired robot back. Being apart rests."""
        for robot in self.robots:
            is_driving_back = (
                is_clinch and self.is_tired(self.rival_of(robot)) and not self.is_flanking(robot)
            )
            if robot is holder and not is_driving_back:
                self.stamina[robot.team] -= CONTROL_COST * self.tick_seconds
            elif not is_clinch:
                self.stamina[robot.team] += REST_GAIN * self.tick_seconds
        self.stamina = [min(max(stamina, 0), 1) for stamina in self.stamina]
        for robot in self.robots:
            robot.limit(TIRED_POWER * self.push_power if is_clinch and self.is_tired(robot) else 1)

    def judge_round(self) -> None:
        """A round ends when the cameras see a robot's centre outside the ring, or by control."""
        for robot in self.robots:
            if self.ring.contains(robot.raw):
                self.inside_at[robot.team] = self.time
        if self.time - min(self.inside_at) >= CONFIRM_SECONDS:
            # If both are out, the one that left first loses.
            winner = self.ahead_in(self.inside_at)
            self.end_round(winner, "ring_outs", "ring-out")
        elif max(self.control) >= self.settings.control_to_win:
            self.end_round(self.ahead_in(self.control), "control_wins", "control")
        elif self.time >= self.round_ends:
            self.end_round(self.ahead_in(self.control), "control_wins", "more control")

    def ahead_in(self, amounts: list[float]) -> int | None:
        return None if amounts[0] == amounts[1] else amounts.index(max(amounts))

    def end_round(self, winner: int | None, statistic: str, why: str) -> None:
        self.cheer_until = self.time + CHEER_SECONDS
        for robot in self.robots:
            robot.disable()
        if winner is None:
            self.announce("Nobody wins the round", CHEER_SECONDS)
            return
        self.scores[winner] += 1
        self.count(winner, statistic)
        self.announce(f"Round to {self.label_of(winner)}: {why}", CHEER_SECONDS)
        if self.scores[winner] >= self.settings.rounds_to_win:
            self.end(winner, "rounds")

    def tell_strategies(self) -> None:
        """Rounded values change less often, which keeps replays small."""
        self.publish("round_time_left", round(max(self.round_ends - self.time, 0), 1))
        for team in self.teams:
            self.publish(f"control_{team}", round(self.control[team], 1))
            self.publish(f"stamina_{team}", round(self.stamina[team], 2))

    def show(self) -> None:
        """Each team has two dials beside the ring. The robot in control has its LEDs lit."""
        for robot in self.robots:
            team, size = robot.team, 1.3 * robot.radius
            control, stamina = round(self.control[team], 1), round(self.stamina[team], 2)
            robot.set_leds(team == self.centre.team)
            x, _, _ = self.mirror(team, max(self.ring.x - self.ring.radius - 2 * size, size), 0)
            upper, lower = (x, self.ring.y + size), (x, self.ring.y - 1.5 * size)
            self.draw_dial(upper, size, team, control / self.settings.control_to_win, "control")
            label = "TIRED" if self.is_tired(robot) else "stamina"
            self.draw_dial(lower, size, team, stamina, label)

    def draw_dial(self, at: Place, size: float, team: int, fill: float, label: str) -> None:
        self.draw_circle(at, size, GREY)
        self.draw_gauge(at, size, fill, self.colour_of(team))
        self.draw_text(at, label, self.colour_of(team))
