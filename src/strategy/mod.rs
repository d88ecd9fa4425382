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

pub(crate) use build::{Language, Program, Workshop};
pub(crate) use confine::{Sandbox, UNCONFINED};
pub(crate) use door::{Door, Guest, new_token};
use external::External;
pub(crate) use helpers::{own_command, ray_bridge};
pub(crate) use keyboard::KeyState;
pub(crate) use log::{ADVICE, printable};
pub(crate) use os::give_way;
pub(crate) use package::Package;
#[cfg(test)]
pub(crate) use wire::action_in;

use crate::files::unreadable;
use crate::world::{Briefing, BuiltIn, Error, Fault, Game, Playable, Result, Strategy, closest};

/// A strategy, and the name that it plays under.
pub(crate) struct Entrant<G> {
    pub name: String,
    pub strategy: Box<dyn Strategy<G>>,
}

/// What a user named, made ready to play any number of matches.
pub(crate) struct Recipe<G> {
    pub name: String,
    pub kind: Kind<G>,
}

pub(crate) enum Kind<G> {
    BuiltIn(BuiltIn<G>),
    Program(Program),
    /// A source file that doesn't compile. It loses every match.
    Broken(Fault),
    Keyboard,
    Remote,
}

impl<G: Playable> Recipe<G> {
    /// Compiles a source file, unless that was done before, and says so through `tell`. With
    /// `debug`, a program has no limits and shares the terminal.
    pub fn find(named: &Path, debug: bool, tell: &dyn Fn(&str)) -> Result<Self> {
        let word = named.to_string_lossy().to_lowercase();
        let kind = match (word.as_str(), G::built_ins().iter().find(|(name, _)| *name == word)) {
            (_, Some(built_in)) => Kind::BuiltIn(*built_in),
            ("keyboard", _) => Kind::Keyboard,
            ("remote", _) => Kind::Remote,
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
                    return Ok(Self { name, kind: Kind::Program(program) });
                }
                let name = log::printable(&named.file_stem().unwrap_or_default().to_string_lossy());
                let kind = build::prepare(named, &name, debug, tell)?
                    .map_or_else(Kind::Broken, Kind::Program);
                return Ok(Self { name, kind });
            }
        };
        Ok(Self { name: word, kind })
    }

    /// A fresh player for one match. A person or a remote client can't be made this way.
    pub fn entrant(&self, game: &'static str) -> Result<Entrant<G>> {
        let strategy: Box<dyn Strategy<G>> = match &self.kind {
            Kind::BuiltIn((_, create)) => create(),
            Kind::Program(program) => Box::new(External::launching(game, program.clone())),
            Kind::Broken(fault) => Box::new(Broken(fault.clone())),
            Kind::Keyboard | Kind::Remote => {
                let error =
                    Error::input(format!("`{}` can play only in `sim` and `arena`", self.name));
                return Err(error.hint("name a file or a built-in strategy"));
            }
        };
        Ok(Entrant { name: self.name.clone(), strategy })
    }

    /// The same strategy, with its objects at other addresses.
    pub fn with_shuffled_memory(&self) -> Option<Self> {
        let Kind::Program(program) = &self.kind else { return None };
        let mut program = program.clone();
        program.shuffles_memory = true;
        Some(Self { name: self.name.clone(), kind: Kind::Program(program) })
    }

    /// Changes whenever the strategy does.
    pub fn fingerprint(&self) -> &str {
        match &self.kind {
            Kind::Program(program) => &program.fingerprint,
            Kind::Broken(fault) => &fault.log,
            Kind::BuiltIn(_) | Kind::Keyboard | Kind::Remote => &self.name,
        }
    }
}

impl<G: Playable> Entrant<G> {
    pub fn remote(game: &'static str, guest: Guest) -> Self {
        Self {
            name: guest.name.clone().unwrap_or_else(|| "remote".into()),
            strategy: Box::new(External::joined(game, guest)),
        }
    }

    pub fn keyboard(keys: KeyState) -> Self {
        Self { name: "keyboard".into(), strategy: Box::new(keyboard::Keyboard::new(keys)) }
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
