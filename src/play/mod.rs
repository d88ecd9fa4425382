//! Running a match.

mod feeding;
mod game_loop;
pub(crate) mod league;
mod r#match;
mod recording;
mod rerun;
#[cfg(test)]
mod tests;

pub(crate) use feeding::Feeding;
pub(crate) use game_loop::{Moment, Observer, Pacing, Plan, play};
pub use r#match::Match;
pub(crate) use recording::Recording;
pub(crate) use rerun::{Rerun, Student, Until, rerun_recorded, rerun_simulated};

/// How many matches can run at once, unless the user says otherwise.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
