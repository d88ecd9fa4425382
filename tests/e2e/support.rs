//! Runs the command in an empty folder.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub const STARTER: &str = include_str!("../../resources/strategies/starter.py");

#[cfg(unix)]
fn shared_sdks() -> &'static str {
    const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/sdks");
    std::fs::create_dir_all(FOLDER).unwrap();
    FOLDER
}

/// What needs no feature goes to the students' build, if `BOTFIELD_PLAIN` names one.
/// It starts a quarter of a second sooner than one that loads OpenCV.
fn program_for(arguments: &str) -> PathBuf {
    const PLAIN: [&str; 7] = ["new", "sim", "check", "league", "replay", "probe", "contest"];
    const NEED_FEATURES: [&str; 4] = ["--export", "--rerun", "--virtual", "--site"];
    let is_plain = PLAIN.iter().any(|command| arguments.starts_with(command))
        && !NEED_FEATURES.iter().any(|flag| arguments.contains(flag));
    std::env::var_os("BOTFIELD_PLAIN")
        .filter(|_| is_plain)
        .map_or_else(|| env!("CARGO_BIN_EXE_botfield").into(), PathBuf::from)
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        // The SDKs are compiled once for all tests, and everything else in the cache is each test's own.
        #[cfg(unix)]
        {
            std::fs::create_dir(folder.path("cache")).unwrap();
            std::os::unix::fs::symlink(shared_sdks(), folder.path("cache/sdks")).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes an executable. A copy is made, since a file that this process has written may still be
    /// open in a sibling test's fork, and then can't be run.
    #[cfg(unix)]
    pub fn write_script(&self, name: &str, text: &str) -> &Self {
        self.write("script.txt", text);
        let installed =
            Command::new("install").args([self.path("script.txt"), self.path(name)]).status();
        assert!(installed.unwrap().success());
        self
    }

    /// Replaces the file in one step, as editors do.
    #[cfg(feature = "vision")]
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        self.write("edited", String::from_utf8(self.read(name)).unwrap().replace(from, to));
        std::fs::rename(self.path("edited"), self.path(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Copies the files of a folder in `tests/fixtures`.
    pub fn with_fixtures(name: &str) -> Self {
        let folder = Self::new();
        for entry in std::fs::read_dir(format!("tests/fixtures/{name}")).unwrap().flatten() {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    /// Compiles a C file in `tests/fixtures` into a library that `LD_PRELOAD` can name.
    #[cfg(target_os = "linux")]
    pub fn compile_library(&self, source: &str, library: &str) {
        let flags =
            ["-shared", "-fPIC", "-Wall", "-Werror", &format!("tests/fixtures/{source}"), "-o"];
        assert!(Command::new("cc").args(flags).arg(self.path(library)).status().unwrap().success());
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(program_for(arguments));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env("BOTFIELD_CACHE", self.path("cache"));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.start(arguments).finish()
    }

    /// The JSON of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).ends_with(0).json()
    }

    /// Checks that the command refuses its input, and says each of `words`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let ran = self.run(arguments).ends_with(2);
        words.iter().for_each(|words| ran.says(words));
        assert_eq!(ran.stdout, "");
    }

    pub fn start(&self, arguments: &str) -> Running {
        Self::spawn(&mut self.command(arguments))
    }

    pub fn spawn(command: &mut Command) -> Running {
        let stdout = tempfile::NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(stdout.reopen().unwrap()).stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Running { child, stdout, lines: lines.into(), stderr: String::new() }
    }
}

pub struct Running {
    child: Child,
    stdout: tempfile::NamedTempFile,
    lines: Mutex<Receiver<String>>,
    stderr: String,
}

impl Running {
    /// Waits for the next line of standard error that holds `words`.
    #[track_caller]
    pub fn until(&mut self, words: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(line) = self
            .lines
            .get_mut()
            .unwrap()
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.stderr += &format!("{line}\n");
            if line.contains(words) {
                return line;
            }
        }
        panic!("it never said `{words}`:\n{}", self.stderr);
    }

    /// The whole lines of JSON that it has printed so far.
    pub fn lines(&self) -> Vec<Value> {
        let stdout = std::fs::read_to_string(&self.stdout).unwrap();
        stdout.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    #[cfg(unix)]
    #[track_caller]
    pub fn signal(self, signal: nix::sys::signal::Signal) -> Ran {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.child.id() as i32), signal).unwrap();
        self.finish()
    }

    #[track_caller]
    pub fn finish(mut self) -> Ran {
        eventually("the command ends", || self.child.try_wait().unwrap().is_some());
        self.stderr.extend(self.lines.get_mut().unwrap().iter().map(|line| line + "\n"));
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        let stdout = std::fs::read_to_string(&self.stdout).unwrap();
        Ran { code: self.child.wait().unwrap().code(), stdout, stderr: self.stderr.clone() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ends_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) {
        assert!(self.stderr.contains(words), "`{words}` is not in:\n{}", self.stderr);
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a process has ended, whether or not its parent has reaped it yet.
#[cfg(target_os = "linux")]
pub fn has_ended(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "))
}
