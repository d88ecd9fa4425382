//! The mission (set of rules) `fish-holes`: two robot fish push a ball through three gaps and into
//! a goal. Each of these four stages scores a point only if both fish touched the ball during it.
//!
//! Teams play one at a time, and the one in the pool is always side 0. Lengths are in metres.

use botfield_core::{Figure, Invalid, Layer, Pose, Scene, Vec2, Wall};

use crate::fish::layout::PoolLayout;
use crate::fish::mission::{Mission, MissionDefinition};
use crate::fish::palette::{MARKING, MARKING_WIDTH};
use crate::fish::periods::MatchFormat;
use crate::fish::referee::Referee;
use crate::fish::settings::{Ball, Settings};
use crate::fish::view::Values;

/// The pool's default width and height, in metres.
const POOL_SIZE: [f64; 2] = [3.0, 2.0];

pub(super) const DEFINITION: MissionDefinition = MissionDefinition {
    name: "fish-holes",
    settings: "mission: fish-holes",
    format: MatchFormat::Turns,
    create,
};

/// The thickness of a dividing wall, in metres.
const WALL_THICKNESS: f64 = 0.15;
/// The width of the gap that each dividing wall leaves, in metres.
const GAP_WIDTH: f64 = 0.4;

/// A wall across the pool, with a gap at one end.
struct DividingWall {
    /// The wall's offset from the pool's centre along x, in metres.
    x: f64,
    /// This is 1 if the gap is at the top, and -1 if it is at the bottom.
    gap_side: f64,
}

/// The walls, in the order in which the ball must pass them.
const WALLS: [DividingWall; 3] = [
    DividingWall { x: 0.675, gap_side: 1.0 },
    DividingWall { x: 0.0, gap_side: -1.0 },
    DividingWall { x: -0.675, gap_side: 1.0 },
];

/// The name under which strategies get the stage, counted from 1. This name and those below are
/// from the simulator URWPGSim2D.
const STAGE_NAME: &str = "ExecutingTaskNo";
/// The names under which touches are published, indexed by stage and then by fish.
const TOUCH_NAMES: [[&str; 2]; 4] = [
    ["IsCollidedBallAndFish0AtStage1", "IsCollidedBallAndFish1AtStage1"],
    ["IsCollidedBallAndFish0AtStage2", "IsCollidedBallAndFish1AtStage2"],
    ["IsCollidedBallAndFish0AtStage3", "IsCollidedBallAndFish1AtStage3"],
    ["IsCollidedBallAndFish0AtStage4", "IsCollidedBallAndFish1AtStage4"],
];

#[derive(Default)]
struct Holes {
    /// The current stage, from 0. There is one for each wall, and a last one for the goal.
    stage: usize,
    /// Whether each fish has touched the ball, indexed by stage and then by fish.
    touches: [[bool; 2]; 4],
}

fn create(settings: &Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid> {
    // This mission has no settings under `rules`, so this call rejects any that are given.
    settings.rule_values([])?;
    for (key, listed, needed) in [
        ("fish", settings.fish.as_ref().map(Vec::len), 2),
        ("balls", settings.balls.as_ref().map(Vec::len), 1),
    ] {
        if let Some(listed) = listed.filter(|listed| *listed != needed) {
            return Err(Invalid::new(
                key,
                format!("it lists {listed}"),
                "this mission has two fish and one ball",
            ));
        }
    }
    let mut layout = PoolLayout::new(settings, POOL_SIZE);
    // This mission follows Peking University's simulator URWPGSim2D, which starts the fish at x =
    // -1.03 from the centre. That would put their tail fins into the wall beside the goal.
    layout.fish = [0.28, 0.73].map(|y| Pose::at(layout.centre_plus(-1.005, y), 0.0)).into();
    layout.balls = vec![Ball::at(layout.centre_plus(1.15, 0.0))];
    layout.has_goals = true;
    layout.target = layout.goal(0);
    let extent = Vec2::new(WALL_THICKNESS, layout.size.height - GAP_WIDTH);
    layout.obstacles = WALLS
        .map(|wall| {
            Wall::boxed(layout.centre_plus(wall.x, -wall.gap_side * GAP_WIDTH / 2.0), extent)
        })
        .into();
    Ok((layout, Box::new(Holes::default())))
}

/// Returns the x that the whole ball must pass to end a stage.
fn finish_line_x(layout: &PoolLayout, stage: usize) -> f64 {
    layout.centre().x + WALLS[stage].x - WALL_THICKNESS / 2.0
}

impl Mission for Holes {
    fn begin_period(&mut self) {
        *self = Self::default();
    }

    fn judge(&mut self, referee: &mut Referee<'_>) {
        let ball = referee.balls().start;
        let radius = referee.settings.ball_radius;
        for (touched, fish) in self.touches[self.stage].iter_mut().zip(referee.fish_of(0)) {
            *touched |= referee.has_touched(fish, ball);
        }
        let is_last_stage = self.stage == WALLS.len();
        let is_stage_done = match is_last_stage {
            true => referee.layout.target.contains_disc(referee.position_of(ball), radius),
            false => {
                referee.position_of(ball).x + radius < finish_line_x(referee.layout, self.stage)
            }
        };
        if is_stage_done {
            referee.points[0] += i64::from(self.touches[self.stage] == [true; 2]);
            referee.is_turn_finished = is_last_stage;
            self.stage += usize::from(!is_last_stage);
        }
    }

    fn publish(&self, values: &mut Values) {
        values.add(STAGE_NAME, self.stage as u32 + 1);
        let flags = TOUCH_NAMES.as_flattened().iter().zip(self.touches.as_flattened());
        flags.for_each(|(name, touched)| values.add(name, *touched));
    }

    /// Returns whether the team's fish with this number has yet to touch the ball in this stage.
    fn must_touch_ball(&self, values: &Values, number: usize) -> bool {
        values
            .get(STAGE_NAME)
            .is_some_and(|stage| values.get(TOUCH_NAMES[stage as usize - 1][number]) == Some(0.0))
    }

    fn draw(&self, layout: &PoolLayout, scene: &mut Scene) {
        for (stage, wall) in WALLS.iter().enumerate() {
            let point = |from_the_edge: f64| {
                let y = wall.gap_side * (layout.centre().y - from_the_edge);
                layout.centre_plus(0.0, y).with_x(finish_line_x(layout, stage))
            };
            let finish_line = Figure::line(point(0.0), point(GAP_WIDTH), MARKING_WIDTH);
            let colour = if stage == self.stage { MARKING.faded(1.0) } else { MARKING };
            scene.add(Layer::Physical, colour, finish_line);
        }
    }
}
