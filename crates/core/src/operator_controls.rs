//! What an operator can press and drag. Copies share their state, so a page's thread may work them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Placement;

#[derive(Debug, Clone, Default)]
pub struct OperatorControls {
    /// While it is pressed, no robot moves.
    pub emergency: Switch,
    /// While it is pressed, robots may drive to their starts, but there is no play.
    pub hold: Switch,
    /// Ends the match, for it to be played again.
    pub restart: Switch,
    /// In the simulator, the body that was last dragged. It counts only during a hold.
    pub dragged: SharedValue<Option<Placement>>,
}

#[derive(Debug, Clone, Default)]
pub struct Switch(Arc<AtomicBool>);

impl Switch {
    pub fn press(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn release(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub fn is_pressed(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The newest value of something.
#[derive(Debug, Clone, Default)]
pub struct SharedValue<T>(Arc<Mutex<T>>);

impl<T: Copy> SharedValue<T> {
    pub fn get(&self) -> T {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value that it had.
    pub fn set(&self, value: T) -> T {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), value)
    }
}

impl<T: Copy + PartialEq> PartialEq for SharedValue<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
