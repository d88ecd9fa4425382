//! The students' strategies that the duel's benchmark and its tests play.

/// Short strategies that were written to exploit the rules, each with its file's name. The last
/// three were written after the rules and `veteran` were final.
pub const EXPLOITS: &[(&str, &str)] = &[
    ("turret.py", include_str!("../tests/fixtures/exploits/turret.py")),
    ("peekaboo.py", include_str!("../tests/fixtures/exploits/peekaboo.py")),
    ("ram_and_steal.py", include_str!("../tests/fixtures/exploits/ram_and_steal.py")),
    ("stall_and_squat.py", include_str!("../tests/fixtures/exploits/stall_and_squat.py")),
    ("early_shot.py", include_str!("../tests/fixtures/exploits/early_shot.py")),
    ("beam_jink.py", include_str!("../tests/fixtures/exploits/beam_jink.py")),
    ("point_blank.py", include_str!("../tests/fixtures/exploits/point_blank.py")),
];

/// Returns the Python starter with every change that the student's tutorial shows as a diff.
pub fn improved_starter() -> String {
    let mut source = include_str!("../resources/strategies/starter.py").to_owned();
    let tutorial = include_str!("../docs/student/tutorial.md");
    for block in tutorial.split("```diff").skip(1) {
        let marked = |sign: char| {
            let lines = block.lines().take_while(|line| *line != "```");
            lines.filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        assert!(source.contains(&marked('-')), "the starter lacks: {}", marked('-'));
        source = source.replace(&marked('-'), &marked('+'));
    }
    source
}
