//! The mission (set of rules) `fish-ring`: one robot fish must keep the ball in the middle of the
//! pool for some seconds. It is the example in `docs/contributor/fish-missions.md`, and only the
//! tests compile it. Lengths are in metres.

use botfield_core::{Invalid, Pose, Vec2};

use crate::fish::area::Area;
use crate::fish::layout::PoolLayout;
use crate::fish::mission::{Mission, MissionDefinition};
use crate::fish::periods::MatchFormat;
use crate::fish::referee::Referee;
use crate::fish::settings::{Ball, Settings};
use crate::fish::view::Values;

pub(super) const DEFINITION: MissionDefinition = MissionDefinition {
    name: "fish-ring",
    settings: "mission: fish-ring\nrules: { hold: 3 }",
    format: MatchFormat::Turns,
    create,
};

struct Ring {
    ticks_needed: u32,
    /// The ticks for which the ball has been in the target without a break.
    ticks_held: u32,
}

fn create(settings: &Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid> {
    let [hold_seconds] = settings.rule_values([("hold", 0.1..=60.0, "seconds")])?;
    let pool_size = [3.0, 2.0];
    let mut layout = PoolLayout::new(settings, pool_size);
    layout.fish = vec![Pose::at(layout.centre_plus(-1.1, 0.0), 0.0)];
    layout.balls = vec![Ball::at(layout.centre_plus(-0.7, 0.3))];
    layout.target = Area::new(layout.centre(), Vec2::splat(0.5));
    Ok((layout, Box::new(Ring { ticks_needed: settings.ticks(hold_seconds), ticks_held: 0 })))
}

impl Mission for Ring {
    fn begin_period(&mut self) {
        self.ticks_held = 0;
    }

    fn judge(&mut self, referee: &mut Referee<'_>) {
        let ball = referee.position_of(referee.balls().start);
        let is_inside = referee.layout.target.contains_disc(ball, referee.settings.ball_radius);
        self.ticks_held = if is_inside { self.ticks_held + 1 } else { 0 };
        referee.is_turn_finished = self.ticks_held >= self.ticks_needed;
        // Teams play in turns, and the one in the pool has index 0. It scores 1 for finishing.
        referee.points[0] = referee.is_turn_finished.into();
    }

    /// Adds a named value that strategies can read.
    fn publish(&self, values: &mut Values) {
        values.add("TicksHeld", self.ticks_held);
    }
}
