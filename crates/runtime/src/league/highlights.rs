//! Picks the lost matches that a strategy's author can learn most from.
//!
//! An entry is one of a league's strategies, and a seat is a strategy's slot in a match.

use botfield_core::{Report, TeamReport, Verdict};
use serde::Serialize;

use super::standings::LeagueStanding;
use super::{League, ScheduledMatch};

/// The most matches that are picked for one entry.
const MAX_PER_ENTRY: usize = 3;
/// A loss is narrow, and a lead is large, by this share of the league's largest lead. That makes
/// the words fit any game's scores.
const NOTABLE_SHARE: f64 = 0.15;
/// How many lines of a failed strategy's log are shown: enough for a traceback's last frame, its
/// error and a hint.
const LOG_TAIL_LINES: usize = 5;

/// Why a match is worth watching. The most instructive comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum HighlightKind {
    Failure,
    Upset,
    LostLead,
    NarrowLoss,
    HeaviestLoss,
}

impl HighlightKind {
    const ALL: [Self; 5] =
        [Self::Failure, Self::Upset, Self::LostLead, Self::NarrowLoss, Self::HeaviestLoss];
}

/// A match that an entry's author should watch.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Highlight {
    /// The entry's name.
    pub name: String,
    pub r#match: usize,
    pub seed: u64,
    pub rival: String,
    pub kind: HighlightKind,
    /// What happened, as a phrase that follows the entry's name.
    pub why: String,
    /// The last lines that a failed strategy printed.
    #[serde(skip)]
    pub log_tail: Vec<String>,
    #[serde(skip)]
    pub entry: usize,
}

/// A match that an entry lost or failed in.
struct Loss<'a> {
    scheduled: ScheduledMatch,
    report: &'a Report,
    own: &'a TeamReport,
    rival_score: i64,
    standing: &'a LeagueStanding,
    rival: &'a LeagueStanding,
}

impl Loss<'_> {
    /// Returns how good an example of `kind` this is, or `None` if it is no example. `notable` is
    /// the difference in score that parts small from large.
    fn merit(&self, kind: HighlightKind, notable: f64) -> Option<f64> {
        let has_failed = self.own.verdict != Verdict::Ok;
        let margin = self.rival_score as f64 - self.own.score as f64;
        let lead = self.own.largest_lead as f64;
        let rating_gap = self.standing.rating - self.rival.rating;
        match kind {
            HighlightKind::Failure => has_failed.then_some(0.0),
            _ if has_failed => None,
            // Ratings whose intervals overlap don't show that the rival is weaker.
            HighlightKind::Upset => {
                (rating_gap > self.standing.margin + self.rival.margin).then_some(rating_gap)
            }
            HighlightKind::LostLead => (lead >= notable).then_some(lead),
            HighlightKind::NarrowLoss => (margin <= notable).then_some(-margin),
            HighlightKind::HeaviestLoss => Some(margin),
        }
    }

    fn highlight(&self, kind: HighlightKind) -> Highlight {
        let TeamReport { score, verdict, detail, largest_lead, log, .. } = self.own;
        let rival = &self.rival.name;
        let result = format!("{score} to {} after {:.0} s", self.rival_score, self.report.seconds);
        let why = match kind {
            HighlightKind::Failure => format!(
                "fails for the first time ({verdict}: {})",
                detail.as_deref().unwrap_or_default()
            ),
            HighlightKind::Upset => format!("loses to the weaker {rival}, {result}"),
            HighlightKind::LostLead => {
                format!("throws away a lead of {largest_lead} over {rival}, and loses {result}")
            }
            HighlightKind::NarrowLoss => format!("loses narrowly to {rival}, {result}"),
            HighlightKind::HeaviestLoss => format!("has its heaviest loss, to {rival}, {result}"),
        };
        let lines = log.iter().flat_map(|log| log.lines()).filter(|line| !line.trim().is_empty());
        let mut log_tail: Vec<String> = lines.map(String::from).collect();
        log_tail.drain(..log_tail.len().saturating_sub(LOG_TAIL_LINES));
        Highlight {
            name: self.standing.name.clone(),
            r#match: self.scheduled.index,
            seed: self.scheduled.seed,
            rival: rival.clone(),
            kind,
            why,
            log_tail,
            entry: self.standing.entry,
        }
    }
}

/// Returns each entry's best example of each kind, up to [`MAX_PER_ENTRY`] different matches. The
/// entries come in the order in which they were named.
pub(crate) fn highlights(league: &League, standings: &[LeagueStanding]) -> Vec<Highlight> {
    let mut by_entry: Vec<&LeagueStanding> = standings.iter().collect();
    by_entry.sort_by_key(|standing| standing.entry);
    let mut losses: Vec<Vec<Loss<'_>>> = by_entry.iter().map(|_| Vec::new()).collect();
    let mut largest_lead = 0;
    for (scheduled, report) in league.played() {
        let [first, second] = &report.teams[..] else { continue };
        for (seat, (own, other)) in [(first, second), (second, first)].into_iter().enumerate() {
            largest_lead = own.largest_lead.max(largest_lead);
            if own.verdict != Verdict::Ok || report.winner == Some(1 - seat) {
                losses[scheduled.seats[seat]].push(Loss {
                    scheduled,
                    report,
                    own,
                    rival_score: other.score,
                    standing: by_entry[scheduled.seats[seat]],
                    rival: by_entry[scheduled.seats[1 - seat]],
                });
            }
        }
    }
    let notable = (NOTABLE_SHARE * largest_lead as f64).max(1.0);
    losses.iter().flat_map(|losses| pick(losses, notable)).collect()
}

fn pick(losses: &[Loss<'_>], notable: f64) -> Vec<Highlight> {
    let mut picked: Vec<Highlight> = Vec::new();
    for kind in HighlightKind::ALL {
        let examples = losses.iter().filter_map(|loss| Some((loss.merit(kind, notable)?, loss)));
        // Of equal examples, this takes the first.
        let best = examples.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, loss)| loss);
        let is_new = |loss: &&Loss<'_>| picked.iter().all(|it| it.r#match != loss.scheduled.index);
        picked.extend(best.filter(is_new).map(|loss| loss.highlight(kind)));
    }
    picked.truncate(MAX_PER_ENTRY);
    picked
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Schedule;
    use super::super::standings::standings;
    use super::*;

    /// Returns the picks for `mine` in a league of 40 matches. It wins 100 to 0, except in the
    /// `losses`, each of which has its index, the rival's score, its own lead and its verdict.
    fn picks(losses: &[(usize, i64, i64, &str)]) -> Vec<(usize, HighlightKind)> {
        let mut league = League::new(Schedule::new(2, 40, 1).unwrap(), false);
        for index in 0..40 {
            let loss = losses.iter().find(|loss| loss.0 == index);
            let (_, rival_score, lead, verdict) = loss.copied().unwrap_or((0, 0, 100, "ok"));
            let score = if loss.is_some() { 0 } else { 100 };
            let mut teams = [
                json!({ "name": "mine", "score": score, "verdict": verdict, "largest_lead": lead }),
                json!({ "name": "rival", "score": rival_score, "verdict": "ok" }),
            ];
            teams.rotate_left(index % 2);
            let report = json!({
                "winner": (index + usize::from(loss.is_some())) % 2, "reason": "kill",
                "ticks": 1, "seconds": 1.0, "digest": "0", "teams": teams
            });
            league.record(index, serde_json::from_value(report).unwrap());
        }
        let found = highlights(&league, &standings(&league, &["mine".into(), "rival".into()]));
        found.iter().filter(|it| it.name == "mine").map(|it| (it.r#match, it.kind)).collect()
    }

    #[test]
    fn each_kind_of_loss_is_found_in_either_seat_and_named_only_if_true() {
        use HighlightKind::*;
        assert_eq!(picks(&[]), []);
        let few = [(2, 50, 0, "ok"), (5, 100, 0, "crashed"), (7, 40, 60, "ok"), (8, 3, 0, "ok")];
        assert_eq!(picks(&few), [(5, Failure), (2, Upset), (7, LostLead)]);

        let mut half: Vec<_> = (0..20).map(|index| (index, 50, 5, "ok")).collect();
        half[13].1 = 90;
        assert_eq!(picks(&half), [(13, HeaviestLoss)]);
        (half[4].1, half[9].1, half[6].2, half[11].2) = (10, 2, 30, 45);
        assert_eq!(picks(&half), [(11, LostLead), (9, NarrowLoss), (13, HeaviestLoss)]);
    }
}
