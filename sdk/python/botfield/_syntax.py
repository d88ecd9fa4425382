"""Reads facts from a strategy's syntax tree, for the search for likely mistakes."""

from __future__ import annotations

import ast

MOTION_COMMANDS = {"drive", "drive_to", "turn_to", "swim"}
# A generator goes on in a later tick after each of these.
PAUSES = (ast.Yield, ast.YieldFrom, ast.Await)
EXITS = (ast.Break, ast.Continue, ast.Return, ast.Raise)
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)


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


def is_calculation(node: ast.AST) -> bool:
    """Whether an expression is a comparison or arithmetic, which is written only for its value."""
    if isinstance(node, ast.BoolOp):
        return all(map(is_calculation, node.values))
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ARITHMETIC)


def names_in(node: ast.AST) -> set[str]:
    """Return the variables and attributes that some code mentions."""
    return {getattr(it, "id", getattr(it, "attr", "")) for it in ast.walk(node)}


class Function:
    """One function of the strategy, with what its variables are known to hold."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.function = function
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
        self.declared = {name for node in self.nodes for name in getattr(node, "names", ())}
        # A parameter or a global variable may hold anything before it is set here.
        unknown = self.declared | {node.arg for node in self.nodes if isinstance(node, ast.arg)}
        self.values = {
            name: to
            for name, to in values.items()
            if len(self.stores.get(name, ())) == 1 and name not in unknown
        }
        parameters = function.args.args if function.name == "move" else []
        self.worlds = {"world", *(it.arg for it in parameters[-1:])} - {"self", *self.stores}
        self.pauses = any(isinstance(node, PAUSES) for node in self.nodes)
        # A test for exactly 0 may guard a division.
        self.divides = any(isinstance(node, ast.Div) for node in self.nodes)
        self.set_attributes = {
            node.attr
            for node in self.nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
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
        node = self.resolved(node)
        return isinstance(node, ast.Attribute) and node.attr in names and self.is_world(node.value)

    def is_world(self, node: ast.AST) -> bool:
        return getattr(node, "id", "") in self.worlds

    def reads(self, node: ast.AST, fields: tuple[str, ...], methods: tuple[str, ...]) -> bool:
        """Whether an expression is one of a unit's `fields`, or a call of one of its `methods`."""
        node = self.resolved(node)
        names = fields
        if isinstance(node, ast.Call):
            node, names = node.func, methods
        return isinstance(node, ast.Attribute) and node.attr in names and self.is_unit(node.value)

    def is_angle(self, node: ast.AST) -> bool:
        return self.reads(node, ("angle", "heading"), ("angle_to", "aim_error"))

    def is_command(self, call: ast.Call) -> bool:
        return isinstance(call.func, ast.Attribute) and self.is_unit(call.func.value, ("me",))

    def motion(self, statement: ast.stmt) -> str:
        """Return the command by which a statement moves `me`, or "" if it is no such call."""
        call = statement.value if isinstance(statement, ast.Expr) else None
        name = called_name(call) if isinstance(call, ast.Call) and self.is_command(call) else ""
        return name if name in MOTION_COMMANDS and not self.pauses else ""

    def last_motion(self, statement: ast.stmt) -> int:
        """Return the line of a motion command that may be given before the next statement, or 0."""
        if not isinstance(statement, ast.If):
            return statement.lineno if self.motion(statement) else 0
        if any(isinstance(node, EXITS) for node in ast.walk(statement)):
            return 0
        return max(map(self.last_motion, statement.body + statement.orelse))
