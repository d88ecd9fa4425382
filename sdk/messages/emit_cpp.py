"""Writes the schema as a header of the C++ SDK, which copies whole structs from and to a frame."""

from __future__ import annotations

from schema import (
    COMMON,
    GAME_CONTROL,
    NOTICE,
    PADDING,
    Enum,
    Message,
    Module,
    Record,
    Type,
)

_NUMBERS = {
    "u8": "std::uint8_t",
    "i32": "std::int32_t",
    "u32": "std::uint32_t",
    "f32": "float",
    "f64": "double",
}


def emit(modules: list[Module]) -> str:
    """Return the header. Each game's definitions are in a namespace of its name."""
    items = [f"// The binary messages of every game.\n// {NOTICE}\nnamespace messages {{"]
    for module in modules:
        own = [
            *map(_enum, module.enums),
            *map(_record, module.records),
            *(_reader(one) if one.is_from_host else _writer(one) for one in module.messages),
        ]
        if module.name != COMMON:
            own = [f"namespace {module.name} {{", *own, f"}}  // namespace {module.name}"]
        items += own
    return "\n\n".join([*items, "}  // namespace messages\n"])


def _name(named: Type) -> str:
    name = named.base if isinstance(named, Enum) else named.name
    return _NUMBERS.get(name, name)


def _block(head: str, lines: list[str], end: str = "};") -> str:
    return "\n".join([head, *(f"    {line}".rstrip() for line in lines), end])


def _enum(enum: Enum) -> str:
    lines = [f"constexpr {_name(enum)} {name} = {value};" for name, value in enum.values.items()]
    return _block(f"// {enum.doc}\nnamespace {enum.name} {{", lines, "}")


def _record(record: Record) -> str:
    lines = []
    for field in record.fields:
        length = "".join(f"[{dimension}]" for dimension in field.dimensions)
        if field.type is PADDING:
            lines.append(f"char PaddingAt{field.offset}{length};")
        else:
            lines.append(f"{_name(field.type)} {field.name}{length};  // {field.doc}")
    struct = _block(f"// {record.doc}\nstruct {record.name} {{", lines)
    return f"{struct}\nstatic_assert(sizeof({record.name}) == {record.size});"


def _members(message: Message) -> list[str]:
    return [
        f"RecordList<{_name(field.type)}> {field.name};  // {field.doc}"
        if field.dimensions
        else f"{_name(field.type)} {field.name}{{}};  // {field.doc}"
        for field in message.fields
    ]


def _reader(message: Message) -> str:
    steps = [f"reader.Read({', '.join([f.name, *f.dimensions])});" for f in message.fields]
    method = _block("void ReadFrom(RecordReader reader) {", steps, "}").splitlines()
    return _block(f"// {message.doc}\nstruct {message.name} {{", [*_members(message), "", *method])


def _writer(message: Message) -> str:
    steps = [f"Append(bytes, {field.name});" for field in message.fields]
    method = _block("void AppendTo(std::string& bytes) const {", steps, "}").splitlines()
    is_generic = any(field.type is GAME_CONTROL for field in message.fields)
    template = f"template <class {GAME_CONTROL.name}>\n" if is_generic else ""
    head = f"// {message.doc}\n{template}struct {message.name} {{"
    return _block(head, [*_members(message), "", *method])
