//! Where everything in a pool begins, and the physics that this gives.

use std::f64::consts::PI;

use botfield_core::{
    Body, Drive, Edge, Invalid, Pool, Pose, Script, Setup, Shape, Size, Vec2, Wall, wrap_angle,
};
use botfield_sim::swimmer_body;
use serde::Serialize;

use super::settings::{Ball, Bar, Settings};

const BALL_MASS: f64 = 0.49;
/// A goal's depth and its width.
const GOAL: Vec2 = Vec2::new(0.15, 0.4);

/// A rectangle along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Area {
    /// Of its centre.
    pub x: f64,
    /// Of its centre.
    pub y: f64,
    /// Along x.
    pub width: f64,
    /// Along y.
    pub height: f64,
}

impl Area {
    pub(super) fn new(centre: Vec2, extent: Vec2) -> Self {
        Self { x: centre.x, y: centre.y, width: extent.x, height: extent.y }
    }

    pub(super) fn centre(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    pub(super) fn extent(self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }

    pub(super) fn wall(self) -> Wall {
        Wall::boxed(self.centre(), self.extent())
    }

    /// Whether all of a disc lies in it. One that is pressed against a wall sinks in by under a millimetre.
    pub(super) fn holds(self, centre: Vec2, radius: f64) -> bool {
        let beyond = (centre - self.centre()).abs() + radius - self.extent() / 2.0;
        beyond.max_element() <= 0.0006
    }
}

/// How the teams share a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// Two teams swap sides at half time, and a tie goes to sudden death.
    Halves,
    /// One team plays alone. Of two, each has a turn.
    Turns,
}

/// Starts and the target are those of side 0. Side 1 has them turned around the pool's centre.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub size: Size,
    /// It is taken from the mission's entry.
    pub format: Format,
    pub has_goals: bool,
    pub fish: Vec<Pose>,
    pub balls: Vec<Ball>,
    pub obstacles: Vec<Wall>,
    pub moving: Vec<Bar>,
    /// Where balls should go.
    pub target: Area,
}

impl Layout {
    /// An empty pool: that of the settings, or else one of this size.
    pub fn new(settings: &Settings, [width, height]: [f64; 2]) -> Self {
        Self {
            size: settings.pool.unwrap_or(Size { width, height }),
            format: Format::Halves,
            has_goals: false,
            fish: Vec::new(),
            balls: Vec::new(),
            obstacles: Vec::new(),
            moving: Vec::new(),
            target: Area::default(),
        }
    }

    pub fn centre(&self) -> Vec2 {
        Vec2::new(self.size.width, self.size.height) / 2.0
    }

    /// The place that is this far from the centre.
    pub fn at(&self, x: f64, y: f64) -> Vec2 {
        self.centre() + Vec2::new(x, y)
    }

    /// What a place of side 0 is for `side`.
    pub fn for_side(&self, side: usize, place: Vec2) -> Vec2 {
        if side == 0 { place } else { 2.0 * self.centre() - place }
    }

    pub fn area_for(&self, side: usize, area: Area) -> Area {
        Area::new(self.for_side(side, area.centre()), area.extent())
    }

    pub fn start(&self, side: usize, fish: usize) -> Pose {
        let pose = self.fish[fish];
        Pose::at(self.for_side(side, pose.position()), wrap_angle(pose.angle + PI * side as f64))
    }

    /// The left one is side 0's own.
    pub fn goal(&self, side: usize) -> Area {
        self.area_for(side, Area::new(Vec2::new(GOAL.x / 2.0, self.centre().y), GOAL))
    }

    pub fn own_walls(&self) -> Vec<Wall> {
        let beside = Vec2::new(GOAL.x, (self.size.height - GOAL.y) / 2.0);
        let blocks = [beside.y / 2.0, self.size.height - beside.y / 2.0]
            .map(|y| Area::new(Vec2::new(GOAL.x / 2.0, y), beside));
        let blocks = (0..2).flat_map(|side| blocks.map(|block| self.area_for(side, block).wall()));
        self.size.walls(&[]).into_iter().chain(blocks.filter(|_| self.has_goals)).collect()
    }

    pub fn changed_by(mut self, settings: &Settings) -> Result<Self, Invalid> {
        if self.has_goals && settings.ball_radius > GOAL.x / 2.0 {
            let fix = format!("give at most {}", GOAL.x / 2.0);
            return Err(Invalid::new("ball_radius", "no goal could hold such a ball", fix));
        }
        self.fish = settings.fish.clone().unwrap_or(self.fish);
        self.balls = settings.balls.clone().unwrap_or(self.balls);
        // The user's come first, so that their numbers are those of the file.
        let added = settings.obstacles.iter().map(|obstacle| obstacle.wall(""));
        self.obstacles =
            added.chain(self.obstacles.into_iter().map(Ok)).collect::<Result<_, _>>()?;
        let is_lost =
            |wall: &Wall| !Edge::all_clear(self.size, wall.pose.position(), -wall.shape.reach());
        if let Some(index) = self.obstacles[..settings.obstacles.len()].iter().position(is_lost) {
            let fix = format!(
                "the pool is {} × {} m, from its lower left corner",
                self.size.width, self.size.height
            );
            return Err(Invalid::new(
                format!("obstacles.{index}"),
                "it lies outside the pool",
                fix,
            ));
        }
        self.moving = [&settings.moving[..], &self.moving].concat();
        Ok(self)
    }

    /// The bodies are each team's fish, then the balls, and then the moving obstacles.
    pub fn setup(&self, settings: &Settings, teams: usize) -> Result<Setup, Invalid> {
        let shape = Shape::Rectangle { length: swimmer_body::LENGTH, width: swimmer_body::WIDTH };
        let fish = (0..teams * self.fish.len()).map(|id| {
            let (team, number) = (id / self.fish.len(), id % self.fish.len());
            let start = match self.format {
                Format::Turns if team > 0 => bench(id),
                _ => self.start(team, number),
            };
            Body::new(
                shape,
                swimmer_body::MASS,
                Drive::Swimming { reach: swimmer_body::REACH },
                start,
            )
        });
        let balls = self.balls.iter().map(|ball| {
            let shape = Shape::Circle { radius: settings.ball_radius };
            Body::new(shape, BALL_MASS, Drive::Afloat, Pose::new(ball.x, ball.y, 0.0))
        });
        let bars =
            self.moving.iter().enumerate().scan(Script::default(), |script, (group, bar)| {
                if !bar.joined {
                    let Bar { vx, vy, spin, reverse_every: period, .. } = *bar;
                    *script = Script { velocity: [vx, vy], spin, period, group };
                }
                let shape = Shape::Rectangle { length: bar.length, width: bar.width };
                Some(Body::new(shape, f64::INFINITY, Drive::Scripted(*script), bar.pose()))
            });
        let own = self.own_walls();
        let setup = Setup {
            tick: settings.tick,
            size: self.size,
            walls: [&own[..], &self.obstacles].concat(),
            bodies: fish.chain(balls).chain(bars).collect(),
            pool: Some(Pool { gears: settings.gears.clone(), own_walls: own.len() }),
            ..Setup::default()
        };
        self.check_room(&setup, settings, teams).map(|()| setup)
    }
}

/// Far outside the pool, for a fish whose team has no turn.
pub(super) fn bench(fish: usize) -> Pose {
    Pose::new(-10.0 - fish as f64, -10.0, 0.0)
}

pub(super) fn is_benched(pose: Pose) -> bool {
    pose.x < -1.0
}
