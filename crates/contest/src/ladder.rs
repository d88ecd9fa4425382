//! A contest's ladder: the ranking of the one submission that counts for each team. Every pair
//! plays the same number of matches, and the ratings are fitted to all of them.
//!
//! A seat is a side in a match, 0 or 1. A round is two matches with the seats swapped. A win is
//! worth one point, and a draw half.

use std::collections::{HashMap, HashSet};

use botfield_core::{Colour, Result};
use botfield_runtime::league::ratings;
use botfield_runtime::strategy::Language;
use serde::Serialize;

use super::Settings;
use super::store::{Db, DueMatch, MatchKind, MatchSpec, Participant, Sequence};
use super::team_colours::own_colour;

/// The points that each team is assumed to have against each other team before they play. This
/// keeps an unbeaten team's rating finite.
const PRIOR_POINTS: f64 = 0.05;

/// One team's standing.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct LadderRow {
    /// The rank, from 1, or `None` if the team has no submission that counts.
    pub rank: Option<usize>,
    pub team: i64,
    pub name: String,
    pub colour: Colour,
    pub submission: Option<i64>,
    /// Whether the submission is a compiled program. Only those can be downloaded.
    #[serde(skip)]
    pub is_compiled: bool,
    /// The rating, or `None` before the submission's first match.
    pub rating: Option<f64>,
    /// The rating's margin of error.
    pub margin: Option<f64>,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// The number of matches in which the strategy failed.
    pub forfeits: u32,
    /// The id of the last such match.
    #[serde(skip)]
    pub last_forfeit: Option<i64>,
    /// The number of matches that it has still to play.
    #[serde(rename = "left")]
    pub matches_left: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Ladder {
    /// The standings, best first.
    pub rows: Vec<LadderRow>,
    /// The matches that are still to be played.
    pub due: Vec<DueMatch>,
    /// The number of matches that the game's referee has spoiled, which are held and not due.
    pub held: usize,
}

impl Ladder {
    /// Computes the ladder of the submissions that count now.
    pub fn current(db: &Db<'_>, settings: &Settings) -> Result<Self> {
        Self::read(db, settings, None)
    }

    /// Computes the ladder of the submissions that counted at `as_of`, a place in the order of all
    /// submissions, or that count now if it is `None`.
    pub fn read(db: &Db<'_>, settings: &Settings, as_of: Option<Sequence>) -> Result<Self> {
        let rows = db.teams(as_of)?.into_iter().map(|team| LadderRow {
            team: team.id,
            name: team.name,
            colour: own_colour(team.id),
            submission: team.submission,
            ..LadderRow::default()
        });
        let (mut rows, unranked): (Vec<LadderRow>, Vec<LadderRow>) =
            rows.partition(|row| row.submission.is_some());
        let submissions: Vec<i64> = rows.iter().filter_map(|row| row.submission).collect();
        for (row, id) in rows.iter_mut().zip(&submissions) {
            row.is_compiled =
                db.submission(*id)?.is_some_and(|known| known.language() != Language::Python);
        }
        let row_of: HashMap<i64, usize> = submissions.iter().copied().zip(0..).collect();
        let rounds = settings.rounds();
        let mut played = HashSet::new();
        // `points[a][b]` is what the team in row `a` has won against the team in row `b`.
        let mut points = vec![vec![PRIOR_POINTS; rows.len()]; rows.len()];
        for result in db.ladder_results(settings, &submissions)? {
            let seats = result.submissions.map(|submission| row_of[&submission]);
            played.insert((seats, result.round));
            for seat in 0..2 {
                let row = &mut rows[seats[seat]];
                if result.forfeits[seat] {
                    row.forfeits += 1;
                    row.last_forfeit = row.last_forfeit.max(Some(result.id));
                }
                let (count, gained) = match result.winner {
                    None => (&mut row.draws, 0.5),
                    Some(winner) if winner == seat => (&mut row.wins, 1.0),
                    Some(_) => (&mut row.losses, 0.0),
                };
                *count += 1;
                points[seats[seat]][seats[1 - seat]] += gained;
            }
        }
        let mut due = Vec::new();
        let held_matches = db.held_matches()?;
        let mut held = 0;
        let pairs = (0..submissions.len()).flat_map(|a| (0..a).flat_map(move |b| [[a, b], [b, a]]));
        for (seats, round) in
            (0..rounds).flat_map(|round| pairs.clone().map(move |seats| (seats, round)))
        {
            if !played.contains(&(seats, round)) {
                let pair = seats.map(|index| submissions[index]);
                let participants = pair.map(Participant::Submission);
                let seed = settings.seed(pair, round);
                let spec = MatchSpec {
                    kind: MatchKind::Ladder,
                    // The edition is the version number of the contest's rules.
                    edition: settings.edition,
                    participants,
                    round,
                    seed,
                    owner: None,
                };
                if held_matches.contains(&spec) {
                    held += 1;
                    continue;
                }
                seats.iter().for_each(|index| rows[*index].matches_left += 1);
                due.push(DueMatch { spec, teams: seats.map(|index| rows[index].team) });
            }
        }
        if !played.is_empty() {
            for (row, (rating, margin)) in rows
                .iter_mut()
                .zip(ratings(&points))
                .filter(|(row, _)| row.wins + row.draws + row.losses > 0)
            {
                row.rating = Some(rating.round());
                row.margin = Some(margin.round());
            }
        }
        rows.sort_by_key(|row| {
            (std::cmp::Reverse(row.rating.map(|rating| rating as i64)), row.submission)
        });
        rows.iter_mut().zip(1..).for_each(|(row, rank)| row.rank = Some(rank));
        rows.extend(unranked);
        Ok(Self { rows, due, held })
    }

    /// Returns the ids of the submissions on the ladder, best first.
    pub fn submissions(&self) -> Vec<i64> {
        self.rows.iter().filter_map(|row| row.submission).collect()
    }
}
