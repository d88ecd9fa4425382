//! Sends each robot its motor command, after trimming it.
//!
//! A trim corrects a robot's motor powers, so that all robots respond alike. It comes from the
//! profile, the file of the arena's measured dynamics. A body is a robot or obstacle of the match,
//! and its role says which physical one plays it.

use botfield_control::{Estimator, MotorProfile, Profile, Trim, TrimInputs};
use botfield_core::{Actuation, Contact, MotorInput, RobotDriver, RobotState, Setup, Touched};

use crate::roles::BodyRole;

/// Trims each robot's commands, and hands them to its driver.
#[derive(Default)]
pub(super) struct Dispatcher {
    /// The trim for each driver, or `None` if the profile has no measurement of its robot.
    trims: Vec<Option<Trim>>,
    /// The motors that the profile describes.
    motor: MotorProfile,
    /// The seconds that one step lasts.
    tick: f64,
    /// Whether the robots are held to a crawl, which no feedback may exceed.
    crawls: bool,
}

/// What the trims need to know of a tick.
pub(super) struct Situation<'a> {
    pub estimator: &'a Estimator,
    pub contacts: &'a [Contact],
    /// Whether the commands are the game's. Otherwise a control of zero is always a power of zero.
    pub is_playing: bool,
    /// Whether the trims may correct a robot's motion by its measured poses.
    pub has_feedback: bool,
}

impl Dispatcher {
    pub fn new(drivers: &[Box<dyn RobotDriver>], setup: &Setup, profile: &Profile) -> Self {
        let robot = setup.bodies.iter().find(|body| body.wheels().is_some());
        let trim_for = |name: &str| Trim::new(profile.measured_robot(name)?, robot?, profile);
        let trims = drivers.iter().map(|driver| trim_for(driver.name())).collect();
        Self {
            trims,
            motor: profile.motor,
            tick: setup.tick,
            crawls: setup.command_timeout.is_infinite(),
        }
    }

    /// Sends each playing robot its body's command, and stops the spare robots. Returns the playing
    /// robots' states.
    pub fn send_commands(
        &mut self,
        drivers: &mut [Box<dyn RobotDriver>],
        roles: &[BodyRole],
        commands: &[Actuation],
        Situation { estimator, contacts, is_playing, has_feedback }: Situation<'_>,
        now: f64,
    ) -> Vec<RobotState> {
        let mut sent = vec![Actuation::default(); drivers.len()];
        let mut states = Vec::new();
        for (body, (role, command)) in roles.iter().zip(commands).enumerate() {
            let Some(robot) = role.driver else { continue };
            let driver = &drivers[robot];
            let status = driver.status(now);
            // A board with no wire to its battery reads 0 V.
            let volts = status.volts.filter(|volts| *volts > 0.0);
            let takes_speed = driver.spec().input == MotorInput::Speed;
            let powers = match &mut self.trims[robot] {
                // A robot that holds its own speed needs no help against a sagging battery.
                Some(trim) => {
                    let volts = volts.filter(|_| !takes_speed);
                    let touches = |contact: &Contact| {
                        contact.body == body || contact.with == Touched::Body(body)
                    };
                    let inputs = TrimInputs {
                        volts,
                        feedback: estimator
                            .motion_feedback(body)
                            .filter(|_| has_feedback && !self.crawls),
                        is_touching: contacts.iter().any(touches),
                        may_brake: is_playing,
                    };
                    trim.powers(command.controls, inputs, self.tick)
                }
                // It has no dead band either, so it is given the profile's, as predictions assume.
                None if takes_speed => command.controls.map(|control| self.motor.response(control)),
                None => command.controls,
            };
            sent[robot] = Actuation::new(powers, command.leds);
            states.push(RobotState {
                body,
                name: driver.name().into(),
                // Four decimals keep the replay short.
                powers: powers.map(|power| (power * 1e4).round() / 1e4),
                volts,
                takes_speed,
                jitter: status.jitter,
                obeys: status.fault.is_none(),
                round_trip: status.round_trip,
                loss: status.loss,
            });
        }
        drivers.iter_mut().zip(sent).for_each(|(driver, command)| driver.send(command, now));
        states
    }

    /// Returns a warning for each robot that can't be trimmed to match the others.
    pub fn notices(&self, roles: &[BodyRole], profile: &Profile) -> Vec<String> {
        if profile.robots.is_empty() {
            let fix = "`botfield calibrate dynamics` makes one for --profile";
            return vec![format!(
                "every robot plays untrimmed, for want of a measured profile: {fix}"
            )];
        }
        let warning = |role: &BodyRole| {
            let problem = match &self.trims[role.driver?] {
                None => {
                    "isn't in the profile, so it plays untrimmed: run `botfield calibrate dynamics` on it"
                }
                Some(trim) if trim.reaches_top_speed() => return None,
                Some(_) => {
                    "was measured as slower than the match's top speed: use the one that was measured"
                }
            };
            Some(format!("{} {problem}", role.name))
        };
        roles.iter().filter_map(warning).collect()
    }
}
