//! From the bytes that editors save to the text that a parser expects.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::unreadable;
use crate::world::{Error, Result};

const MAX_MIB: u64 = 1;

/// Reads a text file of up to 1 MiB, in any common encoding and with any line ends.
pub(crate) fn read_source(path: &Path) -> Result<String> {
    read_up_to(path, MAX_MIB)
}

fn read_up_to(path: &Path, mebibytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take((mebibytes << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    let refuse =
        |cause: &str| Error::input(cause).about(path.display()).hint("is it the right file?");
    if bytes.len() as u64 > mebibytes << 20 {
        return Err(refuse(&format!("it is over the limit of {mebibytes} MiB")));
    }
    source_text(&bytes).map_err(|error| error.about(path.display()))
}

pub(crate) fn source_text(bytes: &[u8]) -> Result<String> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(Error::input("this is not a text file").hint("is it the right file?"));
    }
    Ok(text)
}

fn decode(bytes: &[u8]) -> String {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        (None, _) if std::str::from_utf8(bytes).is_ok() => UTF_8,
        (None, _) => WINDOWS_1252,
    };
    encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn read(path: &Path) -> Result<String> {
    read_plain(path, MAX_MIB)
}

/// Also undoes what word processors and web pages do to spaces, quotes and signs.
pub(crate) fn read_plain(path: &Path, mebibytes: u64) -> Result<String> {
    let text = read_up_to(path, mebibytes)?;
    let plain = text.chars().filter_map(|character| match character {
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{2212}' => Some('-'),
        '\u{201c}' | '\u{201d}' => Some('"'),
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        other => Some(other),
    });
    Ok(plain.collect())
}

/// Quotes each value like `0,5` in one line of YAML, which would otherwise split it in two
/// inside `{ }`.
pub(super) fn quote_decimal_commas(line: &str) -> String {
    let mut result = String::with_capacity(line.len());
    let (mut quote, mut rest, mut before) = (None, line, None);
    while let Some(character) = rest.chars().next() {
        let starts_value = before.is_none_or(|mark| ":,[{-".contains(mark));
        if quote.is_none()
            && before == Some(':')
            && result.ends_with(' ')
            && let Some(number) = decimal_comma_number(rest)
        {
            result.extend(["\"", number, "\""]);
            (rest, before) = (&rest[number.len()..], Some('"'));
            continue;
        }
        match quote {
            None if starts_value && "\"'".contains(character) => quote = Some(character),
            Some(opening) if opening == character => quote = None,
            _ => {}
        }
        result.push(character);
        before = Some(character).filter(|character| !character.is_whitespace()).or(before);
        rest = &rest[character.len_utf8()..];
    }
    result
}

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
