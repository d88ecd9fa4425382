//! Compares the simulators' tournaments with the witness's.

use std::fmt;
use std::path::Path;

use botfield_core::Result;

use crate::Target;
use crate::ranking::{excess_difference, kendall_tau, mean_difference, pairs};
use crate::tournament::{Played, SimulatorKind, Tournament};

const MIN_TAU: f64 = 0.85;
/// The percentage points by which pairs' win rates may differ, beyond what chance explains.
const MAX_EXCESS_DIFFERENCE: f64 = 10.0;
/// The most causes of pauses that are printed.
const MAX_LISTED_PAUSES: usize = 5;

/// The percentages from some matches, pooled over the arenas. A draw is half a win.
pub(crate) struct Standings {
    /// For each of [`pairs`], the share of its matches that the first strategy won.
    pub win_rates: Vec<f64>,
    /// The share of all its matches that each strategy won.
    pub win_shares: Vec<f64>,
    /// The share of each strategy's shots that truly hit.
    pub hit_rates: Vec<f64>,
}

impl Standings {
    pub fn new(strategies: usize, played: &[Played]) -> Self {
        // These are a strategy's matches, each with its seat and its rival.
        let matches_of = |strategy: usize| {
            played.iter().filter_map(move |(seats, result)| {
                let seat = seats.iter().position(|seated| *seated == strategy)?;
                Some((result, seat, seats[1 - seat]))
            })
        };
        let win_share = |strategy, rival: Option<usize>| {
            let matches = matches_of(strategy).filter(|(.., met)| rival.is_none_or(|r| r == *met));
            percentage(matches.map(|(result, seat, _)| {
                (result.winner.map_or(0.5, |winner| f64::from(winner == seat)), 1.0)
            }))
        };
        let hit_rate = |strategy| {
            let shooting = matches_of(strategy).map(|(result, seat, _)| result.shooting[seat]);
            percentage(shooting.map(|fired| (fired.hits.into(), fired.shots.into())))
        };
        Self {
            win_rates: pairs(strategies).map(|[a, b]| win_share(a, Some(b))).collect(),
            win_shares: (0..strategies).map(|strategy| win_share(strategy, None)).collect(),
            hit_rates: (0..strategies).map(hit_rate).collect(),
        }
    }
}

/// Returns the sum of the parts as a percentage of the sum of the wholes.
fn percentage(parts_and_wholes: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (part, whole) =
        parts_and_wholes.fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    100.0 * part / whole
}

/// How one simulator agrees with the witness.
struct Agreement {
    /// Of both its samples together.
    standings: Standings,
    tau: f64,
    /// The mean difference between the win rates of its two samples, in percentage points.
    chance_difference: f64,
    excess_difference: f64,
}

/// The results of a tournament on the witness, and in each simulator.
pub struct TournamentReport {
    strategies: Vec<String>,
    witness: Standings,
    witness_matches: usize,
    pauses: Vec<String>,
    /// One for each of [`SimulatorKind::ALL`].
    simulators: [Agreement; 3],
}

impl TournamentReport {
    /// Plays the tournament once on the witness, unless the folder `kept` has its results, and
    /// twice in each simulator.
    pub fn play(tournament: &Tournament<'_>, kept: &Path) -> Result<Self> {
        let count = tournament.strategies.len();
        let on_witness = tournament.on_witness(kept)?;
        let witness = Standings::new(count, &on_witness);
        let [fitted, typical, ideal] = SimulatorKind::ALL.map(|kind| -> Result<Agreement> {
            let samples = [tournament.in_simulator(kind, 0)?, tournament.in_simulator(kind, 1)?];
            let [first, second] =
                samples.each_ref().map(|all| Standings::new(count, all).win_rates);
            let standings = Standings::new(count, &samples.concat());
            Ok(Agreement {
                tau: kendall_tau(&witness.win_shares, &standings.win_shares),
                chance_difference: mean_difference(&first, &second),
                excess_difference: excess_difference(&witness.win_rates, [&first, &second]),
                standings,
            })
        });
        Ok(Self {
            strategies: tournament.strategies.iter().map(ToString::to_string).collect(),
            witness_matches: on_witness.len(),
            pauses: on_witness.into_iter().flat_map(|(_, result)| result.pauses).collect(),
            simulators: [fitted?, typical?, ideal?],
            witness,
        })
    }

    /// Returns the fitted simulator's two targets, and that `ideal` must miss one of them.
    pub fn targets(&self) -> Vec<Target> {
        let [fitted, _, ideal] = self.simulators.each_ref().map(|simulator| {
            let name = "fitted simulator: pairs' win rates, points off beyond chance";
            [
                Target::at_least("fitted simulator: Kendall's tau", simulator.tau, MIN_TAU),
                Target::at_most(name, simulator.excess_difference, MAX_EXCESS_DIFFERENCE),
            ]
        });
        let missed = ideal.iter().filter(|target| !target.is_met).count() as f64;
        let can_fail = Target::at_least("of those two targets, `ideal` misses", missed, 1.0);
        fitted.into_iter().chain([can_fail]).collect()
    }

    fn write_table(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        names: &[String],
        column: fn(&Standings) -> &[f64],
    ) -> fmt::Result {
        writeln!(f, "\n{title:44} witness  fitted typical   ideal")?;
        for (row, name) in names.iter().enumerate() {
            write!(f, "  {name:42}{:8.1}", column(&self.witness)[row])?;
            for simulator in &self.simulators {
                write!(f, "{:8.1}", column(&simulator.standings)[row])?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for TournamentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { strategies, witness_matches, pauses, simulators, .. } = self;
        let pair_name = |[a, b]: [usize; 2]| format!("{} against {}", strategies[a], strategies[b]);
        let pair_names: Vec<_> = pairs(strategies.len()).map(pair_name).collect();
        self.write_table(f, "% of a pair's matches won", &pair_names, |all| &all.win_rates)?;
        self.write_table(f, "% of all matches won", strategies, |all| &all.win_shares)?;
        self.write_table(f, "% of shots that truly hit", strategies, |all| &all.hit_rates)?;
        writeln!(f, "\n{:52}  fitted typical   ideal", "Beside the witness")?;
        for (name, [fitted, typical, ideal]) in [
            ("Kendall's tau", simulators.each_ref().map(|one| one.tau)),
            (
                "points between two samples of the simulator",
                simulators.each_ref().map(|one| one.chance_difference),
            ),
            (
                "points off the witness beyond that",
                simulators.each_ref().map(|one| one.excess_difference),
            ),
        ] {
            writeln!(f, "  {name:50}{fitted:8.2}{typical:8.2}{ideal:8.2}")?;
        }
        writeln!(f, "\nThe arena paused {} times in {witness_matches} matches.", pauses.len())?;
        pauses.iter().take(MAX_LISTED_PAUSES).try_for_each(|cause| writeln!(f, "  {cause}"))
    }
}
