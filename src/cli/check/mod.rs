//! `botfield check`

mod robustness;
mod sparring;

use std::fmt;
use std::path::PathBuf;

use robustness::Robustness;
use serde::Serialize;

use super::interrupt;
use super::lineup::game_or_default;
use super::output::{Output, note};
use crate::games::{Choices, ForAnyGame, Listing, with_game};
use crate::motion::Profile;
use crate::play::{Match, Observer, Plan, play};
use crate::sim::Simulator;
use crate::strategy::{ADVICE, Recipe};
use crate::world::{
    Error, Findings, Game, Grade, Limits, Notebook, Playable, Report, Result, TeamReport, Usage,
    Verdict,
};

const UNREPEATABLE: &str = "one seed gives different matches, so a league can't replay them. The likely causes:\n\
    a set of objects, or Rust's HashMap, whose order changes from run to run: use a list, or sort it\n\
    a clock, or chance that doesn't come from the seed that it is given";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .py, .cpp or .rs file, an executable, or a built-in name
    #[arg(value_name = "STRATEGY")]
    strategy: PathBuf,
    /// The game that it plays [default: duel, or that of the contest that you joined]
    #[arg(long)]
    game: Option<String>,
    /// Also say whether it will survive the arena of this profile, and at what delay it breaks
    #[arg(long, value_name = "FILE|typical")]
    profile: Option<PathBuf>,
    /// The game's settings on that arena
    #[arg(long, value_name = "FILE", requires = "profile")]
    config: Option<PathBuf>,
}

#[derive(Serialize)]
pub(super) struct Checked {
    verdict: Verdict,
    #[serde(flatten)]
    findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    robustness: Option<Robustness>,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let findings = with_game(&game_or_default(arguments.game.clone())?, &arguments)?;
    output.print(&findings)?;
    match findings.verdict {
        Verdict::Ok => Ok(()),
        verdict => {
            Err(Error::failure(format!("it would lose a match, with the verdict `{verdict}`")))
        }
    }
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

impl ForAnyGame for &Arguments {
    type Output = Checked;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Checked> {
        let profile = self.profile.as_deref().map(Profile::named).transpose()?;
        let sparring = profile
            .map(|profile| sparring::Sparring::new(&listing, profile, self.config.as_deref()));
        let sparring = sparring.transpose()?;
        let find = |named: &std::path::Path| Recipe::<G>::find(named, false, &|text| note(text));
        let (tested, random, idle) =
            (find(&self.strategy)?, find("random".as_ref())?, find("idle".as_ref())?);
        let plan = Plan::unpaced(interrupt::catch()?);
        let mut trial = Trial::default();
        let mut play_with = |recipe: &Recipe<G>, seat: usize, seats: usize, settings: &str| {
            let mut r#match = Match::new(
                listing.create(
                    seats,
                    Choices {
                        forced: settings,
                        duration: settings.is_empty().then_some(20.0),
                        ..Choices::default()
                    },
                )?,
                Simulator::new(Profile::named(listing.profile.as_ref())?),
                1,
            )?;
            let entrants = (0..seats)
                .map(|other| if other == seat { recipe } else { &random }.entrant(listing.name));
            let report =
                play(&mut r#match, entrants.collect::<Result<_>>()?, &plan, &mut [&mut trial])?;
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
                found.add(Grade::Failed, explain(what, team));
                return Ok(Checked { verdict: team.verdict, findings: found, robustness: None });
            }
            found.add(Grade::Ok, format!("it plays {what}"));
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
        trial.advice.into_iter().for_each(|advice| found.add(Grade::Warning, advice));
        if let Some(usage) = trial.usage {
            let mut game = listing.create(2, Choices::default())?;
            let tick = game.reset(1)?.tick;
            if let Some(overrun) = usage.overrun_within(game.seconds_left() / tick) {
                found.add(Grade::Failed, overrun.to_string());
                return Ok(Checked {
                    verdict: Verdict::Timeout,
                    findings: found,
                    robustness: None,
                });
            }
            grade_usage(&mut found, usage, game.limits());
        }
        let robustness = match sparring
            .map(|sparring| sparring.measure(&tested, plan.stop))
            .transpose()?
        {
            Some(Err((what, team))) => {
                found.add(Grade::Failed, explain(&what, &team));
                return Ok(Checked { verdict: team.verdict, findings: found, robustness: None });
            }
            measured => measured.and_then(Result::ok),
        };
        Ok(Checked { verdict: Verdict::Ok, findings: found, robustness })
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

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.fmt(f)?;
        self.robustness.iter().try_for_each(|robustness| write!(f, "\n\n{robustness}"))
    }
}
