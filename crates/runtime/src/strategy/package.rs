//! The `.bot` file format: a strategy as a contest's server has built it. A file holds a magic
//! line, a line of JSON metadata, and the compressed program.

use std::io::Read;
use std::path::Path;

use botfield_core::files::unreadable;
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::NamedGame;
use super::build::{Language, LineTable};
use super::log::printable;

/// The first line, which identifies the format.
const MAGIC: &[u8] = b"botfield strategy\n";
const VERSION: u32 = 1;
const ZSTD_LEVEL: i32 = 3;
/// The size limit of a `.bot` file, and of its program once decompressed.
pub(super) const MAX_BYTES: usize = 16 << 20;

/// The contents of a `.bot` file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Package {
    version: u32,
    /// The name that the strategy plays under.
    pub name: String,
    /// The language of the strategy's source.
    pub language: Language,
    /// The source's file name.
    pub(super) file: String,
    /// The operating system and the processor that the strategy was compiled for.
    target: String,
    /// Whether what the strategy prints and draws is dropped. This keeps a terminal tidy, but hides
    /// nothing from whoever has the file.
    pub is_muted: bool,
    /// The name of the game that the source is written for. It is never a file's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<String>,
    /// The source's lines in a compiled program. A muted package is saved without them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) lines: Option<LineTable>,
    /// An executable or a Python source, compressed.
    #[serde(skip)]
    payload: Vec<u8>,
}

fn this_target() -> String {
    format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH)
}

fn damage_error() -> Error {
    Error::input("this is not a whole .bot file").hint("download it again")
}

impl Package {
    /// The file name extension of a package.
    pub const EXTENSION: &str = "bot";

    pub(super) fn new(language: Language, file: &str, contents: &[u8]) -> Result<Self> {
        let payload = zstd::encode_all(contents, ZSTD_LEVEL)
            .map_err(|error| Error::failure(error.to_string()))?;
        let name = file.into();
        let file = file.into();
        let target = this_target();
        Ok(Self {
            version: VERSION,
            name,
            language,
            file,
            target,
            is_muted: false,
            game: None,
            lines: None,
            payload,
        })
    }

    /// Returns the bytes of the `.bot` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let lines = self.lines.clone().filter(|_| !self.is_muted);
        let metadata = Self { lines, payload: Vec::new(), ..self.clone() };
        [MAGIC, &serde_json::to_vec(&metadata).unwrap_or_default(), b"\n", &self.payload].concat()
    }

    /// Parses a `.bot` file. Fails if its metadata is damaged, or of a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut parts =
            bytes.strip_prefix(MAGIC).ok_or_else(damage_error)?.splitn(2, |byte| *byte == b'\n');
        let (metadata, payload) = parts.next().zip(parts.next()).ok_or_else(damage_error)?;
        let metadata: serde_json::Value =
            serde_json::from_slice(metadata).map_err(|_| damage_error())?;
        if metadata["version"].as_u64() > Some(VERSION.into()) {
            return Err(
                Error::input("a newer botfield made it").hint("install the contest's version")
            );
        }
        let metadata = Self::deserialize(metadata).map_err(|_| damage_error())?;
        // The file is untrusted, so its names are made safe for a terminal and a file system.
        let name = printable(&metadata.name);
        let file = Language::plain_file_name(&metadata.file);
        let game = NamedGame { named: metadata.game.clone(), ..NamedGame::default() }.name();
        Ok(Self { name, file, game, payload: payload.into(), ..metadata })
    }

    /// Decompresses the program. Fails if it is damaged, or was compiled for another system.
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
            .map_err(|_| damage_error())?;
        Ok(contents)
    }

    /// Reads the `.bot` file at `path`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path);
        file.and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        Self::from_bytes(&bytes).map_err(|error| error.with_subject(path.display()))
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
