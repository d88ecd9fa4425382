//! The short trial match that a contest's submission must pass before it replaces its team's entry.

use std::sync::atomic::AtomicBool;

use botfield_core::{Result, Verdict};
use botfield_runtime::strategy::Program;

use super::rules::{GameInfo, Rules};
use super::simulated_match::{Contestant, MatchOutput, SimulatedMatch};

/// The usual length of the trial, in ticks.
const TICKS: u32 = 100;
/// The length of a second trial, for a strategy whose pace in the first would time out in a whole
/// match. It is long enough to tell a costly start from a slow pace.
const TICKS_IF_SLOW: u32 = 1000;

/// Plays the start of a match, always with the same seed.
fn play_trial(
    rules: &Rules,
    game: &GameInfo,
    is_confined: bool,
    contestants: [Contestant; 2],
    ticks: u32,
) -> Result<MatchOutput> {
    let stop = &AtomicBool::new(false);
    // A referee may refuse a shorter match, or judge it otherwise, so its trial is interrupted.
    let stop_after = rules.referee.is_some().then_some(ticks);
    let duration = stop_after.is_none().then(|| f64::from(ticks) * game.tick_seconds);
    SimulatedMatch {
        rules,
        is_confined,
        contestants,
        seed: 1,
        duration,
        stop_after,
        keeps_replay: false,
        stop,
    }
    .play()
}

/// Fails if the referee can't judge a trial between built-in strategies, since it would then spoil
/// every team's.
pub(super) fn try_referee(rules: &Rules, game: &GameInfo, is_confined: bool) -> Result<()> {
    let contestants = ["random", "idle"].map(|name| Contestant::Sample(name.into()));
    play_trial(rules, game, is_confined, contestants, TICKS).map(drop)
}

/// Plays `program` against the idle strategy. Returns the verdict, and the log for the team.
pub(super) fn run_smoke_test(
    rules: &Rules,
    game: &GameInfo,
    is_confined: bool,
    file: &str,
    program: &Program,
) -> Result<(Verdict, String)> {
    let match_ticks = game.ticks;
    let play = |ticks| {
        let contestants = [
            Contestant::Program { name: file.into(), program: program.clone().into() },
            Contestant::Sample("idle".into()),
        ];
        play_trial(rules, game, is_confined, contestants, ticks)
    };
    // Forecasts from the strategy's pace whether it would run out of time in a whole match.
    let forecast_timeout = |output: &MatchOutput| output.usage?.overrun_within(match_ticks.into());
    let mut output = play(TICKS)?;
    if forecast_timeout(&output).is_some() {
        output = play(TICKS_IF_SLOW.min(match_ticks))?;
    }
    let team_report = &output.report.teams[0];
    let printed = &output.log;
    // The report has a `detail`, which says what went wrong, only if the strategy failed.
    let Some(detail) = &team_report.detail else {
        return Ok(match forecast_timeout(&output) {
            Some(overrun) => (Verdict::Timeout, format!("{printed}\nIn the trial, {overrun}")),
            None => (Verdict::Ok, output.log),
        });
    };
    // `printed` is only the start of a long log, and the report keeps its end.
    let log_tail = team_report.log.as_ref().filter(|end| !printed.ends_with(*end));
    let log_tail = log_tail.map(|end| format!("[…]\n{end}")).unwrap_or_default();
    let when = team_report
        .tick
        .filter(|tick| *tick > 0)
        .map_or("In".into(), |tick| format!("At tick {tick} of"));
    Ok((team_report.verdict, format!("{printed}{log_tail}\n{when} the trial, {detail}")))
}
