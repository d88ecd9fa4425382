//! Records a match against `idle`, and has the game judge the first seat's play.

use botfield_core::{Finding, MatchSnapshot, Observer, Playable, Report};

/// The seed and the length in seconds of each match. One that goes well ends the review, so that
/// an unlucky start gives no warning.
pub(super) const MATCHES: [(u64, f64); 3] = [(1, 20.0), (2, 60.0), (3, 60.0)];

pub(super) struct IdleReview<G: Playable> {
    /// The first seat's view and action at each tick that has been played.
    ticks: Vec<(G::View, G::Action)>,
    /// The view that the next action answers.
    view: G::View,
    pub finding: Option<Finding>,
}

impl<G: Playable> IdleReview<G> {
    pub fn new() -> Self {
        Self { ticks: Vec::new(), view: G::View::default(), finding: None }
    }
}

impl<G: Playable> Observer<G> for IdleReview<G> {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        if let Some([action, ..]) = snapshot.actions {
            self.ticks.push((std::mem::take(&mut self.view), action.clone()));
        }
        snapshot.game.view(0, snapshot.sensed, &mut self.view);
    }

    fn ended(&mut self, snapshot: &MatchSnapshot<'_, G>, _: &Report) {
        self.finding = G::IDLE_REVIEW.map(|review| review(snapshot.game, &self.ticks));
    }
}
