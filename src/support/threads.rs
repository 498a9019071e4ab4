//! Whether work is shared, and the ways to share it. Results are gathered in the order of the work, so they
//! never depend on the thread count.

use super::threshold::threshold;

#[cfg(feature = "parallel")]
use {
    super::team::{Claims, lock, share},
    alloc::vec::Vec,
    rayon::prelude::*,
    std::sync::Mutex,
};

/// How many bodies one job takes: enough to hide its overhead, and few enough to stay in the cache.
pub(crate) const CHUNK: usize = threshold(4096, 8);

/// Below this many bodies, waking the pool costs more than it saves. Set by the `scaling` benchmark.
#[cfg(feature = "parallel")]
const WORTH_SHARING: usize = threshold(40_000, 16);

/// More even out the load, and each costs a task and fresh scratch space.
const SHARES_PER_THREAD: usize = 8;

#[cfg(feature = "parallel")]
#[inline(never)]
fn join_in_pool(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    rayon::join(left, right);
}

#[cfg(feature = "parallel")]
#[inline(never)]
fn beside_in_pool(elsewhere: &mut (dyn FnMut() + Send), here: &mut dyn FnMut()) {
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| elsewhere());
        here();
    });
}

/// Whether a piece of work runs in the pool or on the calling thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads {
    #[cfg(feature = "parallel")]
    shared: bool,
}

impl Threads {
    /// `work` is in units of one body through one stage.
    #[cfg_attr(not(feature = "parallel"), allow(unused_variables))]
    pub fn for_work(work: usize) -> Self {
        Self {
            #[cfg(feature = "parallel")]
            shared: work >= WORTH_SHARING && rayon::current_num_threads() > 1,
        }
    }

    /// For a part of the work. It stays on the calling thread if the whole does.
    pub fn for_part(self, work: usize) -> Self {
        Self::for_work(if self.is_shared() { work } else { 0 })
    }

    pub fn is_shared(self) -> bool {
        #[cfg(feature = "parallel")]
        return self.shared;
        #[cfg(not(feature = "parallel"))]
        false
    }

    pub fn count(self) -> usize {
        #[cfg(feature = "parallel")]
        if self.shared {
            return rayon::current_num_threads();
        }
        1
    }

    /// Into how many equal shares to cut work of an even cost.
    pub fn shares(self) -> usize {
        if self.is_shared() { SHARES_PER_THREAD * self.count() } else { 1 }
    }

    /// Like `join`, where the second job has to stay on the calling thread.
    pub fn beside(self, mut elsewhere: impl FnMut() + Send, mut here: impl FnMut()) {
        #[cfg(feature = "parallel")]
        if self.shared {
            return beside_in_pool(&mut elsewhere, &mut here);
        }
        elsewhere();
        here();
    }

    /// Runs every job and folds the results in order. `merge` must be associative.
    pub fn reduce<J: Send, R: Send>(
        self,
        jobs: impl Iterator<Item = J>,
        run: impl Fn(J) -> R + Sync + Send,
        merge: impl Fn(R, R) -> R + Sync + Send,
    ) -> Option<R> {
        self.reduce_with(jobs, &mut (), |(), job| run(job), merge)
    }

    /// Like `reduce`, with scratch space: the caller's on its own thread, else a fresh one.
    pub fn reduce_with<J: Send, R: Send, W: Default>(
        self,
        mut jobs: impl Iterator<Item = J>,
        scratch: &mut W,
        run: impl Fn(&mut W, J) -> R + Sync + Send,
        merge: impl Fn(R, R) -> R + Sync + Send,
    ) -> Option<R> {
        self.reduce_erased(&mut jobs, scratch, &run, &merge)
    }

    /// A job is long enough to hide an indirect call, and this way no closure is compiled twice.
    #[inline(never)]
    fn reduce_erased<J: Send, R: Send, W: Default>(
        self,
        jobs: &mut dyn Iterator<Item = J>,
        scratch: &mut W,
        run: &(dyn Fn(&mut W, J) -> R + Sync),
        merge: &(dyn Fn(R, R) -> R + Sync),
    ) -> Option<R> {
        #[cfg(feature = "parallel")]
        if self.shared {
            // Each slot holds a job, and then its result.
            let slots: Vec<_> = jobs.map(|job| Mutex::new((Some(job), None))).collect();
            let work = |scratch: &mut W, claims: Claims| {
                for slot in claims.map(|job| &slots[job]) {
                    let (job, result) = &mut *lock(slot);
                    *result = job.take().map(|job| run(scratch, job));
                }
            };
            share(slots.len(), false, &mut |claims| work(scratch, claims), &|claims| work(&mut W::default(), claims));
            return slots.iter().filter_map(|slot| lock(slot).1.take()).reduce(merge);
        }
        jobs.map(|job| run(scratch, job)).reduce(merge)
    }

    pub fn for_each<J: Send>(self, jobs: impl Iterator<Item = J>, run: impl Fn(J) + Sync + Send) {
        self.reduce(jobs, run, |(), ()| ());
    }

    /// Sets each element of `out` from its index.
    pub fn fill<E: Send>(self, out: &mut [E], value: impl Fn(usize) -> E + Sync + Send) {
        self.for_each(out.chunks_mut(CHUNK).enumerate(), |(chunk, out)| {
            for (offset, slot) in out.iter_mut().enumerate() {
                *slot = value(chunk * CHUNK + offset);
            }
        });
    }

    pub fn join(self, mut left: impl FnMut() + Send, mut right: impl FnMut() + Send) {
        #[cfg(feature = "parallel")]
        if self.shared {
            return join_in_pool(&mut left, &mut right);
        }
        left();
        right();
    }

    /// The order of equal keys may depend on the threads, so a caller with ties must settle them.
    pub fn sort_by_key<E: Send, K: Ord>(self, values: &mut [E], key: impl Fn(&E) -> K + Sync) {
        #[cfg(feature = "parallel")]
        if self.shared {
            return values.par_sort_unstable_by_key(key);
        }
        values.sort_unstable_by_key(key);
    }
}
