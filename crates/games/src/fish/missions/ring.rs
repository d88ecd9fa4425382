//! `fish-ring`: one fish must keep the ball in the middle of the pool for some seconds.

use botfield_core::{Invalid, Pose, Vec2};

use crate::fish::layout::{Area, Format, Layout};
use crate::fish::mission::{Entry, Mission, Play};
use crate::fish::settings::Ball;
use crate::fish::{Settings, Values};

pub(super) const ENTRY: Entry = Entry {
    name: "fish-ring",
    settings: "mission: fish-ring\nrules: { hold: 3 }",
    format: Format::Turns,
    create,
};

struct Ring {
    ticks_needed: u32,
    ticks_held: u32,
}

fn create(settings: &Settings) -> Result<(Layout, Box<dyn Mission>), Invalid> {
    let [hold] = settings.numbers([("hold", 0.1..=60.0, "seconds")])?;
    let mut layout = Layout::new(settings, [3.0, 2.0]);
    layout.fish = vec![Pose::at(layout.at(-1.1, 0.0), 0.0)];
    layout.balls = vec![Ball::at(layout.at(-0.7, 0.3))];
    layout.target = Area::new(layout.centre(), Vec2::splat(0.5));
    Ok((layout, Box::new(Ring { ticks_needed: settings.ticks(hold), ticks_held: 0 })))
}

impl Mission for Ring {
    fn begin(&mut self) {
        self.ticks_held = 0;
    }

    fn judge(&mut self, play: &mut Play<'_>) {
        let ball = play.place_of(play.balls().start);
        let is_inside = play.layout.target.holds(ball, play.settings.ball_radius);
        self.ticks_held = if is_inside { self.ticks_held + 1 } else { 0 };
        play.is_finished = self.ticks_held >= self.ticks_needed;
        play.points[0] = play.is_finished.into();
    }

    fn publish(&self, values: &mut Values) {
        values.add("TicksHeld", self.ticks_held);
    }
}
