"""Writes a module of the schema as Rust, for the host or for the Rust SDK."""

from __future__ import annotations

from schema import (
    CHARACTER,
    COMMON,
    GAME_CONTROL,
    NOTICE,
    PADDING,
    Arrays,
    Enum,
    Field,
    Message,
    Module,
    Record,
    Type,
    snake_case,
)

TERMS = """\
//! They pass between the host, which runs the match, and a strategy, which is a player's program.
//! A strategy plays one seat, and commands that seat's robots, which are called units. A `Dto`
//! (data transfer object) is a record of fixed size.
"""


def emit(module: Module, common: Module, *, is_host: bool) -> str:
    """Return the unformatted source. Each side writes what it sends, and reads the rest."""
    visibility = "pub" if module is common or not is_host else "pub(super)"
    items = [_enum(enum, visibility) for enum in module.enums]
    items += [_record(record, visibility) for record in module.records]
    items += [_arrays(arrays, visibility) for arrays in module.arrays if is_host]
    for message in module.messages:
        is_sent = message.is_from_host == is_host
        items.append((_message_writer if is_sent else _message_reader)(message, visibility))
    body = "\n\n".join(items)

    root = "botfield_core" if is_host and module is not common else "crate"
    helpers = ["FixedLayout", "FixedText", "RecordList", "RecordReader", "append_list", "read_at"]
    shared = [_name(record) for record in common.records if module is not common]
    imports = "".join(
        f"use {root}::{path}::{{{', '.join(used)}}};\n"
        for path, names in {"record": helpers, "messages": shared}.items()
        if (used := [name for name in names if name in body])
    )
    owner = "that all games share" if module.name == COMMON else f"of the game `{module.name}`"
    head = f"//! The binary messages {owner}.\n//!\n{TERMS}//!\n//! {NOTICE}\n\n"
    if not is_host:
        head += "// The SDK need not use every field.\n#![allow(dead_code)]\n\n"
    return f"{head}{imports}\n{body}\n"


def _name(named: Type) -> str:
    return named.base if isinstance(named, Enum) else named.name.replace("DTO", "Dto")


def _path(dimension: str) -> str:
    return ".".join(map(snake_case, dimension.split(".")))


def _struct(head: str, doc: str, members: list[tuple[Field, str]]) -> str:
    lines = [f"/// {field.doc}\npub {snake_case(field.name)}: {kind},\n" for field, kind in members]
    return f"/// {doc}\n{head} {{\n{''.join(lines)}}}\n"


def _enum(enum: Enum, visibility: str) -> str:
    constants = "".join(
        f"/// The value of `{name}`.\n"
        f"pub const {snake_case(name).upper()}: {enum.base} = {value};\n"
        for name, value in enum.values.items()
    )
    return f"/// {enum.doc}\n{visibility} mod {snake_case(enum.name)} {{\n{constants}}}"


def _record(record: Record, visibility: str) -> str:
    """`append_to` encodes on the stack, which is faster than the trait's way of zeroing first."""

    def type_of(field: Field) -> str:
        if field.type is CHARACTER:
            return f"FixedText<{field.dimensions[0]}>"
        element = _name(field.type)
        return f"[{element}; {field.dimensions[0]}]" if field.dimensions else element

    fields = [field for field in record.fields if field.type is not PADDING]
    head = f"#[derive(Debug, Clone, Copy, Default)]\n{visibility} struct {_name(record)}"
    reads = [f"{snake_case(field.name)}: read_at(bytes, {field.offset})," for field in fields]
    writes = [f"self.{snake_case(field.name)}.write_at(bytes, {field.offset});" for field in fields]
    return f"""{_struct(head, record.doc, [(field, type_of(field)) for field in fields])}
        impl FixedLayout for {_name(record)} {{
            const BYTES: usize = {record.size};

            #[inline]
            fn read(bytes: &[u8]) -> Self {{ Self {{ {"".join(reads)} }} }}

            #[inline]
            fn write(&self, bytes: &mut [u8]) {{ {"".join(writes)} }}

            #[inline(always)]
            fn append_to(&self, bytes: &mut Vec<u8>) {{
                let mut record = [0; Self::BYTES];
                self.write(&mut record);
                bytes.extend_from_slice(&record);
            }}
        }}"""


def _message_writer(message: Message, visibility: str) -> str:
    """Each list is an iterator, whose type parameter has the list's name, so nothing allocates."""
    members, parameters, bounds, steps = [], [], [], []
    for field in message.fields:
        name = snake_case(field.name)
        if not field.dimensions:
            members.append((field, _name(field.type)))
            steps.append(f"self.{name}.append_to(bytes);")
            continue
        members.append((field, field.name))
        parameters.append(field.name)
        steps.append(f"append_list(bytes, self.{name}, self.{_path(field.dimensions[0])});")
        if field.type is GAME_CONTROL:
            bounds.append(f"{field.name}: Iterator, {field.name}::Item: FixedLayout,")
        else:
            bounds.append(f"{field.name}: Iterator<Item = {_name(field.type)}>,")
    generics = f"<{', '.join(parameters)}>" if parameters else ""
    return f"""{_struct(f"{visibility} struct {message.name}{generics}", message.doc, members)}
        impl{generics} {message.name}{generics} {"where" if bounds else ""} {"".join(bounds)} {{
            /// Adds this message to the end of `bytes`.
            pub fn append_to(self, bytes: &mut Vec<u8>) {{ {"".join(steps)} }}
        }}"""


def _message_reader(message: Message, visibility: str) -> str:
    """Each list borrows the payload, and decodes its records as it is iterated."""
    members, steps, more_arguments = [], [], ""
    for field in message.fields:
        kind, call = _name(field.type), "read()"
        if field.type is GAME_CONTROL:
            kind, call = "&'a [u8]", f"take({_path(field.dimensions[0])}, control_bytes)"
            more_arguments = ", control_bytes: usize"
        elif field.dimensions:
            kind, call = f"RecordList<'a, {kind}>", f"list({_path(field.dimensions[0])})"
        members.append((field, kind))
        steps.append(f"let {snake_case(field.name)}: {kind} = reader.{call};")
    borrows = any(field.dimensions for field in message.fields)
    generics = "<'a>" if borrows else ""
    reader = "RecordReader<'a>" if borrows else "RecordReader<'_>"
    names = ", ".join(snake_case(field.name) for field in message.fields)
    more_doc = " The game's control record has `control_bytes` bytes." if more_arguments else ""
    return f"""{_struct(f"{visibility} struct {message.name}{generics}", message.doc, members)}
        impl{generics} {message.name}{generics} {{
            /// Reads this message.{more_doc}
            pub fn read(reader: &mut {reader}{more_arguments}) -> Self {{
                {"".join(steps)} Self {{ {names} }}
            }}
        }}"""


def _arrays(arrays: Arrays, visibility: str) -> str:
    """The host fills the arrays in place, since a picture is too large to copy each tick."""
    names = [snake_case(field.name) for field in arrays.fields]
    sizes, splits = [], []
    for name, field in zip(names, arrays.fields):
        factors = [d if d.isdigit() else f"header.{_path(d)} as usize" for d in field.dimensions]
        factors += [str(field.type.size)] if field.type.size > 1 else []
        sizes.append(f"let {name}_bytes = {' * '.join(factors)};")
        splits.append(f"let ({name}, rest) = rest.split_at_mut({name}_bytes);")
    splits[-1] = f"let {names[-1]} = rest;"
    head = f"{visibility} struct {arrays.name}Bytes<'a>"
    return f"""{_struct(head, arrays.doc, [(field, "&'a mut [u8]") for field in arrays.fields])}
        impl<'a> {arrays.name}Bytes<'a> {{
            /// Adds zeros for each array to the end of `bytes`, and returns them to be filled.
            pub fn append_to(bytes: &'a mut Vec<u8>, header: &{_name(arrays.header)}) -> Self {{
                {"".join(sizes)}
                let start = bytes.len();
                bytes.resize(start + {" + ".join(f"{name}_bytes" for name in names)}, 0);
                let rest = &mut bytes[start..];
                {"".join(splits)} Self {{ {", ".join(names)} }}
            }}
        }}"""
