//! What a mission must provide: a name, default settings, a pool layout and scoring rules.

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
    pub format: MatchFormat,
    pub create: CreateMission,
}

/// Checks the settings, and returns a mission's pool and its rules.
pub(super) type CreateMission = fn(&Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid>;

/// A mission's rules, and the state that they keep during one period.
pub(super) trait Mission: Send + Sync {
    /// Resets the state at the start of a half, a turn or sudden death.
    fn begin_period(&mut self);

    /// Applies the rules after a tick.
    fn judge(&mut self, referee: &mut Referee<'_>);

    /// Adds the named values that strategies and the viewer get.
    fn publish(&self, _values: &mut Values) {}

    /// Draws the markings on the pool's floor.
    fn draw(&self, _layout: &PoolLayout, _scene: &mut Scene) {}

    /// Returns whether the fish with this number in its team must still touch the ball for the team
    /// to score. The `scripted` strategy asks this, with the values that it has seen.
    fn must_touch_ball(&self, _values: &Values, _number: usize) -> bool {
        false
    }
}
