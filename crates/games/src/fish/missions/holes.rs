//! `fish-holes`: two fish push a ball through three gaps and into a goal, and both must help each time.

use botfield_core::{Figure, Invalid, Layer, Pose, Scene, Vec2, Wall};

use crate::fish::draw::LINE;
use crate::fish::layout::{Format, Layout};
use crate::fish::mission::{Entry, Mission, Play};
use crate::fish::settings::Ball;
use crate::fish::{Settings, Values};

pub(super) const ENTRY: Entry =
    Entry { name: "fish-holes", settings: "mission: fish-holes", format: Format::Turns, create };

const THICKNESS: f64 = 0.15;
const GAP: f64 = 0.4;
/// Each wall's distance from the centre, and whether its gap is at the top or the bottom.
const WALLS: [(f64, f64); 3] = [(0.675, 1.0), (0.0, -1.0), (-0.675, 1.0)];
const STAGE: &str = "ExecutingTaskNo";
/// By stage and by fish.
const TOUCHES: [[&str; 2]; 4] = [
    ["IsCollidedBallAndFish0AtStage1", "IsCollidedBallAndFish1AtStage1"],
    ["IsCollidedBallAndFish0AtStage2", "IsCollidedBallAndFish1AtStage2"],
    ["IsCollidedBallAndFish0AtStage3", "IsCollidedBallAndFish1AtStage3"],
    ["IsCollidedBallAndFish0AtStage4", "IsCollidedBallAndFish1AtStage4"],
];

#[derive(Default)]
struct Holes {
    /// From 0.
    stage: usize,
    touches: [[bool; 2]; 4],
}

fn create(settings: &Settings) -> Result<(Layout, Box<dyn Mission>), Invalid> {
    settings.numbers([])?;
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
    let mut layout = Layout::new(settings, [3.0, 2.0]);
    // The original's -1.03 would put their tail fins into the wall beside the goal.
    layout.fish = [0.28, 0.73].map(|y| Pose::at(layout.at(-1.005, y), 0.0)).into();
    layout.balls = vec![Ball::at(layout.at(1.15, 0.0))];
    (layout.has_goals, layout.target) = (true, layout.goal(0));
    let extent = Vec2::new(THICKNESS, layout.size.height - GAP);
    layout.obstacles =
        WALLS.map(|(x, gap)| Wall::boxed(layout.at(x, -gap * GAP / 2.0), extent)).into();
    Ok((layout, Box::new(Holes::default())))
}

/// The x that the whole ball must pass to end a stage.
fn line(layout: &Layout, stage: usize) -> f64 {
    layout.centre().x + WALLS[stage].0 - THICKNESS / 2.0
}

impl Mission for Holes {
    fn begin(&mut self) {
        *self = Self::default();
    }

    fn judge(&mut self, play: &mut Play<'_>) {
        let (ball, radius) = (play.balls().start, play.settings.ball_radius);
        for (has, fish) in self.touches[self.stage].iter_mut().zip(play.fish_of(0)) {
            *has |= play.has_touched(fish, ball);
        }
        let is_last = self.stage == WALLS.len();
        let is_done = match is_last {
            true => play.layout.target.holds(play.place_of(ball), radius),
            false => play.place_of(ball).x + radius < line(play.layout, self.stage),
        };
        if is_done {
            play.points[0] += i64::from(self.touches[self.stage] == [true; 2]);
            (play.is_finished, self.stage) = (is_last, self.stage + usize::from(!is_last));
        }
    }

    fn publish(&self, values: &mut Values) {
        values.add(STAGE, self.stage as u32 + 1);
        let flags = TOUCHES.as_flattened().iter().zip(self.touches.as_flattened());
        flags.for_each(|(name, has)| values.add(name, *has));
    }

    fn wants_a_touch(&self, values: &Values, fish: usize) -> bool {
        values
            .get(STAGE)
            .is_some_and(|stage| values.get(TOUCHES[stage as usize - 1][fish]) == Some(0.0))
    }

    fn draw(&self, layout: &Layout, scene: &mut Scene) {
        for (stage, (_, gap)) in WALLS.into_iter().enumerate() {
            let end = |from_the_side: f64| {
                layout
                    .at(0.0, gap * (layout.centre().y - from_the_side))
                    .with_x(line(layout, stage))
            };
            let colour = if stage == self.stage { LINE.0.faded(1.0) } else { LINE.0 };
            scene.add(Layer::Physical, colour, Figure::line(end(0.0), end(GAP), LINE.1));
        }
    }
}
