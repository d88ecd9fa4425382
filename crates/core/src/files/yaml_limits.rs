//! Refuses small YAML files that would take the parser minutes or gigabytes, through deep nesting
//! or repeated aliases.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use crate::{Error, Result};

/// The deepest nesting of brackets. The parser's time grows with the square of the depth.
const MAX_DEPTH: usize = 64;
/// The most brackets that are open where a quote, a comment or a tag begins. What looks like their
/// closing bracket may be mere text, so they might all be nested.
const MAX_AMBIGUOUS_BRACKETS: usize = 4096;
/// The most values plus bytes of text, with every alias expanded. No file of 1 MiB reaches this
/// without aliases.
const MAX_EXPANDED_SIZE: usize = 2 << 20;
/// The longest number in a file with aliases. A number adds only 1 to the expanded size, but is
/// parsed again for each alias, so a long one could still take a long time.
const MAX_DIGITS: usize = 100;

/// Checks YAML text against the limits, before it is parsed.
pub(super) fn check(text: &str) -> Result<()> {
    let BracketCounts { max_depth, ambiguous } = count_brackets(text);
    let has_aliases = text.contains('&') && text.contains('*');
    let mut numbers = text.split(|letter: char| !letter.is_ascii_hexdigit() && letter != '_');
    let cause = if max_depth > MAX_DEPTH {
        format!("its brackets nest deeper than the limit of {MAX_DEPTH}")
    } else if ambiguous > MAX_AMBIGUOUS_BRACKETS {
        format!("more brackets hold quotes or comments than the limit of {MAX_AMBIGUOUS_BRACKETS}")
    } else if has_aliases && numbers.any(|digits| digits.len() > MAX_DIGITS) {
        format!("it has aliases, and a number over the limit of {MAX_DIGITS} digits")
    } else if has_aliases && is_too_large(text) {
        format!("its aliases repeat more than the limit of {} MiB", MAX_EXPANDED_SIZE >> 20)
    } else {
        return Ok(());
    };
    Err(Error::input(cause).hint("is it the right file?"))
}

/// How a text's brackets nest, judged without parsing it.
struct BracketCounts {
    /// The greatest depth, if every bracket is taken at face value.
    max_depth: usize,
    /// How many brackets are open where a quote, a comment or a tag begins. Any of those can hold
    /// a closing bracket that closes nothing.
    ambiguous: usize,
}

fn count_brackets(text: &str) -> BracketCounts {
    let mut depth = 0_usize;
    let mut max_depth = 0;
    let mut unambiguous = 0_usize;
    let mut ambiguous = 0;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => {
                depth += 1;
                unambiguous += 1;
            }
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                unambiguous = unambiguous.saturating_sub(1);
            }
            b'"' | b'\'' | b'#' | b'!' => ambiguous += std::mem::take(&mut unambiguous),
            _ => {}
        }
        max_depth = max_depth.max(depth);
    }
    BracketCounts { max_depth, ambiguous }
}

fn is_too_large(text: &str) -> bool {
    let size = Cell::new(0);
    // Any other error is left for the real parse to report.
    let _ = SizeCounter(&size).deserialize(serde_yaml::Deserializer::from_str(text));
    size.get() > MAX_EXPANDED_SIZE
}

/// Walks through a document and adds up its expanded size, without building it.
#[derive(Clone, Copy)]
struct SizeCounter<'a>(&'a Cell<usize>);

impl SizeCounter<'_> {
    fn add<E: de::Error>(self, size: usize) -> Result<(), E> {
        self.0.set(self.0.get() + size);
        if self.0.get() > MAX_EXPANDED_SIZE { Err(E::custom("too large")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for SizeCounter<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.add(1)?;
        value.deserialize_any(self)
    }
}

macro_rules! ignore_scalars {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for SizeCounter<'_> {
    type Value = ();

    ignore_scalars!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    ignore_scalars!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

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
    fn aliases_may_expand_only_up_to_the_size_limit() {
        let repeated = |times: usize| {
            let value = format!("!tag {{ b: [~, 1, 0.5, {}] }}", "x".repeat(100_000));
            check(&format!("a: &a {value}\nc: [{}]", "*a, ".repeat(times)))
        };
        assert_eq!(repeated(15), Ok(()));
        assert!(repeated(25).unwrap_err().to_string().contains("aliases repeat"));
        assert!(check(&format!("a: &a 0.{}\nb: *a", "1".repeat(101))).is_err());
    }
}
