//! The test harness: an arena on the rig (the virtual hardware), with faults injected into the
//! links and the camera between them. It also records the safety figures that the tests check.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use botfield_arena::Arena;
use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::{Clock, Edge, Game, Match, Pose, Random, Setup, Status};
use botfield_drivers::firmware::Port;
use botfield_firmware_core::{Decoder, LinkFrame, Message};
use botfield_games::duel::{Action, CLASSIC, Duel};
use botfield_vision::{Feed, FeedEvent};

use super::faulty_camera::FaultyCamera;
use crate::Rig;
use crate::devices::Devices;
use crate::plant::{KEY, SharedPlant};
use crate::tests::arena_on;

/// The harness's time step, in seconds.
const STEP: f64 = 0.002;
/// The duel's tick rate.
pub const TICKS_PER_SECOND: f64 = 50.0;
/// The fixed delay from the rig's port to its robot, in seconds.
const RADIO_DELAY: f64 = 0.02;
/// The index of the direction from the host to a robot.
const TO_ROBOT: usize = 0;
/// The index of the direction from a robot to the host.
const TO_HOST: usize = 1;

/// The faults of one robot's link, which apply in both directions.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinkFaults {
    /// The share of packets that are lost.
    pub loss: f64,
    /// The seconds for which all packets are lost, and the seconds until the next such burst.
    pub bursts: Option<[f64; 2]>,
    /// The delay that is added to every packet, in seconds.
    pub delay: f64,
    /// The most seconds of further random delay, which reorders packets.
    pub jitter: f64,
    /// The share of packets that arrive again up to a second later.
    pub duplicates: f64,
    /// The share of packets that have a wrong byte.
    pub corruption: f64,
}

/// A packet in flight.
struct DelayedPacket {
    due: f64,
    robot: usize,
    bytes: Vec<u8>,
    /// When the host sent the packet, if it is an intact command.
    sent_at: Option<f64>,
}

/// The rig, the injected faults and the recorded figures.
pub struct TestWorld {
    /// The description of the field, markers and links.
    pub site: Site,
    pub setup: Setup,
    /// The true state of the robots and obstacles.
    pub plant: SharedPlant,
    /// The faults of each robot's link.
    pub link_faults: Vec<LinkFaults>,
    pub camera: FaultyCamera,
    /// For each robot, when its motors last had power.
    pub driven_at: Vec<f64>,
    /// The most seconds that a robot was driven after its newest intact command was sent.
    pub max_command_age: f64,
    /// The most metres by which a robot's rim passed an edge.
    pub worst_overhang: f64,
    /// The smallest gap so far between a robot and another body, in metres. Tests use it to tell
    /// whether they touched.
    pub min_gap: f64,
    random: Random,
    /// The packets in flight, indexed by [`TO_ROBOT`] and [`TO_HOST`].
    in_flight: [Vec<DelayedPacket>; 2],
    /// For each robot, the arrival and sending time of each intact command on its way.
    arrivals: Vec<VecDeque<(f64, f64)>>,
    /// For each robot, when the newest command that has reached it was sent.
    newest_command: Vec<f64>,
}

/// A handle to the world, which also serves as the arena's clock and camera feed.
#[derive(Clone)]
pub struct SharedWorld {
    pub state: Rc<RefCell<TestWorld>>,
}

impl SharedWorld {
    /// Creates a world whose camera gives poses directly.
    pub fn new(setup: &Setup) -> Self {
        let (site, plant) = crate::without_camera(setup);
        Self::from_parts(setup, site, plant, FaultyCamera::with_poses(setup.seed))
    }

    /// Creates a world whose camera renders images for the real tracker.
    pub fn rendered(setup: &Setup, rig: Rig) -> Self {
        Self::from_parts(setup, rig.site.clone(), rig.plant(), FaultyCamera::with_pixels(rig))
    }

    fn from_parts(setup: &Setup, site: Site, plant: SharedPlant, camera: FaultyCamera) -> Self {
        let robots = site.robots.len();
        // Turn off the rig's own link faults, so that the test controls all of them.
        for robot in &mut plant.lock().robots {
            robot.link_parameters.delay = RADIO_DELAY;
            robot.link_parameters.jitter = 0.0;
            robot.link_parameters.loss = 0.0;
        }
        Self {
            state: Rc::new(RefCell::new(TestWorld {
                site,
                setup: setup.clone(),
                plant,
                link_faults: vec![LinkFaults::default(); robots],
                camera,
                driven_at: vec![0.0; robots],
                max_command_age: 0.0,
                worst_overhang: f64::NEG_INFINITY,
                min_gap: f64::INFINITY,
                random: Random::new(setup.seed, "faults"),
                in_flight: Default::default(),
                arrivals: vec![VecDeque::new(); robots],
                newest_command: vec![0.0; robots],
            })),
        }
    }

    /// Starts a new match on this world, as a host that has just been launched would.
    pub fn start_match(&self, game: Duel, seed: u64) -> Match<Duel, Arena> {
        let site = self.state.borrow().site.clone();
        Match::new(game, arena_on(site, Profile::typical().unwrap(), self.devices()), seed).unwrap()
    }

    pub fn devices(&self) -> Devices {
        let world = self.clone();
        let robots = self.state.borrow().site.robots.clone();
        let open_port = Box::new(move |_: &_, name: &str| {
            Box::new(FaultyPort {
                world: world.clone(),
                robot: robots.iter().position(|robot| robot.name == name).unwrap(),
            }) as Box<dyn Port>
        });
        Devices {
            clock: Box::new(self.clone()),
            open_port,
            key: Some(KEY),
            feeds: vec![Box::new(self.clone())],
        }
    }
}

/// Returns a duel of two teams, and a world for it whose camera gives poses.
pub fn duel(settings: &str, seed: u64) -> (Duel, SharedWorld) {
    let mut game = CLASSIC.with_settings(2, settings).unwrap();
    let world = SharedWorld::new(&game.reset(seed).unwrap());
    (game, world)
}

/// Returns a duel of two teams, and a world for it whose camera renders images.
pub fn rendered_duel(settings: &str, seed: u64) -> (Duel, SharedWorld) {
    let mut game = CLASSIC.with_settings(2, settings).unwrap();
    let setup = game.reset(seed).unwrap();
    (game, SharedWorld::rendered(&setup, Rig::new(&setup, seed).unwrap()))
}

/// [`duel`] or [`rendered_duel`].
pub type DuelBuilder = fn(&str, u64) -> (Duel, SharedWorld);

/// Returns the number in the environment variable `variable`, or else `default`.
pub fn run_count(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |run_count| run_count.parse().unwrap())
}

/// Steps with idle robots for up to `seconds`, until `is_awaited` accepts the status. Returns the
/// last status.
pub fn wait_for(
    host: &mut Match<Duel, Arena>,
    seconds: f64,
    is_awaited: impl Fn(&Status) -> bool,
) -> Status {
    for _ in 0..(seconds * TICKS_PER_SECOND) as u32 {
        host.step(&[Action::default(), Action::default()]).unwrap();
        if is_awaited(&host.sensed().status) {
            break;
        }
    }
    host.sensed().status.clone()
}

/// Steps for `seconds` with idle robots, and returns the last status.
pub fn idle_for(host: &mut Match<Duel, Arena>, seconds: f64) -> Status {
    wait_for(host, seconds, |_| false)
}

impl TestWorld {
    /// Returns a body's newest true pose.
    pub fn pose(&self, body: usize) -> Pose {
        self.plant.lock().pose_at(body, f64::INFINITY)
    }

    pub fn reboot(&mut self, robot: usize) {
        self.plant.lock().reboot(robot, self.random.bits() as u32);
    }

    /// Applies the link's faults to a packet, and queues what is left of it.
    fn send_packet(&mut self, direction: usize, robot: usize, mut bytes: Vec<u8>) {
        let link_faults = self.link_faults[robot];
        let now = self.plant.now();
        let random = &mut self.random;
        if random.chance(link_faults.loss)
            || link_faults.bursts.is_some_and(|[off, on]| now % (off + on) < off)
        {
            return;
        }
        let is_damaged = random.chance(link_faults.corruption);
        if is_damaged {
            // The first and last bytes delimit the packet, and are left intact.
            let at = 1 + random.bits() as usize % (bytes.len() - 2);
            bytes[at] ^= 1 + (random.bits() % 255) as u8;
        }
        let due = now + link_faults.delay + random.between(0.0, link_faults.jitter);
        let duplicate_due =
            random.chance(link_faults.duplicates).then(|| due + random.between(0.0, 1.0));
        let mut decoder = Decoder::default();
        let is_command =
            bytes.iter().any(|byte| matches!(decoder.push(*byte, None), Some(Message::Command(_))));
        let sent_at = (is_command && !is_damaged).then_some(now);
        self.in_flight[direction].extend(
            [due].into_iter().chain(duplicate_due).map(|due| DelayedPacket {
                due,
                robot,
                bytes: bytes.clone(),
                sent_at,
            }),
        );
    }

    fn step(&mut self) {
        let now = self.plant.now();
        for DelayedPacket { robot, bytes, sent_at, .. } in
            self.in_flight[TO_ROBOT].extract_if(.., |packet| packet.due <= now)
        {
            self.plant.lock().transmit(robot, &bytes);
            self.arrivals[robot].extend(sent_at.map(|sent_at| (now + RADIO_DELAY, sent_at)));
        }
        self.plant.wait_until(now + STEP);
        for robot in 0..self.link_faults.len() {
            while let Some((_, sent_at)) =
                self.arrivals[robot].pop_front_if(|(arrival, _)| *arrival < now + STEP)
            {
                self.newest_command[robot] = self.newest_command[robot].max(sent_at);
            }
            let (replies, outputs) = {
                let mut plant = self.plant.lock();
                (plant.take_replies(robot), plant.robots[robot].outputs)
            };
            if !replies.is_empty() {
                self.send_packet(TO_HOST, robot, replies);
            }
            if outputs.left != 0 || outputs.right != 0 {
                self.driven_at[robot] = now + STEP;
                self.max_command_age =
                    self.max_command_age.max(now + STEP - self.newest_command[robot]);
            }
            let position = self.pose(robot).position();
            let radius = self.setup.bodies[robot].shape.bounding_radius();
            self.worst_overhang = Edge::ALL
                .iter()
                .map(|edge| radius - edge.clearance(self.setup.size, position))
                .fold(self.worst_overhang, f64::max);
            let others = self.setup.bodies.iter().enumerate().filter(|(other, _)| *other != robot);
            let gaps = others.map(|(other, body)| {
                self.pose(other).position().distance(position)
                    - radius
                    - body.shape.bounding_radius()
            });
            self.min_gap = gaps.fold(self.min_gap, f64::min);
        }
    }
}

impl Clock for SharedWorld {
    fn now(&self) -> f64 {
        self.state.borrow().plant.now()
    }

    fn wait_until(&mut self, time: f64) {
        while self.now() + STEP / 2.0 < time {
            self.state.borrow_mut().step();
        }
    }
}

impl Feed for SharedWorld {
    fn poll(&mut self) -> Option<FeedEvent> {
        let TestWorld { camera, site, plant, .. } = &mut *self.state.borrow_mut();
        camera.poll(site, plant).map(FeedEvent::Frame)
    }
}

/// The host's port to one robot, through the world's link faults.
struct FaultyPort {
    world: SharedWorld,
    robot: usize,
}

impl Port for FaultyPort {
    fn send(&mut self, packet: LinkFrame) {
        self.world.state.borrow_mut().send_packet(TO_ROBOT, self.robot, packet.bytes().into());
    }

    fn receive(&mut self) -> Vec<u8> {
        let now = self.world.now();
        let mut world = self.world.state.borrow_mut();
        world.in_flight[TO_HOST]
            .extract_if(.., |packet| packet.robot == self.robot && packet.due <= now)
            .flat_map(|packet| packet.bytes)
            .collect()
    }

    fn fault(&self) -> Option<String> {
        None
    }
}
