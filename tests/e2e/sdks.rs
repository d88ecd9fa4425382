//! Tests the Python, C++ and Rust SDKs: `botfield new`, compiling, and the protocol's messages.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::TestFolder;

/// For each language, a file extension and a strategy that reports every field it receives.
const PROBES: [(&str, &str); 3] = [
    ("py", include_str!("../../sdk/cases/probe.py")),
    ("cpp", include_str!("../../sdk/cases/probe.cpp")),
    ("rs", include_str!("../../sdk/cases/probe.rs")),
];

fn decode_hex(hex: &Value) -> Vec<u8> {
    let hex = hex.as_str().unwrap();
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// Plays the host's side of one case of `cases.json`, and checks each of the strategy's answers.
fn play_host(listener: &TcpListener, case: &Value, name: &str) {
    let mut socket = listener.accept().unwrap().0;
    socket.set_nodelay(true).unwrap();
    let mut answers = BufReader::new(socket.try_clone().unwrap());
    let line = |answers: &mut BufReader<_>| {
        serde_json::from_str::<Value>(&BufRead::lines(answers).next().unwrap().unwrap()).unwrap()
    };
    let greeting = line(&mut answers);
    assert_eq!((&greeting["token"], &greeting["name"]), (&json!("secret"), &json!(name)));
    let is_binary = greeting["encoding"] == "binary";
    for step in case["steps"].as_array().unwrap() {
        let message = if is_binary {
            decode_hex(&step["send"]["binary"])
        } else {
            format!("{}\n", step["send"]["json"]).into_bytes()
        };
        // A message may arrive in any pieces.
        message.chunks(7).for_each(|piece| socket.write_all(piece).unwrap());
        let Some(expected) = step.get("expect") else { continue };
        if is_binary {
            let mut answer = vec![0; decode_hex(&expected["binary"]).len()];
            answers.read_exact(&mut answer[..8]).unwrap();
            assert_eq!(answer[..8], decode_hex(&expected["binary"])[..8], "{}", case["what"]);
            answers.read_exact(&mut answer[8..]).unwrap();
            assert_eq!(answer, decode_hex(&expected["binary"]), "{}", case["what"]);
        } else {
            assert_eq!(line(&mut answers), expected["json"], "{}", case["what"]);
        }
    }
    assert_eq!(answers.read(&mut [0]).unwrap(), 0, "it answered the last state");
}

#[test]
fn every_sdk_passes_the_shared_cases_and_all_play_one_match_alike() {
    let cases: Value = serde_json::from_str(include_str!("../../sdk/cases/cases.json")).unwrap();
    let folder = TestFolder::new();
    let name = cases["name"].as_str().unwrap();
    folder.write("rules.yaml", "units_per_team: 2\nrobot: { health: 40 }");
    let matches = PROBES.map(|(extension, source)| {
        folder.write(&format!("{name}.{extension}"), source);
        for case in cases["cases"].as_array().unwrap() {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let address = listener.local_addr().unwrap();
            let case = case.clone();
            let owned_name = name.to_owned();
            let hosting = std::thread::spawn(move || play_host(&listener, &case, &owned_name));
            folder
                .run(&format!("join {name}.{extension} --address {address} --token secret"))
                .assert_exit_code(0);
            hosting.join().unwrap();
        }
        let result = folder
            .run_json(&format!("sim hunter {name}.{extension} --game duel-projected --config rules.yaml --replay match.mcap"));
        let replay = folder.read("match.mcap");
        let messages = mcap::MessageStream::new(&replay)
            .unwrap()
            .map(Result::unwrap)
            .filter(|message| message.channel.topic == "/notes");
        let notes = messages.map(|message| {
            serde_json::from_slice::<Value>(&message.data).unwrap()["notes"].clone()
        });
        (result, notes.filter(|notes| *notes != json!([])).collect::<Vec<_>>())
    });
    assert!(matches[0].0["reason"] == "kill" && matches[0].1.len() > 100);
    assert!(matches[0] == matches[1] && matches[1] == matches[2]);
}

#[cfg(unix)]
#[test]
fn the_generated_messages_are_up_to_date() {
    let output = std::process::Command::new("python3")
        .args(["-B", "sdk/messages/generate.py", "--check"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The expected frames have the released layout. A message may grow at its end, since a strategy that
/// was built earlier ignores trailing bytes. A change of the physics changes the duel's later frames:
/// record those again, and never together with a change of the encoders.
#[cfg(unix)]
#[test]
fn each_games_binary_messages_begin_with_the_bytes_that_were_released() {
    for (game, opponent, options) in [
        ("duel", "hunter", "--game duel-projected --seed 1"),
        ("robomaster", "scripted", "--game robomaster --seed 1"),
        ("fish", "scripted", "--game fish-polo --seed 4"),
    ] {
        let folder = TestFolder::with_fixtures("messages");
        let text_of = |file: &str| String::from_utf8(folder.read(file)).unwrap();
        folder.write_script(game, &text_of("recorder.py"));
        folder.write_classic_rules(&text_of("duel.yaml"));
        let config = if game == "duel" { "classic" } else { game };
        folder.run_json(&format!("sim {opponent} ./{game} {options} --config {config}.yaml"));
        let frames = text_of("frames.txt");
        let released_frames = text_of(&format!("{game}.txt"));
        assert_eq!(frames.lines().count(), released_frames.lines().count(), "{game}");
        for (index, (frame, released)) in frames.lines().zip(released_frames.lines()).enumerate() {
            assert_eq!(frame.get(..released.len()), Some(released), "{game}, frame {index}");
        }
    }
}

/// Returns how many times a second a strategy reverses its left motor against a moving target.
pub fn reversals_a_second(folder: &TestFolder, file: &str) -> f64 {
    const BODY_COLUMN: usize = 2;
    const LEFT_MOTOR_COLUMN: usize = 16;
    folder.write("long.yaml", "gun: { damage: 0 }\nduration: 20");
    folder.run_json(&format!("sim {file} dodger --config long.yaml --replay m.mcap"));
    folder.run("replay m.mcap --export m.csv").assert_exit_code(0);
    let table = String::from_utf8(folder.read("m.csv")).unwrap();
    let rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let own_rows = rows.filter(|row| row[BODY_COLUMN] == "0");
    let powers = own_rows.map(|row| row[LEFT_MOTOR_COLUMN].parse::<f64>().unwrap());
    let powers: Vec<f64> = powers.filter(|power| *power != 0.0).collect();
    powers.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count() as f64 / 20.0
}

#[test]
fn each_starter_beats_idle_is_compiled_once_and_passes_the_check() {
    for (language, file, editor_file) in [
        ("python", "mine.py", "botfield/duel.pyi"),
        ("cpp", "mine.cpp", "Common/IWorld.h"),
        ("rust", "mine.rs", "Cargo.toml"),
    ] {
        let folder = TestFolder::new();
        assert_eq!(folder.run_json(&format!("new {language}"))["file"], file);
        assert!(folder.path(editor_file).is_file());
        let first = folder.run(&format!("sim {file} idle")).assert_exit_code(0);
        assert_eq!(
            first.stderr,
            if language == "python" { String::new() } else { format!("Compiling {file}\n") }
        );
        assert!(first.stdout.starts_with("mine wins by kill"), "{}", first.stdout);
        assert_eq!(folder.run(&format!("sim {file} idle --duration 1")).stderr, "");
        assert!(reversals_a_second(&folder, file) < 1.0, "{language}");
        let findings = folder.run_json(&format!("check {file}"));
        assert!(
            findings["findings"].as_array().unwrap().iter().all(|finding| finding["grade"] == "ok"),
            "{findings}"
        );
        folder
            .write(file, "my work")
            .assert_refuses(&format!("new {language}"), &["exists already"]);
        assert_eq!(folder.read(file), b"my work");
    }
}

#[test]
fn a_compilers_errors_name_the_students_file_and_line() {
    for (language, file, right, wrong) in
        [("cpp", "mine.cpp", "me.Charge", "me.Chrge"), ("rust", "mine.rs", "me.charge", "me.chrge")]
    {
        let folder = TestFolder::new();
        folder.run_json(&format!("new {language}"));
        let source = String::from_utf8(folder.read(file)).unwrap();
        let line = source.lines().position(|line| line.contains(right)).unwrap() + 1;
        let as_notepad_saves =
            format!("\u{feff}{}", source.replace(right, wrong).replace('\n', "\r\n"));
        let output = folder
            .write(file, as_notepad_saves)
            .run(&format!("sim {file} idle --json"))
            .assert_exit_code(0);
        output.assert_stderr_has(&format!("{file}:{line}:"));
        assert_eq!(
            (&output.json()["winner"], &output.json()["teams"][0]["verdict"]),
            (&json!(1), &json!("compile-error"))
        );
    }
}

#[test]
fn a_missing_compiler_gets_one_line_on_how_to_get_it() {
    let folder = TestFolder::new();
    for (file, words) in
        [("mine.cpp", "pip install ziglang"), ("mine.rs", "rustup.rs"), ("mine.py", "python.org")]
    {
        let output = TestFolder::spawn(
            folder.write(file, "").command(&format!("sim {file} idle")).env("PATH", ""),
        )
        .finish()
        .assert_exit_code(1);
        assert!(
            output.stderr.contains(words) && output.stderr.lines().count() == 1,
            "{}",
            output.stderr
        );
    }
}

#[test]
fn beginners_mistakes_in_cpp_are_named_and_warnings_are_shown_every_time() {
    let folder = TestFolder::new();
    let starter = include_str!("../../resources/strategies/starter.cpp");
    let play = |source: &str| {
        folder.write("mine.cpp", source).run("sim mine.cpp idle --duration 1").assert_exit_code(0)
    };
    play(&format!("{starter}int main() {{}}\n"))
        .assert_stderr_has("botfield supplies main(), so remove yours");
    play(&starter.replace("}  // namespace Client", ""))
        .assert_stderr_has("a brace in your file isn't closed");
    for _ in 0..2 {
        play(&starter.replace("const double turn =", "int unused; const double turn ="))
            .assert_stderr_has("warning: unused variable");
    }
}

#[cfg(unix)]
#[test]
fn an_edit_compiles_the_strategy_alone_until_the_compiler_changes() {
    for (language, file, variable, compiler, sdk) in [
        ("cpp", "mine.cpp", "BOTFIELD_CXX", "g++", "Runner.cpp"),
        ("rust", "mine.rs", "BOTFIELD_RUSTC", "rustc", "lib.rs"),
    ] {
        let folder = TestFolder::new();
        folder.run_json(&format!("new {language}"));
        let script = format!(
            "#!/bin/sh\ncase $* in *--version) exec cat version;; esac\necho $* >>calls\nexec {compiler} \"$@\""
        );
        folder.write_script("compiler", &script).write("version", "1");
        let edit_and_play = || {
            folder.write(file, [folder.read(file), b"// more\n".into()].concat());
            let mut command = folder.command(&format!("sim {file} idle --duration 0.1"));
            command.env(variable, folder.path("compiler"));
            TestFolder::spawn(command.env("BOTFIELD_CACHE", folder.path("own")))
                .finish()
                .assert_exit_code(0);
            String::from_utf8(folder.read("calls")).unwrap().matches(sdk).count()
        };
        assert_eq!([edit_and_play(), edit_and_play()], [1, 1]);
        folder.write("version", "2");
        assert_eq!(edit_and_play(), 2);
    }
}

#[test]
fn a_league_shows_a_python_error_together_with_its_hint() {
    for (line, error, hint) in [
        ("world.me.swim(7)", "AttributeError", "see --game"),
        ("count += 1", "UnboundLocalError", "with `global count`"),
        ("breakpoint()", "BdbQuit", "sim --debug"),
    ] {
        let folder = TestFolder::new();
        folder.write("mine.py", format!("count = 0\ndef move(world):\n    {line}\n"));
        let table = folder.run("league mine.py idle --matches 2").assert_exit_code(0).stdout;
        assert!(table.contains(error) && table.contains(hint), "{table}");
    }
}
