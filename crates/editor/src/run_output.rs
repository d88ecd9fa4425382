//! Turns a run's build and replay into what its page shows: the result, the draft's errors and
//! warnings, and the data of the replay's page.

use std::path::Path;

use botfield_core::files::unwritable;
use botfield_core::{Colour, Game, Match, Report, Result};
use botfield_runtime::replay::{Notes, Playback, ReplayHeader, ReplayReader};
use botfield_runtime::strategy::Diagnostic;
use botfield_runtime::{ReplayObserver, replay_recorded};
use botfield_viewer::{ReplayPageBuilder, ReplaySite};

/// The most errors and warnings that a page gets. A strategy can print any number that look real.
const MAX_DIAGNOSTICS: usize = 100;

/// The draft's part in a run.
pub struct DraftSeat<'a> {
    /// The draft's file, as messages name it.
    pub file: &'a str,
    /// The draft's seat.
    pub seat: usize,
    /// The colour that each team wears.
    pub colours: &'a [Colour],
    /// What the compiler has said.
    pub build_log: &'a str,
}

/// What a run has produced.
pub struct RunOutput {
    /// The match's result, unless the draft didn't compile.
    pub(crate) report: Option<Report>,
    pub(crate) colours: Vec<Colour>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What the compiler has said, and the last output of a draft that failed.
    pub(crate) log: String,
    pub(crate) site: Option<ReplaySite>,
}

impl DraftSeat<'_> {
    fn diagnostics(&self, log: &str) -> Vec<Diagnostic> {
        let mut found = Diagnostic::find_in(log, self.file);
        found.truncate(MAX_DIAGNOSTICS);
        found
    }

    /// Returns the output of a draft that doesn't compile.
    pub fn not_compiled(&self) -> RunOutput {
        let log = self.build_log.trim().to_owned();
        RunOutput {
            report: None,
            colours: Vec::new(),
            diagnostics: self.diagnostics(&log),
            log,
            site: None,
        }
    }

    /// Returns the output of a match, without the logs, drawings and plots of other seats. `report`
    /// must be fit for the draft's team to see. The replay is written into the folder `scratch`.
    pub fn played<G: Game>(
        &self,
        report: Report,
        replay: &[u8],
        scratch: &Path,
    ) -> Result<RunOutput> {
        let path = scratch.join("run.mcap");
        std::fs::write(&path, replay).map_err(|error| unwritable(&path, &error))?;
        let mut reader = ReplayReader::open(&path)?;
        let header = ReplayHeader { colours: self.colours.to_vec(), ..reader.header().clone() };
        let page = ReplayPageBuilder::new(header);
        let mut own = OwnNotes { page, seat: self.seat, log: String::new() };
        let end = replay_recorded::<G>(&mut reader, &mut own)?.r#match;
        let site = own.page.finish(&end, end.scene(), &report)?;
        let failure = report.teams.get(self.seat).into_iter();
        let failure = failure.flat_map(|team| team.log.iter().chain(&team.detail));
        let failure = failure.map(|text| text.trim_end()).collect::<Vec<_>>().join("\n");
        Ok(RunOutput {
            diagnostics: self.diagnostics(&[self.build_log, &own.log, &failure].join("\n")),
            log: [self.build_log.trim(), &failure].join("\n").trim().into(),
            report: Some(report),
            colours: self.colours.to_vec(),
            site: Some(site),
        })
    }
}

/// Passes a replay on to its page, with the notes of one seat alone.
struct OwnNotes {
    page: ReplayPageBuilder,
    seat: usize,
    /// All that the seat has printed.
    log: String,
}

impl<G: Game> ReplayObserver<G, Playback> for OwnNotes {
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        self.page.before_tick(r#match, actions)
    }

    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, seat: usize) {
        self.page.before_forfeit(r#match, seat);
    }

    fn noted(&mut self, notes: Notes) {
        if notes.seat == self.seat {
            self.log += &notes.notebook.log;
            ReplayObserver::<G, Playback>::noted(&mut self.page, notes);
        }
    }
}
