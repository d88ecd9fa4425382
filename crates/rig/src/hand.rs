//! The person at the rig (the virtual hardware), who puts a body where the pages show.

use botfield_core::{Game, MatchSnapshot, Observer, Pose, Random, Sensed, Vec2};

use crate::plant::SharedPlant;

/// The seconds from a request until the hand has carried it out.
const REACTION_TIME: f64 = 1.0;
/// The most by which the hand misses a place along each axis, in metres.
const MAX_ERROR: f64 = 0.005;

/// An [`Observer`] that places balls, obstacles and stranded robots when the arena asks for a hand.
pub struct Hand {
    plant: SharedPlant,
    /// When the open request was made, or was last acted on, in seconds.
    asked_at: Option<f64>,
    random: Random,
}

impl Hand {
    pub(crate) fn new(plant: SharedPlant) -> Self {
        Self { plant, asked_at: None, random: Random::new(0, "hand") }
    }

    /// Reads what the arena asks for after a step, and does it once it has had the time.
    pub fn watch(&mut self, sensed: &Sensed) {
        let requests = || sensed.places.iter().filter(|place| place.needs_hand);
        self.asked_at = requests().next().map(|_| self.asked_at.unwrap_or(sensed.time));
        if self.asked_at.take_if(|asked_at| sensed.time - *asked_at >= REACTION_TIME).is_none() {
            return;
        }
        for place in requests() {
            let error = Vec2::from([(); 2].map(|()| self.random.between(-MAX_ERROR, MAX_ERROR)));
            let pose = Pose::at(place.pose.position() + error, place.pose.angle);
            self.plant.lock().place(place.body, pose);
        }
    }
}

impl<G: Game> Observer<G> for Hand {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        self.watch(snapshot.sensed);
    }
}
