//! The values that a user gives to a strategy's parameters, and how they are written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::strategy::printable;

/// The most parameters that one strategy may be given.
const MAX_VALUES: usize = 64;
/// The most characters in a parameter's name, or in a word that is its value.
const MAX_WORD_LENGTH: usize = 40;
/// Every whole number up to this size is exact as an `f64`.
pub(super) const MAX_WHOLE: f64 = 1e15;

/// A number, a boolean or a word. Equal numbers are equal however they were typed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterValue(Value);

impl ParameterValue {
    /// Reads a value as a user types it.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        match (text.parse::<f64>(), text.to_lowercase().parse::<bool>()) {
            (Ok(number), _) if number.is_finite() => Ok(Self::from(number)),
            (_, Ok(flag)) => Ok(Self(flag.into())),
            (Err(_), _) if is_word(text) => Ok(Self(text.into())),
            _ => Err(Error::input(format!("`{:.60}` is not a value", printable(text))).hint(format!(
                "write a number such as 0.5, true or false, or one word of up to {MAX_WORD_LENGTH} letters"
            ))),
        }
    }

    /// Returns the number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        self.0.as_f64()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.0.is_i64()
    }

    pub(super) fn is_boolean(&self) -> bool {
        self.0.is_boolean()
    }
}

impl From<f64> for ParameterValue {
    fn from(number: f64) -> Self {
        let is_whole = number.fract() == 0.0 && number.abs() <= MAX_WHOLE;
        Self(if is_whole { (number as i64).into() } else { number.into() })
    }
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.as_str().map_or_else(|| self.0.to_string(), printable))
    }
}

/// Returns whether the text can be a parameter's name, or a word that is its value.
pub(super) fn is_word(text: &str) -> bool {
    (1..=MAX_WORD_LENGTH).contains(&text.chars().count())
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
}

/// Values by their parameters' names. They are shown as they are typed: `gain=0.5,range=0.3`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterValues(pub BTreeMap<String, ParameterValue>);

impl ParameterValues {
    /// Reads a list of the form `gain=0.5,range=0.3`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut values = BTreeMap::new();
        for item in text.split(',') {
            let Some((name, value)) = item.split_once('=') else {
                let error = Error::input(format!("`{:.60}` is not NAME=VALUE", printable(item)));
                let is_fraction = !values.is_empty() && item.parse::<f64>().is_ok();
                return Err(error.hint(if is_fraction {
                    "give each name one value, and write 0.5 with a point. `botfield sweep` tries several"
                } else {
                    "set parameters with no spaces, as in mine.py:gain=0.5,range=0.3"
                }));
            };
            let name = printable(name.trim());
            let value = ParameterValue::parse(value).map_err(|error| error.with_subject(&name))?;
            if values.insert(name.clone(), value).is_some() {
                return Err(Error::input(format!("`{name}` is set twice")).hint("leave one out"));
            }
        }
        if values.len() > MAX_VALUES {
            return Err(Error::input(format!("at most {MAX_VALUES} parameters can be set"))
                .hint("write the others' values into the source"));
        }
        Ok(Self(values))
    }

    /// Whether no parameter is set, so that the source's defaults play.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns these values, with those of `others` added or put in their place.
    #[must_use]
    pub fn overridden_by(&self, others: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(others.0.clone()).collect())
    }

    /// Returns what follows a strategy's name or path: `:gain=0.5`, or nothing if none is set.
    pub fn suffix(&self) -> String {
        if self.is_empty() { String::new() } else { format!(":{self}") }
    }
}

impl fmt::Display for ParameterValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = self.0.iter().map(|(name, value)| format!("{}={value}", printable(name)));
        f.pad(&items.collect::<Vec<_>>().join(","))
    }
}

/// Splits `mine.py:gain=0.5` into the strategy's path and its values.
pub fn split_strategy(named: &Path) -> Result<(&Path, ParameterValues)> {
    let Some((path, values)) = split(named) else { return Ok((named, ParameterValues::default())) };
    Ok((path, ParameterValues::parse(values).map_err(|error| error.with_subject(path.display()))?))
}

/// Returns a strategy's path or built-in name, without any values after it.
pub fn strategy_path(named: &Path) -> &Path {
    split(named).map_or(named, |(path, _)| path)
}

/// A colon may also belong to a Windows drive, or to the name of a file that exists.
fn split(named: &Path) -> Option<(&Path, &str)> {
    let text = named.to_str().filter(|text| text.contains(':') && !named.exists())?;
    text.match_indices(':').find_map(|(colon, _)| {
        let (path, values) = (Path::new(&text[..colon]), &text[colon + 1..]);
        let is_split = match values.split_once('=') {
            Some((name, _)) => colon > 0 && !name.contains(['/', '\\', ':']),
            None => path.exists(),
        };
        is_split.then_some((path, values))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_split_from_any_path_and_written_in_one_way() {
        for (named, path, values) in [
            ("mine.py:b=.50,a=2.0,c=TRUE,d=far", "mine.py", "a=2,b=0.5,c=true,d=far"),
            (r"C:\x=1\mine.py:a=-1e-3", r"C:\x=1\mine.py", "a=-0.001"),
            (r"C:\x=1\mine.py", r"C:\x=1\mine.py", ""),
            ("at:12/mine.py", "at:12/mine.py", ""),
        ] {
            let split = split_strategy(named.as_ref()).unwrap();
            assert_eq!((split.0, split.1.to_string().as_str()), (path.as_ref(), values));
        }
    }

    #[test]
    fn a_list_that_could_be_misread_is_refused() {
        for text in ["a=0,5", "a=1,a=2", "a=", "a=nan", "a=1e999", "a=1/2", "a=1:b=2", "a=1,"] {
            assert!(ParameterValues::parse(text).unwrap_err().is_bad_input(), "{text}");
        }
    }
}
