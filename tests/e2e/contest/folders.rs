//! Tests folders as submissions, and the lines of errors in the sandbox.

use super::TestContest;
use crate::folders::{FOLDERS, write_folder};
use crate::mistakes::assert_message;

/// Checks that a confined folder shows its error's line, and that its source comes back to the
/// organiser but is not in its program. Another test's contest serves, which has compiled the SDKs.
pub(super) fn assert_folders_are_judged(contest: &TestContest) {
    let folder = &contest.folder;
    let submit =
        |name: &str| folder.run_json(&format!("contest submit {name} {}", contest.access_flags(0)));
    for (files, name) in FOLDERS.into_iter().zip(["py", "cpp", "rs"]) {
        write_folder(folder, name, files);
        let submission = submit(name);
        assert_eq!(submission["status"], "crashed", "{submission}");
        let (failing, _) = files[files.len() - 1];
        assert_message(submission["log"].as_str().unwrap(), &format!("{failing}:2: error"), "zero");
    }
    let endless = "int turns;\ndouble Speed(int) { for (volatile int i = 0;; i = i + 1) {} }";
    folder.write("cpp/parts/speed.cpp", endless);
    assert_message(submit("cpp")["log"].as_str().unwrap(), "speed.cpp:2: error", "never ends");

    let mended =
        "double SecretGain() { return 0.5; }\ndouble Speed(int) { return SecretGain(); }\n";
    folder.write("cpp/parts/speed.cpp", mended);
    let passed = submit("cpp");
    assert_eq!(passed["status"], "ok");
    let id = &passed["id"];
    folder.run_json("contest export cup results --sources");
    assert_eq!(folder.read(&format!("results/sources/a-{id}/parts/speed.cpp")), mended.as_bytes());

    let (status, package) = contest.raw_request(0, &format!("team/submissions/{id}/program"), None);
    assert_eq!(status, 200);
    let program = package.splitn(3, |byte| *byte == b'\n').nth(2).unwrap();
    let program = String::from_utf8_lossy(&zstd::decode_all(program).unwrap()).into_owned();
    assert!(
        program.contains("ELF") && !program.contains("SecretGain") && !program.contains(".debug_")
    );
}
