"""Writes the Python SDK's part of the schema. That SDK speaks JSON, so only arrays are binary."""

from __future__ import annotations

from schema import NOTICE, Arrays, Field, Module, snake_case

_FORMAT_CODES = {"u8": "B", "i32": "i", "u32": "I", "f32": "f", "f64": "d"}


def emit(common: Module) -> str:
    """Return a module with a reader for each block, whose class is in `botfield.common`."""
    names = ", ".join(sorted(["Json", *(arrays.name for arrays in common.arrays)]))
    head = (
        f'"""Reads the binary arrays that follow a line of JSON.\n\n{NOTICE}\n"""\n\n'
        f"from typing import BinaryIO\n\nfrom botfield.common import {names}\n"
    )
    return "\n\n".join([head, *map(_reader, common.arrays)])


def _reader(arrays: Arrays) -> str:
    used = {dimension for field in arrays.fields for dimension in field.dimensions}
    sizes = [snake_case(size.name) for size in arrays.header.fields if size.name in used]
    lines = [
        f"def read_{snake_case(arrays.name)}(stream: BinaryIO, header: Json) -> {arrays.name}:",
        f'    """{arrays.doc}"""',
        *(f'    {size} = header["{size}"]' for size in sizes),
        f"    return {arrays.name}(",
        *(f"        {snake_case(field.name)}={_array(field)}," for field in arrays.fields),
        "    )\n",
    ]
    return "\n".join(lines)


def _array(field: Field) -> str:
    shape = [snake_case(dimension) for dimension in field.dimensions]
    size = " * ".join([*shape, str(field.type.size)] if field.type.size > 1 else shape)
    view = f'memoryview(stream.read({size})).cast("{_FORMAT_CODES[field.type.name]}"'
    if len(shape) == 1:
        return f"{view})"
    # A memoryview can't have a dimension of 0, so an empty array is None.
    choice = [f"{view}, [{', '.join(shape)}])", f"if {shape[0]}", "else None"]
    return "\n        ".join(choice)
