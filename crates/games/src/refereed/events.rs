//! Tells the pages of the scores in a game that has a referee, and of the effects that it asks for.

use botfield_core::{Event, EventKind, Vec2};

use super::draw::Picture;
use super::ruling::{Anchor, DrawnFigure, Ruling, is_hidden_from};
use super::state::State;

/// An effect is reported for this many seconds, so that a page which skips updates still gets it.
const EFFECT_SECONDS: f64 = 1.0;

/// An effect that the referee asked for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Effect {
    kind: EventKind,
    at: Anchor,
    tick: u32,
    /// A bit for each team that couldn't see it happen.
    hidden: u8,
}

impl State {
    /// Keeps the effects among a ruling's drawings, and forgets old ones. Call it after `apply`.
    pub fn note_effects(&mut self, ruling: &Ruling, tick: u32, tick_seconds: f64) {
        self.effects.retain(|effect| f64::from(tick - effect.tick) * tick_seconds < EFFECT_SECONDS);
        for drawing in ruling.drawings.iter().flatten() {
            let DrawnFigure::Effect { kind } = drawing.figure else { continue };
            let hidden = match drawing.at {
                Anchor::Body(body) => self.hidden_bits(body),
                Anchor::Point(_) => 0,
            };
            let audience = drawing.only_for.map_or(u8::MAX, |team| 1_u8.unbounded_shl(team as u32));
            let new = Effect { kind, at: drawing.at, tick, hidden: hidden | !audience };
            // Effects at points share one source, so each audience keeps the latest of each kind.
            let key = |effect: &Effect| (effect.kind, source_of(effect.at), effect.hidden);
            self.effects.retain(|old| key(old) != key(&new));
            self.effects.push(new);
        }
    }
}

fn source_of(anchor: Anchor) -> usize {
    match anchor {
        Anchor::Body(body) => body + 1,
        Anchor::Point(_) => 0,
    }
}

impl Picture<'_> {
    /// Returns each team's score as an event, and the effects that the viewer may know of.
    pub fn events(&self) -> Vec<Event> {
        let (setup, state) = (&self.game.setup, &self.game.state);
        let ball = setup.bodies.iter().position(|body| body.is_ball());
        // A score that the referee doesn't announce is one of many, as for holding a zone.
        let kind = match ball {
            _ if state.announcement.is_empty() => EventKind::Point,
            Some(_) => EventKind::Goal,
            None => EventKind::Round,
        };
        let centre = Vec2::new(setup.size.width, setup.size.height) / 2.0;
        let scores = state.scores.iter().enumerate().map(|(team, score)| {
            let scorer = ball.or(self.game.roster().robots.iter().position(|of| *of == team));
            let at = scorer.and_then(|body| self.locate(Anchor::Body(body))).unwrap_or(centre);
            Event::new(kind, team, *score, team, at)
        });
        let effects = state.effects.iter().filter_map(|effect| {
            let is_seen = self.viewer.is_none_or(|team| !is_hidden_from(effect.hidden, team));
            let at = self.locate(effect.at).filter(|_| is_seen)?;
            let team = match effect.at {
                Anchor::Body(body) => self.game.roster().robots.get(body).copied(),
                Anchor::Point(_) => None,
            };
            let serial = i64::from(effect.tick) + 1;
            Some(Event { team, ..Event::new(effect.kind, source_of(effect.at), serial, 0, at) })
        });
        scores.chain(effects).collect()
    }
}

#[cfg(test)]
mod tests {
    use botfield_control::Profile;
    use botfield_core::{Game, Match, RefereeFile};
    use botfield_sim::Simulator;

    use super::*;
    use crate::refereed::{Action, definition};

    const REFEREE: &str = "
from botfield.referee import Referee
class Ambush(Referee):
    HAS_FOG = True
    def setup(self):
        for team in self.teams:
            self.add_robot(team, 0.5 + team, 0.5, 0)
        self.ticks = 0
    def tick(self):
        self.ticks += 1
        self.robots[0].reveal()
        if self.ticks == 1:
            self.robots[0].hide_from(1)
            self.show_effect('hit', self.robots[0])
            self.show_effect('pickup', (1, 0.2), only_for=1)
            self.show_effect('pickup', (1, 0.8), only_for=0)
";

    #[test]
    fn an_effect_stays_hidden_from_a_team_that_could_not_see_it_happen() {
        let referee = RefereeFile::new("ambush.py", REFEREE);
        let game = definition(referee).unwrap().with_settings(2, "").unwrap();
        let mut played = Match::new(game, Simulator::new(Profile::ideal()), 1).unwrap();
        (0..3).for_each(|_| played.step(&[Action::default(), Action::default()]).unwrap());
        let poses: Vec<_> = played.sensed().bodies.iter().map(|body| body.pose).collect();
        let effects = |seat| {
            let events = played.game().events(seat, &poses).into_iter();
            events.filter(|event| event.serial > 0).map(|event| event.kind).collect::<Vec<_>>()
        };
        assert_eq!(effects(None), [EventKind::Hit, EventKind::Pickup, EventKind::Pickup]);
        assert_eq!(effects(Some(0)), [EventKind::Hit, EventKind::Pickup]);
        assert_eq!(effects(Some(1)), [EventKind::Pickup]);
    }
}
