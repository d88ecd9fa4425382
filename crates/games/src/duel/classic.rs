//! Recognises a settings file that lists the whole of the first release's rules. Such a file was
//! meant to leave nothing to the defaults, so later rules must not be mixed into it.

use botfield_core::files::Document;

use super::DEFINITION;

/// The keys that the first release lacked, each as its section and its name. An empty name stands
/// for the whole section.
const LATER_KEYS: [(&str, &str); 7] = [
    ("tie_break", ""),
    ("zone", ""),
    ("walls", ""),
    ("gun", "charge_exponent"),
    ("gun", "rim_damage"),
    ("gun", "side_damage"),
    ("gun", "exact_damage"),
];

/// Returns whether `config` sets every key of the first release, and no later one.
pub(super) fn is_whole_classic_file(config: &Document) -> bool {
    let Ok(defaults) = Document::parse(DEFINITION.name, DEFINITION.defaults) else { return false };
    defaults.values().iter().all(|(section, default)| {
        let given = config.values().get(section);
        let is_later = |name: &str| LATER_KEYS.contains(&(section.as_str().unwrap_or(""), name));
        match default.as_mapping().filter(|_| !is_later("")) {
            None => given.is_some() != is_later(""),
            Some(entries) => entries.keys().all(|name| {
                let is_given = given.and_then(|given| given.get(name)).is_some();
                is_given != is_later(name.as_str().unwrap_or(""))
            }),
        }
    })
}
