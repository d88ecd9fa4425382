//! Teams' names.

use crate::world::{Error, Result};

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

pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

pub(crate) fn checked_names(typed: &[String]) -> Result<Vec<String>> {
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
