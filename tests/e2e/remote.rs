//! Seats that are taken over TCP.

use serde_json::json;

use crate::support::{Folder, STARTER};

#[test]
fn a_remote_seat_needs_its_token_and_then_plays_as_a_local_one() {
    let folder = Folder::new();
    let local = folder.write("far.py", STARTER).json("sim hunter far.py");
    let mut host = folder.start("sim hunter remote --replay m.mcap --json");
    let invitation = host.until("Seat 1 waits for");
    let flags = invitation.split_once("STRATEGY ").unwrap().1;
    folder.run(&format!("join far.py {flags}0")).ends_with(1).says("refused this token");
    folder.run(&format!("join far.py {flags}")).ends_with(0);
    assert_eq!(host.finish().ends_with(0).json(), local);
    folder.run("sim idle idle --duration 1 --replay m.mcap").says("is kept as m.old.mcap");
}

#[test]
fn each_of_two_remote_seats_has_its_own_token_and_one_that_leaves_loses() {
    let folder = Folder::new();
    folder
        .write("stays.py", STARTER)
        .write("leaves.py", "def move(world):\n    assert world.tick < 3\n");
    let mut host = folder.start("sim remote remote --json");
    let flags = [0, 1].map(|seat| {
        host.until(&format!("Seat {seat} waits")).split_once("STRATEGY ").unwrap().1.to_owned()
    });
    let second = folder.start(&format!("join stays.py {}", flags[1]));
    host.until("Seat 1 is taken");
    folder.run(&format!("join leaves.py {}", flags[1])).ends_with(1).says("refused this token");
    folder.run(&format!("join leaves.py {}", flags[0])).ends_with(1);
    second.finish().ends_with(0);
    let result = host.finish().ends_with(0).json();
    assert_eq!(
        (&result["winner"], &result["teams"][0]["verdict"], &result["teams"][0]["tick"]),
        (&json!(1), &json!("crashed"), &json!(3))
    );
}
