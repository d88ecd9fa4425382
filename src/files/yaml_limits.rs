//! Refuses small YAML that would take the parser minutes or gigabytes.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use crate::world::{Error, Result};

/// Far deeper than any of our files; the parser's time grows with the square of the depth.
const MAX_DEPTH: usize = 64;
/// Values and letters, with every alias written out. No file of 1 MiB without aliases has so many.
const MAX_SIZE: usize = 2 << 20;

pub(super) fn check(text: &str) -> Result<()> {
    let cause = if deepest_bracket(text) > MAX_DEPTH {
        format!("its brackets nest deeper than the limit of {MAX_DEPTH}")
    } else if text.contains('*') && is_too_large(text) {
        format!("its aliases repeat more than the limit of {} MiB", MAX_SIZE >> 20)
    } else {
        return Ok(());
    };
    Err(Error::input(cause).hint("is it the right file?"))
}

/// A bracket in quotes or in a comment closes nothing.
fn deepest_bracket(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    let (mut until, mut last, mut last_mark) = (None, '\n', '\n');
    for character in text.chars() {
        match (until, character) {
            (Some('"'), '"') if last == '\\' => {}
            (Some(end), _) => until = (character != end).then_some(end),
            (None, '#') if last.is_whitespace() => until = Some('\n'),
            (None, '"' | '\'') if ":,[{-".contains(last_mark) => until = Some(character),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        (deepest, last) = (deepest.max(depth), character);
        if until.is_none() && !character.is_whitespace() {
            last_mark = character;
        }
    }
    deepest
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
    fn brackets_nest_whatever_quotes_and_comments_hold() {
        for (text, depth) in [
            ("a: [[1], {b: [2]}]", 3),
            (r#"a: ["]", ["\"]", [']', [ # ]]"#, 4),
            ("a: [ # it's ]\n [1]]", 2),
            ("a: [it's]\nb: [it's, '[[']", 1),
        ] {
            assert_eq!(deepest_bracket(text), depth, "{text}");
        }
    }

    #[test]
    fn aliases_may_repeat_much_and_not_without_end() {
        let repeated = |times: usize| {
            let value = format!("!tag {{ b: [~, 1, 0.5, {}] }}", "x".repeat(100_000));
            check(&format!("a: &a {value}\nc: [{}]", "*a, ".repeat(times)))
        };
        assert_eq!(repeated(15), Ok(()));
        assert!(repeated(25).unwrap_err().to_string().contains("aliases repeat"));
    }
}
