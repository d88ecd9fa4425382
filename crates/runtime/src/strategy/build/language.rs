//! The languages in which strategies are written, with their file names and starter files.

use std::path::Path;

use botfield_core::files::Comments;

use super::source_build::Files;
use super::{cpp, python, rust};

/// The most bytes that are kept from the end of an untrusted file name.
const MAX_FILE_NAME_BYTES: usize = 60;

/// A programming language that has a strategy SDK.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// C++17.
    #[cfg_attr(feature = "clap", value(alias = "c++"))]
    Cpp,
    /// Python 3.
    #[cfg_attr(feature = "clap", value(alias = "py"))]
    Python,
    /// Rust.
    #[cfg_attr(feature = "clap", value(alias = "rs"))]
    Rust,
}

impl Language {
    /// Every language.
    pub const ALL: [Self; 3] = [Self::Cpp, Self::Python, Self::Rust];

    /// Returns the usual file name extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Cpp => "cpp",
            Self::Python => "py",
            Self::Rust => "rs",
        }
    }

    /// Returns the syntax of the language's comments.
    pub fn comments(self) -> Comments {
        if self == Self::Python { Comments::Python } else { Comments::C }
    }

    /// Returns the starter strategy's source for a [family](botfield_core::Playable::FAMILY) of
    /// games or for a stock game, if there is one. A family is a game with its variants, and a starter is the example
    /// that `botfield new` writes.
    pub fn starter(self, family: &str) -> Option<&'static str> {
        macro_rules! starters {
            ($folder:literal) => {
                match self {
                    Self::Cpp => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.cpp"
                    )),
                    Self::Python => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.py"
                    )),
                    Self::Rust => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.rs"
                    )),
                }
            };
        }
        match family {
            "duel" => Some(starters!("")),
            "robomaster" => Some(starters!("robomaster/")),
            "fish" => Some(starters!("fish/")),
            "general" => Some(starters!("general/")),
            "football" => Some(starters!("football/")),
            "sumo" => Some(starters!("sumo/")),
            _ => None,
        }
    }

    /// Returns the path and text of each file that an editor needs beside a strategy for code
    /// completion. In the texts, `{file}` stands for the strategy's file name.
    pub fn editor_files(self) -> Files {
        match self {
            Self::Cpp => cpp::EDITOR_FILES,
            Self::Python => python::EDITOR_FILES,
            Self::Rust => rust::EDITOR_FILES,
        }
    }

    /// Reduces an untrusted path to a short file name, with no character that is special to a
    /// compiler or a shell.
    pub fn plain_file_name(name: &str) -> String {
        let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let plain = last.replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "_");
        let end =
            &plain[plain.ceil_char_boundary(plain.len().saturating_sub(MAX_FILE_NAME_BYTES))..];
        // A name that is hidden or has no extension gets the stem `strategy`.
        if end.starts_with('.') || !end.contains('.') {
            format!("strategy.{}", end.trim_start_matches('.'))
        } else {
            end.into()
        }
    }

    /// Returns the language that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "cpp" | "cc" | "cxx" => Some(Self::Cpp),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}
