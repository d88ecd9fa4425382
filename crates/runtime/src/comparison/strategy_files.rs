//! Finds the strategy that played a seat of a floor match.
//!
//! A replay only chooses among the built-in strategies and the files that the user has offered. It
//! is never taken to name a path.

use std::path::{Path, PathBuf};

use botfield_core::files::{read_lossy, unreadable};
use botfield_core::{Error, Playable, Result};

use crate::parameters::ParameterValues;
use crate::strategy::{Language, Package, Sources, StrategyIdentity, StrategySource, StrategySpec};

/// The size of the largest source that is looked into, in mebibytes.
const MAX_SOURCE_MIB: u64 = 16;

/// What is known of the strategy in one seat.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct SeatStrategy<'a> {
    pub name: &'a str,
    /// What it was, if the replay says so.
    pub identity: Option<&'a StrategyIdentity>,
    /// Its package, if it is a contest's submission.
    pub package: Option<&'a Path>,
}

/// The strategies' files that the user has offered.
#[derive(Debug, Default)]
pub struct StrategyFiles {
    /// Each file, with the name that it plays under.
    files: Vec<(String, PathBuf)>,
    /// The files that were only found in a folder.
    found: Vec<PathBuf>,
}

impl StrategyFiles {
    /// Lists the `named` files, and the strategies that lie directly in the named folders.
    pub fn list(named: &[PathBuf]) -> Result<Self> {
        let (mut files, mut in_folders) = (Vec::new(), Vec::new());
        for path in named {
            if !path.metadata().map_err(|error| unreadable(path, &error))?.is_dir() {
                // The dot keeps a file called `hunter` from being taken for the built-in.
                files.push((name_of(path)?, Path::new(".").join(path)));
                continue;
            }
            let entries = path.read_dir().map_err(|error| unreadable(path, &error))?;
            let mut found: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
            found.sort();
            // The folder may itself be a strategy.
            found.push(path.clone());
            found.retain(|file| looks_like_strategy(file));
            in_folders.extend_from_slice(&found);
            let strategies = found.into_iter();
            files.extend(strategies.filter_map(|file| Some((name_of(&file).ok()?, file))));
        }
        Ok(Self { files, found: in_folders })
    }

    /// Builds the strategy that played a seat. The error says why it can't play again.
    pub(super) fn find<G: Playable>(&self, seat: &SeatStrategy<'_>) -> Result<StrategySpec<G>> {
        if let Some(package) = seat.package {
            return StrategySpec::find_without_debugging(package);
        }
        let values = match seat.identity {
            Some(StrategyIdentity::File { parameters, .. }) => parameters.clone(),
            _ => ParameterValues::default(),
        };
        // The seat's name is the file's, and then the values that it played with.
        let name = seat.name.strip_suffix(&values.suffix()).unwrap_or(seat.name);
        let files: Vec<&Path> = self
            .files
            .iter()
            .filter(|(known, _)| known == name)
            .map(|(_, path)| path.as_path())
            .collect();
        let missing = || {
            Error::input(format!("the strategy `{name}` wasn't given"))
                .hint("name its file, or the folder that holds it, with --strategy")
        };
        let not_repeatable = |who: &str| {
            Error::input(format!("{who} played, who can't play again"))
                .hint("to compare results, play the floor match with a file or a built-in strategy")
        };
        match (seat.identity, name, &files[..]) {
            (Some(StrategyIdentity::Keyboard), ..) | (None, "keyboard", []) => {
                Err(not_repeatable("a person at the keyboard"))
            }
            (Some(StrategyIdentity::Remote), ..) | (None, "remote", []) => {
                Err(not_repeatable("a remote client"))
            }
            (Some(StrategyIdentity::BuiltIn), ..) => built_in(name).unwrap_or_else(|| {
                Err(Error::input(format!("this botfield has no built-in strategy `{name}`")))
            }),
            (None, _, []) => built_in(name).unwrap_or_else(|| Err(missing())),
            (Some(StrategyIdentity::File { .. }), _, []) => Err(missing()),
            (Some(StrategyIdentity::File { hash, .. }), ..) if !hash.is_empty() => {
                let played =
                    StrategyIdentity::File { hash: hash.clone(), parameters: Default::default() };
                let mut versions =
                    files.iter().filter_map(|file| Some((file, build::<G>(file).ok()?)));
                match versions.find(|(_, spec)| spec.identity() == played) {
                    Some((file, spec)) => spec.checked_with(file, &values),
                    None => build::<G>(files[0]).and(Err(changed(files[0]))),
                }
            }
            // Without a hash, nothing shows that a script in a folder is the one that played.
            (_, _, [file]) if self.found.iter().any(|found| found == file) => {
                Err(Error::input(format!("the replay doesn't show which file `{name}` was"))
                    .hint(format!("if it was {}, name that file with --strategy", file.display())))
            }
            (_, _, [file]) => build(file)?.checked_with(file, &values),
            _ => Err(Error::input(format!("several files are called `{name}`"))
                .hint("name only the one that played with --strategy")),
        }
    }
}

fn built_in<G: Playable>(name: &str) -> Option<Result<StrategySpec<G>>> {
    let is_built_in = name == "idle" || G::built_ins().iter().any(|(known, _)| *known == name);
    is_built_in.then(|| StrategySpec::find_without_debugging(name.as_ref()))
}

fn build<G: Playable>(file: &Path) -> Result<StrategySpec<G>> {
    let spec = StrategySpec::find_without_debugging(file)?;
    if matches!(spec.kind, StrategySource::Broken(_)) {
        return Err(Error::input(format!("{} doesn't compile", file.display()))
            .hint("`botfield check` shows why"));
    }
    Ok(spec)
}

fn changed(file: &Path) -> Error {
    Error::input(format!("{} has changed since the match", file.display()))
        .hint("name the version that played with --strategy, under the same file name")
}

fn is_package(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Package::EXTENSION))
}

/// Returns the name that a strategy's file plays under.
fn name_of(path: &Path) -> Result<String> {
    if is_package(path) {
        return Package::read(path).map(|package| package.name);
    }
    Ok(Sources::name_of(path))
}

/// Returns whether a file in a folder may be run as a strategy. A replay picks by name, and must
/// not be able to pick a script or a program that merely lies in the same folder.
fn looks_like_strategy(path: &Path) -> bool {
    let defines_move = |source: String| source.lines().any(|line| line.starts_with("def move("));
    if path.is_dir() {
        let is_strategy = |it: Sources| {
            it.language != Language::Python || it.files().any(|(_, text)| defines_move(text.into()))
        };
        return Sources::read(path).ok().flatten().is_some_and(is_strategy);
    }
    path.is_file()
        && match Language::of(path) {
            Some(Language::Python) => read_lossy(path, MAX_SOURCE_MIB).is_ok_and(defines_move),
            // These are linked with the SDK, which fails for any other program.
            Some(Language::Cpp | Language::Rust) => true,
            None => is_package(path),
        }
}
