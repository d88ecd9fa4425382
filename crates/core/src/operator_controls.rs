//! The operator's switches, shared between the match's loop and the thread of a web page.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Placement, Touched};

/// What an operator can press and drag. Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct OperatorControls {
    /// The emergency stop. While it is pressed, no robot moves.
    pub emergency: Switch,
    /// While this is pressed, the match is paused: robots may drive to their starting poses, but
    /// there is no play.
    pub pause: Switch,
    /// Pressing this ends the match, so that it can be played again.
    pub restart: Switch,
    /// The body that was last dragged in the simulator, and where to. It applies only while `pause`
    /// is pressed.
    pub dragged: SharedValue<Option<Placement>>,
    /// The body that the last drag couldn't move, and why. It is `None` after a drag that worked.
    pub refused_drag: SharedValue<Option<(usize, DragRefusal)>>,
    /// How many seconds the simulator counts down before play starts or goes on, so that a person
    /// can get ready. The default is none.
    pub countdown_seconds: SharedValue<u32>,
}

/// Why a body can't be dragged to a pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DragRefusal {
    /// There is no such body, the game moves it by a script, or it is parked off the field.
    Immovable,
    /// The pose isn't on the field.
    OffField,
    /// The body would overlap this wall or other body.
    Overlap(Touched),
}

/// A flag that threads share. It stays pressed until it is released.
#[derive(Debug, Clone, Default)]
pub struct Switch(Arc<AtomicBool>);

impl Switch {
    /// Turns the switch on.
    pub fn press(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Turns the switch off.
    pub fn release(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Returns whether the switch is on.
    pub fn is_pressed(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A value that threads share. Clones refer to the same value.
#[derive(Debug, Clone, Default)]
pub struct SharedValue<T>(Arc<Mutex<T>>);

impl<T: Copy> SharedValue<T> {
    /// Returns the current value.
    pub fn get(&self) -> T {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the value, and returns the old one.
    pub fn set(&self, value: T) -> T {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), value)
    }
}

impl<T: Copy> SharedValue<Option<T>> {
    /// Returns the value, and leaves `None` in its place.
    pub fn take(&self) -> Option<T> {
        self.set(None)
    }
}

impl<T: Copy + PartialEq> PartialEq for SharedValue<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
