//! Where rulings come from: the referee's process in a match, or the recording in a replay.

use std::time::Duration;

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
    fn setup(settings: &'a Settings, seed: u64) -> Self {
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
        settings.declaration.roster =
            Roster::of(&process.begin_match(&Request::setup(settings, 0))?);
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
    /// Returns the first ruling of the match that `seed` gives.
    pub fn set_up(&mut self, settings: &Settings, seed: u64) -> Result<Ruling> {
        let ruling = match settings.referee {
            Some(file) => {
                let start =
                    || RefereeProcess::start::<Description>(file).map(|(process, _)| process);
                let mut process = self.process.take().map_or_else(start, Ok)?;
                let ruling = process.begin_match(&Request::setup(settings, seed));
                self.keep(process, file, ruling)?
            }
            None => self.take_recorded()?,
        };
        if Roster::of(&ruling) != settings.declaration.roster {
            let cause = "`setup` makes other robots, balls, obstacles, zones or values than before";
            let fix = "let chance choose where they are, and not their number, names or order";
            return Err(refusal(settings, cause.into()).hint(fix));
        }
        checked(settings, ruling)
    }

    /// Tells the referee of a tick. [`poll`](Self::poll) gives its ruling.
    pub fn ask(&mut self, request: &Request<'_>) -> Result<()> {
        self.process.iter_mut().try_for_each(|process| process.begin_tick(request))
    }

    /// Waits up to `timeout` for the ruling on the last tick.
    pub fn poll(&mut self, settings: &Settings, timeout: Duration) -> Result<Option<Ruling>> {
        let ruling = match (settings.referee, self.process.take()) {
            (Some(file), Some(mut process)) => {
                let ruling = process.poll(timeout);
                self.keep(process, file, ruling)?
            }
            (Some(_), None) => return Err(refusal(settings, "it has failed in this match".into())),
            (None, _) => Some(self.take_recorded()?),
        };
        ruling.map(|ruling| checked(settings, ruling)).transpose()
    }

    /// Shows what the process has printed, and keeps it unless `answer` is an error.
    fn keep<T>(
        &mut self,
        mut process: RefereeProcess,
        file: &RefereeFile,
        answer: Result<T>,
    ) -> Result<T> {
        process.take_log().lines().for_each(|line| info!("{}: {line}", file.name));
        self.process = answer.is_ok().then_some(process);
        answer
    }

    /// A replay leaves out a ruling that changes nothing.
    fn take_recorded(&mut self) -> Result<Ruling> {
        let ruling = self.recorded.take().map(serde_json::from_value).transpose();
        ruling.map(Option::unwrap_or_default).map_err(|error| Error::input(error.to_string()))
    }
}

fn refusal(settings: &Settings, cause: String) -> Error {
    let name = settings.referee.map_or("the referee", |file| &file.name);
    Error::input(cause).with_subject(name).in_referee()
}

fn checked(settings: &Settings, ruling: Ruling) -> Result<Ruling> {
    match ruling.invalid_part(settings) {
        Some(part) => {
            Err(refusal(settings, format!("the `{part}` of its ruling doesn't fit the game")))
        }
        None => Ok(ruling),
    }
}
