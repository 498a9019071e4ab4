//! The broadphase type: its parts, its settings, and reading its bodies and pairs.

use super::bodies::Bodies;
use super::keyed_event::KeyedEvent;
use super::links::Links;
use super::pairs::{Changes, PairId, PairTable};
use super::proxies::{Home, Pairing, Proxies};
use super::scratch::Scratch;
use super::sensors::Sensors;
use crate::geometry::{Aabb, Bounded, RigidBody, Scalar};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::tolerances::Tolerances;
use crate::support::arena::{NONE, clone_by_field};
use crate::support::bit_set::BitSet;
use crate::support::collect::DEFAULT_CAP;
use alloc::vec::Vec;
use core::fmt::{self, Debug};
use core::hash::Hash;
use smallvec::SmallVec;

/// The broadphase of a rigid-body solver. It keeps bodies under your keys, and tells you which
/// pairs began and ended.
///
/// A step costs in proportion to what changed, and least [with fat boxes](Self::with_fat_boxes). A
/// body falls asleep by itself when it is at rest and hasn't changed since the last update. It then
/// costs nothing, and keeps its pairs.
///
/// A clone continues identically. With `std` it shares the fixed bodies, so it costs in proportion
/// to the others, and `clone_from` reuses its memory.
///
/// ```
/// use sweptgrid::{BroadPhase, RigidBody};
///
/// let mut world = BroadPhase::<&str, f32>::default();
/// world.set("floor", RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]))?;
/// world.set("ball", RigidBody::sphere([0.0, 1.0, 0.0], 0.5).with_velocity([0.0, -60.0, 0.0]))?;
/// world.update(1.0 / 60.0)?;
/// assert_eq!(world.began(), [("ball", "floor")]);
/// world.remove("ball");
/// world.update(1.0 / 60.0)?;
/// assert_eq!(world.ended(), [("ball", "floor")]);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
pub struct BroadPhase<K, T: Scalar, B = RigidBody<T>> {
    pub(super) bodies: Bodies<K, B>,
    pub(super) proxies: Proxies<T>,
    pub(super) links: Links,
    pub(super) pairs: PairTable,
    pub(super) sensors: Sensors<K, T>,
    /// The slots that were set anew or woken since the last update.
    pub(super) changed: BitSet,
    /// The slots whose pairs can depend on the time step.
    pub(super) moving: BitSet,
    /// The slots that were changed or moving at the last update.
    pub(super) awake: BitSet,
    /// The slots of removed bodies that still have pairs.
    pub(super) removed: Vec<u32>,
    pub(super) began: Changes<K>,
    pub(super) ended: Changes<K>,
    /// That of the last update. Bodies are filed for a step as long.
    pub(super) dt: T,
    /// No step has been longer. A body whose box doesn't grow in this time doesn't move.
    pub(super) longest_dt: T,
    pub(super) cap: usize,
    pub(super) tolerances: Tolerances,
    /// How many bodies had escaped at the last update, and how many nodes it opened.
    pub(super) effort: (usize, usize),

    // The rest is scratch space.
    pub(super) scratch: Scratch<T>,
    /// What `awake` will be if the update succeeds.
    pub(super) active: BitSet,
    /// The keys of the pairs that begin and that end, to be sorted.
    pub(super) beginning: Vec<((K, K), u32)>,
    pub(super) ending: Vec<((K, K), u32)>,
    /// The fat boxes that bodies had before this update's `dt`.
    pub(super) outgrown: Vec<(u32, Option<Aabb<T>>)>,
    pub(super) replacements: Vec<(u32, B)>,
    pub(super) events: Vec<KeyedEvent<K, T>>,
}

clone_by_field!(
    [K: Clone, T: Scalar, B: Clone] BroadPhase<K, T, B>:
    bodies, proxies, links, pairs, sensors, changed, moving, awake, removed, began, ended, dt, longest_dt, cap, tolerances, effort;
    scratch, active, beginning, ending, outgrown, replacements, events
);

impl<K, T: Scalar, B> Default for BroadPhase<K, T, B> {
    fn default() -> Self {
        Self {
            bodies: Bodies::default(),
            proxies: Proxies::new(Pairing::Exact),
            links: Links::default(),
            pairs: PairTable::default(),
            sensors: Sensors::default(),
            changed: BitSet::default(),
            moving: BitSet::default(),
            awake: BitSet::default(),
            removed: Vec::new(),
            began: Changes::default(),
            ended: Changes::default(),
            dt: T::NIL,
            longest_dt: T::one(),
            cap: DEFAULT_CAP,
            tolerances: Tolerances::new(),
            effort: (0, 0),
            scratch: Scratch::default(),
            active: BitSet::default(),
            beginning: Vec::new(),
            ending: Vec::new(),
            outgrown: Vec::new(),
            replacements: Vec::new(),
            events: Vec::new(),
        }
    }
}

impl<K, T: Scalar, B> Debug for BroadPhase<K, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase")
            .field("len", &self.bodies.table.len())
            .field("pairs", &self.pairs.len())
            .finish_non_exhaustive()
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// An empty broadphase, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many pairs it may hold. The default is 2^25, and the most is 2^30.
    #[must_use]
    pub fn with_cap(mut self, cap: usize) -> Self {
        self.cap = cap.min(1 << 30);
        self
    }

    /// Sets the slop and the tolerance of its events and shape casts. Pairs don't depend on them.
    #[must_use]
    pub fn with_tolerances(mut self, tolerances: Tolerances) -> Self {
        self.tolerances = tolerances;
        self
    }

    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.bodies.table.len()
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a body has this key.
    pub fn contains(&self, key: K) -> bool {
        self.bodies.find(key).is_some()
    }

    /// The body as it was last set.
    #[inline(always)]
    pub fn get(&self, key: K) -> Option<&B> {
        match self.bodies.in_sequence(key) {
            None => self.bodies.find(key).map(|slot| self.bodies.get(slot)),
            found => found,
        }
    }

    /// All bodies, in an order that depends only on the sequence of calls.
    pub fn iter(&self) -> impl Iterator<Item = (K, &B)> {
        self.bodies.iter().map(|(slot, body)| (self.bodies.keys[slot], body))
    }

    pub(super) fn fat_box_at(&self, slot: u32) -> Option<Aabb<T>> {
        (self.proxies.homes[slot] == Home::Slow).then(|| self.proxies.fat[slot].aabb())
    }

    /// Whether the body was left out of the last update, and hasn't changed since.
    pub fn is_asleep(&self, key: K) -> bool {
        self.bodies.find(key).is_some_and(|slot| !self.awake.contains(slot) && !self.changed.contains(slot))
    }

    /// Whether the pairs of the last update still hold for a body that is in `aabb` at `time`
    /// into the step: that is, whether it has kept within its margin of where it was heading.
    pub fn is_within_margin(&self, key: K, aabb: &Aabb<T>, time: T) -> bool {
        self.bodies.find(key).is_some_and(|slot| {
            let covered = time >= T::NIL && (time <= self.dt || !self.moving.contains(slot));
            let expected = || MovingBox::of(self.bodies.get(slot), self.dt).moved(time.widen());
            covered && !self.changed.contains(slot) && expected().contains(&aabb.widened())
        })
    }

    /// The pairs that the last update began: smaller key first, and sorted.
    pub fn began(&self) -> &[(K, K)] {
        &self.began.keys
    }

    /// The pairs that the last update ended: smaller key first, and sorted.
    pub fn ended(&self) -> &[(K, K)] {
        &self.ended.keys
    }

    /// The id of each pair in [`began`](Self::began).
    pub fn began_ids(&self) -> &[PairId] {
        &self.began.ids
    }

    /// The id of each pair in [`ended`](Self::ended).
    pub fn ended_ids(&self) -> &[PairId] {
        &self.ended.ids
    }

    /// All pairs as of the last update, smaller key first, in order of id.
    pub fn pairs(&self) -> impl Iterator<Item = (K, K)> + '_ {
        self.pairs_with_ids().map(|(keys, _)| keys)
    }

    /// Like [`pairs`](Self::pairs), with each one's id.
    pub fn pairs_with_ids(&self) -> impl Iterator<Item = ((K, K), PairId)> + '_ {
        self.pairs.iter().map(|(id, slots)| (self.keys_of(slots), PairId(id)))
    }

    /// The id of the pair of two bodies, in either order, if they are one.
    pub fn pair_id(&self, a: K, b: K) -> Option<PairId> {
        let link = self.links.between(self.bodies.find(a)?, self.bodies.find(b)?)?;
        Some(self.links.all[link as usize].id).filter(|&id| id != NONE).map(PairId)
    }

    /// The bodies that this one is paired with, and the ids, in order of id. It allocates only for
    /// more than 64.
    pub fn partners(&self, key: K) -> impl Iterator<Item = (K, PairId)> + '_ {
        let links = self.bodies.find(key).into_iter().flat_map(|slot| self.links.of(slot));
        let pairs = links.map(|(partner, link)| (self.links.all[link as usize].id, partner));
        let mut pairs: SmallVec<[_; 64]> = pairs.filter(|&(id, _)| id != NONE).collect();
        pairs.sort_unstable();
        pairs.into_iter().map(|(id, partner)| (self.bodies.keys[partner], PairId(id)))
    }

    #[inline(always)]
    pub(super) fn keys_of(&self, [a, b]: [u32; 2]) -> (K, K) {
        (self.bodies.keys[a], self.bodies.keys[b])
    }
}
