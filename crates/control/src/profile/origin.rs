//! What a profile was measured on, so that measurements of different things are never combined.
//!
//! A profile holds an arena's delays, noise and motor response.

use std::fmt;

use botfield_core::{Error, Result};

use super::Profile;

/// The source of a profile's measurements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Real robots in a real arena.
    RealRobots,
    /// The virtual rig, which is emulated cameras and robots, as generated from this seed.
    Rig(u64),
    /// Matches in the simulator.
    Simulator,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RealRobots => f.write_str("real robots"),
            Self::Rig(seed) => write!(f, "the virtual rig with the seed {seed}"),
            Self::Simulator => f.write_str("the simulator"),
        }
    }
}

impl Profile {
    /// Returns the source of the measurements, or `None` if nothing was measured.
    pub fn origin(&self) -> Option<Origin> {
        let is_measured = !(self.uncertainty.is_empty() && self.robots.is_empty());
        is_measured.then_some(match self.rig_seed {
            _ if self.simulated => Origin::Simulator,
            Some(seed) => Origin::Rig(seed),
            None => Origin::RealRobots,
        })
    }

    /// Marks the profile as measured on `origin`. Fails if it holds measurements from another
    /// source.
    pub fn with_origin(self, origin: Origin) -> Result<Self> {
        if let Some(earlier) = self.origin().filter(|earlier| *earlier != origin) {
            let cause =
                format!("this would measure {origin}, and the profile to add to is of {earlier}");
            return Err(Error::input(cause)
                .hint("begin another profile: give `--profile typical`, and a new --out"));
        }
        let rig_seed = if let Origin::Rig(seed) = origin { Some(seed) } else { None };
        // A rig is laid out anew for each game, so it has no field of its own.
        let site = self.site.filter(|_| rig_seed.is_none());
        Ok(Self { rig_seed, site, simulated: origin == Origin::Simulator, ..self })
    }
}
