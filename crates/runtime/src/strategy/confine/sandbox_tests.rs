//! Runs a real program in the sandbox, and checks each way in which the seccomp filters deny a
//! system call. These tests need bubblewrap and Python.
//!
//! The filters depend on the program's role: a strategy, or the compiler that builds one.

use nix::libc::{self, c_long};

use super::*;

const STRATEGY: SandboxRole = SandboxRole::Strategy { memory_mib: 256.0 };
const BOTH_ROLES: [SandboxRole; 2] = [STRATEGY, SandboxRole::Compiler];
/// Arguments that name no descriptor, address or process, so that a call which got past the filters
/// would do no harm.
const INVALID_ARGUMENTS: [c_long; 6] = [-1; 6];

/// Runs Python `code` in the sandbox, and returns its exit status and what it printed.
fn run_confined(role: SandboxRole, code: &str) -> (ExitStatus, String) {
    let sandbox = Sandbox::find().unwrap();
    let invocation = SandboxCommand {
        tool: InstalledTool { program: "python3".into(), ..InstalledTool::default() },
        arguments: vec!["-c".into(), code.into()],
        files: Vec::new(),
    };
    let output = sandbox.command(&invocation, role, "exec \"$@\"").unwrap().output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (sandbox.inner_status(output.status), printed)
}

/// Makes one system call in the sandbox, and returns its errno, or 0 if it succeeds.
fn errno_of(role: SandboxRole, call: c_long, arguments: [c_long; 6]) -> i32 {
    let code = format!(
        "import ctypes, os\n\
         parent = os.getpid()\n\
         syscall = ctypes.CDLL(None, use_errno=True).syscall\n\
         syscall.restype = ctypes.c_long\n\
         result = syscall(*map(ctypes.c_long, [{call}] + {arguments:?}))\n\
         if os.getpid() == parent: print(ctypes.get_errno() if result == -1 else 0)"
    );
    let (status, printed) = run_confined(role, &code);
    assert!(status.success(), "system call {call}: {status}: {printed}");
    printed.trim().parse().unwrap()
}

#[test]
fn every_denied_call_fails_with_eperm_and_an_ordinary_one_works() {
    for role in BOTH_ROLES {
        for call in seccomp::DENIED_CALLS {
            assert_eq!(errno_of(role, *call, INVALID_ARGUMENTS), libc::EPERM, "system call {call}");
        }
        assert_eq!(errno_of(role, libc::SYS_getpid, INVALID_ARGUMENTS), 0);
        assert_eq!(errno_of(role, libc::SYS_close, INVALID_ARGUMENTS), libc::EBADF);
    }
}

#[test]
fn a_strategy_may_start_threads_but_only_a_compiler_may_start_processes() {
    // With only this flag, `clone` starts a process as `fork` does.
    let as_fork = [libc::SIGCHLD.into(), 0, 0, 0, 0, 0];
    assert_eq!(errno_of(STRATEGY, libc::SYS_clone, as_fork), libc::EPERM);
    assert_eq!(errno_of(SandboxRole::Compiler, libc::SYS_clone, as_fork), 0);
    for call in seccomp::FORK_CALLS {
        assert_eq!(errno_of(STRATEGY, *call, INVALID_ARGUMENTS), libc::EPERM, "system call {call}");
    }
    let thread = "import threading; threading.Thread(target=print, args=['started']).start()";
    let (_, printed) = run_confined(STRATEGY, thread);
    assert_eq!(printed, "started\n");
}

#[test]
fn only_a_compiler_may_map_shared_memory() {
    let map = |role, sharing: i32| {
        let flags = sharing | libc::MAP_ANONYMOUS;
        // The arguments are the address, length, protection, flags, descriptor and offset.
        errno_of(role, libc::SYS_mmap, [0, 4096, libc::PROT_READ.into(), flags.into(), -1, 0])
    };
    assert_eq!(map(STRATEGY, libc::MAP_PRIVATE), 0);
    assert_eq!(map(STRATEGY, libc::MAP_SHARED), libc::EPERM);
    assert_eq!(map(STRATEGY, libc::MAP_SHARED_VALIDATE), libc::EPERM);
    assert_eq!(map(SandboxRole::Compiler, libc::MAP_SHARED), 0);
}

/// A filter can't read the flags of `clone3`. `ENOSYS` makes the C library fall back on `clone`.
#[test]
fn clone3_fails_with_enosys() {
    for role in BOTH_ROLES {
        assert_eq!(errno_of(role, libc::SYS_clone3, INVALID_ARGUMENTS), libc::ENOSYS);
    }
}

/// x32 is a second ABI of x86-64, whose other call numbers would bypass the filters. A kernel
/// without x32 support gives `ENOSYS` by itself, so this tests the filter only on a kernel with it.
#[test]
fn x32_calls_fail_with_enosys() {
    let x32_getpid = seccomp::X32_SYSCALL_BIT as c_long | libc::SYS_getpid;
    for role in BOTH_ROLES {
        assert_eq!(errno_of(role, x32_getpid, INVALID_ARGUMENTS), libc::ENOSYS);
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_call_of_another_architecture_kills_the_process() {
    // The machine code is i386's `getpid`: `mov eax, 20; int 0x80; ret`.
    let code = "import ctypes, mmap\n\
        page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)\n\
        page.write(bytes.fromhex('b814000000 cd80 c3'))\n\
        ctypes.CFUNCTYPE(None)(ctypes.addressof(ctypes.c_char.from_buffer(page)))()";
    for role in BOTH_ROLES {
        let (status, printed) = run_confined(role, code);
        // A kernel without i386 support raises SIGSEGV before any filter runs.
        assert!(
            matches!(status.signal(), Some(libc::SIGSYS | libc::SIGSEGV)),
            "{status}: {printed}"
        );
        println!("{status}");
    }
}
