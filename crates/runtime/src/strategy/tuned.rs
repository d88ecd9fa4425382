//! Gives a built strategy values for its parameters.

use std::path::Path;

use botfield_core::{Playable, Result};

use super::{StrategySource, StrategySpec};
use crate::parameters::{Declarations, ParameterValues, split_strategy};

impl<G: Playable> StrategySpec<G> {
    /// Resolves a built-in strategy's name or a file's path, which values for its parameters may
    /// follow, as in `mine.py:gain=0.5`. A source file is compiled, unless the cache has it. With
    /// `debug`, a program runs with no limits and shares the terminal.
    pub fn find(named: &Path, debug: bool) -> Result<Self> {
        let (path, values) = split_strategy(named)?;
        Self::find_with_defaults(path, debug)?.checked_with(path, &values)
    }

    /// Sets these values, and fails unless the strategy's source at `path` takes them.
    pub(crate) fn checked_with(self, path: &Path, values: &ParameterValues) -> Result<Self> {
        // The compiler's error matters more, and may be why a parameter can't be found.
        if !values.is_empty() && !matches!(self.kind, StrategySource::Broken(_)) {
            self.declarations(path)?.check(values)?;
        }
        Ok(self.with_parameters(values))
    }

    /// Reads the parameters of this strategy, which was found at `path`.
    pub(crate) fn declarations(&self, path: &Path) -> Result<Declarations> {
        match self.kind {
            StrategySource::Program(_) | StrategySource::Broken(_) => Declarations::read(path),
            // A folder may have a built-in strategy's name, and isn't what plays.
            _ => Err(Declarations::none_in(&self.name)),
        }
    }

    /// Returns a copy that plays with these values, and has them in its name. `self` must have its
    /// defaults, and the values must have been checked.
    pub(crate) fn with_parameters(&self, values: &ParameterValues) -> Self {
        let suffix = values.suffix();
        let kind = match &self.kind {
            StrategySource::Program(program) => {
                let mut program = program.clone();
                program.name += &suffix;
                program.fingerprint += &suffix;
                program.parameters = values.clone();
                StrategySource::Program(program)
            }
            StrategySource::BuiltIn(built_in) => StrategySource::BuiltIn(*built_in),
            StrategySource::Broken(fault) => StrategySource::Broken(fault.clone()),
            StrategySource::Keyboard => StrategySource::Keyboard,
            StrategySource::Remote => StrategySource::Remote,
        };
        Self { name: format!("{}{suffix}", self.name), kind }
    }
}
