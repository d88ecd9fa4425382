//! Fits a ball's outline to the edges around a seed, and says how much of a ball they show.
//!
//! Lengths are in radii of the expected ball, so that its outline is the unit circle.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use botfield_core::statistics::rms;
use botfield_core::{Vec2, direction};

use super::edges::{EdgeFinder, Ellipse};

const RAY_COUNT: usize = 48;
static RAYS: LazyLock<[Vec2; RAY_COUNT]> =
    LazyLock::new(|| std::array::from_fn(|index| direction(TAU * index as f64 / RAY_COUNT as f64)));
/// The first, rough fit uses one ray in this many.
const ROUGH_STRIDE: usize = 3;
/// How far a point of the rough outline may be off the circle.
const ROUGH_TOLERANCE: f64 = 0.15;
/// How far an edge may be off the circle, and still be part of an arc.
const ARC_TOLERANCE: f64 = 0.07;
/// The shortest arc that shows a ball, in turns. A patch's corner fits a circle for less.
const MIN_ARC: f64 = 0.37;
/// How many rays of a whole outline may find no edge, or colour beyond it.
const MAX_MISSING: usize = 3;
/// The RMS by which a whole outline may differ from an ellipse. A square's is about 0.09.
const MAX_ROUGHNESS: f64 = 0.045;
/// By how much a round outline may be longer than its mean radius, and one that speed has smeared.
const MAX_ELONGATION: f64 = 0.12;
const MAX_SMEAR: f64 = 0.25;
/// A fit that moves the centre by more than this is done again from there.
const SETTLED: f64 = 0.04;
const MAX_PASSES: usize = 3;

/// How much of a ball an outline shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Round,
    /// An oval, as a ball is that moves by more than its radius in one exposure.
    Smeared,
    /// An unbroken arc of the ball's outline, in turns. The rest is hidden, or touches something of
    /// the same colour.
    Arc(f64),
    Irregular,
}

pub(super) struct ShapeFit {
    /// The expected outline, moved to where it fits.
    pub outline: Ellipse,
    pub shape: Shape,
    /// The measured radius over the expected one. It is 1 unless the whole outline is seen.
    pub scale: f64,
    /// The directions from the centre in which the ball's edge is seen.
    pub seen_rays: Vec<Vec2>,
}

/// Fits an outline of the size of `from`, whose centre is the seed.
pub(super) fn fit(finder: &EdgeFinder<'_>, from: Ellipse) -> ShapeFit {
    let irregular =
        |outline| ShapeFit { outline, shape: Shape::Irregular, scale: 1.0, seen_rays: Vec::new() };
    let rays = RAYS.iter().step_by(ROUGH_STRIDE);
    let rough: Vec<Vec2> =
        rays.filter_map(|ray| Some(*ray * finder.first_edge(&from, *ray)?)).collect();
    let Some(centre) = consensus_centre(&rough, ROUGH_TOLERANCE) else { return irregular(from) };
    let mut outline = from.moved(centre);
    let edges_of = |outline: &Ellipse| RAYS.map(|ray| finder.edge_near(outline, ray));
    let mut edges = edges_of(&outline);
    for pass in 1..=MAX_PASSES {
        let Some(whole) = Harmonics::of(&edges) else { break };
        if whole.centre.length() > SETTLED && pass < MAX_PASSES {
            outline = outline.moved(whole.centre);
            edges = edges_of(&outline);
        } else if let Some(shape) = whole.shape() {
            let outline = outline.moved(whole.centre);
            // A compressed picture blurs its chroma, and can make the middle of a small patch round.
            let spills = finder.count_spills(&outline, whole.radius, &*RAYS) > MAX_MISSING;
            let shape = if spills { Shape::Smeared } else { shape };
            return ShapeFit { outline, shape, scale: whole.radius, seen_rays: RAYS.to_vec() };
        } else {
            break;
        }
    }
    // The rays are cast again from the arc's own centre, so that each stands for the same angle.
    let Some(centre) = arc_centre(&edges) else { return irregular(from) };
    outline = outline.moved(centre);
    edges = edges_of(&outline);
    let Some(centre) = arc_centre(&edges) else { return irregular(from) };
    let is_on_arc: [bool; RAY_COUNT] = std::array::from_fn(|index| {
        edges[index]
            .is_some_and(|edge| off_circle(RAYS[index] * edge, centre).abs() < ARC_TOLERANCE)
    });
    let arc = longest_run(&is_on_arc) as f64 / RAY_COUNT as f64;
    if arc < MIN_ARC {
        return irregular(from);
    }
    let seen_rays = RAYS.iter().zip(is_on_arc).filter(|(_, is_on)| *is_on).map(|(ray, _)| *ray);
    let outline = outline.moved(centre);
    ShapeFit { outline, shape: Shape::Arc(arc), scale: 1.0, seen_rays: seen_rays.collect() }
}

/// A whole outline, as the first terms of the Fourier series of its radius.
struct Harmonics {
    radius: f64,
    centre: Vec2,
    /// The amplitude of the second harmonic, as a fraction of `radius`.
    elongation: f64,
    /// The RMS of all higher harmonics, as a fraction of `radius`.
    roughness: f64,
}

impl Harmonics {
    /// Returns `None` if the outline has too many gaps.
    fn of(edges: &[Option<f64>; RAY_COUNT]) -> Option<Self> {
        let found = || RAYS.iter().zip(edges).filter_map(|(ray, edge)| Some((*ray, (*edge)?)));
        let count = Some(found().count()).filter(|count| count + MAX_MISSING >= RAY_COUNT)? as f64;
        let radius = found().map(|(_, edge)| edge).sum::<f64>() / count;
        let doubled = |ray: Vec2| ray.rotate(ray);
        let term = |basis: &dyn Fn(Vec2) -> Vec2| {
            found().map(|(ray, edge)| basis(ray) * (edge - radius)).sum::<Vec2>() * 2.0 / count
        };
        let (centre, oval) = (term(&|ray| ray), term(&doubled));
        let rest =
            found().map(|(ray, edge)| edge - radius - centre.dot(ray) - oval.dot(doubled(ray)));
        Some(Self {
            radius,
            centre,
            elongation: oval.length() / radius,
            roughness: rms(rest) / radius,
        })
    }

    fn shape(&self) -> Option<Shape> {
        (self.roughness <= MAX_ROUGHNESS && self.elongation <= MAX_SMEAR).then_some(
            if self.elongation <= MAX_ELONGATION { Shape::Round } else { Shape::Smeared },
        )
    }
}

fn off_circle(point: Vec2, centre: Vec2) -> f64 {
    point.distance(centre) - 1.0
}

/// Returns the centre of the unit circle that passes through the most of `points`, which run
/// counter-clockwise. As in RANSAC, each pair of points a quarter of the way round proposes one.
fn consensus_centre(points: &[Vec2], tolerance: f64) -> Option<Vec2> {
    let partners = points.iter().cycle().skip((points.len() / 4).max(1));
    let centres = points.iter().zip(partners).filter_map(|(from, to)| {
        let half_chord = (*to - *from) / 2.0;
        let depth_squared =
            Some(1.0 - half_chord.length_squared()).filter(|square| *square > 0.0)?;
        Some(*from + half_chord + half_chord.perp().try_normalize()? * depth_squared.sqrt())
    });
    let cost = |centre: Vec2| -> f64 {
        points.iter().map(|point| off_circle(*point, centre).abs().min(tolerance)).sum()
    };
    let costed = centres.map(|centre| (cost(centre), centre));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centre)| centre)
}

/// Returns the centre of the unit circle that fits an arc of the edges, ignoring the rest.
fn arc_centre(edges: &[Option<f64>; RAY_COUNT]) -> Option<Vec2> {
    /// Each step of the descent removes at least a quarter of the error, on the shortest arc.
    const STEPS: usize = 8;
    let points = RAYS.iter().zip(edges).filter_map(|(ray, edge)| Some(*ray * (*edge)?));
    let mut points: Vec<Vec2> = points.collect();
    let mut centre = consensus_centre(&points, ARC_TOLERANCE)?;
    points.retain(|point| off_circle(*point, centre).abs() < ARC_TOLERANCE);
    for _ in 0..STEPS {
        let pulls =
            points.iter().map(|point| (*point - centre).normalize() * off_circle(*point, centre));
        centre += pulls.sum::<Vec2>() / points.len() as f64;
    }
    Some(centre)
}

/// Returns the length of the longest run of `true` around the circle.
fn longest_run(flags: &[bool]) -> usize {
    let twice_round = [flags, flags].concat();
    twice_round.split(|flag| !flag).map(<[bool]>::len).max().unwrap_or(0).min(flags.len())
}
