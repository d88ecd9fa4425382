//! The sandbox for untrusted strategies and their compilers. It combines Linux namespaces, which
//! the program bubblewrap (`bwrap`) sets up, with seccomp filters and resource limits.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::net::TcpStream;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use botfield_core::{Error, Result};
use nix::sys::memfd::{MFdFlags, memfd_create};

use super::{InstalledTool, OUTPUT_FILE, OUTPUT_FOLDER, READY_MARKER, SandboxCommand, seccomp};
use crate::strategy::os::pass_descriptor;

/// The working folder inside the sandbox.
const HOME: &str = "/strategy";
/// The system's programs and libraries, which are mounted read-only.
const SYSTEM_PATHS: [&str; 7] =
    ["/usr", "/bin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
/// The parts of a tool's installation prefix that are mounted read-only.
const PREFIX_ENTRIES: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/urandom"];
/// The user id of `nobody`.
const NOBODY_ID: u32 = 65_534;
/// Random user ids begin here, far above those of real users.
const FIRST_RANDOM_ID: u32 = 1 << 30;
/// The number of random bits in such an id.
const RANDOM_ID_BITS: u32 = 28;
const MAX_STRATEGY_THREADS: u32 = 32;
const COMPILER_DISK_MIB: u64 = 64;
/// The address space allowed beyond a strategy's memory limit, in MiB, for libraries and thread
/// stacks. The real limit is enforced by sampling the process's memory, and this bounds the growth
/// between samples.
const EXTRA_ADDRESS_SPACE_MIB: f64 = 1024.0;

/// A way to confine programs that has been tested on this computer.
#[derive(Debug, Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    user: SandboxUser,
}

/// The user that confined code runs as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SandboxUser {
    /// The current user, in a user namespace of its own.
    Same,
    /// A random id for each run, since Linux limits threads by user, and runs shouldn't share that
    /// limit. This is used when botfield runs as root, whom no process limit binds.
    Random,
    /// The user `nobody`. This is used when botfield runs as root in a container that has few ids.
    Nobody,
}

/// The kind of program that is confined, which decides its limits.
#[derive(Clone, Copy)]
enum SandboxRole {
    Compiler,
    Strategy { memory_mib: f64 },
}

/// The limits that `prlimit` sets.
struct ResourceLimits {
    address_space_mib: u64,
    threads: u32,
    open_files: u32,
    file_bytes: u64,
}

impl SandboxRole {
    fn limits(self) -> ResourceLimits {
        match self {
            Self::Compiler => ResourceLimits {
                address_space_mib: 4096,
                threads: 256,
                open_files: 256,
                file_bytes: COMPILER_DISK_MIB << 20,
            },
            Self::Strategy { memory_mib } => ResourceLimits {
                address_space_mib: (memory_mib + EXTRA_ADDRESS_SPACE_MIB) as u64,
                threads: MAX_STRATEGY_THREADS,
                open_files: 64,
                file_bytes: 0,
            },
        }
    }
}

/// Returns an anonymous file in memory that holds `bytes`.
fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("botfield", MFdFlags::MFD_CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind().map(|()| file)
}

impl Sandbox {
    /// Finds bubblewrap, and fails unless a test program really runs in the sandbox.
    pub fn find() -> Result<Self> {
        let refuse = |cause: &str| Error::failure(format!("strategies can't be confined: {cause}"));
        let bwrap = which::which("bwrap").map_err(|_| {
            refuse("bubblewrap is missing").hint("install it: sudo apt install bubblewrap")
        })?;
        let is_root = Path::new("/proc/self").metadata().is_ok_and(|process| process.uid() == 0);
        let mut last_error = String::new();
        for user in if is_root {
            &[SandboxUser::Random, SandboxUser::Nobody][..]
        } else {
            &[SandboxUser::Same]
        } {
            let sandbox = Self { bwrap: bwrap.clone(), user: *user };
            match sandbox
                .test_run(&InstalledTool { program: "true".into(), ..InstalledTool::default() })
            {
                Ok(()) => return Ok(sandbox),
                Err(error) => last_error = error,
            }
        }
        Err(refuse(&last_error)
            .hint("it needs bubblewrap 0.7 or newer, util-linux, and leave to make user namespaces")
            .hint("on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"))
    }

    /// Runs a tool with `--version`, so that no contestant is blamed for a tool that can't run
    /// confined. The error is what the attempt printed.
    pub(in crate::strategy) fn test_run(&self, tool: &InstalledTool) -> Result<(), String> {
        let invocation = SandboxCommand {
            tool: tool.clone(),
            arguments: vec!["--version".into()],
            files: Vec::new(),
        };
        let output = self
            .command(&invocation, SandboxRole::Compiler, "\"$@\" && exit")
            .and_then(|mut command| command.output());
        let output = output.map_err(|error| error.to_string())?;
        output
            .status
            .success()
            .then_some(())
            .ok_or_else(|| String::from_utf8_lossy(&output.stderr).trim().into())
    }

    /// Describes what the sandbox enforces, a line each.
    pub fn describe_limits(&self) -> Vec<String> {
        let user = match self.user {
            SandboxUser::Same => "they run as your user, in namespaces of their own",
            SandboxUser::Random => "each runs as a user of its own, never as root",
            SandboxUser::Nobody => {
                "they run as `nobody`, never as root, and all share one count of threads"
            }
        };
        vec![
            "no network, and no files but their own and the system's programs and libraries".into(),
            format!(
                "a strategy is one process of up to {MAX_STRATEGY_THREADS} threads, and can write no file"
            ),
            format!("a compiler can write {COMPILER_DISK_MIB} MiB"),
            user.into(),
        ]
    }

    /// Whether confined code could read the files in this folder.
    pub fn exposes(&self, folder: &Path) -> bool {
        folder
            .canonicalize()
            .is_ok_and(|folder| SYSTEM_PATHS.iter().any(|mounted| folder.starts_with(mounted)))
    }

    /// Returns a confined compiler's command, and the file that holds its output once it succeeds.
    pub(in crate::strategy) fn compiler_command(
        &self,
        invocation: &SandboxCommand,
    ) -> io::Result<(Command, File)> {
        // The script prints the byte that says the sandbox is set up, compiles, and copies the
        // result into `output_file`. That is passed as descriptor 0, since a shell can name only
        // the first ten descriptors, and 1 and 2 carry the compiler's messages.
        let script =
            format!("printf '\\{READY_MARKER:03o}'; \"$@\" </dev/null && cat {OUTPUT_FILE} >&0");
        let mut command = self.command(invocation, SandboxRole::Compiler, &script)?;
        let output_file = memory_file(&[])?;
        pass_descriptor(&mut command, output_file.try_clone()?.into(), Some(0));
        Ok((command, output_file))
    }

    /// Returns a confined strategy's command, and botfield's end of the only socket that it has.
    /// `memory_mib` is the strategy's memory limit.
    pub(in crate::strategy) fn strategy_command(
        &self,
        invocation: &SandboxCommand,
        memory_mib: f64,
    ) -> io::Result<(Command, TcpStream)> {
        let script = format!("printf '\\{READY_MARKER:03o}'; exec \"$@\"");
        let mut command =
            self.command(invocation, SandboxRole::Strategy { memory_mib }, &script)?;
        let (ours, theirs) = UnixStream::pair()?;
        command.env("BOTFIELD_ADDRESS", format!("fd:{}", theirs.as_raw_fd()));
        pass_descriptor(&mut command, theirs.into(), None);
        // The Unix socket is returned as a `TcpStream`, since both are read, written and polled
        // alike.
        Ok((command, OwnedFd::from(ours).into()))
    }

    /// Recovers the confined program's exit status. bubblewrap reports signal N as the code 128 +
    /// N.
    pub(in crate::strategy) fn inner_status(&self, status: ExitStatus) -> ExitStatus {
        match status.code() {
            Some(code @ 129..=192) => ExitStatus::from_raw(code - 128),
            _ => status,
        }
    }

    /// Builds bubblewrap's command. The shell `script` runs in the sandbox, and gets the program
    /// and arguments of `invocation` as its own arguments.
    fn command(
        &self,
        invocation: &SandboxCommand,
        role: SandboxRole,
        script: &str,
    ) -> io::Result<Command> {
        let mut command = Command::new(&self.bwrap);
        command.env_clear().envs([
            ("PATH", "/usr/bin:/bin"),
            ("LANG", "C.UTF-8"),
            ("TMPDIR", OUTPUT_FOLDER),
        ]);
        command.args([
            "--unshare-net",
            "--unshare-pid",
            "--unshare-ipc",
            "--unshare-uts",
            "--die-with-parent",
        ]);
        command.args(match self.user {
            SandboxUser::Same => &["--unshare-user"][..],
            _ => &["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
        });
        let pass_through_descriptor = |command: &mut Command, flag: &str, bytes: &[u8]| {
            let file = memory_file(bytes)?;
            command.args([flag, &file.as_raw_fd().to_string()]);
            pass_descriptor(command, file.into(), None);
            io::Result::Ok(())
        };
        let may_start_processes = matches!(role, SandboxRole::Compiler);
        for filter in seccomp::filters(may_start_processes).map_err(io::Error::other)? {
            pass_through_descriptor(&mut command, "--add-seccomp-fd", &filter)?;
        }
        mount_system(&mut command, &invocation.tool);
        command.args(["--dir", HOME, "--chdir", HOME]);
        for (name, bytes) in &invocation.files {
            let path = Path::new(HOME).join(name);
            make_folders_for(&mut command, &path);
            pass_through_descriptor(command.args(["--perms", "0555"]), "--file", bytes)?;
            command.arg(path);
        }
        let disk_bytes = COMPILER_DISK_MIB << 20;
        if let SandboxRole::Compiler = role {
            command.args([
                "--perms",
                "0777",
                "--size",
                &disk_bytes.to_string(),
                "--tmpfs",
                &format!("{HOME}/{OUTPUT_FOLDER}"),
            ]);
        }
        command.args(["--remount-ro", "/", "--"]);
        if self.user != SandboxUser::Same {
            let random_id = FIRST_RANDOM_ID
                + (getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?
                    >> (u32::BITS - RANDOM_ID_BITS));
            let id =
                if self.user == SandboxUser::Random { random_id } else { NOBODY_ID }.to_string();
            command.args([
                "setpriv",
                "--reuid",
                &id,
                "--regid",
                &id,
                "--clear-groups",
                "--inh-caps=-all",
            ]);
        }
        let ResourceLimits { address_space_mib, threads, open_files, file_bytes } = role.limits();
        let limits = format!(
            "--as={} --nproc={threads} --nofile={open_files} --fsize={file_bytes} --core=0",
            address_space_mib << 20
        );
        command.arg("prlimit").args(limits.split(' ')).arg("--");
        command
            .args(["sh", "-c", script, "sh"])
            .arg(&invocation.tool.program)
            .args(&invocation.arguments);
        Ok(command)
    }
}

/// Creates the parent folders of `path`. Those that bubblewrap creates implicitly are closed to
/// other users, and the confined code may run as one.
fn make_folders_for(command: &mut Command, path: &Path) {
    let folders: Vec<&Path> = path.ancestors().skip(1).collect();
    folders.iter().rev().skip(1).for_each(|folder| _ = command.arg("--dir").arg(folder));
}

/// Mounts the system's and the tool's programs and libraries, a few devices, and `/proc`.
fn mount_system(command: &mut Command, tool: &InstalledTool) {
    let other_prefixes = tool
        .prefixes
        .iter()
        .filter(|prefix| !prefix.starts_with("/usr") && prefix.parent().is_some());
    let tool_paths = other_prefixes.flat_map(|prefix| PREFIX_ENTRIES.map(|name| prefix.join(name)));
    for path in SYSTEM_PATHS.map(PathBuf::from).into_iter().chain(tool_paths) {
        make_folders_for(command, &path);
        match std::fs::read_link(&path) {
            Ok(target) => command.arg("--symlink").args([target, path]),
            Err(_) => command.arg("--ro-bind-try").args([&path, &path]),
        };
    }
    for device in DEVICES {
        make_folders_for(command, device.as_ref());
        command.args(["--dev-bind", device, device]);
    }
    // Programs find their own libraries through `/proc`.
    command.args(["--proc", "/proc", "--remount-ro", "/proc"]);
}

#[cfg(test)]
#[path = "sandbox_tests.rs"]
mod tests;
