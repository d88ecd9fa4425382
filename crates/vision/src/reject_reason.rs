//! The reasons for which a detected marker or a ball gives no pose.
//!
//! A print is one physical copy of a marker. The site file describes the arena's setup, including
//! each marker's size and height.

use crate::Reversal;

/// Why a detected marker or a ball gives no pose.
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
    /// The picture is grey, so it can show no ball.
    NoColour,
    /// Something round has a ball's colour, but not its size.
    BallSize,
    /// More things look like a ball than the site has balls.
    BallAmbiguous,
    /// All that looks like the ball was once in view together with it.
    BallDecoy,
}

impl RejectReason {
    /// Returns the cause and the fix, worded to follow "marker 10" or "the ball".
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
            Self::NoColour => {
                "can't be seen, since the picture has no colour: use a colour camera, and check that its saturation isn't set to 0"
            }
            Self::BallSize => {
                "is not in view, unless it is the round thing of another size: put it down, or measure its radius"
            }
            Self::BallAmbiguous => {
                "has a lookalike in view: take that away, or roll the real one a little way"
            }
            Self::BallDecoy => {
                "is not in view, unless it is the lookalike that was in view with it: if so, roll that a little way"
            }
        }
    }
}
