//! Tests botfield against quirks of macOS and Windows, which are imitated here on Linux.

use crate::support::{STARTER, TestFolder};

#[test]
fn a_seat_that_has_only_a_socket_is_heard_through_the_poll_of_macos() {
    let folder = TestFolder::new();
    folder.write("far.py", STARTER).compile_library("macos_poll.c", "poll.so");
    let mut command = folder.command("sim remote idle --duration 1 --json");
    let mut host = TestFolder::spawn(command.env("LD_PRELOAD", folder.path("poll.so")));
    let invitation = host.wait_for_stderr("Seat 0 waits for");
    folder.run(&format!("join far.py {}", invitation.split_once("STRATEGY ").unwrap().1));
    assert_eq!(host.finish().assert_exit_code(0).json()["teams"][0]["verdict"], "ok");
}

#[test]
fn a_python_that_only_advertises_the_store_is_passed_over() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("store")).unwrap();
    // Windows ships a `python3` that only points to its app store, and exits with 9009.
    folder.write("mine.py", STARTER).write_script("store/python3", "#!/bin/sh\nexit 9009\n");
    let play = |rest: &str| {
        let path = format!("{}:{rest}", folder.path("store").display());
        let mut command = folder.command("sim mine.py idle --duration 1 --json");
        TestFolder::spawn(command.env("PATH", path).env_remove("BOTFIELD_PYTHON")).finish()
    };
    play("/nowhere").assert_exit_code(1).assert_stderr_has("there is no Python: install");
    let played = play(&std::env::var("PATH").unwrap()).assert_exit_code(0).json();
    assert_eq!(played["teams"][0]["verdict"], "ok");
}
