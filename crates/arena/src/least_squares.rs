//! A Levenberg-Marquardt solver for problems in which each residual depends on few parameters.

use std::ops::RangeInclusive;

use nalgebra::{DMatrix, DVector};

/// The finite-difference step, which suits parameters of a size near 1.
const DIFFERENCE_STEP: f64 = 1e-6;
/// Fits of good data take a few dozen iterations. More would only delay the refusal of bad data.
const MAX_ITERATIONS: usize = 200;
/// The lowest damping, which only keeps rounding errors from making the equations singular.
const MIN_DAMPING: f64 = 1e-12;
/// A fit has converged if an undamped step promises to lower the cost by less than this. The cost
/// is in squared standard deviations, so no parameter is then over one from the minimum. Most fits
/// end far nearer, but one may stop this far off at a kink in the cost.
const MAX_REMAINING_COST: f64 = 1.0;
/// The same if the cost has many kinks, where a step promises what it can't deliver. It leaves each
/// of 20 parameters within one standard deviation.
const MAX_REMAINING_COST_AT_KINKS: f64 = 10.0;
/// With many kinks, a step is negligible if it lowers the cost by less than this.
const NEGLIGIBLE_COST_AT_KINKS: f64 = 0.2;
/// The damping of the first step, as a share of the normal matrix's diagonal.
const INITIAL_DAMPING: f64 = 1e-4;
/// The damping is divided by this after a step that lowers the cost.
const DAMPING_DECREASE: f64 = 10.0;
/// The damping is multiplied by this after a step that doesn't.
const DAMPING_INCREASE: f64 = 4.0;
/// The damping is multiplied by this if the equations can't be solved.
const SINGULAR_DAMPING_INCREASE: f64 = 10.0;
/// A step is negligible if it promises to lower the cost by less than this share.
const NEGLIGIBLE_IMPROVEMENT: f64 = 1e-8;
/// Is added to the cost in that test, so that a fit with a cost of 0 ends too.
const COST_FLOOR: f64 = 1e-4;
/// Is added to the normal matrix's diagonal, so that an unused parameter doesn't make it singular.
const REGULARISATION: f64 = 1e-9;

type Residuals<'a> = Box<dyn Fn(&[f64]) -> Vec<f64> + 'a>;

/// A sum of squared residuals, each scaled to a standard deviation of about 1. A parameter that no
/// term lists keeps its value.
#[derive(Default)]
pub struct Problem<'a> {
    /// Each term's free parameters and residual function.
    terms: Vec<(Vec<usize>, Residuals<'a>)>,
    /// Each bounded parameter, with its lowest and its highest value.
    bounds: Vec<(usize, f64, f64)>,
    /// Whether the cost has many kinks, as friction and slip make. The search then ends near the
    /// minimum, since creeping along them would take long and gain nothing.
    pub has_kinks: bool,
}

/// A set of parameter values, with the problem linearised around them.
#[derive(Debug, Clone)]
pub struct Solution {
    /// The value of every parameter.
    pub values: Vec<f64>,
    /// The sum of the squared residuals.
    pub cost: f64,
    /// Whether `values` are a minimum. If not, they may start another fit, but aren't a result.
    pub has_converged: bool,
    /// The normal matrix, JᵀJ.
    normal: DMatrix<f64>,
    /// Half the cost's gradient, Jᵀr.
    gradient: DVector<f64>,
}

impl<'a> Problem<'a> {
    /// Adds a term. `residuals` is given all parameters, and is differentiated by those in `free`.
    pub fn add(
        &mut self,
        free: impl IntoIterator<Item = usize>,
        residuals: impl Fn(&[f64]) -> Vec<f64> + 'a,
    ) {
        self.terms.push((free.into_iter().collect(), Box::new(residuals)));
    }

    /// Adds a Gaussian prior on a parameter.
    pub fn add_prior(&mut self, parameter: usize, mean: f64, deviation: f64) {
        self.add([parameter], move |values| vec![(values[parameter] - mean) / deviation]);
    }

    /// Bounds a parameter.
    pub(crate) fn keep_within(&mut self, parameter: usize, range: RangeInclusive<f64>) {
        self.bounds.push((parameter, *range.start(), *range.end()));
    }

    /// Minimises the cost from `start`. Check [`Solution::has_converged`] before using the result.
    pub fn minimise(&self, start: Vec<f64>) -> Solution {
        let mut current = self.linearise(self.clamp_to_bounds(start));
        let mut damping = INITIAL_DAMPING;
        for _ in 0..iteration_limit() {
            let Some(step) = self.step(&current, damping) else {
                damping *= SINGULAR_DAMPING_INCREASE;
                continue;
            };
            let promised = -step.dot(&current.gradient);
            let trial = self.apply_step(&current, &step);
            let gained = current.cost - self.cost(&trial);
            let is_negligible = if self.has_kinks {
                (if gained > 0.0 { gained } else { promised }) < NEGLIGIBLE_COST_AT_KINKS
            } else {
                promised < NEGLIGIBLE_IMPROVEMENT * (current.cost + COST_FLOOR)
            };
            let better = match (gained > 0.0, self.has_kinks) {
                (true, _) => Some(self.linearise(trial)),
                (false, true) => None,
                (false, false) => self.corrective_step(&current, trial, damping),
            };
            let is_better = better.is_some();
            current = better.unwrap_or(current);
            damping = if is_better {
                (damping / DAMPING_DECREASE).max(MIN_DAMPING)
            } else {
                damping * DAMPING_INCREASE
            };
            // Heavy damping also makes a step small, far from the minimum. So a small step ends the
            // fit only if it failed, or if this is the minimum.
            if is_negligible && (!is_better || self.is_minimum(&current)) {
                break;
            }
        }
        Solution { has_converged: self.is_minimum(&current), ..current }
    }

    /// Tries a second step from a rejected `trial`, and returns the result if it is better than
    /// `current`. A straight step leaves a curved valley of the cost, such as where a focal length
    /// trades against a distance, and the second step returns to it.
    fn corrective_step(
        &self,
        current: &Solution,
        trial: Vec<f64>,
        damping: f64,
    ) -> Option<Solution> {
        let linearised = self.linearise(trial);
        let corrected = self.apply_step(&linearised, &self.step(&linearised, damping)?);
        (self.cost(&corrected) < current.cost).then(|| self.linearise(corrected))
    }

    fn apply_step(&self, from: &Solution, step: &DVector<f64>) -> Vec<f64> {
        self.clamp_to_bounds(
            from.values.iter().zip(step).map(|(value, step)| value + step).collect(),
        )
    }

    /// Evaluates the problem at `values` without minimising, to get their uncertainty.
    pub fn linearise(&self, mut values: Vec<f64>) -> Solution {
        let mut normal = DMatrix::from_diagonal_element(values.len(), values.len(), REGULARISATION);
        let mut gradient = DVector::zeros(values.len());
        for (free, residuals) in &self.terms {
            let (current, jacobian) = differentiate(&mut values, free, residuals);
            for (row, column) in free.iter().zip(&jacobian) {
                gradient[*row] += dot(column, &current);
                free.iter()
                    .zip(&jacobian)
                    .for_each(|(at, other)| normal[(*row, *at)] += dot(column, other));
            }
        }
        Solution { cost: self.cost(&values), values, has_converged: false, normal, gradient }
    }

    fn is_minimum(&self, current: &Solution) -> bool {
        let remaining = self.step(current, MIN_DAMPING).map(|step| -step.dot(&current.gradient));
        let limit = if self.has_kinks { MAX_REMAINING_COST_AT_KINKS } else { MAX_REMAINING_COST };
        current.cost.is_finite() && remaining.is_some_and(|cost| cost < limit)
    }

    /// Returns the damped Gauss-Newton step. A parameter that it would push past its bound stays on
    /// it.
    fn step(&self, current: &Solution, damping: f64) -> Option<DVector<f64>> {
        let mut damped = current.normal.clone();
        let mut descent = -&current.gradient;
        damped.set_diagonal(&(current.normal.diagonal() * (1.0 + damping)));
        let find_blocked = |direction: &DVector<f64>| {
            let blocked = self.bounds.iter().find(|&&(index, low, high)| {
                let (value, change) = (current.values[index], direction[index]);
                (value <= low && change < 0.0) || (value >= high && change > 0.0)
            });
            blocked.map(|(index, ..)| *index)
        };
        loop {
            let step = damped.clone().cholesky()?.solve(&descent);
            let Some(index) = find_blocked(&descent).or_else(|| find_blocked(&step)) else {
                return Some(step);
            };
            damped.fill_row(index, 0.0);
            damped.fill_column(index, 0.0);
            damped[(index, index)] = 1.0;
            descent[index] = 0.0;
        }
    }

    fn clamp_to_bounds(&self, mut values: Vec<f64>) -> Vec<f64> {
        for &(index, low, high) in &self.bounds {
            values[index] = values[index].max(low).min(high);
        }
        values
    }

    /// Returns the sum of the squared residuals.
    pub(crate) fn cost(&self, values: &[f64]) -> f64 {
        let cost: f64 =
            self.terms.iter().flat_map(|(_, residuals)| residuals(values)).map(|r| r * r).sum();
        if cost.is_finite() { cost } else { f64::INFINITY }
    }
}

thread_local!(static ITERATION_LIMIT: std::cell::Cell<usize> = const { std::cell::Cell::new(MAX_ITERATIONS) });

fn iteration_limit() -> usize {
    ITERATION_LIMIT.get()
}

/// Runs `work` with every fit on this thread limited to `limit` iterations, so that tests can make
/// a fit fail.
#[cfg(any(test, feature = "testing"))]
pub fn with_iteration_limit<T>(limit: usize, work: impl FnOnce() -> T) -> T {
    ITERATION_LIMIT.set(limit);
    let result = work();
    ITERATION_LIMIT.set(MAX_ITERATIONS);
    result
}

/// Returns the message for a fit of `subject` that didn't converge. The caller adds the fix.
pub fn unconverged_message(subject: &str) -> String {
    format!("the fit of {subject} didn't converge, so its result can't be trusted")
}

/// Returns the value of `function`, and its Jacobian's column for each parameter in `free`.
fn differentiate(
    values: &mut [f64],
    free: &[usize],
    function: impl Fn(&[f64]) -> Vec<f64>,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let current = function(values);
    let jacobian = free.iter().map(|&index| {
        let original = values[index];
        values[index] += DIFFERENCE_STEP;
        let perturbed = function(values);
        values[index] = original;
        perturbed
            .iter()
            .zip(&current)
            .map(|(perturbed, current)| (perturbed - current) / DIFFERENCE_STEP)
            .collect()
    });
    let jacobian = jacobian.collect();
    (current, jacobian)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Solution {
    /// Returns the covariance of the parameters in `free`, if each residual has a deviation of 1.
    pub fn uncertainty(&self, free: impl IntoIterator<Item = usize>) -> ParameterCovariance {
        let free: Vec<usize> = free.into_iter().collect();
        let values = self.values.clone();
        let unit_columns = DMatrix::from_fn(values.len(), free.len(), |row, column| {
            f64::from(row == free[column])
        });
        let covariance = self
            .normal
            .clone()
            .cholesky()
            .map(|factors| factors.solve(&unit_columns).select_rows(&free));
        ParameterCovariance { free, values, covariance }
    }
}

/// The covariance of some of a solution's parameters.
pub struct ParameterCovariance {
    free: Vec<usize>,
    values: Vec<f64>,
    covariance: Option<DMatrix<f64>>,
}

impl ParameterCovariance {
    /// Propagates the covariance through `result`, and returns the RMS length of that vector's
    /// error. It is infinite if the parameters aren't determined.
    pub fn rms_error_of(&mut self, result: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
        let Some(covariance) = &self.covariance else { return f64::INFINITY };
        let (_, jacobian) = differentiate(&mut self.values, &self.free, result);
        let pairs = (0..jacobian.len()).flat_map(|a| (0..jacobian.len()).map(move |b| (a, b)));
        let variance: f64 =
            pairs.map(|(a, b)| covariance[(a, b)] * dot(&jacobian[a], &jacobian[b])).sum();
        if variance >= 0.0 { variance.sqrt() } else { f64::INFINITY }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rosenbrocks_valley_is_followed_to_its_end_and_an_unlisted_parameter_stays() {
        let mut problem = Problem::default();
        problem.add([0, 1], |v| vec![10.0 * (v[1] - v[0] * v[0])]);
        problem.add_prior(0, 1.0, 1.0);
        assert!(!with_iteration_limit(0, || problem.minimise(vec![-1.2, 1.0, 7.0])).has_converged);
        let Solution { values, has_converged, .. } = problem.minimise(vec![-1.2, 1.0, 7.0]);
        assert!(has_converged);
        assert!(
            (values[0] - 1.0).abs() + (values[1] - 1.0).abs() < 1e-5 && values[2] == 7.0,
            "{values:?}"
        );
    }

    #[test]
    fn a_fit_that_is_stuck_or_has_no_finite_cost_has_not_converged() {
        let mut problem = Problem::default();
        problem.add([0], |v| vec![if v[0] < 1.0 { f64::NAN } else { v[0] }]);
        let stuck = problem.minimise(vec![2.0]);
        assert!(stuck.values[0] < 1.001 && !stuck.has_converged);
        assert!(!problem.minimise(vec![0.0]).has_converged);
    }

    #[test]
    fn a_parameter_that_rests_on_its_bound_holds_up_no_other() {
        // The free minimum is at (-1, 3). With the first held at 0, the second is best at 2.
        let mut problem = Problem::default();
        problem.add([0, 1], |v| vec![100.0 * (v[0] + v[1] - 2.0), v[0] + 1.0]);
        problem.keep_within(0, 0.0..=f64::INFINITY);
        let Solution { values, has_converged, .. } = problem.minimise(vec![5.0, -7.0]);
        assert!(has_converged && values[0] == 0.0 && (values[1] - 2.0).abs() < 1e-6, "{values:?}");
    }

    #[test]
    fn the_mean_of_four_measurements_is_twice_as_sure_as_one() {
        let mut problem = Problem::default();
        [1.0, 2.0, 3.0, 6.0].into_iter().for_each(|value| problem.add_prior(0, value, 0.5));
        let solution = problem.minimise(vec![0.0]);
        assert!((solution.values[0] - 3.0).abs() < 1e-4);
        assert!((solution.uncertainty([0]).rms_error_of(|v| vec![v[0]]) - 0.25).abs() < 1e-6);
    }
}
