//! The Rust SDK's main loop: connects to the match, and calls the strategy each tick.
//!
//! The runner sends a greeting, which is a line of JSON with its secret token. All later messages
//! are binary frames. It answers the start message to say that it is ready, and each tick's state
//! with a reply. A world is a game's state as the strategy sees it.

use std::env::var;
use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::messages::{frame_kind, FrameHeader};
use crate::record::{FixedLayout, RecordReader};

/// Whether the strategy's own code is running, and not the runner's.
pub static IS_IN_STRATEGY: AtomicBool = AtomicBool::new(false);

fn run_strategy(code: impl FnOnce()) {
    /// Clears the flag also on a panic, whose exit is not the strategy's own.
    struct Running;
    impl Drop for Running {
        fn drop(&mut self) {
            IS_IN_STRATEGY.store(false, Ordering::SeqCst);
        }
    }
    IS_IN_STRATEGY.store(true, Ordering::SeqCst);
    let _running = Running;
    code();
}

/// A strategy for the game whose world is `W`. Each game's `Strategy` implements this trait.
pub trait Plays<W>: Default {
    #[doc(hidden)]
    fn answer(&mut self, world: &mut W);
}

/// A game's world, as the runner needs it.
pub trait GameWorld: Default {
    /// The game's name in the greeting.
    const GAME: &'static str;

    /// Takes the rules from the payload of the start message.
    fn read_start(&mut self, reader: &mut RecordReader<'_>);
    /// Updates the world from the payload of a state. Returns the tick, unless the match is over.
    fn read_state(&mut self, reader: &mut RecordReader<'_>) -> Option<i32>;
    /// Adds the payload of this tick's reply to `bytes`. `name` is the strategy's.
    fn write_reply(&self, bytes: &mut Vec<u8>, name: &str, tick: i32);
}

/// Plays `S` in the match that the environment variables name. botfield adds this call to a
/// strategy.
pub fn run<S: Plays<W>, W: GameWorld>() {
    if var("BOTFIELD_DEBUG").is_ok() {
        println!("Attach your debugger to process {}, then press Enter here.", std::process::id());
        let _ = io::stdin().read_line(&mut String::new());
    }
    crate::advice::report_crashes();
    if let Err(error) = play::<S, W>() {
        eprintln!("The connection to the match failed: {error}");
        std::process::exit(1);
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    if let Some(Ok(number)) = address.strip_prefix("fd:").map(str::parse) {
        // SAFETY: a sandboxed strategy inherits this socket, and nothing else in the process uses
        // it.
        return Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(number) });
    }
    let socket = TcpStream::connect(address)?;
    socket.set_nodelay(true).map(|()| socket)
}

fn play<S: Plays<W>, W: GameWorld>() -> io::Result<()> {
    let variable = |name| {
        var(name)
            .map_err(|_| io::Error::other("botfield runs a strategy: botfield sim mine.rs idle"))
    };
    // The SDK has no dependencies, so it writes JSON strings itself.
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, "")
        )
    };
    let name = variable("BOTFIELD_NAME")?;
    let token = variable("BOTFIELD_TOKEN")?;
    let mut socket = connect(&variable("BOTFIELD_ADDRESS")?)?;
    let greeting = format!(
        "{{\"token\":{},\"encoding\":\"binary\",\"name\":{},\"game\":{}}}\n",
        quoted(&token),
        quoted(&name),
        quoted(W::GAME)
    );
    socket.write_all(greeting.as_bytes())?;

    let mut frames = BufReader::new(socket.try_clone()?);
    let mut world = W::default();
    let mut player = None;
    let mut payload = Vec::new();
    let mut answer = Vec::new();
    loop {
        let mut header = [0; FrameHeader::BYTES];
        frames.read_exact(&mut header)?;
        // A refusal of the greeting comes as a line of JSON, and not as a frame.
        if header.starts_with(b"{\"type\"") {
            return Err(io::Error::other("the match refused this token"));
        }
        let header = FrameHeader::read(&header);
        payload.resize(header.length as usize, 0);
        frames.read_exact(&mut payload)?;
        // What a newer botfield adds after the known parts of a message is never read.
        let mut reader = RecordReader::new(&payload);
        match header.kind {
            frame_kind::START => {
                world.read_start(&mut reader);
                run_strategy(|| player = Some(S::default()));
                write_frame(&mut answer, frame_kind::READY, |_| {});
            }
            frame_kind::STATE => {
                let Some(tick) = world.read_state(&mut reader) else { return Ok(()) };
                run_strategy(|| player.iter_mut().for_each(|player| player.answer(&mut world)));
                let write_reply = |bytes: &mut Vec<u8>| world.write_reply(bytes, &name, tick);
                write_frame(&mut answer, frame_kind::REPLY, write_reply);
            }
            _ => continue,
        }
        socket.write_all(&answer)?;
    }
}

/// Overwrites `bytes` with a frame, whose payload `write_payload` adds.
fn write_frame(bytes: &mut Vec<u8>, kind: u32, write_payload: impl FnOnce(&mut Vec<u8>)) {
    bytes.clear();
    // The header is filled in once the payload's length is known.
    FrameHeader::default().append_to(bytes);
    write_payload(bytes);
    let length = (bytes.len() - FrameHeader::BYTES) as u32;
    FrameHeader { length, kind }.write_at(bytes, 0);
}
