//! `fish-polo`: water polo, with goals, fouls and dead balls.

use std::f64::consts::PI;

use botfield_core::{Figure, Invalid, Layer, Pose, Scene, Vec2, direction};

use crate::fish::draw::{LINE, outline};
use crate::fish::layout::{Area, Format, Layout};
use crate::fish::mission::{Entry, Mission, Play};
use crate::fish::settings::{Ball, Bar, MOST_BALLS, MOST_FISH};
use crate::fish::{Settings, Values};

pub(super) const ENTRY: Entry = Entry {
    name: "fish-polo",
    settings: "
mission: fish-polo
rules: { players: 3, foul_time: 5, penalty: 10, penalty_alone: 8, dead_ball_time: 10, dead_ball_gap: 0.05 }",
    format: Format::Halves,
    create,
};

const PENALTY_AREA: Vec2 = Vec2::new(0.4, 1.0);
/// So many defenders in their penalty area are a foul.
const CROWD: usize = 3;

struct Polo {
    foul_ticks: u32,
    /// Seconds.
    penalty: f64,
    dead_ticks: u32,
    dead_gap: f64,
    clocks: Clocks,
}

/// Ticks for which each thing has lasted.
#[derive(Default)]
struct Clocks {
    /// By side.
    crowding: [u32; 2],
    /// By fish: in its own goal with the ball near, and in its own penalty area.
    in_goal: [u32; 2 * MOST_FISH],
    in_area: [u32; 2 * MOST_FISH],
    /// By ball.
    dead: [u32; MOST_BALLS],
}

fn create(settings: &Settings) -> Result<(Layout, Box<dyn Mission>), Invalid> {
    let seconds = |name| (name, 0.0..=86_400.0, "seconds");
    let [players, foul_time, penalty, penalty_alone, dead_time, dead_gap] = settings.numbers([
        ("players", 1.0..=5.0, "fish on a team"),
        seconds("foul_time"),
        seconds("penalty"),
        seconds("penalty_alone"),
        seconds("dead_ball_time"),
        ("dead_ball_gap", 0.0..=1.0, "metres"),
    ])?;
    if ![1.0, 3.0, 5.0].contains(&players) && settings.fish.is_none() {
        let fix = "give 1, 3 or 5, or list their starts under `fish`";
        return Err(Invalid::new("rules.players", format!("there is no polo for {players}"), fix));
    }
    let mut layout = Layout::new(settings, if players < 5.0 { [3.0, 2.0] } else { [4.5, 3.0] });
    let back = 0.48 - layout.centre().x;
    let starts = [(back, 0.0), (back, 0.135), (back, -0.135), (-0.32, 0.45), (-0.32, -0.45)];
    layout.fish =
        starts[..players as usize].iter().map(|(x, y)| Pose::at(layout.at(*x, *y), 0.0)).collect();
    (layout.has_goals, layout.target) = (true, layout.goal(1));
    layout.balls = vec![Ball::at(layout.centre())];
    let is_in_a_goal = |ball: &Ball| {
        (0..2).any(|side| layout.goal(side).holds(Vec2::new(ball.x, ball.y), settings.ball_radius))
    };
    if let Some(ball) = settings.balls.iter().flatten().position(is_in_a_goal) {
        return Err(Invalid::new(
            format!("balls.{ball}"),
            "it begins in a goal, and would score at every kick-off",
            "move it out",
        ));
    }
    if players == 5.0 {
        layout.moving = (0..2).flat_map(|side| carrier(&layout, side)).collect();
    }
    let is_alone = settings.fish.as_ref().unwrap_or(&layout.fish).len() == 1;
    let polo = Polo {
        foul_ticks: settings.ticks(foul_time),
        penalty: if is_alone { penalty_alone } else { penalty },
        dead_ticks: settings.ticks(dead_time).max(1),
        dead_gap,
        clocks: Clocks::default(),
    };
    Ok((layout, Box::new(polo)))
}

/// A V that runs along one wing, open toward the goal that this side attacks.
fn carrier(layout: &Layout, side: usize) -> [Bar; 2] {
    const LENGTH: f64 = 0.3;
    let tip = layout.at(-1.0, -0.65 * layout.centre().y);
    [(0.7, false), (-0.7, true)].map(|(angle, joined)| {
        let Vec2 { x, y, .. } = layout.for_side(side, tip + direction(angle) * LENGTH / 2.0);
        let vx = [0.08, -0.08][side];
        Bar {
            x,
            y,
            angle,
            length: LENGTH,
            width: 0.04,
            vx,
            reverse_every: 220,
            joined,
            ..Bar::default()
        }
    })
}

fn penalty_area(layout: &Layout, side: usize) -> Area {
    let goal = layout.goal(0);
    let centre = Vec2::new(goal.width + PENALTY_AREA.x / 2.0, goal.y);
    layout.area_for(side, Area::new(centre, PENALTY_AREA))
}

fn count(ticks: &mut u32, goes_on: bool) -> u32 {
    *ticks = if goes_on { *ticks + 1 } else { 0 };
    *ticks
}

impl Polo {
    fn judge_fouls(&mut self, play: &mut Play<'_>, side: usize) {
        let (area, goal, clocks) =
            (penalty_area(play.layout, side), play.layout.goal(side), &mut self.clocks);
        // A ball on the goal line is still in the area.
        let is_near = |ball| [area, goal].iter().any(|part| part.holds(play.place_of(ball), 0.0));
        let (is_threatened, mut culprit) = (play.balls().any(is_near), None);
        for fish in play.fish_of(side) {
            count(&mut clocks.in_area[fish], area.holds(play.place_of(fish), 0.0));
            let is_in_goal = is_threatened && goal.holds(play.place_of(fish), 0.0);
            if count(&mut clocks.in_goal[fish], is_in_goal) > self.foul_ticks {
                culprit = Some(fish);
            }
        }
        let inside = || play.fish_of(side).filter(|fish| clocks.in_area[*fish] > 0);
        let is_crowded = is_threatened && inside().count() >= CROWD;
        if count(&mut clocks.crowding[side], is_crowded) > self.foul_ticks {
            culprit = culprit.or(inside().min_by_key(|fish| clocks.in_area[*fish]));
        }
        if let Some(fish) = culprit {
            (clocks.crowding[side], clocks.in_goal[fish]) = (0, 0);
            let place = play.layout.for_side(side, Vec2::new(play.layout.centre().x, 0.08));
            play.send_off(fish, Pose::at(place, [PI, 0.0][side]), self.penalty);
        }
    }

    fn judge_dead_ball(&mut self, play: &mut Play<'_>, ball: usize) {
        let (centre, offset) = (play.layout.centre(), play.place_of(ball) - play.layout.centre());
        let corner = centre - Vec2::new(play.layout.goal(0).width, 0.0);
        let gap = (corner - offset.abs()).max_element() - play.settings.ball_radius;
        let ticks = &mut self.clocks.dead[ball - play.balls().start];
        if count(ticks, gap <= self.dead_gap) >= self.dead_ticks {
            *ticks = 0;
            play.put(ball, Pose::at(centre + offset.signum() * centre / 2.0, 0.0));
        }
    }
}

impl Mission for Polo {
    fn begin(&mut self) {
        self.clocks = Clocks::default();
    }

    fn judge(&mut self, play: &mut Play<'_>) {
        for side in 0..2 {
            let is_in = |ball| {
                play.layout.goal(1 - side).holds(play.place_of(ball), play.settings.ball_radius)
            };
            if play.balls().any(is_in) {
                (play.points[side], play.kicks_off) = (play.points[side] + 1, true);
            }
        }
        if play.kicks_off {
            return self.begin();
        }
        (0..2).for_each(|side| self.judge_fouls(play, side));
        play.balls().for_each(|ball| self.judge_dead_ball(play, ball));
    }

    fn publish(&self, values: &mut Values) {
        values.add("DeadBallTicks", self.clocks.dead.into_iter().max().unwrap_or(0));
        values.add("LeftCrowdingTicks", self.clocks.crowding[0]);
        values.add("RightCrowdingTicks", self.clocks.crowding[1]);
    }

    fn draw(&self, layout: &Layout, scene: &mut Scene) {
        let (centre, (colour, width)) = (layout.centre(), LINE);
        (0..2).for_each(|side| outline(penalty_area(layout, side), colour, scene));
        let halfway = Figure::line(centre.with_y(0.0), centre.with_y(2.0 * centre.y), width);
        scene.add(Layer::Physical, colour, halfway);
        scene.add(Layer::Physical, colour, Figure::ring(centre, 0.25, width));
    }
}
