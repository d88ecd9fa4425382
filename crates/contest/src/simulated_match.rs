//! Plays one of a contest's matches in the simulator, with the same runner as `botfield sim`.
//!
//! It also collects the first strategy's log and use of resources, for a submission's trial match.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{
    Error, Game, GameDefinition, MatchSnapshot, Notebook, Observer, Playable, Report, Result, Usage,
};
use botfield_games::GameVisitor;
use botfield_runtime::replay::SavedReplay;
use botfield_runtime::strategy::{Program, StrategySource, StrategySpec};
use botfield_runtime::{MatchRunner, ReplayTarget};

use super::Rules;

const MAX_LOG_BYTES: usize = 16 << 10;

/// The strategy in one seat, which is one side of the match.
pub(super) enum Contestant {
    Program {
        name: String,
        program: Box<Program>,
    },
    /// The built-in strategy with this name.
    Sample(String),
}

impl Contestant {
    pub fn name(&self) -> &str {
        let (Self::Program { name, .. } | Self::Sample(name)) = self;
        name
    }
}

/// A simulated match that is ready to be played.
pub(super) struct SimulatedMatch<'a> {
    pub rules: &'a Rules,
    /// Whether the game's referee, if it has one, runs in the sandbox.
    pub is_confined: bool,
    pub contestants: [Contestant; 2],
    pub seed: u32,
    /// The match's length in seconds, in place of the one in the rules.
    pub duration: Option<f64>,
    /// The number of ticks after which `stop` is set, which leaves the rules as they are.
    pub stop_after: Option<u32>,
    pub keeps_replay: bool,
    /// Interrupts the match when it is set.
    pub stop: &'a AtomicBool,
}

/// What a simulated match produced.
pub(super) struct MatchOutput {
    pub report: Report,
    pub replay: Option<Vec<u8>>,
    /// The first [`MAX_LOG_BYTES`] that the first seat printed, and the warnings after them.
    pub log: String,
    /// The first seat's use of resources, if it played to the end.
    pub usage: Option<Usage>,
}

impl SimulatedMatch<'_> {
    pub fn play(self) -> Result<MatchOutput> {
        self.rules.stored_game().visit(self.is_confined, self)
    }

    /// Plays the match as `definition`, which must be the game of its rules.
    pub fn play_game<G: Playable>(self, definition: &GameDefinition<G>) -> Result<MatchOutput> {
        let (game, profile) = self.rules.set_up(definition, self.duration)?;
        let seed = self.seed.into();
        let entrants = self.contestants.into_iter().map(|contestant| {
            let spec = match contestant {
                Contestant::Program { name, program } => {
                    StrategySpec { name, kind: StrategySource::Program(*program) }
                }
                Contestant::Sample(name) => {
                    let found = G::built_ins().iter().find(|(known, _)| *known == name);
                    let built_in =
                        found.ok_or_else(|| Error::input(format!("this game has no `{name}`")))?;
                    StrategySpec { name, kind: StrategySource::BuiltIn(*built_in) }
                }
            };
            spec.entrant(definition.name)
        });
        let entrants = entrants.collect::<Result<Vec<_>>>()?;
        // Notes are a strategy's drawings and plots. They are limited so that they can't fill the
        // disk.
        let mut runner = MatchRunner::simulated(definition.name, game, profile, seed)?
            .stop_on(self.stop)
            .limiting_notes(true);
        let target = if self.keeps_replay { ReplayTarget::Memory } else { ReplayTarget::Nowhere };
        let mut first_seat = FirstSeatObserver::default();
        let mut tick_limit = TickLimit { last_tick: self.stop_after, stop: self.stop };
        let (report, saved) = runner
            .record(target, entrants, &mut [&mut first_seat, &mut tick_limit])?
            .into_result()?;
        Ok(MatchOutput {
            report,
            replay: saved.and_then(SavedReplay::into_bytes),
            log: first_seat.log,
            usage: first_seat.usage,
        })
    }
}

impl GameVisitor for SimulatedMatch<'_> {
    type Output = MatchOutput;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Self::Output> {
        self.play_game(&definition)
    }
}

/// Interrupts a match at its last tick, if it has one.
struct TickLimit<'a> {
    last_tick: Option<u32>,
    stop: &'a AtomicBool,
}

impl<G: Game> Observer<G> for TickLimit<'_> {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        if self.last_tick.is_some_and(|last| snapshot.ticks >= u64::from(last)) {
            self.stop.store(true, Ordering::Relaxed);
        }
    }
}

/// Collects the first seat's log and use of resources.
#[derive(Default)]
struct FirstSeatObserver {
    log: String,
    usage: Option<Usage>,
}

impl<G: Game> Observer<G> for FirstSeatObserver {
    fn noted(&mut self, seat: usize, _: u64, Notebook { log, .. }: &Notebook) {
        if seat == 0 {
            let room = log.floor_char_boundary(MAX_LOG_BYTES.saturating_sub(self.log.len()));
            self.log += &log[..room];
            let is_advice =
                |line: &&str| line.contains(": warning: ") || line.starts_with("botfield: ");
            let cut_line = log[..room].rfind('\n').map_or(0, |end| end + 1);
            for line in log[cut_line..].lines().filter(is_advice) {
                if self.log.len() < 2 * MAX_LOG_BYTES {
                    self.log +=
                        &format!("{}{line}\n", if self.log.ends_with('\n') { "" } else { "\n" });
                }
            }
        }
    }

    fn measured(&mut self, seat: usize, usage: Usage) {
        if seat == 0 {
            self.usage = Some(usage);
        }
    }
}
