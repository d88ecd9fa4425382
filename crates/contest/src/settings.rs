//! The contest's settings, which the organiser chooses.
//!
//! The ladder is the ranking from simulated matches between all teams. A seat is a side in a match.
//! Each team gets a printed card with the server's address and its token.

use std::net::SocketAddr;

use botfield_core::{Error, Result, require_within};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::rules::Rules;
use crate::team_names;

/// A time, in milliseconds since the Unix epoch.
pub type Time = i64;

pub(super) fn now() -> Time {
    jiff::Timestamp::now().as_millisecond()
}

/// A contest's settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The name on the pages and the cards.
    pub name: String,
    /// The address that the server listens on.
    pub listen: SocketAddr,
    /// The address that teams use, as printed on their cards.
    pub url: String,
    /// The game and its settings.
    pub rules: Rules,
    /// When submissions open. With `None` they are open from the start.
    pub opens: Option<Time>,
    /// When submissions close. With `None` they stay open until the finals.
    pub closes: Option<Time>,
    /// When the standings freeze. From then until the finals, the public standings ignore newer
    /// submissions, which keeps the outcome a surprise.
    pub freezes: Option<Time>,
    /// Whether teams may download their rivals' compiled strategies.
    pub share_rivals: bool,
    /// The number of matches that each pair plays on the ladder. More gives surer ratings, but
    /// takes longer.
    pub matches: u32,
    /// The limit for compiling a submission, in seconds of CPU time.
    pub compile_time: f64,
    /// The version of the rules. Each change of the rules raises it, and begins a new ladder.
    pub edition: i64,
    /// A secret that is mixed into the matches' seeds, so that teams can't predict them.
    pub salt: u64,
}

/// Whether submissions are not yet open, open, or closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Phase {
    Early,
    Open,
    Closed,
}

impl Settings {
    /// Fails if a setting is out of range. [`Rules::check`] checks the rules.
    pub fn check(&self) -> Result<()> {
        team_names::validate_name(&self.name)
            .map_err(|error| error.with_subject("the contest's name"))?;
        require_within("matches", self.matches, 2.0..=200.0, "")?;
        require_within("compile_time", self.compile_time, 1.0..=600.0, "seconds")?;
        if self.matches % 2 == 1 {
            return Err(Error::input("an odd number of matches would favour one seat")
                .hint("give an even one"));
        }
        let times = [self.opens, self.freezes, self.closes];
        if times
            .iter()
            .flatten()
            .any(|time| *time < 0 || jiff::Timestamp::from_millisecond(*time).is_err())
        {
            return Err(Error::input("a time is out of range").hint("give milliseconds since 1970"));
        }
        if self.opens.zip(self.closes).is_some_and(|(opens, closes)| closes <= opens) {
            return Err(Error::input("it would close before it opens")
                .hint("check both times, and their days"));
        }
        Ok(())
    }

    pub(super) fn phase(&self, time: Time) -> Phase {
        match (self.opens, self.closes) {
            (Some(opens), _) if time < opens => Phase::Early,
            (_, Some(closes)) if time >= closes => Phase::Closed,
            _ => Phase::Open,
        }
    }

    /// Returns the number of rounds that each pair plays on the ladder. A round is two matches on
    /// one seed, with the seats swapped.
    pub(super) fn rounds(&self) -> i64 {
        i64::from(self.matches / 2)
    }

    /// Returns the seed of a round between two submissions, whichever sits first.
    pub(super) fn seed(&self, [a, b]: [i64; 2], round: i64) -> u32 {
        let bytes = [a.min(b), a.max(b), round].map(i64::to_le_bytes).concat();
        // Teams see the seeds of the matches that they have played. Those must not give away the
        // salt, and so the seeds to come, as they would with a hash that can be inverted.
        let hash =
            Sha256::new().chain_update(self.salt.to_le_bytes()).chain_update(bytes).finalize();
        u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]])
    }
}
