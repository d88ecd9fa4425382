"""Writes the schema as the layout tables of `docs/reference/protocol.md`."""

from __future__ import annotations

import itertools
import re

from schema import GAME_CONTROL, PADDING, Enum, Field, Module, Record, SchemaError, snake_case


def update(page: str, modules: list[Module]) -> str:
    """Return the page with each module's tables between that module's two markers."""
    frame_kinds = next(enum for enum in modules[0].enums if enum.name == "FrameKind")
    for module in modules:
        begin, end = f"<!-- generated: {module.name} -->", "<!-- end of generated -->"
        old = re.search(f"{begin}.*?{end}", page, re.DOTALL)
        if old is None:
            raise SchemaError(f"add the lines `{begin}` and `{end}` to protocol.md")
        page = page.replace(old[0], f"{begin}\n\n{_tables(module, frame_kinds)}\n\n{end}")
    return page


def _tables(module: Module, frame_kinds: Enum) -> str:
    lines = ["| Kind | Payload |", "|---|---|"]
    for message in module.messages:
        if message.name not in frame_kinds.values:
            raise SchemaError(f"give the message {message.name} a value in FrameKind")
        payload = ", ".join(map(_message_part, message.fields))
        lines.append(f"| {frame_kinds.values[message.name]}, {message.name.lower()} | {payload} |")
    lines += ["", "| Record | Fields | Bytes |", "|---|---|---|"]
    lines += [f"| {one.name} | {_fields(one.fields)} | {one.size} |" for one in module.records]
    lines += [f"| {one.name} | {_fields(one.fields)} | varies |" for one in module.arrays]
    return "\n".join(lines)


def _type_name(field: Field) -> str:
    return field.type.base if isinstance(field.type, Enum) else field.type.name


def _brackets(field: Field) -> str:
    return "".join(f"[{dimension.split('.')[-1]}]" for dimension in field.dimensions)


def _field(field: Field) -> str:
    if field.type is PADDING:
        return field.dimensions[0]
    if not isinstance(field.type, Enum):
        return field.name + _brackets(field)
    values = [f"{value} {snake_case(name)}" for name, value in field.type.values.items()]
    return f"{field.name}{_brackets(field)} ({', '.join(values)})"


def _fields(fields: list[Field]) -> str:
    """Neighbouring fields of one type name it once: `f64 X, Y; i32 Id; pad 4`."""
    groups = itertools.groupby(fields, _type_name)
    return "; ".join(f"{name} {', '.join(map(_field, group))}" for name, group in groups)


def _message_part(field: Field) -> str:
    if isinstance(field.type, Record) or field.type is GAME_CONTROL:
        return field.type.name + _brackets(field)
    return f"{_type_name(field)} {_field(field)}"
