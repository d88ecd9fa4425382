//! `fish-grab`: two teams gather nine balls into their own pockets.

use botfield_core::{Invalid, Pose, Vec2};

use crate::fish::layout::{Area, Format, Layout};
use crate::fish::mission::{Entry, Mission, Play};
use crate::fish::settings::{Ball, Bar};
use crate::fish::{Settings, Values};

pub(super) const ENTRY: Entry =
    Entry { name: "fish-grab", settings: "mission: fish-grab", format: Format::Halves, create };

#[derive(Default)]
struct Grab {
    /// By side.
    pocketed: [u32; 2],
}

fn create(settings: &Settings) -> Result<(Layout, Box<dyn Mission>), Invalid> {
    settings.numbers([])?;
    let mut layout = Layout::new(settings, [3.0, 2.0]);
    layout.fish = [0.135, -0.135].map(|y| Pose::at(layout.at(-0.54, y), 0.0)).into();
    let ball = |index: u8| {
        let [column, row] = [index % 3, index / 3].map(|step| 0.12 * (f64::from(step) - 1.0));
        Ball { worth: if index == 4 { 3 } else { 1 }, ..Ball::at(layout.at(column, row)) }
    };
    layout.balls = (0..9).map(ball).collect();
    let back = Area::new(layout.at(-0.964, 0.0), Vec2::new(0.029, 1.109));
    let arms = [0.532, -0.532].map(|y| Area::new(layout.at(-1.065, y), Vec2::new(0.174, 0.05)));
    layout.target = Area::new(layout.at(-1.06525, 0.0), Vec2::new(0.1735, 1.014));
    for side in 0..2 {
        layout
            .obstacles
            .extend([back, arms[0], arms[1]].map(|part| layout.area_for(side, part).wall()));
        let (Vec2 { x, y, .. }, vy) =
            (layout.for_side(side, layout.at(-1.113, 0.409)), [-0.08, 0.08][side]);
        layout.moving.push(Bar {
            x,
            y,
            length: 0.174,
            width: 0.058,
            vy,
            reverse_every: 102,
            ..Bar::default()
        });
    }
    Ok((layout, Box::new(Grab::default())))
}

impl Mission for Grab {
    fn begin(&mut self) {
        self.pocketed = [0; 2];
    }

    fn judge(&mut self, play: &mut Play<'_>) {
        for side in 0..2 {
            let pocket = play.layout.area_for(side, play.layout.target);
            let balls = play.balls().zip(&play.layout.balls);
            let inside = balls
                .filter(|(body, _)| pocket.holds(play.place_of(*body), play.settings.ball_radius));
            (self.pocketed[side], play.points[side]) = inside
                .fold((0, 0), |(count, worth), (_, ball)| {
                    (count + 1, worth + i64::from(ball.worth))
                });
        }
    }

    fn publish(&self, values: &mut Values) {
        values.add("BallsInLeftPocket", self.pocketed[0]);
        values.add("BallsInRightPocket", self.pocketed[1]);
    }
}
