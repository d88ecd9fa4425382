//! A client: it gets a target, travels there, rams it in every way, reports, and recovers.

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use botfield_core::{Error, Vec2};

use super::chart::Chart;
use super::course::Course;
use super::message::{Message, key};
use super::rammer::{Journey, Rammer};
use super::rams::WAYS;
use super::targets::Target;
use super::watch::{Hole, suspicion};
use super::wire::Wire;

/// For an answer, which waits while other clients hold the last targets.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// A map comes in one message.
const MOST_BYTES: usize = 128 << 20;
/// A long check is sent in parts this often, so that it doesn't count as silence.
const HEARTBEAT: Duration = Duration::from_millis(250);

enum State {
    Fetch,
    Travel(Target),
    /// With the index of a way, and any hole that it fell through on its journey.
    Ram(Target, usize, Option<Hole>),
    Report(Target, Option<Hole>),
    Recover(Target, Option<Hole>),
    Done,
}

enum Trouble {
    /// Worth connecting again.
    Lost(std::io::Error),
    Fatal(Error),
}

impl From<std::io::Error> for Trouble {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::InvalidData {
            strange(error)
        } else {
            Self::Lost(error)
        }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

fn strange(cause: impl std::fmt::Display) -> Trouble {
    let error = Error::failure(format!("the server's answer makes no sense: {cause}"));
    error.hint("is it a probe's server, and of this version of botfield?").into()
}

/// Works for a server until all its maps are done, and returns how many targets it checked. It
/// keeps trying for `patience` to reach one that isn't there, so a server can be restarted.
pub fn run_client(address: &str, patience: Duration) -> Result<usize, Error> {
    let (mut checked, mut heard) = (0, Instant::now());
    loop {
        let wire = TcpStream::connect(address)
            .and_then(|stream| Wire::new(stream, MOST_BYTES, LONGEST_WAIT));
        let worked = wire.map_err(Trouble::Lost).and_then(|wire| {
            let mut link = Link { wire, id: -1, flushed: heard };
            let worked = link.work(&mut checked);
            heard = if link.id < 0 { heard } else { Instant::now() };
            worked
        });
        match worked {
            Ok(()) => return Ok(checked),
            Err(Trouble::Fatal(error)) => return Err(error),
            Err(Trouble::Lost(error)) if heard.elapsed() >= patience => {
                let error =
                    Error::failure(format!("no probe's server answers at {address}: {error}"));
                return Err(
                    error.hint("it may have finished; for other machines it needs --listen")
                );
            }
            Err(Trouble::Lost(_)) => std::thread::sleep(Duration::from_millis(200)),
        }
    }
}

struct Link {
    wire: Wire,
    id: i64,
    flushed: Instant,
}

impl Link {
    fn ask(&mut self, question: Message, answer: i64) -> Result<Message, Trouble> {
        self.wire.send(&Message {
            agent: Some(self.id).filter(|_| question.key != key::ASK_ID),
            ..question
        });
        match self.wire.receive()? {
            // A client that was too slow, or one too many, may be welcome later.
            Message { key: key::REFUSAL, error, .. } => {
                Err(Trouble::Lost(std::io::Error::other(error.unwrap_or_default())))
            }
            message if message.key == answer => Ok(message),
            message => Err(strange(format!("its PKEY is {}, and not {answer}", message.key))),
        }
    }

    fn tell(&mut self, target: Target, message: Message) {
        self.wire.send(&Message {
            agent: Some(self.id),
            target: Some(target.id.into()),
            ..message
        });
    }

    fn reset(&mut self) {
        self.wire.send(&Message { agent: Some(self.id), ..Message::new(key::RESET) });
    }

    fn work(&mut self, checked: &mut usize) -> Result<(), Trouble> {
        while let id @ 0.. = self.ask(Message::new(key::ASK_ID), key::ID)?.agent.unwrap_or(-1) {
            self.id = id;
            self.ask(Message::new(key::ASK_MAP), key::MAP)?;
            let brief = self.ask(Message::new(key::ASK_COURSE), key::COURSE)?.course;
            let brief = brief.ok_or_else(|| strange("it has no map"))?;
            let rammer = Rammer::new(Chart::new(Course::new(&brief.ground)?))?;
            let mut agent =
                Agent { link: self, rammer, tries: brief.tries, examined: BTreeSet::new() };
            let mut state = State::Fetch;
            while !matches!(state, State::Done) {
                *checked += usize::from(matches!(state, State::Report(..)));
                state = agent.advance(state)?;
            }
        }
        Ok(())
    }
}

struct Agent<'a> {
    link: &'a mut Link,
    rammer: Rammer,
    tries: u32,
    /// The squares from which rays were cast in this check, and whether the robot lay in a wall there.
    examined: BTreeSet<([i64; 2], bool)>,
}

fn at(place: Vec2, key: i64) -> Message {
    Message {
        position: Some([place.x, place.y, 0.0].map(|value| (value * 1e4).round() / 1e4)),
        ..Message::new(key)
    }
}

impl Agent<'_> {
    fn advance(&mut self, state: State) -> Result<State, Trouble> {
        Ok(match state {
            State::Fetch => self.fetch()?.map_or(State::Done, State::Travel),
            State::Travel(target) => {
                self.link.tell(target, Message::new(key::BEGIN));
                self.examined.clear();
                let stand = self.rammer.stand(target);
                let journey = stand.map(|stand| self.rammer.travel(stand.position()));
                let mut fall = None;
                match journey.transpose()? {
                    Some(Journey::Arrived) => self.report_steps(target),
                    Some(Journey::Stuck) => self.link.reset(),
                    Some(Journey::Fell(hole)) => fall = Some(hole),
                    None => {}
                }
                State::Ram(target, 0, fall)
            }
            State::Ram(target, way, fall) => match self.ram(target, way)? {
                None if way + 1 < WAYS.len() => State::Ram(target, way + 1, fall),
                hole => State::Report(target, hole.or(fall)),
            },
            State::Report(target, hole) => {
                if let Some(hole) = hole {
                    self.link
                        .tell(target, Message { hit: Some(false), ..at(hole.place, key::PLACE) });
                }
                self.link
                    .tell(target, Message { drop: Some(hole.is_some()), ..Message::new(key::END) });
                State::Recover(target, hole)
            }
            State::Recover(target, hole) => {
                hole.iter().for_each(|_| self.link.reset());
                self.rammer.put(self.rammer.stand(target).unwrap_or(self.rammer.pose), None);
                State::Fetch
            }
            State::Done => State::Done,
        })
    }

    fn fetch(&mut self) -> Result<Option<Target>, Trouble> {
        let answer =
            self.link.ask(at(self.rammer.pose.position(), key::ASK_TARGET), key::TARGET)?;
        self.link.flushed = Instant::now();
        let Message {
            target: Some(id), position: Some(position), direction: Some(direction), ..
        } = answer
        else {
            return Err(strange("it has no target"));
        };
        Ok(u32::try_from(id).ok().map(|id| Target { id, position, direction }))
    }

    /// Only the first try of a way is reported in full, and those in which something goes wrong.
    fn ram(&mut self, target: Target, way: usize) -> Result<Option<Hole>, Trouble> {
        let mut is_first = true;
        for number in 0..self.tries {
            let Some((_, hole)) = self.rammer.ram(WAYS[way], target, (number, self.tries))? else {
                continue;
            };
            let is_due = self.link.flushed.elapsed() > HEARTBEAT;
            if std::mem::take(&mut is_first) || hole.is_some() || self.has_a_new_overlap() {
                self.report_steps(target);
            } else if is_due {
                self.link.reset();
            }
            if is_due {
                self.link.wire.flush()?;
                self.link.flushed = Instant::now();
            }
            if hole.is_some() {
                return Ok(hole);
            }
        }
        Ok(None)
    }

    fn square(&self, place: Vec2, reaches: f64) -> [i64; 2] {
        (place / (self.rammer.chart.course.reach() * reaches))
            .floor()
            .to_array()
            .map(|index| index as i64)
    }

    fn has_a_new_overlap(&self) -> bool {
        self.rammer.steps.iter().any(|step| {
            step.overlaps && !self.examined.contains(&(self.square(step.place, 1.0), true))
        })
    }

    fn report_steps(&mut self, target: Target) {
        let mut last = None;
        for step in &self.rammer.steps {
            let now = Some((self.square(step.place, 0.25), step.touches));
            // A robot that presses on a wall touches it on and off.
            let is_news = last.is_none_or(|(square, touched)| {
                now != Some((square, touched)) && now != Some((square, false))
            });
            if is_news {
                last = now;
                self.link.tell(
                    target,
                    Message { hit: Some(step.touches), ..at(step.place, key::PLACE) },
                );
            }
            if (step.touches || step.overlaps)
                && self.examined.insert((self.square(step.place, 1.0), step.overlaps))
                && let Some(rays) = suspicion(&self.rammer.chart, step.place, step.overlaps)
            {
                self.link
                    .tell(target, Message { rays: Some(rays), ..at(step.place, key::SUSPICION) });
            }
        }
    }
}
