//! Helpers that run the `botfield` command in a temporary folder and check what it prints.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

/// How long a test waits for anything. It is generous, so that only a hang reaches it.
const TIMEOUT: Duration = Duration::from_secs(120);

/// The Python strategy that `botfield new` gives a student.
pub const STARTER: &str = include_str!("../../resources/strategies/starter.py");

/// Returns the folder of compiled SDKs that all tests share.
#[cfg(unix)]
fn shared_sdks() -> &'static str {
    const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/sdks");
    std::fs::create_dir_all(FOLDER).unwrap();
    FOLDER
}

/// Chooses the binary for a command. If `BOTFIELD_PLAIN` names a build with no features, as
/// students have it, every command that needs none goes there. That build also starts a quarter of
/// a second sooner, since it doesn't load OpenCV.
fn program_for(arguments: &str) -> PathBuf {
    const PLAIN_COMMANDS: [&str; 9] =
        ["new", "sim", "sweep", "check", "league", "replay", "compare", "probe", "contest"];
    const FEATURE_FLAGS: [&str; 4] = ["--export", "--rerun", "--virtual", "--site"];
    let is_plain = if arguments.starts_with("robots") {
        // Only `robots check` uses a camera. The others read just the robots from a `--site`.
        !arguments.starts_with("robots check")
    } else {
        PLAIN_COMMANDS.iter().any(|command| arguments.starts_with(command))
            && !FEATURE_FLAGS.iter().any(|flag| arguments.contains(flag))
    };
    std::env::var_os("BOTFIELD_PLAIN")
        .filter(|_| is_plain)
        .map_or_else(|| env!("CARGO_BIN_EXE_botfield").into(), PathBuf::from)
}

/// A temporary folder, with its own cache, in which a test runs commands.
pub struct TestFolder(tempfile::TempDir);

impl TestFolder {
    /// Creates a folder that holds only its cache.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        // The SDKs are compiled once for all tests, and everything else in the cache is each test's
        // own.
        #[cfg(unix)]
        {
            std::fs::create_dir(folder.path("cache")).unwrap();
            std::os::unix::fs::symlink(shared_sdks(), folder.path("cache/sdks")).unwrap();
        }
        folder
    }

    /// Returns the full path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file in the folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes `classic.yaml`: the duel's classic rules, under the settings in `yaml`. Their matches
    /// take a fifth of the time, and their digests are the released ones.
    pub fn write_classic_rules(&self, yaml: &str) -> &Self {
        let parse = |yaml| botfield_core::files::Document::parse("classic.yaml", yaml).unwrap();
        let rules = parse(yaml).with_defaults(parse(botfield_games::duel::CLASSIC_RULES));
        self.write("classic.yaml", serde_json::to_string_pretty(rules.values()).unwrap())
    }

    /// Writes an executable file. `install` makes the final copy, because a file that this process
    /// wrote may still be open in another test's fork, and then can't be run.
    #[cfg(unix)]
    pub fn write_script(&self, name: &str, text: &str) -> &Self {
        self.write("script.txt", text);
        let installed =
            Command::new("install").args([self.path("script.txt"), self.path(name)]).status();
        assert!(installed.unwrap().success());
        self
    }

    /// Replaces each `from` in a file with `to`. The file changes in one step, as when an editor
    /// saves it.
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        self.write("edited", String::from_utf8(self.read(name)).unwrap().replace(from, to));
        std::fs::rename(self.path("edited"), self.path(name)).unwrap();
        self
    }

    /// Reads a file in the folder.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Creates a folder with a copy of the files in `tests/fixtures/NAME`.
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

    /// Builds a `botfield` command that runs in the folder. `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(program_for(arguments));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env("BOTFIELD_CACHE", self.path("cache"));
        command
    }

    /// Runs a command to its end.
    pub fn run(&self, arguments: &str) -> CommandOutput {
        self.start(arguments).finish()
    }

    /// Runs a command that must succeed with `--json`, and returns what it printed.
    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).assert_exit_code(0).json()
    }

    /// Checks that a command exits with the code for bad input, and that its error contains each of
    /// `words`.
    #[track_caller]
    pub fn assert_refuses(&self, arguments: &str, words: &[&str]) {
        let output = self.run(arguments).assert_exit_code(2);
        words.iter().for_each(|words| output.assert_stderr_has(words));
        assert_eq!(output.stdout, "");
    }

    /// Starts a command in the background.
    pub fn start(&self, arguments: &str) -> RunningCommand {
        Self::spawn(&mut self.command(arguments))
    }

    /// Starts any command in the background, and captures its output.
    pub fn spawn(command: &mut Command) -> RunningCommand {
        let stdout = tempfile::NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(stdout.reopen().unwrap()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        RunningCommand { child, stdout, lines: lines.into(), stderr: String::new() }
    }
}

/// A command that runs in the background. It is killed when this is dropped.
pub struct RunningCommand {
    child: Child,
    stdout: tempfile::NamedTempFile,
    /// The lines of standard error that haven't been read yet.
    lines: Mutex<Receiver<String>>,
    /// The part of standard error that has been read.
    stderr: String,
}

impl RunningCommand {
    /// Waits for the next line of standard error that contains `words`, and returns it.
    #[track_caller]
    pub fn wait_for_stderr(&mut self, words: &str) -> String {
        let deadline = Instant::now() + TIMEOUT;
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

    /// Returns the complete lines of JSON that the command has printed so far.
    pub fn json_lines(&self) -> Vec<Value> {
        let stdout = std::fs::read_to_string(&self.stdout).unwrap();
        stdout.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Sends the command a signal, and waits for it to end.
    #[cfg(unix)]
    #[track_caller]
    pub fn signal(self, signal: nix::sys::signal::Signal) -> CommandOutput {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.child.id() as i32), signal).unwrap();
        self.finish()
    }

    /// Waits for the command to end, and checks that it didn't panic.
    #[track_caller]
    pub fn finish(mut self) -> CommandOutput {
        eventually("the command ends", || self.child.try_wait().unwrap().is_some());
        self.stderr.extend(self.lines.get_mut().unwrap().iter().map(|line| line + "\n"));
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        let stdout = std::fs::read_to_string(&self.stdout).unwrap();
        CommandOutput {
            code: self.child.wait().unwrap().code(),
            stdout,
            stderr: self.stderr.clone(),
        }
    }
}

impl Drop for RunningCommand {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The exit code and output of a command that has ended.
pub struct CommandOutput {
    /// The exit code, or `None` if a signal ended the command.
    pub code: Option<i32>,
    /// All of its standard output.
    pub stdout: String,
    /// All of its standard error.
    pub stderr: String,
}

impl CommandOutput {
    /// Checks the exit code.
    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    /// Checks that standard error contains `words`.
    #[track_caller]
    pub fn assert_stderr_has(&self, words: &str) {
        assert!(self.stderr.contains(words), "`{words}` is not in:\n{}", self.stderr);
    }

    /// Parses standard output as JSON, without the CPU times, so that two runs can be compared.
    pub fn json(&self) -> Value {
        without_cpu_times(&self.json_with_cpu())
    }

    /// Parses standard output as JSON.
    pub fn json_with_cpu(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Returns a result without its CPU times, which are measured and so differ between runs.
pub fn without_cpu_times(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| *key != "cpu_ms");
            kept.map(|(key, field)| (key.clone(), without_cpu_times(field))).collect()
        }
        Value::Array(items) => items.iter().map(without_cpu_times).collect(),
        other => other.clone(),
    }
}

/// Polls until `condition` returns true. If it never does, the test fails with `what` in its
/// message.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < TIMEOUT, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Returns whether a process has ended, even if its parent hasn't reaped it yet.
#[cfg(target_os = "linux")]
pub fn has_ended(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "))
}
