//! Errors that name a cause and a fix.

use std::fmt;
use std::ops::RangeInclusive;

/// The Jaro-Winkler similarity, from 0 to 1, above which a word is taken for a misspelling.
const MIN_SIMILARITY: f64 = 0.8;

/// The result of anything in botfield that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error for people to read: a cause on one line, then hints on what to do about it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    bad_input: bool,
    is_in_referee: bool,
    cause: String,
    hints: Vec<String>,
}

impl Error {
    /// Creates an error for which the user's argument or file is to blame.
    pub fn input(cause: impl Into<String>) -> Self {
        Self { bad_input: true, is_in_referee: false, cause: cause.into(), hints: Vec::new() }
    }

    /// Creates an error that no argument or file of the user's explains.
    pub fn failure(cause: impl Into<String>) -> Self {
        Self { bad_input: false, ..Self::input(cause) }
    }

    /// Creates the error for an environment that wasn't ready within `seconds`. Each line of
    /// `missing` becomes a hint.
    pub fn not_ready(seconds: f64, missing: &[String]) -> Self {
        let error = Self::failure(format!("the arena wasn't ready within {seconds} s"));
        missing.iter().fold(error, Self::hint).hint("--wait sets how long to wait")
    }

    /// Adds a line of advice.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Puts the error's subject, such as a file name, before its cause.
    #[must_use]
    pub fn with_subject(mut self, subject: impl fmt::Display) -> Self {
        self.cause = format!("{subject}: {}", self.cause);
        self
    }

    /// Returns the lines of the cause, and then those of each hint.
    pub fn lines(&self) -> Vec<&str> {
        std::iter::once(&self.cause)
            .chain(&self.hints)
            .flat_map(|text| text.lines())
            .map(str::trim)
            .collect()
    }

    /// Marks the error as the fault of a game's referee, and so of no team.
    #[must_use]
    pub fn in_referee(mut self) -> Self {
        self.is_in_referee = true;
        self
    }

    /// Returns whether a game's referee is at fault.
    pub fn is_in_referee(&self) -> bool {
        self.is_in_referee
    }

    /// Returns whether the user's input is at fault.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.hints.iter().try_for_each(|hint| write!(f, "\n  {hint}"))
    }
}

/// Prints as `Display` does, since Rust uses this for an error that `main` returns.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A setting that can't be used. The reader of the settings file turns the key into a line number.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invalid {
    /// The path to the setting, such as `robots.1.marker.id`. It is empty if no single setting is
    /// at fault.
    pub key: String,
    /// What is wrong.
    pub cause: String,
    /// What to write instead.
    pub fix: String,
}

impl Invalid {
    /// Creates an error about the setting at `key`.
    pub fn new(key: impl Into<String>, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { key: key.into(), cause: cause.into(), fix: fix.into() }
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        let error = Error::input(invalid.cause).hint(invalid.fix);
        if invalid.key.is_empty() { error } else { error.with_subject(invalid.key) }
    }
}

/// Checks that the setting at `key` is within `range`. NaN never is. `unit` may be empty.
pub fn require_within(
    key: &str,
    value: impl Into<f64>,
    range: RangeInclusive<f64>,
    unit: &str,
) -> Result<(), Invalid> {
    let value = value.into();
    if range.contains(&value) {
        return Ok(());
    }
    let unit = if unit.is_empty() { String::new() } else { format!(", in {unit}") };
    let fix = format!("give a value from {} to {}{unit}", range.start(), range.end());
    Err(Invalid::new(key, format!("{value} is out of range"), fix))
}

/// Returns the choice that `typed` is most likely a misspelling of, if any is similar enough.
pub fn closest_choice<'a>(typed: &str, choices: &[&'a str]) -> Option<&'a str> {
    let scored = choices.iter().map(|choice| (strsim::jaro_winkler(typed, choice), *choice));
    let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score > MIN_SIMILARITY).then_some(best)
}
