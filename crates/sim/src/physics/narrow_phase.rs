//! The narrow phase of collision detection, which finds the contact points of one pair of
//! colliders.

use botfield_core::{Contact, Touched};

use super::collider::{Collider, ContactPoint};
use super::swimmer_collider::{ContactCallback, SwimmerCollider};

/// A collider of either kind.
pub(super) enum AnyCollider<'a> {
    /// A robot fish, which is several polygons.
    Swimmer(&'a SwimmerCollider),
    /// A single circle or rectangle.
    Simple(Collider),
}

impl<'a> AnyCollider<'a> {
    /// Returns the swimmer's collider if there is one, and otherwise makes a simple one.
    pub fn swimmer_or(
        swimmer: Option<&'a SwimmerCollider>,
        simple: impl FnOnce() -> Collider,
    ) -> Self {
        swimmer.map_or_else(|| Self::Simple(simple()), Self::Swimmer)
    }
}

/// Reports each point at which two colliders are within `margin` metres of each other. With each
/// point, `on_contact` gets the speed at which each side's tail, if it is a fish, moves toward the
/// other side.
pub(super) fn for_each_contact(
    colliders: [AnyCollider<'_>; 2],
    margin: f64,
    on_contact: ContactCallback<'_>,
) {
    use AnyCollider::{Simple, Swimmer};
    match colliders {
        [Swimmer(a), Swimmer(b)] => a.contacts_with_swimmer(b, margin, on_contact),
        [Swimmer(a), Simple(b)] => a.contacts_with_simple(&b, margin, on_contact),
        [Simple(a), Swimmer(b)] => {
            b.contacts_with_simple(&a, margin, &mut |contact, [speed_b, speed_a]| {
                on_contact(contact.flipped(), [speed_a, speed_b])
            });
        }
        [Simple(a), Simple(b)] => {
            if let Some(contact) = a.contact_with(&b, margin) {
                on_contact(contact, [0.0; 2]);
            }
        }
    }
}

/// Returns the contact point of a pair of simple colliders, if they are within `margin` metres.
/// `collider_of` gives a body's collider by its index.
#[inline]
pub(super) fn pair_contact(
    pair: Contact,
    collider_of: impl Fn(usize) -> Collider,
    walls: &[Collider],
    margin: f64,
) -> Option<ContactPoint> {
    match pair.with {
        Touched::Body(other) => collider_of(pair.body).contact_with(&collider_of(other), margin),
        Touched::Wall(wall) => collider_of(pair.body).contact_with(&walls[wall], margin),
    }
}
