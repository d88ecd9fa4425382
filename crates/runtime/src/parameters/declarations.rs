//! The parameters that a strategy's source declares, and the check of a user's values against them.

use std::path::Path;

use botfield_core::{Error, Result, closest_choice};

use super::scanner::scan;
use super::{ParameterValue, ParameterValues};
use crate::strategy::{Language, Sources, printable};

/// The values that a parameter takes, which its default shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParameterKind {
    /// Any finite number.
    Number,
    /// A whole number.
    Whole,
    /// `true` or `false`.
    Boolean,
    /// One of the words that the source has in quotes.
    Word,
}

/// One parameter of a strategy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    /// The name by which it is set.
    pub name: String,
    /// The values that it takes.
    pub kind: ParameterKind,
    /// Its default, unless the source computes that.
    pub default: Option<ParameterValue>,
}

/// All the parameters of a strategy.
#[derive(Debug, Clone)]
pub struct Declarations {
    /// The strategy's path, as errors name it.
    subject: String,
    language: Language,
    declared: Vec<Declaration>,
    words: Vec<String>,
}

impl Declarations {
    /// Reads a strategy's source. Fails for a strategy that has none, such as a built-in one.
    pub fn read(path: &Path) -> Result<Self> {
        let subject = printable(&path.display().to_string());
        let files = Sources::read(path)?.ok_or_else(|| Self::none_in(&subject))?;
        let language = files.language;
        let sources: Vec<&str> = files.files().map(|(_, text)| text).collect();
        let mut declarations = Self { subject, language, declared: Vec::new(), words: Vec::new() };
        // The names in C++ exist only with their header, so without it they are the author's own.
        let is_sdk_in_reach = language != Language::Cpp
            || sources.iter().any(|source| source.contains("Common/Parameters.h"));
        for scanned in sources.iter().map(|source| scan(language, source)) {
            if is_sdk_in_reach && !scanned.defines_own_function {
                declarations.declared.extend(scanned.declarations);
            }
            declarations.words.extend(scanned.words);
        }
        Ok(declarations)
    }

    /// Returns the error for a strategy that has no source.
    pub(crate) fn none_in(strategy: &str) -> Error {
        Error::input(format!("{strategy} has no parameters"))
            .hint("only a strategy in Python, C++ or Rust source has any")
    }

    /// Returns the parameter with this name. The error suggests the likely one.
    pub fn find(&self, name: &str) -> Result<&Declaration> {
        let mut found = self.declared.iter().filter(|declared| declared.name == name);
        let first = found.next().ok_or_else(|| self.unknown_name(name))?;
        if found.any(|other| other != first) {
            return Err(Error::input(format!("{} gives `{name}` two defaults", self.subject))
                .hint(
                    "call for it once and keep it in a variable, or give the two different names",
                ));
        }
        Ok(first)
    }

    /// Fails unless the strategy has each of these parameters, and each takes its value.
    pub fn check(&self, values: &ParameterValues) -> Result<()> {
        values.0.iter().try_for_each(|(name, value)| self.check_value(self.find(name)?, value))
    }

    /// Fails unless the parameter takes this value.
    pub fn check_value(&self, declaration: &Declaration, value: &ParameterValue) -> Result<()> {
        let text = value.to_string();
        let fix = match declaration.kind {
            ParameterKind::Number if value.as_number().is_none() => {
                "give a number with no unit, such as 0.5".into()
            }
            ParameterKind::Whole if !value.is_whole() => {
                let default = declaration.default.as_ref().map(ToString::to_string);
                let default = default.unwrap_or_default();
                format!(
                    "give a whole number, or write its default as {default}.0 to allow fractions"
                )
            }
            ParameterKind::Boolean if !value.is_boolean() => "give true or false".into(),
            ParameterKind::Word if !self.words.contains(&text) => {
                let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
                closest_choice(&text, &words).map_or_else(
                    || "give a word that the source has in quotes".into(),
                    |word| format!("did you mean `{word}`?"),
                )
            }
            _ => return Ok(()),
        };
        let cause = format!("`{}` can't be {text}", declaration.name);
        Err(Error::input(cause).with_subject(&self.subject).hint(fix))
    }

    /// Returns a line that lists the parameters, or says how to declare one.
    pub fn summary(&self) -> String {
        match self.names().join(", ") {
            names if names.is_empty() => self.example("gain"),
            names => format!("its parameters are: {names}"),
        }
    }

    fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.declared.iter().map(|it| it.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn unknown_name(&self, name: &str) -> Error {
        let error = Error::input(format!("{} has no parameter `{name:.60}`", self.subject));
        let names = self.names();
        if names.is_empty() {
            return error.hint(self.example(name));
        }
        let other_case = names.iter().copied().find(|known| known.eq_ignore_ascii_case(name));
        let guess = other_case.or_else(|| closest_choice(name, &names));
        guess
            .iter()
            .fold(error, |error, guess| error.hint(format!("did you mean `{guess}`?")))
            .hint(self.summary())
    }

    fn example(&self, name: &str) -> String {
        let (import, function) = match self.language {
            Language::Python => ("from botfield import parameter", "parameter"),
            Language::Cpp => ("#include \"Common/Parameters.h\"", "Parameter"),
            Language::Rust => ("use botfield_strategy::parameter;", "parameter"),
        };
        format!(
            "to declare one, add `{import}`, and write `{function}(\"{name:.60}\", 0.5)` in a number's place"
        )
    }
}
