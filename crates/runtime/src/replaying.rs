//! Plays a replay's actions again.

use botfield_core::{Game, IEnvironment, Match, Report, Result, Sensed};

use crate::replay::{Notes, Picture, Playback, RecordedStep, ReplayEntry, ReplayReader};

/// A match that was played again, beside what its replay says.
pub struct ReplayedMatch<G: Game, E> {
    pub r#match: Match<G, E>,
    /// The result of playing again.
    pub report: Report,
    /// The result that the replay holds, unless it was cut short.
    pub recorded: Option<Report>,
    /// The first tick whose digest is not the recorded one.
    pub parted_at: Option<u64>,
}

/// Follows a match that is played again.
pub trait ReplayObserver<G: Game, E> {
    /// Just before a tick is played with these actions. Returning false ends the rerun.
    fn before_tick(&mut self, r#match: &Match<G, E>, actions: &[G::Action]) -> bool;
    fn before_forfeit(&mut self, _match: &Match<G, E>, _seat: usize) {}
    fn noted(&mut self, _notes: Notes) {}
    /// It comes a few ticks after the one that it belongs to.
    fn pictured(&mut self, _picture: Picture) {}
}

/// Stops after this many seconds of play.
pub struct StopAt(pub f64);

impl<G: Game, E: IEnvironment> ReplayObserver<G, E> for StopAt {
    fn before_tick(&mut self, r#match: &Match<G, E>, _: &[G::Action]) -> bool {
        (r#match.ticks() + 1) as f64 * r#match.setup().tick <= self.0 + 1e-9
    }
}

/// Applies the rules to the recorded poses.
pub fn replay_recorded<G: Game>(
    reader: &mut ReplayReader,
    student: &mut dyn ReplayObserver<G, Playback>,
) -> Result<ReplayedMatch<G, Playback>> {
    rerun(reader, Playback::default(), Playback::cue, student)
}

/// Simulates the whole match afresh from the recorded actions.
pub fn replay_in_simulator<G: Game, E: IEnvironment>(
    reader: &mut ReplayReader,
    simulator: E,
) -> Result<ReplayedMatch<G, E>> {
    rerun(reader, simulator, |_, _| {}, &mut StopAt(f64::INFINITY))
}

fn rerun<G: Game, E: IEnvironment>(
    reader: &mut ReplayReader,
    mut environment: E,
    cue: impl Fn(&mut E, Sensed),
    student: &mut dyn ReplayObserver<G, E>,
) -> Result<ReplayedMatch<G, E>> {
    let (names, seed) = (reader.header().seats.clone(), reader.header().seed);
    let game = reader.game::<G>()?;
    let Some(ReplayEntry::<G::Action>::Step(first)) = reader.next_entry()? else {
        return Err(reader.damaged("it ends before the match begins"));
    };
    cue(&mut environment, first.sensed);
    let mut r#match = Match::new(game, environment, seed).map_err(|error| reader.damaged(error))?;
    let (mut faults, mut recorded, mut parted_at) = (vec![None; names.len()], None, None);
    while let Some(entry) = reader.next_entry()? {
        match entry {
            ReplayEntry::Step(RecordedStep { actions: Some(actions), .. })
                if !student.before_tick(&r#match, &actions) =>
            {
                break;
            }
            ReplayEntry::Drag(placement) => _ = botfield_sim::drag(&mut r#match, placement),
            ReplayEntry::Notes(notes) => student.noted(notes),
            ReplayEntry::Picture(picture) => student.pictured(picture),
            ReplayEntry::Step(step) => {
                cue(r#match.environment_mut(), step.sensed);
                let stepped = match &step.actions {
                    Some(actions) => r#match.step(actions),
                    None => r#match.wait(),
                };
                stepped.map_err(|error| reader.damaged(error))?;
                if parted_at.is_none() && r#match.digest().to_string() != step.digest {
                    parted_at = Some(step.tick);
                }
            }
            ReplayEntry::Forfeit(forfeit) => {
                let slot = faults.get_mut(forfeit.seat);
                *slot.ok_or_else(|| reader.damaged("a seat that doesn't exist forfeits"))? =
                    Some(forfeit.fault);
                student.before_forfeit(&r#match, forfeit.seat);
                r#match.forfeit(forfeit.seat);
            }
            ReplayEntry::Result(report) => recorded = Some(report),
        }
    }
    Ok(ReplayedMatch { report: r#match.report(&names, &faults), r#match, recorded, parted_at })
}
