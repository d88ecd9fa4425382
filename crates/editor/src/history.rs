//! A draft's history: which saves are kept as versions, and which conflict with another's.
//!
//! A *revision* is a hash of a draft's text. Each save names the revision that it began from, so
//! that it can't replace a text which its author hasn't seen.

use botfield_core::Error;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

/// The most versions of one draft that are kept. The oldest go first.
pub const MAX_VERSIONS: usize = 1000;
/// The most bytes that one draft's versions take together.
pub const MAX_HISTORY_BYTES: usize = 8 << 20;
/// A page saves after every pause in typing. Saves within this many milliseconds make one version.
const VERSION_MILLISECONDS: i64 = 60_000;

/// Returns the revision of a text.
pub fn revision_of(source: &str) -> String {
    format!("{:016x}", xxh64(source.as_bytes(), 0))
}

/// A draft, as a page gets it.
#[derive(Debug, Serialize)]
pub struct Draft {
    /// The text.
    pub source: String,
    /// The text's revision. It is empty for a starter that has never been saved.
    pub revision: String,
}

impl Draft {
    /// Describes a draft whose saved text is `source`.
    pub fn saved(source: String) -> Self {
        Self { revision: revision_of(&source), source }
    }
}

/// Why a version was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    /// Its author paused in typing.
    #[default]
    Edited,
    /// It was run.
    Run,
    /// It was submitted to the contest.
    Submitted,
    /// It replaced the whole text, as when an earlier version is restored.
    Restored,
    /// Someone else had changed the draft, so it went into the history alone.
    Conflict,
}

/// An entry of a draft's history. Times are milliseconds since 1970.
#[derive(Debug, Clone, Serialize)]
pub struct Version {
    /// A number that grows with each new version.
    pub id: i64,
    /// When its first save arrived.
    #[serde(skip)]
    pub began: i64,
    /// When its last save arrived.
    pub time: i64,
    /// The id of the page that saved it.
    pub editor: String,
    /// Why it was saved.
    pub label: Label,
    /// The text, which lists of versions leave out.
    #[serde(skip)]
    pub source: String,
}

/// A page's request to save a draft.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    /// The revision that the author began from.
    pub base: String,
    /// The new text.
    pub source: String,
    /// A random id of the page, which tells teammates apart.
    #[serde(default, deserialize_with = "editor_id")]
    pub editor: String,
    /// Why it is saved.
    #[serde(default)]
    pub label: Label,
}

/// Reads a page's id, and refuses one that would waste storage.
pub(crate) fn editor_id<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    const MAX_BYTES: usize = 64;
    let id = String::deserialize(from)?;
    if id.len() > MAX_BYTES {
        return Err(serde::de::Error::custom(format!("`editor` is over {MAX_BYTES} bytes")));
    }
    Ok(id)
}

impl Save {
    /// Returns the refusal of a save that would replace a text which its author hasn't seen.
    /// `current` is the draft's text, if it has been saved before.
    pub fn conflict(&self, current: Option<&str>) -> Option<Error> {
        // A save that is sent again, after its answer was lost, finds its own text.
        current.filter(|text| *text != self.source && revision_of(text) != self.base).map(|_| {
            Error::input("the draft has changed since you opened it")
                .hint("yours is in its history: fetch the draft, and choose between them")
        })
    }

    /// Returns the version that records this save at the time `now`. If it has the id of `last`,
    /// the history's newest version, it takes that one's place. Otherwise its id is 0.
    pub fn into_version(self, is_conflict: bool, last: Option<&Version>, now: i64) -> Version {
        let Self { source, editor, label, .. } = self;
        let label = if is_conflict { Label::Conflict } else { label };
        let unfinished = if is_conflict { Label::Conflict } else { Label::Edited };
        let continues = |last: &&Version| {
            let is_repeat = last.source == source && [unfinished, label].contains(&last.label);
            // A text that has lost half its length may have been deleted by mistake.
            let is_same_edit = last.editor == editor
                && last.label == unfinished
                && label != Label::Restored
                && (0..VERSION_MILLISECONDS).contains(&(now - last.began))
                && 2 * source.len() >= last.source.len();
            is_repeat || is_same_edit
        };
        let (id, began) = last.filter(continues).map_or((0, now), |last| (last.id, last.began));
        Version { id, began, time: now, editor, label, source }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn save(editor: &str, base: &str, source: &str, label: Label) -> Save {
        Save { base: revision_of(base), source: source.into(), editor: editor.into(), label }
    }

    #[test]
    fn only_a_save_over_a_text_that_its_author_has_not_seen_conflicts() {
        let mine = save("a", "old", "mine", Label::Edited);
        let conflicts = [None, Some("old"), Some("mine"), Some("theirs")]
            .map(|current| mine.conflict(current).is_some());
        assert_eq!(conflicts, [false, false, false, true]);
    }

    #[test]
    fn typing_makes_a_version_a_minute_and_never_replaces_what_someone_may_want_back() {
        use Label::{Conflict, Edited, Restored, Run};
        for (last_label, editor, source, label, seconds, replaces) in [
            (Edited, "a", "x = 12", Edited, 59, true),
            (Edited, "a", "x = 12", Run, 1, true),
            (Edited, "a", "x = 12", Edited, 60, false),
            (Edited, "a", "x = 12", Edited, -1, false),
            (Edited, "b", "x = 12", Edited, 1, false),
            (Edited, "a", "x", Edited, 1, false),
            (Edited, "a", "x = 12", Restored, 1, false),
            (Edited, "a", "x = 12", Conflict, 1, false),
            (Conflict, "a", "x = 12", Conflict, 1, true),
            (Conflict, "a", "x = 12", Edited, 1, false),
            (Run, "a", "x = 12", Edited, 1, false),
            (Run, "b", "x = 1", Run, 999, true),
        ] {
            let first = save("a", "", "x = 1", last_label).into_version(false, None, 0);
            let last = Version { id: 7, ..first };
            let next = save(editor, "x = 1", source, label);
            let version = next.into_version(label == Conflict, Some(&last), seconds * 1000);
            assert_eq!(version.id == 7, replaces, "{last_label:?} {editor} {source} {label:?}");
        }
    }
}
