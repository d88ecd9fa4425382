//! Reads which game a strategy is written for from its source, without running it.
//!
//! A Python strategy has the line `GAME = "football"`. One in C++ or Rust has it in a comment.

use std::path::Path;

use botfield_core::RefereeFile;

use super::{Language, Package, Sources, printable};

/// The family of every game that is a referee's file.
pub(super) const GENERAL_FAMILY: &str = "general";

/// What a strategy says of the game that it is written for.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct NamedGame {
    /// A game's name, or the path of a game's file from the strategy's folder.
    pub named: Option<String>,
    /// Whether the strategy imports the general view.
    pub is_general: bool,
}

impl NamedGame {
    /// Reads a source file, a folder or a `.bot` file. Anything else, or a damaged file, names no game.
    pub fn of_file(path: &Path) -> Self {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(Package::EXTENSION)) {
            let named = Package::read(path).ok().and_then(|package| package.game);
            return Self { named, is_general: false };
        }
        let sources = Sources::read(path).ok().flatten();
        sources.map(|it| Self::in_source(it.language, it.main_text())).unwrap_or_default()
    }

    /// Reads a strategy's source. As in Python, the last line that names a game counts.
    pub fn in_source(language: Language, source: &str) -> Self {
        let mut found = Self::default();
        let mut is_in_docstring = false;
        for line in source.lines() {
            if !is_in_docstring {
                found.named = name_in(language, line).or(found.named);
                found.is_general |= imports_general_view(line);
            }
            let quotes = line.matches("\"\"\"").count() + line.matches("'''").count();
            is_in_docstring ^= language == Language::Python && quotes % 2 == 1;
        }
        found.named = found.named.filter(|named| !named.is_empty() && named != GENERAL_FAMILY);
        found
    }

    /// Returns the game's name in lower case, unless a file or nothing is named.
    pub fn name(&self) -> Option<String> {
        let name = self.named.as_ref().filter(|named| !RefereeFile::is_path(named));
        name.map(|name| printable(name).to_lowercase())
    }

    /// Returns `source` with its line that names a game changed to name `game`.
    pub fn replace_in(language: Language, source: &str, game: &str) -> String {
        let comment = if language == Language::Python { "" } else { "// " };
        // A JSON string is a Python one too, and in a comment it is one line.
        let new_line = format!("{comment}GAME = {}", serde_json::Value::from(game));
        let chosen = |line| if name_in(language, line).is_some() { &new_line } else { line };
        source.lines().flat_map(|line| [chosen(line), "\n"]).collect()
    }
}

/// Returns whether `game` is the one called `name`, or a variant of it as `duel-projected` is.
pub fn is_variant_of(game: &str, name: &str) -> bool {
    game.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn imports_general_view(line: &str) -> bool {
    ["from botfield.general", "import botfield.general", "use botfield_strategy::general"]
        .into_iter()
        .chain(["#include \"Common/General.h\"", "#include <Common/General.h>"])
        .any(|import| line.trim_start().starts_with(import))
}

/// Returns the text that a line assigns to `GAME`, if that is all that the line does.
fn name_in(language: Language, line: &str) -> Option<String> {
    let statement = match language {
        Language::Python => line,
        _ => line.trim_start().strip_prefix("//")?.trim_start_matches(['/', '!']).trim_start(),
    };
    let (annotation, value) = statement.strip_prefix("GAME")?.split_once('=')?;
    let value = value.trim_start();
    let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
    let (text, rest) = match strings.next() {
        Some(Ok(text)) => (text, &value[strings.byte_offset()..]),
        _ => {
            let value = value.strip_prefix('r').unwrap_or(value);
            let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''))?;
            value[1..].split_once(quote).map(|(text, rest)| (text.to_owned(), rest))?
        }
    };
    let is_all = rest.trim_start().chars().next().is_none_or(|next| "#/;".contains(next));
    let is_plain = annotation.trim_start().chars().next().is_none_or(|next| next == ':');
    (is_all && is_plain).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::Language::{Cpp, Python, Rust};
    use super::*;

    #[test]
    fn only_a_plain_assignment_names_a_game() {
        for (language, source, named) in [
            (Python, "GAME = \"sumo\"  # the ring\r\n", Some("sumo")),
            (Python, "GAME: str='../my game.py'", Some("../my game.py")),
            (Python, r#"GAME = r"..\game.py""#, Some(r"..\game.py")),
            (Python, "GAME = 'duel'\nGAME = 'sumo'", Some("sumo")),
            (Python, "\"\"\"Set\nGAME = 'duel'\n\"\"\"\nGAME_OVER = 'yes'", None),
            (Python, "# GAME = 'duel'\ndef f():\n    GAME = 'duel'", None),
            (Python, "GAME = 'fish-' + kind\nGAME == 'duel'\nGAME = 3", None),
            (Cpp, "// GAME = \"football\"", Some("football")),
            (Cpp, "auto\nGAME = \"mine\";", None),
            (Rust, "//! GAME = \"game.py\"", Some("game.py")),
        ] {
            assert_eq!(NamedGame::in_source(language, source).named.as_deref(), named, "{source}");
        }
    }

    #[test]
    fn any_path_that_is_written_is_read_back_from_one_line() {
        let path = "a \"b\"\\\nimport os #é.py";
        for (language, source) in [(Python, "GAME = ''\nx\n"), (Cpp, "// GAME = \"\"\nx\n")] {
            let written = NamedGame::replace_in(language, source, path);
            assert_eq!(written.lines().count(), 2);
            assert_eq!(NamedGame::in_source(language, &written).named.unwrap(), path);
        }
    }
}
