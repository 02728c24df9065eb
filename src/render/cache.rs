//! Values that last as long as the shared allocation that they were made from.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

/// The weak pointer keeps the key's address from being used again while its entry exists.
pub struct ByPointer<K, V>(FxHashMap<*const K, (Weak<K>, V)>);

impl<K, V> Default for ByPointer<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K, V> ByPointer<K, V> {
    pub fn get(&self, key: &Rc<K>) -> Option<&V> {
        self.0.get(&Rc::as_ptr(key)).map(|(_, value)| value)
    }

    pub fn get_or_insert_with(&mut self, key: &Rc<K>, make: impl FnOnce() -> V) -> &mut V {
        &mut self.0.entry(Rc::as_ptr(key)).or_insert_with(|| (Rc::downgrade(key), make())).1
    }

    pub fn insert(&mut self, key: &Rc<K>, value: V) {
        self.0.insert(Rc::as_ptr(key), (Rc::downgrade(key), value));
    }

    pub fn keys(&self) -> impl Iterator<Item = Rc<K>> {
        self.0.values().filter_map(|(key, _)| key.upgrade())
    }

    /// Removes the entries whose keys have been dropped, and shows each to `release`.
    pub fn sweep(&mut self, mut release: impl FnMut(*const K, &V)) {
        self.0.retain(|&address, (key, value)| {
            let alive = key.strong_count() > 0;
            if !alive {
                release(address, value);
            }
            alive
        });
    }
}
