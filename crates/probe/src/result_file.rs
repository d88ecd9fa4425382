//! A map's result file, in the format of Playable! Collision Checker.

use std::collections::{BTreeMap, BTreeSet};

use botfield_core::Vec2;
use serde::Serialize;

use super::message::{Location, ProbeRay};
use super::progress::{GridCell, TargetCheck};

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct ResultFile {
    pub reach_data: Vec<ResultPoint<Links>>,
    reach_target_data: Vec<TargetPoints>,
    pub touch_data: Vec<ResultPoint<ContactCount>>,
    touch_target_data: Vec<TargetPoints>,
    pub lack_col_data: Vec<ResultPoint<Rays>>,
    lackcol_target_data: Vec<TargetPoints>,
}

/// A point in one of the file's three lists, with the data `T` that is particular to that list.
#[derive(Serialize)]
pub(super) struct ResultPoint<T> {
    idx: usize,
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
    cnt: usize,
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
    grain: f64,
    indices: BTreeMap<GridCell, usize>,
    points: Vec<ResultPoint<T>>,
    visits: Vec<TargetPoints>,
}

impl<T: Default> PointTable<T> {
    fn new(grain: f64) -> Self {
        Self { grain, ..Self::default() }
    }

    /// Adds the cells that one target's check reported, and returns the index of each, repeats
    /// included.
    fn visit(&mut self, target: u32, cells: impl Iterator<Item = GridCell>) -> Vec<usize> {
        let indices = cells.map(|cell| {
            *self.indices.entry(cell).or_insert_with(|| {
                let idx = self.points.len();
                let position = Vec2::from(cell.map(f64::from)) * self.grain;
                self.points.push(ResultPoint {
                    idx,
                    location: position.into(),
                    data: T::default(),
                });
                idx
            })
        });
        let indices: Vec<_> = indices.collect();
        let mut listed = BTreeSet::new();
        self.visits.push(TargetPoints {
            target,
            list: indices.iter().copied().filter(|index| listed.insert(*index)).collect(),
        });
        indices
    }
}

impl ResultFile {
    pub fn new(checks: &[TargetCheck], grain: f64) -> Self {
        let mut reached = PointTable::<Links>::new(grain);
        let mut touched = PointTable::<ContactCount>::new(grain);
        let mut suspected = PointTable::<Rays>::new(grain);
        for TargetCheck { target, places, touches, suspicions, .. } in checks {
            for pair in reached.visit(*target, places.iter().copied()).windows(2) {
                reached.points[pair[0]].data.link.insert(pair[1]);
            }
            for index in touched.visit(*target, touches.iter().copied()) {
                touched.points[index].data.cnt += 1;
            }
            let indices = suspected.visit(*target, suspicions.iter().map(|(cell, _)| *cell));
            for (index, (_, rays)) in indices.into_iter().zip(suspicions) {
                suspected.points[index].data.rays.clone_from(rays);
            }
        }
        Self {
            reach_data: reached.points,
            reach_target_data: reached.visits,
            touch_data: touched.points,
            touch_target_data: touched.visits,
            lack_col_data: suspected.points,
            lackcol_target_data: suspected.visits,
        }
    }
}
