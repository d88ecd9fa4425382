//! A deserializer that reads YAML values as people type them, and knows the key of each mistake.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use serde_yaml::Value;

use crate::{Invalid, closest};

/// A key without its letter case, and with `_` between its words.
pub(super) fn plain_key(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

#[derive(Debug)]
pub(super) struct Mistake(pub Invalid);

impl Mistake {
    fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(Invalid::new("", cause, fix))
    }

    fn inside(mut self, parent: impl fmt::Display) -> Self {
        let dot = if self.0.key.is_empty() { "" } else { "." };
        self.0.key = format!("{parent}{dot}{}", self.0.key);
        self
    }

    fn not_among(cause: String, typed: &str, choices: &[&str]) -> Self {
        match closest(typed, choices) {
            Some(choice) => Self::new(cause, format!("did you mean `{choice}`?")),
            None => Self::new(cause, format!("use one of: {}", choices.join(", "))),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Mistake {}

impl de::Error for Mistake {
    /// A type's own message has its cause on the first line, and may have a fix on the second.
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        let (cause, fix) = message.split_once('\n').unwrap_or((&message, "correct the value"));
        Self::new(cause, fix.trim())
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::not_among("there is no such key".into(), field, expected).inside(field)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::not_among(format!("`{variant}` is not a choice here"), variant, expected)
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

#[derive(Clone, Copy)]
pub(super) struct Lenient<'a>(pub &'a Value);

impl Lenient<'_> {
    fn not(self, wanted: &str, fix: &str) -> Mistake {
        let found = match self.0 {
            Value::Null => {
                return Mistake::new(
                    "its value is empty",
                    format!("write {wanted} after the colon"),
                );
            }
            Value::Sequence(_) => "a list".into(),
            Value::Mapping(_) | Value::Tagged(_) => "a group of keys".into(),
            _ => format!("`{:.60}`", self.text().unwrap_or_default()),
        };
        Mistake::new(format!("expected {wanted}, found {found}"), fix)
    }

    fn text(self) -> Option<String> {
        match self.0 {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    fn number(self) -> Result<f64, Mistake> {
        let text = self.text().unwrap_or_default();
        if let Some((whole, fraction)) = text.split_once(',')
            && fraction.len() == 3
            && matches!(whole.trim_start_matches('-').parse(), Ok(1..=999))
        {
            let cause = format!("`{text}` could be a fraction or thousands");
            return Err(Mistake::new(
                cause,
                format!("write {whole}.{fraction} or {whole}{fraction}"),
            ));
        }
        let number = text.replacen(',', ".", 1).parse().ok().filter(|n: &f64| n.is_finite());
        number.ok_or_else(|| {
            let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
            let unit = "write it without a unit: values are metres, seconds and radians";
            self.not("a number", if has_digits { unit } else { "write it in digits" })
        })
    }

    fn whole_number<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.number()? {
            number if number.fract() == 0.0 => visitor.visit_i64(number as i64),
            _ => Err(self.not("a whole number", "round it")),
        }
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
            self.whole_number(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Lenient<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(_) => self.deserialize_f64(visitor),
            Value::String(text) => visitor.visit_str(text),
            Value::Sequence(_) => self.deserialize_seq(visitor),
            Value::Mapping(_) | Value::Tagged(_) => self.deserialize_map(visitor),
        }
    }

    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    whole_numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(self.not("yes or no", "write true or false")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_string(self.text().ok_or_else(|| self.not("text", "write it in quotes"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let items = match self.0 {
            Value::Sequence(items) => items.as_slice(),
            Value::Null => &[],
            _ => return Err(self.not("a list", "start each entry with `- `, or write [a, b]")),
        };
        visitor.visit_seq(Items(items.iter().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        let fix = "write { key: value }, or indented lines, with a space after each colon";
        let map = self.0.as_mapping().ok_or_else(|| self.not("a group of keys", fix))?;
        visitor.visit_map(Entries { entries: map.iter(), current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let fix = format!("use one of: {}", variants.join(", "));
        let typed = self.text().ok_or_else(|| self.not("a word", &fix))?;
        let known = variants.iter().find(|variant| plain_key(variant) == plain_key(&typed));
        visitor.visit_enum(known.map_or(typed.as_str(), |variant| variant).into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        f32 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct identifier
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mistake;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mistake> {
        let read = |(index, item)| seed.deserialize(Lenient(item)).map_err(|e| e.inside(index));
        self.0.next().map(read).transpose()
    }
}

struct Entries<'a> {
    entries: serde_yaml::mapping::Iter<'a>,
    current: Option<(String, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Mistake;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Mistake> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        let (key, _) = self.current.insert((Lenient(key).text().unwrap_or_default(), value));
        seed.deserialize(key.as_str().into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mistake> {
        let (key, value) = self.current.take().unwrap_or((String::new(), &Value::Null));
        seed.deserialize(Lenient(value)).map_err(|mistake| mistake.inside(key))
    }
}
