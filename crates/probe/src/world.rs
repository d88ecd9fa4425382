//! What the probe drives through: a game's walls, one of its robots, and something to push.

use botfield_core::{
    Body, Drive, Edge, Error, GameDefinition, Playable, Pose, Result, Setup, Shape, Vec2, Wall,
};
use botfield_games::{GameVisitor, with_game};
use botfield_sim::physics::WallDistances;
use botfield_sim::swimmer_body;
use serde::{Deserialize, Serialize};

use super::lattice::Lattice;

pub(super) const ROBOT: usize = 0;
pub(super) const OBSTACLE: usize = 1;
/// Where the obstacle lies while no ram needs it.
pub(super) const PARKED: Pose = Pose::new(-100.0, -100.0, 0.0);

/// All that is needed to build a course again, on any machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    pub game: String,
    /// With the map in them.
    pub settings: serde_json::Value,
    /// Whether the walls that the game puts around its field stand.
    pub has_fence: bool,
    /// In place of the game's spawns.
    pub start: Option<[f64; 2]>,
}

#[derive(Clone)]
pub struct Course {
    /// The safety stage finds nothing to do in it.
    pub setup: Setup,
    /// Whether the walls are drawn by a user, who may have meant some as the outer one.
    pub is_drawn: bool,
    pub has_fence: bool,
    /// By the game, since the map has none.
    pub spawns_are_invented: bool,
    pub spawns: Vec<(String, Vec2)>,
    pub zones: Vec<(String, Vec<Wall>)>,
    pub starts: Vec<Vec2>,
}

impl GameVisitor for &Ground {
    type Output = Course;

    fn run<G: Playable>(self, _: GameDefinition<G>) -> Result<Course> {
        let settings = G::Settings::deserialize(&self.settings).map_err(|error| {
            Error::input(format!("its settings can't be read: {error}")).hint("plan the map again")
        })?;
        let mut game = G::new(settings, 2)?;
        let whole = game.reset(1)?;
        let is_inside = |place: Vec2| Edge::all_clear(whole.size, place, 0.0);
        let spawns = whole.bodies.iter().enumerate().filter_map(|(index, body)| {
            let place = body.start.position();
            Some((game.unit_name(index)?, place)).filter(|_| is_inside(place))
        });
        let (mut spawns, mut zones) = (spawns.collect::<Vec<_>>(), game.zones());
        let invented = game.invented_places();
        let spawns_are_invented = spawns.iter().all(|(name, _)| invented.contains(name));
        if self.start.is_some() {
            spawns.retain(|(name, _)| !invented.contains(name));
            zones.retain(|(name, _)| !invented.contains(name));
        }
        let robot = whole.bodies.iter().find(|body| body.is_driven());
        let obstacle = whole
            .bodies
            .iter()
            .find(|body| matches!(body.drive, Drive::Passive { .. } | Drive::Afloat));
        let robot = robot.ok_or_else(|| Error::failure("the game has no robot"))?;
        let setup = Setup {
            walls: whole.walls.iter().map(|wall| Wall { is_projected: false, ..*wall }).collect(),
            bodies: [*robot]
                .into_iter()
                .chain(obstacle.map(|body| Body { start: PARKED, ..*body }))
                .collect(),
            open_edges: Vec::new(),
            speed_cap: f64::INFINITY,
            bump_speed: f64::INFINITY,
            uses_raw_poses: false,
            ..whole.clone()
        };
        Ok(Course {
            setup,
            is_drawn: G::FILE_KEYS.contains(&"map"),
            has_fence: true,
            starts: self.start.map_or_else(
                || spawns.iter().map(|(_, place)| *place).collect(),
                |start| vec![start.into()],
            ),
            spawns_are_invented,
            zones,
            spawns,
        })
    }
}

impl Course {
    pub fn new(ground: &Ground) -> Result<Self> {
        let course = with_game(&ground.game, ground)?;
        Ok(if ground.has_fence { course } else { course.without_fence() })
    }

    pub fn without_fence(mut self) -> Self {
        let size = self.setup.size;
        self.setup.walls.retain(|wall| Edge::all_clear(size, wall.pose.position(), 0.0));
        Self { has_fence: false, ..self }
    }

    pub fn robot(&self) -> &Body {
        &self.setup.bodies[ROBOT]
    }

    pub fn reach(&self) -> f64 {
        self.robot().reach()
    }

    /// The place nearest to the middle of the walls where the robot can turn.
    pub fn middle(&self) -> Option<Vec2> {
        let (setup, reach) = (&self.setup, self.reach());
        let (lattice, survey) =
            (Lattice::new(setup.size, 0.0, reach), WallDistances::new(setup, reach));
        let places = setup.walls.iter().map(|wall| wall.pose.position());
        let middle = places.clone().reduce(Vec2::min)?.midpoint(places.reduce(Vec2::max)?);
        let points = lattice.nodes().map(|node| lattice.point(node));
        points
            .filter(|point| survey.clearance(*point, reach) >= reach)
            .min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
    }

    pub fn half_width(&self) -> f64 {
        match self.robot().shape {
            _ if self.robot().drive.swims() => swimmer_body::PECTORAL[1][1],
            Shape::Circle { radius } => radius,
            Shape::Rectangle { width, .. } => width / 2.0,
        }
    }

    /// The ticks in which the robot goes its own reach at full speed. Rams count time in these.
    pub fn beat(&self) -> f64 {
        let top_speed = match &self.setup.pool {
            Some(pool) => pool.gears.speed.iter().copied().fold(0.0, f64::max),
            None => self.robot().drive.motion(self.controls([1.0, 0.0])).0,
        };
        (self.reach() / top_speed / self.setup.tick).clamp(1.0, 200.0)
    }

    /// For a speed and a turn to the left, each from -1 to 1.
    pub fn controls(&self, [speed, turn]: [f64; 2]) -> [f64; 2] {
        match self.robot().drive {
            Drive::Differential(_) => {
                [speed - turn, speed + turn].map(|wheel| wheel.clamp(-1.0, 1.0))
            }
            // It turns only while it swims.
            Drive::Swimming { .. } => [speed.max(0.15), turn],
            _ => [speed, turn],
        }
    }
}
