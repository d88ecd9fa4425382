//! The collision probe's client, which looks for holes in a map's walls. It gets a target (a point
//! on a wall) from the server, drives a simulated robot there, rams it with every manoeuvre, and
//! reports what happened.
//!
//! A hole is a place where a body gets through. An *overlap* is a robot that has sunk into a wall.
//! A robot radius is that of the circle around the robot.

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use botfield_core::{Error, Vec2};

use super::free_space::FreeSpace;
use super::hole_detector::{Hole, suspicious_rays};
use super::manoeuvres::MANOEUVRES;
use super::message::{Message, key};
use super::message_stream::MessageStream;
use super::rammer::{Rammer, TravelOutcome};
use super::targets::Target;
use super::world::ProbeWorld;

/// How long to wait for a reply. The server withholds one while other clients hold the last
/// targets.
const REPLY_TIMEOUT: Duration = Duration::from_secs(3600);
/// The size limit of a reply, which may hold a whole map.
const MAX_MESSAGE_BYTES: usize = 128 << 20;
/// How often messages are flushed during a check, so that the server doesn't time the client out.
const HEARTBEAT: Duration = Duration::from_millis(250);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// The `AgentID` of a client that has none. The server also sends it when no work is left.
const NO_ID: i64 = -1;
/// Rays are cast once in each grid cell of this width, in robot radii.
const RAY_CELL_RADII: f64 = 1.0;
/// A position is reported when the robot enters another grid cell of this width, in robot radii.
const REPORT_CELL_RADII: f64 = 0.25;

enum ClientState {
    Fetch,
    Travel(Target),
    /// Trying `MANOEUVRES[manoeuvre]`. `travel_hole` is a hole that was found on the way there.
    Ram {
        target: Target,
        manoeuvre: usize,
        travel_hole: Option<Hole>,
    },
    Report(Target, Option<Hole>),
    /// Putting the robot back in front of the wall.
    Recover(Target, Option<Hole>),
    Done,
}

enum ClientError {
    /// The connection failed, and is worth trying again.
    Disconnected(std::io::Error),
    Fatal(Error),
}

impl From<std::io::Error> for ClientError {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::InvalidData {
            protocol_error(error)
        } else {
            Self::Disconnected(error)
        }
    }
}

impl From<Error> for ClientError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

fn protocol_error(cause: impl std::fmt::Display) -> ClientError {
    let error = Error::failure(format!("the server's answer makes no sense: {cause}"));
    error.hint("is it a probe's server, and of this version of botfield?").into()
}

/// Works for the server at `address` until all its maps are done, and returns how many targets it
/// checked. It retries a lost connection for `patience`, so a server can be restarted.
pub fn run_client(address: &str, patience: Duration) -> Result<usize, Error> {
    let mut checked = 0;
    let mut last_contact = Instant::now();
    loop {
        let stream = TcpStream::connect(address)
            .and_then(|stream| MessageStream::new(stream, MAX_MESSAGE_BYTES, REPLY_TIMEOUT));
        let result = stream.map_err(ClientError::Disconnected).and_then(|stream| {
            let mut link = ServerLink { stream, id: NO_ID, last_flush: last_contact };
            let result = link.work(&mut checked);
            last_contact = if link.id < 0 { last_contact } else { Instant::now() };
            result
        });
        match result {
            Ok(()) => return Ok(checked),
            Err(ClientError::Fatal(error)) => return Err(error),
            Err(ClientError::Disconnected(error)) if last_contact.elapsed() >= patience => {
                let error =
                    Error::failure(format!("no probe's server answers at {address}: {error}"));
                return Err(
                    error.hint("it may have finished; for other machines it needs --listen")
                );
            }
            Err(ClientError::Disconnected(_)) => std::thread::sleep(RECONNECT_PAUSE),
        }
    }
}

struct ServerLink {
    stream: MessageStream,
    /// The client's `AgentID`, or [`NO_ID`] until it has one.
    id: i64,
    last_flush: Instant,
}

impl ServerLink {
    /// Sends a question, and returns the reply, whose message type must be `expected_key`.
    fn ask(&mut self, question: Message, expected_key: i64) -> Result<Message, ClientError> {
        self.stream.send(&Message {
            agent: Some(self.id).filter(|_| question.key != key::ASK_ID),
            ..question
        });
        match self.stream.receive()? {
            // A client that was dropped as too slow, or as one too many, may be accepted later.
            Message { key: key::REFUSAL, error, .. } => {
                Err(ClientError::Disconnected(std::io::Error::other(error.unwrap_or_default())))
            }
            message if message.key == expected_key => Ok(message),
            message => {
                Err(protocol_error(format!("its PKEY is {}, and not {expected_key}", message.key)))
            }
        }
    }

    fn report(&mut self, target: Target, message: Message) {
        self.stream.send(&Message {
            agent: Some(self.id),
            target: Some(target.id.into()),
            ..message
        });
    }

    /// Tells the server that the robot is put back by hand. This also serves as a heartbeat.
    fn send_reset(&mut self) {
        self.stream.send(&Message { agent: Some(self.id), ..Message::new(key::RESET) });
    }

    /// Checks targets, map after map, until the server has no more.
    fn work(&mut self, checked: &mut usize) -> Result<(), ClientError> {
        while let id @ 0.. = self.ask(Message::new(key::ASK_ID), key::ID)?.agent.unwrap_or(NO_ID) {
            self.id = id;
            self.ask(Message::new(key::ASK_MAP), key::MAP)?;
            let map_and_tries = self.ask(Message::new(key::ASK_BRIEF), key::BRIEF)?.map_and_tries;
            let map_and_tries = map_and_tries.ok_or_else(|| protocol_error("it has no map"))?;
            let rammer = Rammer::new(FreeSpace::new(ProbeWorld::new(&map_and_tries.map_spec)?))?;
            let mut checker = TargetChecker {
                link: self,
                rammer,
                tries: map_and_tries.tries,
                examined_cells: BTreeSet::new(),
            };
            let mut state = ClientState::Fetch;
            while !matches!(state, ClientState::Done) {
                *checked += usize::from(matches!(state, ClientState::Report(..)));
                state = checker.advance(state)?;
            }
        }
        Ok(())
    }
}

/// Checks the targets of one map.
struct TargetChecker<'a> {
    link: &'a mut ServerLink,
    rammer: Rammer,
    /// How often each manoeuvre is tried at each target.
    tries: u32,
    /// The grid cells from which rays were cast, to look for a way out, in this check. Each comes
    /// with whether the robot overlapped a wall.
    examined_cells: BTreeSet<([i64; 2], bool)>,
}

/// Returns a message of type `key` with a position, rounded to a tenth of a millimetre.
fn message_at(position: Vec2, key: i64) -> Message {
    Message {
        position: Some([position.x, position.y, 0.0].map(|value| (value * 1e4).round() / 1e4)),
        ..Message::new(key)
    }
}

impl TargetChecker<'_> {
    fn advance(&mut self, state: ClientState) -> Result<ClientState, ClientError> {
        Ok(match state {
            ClientState::Fetch => self.fetch()?.map_or(ClientState::Done, ClientState::Travel),
            ClientState::Travel(target) => {
                self.link.report(target, Message::new(key::BEGIN));
                self.examined_cells.clear();
                let approach_pose = self.rammer.approach_pose(target);
                let outcome =
                    approach_pose.map(|approach_pose| self.rammer.travel(approach_pose.position()));
                let mut travel_hole = None;
                match outcome.transpose()? {
                    Some(TravelOutcome::Arrived) => self.report_samples(target),
                    Some(TravelOutcome::Stuck) => self.link.send_reset(),
                    Some(TravelOutcome::FoundHole(hole)) => travel_hole = Some(hole),
                    None => {}
                }
                ClientState::Ram { target, manoeuvre: 0, travel_hole }
            }
            ClientState::Ram { target, manoeuvre, travel_hole } => {
                match self.ram(target, manoeuvre)? {
                    None if manoeuvre + 1 < MANOEUVRES.len() => {
                        ClientState::Ram { target, manoeuvre: manoeuvre + 1, travel_hole }
                    }
                    hole => ClientState::Report(target, hole.or(travel_hole)),
                }
            }
            ClientState::Report(target, hole) => {
                if let Some(hole) = hole {
                    self.link.report(
                        target,
                        Message { hit: Some(false), ..message_at(hole.position, key::POSITION) },
                    );
                }
                self.link.report(
                    target,
                    // `drop` is the protocol's word for getting through.
                    Message { drop: Some(hole.is_some()), ..Message::new(key::END) },
                );
                ClientState::Recover(target, hole)
            }
            ClientState::Recover(target, hole) => {
                hole.iter().for_each(|_| self.link.send_reset());
                self.rammer
                    .teleport(self.rammer.approach_pose(target).unwrap_or(self.rammer.pose), None);
                ClientState::Fetch
            }
            ClientState::Done => ClientState::Done,
        })
    }

    fn fetch(&mut self) -> Result<Option<Target>, ClientError> {
        let answer =
            self.link.ask(message_at(self.rammer.pose.position(), key::ASK_TARGET), key::TARGET)?;
        self.link.last_flush = Instant::now();
        let Message {
            target: Some(id), position: Some(position), direction: Some(direction), ..
        } = answer
        else {
            return Err(protocol_error("it has no target"));
        };
        // A negative id means that the map has no targets left.
        Ok(u32::try_from(id).ok().map(|id| Target { id, position, direction }))
    }

    /// Tries one manoeuvre until it finds a hole or runs out of tries. Only the first try is
    /// reported, and any that finds a hole or a new overlap.
    fn ram(&mut self, target: Target, manoeuvre: usize) -> Result<Option<Hole>, ClientError> {
        let mut is_first = true;
        for number in 0..self.tries {
            let Some((_, hole)) =
                self.rammer.ram(MANOEUVRES[manoeuvre], target, number, self.tries)?
            else {
                continue;
            };
            let is_due = self.link.last_flush.elapsed() > HEARTBEAT;
            if std::mem::take(&mut is_first) || hole.is_some() || self.has_a_new_overlap() {
                self.report_samples(target);
            } else if is_due {
                self.link.send_reset();
            }
            if is_due {
                self.link.stream.flush()?;
                self.link.last_flush = Instant::now();
            }
            if hole.is_some() {
                return Ok(hole);
            }
        }
        Ok(None)
    }

    /// Returns the cell that holds a position, in a grid whose cells are `radii` robot radii wide.
    fn cell(&self, position: Vec2, radii: f64) -> [i64; 2] {
        (position / (self.rammer.free_space.world.robot_radius() * radii))
            .floor()
            .to_array()
            .map(|index| index as i64)
    }

    fn has_a_new_overlap(&self) -> bool {
        self.rammer.samples.iter().any(|sample| {
            sample.overlaps
                && !self
                    .examined_cells
                    .contains(&(self.cell(sample.position, RAY_CELL_RADII), true))
        })
    }

    fn report_samples(&mut self, target: Target) {
        let mut last = None;
        for sample in &self.rammer.samples {
            let current = Some((self.cell(sample.position, REPORT_CELL_RADII), sample.touches));
            // A robot that presses on a wall touches it on and off, so losing contact isn't
            // reported.
            let has_changed = last.is_none_or(|(cell, touched)| {
                current != Some((cell, touched)) && current != Some((cell, false))
            });
            if has_changed {
                last = current;
                self.link.report(
                    target,
                    Message {
                        hit: Some(sample.touches),
                        ..message_at(sample.position, key::POSITION)
                    },
                );
            }
            if (sample.touches || sample.overlaps)
                && self
                    .examined_cells
                    .insert((self.cell(sample.position, RAY_CELL_RADII), sample.overlaps))
                && let Some(rays) =
                    suspicious_rays(&self.rammer.free_space, sample.position, sample.overlaps)
            {
                self.link.report(
                    target,
                    Message { rays: Some(rays), ..message_at(sample.position, key::SUSPICION) },
                );
            }
        }
    }
}
