//! A strategy's named parameters, which have defaults in its source and can be set after its file's
//! name, as in `mine.py:gain=0.5,range=0.3`.
//!
//! botfield reads the declarations from the source, so a wrong name or value is refused before any
//! match. The values reach the SDK in the environment variable `BOTFIELD_PARAMETERS`.

mod declarations;
mod scanner;
mod values;

pub use declarations::{Declaration, Declarations, ParameterKind};
pub use values::{ParameterValue, ParameterValues, split_strategy, strategy_path};

/// What people are told where they might expect their values to count in a contest.
pub const CONTEST_PLAYS_DEFAULTS: &str =
    "A contest plays the defaults in the source, so write your values there before you submit.";
