//! A value that its owner may stop keeping up to date. The next reader then renews it.
//!
//! Readers have only a shared reference, so that takes a lock. Without `std` there is none, and the
//! value never lapses.

pub(crate) use cell::Lapsing;

#[cfg(feature = "std")]
mod cell {
    use std::sync::{Mutex, OnceLock, PoisonError};

    pub(crate) struct Lapsing<V> {
        current: OnceLock<V>,
        /// The value while it has lapsed, kept for its memory.
        stale: Mutex<V>,
    }

    impl<V: Default> Lapsing<V> {
        pub fn new(value: V) -> Self {
            Self { current: value.into(), stale: Mutex::default() }
        }

        #[inline(always)]
        pub fn current(&self) -> Option<&V> {
            self.current.get()
        }

        #[inline(always)]
        pub fn current_mut(&mut self) -> Option<&mut V> {
            self.current.get_mut()
        }

        /// `renew` must not use the pool, whose other jobs may be readers that wait for it.
        #[inline(always)]
        pub fn get(&self, renew: impl FnOnce(&mut V)) -> &V {
            self.current.get_or_init(|| {
                let mut value = core::mem::take(&mut *self.stale.lock().unwrap_or_else(PoisonError::into_inner));
                renew(&mut value);
                value
            })
        }

        pub fn lapse(&mut self) {
            if let Some(value) = self.current.take() {
                // A new mutex would allocate on some targets.
                *self.stale.get_mut().unwrap_or_else(PoisonError::into_inner) = value;
            }
        }

        pub fn bytes(&self, of: impl Fn(&V) -> usize) -> usize {
            self.current().map_or_else(|| of(&self.stale.lock().unwrap_or_else(PoisonError::into_inner)), &of)
        }
    }

    impl<V: Clone + Default> Clone for Lapsing<V> {
        fn clone(&self) -> Self {
            Self { current: self.current.clone(), stale: Mutex::default() }
        }

        fn clone_from(&mut self, source: &Self) {
            self.lapse();
            if let Some(source) = source.current() {
                self.get(|value| value.clone_from(source));
            }
        }
    }
}

#[cfg(not(feature = "std"))]
mod cell {
    use crate::support::arena::clone_by_field;

    pub(crate) struct Lapsing<V> {
        value: V,
    }

    clone_by_field!([V: Clone] Lapsing<V>: value);

    impl<V> Lapsing<V> {
        pub fn new(value: V) -> Self {
            Self { value }
        }

        pub fn current(&self) -> Option<&V> {
            Some(&self.value)
        }

        pub fn current_mut(&mut self) -> Option<&mut V> {
            Some(&mut self.value)
        }

        pub fn get(&self, _renew: impl FnOnce(&mut V)) -> &V {
            &self.value
        }

        pub fn lapse(&mut self) {}

        pub fn bytes(&self, of: impl Fn(&V) -> usize) -> usize {
            of(&self.value)
        }
    }
}
