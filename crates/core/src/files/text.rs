//! Reads text files with a size limit, and cleans up their encoding and typography for a parser.

use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use super::{Comments, unreadable};
use crate::{Error, Result};

/// The size limit of a source or settings file, in mebibytes.
pub(super) const MAX_MIB: u64 = 1;
/// The character that replaces bytes that aren't valid UTF-8.
pub(super) const UNDECODED: char = char::REPLACEMENT_CHARACTER;

/// Reads a whole file, and fails if it is larger than `mebibytes`.
pub fn read_bytes(path: &Path, mebibytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take((mebibytes << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    check_size(&path.display().to_string(), bytes.len(), mebibytes).map(|()| bytes)
}

pub(super) fn check_size(name: &str, bytes: usize, mebibytes: u64) -> Result<()> {
    if bytes as u64 > mebibytes << 20 {
        let error = Error::input(format!("it is over the limit of {mebibytes} MiB"));
        return Err(error.with_subject(name).hint("is it the right file?"));
    }
    Ok(())
}

/// Decodes text as UTF-8, or as UTF-16 if a byte order mark says so. Returns it with Unix line
/// ends, and whether any bytes became [`UNDECODED`].
pub(super) fn decode(name: &str, bytes: &[u8]) -> Result<(String, bool)> {
    let (text, _, had_errors) = UTF_8.decode(bytes);
    if text.contains('\0') {
        let error = Error::input("this is not a text file in UTF-8").with_subject(name);
        return Err(error.hint("check that it is the right file, and save it as UTF-8"));
    }
    Ok((text.replace("\r\n", "\n").replace('\r', "\n"), had_errors))
}

/// Decodes the contents of the source file `name`. Bytes that aren't UTF-8 are an error, except in
/// comments.
pub fn source_text(name: &str, bytes: &[u8], comments: Comments) -> Result<String> {
    let (text, had_errors) = decode(name, bytes)?;
    match had_errors.then(|| comments.first_line_with(UNDECODED, &text)).flatten() {
        Some(line) => Err(Error::input("this line is not UTF-8")
            .with_subject(format!("{name}:{line}"))
            .hint("save the file as UTF-8")),
        None => Ok(text),
    }
}

/// Reads a program's source, of up to 1 MiB.
pub fn read_source(path: &Path, comments: Comments) -> Result<String> {
    source_text(&path.display().to_string(), &read_bytes(path, MAX_MIB)?, comments)
}

/// Reads the text of a YAML file, of up to 1 MiB.
pub fn read(path: &Path) -> Result<String> {
    read_source(path, Comments::Yaml)
}

/// Reads text, and replaces bytes that aren't UTF-8 with U+FFFD. The caller must check for that
/// character in the parts that it uses.
pub fn read_lossy(path: &Path, mebibytes: u64) -> Result<String> {
    let (text, _had_errors) = decode(&path.display().to_string(), &read_bytes(path, mebibytes)?)?;
    Ok(text)
}

/// Undoes what word processors and web pages do to spaces, quotes and signs.
pub(super) fn normalise_typography(text: &str) -> String {
    let normalised = text.chars().filter_map(|character| match character {
        // In order: no-break spaces, the minus sign, curly quotes, and invisible marks.
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{2212}' => Some('-'),
        '\u{201c}' | '\u{201d}' => Some('"'),
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        other => Some(other),
    });
    normalised.collect()
}

/// Quotes each value like `0,5` in one line of YAML. Inside `{ }`, the comma would otherwise split
/// it in two.
pub(super) fn quote_decimal_commas(line: &str) -> String {
    let mut result = String::with_capacity(line.len());
    let mut quote = None;
    let mut rest = line;
    // This is the last character so far that isn't whitespace.
    let mut last_visible = None;
    while let Some(character) = rest.chars().next() {
        let starts_value = last_visible.is_none_or(|mark| ":,[{-".contains(mark));
        if quote.is_none()
            && last_visible == Some(':')
            && result.ends_with(' ')
            && let Some(number) = decimal_comma_number(rest)
        {
            result.extend(["\"", number, "\""]);
            rest = &rest[number.len()..];
            last_visible = Some('"');
            continue;
        }
        match quote {
            None if starts_value && "\"'".contains(character) => quote = Some(character),
            Some(opening) if opening == character => quote = None,
            _ => {}
        }
        result.push(character);
        last_visible =
            Some(character).filter(|character| !character.is_whitespace()).or(last_visible);
        rest = &rest[character.len_utf8()..];
    }
    result
}

/// Returns the number with a decimal comma that `text` begins with, if that is the whole value.
fn decimal_comma_number(text: &str) -> Option<&str> {
    fn after_digits(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
        (rest.len() < text.len()).then_some(rest)
    }
    let whole = after_digits(text.strip_prefix('-').unwrap_or(text))?;
    let rest = after_digits(whole.strip_prefix(',')?)?;
    let ends = rest.trim_start().chars().next().is_none_or(|next| ",}#".contains(next));
    ends.then(|| &text[..text.len() - rest.len()])
}
