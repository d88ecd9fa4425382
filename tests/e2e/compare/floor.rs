//! A stand-in for a floor: the simulator with known faults, recorded as a match on an arena.

use botfield::{
    Actuation, Entrant, EnvironmentKind, GameDefinition, IEnvironment, MatchRunner, Placement,
    Playable, Profile, ReplayHeader, ReplayTarget, Report, Result, Sensed, Setup, Simulator,
};
use botfield_control::{Estimate, MeasuredRobot, Quantity};
use botfield_core::RobotState;
use botfield_runtime::strategy::{StrategyIdentity, StrategySpec};

use crate::support::TestFolder;

/// An arena whose profile says one thing, and which may do another.
#[derive(Clone)]
pub struct Floor {
    /// The profile that its matches are played with.
    pub stated: Profile,
    /// How it really behaves.
    pub truth: Profile,
    pub names: [&'static str; 2],
    /// The share of its speed that the first robot's left and right wheel have.
    pub first_wheels: [f64; 2],
    /// What the arena says at every step.
    pub notice: Option<&'static str>,
    /// Its clock's seconds in a second of game time.
    pub clock_rate: f64,
    /// Whether its replays say what the strategies were, as the first release's don't.
    pub identifies_strategies: bool,
}

impl Floor {
    /// Returns a floor that is exactly as its measured profile says. Its motors are linear, so that
    /// a share of a command is that share of the speed.
    pub fn as_measured() -> Self {
        let mut profile = Profile::ideal();
        for (quantity, value) in [
            (Quantity::CommandDelay, 0.03),
            (Quantity::CommandLoss, 0.01),
            (Quantity::Lag, 0.08),
            (Quantity::CameraRate, 30.0),
            (Quantity::CameraDelay, 0.05),
            (Quantity::PositionNoise, 0.001),
            (Quantity::AngleNoise, 0.005),
            (Quantity::CameraLoss, 0.02),
        ] {
            profile.set_estimate(quantity, Estimate::new(value, value / 50.0));
        }
        let names = ["red", "blue"];
        let robot = |name: &str| MeasuredRobot { name: name.into(), ..MeasuredRobot::default() };
        profile.robots = names.map(robot).to_vec();
        Self {
            stated: profile.clone(),
            truth: profile,
            names,
            first_wheels: [1.0; 2],
            notice: None,
            clock_rate: 1.0,
            identifies_strategies: true,
        }
    }

    /// Returns a measured floor on which one value is really another.
    pub fn with_true(quantity: Quantity, value: f64) -> Self {
        let mut floor = Self::as_measured();
        floor.truth.set(quantity, value);
        floor
    }

    /// Plays a match, and records it in `folder` as `NAME.mcap`. A strategy is a built-in one's
    /// name or a file in `folder`.
    pub fn play<G: Playable>(
        &self,
        folder: &TestFolder,
        name: &str,
        (definition, settings): (&GameDefinition<G>, &str),
        strategies: [&str; 2],
        seed: u64,
    ) -> Report {
        let game = definition.with_settings(2, settings).unwrap();
        let mode = EnvironmentKind::Arena;
        let header = ReplayHeader::new(definition.name, &game, mode, seed, self.stated.clone());
        let simulator = Simulator::with_model_mismatch(self.truth.clone(), self.stated.clone());
        let environment = FaultySimulator { floor: self.clone(), simulator };
        let mut runner = MatchRunner::new(game, environment, header.unwrap())
            .unwrap()
            .pacing(botfield::Pacing::Unpaced);
        let specs = strategies.map(|named| {
            let path = if named.contains('.') { folder.path(named) } else { named.into() };
            StrategySpec::<G>::find(&path, false).unwrap()
        });
        if self.identifies_strategies {
            runner.identify_strategies(specs.iter().map(StrategySpec::identity).collect());
        }
        let entrants = specs.iter().map(|spec| match spec.identity() {
            StrategyIdentity::Keyboard => Entrant { name: "keyboard".into(), ..Entrant::idle() },
            _ => spec.entrant(definition.name).unwrap(),
        });
        let file = folder.path(&format!("{name}.mcap"));
        let recorded = runner.record(ReplayTarget::File(&file), entrants.collect(), &mut []);
        recorded.unwrap().into_result().unwrap().0
    }
}

struct FaultySimulator {
    floor: Floor,
    simulator: Simulator,
}

impl IEnvironment for FaultySimulator {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        self.simulator.initialize(setup)
    }

    fn place(&mut self, placements: &[Placement]) {
        self.simulator.place(placements);
    }

    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let Floor { names, first_wheels, notice, clock_rate, .. } = &self.floor;
        let mut commands = commands.to_vec();
        commands[0].controls = [0, 1].map(|side| commands[0].controls[side] * first_wheels[side]);
        self.simulator.step(&commands, sensed)?;
        let state =
            |body: usize| RobotState { body, name: names[body].into(), ..RobotState::default() };
        sensed.robots = vec![state(0), state(1)];
        sensed.notices = notice.iter().map(|notice| notice.to_string()).collect();
        sensed.time *= clock_rate;
        Ok(())
    }

    fn request_smoothed(&mut self) {
        self.simulator.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<botfield::Pose>>) {
        self.simulator.take_smoothed(poses);
    }
}
