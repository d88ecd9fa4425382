//! Connects to the match, and calls the strategy each tick.

use std::env::var;
use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;

use crate::{Pose, Wall};

const START: i32 = 1;
const READY: i32 = 2;
const STATE: i32 = 3;
const REPLY: i32 = 4;
const MOST_NOTES: usize = 256;
const NOTE_BYTES: usize = 88;

/// A strategy for the game whose world is `W`. Each game's `Strategy` gives this.
pub trait Plays<W>: Default {
    #[doc(hidden)]
    fn answer(&mut self, world: &mut W);
}

/// A game's world, as the runner needs it.
pub trait Tick: Default {
    const GAME: &'static str;

    fn read_start(&mut self, fields: Fields<'_>);
    /// Returns the tick, unless the match is over.
    fn read_state(&mut self, fields: Fields<'_>) -> Option<i32>;
    fn reply(&self) -> &Reply;
}

/// Plays `S` in the match that the environment names. botfield adds this call to a strategy.
pub fn run<S: Plays<W>, W: Tick>() {
    if var("BOTFIELD_DEBUG").is_ok() {
        println!("Attach your debugger to process {}, then press Enter here.", std::process::id());
        let _ = io::stdin().read_line(&mut String::new());
    }
    if let Err(error) = play::<S, W>() {
        eprintln!("The connection to the match failed: {error}");
        std::process::exit(1);
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    if let Some(Ok(number)) = address.strip_prefix("fd:").map(str::parse) {
        // SAFETY: a confined strategy inherits this socket, and nothing else in it knows of it.
        return Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(number) });
    }
    let socket = TcpStream::connect(address)?;
    socket.set_nodelay(true).map(|()| socket)
}

fn play<S: Plays<W>, W: Tick>() -> io::Result<()> {
    let variable = |name| {
        var(name)
            .map_err(|_| io::Error::other("botfield runs a strategy: botfield sim mine.rs idle"))
    };
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, "")
        )
    };
    let (name, token) = (variable("BOTFIELD_NAME")?, variable("BOTFIELD_TOKEN")?);
    let mut socket = connect(&variable("BOTFIELD_ADDRESS")?)?;
    let hello = format!(
        "{{\"token\":{},\"encoding\":\"binary\",\"name\":{},\"game\":{}}}\n",
        quoted(&token),
        quoted(&name),
        quoted(W::GAME)
    );
    socket.write_all(hello.as_bytes())?;

    let mut frames = BufReader::new(socket.try_clone()?);
    let (mut world, mut player, mut payload) = (W::default(), None, Vec::new());
    loop {
        let mut header = [0; 8];
        frames.read_exact(&mut header)?;
        if header.starts_with(b"{\"type\"") {
            return Err(io::Error::other("the match refused this token"));
        }
        let [length, kind] = Fields(&header).integers();
        payload.resize(length as usize, 0);
        frames.read_exact(&mut payload)?;
        match kind {
            START => {
                world.read_start(Fields(&payload));
                player = Some(S::default());
                socket.write_all(&frame(READY, &[]))?;
            }
            STATE => {
                let Some(tick) = world.read_state(Fields(&payload)) else { return Ok(()) };
                player.iter_mut().for_each(|player| player.answer(&mut world));
                socket.write_all(&frame(REPLY, &world.reply().bytes(&name, tick)))?;
            }
            _ => {}
        }
    }
}

fn frame(kind: i32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as i32).to_le_bytes(), &kind.to_le_bytes(), payload].concat()
}

/// Reads fields in order. What a newer botfield adds after the known ones is never read.
pub struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        let _ = self.0.read_exact(&mut bytes);
        bytes
    }

    pub fn integers<const N: usize>(&mut self) -> [i32; N] {
        [(); N].map(|()| i32::from_le_bytes(self.bytes()))
    }

    pub fn reals<const N: usize>(&mut self) -> [f64; N] {
        [(); N].map(|()| f64::from_le_bytes(self.bytes()))
    }

    pub fn walls(&mut self, count: i32) -> Vec<Wall> {
        let wall = |_| {
            let (pose, [length, width]) = (self.pose(), self.reals());
            Wall { pose, length, width, is_round: false }
        };
        (0..count).map(wall).collect()
    }

    pub fn pose(&mut self) -> Pose {
        let [x, y, angle] = self.reals();
        Pose { x, y, angle }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Control {
    id: i32,
    pub motors: [f64; 2],
    pub flags: [bool; 4],
}

#[derive(Debug, Clone, Default)]
pub struct Reply {
    controls: Vec<Control>,
    notes: Vec<u8>,
    has_warned: bool,
}

impl Reply {
    pub fn begin(&mut self, units: impl Iterator<Item = i32>) {
        self.controls = units.map(|id| Control { id, ..Control::default() }).collect();
        self.notes.clear();
    }

    #[track_caller]
    pub fn drive(&mut self, id: i32, controls: [f64; 2]) {
        self.control(id).motors = controls.map(|power| self.power(power));
    }

    #[track_caller]
    pub fn control(&mut self, id: i32) -> &mut Control {
        match self.controls.iter_mut().find(|control| control.id == id) {
            Some(control) => control,
            None => panic!("unit {id} is not yours: command those in world.mine()"),
        }
    }

    fn power(&mut self, value: f64) -> f64 {
        if !value.is_nan() {
            return value.clamp(-1.0, 1.0);
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            println!("botfield: a motor command is NaN, which counts as 0");
        }
        0.0
    }

    pub fn note(&mut self, kind: i32, colour: u32, numbers: [f64; 4], text: &str) {
        if self.notes.len() < MOST_NOTES * NOTE_BYTES
            && numbers.iter().all(|number| number.is_finite())
        {
            self.notes.extend([kind.to_le_bytes(), colour.to_le_bytes()].concat());
            self.notes.extend(numbers.map(f64::to_le_bytes).concat());
            self.notes.extend(padded::<48>(text, 47));
        }
    }

    fn bytes(&self, name: &str, tick: i32) -> Vec<u8> {
        let mut bytes = [self.controls.len() as i32, 0].map(i32::to_le_bytes).concat();
        bytes.extend(padded::<32>(name, 30));
        for control in &self.controls {
            bytes.extend(control.motors.map(f64::to_le_bytes).concat());
            bytes.extend(control.flags.map(u8::from));
            bytes.extend(control.id.to_le_bytes());
        }
        bytes.extend([tick, (self.notes.len() / NOTE_BYTES) as i32].map(i32::to_le_bytes).concat());
        bytes.extend(&self.notes);
        bytes
    }
}

/// Up to `most` bytes of the text, and never part of a character, followed by zeros.
fn padded<const N: usize>(text: &str, most: usize) -> [u8; N] {
    let length = (0..=most).rev().find(|length| text.is_char_boundary(*length)).unwrap_or(0);
    let mut bytes = [0; N];
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    bytes
}
