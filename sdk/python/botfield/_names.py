"""Advice on a name that doesn't exist: what the author probably meant, and where it is."""

from __future__ import annotations

import builtins
import difflib
import math
import re
import sys
from collections.abc import Iterable
from types import FrameType, ModuleType

from botfield import _advice, duel, fish, general, robomaster
from botfield._lints import state_in_world
from botfield._loader import main_module
from botfield.common import BaseWorld, Pose

# The words that people guess, by the names that they may stand for, ignoring case and underscores.
GUESSES = {
    "health": "hp life lives hitpoints energy",
    "fire attack": "shoot shot fire attack",
    "start_charging": "charging chargegun startcharge reload load",
    "x y": "pos position location loc coords coordinates posx posy",
    "angle": "rotation direction dir theta yaw orientation facing heading",
    "angle_to": "bearing bearingto directionto",
    "distance_to": "distance dist distto range",
    "vx vy": "speed velocity vel",
    "enemy enemies": "opponent opponents enemy rival target other foe player2",
    "me": "robot myrobot bot player self myself tank unit",
    "turn_to": "turn rotate face aim aimat lookat turnleft turnright",
    "drive_to": "goto moveto",
    "drive swim": "move go forward forwards moveforward backward back stop left right turn rotate "
    "turnleft turnright setspeed setmotors motors drive speed leftmotor rightmotor",
    "time tick": "t ticks clock frame step",
    "obstacles": "obstacle",
}
OTHER_LANGUAGES = {"true": "True", "false": "False", "null": "None", "none": "None", "nil": "None"}
MODULES = {name: f"import {name}" for name in ("math", "random", "time", "sys", "os", "numpy")}
MODULES["np"] = "import numpy as np"
GAMES = {"duel": duel, "robomaster": robomaster, "fish-polo": fish, "football": general}


def public_names(thing: object) -> list[str]:
    return [name for name in dir(thing) if not name.startswith("_")]


def things_in(world: BaseWorld | None) -> list[object]:
    """Return the world, `me`, and the other bodies and places that it holds."""
    if world is None:
        return []
    values = [getattr(world, "me", None), *vars(world).values(), world.walls]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [world, *(item for item in items if isinstance(item, Pose)), Pose(0, 0)]


def usage(thing: object, name: str) -> str:
    """Return how a member is written: with its parameters if it is a method."""
    code = getattr(getattr(type(thing), name, None), "__code__", None)
    return f"{name}({', '.join(code.co_varnames[1 : code.co_argcount])})" if code else name


def plain(name: str) -> str:
    return re.sub("^get(?=.)", "", name.replace("_", "").lower())


def meant(name: str, names: Iterable[str], cutoff: float = 0.75) -> list[str]:
    """Return those of `names` that `name` may stand for, as a synonym or a slip."""
    known = {plain(it): it for it in names}
    if plain(name) in known:
        return [known[plain(name)]]
    synonyms = [
        it
        for real, guesses in GUESSES.items()
        if plain(name) in guesses.split()
        for it in real.split()
    ]
    similar = difflib.get_close_matches(plain(name), list(known), 1, cutoff)
    return [it for it in synonyms if plain(it) in known] or [known[it] for it in similar]


def either(choices: Iterable[str]) -> str:
    return "Did you mean " + " or ".join(f"`{choice}`" for choice in choices) + "?"


def other_game(name: str) -> str:
    """Return advice to choose the game, if the file names none and another game has this name."""
    if hasattr(main_module, "GAME"):
        return ""
    for game, module in GAMES.items():
        for kind in (getattr(module, it, None) for it in ("World", "Unit", "Robot", "Fish")):
            if kind and (hasattr(kind, name) or name in kind.__init__.__code__.co_names):
                return f" If the file is for a game that has it, such as {game}, see --game."
    return ""


def missing_member(kind: str, name: str, line: str, world: BaseWorld | None) -> str:
    """Advise on reading or setting `name` on an object of the class called `kind`."""
    things = things_in(world)
    thing = next((it for it in things if type(it).__name__ == kind), None)
    is_known = any(hasattr(it, name) for it in things)
    if kind == "list" and is_known:
        return (
            "That is a list. Take one of it, as in `world.enemies[0]`, or loop over it with `for`."
        )
    if kind == "tuple" and name in ("x", "y"):
        return "That is a plain pair. Take it apart with `x, y = pair`."
    if kind in ("function", "method") and is_known:
        return "The name before the dot is a function: call it with parentheses first."
    if thing is None:
        return ""
    me = things[1]
    assignment = re.compile(rf"(\w+)\.{name}\s*[-+*/]?=(?!=)")
    owners = [it for text in _advice.sources.values() for it in assignment.findall(text)]
    if thing is world and any(owner != "self" for owner in owners):
        return state_in_world(name) + "."
    if assignment.search(line):
        command = usage(me, "swim" if hasattr(me, "swim") else "drive")
        return (
            f"It can't be set. Move with `{command}`, and keep your own values in global variables."
        )
    if thing is world and hasattr(me, name):
        return f"It belongs to your robot: write `world.me.{usage(me, name)}`."
    if thing is not world and hasattr(world, name):
        return f"It belongs to the world: write `world.{usage(world, name)}`."
    guesses = [usage(thing, it) for it in meant(name, public_names(thing))]
    if not guesses and thing is world:
        guesses = [f"world.me.{usage(me, it)}" for it in meant(name, public_names(me))]
    advice = either(guesses) if guesses else f"It has: {', '.join(public_names(thing))}."
    # A name with a likely meaning here is a guess, unless the file imports another game's world.
    imports = re.search(r"botfield\.(robomaster|fish|general)", "".join(_advice.sources.values()))
    return advice + ("" if is_known or (guesses and not imports) else other_game(name))


def missing_in_module(module: ModuleType | None, name: str) -> str:
    guesses = meant(name, public_names(module)) if module else []
    if hasattr(builtins, name):
        return f"Write just `{name}`, which needs no module."
    return either(guesses) if guesses else ""


def missing_variable(name: str, frame: FrameType, world: BaseWorld | None) -> str:
    """Advise on a variable or a function that `frame` uses and nothing defines."""
    code = frame.f_code
    is_top_level = code.co_name == "<module>"
    if name in ("world", "me", "enemy") and is_top_level:
        return (
            "The world exists only inside move(world), which botfield calls in every tick. "
            "Indent this line into move(), and don't call move() yourself."
        )
    if name == "world" and code.co_name == "move" and code.co_argcount:
        return f"This move() calls it `{code.co_varnames[0]}`. Write `def move(world):`."
    if name in ("world", "me", "enemy") and code.co_name != "move" and "<" not in code.co_name:
        return f"Pass it in from move(), as a parameter: `def {code.co_name}({name}):`."
    if name in OTHER_LANGUAGES:
        return f"Python spells it `{OTHER_LANGUAGES[name]}`."
    if name in MODULES:
        return f"Add `{MODULES[name]}` at the top of the file."
    if hasattr(sys.modules["botfield"], name) and name[0].isupper():
        return f"Add `from botfield import {name}` at the top of the file."
    for module in (math, sys.modules["random"]):
        if hasattr(module, name.lower()) and len(name) > 1:
            owner = module.__name__
            return f"Write `{owner}.{name.lower()}`, with `import {owner}` at the top of the file."
    if name == "sleep":
        return "A strategy can't sleep. Choose by the clock instead: `if world.time < 1:`."
    for prefix, thing in zip(("world", "world.me"), things_in(world)):
        if hasattr(thing, name):
            return f"Write `{prefix}.{usage(thing, name)}`."
    variables = [*frame.f_locals, *frame.f_globals, *dir(builtins)]
    guesses = meant(name, (it for it in variables if not it.startswith("_")))
    if re.search(rf"^\s*def {name}\(", _advice.sources[code.co_filename], re.MULTILINE):
        return "Define it above this line, outside any other function or class."
    if guesses:
        return either(guesses)
    return f"Give it a value first. To keep it between ticks, write `{name} = 0` above `def move`."
