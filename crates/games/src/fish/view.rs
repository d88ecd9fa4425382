//! What a fish strategy is given each tick, and what it answers.

use botfield_core::{BodyState, Drive, Gears, Pose, Random, Sensed, Shape, Vec2, wrap_angle};
use serde::{Deserialize, Serialize, Serializer};

use super::{Area, Athlete, Fish};

/// The pool as one team sees it. Poses have the settings' noise.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// From 0.
    pub team: usize,
    /// Seconds played.
    pub time: f64,
    /// Seconds until this half, this turn or sudden death ends.
    pub time_left: f64,
    /// By team.
    pub scores: [i64; 2],
    /// The pool along x.
    pub width: f64,
    /// The pool along y.
    pub height: f64,
    /// Where it should bring balls now.
    pub target: Area,
    /// Where the other team should. A team that plays alone has its target here too.
    pub rivals_target: Area,
    /// Its own, and the others that are in the pool, in the order of their ids.
    pub fish: Vec<FishView>,
    /// In the order of their ids.
    pub balls: Vec<BallView>,
    /// The obstacles that move.
    pub moving: Vec<BarView>,
    /// What the mission publishes.
    pub values: Values,
}

/// Where something is, and how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Motion {
    /// Its body's index.
    pub id: usize,
    /// Its centre and its heading.
    #[serde(flatten)]
    pub pose: Pose,
    /// Metres a second along x.
    pub vx: f64,
    /// Metres a second along y.
    pub vy: f64,
    /// Radians a second, counter-clockwise.
    pub spin: f64,
}

/// A fish.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct FishView {
    /// Of its body's centre.
    #[serde(flatten)]
    pub motion: Motion,
    /// Its team.
    pub team: usize,
    /// The speed gear that it is in.
    pub speed: u8,
    /// The turn gear that it is in.
    pub turn: u8,
    /// Seconds for which it can't swim: after a foul, or during the other team's turn.
    pub waiting: f64,
}

/// A ball.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct BallView {
    /// Of its centre.
    #[serde(flatten)]
    pub motion: Motion,
    /// Metres.
    pub radius: f64,
    /// Points, where a mission counts them.
    pub worth: u16,
}

/// A moving obstacle.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct BarView {
    /// Of its centre.
    #[serde(flatten)]
    pub motion: Motion,
    /// Metres along its heading.
    pub length: f64,
    /// Metres across.
    pub width: f64,
    /// Seconds until it turns back.
    pub reverses_in: f64,
}

/// Named numbers, in the order in which they were published. A flag is 0 or 1.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Values(pub(super) Vec<(&'static str, f64)>);

impl Values {
    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// The binary protocol has room for a name of 39 bytes.
    pub(super) fn add(&mut self, name: &'static str, value: impl Into<f64>) {
        self.0.push((name, value.into()));
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

/// One team's move. A fish that isn't named stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Entries for the other team's fish are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One fish's move. A number that is no gear counts as the nearest.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The fish.
    pub id: usize,
    /// From 0, which stops, to 14.
    #[serde(default)]
    pub speed: f64,
    /// From 0, which is hard left, through 7 to 14.
    #[serde(default = "straight")]
    pub turn: f64,
}

fn straight() -> f64 {
    Gears::STRAIGHT.into()
}

impl UnitAction {
    /// A move from its speed gear and its turn gear.
    pub fn new(id: usize, [speed, turn]: [u8; 2]) -> Self {
        Self { id, speed: speed.into(), turn: turn.into() }
    }

    pub(super) fn gears(self) -> [u8; 2] {
        let turn = if self.turn.is_nan() { straight() } else { self.turn };
        [self.speed, turn].map(|gear| ((gear + 0.5) as u8).min(Gears::TOP))
    }
}

impl Motion {
    pub(super) fn position(&self) -> Vec2 {
        self.pose.position()
    }

    pub(super) fn velocity(&self) -> Vec2 {
        Vec2::new(self.vx, self.vy)
    }
}

impl View {
    pub(super) fn own(&self) -> impl Iterator<Item = &FishView> + Clone {
        self.fish.iter().filter(|fish| fish.team == self.team)
    }
}

impl Fish {
    #[inline]
    pub(super) fn write_view(&self, team: usize, sensed: &Sensed, view: &mut View) {
        let moment = u64::from(self.tick) << 1 | team as u64;
        let mut random =
            Random::new(Random::new(self.setup.seed, "noise").bits() ^ moment, "noise");
        let mut motion = |id: usize, BodyState { pose, velocity: [vx, vy], spin, .. }| {
            let noise = self.settings.noise;
            let [x, y, angle] = [noise.position, noise.position, noise.angle]
                .map(|most| random.between(-most, most));
            Motion {
                id,
                pose: Pose::new(pose.x + x, pose.y + y, wrap_angle(pose.angle + angle)),
                vx,
                vy,
                spin,
            }
        };
        (view.team, view.scores) = (team, [0, 1].map(|team| self.periods.score(team)));
        (view.time, view.time_left) =
            (self.seconds(self.tick), self.seconds(self.periods.ticks_left));
        (view.width, view.height) = (self.layout.size.width, self.layout.size.height);
        (view.target, view.rivals_target) = (self.target_of(team), self.target_of(1 - team));
        view.fish.clear();
        view.fish.reserve(self.athletes.len());
        view.balls.clear();
        view.moving.clear();
        for (id, (body, state)) in self.setup.bodies.iter().zip(&sensed.bodies).enumerate() {
            // A kick-off is ordered a step before the bodies are moved, and the targets have changed already.
            let is_lining_up = self.tick > 0 && self.tick == self.kicked_off_at;
            let state = &if is_lining_up { BodyState::at_rest(self.start_of(id)) } else { *state };
            match (self.athletes.get(id), body.drive, body.shape) {
                (Some(&Athlete { side, gears: [speed, turn], waiting, .. }), ..) => {
                    if side.is_none() && self.team_of(id) != team {
                        continue;
                    }
                    let start = self.layout.start(0, id % self.layout.fish.len());
                    let motion = motion(id, side.map_or(BodyState::at_rest(start), |_| *state));
                    let waiting = self.seconds(side.map_or(self.periods.ticks_left, |_| waiting));
                    view.fish.push(FishView {
                        motion,
                        team: self.team_of(id),
                        speed,
                        turn,
                        waiting,
                    });
                }
                (_, Drive::Scripted(script), Shape::Rectangle { length, width }) => {
                    let reverses_in = self
                        .seconds(script.period - (self.tick - self.kicked_off_at) % script.period);
                    view.moving.push(BarView {
                        motion: motion(id, *state),
                        length,
                        width,
                        reverses_in,
                    });
                }
                _ => {
                    let (radius, worth) =
                        (self.settings.ball_radius, self.layout.balls[view.balls.len()].worth);
                    view.balls.push(BallView { motion: motion(id, *state), radius, worth });
                }
            }
        }
        self.write_values(&mut view.values);
    }
}
