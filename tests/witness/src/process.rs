//! The witness's Python process, and the requests that it answers.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::rc::Rc;

use botfield_arena::site::Site;
use botfield_core::files::Document;
use botfield_core::{Error, Pose, Result, Setup};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::shots::Track;

const PACKAGE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// Returns Cargo's target folder, which holds the witness's Python and its kept results.
pub fn target_folder() -> PathBuf {
    let default = || Path::new(PACKAGE_FOLDER).join("../../target");
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(default, PathBuf::from)
}

/// Returns a command that runs the witness.
pub fn command() -> Command {
    let default = || target_folder().join("witness/bin/python").into();
    let mut command =
        Command::new(std::env::var_os("BOTFIELD_WITNESS_PYTHON").unwrap_or_else(default));
    command.args(["-B", "-m", "witness"]).env("PYTHONPATH", PACKAGE_FOLDER);
    // NumPy's pool of threads would only slow the start.
    command.env("OPENBLAS_NUM_THREADS", "1");
    command
}

/// Describes a failure of the witness's process.
pub fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failure(format!("the witness failed: {cause}")).hint(
        "use `./dev bench witness`, or set BOTFIELD_WITNESS_PYTHON to a Python that has tests/witness/requirements.txt",
    )
}

/// What is on the witness's floor besides its two robots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Floor {
    /// Walls and obstacles.
    Walled,
    /// Walls, obstacles and a ball.
    WithBall,
    /// Nothing.
    Open,
}

/// The values that a calibration should find.
#[derive(Deserialize)]
pub struct TrueValues {
    pub coasts: bool,
    pub robots: Vec<TrueRobot>,
    /// The ball's rolling resistance and restitution.
    pub ball: Option<[f64; 2]>,
}

#[derive(Deserialize)]
pub struct TrueRobot {
    /// Each wheel's speed at full power, in metres a second.
    pub gains: [f64; 2],
    pub wheelbase: f64,
    /// The acceleration at which the tyres slip, over gravity's, as the mean of both directions.
    pub traction: f64,
}

/// The pipes to the process, which ends when this is dropped.
struct Pipes {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Drop for Pipes {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A handle to a running witness.
#[derive(Clone)]
pub struct Process(Rc<RefCell<Pipes>>);

impl Process {
    /// Starts the arena that is drawn from the seed `arena`.
    pub fn start(arena: u64, floor: Floor) -> Result<Self> {
        let flag = match floor {
            Floor::Walled => None,
            Floor::WithBall => Some("--ball"),
            Floor::Open => Some("--open"),
        };
        let mut command = command();
        command.args(["lock-step", &arena.to_string()]).args(flag);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failure)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, replies) = pipes.ok_or_else(|| failure("it has no pipes"))?;
        let replies = BufReader::new(replies);
        Ok(Self(Rc::new(RefCell::new(Pipes { child, requests, replies }))))
    }

    /// Calls a method of the witness's `Session`.
    pub fn request<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        let pipes = &mut *self.0.borrow_mut();
        let request = format!("[\"{name}\",{arguments}]\n");
        pipes.requests.write_all(request.as_bytes()).map_err(failure)?;
        let mut reply = String::new();
        if pipes.replies.read_line(&mut reply).map_err(failure)? == 0 {
            return Err(failure("its process has ended"));
        }
        serde_json::from_str(&reply).map_err(failure)
    }

    /// Returns the arena's site, and a hash of the witness's code.
    pub fn describe(&self) -> Result<(Site, String)> {
        #[derive(Deserialize)]
        struct Description {
            site: String,
            hash: String,
        }
        let Description { site, hash } = self.request("describe", json!({}))?;
        Ok((Site::from_document(&Document::parse("site.yaml", &site)?, Path::new(""))?, hash))
    }

    /// Puts the bodies on their starts, and changes the batteries for ones at `volts`, or else for
    /// ones that the setup's seed draws.
    pub fn place(&self, setup: &Setup, volts: Option<f64>) -> Result<()> {
        let starts = setup.bodies.iter().map(|body| [body.start.x, body.start.y, body.start.angle]);
        let poses: Vec<_> = starts.collect();
        self.request("place", json!({ "poses": poses, "seed": setup.seed, "volts": volts }))
    }

    /// Returns the true poses since the bodies were last placed.
    pub fn true_poses(&self) -> Result<Track> {
        let samples: Vec<(f64, Vec<[f64; 3]>)> = self.request("true_poses", json!({}))?;
        let poses = |poses: Vec<[f64; 3]>| poses.into_iter().map(pose_of).collect();
        Ok(Track(samples.into_iter().map(|(time, all)| (time, poses(all))).collect()))
    }

    /// Returns the true values, with each robot's battery at its `volts`.
    pub fn true_values(&self, volts: &[f64]) -> Result<TrueValues> {
        self.request("true_values", json!({ "volts": volts }))
    }

    /// Writes all that has happened since the bodies were last placed as CSV, with the robots'
    /// untrimmed `commands` at each time.
    pub fn save(&self, path: &Path, commands: &[(f64, Vec<[f64; 2]>)]) -> Result<()> {
        self.request("save", json!({ "path": path.to_string_lossy(), "commands": commands }))
    }
}

/// Converts a pose as the witness sends it.
pub fn pose_of([x, y, angle]: [f64; 3]) -> Pose {
    Pose::new(x, y, angle)
}
