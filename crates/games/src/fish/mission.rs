//! The interface of a mission, which is one of the fish game's sets of rules, such as water polo. A
//! mission provides a name, default settings, a pool layout and scoring rules.

use botfield_core::{Invalid, Scene};

use super::layout::PoolLayout;
use super::periods::MatchFormat;
use super::referee::Referee;
use super::settings::Settings;
use super::view::Values;

/// What is known of a mission before it is created.
pub(super) struct MissionDefinition {
    /// The name that `--game` takes. It begins with `fish-`.
    pub name: &'static str,
    /// YAML that overrides `resources/games/fish.yaml`. It must set `mission` to the name.
    pub settings: &'static str,
    /// Whether the teams play together in two halves, or one at a time in turns.
    pub format: MatchFormat,
    pub create: CreateMission,
}

/// Checks the settings, and returns a mission's pool and its rules.
pub(super) type CreateMission = fn(&Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid>;

/// A mission's rules, and the state that they keep during one period (a half, a turn or sudden
/// death).
pub(super) trait Mission: Send + Sync {
    /// Resets the state at the start of a period.
    fn begin_period(&mut self);

    /// Applies the rules after a tick. Through `referee` it reads positions and awards points.
    fn judge(&mut self, referee: &mut Referee<'_>);

    /// Adds the named values that strategies and the viewer get.
    fn publish(&self, _values: &mut Values) {}

    /// Draws the markings on the pool's floor.
    fn draw(&self, _layout: &PoolLayout, _scene: &mut Scene) {}

    /// Returns whether the fish with this number in its team must still touch the ball for the team
    /// to score. The built-in `scripted` strategy asks its own copy of the mission, so the answer
    /// must come from the published `values` alone.
    fn must_touch_ball(&self, _values: &Values, _number: usize) -> bool {
        false
    }
}
