//! Where rulings come from: the referee's process in a match, or the recording in a replay.

use botfield_core::{Error, Random, RefereeFile, Result, Sensed};
use botfield_runtime::strategy::RefereeProcess;
use serde::Serialize;
use tracing::info;

use super::action::UnitAction;
use super::declaration::{Declaration, Description, Roster};
use super::ruling::Ruling;
use super::settings::Settings;

/// A message to the referee's process.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Request<'a> {
    /// Begins a match.
    Setup { seed: u32, last_tick: u32, settings: &'a Settings },
    /// Reports a tick that was played.
    Tick {
        /// Each body's x, y, angle, velocity along x and y, and rate of turn.
        bodies: Vec<[f64; 6]>,
        /// Each body's last measured x, y and angle, and their age.
        measured: Vec<[f64; 4]>,
        commands: &'a [UnitAction],
        /// Whether each team's strategy has failed.
        forfeited: &'a [bool],
    },
}

impl<'a> Request<'a> {
    pub fn setup(settings: &'a Settings, seed: u64) -> Self {
        // The seed differs from the strategies', so they can't work out what chance will bring.
        let seed = Random::new(seed, "referee").bits() as u32;
        Self::Setup { seed, last_tick: settings.last_tick(), settings }
    }

    pub fn tick(sensed: &Sensed, commands: &'a [UnitAction], forfeited: &'a [bool]) -> Self {
        let bodies = sensed.bodies.iter().map(|body| {
            let pose = body.pose_without_lead();
            [pose.x, pose.y, pose.angle, body.velocity[0], body.velocity[1], body.spin]
        });
        let measured =
            sensed.bodies.iter().map(|it| [it.raw.x, it.raw.y, it.raw.angle, it.raw_age]);
        Self::Tick { bodies: bodies.collect(), measured: measured.collect(), commands, forfeited }
    }
}

/// Runs the referee once, and writes what it declares into `settings`.
pub(super) fn declare(
    settings: &mut Settings,
    file: &'static RefereeFile,
    seats: usize,
) -> Result<()> {
    let (mut process, description) = RefereeProcess::start(file)?;
    let fingerprint = process.fingerprint().into();
    settings.declaration = Declaration { description, fingerprint, roster: Roster::default() };
    settings.referee = Some(file);
    // Creating the game reports a bad setting, with its line in the settings file.
    if settings.settle(seats).is_ok() {
        settings.declaration.roster = Roster::of(&process.ask(&Request::setup(settings, 0))?);
    }
    Ok(())
}

/// Gives a match its rulings.
#[derive(Default)]
pub(super) struct Referee {
    /// It starts when it is first asked, and again after an error.
    process: Option<RefereeProcess>,
    /// The next ruling of a replay.
    pub recorded: Option<serde_json::Value>,
}

impl Referee {
    /// Returns the answer to `request`, checked against the game's settings.
    pub fn rule(&mut self, settings: &Settings, request: &Request<'_>) -> Result<Ruling> {
        let ruling = match (settings.referee, self.recorded.take()) {
            (Some(file), _) => self.ask(file, request)?,
            (None, Some(recorded)) => {
                serde_json::from_value(recorded).map_err(|error| Error::input(error.to_string()))?
            }
            (None, None) => Ruling::default(),
        };
        let refuse = |cause: String| {
            let name = settings.referee.map_or("the referee", |file| &file.name);
            Error::input(cause).with_subject(name).in_referee()
        };
        let is_setup = matches!(request, Request::Setup { .. });
        if is_setup && Roster::of(&ruling) != settings.declaration.roster {
            let cause = "`setup` makes other robots, balls, obstacles, zones or values than before";
            return Err(
                refuse(cause.into()).hint("let chance choose where they are, and not how many")
            );
        }
        match ruling.invalid_part(settings) {
            Some(part) => Err(refuse(format!("the `{part}` of its ruling doesn't fit the game"))),
            None => Ok(ruling),
        }
    }

    fn ask(&mut self, file: &RefereeFile, request: &Request<'_>) -> Result<Ruling> {
        let start = || RefereeProcess::start::<Description>(file).map(|(process, _)| process);
        let mut process = self.process.take().map_or_else(start, Ok)?;
        let ruling = process.ask(request);
        process.take_log().lines().for_each(|line| info!("{}: {line}", file.name));
        self.process = ruling.is_ok().then_some(process);
        ruling
    }
}
