//! Fills in a fish team's [`View`] from the state of the match, and adds sensor noise to its poses.
//!
//! A team's target is the area that it should bring balls to. A fish's `side` is its end of the
//! pool, or `None` while it is out for the other team's turn. Its gears are its commanded levels of
//! speed and turn.

use botfield_core::{BodyState, Drive, Pose, Random, Sensed, Shape, wrap_angle};

use super::Fish;
use super::fish_state::FishState;
use super::settings::Noise;
use super::view::{BallView, BarView, FishView, Motion, View};

impl Fish {
    /// Overwrites `view`, and reuses its memory so that a tick allocates nothing.
    #[inline]
    pub(super) fn write_view(&self, team: usize, sensed: &Sensed, view: &mut View) {
        // The noise depends only on the seed, the tick and the team, so a view can be rebuilt.
        let tick_and_team = u64::from(self.tick) << 1 | team as u64;
        let mut random =
            Random::new(Random::new(self.setup.seed, "noise").bits() ^ tick_and_team, "noise");
        let mut measure = |id, state| noisy_motion(id, state, self.settings.noise, &mut random);

        view.team = team;
        view.scores = [0, 1].map(|team| self.periods.score(team));
        view.time = self.seconds(self.tick);
        view.time_left = self.seconds(self.periods.ticks_left);
        view.width = self.layout.size.width;
        view.height = self.layout.size.height;
        view.target = self.target_of(team);
        view.rivals_target = self.target_of(1 - team);
        view.fish.clear();
        view.fish.reserve(self.fish.len());
        view.balls.clear();
        view.moving.clear();

        // At a kick-off the targets change at once, but the bodies only move in the next step.
        // Showing them at their starts already keeps the view consistent.
        let is_kick_off = self.tick > 0 && self.tick == self.kick_off_tick;
        for (id, (body, state)) in self.setup.bodies.iter().zip(&sensed.bodies).enumerate() {
            let state = if is_kick_off { BodyState::at_rest(self.start_of(id)) } else { *state };
            match (self.fish.get(id), body.drive, body.shape) {
                (Some(&FishState { side, gears: [speed, turn], penalty_ticks, .. }), ..) => {
                    if side.is_none() && self.team_of(id) != team {
                        continue;
                    }
                    // A team that is out of the pool sees its own fish waiting at their starts.
                    let start = self.layout.fish_start(0, id % self.layout.fish.len());
                    let waiting_ticks = side.map_or(self.periods.ticks_left, |_| penalty_ticks);
                    view.fish.push(FishView {
                        motion: measure(id, side.map_or(BodyState::at_rest(start), |_| state)),
                        team: self.team_of(id),
                        speed,
                        turn,
                        waiting: self.seconds(waiting_ticks),
                    });
                }
                // A scripted body is a moving obstacle, which reverses every `script.period` ticks.
                (_, Drive::Scripted(script), Shape::Rectangle { length, width }) => {
                    let ticks_since_reversal = (self.tick - self.kick_off_tick) % script.period;
                    view.moving.push(BarView {
                        motion: measure(id, state),
                        length,
                        width,
                        reverses_in: self.seconds(script.period - ticks_since_reversal),
                    });
                }
                // Any other body is a ball.
                _ => {
                    let radius = self.settings.ball_radius;
                    let worth = self.layout.balls[view.balls.len()].worth;
                    view.balls.push(BallView { motion: measure(id, state), radius, worth });
                }
            }
        }
        self.write_values(&mut view.values);
    }
}

/// Returns a body's motion with uniform noise added to its pose.
#[inline]
fn noisy_motion(id: usize, state: BodyState, noise: Noise, random: &mut Random) -> Motion {
    let BodyState { pose, velocity: [vx, vy], spin, .. } = state;
    let [dx, dy, dangle] =
        [noise.position, noise.position, noise.angle].map(|bound| random.between(-bound, bound));
    let pose = Pose::new(pose.x + dx, pose.y + dy, wrap_angle(pose.angle + dangle));
    Motion { id, pose, vx, vy, spin }
}
