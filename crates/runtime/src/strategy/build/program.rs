//! A built strategy, and the command that launches it.
//!
//! A package, or `.bot` file, is a strategy that a contest's server has built. A confined program
//! is one that runs in the sandbox. A token is the secret by which a program claims its seat, which
//! is its slot in the match.

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use botfield_core::files::Cache;
use botfield_core::{Error, RefereeFile, Result};

use super::{Language, LineTable, content_hash, python, tool};
use crate::parameters::ParameterValues;
use crate::strategy::confine::{InstalledTool, Sandbox, SandboxCommand, UNCONFINED};
use crate::strategy::log::ADVICE_MARKER;
use crate::strategy::{Package, Sources, StrategyListener};

/// A strategy that is built and can be launched as a process, any number of times.
#[derive(Debug, Clone)]
pub struct Program {
    pub(in crate::strategy) name: String,
    /// The name of the game that the strategy says it is written for.
    pub(in crate::strategy) game: Option<String>,
    pub(super) launch: Launch,
    /// A hash that changes whenever the strategy does.
    pub(in crate::strategy) fingerprint: String,
    /// A hash of its source or executable, which is the same on every computer and in every release.
    pub(in crate::strategy) content_hash: String,
    /// The source's file names and lines. It names no file unless an SDK runs the strategy.
    pub(in crate::strategy) lines: Arc<LineTable>,
    /// The compiler's warnings, and botfield's on the source.
    pub(in crate::strategy) warnings: String,
    /// Whether the process runs with no limits and shares the terminal.
    pub(in crate::strategy) is_debugged: bool,
    /// Whether what the strategy prints and draws is dropped.
    pub(in crate::strategy) is_muted: bool,
    /// Whether Python's objects get unusual addresses, which reveals a dependence on their order.
    pub(in crate::strategy) shuffles_memory: bool,
    /// The values that take the place of the source's defaults.
    pub(in crate::strategy) parameters: ParameterValues,
}

/// How a program is started: directly, in `folder` if there is one, or in the sandbox.
#[derive(Debug, Clone)]
pub(super) enum Launch {
    Plain { executable: PathBuf, arguments: Vec<OsString>, folder: Option<PathBuf> },
    Confined(Sandbox, Arc<SandboxCommand>),
}

impl Launch {
    /// Prepares a command to run in `sandbox`. With no sandbox, it is unpacked into the cache.
    fn of(invocation: SandboxCommand, sandbox: Option<Sandbox>) -> Result<Self> {
        Ok(match sandbox {
            Some(sandbox) => Launch::Confined(sandbox, Arc::new(invocation)),
            None => {
                let texts =
                    invocation.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
                let key = Cache::key(&texts.collect::<Vec<_>>());
                // The files are unpacked only if the cache has no folder for this key.
                let folder = Cache::open()?
                    .entry(&key, |folder| invocation.unpack(folder).map(Ok::<_, Error>))??;
                let executable = folder.join(invocation.tool.program);
                Launch::Plain { executable, arguments: invocation.arguments, folder: Some(folder) }
            }
        })
    }
}

impl Program {
    /// Prepares a game's referee to run.
    pub(in crate::strategy) fn for_referee(referee: &RefereeFile) -> Result<Self> {
        static SANDBOX: LazyLock<Result<Sandbox>> = LazyLock::new(Sandbox::find);
        let sandbox = referee.is_confined.then(|| SANDBOX.clone()).transpose()?;
        // The name may have come from another computer, and must not lead out of the folder.
        let name = referee.name.replace(['/', '\\', ':'], "_");
        let name = if RefereeFile::is_path(&name) { name } else { "game.py".into() };
        let source = referee.source.as_bytes();
        let sources = Sources::from_text(Language::Python, &name, &referee.source)?;
        Ok(Self {
            launch: Launch::of(python::sandboxed_run(&sources)?, sandbox)?,
            lines: Arc::default(),
            warnings: String::new(),
            name,
            game: None,
            fingerprint: Cache::key(&[source]),
            content_hash: content_hash(source),
            is_debugged: false,
            is_muted: false,
            shuffles_memory: referee.shuffles_memory,
            parameters: ParameterValues::default(),
        })
    }

    /// Loads a `.bot` file. It holds someone else's code, so it runs in the sandbox unless the user
    /// has set [`UNCONFINED`].
    pub(in crate::strategy) fn from_package_file(path: &Path) -> Result<Self> {
        let package = Package::read(path)?;
        let name_file = |error: Error| error.with_subject(path.display());
        let is_trusted = std::env::var_os(UNCONFINED).is_some_and(|value| value == "1");
        let sandbox = (!is_trusted).then(Sandbox::find).transpose().map_err(|error| {
            name_file(error)
                .hint(format!("{UNCONFINED}=1 runs it as you, with all your files in its reach"))
        })?;
        Self::from_package(&package, sandbox).map_err(name_file)
    }

    /// Prepares a package to run in `sandbox`. With no sandbox, it is unpacked into the cache.
    pub(in crate::strategy) fn from_package(
        package: &Package,
        sandbox: Option<Sandbox>,
    ) -> Result<Self> {
        let contents = package.contents()?;
        let fingerprint = Cache::key(&[package.file.as_bytes(), &contents]);
        let content_hash = content_hash(&contents);
        let mut lines = package.lines.clone().unwrap_or_default();
        let invocation = if package.language == Language::Python {
            let text = String::from_utf8_lossy(&contents);
            let sources = Sources::from_text(Language::Python, &package.file, &text)?;
            lines = LineTable::of_files(sources.shown_names());
            python::sandboxed_run(&sources)?
        } else {
            let tool = InstalledTool {
                program: format!("./{}", tool::EXECUTABLE).into(),
                ..InstalledTool::default()
            };
            SandboxCommand {
                tool,
                arguments: Vec::new(),
                files: vec![(tool::EXECUTABLE.into(), contents.into())],
            }
        };
        let launch = Launch::of(invocation, sandbox)?;
        let name = package.name.clone();
        let is_muted = package.is_muted;
        Ok(Self {
            name,
            game: package.game.clone(),
            launch,
            lines: lines.into(),
            warnings: String::new(),
            fingerprint,
            content_hash,
            is_debugged: false,
            is_muted,
            shuffles_memory: false,
            parameters: ParameterValues::default(),
        })
    }

    /// Returns whether an SDK runs the strategy, and so can say at which line it is.
    pub(in crate::strategy) fn has_sdk(&self) -> bool {
        !self.lines.files.is_empty()
    }

    pub(in crate::strategy) fn sandbox(&self) -> Option<&Sandbox> {
        if let Launch::Confined(sandbox, _) = &self.launch { Some(sandbox) } else { None }
    }

    /// Returns the command that connects to `address` and plays the seat that has `token`. Returns
    /// `None` for a confined program, which has no network.
    pub fn command(&self, address: &str, token: &str) -> Option<Command> {
        let Launch::Plain { executable, arguments, folder } = &self.launch else { return None };
        let mut command = Command::new(executable);
        command.args(arguments).env("BOTFIELD_ADDRESS", address);
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        Some(self.with_environment(command, token))
    }

    /// Returns the command that plays on this computer, and the listener that it will connect to.
    /// `memory` is the strategy's limit, in MiB.
    pub(in crate::strategy) fn command_and_listener(
        &self,
        token: &str,
        memory: f64,
    ) -> io::Result<(Command, StrategyListener)> {
        // Only a strategy whose output goes to a log marks its advice.
        let marked = |mut command: Command| {
            if !self.is_debugged {
                command.env("BOTFIELD_ADVICE_MARKER", char::from(ADVICE_MARKER).to_string());
            }
            command
        };
        if let Launch::Confined(sandbox, invocation) = &self.launch {
            let (command, socket): (_, TcpStream) = sandbox.strategy_command(invocation, memory)?;
            return Ok((
                marked(self.with_environment(command, token)),
                StrategyListener::from_stream(socket)?,
            ));
        }
        // Port 0 lets the system choose a free one.
        let listener = StrategyListener::open((Ipv4Addr::LOCALHOST, 0).into())?;
        let command = self.command(&listener.address()?.to_string(), token);
        Ok((marked(command.ok_or(io::ErrorKind::Unsupported)?), listener))
    }

    /// Adds the environment variables that the SDKs read.
    fn with_environment(&self, mut command: Command, token: &str) -> Command {
        command
            .envs(python::ENVIRONMENT)
            .envs([("BOTFIELD_TOKEN", token), ("BOTFIELD_NAME", &self.name)]);
        // This is set even if it is empty, so that no value is inherited.
        command.env("BOTFIELD_PARAMETERS", self.parameters.to_string());
        if self.is_debugged {
            command.env("BOTFIELD_DEBUG", "1");
        }
        if self.shuffles_memory {
            command.env("BOTFIELD_SHUFFLE_MEMORY", "1");
        }
        command
    }
}
