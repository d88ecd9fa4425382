//! The covariance and gain of a Kalman filter for one value and its rate of change.

/// The least variance of a measurement. It keeps the rate finite when two exact measurements almost
/// coincide.
const MIN_MEASUREMENT_VARIANCE: f64 = 1e-8;

/// The covariance of a constant-velocity Kalman filter, whose state is one value and its rate.
///
/// It doesn't depend on what is measured, so the x and y axes can share one.
#[derive(Debug, Clone, Copy)]
pub(super) struct KalmanCovariance {
    value_variance: f64,
    /// The covariance of the value with the rate.
    cross: f64,
    rate_variance: f64,
    measurement_variance: f64,
    process_noise: f64,
}

/// The factors by which an innovation corrects a filter's state.
pub(super) struct KalmanGain {
    /// The gain for the value, from 0 to 1.
    pub value: f64,
    /// The gain for the rate, per second.
    pub rate: f64,
}

impl KalmanCovariance {
    /// Creates the covariance of a filter that has had one measurement.
    ///
    /// `measurement_noise` is a measurement's standard deviation. `process_noise` is how much the
    /// rate's variance grows in a second: more follows a collision sooner, but lets more noise
    /// through.
    pub fn new(measurement_noise: f64, process_noise: f64) -> Self {
        let measurement_variance =
            (measurement_noise * measurement_noise).max(MIN_MEASUREMENT_VARIANCE);
        Self {
            value_variance: measurement_variance,
            cross: 0.0,
            rate_variance: process_noise,
            measurement_variance,
            process_noise,
        }
    }

    /// Returns the covariance with another process noise from now on.
    pub fn with_process_noise(self, process_noise: f64) -> Self {
        Self { process_noise, ..self }
    }

    /// Returns the variance of the innovation of a measurement `seconds` after the last.
    pub fn innovation_variance(&self, seconds: f64) -> f64 {
        self.predicted_value_variance(seconds) + self.measurement_variance
    }

    fn predicted_value_variance(&self, seconds: f64) -> f64 {
        let growth = self.process_noise * seconds;
        self.value_variance
            + seconds * (2.0 * self.cross + seconds * (self.rate_variance + growth / 3.0))
    }

    /// Predicts `seconds` ahead, updates for a measurement at that time, and returns the gain.
    pub fn update(&mut self, seconds: f64) -> KalmanGain {
        let growth = self.process_noise * seconds;
        let value_variance = self.predicted_value_variance(seconds);
        let cross = self.cross + seconds * (self.rate_variance + growth / 2.0);
        let innovation_variance = value_variance + self.measurement_variance;
        let gain = KalmanGain {
            value: value_variance / innovation_variance,
            rate: cross / innovation_variance,
        };
        self.value_variance = (1.0 - gain.value) * value_variance;
        self.cross = (1.0 - gain.value) * cross;
        self.rate_variance += growth - gain.rate * cross;
        gain
    }
}
