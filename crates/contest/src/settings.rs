//! What the organiser decides.

use std::net::SocketAddr;

use botfield_core::{Error, Result, require_within};
use serde::{Deserialize, Serialize};

use super::{referee, roster};

/// Milliseconds since 1970.
pub type Time = i64;

pub(super) fn now() -> Time {
    jiff::Timestamp::now().as_millisecond()
}

/// All that decides how a match goes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub game: String,
    /// YAML, as `--config` takes it.
    pub config: String,
    /// YAML, or a profile's name.
    pub profile: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub name: String,
    pub listen: SocketAddr,
    /// The address on the cards.
    pub url: String,
    pub rules: Rules,
    pub opens: Option<Time>,
    pub closes: Option<Time>,
    /// Teams and the hall see no submission's rating from this until the finals.
    pub freezes: Option<Time>,
    pub share_rivals: bool,
    /// For each pair on the ladder. More gives surer ratings, later.
    pub matches: u32,
    /// Seconds of CPU.
    pub compile_time: f64,
    /// Counts the changes of the rules, each of which begins a new ladder.
    pub edition: i64,
    /// Keeps the seeds from being known beforehand.
    pub salt: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Phase {
    Early,
    Open,
    Closed,
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        roster::checked_name(&self.name).map_err(|error| error.about("the contest's name"))?;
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
        referee::describe(&self.rules).map(drop)
    }

    pub(super) fn phase(&self, time: Time) -> Phase {
        match (self.opens, self.closes) {
            (Some(opens), _) if time < opens => Phase::Early,
            (_, Some(closes)) if time >= closes => Phase::Closed,
            _ => Phase::Open,
        }
    }

    /// Of each pair on the ladder. A round is one seed, from both seats.
    pub(super) fn rounds(&self) -> i64 {
        i64::from(self.matches / 2)
    }

    /// The seed of a round between two submissions, whichever sits first.
    pub(super) fn seed(&self, [a, b]: [i64; 2], round: i64) -> u32 {
        let bytes = [a.min(b), a.max(b), round].map(i64::to_le_bytes).concat();
        xxhash_rust::xxh64::xxh64(&bytes, self.salt.into()) as u32
    }
}
