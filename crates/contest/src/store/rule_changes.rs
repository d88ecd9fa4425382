//! Changes the rules that a contest's database holds.
//!
//! The ladder is the ranking of all teams, and the finals are drawn from it. The *edition* is the
//! rules' version number, and each edition has a ladder of its own.

use botfield_core::{Error, Result};

use super::Db;
use crate::{Rules, Settings};

/// The name of the fact that says that the referee was replaced during the finals.
const OUTDATED_LADDER_KEY: &str = "outdated ladder";

impl Db<'_> {
    /// Completes the rules of a contest that was stored without its defaults. Its ladder stays.
    pub(super) fn migrate_rules(&self) -> Result<()> {
        if !self.settings()?.rules.defaults.is_empty() {
            return Ok(());
        }
        self.transaction(|| {
            let settings = self.settings()?;
            self.set_settings(&Settings { rules: settings.rules.migrated()?, ..settings })
        })
    }

    /// Puts `rules` into `settings`, which the caller saves in the same transaction.
    ///
    /// New rules begin a new ladder. During the finals only the referee may change, so that a
    /// faulty one costs none of the finals that have been played.
    pub(crate) fn change_rules(&self, settings: &mut Settings, rules: Rules) -> Result<()> {
        if rules == settings.rules {
            return Ok(());
        } else if !self.is_in_finals()? {
            settings.edition += 1;
        } else if rules == (Rules { referee: rules.referee.clone(), ..settings.rules.clone() }) {
            self.set_fact(OUTDATED_LADDER_KEY, &true)?;
        } else {
            return Err(Error::input("the rules can't change during the finals")
                .hint("call the finals off first"));
        }
        settings.rules = rules;
        self.release_held()
    }

    /// Returns whether the referee has been replaced since the current finals began.
    pub(crate) fn has_referee_changed_in_finals(&self) -> Result<bool> {
        Ok(self.fact(OUTDATED_LADDER_KEY)? == Some(true))
    }

    /// Begins a new ladder if the referee was replaced during finals that are now called off.
    pub(crate) fn renew_outdated_ladder(&self) -> Result<()> {
        if !self.has_referee_changed_in_finals()? {
            return Ok(());
        }
        let settings = self.settings()?;
        self.set_settings(&Settings { edition: settings.edition + 1, ..settings })?;
        self.set_fact(OUTDATED_LADDER_KEY, &false)
    }

    /// Checks the organiser's own referee, which runs unconfined for that, and makes it the
    /// contest's. Returns the new rules.
    pub fn replace_referee(&self, source: String) -> Result<Rules> {
        let old = self.settings()?.rules;
        let is_confined = false;
        let rules = old.changed_to(Rules { referee: Some(source), ..old.clone() }, is_confined)?;
        if rules.game != old.game {
            let cause = format!("its game is `{}`, and the contest's `{}`", rules.game, old.game);
            return Err(Error::input(cause)
                .hint("is it the right file? The organiser's page can change the game"));
        }
        self.transaction(|| {
            let mut settings = self.settings()?;
            self.change_rules(&mut settings, rules)?;
            self.set_settings(&settings).map(|()| settings.rules)
        })
    }
}
