//! Levenberg-Marquardt for problems in which each measurement depends on few of the parameters.

use nalgebra::{DMatrix, DVector};

/// Suits parameters whose size is about 1.
const STEP: f64 = 1e-6;
/// Fits of good data take a few dozen. More would only delay the refusal of bad data.
const MAX_ROUNDS: usize = 200;
/// This much damping only keeps rounding errors from making the equations singular.
const LEAST_DAMPING: f64 = 1e-12;
/// A fit has converged if an undamped step promises to lower the cost by less than this. No result
/// is then over a standard deviation from the minimum. Only on a kink does a fit end that far off.
const MAX_REMAINING_COST: f64 = 1.0;

type Residuals<'a> = Box<dyn Fn(&[f64]) -> Vec<f64> + 'a>;

/// A sum of squares, of residuals that are each scaled to a standard deviation of about 1. A
/// parameter that no term lists keeps its value.
#[derive(Default)]
pub struct Problem<'a> {
    terms: Vec<(Vec<usize>, Residuals<'a>)>,
    non_negative: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Solution {
    pub values: Vec<f64>,
    /// The sum of the squared residuals.
    pub cost: f64,
    /// Whether `values` are a minimum. If not, they may start another fit, but are no result.
    pub has_converged: bool,
    /// JᵀJ.
    normal: DMatrix<f64>,
    /// Jᵀr.
    gradient: DVector<f64>,
}

impl<'a> Problem<'a> {
    /// `residuals` gets all the parameters, and changes with those in `free`.
    pub fn add(
        &mut self,
        free: impl IntoIterator<Item = usize>,
        residuals: impl Fn(&[f64]) -> Vec<f64> + 'a,
    ) {
        self.terms.push((free.into_iter().collect(), Box::new(residuals)));
    }

    /// Holds a parameter near `mean`.
    pub fn expect(&mut self, parameter: usize, mean: f64, deviation: f64) {
        self.add([parameter], move |values| vec![(values[parameter] - mean) / deviation]);
    }

    pub fn keep_non_negative(&mut self, parameter: usize) {
        self.non_negative.push(parameter);
    }

    /// Goes downhill from `start` for as long as that helps, up to a limit of rounds.
    pub fn minimise(&self, start: Vec<f64>) -> Solution {
        let (mut here, mut damping) = (self.linearise(self.within_bounds(start)), 1e-4);
        for _ in 0..max_rounds() {
            let Some(step) = self.step(&here, damping) else {
                damping *= 10.0;
                continue;
            };
            let is_slight = -step.dot(&here.gradient) < 1e-8 * (here.cost + 1e-4);
            let trial = self.moved(&here, &step);
            let better = if self.cost(&trial) < here.cost {
                Some(self.linearise(trial))
            } else {
                self.back_into_valley(&here, trial, damping)
            };
            let is_better = better.is_some();
            here = better.unwrap_or(here);
            damping = if is_better { (damping / 10.0).max(LEAST_DAMPING) } else { damping * 4.0 };
            // Heavy damping makes a step slight too, however far away the minimum is.
            if is_slight && (!is_better || self.is_minimum(&here)) {
                break;
            }
        }
        Solution { has_converged: self.is_minimum(&here), ..here }
    }

    /// A straight step along a curved valley ends on its side, as where a focal length trades against
    /// a distance. One more step from there may come out lower than `here`.
    fn back_into_valley(&self, here: &Solution, trial: Vec<f64>, damping: f64) -> Option<Solution> {
        let side = self.linearise(trial);
        let floor = self.moved(&side, &self.step(&side, damping)?);
        (self.cost(&floor) < here.cost).then(|| self.linearise(floor))
    }

    fn moved(&self, from: &Solution, step: &DVector<f64>) -> Vec<f64> {
        self.within_bounds(from.values.iter().zip(step).map(|(value, step)| value + step).collect())
    }

    /// These values as they are, for their uncertainty.
    pub fn linearise(&self, mut values: Vec<f64>) -> Solution {
        let mut normal = DMatrix::from_diagonal_element(values.len(), values.len(), 1e-9);
        let mut gradient = DVector::zeros(values.len());
        for (free, residuals) in &self.terms {
            let (here, slopes) = differentiate(&mut values, free, residuals);
            for (row, column) in free.iter().zip(&slopes) {
                gradient[*row] += dot(column, &here);
                free.iter()
                    .zip(&slopes)
                    .for_each(|(at, other)| normal[(*row, *at)] += dot(column, other));
            }
        }
        Solution { cost: self.cost(&values), values, has_converged: false, normal, gradient }
    }

    fn is_minimum(&self, here: &Solution) -> bool {
        let remaining = self.step(here, LEAST_DAMPING).map(|step| -step.dot(&here.gradient));
        here.cost.is_finite() && remaining.is_some_and(|cost| cost < MAX_REMAINING_COST)
    }

    /// The damped Gauss-Newton step. A parameter that it would push through its bound stays on it.
    fn step(&self, here: &Solution, damping: f64) -> Option<DVector<f64>> {
        let (mut damped, mut downhill) = (here.normal.clone(), -&here.gradient);
        damped.set_diagonal(&(here.normal.diagonal() * (1.0 + damping)));
        let blocked = |direction: &DVector<f64>| {
            let mut bounded = self.non_negative.iter().copied();
            bounded.find(|index| here.values[*index] <= 0.0 && direction[*index] < 0.0)
        };
        loop {
            let step = damped.clone().cholesky()?.solve(&downhill);
            let Some(index) = blocked(&downhill).or_else(|| blocked(&step)) else {
                return Some(step);
            };
            damped.fill_row(index, 0.0);
            damped.fill_column(index, 0.0);
            (damped[(index, index)], downhill[index]) = (1.0, 0.0);
        }
    }

    fn within_bounds(&self, mut values: Vec<f64>) -> Vec<f64> {
        self.non_negative.iter().for_each(|index| values[*index] = values[*index].max(0.0));
        values
    }

    fn cost(&self, values: &[f64]) -> f64 {
        let cost: f64 =
            self.terms.iter().flat_map(|(_, residuals)| residuals(values)).map(|r| r * r).sum();
        if cost.is_finite() { cost } else { f64::INFINITY }
    }
}

thread_local!(static ROUNDS: std::cell::Cell<usize> = const { std::cell::Cell::new(MAX_ROUNDS) });

fn max_rounds() -> usize {
    ROUNDS.get()
}

/// Ends each fit that `work` makes after this many rounds, to test what follows from one that fails.
#[cfg(any(test, feature = "testing"))]
pub fn with_rounds<T>(rounds: usize, work: impl FnOnce() -> T) -> T {
    ROUNDS.set(rounds);
    let result = work();
    ROUNDS.set(MAX_ROUNDS);
    result
}

/// The cause for refusing a fit of `subject`. The caller knows what would help, and adds that.
pub fn unconverged(subject: &str) -> String {
    format!("the fit of {subject} didn't converge, so its result can't be trusted")
}

/// The results of `function`, and their slopes with each parameter in `free`.
fn differentiate(
    values: &mut [f64],
    free: &[usize],
    function: impl Fn(&[f64]) -> Vec<f64>,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let here = function(values);
    let slopes = free.iter().map(|&index| {
        let kept = values[index];
        values[index] += STEP;
        let moved = function(values);
        values[index] = kept;
        moved.iter().zip(&here).map(|(moved, here)| (moved - here) / STEP).collect()
    });
    let slopes = slopes.collect();
    (here, slopes)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Solution {
    /// How uncertain the parameters in `free` are, if each residual has a deviation of 1.
    pub fn uncertainty(&self, free: impl IntoIterator<Item = usize>) -> Uncertainty {
        let (free, values): (Vec<usize>, _) = (free.into_iter().collect(), self.values.clone());
        let chosen = DMatrix::from_fn(values.len(), free.len(), |row, column| {
            f64::from(row == free[column])
        });
        let covariance =
            self.normal.clone().cholesky().map(|factors| factors.solve(&chosen).select_rows(&free));
        Uncertainty { free, values, covariance }
    }
}

pub struct Uncertainty {
    free: Vec<usize>,
    values: Vec<f64>,
    covariance: Option<DMatrix<f64>>,
}

impl Uncertainty {
    /// The RMS length by which a result of those parameters is off.
    pub fn of(&mut self, result: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
        let Some(covariance) = &self.covariance else { return f64::INFINITY };
        let (_, slopes) = differentiate(&mut self.values, &self.free, result);
        let pairs = (0..slopes.len()).flat_map(|a| (0..slopes.len()).map(move |b| (a, b)));
        let variance: f64 =
            pairs.map(|(a, b)| covariance[(a, b)] * dot(&slopes[a], &slopes[b])).sum();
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
        problem.expect(0, 1.0, 1.0);
        assert!(!with_rounds(0, || problem.minimise(vec![-1.2, 1.0, 7.0])).has_converged);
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
        problem.keep_non_negative(0);
        let Solution { values, has_converged, .. } = problem.minimise(vec![5.0, -7.0]);
        assert!(has_converged && values[0] == 0.0 && (values[1] - 2.0).abs() < 1e-6, "{values:?}");
    }

    #[test]
    fn the_mean_of_four_measurements_is_twice_as_sure_as_one() {
        let mut problem = Problem::default();
        [1.0, 2.0, 3.0, 6.0].into_iter().for_each(|value| problem.expect(0, value, 0.5));
        let solution = problem.minimise(vec![0.0]);
        assert!((solution.values[0] - 3.0).abs() < 1e-4);
        assert!((solution.uncertainty([0]).of(|v| vec![v[0]]) - 0.25).abs() < 1e-6);
    }
}
