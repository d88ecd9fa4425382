//! Benchmarks the stock games, football and sumo: how often `scripted` wins, whether the seats are
//! equal, and how fast a match runs with its referee. `./dev bench games` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod support;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use serde_json::Value;
use support::{Target, medians, report};

/// No strategy or rule was tuned on the seeds from here on.
const FIRST_SEED: u32 = 50_000;
/// The number of matches against each rival: half as many seeds, from both seats.
const MATCHES: u32 = 100;
/// The number of seeds on which `scripted` plays itself.
const SELF_PLAY_SEEDS: u32 = 200;
/// Of that many decided matches, a fair seat wins a larger share about one time in a hundred.
const MAX_SEAT_SHARE: f64 = 0.6;
/// The length of a timed match, in seconds.
const TIMED_SECONDS: f64 = 120.0;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (file, text) in [
        ("two.yaml", "units_per_team: 2"),
        ("three.yaml", "units_per_team: 3"),
        ("timed.yaml", "{ units_per_team: 3, goals_to_win: 1000 }"),
        ("football_starter.py", include_str!("../resources/strategies/football/starter.py")),
        ("sumo_starter.py", include_str!("../resources/strategies/sumo/starter.py")),
    ] {
        std::fs::write(folder.join(file), text).unwrap();
    }
    let mut all_met = true;
    for rival in ["scripted", "football_starter.py"] {
        all_met &= report_speed(folder, rival);
    }
    for (winner, loser, game, share) in [
        ("scripted", "random", "football", 0.9),
        ("scripted", "random", "football --config two.yaml", 0.9),
        ("scripted", "random", "football --config three.yaml", 0.9),
        ("scripted", "random", "sumo", 0.9),
        ("scripted", "football_starter.py", "football", 0.65),
        ("scripted", "sumo_starter.py", "sumo", 0.65),
        ("football_starter.py", "idle", "football", 0.65),
        ("sumo_starter.py", "idle", "sumo", 0.65),
    ] {
        let league = format!(
            "league {winner} {loser} --game {game} --matches {MATCHES} --seed {FIRST_SEED}"
        );
        let standings = botfield(folder, &league)["standings"].take();
        let is_winner = |row: &&Value| row["name"] == winner.trim_end_matches(".py");
        let wins = standings.as_array().unwrap().iter().find(is_winner).unwrap()["wins"].as_f64();
        let what = format!("{game}, wins of {winner} over {loser}");
        let target = Target::AtLeast(share);
        all_met &= report(&what, wins.unwrap(), "matches", MATCHES.into(), whole, target);
    }
    for game in ["football", "sumo"] {
        all_met &= report_self_play(folder, game);
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn whole(count: f64) -> String {
    format!("{count:.0}")
}

fn botfield(folder: &Path, arguments: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command.args(arguments.split(' ')).arg("--json");
    let output = command.current_dir(folder).env("BOTFIELD_CACHE", folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Times whole commands, with the start of the referee and of the strategies.
fn report_speed(folder: &Path, rival: &str) -> bool {
    let play = format!(
        "sim {rival} {rival} --game football --config timed.yaml --duration {TIMED_SECONDS}"
    );
    let wall_seconds = || {
        let began = Instant::now();
        assert_eq!(botfield(folder, &play)["seconds"], TIMED_SECONDS);
        began.elapsed().as_secs_f64()
    };
    let (played, taken) = medians(|| TIMED_SECONDS, wall_seconds);
    let what = format!("football, three a side of {rival}, time played");
    let seconds = |seconds: f64| format!("{seconds:.2} s");
    report(&what, played, "time taken", taken, seconds, Target::AtLeast(20.0))
}

/// Plays `scripted` against itself. A league would play each seed twice, to the same result.
fn report_self_play(folder: &Path, game: &str) -> bool {
    let play =
        |seed| botfield(folder, &format!("sim scripted scripted --game {game} --seed {seed}"));
    let results: Vec<Value> = (FIRST_SEED..FIRST_SEED + SELF_PLAY_SEEDS).map(play).collect();
    let count = |key: &str, value: Value| {
        results.iter().filter(|result| result[key] == value).count() as f64
    };
    let played = f64::from(SELF_PLAY_SEEDS);
    let [first, second] = [0, 1].map(|seat| count("winner", seat.into()));
    let what = format!("{game}, scripted against itself ({first} to {second}), the better seat");
    let limit = Target::AtMost(MAX_SEAT_SHARE);
    let is_fair = report(&what, first.max(second), "decided", first + second, whole, limit);
    let early = played - count("reason", "time".into());
    let what = format!("{game}, ended before time");
    let is_decisive = report(&what, early, "matches", played, whole, Target::AtLeast(0.5));
    if game == "football" {
        let teams = results.iter().flat_map(|result| result["teams"].as_array().unwrap());
        let stuck = teams.map(|team| team["stats"]["stuck_balls"].as_f64().unwrap()).sum();
        report("football, stuck balls", stuck, "matches", played, whole, Target::None);
    }
    is_fair && is_decisive
}
