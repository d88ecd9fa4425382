//! Writes the commands that the advice suggests.

use botfield_control::Profile;

use super::floor_match::{FloorMatch, NamedProfile};
use super::paths::BodyKind;
use crate::strategy::quote_for_shell;

/// A replay names neither of its files, so the commands use the manual's names.
const SITE_FILE: &str = "site.yaml";
const PROFILE_FILE: &str = "hall.yaml";

/// The commands that measure the arena on which a match was played.
pub(super) struct Commands {
    /// The flags that name the arena.
    arena: String,
    is_virtual: bool,
    /// The profile's file, quoted.
    profile: String,
    /// Whether that profile has measurements to add to.
    is_measured: bool,
}

impl Commands {
    pub fn new(played: &FloorMatch, named: Option<&NamedProfile>, is_measured: bool) -> Self {
        let has_ball = played.paths.bodies.iter().any(|body| body.kind == BodyKind::Ball);
        let arena = match played.header.rig_seed {
            Some(seed) => {
                format!("--virtual --seed {seed}{}", if has_ball { " --ball" } else { "" })
            }
            None => format!("--site {SITE_FILE}"),
        };
        let file =
            named.map(|named| named.name.as_str()).filter(|name| Profile::built_in(name).is_none());
        let profile = quote_for_shell(file.unwrap_or(PROFILE_FILE));
        Self { arena, is_virtual: played.header.rig_seed.is_some(), profile, is_measured }
    }

    /// Returns the command that measures everything.
    pub fn measure_all(&self) -> String {
        self.measure("")
    }

    /// Returns the command that measures one robot. The rig can only measure all of its robots.
    pub fn measure_robot(&self, name: &str) -> String {
        if self.is_virtual || !self.is_measured {
            return self.measure_all();
        }
        let separator = if name.starts_with('-') { '=' } else { ' ' };
        self.measure(&format!(" --robot{separator}{}", quote_for_shell(name)))
    }

    /// Returns the command that tests how a strategy takes small errors of the profile.
    pub fn check_strategy(&self) -> String {
        format!("botfield check STRATEGY --profile {}", self.profile)
    }

    fn measure(&self, robot: &str) -> String {
        let Self { arena, profile, .. } = self;
        let earlier =
            if self.is_measured { format!(" --profile {profile}") } else { String::new() };
        format!("botfield calibrate dynamics {arena}{robot}{earlier} --out {profile}")
    }
}
