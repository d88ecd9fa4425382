//! The world in which the collision probe rams walls in search of holes: a game's walls, one of its
//! robots, and an obstacle to push.

use botfield_core::{
    Body, Drive, Edge, Error, GameDefinition, Playable, Pose, Result, Setup, Shape, Vec2, Wall,
};
use botfield_games::{GameVisitor, with_game};
use botfield_sim::physics::WallDistances;
use botfield_sim::swimmer_body;
use serde::Deserialize;

use super::lattice::Lattice;
use super::map_spec::MapSpec;

/// The robot's index among the world's bodies.
pub(super) const ROBOT: usize = 0;
/// The obstacle's index among the world's bodies, if the game has one.
pub(super) const OBSTACLE: usize = 1;
/// The obstacle's pose, far off the map, while no ram needs it.
pub(super) const PARKED: Pose = Pose::new(-100.0, -100.0, 0.0);
/// The game is set up only for its map, so any number of players and any seed will do.
const SEAT_COUNT: usize = 2;
const SEED: u64 = 1;
/// Bounds the length of a ram for a robot that is very slow.
const MAX_TICKS_PER_RADIUS: f64 = 200.0;
/// A robot fish can turn only while it swims, so it gets at least this fraction of full speed.
const MIN_SWIM_SPEED: f64 = 0.15;

/// A map, set up for the probe.
#[derive(Clone)]
pub(super) struct ProbeWorld {
    /// The physics. Every wall is solid, even one that an arena only projects, and the speed limits
    /// that protect real robots are lifted.
    pub setup: Setup,
    /// Whether a user drew the walls, and so may have meant some of them as an outer wall.
    pub is_drawn: bool,
    /// Whether the fence is there: the walls that the game adds along the edge of its field.
    pub has_fence: bool,
    /// Whether the game chose the spawns, because the map has none.
    pub spawns_are_automatic: bool,
    /// The name and the starting position of each of the game's robots.
    pub spawns: Vec<(String, Vec2)>,
    /// The name and the shapes of each zone, which is an area that the game's rules refer to.
    pub zones: Vec<(String, Vec<Wall>)>,
    /// The positions from which the robot explores: the spawns, or the one that the user gave.
    pub starts: Vec<Vec2>,
}

/// Builds a map's world, with its fence.
struct BuildWorld<'a>(&'a MapSpec);

impl GameVisitor for BuildWorld<'_> {
    type Output = ProbeWorld;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<ProbeWorld> {
        let mut settings = G::Settings::deserialize(&self.0.settings).map_err(|error| {
            Error::input(format!("its settings can't be read: {error}")).hint("plan the map again")
        })?;
        definition.attach_referee(&mut settings, SEAT_COUNT)?;
        let mut game = G::new(settings, SEAT_COUNT)?;
        let game_setup = game.reset(SEED)?;
        let is_inside = |position: Vec2| Edge::all_clear(game_setup.size, position, 0.0);
        let spawns = game_setup.bodies.iter().enumerate().filter_map(|(index, body)| {
            let position = body.start.position();
            Some((game.unit_name(index)?, position)).filter(|_| is_inside(position))
        });
        let mut spawns = spawns.collect::<Vec<_>>();
        let mut zones = game.zones();
        // These spawns and zones were placed by the game, because the map doesn't give them.
        let automatic = game.default_placed_names();
        let spawns_are_automatic = spawns.iter().all(|(name, _)| automatic.contains(name));
        if self.0.start.is_some() {
            spawns.retain(|(name, _)| !automatic.contains(name));
            zones.retain(|(name, _)| !automatic.contains(name));
        }
        let robot = game_setup.bodies.iter().find(|body| body.is_driven());
        let obstacle = game_setup
            .bodies
            .iter()
            .find(|body| matches!(body.drive, Drive::Passive { .. } | Drive::Afloat));
        let robot = robot.ok_or_else(|| Error::failure("the game has no robot"))?;
        let setup = Setup {
            walls: game_setup
                .walls
                .iter()
                .map(|wall| Wall { is_projected: false, ..*wall })
                .collect(),
            bodies: [*robot]
                .into_iter()
                .chain(obstacle.map(|body| Body { start: PARKED, ..*body }))
                .collect(),
            open_edges: Vec::new(),
            speed_cap: f64::INFINITY,
            bump_speed: f64::INFINITY,
            command_timeout: botfield_core::DEFAULT_COMMAND_TIMEOUT,
            uses_raw_poses: false,
            ..game_setup.clone()
        };
        Ok(ProbeWorld {
            setup,
            // A game whose `map` setting can name a file lets users draw its walls.
            is_drawn: G::FILE_KEYS.contains(&"map"),
            has_fence: true,
            starts: self.0.start.map_or_else(
                || spawns.iter().map(|(_, position)| *position).collect(),
                |start| vec![start.into()],
            ),
            spawns_are_automatic,
            zones,
            spawns,
        })
    }
}

impl ProbeWorld {
    pub fn new(map_spec: &MapSpec) -> Result<Self> {
        let world = with_game(&map_spec.game, BuildWorld(map_spec))?;
        Ok(if map_spec.has_fence { world } else { world.without_fence() })
    }

    pub fn without_fence(mut self) -> Self {
        let size = self.setup.size;
        self.setup.walls.retain(|wall| Edge::all_clear(size, wall.pose.position(), 0.0));
        Self { has_fence: false, ..self }
    }

    pub fn robot(&self) -> &Body {
        &self.setup.bodies[ROBOT]
    }

    /// Returns the radius of the circle around the robot, in metres.
    pub fn robot_radius(&self) -> f64 {
        self.robot().bounding_radius()
    }

    /// Returns the position nearest to the centre of the walls at which the robot has room to turn.
    pub fn centre(&self) -> Option<Vec2> {
        let setup = &self.setup;
        let robot_radius = self.robot_radius();
        // The candidates are the points of a grid over the field.
        let margin = 0.0;
        let lattice = Lattice::new(setup.size, margin, robot_radius);
        let wall_distances = WallDistances::new(setup, robot_radius);
        let places = setup.walls.iter().map(|wall| wall.pose.position());
        let centre = places.clone().reduce(Vec2::min)?.midpoint(places.reduce(Vec2::max)?);
        let points = lattice.nodes().map(|node| lattice.point(node));
        points
            .filter(|point| wall_distances.clearance(*point, robot_radius) >= robot_radius)
            .min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)))
    }

    /// Returns half the robot's width, in metres. A fish's width includes its pectoral fins.
    pub fn half_width(&self) -> f64 {
        let [_, [_, fin_tip_y], _] = swimmer_body::PECTORAL_FIN;
        match self.robot().shape {
            _ if self.robot().drive.swims() => fin_tip_y,
            Shape::Circle { radius } => radius,
            Shape::Rectangle { width, .. } => width / 2.0,
        }
    }

    /// Returns how many ticks the robot takes to drive one robot radius at full speed.
    pub fn ticks_per_radius(&self) -> f64 {
        let top_speed = match &self.setup.pool {
            // A robot fish has a few fixed speed levels, its gears.
            Some(pool) => pool.gears.speed.iter().copied().fold(0.0, f64::max),
            None => {
                let (speed, _) = self.robot().drive.motion(self.controls([1.0, 0.0]));
                speed
            }
        };
        (self.robot_radius() / top_speed / self.setup.tick).clamp(1.0, MAX_TICKS_PER_RADIUS)
    }

    /// Converts a speed and a turn to the left, each from -1 to 1, into the robot's controls.
    pub fn controls(&self, [speed, turn]: [f64; 2]) -> [f64; 2] {
        match self.robot().drive {
            Drive::Differential(_) => {
                [speed - turn, speed + turn].map(|wheel| wheel.clamp(-1.0, 1.0))
            }
            Drive::Swimming { .. } => [speed.max(MIN_SWIM_SPEED), turn],
            _ => [speed, turn],
        }
    }
}
