//! Gathers the output of numbered tasks into one vector, in task order.

use super::buffer;
use super::threads::Threads;
use crate::error::{Error, Result};
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Break, Continue};

/// How many pairs or events `Sweep` and `BroadPhase` hold unless told otherwise.
pub(crate) const DEFAULT_CAP: usize = 1 << 25;

/// Takes a batch of results, which it may reorder or overwrite.
pub(crate) type Sink<'a, E> = &'a mut dyn FnMut(&mut [E]) -> ControlFlow<()>;

/// Replaces `out` with what the tasks give to their sinks. Past `cap`, it leaves `out` empty.
#[cfg_attr(not(feature = "parallel"), allow(unused_variables))]
pub(crate) fn collect<E: Copy + Send + Sync>(
    threads: Threads,
    tasks: usize,
    cap: usize,
    out: &mut Vec<E>,
    run: &(dyn Fn(usize, Sink<E>) -> ControlFlow<()> + Sync),
) -> Result<()> {
    let capacity = out.capacity();
    let in_sequence = |out: &mut Vec<E>| {
        out.clear();
        let mut append = |batch: &mut [E]| {
            if batch.len() > cap - out.len() {
                return Break(());
            }
            out.extend_from_slice(batch);
            Continue(())
        };
        (0..tasks).try_for_each(|task| run(task, &mut append))
    };
    #[cfg(feature = "parallel")]
    let outcome =
        if threads.is_shared() && tasks > 1 { shared::collect(tasks, cap, out, run) } else { in_sequence(out) };
    #[cfg(not(feature = "parallel"))]
    let outcome = in_sequence(out);
    if outcome.is_break() {
        out.clear();
        return Err(Error::CapExceeded { cap });
    }
    buffer::keep_headroom(out, capacity);
    Ok(())
}

/// Gives `sink` what `produce` emits one at a time, in batches.
pub(crate) fn batched<E: Copy>(
    filler: E,
    sink: Sink<E>,
    produce: impl FnOnce(&mut dyn FnMut(E) -> ControlFlow<()>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut batch, mut len) = ([filler; 64], 0);
    produce(&mut |element| {
        batch[len] = element;
        len = (len + 1) % batch.len();
        if len == 0 { sink(&mut batch) } else { Continue(()) }
    })?;
    sink(&mut batch[..len])
}

/// Moves the elements to keep to the front, without branching on them.
#[inline(always)]
pub(crate) fn retain<E: Copy>(batch: &mut [E], mut keep: impl FnMut(E) -> bool) -> &mut [E] {
    let mut kept = 0;
    for at in 0..batch.len() {
        let element = batch[at];
        batch[kept] = element;
        kept += usize::from(keep(element));
    }
    &mut batch[..kept]
}

#[cfg(feature = "parallel")]
mod shared {
    use super::{Break, Continue, ControlFlow, Sink, Vec};
    use crate::support::team::{Claims, lock, share};
    use crate::support::threads::Threads;
    use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use rayon::prelude::*;
    use std::collections::BTreeMap;
    use std::sync::Mutex;

    /// Up to so many tasks for each thread, their input may still be in the cache of the one that made it.
    /// More are taken in order, so that few results are parked.
    const MOST_PARKED: usize = 32;

    /// Hands out stretches of the output in task order. No worker waits for another: a result that
    /// is ahead of its turn is parked, and whoever finishes the task before it copies it.
    struct Turns<'a, E> {
        next: usize,
        parked: BTreeMap<usize, Vec<E>>,
        room: &'a mut [E],
        /// Results from the first that did not fit onward.
        overflow: Vec<Vec<E>>,
        spare: Vec<Vec<E>>,
    }

    impl<'a, E> Turns<'a, E> {
        fn next_copy(&mut self) -> Option<(Vec<E>, &'a mut [E])> {
            while let Some(results) = self.parked.remove(&self.next) {
                self.next += 1;
                if self.overflow.is_empty()
                    && let Some(place) = self.room.split_off_mut(..results.len())
                {
                    return Some((results, place));
                }
                self.overflow.push(results);
            }
            None
        }
    }

    /// Writes over the old contents of `out`, which spares initialising it.
    pub fn collect<E: Copy + Send + Sync>(
        tasks: usize,
        cap: usize,
        out: &mut Vec<E>,
        run: &(dyn Fn(usize, Sink<E>) -> ControlFlow<()> + Sync),
    ) -> ControlFlow<()> {
        let total = AtomicUsize::new(0);
        let old_len = out.len();
        let turns =
            Mutex::new(Turns { next: 0, parked: BTreeMap::new(), room: out, overflow: Vec::new(), spare: Vec::new() });
        let lock = || lock(&turns);
        let work = |claims: Claims| {
            for task in claims.take_while(|_| total.load(Relaxed) <= cap) {
                let mut results = lock().spare.pop().unwrap_or_default();
                results.clear();
                let _ = run(task, &mut |batch| {
                    results.extend_from_slice(batch);
                    // An uncapped run leaves the shared counter alone.
                    let over = cap != usize::MAX && total.fetch_add(batch.len(), Relaxed) + batch.len() > cap;
                    if over { Break(()) } else { Continue(()) }
                });
                let mut guard = lock();
                guard.parked.insert(task, results);
                while let Some((results, place)) = guard.next_copy() {
                    drop(guard);
                    place.copy_from_slice(&results);
                    guard = lock();
                    guard.spare.push(results);
                }
            }
        };
        let in_order = tasks > MOST_PARKED * rayon::current_num_threads();
        share(tasks, in_order, &mut { work }, &work);
        if total.into_inner() > cap {
            return Break(());
        }
        let turns = turns.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (written, overflow) = (old_len - turns.room.len(), turns.overflow);
        out.truncate(written);
        let rest = overflow.iter().map(Vec::len).sum();
        if let Some(&filler) = overflow.iter().flatten().next() {
            out.par_extend(rayon::iter::repeat_n(filler, rest));
            let mut room = &mut out[written..];
            let copies = overflow.iter().filter_map(|results| Some((room.split_off_mut(..results.len())?, results)));
            Threads::for_work(rest).for_each(copies, |(place, results)| place.copy_from_slice(results));
        }
        Continue(())
    }
}
