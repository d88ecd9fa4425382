//! Tests the collision probe's server through its TCP protocol. `docs/researcher/probe.md`
//! describes the messages, whose type is the number in `PKEY`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use super::{list, number};
use crate::support::{RunningCommand, TestFolder, eventually};

/// The number of targets on the duel's field, at one every 0.5 m.
const TARGETS: usize = 12;

// These are the values of `PKEY`.
const GET_ID: u32 = 1;
const GET_TARGET: u32 = 2;
const GET_MAP_NAME: u32 = 3;
const BEGIN_CHECK: u32 = 4;
const REPORT_POSITION: u32 = 5;
const END_CHECK: u32 = 6;
const REPORT_RESET: u32 = 7;
const REPORT_SUSPICIOUS: u32 = 8;
const ERROR_REPLY: u32 = 100;
const ID_REPLY: u32 = 101;
const TARGET_REPLY: u32 = 102;
const MAP_NAME_REPLY: u32 = 104;

/// Creates a folder that holds a probe plan for the duel's field.
fn folder_with_plan() -> TestFolder {
    let folder = TestFolder::new();
    assert_eq!(
        folder.run_json("probe plan --spacing 0.5 --tries 1 --out data")["targets"],
        TARGETS
    );
    folder
}

/// Starts the server, and returns it with its address.
fn serve(folder: &TestFolder, flags: &str) -> (RunningCommand, String) {
    let server =
        folder.start(format!("probe serve --data data --out out --json {flags}").trim_end());
    eventually("it listens", || !server.json_lines().is_empty());
    let address = server.json_lines()[0]["address"].as_str().unwrap().to_owned();
    (server, address)
}

fn results(folder: &TestFolder, map: &str) -> Value {
    serde_json::from_slice(&folder.read(&format!("out/{map}.result.json"))).unwrap()
}

/// A probe client that the test drives one message at a time.
struct Client {
    reader: BufReader<TcpStream>,
    id: Value,
}

impl Client {
    fn connect(address: &str) -> Self {
        Self { reader: BufReader::new(TcpStream::connect(address).unwrap()), id: Value::Null }
    }

    /// Connects, and asks for an id and the map's name.
    fn join(address: &str) -> Self {
        let mut client = Self::connect(address);
        client.id = client.ask(json!({ "PKEY": GET_ID }))["AgentID"].clone();
        assert_eq!(client.ask(json!({ "PKEY": GET_MAP_NAME }))["PKEY"], MAP_NAME_REPLY);
        client
    }

    fn send(&mut self, mut message: Value) {
        message.as_object_mut().unwrap().entry("AgentID").or_insert(self.id.clone());
        self.reader.get_mut().write_all(format!("{message}\r\n").as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Option<Value> {
        (&mut self.reader).lines().next().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    fn ask(&mut self, message: Value) -> Value {
        self.send(message);
        self.receive().unwrap()
    }

    /// Takes a target, begins its check and reports one hit. Returns its id, or -1 if none is left.
    fn begin_check(&mut self) -> Value {
        let id = self.ask(json!({ "PKEY": GET_TARGET, "Pos": [0.3, 0.1, 0] }))["TarID"].clone();
        if id != -1 {
            self.send(json!({ "PKEY": BEGIN_CHECK, "TarID": id }));
            self.send(
                json!({ "PKEY": REPORT_POSITION, "TarID": id, "Pos": [0.9, 0.6, 0], "Hit": true }),
            );
        }
        id
    }

    fn end_check(&mut self, id: &Value) {
        self.send(json!({ "PKEY": END_CHECK, "TarID": id, "Drop": false }));
    }

    /// Checks targets until none is left, and returns their ids.
    fn finish(mut self) -> Vec<Value> {
        let ids = std::iter::from_fn(|| {
            Some(self.begin_check()).filter(|id| *id != -1).inspect(|id| self.end_check(id))
        })
        .collect();
        assert_eq!(self.ask(json!({ "PKEY": GET_ID })), json!({ "PKEY": ID_REPLY, "AgentID": -1 }));
        ids
    }

    /// Checks that the server sends an error that contains `words`, and then disconnects.
    #[track_caller]
    fn assert_refused(mut self, words: &str) {
        let refusal = self.receive().unwrap();
        assert!(
            refusal["PKEY"] == ERROR_REPLY && refusal["Error"].as_str().unwrap().contains(words),
            "{refusal}"
        );
        assert_eq!(self.receive(), None);
    }
}

#[test]
fn the_nearest_target_comes_first_and_what_clients_report_is_in_the_result_file() {
    let folder = folder_with_plan();
    let (server, address) = serve(&folder, "");
    let mut client = Client::join(&address);
    let target = client.ask(json!({ "PKEY": GET_TARGET, "Pos": [1.9, 0.3, 0] }));
    assert_eq!(
        (&target["Pos"], &target["Dir"]),
        (&json!([2.0, 0.23, 0.0]), &json!([1.0, 0.0, 0.0]))
    );
    let id = &target["TarID"];
    let ray = |flag| json!({ "IsDetect": flag, "Location": { "X": 1.0, "Y": 2.0, "Z": 0.0 } });
    client.send(json!({ "PKEY": BEGIN_CHECK, "TarID": id }));
    for (x, hit) in [(1.5, false), (1.8, true), (1.801, true)] {
        client
            .send(json!({ "PKEY": REPORT_POSITION, "TarID": id, "Pos": [x, 0.3, 0], "Hit": hit }));
    }
    let rays = |first: Value| [vec![ray(first)], vec![ray(json!(0.0)); 16]].concat();
    client.send(
        json!({ "PKEY": REPORT_SUSPICIOUS, "TarID": id, "Pos": [1.8, 0.3, 0], "LackCol": rays(json!(true)) }),
    );
    client.send(json!({ "PKEY": END_CHECK, "TarID": id, "Drop": true }));
    client.send(json!({ "PKEY": REPORT_RESET }));
    client.finish();
    let printed = server.finish().assert_exit_code(0).stdout;
    let report: Value = serde_json::from_str(printed.lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        (&report["holes"][0]["x"], &report["holes"][0]["replay"]),
        (&json!(1.801), &Value::Null)
    );

    let results = results(&folder, "duel");
    let places = |table: &str, data: &str| -> Vec<Value> {
        let visits = list(&results, table).iter().find(|visits| visits["TarIdx"] == *id).unwrap();
        list(visits, "list")
            .iter()
            .map(|index| results[data][number(index) as usize].clone())
            .collect()
    };
    let reached = places("ReachTargetData", "ReachData");
    assert_eq!(
        reached[0],
        json!({ "idx": reached[0]["idx"], "X": 1.5, "Y": 0.3, "Z": 0.0, "link": [reached[1]["idx"]] })
    );
    let touched = places("TouchTargetData", "TouchData");
    assert_eq!((touched.len(), &touched[0]["X"], &touched[0]["cnt"]), (1, &json!(1.8), &json!(2)));
    assert_eq!(
        places("LackcolTargetData", "LackColData")[0]["IllegalPoints"],
        json!(rays(json!(1.0)))
    );
}

#[test]
fn a_bad_message_ends_only_its_connection_and_its_target_is_handed_out_again() {
    let folder = folder_with_plan();
    let (server, address) = serve(&folder, "");
    let mut bystander = Client::join(&address);
    let held = bystander.begin_check();
    for (message, words) in [
        (json!({ "PKEY": GET_TARGET, "Pos": [0, 0, 0] }), "out of order"),
        (json!({ "PKEY": BEGIN_CHECK }), "out of order"),
        (json!({ "PKEY": GET_ID }), "out of order"),
        (json!({ "PKEY": TARGET_REPLY }), "PKEY 102"),
        (json!({ "PKEY": END_CHECK, "TarID": held, "Drop": false }), "another TarID"),
        (json!({ "PKEY": END_CHECK, "AgentID": bystander.id, "Drop": false }), "another client's"),
        (json!({ "PKEY": END_CHECK }), "lacks its Drop"),
        (json!({ "PKEY": REPORT_POSITION, "Pos": [1e300, 0, 0], "Hit": true }), "m away"),
        (json!({ "PKEY": REPORT_POSITION, "Pos": [1, 0], "Hit": true }), "malformed"),
        (json!({ "PKEY": REPORT_SUSPICIOUS, "Pos": [1, 0, 0], "LackCol": [] }), "17 rays"),
        (json!({ "PKEY": REPORT_RESET, "padding": "x".repeat(70_000) }), "over the limit"),
    ] {
        let mut client = Client::join(&address);
        let mut message = message;
        let id = client.begin_check();
        message.as_object_mut().unwrap().entry("TarID").or_insert(id);
        client.send(message);
        client.assert_refused(words);
    }
    for (bytes, words) in [
        (&b"GET / HTTP/1.1\n"[..], "malformed"),
        (b"{\xff\n", "malformed"),
        (b"{\"PKEY\": 3}\n", "out of order"),
    ] {
        let mut client = Client::connect(&address);
        client.reader.get_mut().write_all(bytes).unwrap();
        client.assert_refused(words);
    }
    Client::join(&address).begin_check();
    bystander.end_check(&held);
    assert_eq!(bystander.finish().len(), TARGETS - 1);
    server.finish().assert_exit_code(0);
    assert_eq!(results(&folder, "duel")["TouchData"][0]["cnt"], TARGETS);
}

#[test]
fn a_client_that_was_written_from_the_manual_finishes_a_map() {
    let folder = folder_with_plan();
    let (server, address) = serve(&folder, "");
    let client = "tests/fixtures/probe_client.py";
    let output = TestFolder::spawn(Command::new("python3").args([client, &address])).finish();
    assert_eq!(output.assert_exit_code(0).stdout.trim(), format!("{{\"targets\": {TARGETS}}}"));
    server.finish().assert_exit_code(0);
    assert_eq!(list(&results(&folder, "duel"), "TouchTargetData").len(), TARGETS);
}

#[test]
fn a_silent_clients_target_is_handed_out_again() {
    let folder = folder_with_plan();
    let (mut server, address) = serve(&folder, "--silence 2");
    let mut silent = Client::join(&address);
    silent.begin_check();
    assert_eq!(folder.run_json(&format!("probe client --server {address}"))["targets"], TARGETS);
    server.wait_for_stderr("silent for too long");
    server.finish().assert_exit_code(0);
    assert_eq!(list(&results(&folder, "duel"), "ReachTargetData").len(), TARGETS);
}

#[test]
fn a_client_over_the_limit_is_told_so() {
    let folder = folder_with_plan();
    let (_server, address) = serve(&folder, "--max-clients 1");
    let first = Client::join(&address);
    Client::connect(&address).assert_refused("limit of 1 clients");
    assert_eq!(first.finish().len(), TARGETS);
}

#[test]
fn a_killed_server_resumes_with_no_target_lost_or_counted_twice() {
    let folder = folder_with_plan();
    let mut done = Vec::new();
    for _ in 0..2 {
        let (server, address) = serve(&folder, "");
        let mut client = Client::join(&address);
        for _ in 0..4 {
            done.push(client.begin_check());
            client.end_check(&done[done.len() - 1]);
        }
        client.begin_check();
        folder.assert_refuses("probe serve --data data --out out", &["another server"]);
        drop(server);
        let progress = folder.read("out/duel.progress.jsonl");
        folder
            .write("out/duel.progress.jsonl", [&progress[..], b"\n{\"target\":11,\"pla"].concat());
    }
    let (server, address) = serve(&folder, "");
    done.extend(Client::join(&address).finish());
    server.finish().assert_exit_code(0).assert_stderr_has("8 of 12 targets were done before");
    assert_eq!(
        (done.len(), done.iter().map(Value::as_u64).collect::<BTreeSet<_>>().len()),
        (TARGETS, TARGETS)
    );
    assert_eq!(results(&folder, "duel")["TouchData"][0]["cnt"], TARGETS);

    folder.run_json("probe plan --spacing 0.5 --tries 2 --out data");
    folder.assert_refuses(
        "probe serve --data data --out out",
        &["not the progress of this collision file", "--reset"],
    );
    let (_server, address) = serve(&folder, "--reset");
    assert_eq!(Client::join(&address).finish().len(), TARGETS);
}

#[test]
fn a_hundred_and_fifty_clients_at_once_finish_two_maps() {
    let folder = TestFolder::new();
    let maps = ["duel", "robomaster-table"];
    let counts = maps.map(|game| {
        folder
                .run_json(&format!("probe plan --game {game} --spacing 0.02 --tries 1 --out data"))
                ["targets"]
                .clone()
    });
    let (server, address) = serve(&folder, "--max-clients 400 --silence 600");
    // These 150 clients each hold a target at the same time. Launched processes check the rest.
    let mut holders: Vec<_> = (0..150)
        .map(|_| Client::join(&address))
        .map(|mut client| (client.begin_check(), client))
        .collect();
    let launcher = folder.start(&format!("probe launch --server {address} --clients 150"));
    // The map can't finish while a target is held, so the ids keep counting up. Each poll uses up
    // one id itself.
    let mut polls = 0;
    eventually("150 processes have joined", || {
        polls += 1;
        number(&Client::connect(&address).ask(json!({ "PKEY": GET_ID }))["AgentID"])
            >= f64::from(299 + polls)
    });
    holders.iter_mut().for_each(|(id, client)| client.end_check(id));
    drop(holders);
    launcher.finish().assert_exit_code(0);
    server.finish().assert_exit_code(0);
    for (map, count) in maps.into_iter().zip(counts) {
        assert_eq!(list(&results(&folder, map), "ReachTargetData").len(), count);
    }
}

#[test]
fn a_launcher_with_no_server_says_so() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let output = TestFolder::new()
        .run(&format!("probe launch --server {address} --clients 2 --patience 0.1"));
    output.assert_exit_code(1).assert_stderr_has("no probe's server answers");
}
