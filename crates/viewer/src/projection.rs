//! What a projector throws on the field during a match.

use std::sync::Arc;

use botfield_arena::site::{Marker, Site};
use botfield_control::Profile;
use botfield_core::paint::{Mesh, ProjectorFrame, ProjectorOutput};
use botfield_core::{
    BodyState, Colour, Figure, Game, Layer, MatchSnapshot, Observer, Pose, Report, Scene, Status,
    Vec2, direction,
};

use super::live::draw_starting_places;

const DARK: Colour = Colour::rgb(0);
const LIGHT: Colour = Colour::rgb(0xffffff);
const OUTLINE: Colour = Colour::rgb(0x3d5a80);
/// Metres between it and the field's edge.
const INSET: f64 = 0.008;
/// A marker's shade is wider by these metres, and by these seconds of its travel. More spares the
/// tracker a wrong prediction, and takes more of the picture away.
const SHADE_MARGIN: (f64, f64) = (0.012, 0.04);

/// From a marker's centre to a corner of its white margin, in lengths of its side.
const MARKER_REACH: f64 = 0.95;

/// A marker, with its white margin, as a disc.
#[derive(Debug, Clone, Copy, Default)]
pub struct MarkerMask {
    pub radius: f64,
    pub height: f64,
}

/// A calibrated projector over a site.
pub struct ProjectorGeometry {
    pub mesh: Arc<Mesh>,
    /// Seconds from a slide to its light.
    pub delay: f64,
    /// The place under its lens, and that lens's height.
    pub lens: (Vec2, f64),
    /// The largest of each kind, since a spare may stand in.
    pub robots: MarkerMask,
    pub obstacles: MarkerMask,
    pub anchors: Vec<(Vec2, MarkerMask)>,
}

impl ProjectorGeometry {
    /// `mesh` says where the field lies in the projector's picture, and its light is `delay` seconds
    /// late. A projector whose place the site doesn't give is taken to hang at `fallback`: x, y and height.
    pub fn new(site: &Site, mesh: Mesh, delay: f64, fallback: [f64; 3]) -> Self {
        let largest = |markers: &mut dyn Iterator<Item = Marker>| {
            markers.fold(MarkerMask::default(), |all, marker| MarkerMask {
                radius: all
                    .radius
                    .max(marker.size * MARKER_REACH + marker.offset.position().length()),
                height: all.height.max(marker.height),
            })
        };
        let [x, y, height] = site.projector.map_or(fallback, |lens| [lens.x, lens.y, lens.height]);
        let anchors = site.anchors.iter().map(|anchor| {
            (
                Vec2::new(anchor.x, anchor.y),
                MarkerMask { radius: anchor.size * MARKER_REACH, height: 0.0 },
            )
        });
        Self {
            mesh: Arc::new(mesh),
            delay,
            lens: (Vec2::new(x, y), height),
            robots: largest(&mut site.robots.iter().map(|robot| robot.marker)),
            obstacles: largest(&mut site.obstacles.iter().map(|obstacle| obstacle.marker)),
            anchors: anchors.collect(),
        }
    }
}

pub struct Projection {
    pub beam: ProjectorGeometry,
    /// The one that the arena predicts with.
    pub profile: Profile,
    pub screens: Vec<ProjectorOutput>,
}

impl Projection {
    /// Seconds from the moment that poses are predicted for to that at which a slide lies on the floor.
    fn ahead(&self, tick: f64) -> f64 {
        let Profile { command, motor, .. } = &self.profile;
        self.beam.delay + tick / 2.0 - (command.delay + motor.lag - motor.stepped_lag(tick))
    }

    /// Where a body is while a slide that is handed over now lies on the floor.
    fn when_lit(&self, state: &BodyState, is_driven: bool, tick: f64) -> Pose {
        let (pose, ahead) = (state.actual_pose(), self.ahead(tick));
        let turn = if is_driven { state.spin * ahead } else { 0.0 };
        let chord = direction(turn / 2.0).rotate(Vec2::from(state.velocity) * ahead);
        Pose::at(pose.position() + chord, pose.angle + turn)
    }

    fn show<G: Game>(&mut self, moment: &MatchSnapshot<'_, G>, result: Option<String>) {
        let (
            MatchSnapshot { setup, sensed, .. },
            ProjectorGeometry { lens: (under_lens, altitude), .. },
        ) = (moment, &self.beam);
        let bodies = || setup.bodies.iter().zip(&sensed.bodies);
        let poses: Vec<Pose> = bodies()
            .map(|(body, state)| self.when_lit(state, body.is_driven(), setup.tick))
            .collect();
        let mut scene = Scene::default();
        moment.game.draw_ahead(&poses, self.ahead(setup.tick), &mut scene);
        scene.marks.retain(|mark| mark.layer != Layer::Physical);
        let extent = Vec2::new(setup.size.width, setup.size.height);
        // An outline of the field shows at a glance that the projector is still in register.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO]
            .map(|corner| corner * (extent - 2.0 * INSET) + INSET);
        corners.windows(2).for_each(|side| {
            scene.add(Layer::Overlay, OUTLINE, Figure::line(side[0], side[1], 0.004))
        });
        draw_starting_places(moment, &mut scene);
        let paused = (matches!(sensed.status, Status::Paused(_)) && moment.ticks > 0)
            .then(|| "Paused".into());
        if let Some(text) =
            result.or(sensed.countdown.map(|seconds| seconds.to_string())).or(paused)
        {
            let height = (extent.y * 0.3).min(extent.x * 1.2 / (text.chars().count() as f64 + 6.0));
            scene.label(Layer::Caption, LIGHT, extent / 2.0, height, text);
        }

        // What darkens a screen would add a little light here.
        let shades = scene.marks.iter_mut().map(|mark| &mut mark.colour.0[..3]);
        shades
            .filter(|shade| shade.iter().all(|level| *level < 0x20))
            .for_each(|shade| shade.fill(0));
        let carried = bodies().zip(&poses).map(|((body, state), pose)| {
            let shade = if body.is_driven() { self.beam.robots } else { self.beam.obstacles };
            (
                pose.position(),
                MarkerMask {
                    radius: shade.radius + Vec2::from(state.velocity).length() * SHADE_MARGIN.1,
                    ..shade
                },
            )
        });
        for (place, MarkerMask { radius, height }) in
            carried.chain(self.beam.anchors.iter().copied())
        {
            // The light that would reach a raised marker is aimed at the floor beyond it.
            let grown = altitude / (altitude - height);
            let (centre, radius) =
                (under_lens.lerp(place, grown).to_array(), (radius + SHADE_MARGIN.0) * grown);
            scene.add(Layer::Overlay, DARK, Figure::Disc { centre, radius });
        }
        let slide = ProjectorFrame { marks: scene.marks, mesh: self.beam.mesh.clone() };
        self.screens.iter_mut().for_each(|screen| screen(slide.clone()));
    }
}

impl<G: Game> Observer<G> for Projection {
    fn stepped(&mut self, moment: &MatchSnapshot<'_, G>) {
        self.show(moment, None);
    }

    fn ended(&mut self, moment: &MatchSnapshot<'_, G>, report: &Report) {
        self.show(moment, Some(report.verdict()));
    }
}
