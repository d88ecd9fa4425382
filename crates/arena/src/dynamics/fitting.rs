//! The least-squares problem that sets the model against a log.
//!
//! In windows of a second, the distance driven and the angle turned are set against the model's, each
//! less its mean. So no error adds up, and no one noisy pose anchors a window.

use std::ops::Range;

use botfield_control::Profile;
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, RobotValues};

use super::log::Log;
use super::model::{FIRM, Model};
use crate::least_squares::{Problem, Solution};

/// The errors within a window hang together, so it counts as only this many measurements.
const WORTH: f64 = 3.0;
/// No log is believed to better than these metres and radians.
const FINEST: [f64; 2] = [1e-4, 5e-4];
/// A window that is this many times as far off as the usual one counts half: a bump, or a lost command.
const OUTLIER: f64 = 3.0;
/// The weight of what must hold exactly.
const STIFF: f64 = 1e5;

pub(super) struct Fitting<'a> {
    pub log: &'a Log,
    windows: &'a [Range<usize>],
    measured: Vec<[f64; 2]>,
    pub guess: Vec<f64>,
    pub has_equal_motors: bool,
    /// For each window, of the distance and of the angle.
    weights: Vec<[f64; 2]>,
}

impl<'a> Fitting<'a> {
    pub fn new(log: &'a Log, windows: &'a [Range<usize>]) -> Result<Self> {
        let mut fitting = Self {
            log,
            windows,
            measured: log.progress(),
            guess: Vec::new(),
            has_equal_motors: false,
            weights: Vec::new(),
        };
        fitting.guess = fitting.first_guess()?;
        Ok(fitting)
    }

    fn channel(&self, values: &[[f64; 2]], channel: usize) -> impl Iterator<Item = f64> {
        self.windows.iter().flat_map(move |window| centred(&values[window.clone()], channel))
    }

    fn errors(&self, model: &Model) -> Vec<[f64; 2]> {
        model.errors(self.log, &self.measured)
    }

    /// Tries delays. For each, speed and rate of turn are plain multiples of the commands'.
    fn first_guess(&self) -> Result<Vec<f64>> {
        const LAG: f64 = 0.05;
        let tries = (0..=25).map(|step| {
            let delay = Profile::MAX_DELAY * f64::from(step) / 25.0;
            let unit =
                Model::from_values(&Model::plain_values(delay, 2.0, 1.0, LAG)).progress(self.log);
            let sums = [0, 1].map(|channel| {
                let pairs = self.channel(&unit, channel).zip(self.channel(&self.measured, channel));
                pairs.fold([0.0; 3], |[xx, xy, yy], (x, y)| [xx + x * x, xy + x * y, yy + y * y])
            });
            let all = sums[0][0] + sums[1][0];
            let explained =
                sums.map(|[xx, xy, yy]| xy * xy / (xx * yy + 1e-30) * xx / (all + 1e-30));
            (
                explained[0] + explained[1],
                delay,
                sums.map(|[xx, xy, _]| (xx > 1e-3 * all).then(|| xy / xx)),
            )
        });
        let (_, delay, slopes) = tries.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        const USUAL_WHEELBASE: f64 = 0.15;
        let (gain, wheelbase) = match slopes {
            [Some(speed), Some(spin)] => (speed, 2.0 * speed / spin),
            [Some(speed), None] => (speed, USUAL_WHEELBASE),
            [None, Some(spin)] => (spin * USUAL_WHEELBASE / 2.0, USUAL_WHEELBASE),
            [None, None] => {
                return Err(Error::input("the robot is never driven freely")
                    .hint("it must drive and turn for some seconds, touching nothing"));
            }
        };
        if !(gain > 0.0 && wheelbase > 0.0 && wheelbase.is_finite()) {
            return Err(unexplained("it stands still, or goes or turns against its commands"));
        }
        Ok(Model::plain_values(delay, wheelbase, gain, LAG))
    }

    /// Weighs the windows by how well they fit, and fits again.
    pub fn refine(&mut self, mut values: Vec<f64>, rounds: usize) -> Solution {
        for _ in 1..rounds {
            values = self.refine(values, 1).values;
        }
        let errors = self.errors(&Model::from_values(&values));
        let sizes = |window: &Range<usize>| {
            [0, 1].map(|channel| rms(centred(&errors[window.clone()], channel)))
        };
        let sizes: Vec<[f64; 2]> = self.windows.iter().map(sizes).collect();
        let usual = [0, 1]
            .map(|channel| median(sizes.iter().map(|size| size[channel])).max(FINEST[channel]));
        let weights = sizes.iter().zip(self.windows).map(|(size, window)| {
            let oddness = (size[0] / usual[0]).max(size[1] / usual[1]) / OUTLIER;
            usual.map(|usual| {
                (WORTH / window.len() as f64 / (1.0 + oddness * oddness)).sqrt() / usual
            })
        });
        self.weights = weights.collect();
        self.problem(values[Model::TRACTION] < FIRM).minimise(values)
    }

    pub fn problem(&self, slips: bool) -> Problem<'_> {
        let mut problem = Problem::default();
        let free = (0..self.guess.len()).filter(|index| slips || *index != Model::TRACTION);
        problem.add(free.clone(), |values| {
            let errors = self.errors(&Model::from_values(values));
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
        for pair in [Model::GAINS, Model::DEAD_BANDS, Model::LAGS]
            .into_iter()
            .filter(|_| self.has_equal_motors)
        {
            problem.add(pair, move |values| vec![(values[pair[0]] - values[pair[1]]) * STIFF]);
        }
        // These are far wider than any robots differ. They only hold what the log leaves open.
        for index in free.filter(|index| *index != Model::TRACTION) {
            let is_size = index == Model::WHEELBASE || Model::GAINS.contains(&index);
            problem.expect(index, self.guess[index], if is_size { self.guess[index] } else { 0.3 });
            problem.keep_non_negative(index);
        }
        problem
    }

    /// The acceleration that the motors ask for in their hardest change of speed.
    pub fn hardest_pull(&self, values: &[f64]) -> f64 {
        let model = Model::from_values(values);
        let pulls = model.wheels(self.log).into_iter().zip(&self.log.samples).flat_map(
            |(wheels, sample)| {
                let wanted = model.steady_speeds(self.log.powers_at(sample.time - model.delay));
                [0, 1].map(|side| {
                    (wanted[side] - wheels[side].speed).abs() / model.motors[side].lag.max(0.01)
                })
            },
        );
        pulls.fold(0.1, f64::max)
    }

    pub fn require_a_match(&self, model: &Model) -> Result<()> {
        let size = |values: &[[f64; 2]], window: &Range<usize>| {
            let [along, turn] =
                [0, 1].map(|channel| rms(centred(&values[window.clone()], channel)));
            along.hypot(turn * model.wheelbase / 2.0)
        };
        let errors = self.errors(model);
        let [missed, moved] = [&errors, &self.measured]
            .map(|values| self.windows.iter().map(|window| size(values, window)).sum::<f64>());
        let gain = (model.gains[0] + model.gains[1]) / 2.0;
        if missed.is_nan() || missed >= 0.5 * moved {
            Err(unexplained("the best model misses over half of its motion"))
        } else if !RobotValues::TOP_SPEED.contains(&gain)
            || !RobotValues::WHEELBASE.contains(&model.wheelbase)
        {
            Err(unexplained(&format!(
                "it would have a top speed of {gain:.3} m/s and a wheelbase of {:.3} m",
                model.wheelbase
            )))
        } else {
            Ok(())
        }
    }
}

fn unexplained(sign: &str) -> Error {
    Error::input(format!("the robot's motion doesn't follow from its commands: {sign}"))
        .hint("a log needs seconds, metres, and radians counter-clockwise from +x, with `left` and `right` the right way round")
        .hint("on a site, `botfield robots check` finds faults in the wiring")
}

/// One channel of some samples, less its mean.
fn centred(values: &[[f64; 2]], channel: usize) -> impl Iterator<Item = f64> {
    let mean = values.iter().map(|value| value[channel]).sum::<f64>() / values.len() as f64;
    values.iter().map(move |value| value[channel] - mean)
}
