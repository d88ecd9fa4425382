//! Finds markers anywhere in a picture. OpenCV proposes outlines, and the aligner judges them.

use std::sync::Arc;

use fearless_simd::Level;
use image::GrayImage;

use super::align::{Aligner, Found, Guess};
use crate::site::Dictionary;
use crate::vision::opencv::{Outline, Outliner, codebook};
use crate::vision::pattern::Codebook;
use crate::vision::warp::Warp;
use crate::world::{self, Result};

/// Pixels to a cell. Smaller outlines that OpenCV couldn't read match a pattern by chance.
const MIN_UNREAD_CELL: f64 = 3.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Costs a quarter, and copes better with blur.
    Half = 2,
    /// Needed for small markers and thin margins.
    Full = 1,
}

/// What to search a picture for.
#[derive(Debug, Clone, Default)]
pub(super) struct Quest {
    /// The markers to report, wherever and however often they are.
    pub ids: Vec<u32>,
    /// Once these are found, no more detail is tried.
    pub lost: Vec<u32>,
    pub details: Vec<Detail>,
    /// Markers that are being followed, and need no second look.
    pub known: Vec<Found>,
    /// None leaves it as it is.
    pub threshold: Option<f64>,
}

/// The most outlines that a search explains.
const MAX_REJECTS: usize = 40;

pub(crate) struct Search {
    outliner: Outliner,
    aligner: Aligner,
    /// What the last search saw, and didn't take.
    pub(super) rejects: Vec<world::Outline>,
}

impl Search {
    pub fn new(dictionary: Dictionary) -> Result<Self> {
        let aligner = Aligner::new(Arc::new(codebook(dictionary)?), Level::new());
        Ok(Self { outliner: Outliner::new(dictionary)?, aligner, rejects: Vec::new() })
    }

    pub(super) fn codebook(&self) -> Arc<Codebook> {
        self.aligner.codebook.clone()
    }

    /// Every print of these markers in a picture.
    pub fn all_of(&mut self, picture: &GrayImage, ids: &[u32]) -> Result<Vec<Found>> {
        let (ids, details) = (ids.to_vec(), vec![Detail::Full, Detail::Half]);
        self.run(picture, Quest { lost: ids.clone(), ids, details, ..Quest::default() })
    }

    /// The markers that weren't known.
    pub(super) fn run(&mut self, picture: &GrayImage, quest: Quest) -> Result<Vec<Found>> {
        let Quest { ids, lost, details, known: mut all, threshold } = quest;
        threshold.into_iter().try_for_each(|threshold| self.outliner.set_threshold(threshold))?;
        let mut rejects: Vec<(Warp, Option<u32>, &str)> = Vec::new();
        let known = all.len();
        for detail in details {
            for Outline { id, warp } in self.outliner.outlines(picture, detail as u32)? {
                if all.iter().any(|found| found.warp.covers(warp)) {
                    continue;
                }
                let codebook = &self.aligner.codebook;
                let is_legible =
                    warp.extent().min_element() >= MIN_UNREAD_CELL * codebook.cells() as f64;
                let guess = match id {
                    Some(id) if ids.contains(&id) => {
                        Some(Guess { is_expected: true, ..Guess::rough(id, warp) })
                    }
                    None if is_legible => {
                        codebook.guess(picture, warp, &ids).map(|(id, warp)| Guess::rough(id, warp))
                    }
                    _ => None,
                };
                let found = guess.and_then(|guess| self.aligner.align(picture, guess));
                let objection = match id {
                    Some(id) if ids.contains(&id) => {
                        "is too blurred, covered or bent to be trusted"
                    }
                    Some(_) => "is not in the site file",
                    None if is_legible => "is no marker of this site",
                    None => "is too small to read",
                };
                // The field's own edge is no print, and would hide every reject within it.
                let is_field =
                    id.is_none() && warp.extent().max_element() > f64::from(picture.width()) / 2.0;
                if found.is_none()
                    && !is_field
                    && rejects.len() < MAX_REJECTS
                    && !rejects.iter().any(|(other, ..)| other.covers(warp))
                {
                    rejects.push((warp, id, objection));
                }
                all.extend(found);
            }
            if lost.iter().all(|id| all.iter().any(|found| found.id == *id)) {
                break;
            }
        }
        rejects.retain(|(warp, ..)| !all.iter().any(|found| found.warp.covers(*warp)));
        self.rejects = rejects
            .into_iter()
            .map(|(warp, id, objection)| warp.outline(id, Some(objection)))
            .collect();
        Ok(all.split_off(known))
    }
}
