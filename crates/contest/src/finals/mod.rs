//! The finals. Only their plan and their matches are stored, and the bracket follows from those.

mod bracket;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use botfield_core::Result;
use bracket::{Bracket, Leg};
use serde::{Deserialize, Serialize};

use super::settings::Settings;
use super::store::{Db, Fixture, Kind, Record, Side, State};

const PLAN: &str = "finals";
const LAST_NUMBER: &str = "last finals";
pub(super) const MAX_ENTRANTS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Format {
    #[default]
    Knockout,
    RoundRobin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Venue {
    /// Simulated, all at once.
    #[default]
    Sim,
    /// Simulated in real time, each match when it is called.
    Show,
    Arena,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entrant {
    pub team: i64,
    pub name: String,
    pub submission: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    /// Tells these finals' matches from those of any that were called off.
    pub number: i64,
    pub format: Format,
    pub venue: Venue,
    /// In the ladder's order.
    pub entrants: Vec<Entrant>,
    /// The most that a match takes, with the change-over.
    pub match_seconds: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Finals {
    #[serde(flatten)]
    pub plan: Plan,
    #[serde(flatten)]
    pub bracket: Bracket,
    pub tie_break: &'static str,
    /// At most.
    pub seconds_left: f64,
}

impl Venue {
    /// For a match that plays for `seconds`.
    pub fn match_seconds(self, seconds: f64) -> f64 {
        match self {
            Self::Sim => seconds / 50.0,
            Self::Show => seconds + 15.0,
            Self::Arena => seconds + 60.0,
        }
    }
}

impl Db<'_> {
    pub(super) fn is_in_finals(&self) -> Result<bool> {
        Ok(self.fact::<Plan>(PLAN)?.is_some())
    }

    /// The number of the next finals.
    pub(super) fn next_finals(&self) -> Result<i64> {
        Ok(self.fact::<i64>(LAST_NUMBER)?.unwrap_or(0) + 1)
    }

    pub(super) fn begin_finals(&self, plan: &Plan) -> Result<()> {
        self.fix_submissions_for_finals()?;
        self.set_fact(LAST_NUMBER, &plan.number)?;
        self.set_fact(PLAN, plan)
    }

    /// Their matches stay in the store, and count for nothing.
    pub(super) fn call_finals_off(&self) -> Result<()> {
        self.set_fact(PLAN, &None::<Plan>)
    }
}

impl Record {
    /// Marks a final that was played as void, unless it is in the bracket of `finals`.
    pub(super) fn under(mut self, finals: Option<&Finals>) -> Self {
        let ties = finals.into_iter().flat_map(|finals| finals.bracket.rounds.iter().flatten());
        let counts = ties.flat_map(|tie| tie.legs.iter().flatten()).any(|leg| leg.id == self.id);
        if self.fixture.kind == Kind::Final && self.state == State::Played && !counts {
            self.state = State::Void;
        }
        self
    }
}

impl Finals {
    pub fn read(db: &Db<'_>) -> Result<Option<Self>> {
        let Some(mut plan) = db.fact::<Plan>(PLAN)? else { return Ok(None) };
        // A team may have been renamed since.
        for team in db.teams(None)? {
            let entrant = plan.entrants.iter_mut().find(|entrant| entrant.team == team.id);
            entrant.into_iter().for_each(|entrant| entrant.name.clone_from(&team.name));
        }
        let place = |side: &Side| {
            plan.entrants.iter().position(|entrant| Side::Submission(entrant.submission) == *side)
        };
        let played = db.matches_of_finals()?.into_iter().filter(|record| {
            record.state == State::Played && record.fixture.edition == plan.number
        });
        let legs = played.filter_map(|record| {
            let ([first, second], teams) =
                (record.fixture.sides.each_ref().map(place), record.report?.teams);
            let scores = [teams.first()?.score, teams.get(1)?.score];
            Some((
                [first?, second?],
                Leg {
                    id: record.id,
                    winner: record.winner,
                    scores,
                    is_overruled: record.ruling.is_some(),
                },
            ))
        });
        let legs = legs.collect();
        Ok(Some(Self::new(plan, &legs)))
    }

    /// The finals, and every final that was played: spoiled ones and those that were called off too.
    pub fn with_matches(db: &Db<'_>) -> Result<(Option<Self>, Vec<Record>)> {
        // They are read first, so that one that ends just now is not taken for void.
        let (records, finals) = (db.matches_of_finals()?, Self::read(db)?);
        let records = records.into_iter().map(|record| record.under(finals.as_ref())).collect();
        Ok((finals, records))
    }

    pub fn new(plan: Plan, legs: &HashMap<[usize; 2], Leg>) -> Self {
        let (bracket, tie_break) = match plan.format {
            Format::Knockout => (
                Bracket::knockout(plan.entrants.len(), legs),
                "A pair plays twice, with sides and robots swapped. More wins go through, then the higher total score, then the better place on the ladder.",
            ),
            Format::RoundRobin => (
                Bracket::round_robin(plan.entrants.len(), legs),
                "Each pair plays twice, with sides and robots swapped. A win is 2 points and a draw 1. Equal points go by score difference, then by the place on the ladder.",
            ),
        };
        Self {
            seconds_left: bracket.matches_left as f64 * plan.match_seconds,
            plan,
            bracket,
            tie_break,
        }
    }

    /// The matches that can be played now, in order, with their teams.
    pub fn due(&self, settings: &Settings) -> Vec<(Fixture, [i64; 2])> {
        let fixture = |seats: &[usize; 2]| {
            let entrants = seats.map(|place| &self.plan.entrants[place]);
            let pair = entrants.map(|entrant| entrant.submission);
            let (edition, seed) = (self.plan.number, settings.seed(pair, -self.plan.number));
            (
                Fixture {
                    kind: Kind::Final,
                    edition,
                    sides: pair.map(Side::Submission),
                    round: 0,
                    seed,
                    owner: None,
                },
                entrants.map(|entrant| entrant.team),
            )
        };
        self.bracket.due.iter().map(fixture).collect()
    }
}
