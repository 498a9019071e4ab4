//! Shares numbered jobs between the calling thread and rayon's pool.
//!
//! The caller works too, so the time that it takes to wake a thread is not lost. Each member starts on a
//! stretch of the jobs that is its own, and then helps with the others'. From one stage to the next it so
//! meets mostly the data that it has in its cache.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

/// How often the caller looks for the others to finish before it sleeps: for about as long as waking takes.
const SPINS: usize = 2000;

/// The next job of a stretch, on a cache line of its own.
#[repr(align(128))]
struct Stretch {
    next: AtomicUsize,
    end: usize,
}

/// The jobs that fall to one member.
pub(super) struct Claims<'a> {
    stretches: &'a [Stretch],
    member: usize,
    passed: usize,
}

impl Iterator for Claims<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while self.passed < self.stretches.len() {
            let Stretch { next, end } = &self.stretches[(self.member + self.passed) % self.stretches.len()];
            let job = next.fetch_add(1, Relaxed);
            if job < *end {
                return Some(job);
            }
            self.passed += 1;
        }
        None
    }
}

struct Team<'a> {
    members: usize,
    stretches: Vec<Stretch>,
    finished: AtomicUsize,
    work: &'a (dyn Fn(Claims) + Sync),
}

impl Team<'_> {
    /// Each member wakes two more, so that no one wakes them all.
    fn start<'a>(&'a self, scope: &rayon::Scope<'a>, member: usize) -> Claims<'a> {
        for helper in (2 * member + 1..self.members).take(2) {
            scope.spawn(move |scope| {
                (self.work)(self.start(scope, helper));
                self.finished.fetch_add(1, Relaxed);
            });
        }
        Claims { stretches: &self.stretches, member, passed: 0 }
    }
}

/// Gives out each number below `jobs` once: to `here` on the calling thread, or to `elsewhere` in the pool.
/// If `in_order`, they all take turns at one stretch.
///
/// It is not generic, so rayon is compiled once here, and not again for each closure of each caller.
#[inline(never)]
pub(super) fn share(jobs: usize, in_order: bool, here: &mut dyn FnMut(Claims), elsewhere: &(dyn Fn(Claims) + Sync)) {
    let members = rayon::current_num_threads().min(jobs).max(1);
    let count = if in_order { 1 } else { members };
    let start = |stretch: usize| (stretch as u64 * jobs as u64).div_ceil(count as u64) as usize;
    let stretches = (0..count).map(|k| Stretch { next: start(k).into(), end: start(k + 1) }).collect();
    let team = Team { members, stretches, finished: AtomicUsize::new(1), work: elsewhere };
    rayon::in_place_scope(|scope| {
        here(team.start(scope, 0));
        // A thread of the pool has its own way to wait.
        if rayon::current_thread_index().is_none() {
            (0..SPINS).take_while(|_| team.finished.load(Relaxed) < members).for_each(|_| core::hint::spin_loop());
        }
    });
}

/// A panic in a caller's closure goes on by itself, so a poisoned lock needs no second one.
pub(super) fn lock<V>(mutex: &Mutex<V>) -> MutexGuard<'_, V> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}
