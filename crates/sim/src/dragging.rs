//! Lets a person drag a body to another place while a simulated match is paused.

use botfield_core::{
    DragRefusal, Edge, Game, IEnvironment, JointAngles, Match, OperatorControls, Placement,
};

use crate::physics::Occupancy;

/// Moves the body and returns true, unless it can't be dragged or would overlap something.
pub fn drag<G: Game, E: IEnvironment>(r#match: &mut Match<G, E>, placement: Placement) -> bool {
    try_drag(r#match, placement).is_ok()
}

/// Applies the operator's newest drag, and tells `controls` why if it is refused. Returns `None` if
/// there was no drag.
pub fn apply_operator_drag<G: Game, E: IEnvironment>(
    r#match: &mut Match<G, E>,
    controls: &OperatorControls,
) -> Option<Result<Placement, DragRefusal>> {
    let placement = controls.dragged.take()?;
    let result = try_drag(r#match, placement);
    controls.refused_drag.set(result.err().map(|refusal| (placement.body, refusal)));
    Some(result.map(|()| placement))
}

fn try_drag<G: Game, E: IEnvironment>(
    r#match: &mut Match<G, E>,
    placement: Placement,
) -> Result<(), DragRefusal> {
    let Placement { body, pose } = placement;
    let setup = r#match.setup();
    let pose_of = |body| r#match.next_pose(body);
    if !pose_of(body).is_some_and(|current| setup.can_drag(body, current)) {
        return Err(DragRefusal::Immovable);
    }
    if !pose.angle.is_finite() || !Edge::all_clear(setup.size, pose.position(), 0.0) {
        return Err(DragRefusal::OffField);
    }
    let occupancy = Occupancy { setup, pose_of, joint_angles: &r#match.sensed().joints };
    if let Some((other, _)) = occupancy.deepest_penetration(body, pose, JointAngles::default()) {
        return Err(DragRefusal::Overlap(other));
    }
    r#match.move_body(placement);
    Ok(())
}
