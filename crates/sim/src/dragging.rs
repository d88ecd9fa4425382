//! Lets a person drag a body to another place while a simulated match is paused.

use botfield_core::{Game, IEnvironment, Match, Placement};

use crate::physics::Occupancy;

/// Moves the body and returns true, unless it can't be dragged or would overlap something.
pub fn drag<G: Game, E: IEnvironment>(r#match: &mut Match<G, E>, placement: Placement) -> bool {
    let Placement { body, pose } = placement;
    let setup = r#match.setup();
    let pose_of = |body| r#match.next_pose(body);
    let occupancy = Occupancy { setup, pose_of, joint_angles: &r#match.sensed().joints };
    let is_allowed = pose_of(body).is_some_and(|current| setup.can_drag(body, current))
        && occupancy.can_place(body, pose);
    if is_allowed {
        r#match.move_body(placement);
    }
    is_allowed
}
