//! Draws each step of a match for the projector.
//!
//! Bodies are drawn where they will be when the light arrives, and markers are kept dark so that
//! the cameras can still read them. A *mask* is the black disc that is projected onto a marker for
//! that. Anchors are the markers that are fixed on the floor.

use botfield_control::Profile;
use botfield_core::paint::{ProjectorFrame, ProjectorOutput};
use botfield_core::{
    BodyState, Colour, Figure, Game, Layer, MatchSnapshot, Observer, Pose, Report, Scene, Status,
    TeamNames, Vec2, direction,
};

use super::geometry::{MarkerMask, ProjectorGeometry};
use super::ripples::Ripples;
use crate::places::{draw_inner_walls, draw_places, placement_caption};

const BLACK: Colour = Colour::rgb(0);
const WHITE: Colour = Colour::rgb(0xffffff);
const OUTLINE_COLOUR: Colour = Colour::rgb(0x3d5a80);
/// The width of the field's outline, in metres.
const OUTLINE_WIDTH: f64 = 0.004;
/// How far inside the field's edge the outline is drawn, in metres.
const OUTLINE_INSET: f64 = 0.008;
/// How much wider a mask is than its marker, in metres. More keeps light off a marker whose pose
/// was predicted badly, but hides more of the picture.
const MASK_MARGIN: f64 = 0.012;
/// A moving marker's mask is also wider by the distance that it travels in this many seconds.
const MASK_TRAVEL_TIME: f64 = 0.04;
/// A colour whose channels are all below this is projected as black.
const BLACK_THRESHOLD: u8 = 0x20;
/// The largest height of a caption, as a fraction of the field's.
const MAX_CAPTION_HEIGHT: f64 = 0.3;
/// A caption's height, as a multiple of the width that is allowed for each character.
const CAPTION_HEIGHT_PER_CHAR_WIDTH: f64 = 1.2;
/// The space that is left beside a caption, in characters.
const CAPTION_PADDING_CHARS: f64 = 6.0;
/// The y of the caption of a placement, as a fraction of the field's height.
const PLACEMENT_CAPTION_Y: f64 = 0.16;
/// The height of that caption, as a fraction of the field's shorter side.
const PLACEMENT_CAPTION_HEIGHT: f64 = 0.035;

/// An observer that draws a projector's frame for each step of a match.
pub struct ProjectorRenderer {
    /// Where the projector is, and which markers it must keep dark.
    pub geometry: ProjectorGeometry,
    /// The arena's measured delays and motor response. The arena predicts each pose for the time
    /// when a command takes effect, so these say how far ahead the poses are already.
    pub profile: Profile,
    /// The outputs that each frame is sent to.
    pub outputs: Vec<ProjectorOutput>,
    team_names: TeamNames,
    ripples: Ripples,
}

impl ProjectorRenderer {
    /// Creates a renderer. Its fields describe the arguments.
    pub fn new(
        geometry: ProjectorGeometry,
        profile: Profile,
        outputs: Vec<ProjectorOutput>,
    ) -> Self {
        Self {
            geometry,
            profile,
            outputs,
            team_names: TeamNames::default(),
            ripples: Ripples::default(),
        }
    }

    /// Returns the seconds from the time that poses are predicted for, until the middle of the time
    /// for which a frame that is sent now lights the floor.
    fn lookahead(&self, tick: f64) -> f64 {
        let Profile { command, motor, .. } = &self.profile;
        // A frame arrives after the projector's delay, and is lit for one tick. The poses are ahead
        // already by the command's delay, and by the part of the motors' lag that stepping in whole
        // ticks doesn't model.
        self.geometry.delay + tick / 2.0 - (command.delay + motor.lag - motor.discretised_lag(tick))
    }

    /// Returns where a body will be when a frame that is sent now lights the floor.
    fn pose_when_lit(&self, state: &BodyState, is_driven: bool, tick: f64) -> Pose {
        let pose = state.pose_without_lead();
        let lookahead = self.lookahead(tick);
        let turn = if is_driven { state.spin * lookahead } else { 0.0 };
        // A body that turns follows an arc, whose chord points halfway through the turn.
        let chord = direction(turn / 2.0).rotate(Vec2::from(state.velocity) * lookahead);
        Pose::at(pose.position() + chord, pose.angle + turn)
    }

    /// Draws one frame and sends it to every output. `report` is given once the match is over.
    fn render<G: Game>(&mut self, snapshot: &MatchSnapshot<'_, G>, report: Option<&Report>) {
        let result = report.map(Report::verdict);
        let MatchSnapshot { setup, sensed, .. } = snapshot;
        let ProjectorGeometry { lens_position, lens_height, .. } = &self.geometry;
        let bodies = || setup.bodies.iter().zip(&sensed.bodies);
        let poses: Vec<Pose> = bodies()
            .map(|(body, state)| self.pose_when_lit(state, body.is_driven(), setup.tick))
            .collect();
        let mut scene = Scene::default();
        snapshot.game.draw_ahead(&poses, self.lookahead(setup.tick), &mut scene);
        // Robots and walls are really there, so they aren't projected.
        scene.marks.retain(|mark| mark.layer != Layer::Physical);
        let extent = Vec2::new(setup.size.width, setup.size.height);
        // An outline of the field shows at a glance whether the projector is still aligned.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO]
            .map(|corner| corner * (extent - 2.0 * OUTLINE_INSET) + OUTLINE_INSET);
        corners.windows(2).for_each(|side| {
            scene.add(Layer::Overlay, OUTLINE_COLOUR, Figure::line(side[0], side[1], OUTLINE_WIDTH))
        });
        draw_inner_walls(setup, &mut scene);
        draw_places(snapshot, &mut scene);
        self.team_names.write_into(&mut scene);
        // The last frame stays on the floor, so it gets no ring.
        if result.is_none() {
            self.ripples.draw(&snapshot.game.events(None, &poses), sensed.time, &mut scene);
        }
        // A large caption would cover the places.
        let paused = (matches!(sensed.status, Status::Paused(_))
            && snapshot.ticks > 0
            && sensed.places.is_empty())
        .then(|| "Paused".into());
        if let Some(text) = placement_caption(snapshot).filter(|_| result.is_none()) {
            let centre = extent * Vec2::new(0.5, PLACEMENT_CAPTION_Y);
            let height = extent.min_element() * PLACEMENT_CAPTION_HEIGHT;
            scene.label(Layer::Caption, WHITE, centre, height, text.into());
        }
        if let Some(text) =
            result.or(sensed.countdown.map(|seconds| seconds.to_string())).or(paused)
        {
            // The text is as large as fits across the field, up to a limit.
            let height = (extent.y * MAX_CAPTION_HEIGHT).min(
                extent.x * CAPTION_HEIGHT_PER_CHAR_WIDTH
                    / (text.chars().count() as f64 + CAPTION_PADDING_CHARS),
            );
            let winner = report.and_then(|report| report.winner);
            let colour = winner
                .map_or(WHITE, |team| self.team_names.shown_colour(snapshot.game.colour(team)));
            scene.label(Layer::Caption, colour, extent / 2.0, height, text);
        }

        // A nearly black colour is meant as a shadow, but a projector can only add light, so it is
        // made fully black.
        let colours = scene.marks.iter_mut().map(|mark| {
            let Colour(rgba) = &mut mark.colour;
            &mut rgba[..3]
        });
        colours
            .filter(|rgb| rgb.iter().all(|level| *level < BLACK_THRESHOLD))
            .for_each(|rgb| rgb.fill(0));
        let body_masks = bodies().zip(&poses).map(|((body, state), pose)| {
            let mask = if body.is_driven() {
                self.geometry.robot_mask
            } else if body.is_ball() {
                // Light would change the colour by which the cameras know a ball.
                MarkerMask { radius: body.bounding_radius(), height: body.bounding_radius() }
            } else {
                self.geometry.obstacle_mask
            };
            (
                pose.position(),
                MarkerMask {
                    radius: mask.radius + Vec2::from(state.velocity).length() * MASK_TRAVEL_TIME,
                    ..mask
                },
            )
        });
        for (position, MarkerMask { radius, height }) in
            body_masks.chain(self.geometry.anchor_masks.iter().copied())
        {
            // The light that would reach a raised marker is aimed at the floor beyond it.
            let scale = lens_height / (lens_height - height);
            let centre = lens_position.lerp(position, scale).to_array();
            let radius = (radius + MASK_MARGIN) * scale;
            scene.add(Layer::Overlay, BLACK, Figure::Disc { centre, radius });
        }
        let frame = ProjectorFrame { marks: scene.marks, mesh: self.geometry.mesh.clone() };
        self.outputs.iter_mut().for_each(|send_frame| send_frame(frame.clone()));
    }
}

impl<G: Game> Observer<G> for ProjectorRenderer {
    fn named(&mut self, names: &TeamNames) {
        self.team_names = names.clone();
        self.ripples = Ripples::default();
    }

    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        self.render(snapshot, None);
    }

    fn ended(&mut self, snapshot: &MatchSnapshot<'_, G>, report: &Report) {
        self.render(snapshot, Some(report));
    }
}
