//! One match of a batch: learners' actions go in, and observations and rewards come out.

use std::time::Duration;

use botfield_core::{Error, Fault, Learnable, Match, Playable, Random, Result, Scene, Strategy};
use botfield_sim::Simulator;

use super::school::{Ground, School};
use super::{BatchBuffers, BatchLayout};

pub(super) struct Episode<G: Playable + Learnable> {
    pub seed: u64,
    /// How many came before it in its place.
    pub number: usize,
    r#match: Match<G, Simulator>,
    ground: usize,
    casting: usize,
    strategies: Vec<Option<Box<dyn Strategy<G>>>>,
    actions: Vec<G::Action>,
    /// By learner: its weighted terms, so far.
    totals: Vec<f64>,
}

fn failed(fault: Fault) -> Error {
    Error::failure(fault.detail)
}

impl<G: Playable + Learnable> Episode<G> {
    pub fn begin(school: &School<G>, seed: u64, number: usize) -> Result<Self> {
        let mut random = Random::new(seed, "profiles");
        // From match to match the seed grows by the count, and the sides change whatever that is.
        let (ground, casting) = (
            (random.bits() % school.grounds.len() as u64) as usize,
            (seed as usize).wrapping_add(number * (1 + school.layout.count))
                % school.castings.len(),
        );
        let (Ground { profile, settings, .. }, built_ins) =
            (&school.grounds[ground], &school.castings[casting].built_ins);
        let simulator = match school.vary {
            0.0 => Simulator::new(profile.clone()),
            most => Simulator::mistaken(
                profile.off_by(|value, _| value * random.between(-most, most)),
                profile.clone(),
            ),
        };
        let r#match = Match::new(G::new(settings.clone(), built_ins.len())?, simulator, seed)?;
        let mut strategies: Vec<_> =
            built_ins.iter().map(|built_in| built_in.map(|(_, create)| create())).collect();
        for (seat, strategy) in strategies.iter_mut().enumerate() {
            strategy
                .iter_mut()
                .try_for_each(|strategy| strategy.start(&r#match.briefing(seat)))
                .map_err(failed)?;
        }
        let totals = school.castings[casting]
            .learners
            .iter()
            .map(|(unit, _)| school.total(&r#match, *unit))
            .collect();
        Ok(Self {
            seed,
            number,
            r#match,
            ground,
            casting,
            strategies,
            actions: vec![G::Action::default(); built_ins.len()],
            totals,
        })
    }

    pub fn step(
        &mut self,
        school: &School<G>,
        values: &[f32],
        frames: &mut BatchBuffers<'_>,
    ) -> Result<()> {
        let (learners, mut outcome) = (&school.castings[self.casting].learners, None);
        for _ in 0..school.repeat {
            for (seat, (strategy, action)) in
                self.strategies.iter_mut().zip(&mut self.actions).enumerate()
            {
                match strategy {
                    Some(strategy) => {
                        _ = strategy
                            .decide(self.r#match.view(seat), action, Duration::ZERO)
                            .map_err(failed)?
                    }
                    None => G::clear(action),
                }
            }
            for ((unit, seat), values) in learners.iter().zip(values.chunks_exact(G::ACTIONS)) {
                G::command(*unit, values, &mut self.actions[*seat]);
            }
            self.r#match.step(&self.actions)?;
            outcome = self.r#match.outcome();
            if outcome.is_some() {
                break;
            }
        }
        frames.dones[0] = outcome.is_some();
        for (index, (unit, seat)) in learners.iter().enumerate() {
            let (total, team) =
                (school.total(&self.r#match, *unit), self.r#match.game().seats()[*seat].team);
            frames.rewards[index] =
                (total - std::mem::replace(&mut self.totals[index], total)) as f32;
            frames.outcomes[index] = outcome
                .and_then(|outcome| outcome.winner)
                .map_or(0, |winner| if winner == team { 1 } else { -1 });
        }
        Ok(())
    }

    pub fn observe(&self, school: &School<G>, frames: &mut BatchBuffers<'_>) {
        let (senses, BatchLayout { numbers, side, .. }) =
            (&school.grounds[self.ground].senses, &school.layout);
        for (index, (unit, seat)) in school.castings[self.casting].learners.iter().enumerate() {
            let picture = &mut frames.pictures[index * 3 * side * side..][..3 * side * side];
            senses.observe(
                self.r#match.view(*seat),
                *unit,
                &mut frames.numbers[index * numbers..][..*numbers],
                picture,
            );
        }
    }

    pub fn scene(&self) -> Scene {
        self.r#match.scene()
    }
}
