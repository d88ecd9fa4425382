//! Plays strategies that students might write against the duel's rivals. `./dev bench duel` plays
//! many more matches.

use crate::support::TestFolder;

#[path = "../../benches/duel_strategies.rs"]
mod duel_strategies;

use duel_strategies::{EXPLOITS, improved_starter};

#[test]
fn the_tutorials_improvements_beat_the_first_rival_which_beats_the_starter() {
    let folder = TestFolder::new();
    folder.write("old.py", crate::support::STARTER).write("mine.py", improved_starter());
    let winner = |file| folder.run_json(&format!("sim {file} hunter --seed 1"))["winner"].clone();
    assert_eq!([winner("old.py"), winner("mine.py")], [1, 0]);
}

#[test]
fn veteran_beats_short_strategies_that_try_to_exploit_the_rules() {
    let folder = TestFolder::new();
    // The benchmark plays all of them, a hundred times each.
    for (file, source) in &EXPLOITS[..4] {
        let result = folder.write(file, source).run_json(&format!("sim {file} veteran --seed 1"));
        assert_eq!(result["teams"][0]["verdict"], "ok", "{file}");
        assert_eq!(result["winner"], 1, "{file}");
    }
}
