//! The estimator's balls. Each has a filter of its own, whose predictions use the other bodies'.

use botfield_core::{Contact, Pose, Touched};

use super::{Estimator, PoseMeasurement};
use crate::ball_filter::BallFilter;
use crate::ball_path::{BallMotion, MovingBody};

/// How much later than usual a ball's measurement may be, in seconds, before its filter goes on
/// without it. That keeps the prediction of a hidden ball short.
const COASTING_DELAY: f64 = 0.1;

impl Estimator {
    /// Returns each contact that a ball is found to have had since the last
    /// [`advance`](Self::advance). A bounce between two pictures shows in neither.
    pub fn ball_contacts(&self) -> impl Iterator<Item = Contact> {
        self.balls.iter().filter_map(|ball| {
            Some(match ball.touched? {
                Touched::Body(other) => {
                    Contact::new(other.min(ball.body), Touched::Body(other.max(ball.body)))
                }
                wall => Contact::new(ball.body, wall),
            })
        })
    }

    /// Predicts a body's pose at a time since its last measurement.
    pub(super) fn predict(&self, body: usize, time: f64) -> Pose {
        match self.balls.iter().find(|ball| ball.body == body) {
            Some(ball) => Pose::at(self.predict_ball(ball, time).position, 0.0),
            None => self.tracks[body].predict(time),
        }
    }

    pub(super) fn predict_ball(&self, ball: &BallFilter, time: f64) -> BallMotion {
        let bodies = self.ball_obstacles.iter().map(|&(index, shape)| {
            let [from, to] = [ball.time, time].map(|time| self.tracks[index].predict(time));
            MovingBody { index, shape, from, to }
        });
        ball.predict(time, &self.walls, bodies)
    }

    /// Rolls each hidden ball on, up to the time for which a measurement may yet arrive.
    pub(super) fn coast_balls(&mut self, now: f64) {
        let time = now - self.camera_delay - COASTING_DELAY;
        for index in 0..self.balls.len() {
            self.balls[index].touched = None;
            if self.balls[index].time < time {
                let predicted = self.predict_ball(&self.balls[index], time);
                self.balls[index].coast(predicted, time);
            }
        }
    }

    /// Corrects a ball's estimate. A measurement of any other body is ignored.
    pub(super) fn observe_ball(&mut self, PoseMeasurement { body, pose, time }: PoseMeasurement) {
        if let Some(index) = self.balls.iter().position(|ball| ball.body == body) {
            let ball = &self.balls[index];
            let mut predicted = self.predict_ball(ball, time);
            // A very late measurement is from before the time that the filter has coasted to.
            predicted.position -= predicted.velocity * (ball.time - time).max(0.0);
            self.balls[index].observe(predicted, pose.position(), time);
        }
    }
}
