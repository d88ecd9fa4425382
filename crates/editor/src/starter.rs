//! Fits a starter strategy to a game: it names the game, and lists what that game has.

use std::any::Any;

use botfield_core::{Error, Game, GameDefinition, Playable, Result};
use botfield_games::refereed::{self, Declaration, Refereed};
use botfield_runtime::strategy::{Language, NamedGame};

/// The line of a general starter's comment that the game's description replaces.
const PLACEHOLDER: &str = "What this game has is listed here.";
/// The width to which that description is wrapped, in characters.
const LINE_WIDTH: usize = 96;

/// The starter strategies of one game.
#[derive(Debug, Clone, Default)]
pub struct Starter {
    /// The game's name.
    pub name: &'static str,
    /// The game's [family](Playable::FAMILY).
    pub family: &'static str,
    /// Whether the game is an unchanged stock game, which has starters of its own.
    is_stock: bool,
    /// The lines that list what the game's referee declares.
    description: Vec<String>,
}

impl Starter {
    /// Prepares the starters of a game. Only a game with a referee needs to be given as `game`.
    pub fn new<G: Playable>(definition: &GameDefinition<G>, game: Option<&G>) -> Self {
        let name = definition.name;
        // A changed copy of a stock game may lack what the stock game's own starter relies on.
        let source = definition.referee.map(|referee| &referee.source);
        let is_stock = refereed::stock(name).is_some_and(|stock| Some(&stock.source) == source);
        let refereed = game.and_then(|game| (game as &dyn Any).downcast_ref::<Refereed>());
        let description = refereed.map(|game| describe(game.settings().declaration()));
        Self { name, family: G::FAMILY, is_stock, description: description.unwrap_or_default() }
    }

    /// Returns the starter in `language`, which names its game as `game`: a name or a path.
    pub fn source(&self, language: Language, game: &str) -> Result<String> {
        let Self { name, family, is_stock, description } = self;
        let template =
            language.starter(if *is_stock { name } else { family }).ok_or_else(|| {
                Error::input(format!("the game `{name}` has no starter"))
                    .hint("write a program that speaks the protocol's JSON")
            })?;
        let source = NamedGame::replace_in(language, template, game);
        let lines = source.lines().flat_map(|line| match line.strip_suffix(PLACEHOLDER) {
            Some(comment) => description.iter().map(|text| format!("{comment}{text}\n")).collect(),
            None => vec![format!("{line}\n")],
        });
        Ok(lines.collect())
    }
}

/// Lists a game's zones, published values, extra actions and own settings, in lines.
fn describe(Declaration { description, roster, .. }: &Declaration) -> Vec<String> {
    let is_number = |value: &serde_json::Value| value.is_number() || value.is_boolean();
    let settings = description.settings.iter().filter(|(_, value)| is_number(value));
    let settings: Vec<String> = settings.map(|(name, _)| name.clone()).collect();
    let mut lines = Vec::new();
    for (title, names) in [
        ("Zones:", &roster.zones),
        ("Published values:", &roster.values),
        ("Actions:", &description.actions),
        ("Settings:", &settings),
    ] {
        // In quotes, no name can end a comment or continue it on the next line.
        let firsts = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
        let mut words: Vec<String> =
            firsts.map(|(_, name)| serde_json::Value::from(name.as_str()).to_string()).collect();
        if words.is_empty() {
            words.push("none".into());
        }
        let mut line = title.to_owned();
        for word in words {
            if line.chars().count() + word.chars().count() >= LINE_WIDTH {
                lines.push(std::mem::replace(&mut line, " ".into()));
            }
            line = format!("{line} {word}");
        }
        lines.push(line);
    }
    if description.has_fog {
        lines.push("The referee may hide robots, balls, obstacles and zones from you.".into());
    }
    lines
}
