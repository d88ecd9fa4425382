//! Stands in for the sandbox, which confines untrusted strategies, on systems that have none.
//!
//! [`Sandbox`] has the same methods as in `sandbox.rs`. It is an enum with no variants, so no value
//! of it exists, and the body `match *self {}` never runs.

use std::fs::File;
use std::io;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, ExitStatus};

use botfield_core::{Error, Result};

use super::{InstalledTool, SandboxCommand};

/// A sandbox that can't be created, because this system has none.
#[derive(Debug, Clone)]
pub enum Sandbox {}

impl Sandbox {
    /// Always fails on this system.
    pub fn find() -> Result<Self> {
        Err(Error::failure("strategies can be confined only on Linux, on x86-64 or ARM64"))
    }

    pub(in crate::strategy) fn test_run(&self, _: &InstalledTool) -> Result<(), String> {
        match *self {}
    }

    /// Describes what the sandbox enforces, a line each.
    pub fn describe_limits(&self) -> Vec<String> {
        match *self {}
    }

    /// Whether confined code could read the files in this folder.
    pub fn exposes(&self, _: &Path) -> bool {
        match *self {}
    }

    pub(in crate::strategy) fn compiler_command(
        &self,
        _: &SandboxCommand,
    ) -> io::Result<(Command, File)> {
        match *self {}
    }

    pub(in crate::strategy) fn strategy_command(
        &self,
        _: &SandboxCommand,
        _memory_mib: f64,
    ) -> io::Result<(Command, TcpStream)> {
        match *self {}
    }

    pub(in crate::strategy) fn inner_status(&self, _: ExitStatus) -> ExitStatus {
        match *self {}
    }
}
