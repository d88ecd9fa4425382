//! Works out the teams' scores and the clock, in the form that the live and replay pages show.

use botfield_core::{Colour, Game, Seat, TeamNames, clock_text};
use serde::Serialize;

/// One team's line on the scoreboard.
#[derive(Debug, Clone, Serialize)]
struct TeamScore {
    name: String,
    colour: Colour,
    score: i64,
    /// The score as a fraction of the highest that any team has had, for the length of its bar.
    #[serde(rename = "share")]
    bar_fraction: f64,
}

/// What the scoreboard shows at one tick.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct ScoreboardState {
    teams: Vec<TeamScore>,
    /// The time that is left, as text.
    clock: String,
}

/// Keeps the highest score so far, which the game itself doesn't know.
#[derive(Default)]
pub(crate) struct Scoreboard {
    highest_score: i64,
}

impl Scoreboard {
    /// Returns the scoreboard for the game's state after `seconds` of play. A game with no end, as
    /// the lab is, has no scores, and its clock counts up.
    pub fn standing(
        &mut self,
        game: &impl Game,
        names: &TeamNames,
        seconds: f64,
    ) -> ScoreboardState {
        if game.seconds_left().is_infinite() {
            return ScoreboardState { teams: Vec::new(), clock: clock_text(seconds.floor()) };
        }
        let scores = (0..names.all().len()).map(|team| game.score(team));
        self.highest_score = scores.fold(self.highest_score, i64::max);
        let teams = names.all().iter().enumerate().map(|(team, name)| TeamScore {
            name: name.clone(),
            colour: names.shown_colour(game.colour(team)),
            score: game.score(team),
            bar_fraction: game.score(team) as f64 / self.highest_score.max(1) as f64,
        });
        ScoreboardState { teams: teams.collect(), clock: clock_text(game.seconds_left()) }
    }
}

/// Returns each seat's name for people. A seat that is a whole team has that team's name.
pub(crate) fn seat_titles(game: &impl Game, seat_names: &[String]) -> Vec<String> {
    let teams = TeamNames::new(game.seats(), seat_names);
    let titles = game.seats().iter().zip(seat_names).enumerate().map(|(index, (seat, name))| {
        let is_mate = |other: &&Seat| other.team == seat.team;
        let team = &teams.all()[seat.team];
        match game.seats().iter().filter(is_mate).count() {
            1 => team.clone(),
            _ => {
                format!("{team} #{}: {name}", game.seats()[..index].iter().filter(is_mate).count())
            }
        }
    });
    titles.collect()
}
