//! Tries a strategy in short matches, and explains what it does wrong.

mod robustness;
mod sweep;

use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::{
    Error, Findings, Game, GameDefinition, Limits, Notebook, Observer, Playable, Report, Result,
    SettingsSources, Severity, TeamReport, Usage, Verdict,
};
use robustness::Robustness;
use serde::Serialize;
use sweep::RobustnessSweep;

use crate::strategy::{ADVICE, StrategySpec};
use crate::{MatchRunner, ProgressCallback};

const UNREPEATABLE: &str = "one seed gives different matches, so a league can't replay them. The likely causes:\n\
    a set of objects, or Rust's HashMap, whose order changes from run to run: use a list, or sort it\n\
    a clock, or chance that doesn't come from the seed that it is given";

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

/// What one match showed of the strategy under test.
#[derive(Default)]
struct Trial {
    advice: Vec<String>,
    usage: Option<Usage>,
}

impl<G: Game> Observer<G> for Trial {
    fn noted(&mut self, _: usize, _: u64, notebook: &Notebook) {
        for advice in notebook.log.lines().filter_map(|line| line.strip_prefix(ADVICE)) {
            if !self.advice.iter().any(|given| given == advice) {
                self.advice.push(advice.into());
            }
        }
    }

    fn measured(&mut self, _: usize, usage: Usage) {
        self.usage.get_or_insert(usage);
    }
}

/// A strategy that is built and ready to be checked.
pub struct StrategyCheck<'a, G: Playable> {
    definition: &'a GameDefinition<G>,
    tested: StrategySpec<G>,
    sweep: Option<RobustnessSweep<G>>,
}

impl<'a, G: Playable> StrategyCheck<'a, G> {
    /// With a `profile`, the check also says whether the strategy will survive that arena. `config`
    /// holds the game's settings there.
    pub fn prepare(
        definition: &'a GameDefinition<G>,
        strategy: &Path,
        profile: Option<&Path>,
        config: Option<&Path>,
    ) -> Result<Self> {
        let profile = profile.map(Profile::named).transpose()?;
        let sweep =
            profile.map(|profile| RobustnessSweep::new(definition, profile, config)).transpose()?;
        Ok(Self { definition, sweep, tested: StrategySpec::find(strategy, false)? })
    }

    /// Plays the matches. A strategy's failure is a finding, and no error.
    pub fn run(self, stop: &AtomicBool, progress: ProgressCallback<'_>) -> Result<CheckReport> {
        let Self { definition, tested, sweep } = self;
        let idle = StrategySpec::find("idle".as_ref(), false)?;
        let has_random = G::built_ins().iter().any(|(name, _)| *name == "random");
        let rival = StrategySpec::find(if has_random { "random" } else { "idle" }.as_ref(), false)?;
        let mut trial = Trial::default();
        let mut play_with = |spec: &StrategySpec<G>, seat: usize, seats: usize, settings: &str| {
            let duration = settings.is_empty().then_some(20.0);
            let game = definition.create(
                seats,
                SettingsSources { forced: settings, duration, ..SettingsSources::default() },
            )?;
            let profile = Profile::named(definition.profile.as_ref())?;
            let mut runner =
                MatchRunner::simulated(definition.name, game, profile, 1)?.stop_on(stop);
            let entrants = (0..seats)
                .map(|other| if other == seat { spec } else { &rival }.entrant(definition.name));
            let report = runner.run(entrants.collect::<Result<_>>()?, &mut [&mut trial])?;
            if report.reason == Report::INTERRUPTED {
                Err(Error::failure("the check was interrupted"))
            } else {
                Ok(report)
            }
        };
        const USUAL: &str = "";
        let usual = [("from the first seat", 0, 2, USUAL), ("from the second seat", 1, 2, USUAL)];
        let unusual =
            G::TRIALS.iter().map(|&(what, seats, settings)| (what, seats - 1, seats, settings));
        let (mut found, mut first_digest) = (Findings::default(), None);
        for (what, seat, seats, settings) in usual.into_iter().chain(unusual) {
            let report = play_with(&tested, seat, seats, settings)?;
            if let Some(team) = report.teams.iter().find(|team| team.verdict != Verdict::Ok) {
                found.add(Severity::Failed, explain(what, team));
                return Ok(CheckReport {
                    verdict: team.verdict,
                    findings: found,
                    robustness: None,
                });
            }
            found.add(Severity::Ok, format!("it plays {what}"));
            first_digest.get_or_insert(report.digest);
        }
        let shuffled = tested.with_shuffled_memory();
        let (again, unmoved) = (
            play_with(shuffled.as_ref().unwrap_or(&tested), 0, 2, USUAL)?.digest,
            play_with(&idle, 0, 2, USUAL)?.digest,
        );
        found.grade(
            Some(&again) == first_digest.as_ref(),
            "one seed gives one match",
            UNREPEATABLE,
        );
        found.grade(again != unmoved, "it acts", "it does nothing, just as `idle`");
        trial.advice.into_iter().for_each(|advice| found.add(Severity::Warning, advice));
        if let Some(usage) = trial.usage {
            let mut game = definition.create(2, SettingsSources::default())?;
            let tick = game.reset(1)?.tick;
            if let Some(overrun) = usage.overrun_within(game.seconds_left() / tick) {
                found.add(Severity::Failed, overrun.to_string());
                return Ok(CheckReport {
                    verdict: Verdict::Timeout,
                    findings: found,
                    robustness: None,
                });
            }
            grade_usage(&mut found, usage, game.limits());
        }
        let robustness =
            match sweep.map(|sweep| sweep.measure(&tested, stop, progress)).transpose()? {
                Some(Err((what, team))) => {
                    found.add(Severity::Failed, explain(&what, &team));
                    return Ok(CheckReport {
                        verdict: team.verdict,
                        findings: found,
                        robustness: None,
                    });
                }
                measured => measured.and_then(Result::ok),
            };
        Ok(CheckReport { verdict: Verdict::Ok, findings: found, robustness })
    }
}

fn explain(what: &str, team: &TeamReport) -> String {
    let fix = match team.verdict {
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
    let (tick, detail) = (team.tick.unwrap_or(0), team.detail.as_deref().unwrap_or_default());
    let log: String =
        team.log.iter().flat_map(|log| log.lines()).map(|line| format!("\n| {line}")).collect();
    format!("playing {what}, at tick {tick}: {detail}{log}\n{fix}")
}

fn grade_usage(
    found: &mut Findings,
    Usage { average_move, memory, left_by_itself, .. }: Usage,
    limits: Limits,
) {
    let (used_ms, allowed_ms) = (average_move * 1000.0, limits.average_move * 1000.0);
    let used = format!(
        "a move takes {used_ms:.1} of {allowed_ms} ms, and it uses {memory:.0} of {} MiB",
        limits.memory
    );
    let has_room = average_move < limits.average_move / 2.0 && memory < limits.memory * 0.75;
    found.grade(
        has_room,
        &used,
        &format!("{used}: a slower computer or a longer match may pass a limit"),
    );
    found.grade(left_by_itself, "it ends with the match", "it doesn't exit after the state that is marked finished, which slows every match by a second");
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.fmt(f)?;
        self.robustness.iter().try_for_each(|robustness| write!(f, "\n\n{robustness}"))
    }
}
