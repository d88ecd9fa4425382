//! An example [`Game`] and [`Strategy`]. Each player drives one robot, and the first over the
//! finish line wins.
//!
//! A seat is one player's place in a match. Here a seat, its team and its robot all have the same
//! index.

use std::time::Duration;

use botfield::{
    Body, Briefing, BuiltIn, Colour, DifferentialDrive, Digest, Drive, Fault, Figure, Game,
    GameDefinition, Invalid, Layer, Orders, Outcome, Physical, Playable, Pose, Result, Scene, Seat,
    Sensed, Setup, Shape, Size, Strategy, team_colour,
};
use serde::{Deserialize, Serialize};

/// The game's name and its default settings, which `--config` can change.
pub const RACE: GameDefinition<Race> =
    GameDefinition::new("race", "{ duration: 20, finish_x: 1.5, top_speed: 0.5 }");

/// The field's size, in metres.
pub const FIELD: Size = Size { width: 2.0, height: 1.0 };
const ROBOT_SHAPE: Shape = Shape::Circle { radius: 0.09 };
const TICK_SECONDS: f64 = 0.02;
/// The robot's mass, in kilograms.
const MASS: f64 = 0.6;
/// The distance between the wheels, in metres.
const WHEELBASE: f64 = 0.13;
/// The coefficient of friction between the wheels and the floor.
const TRACTION: f64 = 0.8;
/// The finish line's colour.
const WHITE: u32 = 0xffffff;
/// The floor's colour.
const GREY: u32 = 0x2b303a;

/// The race's settings, as a settings file gives them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The longest that a race may last, in seconds.
    pub duration: f64,
    /// Where the finish line is, in metres from the field's left edge.
    pub finish_x: f64,
    /// A robot's speed at full power, in metres a second.
    pub top_speed: f64,
}

/// The race's rules, and the state of one match.
pub struct Race {
    settings: Settings,
    seats: Vec<Seat>,
    ticks: u32,
    outcome: Option<Outcome>,
}

/// Returns the starting pose of a seat's robot. The two stand side by side, facing along x.
pub fn start_pose(seat: usize) -> Pose {
    Pose::new(0.3, 0.3 + 0.4 * seat as f64, 0.0)
}

impl Game for Race {
    type Settings = Settings;
    /// A seat sees its own robot's pose.
    type View = Pose;
    /// An action is the power of the left and right motors, each from -1 to 1.
    type Action = [f64; 2];

    fn new(settings: Settings, seats: usize) -> Result<Self, Invalid> {
        if seats != 2 {
            // The arguments are the setting at fault (here none), the cause and the fix.
            return Err(Invalid::new("", "a race is between two robots", "name two strategies"));
        }
        if !(0.5..=1.8).contains(&settings.finish_x) {
            return Err(Invalid::new("finish_x", "no robot can race there", "give 0.5 to 1.8"));
        }
        let seats = (0..seats)
            .map(|seat| {
                let (team, robots) = (seat, vec![seat]);
                Seat::new(team, robots)
            })
            .collect();
        Ok(Self { settings, seats, ticks: 0, outcome: None })
    }

    /// Uses the real robots' top speed, if that was measured.
    fn adapt(settings: &mut Settings, measured: &Physical) {
        settings.top_speed = measured.robot.top_speed.unwrap_or(settings.top_speed);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.duration = seconds;
    }

    fn built_ins() -> &'static [BuiltIn<Self>] {
        &[("straight", || Box::new(Straight))]
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn seats(&self) -> &[Seat] {
        &self.seats
    }

    fn reset(&mut self, seed: u64) -> Result<Setup> {
        self.ticks = 0;
        self.outcome = None;
        let wheels = Drive::Differential(DifferentialDrive::new(
            WHEELBASE,
            self.settings.top_speed,
            TRACTION,
        ));
        let bodies =
            (0..2).map(|seat| Body::new(ROBOT_SHAPE, MASS, wheels, start_pose(seat))).collect();
        let open_edges = [];
        Ok(Setup {
            seed,
            tick: TICK_SECONDS,
            size: FIELD,
            walls: FIELD.walls(&open_edges),
            bodies,
            ..Setup::default()
        })
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut Pose) {
        *view = sensed.bodies[seat].pose;
    }

    fn act(&mut self, actions: &[[f64; 2]], _: &Sensed, orders: &mut Orders) {
        for (command, motors) in orders.commands.iter_mut().zip(actions) {
            command.controls = *motors;
        }
    }

    /// Ends the race once a robot is over the line, or the time is up.
    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        self.ticks += 1;
        self.outcome = match [0, 1].map(|seat| sensed.bodies[seat].pose.x >= self.settings.finish_x)
        {
            [true, false] => Some(Outcome::new(Some(0), "finish")),
            [false, true] => Some(Outcome::new(Some(1), "finish")),
            [true, true] => Some(Outcome::new(None, "finish")),
            [false, false] => (self.seconds_left() <= 0.0).then_some(Outcome::new(None, "time")),
        };
    }

    fn forfeit(&mut self, seat: usize) {
        // If the other seat has just forfeited too, no one wins.
        let winner = self.outcome.is_none().then_some(1 - seat);
        self.outcome = Some(Outcome::new(winner, "forfeit"));
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn seconds_left(&self) -> f64 {
        self.settings.duration - f64::from(self.ticks) * TICK_SECONDS
    }

    fn score(&self, team: usize) -> i64 {
        self.outcome.is_some_and(|outcome| outcome.winner == Some(team)).into()
    }

    fn colour(&self, team: usize) -> Colour {
        team_colour(team)
    }

    /// Adds the game's own state to the hash with which a replay is verified.
    fn hash(&self, digest: &mut Digest) {
        digest.add(self.ticks.into());
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        scene.size = FIELD;
        let floor = Shape::Rectangle { length: FIELD.width, width: FIELD.height };
        let centre = Pose::new(FIELD.width / 2.0, FIELD.height / 2.0, 0.0);
        scene.add(Layer::Physical, Colour::rgb(GREY), Figure::solid(floor, centre));
        let x = self.settings.finish_x;
        let line = Figure::Line { from: [x, 0.0], to: [x, FIELD.height], width: 0.01 };
        scene.add(Layer::Overlay, Colour::rgb(WHITE), line);
        for (team, pose) in poses.iter().enumerate() {
            scene.add(Layer::Physical, self.colour(team), Figure::solid(ROBOT_SHAPE, *pose));
        }
    }
}

/// With this, commands such as `sim`, `league` and `replay` can run the game.
impl Playable for Race {
    /// The name that the game would share with any variants of it.
    const FAMILY: &'static str = "race";
}

/// Drives along the field, and steers against any error in its heading.
pub struct Straight;

impl Strategy<Race> for Straight {
    fn start(&mut self, _: &Briefing<'_, Race>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, pose: &Pose, motors: &mut [f64; 2], _: Duration) -> Result<bool, Fault> {
        const POWER: f64 = 0.8;
        const HEADING_GAIN: f64 = 0.3;
        *motors = [POWER + HEADING_GAIN * pose.angle, POWER - HEADING_GAIN * pose.angle];
        // `true` says that the action is ready.
        Ok(true)
    }
}
