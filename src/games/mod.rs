//! The games, and the one place where a game's name becomes its type.

pub(crate) mod duel;

use std::marker::PhantomData;
use std::path::Path;

use crate::files::Document;
use crate::world::{Error, Game, Physical, Playable, Result};

/// Work that can be done with any game.
pub(crate) trait ForAnyGame {
    type Output;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output>;
}

/// Does `work` with the game called `name`.
pub(crate) fn with_game<W: ForAnyGame>(name: &str, work: W) -> Result<W::Output> {
    match name.to_lowercase().as_str() {
        "duel" => work.run(duel::LISTING),
        "duel-projected" => work.run(duel::PROJECTED),
        _ => Err(Error::input(format!("there is no game called `{name}`"))
            .hint("the games are: duel, duel-projected")),
    }
}

/// A game as the product offers it: a name, and default settings in YAML.
pub(crate) struct Listing<G> {
    pub name: &'static str,
    /// Whether it needs a projector to be followed on a floor.
    pub is_projected: bool,
    defaults: &'static str,
    /// What this variant of a game changes in them.
    changes: &'static str,
    game: PhantomData<G>,
}

/// Everything that goes into a game's settings. Each is laid over the one before.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Choices<'a> {
    pub config: Option<&'a Path>,
    /// YAML of the product's own.
    pub forced: &'a str,
    /// The profile's values, then the site's.
    pub measured: &'a [Physical],
    pub duration: Option<f64>,
}

impl<G: Game> Listing<G> {
    const fn new(name: &'static str, defaults: &'static str) -> Self {
        Self { name, defaults, is_projected: false, changes: "", game: PhantomData }
    }

    const fn projected(&self, name: &'static str, changes: &'static str) -> Self {
        Self { name, is_projected: true, changes, defaults: self.defaults, game: PhantomData }
    }

    pub fn create(&self, seats: usize, choices: Choices<'_>) -> Result<G> {
        self.create_from(choices.config.map(Document::read).transpose()?, seats, choices)
    }

    pub fn create_from(
        &self,
        config: Option<Document>,
        seats: usize,
        choices: Choices<'_>,
    ) -> Result<G> {
        let defaults = Document::parse(self.name, self.changes)?
            .over(Document::parse(self.name, self.defaults)?);
        let config = config.map(|config| config.over(defaults.clone()));
        let chosen = config.as_ref().unwrap_or(&defaults);
        let mut settings = chosen.decode()?;
        if !choices.forced.is_empty() {
            settings = Document::parse(self.name, choices.forced)?.over(chosen.clone()).decode()?;
        }
        for physical in choices.measured {
            G::adapt(&mut settings, physical);
        }
        if let Some(seconds) = choices.duration {
            G::set_duration(&mut settings, seconds);
        }
        G::new(settings, seats).map_err(|invalid| match &config {
            Some(config) if !invalid.key.is_empty() => config.blame(invalid),
            _ => invalid.into(),
        })
    }

    /// The game with these settings over its defaults.
    pub fn with_settings(&self, seats: usize, yaml: &str) -> Result<G> {
        self.create_from(Some(Document::parse("settings.yaml", yaml)?), seats, Choices::default())
    }
}
