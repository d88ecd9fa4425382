"""RoboMaster, as a strategy sees it. Units and axes are as in `botfield.common`."""

from __future__ import annotations

from collections.abc import Sequence

from botfield.common import BaseWorld, Json, Place, Pose, _Messages, _motors, _point, clamped


class Robot(Pose):
    """A robot. Its health, bullets and times are known only if it is yours, and are 0 otherwise."""

    def __init__(self, state: Json, action: Json | None, messages: _Messages) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        self.heading: float = state["heading"]
        """Where its gun points. On wheels, `angle` is ahead of this while it turns."""
        self.id: int = state["id"]
        """Red's infantry, hero and sentry are 0 to 2, and blue's 3 to 5."""
        self.team: int = state["team"]
        """Its team's number."""
        self.kind: str = state["kind"]
        """One of "infantry", "hero" and "sentry"."""
        self.is_mine = action is not None
        """Whether you command it."""
        self.is_alive: bool = state["is_alive"]
        """Whether it is alive."""
        self.in_centre: bool = state["in_centre"]
        """Whether it is in the central zone."""
        self.in_reload: bool = state["in_reload"]
        """Whether it is in its own team's reload zone."""
        self.health: int = state.get("health", 0)
        """Its health, if it is yours, and otherwise 0."""
        self.max_health: int = state.get("max_health", 0)
        """Its full health, if it is yours, and otherwise 0."""
        self.bullets: int = state.get("bullets", 0)
        """The bullets that it has left, if it is yours, and otherwise 0."""
        self.max_bullets: int = state.get("max_bullets", 0)
        """The most bullets that it holds, if it is yours, and otherwise 0."""
        self.cooldown: float = state.get("cooldown", 0.0)
        """Seconds until it can attack again."""
        self.rebirth: float = state.get("rebirth", 0.0)
        """Seconds until it is reborn."""
        self._action = action
        self._messages = messages

    def drive(self, velocity: float, rotation: float) -> None:
        """Go forward and turn left, each from -1 to 1. A robot that isn't told to drive stops."""
        velocity, rotation = _motors(velocity, rotation)
        self._order(velocity=velocity, rotation=rotation)

    def drive_to(self, goal: Place) -> bool:
        """Drive to `goal` round whatever is in the way, and stop there. Call it in every tick.

        It returns whether the robot has arrived.
        """
        commands, has_arrived = self._messages.robomaster().drive_to(self, self.heading, goal)
        self.drive(*commands)
        return has_arrived

    def turn_to(self, target: Place) -> bool:
        """Turn on the spot to face `target`. Call it in every tick.

        It returns whether its gun points there now, within 0.05 radians.
        """
        commands, is_facing = self._messages.robomaster().turn_to(self, self.heading, target)
        self.drive(*commands)
        return is_facing

    def attack(self) -> None:
        """Fire at the enemy in line of sight that is most nearly ahead, if there is one."""
        self._order(attack=True)

    def _order(self, **orders: float) -> None:
        if self._action is None:
            raise ValueError(f"robot {self.id} is not yours: command those in world.mine")
        self._action.update(orders)


class World(BaseWorld):
    """One tick of RoboMaster, as far as your robots see it."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        super().__init__(start, tick, state)
        self.width: float = self.rules["map"]["real_width"]
        """The field's size along x, in metres."""
        self.height: float = self.rules["map"]["real_height"]
        """The field's size along y, in metres."""
        self.radius: float = start["radius"]
        """The radius of the circle around a robot, in metres."""
        self.centre = Pose(*start["centre"])
        """The middle of the central zone."""
        self.reload = Pose(*start["reload"])
        """The middle of your reload zone."""
        self.scores: list[int] = state["scores"]
        """Red's score, and then blue's."""
        self.reward: int = state["reward"]
        """What your team scored in the last tick."""
        self.units = [
            Robot(unit, self._actions.get(unit["id"]), self._messages) for unit in state["units"]
        ]
        """Your robots, dead ones too, and all that they see."""
        self.mine = [unit for unit in self.units if unit.is_mine and unit.is_alive]
        """The live robots that you command."""
        self.enemies = [unit for unit in self.units if unit.team != self.team and unit.is_alive]
        """The live enemies that your robots see."""

    @property
    def me(self) -> Robot:
        """Your first live robot, or else your first."""
        return self.mine[0] if self.mine else next(unit for unit in self.units if unit.is_mine)

    def is_clear(self, start: Place, end: Place, margin: float = 0.0) -> bool:
        """Whether the straight line between two places keeps `margin` from every wall."""
        (x, y), (end_x, end_y) = _point(start), _point(end)
        path_x, path_y = end_x - x, end_y - y
        # This is the separating axis test, of the segment against each wall grown by the margin.
        for wall in self._walls:
            half_x = wall["shape"]["length"] / 2 + margin
            half_y = wall["shape"]["width"] / 2 + margin
            offset_x, offset_y = x + path_x / 2 - wall["x"], y + path_y / 2 - wall["y"]
            if (
                abs(offset_x) < half_x + abs(path_x) / 2
                and abs(offset_y) < half_y + abs(path_y) / 2
                and abs(path_x * offset_y - path_y * offset_x)
                <= half_x * abs(path_y) + half_y * abs(path_x)
            ):
                return False
        return True

    def line_of_sight(self, start: Place, end: Place, margin: float = 0.0) -> bool:
        """Whether no wall lies within `margin` metres of the line between two places."""
        return self._messages.robomaster().line_of_sight(start, end, margin)

    def path(self, robot: Robot, goal: Place) -> list[Pose]:
        """The corners of the shortest way to `goal` that `robot` fits through, and then its end.

        If the robot doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
        """
        return self._messages.robomaster().path(robot, goal)

    def act(self, unit: int, values: Sequence[float]) -> None:
        """Command a robot as a learner does: velocity, rotation, and an attack if above 0."""
        self._actions[unit].update(
            velocity=clamped(values[0]), rotation=clamped(values[1]), attack=bool(values[2] > 0)
        )
