"""Named parameters, which you can set from the command line and tune with `botfield sweep`."""

from __future__ import annotations

import os
from typing import TypeVar

_Value = TypeVar("_Value", bool, int, float, str)

_GIVEN = dict(
    item.split("=", 1) for item in os.environ.get("BOTFIELD_PARAMETERS", "").split(",") if item
)


def parameter(name: str, /, default: _Value) -> _Value:
    """A value that you can change without editing the file: ``GAIN = parameter("gain", 0.8)``.

    It is `default`, unless the command sets it, as in ``botfield sim mine.py:gain=0.5 hunter``.
    Write the name in quotes. The default may be a number, True, False or a word in quotes. A whole
    number such as 1 allows only whole numbers, so write 1.0 to allow fractions.
    A contest always plays the default.
    """
    text = _GIVEN.get(name)
    if text is None:
        return default
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text]
        return type(default)(text)
    except (KeyError, TypeError, ValueError):
        message = f"the parameter `{name}` can't be {text}: give a value like {default!r}"
        raise ValueError(message) from None
