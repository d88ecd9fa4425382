//! A league's results so far, so that the same command can go on from them. The first line names the
//! build, and each other is a result in JSON.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use botfield_core::files::{Cache, unwritable};
use botfield_core::{Report, Result};

/// It is in the file's name, so that a journal of another format is never read.
const FILE: &str = "results-1.jsonl";

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// Whether it held the results of another build, which are gone.
    pub was_outdated: bool,
}

impl Journal {
    /// `league` must hold everything that decides the results. With `reset` it begins empty.
    pub fn open(league: &str, build: &str, reset: bool) -> Result<Self> {
        let folder = Cache::open()?.entry(&Cache::key(&[league.as_bytes()]), |_| Ok(Ok(())))?;
        let path =
            folder.unwrap_or_else(|never: std::convert::Infallible| match never {}).join(FILE);
        let began_with =
            File::open(&path).ok().and_then(|file| BufReader::new(file).lines().next()?.ok());
        let is_own = began_with.as_deref() == Some(build);
        let emptied = if reset || !is_own { std::fs::write(&path, build) } else { Ok(()) };
        let opened = emptied.and_then(|()| File::options().append(true).read(true).open(&path));
        let file = opened.map_err(|error| unwritable(&path, &error))?;
        Ok(Self { file, path, was_outdated: began_with.is_some() && !is_own })
    }

    /// A line that a crash cut short is passed over.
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

    /// A league that is complete is played afresh the next time.
    pub fn remove(self) {
        drop(self.file);
        let _ = std::fs::remove_file(&self.path);
    }
}
