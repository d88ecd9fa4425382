//! Measures how quickly a ball slows where it rolls freely, and how it bounces off walls.

use botfield_core::{Rolling, Touched, Vec2};

use super::recording::{Recording, Run, TimedPose, windows};
use super::statistics::PairedValues;

/// A ball's velocity is measured over this many seconds.
const VELOCITY_SECONDS: f64 = 0.2;
/// A ball that is slower than this may come to rest while it is measured, in metres a second.
const MIN_SPEED: f64 = 0.06;
/// A ball that is near a wall for more seconds than this has rolled along it, or lain at it.
const MAX_BOUNCE_SECONDS: f64 = 0.5;
/// The least speed toward a wall at which a bounce is measured, in metres a second.
const MIN_CLOSING_SPEED: f64 = 0.12;

/// The measured and the simulated values of the balls' rolls and bounces.
#[derive(Debug, Clone, Default)]
pub(super) struct BallRolls {
    /// The decelerations, in metres a second squared.
    pub deceleration: PairedValues,
    /// The fractions of its closing speed with which a ball left a wall.
    pub restitution: PairedValues,
}

/// A ball's mean velocity between two pictures, and the time halfway between them.
#[derive(Clone, Copy)]
struct TimedVelocity {
    time: f64,
    velocity: Vec2,
}

impl TimedVelocity {
    fn of(window: &[TimedPose]) -> Option<Self> {
        let (first, last) = window.first().zip(window.last())?;
        let velocity = (last.pose.position() - first.pose.position()) / (last.time - first.time);
        (velocity.length() > MIN_SPEED)
            .then_some(Self { time: (first.time + last.time) / 2.0, velocity })
    }

    /// Returns the velocity at another time, if the ball slows by `deceleration`.
    fn at(self, time: f64, deceleration: f64) -> Vec2 {
        self.velocity - self.velocity.normalize() * deceleration * (time - self.time)
    }
}

impl BallRolls {
    /// Adds the rolls and bounces of the ball `body`, which the simulator has as `rolling`.
    pub fn add(&mut self, recording: &Recording, body: usize, rolling: Rolling) {
        let tick = recording.setup.tick;
        for run in &recording.runs {
            let spans = run.free_spans(body, tick);
            for span in &spans {
                let velocities: Vec<_> =
                    windows(span, VELOCITY_SECONDS).map(TimedVelocity::of).collect();
                for pair in velocities.chunks_exact(2) {
                    if let [Some(earlier), Some(later)] = pair {
                        let lost = earlier.velocity.length() - later.velocity.length();
                        self.deceleration
                            .add(lost / (later.time - earlier.time), rolling.deceleration());
                    }
                }
            }
            // The ball's own deceleration is used, so that a wrong one isn't blamed on the walls.
            let deceleration =
                self.deceleration.means().map_or(rolling.deceleration(), |it| it.measured);
            for pair in spans.windows(2) {
                let bounce = restitution(recording, run, body, [&pair[0], &pair[1]], deceleration);
                bounce.into_iter().for_each(|it| self.restitution.add(it, rolling.restitution));
            }
        }
    }
}

/// Returns the restitution of the bounce between two free rolls, if that was off one wall alone.
fn restitution(
    recording: &Recording,
    run: &Run,
    ball: usize,
    [before, after]: [&[TimedPose]; 2],
    deceleration: f64,
) -> Option<f64> {
    let (arrival, departure) = before.last().zip(after.first())?;
    let setup = &recording.setup;
    let tick_of = |time: f64| ((time + recording.camera_delay) / setup.tick) as usize;
    let ticks = run.ticks.get(tick_of(arrival.time)..=tick_of(departure.time))?;
    let mut touched =
        ticks.iter().flat_map(|tick| &tick.near).filter_map(|contact| match contact.with {
            Touched::Body(other) if other == ball => Some(Touched::Body(contact.body)),
            with => (contact.body == ball).then_some(with),
        });
    let first @ Touched::Wall(wall) = touched.next()? else { return None };
    if touched.any(|other| other != first) || departure.time - arrival.time > MAX_BOUNCE_SECONDS {
        return None;
    }
    let wall = setup.walls[wall];
    let normal = -wall.shape.offset_from(wall.pose, arrival.pose.position()).try_normalize()?;
    let from = before.iter().rposition(|it| it.time <= arrival.time - VELOCITY_SECONDS)?;
    let incoming = TimedVelocity::of(&before[from..])?;
    let outgoing = TimedVelocity::of(windows(after, VELOCITY_SECONDS).next()?)?;
    // The ball leaves more slowly than it came, so it was near the wall for longer afterwards.
    let [speed_in, speed_out] = [incoming, outgoing].map(|it| it.velocity.dot(normal).abs());
    let share_before = speed_out / (speed_in + speed_out);
    let time = arrival.time + (departure.time - arrival.time) * share_before;
    let closing = -incoming.at(time, deceleration).dot(normal);
    (closing > MIN_CLOSING_SPEED).then(|| outgoing.at(time, deceleration).dot(normal) / closing)
}
