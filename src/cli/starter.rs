//! Prepares a game's starter strategy for a file on this computer.

use std::path::{Component, Path, PathBuf};

use botfield_core::files::{folder_of, make_folder, unreadable, write_atomically};
use botfield_core::{Error, GameDefinition, Playable, RefereeFile, Result, SettingsSources};
use botfield_editor::Starter;
use botfield_runtime::strategy::Language;

/// A game's starters, and what is needed to play one.
pub(crate) struct LocalStarter {
    starter: Starter,
    /// How many strategies a match needs.
    pub teams: usize,
}

/// The part of `new` that depends on the game's types.
pub(crate) trait NewCommand {
    /// Returns the game's starters.
    fn starter(&self) -> Result<LocalStarter>;
}

impl<G: Playable> NewCommand for GameDefinition<G> {
    fn starter(&self) -> Result<LocalStarter> {
        if self.referee.is_none() {
            return Ok(LocalStarter { starter: Starter::new(self, None), teams: self.teams });
        }
        // A referee may insist on any number of teams. If none suits it, the first error stands.
        let create =
            |teams| Ok::<_, Error>((teams, self.create(teams, SettingsSources::default())?));
        let (teams, game) =
            create(2).or_else(|error| create(3).or_else(|_| create(4)).map_err(|_| error))?;
        Ok(LocalStarter { starter: Starter::new(self, Some(&game)), teams })
    }
}

impl LocalStarter {
    /// Writes the starter as `file`. `named` is the game as the user gave it: a name or a file.
    pub fn write(&self, language: Language, named: &str, file: &Path) -> Result<()> {
        make_folder(folder_of(file))?;
        let game = if RefereeFile::is_path(named) {
            path_from(folder_of(file), named.as_ref())?
        } else {
            self.starter.name.into()
        };
        write_atomically(file, self.starter.source(language, &game)?.as_bytes())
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
