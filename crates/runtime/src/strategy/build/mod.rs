//! From a file to a program that can be launched. What is built is kept in the cache.

/// Files of `sdk/FOLDER`, each under its name between a prefix and a suffix.
macro_rules! sdk_files {
    ($folder:literal, $prefix:literal, $suffix:literal: $($name:literal),*; $($more:expr),*) => {
        &[$((concat!($prefix, $name, $suffix), include_str!(concat!("../../../../../sdk/", $folder, "/", $name))),)* $($more),*]
    };
}

mod cpp;
mod program;
mod python;
mod rust;
mod tool;
mod workshop;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use botfield_core::files::{Cache, Comments, read_source, unreadable, unwritable};
use botfield_core::{Error, Fault, Result};
use program::Launch;
pub use program::Program;
pub(crate) use python::required_interpreter as python_interpreter;
use tracing::info;
pub use workshop::PackageBuilder;

const WARNINGS: &str = "warnings.txt";

/// A file's name, with forward slashes, and its text.
type Files = &'static [(&'static str, &'static str)];

/// The SDK's `files`, and then `more`.
fn cell_files<const N: usize>(
    folder: &str,
    files: Files,
    more: [(&str, Vec<u8>); N],
) -> Vec<(String, std::borrow::Cow<'static, [u8]>)> {
    let files =
        files.iter().map(|(name, text)| (format!("{folder}{name}"), text.as_bytes().into()));
    files.chain(more.map(|(name, bytes)| (name.into(), bytes.into()))).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[cfg_attr(feature = "clap", value(alias = "c++"))]
    Cpp,
    #[cfg_attr(feature = "clap", value(alias = "py"))]
    Python,
    #[cfg_attr(feature = "clap", value(alias = "rs"))]
    Rust,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Cpp, Self::Python, Self::Rust];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Cpp => "cpp",
            Self::Python => "py",
            Self::Rust => "rs",
        }
    }

    pub fn comments(self) -> Comments {
        if self == Self::Python { Comments::Python } else { Comments::C }
    }

    /// For a [family](botfield_core::Playable::FAMILY) of games.
    pub fn starter(self, family: &str) -> Option<&'static str> {
        macro_rules! starters {
            ($folder:literal) => {
                match self {
                    Self::Cpp => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.cpp"
                    )),
                    Self::Python => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.py"
                    )),
                    Self::Rust => include_str!(concat!(
                        "../../../../../resources/strategies/",
                        $folder,
                        "starter.rs"
                    )),
                }
            };
        }
        match family {
            "duel" => Some(starters!("")),
            "robomaster" => Some(starters!("robomaster/")),
            "fish" => Some(starters!("fish/")),
            _ => None,
        }
    }

    /// What an editor needs beside a strategy to complete names in it. `{file}` stands for the
    /// strategy's file name.
    pub fn editor_files(self) -> Files {
        match self {
            Self::Cpp => cpp::EDITOR_FILES,
            Self::Python => python::EDITOR_FILES,
            Self::Rust => rust::EDITOR_FILES,
        }
    }

    /// The last part of a name from outside, in letters that mean nothing to any compiler or shell.
    pub fn plain_file_name(name: &str) -> String {
        let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let plain = last.replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "_");
        let end = &plain[plain.ceil_char_boundary(plain.len().saturating_sub(60))..];
        if end.starts_with('.') || !end.contains('.') {
            format!("strategy.{}", end.trim_start_matches('.'))
        } else {
            end.into()
        }
    }

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "cpp" | "cc" | "cxx" => Some(Self::Cpp),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// One source file to build. It is read once, so an edit never reaches a league that is under way.
struct Job<'a> {
    /// As the user named it, which is how errors should name it.
    path: &'a Path,
    source: String,
    is_debugged: bool,
    cache: Cache,
}

/// The executable and its arguments, or the compiler's refusal.
type Built = Result<(PathBuf, Vec<OsString>), Fault>;

pub(super) fn prepare(
    path: &Path,
    name: &str,
    is_debugged: bool,
) -> Result<Result<Program, Fault>> {
    let (built, fingerprint) = match Language::of(path) {
        None => {
            (Ok((executable(path)?, Vec::new())), Cache::key(&[tool::identity(path).as_bytes()]))
        }
        Some(language) => {
            let source = read_source(path, language.comments())?;
            let job = Job { path, source, is_debugged, cache: Cache::open()? };
            let build = match language {
                Language::Cpp => cpp::build,
                Language::Python => python::build,
                Language::Rust => rust::build,
            };
            (build(&job)?, Cache::key(&[job.source.as_bytes()]))
        }
    };
    Ok(built.map(|(executable, arguments)| Program {
        name: name.into(),
        launch: Launch::Plain { executable, arguments, folder: None },
        fingerprint,
        is_debugged,
        is_muted: false,
        shuffles_memory: false,
    }))
}

fn executable(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
    which::which(absolute).map_err(|_| {
        let error =
            Error::input("this is neither a source file nor an executable").about(path.display());
        let error =
            error.hint("name a .py, .cpp or .rs file, or a program that speaks the protocol, such as a script that runs java");
        if cfg!(unix) {
            error.hint(format!("if it is a program, run: chmod +x {}", path.display()))
        } else {
            error
        }
    })
}

impl Job<'_> {
    /// The cache's folder for this source with this SDK and tool. A new one gets the SDK's files
    /// and the source's `copy`, and then `compile` runs in it. Its warnings are shown at every use,
    /// since they often explain a lost match.
    fn entry(
        &self,
        sdk: Files,
        tool: &str,
        copy: (&str, &str),
        compile: impl FnOnce(&Path) -> Result<Result<String, Fault>>,
    ) -> Result<Result<PathBuf, Fault>> {
        let (mode, path) = ([u8::from(self.is_debugged)], self.path.as_os_str().as_encoded_bytes());
        let texts = sdk.iter().map(|(_, text)| *text).chain([tool, copy.1]).map(str::as_bytes);
        let entry = self.cache.entry(
            &Cache::key(&texts.chain([path, &mode]).collect::<Vec<_>>()),
            |folder| {
                write_files(folder, &[sdk, &[copy]].concat())?;
                Ok(compile(folder)?
                    .map(|warnings| _ = std::fs::write(folder.join(WARNINGS), warnings)))
            },
        )?;
        let said = match &entry {
            Ok(folder) => std::fs::read_to_string(folder.join(WARNINGS)).unwrap_or_default(),
            Err(fault) => fault.log.clone(),
        };
        if !said.is_empty() {
            info!("{}", said.trim_end());
        }
        Ok(entry)
    }
}

/// The folder in which the SDK has been compiled, by `compiler` with what `arguments` adds for that
/// folder. This takes several times as long as a strategy, so it is done once.
fn compiled_sdk(
    sdk: Files,
    compiler: impl Fn() -> Command,
    arguments: impl FnOnce(&mut Command, &Path),
) -> Result<PathBuf> {
    // rustup's `rustc` stays the same file when the compiler behind it changes.
    let version = compiler().arg("--version").output().map(|ran| ran.stdout).unwrap_or_default();
    let mut command = compiler();
    let (called, name) = (format!("{command:?}"), command.get_program().to_owned());
    let parts = sdk.iter().map(|(_, text)| text.as_bytes()).chain([called.as_bytes(), &version]);
    let entry = Cache::of_sdks()?.entry(&Cache::key(&parts.collect::<Vec<_>>()), |folder| {
        write_files(folder, sdk)?;
        arguments(&mut command, folder);
        Ok(tool::compile(command)?.map(drop))
    })?;
    entry.map_err(|fault| tool::cannot_compile_sdk(name.as_ref(), &fault))
}

fn write_files(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    files.iter().try_for_each(|(name, text)| {
        let file = folder.join(name);
        std::fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| std::fs::write(&file, text))
            .map_err(|error| unwritable(&file, &error))
    })
}
