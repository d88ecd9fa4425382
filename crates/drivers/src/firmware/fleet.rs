//! Links together with their ports.

use botfield_arena::battery_complaint;
use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{
    Actuation, Clock, DriverStatus, Error, MotorInput, Result, RobotDriver, RobotSpec,
};
use botfield_firmware_core::{COMMAND_LIFETIME_MS, Change, Frame, Key, Message, WifiStatus};

use super::{JOIN_HINT, LinkState, OpenPort, Port};

/// Seconds between two commands outside a match, and between two looks for their answers.
const PERIOD: f64 = 0.02;
const POLL: f64 = 0.001;
/// Seconds for a robot to answer at first. Opening its port resets an Arduino for up to 3.
const WAKING: f64 = 4.0;
/// Seconds for a robot to join its network, or to fail twice and so know why.
const JOINING: f64 = 25.0;

pub struct FirmwareDriver {
    pub name: String,
    pub address: LinkAddress,
    pub link: LinkState,
    port: Box<dyn Port>,
}

impl FirmwareDriver {
    pub fn open(
        name: &str,
        address: &LinkAddress,
        link: LinkState,
        open_port: &mut OpenPort,
    ) -> Self {
        Self { name: name.into(), address: address.clone(), link, port: open_port(address, name) }
    }

    /// Why the robot isn't under control, and what to do. It holds no changing numbers.
    pub fn complaint(&self, now: f64) -> Option<String> {
        let Self { name, address, link, port } = self;
        let silent = |fix: &str| format!("robot \"{name}\" doesn't answer at {address}: {fix}");
        (!link.is_obeyed(now)).then(|| match (port.trouble(), link.trouble(now)) {
            (Some(fix), _) => silent(&fix),
            (None, Some(trouble)) => format!("robot \"{name}\" at {address} {trouble}"),
            (None, None) if address.is_on_air() => {
                silent(&format!("check its power, its firmware and its link. {JOIN_HINT}"))
            }
            (None, None) => silent("check its power, its firmware and its link"),
        })
    }

    /// The same for a robot that obeys, but has under `low` volts.
    pub fn battery_complaint(&self, low: f64, now: f64) -> Option<String> {
        battery_complaint(&self.name, &self.status(now), low)
    }
}

impl RobotDriver for FirmwareDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Power, f64::from(COMMAND_LIFETIME_MS) / 1000.0)
    }

    fn send(&mut self, command: Actuation, now: f64) {
        self.port.send(self.link.command(command, now));
    }

    fn receive(&mut self, now: f64) {
        self.link.receive(&self.port.receive(), now);
    }

    fn status(&self, now: f64) -> DriverStatus {
        let health = self.link.health(now);
        DriverStatus {
            fault: self.complaint(now),
            volts: self.link.battery(),
            round_trip: health.map(|health| health.round_trip_ms / 1000.0),
            jitter: self.link.jitter(),
            loss: health.map(|health| health.loss),
        }
    }
}

#[derive(Default)]
pub struct Fleet(pub Vec<FirmwareDriver>);

impl Fleet {
    /// Each of a site's robots that has a link, in their order.
    pub fn open(site: &Site, key: Option<Key>, open_port: &mut OpenPort) -> Self {
        let connections = site.robots.iter().filter_map(|robot| {
            let address = robot.link.as_ref()?;
            let link = LinkState::new(Some(&robot.name), address.is_on_air(), key);
            Some(FirmwareDriver::open(&robot.name, address, link, open_port))
        });
        Self(connections.collect())
    }

    /// Hands the robots over to an arena.
    pub fn into_drivers(self) -> Vec<Box<dyn RobotDriver>> {
        self.0.into_iter().map(|robot| Box::new(robot) as Box<dyn RobotDriver>).collect()
    }

    /// Sends each robot the command that `command` gives for its index.
    pub fn send(&mut self, command: impl Fn(usize) -> Actuation, now: f64) {
        self.0.iter_mut().enumerate().for_each(|(index, robot)| robot.send(command(index), now));
    }

    /// Takes in what each robot has reported.
    pub fn receive(&mut self, now: f64) {
        self.0.iter_mut().for_each(|robot| robot.receive(now));
    }

    /// Sends one round of commands, and listens until the next is due.
    pub fn beat(&mut self, clock: &mut dyn Clock, command: impl Fn(usize) -> Actuation) {
        self.send(command, clock.now());
        self.listen(clock, PERIOD);
    }

    /// Keeps them all stopped for some seconds, or until `is_done`.
    pub fn rest(
        &mut self,
        clock: &mut dyn Clock,
        seconds: f64,
        is_done: impl Fn(&Self, f64) -> bool,
    ) {
        let end = clock.now() + seconds;
        while clock.now() < end && !is_done(self, clock.now()) {
            self.beat(clock, |_| Actuation::default());
        }
    }

    /// Stops them all, for long enough that a lost command doesn't matter.
    pub fn stop(&mut self, clock: &mut dyn Clock) {
        self.rest(clock, 5.0 * PERIOD, |_, _| false);
    }

    /// Gives each robot the time to obey, or to show why it won't.
    pub fn wake(&mut self, clock: &mut dyn Clock) {
        let is_settled = |link: &LinkState, now| link.is_obeyed(now) || link.refusal().is_some();
        self.rest(clock, WAKING, |fleet, now| {
            fleet.0.iter().all(|robot| is_settled(&robot.link, now))
        });
    }

    /// Wakes them, and fails unless all obey.
    pub fn require(&mut self, clock: &mut dyn Clock) -> Result<()> {
        self.wake(clock);
        self.0
            .iter()
            .find_map(|robot| robot.complaint(clock.now()))
            .map_or(Ok(()), |complaint| Err(Error::failure(complaint)))
    }

    /// Changes a setting of one robot, and waits until it has stored that.
    pub fn change(&mut self, clock: &mut dyn Clock, robot: usize, change: Change) -> Result<()> {
        let changes =
            |fleet: &Self| fleet.0[robot].link.identity().map(|identity| identity.changes);
        for _ in 0..10 {
            self.rest(clock, WAKING, |fleet, now| fleet.0[robot].link.is_obeyed(now - PERIOD));
            let (before, FirmwareDriver { link, port, .. }) = (changes(self), &mut self.0[robot]);
            let Some(frame) = link.change(change, clock.now()) else { break };
            port.send(frame);
            self.listen(clock, PERIOD);
            let is_taken = |fleet: &Self| changes(fleet).is_some() && changes(fleet) != before;
            self.rest(clock, 1.0, |fleet, _| is_taken(fleet));
            if is_taken(self) {
                return Ok(());
            }
        }
        Err(Error::failure(format!("robot \"{}\" didn't take its new setting", self.0[robot].name))
            .hint("check its link, and try again"))
    }

    /// Whether any robot is still trying to join its WiFi network, and can't yet say how that ends.
    pub fn is_joining(&self) -> bool {
        self.0.iter().any(|robot| robot.link.wifi() == Some(WifiStatus::Joining))
    }

    /// Keeps them all stopped until that is over.
    pub fn wait_for_wifi(&mut self, clock: &mut dyn Clock) {
        let end = clock.now() + JOINING;
        while clock.now() < end && self.is_joining() {
            // Only the answer to a greeting holds the status.
            self.0.iter_mut().for_each(|robot| robot.port.send(Frame::new(&Message::Hello, None)));
            self.listen(clock, PERIOD);
            self.stop(clock);
        }
    }

    fn listen(&mut self, clock: &mut dyn Clock, seconds: f64) {
        let began = clock.now();
        for poll in 1..=(seconds / POLL).round() as u32 {
            clock.wait_until(began + f64::from(poll) * POLL);
            self.receive(clock.now());
        }
    }
}
