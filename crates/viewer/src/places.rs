//! Shows where each body must stand before a match can begin or go on, and where walls belong.

use botfield_core::{
    Colour, Figure, Game, Layer, MatchSnapshot, Place, Scene, Setup, Status, TeamNames, Vec2, Wall,
    team_label,
};

/// How much wider a ring is than its body, in metres, so that it shows around a body that is on it.
/// That also keeps a projector's light off a ball, whose colour the cameras must see.
const RING_MARGIN: f64 = 0.02;
/// The width of the ring's line, in metres.
const RING_WIDTH: f64 = 0.006;
/// The length of the heading line, as a multiple of the body's radius.
const HEADING_LENGTH: f64 = 1.6;
/// The width of the heading line, in metres.
const HEADING_WIDTH: f64 = 0.007;
/// The length of the lines that point at a place which needs a hand, in metres.
const POINTER_LENGTH: f64 = 0.07;
/// The font size of the name at a robot's place, as a fraction of the field's longer side.
const LABEL_HEIGHT: f64 = 0.018;
/// The same in the operator's plan, which is shown small.
const PLAN_LABEL_HEIGHT: f64 = 0.032;
/// The colour of a wall, and of a body that belongs to no team.
const NEUTRAL_COLOUR: Colour = Colour::rgb(0xffffff);
const OPACITY: f64 = 0.8;
const FLOOR_COLOUR: Colour = Colour::rgb(0x1b2230);

/// Returns the places that are waited for. There are none during play.
fn places<G: Game>(snapshot: &MatchSnapshot<'_, G>) -> Vec<Place> {
    // A lab, which has no end, begins wherever its bodies stand.
    let is_lab = snapshot.game.seconds_left().is_infinite();
    if is_lab || snapshot.sensed.status == Status::Ready {
        return Vec::new();
    } else if snapshot.ticks > 0 || !snapshot.sensed.places.is_empty() {
        return snapshot.sensed.places.clone();
    }
    // An environment that names no places waits for the starts.
    let bodies = snapshot.setup.bodies.iter().enumerate();
    bodies.map(|(body, placed)| Place { body, pose: placed.start, needs_hand: false }).collect()
}

/// Returns the team that commands a body, if any does.
pub(crate) fn team_of_body(game: &impl Game, body: usize) -> Option<usize> {
    game.seats().iter().find(|seat| seat.units.contains(&body)).map(|seat| seat.team)
}

/// Draws the places, and says whose each is until its robot stands on it.
pub(crate) fn draw_places<G: Game>(snapshot: &MatchSnapshot<'_, G>, scene: &mut Scene) {
    draw_rings(snapshot, scene);
    for place in places(snapshot) {
        let Some(body) = snapshot.setup.bodies.get(place.body) else { continue };
        let is_away = snapshot.sensed.bodies.get(place.body).is_some_and(|state| {
            state.pose.position().distance(place.pose.position()) > body.shape.bounding_radius()
        });
        if is_away {
            label_place(snapshot, &place, LABEL_HEIGHT, scene);
        }
    }
}

/// Writes the team above a robot's place, and below it the robot's name in the site file.
fn label_place<G: Game>(
    snapshot: &MatchSnapshot<'_, G>,
    place: &Place,
    size: f64,
    scene: &mut Scene,
) {
    let MatchSnapshot { game, setup, sensed, .. } = snapshot;
    let Some((team, body)) = team_of_body(*game, place.body).zip(setup.bodies.get(place.body))
    else {
        return;
    };
    let height = size * setup.size.width.max(setup.size.height);
    let offset = Vec2::Y * (body.shape.bounding_radius() + RING_MARGIN + height);
    let centre = place.pose.position();
    scene.label(Layer::Overlay, game.colour(team), centre + offset, height, team_label(team));
    if let Some(robot) = sensed.robots.iter().find(|robot| robot.body == place.body) {
        let text = format!("“{}”", robot.name);
        scene.label(Layer::Overlay, NEUTRAL_COLOUR, centre - offset, height, text);
    }
}

/// Draws a ring at each place, with a robot's heading, and pointers if it needs a hand.
fn draw_rings<G: Game>(snapshot: &MatchSnapshot<'_, G>, scene: &mut Scene) {
    for Place { body: index, pose, needs_hand } in places(snapshot) {
        let Some(body) = snapshot.setup.bodies.get(index) else { continue };
        let team = team_of_body(snapshot.game, index);
        let colour = team.map_or(NEUTRAL_COLOUR, |team| snapshot.game.colour(team)).faded(OPACITY);
        let mut add = |figure| scene.add(Layer::Overlay, colour, figure);
        let centre = pose.position();
        let radius = body.shape.bounding_radius();
        add(Figure::ring(centre, radius + RING_MARGIN, RING_WIDTH));
        if body.is_driven() {
            add(Figure::line(
                centre,
                centre + pose.heading() * radius * HEADING_LENGTH,
                HEADING_WIDTH,
            ));
        } else if needs_hand {
            // The diagonals stand out from the lines of a pitch.
            for diagonal in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let outward = diagonal.rotate(Vec2::ONE.normalize());
                let from = centre + outward * (radius + RING_MARGIN);
                add(Figure::line(from, from + outward * POINTER_LENGTH, RING_WIDTH));
            }
        }
    }
}

/// Outlines the solid walls that stand on the field, which people must build there.
pub(crate) fn draw_inner_walls(setup: &Setup, scene: &mut Scene) {
    let is_inner = |wall: &&Wall| !wall.is_projected && wall.is_inside(setup.size);
    for wall in setup.walls.iter().filter(is_inner) {
        for side in Figure::solid(wall.shape, wall.pose).points().windows(2) {
            let line = Figure::line(side[0], side[1], RING_WIDTH);
            scene.add(Layer::Overlay, NEUTRAL_COLOUR.faded(OPACITY), line);
        }
    }
}

/// Returns a plan of the field with its places, or `None` if none is waited for.
pub(crate) fn plan_of_places<G: Game>(
    snapshot: &MatchSnapshot<'_, G>,
    team_names: &TeamNames,
) -> Option<Scene> {
    if snapshot.sensed.places.is_empty() {
        return None;
    }
    let size = snapshot.setup.size;
    let extent = Vec2::new(size.width, size.height);
    let floor = Wall::boxed(extent / 2.0, extent);
    let mut scene = Scene { size, marks: Vec::new() };
    scene.add(Layer::Physical, FLOOR_COLOUR, Figure::solid(floor.shape, floor.pose));
    draw_inner_walls(snapshot.setup, &mut scene);
    draw_rings(snapshot, &mut scene);
    for place in places(snapshot) {
        label_place(snapshot, &place, PLAN_LABEL_HEIGHT, &mut scene);
    }
    team_names.write_into(&mut scene);
    Some(scene)
}

/// Returns a few words for everyone on what is being placed, if anything is.
pub(crate) fn placement_caption<G: Game>(snapshot: &MatchSnapshot<'_, G>) -> Option<&'static str> {
    let MatchSnapshot { setup, sensed, .. } = snapshot;
    let Some(place) = sensed.places.iter().find(|place| place.needs_hand) else {
        let is_driving = !sensed.places.is_empty() && sensed.is_driving();
        return is_driving.then_some("Stand clear: robots drive to their places");
    };
    Some(match setup.bodies.get(place.body)? {
        body if body.is_ball() => "Put the ball in its ring",
        body if body.is_driven() => "Put the robots in their rings",
        _ => "Put the obstacles in their rings",
    })
}
