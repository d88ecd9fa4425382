//! From what a user names to a strategy that can play.

mod build;
mod confine;
mod connection;
mod door;
mod external;
mod helpers;
mod keyboard;
mod log;
mod meter;
mod os;
mod package;
mod peer;
mod wire;

use std::path::Path;
use std::time::Duration;

use botfield_core::files::unreadable;
use botfield_core::{Briefing, BuiltIn, Error, Fault, Game, Playable, Result, Strategy, closest};
pub use build::{Language, PackageBuilder, Program};
pub use confine::{Sandbox, UNCONFINED};
pub use door::{RemoteClient, StrategyListener, new_token};
use external::External;
pub use helpers::{own_command, ray_bridge};
pub use keyboard::KeyState;
pub(crate) use log::ADVICE;
pub use log::printable;
pub use os::give_way;
pub use package::Package;
#[cfg(any(test, feature = "testing"))]
pub use wire::action_in;

/// A strategy, and the name that it plays under.
pub struct Entrant<G> {
    pub name: String,
    pub strategy: Box<dyn Strategy<G>>,
}

/// What a user named, made ready to play any number of matches.
pub struct StrategySpec<G> {
    pub name: String,
    pub kind: StrategySource<G>,
}

pub enum StrategySource<G> {
    BuiltIn(BuiltIn<G>),
    Program(Program),
    /// A source file that doesn't compile. It loses every match.
    Broken(Fault),
    Keyboard,
    Remote,
}

impl<G: Playable> StrategySpec<G> {
    /// Compiles a source file, unless that was done before. With
    /// `debug`, a program has no limits and shares the terminal.
    pub fn find(named: &Path, debug: bool) -> Result<Self> {
        let word = named.to_string_lossy().to_lowercase();
        let kind = match (word.as_str(), G::built_ins().iter().find(|(name, _)| *name == word)) {
            (_, Some(built_in)) => StrategySource::BuiltIn(*built_in),
            ("idle", _) => StrategySource::BuiltIn(("idle", || Box::new(Idle))),
            ("keyboard", _) => StrategySource::Keyboard,
            ("remote", _) => StrategySource::Remote,
            _ => {
                check_file::<G>(named, &word)?;
                if word.ends_with(".zip") {
                    let error =
                        Error::input("this is a checkpoint for training").about(named.display());
                    return Err(error.hint(format!(
                        "play the strategy that was saved with it: {}",
                        named.with_extension("py").display()
                    )));
                }
                if word.rsplit_once('.').is_some_and(|(_, end)| end == Package::EXTENSION) {
                    let (name, program) = Package::open(named)?;
                    return Ok(Self { name, kind: StrategySource::Program(program) });
                }
                let name = log::printable(&named.file_stem().unwrap_or_default().to_string_lossy());
                let kind = build::prepare(named, &name, debug)?
                    .map_or_else(StrategySource::Broken, StrategySource::Program);
                return Ok(Self { name, kind });
            }
        };
        Ok(Self { name: word, kind })
    }

    /// A fresh player for one match. A person or a remote client can't be made this way.
    pub fn entrant(&self, game: &'static str) -> Result<Entrant<G>> {
        let strategy: Box<dyn Strategy<G>> = match &self.kind {
            StrategySource::BuiltIn((_, create)) => create(),
            StrategySource::Program(program) => {
                Box::new(External::launching(game, program.clone()))
            }
            StrategySource::Broken(fault) => Box::new(Broken(fault.clone())),
            StrategySource::Keyboard | StrategySource::Remote => {
                let error =
                    Error::input(format!("`{}` can play only in `sim` and `arena`", self.name));
                return Err(error.hint("name a file or a built-in strategy"));
            }
        };
        Ok(Entrant { name: self.name.clone(), strategy })
    }

    /// The same strategy, with its objects at other addresses.
    pub fn with_shuffled_memory(&self) -> Option<Self> {
        let StrategySource::Program(program) = &self.kind else { return None };
        let mut program = program.clone();
        program.shuffles_memory = true;
        Some(Self { name: self.name.clone(), kind: StrategySource::Program(program) })
    }

    /// Changes whenever the strategy does.
    pub fn fingerprint(&self) -> &str {
        match &self.kind {
            StrategySource::Program(program) => &program.fingerprint,
            StrategySource::Broken(fault) => &fault.log,
            StrategySource::BuiltIn(_) | StrategySource::Keyboard | StrategySource::Remote => {
                &self.name
            }
        }
    }
}

impl<G: Game> Entrant<G> {
    /// A strategy that plays under this name.
    pub fn new(name: impl Into<String>, strategy: impl Strategy<G> + 'static) -> Self {
        Self { name: name.into(), strategy: Box::new(strategy) }
    }

    /// A strategy that does nothing.
    pub fn idle() -> Self {
        Self::new("idle", Idle)
    }
}

impl<G: Playable> Entrant<G> {
    pub fn remote(game: &'static str, guest: RemoteClient) -> Self {
        Self {
            name: guest.name.clone().unwrap_or_else(|| "remote".into()),
            strategy: Box::new(External::joined(game, guest)),
        }
    }

    pub fn keyboard(keys: KeyState) -> Self {
        Self { name: "keyboard".into(), strategy: Box::new(keyboard::Keyboard::new(keys)) }
    }
}

/// Does nothing. Every game has it, so that any strategy has a rival.
struct Idle;

impl<G: Game> Strategy<G> for Idle {
    fn start(&mut self, _: &Briefing<'_, G>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, _: &G::View, action: &mut G::Action, _: Duration) -> Result<bool, Fault> {
        *action = G::Action::default();
        Ok(true)
    }
}

struct Broken(Fault);

impl<G: Game> Strategy<G> for Broken {
    fn start(&mut self, _: &Briefing<'_, G>) -> Result<(), Fault> {
        Err(self.0.clone())
    }

    fn decide(&mut self, _: &G::View, _: &mut G::Action, _: Duration) -> Result<bool, Fault> {
        Err(self.0.clone())
    }
}

fn check_file<G: Game>(named: &Path, word: &str) -> Result<()> {
    match named.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            Err(unreadable(named, &std::io::ErrorKind::IsADirectory.into()))
        }
        Ok(_) => Ok(()),
        Err(error) if named.extension().is_some() || named.components().count() > 1 => {
            Err(unreadable(named, &error))
        }
        Err(_) => {
            let names: Vec<&str> = G::built_ins()
                .iter()
                .map(|(name, _)| *name)
                .chain(["keyboard", "remote"])
                .collect();
            let files = Language::ALL.map(|language| format!("{word}.{}", language.extension()));
            let guess = files
                .iter()
                .map(String::as_str)
                .find(|file| Path::new(file).is_file())
                .or(closest(word, &names));
            let error = Error::input(format!("there is no strategy called `{word}`"));
            let error = guess
                .iter()
                .fold(error, |error, guess| error.hint(format!("did you mean `{guess}`?")));
            Err(error.hint(format!(
                "name a .py, .cpp or .rs file, an executable, or one of this game's (see --game): {}",
                names.join(", ")
            )))
        }
    }
}
