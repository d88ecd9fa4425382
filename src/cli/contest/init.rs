//! `botfield contest init`: creates a contest's folder, and a printable card with each team's
//! token.
//!
//! The ladder is the contest's running ranking. A profile holds the delays and noise to simulate.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use botfield_contest::{
    Client, DOWNLOADS, Rules, Settings, Store, Time, cards, read_teams, validate_team_names,
};
use botfield_control::Profile;
use botfield_core::files::{back_up, make_folder, unwritable};
use botfield_core::{ArenaSupport, Error, GameDefinition, Playable, Result};
use botfield_games::{GameVisitor, StoredGame, with_game_or_file};
use serde_json::json;
use tracing::{info, warn};

use super::message::ResultMessage;
use super::time;
use crate::cli::game_lookup::DEFAULT_GAME;
use crate::cli::joined_contest::option_text;
use crate::cli::output::Output;
use crate::cli::secret_file::write_secret;
use crate::cli::value_parsers::parse_seconds;

/// A `--teams` value with one of these endings is taken for a file, even if there is no such file.
const TEAM_FILE_ENDINGS: [&str; 7] = [".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers"];
/// The most characters of the folder's name that are used as the contest's default name.
const MAX_DEFAULT_NAME_LENGTH: usize = 40;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A new folder, which will hold the whole contest
    folder: PathBuf,
    /// Names with commas between them, or a file: one name a line, or a .csv, .xlsx or .ods with a `team` or `group` column
    #[arg(long, value_name = "A,B|FILE", allow_hyphen_values = true)]
    teams: String,
    /// The header of the column that holds the teams, or its number in a file with no header
    #[arg(long, value_name = "HEADER|N")]
    column: Option<String>,
    /// The sheet that holds them, in a workbook with several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The contest's name on the pages and the cards [default: the folder's name]
    #[arg(long)]
    name: Option<String>,
    /// This computer's address on the teams' network
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8400")]
    listen: SocketAddr,
    /// The address to print on the cards, if it differs from --listen
    #[arg(long)]
    url: Option<String>,
    /// The game to play: its name, or its .py file, of which the contest keeps a copy
    #[arg(long, value_name = "NAME|FILE.py", default_value = DEFAULT_GAME)]
    game: String,
    /// A YAML file with the game's settings that differ from the defaults
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A map, for a game that has one
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The simulator's profile: that of the arena, if the finals are on one [default: the game's]
    #[arg(long, value_name = "FILE|ideal")]
    profile: Option<PathBuf>,
    /// When teams can begin to submit: 9:00, "2027-03-20 9:00" or +30m [default: at once]
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    opens: Option<Time>,
    /// When they must stop [default: when the finals begin]
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    closes: Option<Time>,
    /// When the standings stop showing new submissions [default: never]
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    freezes: Option<Time>,
    /// Let teams download their rivals' compiled strategies
    #[arg(long)]
    share_rivals: bool,
    /// How many matches each pair plays on the ladder: each seed twice, with seats swapped
    #[arg(long, value_name = "N", default_value_t = 4)]
    matches: u32,
    /// The seconds of CPU that a compiler gets
    #[arg(long, value_name = "S", default_value = "30", value_parser = parse_seconds)]
    compile_time: f64,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let folder = std::path::absolute(&arguments.folder)
        .map_err(|error| unwritable(&arguments.folder, &error))?;
    let folder_name = folder.file_name().unwrap_or("contest".as_ref()).to_string_lossy();
    let names = validate_team_names(&arguments.team_names()?)?;
    let settings = arguments.settings(&folder_name)?;
    // The cards go beside the folder, so that neither it nor a backup of it reveals a token.
    let cards_file = folder.with_file_name(format!("{folder_name}-cards.html"));
    let (organiser_token, teams) = Store::create(&arguments.folder, &settings, &names)?;
    // The contest now exists, so its tokens must be printed even if a later step fails.
    make_folder(&folder.join(DOWNLOADS)).unwrap_or_else(|error| warn!("{error}"));
    // A new contest numbers its teams from 1.
    let page = cards(&settings, (1..).zip(&teams));
    let cards_file = back_up(&cards_file)
        .map(|backup| backup.iter().for_each(|backup| info!("{backup}")))
        .and_then(|()| write_secret(&cards_file, page.as_bytes()))
        .map(|()| &cards_file)
        .inspect_err(|error| warn!("there are no cards: {error}"))
        .ok();
    if settings.listen.ip().is_loopback() {
        warn!(
            "only this computer can reach that address. For a classroom, give --listen this computer's address on its network.",
        );
    }
    if settings.closes.is_some_and(|closes| closes < jiff::Timestamp::now().as_millisecond()) {
        warn!("its closing time has passed. The organiser's page can change it.");
    }
    let mut text: String = teams.iter().map(|(name, token)| format!("{token}  {name}\n")).collect();
    for (label, time) in
        [("Opens", settings.opens), ("Freezes", settings.freezes), ("Closes", settings.closes)]
    {
        text.extend(time.map(|time| format!("{label}: {}\n", time::format_local(time))));
    }
    text.extend(cards_file.map(|file| format!("Cards to print: {}\n", file.display())));
    text += &format!(
        "Your own page, whose token is shown only now: {}organiser#{organiser_token}\nNext: botfield contest serve {}",
        settings.url,
        arguments.folder.display()
    );
    let teams: Vec<_> =
        teams.iter().map(|(name, token)| json!({ "name": name, "token": token })).collect();
    ResultMessage::new(
        json!({ "organiser_token": organiser_token, "teams": teams, "url": settings.url, "cards": cards_file.map(|file| file.to_string_lossy()) }),
        text).print(output)
}

impl Arguments {
    /// Reads the names from the file that `--teams` names, or else splits its value at commas.
    fn team_names(&self) -> Result<Vec<String>> {
        let path = Path::new(&self.teams);
        let lowercase = self.teams.to_lowercase();
        if path.is_file() || TEAM_FILE_ENDINGS.iter().any(|ending| lowercase.ends_with(ending)) {
            return read_teams(path, self.column.as_deref(), self.sheet.as_deref());
        }
        let names = self.teams.split(',').filter(|name| !name.trim().is_empty());
        Ok(names.map(String::from).collect())
    }

    /// Builds the new contest's settings from the flags, and validates them.
    fn settings(&self, folder_name: &str) -> Result<Settings> {
        let Self { listen, opens, closes, freezes, share_rivals, matches, compile_time, .. } =
            *self;
        if self.url.is_none() && (listen.ip().is_unspecified() || listen.port() == 0) {
            let error = Error::input(format!("the cards can't send teams to {listen}"));
            return Err(error.hint(
                "give --listen this computer's address on their network and a port, or add --url",
            ));
        }
        let settings = Settings {
            name: self
                .name
                .clone()
                .unwrap_or_else(|| folder_name.chars().take(MAX_DEFAULT_NAME_LENGTH).collect()),
            url: Client::new(self.url.as_ref().unwrap_or(&listen.to_string()), None)?.url,
            rules: with_game_or_file(&self.game, self)?,
            // This secret is mixed into the matches' seeds, so that teams can't predict them.
            salt: getrandom::u64().map_err(|error| Error::failure(error.to_string()))?,
            // This is the version of the rules, which each later change raises.
            edition: 1,
            listen,
            opens,
            closes,
            freezes,
            share_rivals,
            matches,
            compile_time,
        };
        settings.check()?;
        // The referee is the organiser's own file, or a stock game's.
        let is_confined = false;
        settings.rules.check(is_confined).map(|()| settings)
    }
}

/// Builds the contest's rules for the chosen game.
impl GameVisitor for &Arguments {
    type Output = Rules;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Rules> {
        if let ArenaSupport::AsVariant(variant) = definition.arena_support {
            info!(
                "If the finals are on robots, make the contest with --game {variant}: an arena plays that."
            );
        }
        let profile = self.profile.as_deref().unwrap_or(definition.profile.as_ref());
        // Loading the profile rejects any that `sim` would reject, such as an empty file.
        Profile::built_in_or_load(profile)?;
        Rules::new(
            StoredGame::of(&definition)?,
            definition.standalone_config(self.config.as_deref(), self.map.as_deref())?,
            option_text(profile)?,
        )
    }
}
