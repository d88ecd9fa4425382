//! The teams and the clock, as every page shows them.

use botfield_core::{Colour, Game, clock_text, team_letter};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Team {
    letter: char,
    name: String,
    colour: Colour,
    score: i64,
    /// Of the highest score that any team has had.
    share: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Standing {
    teams: Vec<Team>,
    clock: String,
}

pub(super) struct Scoreboard {
    seat_names: Vec<String>,
    highest: i64,
}

impl Scoreboard {
    pub fn new(seat_names: &[String]) -> Self {
        Self { seat_names: seat_names.into(), highest: 1 }
    }

    pub fn standing<G: Game>(&mut self, game: &G) -> Standing {
        self.highest =
            game.seats().iter().map(|seat| game.score(seat.team)).fold(self.highest, i64::max);
        let mut teams: Vec<Team> = Vec::new();
        for (seat, name) in game.seats().iter().zip(&self.seat_names) {
            let score = game.score(seat.team);
            match teams.get_mut(seat.team) {
                Some(team) => team.name += &format!(" + {name}"),
                None => teams.push(Team {
                    letter: team_letter(seat.team),
                    name: name.clone(),
                    colour: game.colour(seat.team),
                    score,
                    share: score as f64 / self.highest as f64,
                }),
            }
        }
        Standing { teams, clock: clock_text(game.seconds_left()) }
    }
}
