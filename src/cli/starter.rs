//! Fits a starter strategy to a game: it names the game, and lists what that game has.

use std::any::Any;
use std::path::{Component, Path, PathBuf};

use botfield_core::files::{folder_of, unreadable};
use botfield_core::{Error, Game, GameDefinition, Playable, RefereeFile, Result, SettingsSources};
use botfield_games::refereed::{self, Declaration, Refereed};
use botfield_runtime::strategy::{Language, NamedGame};

/// The line of a general starter's comment that the game's description replaces.
const PLACEHOLDER: &str = "What this game has is listed here.";
/// The width to which that description is wrapped, in characters.
const LINE_WIDTH: usize = 96;

/// A starter strategy for one game, in one language.
pub(crate) struct Starter {
    language: Language,
    template: &'static str,
    /// The game's name.
    name: &'static str,
    /// How many strategies a match needs.
    pub teams: usize,
    /// What the game's referee declares, if it has one.
    declaration: Option<Declaration>,
}

/// The part of `new` that depends on the game's types.
pub(crate) trait NewCommand {
    /// Returns the game's starter, and fails if it has none.
    fn starter(&self, language: Language) -> Result<Starter>;
}

impl<G: Playable> NewCommand for GameDefinition<G> {
    fn starter(&self, language: Language) -> Result<Starter> {
        let name = self.name;
        // A changed copy of a stock game may lack what the stock game's own starter relies on.
        let source = self.referee.map(|referee| &referee.source);
        let is_stock = refereed::stock(name).is_some_and(|stock| Some(&stock.source) == source);
        let template =
            language.starter(if is_stock { name } else { G::FAMILY }).ok_or_else(|| {
                Error::input(format!("the game `{name}` has no starter"))
                    .hint("write a program that speaks the protocol's JSON")
            })?;
        let mut starter =
            Starter { language, template, name, teams: self.teams, declaration: None };
        if let Some(game) = (self as &dyn Any).downcast_ref::<GameDefinition<Refereed>>() {
            // A referee may insist on any number of teams. If none suits it, the first error stands.
            let create =
                |teams| Ok::<_, Error>((teams, game.create(teams, SettingsSources::default())?));
            let (teams, created) =
                create(2).or_else(|error| create(3).or_else(|_| create(4)).map_err(|_| error))?;
            starter.teams = teams;
            starter.declaration = Some(created.settings().declaration().clone());
        }
        Ok(starter)
    }
}

impl Starter {
    /// Returns the source to save as `file`, whose folder must exist. `named` is the game as the
    /// user gave it: a name or a file.
    pub fn source(&self, named: &str, file: &Path) -> Result<String> {
        let game = if RefereeFile::is_path(named) {
            path_from(folder_of(file), named.as_ref())?
        } else {
            self.name.into()
        };
        let source = NamedGame::replace_in(self.language, self.template, &game);
        let description = self.declaration.iter().flat_map(describe).collect::<Vec<_>>();
        let lines = source.lines().flat_map(|line| match line.strip_suffix(PLACEHOLDER) {
            Some(comment) => description.iter().map(|text| format!("{comment}{text}\n")).collect(),
            None => vec![format!("{line}\n")],
        });
        Ok(lines.collect())
    }
}

/// Returns the path that leads from `folder` to `file`, with `/` between its parts.
fn path_from(folder: &Path, file: &Path) -> Result<String> {
    let real = |path: &Path| path.canonicalize().map_err(|error| unreadable(path, &error));
    let from = real(folder)?;
    let to = real(folder_of(file))?.join(file.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    // On Windows, no relative path leads to another drive.
    let up = from.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    let path = path.to_string_lossy();
    Ok(if shared > 0 { path.replace(std::path::MAIN_SEPARATOR, "/") } else { path.into() })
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
