//! Teams' names.

use std::collections::HashSet;

use botfield_core::{Error, Result};
use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;

pub(super) const MAX_TEAMS: usize = 200;
const MAX_LETTERS: usize = 40;

/// With single spaces.
pub(super) fn checked_name(typed: &str) -> Result<String> {
    let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    // Those that turn text round would turn a table's other cells too.
    let is_hidden = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if name.is_empty() {
        Err(Error::input("a name is empty").hint("give it at least one letter"))
    } else if name.contains(is_hidden) {
        Err(Error::input(format!("the name {name:?} holds a control character"))
            .hint("type it again"))
    } else if name.chars().count() > MAX_LETTERS {
        Err(Error::input(format!("the name `{name}` has over {MAX_LETTERS} letters"))
            .hint("shorten it"))
    } else {
        Ok(name)
    }
}

/// The same for all ways to type a name: a Mac saves `é` as two characters, and other systems as one.
fn as_read(name: &str) -> String {
    let name = Normalizer::new_nfkc().normalize(name).to_lowercase();
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn is_same_name(a: &str, b: &str) -> bool {
    as_read(a) == as_read(b)
}

/// Each name once, as it is first spelled.
pub(super) fn distinct_names(mut typed: Vec<String>) -> Vec<String> {
    let mut known = HashSet::new();
    typed.retain(|name| known.insert(as_read(name)));
    typed
}

pub fn checked_names(typed: &[String]) -> Result<Vec<String>> {
    if !(1..=MAX_TEAMS).contains(&typed.len()) {
        let error = Error::input(format!(
            "a contest takes 1 to {MAX_TEAMS} teams, and this makes {}",
            typed.len()
        ));
        return Err(error.hint("check the list"));
    }
    let mut names: Vec<String> = Vec::new();
    for name in typed {
        let name = checked_name(name)?;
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
        assert!(checked_names(&[typed[0].into(), typed[1].into()]).is_err());
    }
}
