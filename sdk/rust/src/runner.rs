//! Connects to the match, and calls the strategy each tick.

use std::env::var;
use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;

use crate::{Body, Pickup, PickupKind, Pose, Rules, Shot, Strategy, Unit, Wall, World};

const START: i32 = 1;
const READY: i32 = 2;
const STATE: i32 = 3;
const REPLY: i32 = 4;
const MOST_NOTES: usize = 256;
const NOTE_BYTES: usize = 88;

/// Plays `S` in the match that the environment names. botfield adds this call to a strategy.
pub fn run<S: Strategy>() {
    if var("BOTFIELD_DEBUG").is_ok() {
        println!("Attach your debugger to process {}, then press Enter here.", std::process::id());
        let _ = io::stdin().read_line(&mut String::new());
    }
    if let Err(error) = play::<S>() {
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

fn play<S: Strategy>() -> io::Result<()> {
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
        "{{\"token\":{},\"encoding\":\"binary\",\"name\":{}}}\n",
        quoted(&token),
        quoted(&name)
    );
    socket.write_all(hello.as_bytes())?;

    let mut frames = BufReader::new(socket.try_clone()?);
    let (mut world, mut player, mut payload) = (World::default(), None, Vec::new());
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
                world.rules = read_start(Fields(&payload));
                player = Some(S::default());
                socket.write_all(&frame(READY, &[]))?;
            }
            STATE => {
                if read_state(Fields(&payload), &mut world) {
                    return Ok(());
                }
                let tick = world.tick;
                player.iter_mut().for_each(|player| player.play(&mut world));
                socket.write_all(&frame(REPLY, &world.reply.bytes(&name, tick)))?;
            }
            _ => {}
        }
    }
}

fn frame(kind: i32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as i32).to_le_bytes(), &kind.to_le_bytes(), payload].concat()
}

/// Reads fields in order. What a newer botfield adds after the known ones is never read.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        let _ = self.0.read_exact(&mut bytes);
        bytes
    }

    fn integers<const N: usize>(&mut self) -> [i32; N] {
        [(); N].map(|()| i32::from_le_bytes(self.bytes()))
    }

    fn reals<const N: usize>(&mut self) -> [f64; N] {
        [(); N].map(|()| f64::from_le_bytes(self.bytes()))
    }

    fn pose(&mut self) -> Pose {
        let [x, y, angle] = self.reals();
        Pose { x, y, angle }
    }
}

fn read_start(mut fields: Fields<'_>) -> Rules {
    let [_protocol, _seat, _team, seed, walls, health, reload, full_charge] = fields.integers();
    let [tick, duration, wheelbase, top_speed, damage] = fields.reals();
    let walls = (0..walls).map(|_| {
        let (pose, [length, width]) = (fields.pose(), fields.reals());
        Wall { pose, length, width }
    });
    Rules {
        seed: seed as u32,
        health,
        reload,
        full_charge,
        damage,
        tick,
        duration,
        wheelbase,
        top_speed,
        walls: walls.collect(),
        shot_speed: fields.reals::<1>()[0],
    }
}

/// Returns whether the match is over.
fn read_state(mut fields: Fields<'_>, world: &mut World) -> bool {
    let [units, obstacles, tick, _] = fields.integers();
    [world.width, world.height] = fields.reals();
    let [team, _teams, finished, _] = fields.integers();
    (world.tick, world.team) = (tick, team);
    let units = (0..units).map(|_| {
        let (pose, [radius], [charge, health, team, id]) =
            (fields.pose(), fields.reals(), fields.integers());
        Unit {
            body: Body { pose, id, radius, ..Body::default() },
            team,
            health,
            charge,
            ..Unit::default()
        }
    });
    world.units = units.collect();
    let obstacles = (0..obstacles).map(|_| {
        let (pose, [radius], [id, _]) = (fields.pose(), fields.reals(), fields.integers());
        Body { pose, id, radius, ..Body::default() }
    });
    world.obstacles = obstacles.collect();
    [world.time, world.time_left] = fields.reals();
    for body in world.units.iter_mut().map(|unit| &mut unit.body).chain(&mut world.obstacles) {
        ([body.vx, body.vy, body.spin], body.raw, [body.raw_age]) =
            (fields.reals(), fields.pose(), fields.reals());
    }
    read_items(&mut fields, world);
    let own = world.units.iter().filter(|unit| unit.team == team);
    world.reply.controls = own.map(|unit| Control { id: unit.id, ..Control::default() }).collect();
    world.reply.notes.clear();
    finished != 0
}

fn read_items(fields: &mut Fields<'_>, world: &mut World) {
    world.units.iter_mut().for_each(|unit| [unit.shield, unit.fast_reload] = fields.reals());
    let [shots, pickups] = fields.integers();
    let shots = (0..shots).map(|_| {
        let ([x, y, vx, vy], [team, damage]) = (fields.reals(), fields.integers());
        Shot { pose: Pose { x, y, angle: vy.atan2(vx) }, vx, vy, team, damage }
    });
    world.shots = shots.collect();
    let pickups = (0..pickups).map(|_| {
        let ([x, y, radius, time_left], [kind, _]) = (fields.reals(), fields.integers());
        let kind = match kind {
            1 => PickupKind::Health,
            2 => PickupKind::Reload,
            3 => PickupKind::Shield,
            _ => PickupKind::Other,
        };
        Pickup { x, y, radius, time_left, kind }
    });
    world.pickups = pickups.collect();
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Control {
    id: i32,
    pub motors: [f64; 2],
    pub start_charging: bool,
    pub fire: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Reply {
    controls: Vec<Control>,
    notes: Vec<u8>,
    has_warned: bool,
}

impl Reply {
    #[track_caller]
    pub fn control(&mut self, id: i32) -> &mut Control {
        match self.controls.iter_mut().find(|control| control.id == id) {
            Some(control) => control,
            None => panic!("unit {id} is not yours: command world.me() or world.mine()"),
        }
    }

    pub fn power(&mut self, value: f64) -> f64 {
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
            bytes.extend([control.start_charging.into(), control.fire.into(), 0, 0]);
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
