//! Draws one fish from above: a smooth, shaded outline through its joints, with fins that move.
//!
//! Lengths are in metres. They and the unnamed factors were chosen by eye, and never affect the
//! physics.

use botfield_core::{Colour, Figure, Gears, Layer, Pose, Scene, Vec2, direction};
use botfield_sim::swimmer_body::{NOSE, PECTORAL_FIN, TAIL_SEGMENTS, WIDTH, tail_kinematics};

use super::fish_state::FishState;
use super::palette::{SHADOW, SHADOW_OFFSET};
use crate::drawing::{DARK, LIGHT, disc};

/// How far the nose is ahead of the fish's centre.
const NOSE_X: f64 = NOSE[0];
/// The left edge of the head, from the nose backward. In the fish's frame x is ahead and y is left.
const HEAD_OUTLINE: [Vec2; 4] = [
    Vec2::new(NOSE_X + 0.002, 0.006),
    Vec2::new(0.098, 0.017),
    Vec2::new(0.07, 0.0235),
    Vec2::new(0.0, 0.025),
];

/// One lobe of the tail fin. x is the distance behind its root, and y a fraction of its spread.
const TAIL_FIN_LOBE: [Vec2; 5] = [
    Vec2::new(-0.012, 0.1),
    Vec2::new(0.025, 0.55),
    Vec2::new(0.066, 1.15),
    Vec2::new(0.052, 0.4),
    Vec2::new(0.04, 0.0),
];

/// One of the nested outlines that make the body look round.
struct ShadingBand {
    /// The band's width, as a fraction of the body's.
    width_scale: f64,
    /// The change of colour, from -1 (black) to 1 (white).
    lightness: f64,
}

/// The bands, from the dark flanks to the light back.
const SHADING: [ShadingBand; 3] = [
    ShadingBand { width_scale: 1.0, lightness: -0.35 },
    ShadingBand { width_scale: 0.74, lightness: 0.0 },
    ShadingBand { width_scale: 0.34, lightness: 0.35 },
];

/// A cut across the body, in the pool's frame.
#[derive(Clone, Copy)]
struct CrossSection {
    middle: Vec2,
    /// The vector from the middle to the left flank.
    to_left: Vec2,
}

pub(super) fn draw_fish(pose: Pose, fish: &FishState, colour: Colour, scene: &mut Scene) {
    // The spine has the hinge and backward direction of each of the tail's four segments. The last
    // is the fin.
    let spine = tail_kinematics(pose, fish.tail);
    let sections = cross_sections(pose, &spine);
    let fin_colour = lightened(colour, 0.15).faded(0.8);
    let mut add = |colour, figure| scene.add(Layer::Physical, colour, figure);

    add(SHADOW, body_outline(&sections, 1.0, SHADOW_OFFSET));
    // The fish's gears are its commanded levels of speed and turn. This converts the turn to a
    // number from -1 (right) to 1 (left).
    let [_, left_turn] = Gears::controls(fish.gears);
    for side in [1.0, -1.0] {
        add(fin_colour, pectoral_fin(pose, left_turn, side));
    }
    let (fin_root, backward) = spine[3];
    let last_joint_bend = fish.tail[2] - fish.tail[1];
    add(fin_colour, tail_fin(fin_root, backward, last_joint_bend));
    for band in SHADING {
        add(
            lightened(colour, band.lightness),
            body_outline(&sections, band.width_scale, Vec2::ZERO),
        );
    }
    for side in [1.0, -1.0] {
        let eye = to_pool_frame(pose, Vec2::new(0.082, 0.0145 * side));
        add(LIGHT, disc(eye, 0.0062));
        add(DARK, disc(eye, 0.004));
    }
}

fn to_pool_frame(pose: Pose, point: Vec2) -> Vec2 {
    pose.position() + pose.heading().rotate(point)
}

/// Returns the body's cross sections, from the nose to the tip of the tail. `spine` has the hinge
/// and the backward direction of each segment of the tail.
fn cross_sections(pose: Pose, spine: &[(Vec2, Vec2); 4]) -> Vec<CrossSection> {
    let heading = pose.heading();
    let head = HEAD_OUTLINE.map(|edge| CrossSection {
        middle: to_pool_frame(pose, Vec2::X * edge.x),
        to_left: heading.perp() * edge.y,
    });
    // At a hinge, the section averages the directions and half-widths of the two parts that meet.
    let tail = [0, 1, 2, 3].map(|segment: usize| {
        let (hinge, backward) = spine[segment];
        let half_width = TAIL_SEGMENTS[segment].front_half_width;
        let (previous_backward, previous_half_width) =
            segment.checked_sub(1).map_or((-heading, WIDTH / 2.0), |previous| {
                let (_, backward) = spine[previous];
                (backward, TAIL_SEGMENTS[previous].back_half_width)
            });
        let left = -(backward + previous_backward).normalize().perp();
        CrossSection { middle: hinge, to_left: left * (half_width + previous_half_width) / 2.0 }
    });
    let (fin_root, backward) = spine[3];
    let tip =
        CrossSection { middle: fin_root + backward * 0.02, to_left: -backward.perp() * 0.003 };
    [&head[..], &tail, &[tip]].concat()
}

fn body_outline(sections: &[CrossSection], width_scale: f64, offset: Vec2) -> Figure {
    let left = sections.iter().map(|cut| cut.middle + cut.to_left * width_scale + offset);
    let right = sections.iter().rev().map(|cut| cut.middle - cut.to_left * width_scale + offset);
    rounded_polygon(&left.chain(right).collect::<Vec<_>>())
}

/// Returns the left fin if `side` is 1, and the right fin if it is -1. Both swing with `left_turn`,
/// which is from -1 to 1, so that one spreads as the other folds.
fn pectoral_fin(pose: Pose, left_turn: f64, side: f64) -> Figure {
    let [front, tip, back] = PECTORAL_FIN.map(|[x, y]| Vec2::new(x, y * side));
    let span = direction(-0.35 * left_turn).rotate(tip - front) * 1.15;
    let inward = Vec2::Y * -0.008 * side;
    let bulge = span.perp() * -0.16 * side;
    let corners = [
        front + inward,
        front + span * 0.55 + bulge,
        front + span,
        back.lerp(front + span, 0.6),
        back + inward,
    ];
    rounded_polygon(&corners.map(|corner| to_pool_frame(pose, corner)))
}

/// Returns the forked tail fin. It continues the last joint's `bend`, which is in radians, and
/// looks wider the more it bends, as if it twisted into view.
fn tail_fin(root: Vec2, backward: Vec2, bend: f64) -> Figure {
    let trailing = backward.rotate(direction(bend));
    let spread = 0.014 + (0.05 * bend.abs()).min(0.016);
    let lobe = |side: f64| {
        TAIL_FIN_LOBE
            .map(|point| root + trailing.rotate(Vec2::new(point.x, point.y * spread * side)))
    };
    let corners = lobe(1.0).into_iter().chain(lobe(-1.0).into_iter().rev().skip(1));
    rounded_polygon(&corners.collect::<Vec<_>>())
}

/// Blends a colour toward white, or toward black if `lightness` is negative.
fn lightened(Colour([red, green, blue, opacity]): Colour, lightness: f64) -> Colour {
    let limit = if lightness > 0.0 { 255.0 } else { 0.0 };
    let [red, green, blue] = [red, green, blue]
        .map(|channel| (f64::from(channel) + (limit - f64::from(channel)) * lightness.abs()) as u8);
    Colour([red, green, blue, opacity])
}

/// Cuts a polygon's corners by one step of Chaikin's algorithm. The points are rounded to a tenth
/// of a millimetre, which keeps the messages to the viewer short.
fn rounded_polygon(corners: &[Vec2]) -> Figure {
    let next = corners.iter().cycle().skip(1);
    let points = corners.iter().zip(next).flat_map(|(a, b)| [a.lerp(*b, 0.25), a.lerp(*b, 0.75)]);
    Figure::Polygon {
        points: points.map(|point| ((point * 1e4).round() / 1e4).to_array()).collect(),
    }
}
