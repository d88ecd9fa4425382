//! How often anyone may ask.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Instant;

use crate::locked;

/// Beyond this, those who have paid up are forgotten.
const MAX_PAYERS: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Payer {
    /// For any request. A whole class may share one address.
    Computer(IpAddr),
    /// For a team's request that only reads.
    Reader(i64),
    /// For a team's request that makes the server work or write.
    Team(i64),
}

impl Payer {
    /// How many requests may come at once, and the seconds that each takes to pay off.
    fn terms(self) -> (f64, f64) {
        match self {
            Self::Computer(_) => (1000.0, 0.002),
            Self::Reader(_) => (300.0, 0.02),
            Self::Team(_) => (40.0, 2.0),
        }
    }
}

pub struct Limits {
    began: Instant,
    /// When each will have paid for all that it asked.
    paid_up: Mutex<HashMap<Payer, f64>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { began: Instant::now(), paid_up: Mutex::default() }
    }
}

impl Limits {
    pub(super) fn allow(&self, payer: Payer) -> bool {
        self.allow_at(payer, self.began.elapsed().as_secs_f64())
    }

    fn allow_at(&self, payer: Payer, now: f64) -> bool {
        let ((burst, cost), mut payers) = (payer.terms(), locked(&self.paid_up));
        if payers.len() > MAX_PAYERS {
            payers.retain(|_, paid_up| *paid_up > now);
        }
        let paid_up = payers.entry(payer).or_default();
        let is_allowed = *paid_up - now <= (burst - 1.0) * cost;
        if is_allowed {
            *paid_up = paid_up.max(now) + cost;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_gets_a_burst_and_then_its_rate_and_no_other_team_pays() {
        let limits = Limits::default();
        let allowed =
            |team, now| (0..100).filter(|_| limits.allow_at(Payer::Team(team), now)).count();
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
