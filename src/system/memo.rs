//! Values that threads share, each made once.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

/// Empty until the first thread that wants the value has made it.
type Slot<V> = Arc<OnceLock<Arc<V>>>;

pub struct Memo<V> {
    slots: Mutex<HashMap<String, Slot<V>>>,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self {
            slots: Mutex::default(),
        }
    }
}

impl<V> Memo<V> {
    /// A second thread that asks for the same key waits for the first; other keys do not.
    pub fn get(&self, key: &str, make: impl FnOnce() -> V) -> Arc<V> {
        let slot = self.slots.lock().entry(key.to_owned()).or_default().clone();
        slot.get_or_init(|| Arc::new(make())).clone()
    }
}
