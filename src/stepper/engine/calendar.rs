//! One pending event for each body, in a tournament tree.

use super::clock::Instant;
use super::state::Image;
use crate::continuous::EventKind;
use crate::geometry::Pair;
use crate::support::simd::prefetch;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// The body reaches the end of its box.
    Renew,
    /// A prediction has to be taken up again from nearer.
    LookAgain,
    Meet(EventKind),
    /// In place of a next best plan that has been used.
    Unknown,
}

/// An action, a partner and its image, in one word that moves without a branch or a stall. It
/// orders housekeeping first, as that may reveal more meetings, and meetings by partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target(u64);

impl Target {
    const ACTIONS: [Action; 8] = {
        use {Action::*, EventKind::*};
        [Renew, LookAgain, Unknown, Unknown, Meet(Impact), Meet(Enter), Meet(Leave), Unknown]
    };

    #[inline(always)]
    pub const fn new(action: Action, partner: u32, [x, y, z]: Image) -> Self {
        let code = match action {
            Action::Renew => 0,
            Action::LookAgain => 1,
            Action::Unknown => 2,
            Action::Meet(kind) => 1 << 39 | (4 + kind as u64),
        };
        Self(code << 24 | (partner as u64) << 32 | u32::from_le_bytes([x as u8, y as u8, z as u8, 0]) as u64)
    }

    #[inline(always)]
    pub fn action(self) -> Action {
        Self::ACTIONS[(self.0 >> 24 & 7) as usize]
    }

    #[inline(always)]
    pub fn partner(self) -> u32 {
        (self.0 >> 32) as u32 & u32::MAX >> 1
    }

    #[inline(always)]
    pub fn image(self) -> Image {
        [self.0 as i8, (self.0 >> 8) as i8, (self.0 >> 16) as i8]
    }

    #[inline(always)]
    pub fn with_image(self, image: Image) -> Self {
        Self(self.0 >> 24 << 24 | Self::new(Action::Renew, 0, image).0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub time: Instant,
    pub target: Target,
    /// The plan is stale if its partner has changed course since this count of changes.
    pub made_at: u64,
}

impl Plan {
    pub const NONE: Self = Self { time: Instant::NEVER, target: Target::new(Action::Unknown, 0, [0; 3]), made_at: 0 };

    fn order(&self, owner: u32) -> (Instant, Option<(Pair, EventKind)>, u32) {
        let meeting = if let Action::Meet(kind) = self.target.action() {
            Some((Pair::new(owner, self.target.partner()), kind))
        } else {
            None
        };
        (self.time, meeting, owner)
    }
}

/// A body's plan, and the next best to fall back on if that goes stale. Any partner that changes
/// course plans for itself, so the next best is still the earliest that the body must answer for.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Plans([Plan; 2]);

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The bits of a rounded time, which order as the time does.
    time: u64,
    body: u32,
}

const NEVER: u64 = f64::INFINITY.to_bits();

impl Entry {
    #[inline(always)]
    fn new(body: u32, plan: &Plan) -> Self {
        // Bodies with no plan get distinct keys, so that they are not ties to be broken.
        let time = plan.time.rounded.to_bits();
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
pub(super) struct Calendar {
    plans: Vec<Plans>,
    /// Node `k` holds the earlier of nodes `2k` and `2k + 1`. The plans, of which there is an even
    /// number, stand for the leaves.
    tree: Vec<[Entry; 2]>,
}

impl Calendar {
    pub fn make_room(&mut self, bodies: usize) {
        if bodies <= self.plans.len() {
            return;
        }
        let len = bodies.max(self.plans.len() * 5 / 4).next_multiple_of(2);
        self.plans.reserve_exact(len - self.plans.len());
        self.plans.resize(len, Plans([Plan::NONE; 2]));
        self.tree = alloc::vec![[Entry::new(0, &Plan::NONE); 2]; len / 2];
        (1..len).rev().for_each(|node| self.replay(node));
    }

    #[inline(always)]
    fn leaf(&self, body: u32) -> Entry {
        Entry::new(body, self.plan(body))
    }

    /// Decides one match, ties included.
    fn replay(&mut self, node: usize) {
        let leaves = || [0, 1].map(|k| self.leaf((2 * node + k - self.plans.len()) as u32));
        let [a, b] = self.tree.get(node).copied().unwrap_or_else(leaves);
        let order = |entry: Entry| self.plan(entry.body).order(entry.body);
        let winner = if a.time != b.time {
            a.earlier(b)
        } else if order(a) < order(b) {
            a
        } else {
            b
        };
        self.tree.as_flattened_mut()[node] = winner;
    }

    #[inline(always)]
    pub fn set(&mut self, body: u32, plans: [Plan; 2]) {
        self.plans[body as usize] = Plans(plans);
        self.rise(body, Entry::new(body, &plans[0]));
    }

    /// Moves on to the next best plan, and says whether there was one.
    #[inline(always)]
    pub fn fall_back(&mut self, body: u32) -> bool {
        let second = self.plans[body as usize].0[1];
        let known = second.target.action() != Action::Unknown;
        if known {
            self.set(body, [second, Plan::NONE]);
        }
        known
    }

    #[inline(never)]
    fn rise(&mut self, body: u32, mut winner: Entry) {
        let (leaf, rival) = (self.plans.len() + body as usize, self.leaf(body ^ 1));
        let (tree, mut node, mut tied) = (&mut self.tree[..], leaf / 2, winner.time == rival.time);
        winner = winner.earlier(rival);
        while node > 1 {
            let pair = &mut tree[node / 2];
            let rival = pair[!node & 1];
            pair[node & 1] = winner;
            tied |= winner.time == rival.time;
            winner = winner.earlier(rival);
            node /= 2;
        }
        tree[0][1] = winner;
        if tied {
            (1..=leaf.ilog2()).for_each(|height| self.replay(leaf >> height));
        }
    }

    #[inline(always)]
    pub fn next(&self) -> Option<(u32, Plan)> {
        let first = self.tree.first().map(|pair| pair[1]).filter(|first| first.time < NEVER)?;
        Some((first.body, *self.plan(first.body)))
    }

    #[inline(always)]
    pub fn plan(&self, body: u32) -> &Plan {
        &self.plans[body as usize].0[0]
    }

    /// The two bodies that are most likely to come after `first`. It looks only near the root.
    #[inline(always)]
    pub fn runners_up(&self, first: u32) -> [u32; 2] {
        let best_rivals = |body: u32, below: usize| {
            let (leaf, none) = (self.plans.len() + body as usize, Entry { time: NEVER, body });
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
        prefetch(self.plans.as_ptr().wrapping_add(body as usize));
        prefetch(self.plans.as_ptr().wrapping_add(body as usize ^ 1));
        for height in 2..9 {
            prefetch(self.tree.as_ptr().wrapping_add((self.plans.len() + body as usize) >> height));
        }
    }
}
