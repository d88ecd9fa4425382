//! Finds a folder's main file, which gives botfield `move` or `Player`.

use std::collections::BTreeMap;
use std::path::Path;

use botfield_core::{Error, Result};

use super::selection::language_of;
use crate::strategy::source_patterns::{code_only, matches};
use crate::strategy::{Language, printable};

/// The names that mark the main file when several could be it, the strongest first. The folder's
/// own name comes after these.
const MAIN_NAMES: [&str; 4] = ["main", "lib", "mine", "strategy"];

/// Returns whether a file itself defines what botfield calls.
pub(super) fn defines(language: Language, text: &str) -> bool {
    match language {
        Language::Python => matches(r"(?m)^def move\s*\(", text),
        Language::Cpp => matches(r"\b(class|struct)\s+Player\b[^;(){]*\{", &code_only(text)),
        Language::Rust => matches(r"\bstruct\s+Player\b", &code_only(text)),
    }
}

pub(super) fn is_cpp_program(text: &str) -> bool {
    matches(r"\bint\s+main\s*\(", &code_only(text))
}

/// Returns whether a file may get what botfield calls from another one.
fn imports(language: Language, text: &str) -> bool {
    match language {
        Language::Python => matches(r"(?m)^(from .* import .*(\bmove\b|\*)|move\s*=)", text),
        // The file with the class will do, since all the others are linked with it.
        Language::Cpp => false,
        Language::Rust => {
            matches(r"\buse\s[^;]*(\bPlayer\b|\*)", text) && matches(r"\bmod\s", text)
        }
    }
}

/// Returns how strongly a file's name marks it as the main one, if at all. Less is stronger.
fn rank(folder: &str, path: &str) -> Option<usize> {
    let stem = Path::new(path).file_stem().unwrap_or_default();
    MAIN_NAMES.iter().chain([&folder]).position(|known| stem.eq_ignore_ascii_case(known))
}

/// Returns a key that is least for the path with the best claim to be the main file's.
pub(super) fn order(folder: &str, path: &str) -> (usize, usize) {
    (path.matches('/').count(), rank(folder, path).unwrap_or(usize::MAX))
}

/// Returns the language and the main file of the folder called `name`.
pub(super) fn find(name: &str, files: &BTreeMap<String, String>) -> Result<(Language, String)> {
    let rank = |path: &str| rank(name, path);
    let all = || files.iter().filter_map(|(path, text)| Some((language_of(path)?, path, text)));
    let is_candidate = |(language, path, text): &(Language, &String, &String)| {
        defines(*language, text) || (rank(path).is_some() && imports(*language, text))
    };
    let mut candidates: Vec<_> = all().filter(is_candidate).collect();
    if candidates.is_empty() {
        // Building such a file explains what it lacks.
        candidates.extend(all().filter(|(_, path, _)| rank(path).is_some() || files.len() == 1));
    }
    let order = |path: &str| order(name, path);
    let best = candidates.iter().map(|(_, path, _)| order(path)).min();
    candidates.retain(|(_, path, _)| Some(order(path)) == best);
    match &candidates[..] {
        [(language, path, _)] => Ok((*language, path.to_string())),
        [] => Err(Error::input("no file in this folder is a strategy")
            .hint("one must define `move` in Python, or `Player` in C++ or Rust")),
        [(_, first, _), (_, second, _), ..] => {
            let [first, second] = [first, second].map(|path| printable(path));
            Err(Error::input(format!("both {first} and {second} are strategies"))
                .hint("call the one that should play `main`, or move the other out of the folder"))
        }
    }
}
