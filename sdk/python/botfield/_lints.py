"""Finds likely mistakes in a strategy's source that raise no error."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from botfield._advice import MOTOR_RANGE

Finding = tuple[int, str]
"""A line, and the advice on it."""

MOTION_COMMANDS = {"drive", "drive_to", "turn_to", "swim"}
COMMANDS = {*MOTION_COMMANDS, "fire", "start_charging", "attack", "perform"}
# No angle of the world is beyond pi, so a number from here on is in degrees, unless it is 2 pi.
MIN_DEGREES = 4
FULL_TURN = (6.2, 6.3)
ONE_TICK = "A command takes effect only after move() returns"
USE_TIME = "To do one thing after another, choose by the clock: `if world.time < 1: ... else: ...`"


def number(node: ast.AST) -> float | None:
    """Return the size of a number that is written out, or None for anything else."""
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return abs(node.value)
    return None


def called_name(node: ast.AST) -> str:
    """Return the last name of what a call calls, or "" for anything else."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))


def is_degrees(node: ast.AST) -> bool:
    size = number(node) or 0
    return size >= MIN_DEGREES and not FULL_TURN[0] < size < FULL_TURN[1]


class Function:
    """One function of the strategy, with what its variables are known to hold."""

    def __init__(self, function: ast.FunctionDef, field_size: float) -> None:
        self.function = function
        self.field_size = field_size
        self.nodes = list(ast.walk(function))
        self.stores: dict[str, list[ast.Name]] = {}
        self.loads: set[str] = set()
        values: dict[str, ast.expr] = {}
        for node in self.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.stores.setdefault(node.id, []).append(node)
            elif isinstance(node, ast.Name):
                self.loads.add(node.id)
            elif isinstance(node, ast.Assign):
                targets = getattr(node.targets[0], "elts", node.targets[:1])
                assigned = getattr(node.value, "elts", []) if len(targets) > 1 else [node.value]
                values.update((getattr(it, "id", ""), to) for it, to in zip(targets, assigned))
        self.values = {
            name: to for name, to in values.items() if len(self.stores.get(name, ())) == 1
        }

    def resolved(self, node: ast.AST) -> ast.AST:
        """Look through abs(), and through a variable that is set only once."""
        for _ in range(3):
            if isinstance(node, ast.Call) and called_name(node) in ("abs", "fabs") and node.args:
                node = node.args[0]
            if isinstance(node, ast.Name):
                node = self.values.get(node.id, node)
        return node

    def is_unit(self, node: ast.AST, names: tuple[str, ...] = ("me", "enemy")) -> bool:
        return getattr(self.resolved(node), "attr", "") in names

    def reads(self, node: ast.AST, fields: tuple[str, ...], methods: tuple[str, ...]) -> bool:
        """Whether an expression is one of a unit's `fields`, or a call of one of its `methods`."""
        node = self.resolved(node)
        names = fields
        if isinstance(node, ast.Call):
            node, names = node.func, methods
        return isinstance(node, ast.Attribute) and node.attr in names and self.is_unit(node.value)

    def is_angle(self, node: ast.AST) -> bool:
        return self.reads(node, ("angle", "heading"), ("angle_to", "aim_error"))

    def check_units(self, one: ast.expr, other: ast.expr, operator: ast.AST) -> Iterator[Finding]:
        size = number(other)
        if size is None:
            return
        is_angle = self.is_angle(one)
        is_length = self.reads(one, ("x", "y"), ("distance_to",))
        if is_angle and is_degrees(other):
            advice = f"angles are in radians, from -3.14 to 3.14, and {size:g} looks like degrees"
            yield other.lineno, f"{advice}. Write math.radians({size:g}), after `import math`"
        elif is_angle and isinstance(operator, ast.Eq):
            advice = "a measured angle is almost never exactly equal to a number"
            yield other.lineno, f"{advice}. Allow a margin, as in `abs(error) < 0.05`"
        elif is_length and isinstance(operator, ast.cmpop) and size > self.field_size:
            advice = f"positions and distances are in metres, and {size:g} is far beyond the field"
            yield other.lineno, f"{advice}. Its size is world.width by world.height"

    def check_call(self, call: ast.Call, may_sleep: bool) -> Iterator[Finding]:
        name = called_name(call)
        if name == "sleep" and not may_sleep:
            advice = "sleep() stops your program, and the robot doesn't move meanwhile"
            yield call.lineno, f"{advice}. Remove it. {USE_TIME}"
        elif name == "drive" and len(call.args) == 2 and self.is_command(call):
            if any((number(argument) or 0) > 1 for argument in call.args):
                yield call.lineno, MOTOR_RANGE
        elif name in ("sin", "cos", "tan") and call.args and (number(call.args[0]) or 0) >= 10:
            size = number(call.args[0])
            yield call.lineno, f"{name}() takes radians. For degrees, write math.radians({size:g})"
        elif name == "hasattr" and len(call.args) == 2:
            kept = getattr(call.args[1], "value", None)
            is_world = getattr(call.args[0], "id", "") == "world" or self.is_unit(call.args[0])
            stores = (it for it in self.nodes if isinstance(getattr(it, "ctx", None), ast.Store))
            if is_world and any(getattr(it, "attr", "") == kept for it in stores):
                yield call.lineno, state_in_world(str(kept))

    def is_command(self, call: ast.Call) -> bool:
        return isinstance(call.func, ast.Attribute) and self.is_unit(call.func.value, ("me",))

    def motion(self, statement: ast.stmt) -> str:
        """Return the command by which a statement moves `me`, or "" if it is no such call."""
        call = statement.value if isinstance(statement, ast.Expr) else None
        name = called_name(call) if isinstance(call, ast.Call) and self.is_command(call) else ""
        return name if name in MOTION_COMMANDS else ""

    def check_block(self, block: list[ast.stmt]) -> Iterator[Finding]:
        earlier = None
        for statement in block:
            command = self.motion(statement)
            if command and earlier:
                advice = f"this {command}() replaces the command on line {earlier}"
                yield statement.lineno, f"{advice}. {ONE_TICK}, so only the last counts. {USE_TIME}"
            if command:
                earlier = statement.lineno
            elif not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Expr)) or (
                called_name(getattr(statement, "value", statement)) == "sleep"
            ):
                # A branch may return before the next command, and sleep() has its own advice.
                earlier = None

    def check_statement(self, node: ast.stmt, functions: set[str]) -> Iterator[Finding]:
        if isinstance(node, ast.Expr):
            name = getattr(node.value, "attr", getattr(node.value, "id", ""))
            if name in COMMANDS or name in functions:
                written = ast.unparse(node.value)
                call = "()" if name in ("fire", "start_charging", "attack") else "(...)"
                advice = f"`{written}` without parentheses does nothing"
                yield node.lineno, f"{advice}. To call it, write `{written}{call}`"
            elif isinstance(node.value, ast.Compare) and isinstance(node.value.ops[0], ast.Eq):
                yield node.lineno, "`==` only compares. To set a variable, write one `=`"
        elif isinstance(node, ast.For) and called_name(node.iter) == "range":
            if any(map(self.motion, node.body)):
                advice = f"this loop takes no game time. {ONE_TICK}, so only the last counts"
                yield node.lineno, f"{advice}. {USE_TIME}"
        elif isinstance(node, (ast.Assign, ast.AugAssign)) and number(node.value) is not None:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Attribute) and self.is_unit(target.value, ("me",)):
                advice = f"setting `{ast.unparse(target)}` changes only this tick's copy"
                fix = "Act by calling a command, and keep your own values in global variables"
                yield node.lineno, f"{advice}. {fix}"

    def check_variables(self, global_names: set[str]) -> Iterator[Finding]:
        declared = {name for node in self.nodes for name in getattr(node, "names", ())}
        changed = [node for node in self.nodes if isinstance(node, ast.AugAssign)]
        for branch in (node for node in self.function.body if isinstance(node, ast.If)):
            for store in (node for node in branch.body if isinstance(node, ast.Assign)):
                kept = getattr(store.targets[0], "id", "")
                is_once = kept in declared and len(self.stores.get(kept, ())) == 1
                if is_once and getattr(store.value, "attr", "") == "me":
                    advice = f"`{kept}` goes stale, and then its commands do nothing"
                    yield store.lineno, f"{advice}. Read `world.me` afresh in every tick"
        for name, stores in self.stores.items():
            if name in declared or name == "_":
                continue
            is_read = name in self.loads or any(node.target in stores for node in changed)
            if name in global_names and not is_read:
                advice = f"this makes a new `{name}`, which is forgotten when the function ends"
                yield stores[0].lineno, f"{advice}. {add_global(name, self.function.name)}"
            # A counter that is set and then stepped, with no branch or loop, never counts.
            steps = [it for it in self.function.body if getattr(it, "target", None) in stores]
            starts = [it for it in self.function.body if getattr(it, "targets", [0])[0] in stores]
            constants = [
                it for it in starts + steps if number(getattr(it, "value", it)) is not None
            ]
            if self.function.name == "move" and starts and steps and len(constants) == len(stores):
                advice = f"`{name}` starts again in every tick. Move this line above `def move`"
                yield starts[0].lineno, f"{advice}, and begin move() with `global {name}`"

    def check(
        self, global_names: set[str], functions: set[str], may_sleep: bool
    ) -> Iterator[Finding]:
        yield from self.check_variables(global_names)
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
                for block in ("body", "orelse"):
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
    for function in functions:
        found.extend(Function(function, field_size).check(global_names, names, may_sleep))
    for node in tree.body:
        if isinstance(node, ast.Assign) and called_name(node.value) == "time":
            advice = "time() is the computer's clock, and a simulated match runs far faster than it"
            found.append((node.lineno, f"{advice}. Use `world.time`, the seconds played so far"))
    moves = [it.lineno for it in functions if it.name == "move" and it in tree.body]
    if len(moves) > 1:
        advice = f"this move() replaces the one on line {moves[-2]}, which never runs"
        found.append((moves[-1], f"{advice}. Join them into one"))
    return sorted(found)
