//! A `.bot` file: a strategy as a contest's server has built it. It is someone else's code, so it runs confined.

use std::io::Read;
use std::path::Path;

use botfield_core::files::unreadable;
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::build::{Language, Program};
use super::confine::{Sandbox, UNCONFINED};
use super::log::printable;

const MAGIC: &[u8] = b"botfield strategy\n";
const VERSION: u32 = 1;
pub(super) const MAX_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Package {
    version: u32,
    /// What it plays under.
    pub name: String,
    pub language: Language,
    /// The name of its source file.
    pub(super) file: String,
    /// The system and the processor that it was compiled for.
    target: String,
    /// Whether what it prints and draws is dropped. That keeps a terminal tidy, and hides nothing from
    /// the holder of the file.
    pub is_muted: bool,
    /// An executable or a Python source, compressed.
    #[serde(skip)]
    payload: Vec<u8>,
}

fn this_target() -> String {
    format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH)
}

fn damaged() -> Error {
    Error::input("this is not a whole .bot file").hint("download it again")
}

impl Package {
    pub const EXTENSION: &str = "bot";

    pub(super) fn new(language: Language, file: &str, contents: &[u8]) -> Result<Self> {
        let payload =
            zstd::encode_all(contents, 3).map_err(|error| Error::failure(error.to_string()))?;
        let (name, file, target) = (file.into(), file.into(), this_target());
        Ok(Self { version: VERSION, name, language, file, target, is_muted: false, payload })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, &serde_json::to_vec(self).unwrap_or_default(), b"\n", &self.payload].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut parts =
            bytes.strip_prefix(MAGIC).ok_or_else(damaged)?.splitn(2, |byte| *byte == b'\n');
        let (label, payload) = parts.next().zip(parts.next()).ok_or_else(damaged)?;
        let label: serde_json::Value = serde_json::from_slice(label).map_err(|_| damaged())?;
        if label["version"].as_u64() > Some(VERSION.into()) {
            return Err(
                Error::input("a newer botfield made it").hint("install the contest's version")
            );
        }
        let label = Self::deserialize(label).map_err(|_| damaged())?;
        let (name, file) = (printable(&label.name), Language::plain_file_name(&label.file));
        Ok(Self { name, file, payload: payload.into(), ..label })
    }

    pub(super) fn contents(&self) -> Result<Vec<u8>> {
        if self.language != Language::Python && self.target != this_target() {
            let cause = format!(
                "it was compiled for {}, and this is {}",
                printable(&self.target),
                this_target()
            );
            return Err(Error::input(cause).hint("challenge it on the server instead"));
        }
        let mut contents = Vec::new();
        let decoder = zstd::Decoder::new(&self.payload[..]);
        decoder
            .and_then(|decoder| decoder.take(MAX_BYTES as u64).read_to_end(&mut contents))
            .map_err(|_| damaged())?;
        Ok(contents)
    }

    /// Its name, and how to launch it.
    pub(super) fn open(path: &Path) -> Result<(String, Program)> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path);
        file.and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        let about = |error: Error| error.about(path.display());
        let package = Self::from_bytes(&bytes).map_err(about)?;
        let is_trusted = std::env::var_os(UNCONFINED).is_some_and(|value| value == "1");
        let sandbox = (!is_trusted).then(Sandbox::find).transpose().map_err(|error| {
            about(error)
                .hint(format!("{UNCONFINED}=1 runs it as you, with all your files in its reach"))
        })?;
        Ok((package.name.clone(), Program::packaged(&package, sandbox).map_err(about)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_comes_back_whole_or_is_refused() {
        let bytes = Package::new(Language::Cpp, "../../x y.cpp", b"program").unwrap().to_bytes();
        let package = Package::from_bytes(&bytes).unwrap();
        assert_eq!(
            (package.file.as_str(), package.contents().unwrap()),
            ("x_y.cpp", b"program".to_vec())
        );
        for length in 0..bytes.len() {
            let contents =
                Package::from_bytes(&bytes[..length]).and_then(|package| package.contents());
            assert!(contents.unwrap_err().is_bad_input(), "{length}");
        }
    }
}
