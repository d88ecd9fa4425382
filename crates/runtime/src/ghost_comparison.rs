//! Sets the simulator's ghosts beside a recorded match, and says where the two part.

use std::f64::consts::TAU;
use std::fmt;

use botfield_control::Profile;
use botfield_core::{Colour, Figure, Game, Layer, Match, Scene, Touched};
use botfield_sim::{Divergence, Ghost};
use serde::Serialize;

use crate::ReplayObserver;
use crate::replay::Playback;

const PALE: Colour = Colour::rgb(0xffffff);
/// The partings that are listed for people.
const LISTED: usize = 8;

pub struct GhostComparison {
    profile: Profile,
    seat_names: Vec<String>,
    ghost: Option<Ghost>,
    followed: u64,
    pub report: GhostReport,
    /// Metres between the worst body and its ghost, after each tick.
    pub gaps: Vec<(u64, f64)>,
}

#[derive(Debug, Default, Serialize)]
pub struct GhostReport {
    pub partings: Vec<DivergenceReport>,
    #[serde(skip)]
    seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct DivergenceReport {
    pub tick: u64,
    time: f64,
    body: usize,
    x: f64,
    y: f64,
    pub text: String,
}

impl GhostComparison {
    pub fn new(profile: Profile, seat_names: Vec<String>) -> Self {
        Self {
            profile,
            seat_names,
            ghost: None,
            followed: 0,
            report: GhostReport::default(),
            gaps: Vec::new(),
        }
    }

    /// Takes the ghosts through the tick that was played last.
    pub fn catch_up<G: Game>(&mut self, r#match: &Match<G, Playback>) {
        let (tick, sensed) = (r#match.ticks(), r#match.sensed());
        let ghost =
            self.ghost.get_or_insert_with(|| Ghost::new(r#match.setup(), &self.profile, sensed));
        if std::mem::replace(&mut self.followed, tick) == tick {
            return;
        }
        let partings = ghost.follow(r#match.commands(), sensed);
        let gaps = ghost
            .poses
            .iter()
            .zip(&sensed.bodies)
            .map(|(ghost, body)| ghost.position().distance(body.raw.position()));
        self.gaps.push((tick, gaps.fold(0.0, f64::max)));
        let time = (tick as f64 * r#match.setup().tick * 1e3).round() / 1e3;
        self.report.seconds = time;
        if let Some(parting) = partings.first() {
            let (text, [x, y]) =
                (self.describe(r#match.game(), parting), [parting.place.x, parting.place.y]);
            self.report.partings.push(DivergenceReport {
                tick,
                time,
                body: parting.body,
                x,
                y,
                text,
            });
        }
    }

    fn describe<G: Game>(&self, game: &G, parting: &Divergence) -> String {
        let name = |body: usize| match game
            .seats()
            .iter()
            .zip(&self.seat_names)
            .find(|(seat, _)| seat.units.contains(&body))
        {
            Some((_, name)) => format!("{name}'s robot {body}"),
            None => "an obstacle".into(),
        };
        let cause = match parting.after_touching {
            Some(Touched::Body(other)) => format!("after touching {}", name(other)),
            Some(Touched::Wall(_)) => "after touching a wall".into(),
            None => "with nothing in the way".into(),
        };
        let Divergence { body, place, metres, radians, .. } = *parting;
        format!(
            "{} is {:.0} mm and {:.0}° from its ghost at ({:.2}, {:.2}), {cause}",
            name(body),
            metres * 1000.0,
            radians.to_degrees(),
            place.x,
            place.y
        )
    }

    /// Each body where the camera saw it, under its ghost at that moment.
    pub fn scene<G: Game>(&self, r#match: &Match<G, Playback>) -> Scene {
        let mut scene = r#match.scene_as_seen();
        let (centre, height) =
            ([scene.size.width / 2.0, scene.size.height * 0.04], scene.size.height * 0.03);
        scene.add(
            Layer::Overlay,
            PALE.faded(0.7),
            Figure::Text { centre, height, text: "dashed: the simulator".into() },
        );
        for (body, pose) in
            r#match.setup().bodies.iter().zip(self.ghost.iter().flat_map(|ghost| &ghost.poses))
        {
            let (centre, radius) = ([pose.x, pose.y], body.shape.reach());
            let width = radius * 0.06;
            scene.add(Layer::Overlay, PALE.faded(0.16), Figure::solid(body.shape, *pose));
            for dash in 0..12 {
                let (from, sweep) = (pose.angle + TAU * f64::from(dash) / 12.0, TAU / 20.0);
                scene.add(Layer::Overlay, PALE, Figure::Arc { centre, radius, from, sweep, width });
            }
            if body.is_driven() {
                let to = (pose.position() + pose.heading() * radius).to_array();
                scene.add(Layer::Overlay, PALE, Figure::Line { from: centre, to, width });
            }
        }
        scene
    }
}

/// Haunts a match that another student follows.
impl<G: Game, S: ReplayObserver<G, Playback>> ReplayObserver<G, Playback>
    for (Option<&mut GhostComparison>, S)
{
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        self.0.iter_mut().for_each(|ghosts| ghosts.catch_up(r#match));
        self.1.before_tick(r#match, actions)
    }
}

impl fmt::Display for GhostReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.partings.len();
        if count == 0 {
            return write!(f, "The simulator's ghosts stay with the match to its end.");
        }
        let (times, together) = (
            if count == 1 { "once".into() } else { format!("{count} times") },
            self.seconds / (count + 1) as f64,
        );
        write!(
            f,
            "The simulator's ghosts part from the match {times}, and keep up for {together:.1} s on average:"
        )?;
        self.partings.iter().take(LISTED).try_for_each(
            |DivergenceReport { time, text, .. }| write!(f, "\n  at {time:.2} s {text}"),
        )?;
        if count > LISTED {
            write!(f, "\n  and {} more, which --watch and --json list", count - LISTED)?;
        }
        Ok(())
    }
}
