"""Builds a world for a unit test, and reads what a strategy commanded in it.

    world = duel_world(me=at(0.5, 0.5, charge=99), enemy=(1.5, 0.5), obstacles=[(1.0, 0.5)])
    move(world)
    assert not commands(world.me).fire

A place is ``(x, y)``, ``(x, y, angle)`` or `at`. `me` and `enemy` take one place, or a list with
one for each robot of that side. A side that you leave out stands at its start. All else comes from
botfield itself: `game`, `config`, `profile` and `map` are `botfield sim`'s flags, and `config` may
also be a dict. `time` is the seconds played, and `team` is your team's number.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, overload

from botfield import duel, fish, general, robomaster
from botfield._scene import File, Placed, Scene, Spot, moved

__all__ = ["at", "commands", "duel_world", "fish_world", "general_world", "robomaster_world"]

_ROBOMASTER_TEAM_SIZE = 3


def at(x: float, y: float, angle: float = 0.0, **fields: Any) -> Placed:
    """A place, with other fields of what is there: ``at(0.5, 0.5, health=10, vx=0.2)``."""
    return Placed(x, y, angle, fields)


def duel_world(
    *,
    me: Spot | list[Spot] | None = None,
    enemy: Spot | list[Spot] | None = None,
    obstacles: Sequence[Spot] = (),
    zone: Spot | None = None,
    shots: Sequence[Spot] = (),
    pickups: Sequence[Spot] = (),
    game: str = "duel",
    teams: int = 2,
    time: float = 0.0,
    team: int = 0,
    config: File | Mapping[str, Any] | None = None,
    profile: File | None = None,
) -> duel.World:
    """One tick of a duel. It has only the obstacles that you give."""
    scene = Scene(game, "duel", team, teams, config, profile=profile)
    rules, state = scene.start["rules"], scene.state
    scene.set_time(time)
    scene.place_robots("units", me, enemy)
    scene.place_discs("obstacles", obstacles, rules["obstacles"]["radius"])
    scene.number("units", "obstacles")
    shot = {"team": (team + 1) % teams, "damage": round(rules["gun"]["damage"])}
    scene.place("shots", shots, {**dict.fromkeys(("x", "y", "vx", "vy")), **shot})
    pickup = {"radius": rules["pickups"]["radius"], "time_left": rules["pickups"]["lifetime"]}
    scene.place("pickups", pickups, {"x": 0, "y": 0, "kind": "health", **pickup})
    if zone is not None:
        state["zone"] = moved(state["zone"], zone)
    return duel.World(scene.start, scene.tick, state)


def general_world(
    game: File,
    *,
    me: Spot | list[Spot] | None = None,
    enemy: Spot | list[Spot] | None = None,
    balls: Sequence[Spot] | None = None,
    obstacles: Sequence[Spot] = (),
    scores: Sequence[int] | None = None,
    values: Mapping[str, float] | None = None,
    teams: int = 2,
    time: float = 0.0,
    team: int = 0,
    config: File | Mapping[str, Any] | None = None,
    profile: File | None = None,
) -> general.World:
    """One tick of "football", "sumo" or a game's file. It has only the obstacles that you give."""
    scene = Scene(game, "general", team, teams, config, profile=profile)
    rules, state = scene.start["rules"], scene.state
    scene.set_time(time)
    scene.set_scores(scores)
    scene.place_robots("robots", me, enemy)
    scene.place_discs("obstacles", obstacles, rules["obstacles"]["radius"])
    scene.place_discs("balls", balls, rules["ball"]["radius"])
    scene.number("robots", "obstacles", "balls")
    state["values"] += [{"name": name, "value": value} for name, value in (values or {}).items()]
    return general.World(scene.start, scene.tick, state)


def robomaster_world(
    *,
    me: Spot | list[Spot] | None = None,
    enemy: Spot | list[Spot] | None = None,
    scores: Sequence[int] | None = None,
    game: str = "robomaster",
    map: File | None = None,
    time: float = 0.0,
    team: int = 0,
    config: File | Mapping[str, Any] | None = None,
) -> robomaster.World:
    """One tick of RoboMaster. A list of robots holds the infantry, the hero and the sentry."""
    scene = Scene(game, "robomaster", team, 2, config, map=map)
    scene.set_time(time)
    scene.set_scores(scores)
    scene.place_robots("units", me, enemy)
    for side, spots in ((team, me), (1 - team, enemy)):
        robots = [it for it in scene.state["units"] if it["team"] == side and spots is not None]
        if len(robots) > _ROBOMASTER_TEAM_SIZE:
            raise ValueError(f"a team has at most {_ROBOMASTER_TEAM_SIZE} robots")
        for number, robot in enumerate(robots):
            robot["id"] = _ROBOMASTER_TEAM_SIZE * side + number
    scene.own_robots("units")
    return robomaster.World(scene.start, scene.tick, scene.state)


def fish_world(
    game: str = "fish-polo",
    *,
    me: Spot | list[Spot] | None = None,
    enemy: Spot | list[Spot] | None = None,
    balls: Sequence[Spot] | None = None,
    scores: Sequence[int] | None = None,
    values: Mapping[str, float] | None = None,
    time: float = 0.0,
    team: int = 0,
    config: File | Mapping[str, Any] | None = None,
) -> fish.World:
    """One tick of a fish mission. What you place is exactly there, with no noise."""
    scene = Scene(game, "fish", team, 2, config)
    scene.set_time(time)
    scene.set_scores(scores)
    scene.place_robots("fish", me, enemy)
    scene.place("balls", balls, {})
    scene.number("fish", "balls", "moving")
    scene.state["values"].update(values or {})
    return fish.World(scene.start, scene.tick, scene.state)


class DuelCommands(NamedTuple):
    """What a robot in the duel was told."""

    left: float = 0.0
    right: float = 0.0
    start_charging: bool = False
    fire: bool = False


class GeneralCommands(NamedTuple):
    """What a robot in football, sumo or a game's file was told."""

    left: float
    right: float
    actions: dict[str, float]
    """The value of each of the game's extra actions, by name."""


class RoboMasterCommands(NamedTuple):
    """What a robot in RoboMaster was told."""

    velocity: float = 0.0
    rotation: float = 0.0
    attack: bool = False


class FishCommands(NamedTuple):
    """The gears that a fish was told."""

    speed: float = 0
    turn: float = fish.STRAIGHT


@overload
def commands(robot: duel.Unit) -> DuelCommands: ...
@overload
def commands(robot: general.Robot) -> GeneralCommands: ...
@overload
def commands(robot: robomaster.Robot) -> RoboMasterCommands: ...
@overload
def commands(robot: fish.Fish) -> FishCommands: ...
def commands(robot: duel.Unit | general.Robot | robomaster.Robot | fish.Fish) -> tuple[Any, ...]:
    """What one of your robots has been told in this tick: ``commands(world.me).left``."""
    action = getattr(robot, "_action", None)
    if action is None:
        raise ValueError("commands() takes a robot of yours, as in commands(world.me)")
    given = {name: value for name, value in action.items() if name != "id"}
    if isinstance(robot, duel.Unit):
        return DuelCommands(**given)
    if isinstance(robot, robomaster.Robot):
        return RoboMasterCommands(**given)
    if isinstance(robot, fish.Fish):
        return FishCommands(**given)
    names = robot._messages.start["actions"]
    actions = dict.fromkeys(names, 0.0) | dict(zip(names, given.get("actions", ())))
    return GeneralCommands(given.get("left", 0.0), given.get("right", 0.0), actions)
