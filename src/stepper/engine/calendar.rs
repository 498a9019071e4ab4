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
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Plan {
    pub time: Instant,
    pub action: Action,
    pub partner: u32,
    /// If the partner's version is another by then, the plan is stale.
    pub version: u32,
    pub image: Image,
}

impl Plan {
    pub const NONE: Self = Self { time: Instant::NEVER, action: Action::Renew, partner: 0, version: 0, image: [0; 3] };

    /// At one time, housekeeping comes first, as it may reveal more meetings. Those go by pair.
    fn order(&self, owner: u32) -> (Instant, Option<(Pair, EventKind)>, u32) {
        let meeting = if let Action::Meet(kind) = self.action { Some((Pair::new(owner, self.partner), kind)) } else { None };
        (self.time, meeting, owner)
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The bits of a rounded time, which order as the time does.
    time: u64,
    body: u32,
}

const NEVER: u64 = f64::INFINITY.to_bits();

#[derive(Clone, Debug, Default)]
pub(super) struct Calendar {
    plans: Vec<Plan>,
    /// Node `k` holds the earlier of nodes `2k` and `2k + 1`. The second half are the leaves.
    tree: Vec<Entry>,
}

impl Calendar {
    pub fn make_room(&mut self, bodies: usize) {
        if bodies <= self.plans.len() {
            return;
        }
        let len = bodies.max(self.plans.len() * 3 / 2);
        self.plans.reserve_exact(len - self.plans.len());
        self.plans.resize(len, Plan::NONE);
        self.tree = alloc::vec![Entry { time: NEVER, body: 0 }; 2 * len];
        for (body, plan) in self.plans.iter().enumerate() {
            self.tree[len + body] = Entry { time: plan.time.rounded.to_bits(), body: body as u32 };
        }
        for node in (1..len).rev() {
            self.tree[node] = self.earlier(self.tree[2 * node], self.tree[2 * node + 1]);
        }
    }

    #[inline(always)]
    fn earlier(&self, a: Entry, b: Entry) -> Entry {
        if a.time == b.time && a.time != NEVER {
            return if self.breaks_tie(a.body, b.body) { a } else { b };
        }
        let first = a.time < b.time;
        Entry { time: select_unpredictable(first, a.time, b.time), body: select_unpredictable(first, a.body, b.body) }
    }

    #[cold]
    fn breaks_tie(&self, a: u32, b: u32) -> bool {
        self.plans[a as usize].order(a) < self.plans[b as usize].order(b)
    }

    #[inline(always)]
    pub fn set(&mut self, body: u32, plan: Plan) {
        self.plans[body as usize] = plan;
        let (mut node, mut winner) = (self.plans.len() + body as usize, Entry { time: plan.time.rounded.to_bits(), body });
        while node > 1 {
            self.tree[node] = winner;
            winner = self.earlier(winner, self.tree[node ^ 1]);
            node /= 2;
        }
        self.tree[1] = winner;
    }

    #[inline(always)]
    pub fn next(&self) -> Option<(u32, Plan)> {
        let first = self.tree.get(1).filter(|first| first.time != NEVER)?;
        Some((first.body, self.plans[first.body as usize]))
    }

    #[inline(always)]
    pub fn plan(&self, body: u32) -> &Plan {
        &self.plans[body as usize]
    }

    /// The body that is most likely to come after `first`. It looks only near the root.
    #[inline(always)]
    pub fn runner_up(&self, first: u32) -> u32 {
        let leaf = self.plans.len() + first as usize;
        let (mut node, mut best) = (leaf >> leaf.ilog2().saturating_sub(5), Entry { time: NEVER, body: first });
        while node > 1 {
            let rival = self.tree[node ^ 1];
            best = select_unpredictable(rival.time < best.time, rival, best);
            node /= 2;
        }
        best.body
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.plans.as_ptr().wrapping_add(body as usize));
        for height in [0, 2, 3, 4, 5] {
            prefetch(self.tree.as_ptr().wrapping_add((self.plans.len() + body as usize) >> height));
        }
    }
}
