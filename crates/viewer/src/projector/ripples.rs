//! Marks kills, goals and pickups on the floor with a ring that spreads and fades.

use botfield_core::{Colour, Event, EventKind, Figure, Layer, Scene, Vec2};

use crate::event_tracker::EventTracker;

/// How long a ring lasts, in seconds. Only one spreads at a time, so they can't flicker.
const RIPPLE_SECONDS: f64 = 0.7;
/// The rings are white, since the cameras could take coloured light for a ball.
const COLOUR: Colour = Colour::rgb(0xffffff);
/// A ring's width, as a fraction of the field's shorter side.
const WIDTH: f64 = 0.01;

/// The events that have been shown, and the ring that is spreading.
#[derive(Default)]
pub(super) struct Ripples {
    tracker: EventTracker,
    current: Option<Ripple>,
}

#[derive(Clone, Copy)]
struct Ripple {
    centre: Vec2,
    /// The final radius, as a fraction of the field's shorter side.
    reach: f64,
    /// The time at which it began, in seconds.
    began_at: f64,
}

impl Ripples {
    /// Starts a ring for a new event, and draws the ring as it is at the time `now`.
    pub fn draw(&mut self, events: &[Event], now: f64, scene: &mut Scene) {
        self.current.take_if(|ripple| !(0.0..RIPPLE_SECONDS).contains(&(now - ripple.began_at)));
        for event in self.tracker.take_new(events) {
            let reach = match event.kind {
                EventKind::Kill | EventKind::Goal | EventKind::Round => 0.6,
                EventKind::Pickup => 0.25,
                _ => continue,
            };
            self.current.get_or_insert(Ripple { centre: event.at.into(), reach, began_at: now });
        }
        let Some(Ripple { centre, reach, began_at }) = self.current else { return };
        let progress = (now - began_at) / RIPPLE_SECONDS;
        let side = scene.size.width.min(scene.size.height);
        let ring = Figure::ring(centre, side * (WIDTH + reach * progress), side * WIDTH);
        scene.add(Layer::Overlay, COLOUR.faded(0.7 * (1.0 - progress)), ring);
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Size;

    use super::*;

    #[test]
    fn a_goal_ripples_once_however_long_it_is_reported() {
        let mut ripples = Ripples::default();
        let mut rings = |goals: i64, now: f64| {
            let mut scene = Scene { size: Size { width: 2.0, height: 1.0 }, marks: Vec::new() };
            ripples.draw(&[Event::new(EventKind::Goal, 0, goals, 0, Vec2::ONE)], now, &mut scene);
            scene.marks.len()
        };
        let steps = [(0, 0.0), (1, 1.0), (1, 1.5), (1, 2.0), (1, 3.0), (2, 4.0)];
        assert_eq!(steps.map(|(goals, now)| rings(goals, now)), [0, 1, 1, 0, 0, 1]);
    }
}
