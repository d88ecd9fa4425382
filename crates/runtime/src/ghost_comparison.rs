//! Compares a recorded match with the simulator. Each body gets a ghost, which is a simulated copy
//! that receives the same commands, and the comparison lists where the two diverge.
//!
//! A body is anything that moves: a robot, an obstacle or a ball. The ghosts are simulated with a
//! profile, which holds an arena's delays, noise and motor response.

use std::f64::consts::TAU;
use std::fmt;

use botfield_control::Profile;
use botfield_core::{
    Actuation, Colour, Figure, Game, Layer, Match, Placement, Scene, Status, Touched,
};
use botfield_sim::{Divergence, Ghost};
use serde::Serialize;

use crate::ReplayObserver;
use crate::replay::Playback;

const GHOST_COLOUR: Colour = Colour::rgb(0xffffff);
const GHOST_FILL_OPACITY: f64 = 0.16;
/// The width of a ghost's lines, as a fraction of its radius.
const LINE_WIDTH_FRACTION: f64 = 0.06;
const DASH_COUNT: i32 = 12;
/// The angle that one dash of a ghost's outline spans, in radians.
const DASH_ANGLE: f64 = TAU / 20.0;
const LEGEND_OPACITY: f64 = 0.7;
/// The legend's y, as a fraction of the field's height.
const LEGEND_Y_FRACTION: f64 = 0.04;
/// The height of the legend's text, as a fraction of the field's.
const LEGEND_HEIGHT_FRACTION: f64 = 0.03;
/// The most divergences that the printed report lists.
const MAX_LISTED: usize = 8;

/// Simulates ghosts alongside a match that is being replayed.
pub struct GhostComparison {
    profile: Profile,
    /// The name of each strategy, in the order of the match's seats, or player slots.
    seat_names: Vec<String>,
    /// The simulation of all the ghosts, which begins at the first tick.
    ghost: Option<Ghost>,
    /// The last tick that the ghosts were stepped through.
    last_tick: u64,
    /// The placements that the game ordered in that tick, which take effect in the next.
    placements: Vec<Placement>,
    /// The divergences found so far.
    pub report: GhostReport,
    /// For each tick, its number and the largest distance between a body and its ghost, in metres.
    pub position_errors: Vec<(u64, f64)>,
}

/// Where the ghosts diverged from a recorded match.
#[derive(Debug, Default, Serialize)]
pub struct GhostReport {
    /// The divergences, in order of time.
    /// The JSON keeps the key `partings`, for the programs that read it.
    #[serde(rename = "partings")]
    pub divergences: Vec<DivergenceReport>,
    /// The game time compared so far.
    #[serde(skip)]
    seconds: f64,
}

/// One moment at which a body and its ghost were too far apart.
#[derive(Debug, Serialize)]
pub struct DivergenceReport {
    /// The tick at which they diverged.
    pub tick: u64,
    /// The game time, in seconds.
    time: f64,
    /// The body's index in the match.
    body: usize,
    /// With `y`, the body's position in metres.
    x: f64,
    y: f64,
    /// A description for people, with the likely cause.
    pub text: String,
}

impl GhostComparison {
    /// Prepares to simulate ghosts with `profile`. The report calls robots by their `seat_names`.
    pub fn new(profile: Profile, seat_names: Vec<String>) -> Self {
        Self {
            profile,
            seat_names,
            ghost: None,
            last_tick: 0,
            placements: Vec::new(),
            report: GhostReport::default(),
            position_errors: Vec::new(),
        }
    }

    /// Steps the ghosts through the match's latest tick, unless that was already done.
    pub fn catch_up<G: Game>(&mut self, r#match: &Match<G, Playback>) {
        let tick = r#match.ticks();
        let sensed = r#match.sensed();
        let ghost =
            self.ghost.get_or_insert_with(|| Ghost::new(r#match.setup(), &self.profile, sensed));
        if std::mem::replace(&mut self.last_tick, tick) == tick {
            return;
        }
        // An arena pauses for a placement instead, and the ghosts begin again after that.
        let placed = self.placements.drain(..).filter(|_| sensed.status == Status::Ready);
        placed.for_each(|placement| ghost.place(placement));
        self.placements.extend_from_slice(r#match.pending_placements());
        // A damaged replay may have too few.
        let mut commands = r#match.environment().recorded_commands().to_vec();
        commands.resize(sensed.bodies.len(), Actuation::default());
        let divergences = ghost.step(&commands, sensed);
        // `raw` is a body's measured pose, with no filtering or prediction.
        let distances = ghost
            .poses
            .iter()
            .zip(&sensed.bodies)
            .map(|(ghost, body)| ghost.position().distance(body.raw.position()));
        self.position_errors.push((tick, distances.fold(0.0, f64::max)));
        // The game time is rounded to a millisecond.
        let time = (tick as f64 * r#match.setup().tick * 1e3).round() / 1e3;
        self.report.seconds = time;
        if let Some(divergence) = divergences.first() {
            let text = self.describe(r#match, divergence);
            let [x, y] = [divergence.measured_pose.x, divergence.measured_pose.y];
            self.report.divergences.push(DivergenceReport {
                tick,
                time,
                body: divergence.body,
                x,
                y,
                text,
            });
        }
    }

    fn describe<G: Game>(&self, r#match: &Match<G, Playback>, divergence: &Divergence) -> String {
        let name = |body: usize| match r#match
            .game()
            .seats()
            .iter()
            .zip(&self.seat_names)
            .find(|(seat, _)| seat.units.contains(&body))
        {
            Some((_, name)) => format!("{name}'s robot {body}"),
            None if r#match.setup().bodies[body].is_ball() => "a ball".into(),
            None => "an obstacle".into(),
        };
        let cause = match divergence.recent_contact {
            Some(Touched::Body(other)) => format!("after touching {}", name(other)),
            Some(Touched::Wall(_)) => "after touching a wall".into(),
            None => "with nothing in the way".into(),
        };
        let Divergence { body, measured_pose, position_error, heading_error, .. } = *divergence;
        format!(
            "{} is {:.0} mm and {:.0}° from its ghost at ({:.2}, {:.2}), {cause}",
            name(body),
            position_error * 1000.0,
            heading_error.to_degrees(),
            measured_pose.x,
            measured_pose.y
        )
    }

    /// Draws each body at its measured pose, with its ghost over it as a dashed outline.
    pub fn scene<G: Game>(&self, r#match: &Match<G, Playback>) -> Scene {
        let mut scene = r#match.scene_as_seen();
        let centre = [scene.size.width / 2.0, scene.size.height * LEGEND_Y_FRACTION];
        let height = scene.size.height * LEGEND_HEIGHT_FRACTION;
        scene.add(
            Layer::Overlay,
            GHOST_COLOUR.faded(LEGEND_OPACITY),
            Figure::Text { centre, height, text: "dashed: the simulator".into() },
        );
        for (body, pose) in
            r#match.setup().bodies.iter().zip(self.ghost.iter().flat_map(|ghost| &ghost.poses))
        {
            let centre = [pose.x, pose.y];
            let radius = body.shape.bounding_radius();
            let width = radius * LINE_WIDTH_FRACTION;
            scene.add(
                Layer::Overlay,
                GHOST_COLOUR.faded(GHOST_FILL_OPACITY),
                Figure::solid(body.shape, *pose),
            );
            for dash in 0..DASH_COUNT {
                let from = pose.angle + TAU * f64::from(dash) / f64::from(DASH_COUNT);
                scene.add(
                    Layer::Overlay,
                    GHOST_COLOUR,
                    Figure::Arc { centre, radius, from, sweep: DASH_ANGLE, width },
                );
            }
            if body.is_driven() {
                let to = (pose.position() + pose.heading() * radius).to_array();
                scene.add(Layer::Overlay, GHOST_COLOUR, Figure::Line { from: centre, to, width });
            }
        }
        scene
    }
}

/// Runs an optional ghost comparison together with another observer.
impl<G: Game, S: ReplayObserver<G, Playback>> ReplayObserver<G, Playback>
    for (Option<&mut GhostComparison>, S)
{
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        let (comparison, observer) = self;
        comparison.iter_mut().for_each(|comparison| comparison.catch_up(r#match));
        observer.before_tick(r#match, actions)
    }
}

impl fmt::Display for GhostReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.divergences.len();
        if count == 0 {
            return write!(f, "The simulator's ghosts stay with the match to its end.");
        }
        let times = if count == 1 { "once".into() } else { format!("{count} times") };
        let mean_seconds_between = self.seconds / (count + 1) as f64;
        write!(
            f,
            "The simulator's ghosts part from the match {times}, and keep up for {mean_seconds_between:.1} s on average:"
        )?;
        self.divergences.iter().take(MAX_LISTED).try_for_each(
            |DivergenceReport { time, text, .. }| write!(f, "\n  at {time:.2} s {text}"),
        )?;
        if count > MAX_LISTED {
            write!(f, "\n  and {} more, which --watch and --json list", count - MAX_LISTED)?;
        }
        Ok(())
    }
}
