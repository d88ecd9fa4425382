//! A contest's finals, between the best teams of its ladder (the ranking from simulated matches).
//!
//! Only their plan and their matches are stored, and the bracket is derived from those. A *leg* is
//! one of the two matches of a pairing, and a seat is a side in a match.

mod bracket;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use botfield_core::{Colour, Result};
use bracket::{Bracket, Leg};
use serde::{Deserialize, Serialize};

use super::settings::Settings;
use super::store::{Db, DueMatch, MatchKind, MatchRecord, MatchSpec, MatchState, Participant};
use super::team_colours::{match_colours, own_colour};

// The names of two facts, which are the JSON values that the database keeps by name.
const PLAN_KEY: &str = "finals";
const LAST_NUMBER_KEY: &str = "last finals";
pub(super) const MAX_ENTRANTS: usize = 32;
/// About how many times faster than real time the server simulates a match.
const SIMULATION_SPEED_UP: f64 = 50.0;
/// The time between two matches that are shown on screen, in seconds. It has a slow replay, the
/// bracket and an introduction.
const SHOW_CHANGE_OVER: f64 = 30.0;
/// The time between two matches on the arena, in seconds.
const ARENA_CHANGE_OVER: f64 = 60.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FinalsFormat {
    #[default]
    Knockout,
    RoundRobin,
}

/// Where the finals are played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Venue {
    /// In the simulator, as fast as possible and without waiting for the organiser.
    #[default]
    Sim,
    /// In the simulator in real time, each match when the organiser starts it.
    Show,
    /// On the arena, each match when the organiser starts it.
    Arena,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Finalist {
    pub team: i64,
    pub name: String,
    pub submission: i64,
}

/// What is fixed when the finals begin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct FinalsPlan {
    /// A serial number, which tells these finals' matches from those of cancelled finals.
    pub number: i64,
    pub format: FinalsFormat,
    pub venue: Venue,
    /// The finalists, in the ladder's order.
    pub entrants: Vec<Finalist>,
    /// The longest that a match takes, including the change-over.
    pub match_seconds: f64,
}

/// The finals' plan and their current bracket.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Finals {
    #[serde(flatten)]
    pub plan: FinalsPlan,
    #[serde(flatten)]
    pub bracket: Bracket,
    /// Each finalist's own colour.
    pub colours: Vec<Colour>,
    /// The colour that each seat wears in each due match.
    pub due_colours: Vec<[Colour; 2]>,
    /// The due matches that have been spoiled, and so are played again.
    pub rematches: Vec<[usize; 2]>,
    /// The tie-breaking rule, as the pages show it.
    pub tie_break: &'static str,
    /// An upper estimate of how long the remaining matches take.
    pub seconds_left: f64,
}

impl Venue {
    /// Estimates the wall-clock seconds that a match with `seconds` of game time takes here.
    pub fn match_seconds(self, seconds: f64) -> f64 {
        match self {
            Self::Sim => seconds / SIMULATION_SPEED_UP,
            Self::Show => seconds + SHOW_CHANGE_OVER,
            Self::Arena => seconds + ARENA_CHANGE_OVER,
        }
    }
}

impl Db<'_> {
    pub(super) fn is_in_finals(&self) -> Result<bool> {
        Ok(self.fact::<FinalsPlan>(PLAN_KEY)?.is_some())
    }

    /// Returns the serial number for the next finals.
    pub(super) fn next_finals_number(&self) -> Result<i64> {
        Ok(self.fact::<i64>(LAST_NUMBER_KEY)?.unwrap_or(0) + 1)
    }

    pub(super) fn begin_finals(&self, plan: &FinalsPlan) -> Result<()> {
        self.pin_submissions_for_finals()?;
        self.set_fact(LAST_NUMBER_KEY, &plan.number)?;
        self.set_fact(PLAN_KEY, plan)
    }

    /// Cancels the finals. Their matches stay in the store, but no longer count.
    pub(super) fn cancel_finals(&self) -> Result<()> {
        self.transaction(|| {
            self.renew_outdated_ladder()?;
            self.set_fact(PLAN_KEY, &None::<FinalsPlan>)
        })
    }
}

impl MatchRecord {
    /// Marks a final that was played as void, so that it doesn't count, unless it is in the bracket
    /// of `finals`.
    pub(super) fn void_unless_in(mut self, finals: Option<&Finals>) -> Self {
        let ties = finals.into_iter().flat_map(|finals| finals.bracket.rounds.iter().flatten());
        let counts = ties.flat_map(|tie| tie.legs.iter().flatten()).any(|leg| leg.id == self.id);
        if self.spec.kind == MatchKind::Final && self.state == MatchState::Played && !counts {
            self.state = MatchState::Void;
        }
        self
    }
}

impl Finals {
    /// Reads the finals, or returns `None` if they haven't begun.
    pub fn read(db: &Db<'_>) -> Result<Option<Self>> {
        let Some(mut plan) = db.fact::<FinalsPlan>(PLAN_KEY)? else { return Ok(None) };
        // A team may have been renamed since.
        for team in db.current_teams()? {
            let entrant = plan.entrants.iter_mut().find(|entrant| entrant.team == team.id);
            entrant.into_iter().for_each(|entrant| entrant.name.clone_from(&team.name));
        }
        let place = |side: &Participant| {
            plan.entrants
                .iter()
                .position(|entrant| Participant::Submission(entrant.submission) == *side)
        };
        // A final's `edition` field holds the serial number of its finals.
        let mut records = db.matches_of_finals()?;
        records.retain(|record| record.spec.edition == plan.number);
        let spoiled = records.iter().filter(|record| record.state == MatchState::Spoiled);
        let spoiled: Vec<_> =
            spoiled.map(|record| record.spec.participants.each_ref().map(place)).collect();
        let played = records.into_iter().filter(|record| record.state == MatchState::Played);
        let legs = played.filter_map(|record| {
            let [first, second] = record.spec.participants.each_ref().map(place);
            let teams = record.report?.teams;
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
        let finals = Self::new(plan, &legs);
        let due = finals.bracket.due.iter().copied();
        let rematches = due.filter(|seats| spoiled.contains(&seats.map(Some))).collect();
        Ok(Some(Self { rematches, ..finals }))
    }

    /// Reads the finals, and every final that was played, including those that no longer count.
    pub fn with_matches(db: &Db<'_>) -> Result<(Option<Self>, Vec<MatchRecord>)> {
        // The matches are read first, so that one that ends in between isn't taken for void.
        let records = db.matches_of_finals()?;
        let finals = Self::read(db)?;
        let records =
            records.into_iter().map(|record| record.void_unless_in(finals.as_ref())).collect();
        Ok((finals, records))
    }

    pub fn new(plan: FinalsPlan, legs: &HashMap<[usize; 2], Leg>) -> Self {
        let (bracket, tie_break) = match plan.format {
            FinalsFormat::Knockout => (
                Bracket::knockout(plan.entrants.len(), legs),
                "A pair plays twice, with sides and robots swapped. More wins go through, then the higher total score, then the better place on the ladder.",
            ),
            FinalsFormat::RoundRobin => (
                Bracket::round_robin(plan.entrants.len(), legs),
                "Each pair plays twice, with sides and robots swapped. A win is 2 points and a draw 1. Equal points go by score difference, then by the place on the ladder.",
            ),
        };
        let teams = |seats: &[usize; 2]| seats.map(|place| Some(plan.entrants[place].team));
        Self {
            colours: plan.entrants.iter().map(|entrant| own_colour(entrant.team)).collect(),
            due_colours: bracket.due.iter().map(teams).map(match_colours).collect(),
            seconds_left: bracket.matches_left as f64 * plan.match_seconds,
            plan,
            bracket,
            rematches: Vec::new(),
            tie_break,
        }
    }

    /// Returns the matches that can be played now, in order.
    pub fn due(&self, settings: &Settings) -> Vec<DueMatch> {
        let due_match = |seats: &[usize; 2]| {
            let entrants = seats.map(|place| &self.plan.entrants[place]);
            let pair = entrants.map(|entrant| entrant.submission);
            let edition = self.plan.number;
            // The ladder's seeds use round numbers from 0 up, so a negative one gives a fresh seed.
            let seed = settings.seed(pair, -self.plan.number);
            let spec = MatchSpec {
                kind: MatchKind::Final,
                edition,
                participants: pair.map(Participant::Submission),
                round: 0,
                seed,
                owner: None,
            };
            DueMatch { spec, teams: entrants.map(|entrant| entrant.team) }
        };
        self.bracket.due.iter().map(due_match).collect()
    }
}
