//! Tests which files of a folder or an archive are taken, and what is refused.

use std::io::{Cursor, Write};

use super::*;

const MOVE: &str = "def move(world): pass\n";

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        writer.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn paths(files: &[(&str, &str)]) -> Result<Vec<String>> {
    let sources = Sources::from_zip("bot", &zipped(files))?;
    assert_eq!(Sources::from_text(sources.language, "any", &sources.to_text())?, sources);
    Ok(sources.files().map(|(path, _)| path.into()).collect())
}

#[test]
fn an_archive_as_students_make_it_gives_its_source_with_the_main_file_first() {
    let files = [
        ("Tom's bot/aim/lead.py", ""),
        ("Tom's bot\\mine.py", MOVE),
        ("Tom's bot/old.py", MOVE),
        ("Tom's bot/test_mine.py", ""),
        ("Tom's bot/notes.txt", ""),
        ("Tom's bot/.venv/lib/x.py", ""),
        ("Tom's bot/botfield/duel.py", ""),
        ("Tom's bot/Common/IWorld.h", ""),
        ("__MACOSX/Tom's bot/._mine.py", "\0"),
    ];
    assert_eq!(paths(&files).unwrap(), ["mine.py", "aim/lead.py", "old.py"]);
    let rust = [("a.rs", "pub struct Player;"), ("lib.rs", "mod a; use a::Player;")];
    assert_eq!(paths(&rust).unwrap(), ["lib.rs", "a.rs"]);
}

#[test]
fn what_is_unsafe_ambiguous_or_too_large_is_refused_with_its_cause() {
    let padding = " ".repeat(2 * MAX_BYTES);
    for (path, text, cause) in [
        ("../b.py", "", "leads out of the folder"),
        ("/b.py", "", "leads out of the folder"),
        ("-o.py", "", "not a plain path"),
        ("A.py", "", "twice"),
        ("a.py/b.py", "", "a file and a folder"),
        ("b.py", MOVE, "both a.py and b.py"),
        ("b.py", &padding, "over 1 MiB"),
    ] {
        let error = paths(&[("a.py", MOVE), (path, text)]).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{path}: {error}");
    }
    let whole = zipped(&[("a.py", MOVE)]);
    assert!((0..whole.len() - 2).all(|length| Sources::from_zip("bot", &whole[..length]).is_err()));
    let stored = Sources::from_zip("bot", &whole).unwrap().to_text().replace("a.py", "../a.py");
    assert!(Sources::from_text(Language::Python, "a.py", &stored).is_err());
}

#[test]
fn only_a_file_of_the_strategys_own_language_can_get_it_refused() {
    let pick = |main: &str, others: &[(String, Vec<u8>)]| {
        Sources::from_files("bot", [&[(main.into(), MOVE.into())], others].concat())
    };
    for (extension, is_taken) in [("cpp", true), ("py", false)] {
        let file = |stem: &str, bytes: &[u8]| (format!("{stem}.{extension}"), bytes.to_vec());
        for others in [
            vec![file("old/notes, 2", b"")],
            vec![file("x", b"caf\xe9 = 1")],
            vec![file("x", b"\0")],
            vec![file("x", b""), file("X", b"")],
            vec![file("table", &vec![b' '; MAX_BYTES + 1])],
            (0..=MAX_FILES).map(|index| file(&format!("old/{index}"), b"")).collect(),
        ] {
            assert_eq!(pick("main.py", &others).is_ok(), is_taken, "{}", others[0].0);
        }
    }
    let too_large = [("main.cpp".into(), vec![b' '; MAX_BYTES + 1])];
    assert!(pick("old.py", &too_large).is_err(), "another file must not play in its place");
}

#[cfg(unix)]
#[test]
fn a_link_is_never_followed() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("a.py"), MOVE).unwrap();
    std::os::unix::fs::symlink(folder.path(), path("again")).unwrap();
    assert_eq!(source_paths(folder.path()), [path("a.py")]);
    std::fs::create_dir(path("old")).unwrap();
    std::os::unix::fs::symlink(path("a.py"), path("old/b.cpp")).unwrap();
    assert!(Sources::read(folder.path()).is_ok());
    std::os::unix::fs::symlink(path("a.py"), path("b.py")).unwrap();
    assert!(Sources::read(folder.path()).unwrap_err().to_string().contains("a link"));
}
