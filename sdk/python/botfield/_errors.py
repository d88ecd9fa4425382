"""Explains why a strategy has stopped: its line, what is wrong, and what to write instead.

The runner imports this only after a failure, so it costs a working strategy nothing.
"""

from __future__ import annotations

import ast
import re
import sys
import traceback
from types import FrameType

from botfield import _advice, _names, general
from botfield._advice import MAX_MESSAGE_CHARS, report, sources
from botfield._lints import add_global
from botfield._loader import main_module, syntax_tree
from botfield.common import BaseWorld

# The most frames of a traceback that are shown.
MAX_FRAMES = 12
# For a line that doesn't parse: a pattern in it, and the advice. The first that fits is given.
SYNTAX_ADVICE = [
    ("[\u2018\u2019\u201c\u201d]", "These quotes are curly. Type plain ones: \" or '."),
    (r"[^\x00-\x7f]", "The line has a character from a word processor. Type it again."),
    (r"\belse\s+if\b|\belseif\b|\belsif\b", "Python spells it `elif`."),
    (r"&&|\|\||!(?!=)", "Python spells &&, || and ! as `and`, `or` and `not`."),
    (r"\+\+|--\s*;?$", "Python has no ++ or --. Write `n += 1` or `n -= 1`."),
    (r"^\s*(//|/\*)", "A comment begins with #."),
    (
        r"^\s*(if|elif|while)\b ?\(?[^(]*[^=!<>(]=[^=<>]",
        "To compare, write `==`. One `=` sets a variable.",
    ),
    (r"=[<>]", "Write `<=` or `>=`, with the `=` last."),
    (r"^\s*(if|elif|else|while|for|def)\b.*\{\s*$", "A block begins with `:`, and has no braces."),
    (r"^\s*else\s+[^:\s]", "`else` takes no condition. Write `elif`."),
    (r"^\s*(if|elif|else|while|for|def|class)\b[^:]*[^:,(\\\s]\s*$", "End the line with `:`."),
    (r"^\s*print\s+[^(\s]", "Write print(...), with parentheses."),
    (
        r"^\s*(int|float|double|var|let|bool)\s+\w+\s*=",
        "A variable needs no type or keyword before it.",
    ),
    (
        r"^\s*(void|function|func|fn|Def)\s+\w+\s*\(",
        "A function begins with `def`: `def move(world):`.",
    ),
    (r"^\s*global\s+\w+\s*=", "Write `global` and the name alone, and set it on the next line."),
    (r"\w->\w", "Python reaches a member with a dot, as in `world.me`."),
    (r"(?<![\w.])\d+(\.\d+)?[a-df-wyz(]", "To multiply, write `*`, as in `2 * x`."),
]
# For an exception: a pattern in its class's name and its text, and the advice.
ERROR_ADVICE = [
    ("^BdbQuit", "A breakpoint needs `botfield sim --debug`."),
    ("^EOFError: EOF when", "Nobody can type to a strategy. Remove input(), and put the value in "
     "the code. To drive by hand, run `botfield sim keyboard idle`."),
    ("^ZeroDivisionError", "The divisor is 0 here, as a speed or the time is at the start. "
     "Test it with `if` first."),
    ("^RecursionError", "A function keeps calling itself. botfield calls move() again in every "
     "tick, so just return."),
    ("^IndexError: (list|tuple|pop)", "The list is shorter than that, or empty. Indices start "
     "at 0: test `len(...)` first."),
    (r"^ValueError: m(in|ax)\(\) .*empty", "The list is empty now. Test it with `if` first."),
    ("^ValueError: math domain", "sqrt() needs a number from 0 up, and asin() and acos() one "
     "from -1 to 1."),
    ("^TypeError: .*'(method|function|builtin_function_or_method)'", "A function is used without "
     "calling it. Add parentheses, and its arguments."),
    ("^TypeError: 'module' object is not callable", "That is a module. Call a function in it, "
     "such as `random.random()`."),
    ("^TypeError: can only concatenate str", 'To print text and a number, write `print("x", x)`.'),
    (r"^TypeError: unsupported operand type\(s\) for \^", "A power is written `x ** 2`."),
    (r"^TypeError: unsupported operand type\(s\) for [&|]", "Join conditions with `and` or `or`."),
    ("^TypeError: ('<|'>|unsupported|can't multiply).*'str'", "Text is no number: remove the "
     "quotes around the number."),
    ("^TypeError: 'float' object cannot be interpreted|indices must be integers.*float",
     "This needs a whole number: use `int(...)`, or divide with `//`."),
    ("^TypeError: 'World' object is not subscriptable", "Reach its parts with a dot: `world.me`."),
    ("^TypeError: .*(iterable|operand|instances of).*(Unit|Robot|Fish|Body|Zone|Pose)"
     "|^TypeError: '(Unit|Robot|Fish|Body|Zone|Pose)' object is not (subscr|iter)",
     "That is one whole thing. Use a part of it, such as `.x` and `.y`, or `me.distance_to(it)`."),
    (r"^TypeError: (World\.)?__init__\(\) missing 3 .*'start'", "botfield makes the world, and "
     "passes it to move(world). Remove this line."),
    ("^AttributeError: .*(is read-only|can't set attribute|has no setter)", "It can't be set. A "
     "command is called, as in `world.me.drive(0.5, 0.5)`."),
    ("^(PermissionError|OSError: .*Read-only)", "In a contest no file can be written."),
    ("^MemoryError", "Look for a list that grows without end."),
]  # fmt: skip


def source_line(file: str, line: int) -> str:
    return "".join(sources.get(file, "").split("\n")[line - 1 : line])


def explain_syntax(error: Exception, file: str) -> None:
    line = getattr(error, "lineno", None) or 1
    message = str(getattr(error, "msg", error))
    text = source_line(file, line)
    code = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", text)
    advice = next((advice for pattern, advice in SYNTAX_ADVICE if re.search(pattern, code)), "")
    if isinstance(error, TabError):
        advice = "Indent every line with spaces alone, four for each level."
    elif isinstance(error, RecursionError):
        advice = "An expression in this file is too long. Split it into several."
    elif message.startswith("expected an indented"):
        advice = "Indent the lines after a `:` by four spaces. An empty block needs `pass`."
    elif isinstance(error, IndentationError):
        advice = "Line this up with the other lines of its block, using spaces and no tabs."
    elif "outside function" in message:
        advice = "Indent it, so that it is inside move()."
    elif "global declaration" in message:
        advice = "Make `global` the function's first line."
    elif "never closed" in message or "EOF" in message:
        advice = "Add the closing bracket or quote that is missing."
    print(
        f'{_advice.MARKER}\n  File "{file}", line {line}\n    {text.strip()}', file=sys.__stderr__
    )
    advice = advice or ("Check this line and the one above." if message == "invalid syntax" else "")
    # Newer versions of Python add a guess of their own, which the advice would repeat.
    message = message.split(". Maybe you meant")[0] if advice else message
    sentence = message if message.endswith((".", "?")) else f"{message}."
    report(f"{file}:{line}", "error", f"{type(error).__name__}: {sentence} {advice}")


def explain_missing_move(example: str) -> None:
    """Report that the main file has no function `move`, at the line that comes nearest to one."""
    file = _advice.whole_file()
    tree = syntax_tree(file)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    place = f"{file}:1"
    advice = f"Add `def move(world):`, and indent your code under it, such as `world.me.{example}`."
    takes_world = [it.name for it in functions if [a.arg for a in it.args.args] == ["world"]]
    guesses = _names.meant("move", [it.name for it in functions], cutoff=0.7) or takes_world[-1:]
    for function in (it for it in functions if it.name in guesses):
        place = f"{file}:{function.lineno}"
        advice = "Rename this function: `def move(world):`, in lower case."
        if function not in tree.body:
            advice = "Write `def move(world):` at the left edge, outside any class or function."
        elif function.name == "move":
            advice = "A variable called `move` replaces this function: rename the variable."
    report(place, "error", f"the file defines no move(world). {advice}")


def explain_return(move: object, result: object, command: str) -> None:
    """Warn that what `move` has returned is ignored."""
    code = getattr(move, "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else (_advice.whole_file(), 1)
    advice = f"what move() returns is ignored: call world.me.{command}"
    if type(result).__name__ in ("generator", "coroutine"):
        advice = "with `yield` or `async`, the code in move() never runs. Make it a plain function"
    for node in ast.walk(syntax_tree(file)):
        if isinstance(node, ast.FunctionDef) and node.lineno == line:
            returns = (
                it.lineno for it in ast.walk(node) if isinstance(it, ast.Return) and it.value
            )
            line = next(returns, line)
            break
    _advice.advise(advice, f"{file}:{line}")


def wrong_call(message: str, line: str, world: BaseWorld | None) -> str:
    """Advise on a call of something that is no function, or with the wrong arguments."""
    things = _names.things_in(world)
    if "object is not callable" in message:
        for name in re.findall(r"\.(\w+)\s*\(", line):
            if any(hasattr(it, name) and not callable(getattr(it, name)) for it in things):
                fix = " To charge the gun, call `start_charging()`." if name == "charge" else ""
                return f"`{name}` is a value: write it without parentheses.{fix}"
        return (
            "That is a value, and no function. Is a `*` missing, or has a variable taken its name?"
        )
    call = re.match(r"(?:(\w+)\.)?(\w+)\(\) (missing|takes|got) (?!two)", message)
    for thing in things if call else []:
        method = getattr(type(thing), call[2], None) if call else None
        if call and callable(method) and f".{call[2]}" in line:
            summary = (method.__doc__ or "").split("\n")[0]
            advice = f"Write `{_names.usage(thing, call[2])}`. {summary}"
            if call[3] == "takes" and "Place" in str(method.__annotations__):
                advice += " A place is one argument: a robot, or a pair in its own parentheses"
                takes_one = method.__code__.co_argcount == 2
                advice += f", as in `{call[2]}((1.0, 0.5))`." if takes_one else ", `(x, y)`."
            return advice
    return ""


def usual_advice(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    return next((advice for pattern, advice in ERROR_ADVICE if re.search(pattern, text)), "")


def advice_on(error: BaseException, frame: FrameType, line: str, world: BaseWorld | None) -> str:
    message = str(error)
    quoted = re.findall(r"'([\w.]+)'", message) or [""]
    if isinstance(error, SystemExit):
        return "exit() ends the strategy, which loses the match. To end this tick, write `return`."
    if isinstance(error, UnboundLocalError):
        name, function = quoted[0], frame.f_code.co_name
        if name in frame.f_globals and not callable(frame.f_globals[name]):
            return add_global(name, function) + "."
        if name in frame.f_globals or name in frame.f_builtins:
            return f"A variable in {function}() has the name of this function: rename the variable."
        return (
            f"Nothing has set it in this call. Set it first, or to keep it between ticks, write "
            f"`{name} = 0` above the function, and begin {function}() with `global {name}`."
        )
    if isinstance(error, NameError):
        return _names.missing_variable(quoted[0], frame, world)
    if isinstance(error, ModuleNotFoundError):
        return (
            "A strategy can import the standard library, and NumPy if it is installed. To import "
            "your own files, put them in a folder with this one, and play or submit the folder."
        )
    if isinstance(error, ImportError) and message.startswith("cannot import name"):
        return _names.missing_in_module(sys.modules.get(error.name or ""), quoted[0])
    if "NoneType" in message:
        hidden = (
            isinstance(world, general.World) and "A ball or an enemy that you can't see is None. "
        )
        return (
            f"{hidden or ''}A function with no `return` gives None. Test the value with `if` first."
        )
    if usual_advice(error):
        return usual_advice(error)
    if isinstance(error, AttributeError) and message.startswith("type object 'World'"):
        return "Write `world` in lower case: it is what move(world) is given."
    if isinstance(error, AttributeError) and len(quoted) == 2:
        if message.startswith("module"):
            return _names.missing_in_module(sys.modules.get(quoted[0]), quoted[1])
        return _names.missing_member(quoted[0], quoted[1], line, world)
    if isinstance(error, KeyError):
        return "The dictionary has no such key. Print it to see those that it has."
    return wrong_call(message, line, world) if isinstance(error, TypeError) else ""


def explain(error: BaseException, world: BaseWorld | None) -> None:
    """Show an exception against the strategy's own lines."""
    if isinstance(error, SyntaxError) and error.filename in sources:
        return explain_syntax(error, error.filename)
    frames = [
        it for it in traceback.walk_tb(error.__traceback__) if it[0].f_code.co_filename in sources
    ]
    summary = f"{type(error).__name__}: {str(error)[:MAX_MESSAGE_CHARS]}".rstrip(": .")
    if not frames:
        code = getattr(getattr(main_module, "move", None), "__code__", None)
        if code and isinstance(error, TypeError) and code.co_argcount != 1:
            advice = "botfield calls this with one argument, the world. Write `def move(world):`."
            return report(f"{code.co_filename}:{code.co_firstlineno}", "error", advice)
        traceback.print_exception(type(error), error, error.__traceback__)
        return report(_advice.whole_file(), "error", f"{summary}. {usual_advice(error)}")
    lines = [f"{_advice.MARKER}\nTraceback (most recent call last):"]
    for frame, number in frames[-MAX_FRAMES:]:
        file = frame.f_code.co_filename
        text = source_line(file, number)
        lines += [
            f'  File "{file}", line {number}, in {frame.f_code.co_name}',
            f"    {text.strip()}",
        ]
    print("\n".join(lines), file=sys.__stderr__)
    report(f"{file}:{number}", "error", f"{summary}. {advice_on(error, frame, text, world)}")


def place_of_overrun(frame: FrameType | None) -> str | None:
    """Return the `while` loop that a strategy is in, or else its running line, if there is one."""
    loops: dict[str, list[ast.While]] = {}
    for own in _advice.own_frames(frame):
        file = own.f_code.co_filename
        if file not in loops:
            loops[file] = [it for it in ast.walk(syntax_tree(file)) if isinstance(it, ast.While)]
        for node in loops[file]:
            if node.lineno <= own.f_lineno <= (node.end_lineno or 0):
                return f"{file}:{node.lineno}"
    return _advice.place_of(frame)
