//! Plays a replay's actions again, on the recorded poses or in the simulator.
//!
//! A seat is one strategy's slot in a match, and it forfeits if its strategy fails. A digest is a
//! hash of every tick's state so far.

use botfield_core::{Actuation, Game, IEnvironment, Match, Report, Result, Sensed};

use crate::replay::{Notes, Playback, RecordedFrame, RecordedStep, ReplayEntry, ReplayReader};

/// An allowance for rounding when times are compared, in seconds.
const TIME_TOLERANCE: f64 = 1e-9;

/// A match that was played again from a replay, and how it compares with the recording.
pub struct ReplayedMatch<G: Game, E> {
    /// The match, in the state in which replaying stopped.
    pub r#match: Match<G, E>,
    /// The result of playing the match again.
    pub report: Report,
    /// The result that the replay holds, or `None` if replaying stopped before reaching one.
    pub recorded: Option<Report>,
    /// The first tick whose digest differs from the recorded one.
    pub(crate) diverged_at: Option<u64>,
}

/// Receives the events of a match that is played again from a replay.
pub trait ReplayObserver<G: Game, E> {
    /// Called just before a tick is played with these actions. Returning false stops the replaying.
    fn before_tick(&mut self, r#match: &Match<G, E>, actions: &[G::Action]) -> bool;
    /// Called just before a seat forfeits.
    fn before_forfeit(&mut self, _match: &Match<G, E>, _seat: usize) {}
    /// Called with what a strategy printed, drew and plotted.
    fn noted(&mut self, _notes: Notes) {}
    /// Called with a camera frame, which arrives a few ticks after the tick that it belongs to.
    fn on_frame(&mut self, _picture: RecordedFrame) {}
}

/// An observer that stops the replaying after this many seconds of game time.
pub struct StopAt(pub f64);

impl<G: Game, E: IEnvironment> ReplayObserver<G, E> for StopAt {
    fn before_tick(&mut self, r#match: &Match<G, E>, _: &[G::Action]) -> bool {
        let Self(stop_time) = *self;
        let next_tick_end = (r#match.ticks() + 1) as f64 * r#match.setup().tick;
        next_tick_end <= stop_time + TIME_TOLERANCE
    }
}

/// Plays the match again by applying the game's rules to the recorded poses.
pub fn replay_recorded<G: Game>(
    reader: &mut ReplayReader,
    observer: &mut dyn ReplayObserver<G, Playback>,
) -> Result<ReplayedMatch<G, Playback>> {
    replay_in(reader, Playback::default(), Playback::set_next_report, observer)
}

/// Simulates the whole match again from the recorded actions.
pub(crate) fn replay_in_simulator<G: Game, E: IEnvironment>(
    reader: &mut ReplayReader,
    simulator: E,
) -> Result<ReplayedMatch<G, E>> {
    replay_in(reader, simulator, |_, _, _| {}, &mut StopAt(f64::INFINITY))
}

/// Steps a match through the replay's entries. Before each step, `set_next_report` may give the
/// environment what was recorded for that step.
fn replay_in<G: Game, E: IEnvironment>(
    reader: &mut ReplayReader,
    mut environment: E,
    set_next_report: impl Fn(&mut E, Sensed, Vec<Actuation>),
    observer: &mut dyn ReplayObserver<G, E>,
) -> Result<ReplayedMatch<G, E>> {
    let names = reader.header().seats.clone();
    let seed = reader.header().seed;
    let mut game = reader.game::<G>()?;
    let Some(ReplayEntry::<G::Action>::Step(first)) = reader.next_entry()? else {
        return Err(reader.damaged("it ends before the match begins"));
    };
    set_next_report(&mut environment, first.sensed, first.commands);
    first.ruling.into_iter().for_each(|ruling| game.set_next_ruling(*ruling));
    let mut r#match = Match::new(game, environment, seed).map_err(|error| reader.damaged(error))?;
    let mut faults = vec![None; names.len()];
    let mut recorded: Option<Report> = None;
    let mut diverged_at = None;
    while let Some(entry) = reader.next_entry()? {
        match entry {
            ReplayEntry::Step(RecordedStep { actions: Some(actions), .. })
                if !observer.before_tick(&r#match, &actions) =>
            {
                break;
            }
            // The operator moved a robot or an obstacle during a pause.
            ReplayEntry::Drag(placement) => _ = botfield_sim::drag(&mut r#match, placement),
            ReplayEntry::Notes(notes) => observer.noted(notes),
            ReplayEntry::Picture(picture) => observer.on_frame(picture),
            ReplayEntry::Step(step) => {
                set_next_report(r#match.environment_mut(), step.sensed, step.commands);
                step.ruling.into_iter().for_each(|ruling| r#match.set_next_ruling(*ruling));
                let stepped = match &step.actions {
                    Some(actions) => r#match.step(actions),
                    None => r#match.wait(),
                };
                stepped.map_err(|error| reader.damaged(error))?;
                if diverged_at.is_none() && r#match.digest().to_string() != step.digest {
                    diverged_at = Some(step.tick);
                }
            }
            ReplayEntry::Forfeit(forfeit) => {
                let slot = faults.get_mut(forfeit.seat);
                *slot.ok_or_else(|| reader.damaged("a seat that doesn't exist forfeits"))? =
                    Some(forfeit.fault);
                observer.before_forfeit(&r#match, forfeit.seat);
                r#match.forfeit(forfeit.seat);
            }
            ReplayEntry::Result(report) => recorded = Some(report),
        }
    }
    let mut report = r#match.report(&names, &faults);
    // Only the recording can tell whether a match with no end of its own was finished or cut off.
    let was_finished = recorded.as_ref().is_some_and(|result| result.reason == Report::FINISHED);
    if was_finished && r#match.game().seconds_left().is_infinite() {
        report.reason = Report::FINISHED.into();
    }
    let recorded_teams = recorded.iter_mut().flat_map(|result| &mut result.teams);
    for (recorded, replayed) in recorded_teams.zip(&mut report.teams) {
        // A result from before a statistic was kept has none to compare.
        for (name, total) in &replayed.stats {
            recorded.stats.entry(name.clone()).or_insert(*total);
        }
        if recorded.largest_lead == 0 {
            recorded.largest_lead = replayed.largest_lead;
        }
        // No strategy runs here, so only the recording knows what they cost.
        replayed.cpu_ms = recorded.cpu_ms;
    }
    Ok(ReplayedMatch { report, r#match, recorded, diverged_at })
}
