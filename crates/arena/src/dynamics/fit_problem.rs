//! The least-squares problem that fits the drive model to a motion log.
//!
//! The log is cut into windows of a second. In each, the distance driven and the angle turned are
//! compared with the model's, after subtracting their means. Errors therefore don't accumulate, and
//! no single noisy pose offsets a whole window.

use std::ops::Range;

use botfield_control::{NO_SLIP_TRACTION, Profile, Quantity};
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, RobotValues};

use super::drive_model::DriveModel;
use super::motion_log::MotionLog;
use super::parameters::{self, DEAD_BANDS, FRICTIONS, GAINS, LAGS, TERMS, TRACTION};
use crate::least_squares::{Problem, Solution};

/// Residuals within a window are correlated, so it counts as only this many measurements.
const MEASUREMENTS_PER_WINDOW: f64 = 3.0;
/// The lowest noise that a log's distances are assumed to have, in metres.
const MIN_DISTANCE_NOISE: f64 = 1e-4;
/// The lowest noise that a log's angles are assumed to have, in radians.
const MIN_ANGLE_NOISE: f64 = 5e-4;
/// A window with this many times the median residual gets half the weight. It probably holds a bump
/// or a lost command.
const OUTLIER_RATIO: f64 = 3.0;
/// The weight of a residual that acts as an equality constraint.
const CONSTRAINT_WEIGHT: f64 = 1e5;
/// The part of the dead band that isn't friction is the driver's. This is the standard deviation of
/// its difference between the two motors, as a share of full power.
const DRIVER_MISMATCH: f64 = 0.01;
/// A channel with under this share of all commanded motion gives no starting guess.
const MIN_COMMANDED_SHARE: f64 = 1e-3;
/// Keeps a divisor from being 0.
const TINY: f64 = 1e-30;

/// The sums for a linear regression of y on x.
#[derive(Clone, Copy, Default)]
struct RegressionSums {
    xx: f64,
    xy: f64,
    yy: f64,
}

/// The data and weights of one fit. Channel 0 is the distance, and channel 1 is the angle.
#[derive(Clone)]
pub(super) struct FitProblem<'a> {
    pub log: &'a MotionLog,
    pub windows: &'a [Range<usize>],
    /// The metres driven and the radians turned up to each measured pose.
    measured: Vec<[f64; 2]>,
    pub initial_guess: Vec<f64>,
    /// Whether both motors are constrained to have the same parameters.
    pub has_equal_motors: bool,
    /// Whether the terms beyond the basic parameters are fitted, or keep their values.
    pub fits_terms: bool,
    /// The weight of each window's two channels.
    weights: Vec<[f64; 2]>,
}

impl<'a> FitProblem<'a> {
    pub fn new(log: &'a MotionLog, windows: &'a [Range<usize>]) -> Result<Self> {
        let mut fit_problem = Self {
            log,
            windows,
            measured: log.odometry(),
            initial_guess: Vec::new(),
            has_equal_motors: false,
            fits_terms: false,
            weights: Vec::new(),
        };
        fit_problem.initial_guess = fit_problem.guess_parameters()?;
        Ok(fit_problem)
    }

    /// Returns one channel of `values` in every window, less that window's mean.
    fn channel(&self, values: &[[f64; 2]], channel: usize) -> impl Iterator<Item = f64> {
        self.windows.iter().flat_map(move |window| centred(&values[window.clone()], channel))
    }

    fn residuals(&self, model: &DriveModel) -> Vec<[f64; 2]> {
        model.residuals(self.log, &self.measured)
    }

    /// Finds starting parameters by a grid search over the delay. At each delay, the speed and the
    /// turn rate are regressed linearly on the commands.
    fn guess_parameters(&self) -> Result<Vec<f64>> {
        const TYPICAL_LAG: f64 = 0.05;
        const DELAY_STEPS: u32 = 25;
        // With these, the model's speed is the commands' mean, and its turn rate half their
        // difference.
        const UNIT_GAIN: f64 = 1.0;
        const UNIT_WHEELBASE: f64 = 2.0;
        let candidates = (0..=DELAY_STEPS).map(|step| {
            let delay = Profile::MAX_DELAY * f64::from(step) / f64::from(DELAY_STEPS);
            let bare = MotionLog::default();
            let unit =
                parameters::symmetric(&bare, [delay, UNIT_WHEELBASE, UNIT_GAIN, TYPICAL_LAG]);
            let commanded = parameters::model(&unit, &bare).odometry(self.log);
            let sums = [0, 1].map(|channel| {
                let pairs =
                    self.channel(&commanded, channel).zip(self.channel(&self.measured, channel));
                pairs.fold(RegressionSums::default(), |RegressionSums { xx, xy, yy }, (x, y)| {
                    RegressionSums { xx: xx + x * x, xy: xy + x * y, yy: yy + y * y }
                })
            });
            let total_xx = sums[0].xx + sums[1].xx;
            // A delay's score is each channel's R², weighted by its share of the commanded motion.
            let explained = sums.map(|RegressionSums { xx, xy, yy }| {
                xy * xy / (xx * yy + TINY) * xx / (total_xx + TINY)
            });
            (
                explained[0] + explained[1],
                delay,
                sums.map(|RegressionSums { xx, xy, .. }| {
                    (xx > MIN_COMMANDED_SHARE * total_xx).then(|| xy / xx)
                }),
            )
        });
        let (_, delay, coefficients) =
            candidates.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        const TYPICAL_WHEELBASE: f64 = 0.15;
        let (gain, wheelbase) = match coefficients {
            [Some(speed), Some(spin)] => (speed, UNIT_WHEELBASE * speed / spin),
            [Some(speed), None] => (speed, TYPICAL_WHEELBASE),
            [None, Some(spin)] => (spin * TYPICAL_WHEELBASE / UNIT_WHEELBASE, TYPICAL_WHEELBASE),
            [None, None] => {
                return Err(Error::input("the robot is never driven freely")
                    .hint("it must drive and turn for some seconds, touching nothing"));
            }
        };
        if !(gain > 0.0 && wheelbase > 0.0 && wheelbase.is_finite()) {
            return Err(mismatch_error("it stands still, or goes or turns against its commands"));
        }
        Ok(parameters::symmetric(self.log, [delay, wheelbase, gain, TYPICAL_LAG]))
    }

    /// Runs `rounds` of iteratively reweighted least squares, starting from `values`.
    pub fn refine(&mut self, mut values: Vec<f64>, rounds: usize) -> Solution {
        for _ in 1..rounds {
            values = self.refine(values, 1).values;
        }
        let rms_errors = self.window_errors(&values);
        let noise_floor = [MIN_DISTANCE_NOISE, MIN_ANGLE_NOISE];
        let typical = [0, 1].map(|channel| {
            median(rms_errors.iter().map(|size| size[channel])).max(noise_floor[channel])
        });
        let weights = rms_errors.iter().zip(self.windows).map(|(size, window)| {
            let outlier_score = (size[0] / typical[0]).max(size[1] / typical[1]) / OUTLIER_RATIO;
            typical.map(|typical| {
                (MEASUREMENTS_PER_WINDOW
                    / window.len() as f64
                    / (1.0 + outlier_score * outlier_score))
                    .sqrt()
                    / typical
            })
        });
        self.weights = weights.collect();
        self.minimise(values)
    }

    /// Returns the RMS residual of each window's two channels.
    fn window_errors(&self, values: &[f64]) -> Vec<[f64; 2]> {
        let errors = self.residuals(&parameters::model(values, self.log));
        let of_window = |window: &Range<usize>| {
            [0, 1].map(|channel| rms(centred(&errors[window.clone()], channel)))
        };
        self.windows.iter().map(of_window).collect()
    }

    /// Minimises the cost with the current weights, starting from `values`.
    pub fn minimise(&self, values: Vec<f64>) -> Solution {
        self.problem(slips(&values)).minimise(values)
    }

    /// Returns the cost of `values` with the current weights.
    pub fn cost(&self, values: &[f64]) -> f64 {
        self.problem(slips(values)).cost(values)
    }

    /// Whether a parameter is fitted, if the tyres `slip` or not.
    pub fn is_free(&self, index: usize, slips: bool) -> bool {
        let is_shown = match parameters::quantity(index) {
            Quantity::Traction | Quantity::TractionBias => slips,
            Quantity::SpinTraction => slips && self.log.radius.is_some(),
            // It doesn't show in the distance or the angle, and has a regression of its own.
            Quantity::SideSlip => false,
            _ => true,
        };
        is_shown && (self.fits_terms || !TERMS.contains(&index))
    }

    /// Builds the problem with the current weights. The traction is free only if `slips`.
    pub fn problem(&self, slips: bool) -> Problem<'_> {
        let mut problem = Problem::default();
        problem.has_kinks = true;
        let free = (0..TERMS.end).filter(|index| self.is_free(*index, slips));
        problem.add(free.clone(), |values| {
            let errors = self.residuals(&parameters::model(values, self.log));
            let mut residuals = Vec::with_capacity(2 * errors.len());
            for (window, weights) in self.windows.iter().zip(&self.weights) {
                for (channel, weight) in weights.iter().enumerate() {
                    residuals.extend(
                        centred(&errors[window.clone()], channel).map(|error| error * weight),
                    );
                }
            }
            residuals
        });
        for pair in [GAINS, DEAD_BANDS, LAGS].into_iter().filter(|_| self.has_equal_motors) {
            problem.add(pair, move |values| {
                vec![(values[pair[0]] - values[pair[1]]) * CONSTRAINT_WEIGHT]
            });
        }
        if self.fits_terms {
            problem.add(DEAD_BANDS.into_iter().chain(FRICTIONS), |values| {
                let [left, right] =
                    [0, 1].map(|side| values[DEAD_BANDS[side]] - values[FRICTIONS[side]]);
                vec![(left - right) / DRIVER_MISMATCH]
            });
        }
        for index in free {
            let mean = self.initial_guess[index];
            problem.add_prior(index, mean, parameters::prior_deviation(index, mean));
            problem.keep_within(index, parameters::bounds(index));
        }
        problem
    }

    /// Returns the highest acceleration that the motors demand in the log, in m/s².
    pub fn peak_acceleration(&self, values: &[f64]) -> f64 {
        /// This floor keeps the result above 0.
        const MIN_ACCELERATION: f64 = 0.1;
        const STEP_SECONDS: f64 = 0.01;
        let model = parameters::model(values, self.log);
        let states = model.states(self.log).into_iter().zip(&self.log.samples);
        let accelerations = states.flat_map(|(state, sample)| {
            let (powers, supply) = self.log.sent_at(sample.time - model.delay);
            let mut next = state.drive;
            model.dynamics.advance(&mut next, powers, supply, STEP_SECONDS);
            [0, 1].map(|side| (next.speeds[side] - state.drive.speeds[side]).abs() / STEP_SECONDS)
        });
        accelerations.fold(MIN_ACCELERATION, f64::max)
    }

    /// Returns the share of the measured motion that the model misses.
    pub fn unexplained_share(&self, model: &DriveModel) -> f64 {
        // The RMS motion in a window, in metres. A turn counts as the distance that a wheel rolls.
        let rms_motion = |values: &[[f64; 2]], window: &Range<usize>| {
            let [along, turn] =
                [0, 1].map(|channel| rms(centred(&values[window.clone()], channel)));
            along.hypot(turn * model.dynamics.wheelbase / 2.0)
        };
        let [missed, measured] = [&self.residuals(model), &self.measured].map(|values| {
            self.windows.iter().map(|window| rms_motion(values, window)).sum::<f64>()
        });
        missed / measured
    }
}

/// Whether the tyres can slip with these parameters.
pub(super) fn slips(values: &[f64]) -> bool {
    values[TRACTION] < NO_SLIP_TRACTION
}

/// Fails if the model leaves half of the motion `unexplained`, or describes an impossible robot.
pub(super) fn require_plausible(model: &DriveModel, unexplained: f64) -> Result<()> {
    let model = model.dynamics;
    let gain = (model.gains[0] + model.gains[1]) / 2.0;
    if unexplained.is_nan() || unexplained >= 0.5 {
        Err(mismatch_error("the best model misses over half of its motion"))
    } else if !RobotValues::TOP_SPEED.contains(&gain)
        || !RobotValues::WHEELBASE.contains(&model.wheelbase)
    {
        Err(mismatch_error(&format!(
            "it would have a top speed of {gain:.3} m/s and a wheelbase of {:.3} m",
            model.wheelbase
        )))
    } else {
        Ok(())
    }
}

fn mismatch_error(evidence: &str) -> Error {
    Error::input(format!("the robot's motion doesn't follow from its commands: {evidence}"))
        .hint("a log needs seconds, metres, and radians counter-clockwise from +x, with `left` and `right` the right way round")
        .hint("on a site, `botfield robots check` finds faults in the wiring")
}

/// Returns one channel of some samples, less its mean.
fn centred(values: &[[f64; 2]], channel: usize) -> impl Iterator<Item = f64> {
    let mean = values.iter().map(|value| value[channel]).sum::<f64>() / values.len() as f64;
    values.iter().map(move |value| value[channel] - mean)
}
