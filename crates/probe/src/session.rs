//! The server's side of one connection in the collision probe. A bad message ends only that
//! connection.
//!
//! A client asks for an id, a map, and then one target (a point on a wall) after another. Its
//! *check* of a target is to ram it and report the robot's positions, any suspicious points where
//! the map may leak, and whether it got through. `PKEY` is a message's type, and `AgentID` the
//! client's id.

use std::io::ErrorKind;
use std::time::Duration;

use botfield_core::Vec2;

use super::dispatcher::Dispatcher;
use super::message::{Message, RAY_COUNT, key};
use super::message_stream::MessageStream;
use super::progress::{GridCell, TargetCheck};
use super::targets::Target;

/// The most positions that one check may report.
const MAX_POSITIONS: usize = 100_000;
/// The most suspicious points that one check may report.
const MAX_SUSPICIONS: usize = 1000;
/// The farthest that a reported position may lie from the origin along each axis, in metres.
const MAX_COORDINATE: f64 = 1e6;
/// The timeout for a client that holds no target, which may be busy analysing a large map.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// The id that tells a client that no map, or no target, is left.
const NONE_LEFT: i64 = -1;

struct Session<'a> {
    dispatcher: &'a Dispatcher,
    agent: Option<i64>,
    /// The index of the map that the client works on.
    map: Option<usize>,
    target: Option<Target>,
    /// The check in progress, and the last position that the client reported in it.
    check: Option<(TargetCheck, Vec2)>,
}

/// Serves a client until the connection ends. Returns why it ended, or `None` if the client left
/// while it held no target.
pub(super) fn serve(mut stream: MessageStream, dispatcher: &Dispatcher) -> Option<String> {
    let mut session = Session { dispatcher, agent: None, map: None, target: None, check: None };
    let busy_timeout = stream.timeout;
    let cause = loop {
        stream.timeout =
            if session.target.is_some() { busy_timeout } else { busy_timeout.max(IDLE_TIMEOUT) };
        match stream.receive().map(|message| session.answer(message)) {
            Ok(Ok(Some(answer))) => {
                stream.send(&answer);
                if answer.agent == Some(NONE_LEFT) {
                    _ = stream.flush();
                    return None;
                }
            }
            Ok(Ok(None)) => {}
            Ok(Err(cause)) => break cause,
            Err(error) if error.kind() == ErrorKind::InvalidData => break error.to_string(),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                break "it was silent for too long".into();
            }
            Err(_) => {
                return session
                    .target
                    .map(|target| format!("it left in the middle of target {}", target.id));
            }
        }
    };
    drop(session);
    stream.refuse(cause.clone());
    Some(cause)
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.map
            .zip(self.target)
            .into_iter()
            .for_each(|(map, target)| self.dispatcher.give_back(map, target));
        self.leave_map();
    }
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, String> {
    field.ok_or_else(|| format!("a message lacks its {name}"))
}

fn position_of(message: &Message) -> Result<Vec2, String> {
    let position = required(message.position.map(|[x, y, _]| Vec2::new(x, y)), "Pos")?;
    if position.abs().max_element() <= MAX_COORDINATE {
        Ok(position)
    } else {
        Err(format!("a Pos is over {MAX_COORDINATE} m away"))
    }
}

impl Session<'_> {
    fn leave_map(&mut self) {
        self.map.take().into_iter().for_each(|map| self.dispatcher.leave(map));
    }

    /// Handles one message, and returns the reply if it has one. An error ends the connection.
    fn answer(&mut self, message: Message) -> Result<Option<Message>, String> {
        let dispatcher = self.dispatcher;
        let key = message.key;
        if !(key::ASK_ID..=key::ASK_BRIEF).contains(&key) {
            return Err(format!("no message from a client has the PKEY {key}"));
        }
        if key != key::ASK_ID
            && self.agent.is_some()
            && required(message.agent, "AgentID").map(Some)? != self.agent
        {
            return Err("a message has another client's AgentID".into());
        }
        let belongs_to_check = [key::BEGIN, key::POSITION, key::SUSPICION, key::END].contains(&key);
        if let Some(target) = self.target.filter(|_| belongs_to_check)
            && required(message.target, "TarID")? != i64::from(target.id)
        {
            return Err(format!(
                "a message has another TarID than {}, which this client was given",
                target.id
            ));
        }
        Ok(match (key, self.map, self.target, self.check.is_some()) {
            (key::ASK_ID, _, None, _) => {
                self.leave_map();
                self.agent = dispatcher.new_client_id();
                Some(Message {
                    agent: Some(self.agent.unwrap_or(NONE_LEFT)),
                    ..Message::new(key::ID)
                })
            }
            (key::ASK_MAP, None, ..) if self.agent.is_some() => {
                let map = *self.map.insert(dispatcher.join());
                Some(Message {
                    map: Some(dispatcher.plans[map].name.clone()),
                    ..Message::new(key::MAP)
                })
            }
            (key::ASK_BRIEF, Some(map), ..) => Some(Message {
                map_and_tries: Some(Box::new(dispatcher.plans[map].plan.map_and_tries.clone())),
                ..Message::new(key::BRIEF)
            }),
            (key::ASK_TARGET, Some(map), None, _) => {
                self.target = dispatcher.take(map, position_of(&message)?);
                let (id, position, direction) =
                    self.target.map_or((NONE_LEFT, [-1.0; 3], [-1.0; 3]), |target| {
                        (target.id.into(), target.position, target.direction)
                    });
                Some(Message {
                    target: Some(id),
                    position: Some(position),
                    direction: Some(direction),
                    ..Message::new(key::TARGET)
                })
            }
            (key::BEGIN, _, Some(target), false) => {
                self.check = Some((
                    TargetCheck { target: target.id, ..TargetCheck::default() },
                    target.point(),
                ));
                None
            }
            (key::POSITION | key::SUSPICION, Some(map), _, true) => self
                .record_report(message, dispatcher.plans[map].plan.grid_spacing)
                .map(|()| None)?,
            (key::END, Some(map), _, true) => {
                let found_hole = required(message.drop, "Drop")?;
                let (check, last) = self.check.take().unwrap_or_default();
                self.target = None;
                dispatcher.finish(
                    map,
                    TargetCheck { hole: found_hole.then(|| last.to_array()), ..check },
                );
                None
            }
            // A reset says that the client has put its robot back, which needs no action here.
            (key::RESET, ..) if self.agent.is_some() => None,
            _ => {
                return Err(format!(
                    "message {key} is out of order: send 1, 3, and for each target 2, 4, any 5 and 8, and 6"
                ));
            }
        })
    }

    /// Adds a reported position or suspicious point to the check in progress, rounded to a grid
    /// whose spacing is `grid_spacing` metres.
    fn record_report(&mut self, message: Message, grid_spacing: f64) -> Result<(), String> {
        let (position, Some((check, last))) = (position_of(&message)?, &mut self.check) else {
            return Ok(());
        };
        let cell: GridCell = (position / grid_spacing).round().to_array().map(|index| index as i32);
        if message.key == key::SUSPICION {
            let rays = required(
                message.rays.filter(|rays| rays.len() == RAY_COUNT),
                "LackCol of 17 rays",
            )?;
            check.suspicions.push((cell, rays));
        } else {
            *last = position;
            check.touches.extend(required(message.hit, "Hit")?.then_some(cell));
            check.places.extend((check.places.last() != Some(&cell)).then_some(cell));
        }
        if check.places.len().max(check.touches.len()) > MAX_POSITIONS
            || check.suspicions.len() > MAX_SUSPICIONS
        {
            return Err(format!(
                "a check may report {} places, and {} suspicious ones",
                MAX_POSITIONS, MAX_SUSPICIONS
            ));
        }
        Ok(())
    }
}
