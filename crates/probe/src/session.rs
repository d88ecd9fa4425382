//! One client's connection, as the server sees it. Whatever is wrong with a message ends only this.

use std::io::ErrorKind;
use std::time::Duration;

use botfield_core::Vec2;

use super::board::Board;
use super::message::{Message, RAYS, key};
use super::progress::{Check, Square};
use super::targets::Target;
use super::wire::Wire;

/// Of places and of suspicious ones, in one check.
const MOST_REPORTS: (usize, usize) = (100_000, 1000);
/// Metres from the origin.
const FARTHEST: f64 = 1e6;
/// For a client that holds no target, and may be charting a large map.
const IDLE: Duration = Duration::from_secs(600);

struct Session<'a> {
    board: &'a Board,
    agent: Option<i64>,
    map: Option<usize>,
    target: Option<Target>,
    /// With where the client last was.
    check: Option<(Check, Vec2)>,
}

/// Returns why the connection ended, unless it was the client's own doing between targets.
pub(super) fn serve(mut wire: Wire, board: &Board) -> Option<String> {
    let mut session = Session { board, agent: None, map: None, target: None, check: None };
    let silence = wire.patience;
    let cause = loop {
        wire.patience = if session.target.is_some() { silence } else { silence.max(IDLE) };
        match wire.receive().map(|message| session.answer(message)) {
            Ok(Ok(Some(answer))) => {
                wire.send(&answer);
                if answer.agent == Some(-1) {
                    return wire.flush().ok().and(None);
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
    wire.refuse(cause.clone());
    Some(cause)
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.map
            .zip(self.target)
            .into_iter()
            .for_each(|(map, target)| self.board.give_back(map, target));
        self.leave_map();
    }
}

fn needs<T>(field: Option<T>, name: &str) -> Result<T, String> {
    field.ok_or_else(|| format!("a message lacks its {name}"))
}

fn place_of(message: &Message) -> Result<Vec2, String> {
    let place = needs(message.position.map(|[x, y, _]| Vec2::new(x, y)), "Pos")?;
    if place.abs().max_element() <= FARTHEST {
        Ok(place)
    } else {
        Err(format!("a Pos is over {FARTHEST} m away"))
    }
}

impl Session<'_> {
    fn leave_map(&mut self) {
        self.map.take().into_iter().for_each(|map| self.board.leave(map));
    }

    fn answer(&mut self, message: Message) -> Result<Option<Message>, String> {
        let (board, key) = (self.board, message.key);
        if !(key::ASK_ID..=key::ASK_COURSE).contains(&key) {
            return Err(format!("no message from a client has the PKEY {key}"));
        }
        if key != key::ASK_ID
            && self.agent.is_some()
            && needs(message.agent, "AgentID").map(Some)? != self.agent
        {
            return Err("a message has another client's AgentID".into());
        }
        let is_of_a_check = [key::BEGIN, key::PLACE, key::SUSPICION, key::END].contains(&key);
        if let Some(target) = self.target.filter(|_| is_of_a_check)
            && needs(message.target, "TarID")? != i64::from(target.id)
        {
            return Err(format!(
                "a message has another TarID than {}, which this client was given",
                target.id
            ));
        }
        Ok(match (key, self.map, self.target, self.check.is_some()) {
            (key::ASK_ID, _, None, _) => {
                self.leave_map();
                self.agent = board.new_agent();
                Some(Message { agent: Some(self.agent.unwrap_or(-1)), ..Message::new(key::ID) })
            }
            (key::ASK_MAP, None, ..) if self.agent.is_some() => {
                let map = *self.map.insert(board.join());
                Some(Message { map: Some(board.plans[map].0.clone()), ..Message::new(key::MAP) })
            }
            (key::ASK_COURSE, Some(map), ..) => Some(Message {
                course: Some(Box::new(board.plans[map].1.course.clone())),
                ..Message::new(key::COURSE)
            }),
            (key::ASK_TARGET, Some(map), None, _) => {
                self.target = board.take(map, place_of(&message)?);
                let (id, position, direction) =
                    self.target.map_or((-1, [-1.0; 3], [-1.0; 3]), |target| {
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
                self.check =
                    Some((Check { target: target.id, ..Check::default() }, target.point()));
                None
            }
            (key::PLACE | key::SUSPICION, Some(map), _, true) => {
                self.note(message, board.plans[map].1.grain).map(|()| None)?
            }
            (key::END, Some(map), _, true) => {
                let has_dropped = needs(message.drop, "Drop")?;
                let (check, last) = self.check.take().unwrap_or_default();
                self.target = None;
                board.finish(map, Check { hole: has_dropped.then(|| last.to_array()), ..check });
                None
            }
            (key::RESET, ..) if self.agent.is_some() => None,
            _ => {
                return Err(format!(
                    "message {key} is out of order: send 1, 3, and for each target 2, 4, any 5 and 8, and 6"
                ));
            }
        })
    }

    fn note(&mut self, message: Message, grain: f64) -> Result<(), String> {
        let (place, Some((check, last))) = (place_of(&message)?, &mut self.check) else {
            return Ok(());
        };
        let square: Square = (place / grain).round().to_array().map(|index| index as i32);
        if message.key == key::SUSPICION {
            let rays = needs(message.rays.filter(|rays| rays.len() == RAYS), "LackCol of 17 rays")?;
            check.suspicions.push((square, rays));
        } else {
            *last = place;
            check.touches.extend(needs(message.hit, "Hit")?.then_some(square));
            check.places.extend((check.places.last() != Some(&square)).then_some(square));
        }
        if check.places.len().max(check.touches.len()) > MOST_REPORTS.0
            || check.suspicions.len() > MOST_REPORTS.1
        {
            return Err(format!(
                "a check may report {} places, and {} suspicious ones",
                MOST_REPORTS.0, MOST_REPORTS.1
            ));
        }
        Ok(())
    }
}
