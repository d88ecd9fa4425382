//! Stands in for the sandbox on systems that have none.

use std::fs::File;
use std::io;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, ExitStatus};

use botfield_core::{Error, Result};

use super::{Cell, Tool};

#[derive(Debug, Clone)]
pub enum Sandbox {}

impl Sandbox {
    pub fn find() -> Result<Self> {
        Err(Error::failure("strategies can be confined only on Linux, on x86-64 or ARM64"))
    }

    pub(in crate::strategy) fn try_out(&self, _: &Tool) -> Result<(), String> {
        match *self {}
    }

    pub fn promises(&self) -> Vec<String> {
        match *self {}
    }

    pub fn shows(&self, _: &Path) -> bool {
        match *self {}
    }

    pub(in crate::strategy) fn compiler(&self, _: &Cell) -> io::Result<(Command, File)> {
        match *self {}
    }

    pub(in crate::strategy) fn strategy(
        &self,
        _: &Cell,
        _: f64,
    ) -> io::Result<(Command, TcpStream)> {
        match *self {}
    }

    pub(in crate::strategy) fn inner_status(&self, _: ExitStatus) -> ExitStatus {
        match *self {}
    }
}
