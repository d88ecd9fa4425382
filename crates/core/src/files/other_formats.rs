//! Parses the formats that other programs write: OpenCV's YAML and XML, ROS's INI, and JSON.

use serde_yaml::{Mapping, Value};

use crate::{Error, Result};

/// The deepest nesting of XML tags that is accepted. It is far more than any tool writes.
const MAX_DEPTH: usize = 32;

/// Parses XML, INI or JSON. Returns `None` if the text should be parsed as YAML instead.
pub(super) fn parse(name: &str, text: &str) -> Result<Option<Value>> {
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    match lines.next().and_then(|line| line.chars().next()) {
        Some('<') => parse_xml(name, text).map(Some),
        Some('[') if !text.contains('{') => Ok(Some(parse_ini(lines))),
        // Invalid JSON may still be YAML in braces, and YAML's error messages are clearer.
        Some('{') => Ok(serde_json::from_str(text).ok()),
        _ => Ok(None),
    }
}

/// Removes from other programs' YAML what a standard parser would refuse:
///
/// - OpenCV's first line, `%YAML:1.0`,
/// - every message after the first that `rostopic echo` has printed, and
/// - the `optimization_inputs` of the calibration tool mrcal, which is a huge Python literal.
pub(super) fn as_plain_yaml(text: &str) -> String {
    let is_directive = |line: &str| line.starts_with('%') || line.trim_end() == "---";
    // The output of `rostopic echo` begins with a message's header.
    let is_echo = text.starts_with("header:");
    text.lines()
        .take_while(|line| !(is_echo && is_directive(line)))
        .map(|line| {
            if is_directive(line) || line.trim_start().starts_with("'optimization_inputs'") {
                ""
            } else {
                line
            }
        })
        .collect::<Vec<_>>()
        .join("\n")
}

fn parse_xml(name: &str, text: &str) -> Result<Value> {
    // The depth is checked before parsing, since deep nesting could overflow the stack.
    let depths = text.split('<').skip(1).scan(0, |depth: &mut usize, tag| {
        let is_empty = tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = match tag.chars().next() {
            Some('/') => depth.saturating_sub(1),
            first => *depth + usize::from(!is_empty && !matches!(first, Some('?' | '!'))),
        };
        Some(*depth)
    });
    if depths.max() > Some(MAX_DEPTH) {
        let cause = format!("its tags nest deeper than the limit of {MAX_DEPTH}");
        return Err(Error::input(cause).with_subject(name).hint("is it the right file?"));
    }
    let document = roxmltree::Document::parse(text.trim_start()).map_err(|error| {
        let place = format!("{name}:{}", error.pos().row);
        Error::input(error.to_string()).with_subject(place).hint("check that the file is whole")
    })?;
    Ok(element_value(document.root_element()))
}

fn element_value(node: roxmltree::Node<'_, '_>) -> Value {
    if node.first_element_child().is_none() {
        return words_value(
            node.children().filter(|child| child.is_text()).filter_map(|text| text.text()),
        );
    }
    let children = node.children().filter(roxmltree::Node::is_element);
    Value::Mapping(
        children.map(|child| (child.tag_name().name().into(), element_value(child))).collect(),
    )
}

/// Parses both kinds of INI. ROS puts a key on one line and its numbers on the lines below, and
/// other programs write `key = value`.
fn parse_ini<'a>(lines: impl Iterator<Item = &'a str>) -> Value {
    // Each entry is a section, a key, and the lines of its value.
    let mut entries = Vec::<(String, &str, Vec<&str>)>::new();
    let mut section = String::new();
    for line in lines {
        if line.starts_with('[') {
            section = line.trim_matches(['[', ']']).into();
        } else if line.starts_with(char::is_alphabetic) {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            entries.push((section.clone(), key, vec![value]));
        } else if let Some((_, _, values)) = entries.last_mut() {
            values.push(line);
        }
    }
    let mut sections = Mapping::new();
    for (section, key, values) in entries {
        sections.entry(section.into()).or_insert(Value::Null)[key] =
            words_value(values.into_iter());
    }
    Value::Mapping(sections)
}

/// Splits texts into words, and returns a single word as a string, and none or several as a list.
fn words_value<'a>(texts: impl Iterator<Item = &'a str>) -> Value {
    let words = texts.flat_map(str::split_whitespace).map(|word| word.trim_end_matches(',').into());
    match <[Value; 1]>::try_from(words.collect::<Vec<_>>()) {
        Ok([word]) => word,
        Err(words) => Value::Sequence(words),
    }
}
