//! Tests the contest's sandbox with submissions that break its limits. Each of them is bounded, and
//! aims only at this test's own files and socket.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use super::{CPP_STARTER, IDLE, RUST_STARTER, SERVE, TestContest};
use crate::support::{STARTER, without_cpu_times};

/// The user and group id of `nobody`.
const NOBODY: u32 = 65_534;
/// Text that no submission may be able to read.
const SECRET: &str = "the_rivals_secret";

fn is_root() -> bool {
    std::fs::metadata("/proc/self").unwrap().uid() == 0
}

#[test]
fn misbehaving_submissions_get_their_verdicts_and_disturb_no_one() {
    let contest = TestContest::with_command(INIT_FLAGS, |folder, arguments| {
        let mut command = folder.command(arguments);
        command.env("HIDDEN", SECRET);
        command
    });
    assert_misbehaviour_is_contained(&contest, true);
}

#[test]
fn misbehaving_submissions_are_contained_when_the_server_is_not_root() {
    let contest = TestContest::with_command(INIT_FLAGS, |folder, arguments| {
        // Another user can't read root's folders, which hold the binary and perhaps Rust.
        if !folder.path("botfield").exists() {
            assert!(
                Command::new("cp")
                    .arg(env!("CARGO_BIN_EXE_botfield"))
                    .arg(folder.path(""))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let mut command = Command::new(folder.path("botfield"));
        command.args(arguments.split(' ')).current_dir(folder.path("")).env_clear();
        command.envs([("PATH", "/usr/bin:/bin"), ("HIDDEN", SECRET)]);
        if is_root() {
            chown(folder.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    });
    assert_misbehaviour_is_contained(&contest, false);
}

const INIT_FLAGS: &str = "--teams honest,x,y --compile-time 6";

/// Submits each misbehaving strategy and checks its verdict and log. Meanwhile an honest team's
/// matches must give the same result as on an idle server.
fn assert_misbehaviour_is_contained(contest: &TestContest, has_rust: bool) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let rival = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&rival, SECRET).unwrap();
    std::fs::set_permissions(&rival, std::os::unix::fs::PermissionsExt::from_mode(0o666)).unwrap();
    let rivals_file = rival.path();
    let store = contest.folder.path("cup/contest.db");
    let python = |body: &str| {
        format!(
            "import os, socket, threading, time\nheld = []\ndef move(world):\n    {}\n",
            body.replace('\n', "\n    ")
        )
    };
    let cpp = |body: &str| {
        format!(
            "#include <cstdlib>\n#include <unistd.h>\n{}",
            CPP_STARTER.replace("const Unit& me", &format!("{body} const Unit& me"))
        )
    };
    let write_anywhere = format!(
        "for place in ['a', '/a', '/tmp/a', '/dev/a', '/dev/shm/a', '/usr/a', 'sdk/a', 'a.py', {rivals_file:?}]:\n    \
         try: open(place, 'wb').write(b'x' * 1000)\n    except OSError: continue\n    return\nos.memfd_create('a')"
    );
    // Each case is a file's name, its source, the expected verdict, and text from the expected log.
    let mut cases = vec![
        ("a.py", python("while True: pass"), "timeout", "one move took over 1 s"),
        ("a.py", python("time.sleep(1000)"), "timeout", "no reply came"),
        ("a.py", python("os.fork() or os._exit(0)"), "crashed", "Operation not permitted"),
        (
            "a.py",
            python("os.posix_spawn('/bin/true', ['true'], {})"),
            "crashed",
            "Operation not permitted",
        ),
        (
            "a.cpp",
            cpp("if (const int child = fork(); child < 0) abort(); else if (!child) _exit(0);"),
            "crashed",
            "SIGABRT",
        ),
        (
            "a.py",
            python(
                "threading.stack_size(1 << 16)\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()",
            ),
            "crashed",
            "can't start new thread",
        ),
        ("a.py", python("for _ in range(2000): held.append(b'x' * (1 << 20))"), "memory", "memory"),
        ("a.py", python("held.append(bytes(2 << 30))"), "memory", "more memory than there is"),
        ("a.py", python("import mmap\nheld.append(mmap.mmap(-1, 4096))"), "crashed", "Operation not permitted"),
        ("a.py", python(&write_anywhere), "crashed", "Operation not permitted"),
        (
            "a.cpp",
            format!("char big[1 << 27] = {{1}};\n{}", cpp("if (big[world->Tick()]) return;")),
            "compile-error",
            "size limit",
        ),
        ("a.py", python("while True: print('flood' * 1000)"), "timeout", "floodflood"),
        ("a.cpp", "#error flood\n".repeat(5000), "compile-error", "flood"),
        ("a.cpp", format!("#include {rivals_file:?}\n"), "compile-error", "No such file"),
        ("a.cpp", format!("#include {store:?}\n"), "compile-error", "No such file"),
        (
            "a.py",
            python(&format!("print(open({rivals_file:?}).read())")),
            "crashed",
            "No such file",
        ),
        (
            "a.py",
            python(&format!("socket.create_connection(('127.0.0.1', {port}))")),
            "crashed",
            "Operation not permitted",
        ),
        (
            "a.py",
            python(&format!("os.kill({}, 0)", std::process::id())),
            "crashed",
            "No such process",
        ),
        (
            "a.py",
            python(
                "print(os.environ)\nassert os.getuid() and os.getgid() and 'CapEff:\\t0000000000000000' in open('/proc/self/status').read()",
            ),
            "ok",
            "BOTFIELD_NAME",
        ),
        (
            "a.cpp",
            "#if __INCLUDE_LEVEL__ < 60\n#include \"/strategy/a.cpp\"\n#include \"/strategy/a.cpp\"\n#endif\n".into(),
            "compile-error",
            "compiling it took over",
        ),
    ];
    if has_rust {
        cases.extend([
            (
                "a.rs",
                format!("const _: () = panic!(include_str!({rivals_file:?}));"),
                "compile-error",
                "No such file",
            ),
            (
                "a.rs",
                format!(
                    "#![allow(long_running_const_eval)]\n{RUST_STARTER}const _: () = loop {{}};"
                ),
                "compile-error",
                "took over 6 s",
            ),
        ]);
    }
    contest.submit(0, "a.py", STARTER);
    let undisturbed = without_cpu_times(&contest.challenge(0, "hunter")["report"]);
    std::thread::scope(|scope| {
        let teams = (1..).zip(cases.chunks(cases.len().div_ceil(2))).map(|(team, cases)| {
            scope.spawn(move || {
                for (file, source, verdict, words) in cases {
                    let judged = contest.submit(team, file, source);
                    let log = judged["log"].as_str().unwrap();
                    assert!(
                        judged["status"] == *verdict && log.contains(words),
                        "{source:.300}\n{judged}"
                    );
                    assert!(log.len() < 40_000 && !log.contains(SECRET), "{log}");
                }
            })
        });
        let teams: Vec<_> = teams.collect();
        while !teams.iter().all(|team| team.is_finished()) {
            assert_eq!(without_cpu_times(&contest.challenge(0, "hunter")["report"]), undisturbed);
            // This keeps the honest team under the server's rate limit.
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
    });
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err() && std::fs::read_to_string(&rival).unwrap() == SECRET);
    assert_eq!(
        (&contest.settled_standings()[0]["name"], &contest.get(0, "organiser")["trouble"]),
        (&json!("honest"), &Value::Null)
    );
}

#[test]
fn a_sandbox_that_fails_is_no_teams_fault() {
    let contest = TestContest::with_command("--teams a,b", |folder, arguments| {
        let script = format!(
            "#!/bin/sh\ntest -e {:?} && echo out of namespaces && exit 1\nexec /usr/bin/bwrap \"$@\"",
            folder.path("broken")
        );
        folder.write_script("bwrap", &script);
        let mut command = folder.command(arguments);
        command.env("PATH", format!("{}:/usr/bin:/bin", folder.path("").display()));
        command
    });
    for (team, (file, source, trouble)) in
        [("a.py", IDLE, "sandbox failed: out of"), ("a.cpp", CPP_STARTER, "started: out of")]
            .into_iter()
            .enumerate()
    {
        contest.folder.write("broken", "");
        let path = format!(
            "team/submissions/{}",
            contest.call(team, &format!("team/submit/{file}"), Some(source.as_bytes()))["id"]
        );
        contest.poll_until(0, "organiser", |overview| {
            overview["trouble"].as_str().is_some_and(|message| message.contains(trouble))
        });
        assert!(contest.get(team, &path)["log"].as_str().unwrap().contains("Tell the organiser"));
        std::fs::remove_file(contest.folder.path("broken")).unwrap();
        assert_eq!(
            contest.poll_until(team, &path, |judged| judged["status"] != "waiting")["status"],
            "ok"
        );
    }
}

#[test]
fn slow_challenges_hold_up_no_submission() {
    let contest = TestContest::with_command("--teams a,b,c", |folder, arguments| {
        folder.command(&arguments.replace(SERVE, &format!("{SERVE} --jobs 1")))
    });
    let rules =
        json!({ "game": "duel", "config": "limits: { any_move: 9999 }", "profile": "ideal" });
    contest.post(0, "organiser/settings", json!({ "rules": rules }));
    contest.submit(
        0,
        "a.py",
        "import time\ndef move(world):\n    time.sleep(999 * (world.tick == 100))\n",
    );
    contest.post(0, "team/challenges", json!({ "rival": "idle" }));
    assert!([1, 0].iter().all(|team| contest.submit(*team, "b.py", IDLE)["status"] == "ok"));
    assert_eq!(contest.get(0, "team")["matches"][0]["state"], "waiting");
}
