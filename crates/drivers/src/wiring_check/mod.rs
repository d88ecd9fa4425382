//! `robots check`: turns each wheel a little, and sees from above how each robot was built.

mod diagnosis;

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_arena::LatestPoses;
use botfield_arena::site::{Offset, Site};
use botfield_core::{
    Actuation, Clock, Edge, Error, Findings, Pose, PoseSource, Result, Severity, TrackedPose,
};
use botfield_firmware_core::Change;
use diagnosis::{Build, Response};

use crate::firmware::Fleet;

/// Seconds of driving, and of coming to rest and being seen there.
const PULSE: (f64, f64) = (0.5, 0.9);
/// The second is for motors that don't start at the first.
const POWERS: [f64; 2] = [0.35, 0.6];
/// Metres from an open edge to the centre of a robot that swings around one wheel.
const ROOM: f64 = 0.25;
/// Radians. A marker that turned less has stood still.
const MIN_TURN: f64 = 0.12;
/// Radians and metres by which a marker may lie otherwise than the site says. A shot a metre long is
/// then judged 3 cm off.
const MAX_SKEW: f64 = 0.03;
const MAX_SHIFT: f64 = 0.005;
/// Seconds of pictures that are averaged when a robot has come to rest.
const AVERAGING: f64 = 0.25;
/// Seconds, with some to spare, since no profile has been measured yet.
const CAMERA_DELAY: f64 = 0.1;

pub struct WiringCheck<'a> {
    site: &'a Site,
    clock: Box<dyn Clock>,
    fleet: Fleet,
    latest: LatestPoses,
    /// The markers in the last pictures, with the capture times.
    recent: Vec<TrackedPose>,
    interrupted: &'a AtomicBool,
}

impl<'a> WiringCheck<'a> {
    pub fn new(
        site: &'a Site,
        clock: Box<dyn Clock>,
        fleet: Fleet,
        poses: Box<dyn PoseSource>,
        interrupted: &'a AtomicBool,
    ) -> Self {
        Self {
            site,
            clock,
            fleet,
            latest: LatestPoses::new(poses, CAMERA_DELAY),
            recent: Vec::new(),
            interrupted,
        }
    }

    /// With `mend`, a robot is told how its motors are wired, and is checked again.
    pub fn run(&mut self, mend: bool) -> Result<Findings> {
        self.fleet.wake(self.clock.as_mut());
        self.drive(0, [0.0; 2], PULSE.1)?;
        self.require_room()?;
        let mut findings = Findings::default();
        for robot in 0..self.fleet.0.len() {
            match self.fleet.0[robot].complaint(self.clock.now()) {
                Some(complaint) => findings.add(Severity::Failed, complaint),
                None => self.examine(robot, mend, &mut findings)?,
            }
        }
        Ok(findings)
    }

    /// Until it is checked, any robot may wear any marker, so all must stand safely before one moves.
    fn require_room(&self) -> Result<()> {
        let (now, site) = (self.clock.now(), self.site);
        for robot in self.fleet.0.iter().filter(|robot| robot.link.is_obeyed(now)) {
            let marker = site.robot(&robot.name)?.marker.id;
            let has_room = |pose: Pose| {
                Edge::ALL.iter().all(|edge| {
                    let room = if site.field.open_edges.contains(edge) { ROOM } else { 0.0 };
                    edge.clearance(site.size(), pose.position()) >= room
                })
            };
            let cause = match self.latest.find(marker, now) {
                Ok(pose) if has_room(pose) => continue,
                Ok(_) => "is outside the field or near an open edge: put it further in",
                Err(cause) => cause,
            };
            let error =
                Error::failure(format!("marker {marker}, on robot \"{}\", {cause}", robot.name));
            return Err(error.hint("or switch that robot off, and it is left out"));
        }
        Ok(())
    }

    fn examine(&mut self, robot: usize, mend: bool, findings: &mut Findings) -> Result<()> {
        let name = self.fleet.0[robot].name.clone();
        let mut say = |grade, text: &str| findings.add(grade, format!("robot \"{name}\": {text}"));
        let (left, right) = match [self.try_wheel(robot, 0)?, self.try_wheel(robot, 1)?] {
            [Some(left), Some(right)] => (left, right),
            [None, None] => {
                say(
                    Severity::Failed,
                    "no marker turns when it is driven\nput it on the field, and check its battery and its driver",
                );
                return Ok(());
            }
            [left, _] => {
                let side = if left.is_none() { "left" } else { "right" };
                say(
                    Severity::Failed,
                    &format!(
                        "nothing turns when its {side} motor is driven\ncheck that motor's leads"
                    ),
                );
                return Ok(());
            }
        };
        let stated = self.site.robot(&name)?.marker.id;
        if left.marker != stated {
            let seen = left.marker;
            say(
                Severity::Failed,
                &format!(
                    "it wears marker {seen}, and the site file says {stated}\nwrite `id: {seen}` for it, or swap the markers"
                ),
            );
        }
        let Some(build) = Build::of(left, right).filter(|_| left.marker == right.marker) else {
            say(
                Severity::Failed,
                "its wheels don't turn it as two wheels would\ngive it room, and check again",
            );
            return Ok(());
        };
        let marker = self.site.markers().find(|marker| marker.id == left.marker);
        let offset = marker.map_or(Offset::NONE, |marker| marker.offset).corrected_by(build.offset);
        if let Some(fault) = misplacement(build.offset) {
            let or_else = if build.offset.angle.abs() > 3.0 {
                "\nif FRONT is forward already, its motors are both swapped and reversed"
            } else {
                ""
            };
            let fix =
                format!("write `{offset}` in its `marker` in the site file, or move it{or_else}");
            say(Severity::Failed, &format!("its marker is {fault}\n{fix}"));
        }
        match (build.motor_faults(), self.fleet.0[robot].link.identity()) {
            (Some(faults), Some(identity)) if mend => {
                self.fleet.change(
                    self.clock.as_mut(),
                    robot,
                    Change::Motors(build.mend(identity.motors)),
                )?;
                say(Severity::Warning, &format!("{faults}\nit now makes up for that"));
                // Its other faults have been told.
                let is_mended = self
                    .try_wheel(robot, 0)?
                    .zip(self.try_wheel(robot, 1)?)
                    .and_then(|(left, right)| Build::of(left, right));
                match is_mended.map(Build::motor_faults) {
                    Some(None) => say(Severity::Ok, "its motors turn the right way"),
                    _ => say(
                        Severity::Failed,
                        "its motors are still wrong\ngive it room, and check again",
                    ),
                }
            }
            (Some(faults), _) => say(
                Severity::Failed,
                &format!("{faults}\nrun this again with --mend, or change its leads"),
            ),
            (None, _) => say(
                Severity::Ok,
                &format!(
                    "it wears marker {} at `{offset}`, and its motors turn the right way",
                    left.marker
                ),
            ),
        }
        Ok(())
    }

    /// Drives one wheel forward and back again.
    fn try_wheel(&mut self, robot: usize, wheel: usize) -> Result<Option<Response>> {
        for power in POWERS {
            let (before, controls) = (
                self.poses(),
                std::array::from_fn(|index| if index == wheel { power } else { 0.0 }),
            );
            self.drive(robot, controls, PULSE.0)?;
            self.drive(robot, [0.0; 2], PULSE.1)?;
            let after = self.poses();
            self.drive(robot, controls.map(|power| -power), PULSE.0)?;
            self.drive(robot, [0.0; 2], PULSE.1)?;
            let back = self.poses();
            let of = |poses: &[(u32, Pose)], marker: u32| {
                poses.iter().find(|(other, _)| *other == marker).map(|(_, pose)| *pose)
            };
            let responses = before.iter().filter_map(|&(marker, from)| {
                Some(Response::between(marker, from, of(&after, marker)?))
            });
            let liveliest = responses.max_by(|a, b| a.turn.abs().total_cmp(&b.turn.abs()));
            if let Some(mut out) = liveliest.filter(|response| response.turn.abs() > MIN_TURN) {
                // The way back turns about the same wheel, and halves the error of its place.
                let way_back = of(&after, out.marker).zip(of(&back, out.marker));
                let way_back = way_back.map(|(from, to)| Response::between(out.marker, from, to));
                if let Some(way_back) = way_back.filter(|way| way.turn.abs() > MIN_TURN) {
                    out.pivot = out.pivot.midpoint(way_back.pivot);
                }
                return Ok(Some(out));
            }
        }
        Ok(None)
    }

    /// Each marker in view, at the mean of its last pictures.
    fn poses(&self) -> Vec<(u32, Pose)> {
        let mean = |id: u32| {
            let pictures = self.recent.iter().filter(|tracked| tracked.id == id).zip(1..);
            let first = self.latest.find(id, self.clock.now()).ok()?;
            Some(pictures.fold(first, |mean, (tracked, count)| {
                mean.blend(tracked.pose, 1.0 / f64::from(count))
            }))
        };
        self.site.markers().filter_map(|marker| Some((marker.id, mean(marker.id)?))).collect()
    }

    fn drive(&mut self, robot: usize, controls: [f64; 2], seconds: f64) -> Result<()> {
        let end = self.clock.now() + seconds;
        while self.clock.now() < end && !self.interrupted.load(Ordering::Relaxed) {
            let command = |index| Actuation {
                controls: if index == robot { controls } else { [0.0; 2] },
                leds: 0,
            };
            let before = self.clock.now();
            self.fleet.beat(self.clock.as_mut(), command);
            let seen = self.latest.poll(
                controls[0].abs().max(controls[1].abs()) * (self.clock.now() - before),
                self.clock.now(),
            );
            self.recent.extend(seen);
            let newest = self.recent.last().map_or(0.0, |tracked| tracked.time);
            self.recent.retain(|tracked| newest - tracked.time < AVERAGING);
        }
        let interruption = self
            .interrupted
            .load(Ordering::Relaxed)
            .then(|| "the check was interrupted".to_owned());
        let Some(trouble) =
            interruption.or(self.latest.source().health(self.clock.now()).faults.pop())
        else {
            return Ok(());
        };
        self.fleet.stop(self.clock.as_mut());
        Err(Error::failure(trouble))
    }
}

/// How a marker lies, if that is too far from where the site says.
fn misplacement(rest: Offset) -> Option<String> {
    let (millimetres, degrees) = (rest.position().length() * 1000.0, rest.angle.abs().to_degrees());
    let way = if rest.angle > 0.0 { "counter-clockwise" } else { "clockwise" };
    let faults = [
        (rest.position().length() > MAX_SHIFT).then(|| format!("{millimetres:.0} mm off")),
        (rest.angle.abs() > MAX_SKEW).then(|| format!("askew by {degrees:.0}° {way}")),
    ];
    faults.into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))
}
