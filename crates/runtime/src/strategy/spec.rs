//! Resolves the name or file that a user gave into a strategy that can play.

use std::path::Path;
use std::time::Duration;

use botfield_core::files::unreadable;
use botfield_core::{
    Briefing, BuiltIn, Error, Fault, Game, Playable, Result, Strategy, closest_choice,
};
use serde::{Deserialize, Serialize};

use super::build::{self, Language, Program};
use super::entrant::{Entrant, IdleStrategy};
use super::package::Package;
use super::protocol_strategy::ProtocolStrategy;
use super::sources::Sources;
use super::wire::has_binary_messages;
use crate::parameters::ParameterValues;

/// A strategy that a user named, built and ready to make an [`Entrant`] for any number of matches.
/// An entrant is one running instance of the strategy, for one match.
pub struct StrategySpec<G> {
    /// The name shown in reports and replays.
    pub name: String,
    /// Where the strategy's actions come from.
    pub kind: StrategySource<G>,
}

/// Where a strategy's actions come from.
pub enum StrategySource<G> {
    /// A strategy that is compiled into the game.
    BuiltIn(BuiltIn<G>),
    /// A program that runs as a separate process.
    Program(Program),
    /// A source file that doesn't compile. It forfeits every match with this fault.
    Broken(Fault),
    /// A person at the match's web page.
    Keyboard,
    /// A client that connects over the network.
    Remote,
}

/// What a replay says of a seat's strategy, by which it can be recognised later. It holds no path
/// and no code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum StrategyIdentity {
    /// The built-in strategy that has the seat's name.
    BuiltIn,
    /// A source file, a package or an executable.
    File {
        /// A hash of the source or the executable. It is empty if that couldn't be read or built.
        hash: String,
        /// The values that took the place of the source's defaults.
        #[serde(default, skip_serializing_if = "ParameterValues::is_empty")]
        parameters: ParameterValues,
    },
    /// A person at the keyboard.
    Keyboard,
    /// A client on the network.
    Remote,
}

impl<G: Playable> StrategySpec<G> {
    /// Resolves a name or a path that no values follow, as [`find`](Self::find) describes.
    pub(crate) fn find_with_defaults(named: &Path, debug: bool) -> Result<Self> {
        let lowercase_name = named.to_string_lossy().to_lowercase();
        let kind = match (
            lowercase_name.as_str(),
            G::built_ins().iter().find(|(name, _)| *name == lowercase_name),
        ) {
            (_, Some(built_in)) => StrategySource::BuiltIn(*built_in),
            ("idle", _) => StrategySource::BuiltIn(("idle", || Box::new(IdleStrategy))),
            ("keyboard", _) => StrategySource::Keyboard,
            ("remote", _) => StrategySource::Remote,
            _ => {
                check_file::<G>(named, &lowercase_name)?;
                // Reinforcement learning saves a `.zip` checkpoint beside a playable `.py`.
                if lowercase_name.ends_with(".zip") && named.is_file() {
                    let error = Error::input("this is a checkpoint for training")
                        .with_subject(named.display());
                    return Err(error.hint(format!(
                        "play the strategy that was saved with it: {}\nif it is a strategy's folder, unzip it and name the folder",
                        named.with_extension("py").display()
                    )));
                }
                // A package, or `.bot` file, is a strategy that a contest's server has built.
                if lowercase_name.rsplit_once('.').is_some_and(|(_, end)| end == Package::EXTENSION)
                {
                    let program = Program::from_package_file(named)?;
                    let name = program.name.clone();
                    return Ok(Self { name, kind: StrategySource::Program(program) });
                }
                // The SDKs speak only binary messages.
                if !has_binary_messages::<G>() && (named.is_dir() || Language::of(named).is_some())
                {
                    let cause = format!("the game `{}` has no SDK to play this with", G::FAMILY);
                    return Err(Error::input(cause).with_subject(named.display()).hint(
                        "name a built-in strategy, or an executable that speaks the JSON protocol \
                         and doesn't end in .py, .cpp or .rs",
                    ));
                }
                let name = Sources::name_of(named);
                let kind = build::prepare(named, &name, debug)?
                    .map_or_else(StrategySource::Broken, StrategySource::Program);
                return Ok(Self { name, kind });
            }
        };
        Ok(Self { name: lowercase_name, kind })
    }

    /// Resolves a name or a path as [`find`](Self::find) does, for a run with the usual limits.
    pub(crate) fn find_without_debugging(named: &Path) -> Result<Self> {
        let debug = false;
        Self::find(named, debug)
    }

    /// Makes a fresh entrant for one match of the game called `game`. Fails for a keyboard player
    /// or a remote client, which need [`Entrant::keyboard`] or [`Entrant::remote`].
    pub fn entrant(&self, game: &'static str) -> Result<Entrant<G>> {
        let strategy: Box<dyn Strategy<G>> = match &self.kind {
            StrategySource::BuiltIn((_, create)) => create(),
            StrategySource::Program(program) => {
                Box::new(ProtocolStrategy::for_program(game, program.clone()))
            }
            StrategySource::Broken(fault) => Box::new(FailingStrategy(fault.clone())),
            StrategySource::Keyboard | StrategySource::Remote => {
                let error =
                    Error::input(format!("`{}` can play only in `sim` and `arena`", self.name));
                return Err(error.hint("name a file or a built-in strategy"));
            }
        };
        Ok(Entrant { name: self.name.clone(), strategy })
    }

    /// Returns a copy in which Python's objects get different memory addresses. That changes the
    /// order of a set of them, and so reveals a strategy that depends on it. Returns `None` unless
    /// the strategy is a program.
    pub(crate) fn with_shuffled_memory(&self) -> Option<Self> {
        let StrategySource::Program(program) = &self.kind else { return None };
        let mut program = program.clone();
        program.shuffles_memory = true;
        Some(Self { name: self.name.clone(), kind: StrategySource::Program(program) })
    }

    /// Returns the warnings of the strategy's build, or the errors if it doesn't compile.
    pub fn build_log(&self) -> &str {
        match &self.kind {
            StrategySource::Program(program) => &program.warnings,
            StrategySource::Broken(fault) => &fault.log,
            _ => "",
        }
    }

    /// Returns what messages call each of a program's source files, the main one first.
    pub(crate) fn file_names(&self) -> &[String] {
        if let StrategySource::Program(program) = &self.kind { &program.lines.files } else { &[] }
    }

    /// Returns what a replay records of the strategy.
    pub fn identity(&self) -> StrategyIdentity {
        match &self.kind {
            StrategySource::BuiltIn(_) => StrategyIdentity::BuiltIn,
            StrategySource::Program(program) => StrategyIdentity::File {
                hash: program.content_hash.clone(),
                parameters: program.parameters.clone(),
            },
            StrategySource::Broken(_) => StrategyIdentity::File {
                hash: String::new(),
                parameters: ParameterValues::default(),
            },
            StrategySource::Keyboard => StrategyIdentity::Keyboard,
            StrategySource::Remote => StrategyIdentity::Remote,
        }
    }

    /// Returns a text that changes whenever the strategy does.
    pub(crate) fn fingerprint(&self) -> &str {
        match &self.kind {
            StrategySource::Program(program) => &program.fingerprint,
            StrategySource::Broken(fault) => &fault.log,
            StrategySource::BuiltIn(_) | StrategySource::Keyboard | StrategySource::Remote => {
                &self.name
            }
        }
    }
}

/// Stands in for a strategy that couldn't be built, and fails as soon as it is started.
struct FailingStrategy(Fault);

impl<G: Game> Strategy<G> for FailingStrategy {
    fn start(&mut self, _: &Briefing<'_, G>) -> Result<(), Fault> {
        Err(self.0.clone())
    }

    fn decide(&mut self, _: &G::View, _: &mut G::Action, _: Duration) -> Result<bool, Fault> {
        Err(self.0.clone())
    }
}

/// Fails unless `named` exists. A bare word gets suggestions of what the user may have meant.
fn check_file<G: Playable>(named: &Path, lowercase_name: &str) -> Result<()> {
    match named.metadata() {
        Ok(_) => Ok(()),
        Err(error) if named.extension().is_some() || named.components().count() > 1 => {
            Err(unreadable(named, &error))
        }
        Err(_) => {
            let mut names: Vec<&str> = G::built_ins().iter().map(|(name, _)| *name).collect();
            if !names.contains(&"idle") {
                names.push("idle");
            }
            names.extend(["keyboard", "remote"]);
            let files =
                Language::ALL.map(|language| format!("{lowercase_name}.{}", language.extension()));
            let guess = files
                .iter()
                .map(String::as_str)
                .find(|file| Path::new(file).is_file())
                .or(closest_choice(lowercase_name, &names));
            let error = Error::input(format!("there is no strategy called `{lowercase_name}`"));
            let error = guess
                .iter()
                .fold(error, |error, guess| error.hint(format!("did you mean `{guess}`?")));
            let sources = if has_binary_messages::<G>() { "a .py, .cpp or .rs file, " } else { "" };
            Err(error.hint(format!(
                "name {sources}an executable, or one of this game's (see --game): {}",
                names.join(", ")
            )))
        }
    }
}
