//! The event queue: one pending event for each body, in a tournament tree.

use super::event::{Action, ScheduledEvent};
use crate::support::simd::prefetch;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

/// All that the queue knows of a body, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Pending {
    /// Its next event, and the one to fall back on if that goes stale. A partner that starts a new
    /// flight predicts for itself, so the second is still the earliest that the body must answer for.
    events: [ScheduledEvent; 2],
    /// The queue's `changes` when they were predicted.
    predicted_at: u64,
    /// The same when the body last started a flight.
    changed_at: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The bits of a rounded time, which order as the time does.
    time: u64,
    body: u32,
}

const NEVER: u64 = f64::INFINITY.to_bits();

impl Entry {
    #[inline(always)]
    fn new(body: u32, event: &ScheduledEvent) -> Self {
        // Bodies with no event get distinct keys, so that they are not ties to be broken.
        let time = event.time.rounded.to_bits();
        Self { time: if time == NEVER { NEVER + u64::from(body) } else { time }, body }
    }

    #[inline(always)]
    fn earlier(self, other: Self) -> Self {
        Self {
            time: self.time.min(other.time),
            body: select_unpredictable(self.time < other.time, self.body, other.body),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EventQueue {
    pending: Vec<Pending>,
    /// Node `k` holds the earlier of nodes `2k` and `2k + 1`. The pending events, of which there is an even
    /// number, stand for the leaves.
    tree: Vec<[Entry; 2]>,
    /// How many flights have been started.
    changes: u64,
}

impl EventQueue {
    pub fn make_room(&mut self, bodies: usize) {
        if bodies <= self.pending.len() {
            return;
        }
        let len = bodies.max(self.pending.len() * 5 / 4).next_multiple_of(2);
        self.pending.reserve_exact(len - self.pending.len());
        self.pending.resize(len, Pending { events: [ScheduledEvent::NONE; 2], predicted_at: 0, changed_at: 0 });
        self.tree = alloc::vec![[Entry::new(0, &ScheduledEvent::NONE); 2]; len / 2];
        (1..len).rev().for_each(|node| self.replay(node));
    }

    #[inline(always)]
    fn leaf(&self, body: u32) -> Entry {
        Entry::new(body, self.event(body))
    }

    /// Decides one match, ties included.
    fn winner(&self, node: usize) -> Entry {
        let leaves = || [0, 1].map(|k| self.leaf((2 * node + k - self.pending.len()) as u32));
        let [a, b] = self.tree.get(node).copied().unwrap_or_else(leaves);
        let order = |entry: Entry| (self.event(entry.body).time.to_key(), self.event(entry.body).code.rank(entry.body));
        if a.time != b.time {
            a.earlier(b)
        } else if order(a) < order(b) {
            a
        } else {
            b
        }
    }

    fn replay(&mut self, node: usize) {
        self.tree.as_flattened_mut()[node] = self.winner(node);
    }

    #[inline(always)]
    pub fn set(&mut self, body: u32, events: [ScheduledEvent; 2]) {
        debug_assert!(events[0].time <= events[1].time);
        let pending = &mut self.pending[body as usize];
        (pending.events, pending.predicted_at) = (events, self.changes);
        self.rise(body, Entry::new(body, &events[0]));
    }

    /// Replaces the events of the first so many bodies.
    pub fn set_all(&mut self, events: impl Iterator<Item = [ScheduledEvent; 2]>) {
        for (pending, events) in self.pending.iter_mut().zip(events) {
            (pending.events, pending.predicted_at) = (events, self.changes);
        }
        (1..self.pending.len()).rev().for_each(|node| self.replay(node));
    }

    /// Makes every event that has this body as its partner stale.
    #[inline(always)]
    pub fn invalidate(&mut self, body: u32) {
        self.changes += 1;
        self.pending[body as usize].changed_at = self.changes;
    }

    /// Whether the partner has started a flight since the body's events were predicted.
    #[inline(always)]
    pub fn is_stale(&self, body: u32, partner: u32) -> bool {
        self.pending[partner as usize].changed_at > self.pending[body as usize].predicted_at
    }

    /// Moves on to the body's second event, and says whether it had one.
    #[inline(always)]
    pub fn fall_back(&mut self, body: u32) -> bool {
        let events = &mut self.pending[body as usize].events;
        let second = events[1];
        let known = second.code.action() != Action::Unknown;
        if known {
            *events = [second, ScheduledEvent::NONE];
            self.rise(body, Entry::new(body, &second));
        }
        known
    }

    /// Plays the matches from a leaf to the root on the rounded times alone, without a branch, and
    /// again in full if any was a tie.
    #[inline(never)]
    fn rise(&mut self, body: u32, mut winner: Entry) {
        let (leaf, rival) = (self.pending.len() + body as usize, self.leaf(body ^ 1));
        let (tree, mut node, mut tied) = (self.tree.as_flattened_mut(), leaf / 2, winner.time == rival.time);
        winner = winner.earlier(rival);
        while node > 1 {
            tree[node] = winner;
            let rival = tree[node ^ 1];
            tied |= winner.time == rival.time;
            winner = winner.earlier(rival);
            node /= 2;
        }
        tree[1] = winner;
        if tied {
            (1..=leaf.ilog2()).for_each(|height| self.replay(leaf >> height));
        }
    }

    #[inline(always)]
    pub fn next(&self) -> Option<(u32, ScheduledEvent)> {
        let first = self.tree.first().map(|pair| pair[1]).filter(|first| first.time < NEVER)?;
        Some((first.body, *self.event(first.body)))
    }

    #[inline(always)]
    pub fn event(&self, body: u32) -> &ScheduledEvent {
        &self.pending[body as usize].events[0]
    }

    /// The two bodies that are most likely to come after `first`. It looks only near the root.
    #[inline(always)]
    pub fn runners_up(&self, first: u32) -> [u32; 2] {
        let best_rivals = |body: u32, below: usize| {
            let (leaf, none) = (self.pending.len() + body as usize, Entry { time: NEVER, body });
            let (mut node, mut best, mut next) = (leaf >> leaf.ilog2().saturating_sub(6).max(1), (none, 1), none);
            while node > below {
                let rival = self.tree.as_flattened()[node ^ 1];
                let wins = rival.time < best.0.time;
                next = next.earlier(select_unpredictable(wins, best.0, rival));
                best = select_unpredictable(wins, (rival, node ^ 1), best);
                node /= 2;
            }
            (best, next)
        };
        let ((second, subtree), next) = best_rivals(first, 1);
        [second.body, next.earlier(best_rivals(second.body, subtree).0.0).body]
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.pending.as_ptr().wrapping_add(body as usize));
        prefetch(self.pending.as_ptr().wrapping_add(body as usize ^ 1));
        for height in 2..9 {
            prefetch(self.tree.as_ptr().wrapping_add((self.pending.len() + body as usize) >> height));
        }
    }

    /// Panics unless each node holds the winner of its match.
    #[cfg(feature = "internals")]
    pub fn validate(&self) {
        for node in 1..self.pending.len() {
            let (held, winner) = (self.tree.as_flattened()[node], self.winner(node));
            assert!((held.time, held.body) == (winner.time, winner.body), "node {node} holds {held:?}, not {winner:?}");
        }
    }
}
