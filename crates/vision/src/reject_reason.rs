//! The reasons for which a detected marker gives no pose.
//!
//! A print is one physical copy of a marker. The site file describes the arena's setup, including
//! each marker's size and height.

use crate::Reversal;

/// Why a detected marker gives no pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RejectReason {
    /// Two prints of the marker are in view.
    Duplicate,
    /// Two prints were in view and only one is now, and nothing shows that it is the robot's.
    MayBeSpare,
    /// The marker is mirrored or inverted.
    Reversed(Reversal),
    /// The marker looks smaller than its stated size and height allow.
    TooSmall,
    /// The marker looks larger than its stated size and height allow.
    TooLarge,
    /// The marker is outside the lens model's valid range.
    BeyondLensModel,
}

impl RejectReason {
    /// Returns the cause and the fix, worded to follow "marker 10".
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Duplicate => "is in the picture twice: take the duplicate away",
            Self::MayBeSpare => {
                "had a duplicate, and this may be it: uncover the real one, or if this is the real one, pick it up and put it down a little way off"
            }
            Self::Reversed(reversal) => reversal.explanation(),
            Self::TooSmall => {
                "looks smaller than the site file says: measure its black square and its height"
            }
            Self::TooLarge => {
                "looks larger than the site file says: put it down, or measure its black square and its height"
            }
            Self::BeyondLensModel => {
                "is where the lens model doesn't hold: calibrate the lens out to the picture's corners"
            }
        }
    }
}
