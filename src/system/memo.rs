//! Values that threads share, each made once.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub struct Memo<V>(Mutex<HashMap<String, Arc<OnceLock<Arc<V>>>>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V> Memo<V> {
    /// A second thread that asks for the same key waits for the first; other keys do not.
    pub fn get(&self, key: &str, make: impl FnOnce() -> V) -> Arc<V> {
        let cell = self.0.lock().entry(key.to_owned()).or_default().clone();
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
