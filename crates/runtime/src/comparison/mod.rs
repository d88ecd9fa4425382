//! Compares matches on a floor with the simulator, for `botfield compare`.
//!
//! 1. [`FloorMatch::read`] reads a replay, and predicts its paths from its recorded commands.
//! 2. [`Pairing::group`] collects the matches that the same strategies played by the same rules,
//!    and [`Pairing::simulate`] plays them again in the simulator.
//! 3. [`Comparison::new`] judges both, and says what to measure again.
//!
//! A replay may come from anyone, so nothing that it names is run unless the user has offered it.

mod advice;
mod ball_rolls;
mod commands;
mod floor_match;
mod free_driving;
mod pairing;
mod paths;
mod recording;
mod response;
mod results;
mod scene_predictions;
mod statistics;
mod strategy_files;
mod text;

pub use advice::{Advice, AdviceKind};
use botfield_core::Error;
pub use floor_match::{ContestEntry, FloorMatch, NamedProfile};
pub use pairing::{Pairing, SimulationOptions};
pub use paths::{BodyErrors, BodyKind, PathAgreement, PathErrors, PathPrediction};
pub use results::{PairingResult, ResultAgreement};
use serde::Serialize;
pub use statistics::share_interval;
pub use strategy_files::StrategyFiles;

use crate::strategy::printable;

/// How well some floor matches and the simulator agree.
#[derive(Serialize)]
pub struct Comparison {
    /// Who won, on the floor and in the simulator.
    pub results: ResultAgreement,
    /// How well the simulator predicts the paths of all matches together.
    pub paths: PathAgreement,
    /// Each floor match by itself.
    pub matches: Vec<MatchSummary>,
    /// What to measure again.
    pub advice: Vec<Advice>,
    /// What wasn't compared, and why.
    pub left_out: Vec<LeftOut>,
    /// What else the reader should know.
    pub notes: Vec<String>,
}

/// What the floor says of the simulator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    /// The floor bears the simulator out.
    Agree,
    /// Chance doesn't explain the difference.
    Disagree,
    /// There is too little from the floor to tell.
    TooFew,
}

/// One floor match's result and prediction errors.
#[derive(Serialize)]
pub struct MatchSummary {
    /// The replay's file, or the match's number in its contest.
    pub name: String,
    /// The game's name.
    pub game: String,
    /// The teams' names.
    pub teams: Vec<String>,
    /// The team that won, or `None` for a draw or an unfinished match.
    pub winner: Option<usize>,
    /// The errors of its predicted paths.
    pub paths: PathAgreement,
}

/// Replays that weren't compared, or whose results weren't.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    /// The replays' files, or the matches' numbers in their contest.
    pub matches: Vec<String>,
    /// Why they were left out.
    pub cause: String,
    /// What would let them count. It is empty if nothing would.
    pub fix: String,
    /// Whether their paths were compared all the same.
    pub paths_count: bool,
}

impl LeftOut {
    /// Leaves a whole replay out, for the cause and with the hints of `error`.
    pub fn replay(name: &str, error: &Error) -> Self {
        Self { paths_count: false, ..Self::results(vec![printable(name)], error) }
    }

    /// Leaves out the results of these matches, and keeps their paths.
    pub fn results(matches: Vec<String>, error: &Error) -> Self {
        let mut lines = error.lines().into_iter().map(printable);
        let cause = lines.next().unwrap_or_default();
        Self { matches, cause, fix: lines.collect::<Vec<_>>().join("; "), paths_count: true }
    }
}

impl Comparison {
    /// Judges `matches`, which come oldest first. `named` is the profile that the user gave in place
    /// of the matches' own.
    pub fn new(
        matches: &[FloorMatch],
        pairings: Vec<PairingResult>,
        left_out: Vec<LeftOut>,
        named: Option<&NamedProfile>,
    ) -> Self {
        let mut notes: Vec<String> =
            pairings.iter().flat_map(|pairing| pairing.notes.iter().cloned()).collect();
        notes.sort();
        notes.dedup();
        let results = ResultAgreement::new(pairings);
        // Matches from before the robots were last measured would ask for that again.
        let last_profile = matches.last().map(|last| &last.header.profile);
        let current: Vec<&FloorMatch> =
            matches.iter().filter(|it| Some(&it.header.profile) == last_profile).collect();
        if let Some(last) = current.last().filter(|_| current.len() < matches.len()) {
            notes.push(format!(
                "The matches were played with different profiles. The advice is from those with \
                 the last one's ({}): {} of {}.",
                last.name,
                current.len(),
                matches.len()
            ));
        }
        if let Some(named) =
            named.filter(|named| matches.iter().any(|it| it.is_trimmed_for_another(named)))
        {
            notes.push(format!(
                "Robots drive as the profile of their match has trimmed them, which wasn't {}. To \
                 try a new measurement, play new matches with it.",
                named.name
            ));
        }
        let [named_site, played_site] =
            [named.map(|named| &named.profile), last_profile].map(|it| it?.site.as_ref());
        if let Some((named, played)) = named_site.zip(played_site).filter(|(a, b)| a != b) {
            notes.push(format!(
                "The profile that was named has {named}, and the matches were played on {played}, \
                 which was simulated too. If students have that profile, update it with \
                 `botfield calibrate profile`."
            ));
        }
        Self {
            advice: advice::advise(&current, &results, named),
            paths: PathAgreement::pooled(matches.iter().map(|it| &it.paths)),
            matches: matches.iter().map(MatchSummary::of).collect(),
            results,
            left_out: merged(left_out),
            notes,
        }
    }
}

impl MatchSummary {
    fn of(played: &FloorMatch) -> Self {
        Self {
            name: played.name.clone(),
            game: printable(&played.header.game),
            teams: (0..played.team_count()).map(|team| played.team_name(team)).collect(),
            winner: played.report.as_ref().and_then(|report| report.winner),
            paths: played.paths.clone(),
        }
    }
}

/// Joins the entries that have the same cause.
fn merged(entries: Vec<LeftOut>) -> Vec<LeftOut> {
    let mut merged: Vec<LeftOut> = Vec::new();
    for entry in entries {
        match merged.iter_mut().find(|it| it.cause == entry.cause && it.fix == entry.fix) {
            Some(earlier) => earlier.matches.extend(entry.matches),
            None => merged.push(entry),
        }
    }
    merged
}
