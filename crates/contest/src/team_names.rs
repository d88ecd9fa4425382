//! Validates and compares the names of a contest's teams.

use std::collections::HashSet;

use botfield_core::{Error, Result};
use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;

pub(super) const MAX_TEAMS: usize = 200;
const MAX_NAME_CHARS: usize = 40;

/// Validates a name, and returns it trimmed and with single spaces.
pub(super) fn validate_name(typed: &str) -> Result<String> {
    let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    // A bidirectional control character would also reverse the text in a table's other cells.
    let is_control = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if name.is_empty() {
        Err(Error::input("a name is empty").hint("give it at least one letter"))
    } else if name.contains(is_control) {
        Err(Error::input(format!("the name {name:?} holds a control character"))
            .hint("type it again"))
    } else if name.chars().count() > MAX_NAME_CHARS {
        Err(Error::input(format!("the name `{name}` has over {MAX_NAME_CHARS} letters"))
            .hint("shorten it"))
    } else {
        Ok(name)
    }
}

/// Returns a form of a name that ignores case, spacing and Unicode composition. A Mac saves `é` as
/// two characters, and other systems as one.
fn normalised(name: &str) -> String {
    let name = Normalizer::new_nfkc().normalize(name).to_lowercase();
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Returns whether two names are equal apart from case, spacing and Unicode composition.
pub fn is_same_name(a: &str, b: &str) -> bool {
    normalised(a) == normalised(b)
}

/// Removes duplicate names, keeping the first spelling of each.
pub(super) fn distinct_names(mut typed: Vec<String>) -> Vec<String> {
    let mut known = HashSet::new();
    typed.retain(|name| known.insert(normalised(name)));
    typed
}

/// Returns the names that a match's two seats go by. They differ even if a team plays itself.
pub(super) fn seat_names(names: [String; 2]) -> [String; 2] {
    botfield_core::distinct_names(names.iter().map(String::as_str)).try_into().unwrap_or(names)
}

/// Validates a contest's team names, and returns them trimmed and with single spaces. Fails if
/// there are none or too many, or if one is invalid or repeated.
pub fn validate_team_names(typed: &[String]) -> Result<Vec<String>> {
    if !(1..=MAX_TEAMS).contains(&typed.len()) {
        let error = Error::input(format!(
            "a contest takes 1 to {MAX_TEAMS} teams, and this makes {}",
            typed.len()
        ));
        return Err(error.hint("check the list"));
    }
    let mut names: Vec<String> = Vec::new();
    for name in typed {
        let name = validate_name(name)?;
        if names.iter().any(|known| is_same_name(known, &name)) {
            return Err(Error::input(format!("two teams are called `{name}`")).hint("rename one"));
        }
        names.push(name);
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_team_however_it_is_typed() {
        let typed = ["Blé noir", "Ble\u{301} noir", "BLÉ  NOIR", "Red", "Ｒｅｄ", "Ble noir"];
        let names = distinct_names(typed.map(String::from).into());
        assert_eq!(names, ["Blé noir", "Red", "Ble noir"]);
        assert!(validate_team_names(&[typed[0].into(), typed[1].into()]).is_err());
    }
}
