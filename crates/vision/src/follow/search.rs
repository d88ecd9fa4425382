//! Finds markers anywhere in a picture. OpenCV proposes outlines, and the aligner judges them.

use std::sync::Arc;

use botfield_arena::site::Dictionary;
use botfield_core as world;
use botfield_core::Result;
use fearless_simd::Level;
use image::GrayImage;

use super::align::{Aligner, Detection, Guess};
use crate::opencv::{Outline, Outliner, Pass, codebook};
use crate::pattern::{Codebook, Reversal};
use crate::warp::Warp;

/// Pixels to a cell. Smaller outlines that OpenCV couldn't read match a pattern by chance.
const MIN_UNREAD_CELL: f64 = 3.5;
/// Except in dictionaries with this many cells along a side, whose patterns are too rare for that.
const MANY_CELLS: usize = 8;
/// The most outlines without an id that a search explains.
const MAX_REJECTS: usize = 40;

/// What to search a picture for.
#[derive(Debug, Clone, Default)]
pub(super) struct Quest {
    /// The markers to report, wherever and however often they are.
    pub ids: Vec<u32>,
    /// Once a new print of each of these is found, no more passes are tried.
    pub lost: Vec<u32>,
    pub passes: Vec<Pass>,
    /// Whether every pass is tried all the same.
    pub is_exhaustive: bool,
    /// Markers that are being followed, and need no second look.
    pub known: Vec<Detection>,
    /// None leaves it as it is.
    pub threshold: Option<f64>,
}

/// An outline that a search saw, and didn't take.
#[derive(Debug, Clone, Copy)]
pub struct Reject {
    /// If it could be read.
    pub(super) id: Option<u32>,
    pub(super) objection: Objection,
    warp: Warp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Objection {
    Unconfirmed,
    Unlisted,
    NoMarker,
    TooSmall,
    Reversed(Reversal),
}

impl Reject {
    pub fn outline(&self) -> world::DetectedQuad {
        let words = match self.objection {
            Objection::Unconfirmed => "is too blurred, covered or bent to be trusted",
            Objection::Unlisted => "is not in the site file",
            Objection::NoMarker => "is no marker of this site",
            Objection::TooSmall => "is too small to read",
            Objection::Reversed(reversal) => reversal.explanation(),
        };
        self.warp.outline(self.id, Some(words))
    }
}

pub struct Search {
    outliner: Outliner,
    aligner: Aligner,
    /// Those of the last search.
    pub(super) rejects: Vec<Reject>,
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
    pub fn all_of(&mut self, picture: &GrayImage, ids: &[u32]) -> Result<Vec<Detection>> {
        let (ids, passes) = (ids.to_vec(), vec![Pass::Full, Pass::Half, Pass::Stock]);
        self.run(picture, Quest { lost: ids.clone(), ids, passes, ..Quest::default() })
    }

    /// The markers that weren't known.
    pub(super) fn run(&mut self, picture: &GrayImage, quest: Quest) -> Result<Vec<Detection>> {
        let Quest { ids, lost, passes, is_exhaustive, known, threshold } = quest;
        threshold.into_iter().try_for_each(|threshold| self.outliner.set_threshold(threshold))?;
        let (mut new, mut rejects) = (Vec::<Detection>::new(), Vec::new());
        let is_taken =
            |new: &[Detection], warp| known.iter().chain(new).any(|found| found.warp.covers(warp));
        for pass in passes {
            for outline in self.outliner.outlines(picture, pass)? {
                if !is_taken(&new, outline.warp) {
                    match self.judge(picture, outline, &ids) {
                        Ok(found) => new.push(found),
                        Err(reject) => rejects.push(reject),
                    }
                }
            }
            if !is_exhaustive && lost.iter().all(|id| new.iter().any(|found| found.id == *id)) {
                break;
            }
        }
        rejects.retain(|reject| !is_taken(&new, reject.warp));
        self.rejects = most_telling(rejects, picture);
        if self.is_mirrored(known.iter().chain(&new)) {
            new.retain(|found| self.reads_one_way(found));
        }
        Ok(new)
    }

    fn judge(
        &mut self,
        picture: &GrayImage,
        outline: Outline,
        ids: &[u32],
    ) -> Result<Detection, Reject> {
        let (Outline { id, warp }, cells) = (outline, self.aligner.codebook.cells());
        let reject = |objection| Reject { id, objection, warp };
        let is_legible = warp.extent().min_element() >= MIN_UNREAD_CELL * cells as f64;
        let objection = match id {
            Some(id) if ids.contains(&id) => {
                let guess = Guess { is_expected: true, is_outline: true, ..Guess::rough(id, warp) };
                return self.aligner.align(picture, guess).ok_or(reject(Objection::Unconfirmed));
            }
            Some(_) => return Err(reject(Objection::Unlisted)),
            None if is_legible => Objection::NoMarker,
            None if cells >= MANY_CELLS => Objection::TooSmall,
            None => return Err(reject(Objection::TooSmall)),
        };
        let mut read = |reversal| {
            let (id, warp) = self.aligner.codebook.guess(picture, warp, ids, reversal)?;
            self.aligner
                .align(picture, Guess { reversal, is_outline: true, ..Guess::rough(id, warp) })
        };
        read(None).ok_or_else(|| {
            let reversed =
                [Reversal::Mirrored, Reversal::Inverted].into_iter().find_map(|reversal| {
                    let id = Some(read(Some(reversal))?.id);
                    Some(Reject { id, objection: Objection::Reversed(reversal), warp })
                });
            reversed.unwrap_or(reject(objection))
        })
    }

    /// Some markers' mirror images are markers too, and would give a wrong id or heading. So the
    /// prints that read only one way round vote on the whole picture.
    fn is_mirrored<'a>(&self, found: impl Iterator<Item = &'a Detection>) -> bool {
        let mirrored = Objection::Reversed(Reversal::Mirrored);
        let votes = self.rejects.iter().filter(|reject| reject.objection == mirrored).count();
        votes > 0 && votes > found.filter(|found| self.reads_one_way(found)).count()
    }

    fn reads_one_way(&self, found: &Detection) -> bool {
        let codebook = &self.aligner.codebook;
        !codebook.holds_mirror_image(codebook.pattern(found.id))
    }
}

/// One reject for each place: a reversed marker, or else one with an id, or else the first.
fn most_telling(mut rejects: Vec<Reject>, picture: &GrayImage) -> Vec<Reject> {
    rejects.sort_by_key(|reject| {
        (!matches!(reject.objection, Objection::Reversed(_)), reject.id.is_none())
    });
    let mut kept: Vec<Reject> = Vec::new();
    for reject in rejects {
        // The field's own edge is no print, and would hide every reject within it.
        let is_field = reject.warp.extent().max_element() > f64::from(picture.width()) / 2.0;
        if (reject.id.is_some() || (!is_field && kept.len() < MAX_REJECTS))
            && !kept.iter().any(|other| other.warp.covers(reject.warp))
        {
            kept.push(reject);
        }
    }
    kept
}
