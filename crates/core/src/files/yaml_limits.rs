//! Refuses small YAML that would take the parser minutes or gigabytes.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use crate::{Error, Result};

/// Far deeper than any of our files; the parser's time grows with the square of the depth.
const MAX_DEPTH: usize = 64;
/// Only a parser knows whether these are closed, so they too may all nest.
const MAX_DOUBTFUL: usize = 4096;
/// Values and letters, with every alias written out. No file of 1 MiB without aliases has so many.
const MAX_SIZE: usize = 2 << 20;
/// A number counts as one value, and is parsed again for each alias.
const MAX_DIGITS: usize = 100;

pub(super) fn check(text: &str) -> Result<()> {
    let (deepest, doubtful) = brackets(text);
    let has_aliases = text.contains('&') && text.contains('*');
    let mut numbers = text.split(|letter: char| !letter.is_ascii_hexdigit() && letter != '_');
    let cause = if deepest > MAX_DEPTH {
        format!("its brackets nest deeper than the limit of {MAX_DEPTH}")
    } else if doubtful > MAX_DOUBTFUL {
        format!("more brackets hold quotes or comments than the limit of {MAX_DOUBTFUL}")
    } else if has_aliases && numbers.any(|digits| digits.len() > MAX_DIGITS) {
        format!("it has aliases, and a number over the limit of {MAX_DIGITS} digits")
    } else if has_aliases && is_too_large(text) {
        format!("its aliases repeat more than the limit of {} MiB", MAX_SIZE >> 20)
    } else {
        return Ok(());
    };
    Err(Error::input(cause).hint("is it the right file?"))
}

/// How deep they seem to nest, and how many are open where a quote, a comment or a tag may hide
/// the closing one.
fn brackets(text: &str) -> (usize, usize) {
    let (mut depth, mut deepest, mut plain, mut doubtful) = (0_usize, 0, 0_usize, 0);
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => (depth, plain) = (depth + 1, plain + 1),
            b']' | b'}' => (depth, plain) = (depth.saturating_sub(1), plain.saturating_sub(1)),
            b'"' | b'\'' | b'#' | b'!' => doubtful += std::mem::take(&mut plain),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    (deepest, doubtful)
}

fn is_too_large(text: &str) -> bool {
    let size = Cell::new(0);
    // Any other mistake is the real parse's to explain.
    let _ = Measuring(&size).deserialize(serde_yaml::Deserializer::from_str(text));
    size.get() > MAX_SIZE
}

/// Walks through a document, and keeps nothing but its size.
#[derive(Clone, Copy)]
struct Measuring<'a>(&'a Cell<usize>);

impl Measuring<'_> {
    fn add<E: de::Error>(self, size: usize) -> Result<(), E> {
        self.0.set(self.0.get() + size);
        if self.0.get() > MAX_SIZE { Err(E::custom("too large")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Measuring<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.add(1)?;
        value.deserialize_any(self)
    }
}

macro_rules! take {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Measuring<'_> {
    type Value = ();

    take!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    take!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_quote_or_comment_hides_deep_brackets() {
        for start in ["a: 1", r#"a: "C:\\""#, "a: rock-'n roll"] {
            for opening in ["[", r#"["]", "#, "[']', ", "[ # ]\n", "[!<]> "] {
                let text = format!("{start}\nb: {}", opening.repeat(5000));
                assert!(check(&text).is_err(), "{start} {opening}");
            }
        }
        assert_eq!(check(&format!("a: [{}]", "[1, 2], ".repeat(50_000))), Ok(()));
        assert_eq!(check(&format!("a: [{}]", r#"{"x": 1}, "#.repeat(4000))), Ok(()));
    }

    #[test]
    fn aliases_may_repeat_much_and_not_without_end() {
        let repeated = |times: usize| {
            let value = format!("!tag {{ b: [~, 1, 0.5, {}] }}", "x".repeat(100_000));
            check(&format!("a: &a {value}\nc: [{}]", "*a, ".repeat(times)))
        };
        assert_eq!(repeated(15), Ok(()));
        assert!(repeated(25).unwrap_err().to_string().contains("aliases repeat"));
        assert!(check(&format!("a: &a 0.{}\nb: *a", "1".repeat(101))).is_err());
    }
}
