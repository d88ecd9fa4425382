//! A file of a league's results so far, from which an interrupted league resumes. The first line
//! names the build of botfield, and each later line is one result in JSON.
//!
//! A league is many matches that rank strategies. Its journal is kept in botfield's cache folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use botfield_core::files::{Cache, unwritable};
use botfield_core::{Report, Result};

/// The 1 is the format's version. It is part of the name, so a journal of another format is never
/// read.
const FILE_NAME: &str = "results-1.jsonl";

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// Whether the file held results from another build, which have been discarded.
    pub was_outdated: bool,
}

impl Journal {
    /// Opens the journal of the league that `league` identifies. That text must cover everything
    /// that decides the results. With `reset`, earlier results are discarded.
    pub fn open(league: &str, build: &str, reset: bool) -> Result<Self> {
        // Each league has a folder in the cache. A new one stays empty, so filling it can't fail.
        let leave_empty = |_: &Path| Ok(Ok(()));
        let folder = Cache::open()?.entry(&Cache::key(&[league.as_bytes()]), leave_empty)?;
        let path =
            folder.unwrap_or_else(|never: std::convert::Infallible| match never {}).join(FILE_NAME);
        let first_line =
            File::open(&path).ok().and_then(|file| BufReader::new(file).lines().next()?.ok());
        let is_same_build = first_line.as_deref() == Some(build);
        let emptied = if reset || !is_same_build { std::fs::write(&path, build) } else { Ok(()) };
        let opened = emptied.and_then(|()| File::options().append(true).read(true).open(&path));
        let file = opened.map_err(|error| unwritable(&path, &error))?;
        Ok(Self { file, path, was_outdated: first_line.is_some() && !is_same_build })
    }

    /// Returns each stored match's index and report. A line that a crash cut short is skipped.
    pub fn results(&self) -> impl Iterator<Item = (usize, Report)> {
        let lines = BufReader::new(&self.file).split(b'\n').map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn add(&mut self, index: usize, report: &Report) -> Result<()> {
        // The newline comes first, so that it also ends a line that was cut short.
        let mut line = vec![b'\n'];
        let written = serde_json::to_writer(&mut line, &(index, report)).map_err(Into::into);
        written
            .and_then(|()| self.file.write_all(&line))
            .map_err(|error| unwritable(&self.path, &error))
    }

    /// Empties the journal, so that the next run begins afresh.
    pub fn discard(&self) {
        let _ = std::fs::write(&self.path, "");
    }

    /// Deletes the journal of a completed league, so that the same command plays it again.
    pub fn remove(self) {
        drop(self.file);
        let _ = std::fs::remove_file(&self.path);
    }
}
