//! Saves the collision probe's progress on a map, so that a server that is killed loses none.
//!
//! The probe rams targets, which are points on the walls. The map's plan, or collision file, lists
//! them. Each finished target's *check* is saved as one line of JSON.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use botfield_core::files::unwritable;
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::message::ProbeRay;
use super::plan::ProbePlan;

const VERSION: u32 = 1;

/// A position, as whole multiples of the plan's grid spacing from the origin.
pub(super) type GridCell = [i32; 2];

/// What a client reported about one target.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TargetCheck {
    pub target: u32,
    /// The cells that the robot passed through, in order.
    pub places: Vec<GridCell>,
    /// The cells in which it touched a wall.
    pub touches: Vec<GridCell>,
    /// The cells where the map may have a hole, each with the rays that were cast from it.
    pub suspicions: Vec<(GridCell, Vec<ProbeRay>)>,
    /// Where a body got through, in metres, if one did.
    pub hole: Option<[f64; 2]>,
}

/// The file's first line.
#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    version: u32,
    /// A hash of the collision file.
    plan: String,
}

/// Whether a server resumes from the progress that an earlier one saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resume {
    /// Resume, and fail if the progress belongs to another plan.
    Always,
    /// Resume, but start again if the progress is complete or belongs to another plan.
    IfUnfinished,
    /// Start again.
    Never,
}

/// A map's progress file, which stays locked while it is open.
pub(super) struct ProgressLog {
    path: PathBuf,
    file: File,
    /// The finished checks, by their target's id.
    pub checks: BTreeMap<u32, TargetCheck>,
}

impl ProgressLog {
    pub fn open(folder: &Path, name: &str, plan: &ProbePlan, resume: Resume) -> Result<Self> {
        let path = folder.join(format!("{name}.progress.jsonl"));
        let refuse = |cause: &str, fix: &str| {
            Err(Error::input(cause).with_subject(path.display()).hint(fix))
        };
        let opened =
            File::options().create(true).truncate(false).write(true).read(true).open(&path);
        let file = opened.map_err(|error| unwritable(&path, &error))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return refuse(
                "another server is at work on it",
                "end that one, or give another --out",
            );
        }
        let header = Header {
            version: VERSION,
            plan: format!("{:016x}", xxhash_rust::xxh64::xxh64(&plan.to_json(), 0)),
        };
        let mut lines = BufReader::new(&file)
            .split(b'\n')
            .map_while(Result::ok)
            .filter(|line| !line.is_empty());
        // This is `None` for an empty file, and `Some(None)` if the first line is no header.
        let found = lines.next().map(|line| serde_json::from_slice::<Header>(&line).ok());
        let resumes = match found {
            _ if resume == Resume::Never => false,
            None => false,
            Some(Some(found)) if found == header => true,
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
        // A line that a crash cut short is skipped, so its target is checked again.
        let checks = lines.filter_map(|line| serde_json::from_slice::<TargetCheck>(&line).ok());
        let mut checks: BTreeMap<_, _> =
            checks.filter(|_| resumes).map(|check| (check.target, check)).collect();
        let checks =
            plan.targets.iter().filter_map(|target| checks.remove_entry(&target.id)).collect();
        let mut progress = Self { path, file, checks };
        let is_complete = progress.checks.len() == plan.targets.len();
        if !resumes || (is_complete && resume == Resume::IfUnfinished) {
            progress.checks.clear();
            let emptied =
                progress.file.set_len(0).and_then(|()| std::io::Seek::rewind(&mut progress.file));
            emptied.map_err(|error| unwritable(&progress.path, &error))?;
            progress.append(&header, "")?;
        }
        Ok(progress)
    }

    fn append(&mut self, entry: &impl Serialize, prefix: &str) -> Result<()> {
        let line =
            serde_json::to_string(entry).map(|text| prefix.to_owned() + &text).map_err(Into::into);
        line.and_then(|line| self.file.write_all(line.as_bytes()))
            .map_err(|error| unwritable(&self.path, &error))
    }

    pub fn add(&mut self, check: TargetCheck) -> Result<()> {
        // The newline comes first, so that it also ends a line that was cut short.
        self.append(&check, "\n")?;
        self.checks.insert(check.target, check);
        Ok(())
    }
}
