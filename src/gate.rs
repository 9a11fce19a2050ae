//! Makes threads wait their turn for a share of something limited.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct Gate {
    capacity: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

#[must_use]
pub struct Pass<'a>(&'a Gate, usize);

impl Gate {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            taken: Mutex::new(0),
            freed: Condvar::new(),
        }
    }

    /// A share larger than the whole waits until it can be alone.
    pub fn enter(&self, share: usize) -> Pass<'_> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |taken: &mut usize| *taken > 0 && *taken + share > self.capacity;
        *self
            .freed
            .wait_while(taken, is_full)
            .unwrap_or_else(PoisonError::into_inner) += share;
        Pass(self, share)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}
