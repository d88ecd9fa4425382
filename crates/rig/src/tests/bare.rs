//! The arena on a rig, with a world between them that can go wrong.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use botfield_arena::Arena;
use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::{Clock, Edge, Game, Match, Pose, Random, Setup, Status};
use botfield_drivers::firmware::Port;
use botfield_firmware_core::{Decoder, Frame as Packet, Message};
use botfield_games::duel::{Action, DEFINITION, Duel};
use botfield_vision::{Feed, FeedEvent};

use super::camera::Camera;
use crate::devices::Devices;
use crate::tests::arena_on;
use crate::{KEY, Rig, SharedFloor};

const STEP: f64 = 0.002;
/// From the rig's port to its robot.
const RADIO_DELAY: f64 = 0.02;

/// What happens to packets, both ways.
#[derive(Debug, Clone, Copy, Default)]
pub struct Air {
    pub loss: f64,
    /// Seconds for which all are lost, and then none.
    pub bursts: Option<[f64; 2]>,
    pub delay: f64,
    /// More delay, up to this, which reorders them.
    pub jitter: f64,
    /// The share that comes again up to a second later.
    pub duplicates: f64,
    /// The share that has a wrong byte.
    pub corruption: f64,
}

struct Parcel {
    due: f64,
    robot: usize,
    bytes: Vec<u8>,
    /// When the host sent it, if it is a whole command.
    sent_at: Option<f64>,
}

pub struct World {
    pub site: Site,
    pub setup: Setup,
    pub floor: SharedFloor,
    /// For each robot.
    pub air: Vec<Air>,
    pub camera: Camera,
    /// For each robot, when its motors last had power.
    pub driven_at: Vec<f64>,
    /// The most seconds that a robot was driven after the newest whole command to reach it was sent.
    pub longest_unbidden: f64,
    /// The most metres by which a robot's rim passed an edge.
    pub worst_overhang: f64,
    /// The rig's contacts can't be seen from here, so: the least metres between a robot and another body.
    pub closest: f64,
    random: Random,
    /// Toward the robots, and toward the host.
    parcels: [Vec<Parcel>; 2],
    /// For each robot, when the commands that it got whole were sent, by when they arrive.
    arrivals: Vec<VecDeque<(f64, f64)>>,
    newest_command: Vec<f64>,
}

#[derive(Clone)]
pub struct Shared(pub Rc<RefCell<World>>);

impl Shared {
    /// Its camera gives poses.
    pub fn new(setup: &Setup) -> Self {
        let (site, floor) = crate::bare(setup);
        Self::around(setup, site, floor, Camera::of_poses(setup.seed))
    }

    /// Its camera gives pixels.
    pub fn filmed(setup: &Setup, rig: Rig) -> Self {
        Self::around(setup, rig.site.clone(), rig.floor(), Camera::of_pixels(rig))
    }

    fn around(setup: &Setup, site: Site, floor: SharedFloor, camera: Camera) -> Self {
        let robots = site.robots.len();
        // All that goes wrong in the air is this world's doing.
        for robot in &mut floor.lock().robots {
            (robot.radio.delay, robot.radio.jitter, robot.radio.loss) = (RADIO_DELAY, 0.0, 0.0);
        }
        Self(Rc::new(RefCell::new(World {
            site,
            setup: setup.clone(),
            floor,
            air: vec![Air::default(); robots],
            camera,
            driven_at: vec![0.0; robots],
            longest_unbidden: 0.0,
            worst_overhang: f64::NEG_INFINITY,
            closest: f64::INFINITY,
            random: Random::new(setup.seed, "faults"),
            parcels: Default::default(),
            arrivals: vec![VecDeque::new(); robots],
            newest_command: vec![0.0; robots],
        })))
    }

    /// A host that has just started.
    pub fn host(&self, game: Duel, seed: u64) -> Match<Duel, Arena> {
        let site = self.0.borrow().site.clone();
        Match::new(game, arena_on(site, Profile::typical().unwrap(), self.hardware()), seed)
            .unwrap()
    }

    pub fn hardware(&self) -> Devices {
        let (world, robots) = (self.clone(), self.0.borrow().site.robots.clone());
        let open_port = Box::new(move |_: &_, name: &str| {
            Box::new(Plug(
                world.clone(),
                robots.iter().position(|robot| robot.name == name).unwrap(),
            )) as Box<dyn Port>
        });
        Devices {
            clock: Box::new(self.clone()),
            open_port,
            key: Some(KEY),
            feeds: vec![Box::new(self.clone())],
        }
    }
}

/// A duel of two, and a world for it.
pub fn duel(settings: &str, seed: u64) -> (Duel, Shared) {
    let mut game = DEFINITION.with_settings(2, settings).unwrap();
    let world = Shared::new(&game.reset(seed).unwrap());
    (game, world)
}

/// The same, seen through pixels.
pub fn filmed_duel(settings: &str, seed: u64) -> (Duel, Shared) {
    let mut game = DEFINITION.with_settings(2, settings).unwrap();
    let setup = game.reset(seed).unwrap();
    (game, Shared::filmed(&setup, Rig::new(&setup, seed).unwrap()))
}

/// [`duel`] or [`filmed_duel`].
pub type Build = fn(&str, u64) -> (Duel, Shared);

/// How many runs a test makes, unless this variable asks for more.
pub fn runs(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |runs| runs.parse().unwrap())
}

/// Waits for up to `seconds`, and returns the status that `is_awaited` or else the last.
pub fn wait_for(
    host: &mut Match<Duel, Arena>,
    seconds: f64,
    is_awaited: impl Fn(&Status) -> bool,
) -> Status {
    for _ in 0..(seconds * 50.0) as u32 {
        host.step(&[Action::default(), Action::default()]).unwrap();
        if is_awaited(&host.sensed().status) {
            break;
        }
    }
    host.sensed().status.clone()
}

impl World {
    pub fn pose(&self, body: usize) -> Pose {
        self.floor.lock().pose_at(body, f64::INFINITY)
    }

    pub fn reboot(&mut self, robot: usize) {
        self.floor.lock().reboot(robot, self.random.bits() as u32);
    }

    fn post(&mut self, way: usize, robot: usize, mut bytes: Vec<u8>) {
        let (air, now, random) = (self.air[robot], self.floor.now(), &mut self.random);
        if random.chance(air.loss) || air.bursts.is_some_and(|[off, on]| now % (off + on) < off) {
            return;
        }
        let is_damaged = random.chance(air.corruption);
        if is_damaged {
            let at = 1 + random.bits() as usize % (bytes.len() - 2);
            bytes[at] ^= 1 + (random.bits() % 255) as u8;
        }
        let due = now + air.delay + random.between(0.0, air.jitter);
        let again = random.chance(air.duplicates).then(|| due + random.between(0.0, 1.0));
        let mut decoder = Decoder::default();
        let is_command =
            bytes.iter().any(|byte| matches!(decoder.push(*byte, None), Some(Message::Command(_))));
        let sent_at = (is_command && !is_damaged).then_some(now);
        self.parcels[way].extend([due].into_iter().chain(again).map(|due| Parcel {
            due,
            robot,
            bytes: bytes.clone(),
            sent_at,
        }));
    }

    fn step(&mut self) {
        let now = self.floor.now();
        for Parcel { robot, bytes, sent_at, .. } in
            self.parcels[0].extract_if(.., |parcel| parcel.due <= now)
        {
            self.floor.lock().transmit(robot, &bytes);
            self.arrivals[robot].extend(sent_at.map(|sent_at| (now + RADIO_DELAY, sent_at)));
        }
        self.floor.wait_until(now + STEP);
        for robot in 0..self.air.len() {
            while let Some((_, sent_at)) =
                self.arrivals[robot].pop_front_if(|(arrival, _)| *arrival < now + STEP)
            {
                self.newest_command[robot] = self.newest_command[robot].max(sent_at);
            }
            let (answers, outputs) = {
                let mut floor = self.floor.lock();
                (floor.take_answers(robot), floor.robots[robot].outputs)
            };
            if !answers.is_empty() {
                self.post(1, robot, answers);
            }
            if outputs.left != 0 || outputs.right != 0 {
                self.driven_at[robot] = now + STEP;
                self.longest_unbidden =
                    self.longest_unbidden.max(now + STEP - self.newest_command[robot]);
            }
            let (place, radius) =
                (self.pose(robot).position(), self.setup.bodies[robot].shape.reach());
            self.worst_overhang = Edge::ALL
                .iter()
                .map(|edge| radius - edge.clearance(self.setup.size, place))
                .fold(self.worst_overhang, f64::max);
            let others = self.setup.bodies.iter().enumerate().filter(|(other, _)| *other != robot);
            let gaps = others.map(|(other, body)| {
                self.pose(other).position().distance(place) - radius - body.shape.reach()
            });
            self.closest = gaps.fold(self.closest, f64::min);
        }
    }
}

impl Clock for Shared {
    fn now(&self) -> f64 {
        self.0.borrow().floor.now()
    }

    fn wait_until(&mut self, time: f64) {
        while self.now() + STEP / 2.0 < time {
            self.0.borrow_mut().step();
        }
    }
}

impl Feed for Shared {
    fn poll(&mut self) -> Option<FeedEvent> {
        let World { camera, site, floor, .. } = &mut *self.0.borrow_mut();
        camera.poll(site, floor).map(FeedEvent::Look)
    }
}

struct Plug(Shared, usize);

impl Port for Plug {
    fn send(&mut self, packet: Packet) {
        self.0.0.borrow_mut().post(0, self.1, packet.bytes().into());
    }

    fn receive(&mut self) -> Vec<u8> {
        let (now, mut world) = (self.0.now(), self.0.0.borrow_mut());
        world.parcels[1]
            .extract_if(.., |parcel| parcel.robot == self.1 && parcel.due <= now)
            .flat_map(|parcel| parcel.bytes)
            .collect()
    }

    fn trouble(&self) -> Option<String> {
        None
    }
}
