//! Finds the replays that `botfield compare` is given: as files, in folders and in contests.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Write;
use std::path::{Path, PathBuf};

use botfield_contest::{RecordedMatch, RecordedMatches};
use botfield_core::files::{unreadable, unwritable};
use botfield_core::{RefereeFile, Result};
use botfield_runtime::comparison::ContestEntry;
use botfield_runtime::replay::is_replay;
use botfield_runtime::strategy::{Package, UNCONFINED};
use tempfile::TempPath;

/// One replay to compare.
pub(super) struct Source {
    /// What the report calls it.
    pub name: String,
    pub path: PathBuf,
    /// Whether the user named this very file. If it can't be read, the command then fails.
    pub is_named: bool,
    pub contest: Option<ContestEntry>,
}

/// The replays to compare, oldest first within each folder.
#[derive(Default)]
pub(super) struct Sources {
    pub replays: Vec<Source>,
    /// The copies of contests' replays and packages, which are removed when this is dropped.
    temporary_files: Vec<TempPath>,
}

impl Sources {
    /// Finds the replays that `named` stand for. Folders within folders aren't searched.
    pub fn find(named: &[PathBuf]) -> Result<Self> {
        let mut sources = Self::default();
        for path in named {
            if !path.is_dir() {
                sources.add_file(path.clone(), true);
                continue;
            }
            if let Some(contest) = RecordedMatches::open(path)? {
                sources.add_contest(path, &contest)?;
            }
            let entries = path.read_dir().map_err(|error| unreadable(path, &error))?;
            let mut files: Vec<PathBuf> = entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|file| is_replay(file))
                .collect();
            files.sort_by_cached_key(|file| {
                (file.metadata().and_then(|it| it.modified()).ok(), file.clone())
            });
            files.into_iter().for_each(|file| sources.add_file(file, false));
        }
        Ok(sources)
    }

    fn add_file(&mut self, path: PathBuf, is_named: bool) {
        let name = path.strip_prefix(".").unwrap_or(&path).display().to_string();
        self.replays.push(Source { name, path, is_named, contest: None });
    }

    fn add_contest(&mut self, folder: &Path, contest: &RecordedMatches) -> Result<()> {
        // The folder may be someone else's, so its referee is confined just as its packages are.
        let is_confined = std::env::var_os(UNCONFINED).is_none_or(|value| value != "1");
        let referee = contest
            .referee()?
            .map(|source| RefereeFile { is_confined, ..RefereeFile::new("game.py", source) });
        let mut package_files = BTreeMap::new();
        for RecordedMatch { id, submissions } in contest.list()? {
            for submission in submissions.into_iter().flatten() {
                if let Entry::Vacant(entry) = package_files.entry(submission) {
                    entry.insert(
                        self.write_temporary(Package::EXTENSION, &contest.package(submission)?)?,
                    );
                }
            }
            let packages = submissions.map(|id| package_files.get(&id?).cloned()).to_vec();
            let path = self.write_temporary("mcap", &contest.replay(id)?)?;
            self.replays.push(Source {
                name: format!("match {id} of {}", folder.display()),
                path,
                is_named: false,
                contest: Some(ContestEntry { packages, referee: referee.clone() }),
            });
        }
        Ok(())
    }

    /// Writes a temporary file that only this user may read, since teams' code is private.
    fn write_temporary(&mut self, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let write = || {
            let mut file = tempfile::NamedTempFile::with_suffix(format!(".{extension}"))?;
            file.write_all(bytes).map(|()| file.into_temp_path())
        };
        let file = write().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
        let path = file.to_path_buf();
        self.temporary_files.push(file);
        Ok(path)
    }
}
