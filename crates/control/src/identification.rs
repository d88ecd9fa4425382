//! Online system identification: fits a robot's delay and speed to its last second or so of
//! driving.
//!
//! Both are relative to the [`Profile`], which holds the arena's nominal delays and motor response.

use std::collections::VecDeque;

use botfield_core::{Body, DifferentialDrive, Drive, Pose, Vec2, direction, wrap_angle};

use super::Profile;
use super::odometry::Odometry;

/// The length of driving that is fitted. Longer is more certain, but notices a change later.
const WINDOW_SECONDS: f64 = 1.2;
/// The least time between samples, in seconds. Over less, noise would hide the motion.
const MIN_SAMPLE_SPACING: f64 = 0.06;
/// The spacing of the delays that are tried, in seconds.
const DELAY_STEP: f64 = 0.005;
/// The longest extra delay that is tried, in seconds.
const MAX_EXTRA_DELAY: f64 = 0.6;
/// The multiples of the profile's traction that are tried. Tyres that slip when a robot reverses
/// look much like a delay, and must not be corrected for as one.
const TRACTION_FACTORS: [f64; 3] = [1.0, 0.7, 0.45];
/// A fit is clearly better than another only if its squared error is under this fraction of the
/// other's. A steady drive fits every delay alike, so no delay is then clearly better.
const MAX_ERROR_RATIO: f64 = 0.3;
/// A clearly better fit must also reduce the squared error by this much, in square metres.
const MIN_IMPROVEMENT: f64 = 3e-5;
/// With fewer increments than this, the three unknowns would fit anything. They are the delay, and
/// the gains of the speed and of the rate of turn.
const MIN_INCREMENTS: usize = 6;
/// Below this fraction of the top speed, a wheel's speed depends more on friction than on its gain.
const MIN_SPEED_FRACTION: f64 = 0.3;
/// The least driving above that speed from which a gain is estimated.
const MIN_DRIVING_SECONDS: f64 = 0.5;
/// A robot follows its commands if its motion correlates with them by more than this.
const MIN_CORRELATION: f64 = 0.8;
/// The lowest gain that a fit may use.
const MIN_GAIN: f64 = 0.2;
/// The highest gain that a fit may use.
const MAX_GAIN: f64 = 4.0;
/// Two samples that are this many seconds apart, or more, give no increment.
const MAX_SAMPLE_GAP: f64 = 0.25;

/// What a window of driving reveals. A value that it can't determine is `None`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Identification {
    /// How much later than the profile says a command shows in the poses, in seconds. It is `None`
    /// unless it clearly differs from the assumed delay.
    pub extra_delay: Option<f64>,
    /// The robot's speed when it drives fairly straight, as a multiple of the profile's.
    pub gain: Option<f64>,
    /// Whether the robot's motion correlates with its commands, whatever its speed.
    pub follows_commands: Option<bool>,
}

/// A sliding window of one robot's recent commands and measured poses.
pub struct MotionWindow {
    wheels: DifferentialDrive,
    /// One odometry for each of [`TRACTION_FACTORS`].
    odometries: [Odometry; 3],
    /// The extra delay at which the total delay would be zero, in seconds.
    min_extra_delay: f64,
    /// The measured poses, oldest first.
    samples: VecDeque<PoseSample>,
}

#[derive(Clone, Copy)]
struct PoseSample {
    time: f64,
    pose: Pose,
    /// Whether the robot was clear of everything that could have blocked or pushed it.
    is_unobstructed: bool,
}

/// The motion from one sample to the next. In each vector, x is the distance driven forward, and y
/// is the distance by which the turn moves each wheel, both in metres.
struct Increment {
    seconds: f64,
    commanded: Vec2,
    measured: Vec2,
}

/// How well one delay explains the measured motion.
struct DelayFit<'a> {
    /// The extra delay, in seconds.
    delay: f64,
    /// The odometry whose traction fits best at this delay.
    odometry: &'a Odometry,
    /// The sum of squared residuals, in square metres.
    squared_error: f64,
}

impl MotionWindow {
    /// Creates an empty window, or returns `None` unless `body` has two wheels. `profile` must
    /// already be [discretised](Profile::discretised) for steps of `tick` seconds.
    pub fn new(body: &Body, profile: &Profile, tick: f64, now: f64) -> Option<Self> {
        let memory = WINDOW_SECONDS + MAX_EXTRA_DELAY + Profile::MAX_DELAY;
        let wheels = body.wheels()?;
        Some(Self {
            wheels,
            odometries: TRACTION_FACTORS.map(|factor| {
                let wheels = DifferentialDrive { traction: wheels.traction * factor, ..wheels };
                let body = Body { drive: Drive::Differential(wheels), ..*body };
                Odometry::new(&body, profile, tick, now, memory)
            }),
            min_extra_delay: -profile.delay(),
            samples: VecDeque::new(),
        })
    }

    /// Records the controls that were last sent. They apply until `horizon`, the time at which the
    /// next command takes effect.
    pub fn advance(&mut self, controls: [f64; 2], horizon: f64) {
        self.odometries.iter_mut().for_each(|odometry| odometry.extend(controls, horizon));
    }

    /// Records a pose that was measured at `time`. `is_unobstructed` is `false` if the robot may be
    /// touching something.
    pub fn observe(&mut self, pose: Pose, time: f64, is_unobstructed: bool) {
        match self.samples.back_mut() {
            Some(last) if time - last.time < MIN_SAMPLE_SPACING => {
                last.is_unobstructed &= is_unobstructed
            }
            _ => self.samples.push_back(PoseSample { time, pose, is_unobstructed }),
        }
        self.samples.retain(|sample| time - sample.time <= WINDOW_SECONDS);
    }

    /// Discards the measured poses, and keeps the commands.
    pub fn clear_measurements(&mut self) {
        self.samples.clear();
    }

    /// Fits the window. `assumed` is the extra delay that is already allowed for, in seconds.
    pub fn identify(&self, assumed: f64) -> Identification {
        let extra_delay = self.fit_delay(assumed);
        let is_fast = |metres: f64, seconds: f64| {
            metres > MIN_SPEED_FRACTION * self.wheels.top_speed * seconds
        };
        let delay = extra_delay.unwrap_or(assumed);
        let odometry = self.best_fit(delay).odometry;
        let increments = || self.increments(odometry, delay);
        let straight = LeastSquaresSums::over(increments().filter(
            |Increment { seconds, commanded, .. }| {
                is_fast(commanded.x.abs(), *seconds) && commanded.y.abs() < commanded.x.abs() / 2.0
            },
        ));
        let fast = LeastSquaresSums::over(increments().filter(
            |Increment { seconds, commanded, .. }| is_fast(commanded.abs().element_sum(), *seconds),
        ));
        Identification {
            extra_delay,
            gain: (straight.seconds >= MIN_DRIVING_SECONDS)
                .then(|| straight.product.x / straight.commanded.x),
            follows_commands: (fast.seconds >= MIN_DRIVING_SECONDS)
                .then(|| fast.correlation() > MIN_CORRELATION),
        }
    }

    /// Returns whether the window fits the extra delay `delay` clearly worse than `assumed`.
    pub fn contradicts(&self, delay: f64, assumed: f64) -> bool {
        is_clearly_worse(self.best_fit(delay).squared_error, self.best_fit(assumed).squared_error)
    }

    /// Returns the extra delay that fits clearly better than `assumed` does, if there is one.
    fn fit_delay(&self, assumed: f64) -> Option<f64> {
        if self.increments(&self.odometries[0], assumed).count() < MIN_INCREMENTS {
            return None;
        }
        let steps = (self.min_extra_delay / DELAY_STEP).ceil() as i32
            ..=(MAX_EXTRA_DELAY / DELAY_STEP) as i32;
        let tried = steps.map(|step| f64::from(step) * DELAY_STEP);
        let fits: Vec<DelayFit<'_>> = tried.map(|delay| self.best_fit(delay)).collect();
        let least = fits.iter().map(|fit| fit.squared_error).fold(f64::INFINITY, f64::min);
        // A robot that oscillates also fits a delay that is a whole period longer, so of the local
        // minima the one nearest to the assumed delay is taken.
        let minima = fits.windows(3).filter(|three| {
            three[1].squared_error <= three[0].squared_error.min(three[2].squared_error)
        });
        let nearest = minima
            .map(|three| &three[1])
            .filter(|fit| !is_clearly_worse(fit.squared_error, least))
            .min_by(|a, b| (a.delay - assumed).abs().total_cmp(&(b.delay - assumed).abs()))?;
        is_clearly_worse(self.best_fit(assumed).squared_error, nearest.squared_error)
            .then_some(nearest.delay)
    }

    /// Fits `delay` with each traction, and returns the best.
    fn best_fit(&self, delay: f64) -> DelayFit<'_> {
        let [first, others @ ..] = self.odometries.each_ref().map(|odometry| DelayFit {
            delay,
            odometry,
            squared_error: self.squared_error(odometry, delay),
        });
        others.into_iter().fold(first, |best, other| {
            if other.squared_error < best.squared_error { other } else { best }
        })
    }

    /// Returns the sum of squared residuals, once the speed and the rate of turn each have their
    /// best gain.
    fn squared_error(&self, odometry: &Odometry, delay: f64) -> f64 {
        let LeastSquaresSums { commanded, product, measured, .. } =
            LeastSquaresSums::over(self.increments(odometry, delay));
        // Without bounds, a negative gain would fit an oscillation at a delay of half a period.
        let gains = (product / commanded.max(Vec2::splat(1e-12)))
            .clamp(Vec2::splat(MIN_GAIN), Vec2::splat(MAX_GAIN));
        (measured - 2.0 * gains * product + gains * gains * commanded).element_sum()
    }

    fn increments(&self, odometry: &Odometry, delay: f64) -> impl Iterator<Item = Increment> {
        let travel = |from: Pose, to: Pose| {
            let turn = wrap_angle(to.angle - from.angle);
            let ahead = direction(from.angle + turn / 2.0).dot(to.position() - from.position());
            Vec2::new(ahead, turn * self.wheels.wheelbase / 2.0)
        };
        let commanded = move |sample: &PoseSample| {
            let predicted = odometry.at(sample.time - delay);
            Pose::at(predicted.position, predicted.angle)
        };
        let pairs = self.samples.iter().zip(self.samples.iter().skip(1));
        // Across a gap in the measurements, a robot may have turned by any number of half turns.
        let usable = pairs.filter(|(from, to)| {
            from.is_unobstructed && to.is_unobstructed && to.time - from.time < MAX_SAMPLE_GAP
        });
        usable.map(move |(from, to)| Increment {
            seconds: to.time - from.time,
            commanded: travel(commanded(from), commanded(to)),
            measured: travel(from.pose, to.pose),
        })
    }
}

fn is_clearly_worse(error: f64, other: f64) -> bool {
    other < MAX_ERROR_RATIO * error && error - other > MIN_IMPROVEMENT
}

/// The sums of squares and of products that a least-squares fit needs.
#[derive(Default)]
struct LeastSquaresSums {
    /// The total duration of the increments.
    seconds: f64,
    /// The sum of the squared commanded motions.
    commanded: Vec2,
    /// The sum of the commanded motions times the measured ones.
    product: Vec2,
    /// The sum of the squared measured motions.
    measured: Vec2,
}

impl LeastSquaresSums {
    fn over(increments: impl Iterator<Item = Increment>) -> Self {
        increments.fold(Self::default(), |sums, Increment { seconds, commanded, measured }| Self {
            seconds: sums.seconds + seconds,
            commanded: sums.commanded + commanded * commanded,
            product: sums.product + commanded * measured,
            measured: sums.measured + measured * measured,
        })
    }

    fn correlation(&self) -> f64 {
        self.product.element_sum()
            / (self.commanded.element_sum() * self.measured.element_sum()).sqrt()
    }
}
