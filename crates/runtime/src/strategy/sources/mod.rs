//! A strategy's source: one file, or the files of a folder.
//!
//! The main file is the one that defines `move` or `Player`. A folder's files are stored and sent
//! as one text, so that whatever holds a file's source can hold a folder's.

mod archive;
mod folder;
mod main_file;
mod picking;
mod selection;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use botfield_core::files::read_source;
use botfield_core::{Error, Result};
pub use folder::source_paths;
use serde::{Deserialize, Serialize};

use super::{Language, printable};

/// The first line of a folder as one text, with the format's version. No language would compile it.
const FOLDER_HEADER: &str = "botfield folder 1\n";
/// The most source files in a folder.
const MAX_FILES: usize = 100;
/// The size limit of a folder's source files together.
const MAX_BYTES: usize = 1 << 20;
/// The most entries of any kind that are looked at in a folder or an archive.
const MAX_ENTRIES: usize = 10_000;

/// The source of one strategy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    /// The language of every file.
    pub language: Language,
    /// The main file's path in `files`.
    main: String,
    /// Each file's text, by its relative path with forward slashes.
    files: BTreeMap<String, String>,
    #[serde(skip)]
    is_folder: bool,
    /// Where the user has the files, by which messages name them.
    #[serde(skip)]
    folder: PathBuf,
}

fn too_large() -> Error {
    Error::input(format!("it has over {MAX_FILES} source files, or over 1 MiB of them"))
        .hint("give the strategy a folder of its own")
}

impl Sources {
    /// Reads a source file or a folder. Returns `None` for any other file, such as an executable.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let name_path = |error: Error| error.with_subject(printable(&path.display().to_string()));
        if path.is_dir() {
            let sources = folder::read(path);
            return Ok(Some(Self { folder: path.into(), ..sources.map_err(name_path)? }));
        }
        let Some(language) = Language::of(path) else { return Ok(None) };
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let text = read_source(path, language.comments())?;
        let mut sources = Self::from_text(language, &file, &text).map_err(name_path)?;
        if !sources.is_folder {
            sources.folder = path.parent().unwrap_or(path).into();
        }
        Ok(Some(sources))
    }

    /// Returns the name that the strategy at `path` plays under.
    pub fn name_of(path: &Path) -> String {
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into();
        printable(&if path.is_dir() { folder::name_of(path) } else { stem() })
    }

    /// Takes the text of the one file called `file`, or what [`to_text`](Self::to_text) has made of
    /// a folder.
    pub fn from_text(language: Language, file: &str, text: &str) -> Result<Self> {
        let Some(json) = text.strip_prefix(FOLDER_HEADER) else {
            let files = BTreeMap::from([(file.into(), text.into())]);
            let folder = PathBuf::new();
            return Ok(Self { language, main: file.into(), files, is_folder: false, folder });
        };
        let damaged = || Error::input("this folder's files are damaged").hint("get them again");
        let sources: Self = serde_json::from_str(json).map_err(|_| damaged())?;
        selection::check_paths(sources.files.keys())?;
        let is_whole = sources.language == language
            && sources.files.contains_key(&sources.main)
            && sources.files.keys().all(|path| selection::language_of(path) == Some(language));
        is_whole.then_some(Self { is_folder: true, ..sources }).ok_or_else(damaged)
    }

    /// Picks the strategy from the paths and contents of the files in the folder called `name`.
    /// What isn't its source is left out.
    pub fn from_files(name: &str, files: Vec<(String, Vec<u8>)>) -> Result<Self> {
        picking::pick(name, files, |_, bytes| Ok(bytes))
    }

    /// Picks the strategy from a zip archive of the folder called `name`, or of its contents.
    pub fn from_zip(name: &str, bytes: &[u8]) -> Result<Self> {
        archive::read(name, bytes)
    }

    /// Returns the one text that holds the whole source.
    pub fn to_text(&self) -> String {
        if !self.is_folder {
            return self.main_text().into();
        }
        format!("{FOLDER_HEADER}{}\n", serde_json::to_string(self).unwrap_or_default())
    }

    /// Returns whether the source is a folder's, whose files may import one another.
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// Returns the main file's relative path.
    pub fn main(&self) -> &str {
        &self.main
    }

    /// Returns the main file's text.
    pub fn main_text(&self) -> &str {
        self.files.get(&self.main).map_or("", String::as_str)
    }

    /// Returns each file's relative path and text, the main file's first.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let others = self.files.iter().filter(|(path, _)| **path != self.main);
        let others = others.map(|(path, text)| (path.as_str(), text.as_str()));
        [(self.main(), self.main_text())].into_iter().chain(others)
    }

    /// Returns a plain name for a file that holds [`to_text`](Self::to_text). It tells the language
    /// even if the main file is a header.
    pub fn file_name(&self) -> String {
        let path = Path::new(&self.main).with_extension(self.language.extension());
        Language::plain_file_name(&path.to_string_lossy())
    }

    /// Returns the path by which the user knows the file with this relative path.
    pub fn shown(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    /// Returns what messages call each of [`files`](Self::files).
    pub(super) fn shown_names(&self) -> Vec<String> {
        self.files().map(|(path, _)| self.shown(path).display().to_string()).collect()
    }

    /// Returns the C++ files that are compiled apart from the main one. That leaves out other
    /// versions of the strategy, programs with their own `main`, and files that are included.
    pub(super) fn other_translation_units(&self) -> impl Iterator<Item = &str> {
        self.files().skip(1).filter_map(|(path, text)| {
            let name = path.rsplit('/').next().unwrap_or(path);
            let is_included = self.files.values().flat_map(|text| text.lines()).any(|line| {
                line.starts_with("#include") && line.split(['"', '/']).any(|part| part == name)
            });
            let is_own_program =
                main_file::is_cpp_program(text) || main_file::defines(Language::Cpp, text);
            (Language::of(path.as_ref()).is_some() && !is_included && !is_own_program)
                .then_some(path)
        })
    }
}

#[cfg(test)]
mod tests;
