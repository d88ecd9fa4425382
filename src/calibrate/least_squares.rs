//! Levenberg-Marquardt for problems in which each measurement depends on few of the parameters.

use nalgebra::{DMatrix, DVector};

/// Suits parameters whose size is about 1.
const STEP: f64 = 1e-6;
const MAX_ROUNDS: usize = 80;

type Residuals<'a> = Box<dyn Fn(&[f64]) -> Vec<f64> + 'a>;

/// A sum of squares. A parameter that no term lists keeps its value.
#[derive(Default)]
pub(super) struct Problem<'a> {
    terms: Vec<(Vec<usize>, Residuals<'a>)>,
}

#[derive(Debug, Clone)]
pub(super) struct Solution {
    pub values: Vec<f64>,
    /// The sum of the squared residuals.
    pub cost: f64,
    normal: DMatrix<f64>,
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

    pub fn minimise(&self, mut values: Vec<f64>) -> Solution {
        let (mut cost, mut damping) = (self.cost(&values), 1e-4);
        let (mut normal, mut slope) = self.linearise(&mut values);
        for _ in 0..MAX_ROUNDS {
            let mut damped = normal.clone();
            damped.set_diagonal(&(normal.diagonal() * (1.0 + damping)));
            let Some(step) = damped.cholesky().map(|factors| factors.solve(&slope)) else { break };
            let trial: Vec<f64> =
                values.iter().zip(&step).map(|(value, step)| value - step).collect();
            let (trial_cost, promised) = (self.cost(&trial), step.dot(&slope));
            if trial_cost < cost {
                (values, cost, damping) = (trial, trial_cost, damping / 10.0);
                (normal, slope) = self.linearise(&mut values);
            } else {
                damping *= 10.0;
            }
            if promised < 1e-8 * (cost + 1e-4) {
                break;
            }
        }
        Solution { values, cost, normal }
    }

    /// These values as they are, for their uncertainty.
    pub fn at(&self, mut values: Vec<f64>) -> Solution {
        Solution { cost: self.cost(&values), normal: self.linearise(&mut values).0, values }
    }

    fn cost(&self, values: &[f64]) -> f64 {
        let cost: f64 =
            self.terms.iter().flat_map(|(_, residuals)| residuals(values)).map(|r| r * r).sum();
        if cost.is_finite() { cost } else { f64::INFINITY }
    }

    /// JᵀJ and Jᵀr.
    fn linearise(&self, values: &mut [f64]) -> (DMatrix<f64>, DVector<f64>) {
        let mut normal = DMatrix::from_diagonal_element(values.len(), values.len(), 1e-9);
        let mut slope = DVector::zeros(values.len());
        for (free, residuals) in &self.terms {
            let (here, slopes) = differentiate(values, free, residuals);
            for (row, column) in free.iter().zip(&slopes) {
                slope[*row] += dot(column, &here);
                free.iter()
                    .zip(&slopes)
                    .for_each(|(at, other)| normal[(*row, *at)] += dot(column, other));
            }
        }
        (normal, slope)
    }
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

pub(super) struct Uncertainty {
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
        let values = problem.minimise(vec![-1.2, 1.0, 7.0]).values;
        assert!(
            (values[0] - 1.0).abs() + (values[1] - 1.0).abs() < 1e-5 && values[2] == 7.0,
            "{values:?}"
        );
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
