//! Tests the files that the contest server offers for download, such as botfield's installers.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::json;

use super::{SERVE, TestContest, request};

/// Serves a contest from a copy of botfield that is installed under `usr`. The server writes its
/// process id to the file `pid`.
fn served_by_installed_copy() -> TestContest {
    TestContest::with_command("--teams a", |folder, arguments| {
        if arguments != SERVE {
            return folder.command(arguments);
        }
        let script = format!(
            "mkdir -p usr/bin usr/share/botfield/downloads; ln \"$0\" usr/bin || cp \"$0\" usr/bin; \
             echo $$ > pid; exec usr/bin/botfield {SERVE}"
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_botfield")]).current_dir(folder.path(""));
        command
    })
}

#[test]
fn the_plain_files_of_both_folders_need_no_token_and_nothing_else_is_offered() {
    let contest = served_by_installed_copy();
    let fetch = |name: &str| request(&contest.url, "", &format!("downloads/{name}"), None).unwrap();
    assert_eq!(contest.get(0, "contest")["downloads"], json!([]));
    std::fs::create_dir(contest.folder.path("cup/downloads/inner")).unwrap();
    std::os::unix::fs::symlink("../contest.db", contest.folder.path("cup/downloads/link")).unwrap();
    contest
        .folder
        .write("usr/share/botfield/downloads/a.zip", "installed")
        .write("usr/share/botfield/downloads/b.whl", "installed")
        .write("cup/downloads/b.whl", "own")
        .write("cup/downloads/read mé.txt", "")
        .write("cup/downloads/.hidden", "")
        .write("cup/downloads/inner/c", "");
    assert_eq!(
        contest.get(0, "contest")["downloads"],
        json!([{ "name": "a.zip", "size": 9 }, { "name": "b.whl", "size": 3 }, { "name": "read mé.txt", "size": 0 }])
    );
    for (name, text) in [("a.zip", "installed"), ("b.whl", "own"), ("read%20m%C3%A9.txt", "")] {
        assert_eq!(fetch(name), (200, text.into()));
    }
    let whole_path = contest.folder.path("rules.yaml").to_string_lossy().replace('/', "%2F");
    for name in ["link", "inner", "inner%2Fc", "..%2Fcontest.db", "%2E%2E", &whole_path] {
        assert_eq!(fetch(name).0, 404, "{name}");
    }
    let huge = std::fs::File::create(contest.folder.path("cup/downloads/huge")).unwrap();
    huge.set_len((512 << 20) + 1).unwrap();
    assert!(String::from_utf8(fetch("huge").1).unwrap().contains("limit of 512 MiB"));
}

#[test]
fn fifty_teams_at_once_cost_one_copy() {
    let contest = served_by_installed_copy();
    let package: Vec<u8> = (0..=250).cycle().take(16 << 20).collect();
    contest.folder.write("cup/downloads/a.zip", &package);
    let pid = String::from_utf8(contest.folder.read("pid")).unwrap();
    let mebibytes = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", pid.trim())).unwrap();
        let after_key = status.split_once("RssAnon:").unwrap().1;
        after_key.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
    };
    let before = mebibytes();
    let address = contest.url["http://".len()..].trim_end_matches('/');
    let mut teams = [(); 50].map(|()| {
        let mut team = TcpStream::connect(address).unwrap();
        write!(
            team,
            "GET /api/downloads/a.zip HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        team.read_exact(&mut [0; 1]).unwrap();
        team
    });
    assert!(mebibytes() < before + 3 * 16, "{before} MiB grew to {}", mebibytes());
    let mut rest = Vec::new();
    teams[0].read_to_end(&mut rest).unwrap();
    assert!(rest.ends_with(&package));
}
