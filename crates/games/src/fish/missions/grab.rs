//! The mission (set of rules) `fish-grab`: two teams of robot fish gather nine balls into their own
//! pockets, which are U-shaped enclosures near the ends of the pool.
//!
//! A side is a team's end of the pool: 0 is the left and 1 the right. Lengths are in metres, and
//! the layout follows Peking University's simulator URWPGSim2D.

use botfield_core::{Invalid, Pose, Vec2};

use crate::fish::area::Area;
use crate::fish::layout::PoolLayout;
use crate::fish::mission::{Mission, MissionDefinition};
use crate::fish::periods::MatchFormat;
use crate::fish::referee::Referee;
use crate::fish::settings::{Ball, Bar, Settings};
use crate::fish::view::Values;

/// The pool's default width and height, in metres.
const POOL_SIZE: [f64; 2] = [3.0, 2.0];
/// The ticks between the reversals of the bar in a pocket.
const BAR_SWEEP_TICKS: u32 = 102;

pub(super) const DEFINITION: MissionDefinition = MissionDefinition {
    name: "fish-grab",
    settings: "mission: fish-grab",
    format: MatchFormat::Halves,
    create,
};

/// The index of the ball in the middle of the 3 × 3 grid, which is worth 3 points.
const MIDDLE_BALL: u8 = 4;
/// The distance between neighbouring balls at the start, in metres.
const BALL_SPACING: f64 = 0.12;

#[derive(Default)]
struct Grab {
    /// The number of balls in each side's pocket.
    pocketed: [u32; 2],
}

fn create(settings: &Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid> {
    // This mission has no settings under `rules`, so this call rejects any that are given.
    settings.rule_values([])?;
    let mut layout = PoolLayout::new(settings, POOL_SIZE);
    layout.fish = [0.135, -0.135].map(|y| Pose::at(layout.centre_plus(-0.54, y), 0.0)).into();
    let ball = |index: u8| {
        let [column, row] =
            [index % 3, index / 3].map(|step| BALL_SPACING * (f64::from(step) - 1.0));
        Ball {
            worth: if index == MIDDLE_BALL { 3 } else { 1 },
            ..Ball::at(layout.centre_plus(column, row))
        }
    };
    layout.balls = (0..9).map(ball).collect();
    // A pocket is a U of three walls that opens toward the end of the pool.
    let back = Area::new(layout.centre_plus(-0.964, 0.0), Vec2::new(0.029, 1.109));
    let arms =
        [0.532, -0.532].map(|y| Area::new(layout.centre_plus(-1.065, y), Vec2::new(0.174, 0.05)));
    // The target is the inside of side 0's pocket.
    layout.target = Area::new(layout.centre_plus(-1.06525, 0.0), Vec2::new(0.1735, 1.014));
    for side in 0..2 {
        layout
            .obstacles
            .extend([back, arms[0], arms[1]].map(|part| layout.area_for(side, part).to_wall()));
        // A moving obstacle, the bar, sweeps up and down the pocket.
        let Vec2 { x, y, .. } = layout.position_for(side, layout.centre_plus(-1.113, 0.409));
        let vy = [-0.08, 0.08][side];
        layout.moving.push(Bar {
            x,
            y,
            length: 0.174,
            width: 0.058,
            vy,
            reverse_every: BAR_SWEEP_TICKS,
            ..Bar::default()
        });
    }
    Ok((layout, Box::new(Grab::default())))
}

impl Mission for Grab {
    fn begin_period(&mut self) {
        self.pocketed = [0; 2];
    }

    fn judge(&mut self, referee: &mut Referee<'_>) {
        for side in 0..2 {
            let pocket = referee.layout.area_for(side, referee.layout.target);
            self.pocketed[side] = 0;
            referee.points[side] = 0;
            for (body, ball) in referee.balls().zip(&referee.layout.balls) {
                if pocket.contains_disc(referee.position_of(body), referee.settings.ball_radius) {
                    self.pocketed[side] += 1;
                    referee.points[side] += i64::from(ball.worth);
                }
            }
        }
    }

    fn publish(&self, values: &mut Values) {
        values.add("BallsInLeftPocket", self.pocketed[0]);
        values.add("BallsInRightPocket", self.pocketed[1]);
    }
}
