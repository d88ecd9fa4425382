//! The order of submissions and picks, and whether the contest is frozen or closed.
//!
//! The system clock can be set back, so it only triggers the freeze and the close. Order comes from
//! a counter.
//!
//! A *pick* is a team's choice of the submission that counts for it. From the *freeze* until the
//! finals, the public standings ignore newer submissions and picks. The *close* ends submitting.

use botfield_core::{Error, Result};

use super::Db;
use crate::settings::{Phase, Settings, Time, now};

/// A sequence number, which orders all submissions and picks.
pub(crate) type Sequence = i64;

// The names of three facts, which are the JSON values that the database keeps by name.
const SEQUENCE_KEY: &str = "sequence";
const FREEZE_KEY: &str = "freeze";
const CLOSED_KEY: &str = "closed";

impl Db<'_> {
    fn last_sequence(&self) -> Result<Sequence> {
        Ok(self.fact(SEQUENCE_KEY)?.unwrap_or(0))
    }

    /// Takes the next sequence number, which must be done in a transaction. The first one after the
    /// freeze time also records where the freeze lies.
    pub(crate) fn next_sequence(&self) -> Result<Sequence> {
        self.set_fact(FREEZE_KEY, &self.last_before_freeze()?)?;
        let next = self.last_sequence()? + 1;
        self.set_fact(SEQUENCE_KEY, &next).map(|()| next)
    }

    /// Returns the last sequence number before the freeze, if the freeze has begun.
    fn last_before_freeze(&self) -> Result<Option<Sequence>> {
        // This is read before the recorded freeze. If a late submission arrives between the two
        // reads, it records the freeze, so it is never taken for one from before the freeze.
        let last = self.last_sequence()?;
        let has_come = self.settings()?.freezes.is_some_and(|time| time <= now());
        Ok(self.fact(FREEZE_KEY)?.or(has_come.then_some(last)))
    }

    /// Returns the last sequence number that the public standings include, if they are frozen. The
    /// finals lift the freeze, unless they are cancelled.
    pub(crate) fn frozen_at(&self) -> Result<Option<Sequence>> {
        if self.is_in_finals()? { Ok(None) } else { self.last_before_freeze() }
    }

    pub(crate) fn phase(&self) -> Result<Phase> {
        let is_closed = self.is_in_finals()? || self.fact(CLOSED_KEY)? == Some(true);
        Ok(if is_closed { Phase::Closed } else { self.settings()?.phase(now()) })
    }

    /// Records a freeze or a close whose time has come, so that it lasts even if the clock is set
    /// back.
    pub(crate) fn latch_deadlines(&self) -> Result<()> {
        let must_close = || -> Result<bool> {
            Ok(self.settings()?.phase(now()) == Phase::Closed
                && self.fact(CLOSED_KEY)? != Some(true))
        };
        let is_closing = must_close()?;
        let is_freezing = self.last_before_freeze()? != self.fact(FREEZE_KEY)?;
        if !is_closing && !is_freezing {
            return Ok(());
        }
        self.transaction(|| {
            if must_close()? {
                self.set_fact(CLOSED_KEY, &true)?;
            }
            self.set_fact(FREEZE_KEY, &self.last_before_freeze()?)
        })
    }

    /// Returns the last sequence number at a time in the past. An entry that is dated in the future
    /// was made before the clock was set back, so it counts as earlier.
    fn last_sequence_at(&self, time: Time) -> Result<Sequence> {
        let sql = "SELECT max(sequence) FROM (SELECT sequence, time FROM submissions UNION ALL
                   SELECT sequence, time FROM picks) WHERE time <= ? OR time > ?";
        Ok(self.query_one(sql, [time, now()], |row| row.get(0))?.flatten().unwrap_or(0))
    }

    /// Applies the times in `new` that have passed already. A freeze that has begun is never moved
    /// later, since that would reveal what it hides.
    pub(crate) fn change_times(&self, old: &Settings, new: &mut Settings) -> Result<()> {
        let has_come = |time: &Time| *time <= now();
        if new.closes != old.closes {
            self.set_fact(CLOSED_KEY, &new.closes.as_ref().is_some_and(has_come))?;
        }
        if new.freezes == old.freezes {
            return Ok(());
        }
        let requested_freeze =
            new.freezes.filter(has_come).map(|time| self.last_sequence_at(time)).transpose()?;
        let freeze = match (self.last_before_freeze()?, requested_freeze) {
            (Some(_), None) if new.freezes.is_some() => {
                let error = Error::input(
                    "the standings are frozen already, and a later time would show them",
                );
                return Err(error.hint("if that is meant, end the freeze first"));
            }
            (Some(frozen), Some(requested_freeze)) => {
                new.freezes = new.freezes.min(old.freezes);
                Some(frozen.min(requested_freeze))
            }
            (_, requested_freeze) => requested_freeze,
        };
        self.set_fact(FREEZE_KEY, &freeze)
    }
}
