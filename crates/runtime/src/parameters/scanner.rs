//! Finds the calls of the SDK's `parameter` function in a source, without running it. A call counts
//! wherever it stands, so one that is made only late in a match is known before the match.

use super::values::is_word;
use super::{Declaration, ParameterKind, ParameterValue};
use crate::strategy::Language;

/// The most characters of a default that are read. Only an expression is longer.
const MAX_DEFAULT_PIECES: usize = 200;

/// What one source file says about parameters.
#[derive(Default)]
pub(super) struct ScannedSource {
    /// Each call, in the source's order.
    pub declarations: Vec<Declaration>,
    /// Every quoted word. The value of a parameter that takes a word must be one of them.
    pub words: Vec<String>,
    /// Whether a function with the same name is the author's own, which botfield can't set.
    pub defines_own_function: bool,
}

pub(super) fn scan(language: Language, source: &str) -> ScannedSource {
    let function = if language == Language::Cpp { "Parameter" } else { "parameter" };
    let is_code = |(_, piece): &(usize, &str)| !piece.trim().is_empty();
    let pieces: Vec<_> = language.comments().code_pieces(source).filter(is_code).collect();
    let mut scanned = ScannedSource::default();
    for (index, (offset, piece)) in pieces.iter().enumerate() {
        scanned.words.extend(quoted_word(piece).map(String::from));
        let (before, rest) = source.split_at(*offset);
        // The braces of a Python f-string hold code.
        if language == Language::Python && before.ends_with('f') && piece.starts_with(['"', '\'']) {
            let inside = piece.trim_matches(char::from(piece.as_bytes()[0]));
            scanned.declarations.extend(scan(language, inside).declarations);
        }
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let Some(after) = rest.strip_prefix(function) else { continue };
        if before.ends_with(is_in_name) || after.starts_with(is_in_name) {
            continue;
        }
        scanned.defines_own_function |= before.ends_with("def ") || before.ends_with("fn ");
        let following = pieces.iter().skip(index + function.len()).map(|(_, piece)| *piece);
        let following: Vec<&str> = following.take(MAX_DEFAULT_PIECES).collect();
        scanned.declarations.extend(read_call(&following));
    }
    scanned
}

fn quoted_word(piece: &str) -> Option<&str> {
    let unquoted = |quote| piece.strip_prefix(quote)?.strip_suffix(quote);
    unquoted('"').or_else(|| unquoted('\'')).filter(|text| is_word(text))
}

/// Reads `("name", default)`, after any explicit type such as `::<f64>`.
fn read_call(pieces: &[&str]) -> Option<Declaration> {
    let (explicit_type, pieces) = match pieces {
        [":", ":", "<", rest @ ..] | ["<", rest @ ..] => {
            let end = rest.iter().position(|piece| *piece == ">")?;
            (rest[..end].concat(), &rest[end + 1..])
        }
        _ => (String::new(), pieces),
    };
    let ["(", name, ",", rest @ ..] = pieces else { return None };
    let default: String =
        rest.iter().copied().take_while(|piece| !matches!(*piece, ")" | ",")).collect();
    let (kind, default) = read_default(default.strip_prefix("default=").unwrap_or(&default));
    let is_fractional = ["double", "float", "f64", "f32"].contains(&explicit_type.as_str());
    let kind = if is_fractional { ParameterKind::Number } else { kind };
    Some(Declaration { name: quoted_word(name)?.into(), kind, default })
}

/// An expression, such as `math.pi / 4`, is taken for a number of unknown value.
fn read_default(text: &str) -> (ParameterKind, Option<ParameterValue>) {
    const FRACTIONAL_SUFFIXES: [&str; 4] = ["f64", "f32", "f", "F"];
    const WHOLE_SUFFIXES: [&str; 8] = ["i32", "i64", "u32", "u64", "usize", "isize", "u", "L"];
    if text.starts_with(['"', '\'']) {
        return (
            ParameterKind::Word,
            quoted_word(text).and_then(|it| ParameterValue::parse(it).ok()),
        );
    }
    if matches!(text, "true" | "false" | "True" | "False") {
        return (ParameterKind::Boolean, ParameterValue::parse(text).ok());
    }
    let text = text.replace(['_', '\''], "");
    let without = |suffixes: &[&str]| suffixes.iter().find_map(|suffix| text.strip_suffix(suffix));
    if let Ok(whole) = without(&WHOLE_SUFFIXES).unwrap_or(&text).parse::<i64>() {
        return (ParameterKind::Whole, Some((whole as f64).into()));
    }
    let number = without(&FRACTIONAL_SUFFIXES).unwrap_or(&text).parse::<f64>().ok();
    (ParameterKind::Number, number.filter(|number| number.is_finite()).map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::Language::{Cpp, Python, Rust};
    use super::*;

    #[test]
    fn calls_are_found_as_people_write_them_and_not_in_comments_or_strings() {
        for (language, source, expected) in [
            (Python, "A = botfield.parameter('a', -1.0)", "a Number -1"),
            (Python, "parameter(\r\n \"a\",  # (m)\r\n default=1_000,\r\n)", "a Whole 1000"),
            (Python, "parameter('é', True) or parameter('b', 'far')", "é Boolean true;b Word far"),
            (Python, "print(f\"gain {parameter('a', 2)}\")", "a Whole 2"),
            (Python, "parameter('a', math.radians(30))", "a Number ?"),
            (Python, "# parameter('a', 1)\n'''parameter('b', 1)'''\nx = \"parameter('c', 1)\"", ""),
            (Python, "my_parameter('a', 1), parameters('b', 1), parameter(name, 1), parameter", ""),
            (Cpp, "Parameter(\"a\", .5f); /* Parameter(\"b\", 1) */", "a Number 0.5"),
            (
                Cpp,
                "Parameter<double>(\"a\", 2) + Parameter(\"b\", 1'000u)",
                "a Number 2;b Whole 1000",
            ),
            (
                Rust,
                "parameter(\"a\", 1_f64) * parameter::<usize>(\"b\", 3)",
                "a Number 1;b Whole 3",
            ),
        ] {
            let found = scan(language, source).declarations.into_iter().map(|found| {
                let default = found.default.map_or("?".into(), |value| value.to_string());
                format!("{} {:?} {default}", found.name, found.kind)
            });
            assert_eq!(found.collect::<Vec<_>>().join(";"), expected, "{source}");
        }
    }
}
