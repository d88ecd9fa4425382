//! The collision probe's result file for one map: where the robot went, where it touched a wall,
//! and where the map may have a hole.
//!
//! The JSON follows an existing tool, Playable! Collision Checker. A target is a point on a wall
//! that the probe rams, and a *check* is what happened there. Positions are rounded to grid cells.

use std::collections::{BTreeMap, BTreeSet};

use botfield_core::Vec2;
use serde::Serialize;

use super::message::{Location, ProbeRay};
use super::progress::{GridCell, TargetCheck};

#[derive(Serialize)]
pub(super) struct ResultFile {
    #[serde(rename = "ReachData")]
    pub reached_points: Vec<ResultPoint<Links>>,
    #[serde(rename = "ReachTargetData")]
    reached_by_target: Vec<TargetPoints>,
    #[serde(rename = "TouchData")]
    pub touched_points: Vec<ResultPoint<ContactCount>>,
    #[serde(rename = "TouchTargetData")]
    touched_by_target: Vec<TargetPoints>,
    /// The points from which a ray leaves the map, or where the robot lay in a wall.
    #[serde(rename = "LackColData")]
    pub suspicious_points: Vec<ResultPoint<Rays>>,
    #[serde(rename = "LackcolTargetData")]
    suspicious_by_target: Vec<TargetPoints>,
}

/// A point in one of the file's three lists, with the data `T` that is particular to that list.
#[derive(Serialize)]
pub(super) struct ResultPoint<T> {
    #[serde(rename = "idx")]
    index: usize,
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    data: T,
}

#[derive(Default, Serialize)]
pub(super) struct Links {
    /// The indices of the points that the robot reached next.
    link: BTreeSet<usize>,
}

#[derive(Default, Serialize)]
pub(super) struct ContactCount {
    #[serde(rename = "cnt")]
    count: usize,
}

#[derive(Default, Serialize)]
pub(super) struct Rays {
    #[serde(rename = "IllegalPoints")]
    rays: Vec<ProbeRay>,
}

/// The indices of the points that one target's check reported.
#[derive(Serialize)]
struct TargetPoints {
    #[serde(rename = "TarIdx")]
    target: u32,
    list: Vec<usize>,
}

/// Builds one list of points, numbering them in order of first appearance.
#[derive(Default)]
struct PointTable<T> {
    cell_size: f64,
    indices: BTreeMap<GridCell, usize>,
    points: Vec<ResultPoint<T>>,
    by_target: Vec<TargetPoints>,
}

impl<T: Default> PointTable<T> {
    fn new(cell_size: f64) -> Self {
        Self { cell_size, ..Self::default() }
    }

    /// Adds the cells that one target's check reported, and returns the index of each, repeats
    /// included.
    fn add_cells(&mut self, target: u32, cells: impl Iterator<Item = GridCell>) -> Vec<usize> {
        let indices = cells.map(|cell| {
            *self.indices.entry(cell).or_insert_with(|| {
                let index = self.points.len();
                let position = Vec2::from(cell.map(f64::from)) * self.cell_size;
                self.points.push(ResultPoint {
                    index,
                    location: position.into(),
                    data: T::default(),
                });
                index
            })
        });
        let indices: Vec<_> = indices.collect();
        let mut listed = BTreeSet::new();
        self.by_target.push(TargetPoints {
            target,
            list: indices.iter().copied().filter(|index| listed.insert(*index)).collect(),
        });
        indices
    }
}

impl ResultFile {
    pub fn new(checks: &[TargetCheck], cell_size: f64) -> Self {
        let mut reached = PointTable::<Links>::new(cell_size);
        let mut touched = PointTable::<ContactCount>::new(cell_size);
        let mut suspected = PointTable::<Rays>::new(cell_size);
        for TargetCheck { target, places, touches, suspicions, .. } in checks {
            for pair in reached.add_cells(*target, places.iter().copied()).windows(2) {
                reached.points[pair[0]].data.link.insert(pair[1]);
            }
            for index in touched.add_cells(*target, touches.iter().copied()) {
                touched.points[index].data.count += 1;
            }
            let indices = suspected.add_cells(*target, suspicions.iter().map(|(cell, _)| *cell));
            for (index, (_, rays)) in indices.into_iter().zip(suspicions) {
                suspected.points[index].data.rays.clone_from(rays);
            }
        }
        Self {
            reached_points: reached.points,
            reached_by_target: reached.by_target,
            touched_points: touched.points,
            touched_by_target: touched.by_target,
            suspicious_points: suspected.points,
            suspicious_by_target: suspected.by_target,
        }
    }
}
