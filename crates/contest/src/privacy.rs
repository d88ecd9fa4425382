//! A match as one team may see it: without the others' logs and drawings.

use std::path::Path;

use botfield_core::{Report, Result};
use botfield_runtime::replay::{ReplayEntry, ReplayHeader, ReplayReader, ReplayWriter};
use serde_json::{Value, json};

use super::store::{Record, Side};

const PRIVATE: &str = "only its own team sees why";

/// A team, or none for the organiser, whose screen the hall may see.
pub(super) type Viewer = Option<i64>;

impl Record {
    pub(super) fn to_json(&self, viewer: Viewer) -> Value {
        let submissions = self
            .fixture
            .sides
            .each_ref()
            .map(|side| if let Side::Submission(id) = side { Some(id) } else { None });
        json!({
            "id": self.id, "kind": self.fixture.kind, "state": self.state, "time": self.time, "seed": self.fixture.seed,
            "names": self.names, "teams": self.teams, "submissions": submissions, "winner": self.winner, "ruling": self.ruling,
            "report": self.report.clone().map(|report| self.redacted(report, viewer)), "has_replay": self.has_replay,
        })
    }

    fn is_own_seat(&self, seat: usize, viewer: Viewer) -> bool {
        viewer.is_some() && self.teams.get(seat) == Some(&viewer)
    }

    /// A verdict is public, and its cause isn't. The teams have their present names.
    fn redacted(&self, mut report: Report, viewer: Viewer) -> Report {
        report
            .teams
            .iter_mut()
            .zip(&self.names)
            .for_each(|(team, name)| team.name.clone_from(name));
        for (_, team) in
            report.teams.iter_mut().enumerate().filter(|(seat, _)| !self.is_own_seat(*seat, viewer))
        {
            (team.detail, team.log) = (
                team.detail.take().map(|_| PRIVATE.into()),
                team.log.take().map(|_| String::new()),
            );
        }
        report
    }

    pub(super) fn copy_replay(&self, from: &Path, to: &Path, viewer: Viewer) -> Result<()> {
        let mut reader = ReplayReader::open(from)?;
        let mut writer = ReplayWriter::create(
            to,
            &ReplayHeader { seats: self.names.to_vec(), ..reader.header().clone() },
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
                        (forfeit.fault.detail, forfeit.fault.log) = (PRIVATE.into(), String::new());
                    }
                    writer.forfeit(&forfeit);
                }
                ReplayEntry::Result(report) => writer.result(&self.redacted(report, viewer)),
            }
        }
        writer.finish().map(drop)
    }
}
