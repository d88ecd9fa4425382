//! The physics of one match, as plain data.

use serde::{Deserialize, Serialize};

use super::{GRAVITY, Gears, Pose, Shape, Size, Vec2};

/// Everything that an environment needs to know about a match. It holds no rules.
///
/// The default is an empty field of no size, with 50 ticks a second and no limit on speeds.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    /// Seeds the environment's own noise.
    pub seed: u64,
    /// Seconds from one step to the next.
    pub tick: f64,
    /// The field.
    pub size: Size,
    /// Everything fixed, the outer walls included.
    pub walls: Vec<Wall>,
    /// The field's edges that have no wall. The safety stage brakes before them.
    pub open_edges: Vec<Edge>,
    /// The fastest that the safety stage lets a robot drive, in metres a second.
    pub speed_cap: f64,
    /// The fastest that it lets a robot run into anything.
    pub bump_speed: f64,
    /// Whether strategies and rules get the poses that a camera last saw, and no prediction.
    pub uses_raw_poses: bool,
    /// Everything that can move. Commands and poses come in this order.
    pub bodies: Vec<Body>,
    /// Present if the field is water. Contacts then have no friction, and bounce a little.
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
            uses_raw_poses: false,
            bodies: Vec::new(),
            pool: None,
        }
    }
}

impl Setup {
    /// Whether a person may move the body that is at `pose`. The rules keep some off the field.
    pub fn can_drag(&self, body: usize, pose: Pose) -> bool {
        !matches!(self.bodies[body].drive, Drive::Scripted(_))
            && Edge::all_clear(self.size, pose.position(), 0.0)
    }
}

/// What a field of water adds to a setup.
#[derive(Debug, Clone, PartialEq)]
pub struct Pool {
    /// The gears of every body that swims.
    pub gears: Gears,
    /// How many of the walls are the pool's own. The rest are obstacles, off which a ball bounces more.
    pub own_walls: usize,
}

/// Something that never moves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// Its centre.
    #[serde(flatten)]
    pub pose: Pose,
    /// Its outline.
    pub shape: Shape,
    /// Whether it is only light on the floor. The safety stage then keeps robots out of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_projected: bool,
}

impl Wall {
    /// A solid one.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { pose, shape, is_projected: false }
    }

    /// A solid one, along the axes.
    pub fn boxed(centre: Vec2, Vec2 { x: length, y: width, .. }: Vec2) -> Self {
        Self::new(Shape::Rectangle { length, width }, Pose::at(centre, 0.0))
    }
}

/// One side of the field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Edge {
    /// x = 0.
    Left,
    /// x = width.
    Right,
    /// y = 0.
    Bottom,
    /// y = height.
    Top,
}

impl Edge {
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Bottom, Self::Top];

    pub fn outward(self) -> Vec2 {
        match self {
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
            Self::Bottom => Vec2::NEG_Y,
            Self::Top => Vec2::Y,
        }
    }

    /// How far `point` lies inside this edge.
    pub fn clearance(self, size: Size, point: Vec2) -> f64 {
        let half = Vec2::new(size.width, size.height) / 2.0;
        half.dot(self.outward().abs()) - (point - half).dot(self.outward())
    }

    /// Whether `point` lies at least `margin` inside every edge.
    pub fn all_clear(size: Size, point: Vec2, margin: f64) -> bool {
        Self::ALL.iter().all(|edge| edge.clearance(size, point) >= margin)
    }

    /// A wall whose inner face is this edge.
    pub fn wall(self, size: Size) -> Wall {
        self.thick_wall(size, 0.04)
    }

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
    /// Around a field of this size.
    pub fn walls(self, open_edges: &[Edge]) -> Vec<Wall> {
        let walled = Edge::ALL.into_iter().filter(|edge| !open_edges.contains(edge));
        walled.map(|edge| edge.wall(self)).collect()
    }
}

/// Something that can move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Body {
    /// Its outline.
    pub shape: Shape,
    /// Kilograms.
    pub mass: f64,
    /// What moves it.
    pub drive: Drive,
    /// Where it begins.
    pub start: Pose,
}

impl Body {
    /// A body at rest at `start`.
    pub fn new(shape: Shape, mass: f64, drive: Drive, start: Pose) -> Self {
        Self { shape, mass, drive, start }
    }

    /// The radius of the circle around it, with its tail if it has one.
    pub fn reach(&self) -> f64 {
        if let Drive::Swimming { reach } = self.drive { reach } else { self.shape.reach() }
    }

    pub fn wheels(&self) -> Option<DifferentialDrive> {
        if let Drive::Differential(wheels) = self.drive { Some(wheels) } else { None }
    }

    /// Whether it takes commands.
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
    /// It goes exactly as it is told, or not at all, and neither pushes nor is pushed. The controls
    /// are its speed and its spin, from -1 to 1. Only the simulator has it, and only among its like.
    Kinematic {
        /// Metres a second at command 1.
        top_speed: f64,
        /// Radians a second at command 1.
        top_spin: f64,
        /// Which moves are refused.
        collision: Collision,
    },
    /// It slides when pushed.
    Passive {
        /// The coefficient of friction with the floor.
        floor_friction: f64,
    },
    /// It swims in a [`Pool`] by beating a jointed tail. The controls are its speed, from 0 to 1, and
    /// its turn to the left, from -1 to 1. Each picks the nearest of its [`Gears`].
    Swimming {
        /// The radius of the circle around the body and its tail, in metres.
        reach: f64,
    },
    /// It drifts when pushed, and water slows it.
    Afloat,
    /// It goes to and fro in a [`Pool`] while its first control is above 0. Nothing pushes it, and it
    /// stalls before it would crush anything.
    Scripted(Script),
}

/// The way of a moving obstacle.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Script {
    /// Metres a second along x and y, at first.
    pub velocity: [f64; 2],
    /// Radians a second, at first.
    pub spin: f64,
    /// Ticks after which both reverse. They count from when it was last placed.
    pub period: u32,
    /// Those with one number are joined, and stall together.
    pub group: usize,
}

impl Drive {
    /// Whether it is [`Swimming`](Self::Swimming).
    pub fn swims(self) -> bool {
        matches!(self, Self::Swimming { .. })
    }

    /// The steady forward speed and spin that two controls give.
    pub fn motion(self, controls: [f64; 2]) -> (f64, f64) {
        match self {
            Self::Differential(wheels) => wheels.motion(controls),
            Self::Kinematic { top_speed, top_spin, .. } => {
                (controls[0] * top_speed, controls[1] * top_spin)
            }
            Self::Passive { .. } | Self::Swimming { .. } | Self::Afloat | Self::Scripted(_) => {
                (0.0, 0.0)
            }
        }
    }
}

/// When a kinematic body's move is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Collision {
    /// If any of its outline would meet something on the way.
    Hull,
    /// If one of its four corners would end inside something. A thin wall can slip between them.
    Corners,
}

/// The wheels of a robot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DifferentialDrive {
    /// Metres between the wheels.
    pub wheelbase: f64,
    /// Metres a second at command 1.
    pub top_speed: f64,
    /// The coefficient of friction between tyre and floor.
    pub traction: f64,
}

impl DifferentialDrive {
    /// Wheels with these measurements.
    pub const fn new(wheelbase: f64, top_speed: f64, traction: f64) -> Self {
        Self { wheelbase, top_speed, traction }
    }

    /// The steady forward speed and spin that two motor commands give.
    pub fn motion(self, [left, right]: [f64; 2]) -> (f64, f64) {
        (self.top_speed * (left + right) / 2.0, self.top_speed * (right - left) / self.wheelbase)
    }

    /// The acceleration at which the tyres slip.
    pub fn grip(self) -> f64 {
        self.traction * GRAVITY
    }
}
