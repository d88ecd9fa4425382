//! Tests `contest init`, with team lists in many formats, and the checks made when a server starts.

use serde_json::json;

use super::{CPP_STARTER, IDLE, SERVE, TestContest, column};
use crate::support::TestFolder;

#[test]
fn teams_come_from_a_list_or_from_a_spreadsheet() {
    let files: [&[u8]; 5] = [
        "\"Zoë, Inc.\"\n=1+1\n".as_bytes(),
        "\u{feff}Team\r\n\"Zoë, Inc.\"\r\n\r\n=1+1\r\n".as_bytes(),
        b"Teams;;\nName;Team name;Mail\nAndr\xe9;Zo\xc3\xab, Inc.;\ny;Zo\xc3\xab, Inc.;\nz; =1+1 ;\n;;\n",
        "id\tgroup\n1\tZoë,  Inc.\n2\t=1+1".as_bytes(),
        "\"Zoë, Inc.\",,\n=1+1,,\n".as_bytes(),
    ];
    for file in files {
        let created = TestFolder::new()
            .write("teams.csv", file)
            .run_json("contest init cup --teams teams.csv");
        assert_eq!(
            column(&created["teams"], "name"),
            json!(["Zoë, Inc.", "=1+1"]),
            "{}",
            String::from_utf8_lossy(file)
        );
    }
}

#[test]
fn a_class_list_gives_its_teams_as_schools_and_spreadsheets_export_it() {
    let otters = json!(["Otters", "Owls"]);
    let colours = json!(["Red", "Blue"]);
    let class = json!(["Zoë, Inc.", "红队", "42"]);
    for (arguments, teams) in [
        ("canvas.csv", &otters),
        ("one-col-group.csv", &otters),
        ("moodle.csv", &otters),
        ("moodle-de.csv", &otters),
        ("group.txt", &json!(["Red", "Blue", "Group", "Green"])),
        ("hash-team.csv", &json!(["#1 Bots", "Red", "Blue"])),
        ("eq.csv", &colours),
        ("form.csv --column what-is-your-team-called", &colours),
        ("form.csv --column 3", &colours),
        ("bare.csv --column 2", &colours),
        ("titled.csv", &colours),
        ("labelled.csv", &colours),
        ("indexed.csv", &colours),
        ("barred.csv", &colours),
        ("commented.txt", &colours),
        ("grouped.csv --column 2", &json!(["Group", "Red"])),
        ("class.xlsx", &class),
        ("class.ods", &class),
        ("two-sheets.xlsx --sheet 9B", &class),
    ] {
        let folder = TestFolder::with_fixtures("team-lists");
        folder
            .write("bare.csv", "1,Red\n2,Blue")
            .write("titled.csv", "# for Monday\nCup\n\nteam\nRed\nBlue");
        folder
            .write("labelled.csv", "Group:,9b\n\nName,Team\nAnn,Red\nBo,Blue\nCy,No groups")
            .write("indexed.csv", ",team\n0,Red\n1,Blue");
        folder
            .write("barred.csv", "team|member\n# late, added on Monday\nRed|Ann\nBlue|Bo")
            .write("commented.txt", "# 2027, winter term\nRed\nBlue")
            .write("grouped.csv", "Ann,Group\nBo,Red");
        let created = folder.run_json(&format!("contest init cup --teams {arguments}"));
        assert_eq!(&column(&created["teams"], "name"), teams, "{arguments}");
    }
}

#[test]
fn no_column_is_chosen_and_no_row_dropped_on_a_guess() {
    let folder = TestFolder::with_fixtures("team-lists");
    folder
        .write("either.txt", "Red\nBlue\nTeam\nGreen")
        .write("twice.csv", "Group,Groups\na,b")
        .write("no-header.csv", "1,Red\n2,Group\n3,Green")
        .write("several.csv", "name,groups\nAnn,Otters\nBo,\"Otters, Owls\"")
        .write("open.csv", "team\n\"Red\nBlue\n")
        .write("asked.csv", "Group,What is your team called?\n10a,Red")
        .write("stray.csv", "name,team\nAnn,\"Red\nBo,Blue\nCy,\"Green")
        .write("lookup.csv", "team\nRed\n#N/A")
        .write("comma.txt", "Smith, Jones\nRed\nBlue")
        .write("title.txt", "Winter cup\n\nRed\nBlue")
        .write("stop.csv", "team\nRed\nRed.")
        .write("long.txt", "a\n".repeat(10_001))
        .write("cut.xlsx", &folder.read("class.xlsx")[..2000]);
    for (file, words) in [
        ("form.csv", "`Timestamp`, `Name`, `What is your team called?`\n  give --column"),
        ("form.csv --column team", "it has no column `team`"),
        ("gbk.csv", "gbk.csv:2: this line is not UTF-8\n  save the file as \"CSV UTF-8\""),
        ("cp1251.csv", "\"CSV UTF-8\""),
        ("two-sheets.xlsx", "give --sheet one of: 9a, 9b"),
        ("either.txt", "either.txt:3: `Team` may be a name, or a header"),
        ("twice.csv", "both `Group` and `Groups`"),
        ("no-header.csv", "no header says which"),
        ("several.csv", "a member of several teams"),
        ("open.csv", "open.csv:2: a quote opens here"),
        ("asked.csv", "both `Group` and `What is your team called?`"),
        ("stray.csv", "stray.csv:2: this name runs over several lines"),
        ("lookup.csv", "`#N/A` is a spreadsheet's error"),
        ("comma.txt --column 1", "a comma or a semicolon in quotes"),
        ("title.txt", "may be a name, or a title"),
        ("stop.csv", "`Red.` is also there without its full stop"),
        ("long.txt", "limit of 10000 lines"),
        ("cut.xlsx", "no spreadsheet that can be read"),
    ] {
        folder.assert_refuses(&format!("contest init cup --teams {file}"), &[words]);
    }
    folder
        .run("contest init cup --teams moodle.csv")
        .assert_exit_code(0)
        .assert_stderr_has("No team is taken from these lines: 5.");
}

#[test]
fn a_mistake_is_named_and_leaves_no_contest() {
    let folder = TestFolder::new();
    folder
        .write("bare.csv", "1,red\n2,blue\n")
        .write("rules.yaml", "duraton: 3")
        .write("empty.yaml", "");
    for (flags, words) in [
        ("--teams bare.csv", "give --column"),
        ("--teams gone.csv", "there is no such file"),
        ("--teams red,RED", "two teams are called"),
        ("--teams , ", "1 to 200 teams"),
        ("--teams a --config rules.yaml", "did you mean `duration`"),
        ("--teams a --profile empty.yaml", "the profile is empty"),
        ("--teams a --game chess", "there is no game"),
        ("--teams a --opens +2h --closes +1h", "close before it opens"),
        ("--teams a --closes noon", "such as 14:30"),
        ("--teams a --listen 0.0.0.0:8400", "the cards can't send teams"),
    ] {
        folder.assert_refuses(&format!("contest init cup {}", flags.trim()), &[words]);
        assert!(!folder.path("cup").exists());
    }
    folder.assert_refuses("contest serve cup", &["holds no contest"]);
    folder.run_json("contest init cup --teams a");
    let cards = folder.read("cup-cards.html");
    folder.assert_refuses("contest init cup --teams b", &["not an empty folder"]);
    assert_eq!(folder.read("cup-cards.html"), cards);
}

#[test]
fn tokens_are_on_the_cards_and_not_in_the_folder() {
    let contest = TestContest::new("--teams <b>,b");
    let cards = String::from_utf8(contest.folder.read("cup-cards.html")).unwrap();
    assert!(cards.contains("rgb(86 180 233)\">b</h2>"), "the second team is sky blue");
    assert!(cards.contains(">&lt;b&gt;</h2>") && cards.matches("<svg").count() == 2);
    assert!(
        contest.team_tokens.iter().all(|token| cards.contains(token))
            && !cards.contains(&contest.organiser_token)
    );
    for file in std::fs::read_dir(contest.folder.path("cup")).unwrap() {
        let text =
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default())
                .replace('-', "");
        assert!(
            contest
                .team_tokens
                .iter()
                .chain([&contest.organiser_token])
                .all(|token| !text.contains(&token.replace('-', "")))
        );
    }
    contest.folder.run(SERVE).assert_exit_code(1).assert_stderr_has("is being served already");
}

#[test]
fn it_starts_unconfined_only_when_told_to() {
    let without_bubblewrap = |folder: &TestFolder, arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("PATH", "");
        command
    };
    let folder = TestFolder::new();
    folder.run_json("contest init cup --teams a");
    let refused =
        TestFolder::spawn(&mut without_bubblewrap(&folder, SERVE)).finish().assert_exit_code(1);
    refused.assert_stderr_has("bubblewrap is missing");
    refused.assert_stderr_has("--unconfined");

    let contest = TestContest::with_command("--teams a", |folder, arguments| {
        folder.command(&arguments.replace(SERVE, &format!("{SERVE} --unconfined")))
    });
    assert!(
        contest.get(0, "organiser")["enforced"][0]
            .as_str()
            .unwrap()
            .contains("NOTHING IS CONFINED")
    );
    contest.folder.write("secret.txt", "in reach");
    let reader = format!("print(open({:?}).read())\n{IDLE}", contest.folder.path("secret.txt"));
    assert_eq!(contest.submit(0, "a.py", &reader)["log"], "in reach");
    assert_eq!(contest.submit(0, "a.cpp", CPP_STARTER)["status"], "ok");
}
