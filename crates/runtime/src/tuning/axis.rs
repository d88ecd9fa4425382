//! The values that a sweep may give one parameter, from `--vary`.

use botfield_core::{Error, Result};

use crate::parameters::{
    Declaration, Declarations, ParameterKind, ParameterValue, ParameterValues,
};
use crate::strategy::printable;

const MAX_AXES: usize = 16;
const MAX_VALUES: usize = 10_000;
/// A range with no step gets the largest power of ten that cuts it into at least this many parts.
const MIN_PARTS: f64 = 50.0;
/// A parameter with no range goes from its default over this factor to its default times it.
const DEFAULT_SPREAD: f64 = 2.0;
/// Numbers that differ by less than this share of a step are the same, but for rounding.
const STEP_TOLERANCE: f64 = 1e-6;

/// One parameter, and the values that it may take.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    pub name: String,
    /// The values, with numbers in rising order.
    pub values: Vec<ParameterValue>,
    /// The value that the baseline plays with, if it is known.
    pub baseline: Option<ParameterValue>,
}

impl Axis {
    /// Reads each `--vary`. `fixed` holds the values that the user has set on the strategy.
    pub fn parse_all(
        varied: &[String],
        declarations: &Declarations,
        fixed: &ParameterValues,
    ) -> Result<Vec<Self>> {
        if !(1..=MAX_AXES).contains(&varied.len()) {
            return Err(Error::input(format!("a sweep varies 1 to {MAX_AXES} parameters"))
                .hint("give --vary for each, as in --vary gain=0.2..2")
                .hint(declarations.summary()));
        }
        let mut axes: Vec<Self> = Vec::new();
        for text in varied.iter().map(|text| printable(text)) {
            let (name, choices) = text.split_once('=').unzip();
            let declaration = declarations.find(name.unwrap_or(&text).trim())?;
            let name = declaration.name.clone();
            if axes.iter().any(|axis| axis.name == name) {
                return Err(Error::input(format!("`{name}` is varied twice"))
                    .hint("give one range, or one list such as 0.1,0.5,2"));
            }
            let baseline = fixed.0.get(&name).or(declaration.default.as_ref()).cloned();
            let values = values_of(choices, declaration, baseline.as_ref())
                .map_err(|error| error.with_subject(format!("--vary {text:.80}")))?;
            values.iter().try_for_each(|value| declarations.check_value(declaration, value))?;
            axes.push(Self { name, values, baseline });
        }
        // The order of the flags then changes no result.
        axes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(axes)
    }

    /// Whether neighbouring values can be expected to play alike.
    pub fn is_numeric(&self) -> bool {
        self.values.iter().all(|value| value.as_number().is_some())
    }
}

fn values_of(
    choices: Option<&str>,
    declaration: &Declaration,
    baseline: Option<&ParameterValue>,
) -> Result<Vec<ParameterValue>> {
    let is_whole = declaration.kind == ParameterKind::Whole;
    match (choices, baseline.and_then(ParameterValue::as_number)) {
        (Some(text), _) if text.contains("..") => parse_range(text, is_whole),
        (Some(text), _) => parse_list(text),
        (None, _) if declaration.kind == ParameterKind::Boolean => parse_list("false,true"),
        (None, Some(middle)) if middle != 0.0 => {
            let near = middle / DEFAULT_SPREAD;
            let (near, far) = (if is_whole { near.trunc() } else { near }, middle * DEFAULT_SPREAD);
            range(near.min(far), near.max(far), None, is_whole)
        }
        (None, _) => Err(Error::input("its default doesn't show what to try")
            .hint("add a range such as =0..2, or a list such as =near,far")),
    }
}

fn parse_list(text: &str) -> Result<Vec<ParameterValue>> {
    if text.matches(',').count() >= MAX_VALUES {
        return Err(too_many_values());
    }
    let mut values = Vec::new();
    for value in text.split(',').map(ParameterValue::parse) {
        let value = value?;
        // A repeat is most likely a decimal comma, as in 0,1,0,5.
        if values.contains(&value) {
            return Err(Error::input(format!("{value} is listed twice"))
                .hint("list each value once, and write 0.5 with a point"));
        }
        values.push(value);
    }
    let key = |value: &ParameterValue| value.as_number().unwrap_or_default();
    values.sort_by(|a, b| key(a).total_cmp(&key(b)));
    Ok(values)
}

fn parse_range(text: &str, is_whole: bool) -> Result<Vec<ParameterValue>> {
    let number = |text: &str| ParameterValue::parse(text).ok()?.as_number();
    let parsed = || {
        let (low, rest) = text.split_once("..").filter(|_| !text.contains("..."))?;
        Some(match rest.split_once(':') {
            Some((high, step)) => (number(low)?, number(high)?, Some(number(step)?)),
            None => (number(low)?, number(rest)?, None),
        })
    };
    let (low, high, step) = parsed().ok_or_else(|| {
        Error::input("this is not a range").hint("write it as 0.2..2, or with a step as 0.2..2:0.1")
    })?;
    range(low, high, step, is_whole)
}

fn range(low: f64, high: f64, step: Option<f64>, is_whole: bool) -> Result<Vec<ParameterValue>> {
    let width = high - low;
    if width <= 0.0 || step.is_some_and(|step| step <= 0.0 || step > width * (1.0 + STEP_TOLERANCE))
    {
        return Err(Error::input("the range is empty")
            .hint("put the lower end first, and give a step above 0 that fits between the ends"));
    }
    let round_step = libm::pow(10.0, libm::log10(width / MIN_PARTS).floor());
    let spacing = step.unwrap_or(if is_whole { round_step.max(1.0) } else { round_step });
    let parts = width / spacing + STEP_TOLERANCE;
    if !parts.is_finite() || parts >= MAX_VALUES as f64 {
        return Err(too_many_values());
    }
    // With no step of the user's, the values are round numbers and the two ends.
    let first = if step.is_some() { low } else { (low / spacing).floor() * spacing };
    let count = parts as usize + if step.is_some() { 1 } else { 3 };
    let value_at = |index: usize| {
        let number = (first + index as f64 * spacing).clamp(low, high);
        let number = if number.abs() < spacing * STEP_TOLERANCE { 0.0 } else { number };
        // Fifteen digits turn 0.30000000000000004 into 0.3.
        ParameterValue::from(format!("{number:.14e}").parse().unwrap_or(number))
    };
    let mut values: Vec<_> = (0..count).map(value_at).collect();
    values.dedup();
    Ok(values)
}

fn too_many_values() -> Error {
    Error::input(format!("that is over {MAX_VALUES} values")).hint("give a range with no step")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(choices: Option<&str>, kind: ParameterKind) -> Result<Vec<String>> {
        let declaration = Declaration { name: "a".into(), kind, default: None };
        let values = values_of(choices, &declaration, Some(&3.0.into()))?;
        Ok(values.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn ranges_and_lists_give_round_values_from_end_to_end() {
        let numbers = |text| listed(Some(text), ParameterKind::Number).unwrap();
        assert_eq!(numbers("-0.3..0.3:0.1"), ["-0.3", "-0.2", "-0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(numbers("0..1:0.4"), ["0", "0.4", "0.8"]);
        assert_eq!(numbers("2,-1,0.5"), ["-1", "0.5", "2"]);
        let fine = numbers("0.125..0.995");
        assert_eq!([&fine[0], &fine[1], &fine[87], &fine[88]], ["0.125", "0.13", "0.99", "0.995"]);
        assert_eq!(listed(None, ParameterKind::Whole).unwrap(), ["1", "2", "3", "4", "5", "6"]);
    }

    #[test]
    fn a_range_that_is_empty_endless_or_unclear_is_refused() {
        let texts = ["2..1", "1..1", "0..1:0", "0..1:2", "0..1:1e-9", "1...2", "0,1..0,5", "..1"];
        for text in texts.into_iter().chain(["-1e308..1e308", "0,1,0,5", "1,,2", ""]) {
            assert!(listed(Some(text), ParameterKind::Number).is_err(), "{text}");
        }
    }
}
