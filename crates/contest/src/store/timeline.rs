//! What came before what, and whether the contest is frozen or closed. A clock can be put back, so
//! it only says when those begin, and all order is by a counter.

use botfield_core::{Error, Result};

use super::Db;
use crate::settings::{Phase, Settings, Time, now};

/// The place of a submission or a pick among all of them.
pub(crate) type Sequence = i64;

const SEQUENCE: &str = "sequence";
const FREEZE: &str = "freeze";
const CLOSED: &str = "closed";

impl Db<'_> {
    fn last_sequence(&self) -> Result<Sequence> {
        Ok(self.fact(SEQUENCE)?.unwrap_or(0))
    }

    /// It must be taken in a transaction. The first one after the freeze fixes where that lies.
    pub(crate) fn next_sequence(&self) -> Result<Sequence> {
        self.set_fact(FREEZE, &self.freeze()?)?;
        let next = self.last_sequence()? + 1;
        self.set_fact(SEQUENCE, &next).map(|()| next)
    }

    fn freeze(&self) -> Result<Option<Sequence>> {
        // This is read first. Whatever is added between the two reads has fixed the freeze.
        let last = self.last_sequence()?;
        let has_come = self.settings()?.freezes.is_some_and(|time| time <= now());
        Ok(self.fact(FREEZE)?.or(has_come.then_some(last)))
    }

    /// The last place that teams and the hall see, if the standings are frozen. The finals lift that,
    /// unless they are called off.
    pub(crate) fn frozen_at(&self) -> Result<Option<Sequence>> {
        if self.is_in_finals()? { Ok(None) } else { self.freeze() }
    }

    pub(crate) fn phase(&self) -> Result<Phase> {
        let is_closed = self.is_in_finals()? || self.fact(CLOSED)? == Some(true);
        Ok(if is_closed { Phase::Closed } else { self.settings()?.phase(now()) })
    }

    /// Makes a freeze or a close last once its time has come, whatever the clock says later.
    pub(crate) fn fix_times(&self) -> Result<()> {
        let is_due = || -> Result<_> {
            let closes =
                self.settings()?.phase(now()) == Phase::Closed && self.fact(CLOSED)? != Some(true);
            Ok((closes, self.freeze()? != self.fact(FREEZE)?))
        };
        if is_due()? == (false, false) {
            return Ok(());
        }
        self.atomically(|| {
            is_due()?.0.then(|| self.set_fact(CLOSED, &true)).transpose()?;
            self.set_fact(FREEZE, &self.freeze()?)
        })
    }

    /// For a freeze that is set to a time gone by. What is stamped ahead of the clock came earlier.
    fn last_sequence_at(&self, time: Time) -> Result<Sequence> {
        let sql = "SELECT max(sequence) FROM (SELECT sequence, time FROM submissions UNION ALL
                   SELECT sequence, time FROM picks) WHERE time <= ? OR time > ?";
        Ok(self.row(sql, [time, now()], |row| row.get(0))?.flatten().unwrap_or(0))
    }

    /// Carries out the times of `new` that have come already. A freeze that has begun is never moved
    /// later, since that would show what it hides.
    pub(crate) fn change_times(&self, old: &Settings, new: &mut Settings) -> Result<()> {
        let has_come = |time: &Time| *time <= now();
        if new.closes != old.closes {
            self.set_fact(CLOSED, &new.closes.as_ref().is_some_and(has_come))?;
        }
        if new.freezes == old.freezes {
            return Ok(());
        }
        let asked =
            new.freezes.filter(has_come).map(|time| self.last_sequence_at(time)).transpose()?;
        let freeze = match (self.freeze()?, asked) {
            (Some(_), None) if new.freezes.is_some() => {
                let error = Error::input(
                    "the standings are frozen already, and a later time would show them",
                );
                return Err(error.hint("if that is meant, end the freeze first"));
            }
            (Some(frozen), Some(asked)) => {
                new.freezes = new.freezes.min(old.freezes);
                Some(frozen.min(asked))
            }
            (_, asked) => asked,
        };
        self.set_fact(FREEZE, &freeze)
    }
}
