//! Finds the line of a key in YAML text.
//!
//! The YAML library gives positions only in errors, so this walks to the key and fails there on
//! purpose.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::lenient::normalise_key;

/// Returns the line of a dotted key path, or of its nearest ancestor that the text has.
pub(super) fn line_of(text: &str, key: &str) -> Option<usize> {
    let path: Vec<&str> = key.split('.').filter(|part| !part.is_empty()).collect();
    (1..=path.len()).rev().find_map(|length| {
        let result =
            PathSeeker(&path[..length]).deserialize(serde_yaml::Deserializer::from_str(text));
        let found = result.err().filter(|error| error.to_string().contains(FOUND))?;
        Some(found.location()?.line())
    })
}

/// The text by which the deliberate error is recognised.
const FOUND: &str = "the end of the walk";

/// Follows the remaining parts of a key path, and fails with [`FOUND`] at its end.
struct PathSeeker<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for PathSeeker<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for PathSeeker<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A scalar makes serde fail with this text. At the path's end, that is the wanted error.
        f.write_str(if self.0.is_empty() { FOUND } else { "a map or a list" })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (name, rest) = self.0.split_first().ok_or_else(|| Error::custom(FOUND))?;
        while let Some(matches) =
            map.next_key_seed(KeyMatcher { name, is_last: rest.is_empty() })?
        {
            if matches {
                map.next_value_seed(PathSeeker(rest))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (index, rest) = self.0.split_first().ok_or_else(|| Error::custom(FOUND))?;
        for _ in 0..index.parse().unwrap_or(0) {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(PathSeeker(rest)).map(drop)
    }
}

/// Tells whether a key is `name`, and fails with [`FOUND`] if that completes the path.
struct KeyMatcher<'a> {
    name: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for KeyMatcher<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyMatcher<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<bool, E> {
        match normalise_key(key) == self.name {
            true if self.is_last => Err(E::custom(FOUND)),
            matches => Ok(matches),
        }
    }
}
