//! Plays the pairings of floor matches again in the simulator.
//!
//! A pairing is the same strategies under the same settings and profile, in whichever seats. Its
//! simulated matches take turns at the seeds, seats and starting poses of its floor matches. With
//! other seeds, a layout that favours one side would be blamed on the physics.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{
    Actuation, Error, GameDefinition, IEnvironment, Physical, Placement, Playable, Pose, Random,
    Report, Result, Sensed, Setup, Verdict,
};
use botfield_sim::Simulator;
use rayon::prelude::*;
use serde::Deserialize;

use super::LeftOut;
use super::floor_match::FloorMatch;
use super::results::PairingResult;
use super::strategy_files::{SeatStrategy, StrategyFiles};
use crate::MatchRunner;
use crate::replay::{EnvironmentKind, ReplayHeader};
use crate::strategy::{StrategySpec, printable};

/// The standard deviation by which a start is moved along each axis, in metres. Without it, a
/// profile with no noise would play one match over and over.
const START_POSITION_SPREAD: f64 = 0.003;
/// The standard deviation by which a start is turned, in radians.
const START_ANGLE_SPREAD: f64 = 0.02;

/// How pairings are simulated.
pub struct SimulationOptions<'a> {
    /// The least number of matches for each pairing.
    pub matches: usize,
    /// The strategies' files that may be run.
    pub files: &'a StrategyFiles,
    /// Whether the user has named the game, and so accepts a referee that isn't the match's.
    pub is_game_named: bool,
    /// Interrupts the matches when it becomes true.
    pub stop: &'a AtomicBool,
    /// Is called after each match, on any thread.
    pub on_match: &'a (dyn Fn() + Sync),
}

/// The finished floor matches of the same strategies, settings and profile.
pub struct Pairing<'a> {
    /// The first match, in whose order the teams are listed.
    pub first: &'a FloorMatch,
    members: Vec<Member<'a>>,
}

/// One floor match of a pairing.
struct Member<'a> {
    played: &'a FloorMatch,
    /// For each of its teams, the team that has the same strategies in the first match.
    sides: Vec<usize>,
    winner: Option<usize>,
}

impl Member<'_> {
    /// Returns the index of the outcome in which `winner` wins. A draw comes last.
    fn outcome(&self, winner: Option<usize>) -> usize {
        winner.and_then(|team| self.sides.get(team).copied()).unwrap_or(self.sides.len())
    }
}

impl<'a> Pairing<'a> {
    /// Groups matches into pairings. Those whose results say nothing are added to `left_out`.
    pub fn group(matches: &'a [FloorMatch], left_out: &mut Vec<LeftOut>) -> Vec<Self> {
        let mut pairings: Vec<Self> = Vec::new();
        for played in matches {
            let winner = match played.winner() {
                Ok(winner) => winner,
                Err(error) => {
                    left_out.push(LeftOut::results(vec![played.name.clone()], &error));
                    continue;
                }
            };
            match pairings.iter_mut().find_map(|it| Some((sides(played, it.first)?, it))) {
                Some((sides, pairing)) => pairing.members.push(Member { played, sides, winner }),
                None => {
                    let sides = (0..played.team_count()).collect();
                    pairings.push(Self {
                        first: played,
                        members: vec![Member { played, sides, winner }],
                    });
                }
            }
        }
        pairings
    }

    /// Returns the names of its floor matches.
    pub fn match_names(&self) -> Vec<String> {
        self.members.iter().map(|member| member.played.name.clone()).collect()
    }

    /// Returns how many matches are simulated if at least `wanted` are: as many for each floor match.
    pub fn simulated_count(&self, wanted: usize) -> usize {
        wanted.next_multiple_of(self.members.len())
    }

    /// Plays the pairing in the simulator. The error says why it can't be played.
    pub fn simulate<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        options: &SimulationOptions<'_>,
    ) -> Result<PairingResult> {
        let mut notes = Vec::new();
        let lineups = self.members.iter().map(|Member { played, .. }| {
            let seats = 0..played.header.seats.len();
            seats.map(|seat| options.files.find::<G>(&strategy_in(played, seat))).collect()
        });
        let lineups: Vec<Vec<StrategySpec<G>>> = lineups.collect::<Result<_>>()?;
        let settings = self.settings(definition, options, &mut notes)?;
        let play = |index: usize| {
            let member = &self.members[index % self.members.len()];
            let specs = &lineups[index % self.members.len()];
            let game = G::new(settings.clone(), specs.len())?;
            let report =
                play_again(member.played, index, definition.name, game, specs, options.stop)?;
            (options.on_match)();
            Ok((member.outcome(report.winner), report))
        };
        let count = self.simulated_count(options.matches);
        let indices = (0..count).into_par_iter().filter(|_| !options.stop.load(Ordering::Relaxed));
        let reports: Vec<(usize, Report)> = indices.map(play).collect::<Result<_>>()?;

        let teams: Vec<String> =
            (0..self.first.team_count()).map(|it| self.first.team_name(it)).collect();
        let mut floor = vec![0; teams.len() + 1];
        let mut simulator = floor.clone();
        self.members.iter().for_each(|member| floor[member.outcome(member.winner)] += 1);
        let mut failure = None;
        for (outcome, report) in &reports {
            match report.teams.iter().find(|team| team.verdict != Verdict::Ok) {
                Some(team) => failure = Some(team),
                None => simulator[*outcome] += 1,
            }
        }
        if let Some(team) = failure {
            let failed = reports.len() - simulator.iter().sum::<usize>();
            let cause = format!(
                "{} failed ({}) in {failed} of {count} simulated matches",
                team.name, team.verdict
            );
            if 2 * failed > count {
                return Err(Error::input(cause).hint("`botfield check` shows why"));
            }
            notes.push(format!("{cause}, which don't count."));
        }
        if self.first.header.strategies.is_empty() && self.first.contest.is_none() {
            notes.push(
                "Some replays don't record which version of a strategy played. Today's files and \
                 built-in strategies stand in, and may have changed since."
                    .into(),
            );
        }
        let game = printable(&self.first.header.game);
        Ok(PairingResult { notes, ..PairingResult::new(game, teams, floor, simulator) })
    }

    /// Returns the recorded settings, with the simulated profile's values and the game's referee.
    fn settings<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        options: &SimulationOptions<'_>,
        notes: &mut Vec<String>,
    ) -> Result<G::Settings> {
        let FloorMatch { header, profile, .. } = self.first;
        let mut settings = G::Settings::deserialize(&header.settings)
            .map_err(|error| Error::input(error.to_string()))?;
        // The settings hold what the match's referee declared, with a hash of its source.
        let recorded = serde_json::to_value(&settings).ok();
        definition.attach_referee(&mut settings, header.seats.len())?;
        if serde_json::to_value(&settings).ok() != recorded {
            let cause = format!(
                "the referee of `{}` isn't the one that judged on the floor",
                definition.name
            );
            if !options.is_game_named {
                return Err(Error::input(cause)
                    .hint("name that one with --game, or this one to play with it all the same"));
            }
            notes.push(format!("Results may differ, since {cause}."));
        }
        if *profile != header.profile {
            let Physical { robot, obstacle, ball, .. } = profile.physical();
            G::adapt(&mut settings, &Physical { robot, obstacle, ball, ..Physical::default() });
        }
        // A game may prepare something slow in its settings, which every match can then share.
        Ok(G::new(settings, header.seats.len())?.settings().clone())
    }
}

fn strategy_in(played: &FloorMatch, seat: usize) -> SeatStrategy<'_> {
    let package = played.contest.as_ref().and_then(|entry| entry.packages.get(seat)?.as_deref());
    let identity = played.header.strategies.get(seat);
    SeatStrategy { name: &played.header.seats[seat], identity, package }
}

/// Returns the team of `first` that each team of `played` is, or `None` if they are two pairings.
fn sides(played: &FloorMatch, first: &FloorMatch) -> Option<Vec<usize>> {
    let [ours, theirs] = [played, first].map(|it| {
        let ReplayHeader { game, settings, profile, .. } = &it.header;
        (game, settings, profile, it.team_count(), it.contest.as_ref().map(|it| &it.referee))
    });
    if ours != theirs {
        return None;
    }
    let mut free: Vec<usize> = (0..first.team_count()).collect();
    let side_of = |team| {
        let is_same = |side: &usize| {
            let theirs = first.seats_of(*side).map(|seat| strategy_in(first, seat));
            played.seats_of(team).map(|seat| strategy_in(played, seat)).eq(theirs)
        };
        Some(free.remove(free.iter().position(is_same)?))
    };
    (0..played.team_count()).map(side_of).collect()
}

/// Plays a floor match's strategies from its seed and starts, with the noise that `attempt` gives.
fn play_again<G: Playable>(
    played: &FloorMatch,
    attempt: usize,
    game_name: &'static str,
    game: G,
    specs: &[StrategySpec<G>],
    stop: &AtomicBool,
) -> Result<Report> {
    let environment = FromFloorStarts {
        simulator: Simulator::new(played.profile.clone()),
        starts: &played.starts,
        random: Random::new(played.header.seed, &format!("attempt {attempt}")),
    };
    let header = ReplayHeader { mode: EnvironmentKind::Sim, ..played.header.clone() };
    let entrants = specs.iter().map(|spec| spec.entrant(game_name)).collect::<Result<_>>()?;
    MatchRunner::new(game, environment, header)?.stop_on(stop).run(entrants, &mut [])
}

/// The simulator, with its bodies about where they stood on the floor, and with noise of its own.
struct FromFloorStarts<'a> {
    simulator: Simulator,
    starts: &'a [Pose],
    random: Random,
}

impl IEnvironment for FromFloorStarts<'_> {
    fn restrict(&self, setup: &mut Setup) -> Result<()> {
        self.simulator.restrict(setup)
    }

    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        let mut setup = Setup { seed: self.random.bits(), ..setup.clone() };
        for (body, start) in setup.bodies.iter_mut().zip(self.starts) {
            body.start = Pose::new(
                start.x + self.random.noise(START_POSITION_SPREAD),
                start.y + self.random.noise(START_POSITION_SPREAD),
                start.angle + self.random.noise(START_ANGLE_SPREAD),
            );
        }
        self.simulator.initialize(&setup)
    }

    fn place(&mut self, placements: &[Placement]) {
        self.simulator.place(placements);
    }

    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        self.simulator.step(commands, sensed)
    }

    fn request_smoothed(&mut self) {
        self.simulator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.simulator.take_smoothed(poses);
    }
}
