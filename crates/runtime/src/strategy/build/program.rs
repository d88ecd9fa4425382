//! How to launch a strategy.

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use botfield_core::files::Cache;
use botfield_core::{Error, Result};

use super::{Language, python, tool};
use crate::strategy::confine::{Cell, Sandbox, Tool};
use crate::strategy::{Package, StrategyListener};

#[derive(Debug, Clone)]
pub struct Program {
    pub(super) name: String,
    pub(super) launch: Launch,
    pub(in crate::strategy) fingerprint: String,
    /// It then has no limits, and shares the terminal.
    pub(in crate::strategy) is_debugged: bool,
    /// What it prints and draws is then dropped.
    pub(in crate::strategy) is_muted: bool,
    /// Python's objects then get other addresses than usual, which shows whether their order matters.
    pub shuffles_memory: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Launch {
    Plain { executable: PathBuf, arguments: Vec<OsString>, folder: Option<PathBuf> },
    Confined(Sandbox, Arc<Cell>),
}

impl Program {
    pub(in crate::strategy) fn packaged(
        package: &Package,
        sandbox: Option<Sandbox>,
    ) -> Result<Self> {
        let contents = package.contents()?;
        let fingerprint = Cache::key(&[package.file.as_bytes(), &contents]);
        let cell = if package.language == Language::Python {
            python::cell(&package.file, contents)?
        } else {
            let tool =
                Tool { program: format!("./{}", tool::EXECUTABLE).into(), ..Tool::default() };
            Cell {
                tool,
                arguments: Vec::new(),
                files: vec![(tool::EXECUTABLE.into(), contents.into())],
            }
        };
        let launch = match sandbox {
            Some(sandbox) => Launch::Confined(sandbox, Arc::new(cell)),
            None => {
                let texts = cell.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
                let key = Cache::key(&texts.collect::<Vec<_>>());
                let folder = Cache::open()?
                    .entry(&key, |folder| cell.unpack(folder).map(Ok::<_, Error>))??;
                let executable = folder.join(cell.tool.program);
                Launch::Plain { executable, arguments: cell.arguments, folder: Some(folder) }
            }
        };
        let (name, is_muted) = (package.name.clone(), package.is_muted);
        Ok(Self { name, launch, fingerprint, is_debugged: false, is_muted, shuffles_memory: false })
    }

    pub(in crate::strategy) fn sandbox(&self) -> Option<&Sandbox> {
        if let Launch::Confined(sandbox, _) = &self.launch { Some(sandbox) } else { None }
    }

    /// The command that makes it play the seat at `address`. A confined one can reach no address.
    pub fn command(&self, address: &str, token: &str) -> Option<Command> {
        let Launch::Plain { executable, arguments, folder } = &self.launch else { return None };
        let mut command = Command::new(executable);
        command.args(arguments).env("BOTFIELD_ADDRESS", address);
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        Some(self.introduced(command, token))
    }

    /// The command that makes it play here with this many mebibytes, and where it will call.
    pub(in crate::strategy) fn with_door(
        &self,
        token: &str,
        memory: f64,
    ) -> io::Result<(Command, StrategyListener)> {
        if let Launch::Confined(sandbox, cell) = &self.launch {
            let (command, line): (_, TcpStream) = sandbox.strategy(cell, memory)?;
            return Ok((self.introduced(command, token), StrategyListener::with_caller(line)?));
        }
        let door = StrategyListener::open((Ipv4Addr::LOCALHOST, 0).into())?;
        let command = self.command(&door.address()?.to_string(), token);
        Ok((command.ok_or(io::ErrorKind::Unsupported)?, door))
    }

    fn introduced(&self, mut command: Command, token: &str) -> Command {
        command
            .envs(python::ENVIRONMENT)
            .envs([("BOTFIELD_TOKEN", token), ("BOTFIELD_NAME", &self.name)]);
        if self.is_debugged {
            command.env("BOTFIELD_DEBUG", "1");
        }
        if self.shuffles_memory {
            command.env("BOTFIELD_SHUFFLE_MEMORY", "1");
        }
        command
    }
}
