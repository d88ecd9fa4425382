//! The sandbox: bubblewrap's namespaces, a seccomp filter, and resource limits.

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

use super::{Cell, OUT, PRODUCT, STANDS, Tool, filter};
use crate::strategy::os::hand_over;

const HOME: &str = "/strategy";
const SYSTEM: [&str; 7] =
    ["/usr", "/bin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
const IN_A_PREFIX: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/urandom"];
const STRATEGY_THREADS: u32 = 32;
const COMPILER_DISK_MIB: u64 = 64;
/// Mebibytes of address space beyond a strategy's memory, for libraries and threads' stacks. The
/// meter judges what it uses, and this bounds what it can take between two of the meter's looks.
const ROOM_TO_MAP: f64 = 1024.0;

#[derive(Debug, Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    user: User,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum User {
    /// Ours, in a namespace of its own.
    Same,
    /// For root, whom no process limit holds: a new id for each run, so that each has its own count.
    Fresh,
    /// For root in a container that has few ids.
    Nobody,
}

#[derive(Clone, Copy)]
enum Role {
    Compiler,
    /// With its mebibytes of memory.
    Strategy(f64),
}

fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("botfield", MFdFlags::MFD_CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind().map(|()| file)
}

impl Sandbox {
    /// Fails unless a program really runs in it.
    pub fn find() -> Result<Self> {
        let refuse = |cause: &str| Error::failure(format!("strategies can't be confined: {cause}"));
        let bwrap = which::which("bwrap").map_err(|_| {
            refuse("bubblewrap is missing").hint("install it: sudo apt install bubblewrap")
        })?;
        let is_root = Path::new("/proc/self").metadata().is_ok_and(|process| process.uid() == 0);
        let mut said = String::new();
        for user in if is_root { &[User::Fresh, User::Nobody][..] } else { &[User::Same] } {
            let sandbox = Self { bwrap: bwrap.clone(), user: *user };
            match sandbox.try_out(&Tool { program: "true".into(), ..Tool::default() }) {
                Ok(()) => return Ok(sandbox),
                Err(why) => said = why,
            }
        }
        Err(refuse(&said)
            .hint("it needs bubblewrap 0.7 or newer, util-linux, and leave to make user namespaces")
            .hint("on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"))
    }

    /// Asks a tool for its version, so that no team is blamed for one that can't run in here.
    pub(in crate::strategy) fn try_out(&self, tool: &Tool) -> Result<(), String> {
        let cell =
            Cell { tool: tool.clone(), arguments: vec!["--version".into()], files: Vec::new() };
        let ran = self
            .command(&cell, Role::Compiler, "\"$@\" && exit")
            .and_then(|mut command| command.output());
        let ran = ran.map_err(|error| error.to_string())?;
        ran.status
            .success()
            .then_some(())
            .ok_or_else(|| String::from_utf8_lossy(&ran.stderr).trim().into())
    }

    /// What it enforces, in words.
    pub fn promises(&self) -> Vec<String> {
        let user = match self.user {
            User::Same => "they run as your user, in namespaces of their own",
            User::Fresh => "each runs as a user of its own, never as root",
            User::Nobody => {
                "they run as `nobody`, never as root, and all share one count of threads"
            }
        };
        vec![
            "no network, and no files but their own and the system's programs and libraries".into(),
            format!(
                "a strategy is one process of up to {STRATEGY_THREADS} threads, and can write no file"
            ),
            format!("a compiler can write {COMPILER_DISK_MIB} MiB"),
            user.into(),
        ]
    }

    /// Whether confined code could read what is in this folder.
    pub fn shows(&self, folder: &Path) -> bool {
        folder
            .canonicalize()
            .is_ok_and(|folder| SYSTEM.iter().any(|shown| folder.starts_with(shown)))
    }

    /// The command, and the file that holds what it has made once it has succeeded.
    pub(in crate::strategy) fn compiler(&self, cell: &Cell) -> io::Result<(Command, File)> {
        // A shell can name only the first ten descriptors, so the product leaves by standard input.
        let script = format!("printf '\\{STANDS:03o}'; \"$@\" </dev/null && cat {PRODUCT} >&0");
        let mut command = self.command(cell, Role::Compiler, &script)?;
        let product = memory_file(&[])?;
        hand_over(&mut command, product.try_clone()?.into(), Some(0));
        Ok((command, product))
    }

    /// The command, and our end of the only socket that it has.
    pub(in crate::strategy) fn strategy(
        &self,
        cell: &Cell,
        memory: f64,
    ) -> io::Result<(Command, TcpStream)> {
        let script = format!("printf '\\{STANDS:03o}'; exec \"$@\"");
        let (mut command, (ours, theirs)) =
            (self.command(cell, Role::Strategy(memory), &script)?, UnixStream::pair()?);
        command.env("BOTFIELD_ADDRESS", format!("fd:{}", theirs.as_raw_fd()));
        hand_over(&mut command, theirs.into(), None);
        // Reading, writing and polling are the same for both kinds of socket.
        Ok((command, OwnedFd::from(ours).into()))
    }

    /// bubblewrap reports a signal as a shell does.
    pub(in crate::strategy) fn inner_status(&self, status: ExitStatus) -> ExitStatus {
        match status.code() {
            Some(code @ 129..=192) => ExitStatus::from_raw(code - 128),
            _ => status,
        }
    }

    /// `script` is the shell's, and gets the cell's command as its arguments.
    fn command(&self, cell: &Cell, role: Role, script: &str) -> io::Result<Command> {
        let mut command = Command::new(&self.bwrap);
        command.env_clear().envs([("PATH", "/usr/bin:/bin"), ("LANG", "C.UTF-8"), ("TMPDIR", OUT)]);
        command.args([
            "--unshare-net",
            "--unshare-pid",
            "--unshare-ipc",
            "--unshare-uts",
            "--die-with-parent",
        ]);
        command.args(match self.user {
            User::Same => &["--unshare-user"][..],
            _ => &["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
        });
        let lend = |command: &mut Command, flag: &str, bytes: &[u8]| {
            let file = memory_file(bytes)?;
            command.args([flag, &file.as_raw_fd().to_string()]);
            hand_over(command, file.into(), None);
            io::Result::Ok(())
        };
        lend(&mut command, "--seccomp", &filter::program(matches!(role, Role::Compiler)))?;
        show_system(&mut command, &cell.tool);
        command.args(["--dir", HOME, "--chdir", HOME]);
        for (name, bytes) in &cell.files {
            let path = Path::new(HOME).join(name);
            make_folders_for(&mut command, &path);
            lend(command.args(["--perms", "0555"]), "--file", bytes)?;
            command.arg(path);
        }
        let disk = COMPILER_DISK_MIB << 20;
        if let Role::Compiler = role {
            command.args([
                "--perms",
                "0777",
                "--size",
                &disk.to_string(),
                "--tmpfs",
                &format!("{HOME}/{OUT}"),
            ]);
        }
        command.args(["--remount-ro", "/", "--"]);
        if self.user != User::Same {
            let fresh = (1 << 30)
                + (getrandom::u32().map_err(|error| io::Error::other(error.to_string()))? >> 4);
            let id = if self.user == User::Fresh { fresh } else { 65_534 }.to_string();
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
        let (mebibytes, threads, files, file_size) = match role {
            Role::Compiler => (4096, 256, 256, disk),
            Role::Strategy(memory) => ((memory + ROOM_TO_MAP) as u64, STRATEGY_THREADS, 64, 0),
        };
        let limits = format!(
            "--as={} --nproc={threads} --nofile={files} --fsize={file_size} --core=0",
            mebibytes << 20
        );
        command.arg("prlimit").args(limits.split(' ')).arg("--");
        command.args(["sh", "-c", script, "sh"]).arg(&cell.tool.program).args(&cell.arguments);
        Ok(command)
    }
}

/// Those that bubblewrap makes by itself are closed to every user but the first.
fn make_folders_for(command: &mut Command, path: &Path) {
    let folders: Vec<&Path> = path.ancestors().skip(1).collect();
    folders.iter().rev().skip(1).for_each(|folder| _ = command.arg("--dir").arg(folder));
}

fn show_system(command: &mut Command, tool: &Tool) {
    let elsewhere = tool
        .prefixes
        .iter()
        .filter(|prefix| !prefix.starts_with("/usr") && prefix.parent().is_some());
    let of_the_tool = elsewhere.flat_map(|prefix| IN_A_PREFIX.map(|name| prefix.join(name)));
    for path in SYSTEM.map(PathBuf::from).into_iter().chain(of_the_tool) {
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
    // Programs find their own libraries through it.
    command.args(["--proc", "/proc", "--remount-ro", "/proc"]);
}
