//! Removes other teams' logs, drawings and error details from a contest's match before a team sees
//! it.
//!
//! A seat is a side in a match. A replay's *notes* are what a strategy printed, drew and plotted. A
//! *verdict* says only how a strategy ended, such as by a crash or a timeout.

use std::path::Path;

use botfield_core::{Report, Result};
use botfield_runtime::replay::{ReplayEntry, ReplayHeader, ReplayReader, ReplayWriter};
use serde_json::{Value, json};

use super::store::MatchRecord;
use super::team_colours::match_colours;

/// The text that replaces the cause of another team's failure.
const HIDDEN_DETAIL: &str = "only its own team sees why";

/// The id of the team that is looking, or `None` for the organiser. The organiser sees nothing
/// private, since their screen may be on show.
pub(super) type Viewer = Option<i64>;

/// Hides the CPU times of the seats that aren't the viewer's own, and why they failed.
pub(super) fn hide_private_results(report: &mut Report, is_own: impl Fn(usize) -> bool) {
    for (_, team) in report.teams.iter_mut().enumerate().filter(|(seat, _)| !is_own(*seat)) {
        team.detail = team.detail.take().map(|_| HIDDEN_DETAIL.into());
        team.log = team.log.take().map(|_| String::new());
        team.cpu_ms = None;
    }
}

impl MatchRecord {
    /// Returns the match as the API shows it to `viewer`.
    pub(super) fn to_json(&self, viewer: Viewer) -> Value {
        json!({
            "id": self.id,
            "kind": self.spec.kind,
            "state": self.state,
            "time": self.time,
            "seed": self.spec.seed,
            "names": self.names,
            "colours": match_colours(self.teams),
            "teams": self.teams,
            "submissions": self.spec.submissions(),
            "winner": self.winner,
            "ruling": self.ruling,
            "report": self.report.clone().map(|report| self.redacted(report, viewer)),
            "has_replay": self.has_replay,
        })
    }

    fn is_own_seat(&self, seat: usize, viewer: Viewer) -> bool {
        viewer.is_some() && self.teams.get(seat) == Some(&viewer)
    }

    /// Hides other teams' CPU times and why they failed, though not their verdicts, and updates the
    /// teams' names.
    fn redacted(&self, mut report: Report, viewer: Viewer) -> Report {
        report
            .teams
            .iter_mut()
            .zip(&self.names)
            .for_each(|(team, name)| team.name.clone_from(name));
        hide_private_results(&mut report, |seat| self.is_own_seat(seat, viewer));
        report
    }

    /// Copies a replay file, leaving out what `viewer` may not see.
    pub(super) fn write_redacted_replay(
        &self,
        from: &Path,
        to: &Path,
        viewer: Viewer,
    ) -> Result<()> {
        let mut reader = ReplayReader::open(from)?;
        let mut writer = ReplayWriter::create(
            to,
            &ReplayHeader {
                seats: self.names.to_vec(),
                colours: match_colours(self.teams).to_vec(),
                ..reader.header().clone()
            },
        )?;
        while let Some(entry) = reader.next_entry::<Value>()? {
            match entry {
                ReplayEntry::Step(step) => writer.step(&step),
                ReplayEntry::Drag(placement) => writer.drag(&placement),
                ReplayEntry::Picture(picture) => writer.picture(&picture),
                ReplayEntry::Notes(notes) if self.is_own_seat(notes.seat, viewer) => {
                    writer.notes(&notes)
                }
                ReplayEntry::Notes(_) => {}
                ReplayEntry::Forfeit(mut forfeit) => {
                    if !self.is_own_seat(forfeit.seat, viewer) {
                        forfeit.fault.detail = HIDDEN_DETAIL.into();
                        forfeit.fault.log = String::new();
                    }
                    writer.forfeit(&forfeit);
                }
                ReplayEntry::Result(report) => writer.result(&self.redacted(report, viewer)),
            }
        }
        writer.finish().map(drop)
    }
}
