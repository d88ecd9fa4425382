//! The Python file that holds a game's rules.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::files::{Comments, read_source};

/// A referee's source, and how it is to be run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RefereeFile {
    /// The file's name without its folder, as errors give it.
    pub name: String,
    /// The Python source.
    pub source: String,
    /// Whether it runs in the sandbox, as someone else's code should.
    pub is_confined: bool,
    /// Whether Python's objects get unusual addresses, which reveals a dependence on their order.
    #[serde(skip)]
    pub shuffles_memory: bool,
}

impl RefereeFile {
    /// Describes a referee that runs unconfined, as the user's own code does.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            source: source.into(),
            is_confined: false,
            shuffles_memory: false,
        }
    }

    /// Reads one of the user's own referees.
    pub fn read(path: &Path) -> Result<Self> {
        let source = read_source(path, Comments::Python)?;
        Ok(Self::new(path.file_name().unwrap_or_default().to_string_lossy(), source))
    }

    /// Returns whether `--game` means a referee's file by this text, and not a game's name.
    pub fn is_path(named: &str) -> bool {
        Path::new(named).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
    }
}
