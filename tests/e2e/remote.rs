//! Tests remote players, who join a match over TCP with `botfield join`.

use serde_json::json;

use crate::support::{STARTER, TestFolder};

#[test]
fn a_remote_seat_needs_its_token_and_then_plays_as_a_local_one() {
    let folder = TestFolder::new();
    let local = folder.write("far.py", STARTER).run_json("sim hunter far.py --duration 7");
    let mut host = folder.start("sim hunter remote --duration 7 --replay m.mcap --json");
    let invitation = host.wait_for_stderr("Seat 1 waits for");
    let flags = invitation.split_once("STRATEGY ").unwrap().1;
    folder
        .run(&format!("join far.py {flags}0"))
        .assert_exit_code(1)
        .assert_stderr_has("refused this token");
    folder.run(&format!("join far.py {flags}")).assert_exit_code(0);
    assert_eq!(host.finish().assert_exit_code(0).json(), local);
    folder
        .run("sim idle idle --duration 1 --replay m.mcap")
        .assert_stderr_has("is kept as m.old.mcap");
}

#[test]
fn each_of_two_remote_seats_has_its_own_token_and_one_that_leaves_loses() {
    let folder = TestFolder::new();
    folder
        .write("stays.py", STARTER)
        .write("leaves.py", "def move(world):\n    assert world.tick < 3\n");
    let mut host = folder.start("sim remote remote --json");
    let flags = [0, 1].map(|seat| {
        host.wait_for_stderr(&format!("Seat {seat} waits"))
            .split_once("STRATEGY ")
            .unwrap()
            .1
            .to_owned()
    });
    let second = folder.start(&format!("join stays.py {}", flags[1]));
    host.wait_for_stderr("Seat 1 is taken");
    folder
        .run(&format!("join leaves.py {}", flags[1]))
        .assert_exit_code(1)
        .assert_stderr_has("refused this token");
    folder.run(&format!("join leaves.py {}", flags[0])).assert_exit_code(1);
    second.finish().assert_exit_code(0);
    let result = host.finish().assert_exit_code(0).json();
    assert_eq!(
        (&result["winner"], &result["teams"][0]["verdict"], &result["teams"][0]["tick"]),
        (&json!(1), &json!("crashed"), &json!(3))
    );
}
