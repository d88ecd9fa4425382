//! One fish, seen from above: a smooth outline through its joints, shaded, with fins that move.

use botfield_core::{Colour, Figure, Gears, Layer, Pose, Scene, Vec2, direction};
use botfield_sim::swimmer_body::{NOSE, PECTORAL, TAIL, WIDTH, spine};

use super::Athlete;
use super::draw::SHADOW;
use crate::drawing::{DARK, LIGHT, disc};

/// How far ahead of the centre, and the half-width there.
const HEAD: [[f64; 2]; 4] =
    [[NOSE[0] + 0.002, 0.006], [0.098, 0.017], [0.07, 0.0235], [0.0, 0.025]];
/// From the flank to the back: the share of the width, and how much lighter it is there.
const SHADES: [(f64, f64); 3] = [(1.0, -0.35), (0.74, 0.0), (0.34, 0.35)];

/// Toward white, or toward black if `light` is negative.
fn shaded(Colour([red, green, blue, opacity]): Colour, light: f64) -> Colour {
    let end = if light > 0.0 { 255.0 } else { 0.0 };
    let [red, green, blue] = [red, green, blue]
        .map(|part| (f64::from(part) + (end - f64::from(part)) * light.abs()) as u8);
    Colour([red, green, blue, opacity])
}

/// With its corners cut, and to a tenth of a millimetre, which keeps a page's messages short.
fn smooth(corners: &[Vec2]) -> Figure {
    let next = corners.iter().cycle().skip(1);
    let points = corners.iter().zip(next).flat_map(|(a, b)| [a.lerp(*b, 0.25), a.lerp(*b, 0.75)]);
    Figure::Polygon {
        points: points.map(|point| ((point * 1e4).round() / 1e4).to_array()).collect(),
    }
}

pub(super) fn draw(pose: Pose, athlete: &Athlete, colour: Colour, scene: &mut Scene) {
    let (centre, heading, spine) = (pose.position(), pose.heading(), spine(pose, athlete.tail));
    let own = |point: Vec2| centre + heading.rotate(point);
    let mut add = |colour, figure| scene.add(Layer::Physical, colour, figure);

    // Each rib is a point of the midline, and the way from it to the left flank.
    let head = HEAD.map(|[ahead, half]| (own(Vec2::X * ahead), heading.perp() * half));
    let tail = [0, 1, 2, 3].map(|joint: usize| {
        let (hinge, way) = spine[joint];
        let before = joint
            .checked_sub(1)
            .map_or((-heading, WIDTH / 2.0), |before| (spine[before].1, TAIL[before][2]));
        (hinge, -(way + before.0).normalize().perp() * (TAIL[joint][1] + before.1) / 2.0)
    });
    let (root, way) = spine[3];
    let ribs = [&head[..], &tail, &[(root + way * 0.02, -way.perp() * 0.003)]].concat();
    let body = |share: f64, offset: Vec2| {
        let left = ribs.iter().map(|(middle, half)| *middle + *half * share + offset);
        let right = ribs.iter().rev().map(|(middle, half)| *middle - *half * share + offset);
        smooth(&left.chain(right).collect::<Vec<_>>())
    };
    add(SHADOW.0, body(1.0, SHADOW.1));

    let fins = shaded(colour, 0.15).faded(0.8);
    let leftward = Gears::controls(athlete.gears)[1];
    for side in [1.0, -1.0] {
        // The fin on the inside of a turn spreads, and the other folds.
        let [front, tip, back] = PECTORAL.map(|[x, y]| Vec2::new(x, y * side));
        let span = direction(-0.35 * leftward).rotate(tip - front) * 1.15;
        let (inward, bulge) = (Vec2::Y * -0.008 * side, span.perp() * -0.16 * side);
        let corners = [
            front + inward,
            front + span * 0.55 + bulge,
            front + span,
            back.lerp(front + span, 0.6),
            back + inward,
        ];
        add(fins, smooth(&corners.map(own)));
    }
    // The fin trails the last joint, and twists into view as it does.
    let bend = athlete.tail[2] - athlete.tail[1];
    let (trailing, spread) = (way.rotate(direction(bend)), 0.014 + (0.05 * bend.abs()).min(0.016));
    let fork = [[-0.012, 0.1], [0.025, 0.55], [0.066, 1.15], [0.052, 0.4], [0.04, 0.0]];
    let lobe = |side: f64| {
        fork.map(|[back, out]| root + trailing.rotate(Vec2::new(back, out * spread * side)))
    };
    add(
        fins,
        smooth(
            &lobe(1.0).into_iter().chain(lobe(-1.0).into_iter().rev().skip(1)).collect::<Vec<_>>(),
        ),
    );

    SHADES
        .into_iter()
        .for_each(|(share, light)| add(shaded(colour, light), body(share, Vec2::ZERO)));
    for side in [1.0, -1.0] {
        let eye = own(Vec2::new(0.082, 0.0145 * side));
        add(LIGHT, disc(eye, 0.0062));
        add(DARK, disc(eye, 0.004));
    }
}
