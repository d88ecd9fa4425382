//! A map's finished checks, a line of JSON each, so that a server that is killed loses none.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use botfield_core::files::unwritable;
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::message::Ray;
use super::plan::Plan;

const VERSION: u32 = 1;

/// A place, in grains from the origin.
pub(super) type Square = [i32; 2];

/// What a client reported of one target.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Check {
    pub target: u32,
    pub places: Vec<Square>,
    pub touches: Vec<Square>,
    pub suspicions: Vec<(Square, Vec<Ray>)>,
    /// Where it got through, in metres.
    pub hole: Option<[f64; 2]>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Heading {
    version: u32,
    /// A hash of the collision file.
    plan: String,
}

/// What to do with the progress that is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    /// Refuse it if it is of another plan.
    Always,
    /// Begin again if it is whole, or of another plan.
    IfUnfinished,
    Never,
}

pub(super) struct Progress {
    path: PathBuf,
    file: File,
    /// By target.
    pub checks: BTreeMap<u32, Check>,
}

impl Progress {
    pub fn open(folder: &Path, name: &str, plan: &Plan, resume: Resume) -> Result<Self> {
        let path = folder.join(format!("{name}.progress.jsonl"));
        let refuse =
            |cause: &str, fix: &str| Err(Error::input(cause).about(path.display()).hint(fix));
        let opened =
            File::options().create(true).truncate(false).write(true).read(true).open(&path);
        let file = opened.map_err(|error| unwritable(&path, &error))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return refuse(
                "another server is at work on it",
                "end that one, or give another --out",
            );
        }
        let heading = Heading {
            version: VERSION,
            plan: format!("{:016x}", xxhash_rust::xxh64::xxh64(&plan.to_json(), 0)),
        };
        let mut lines = BufReader::new(&file)
            .split(b'\n')
            .map_while(Result::ok)
            .filter(|line| !line.is_empty());
        let found = lines.next().map(|line| serde_json::from_slice::<Heading>(&line).ok());
        let goes_on = match found {
            _ if resume == Resume::Never => false,
            None => false,
            Some(Some(found)) if found == heading => true,
            Some(Some(found)) if found.version > VERSION => {
                return refuse("a newer botfield wrote it", "update botfield, or give --reset");
            }
            Some(Some(_)) if resume == Resume::IfUnfinished => false,
            Some(_) => {
                return refuse(
                    "this is not the progress of this collision file",
                    "give --reset to begin again, or another --out",
                );
            }
        };
        // A line that a crash cut short is passed over, and its target is checked again.
        let checks = lines.filter_map(|line| serde_json::from_slice::<Check>(&line).ok());
        let mut checks: BTreeMap<_, _> =
            checks.filter(|_| goes_on).map(|check| (check.target, check)).collect();
        let checks =
            plan.targets.iter().filter_map(|target| checks.remove_entry(&target.id)).collect();
        let mut progress = Self { path, file, checks };
        let is_whole = progress.checks.len() == plan.targets.len();
        if !goes_on || (is_whole && resume == Resume::IfUnfinished) {
            progress.checks.clear();
            let emptied =
                progress.file.set_len(0).and_then(|()| std::io::Seek::rewind(&mut progress.file));
            emptied.map_err(|error| unwritable(&progress.path, &error))?;
            progress.append(&heading, "")?;
        }
        Ok(progress)
    }

    fn append(&mut self, entry: &impl Serialize, before: &str) -> Result<()> {
        let line =
            serde_json::to_string(entry).map(|text| before.to_owned() + &text).map_err(Into::into);
        line.and_then(|line| self.file.write_all(line.as_bytes()))
            .map_err(|error| unwritable(&self.path, &error))
    }

    pub fn add(&mut self, check: Check) -> Result<()> {
        // The newline comes first, so that it also ends a line that was cut short.
        self.append(&check, "\n")?;
        self.checks.insert(check.target, check);
        Ok(())
    }
}
