//! Every pair of the submissions that count plays the same number of matches, and all those give the ratings.

use std::collections::{HashMap, HashSet};

use botfield_core::Result;
use botfield_runtime::league::ratings;
use botfield_runtime::strategy::Language;
use serde::Serialize;

use super::Settings;
use super::store::{Db, Fixture, Kind, Sequence, Side};

/// The points that each of a pair is imagined to have. It keeps an unbeaten team's rating finite.
const PRIOR: f64 = 0.05;

#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Row {
    /// None for a team with no submission that counts.
    pub rank: Option<usize>,
    pub team: i64,
    pub name: String,
    pub submission: Option<i64>,
    /// Only such a submission can be downloaded.
    #[serde(skip)]
    pub is_compiled: bool,
    /// None before its first match.
    pub rating: Option<f64>,
    pub margin: Option<f64>,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// The matches in which its strategy failed, and the last of them.
    pub forfeits: u32,
    #[serde(skip)]
    pub last_forfeit: Option<i64>,
    /// Its matches that are still to be played.
    pub left: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Ladder {
    /// Best first.
    pub rows: Vec<Row>,
    /// With the two teams.
    pub due: Vec<(Fixture, [i64; 2])>,
}

impl Ladder {
    /// Of the submissions that counted at `last`, or with none of those that count now.
    pub fn read(db: &Db<'_>, settings: &Settings, last: Option<Sequence>) -> Result<Self> {
        let rows = db.teams(last)?.into_iter().map(|team| Row {
            team: team.id,
            name: team.name,
            submission: team.submission,
            ..Row::default()
        });
        let (mut rows, absent): (Vec<Row>, Vec<Row>) =
            rows.partition(|row| row.submission.is_some());
        let submissions: Vec<i64> = rows.iter().filter_map(|row| row.submission).collect();
        for (row, id) in rows.iter_mut().zip(&submissions) {
            row.is_compiled =
                db.submission(*id)?.is_some_and(|known| known.language() != Language::Python);
        }
        let places: HashMap<i64, usize> = submissions.iter().copied().zip(0..).collect();
        let (rounds, mut played) = (settings.rounds(), HashSet::new());
        let mut points = vec![vec![PRIOR; rows.len()]; rows.len()];
        for tally in db.tallies(settings, &submissions)? {
            let seats = tally.submissions.map(|submission| places[&submission]);
            played.insert((seats, tally.round));
            for seat in 0..2 {
                let row = &mut rows[seats[seat]];
                if tally.forfeits[seat] {
                    row.forfeits += 1;
                    row.last_forfeit = row.last_forfeit.max(Some(tally.id));
                }
                let (count, gained) = match tally.winner {
                    None => (&mut row.draws, 0.5),
                    Some(winner) if winner == seat => (&mut row.wins, 1.0),
                    Some(_) => (&mut row.losses, 0.0),
                };
                *count += 1;
                points[seats[seat]][seats[1 - seat]] += gained;
            }
        }
        let mut due = Vec::new();
        let pairs = (0..submissions.len()).flat_map(|a| (0..a).flat_map(move |b| [[a, b], [b, a]]));
        for (seats, round) in
            (0..rounds).flat_map(|round| pairs.clone().map(move |seats| (seats, round)))
        {
            if !played.contains(&(seats, round)) {
                seats.iter().for_each(|place| rows[*place].left += 1);
                let pair = seats.map(|place| submissions[place]);
                let (sides, seed) = (pair.map(Side::Submission), settings.seed(pair, round));
                let fixture = Fixture {
                    kind: Kind::Ladder,
                    edition: settings.edition,
                    sides,
                    round,
                    seed,
                    owner: None,
                };
                due.push((fixture, seats.map(|place| rows[place].team)));
            }
        }
        if !played.is_empty() {
            for (row, (rating, margin)) in rows
                .iter_mut()
                .zip(ratings(&points))
                .filter(|(row, _)| row.wins + row.draws + row.losses > 0)
            {
                (row.rating, row.margin) = (Some(rating.round()), Some(margin.round()));
            }
        }
        rows.sort_by_key(|row| {
            (std::cmp::Reverse(row.rating.map(|rating| rating as i64)), row.submission)
        });
        rows.iter_mut().zip(1..).for_each(|(row, rank)| row.rank = Some(rank));
        rows.extend(absent);
        Ok(Self { rows, due })
    }

    pub fn submissions(&self) -> Vec<i64> {
        self.rows.iter().filter_map(|row| row.submission).collect()
    }
}
