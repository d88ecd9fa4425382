"""Finds likely mistakes in a strategy's source that raise no error."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from botfield._advice import MOTOR_RANGE
from botfield._syntax import (
    EXITS,
    MOTION_COMMANDS,
    Function,
    called_name,
    is_calculation,
    names_in,
    number,
)

Finding = tuple[int, str]
"""A line, and the advice on it."""

COMMANDS = {*MOTION_COMMANDS, "fire", "start_charging", "attack", "perform"}
# No angle of the world is beyond pi, so a number from here on is in degrees.
MIN_DEGREES = 4
# Below this, a number with a fraction may be a multiple of pi, such as 4.71 or 6.28.
MAX_RADIANS = 13
ONE_TICK = "A command takes effect only after move() returns"
USE_TIME = "To do one thing after another, choose by the clock: `if world.time < 1: ... else: ...`"


def is_degrees(node: ast.AST) -> bool:
    size = number(node) or 0
    return size >= MIN_DEGREES and (size % 1 == 0 or size > MAX_RADIANS)


class Checker(Function):
    """Looks for mistakes in one function. No length in the game is over `field_size`, in metres."""

    def __init__(self, function: ast.FunctionDef, field_size: float) -> None:
        super().__init__(function)
        self.field_size = field_size

    def check_units(self, one: ast.expr, other: ast.expr, operator: ast.AST) -> Iterator[Finding]:
        size = number(other)
        if size is None:
            return
        is_angle = self.is_angle(one)
        is_length = self.reads(one, ("x", "y"), ("distance_to",))
        if is_angle and is_degrees(other):
            advice = f"angles are in radians, from -3.14 to 3.14, and {size:g} looks like degrees"
            yield other.lineno, f"{advice}. Write math.radians({size:g}), after `import math`"
        elif is_angle and isinstance(operator, ast.Eq) and not (size == 0 and self.divides):
            advice = "a measured angle is almost never exactly equal to a number"
            yield other.lineno, f"{advice}. Allow a margin, as in `abs(error) < 0.05`"
        elif is_length and isinstance(operator, ast.cmpop) and size > self.field_size:
            advice = f"positions and distances are in metres, and {size:g} is far beyond the field"
            yield other.lineno, f"{advice}. Its size is world.width by world.height"

    def check_call(self, call: ast.Call, may_sleep: bool) -> Iterator[Finding]:
        name = called_name(call)
        owner = getattr(getattr(call.func, "value", None), "id", "time")
        if name == "sleep" and owner == "time" and not may_sleep:
            advice = "sleep() stops your program, and the robot doesn't move meanwhile"
            yield call.lineno, f"{advice}. Remove it. {USE_TIME}"
        elif name == "drive" and len(call.args) == 2 and self.is_command(call):
            if any((number(argument) or 0) > 1 for argument in call.args):
                yield call.lineno, MOTOR_RANGE
        elif name in ("sin", "cos", "tan") and call.args and (number(call.args[0]) or 0) >= 10:
            size = number(call.args[0])
            yield call.lineno, f"{name}() takes radians. For degrees, write math.radians({size:g})"
        elif name == "hasattr" and len(call.args) == 2 and self.function.name == "move":
            # Any other function may be keeping a value for the rest of the tick.
            kept = getattr(call.args[1], "value", None)
            is_world = self.is_world(call.args[0]) or self.is_unit(call.args[0])
            if is_world and kept in self.set_attributes:
                yield call.lineno, state_in_world(str(kept))

    def check_block(self, block: list[ast.stmt]) -> Iterator[Finding]:
        earlier = 0
        for statement in block:
            command = self.motion(statement)
            if command and earlier:
                advice = f"this {command}() replaces the command on line {earlier}"
                fix = f"A default goes above the others. {USE_TIME}"
                yield statement.lineno, f"{advice}. {ONE_TICK}, so only the last counts. {fix}"
            if command or isinstance(statement, ast.If):
                earlier = self.last_motion(statement)
            elif not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Expr)) or (
                called_name(getattr(statement, "value", statement)) == "sleep"
            ):
                # A loop may return before the next command, and sleep() has its own advice.
                earlier = 0

    def check_statement(self, node: ast.stmt, functions: set[str]) -> Iterator[Finding]:
        if isinstance(node, ast.Expr):
            name = getattr(node.value, "attr", getattr(node.value, "id", ""))
            if name in COMMANDS or name in functions:
                written = ast.unparse(node.value)
                call = "()" if name in ("fire", "start_charging", "attack") else "(...)"
                advice = f"`{written}` without parentheses does nothing"
                yield node.lineno, f"{advice}. To call it, write `{written}{call}`"
            elif is_calculation(node.value):
                is_equality = isinstance(getattr(node.value, "ops", [None])[0], ast.Eq)
                advice = "this result is thrown away"
                if node is self.function.body[-1] and self.function.name != "move":
                    advice += f", so {self.function.name}() gives None. Write `return` before it"
                elif is_equality:
                    advice = "`==` only compares. To set a variable, write one `=`"
                else:
                    advice += ". Put it in a variable with `=`, or write `return` before it"
                yield node.lineno, advice
        elif isinstance(node, ast.For) and called_name(node.iter) == "range":
            if any(map(self.motion, node.body)) and not any(
                isinstance(it, EXITS) for it in ast.walk(node)
            ):
                advice = f"this loop takes no game time. {ONE_TICK}, so only the last counts"
                yield node.lineno, f"{advice}. {USE_TIME}"
        elif isinstance(node, (ast.Assign, ast.AugAssign)) and number(node.value) is not None:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Attribute) and self.is_unit(target.value, ("me",)):
                advice = f"setting `{ast.unparse(target)}` changes only this tick's copy"
                fix = "Act by calling a command, and keep your own values in global variables"
                yield node.lineno, f"{advice}. {fix}"

    def check_kept_unit(self) -> Iterator[Finding]:
        """Advise on a `me` that is kept from the first tick, and given commands."""
        commanded = {
            getattr(node.value, "id", "")
            for node in self.nodes
            if isinstance(node, ast.Attribute) and node.attr in COMMANDS
        }
        for branch in (node for node in self.function.body if isinstance(node, ast.If)):
            tested = names_in(branch.test)
            for store in (node for node in branch.body if isinstance(node, ast.Assign)):
                kept = getattr(store.targets[0], "id", "")
                is_once = kept in self.declared and len(self.stores.get(kept, ())) == 1
                is_stale = is_once and kept in commanded and tested & {kept, "tick"}
                if is_stale and self.is_unit(store.value, ("me",)):
                    advice = f"`{kept}` goes stale, and then its commands do nothing"
                    yield store.lineno, f"{advice}. Read `world.me` afresh in every tick"

    def check_variables(self, global_names: set[str]) -> Iterator[Finding]:
        assigned = {node.targets[0] for node in self.nodes if isinstance(node, ast.Assign)}
        changed = {node.target for node in self.nodes if isinstance(node, ast.AugAssign)}
        starts: set[ast.expr] = set()
        steps: set[ast.expr] = set()
        for it in self.function.body if self.function.name == "move" else []:
            if isinstance(it, ast.Assign) and number(it.value) is not None:
                starts.add(it.targets[0])
            elif isinstance(it, ast.AugAssign) and isinstance(it.op, (ast.Add, ast.Sub)):
                steps.update([it.target] if number(it.value) == 1 else [])
        for name, stores in self.stores.items():
            if name in self.declared or name == "_":
                continue
            is_read = name in self.loads or not changed.isdisjoint(stores)
            if name in global_names and not is_read and stores[0] in assigned:
                advice = f"this makes a new `{name}`, which is forgotten when the function ends"
                yield stores[0].lineno, f"{advice}. {add_global(name, self.function.name)}"
            # A counter that is set and then stepped once, with no branch or loop, never counts.
            if len(stores) == 2 and stores[0] in starts and stores[1] in steps:
                advice = f"`{name}` starts again in every tick. Move this line above `def move`"
                yield stores[0].lineno, f"{advice}, and begin move() with `global {name}`"

    def check(
        self, global_names: set[str], functions: set[str], may_sleep: bool
    ) -> Iterator[Finding]:
        yield from self.check_variables(global_names)
        yield from self.check_kept_unit()
        for node in self.nodes:
            if isinstance(node, ast.Compare):
                operands = [node.left, *node.comparators]
                for left, operator, right in zip(operands, node.ops, operands[1:]):
                    yield from self.check_units(left, right, operator)
                    yield from self.check_units(right, left, operator)
            elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub, ast.Mod)):
                yield from self.check_units(node.left, node.right, node.op)
                yield from self.check_units(node.right, node.left, node.op)
            elif isinstance(node, ast.Call):
                yield from self.check_call(node, may_sleep)
            elif isinstance(node, ast.stmt):
                yield from self.check_statement(node, functions)
                # In `try`, an earlier command stands if an exception comes before the next.
                for block in ("orelse",) if isinstance(node, ast.Try) else ("body", "orelse"):
                    yield from self.check_block(getattr(node, block, []))


def add_global(name: str, function: str) -> str:
    return f"To keep it between ticks, begin {function}() with `global {name}`"


def state_in_world(name: str) -> str:
    return (
        f"botfield makes a new world for every tick, so the `{name}` that you put in it is gone. "
        f"Write `{name} = 0` above `def move`, begin move() with `global {name}`, and use `{name}`"
    )


def find(tree: ast.Module, field_size: float, may_sleep: bool) -> list[Finding]:
    """Return the advice on one file. No length in the game is over `field_size`, in metres."""
    assigned = (node.targets[0] for node in tree.body if isinstance(node, ast.Assign))
    global_names = {target.id for target in assigned if isinstance(target, ast.Name)}
    members = [it for node in tree.body if isinstance(node, ast.ClassDef) for it in node.body]
    functions = [node for node in tree.body + members if isinstance(node, ast.FunctionDef)]
    names = {function.name for function in functions}
    found: list[Finding] = []
    read: set[str] = set()
    for function in (Checker(it, field_size) for it in functions):
        found.extend(function.check(global_names, names, may_sleep or "sleep" in names))
        read |= function.loads
    for node in (it for it in tree.body if isinstance(it, ast.Assign)):
        if called_name(node.value) == "time" and getattr(node.targets[0], "id", "") in read:
            advice = "time() is the computer's clock, and a simulated match runs far faster than it"
            found.append((node.lineno, f"{advice}. Use `world.time`, the seconds played so far"))
    moves = [it.lineno for it in functions if it.name == "move" and it.col_offset == 0]
    # The earlier one may live on under another name.
    is_kept = any(it.decorator_list for it in functions if it.name == "move")
    if len(moves) > 1 and not is_kept and "move" not in names_in(tree):
        advice = f"this move() replaces the one on line {moves[-2]}, which never runs"
        found.append((moves[-1], f"{advice}. Join them into one"))
    return sorted(found)
