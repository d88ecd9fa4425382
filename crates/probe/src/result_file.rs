//! A map's result file, in the format of Playable! Collision Checker.

use std::collections::{BTreeMap, BTreeSet};

use botfield_core::Vec2;
use serde::Serialize;

use super::message::{Location, Ray};
use super::progress::{Check, Square};

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Results {
    pub reach_data: Vec<Place<Links>>,
    reach_target_data: Vec<Visits>,
    pub touch_data: Vec<Place<Count>>,
    touch_target_data: Vec<Visits>,
    pub lack_col_data: Vec<Place<Rays>>,
    lackcol_target_data: Vec<Visits>,
}

#[derive(Serialize)]
pub(super) struct Place<T> {
    idx: usize,
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    more: T,
}

#[derive(Default, Serialize)]
pub(super) struct Links {
    link: BTreeSet<usize>,
}

#[derive(Default, Serialize)]
pub(super) struct Count {
    cnt: usize,
}

#[derive(Default, Serialize)]
pub(super) struct Rays {
    #[serde(rename = "IllegalPoints")]
    rays: Vec<Ray>,
}

#[derive(Serialize)]
struct Visits {
    #[serde(rename = "TarIdx")]
    target: u32,
    list: Vec<usize>,
}

/// Numbers places as they come.
#[derive(Default)]
struct Table<T> {
    grain: f64,
    indices: BTreeMap<Square, usize>,
    places: Vec<Place<T>>,
    visits: Vec<Visits>,
}

impl<T: Default> Table<T> {
    fn new(grain: f64) -> Self {
        Self { grain, ..Self::default() }
    }

    /// Returns the index of each square, repeats included.
    fn visit(&mut self, target: u32, squares: impl Iterator<Item = Square>) -> Vec<usize> {
        let indices = squares.map(|square| {
            *self.indices.entry(square).or_insert_with(|| {
                let (idx, place) =
                    (self.places.len(), Vec2::from(square.map(f64::from)) * self.grain);
                self.places.push(Place { idx, location: place.into(), more: T::default() });
                idx
            })
        });
        let (indices, mut listed) = (indices.collect::<Vec<_>>(), BTreeSet::new());
        self.visits.push(Visits {
            target,
            list: indices.iter().copied().filter(|index| listed.insert(*index)).collect(),
        });
        indices
    }
}

impl Results {
    pub fn new(checks: &[Check], grain: f64) -> Self {
        let (mut reached, mut touched, mut suspected) =
            (Table::<Links>::new(grain), Table::<Count>::new(grain), Table::<Rays>::new(grain));
        for Check { target, places, touches, suspicions, .. } in checks {
            for pair in reached.visit(*target, places.iter().copied()).windows(2) {
                reached.places[pair[0]].more.link.insert(pair[1]);
            }
            for index in touched.visit(*target, touches.iter().copied()) {
                touched.places[index].more.cnt += 1;
            }
            let indices = suspected.visit(*target, suspicions.iter().map(|(square, _)| *square));
            for (index, (_, rays)) in indices.into_iter().zip(suspicions) {
                suspected.places[index].more.rays.clone_from(rays);
            }
        }
        Self {
            reach_data: reached.places,
            reach_target_data: reached.visits,
            touch_data: touched.places,
            touch_target_data: touched.visits,
            lack_col_data: suspected.places,
            lackcol_target_data: suspected.visits,
        }
    }
}
