//! Turns a referee's file into a game's definition, and holds the stock games.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use botfield_core::files::Document;
use botfield_core::{Error, GameDefinition, RefereeFile, Result};
use botfield_runtime::strategy::RefereeProcess;

use super::declaration::Description;
use super::{Refereed, Settings};

/// The settings that every such game has.
pub(super) const STANDARD_SETTINGS: &str =
    include_str!("../../../../resources/games/refereed.yaml");
/// The name and the source of each game that comes with botfield.
const STOCK: [(&str, &str); 2] = [
    ("football", include_str!("../../../../resources/games/football.py")),
    ("sumo", include_str!("../../../../resources/games/sumo.py")),
];

/// Returns the names of the stock games.
pub fn stock_names() -> impl Iterator<Item = &'static str> {
    STOCK.into_iter().map(|(name, _)| name)
}

/// Returns the referee of the stock game called `name`, in any letter case.
pub fn stock(name: &str) -> Option<RefereeFile> {
    let (name, source) = STOCK.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(RefereeFile::new(format!("{name}.py"), source))
}

/// Runs a referee's file to learn its game's name and settings. Each file is asked only once.
pub fn definition(referee: RefereeFile) -> Result<GameDefinition<Refereed>> {
    type Known = BTreeMap<&'static RefereeFile, Description>;
    static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (referee, description) = match known.get_key_value(&referee) {
        Some((referee, description)) => (*referee, description.clone()),
        None => {
            let (_, description): (_, Description) = RefereeProcess::start(&referee)?;
            description.check().map_err(|error| Error::from(error).with_subject(&referee.name))?;
            // These settings are code, and have no lines of YAML for a later error to name.
            let values = serde_yaml::to_value(&description.settings).unwrap_or_default();
            Document::from_values(&format!("{}: SETTINGS", referee.name), values)?
                .with_defaults(Document::parse("", STANDARD_SETTINGS)?)
                .decode::<Settings>()?;
            let referee = &*Box::leak(Box::new(referee));
            known.insert(referee, description.clone());
            (referee, description)
        }
    };
    let changes = serde_yaml::to_string(&description.settings)
        .map_err(|error| Error::failure(error.to_string()))?;
    Ok(GameDefinition {
        is_projected: description.needs_projector,
        teams: description
            .settings
            .get("teams")
            .and_then(|teams| teams.as_u64())
            .map_or(2, |teams| teams as usize),
        changes: intern(&changes),
        referee: Some(referee),
        ..recorded(&description.name)
    })
}

/// Defines the game called `name` without its referee, which is enough to show a replay.
pub fn recorded(name: &str) -> GameDefinition<Refereed> {
    GameDefinition::new(intern(name), STANDARD_SETTINGS)
}

/// Returns a copy of `text` that lasts as long as the program. Equal texts share one copy.
pub(crate) fn intern(text: &str) -> &'static str {
    static TEXTS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    let interned = texts.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
    texts.insert(interned);
    interned
}
