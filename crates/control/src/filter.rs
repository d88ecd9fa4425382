//! The gains of a Kalman filter for one value and its rate of change.

/// The covariance of a value and its rate. It doesn't depend on the measurements, so x and y can
/// share one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Uncertainty {
    value: f64,
    cross: f64,
    rate: f64,
    measurement: f64,
    wander: f64,
}

impl Uncertainty {
    /// `noise` is a measurement's standard deviation, and `wander` how much the rate's variance
    /// grows in a second. More wander follows a collision sooner, but lets more noise through.
    pub fn new(noise: f64, wander: f64) -> Self {
        // A floor keeps the rate finite when two exact pictures are taken at almost one moment.
        let measurement = (noise * noise).max(1e-8);
        Self { value: measurement, cross: 0.0, rate: wander, measurement, wander }
    }

    /// Takes a measurement `seconds` after the last one, and returns the shares of its surprise
    /// that go to the value and to the rate.
    pub fn measure(&mut self, seconds: f64) -> (f64, f64) {
        let growth = self.wander * seconds;
        let value =
            self.value + seconds * (2.0 * self.cross + seconds * (self.rate + growth / 3.0));
        let cross = self.cross + seconds * (self.rate + growth / 2.0);
        let gains = (value / (value + self.measurement), cross / (value + self.measurement));
        self.value = (1.0 - gains.0) * value;
        self.cross = (1.0 - gains.0) * cross;
        self.rate += growth - gains.1 * cross;
        gains
    }
}
