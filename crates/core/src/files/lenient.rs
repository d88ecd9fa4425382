//! A serde deserializer that accepts YAML values as people type them, and tracks the key of each
//! error.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use serde_yaml::Value;

use crate::{Invalid, closest_choice};

/// Returns a key in lower case, with `_` between its words.
pub(super) fn normalise_key(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

/// Reads one value of a settings file as people type it. `key` is what an error calls it.
pub fn decode_value<T: de::DeserializeOwned>(key: &str, value: &Value) -> Result<T, Invalid> {
    T::deserialize(Lenient(value)).map_err(|error| error.under_key(key).0)
}

/// A deserialisation error, whose key path grows as it is passed up.
#[derive(Debug)]
pub(super) struct DecodeError(pub Invalid);

impl DecodeError {
    fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(Invalid::new("", cause, fix))
    }

    /// Prepends the enclosing key or index to the error's key path.
    fn under_key(mut self, parent: impl fmt::Display) -> Self {
        let dot = if self.0.key.is_empty() { "" } else { "." };
        self.0.key = format!("{parent}{dot}{}", self.0.key);
        self
    }

    /// Creates an error that suggests the closest choice, or else lists them all.
    fn unknown_choice(cause: String, typed: &str, choices: &[&str]) -> Self {
        match closest_choice(typed, choices) {
            Some(choice) => Self::new(cause, format!("did you mean `{choice}`?")),
            None => Self::new(cause, format!("use one of: {}", choices.join(", "))),
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for DecodeError {}

impl de::Error for DecodeError {
    /// Takes the message's first line as the cause, and any further lines as the fix.
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        let (cause, fix) = message.split_once('\n').unwrap_or((&message, "correct the value"));
        Self::new(cause, fix.trim())
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::unknown_choice("there is no such key".into(), field, expected).under_key(field)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::unknown_choice(format!("`{variant}` is not a choice here"), variant, expected)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("`{field}` is missing"), format!("add `{field}:` and its value"))
    }

    fn invalid_value(found: de::Unexpected<'_>, _: &dyn de::Expected) -> Self {
        let negative = matches!(found, de::Unexpected::Signed(number) if number < 0);
        let fix = if negative { "give 0 or more" } else { "give a smaller number" };
        Self::new(format!("{found} is out of range"), fix)
    }
}

/// Deserialises a value with the conversions that people expect: `0,5` or `"0.5"` as a number,
/// `yes` as a boolean, and an enum's variant in any letter case.
#[derive(Clone, Copy)]
pub(super) struct Lenient<'a>(pub &'a Value);

impl Lenient<'_> {
    /// Creates the error for a value that isn't the `wanted` kind.
    fn type_error(self, wanted: &str, fix: &str) -> DecodeError {
        let found = match self.0 {
            Value::Null => {
                return DecodeError::new(
                    "its value is empty",
                    format!("write {wanted} after the colon"),
                );
            }
            Value::Sequence(_) => "a list".into(),
            Value::Mapping(_) | Value::Tagged(_) => "a group of keys".into(),
            _ => format!("`{:.60}`", self.text().unwrap_or_default()),
        };
        DecodeError::new(format!("expected {wanted}, found {found}"), fix)
    }

    /// Returns a scalar as text, or `None` for anything else.
    fn text(self) -> Option<String> {
        match self.0 {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    fn number(self) -> Result<f64, DecodeError> {
        let text = self.text().unwrap_or_default();
        // `1,500` is refused, since it is 1.5 in some countries and 1500 in others.
        if let Some((whole, fraction)) = text.split_once(',')
            && fraction.len() == 3
            && matches!(whole.trim_start_matches('-').parse(), Ok(1..=999))
        {
            let cause = format!("`{text}` could be a fraction or thousands");
            return Err(DecodeError::new(
                cause,
                format!("write {whole}.{fraction} or {whole}{fraction}"),
            ));
        }
        let number = text.replacen(',', ".", 1).parse().ok().filter(|n: &f64| n.is_finite());
        number.ok_or_else(|| {
            let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
            let unit = "write it without a unit: values are metres, seconds and radians";
            let fix = match (text.ends_with('%'), has_digits) {
                (true, _) => "write it without a unit, and a share as a part of 1: 5% is 0.05",
                (false, true) => unit,
                (false, false) => "write it in digits",
            };
            self.type_error("a number", fix)
        })
    }

    fn visit_integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.number()? {
            number if number.fract() == 0.0 => visitor.visit_i64(number as i64),
            _ => Err(self.type_error("a whole number", "round it")),
        }
    }
}

macro_rules! integer_methods {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
            self.visit_integer(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Lenient<'_> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(_) => self.deserialize_f64(visitor),
            Value::String(text) => visitor.visit_str(text),
            Value::Sequence(_) => self.deserialize_seq(visitor),
            Value::Mapping(_) | Value::Tagged(_) => self.deserialize_map(visitor),
        }
    }

    integer_methods!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    integer_methods!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(self.type_error("yes or no", "write true or false")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor
            .visit_string(self.text().ok_or_else(|| self.type_error("text", "write it in quotes"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        let items = match self.0 {
            Value::Sequence(items) => items.as_slice(),
            Value::Null => &[],
            _ => {
                return Err(
                    self.type_error("a list", "start each entry with `- `, or write [a, b]")
                );
            }
        };
        visitor.visit_seq(SequenceAccess(items.iter().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        let fix = "write { key: value }, or indented lines, with a space after each colon";
        let map = self.0.as_mapping().ok_or_else(|| self.type_error("a group of keys", fix))?;
        visitor.visit_map(MappingAccess { entries: map.iter(), current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let fix = format!("use one of: {}", variants.join(", "));
        let typed = self.text().ok_or_else(|| self.type_error("a word", &fix))?;
        let known = variants.iter().find(|variant| normalise_key(variant) == normalise_key(&typed));
        visitor.visit_enum(known.map_or(typed.as_str(), |variant| variant).into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        f32 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct identifier
    }
}

struct SequenceAccess<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for SequenceAccess<'_> {
    type Error = DecodeError;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, DecodeError> {
        let read = |(index, item)| seed.deserialize(Lenient(item)).map_err(|e| e.under_key(index));
        self.0.next().map(read).transpose()
    }
}

struct MappingAccess<'a> {
    entries: serde_yaml::mapping::Iter<'a>,
    current: Option<(String, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for MappingAccess<'_> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, DecodeError> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        let (key, _) = self.current.insert((Lenient(key).text().unwrap_or_default(), value));
        seed.deserialize(key.as_str().into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, DecodeError> {
        let (key, value) = self.current.take().unwrap_or((String::new(), &Value::Null));
        seed.deserialize(Lenient(value)).map_err(|error| error.under_key(key))
    }
}
