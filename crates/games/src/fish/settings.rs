//! The settings of the fish game, and the checks of their ranges. A mission is one of the fish
//! game's sets of rules, such as water polo.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use botfield_core::{
    Gears, Invalid, Limits, Pose, Shape, Size, Vec2, Wall, closest_choice, require_within,
};
use serde::{Deserialize, Serialize};

/// A fish mission's settings. `resources/games/fish.yaml` holds the defaults and explains each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The mission's name, such as `fish-polo`.
    pub(super) mission: String,
    /// The length of a tick, in seconds.
    pub(super) tick: f64,
    /// The length of both halves together, or of each team's turn, in seconds.
    pub(super) duration: f64,
    /// The longest that sudden death may last, in seconds.
    pub(super) sudden_death: f64,
    pub(super) noise: Noise,
    pub(super) ball_radius: f64,
    /// The settings that only this mission has.
    pub(super) rules: BTreeMap<String, f64>,
    /// If given, the pool's size, the fish and the balls each replace the mission's.
    pub(super) pool: Option<Size>,
    pub(super) fish: Option<Vec<Pose>>,
    pub(super) balls: Option<Vec<Ball>>,
    /// The fixed and the moving obstacles are added to the mission's.
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) moving: Vec<Bar>,
    /// The speed and the rate of turn for each of a fish's 15 command levels, which are called
    /// gears.
    pub(super) gears: Gears,
    /// The time and memory that a strategy's process may use.
    pub(super) limits: Limits,
}

/// The bounds of the uniform noise on the poses that strategies see.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Noise {
    /// The largest error along each axis, in metres.
    pub position: f64,
    /// The largest error of a heading, in radians.
    pub angle: f64,
}

/// A ball's starting position in metres, and the points that it is worth.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ball {
    pub x: f64,
    pub y: f64,
    #[serde(default = "default_worth")]
    pub worth: u16,
}

fn default_worth() -> u16 {
    1
}

impl Ball {
    /// Creates a ball that is worth one point.
    pub fn at(Vec2 { x, y, .. }: Vec2) -> Self {
        Self { x, y, worth: 1 }
    }
}

/// A fixed obstacle: a circle with a `radius`, or a rectangle with a `length` and a `width`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Obstacle {
    x: f64,
    y: f64,
    #[serde(default)]
    angle: f64,
    radius: Option<f64>,
    length: Option<f64>,
    width: Option<f64>,
}

/// A moving obstacle: a rectangle that travels back and forth from this pose. Units are metres,
/// seconds and radians.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bar {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    pub angle: f64,
    pub length: f64,
    pub width: f64,
    #[serde(default)]
    pub vx: f64,
    #[serde(default)]
    pub vy: f64,
    #[serde(default)]
    pub spin: f64,
    /// The number of ticks between reversals.
    #[serde(default)]
    pub reverse_every: u32,
    /// Whether it is joined to the previous bar in the list, and so shares that bar's motion.
    #[serde(default)]
    pub joined: bool,
}

/// The range of an angle, in radians. It is a little over a full turn each way.
const ANGLE_RANGE: RangeInclusive<f64> = -7.0..=7.0;
/// The range of an obstacle's radius, length or width, in metres.
const OBSTACLE_SIZE_RANGE: RangeInclusive<f64> = 0.005..=20.0;
pub(super) const MAX_TEAM_SIZE: usize = 8;
pub(super) const MAX_BALLS: usize = 32;
/// This limit applies to fixed and to moving obstacles separately.
const MAX_OBSTACLES: usize = 32;

fn check_pose(key: &str, Pose { x, y, angle }: Pose) -> Result<(), Invalid> {
    require_within(&format!("{key}.x"), x, 0.0..=20.0, "metres from the left")?;
    require_within(&format!("{key}.y"), y, 0.0..=20.0, "metres from the bottom")?;
    require_within(&format!("{key}.angle"), angle, ANGLE_RANGE, "radians")
}

/// Checks a list's length, and then calls `check` with each item's key, its index and the item.
fn check_list<T>(
    name: &str,
    items: &[T],
    count: RangeInclusive<usize>,
    check: impl Fn(&str, usize, &T) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    if !count.contains(&items.len()) {
        let fix = format!("list from {} to {}", count.start(), count.end());
        return Err(Invalid::new(name, format!("it lists {}", items.len()), fix));
    }
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| check(&format!("{name}.{index}"), index, item))
}

impl Obstacle {
    /// Checks the obstacle, and returns it as a wall. An error names the setting `key`.
    pub fn to_wall(self, key: &str) -> Result<Wall, Invalid> {
        let checked_size = |name: &str, metres| {
            require_within(&format!("{key}.{name}"), metres, OBSTACLE_SIZE_RANGE, "metres")
                .map(|()| metres)
        };
        let shape = match (self.radius, self.length, self.width) {
            (Some(radius), None, None) => Shape::Circle { radius: checked_size("radius", radius)? },
            (None, Some(length), Some(width)) => Shape::Rectangle {
                length: checked_size("length", length)?,
                width: checked_size("width", width)?,
            },
            _ => {
                let fix = "give either `radius`, or `length` and `width`";
                return Err(Invalid::new(key, "it is neither a circle nor a rectangle", fix));
            }
        };
        let pose = Pose::new(self.x, self.y, self.angle);
        check_pose(key, pose).map(|()| Wall { pose, shape, is_projected: false })
    }
}

impl Bar {
    pub fn pose(&self) -> Pose {
        Pose::new(self.x, self.y, self.angle)
    }

    fn check(&self, key: &str, previous: Option<&Self>) -> Result<(), Invalid> {
        let check_range = |name: &str, value, range, unit| {
            require_within(&format!("{key}.{name}"), value, range, unit)
        };
        check_pose(key, self.pose())?;
        check_range("length", self.length, OBSTACLE_SIZE_RANGE, "metres")?;
        check_range("width", self.width, OBSTACLE_SIZE_RANGE, "metres")?;
        check_range("vx", self.vx, -5.0..=5.0, "metres a second")?;
        check_range("vy", self.vy, -5.0..=5.0, "metres a second")?;
        check_range("spin", self.spin, -5.0..=5.0, "radians a second")?;
        if !self.joined && self.reverse_every == 0 {
            return Err(Invalid::new(
                key,
                "it needs `reverse_every`",
                "give the ticks after which it turns back",
            ));
        }
        if !self.joined {
            return check_range("reverse_every", self.reverse_every.into(), 1.0..=1e6, "ticks");
        }
        let has_motion = [self.vx, self.vy, self.spin, self.reverse_every.into()] != [0.0; 4];
        let (cause, fix) = match previous {
            None => ("there is none before it to be joined to", "leave `joined` out of the first"),
            Some(previous) if previous.spin != 0.0 => {
                ("the one before it spins", "joined ones can't spin")
            }
            Some(_) if has_motion => {
                ("it moves as the one before it does", "leave out its own motion")
            }
            Some(_) => return Ok(()),
        };
        Err(Invalid::new(format!("{key}.joined"), cause, fix))
    }
}

impl Settings {
    /// Converts seconds to the nearest whole number of ticks.
    pub(super) fn ticks(&self, seconds: f64) -> u32 {
        (seconds / self.tick).round() as u32
    }

    /// Checks everything but `rules`, which each mission checks with [`Self::rule_values`].
    pub(super) fn check(&self) -> Result<(), Invalid> {
        require_within("tick", self.tick, 0.01..=0.2, "seconds")?;
        require_within("duration", self.duration, 0.001..=86_400.0, "seconds")?;
        require_within("sudden_death", self.sudden_death, 0.0..=86_400.0, "seconds")?;
        require_within("noise.position", self.noise.position, 0.0..=1.0, "metres")?;
        require_within("noise.angle", self.noise.angle, 0.0..=1.0, "radians")?;
        require_within("ball_radius", self.ball_radius, 0.01..=0.5, "metres")?;
        if let Some(Size { width, height }) = self.pool {
            require_within("pool.width", width, 1.5..=20.0, "metres")?;
            require_within("pool.height", height, 1.0..=20.0, "metres")?;
        }
        if let Some(fish) = &self.fish {
            check_list("fish", fish, 1..=MAX_TEAM_SIZE, |key, _, pose| check_pose(key, *pose))?;
        }
        if let Some(balls) = &self.balls {
            check_list("balls", balls, 1..=MAX_BALLS, |key, _, ball| {
                check_pose(key, Pose::new(ball.x, ball.y, 0.0))
            })?;
        }
        check_list("obstacles", &self.obstacles, 0..=MAX_OBSTACLES, |key, _, obstacle| {
            obstacle.to_wall(key).map(drop)
        })?;
        check_list("moving", &self.moving, 0..=MAX_OBSTACLES, |key, index, bar| {
            bar.check(key, self.moving[..index].last())
        })?;
        self.gears.check()?;
        self.limits.check()
    }

    /// Returns the values under `rules` that a mission wants, each asked for by its name, its range
    /// and its unit. A rule that is missing, out of range or unknown is an error.
    pub(super) fn rule_values<const N: usize>(
        &self,
        wanted: [(&str, RangeInclusive<f64>, &str); N],
    ) -> Result<[f64; N], Invalid> {
        let names = wanted.each_ref().map(|(name, ..)| *name);
        if let Some(unknown) = self.rules.keys().find(|key| !names.contains(&key.as_str())) {
            let likely_name = closest_choice(unknown, &names);
            let fix = match likely_name {
                Some(name) => format!("did you mean `{name}`?"),
                None if N == 0 => "remove it".into(),
                None => format!("its rules are: {}", names.join(", ")),
            };
            return Err(Invalid::new(
                format!("rules.{unknown}"),
                "this mission has no such rule",
                fix,
            ));
        }
        let numbers = names.map(|name| self.rules.get(name).copied().unwrap_or(f64::NAN));
        for ((name, range, unit), number) in wanted.into_iter().zip(numbers) {
            require_within(&format!("rules.{name}"), number, range, unit)?;
        }
        Ok(numbers)
    }
}
