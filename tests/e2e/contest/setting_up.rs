use super::*;

#[test]
fn teams_come_from_a_list_or_from_a_spreadsheet() {
    let files: [&[u8]; 5] = [
        "\"Zoë, Inc.\"\n=1+1\n".as_bytes(),
        "\u{feff}Team\r\n\"Zoë, Inc.\"\r\n\r\n=1+1\r\n".as_bytes(),
        b"Class 9b;;\nName;Team name;Mail\nx;Zo\xeb, Inc.;\ny;Zo\xeb, Inc.;\nz; =1+1 ;\n;;\n",
        "id\tname\n1\tZoë,  Inc.\n2\t=1+1".as_bytes(),
        "\"Zoë, Inc.\",,\n=1+1,,\n".as_bytes(),
    ];
    for file in files {
        let made =
            Folder::new().write("teams.csv", file).json("contest init cup --teams teams.csv");
        assert_eq!(
            column(&made["teams"], "name"),
            json!(["Zoë, Inc.", "=1+1"]),
            "{}",
            String::from_utf8_lossy(file)
        );
    }
}

#[test]
fn a_mistake_is_named_and_leaves_no_contest() {
    let folder = Folder::new();
    folder.write("bare.csv", "1,red\n2,blue\n").write("rules.yaml", "duraton: 3");
    for (flags, words) in [
        ("--teams bare.csv", "head that column `team`"),
        ("--teams gone.csv", "there is no such file"),
        ("--teams red,RED", "two teams are called"),
        ("--teams , ", "1 to 200 teams"),
        ("--teams a --config rules.yaml", "did you mean `duration`"),
        ("--teams a --game chess", "there is no game"),
        ("--teams a --opens +2h --closes +1h", "close before it opens"),
        ("--teams a --closes noon", "such as 14:30"),
        ("--teams a --listen 0.0.0.0:8400", "the cards can't send teams"),
    ] {
        folder.refuses(&format!("contest init cup {}", flags.trim()), &[words]);
        assert!(!folder.path("cup").exists());
    }
    folder.refuses("contest serve cup", &["holds no contest"]);
    folder.json("contest init cup --teams a");
    let cards = folder.read("cup-cards.html");
    folder.refuses("contest init cup --teams b", &["not an empty folder"]);
    assert_eq!(folder.read("cup-cards.html"), cards);
}

#[test]
fn tokens_are_on_the_cards_and_not_in_the_folder() {
    let cup = Cup::new("--teams <b>,b");
    let cards = String::from_utf8(cup.folder.read("cup-cards.html")).unwrap();
    assert!(cards.contains("<h2>&lt;b&gt;</h2>") && cards.matches("<svg").count() == 2);
    assert!(
        cup.tokens.iter().all(|token| cards.contains(token)) && !cards.contains(&cup.organiser)
    );
    for file in std::fs::read_dir(cup.folder.path("cup")).unwrap() {
        let text =
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap_or_default())
                .replace('-', "");
        assert!(
            cup.tokens
                .iter()
                .chain([&cup.organiser])
                .all(|token| !text.contains(&token.replace('-', "")))
        );
    }
    cup.folder.run(SERVE).ends_with(1).says("is being served already");
}

#[test]
fn it_starts_unconfined_only_when_told_to() {
    let without_bubblewrap = |folder: &Folder, arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("PATH", "");
        command
    };
    let folder = Folder::new();
    folder.json("contest init cup --teams a");
    let refused = Folder::spawn(&mut without_bubblewrap(&folder, SERVE)).finish().ends_with(1);
    refused.says("bubblewrap is missing");
    refused.says("--unconfined");

    let cup = Cup::with("--teams a", |folder, arguments| {
        folder.command(&arguments.replace(SERVE, &format!("{SERVE} --unconfined")))
    });
    assert!(
        cup.get(0, "organiser")["enforced"][0].as_str().unwrap().contains("NOTHING IS CONFINED")
    );
    cup.folder.write("secret.txt", "in reach");
    let reader = format!("print(open({:?}).read())\n{IDLE}", cup.folder.path("secret.txt"));
    assert_eq!(cup.submit(0, "a.py", &reader)["log"], "in reach");
    assert_eq!(cup.submit(0, "a.cpp", CPP)["status"], "ok");
}
