//! `botfield check`: tries a strategy in short matches, and explains what it does wrong.
//!
//! A seat is one strategy's slot in a match. A verdict says whether the strategy played to the end,
//! or how it failed. A profile holds an arena's delays, noise and motor response. Two matches are
//! the same if their digests, which hash every tick's state, are equal.

mod game;
mod idle_review;
mod robustness;
mod sweep;

use std::cell::RefCell;
use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::{
    CheckScenario, Error, Findings, Game, GameDefinition, Limits, Notebook, Observer, Playable,
    Report, Result, SettingsSources, Severity, TeamReport, Usage, Verdict,
};
pub use game::GameCheck;
use idle_review::IdleReview;
use robustness::Robustness;
use serde::Serialize;
use sweep::{RobustnessSweep, SweepFailure};

use crate::strategy::{self, Diagnostic, StrategySpec};
use crate::{MatchRunner, ProgressCallback};

/// The length of a match with the default settings, in seconds.
const SHORT_MATCH_SECONDS: f64 = 20.0;
/// The seed of every match.
const SEED: u64 = 1;
/// The fewest seats in a match.
const TWO_SEATS: usize = 2;
const FIRST_SEAT: usize = 0;
const SECOND_SEAT: usize = 1;
/// A strategy is warned if it uses at least this fraction of its time limit.
const TIME_WARNING_FRACTION: f64 = 0.5;
/// A strategy is warned if it uses at least this fraction of its memory limit.
const MEMORY_WARNING_FRACTION: f64 = 0.75;

const NONDETERMINISM_ADVICE: &str = "one seed gives different matches, so a league can't replay them. The likely causes:\n\
    a set of objects, or Rust's HashMap, whose order changes from run to run: use a list, or sort it\n\
    a clock, or chance that doesn't come from the seed that it is given";

const REFEREE_ADVICE: &str = "one seed gives different matches, and the game's referee is the cause\n\
    give `botfield check` the game's file, or tell its author";

/// What a check found.
#[derive(Serialize)]
pub struct CheckReport {
    /// The verdict that the strategy would get in a match.
    pub verdict: Verdict,
    #[serde(flatten)]
    findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    robustness: Option<Robustness>,
}

/// Collects the warnings in a strategy's log, and the time and memory that the strategy used in its
/// first match.
struct CheckObserver<'a> {
    /// What messages call each of the strategy's files.
    files: &'a [String],
    warnings: Vec<Diagnostic>,
    usage: Option<Usage>,
}

impl CheckObserver<'_> {
    fn read(&mut self, log: &str) {
        for found in Diagnostic::find_in_files(log, self.files) {
            if found.severity == strategy::Severity::Warning && !self.warnings.contains(&found) {
                self.warnings.push(found);
            }
        }
    }

    /// Moves the warnings to `findings`.
    fn report(&mut self, findings: &mut Findings) {
        for warning in self.warnings.drain(..) {
            let place = warning.line.map(|_| warning.place() + ": ").unwrap_or_default();
            findings.add(Severity::Warning, place + &warning.message);
        }
    }
}

impl<G: Game> Observer<G> for CheckObserver<'_> {
    fn noted(&mut self, _seat: usize, _tick: u64, notebook: &Notebook) {
        self.read(&notebook.log);
    }

    fn measured(&mut self, _seat: usize, usage: Usage) {
        self.usage.get_or_insert(usage);
    }
}

/// A strategy that is built and ready to be checked.
pub struct StrategyCheck<'a, G: Playable> {
    definition: &'a GameDefinition<G>,
    tested: StrategySpec<G>,
    /// The matches under an arena's delays and noise, if a profile was given.
    sweep: Option<RobustnessSweep<G>>,
}

impl<'a, G: Playable> StrategyCheck<'a, G> {
    /// Builds the strategy. With a `profile`, the check also measures how well the strategy would
    /// play on that arena, with the game's settings from the file `config`.
    pub fn prepare(
        definition: &'a GameDefinition<G>,
        strategy: &Path,
        profile: Option<&Path>,
        config: Option<&Path>,
    ) -> Result<Self> {
        let profile = profile.map(Profile::built_in_or_load).transpose()?;
        let sweep =
            profile.map(|profile| RobustnessSweep::new(definition, profile, config)).transpose()?;
        Ok(Self { definition, sweep, tested: StrategySpec::find_without_debugging(strategy)? })
    }

    /// Plays the matches. A strategy's failure is reported as a finding, not as an error.
    pub fn run(self, stop: &AtomicBool, progress: ProgressCallback<'_>) -> Result<CheckReport> {
        let Self { definition, tested, sweep } = self;
        let usual_seats = definition.teams.max(TWO_SEATS);
        let idle = StrategySpec::find_without_debugging("idle".as_ref())?;
        let has_random = G::built_ins().iter().any(|(name, _)| *name == "random");
        let rival_name = if has_random { "random" } else { "idle" };
        let rival = StrategySpec::find_without_debugging(rival_name.as_ref())?;
        let files = tested.file_names();
        let observer = RefCell::new(CheckObserver { files, warnings: Vec::new(), usage: None });
        if !files.is_empty() {
            observer.borrow_mut().read(tested.build_log());
        }
        let play_with = |spec: &StrategySpec<G>, seat: usize, seats: usize, settings: &str| {
            let duration = settings.is_empty().then_some(SHORT_MATCH_SECONDS);
            let game = definition.create(
                seats,
                SettingsSources { forced: settings, duration, ..SettingsSources::default() },
            )?;
            let profile = Profile::built_in_or_load(definition.profile.as_ref())?;
            let mut runner =
                MatchRunner::simulated(definition.name, game, profile, SEED)?.stop_on(stop);
            let entrants = (0..seats)
                .map(|other| if other == seat { spec } else { &rival }.entrant(definition.name));
            let report =
                runner.run(entrants.collect::<Result<_>>()?, &mut [&mut *observer.borrow_mut()])?;
            if report.reason == Report::INTERRUPTED {
                Err(Error::failure("the check was interrupted"))
            } else {
                Ok(report)
            }
        };
        const DEFAULT_SETTINGS: &str = "";
        let usual = [
            ("from the first seat", FIRST_SEAT, usual_seats, DEFAULT_SETTINGS),
            ("from the second seat", SECOND_SEAT, usual_seats, DEFAULT_SETTINGS),
        ];
        // The game adds scenarios of its own, which the strategy plays from the last seat.
        let unusual =
            G::CHECK_SCENARIOS.iter().map(|&CheckScenario { description, seats, settings }| {
                (description, seats - 1, seats, settings)
            });
        let mut findings = Findings::default();
        let mut first_digest = None;
        for (scenario, seat, seats, settings) in usual.into_iter().chain(unusual) {
            let report = play_with(&tested, seat, seats, settings)?;
            if let Some(team) = report.teams.iter().find(|team| team.verdict != Verdict::Ok) {
                // The failure's own text has the warnings at the end of the log.
                let mut observer = observer.borrow_mut();
                observer
                    .warnings
                    .retain(|it| !team.log.iter().any(|log| log.contains(&it.message)));
                observer.report(&mut findings);
                findings.add(Severity::Failed, explain_failure(scenario, team));
                return Ok(CheckReport { verdict: team.verdict, findings, robustness: None });
            }
            findings.add(Severity::Ok, format!("it plays {scenario}"));
            first_digest.get_or_insert(report.digest);
        }
        // The first match is repeated with the strategy's objects at other memory addresses, which
        // reveals a dependence on their order.
        let shuffled = tested.with_shuffled_memory();
        let repeated_digest = play_with(
            shuffled.as_ref().unwrap_or(&tested),
            FIRST_SEAT,
            usual_seats,
            DEFAULT_SETTINGS,
        )?
        .digest;
        let idle_digest = play_with(&idle, FIRST_SEAT, usual_seats, DEFAULT_SETTINGS)?.digest;
        let repeats = Some(&repeated_digest) == first_digest.as_ref();
        // A referee that doesn't repeat would make every strategy look guilty.
        let blames_referee = !repeats
            && G::HAS_REFEREE
            && play_with(&idle, FIRST_SEAT, usual_seats, DEFAULT_SETTINGS)?.digest != idle_digest;
        let advice = if blames_referee { REFEREE_ADVICE } else { NONDETERMINISM_ADVICE };
        findings.pass_or_warn(repeats, "one seed gives one match", advice);
        findings.pass_or_warn(
            repeated_digest != idle_digest,
            "it acts",
            "it does nothing, just as `idle`",
        );
        let mut observer = observer.into_inner();
        observer.report(&mut findings);
        if let Some(usage) = observer.usage {
            let mut game = definition.create(usual_seats, SettingsSources::default())?;
            let tick_seconds = game.reset(SEED)?.tick;
            // The check's matches are short, so this forecasts a timeout in a full-length one.
            if let Some(overrun) = usage.overrun_within(game.seconds_left() / tick_seconds) {
                findings.add(Severity::Failed, overrun.to_string());
                return Ok(CheckReport { verdict: Verdict::Timeout, findings, robustness: None });
            }
            grade_usage(&mut findings, usage, game.limits());
        }
        let mut review = None;
        for (seed, seconds) in idle_review::MATCHES.into_iter().filter(|_| G::IDLE_REVIEW.is_some())
        {
            let settings =
                SettingsSources { duration: Some(seconds), ..SettingsSources::default() };
            let game = definition.create(TWO_SEATS, settings)?;
            let profile = Profile::built_in_or_load(definition.profile.as_ref())?;
            let mut runner =
                MatchRunner::simulated(definition.name, game, profile, seed)?.stop_on(stop);
            let entrants = vec![tested.entrant(definition.name)?, idle.entrant(definition.name)?];
            let mut reviewer = IdleReview::new();
            let report = runner.run(entrants, &mut [&mut reviewer])?;
            if report.reason == Report::INTERRUPTED {
                return Err(Error::failure("the check was interrupted"));
            } else if let Some(team) = report.teams.iter().find(|team| team.verdict != Verdict::Ok)
            {
                findings.add(Severity::Failed, explain_failure("against `idle`", team));
                return Ok(CheckReport { verdict: team.verdict, findings, robustness: None });
            }
            // The first match's cause is kept, unless a later match goes well.
            let has_passed =
                reviewer.finding.as_ref().is_some_and(|it| it.severity == Severity::Ok);
            review = if has_passed { reviewer.finding } else { review.or(reviewer.finding) };
            if has_passed {
                break;
            }
        }
        findings.findings.extend(review);
        let robustness =
            match sweep.map(|sweep| sweep.measure(&tested, stop, progress)).transpose()? {
                Some(Err(SweepFailure { condition, team })) => {
                    findings.add(Severity::Failed, explain_failure(&condition, &team));
                    return Ok(CheckReport { verdict: team.verdict, findings, robustness: None });
                }
                measured => measured.and_then(Result::ok),
            };
        Ok(CheckReport { verdict: Verdict::Ok, findings, robustness })
    }
}

/// Describes a failure and suggests a fix. `scenario` completes the phrase "playing ...".
fn explain_failure(scenario: &str, team: &TeamReport) -> String {
    let last_line = team.log.iter().flat_map(|log| log.lines()).last().unwrap_or_default();
    let fix = match team.verdict {
        // The SDK's or botfield's message already says what to write.
        _ if last_line.contains(": error: ") || last_line.contains(": help: ") => "",
        Verdict::CompileError => "mend the first error, since the others may follow from it",
        Verdict::NoStart => {
            "its log should say why; a client of your own must greet, read the start, and say that it is ready"
        }
        Verdict::Timeout => {
            "answer every state once, do less in a move, and look for a loop that never ends"
        }
        Verdict::Memory => "look for something that grows with every tick",
        Verdict::Protocol => "the manual's page on the protocol has every message",
        _ => "the end of its log should say why; `sim --debug` lets you use a debugger",
    };
    let tick = team.tick.unwrap_or(0);
    let detail = team.detail.as_deref().unwrap_or_default();
    let log: String =
        team.log.iter().flat_map(|log| log.lines()).map(|line| format!("\n| {line}")).collect();
    format!("playing {scenario}, at tick {tick}: {detail}{log}\n{fix}").trim_end().into()
}

/// Adds findings on how close the strategy came to its limits, and whether it exited by itself.
fn grade_usage(
    findings: &mut Findings,
    Usage { average_move, memory, exited_by_itself, .. }: Usage,
    limits: Limits,
) {
    let used_ms = average_move * 1000.0;
    let allowed_ms = limits.average_move * 1000.0;
    let used = format!(
        "a move takes {used_ms:.1} of {allowed_ms} ms, and it uses {memory:.0} of {} MiB",
        limits.memory
    );
    let has_margin = average_move < limits.average_move * TIME_WARNING_FRACTION
        && memory < limits.memory * MEMORY_WARNING_FRACTION;
    findings.pass_or_warn(
        has_margin,
        &used,
        &format!("{used}: a slower computer or a longer match may pass a limit"),
    );
    findings.pass_or_warn(exited_by_itself, "it ends with the match", "it doesn't exit after the state that is marked finished, which slows every match by a second");
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.fmt(f)?;
        self.robustness.iter().try_for_each(|robustness| write!(f, "\n\n{robustness}"))
    }
}
