//! A strategy's file on this computer as a draft. Other programs may change it at any time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use botfield_core::files::{read_bytes, source_text, unreadable, unwritable, write_atomically};
use botfield_core::{Error, Result};
use botfield_runtime::strategy::Language;

use crate::{Label, MAX_HISTORY_BYTES, MAX_VERSIONS, Save, Version};

/// The size limit of a strategy's file, in mebibytes.
pub(super) const MAX_MIB: u64 = 1;

/// The file, and its history since the editor was started.
pub(super) struct DraftFile {
    path: PathBuf,
    language: Language,
    /// The text that was last read or written.
    known: Option<String>,
    has_windows_line_ends: bool,
    pub history: VecDeque<Version>,
}

impl DraftFile {
    /// Opens the file, and fails unless it can be edited.
    pub fn open(path: &Path) -> Result<Self> {
        let language = Language::of(path).ok_or_else(|| {
            let error = Error::input("this is not a strategy's source");
            error.with_subject(path.display()).hint("name a .py, .cpp or .rs file")
        })?;
        let mut file = Self {
            path: path.into(),
            language,
            known: None,
            has_windows_line_ends: false,
            history: VecDeque::new(),
        };
        file.read()?;
        Ok(file)
    }

    /// Returns the file's text. A text that another program has written goes into the history.
    pub fn read(&mut self) -> Result<String> {
        let name = self.path.display().to_string();
        let bytes = read_bytes(&self.path, MAX_MIB)?;
        let source = source_text(&name, &bytes, self.language.comments())?;
        // A match ignores such bytes in a comment, but saving would destroy them.
        if source.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err() {
            let error = Error::input("a comment is not UTF-8").with_subject(name);
            return Err(error.hint("save the file as UTF-8"));
        }
        self.has_windows_line_ends = bytes.windows(2).any(|pair| pair == b"\r\n");
        if self.known.as_ref() != Some(&source) {
            self.known = Some(source.clone());
            let [base, editor] = Default::default();
            // With this label, no later save takes the version's place.
            let found = Save { base, editor, source: source.clone(), label: Label::Restored };
            self.record(found, false);
        }
        Ok(source)
    }

    /// Writes the file. The inner error is a conflict, after which the text is in the history alone.
    pub fn save(&mut self, save: Save) -> Result<Result<()>> {
        // A file that has been deleted is written again.
        let current = if self.path.exists() { Some(self.read()?) } else { None };
        let conflict = save.conflict(current.as_deref());
        if conflict.is_none() && current.as_ref() != Some(&save.source) {
            self.write(&save.source)?;
            self.known = Some(save.source.clone());
        }
        self.record(save, conflict.is_some());
        Ok(conflict.map_or(Ok(()), Err))
    }

    /// Replaces the text, and keeps the file's line ends, its permissions and any link to it.
    fn write(&self, source: &str) -> Result<()> {
        let text = source.replace('\n', if self.has_windows_line_ends { "\r\n" } else { "\n" });
        if text.len() as u64 > MAX_MIB << 20 {
            return Err(Error::input(format!("it is over the limit of {MAX_MIB} MiB")));
        }
        let Ok(path) = self.path.canonicalize() else {
            return write_atomically(&self.path, text.as_bytes());
        };
        let permissions = path.metadata().map_err(|error| unreadable(&path, &error))?.permissions();
        if permissions.readonly() {
            let error = Error::input("the file is read-only").with_subject(self.path.display());
            return Err(error.hint("allow writing to it, or edit a copy"));
        }
        write_atomically(&path, text.as_bytes())?;
        std::fs::set_permissions(&path, permissions).map_err(|error| unwritable(&path, &error))
    }

    fn record(&mut self, save: Save, is_conflict: bool) {
        let last = self.history.back();
        let next_id = last.map_or(1, |last| last.id + 1);
        let version = save.into_version(is_conflict, last, jiff::Timestamp::now().as_millisecond());
        self.history.retain(|kept| kept.id != version.id);
        let id = if version.id == 0 { next_id } else { version.id };
        self.history.push_back(Version { id, ..version });
        while self.history.len() > MAX_VERSIONS
            || self.history.iter().map(|kept| kept.source.len()).sum::<usize>() > MAX_HISTORY_BYTES
        {
            self.history.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::revision_of;

    fn save(base: &str, source: &str) -> Save {
        let (editor, label) = ("page".into(), Label::Edited);
        Save { base: revision_of(base), source: source.into(), editor, label }
    }

    #[test]
    fn a_save_keeps_the_line_ends_and_never_replaces_another_programs_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.py");
        std::fs::write(&path, "a = 1\r\n").unwrap();
        let mut file = DraftFile::open(&path).unwrap();
        file.save(save("a = 1\n", "a = 2\n")).unwrap().unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"a = 2\r\n");
        std::fs::write(&path, "a = 3\n").unwrap();
        assert!(file.save(save("a = 2\n", "a = 4\n")).unwrap().is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"a = 3\n");
        let kept: Vec<&str> = file.history.iter().map(|version| version.source.trim()).collect();
        assert_eq!(kept, ["a = 1", "a = 2", "a = 3", "a = 4"]);
    }

    #[test]
    fn a_file_that_saving_would_damage_is_not_opened() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.py");
        std::fs::write(&path, b"# caf\xe9\n").unwrap();
        assert!(
            DraftFile::open(&path).err().unwrap().to_string().contains("save the file as UTF-8")
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_save_goes_through_a_link_and_keeps_a_private_file_private() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [real, link] = ["real.py", "link.py"].map(|name| folder.path().join(name));
        std::fs::write(&real, "a").unwrap();
        std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
        symlink(&real, &link).unwrap();
        DraftFile::open(&link).unwrap().save(save("a", "b")).unwrap().unwrap();
        assert_eq!(std::fs::read(&real).unwrap(), b"b");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
