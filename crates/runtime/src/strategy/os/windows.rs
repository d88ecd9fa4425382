//! A child process on Windows, such as a strategy or a compiler. It runs in a job object, by which
//! Windows measures and kills a group of processes together.

#![allow(unsafe_code)]

use std::io::{self, PipeReader, Read};
use std::net::TcpStream;
use std::os::windows::io::{AsRawHandle, AsRawSocket, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Networking::WinSock::{POLLRDNORM, WSAPOLLFD, WSAPoll};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::{ResourceSample, capture_output};

/// Windows counts CPU time in units of 100 ns.
const TIME_UNITS_PER_SECOND: f64 = 1e7;
const BYTES_PER_MIB: f64 = 1024.0 * 1024.0;
/// The exit code of the processes that are killed.
const KILLED_EXIT_CODE: u32 = 1;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Resumes a suspended process. The standard library keeps no handle to the first thread, which
    /// `ResumeThread` would need.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// A child process. It is killed with its descendants when this is dropped or when botfield dies,
/// because either closes the job's only handle.
pub(in crate::strategy) struct Process {
    child: Child,
    job: OwnedHandle,
    output: Option<PipeReader>,
}

/// Returns the system's last error unless the call `succeeded`.
fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Process {
    pub fn launch(mut command: Command, shares_terminal: bool) -> io::Result<Self> {
        let output = capture_output(&mut command, shares_terminal)?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the job's handle is checked and then owned, and `limits` has the size given.
        let job = unsafe {
            let job = CreateJobObjectW(null(), null());
            check(!job.is_null())?;
            let job = OwnedHandle::from_raw_handle(job);
            let size = size_of_val(&limits) as u32;
            check(
                SetInformationJobObject(
                    job.as_raw_handle(),
                    JobObjectExtendedLimitInformation,
                    (&raw const limits).cast(),
                    size,
                ) != 0,
            )?;
            job
        };
        // The process starts suspended, so that it has no children before it is in the job. A
        // process group of its own shields it from the console's Ctrl-C.
        let group = if shares_terminal { 0 } else { CREATE_NEW_PROCESS_GROUP };
        let process =
            Self { child: command.creation_flags(CREATE_SUSPENDED | group).spawn()?, job, output };
        // SAFETY: both handles are open for as long as `process` lives.
        unsafe {
            check(
                AssignProcessToJobObject(
                    process.job.as_raw_handle(),
                    process.child.as_raw_handle(),
                ) != 0,
            )?;
            check(NtResumeProcess(process.child.as_raw_handle()) >= 0)?;
        }
        Ok(process)
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Returns false, since Windows has no signal with which to ask for the running line.
    pub fn ask_for_line(&mut self) -> bool {
        false
    }

    pub fn sample(&self) -> Option<ResourceSample> {
        let times: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            self.query(JobObjectBasicAccountingInformation)?;
        let limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION =
            self.query(JobObjectExtendedLimitInformation)?;
        let cpu = (times.TotalUserTime + times.TotalKernelTime) as f64 / TIME_UNITS_PER_SECOND;
        Some(ResourceSample {
            cpu,
            run_queue_wait: 0.0,
            memory: limits.PeakJobMemoryUsed as f64 / BYTES_PER_MIB,
        })
    }

    /// Queries the job object. `T` must be the structure that belongs to `class`.
    fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> Option<T> {
        let mut answer = T::default();
        // SAFETY: at most the size of `answer` is written, and both structures are plain numbers.
        let succeeded = unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                class,
                (&raw mut answer).cast(),
                size_of::<T>() as u32,
                null_mut(),
            )
        };
        (succeeded != 0).then_some(answer)
    }

    /// Kills the process, and gives the rest of its output to `log`.
    pub fn end(mut self, log: &mut dyn FnMut(&[u8])) {
        self.stop();
        self.read_output(log);
    }

    fn stop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), KILLED_EXIT_CODE) };
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Gives any waiting output to `log`, and returns whether there was some.
    fn read_output(&mut self, log: &mut dyn FnMut(&[u8])) -> bool {
        let Some(output) = &mut self.output else { return false };
        let mut available_bytes = 0;
        // SAFETY: the handle is open, and only `available_bytes` is written.
        unsafe {
            PeekNamedPipe(
                output.as_raw_handle(),
                null_mut(),
                0,
                null_mut(),
                &mut available_bytes,
                null_mut(),
            )
        };
        let mut block = vec![0; available_bytes as usize];
        if available_bytes > 0 && output.read_exact(&mut block).is_ok() {
            log(&block);
        }
        available_bytes > 0
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Waits up to `timeout` for the socket to become readable, and returns whether it did. Output that
/// arrives meanwhile goes to `log`. Windows can't wait on a pipe and a socket together, so the two
/// are polled in turn, with no pause while output flows.
pub(in crate::strategy) fn wait(
    socket: Option<&TcpStream>,
    mut process: Option<&mut Process>,
    timeout: Duration,
    log: &mut dyn FnMut(&[u8]),
) -> bool {
    const PAUSE: Duration = Duration::from_millis(1);
    let began = Instant::now();
    let mut printed_at = None::<Instant>;
    loop {
        let is_flowing = printed_at.is_some_and(|time| time.elapsed() < PAUSE);
        let pause = if is_flowing || timeout.is_zero() { Duration::ZERO } else { PAUSE };
        let is_readable = if let Some(socket) = socket {
            let mut watched =
                WSAPOLLFD { fd: socket.as_raw_socket() as usize, events: POLLRDNORM, revents: 0 };
            // SAFETY: it is given one valid entry.
            unsafe { WSAPoll(&mut watched, 1, pause.as_millis() as i32) > 0 }
        } else {
            std::thread::sleep(pause);
            false
        };
        if process.as_mut().is_some_and(|process| process.read_output(log)) {
            printed_at = Some(Instant::now());
        }
        if is_readable || began.elapsed() >= timeout {
            return is_readable;
        }
    }
}
