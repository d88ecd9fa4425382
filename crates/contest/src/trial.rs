//! The trial that a submission must pass before it takes the place of its team's entry.

use std::sync::atomic::AtomicBool;

use botfield_core::{Result, Verdict};
use botfield_runtime::strategy::Program;

use super::Rules;
use super::referee::{Bout, Played, Player, describe};

const TICKS: u32 = 100;
/// A strategy may run ahead of its average for a while, so a slow one survives a short trial. One
/// that heads for a timeout plays this many ticks, which tells a costly start from a slow pace.
const TICKS_IF_SLOW: u32 = 1000;

/// The verdict, and the log for the team.
pub(super) fn try_out(rules: &Rules, file: &str, program: &Program) -> Result<(Verdict, String)> {
    let whole_match = describe(rules)?.ticks;
    let play = |ticks| {
        let players =
            [Player::Program(file.into(), program.clone()), Player::Sample("idle".into())];
        let stop = &AtomicBool::new(false);
        Bout { rules, players, seed: 1, ticks: Some(ticks), keeps_replay: false, stop }.play()
    };
    let overrun = |played: &Played| played.usage?.overrun_within(whole_match.into());
    let mut played = play(TICKS)?;
    if overrun(&played).is_some() {
        played = play(TICKS_IF_SLOW.min(whole_match))?;
    }
    let (own, printed) = (&played.report.teams[0], &played.log);
    let Some(detail) = &own.detail else {
        return Ok(match overrun(&played) {
            Some(overrun) => (Verdict::Timeout, format!("{printed}\nIn the trial, {overrun}")),
            None => (Verdict::Ok, played.log),
        });
    };
    let last_words = own.log.as_ref().filter(|end| !printed.ends_with(*end));
    let last_words = last_words.map(|end| format!("[…]\n{end}")).unwrap_or_default();
    let when =
        own.tick.filter(|tick| *tick > 0).map_or("In".into(), |tick| format!("At tick {tick} of"));
    Ok((own.verdict, format!("{printed}{last_words}\n{when} the trial, {detail}")))
}
