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
    /// If the partner's version is another by then, the plan is stale.
    pub version: u64,
}

impl Plan {
    pub const NONE: Self = Self { time: Instant::NEVER, target: Target::new(Action::Unknown, 0, [0; 3]), version: 0 };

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
    /// Node `k` holds the earlier of nodes `2k` and `2k + 1`. The second half are the leaves.
    tree: Vec<[Entry; 2]>,
}

impl Calendar {
    pub fn make_room(&mut self, bodies: usize) {
        if bodies <= self.plans.len() {
            return;
        }
        let len = bodies.max(self.plans.len() * 5 / 4);
        self.plans.reserve_exact(len - self.plans.len());
        self.plans.resize(len, Plans([Plan::NONE; 2]));
        self.tree = alloc::vec![[Entry::new(0, &Plan::NONE); 2]; len];
        for (body, plans) in self.plans.iter().enumerate() {
            self.tree.as_flattened_mut()[len + body] = Entry::new(body as u32, &plans.0[0]);
        }
        (1..len).rev().for_each(|node| self.replay(node));
    }

    /// Decides one match, ties included.
    fn replay(&mut self, node: usize) {
        let [a, b] = self.tree[node];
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
        let (leaf, tree) = (self.plans.len() + body as usize, &mut self.tree[..]);
        let (mut node, mut tied) = (leaf, false);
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

    /// The body that is most likely to come after `first`. It looks only near the root.
    #[inline(always)]
    pub fn runner_up(&self, first: u32) -> u32 {
        let leaf = self.plans.len() + first as usize;
        let (mut node, mut best) = (leaf >> leaf.ilog2().saturating_sub(5), Entry { time: NEVER, body: first });
        while node > 1 {
            best = best.earlier(self.tree.as_flattened()[node ^ 1]);
            node /= 2;
        }
        best.body
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.plans.as_ptr().wrapping_add(body as usize));
        for height in 1..7 {
            prefetch(self.tree.as_ptr().wrapping_add((self.plans.len() + body as usize) >> height));
        }
    }
}
