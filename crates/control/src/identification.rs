//! Fits a robot's delay and speed to its last second or so of driving, while it plays.

use std::collections::VecDeque;

use botfield_core::{DifferentialDrive, Drive, Pose, Vec2, direction, wrap_angle};

use super::Profile;
use super::odometry::Odometry;

/// Seconds of driving that are fitted. More is surer, and notices a change later.
const WINDOW: f64 = 1.2;
/// Seconds between the pictures that are used, at least. Over less, noise would hide the motion.
const SPACING: f64 = 0.06;
/// The delays that are tried are this many seconds apart, up to the most.
const DELAY_STEP: f64 = 0.005;
const MOST_DELAY: f64 = 0.6;
/// The shares of the profile's traction that are tried. Tyres that slip when a robot reverses look
/// much like a delay, and must not be corrected for as one.
const TRACTIONS: [f64; 3] = [1.0, 0.7, 0.45];
/// A delay is believed if it leaves at most this share of the squared error, and takes at least
/// these square metres off it. A steady drive fits every delay alike, and so passes neither.
const ERROR_LEFT: f64 = 0.3;
const LEAST_IMPROVEMENT: f64 = 3e-5;
/// With fewer increments than this, a delay and two gains would fit anything.
const LEAST_INCREMENTS: usize = 6;
/// Under this share of the top speed, friction says more about a wheel's speed than its gain does.
const BRISK: f64 = 0.3;
/// Seconds of brisk driving that a speed is measured over, at least.
const ENOUGH: f64 = 0.5;

/// What a window shows. A value that its driving can't determine is absent.
#[derive(Debug, Clone, Copy, Default)]
pub struct Identification {
    /// Seconds by which a command shows later than the profile says, if that differs from what was assumed.
    pub extra_delay: Option<f64>,
    /// Its speed when it drives fairly straight, as a multiple of the profile's.
    pub gain: Option<f64>,
    /// Whether its motion has the shape of its commands, whatever its speed.
    pub follows_commands: Option<bool>,
}

/// A robot's recent commands, and the pictures of it.
pub struct MotionWindow {
    wheels: DifferentialDrive,
    /// One for each of [`TRACTIONS`].
    odometries: [Odometry; 3],
    least_delay: f64,
    /// Oldest first.
    samples: VecDeque<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    time: f64,
    pose: Pose,
    is_free: bool,
}

/// From one sample to the next. Each vector holds the metres ahead, and the metres by which the
/// turn moves each wheel.
struct Increment {
    seconds: f64,
    commanded: Vec2,
    seen: Vec2,
}

impl MotionWindow {
    /// `profile` is one that was [stepped](Profile::stepped) by `tick`.
    pub fn new(wheels: DifferentialDrive, profile: &Profile, tick: f64, now: f64) -> Self {
        let memory = WINDOW + MOST_DELAY + Profile::MAX_DELAY;
        Self {
            wheels,
            odometries: TRACTIONS.map(|share| {
                let wheels = DifferentialDrive { traction: wheels.traction * share, ..wheels };
                Odometry::new(Drive::Differential(wheels), profile, tick, now, memory)
            }),
            least_delay: -profile.delay(),
            samples: VecDeque::new(),
        }
    }

    /// Takes the commands that were last sent, and the moment at which the next take effect.
    pub fn advance(&mut self, controls: [f64; 2], horizon: f64) {
        self.odometries.iter_mut().for_each(|odometry| odometry.extend(controls, horizon));
    }

    /// Takes a picture of the robot. It `is_free` unless it may be touching something.
    pub fn observe(&mut self, pose: Pose, time: f64, is_free: bool) {
        match self.samples.back_mut() {
            Some(last) if time - last.time < SPACING => last.is_free &= is_free,
            _ => self.samples.push_back(Sample { time, pose, is_free }),
        }
        self.samples.retain(|sample| time - sample.time <= WINDOW);
    }

    pub fn forget_pictures(&mut self) {
        self.samples.clear();
    }

    /// `assumed` is the extra delay that is allowed for already.
    pub fn identify(&self, assumed: f64) -> Identification {
        let extra_delay = self.delay(assumed);
        let is_brisk = |metres: f64, seconds: f64| metres > BRISK * self.wheels.top_speed * seconds;
        let delay = extra_delay.unwrap_or(assumed);
        let (odometry, _) = self.best_fit(delay);
        let increments = || self.increments(odometry, delay);
        let straight = Sums::of(increments().filter(|Increment { seconds, commanded, .. }| {
            is_brisk(commanded.x.abs(), *seconds) && commanded.y.abs() < commanded.x.abs() / 2.0
        }));
        let brisk = Sums::of(increments().filter(|Increment { seconds, commanded, .. }| {
            is_brisk(commanded.abs().element_sum(), *seconds)
        }));
        Identification {
            extra_delay,
            gain: (straight.seconds >= ENOUGH).then(|| straight.product.x / straight.commanded.x),
            follows_commands: (brisk.seconds >= ENOUGH).then(|| brisk.correlation() > 0.8),
        }
    }

    /// Whether its driving fits `delay` clearly worse than `assumed`.
    pub fn contradicts(&self, delay: f64, assumed: f64) -> bool {
        is_clearly_worse(self.best_fit(delay).1, self.best_fit(assumed).1)
    }

    /// The delay that fits clearly better than `assumed` does, if there is one.
    fn delay(&self, assumed: f64) -> Option<f64> {
        if self.increments(&self.odometries[0], assumed).count() < LEAST_INCREMENTS {
            return None;
        }
        let steps =
            (self.least_delay / DELAY_STEP).ceil() as i32..=(MOST_DELAY / DELAY_STEP) as i32;
        let tried = steps.map(|step| f64::from(step) * DELAY_STEP);
        let errors: Vec<(f64, f64)> = tried.map(|delay| (delay, self.best_fit(delay).1)).collect();
        let least = errors.iter().map(|(_, error)| *error).fold(f64::INFINITY, f64::min);
        // A robot that swings to and fro fits a delay of one more swing too, so the nearest minimum wins.
        let minima = errors.windows(3).filter(|three| three[1].1 <= three[0].1.min(three[2].1));
        let (delay, error) = minima
            .map(|three| three[1])
            .filter(|(_, error)| !is_clearly_worse(*error, least))
            .min_by(|a, b| (a.0 - assumed).abs().total_cmp(&(b.0 - assumed).abs()))?;
        is_clearly_worse(self.best_fit(assumed).1, error).then_some(delay)
    }

    /// The odometry that fits best with this delay, and its squared error.
    fn best_fit(&self, delay: f64) -> (&Odometry, f64) {
        let [first, others @ ..] = self
            .odometries
            .each_ref()
            .map(|odometry| (odometry, self.squared_error(odometry, delay)));
        others.into_iter().fold(first, |best, other| if other.1 < best.1 { other } else { best })
    }

    /// What is left unexplained, once the speed and the rate of turn each have their best gain.
    fn squared_error(&self, odometry: &Odometry, delay: f64) -> f64 {
        let Sums { commanded, product, seen, .. } = Sums::of(self.increments(odometry, delay));
        // Unbounded, the gains would explain a swing by its opposite, half a period away.
        let gains =
            (product / commanded.max(Vec2::splat(1e-12))).clamp(Vec2::splat(0.2), Vec2::splat(4.0));
        (seen - 2.0 * gains * product + gains * gains * commanded).element_sum()
    }

    fn increments(&self, odometry: &Odometry, delay: f64) -> impl Iterator<Item = Increment> {
        let travel = |from: Pose, to: Pose| {
            let turn = wrap_angle(to.angle - from.angle);
            let ahead = direction(from.angle + turn / 2.0).dot(to.position() - from.position());
            Vec2::new(ahead, turn * self.wheels.wheelbase / 2.0)
        };
        let commanded = move |sample: &Sample| {
            let waypoint = odometry.at(sample.time - delay);
            Pose::at(waypoint.position, waypoint.angle)
        };
        let pairs = self.samples.iter().zip(self.samples.iter().skip(1));
        // Across a gap in the pictures, a robot may have turned by any number of half turns.
        let usable =
            pairs.filter(|(from, to)| from.is_free && to.is_free && to.time - from.time < 0.25);
        usable.map(move |(from, to)| Increment {
            seconds: to.time - from.time,
            commanded: travel(commanded(from), commanded(to)),
            seen: travel(from.pose, to.pose),
        })
    }
}

fn is_clearly_worse(error: f64, other: f64) -> bool {
    other < ERROR_LEFT * error && error - other > LEAST_IMPROVEMENT
}

/// The sums of squares and of products that a least-squares fit needs.
#[derive(Default)]
struct Sums {
    seconds: f64,
    commanded: Vec2,
    product: Vec2,
    seen: Vec2,
}

impl Sums {
    fn of(increments: impl Iterator<Item = Increment>) -> Self {
        increments.fold(Self::default(), |sums, Increment { seconds, commanded, seen }| Self {
            seconds: sums.seconds + seconds,
            commanded: sums.commanded + commanded * commanded,
            product: sums.product + commanded * seen,
            seen: sums.seen + seen * seen,
        })
    }

    fn correlation(&self) -> f64 {
        self.product.element_sum() / (self.commanded.element_sum() * self.seen.element_sum()).sqrt()
    }
}
