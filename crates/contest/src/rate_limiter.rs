//! Limits the rate of requests to the contest server, with the generic cell rate algorithm (a leaky
//! bucket).

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Instant;

use crate::mutex::locked;

/// When there are more buckets than this, the empty ones are removed.
const MAX_BUCKETS: usize = 4096;

/// Whose limit a request counts against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Requester {
    /// An IP address, for any request. A whole class may share one.
    Computer(IpAddr),
    /// A team, for a request that only reads.
    TeamRead(i64),
    /// A team, for saving a draft.
    TeamAutosave(i64),
    /// A team, for a request that makes the server work or write.
    TeamWrite(i64),
}

struct Quota {
    /// How many requests may come at once.
    burst: f64,
    /// The seconds between requests at the sustained rate.
    interval: f64,
}

impl Requester {
    fn quota(self) -> Quota {
        match self {
            Self::Computer(_) => Quota { burst: 1000.0, interval: 0.002 },
            Self::TeamRead(_) => Quota { burst: 300.0, interval: 0.02 },
            Self::TeamAutosave(_) => Quota { burst: 60.0, interval: 0.25 },
            Self::TeamWrite(_) => Quota { burst: 40.0, interval: 2.0 },
        }
    }
}

pub(crate) struct RateLimiter {
    began: Instant,
    /// When each requester's bucket will have drained, in seconds since `began`.
    empty_at: Mutex<HashMap<Requester, f64>>,
}

impl Default for RateLimiter {
    fn default() -> Self {
        Self { began: Instant::now(), empty_at: Mutex::default() }
    }
}

impl RateLimiter {
    /// Returns whether a request is allowed now, and counts it if so.
    pub(super) fn allow(&self, requester: Requester) -> bool {
        self.allow_at(requester, self.began.elapsed().as_secs_f64())
    }

    fn allow_at(&self, requester: Requester, now: f64) -> bool {
        let Quota { burst, interval } = requester.quota();
        let mut buckets = locked(&self.empty_at);
        if buckets.len() > MAX_BUCKETS {
            buckets.retain(|_, empty_at| *empty_at > now);
        }
        let empty_at = buckets.entry(requester).or_default();
        // Each request adds `interval` seconds to its bucket, which has room for `burst` of them.
        let is_allowed = *empty_at - now <= (burst - 1.0) * interval;
        if is_allowed {
            *empty_at = empty_at.max(now) + interval;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_gets_a_burst_and_then_its_rate_and_no_other_team_pays() {
        let rate_limiter = RateLimiter::default();
        // Counts how many of 100 requests pass at `now` seconds. The quota is 40, then one each 2
        // s.
        let allowed = |team, now| {
            (0..100).filter(|_| rate_limiter.allow_at(Requester::TeamWrite(team), now)).count()
        };
        assert_eq!(
            [
                allowed(1, 0.0),
                allowed(1, 1.0),
                allowed(1, 10.0),
                allowed(2, 10.0),
                allowed(1, 999.0)
            ],
            [40, 0, 5, 40, 40]
        );
    }
}
