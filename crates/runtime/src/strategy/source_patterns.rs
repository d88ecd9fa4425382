//! Searches a strategy's source and a compiler's messages with regular expressions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use regex_lite::Regex;

thread_local! {
    /// Compiling a pattern takes far longer than trying it on one line.
    static COMPILED: RefCell<BTreeMap<&'static str, Option<Rc<Regex>>>> = RefCell::default();
}

fn compiled(pattern: &'static str) -> Option<Rc<Regex>> {
    let compile = || Regex::new(pattern).ok().map(Rc::new);
    let regex = COMPILED.with_borrow_mut(|all| all.entry(pattern).or_insert_with(compile).clone());
    debug_assert!(regex.is_some(), "{pattern}");
    regex
}

pub(super) fn matches(pattern: &'static str, text: &str) -> bool {
    compiled(pattern).is_some_and(|regex| regex.is_match(text))
}

/// Returns the first `N` groups of each match. One that took no part is empty.
pub(super) fn captures<'a, const N: usize>(
    pattern: &'static str,
    text: &'a str,
) -> Vec<[&'a str; N]> {
    let Some(regex) = compiled(pattern) else { return Vec::new() };
    let groups = |found: regex_lite::Captures<'a>| {
        std::array::from_fn(|index| found.get(index + 1).map_or("", |group| group.as_str()))
    };
    regex.captures_iter(text).map(groups).collect()
}

/// Returns C++ or Rust without its comments and strings. Every line keeps its number.
pub(super) fn code_only(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['/', '"']) {
        code += &rest[..start];
        rest = &rest[start..];
        let line_end = rest.find('\n').unwrap_or(rest.len());
        let length = if rest.starts_with("//") {
            line_end
        } else if rest.starts_with("/*") {
            rest.find("*/").map_or(rest.len(), |end| end + "*/".len())
        } else if rest.starts_with('"') {
            let is_end = |(at, _): &(usize, &str)| *at > 0 && !rest[..*at].ends_with('\\');
            rest[..line_end].match_indices('"').find(is_end).map_or(line_end, |(at, _)| at + 1)
        } else {
            code.push('/');
            1
        };
        code.extend(rest[..length].matches('\n'));
        rest = &rest[length..];
    }
    code + rest
}
