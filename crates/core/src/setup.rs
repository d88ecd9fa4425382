//! The physical description of one match: its field, walls and bodies, as plain data.
//!
//! The safety stage, which some settings here are for, is
//! [`limit_commands`](crate::limit_commands). It limits motor commands near walls, bodies and
//! edges.

use serde::{Deserialize, Serialize};

use super::{DEFAULT_COMMAND_TIMEOUT, GRAVITY, Gears, Pose, Shape, Size, Vec2};

/// The thickness of the field's outer walls, in metres.
const OUTER_WALL_THICKNESS: f64 = 0.04;
/// A wall that reaches less far than this into a field stands around it, in metres.
const INNER_WALL_MARGIN: f64 = 0.01;

/// Everything that an environment needs to know about a match. It holds no rules.
///
/// The default is an empty field of no size, with 50 ticks a second and no limit on speeds.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    /// The seed of the environment's noise. The strategies' seeds are derived from it too.
    pub seed: u64,
    /// The time from one step to the next, in seconds.
    pub tick: f64,
    /// The size of the field.
    pub size: Size,
    /// Everything that is fixed, including the outer walls.
    pub walls: Vec<Wall>,
    /// The field's edges that have no wall. The safety stage brakes before them.
    pub open_edges: Vec<Edge>,
    /// The fastest that the safety stage lets a robot drive, in metres a second.
    pub speed_cap: f64,
    /// The fastest that the safety stage lets a robot run into anything, in metres a second.
    pub bump_speed: f64,
    /// The longest that a robot goes on obeying its last command, in seconds. The safety stage
    /// brakes earlier for a longer one, and holds the robots to a crawl if it is infinite. The
    /// environment sets it.
    pub command_timeout: f64,
    /// Whether strategies and rules get the last measured poses instead of predicted ones.
    pub uses_raw_poses: bool,
    /// Whether the simulator lets every body come to rest after a placement, as an arena must.
    pub placements_stop_play: bool,
    /// Everything that can move. Commands and poses come in this order.
    pub bodies: Vec<Body>,
    /// The pool, if the field is water. Contacts then have no friction, and bounce a little.
    pub pool: Option<Pool>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 0,
            tick: 0.02,
            size: Size::default(),
            walls: Vec::new(),
            open_edges: Vec::new(),
            speed_cap: f64::INFINITY,
            bump_speed: f64::INFINITY,
            command_timeout: DEFAULT_COMMAND_TIMEOUT,
            uses_raw_poses: false,
            placements_stop_play: false,
            bodies: Vec::new(),
            pool: None,
        }
    }
}

impl Setup {
    /// Returns whether only the safety stage keeps robots from some place: beyond an open edge, or
    /// inside a projected wall.
    pub fn has_unguarded_edges(&self) -> bool {
        !self.open_edges.is_empty() || self.walls.iter().any(|wall| wall.is_projected)
    }

    /// Has the safety stage brake earlier for robots that roll on for `seconds` once their last
    /// command has expired. Between solid walls that does no harm, and nothing changes.
    pub fn allow_for_rolling(&mut self, seconds: f64) {
        if self.has_unguarded_edges() {
            self.command_timeout += seconds;
        }
    }

    /// Returns whether the operator may drag a body that is now at `pose`. A scripted body can't be
    /// dragged, nor one that the game has parked off the field.
    pub fn can_drag(&self, body: usize, pose: Pose) -> bool {
        !matches!(self.bodies[body].drive, Drive::Scripted(_))
            && Edge::all_clear(self.size, pose.position(), 0.0)
    }
}

/// What a field of water adds to a setup.
#[derive(Debug, Clone, PartialEq)]
pub struct Pool {
    /// The fixed levels of speed and of turn, called gears, that every robot fish has.
    pub gears: Gears,
    /// How many of the setup's walls, from the first, are the pool's sides. The rest are obstacles,
    /// off which a ball bounces more.
    pub side_wall_count: usize,
}

/// A fixed shape that bodies can't pass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// The pose of the wall's centre.
    #[serde(flatten)]
    pub pose: Pose,
    /// The wall's outline.
    pub shape: Shape,
    /// Whether the wall is only projected onto the floor. The safety stage then keeps robots out of
    /// it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_projected: bool,
}

impl Wall {
    /// Creates a solid wall.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { pose, shape, is_projected: false }
    }

    /// Creates a solid, axis-aligned rectangle from its centre and its size along x and y.
    pub fn boxed(centre: Vec2, Vec2 { x: length, y: width, .. }: Vec2) -> Self {
        Self::new(Shape::Rectangle { length, width }, Pose::at(centre, 0.0))
    }

    /// Returns whether the wall stands on a field of this size, and not just around it.
    pub fn is_inside(&self, size: Size) -> bool {
        let far_corner = Vec2::new(size.width, size.height) - INNER_WALL_MARGIN;
        let nearest = self.pose.position().min(far_corner).max(Vec2::splat(INNER_WALL_MARGIN));
        self.shape.offset_from(self.pose, nearest) == Vec2::ZERO
    }
}

/// One side of the field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Edge {
    /// The side at x = 0.
    Left,
    /// The side at x = width.
    Right,
    /// The side at y = 0.
    Bottom,
    /// The side at y = height.
    Top,
}

impl Edge {
    /// The four edges.
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Bottom, Self::Top];

    /// Returns the unit normal that points out of the field.
    pub fn outward(self) -> Vec2 {
        match self {
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
            Self::Bottom => Vec2::NEG_Y,
            Self::Top => Vec2::Y,
        }
    }

    /// Returns how far `point` lies inside this edge, in metres. It is negative outside.
    pub fn clearance(self, size: Size, point: Vec2) -> f64 {
        let half = Vec2::new(size.width, size.height) / 2.0;
        half.dot(self.outward().abs()) - (point - half).dot(self.outward())
    }

    /// Returns whether `point` lies at least `margin` metres inside every edge.
    pub fn all_clear(size: Size, point: Vec2, margin: f64) -> bool {
        Self::ALL.iter().all(|edge| edge.clearance(size, point) >= margin)
    }

    /// Returns a wall 4 cm thick whose inner face is this edge.
    pub fn wall(self, size: Size) -> Wall {
        self.thick_wall(size, OUTER_WALL_THICKNESS)
    }

    /// Returns a wall `thickness` metres thick whose inner face is this edge.
    pub fn thick_wall(self, size: Size, thickness: f64) -> Wall {
        let half = Vec2::new(size.width, size.height) / 2.0;
        let centre = half + self.outward() * (half + thickness / 2.0);
        let (length, width) = match self {
            Self::Left | Self::Right => (thickness, size.height + 2.0 * thickness),
            Self::Bottom | Self::Top => (size.width + 2.0 * thickness, thickness),
        };
        Wall::boxed(centre, Vec2::new(length, width))
    }
}

impl Size {
    /// Returns the outer walls of a field of this size, leaving out those at `open_edges`.
    pub fn walls(self, open_edges: &[Edge]) -> Vec<Wall> {
        let walled = Edge::ALL.into_iter().filter(|edge| !open_edges.contains(edge));
        walled.map(|edge| edge.wall(self)).collect()
    }
}

/// Anything that can move: a robot, an obstacle or a ball.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Body {
    /// The body's outline.
    pub shape: Shape,
    /// The mass, in kilograms.
    pub mass: f64,
    /// What moves the body.
    pub drive: Drive,
    /// The pose at the start of a match.
    pub start: Pose,
}

impl Body {
    /// Creates a body at rest at `start`.
    pub fn new(shape: Shape, mass: f64, drive: Drive, start: Pose) -> Self {
        Self { shape, mass, drive, start }
    }

    /// Creates a golf ball at rest at `start`.
    pub fn golf_ball(start: Pose) -> Self {
        let (radius, mass) = (0.0213, 0.046);
        Self::new(Shape::Circle { radius }, mass, Drive::Rolling(Rolling::GOLF_BALL), start)
    }

    /// Returns the radius of the circle around the body, including any tail, in metres.
    pub fn bounding_radius(&self) -> f64 {
        if let Drive::Swimming { reach } = self.drive {
            reach
        } else {
            self.shape.bounding_radius()
        }
    }

    /// Returns the body's wheels, or `None` unless it has a differential drive.
    pub fn wheels(&self) -> Option<DifferentialDrive> {
        if let Drive::Differential(wheels) = self.drive { Some(wheels) } else { None }
    }

    /// Returns how the body rolls and bounces, or `None` unless it is a ball on a floor.
    pub fn rolling(&self) -> Option<Rolling> {
        if let Drive::Rolling(rolling) = self.drive { Some(rolling) } else { None }
    }

    /// Returns whether the body is a ball on a floor.
    pub fn is_ball(&self) -> bool {
        self.rolling().is_some()
    }

    /// Returns whether the body is an obstacle on a floor, which slides when it is pushed.
    pub fn is_obstacle(&self) -> bool {
        matches!(self.drive, Drive::Passive { .. })
    }

    /// Returns whether the body has a drive that a strategy can steer.
    pub fn is_driven(&self) -> bool {
        matches!(
            self.drive,
            Drive::Differential(_) | Drive::Kinematic { .. } | Drive::Swimming { .. }
        )
    }
}

/// How a body moves, and so what its two controls mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Drive {
    /// Two wheels on one axle. The controls are the left and the right motor, from -1 to 1.
    Differential(DifferentialDrive),
    /// The body moves exactly as commanded, or not at all if it would collide. It neither pushes
    /// nor is pushed. The controls are its speed and its rate of turn, from -1 to 1.
    ///
    /// Only the simulator supports this drive, and not mixed with other kinds.
    Kinematic {
        /// The speed at full command, in metres a second.
        top_speed: f64,
        /// The rate of turn at full command, in radians a second.
        top_spin: f64,
        /// The test that decides which moves are refused.
        collision: Collision,
    },
    /// The body has no motors, and slides when it is pushed.
    Passive {
        /// The coefficient of friction with the floor.
        floor_friction: f64,
    },
    /// The body is a ball on a floor. It rolls on when it is pushed, and bounces. Its shape must be
    /// a circle, and it has no heading.
    Rolling(Rolling),
    /// The body swims in a [`Pool`] by beating a jointed tail. The controls are its speed, from 0
    /// to 1, and its turn to the left, from -1 to 1. Each selects the nearest of the [`Gears`].
    Swimming {
        /// The radius of the circle around the body and its tail, in metres.
        reach: f64,
    },
    /// The body floats: it drifts when it is pushed, and the water slows it.
    Afloat,
    /// The body moves back and forth in a [`Pool`] while its first control is above 0. Nothing can
    /// push it, and it stalls before it would crush anything.
    Scripted(Script),
}

/// How a ball rolls and bounces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rolling {
    /// The deceleration of the rolling ball, as a fraction of the acceleration of gravity.
    pub rolling_resistance: f64,
    /// The fraction of its closing speed with which the ball leaves a wall or a body.
    pub restitution: f64,
}

impl Rolling {
    /// Typical values for a golf ball on a short carpet, between wooden walls.
    pub const GOLF_BALL: Self = Self { rolling_resistance: 0.03, restitution: 0.5 };

    /// Returns the deceleration of the rolling ball, in metres a second squared.
    pub fn deceleration(self) -> f64 {
        self.rolling_resistance * GRAVITY
    }
}

/// The back-and-forth motion of a scripted obstacle.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Script {
    /// The initial velocity along x and y, in metres a second.
    pub velocity: [f64; 2],
    /// The initial rate of turn, in radians a second.
    pub spin: f64,
    /// The number of ticks between reversals of the motion, counted from the body's last placement.
    pub period: u32,
    /// Scripted bodies with the same group number are linked, and stall together.
    pub group: usize,
}

impl Drive {
    /// Returns whether the drive is [`Swimming`](Self::Swimming).
    pub fn swims(self) -> bool {
        matches!(self, Self::Swimming { .. })
    }

    /// Returns the steady forward speed and rate of turn that two controls give, in metres and
    /// radians a second. Both are zero unless the drive is differential or kinematic.
    pub fn motion(self, controls: [f64; 2]) -> (f64, f64) {
        match self {
            Self::Differential(wheels) => wheels.motion(controls),
            Self::Kinematic { top_speed, top_spin, .. } => {
                (controls[0] * top_speed, controls[1] * top_spin)
            }
            Self::Passive { .. }
            | Self::Rolling(_)
            | Self::Swimming { .. }
            | Self::Afloat
            | Self::Scripted(_) => (0.0, 0.0),
        }
    }
}

/// The collision test for a kinematic body's move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Collision {
    /// The move is refused if any part of the outline would touch something on the way.
    Hull,
    /// The move is refused if one of the four corners would end inside something. A thin wall can
    /// slip between them.
    Corners,
}

/// The two driven wheels of a robot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DifferentialDrive {
    /// The distance between the wheels, in metres.
    pub wheelbase: f64,
    /// A wheel's speed at full command, in metres a second.
    pub top_speed: f64,
    /// The coefficient of friction between tyre and floor.
    pub traction: f64,
}

impl DifferentialDrive {
    /// Creates wheels with these measurements.
    pub const fn new(wheelbase: f64, top_speed: f64, traction: f64) -> Self {
        Self { wheelbase, top_speed, traction }
    }

    /// Returns the steady forward speed and rate of turn that two motor commands give, in metres
    /// and radians a second.
    pub fn motion(self, [left, right]: [f64; 2]) -> (f64, f64) {
        (self.top_speed * (left + right) / 2.0, self.top_speed * (right - left) / self.wheelbase)
    }

    /// Returns the acceleration at which the tyres slip, in metres a second squared.
    pub fn max_acceleration(self) -> f64 {
        self.traction * GRAVITY
    }
}
