//! Makes threads wait their turn for a share of something limited.

use parking_lot::{Condvar, Mutex};

pub struct Gate {
    capacity: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

/// Holds a share until it is dropped.
#[must_use]
pub struct Pass<'a> {
    gate: &'a Gate,
    share: usize,
}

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
        let mut taken = self.taken.lock();
        while *taken > 0 && *taken + share > self.capacity {
            self.freed.wait(&mut taken);
        }
        *taken += share;
        Pass { gate: self, share }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.gate.taken.lock() -= self.share;
        self.gate.freed.notify_all();
    }
}
