//! Caches whose entries last as long as a draw list holds them.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::state::{State, mix};

/// Results by a key and by the slots of the state that went into them. `M` is kept beside each.
pub(super) struct Memo<T, M = ()> {
    /// The latest result for each key.
    latest: FxHashMap<u64, Entry<T, M>>,
    /// Earlier ones that are still in use, by key and fingerprint.
    others: FxHashMap<u64, Entry<T, M>>,
    /// The size at which dead entries are next thrown out.
    sweep_at: usize,
}

struct Entry<T, M> {
    slots: u64,
    fingerprint: u64,
    value: Weak<T>,
    extra: M,
}

impl<T, M> Default for Memo<T, M> {
    fn default() -> Self {
        Self { latest: FxHashMap::default(), others: FxHashMap::default(), sweep_at: 0 }
    }
}

impl<T, M: Clone> Memo<T, M> {
    #[inline]
    pub fn get(&self, key: u64, state: &State) -> Option<(Rc<T>, M)> {
        let latest = self.latest.get(&key)?;
        let fingerprint = state.fingerprint(latest.slots);
        let entry = if fingerprint == latest.fingerprint {
            latest
        } else {
            self.others.get(&mix(key, fingerprint))?
        };
        let value = entry.value.upgrade()?;
        state.depend_on(entry.slots);
        Some((value, entry.extra.clone()))
    }

    pub fn insert(&mut self, key: u64, slots: u64, state: &State, value: &Rc<T>, extra: M) {
        if self.latest.len() + self.others.len() >= self.sweep_at {
            self.latest.retain(|_, entry| entry.value.strong_count() > 0);
            self.others.retain(|_, entry| entry.value.strong_count() > 0);
            self.sweep_at = 2 * (self.latest.len() + self.others.len()) + 256;
        }
        // All live results for one key use the same slots, so that one fingerprint finds any of them.
        let live = self.latest.remove(&key).filter(|old| old.value.strong_count() > 0);
        let slots = slots | live.as_ref().map_or(0, |old| old.slots);
        self.others.extend(live.map(|old| (mix(key, old.fingerprint), old)));
        self.latest.insert(
            key,
            Entry { slots, fingerprint: state.fingerprint(slots), value: Rc::downgrade(value), extra },
        );
    }

    #[inline]
    pub fn get_or(&mut self, key: u64, state: &State, compute: impl FnOnce() -> (Rc<T>, M)) -> (Rc<T>, M) {
        self.get(key, state).unwrap_or_else(|| {
            let ((value, extra), slots) = state.tracking(compute);
            self.insert(key, slots, state, &value, extra.clone());
            (value, extra)
        })
    }
}
