//! Tests readiness, pauses, the wiring check and tracking, through the rendered images of the rig
//! (the virtual hardware).
//!
//! A site describes the rig's markers and links, and a profile is the arena's model of its motors
//! and delays. A body's `raw` pose is the camera's unfiltered one, which is `raw_age` seconds old.

use std::cell::Cell;
use std::rc::Rc;

use botfield_arena::Arena;
use botfield_arena::site::{Offset, Site};
use botfield_control::Profile;
use botfield_core::samples::assert_near;
use botfield_core::{Findings, Game, Match, Result, Status};
use botfield_drivers::firmware::Port;
use botfield_firmware_core::LinkFrame;
use botfield_games::duel::{Action, CLASSIC, Duel, UnitAction};
use botfield_vision::{Feed, FeedEvent};

use crate::Rig;
use crate::devices::{self, ConnectedSite, Devices};
use crate::tests::arena_on;
use crate::tests::harness::TICKS_PER_SECOND;

const SETTINGS: &str = "field: { width: 1, height: 0.7 }\nobstacles: { count: 1 }\n\
    starts: { units: [{ x: 0.2, y: 0.35 }, { x: 0.8, y: 0.25 }], obstacles: [{ x: 0.45, y: 0.41 }] }";

/// The fault that is currently injected.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
enum Outage {
    #[default]
    None,
    LinksCut,
    CameraSilent,
    /// The marker with this ID is hidden.
    Covered(u32),
}

/// Wraps a port or a feed, and applies the shared outage to it.
struct Faulty<T> {
    inner: T,
    outage: Rc<Cell<Outage>>,
}

impl Port for Faulty<Box<dyn Port>> {
    fn send(&mut self, frame: LinkFrame) {
        if self.outage.get() != Outage::LinksCut {
            self.inner.send(frame);
        }
    }

    fn receive(&mut self) -> Vec<u8> {
        self.inner.receive()
    }

    fn fault(&self) -> Option<String> {
        None
    }
}

impl Feed for Faulty<Box<dyn Feed>> {
    fn poll(&mut self) -> Option<FeedEvent> {
        let mut event = self.inner.poll().filter(|_| self.outage.get() != Outage::CameraSilent)?;
        if let FeedEvent::Frame(tracked) = &mut event {
            tracked.markers.retain(|(id, _)| self.outage.get() != Outage::Covered(*id));
        }
        Some(event)
    }
}

/// Runs the wiring check, without correcting the faults that it finds.
fn check_wiring(devices: Devices, site: &Site) -> Result<Findings> {
    let never_stop = false.into();
    let mend = false;
    let (clock, fleet, poses) = devices.connect(site);
    botfield_drivers::WiringCheck::new(site, clock, fleet, poses, &never_stop).run(mend)
}

/// A duel on a rig, and the switch for its outage.
struct DuelBench {
    duel: Match<Duel, Arena>,
    outage: Rc<Cell<Outage>>,
}

impl DuelBench {
    fn new(outage: Outage) -> Self {
        let mut game = CLASSIC.with_settings(2, SETTINGS).unwrap();
        let outage = Rc::new(Cell::new(outage));
        let ConnectedSite { site, devices: mut hardware, .. } =
            devices::unpaced(Rig::new(&game.reset(1).unwrap(), 1).unwrap()).unwrap();
        let mut open_port = hardware.open_port;
        let shared = outage.clone();
        hardware.open_port = Box::new(move |address, name| {
            Box::new(Faulty { inner: open_port(address, name), outage: shared.clone() })
        });
        hardware.feeds =
            vec![Box::new(Faulty { inner: hardware.feeds.remove(0), outage: outage.clone() })];
        Self {
            duel: Match::new(game, arena_on(site, Profile::typical().unwrap(), hardware), 1)
                .unwrap(),
            outage,
        }
    }

    fn ready() -> Self {
        let mut bench = Self::new(Outage::None);
        assert_eq!(bench.drive(3.2, 0.0), Status::Ready);
        bench
    }

    /// Asks the first robot to drive straight for some seconds.
    fn drive(&mut self, seconds: f64, power: f64) -> Status {
        let actions = [Action { units: vec![UnitAction::drive(0, [power; 2])] }, Action::default()];
        (0..(seconds * TICKS_PER_SECOND) as u32).for_each(|_| self.duel.step(&actions).unwrap());
        self.duel.sensed().status.clone()
    }

    fn first_robot_x(&self) -> f64 {
        self.duel.sensed().bodies[0].raw.x
    }
}

#[test]
fn the_match_waits_robot_by_robot_and_marker_by_marker_and_nothing_moves_meanwhile() {
    let mut bench = DuelBench::new(Outage::LinksCut);
    let Status::Waiting(lines) = bench.drive(0.3, 1.0) else { panic!() };
    assert!(lines[0].starts_with("robot \"robot-10\" doesn't answer at udp://"), "{lines:?}");
    assert!(lines[1].starts_with("robot \"robot-11\" doesn't answer") && lines.len() == 2);
    bench.outage.set(Outage::Covered(12));
    let put = "put an obstacle of radius 0.06 at (0.45, 0.41), as the page shows";
    let missing = "marker 12, on an obstacle, is not in view: put it on the field, uncovered";
    assert_eq!(bench.drive(1.5, 1.0), Status::Waiting(vec![missing.into(), put.into()]));
    assert_eq!(bench.duel.ticks(), 0);
    assert_near(bench.first_robot_x(), 0.2, 0.002);
}

#[test]
fn a_lost_link_camera_or_robot_pauses_the_match_which_goes_on_when_it_is_back() {
    let cases = [
        (Outage::LinksCut, "robot \"robot-10\" doesn't answer"),
        (Outage::CameraSilent, "camera \"virtual\": no picture comes"),
        (Outage::Covered(11), "marker 11, on robot \"robot-11\", is not in view"),
    ];
    for (outage, reason) in cases {
        let mut bench = DuelBench::ready();
        bench.drive(0.2, 0.3);
        bench.outage.set(outage);
        let Status::Paused(lines) = bench.drive(0.6, 0.3) else { panic!("{outage:?}") };
        assert!(lines[0].starts_with(reason), "{lines:?}");
        let ticks = bench.duel.ticks();
        bench.drive(1.0, 0.3);
        bench.outage.set(Outage::None);
        assert!(matches!(bench.drive(2.9, 0.3), Status::Paused(_)));
        assert_eq!(bench.duel.ticks(), ticks, "the game's clock ran on");
        // It began at x = 0.2, and may have driven at 0.15 m/s for at most 0.7 s.
        assert!(
            bench.first_robot_x() < 0.2 + 0.15 * 0.7,
            "{outage:?}: the robot drove on to {}",
            bench.first_robot_x()
        );
        assert_eq!(bench.drive(0.7, 0.3), Status::Ready);
    }
}

#[test]
fn the_camera_tells_which_marker_is_on_which_robot() {
    let rig = Rig::new(&CLASSIC.with_settings(2, SETTINGS).unwrap().reset(1).unwrap(), 1).unwrap();
    let ConnectedSite { mut site, devices: hardware, .. } = devices::unpaced(rig).unwrap();
    (site.robots[0].marker.id, site.robots[1].marker.id) = (11, 10);
    let found = check_wiring(hardware, &site).unwrap().to_string();
    assert!(
        found.starts_with(
            "failed   robot \"robot-10\": it wears marker 10, and the site file says 11"
        ),
        "{found}"
    );
}

#[test]
fn a_marker_off_the_axle_is_measured_and_with_that_the_axle_is_tracked() {
    let offsets = [(0.02, 0.0, 0.0), (0.0, -0.02, 0.1), (-0.014, 0.014, 1.57)];
    for (seed, (x, y, angle)) in (1..).zip(offsets) {
        let mut game = CLASSIC.with_settings(2, SETTINGS).unwrap();
        let setup = game.reset(seed).unwrap();
        let rig_with_stated_offset = |stated: Offset| {
            let mut rig = Rig::with_marker_offset(&setup, seed, Offset { x, y, angle }).unwrap();
            rig.site.robots.iter_mut().for_each(|robot| robot.marker.offset = stated);
            (rig.plant(), devices::unpaced(rig).unwrap())
        };
        let check = |stated| {
            let ConnectedSite { site, devices: hardware, .. } = rig_with_stated_offset(stated).1;
            check_wiring(hardware, &site).unwrap()
        };
        // Each offset is about 20 mm, so the figure in the message begins with a 2.
        let found = check(Offset::NONE).to_string();
        assert!(found.starts_with("failed   robot \"robot-10\": its marker is 2"), "{found}");
        // The advice must be valid in a site file exactly as it is printed.
        let advice = found.split('`').nth(1).unwrap();
        let text = Site::SAMPLE.replacen("height: 0.09", &format!("height: 0.09, {advice}"), 1);
        let measured = Site::sample(&text).unwrap().robots[0].marker.offset;
        // Checking again is slow, so it is done only for the first offset.
        assert!(seed > 1 || !check(measured).has_failed());

        let (plant, ConnectedSite { site, devices: hardware, .. }) =
            rig_with_stated_offset(measured);
        let arena = arena_on(site, Profile::typical().unwrap(), hardware);
        let mut duel = Match::new(game, arena, seed).unwrap();
        let spin = [Action { units: vec![UnitAction::drive(0, [-0.3, 0.4])] }, Action::default()];
        let mut worst = 0.0;
        let mut worst_angle = 0.0;
        while duel.ticks() < 150 {
            duel.step(&spin).unwrap();
            let now = duel.sensed().time;
            let state = duel.sensed().bodies[0];
            let truth = plant.lock().pose_at(0, now - state.raw_age);
            worst = state.raw.position().distance(truth.position()).max(worst);
            worst_angle =
                botfield_core::wrap_angle(state.raw.angle - truth.angle).abs().max(worst_angle);
        }
        println!(
            "{advice}: the axle is tracked within {:.2} mm and {worst_angle:.3} rad",
            worst * 1e3
        );
        assert!(worst < 0.002 && worst_angle < 0.03);
    }
}

#[test]
fn no_wiring_is_checked_while_a_robot_that_is_switched_on_is_out_of_view() {
    let rig = Rig::new(&CLASSIC.with_settings(2, SETTINGS).unwrap().reset(1).unwrap(), 1).unwrap();
    let ConnectedSite { mut site, devices: hardware, .. } = devices::unpaced(rig).unwrap();
    site.robots[1].marker.id = 30;
    let refusal = check_wiring(hardware, &site).err().unwrap();
    assert!(
        refusal.to_string().contains("marker 30, on robot \"robot-11\", is not in view"),
        "{refusal}"
    );
}

#[test]
fn the_rig_and_the_simulator_drive_and_push_alike() {
    let mut bench = DuelBench::ready();
    // This rig's motors are a tenth faster than the profile says.
    let typical = Profile::typical().unwrap();
    let mut actual = Profile::typical().unwrap();
    actual.robot.top_speed = Some(0.55);
    let simulator = botfield_sim::Simulator::with_model_mismatch(actual, typical);
    let mut simulated =
        Match::new(CLASSIC.with_settings(2, SETTINGS).unwrap(), simulator, 1).unwrap();
    let actions = [Action { units: vec![UnitAction::drive(0, [0.56, 0.64])] }, Action::default()];
    let mut touched = false;
    for _ in 0..55 {
        bench.duel.step(&actions).unwrap();
        simulated.step(&actions).unwrap();
        touched |= bench.duel.sensed().contacts.iter().any(|contact| contact.body == 0);
    }
    assert!(touched && bench.duel.sensed().bodies[2].pose.x > 0.5, "the obstacle wasn't pushed");
    for (real, simulated) in bench.duel.sensed().bodies.iter().zip(&simulated.sensed().bodies) {
        assert_near(real.pose.position().distance(simulated.pose.position()), 0.0, 0.012);
    }
}
