//! The caller's arrays, which a step fills.

use botfield_core::{Error, Result};

use super::BatchLayout;

/// Each goes by match, and then by agent.
pub struct BatchBuffers<'a> {
    pub numbers: &'a mut [f32],
    pub pictures: &'a mut [u8],
    pub rewards: &'a mut [f32],
    /// When a match ends: 1 for an agent whose team won, and -1 for one whose team lost.
    pub outcomes: &'a mut [i8],
    /// One for each match.
    pub dones: &'a mut [bool],
}

impl<'a> BatchBuffers<'a> {
    fn lengths(matches: usize, layout: &BatchLayout) -> [usize; 5] {
        let agents = matches * layout.agents.len();
        [agents * layout.numbers, agents * 3 * layout.side * layout.side, agents, agents, matches]
    }

    pub(super) fn check(&self, layout: &BatchLayout) -> Result<()> {
        let lengths = [
            self.numbers.len(),
            self.pictures.len(),
            self.rewards.len(),
            self.outcomes.len(),
            self.dones.len(),
        ];
        (lengths == Self::lengths(layout.count, layout))
            .then_some(())
            .ok_or_else(|| Error::input("an array has the wrong size"))
    }

    /// Splits off those of the first matches.
    #[inline]
    pub(super) fn take(&mut self, matches: usize, layout: &BatchLayout) -> Self {
        fn head<'a, T>(all: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            all.split_off_mut(..length).unwrap_or_default()
        }
        let [numbers, pictures, rewards, outcomes, dones] = Self::lengths(matches, layout);
        Self {
            numbers: head(&mut self.numbers, numbers),
            pictures: head(&mut self.pictures, pictures),
            rewards: head(&mut self.rewards, rewards),
            outcomes: head(&mut self.outcomes, outcomes),
            dones: head(&mut self.dones, dones),
        }
    }
}
