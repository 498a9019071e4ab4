//! The broadphase type: its bodies, and reading its pairs.

use super::keyed_event::KeyedEvent;
use super::pairs::{PairId, PairTable};
use super::scratch::Scratch;
use super::tiers::{AWAKE, TIERS, Tier};
use crate::error::{BodyName, Result, check_count};
use crate::geometry::{Aabb, Bounded, Pair, RigidBody, Scalar, Tag, check_body, checked_aabb};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::support::collect::DEFAULT_CAP;
use crate::support::simd;
use alloc::vec::Vec;
use core::fmt::{self, Debug};
use core::hash::Hash;
use hashbrown::HashMap;
use nalgebra::Vector3;

/// Where a body is, and what is owed to it. A slot goes through these states:
///
/// | after | `present` | `home` | `loose` | `dirty` | `paired` |
/// |---|---|---|---|---|---|
/// | the first `set` | yes | none | yes | yes | no |
/// | `update` | yes | a tier | no | no | yes |
/// | a `set` that changes it, or `wake` | yes | none | yes | yes | as it was |
/// | an `update` that fails on the cap | yes | a tier | no | as it was | as it was |
/// | `remove` | no | none | yes | yes | as it was |
///
/// So `loose` and `dirty` differ only after an error: the tiers were rebuilt, but the pairs not. A
/// removed slot is free at once if it was never `paired`, and else once its pairs have ended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    /// Its tier and its index there, unless it has changed since that was built.
    pub home: Option<(u8, u32)>,
    /// Whether it is in `loose`.
    pub loose: bool,
    /// Whether its pairs have to be found again.
    pub dirty: bool,
    /// Whether an update has ever paired it.
    pub paired: bool,
    /// What an update needs of the body, so that it does not have to load it.
    pub present: bool,
    pub moves: bool,
    pub has_margin: bool,
}

/// Pairs by key, sorted, with their ids.
#[derive(Clone, Debug)]
pub(super) struct Changes<K> {
    pub keys: Vec<(K, K)>,
    pub ids: Vec<PairId>,
}

/// The broadphase of a rigid-body solver. It keeps bodies under your keys, and tells you which
/// pairs began and ended.
///
/// A body falls asleep by itself when it is at rest and hasn't changed since the last update. It
/// then costs nothing, and keeps its pairs. A clone continues identically.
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
#[derive(Clone)]
pub struct BroadPhase<K, T: Scalar, B = RigidBody<T>> {
    pub(super) slots: HashMap<K, u32>,
    // By slot. A removed body keeps its slot and key until its pairs have ended.
    pub(super) keys: Vec<K>,
    pub(super) bodies: Vec<Option<B>>,
    pub(super) states: Vec<State>,
    pub(super) free: Vec<u32>,
    /// The slots that were set or removed since the tiers were last built.
    pub(super) loose: Vec<u32>,
    /// The slots of removed bodies that may still have pairs.
    pub(super) removed: Vec<u32>,
    pub(super) tiers: [Tier<T>; TIERS],
    pub(super) pairs: PairTable,
    pub(super) began: Changes<K>,
    pub(super) ended: Changes<K>,
    pub(super) events: Vec<KeyedEvent<K, T>>,
    pub(super) dt: T,
    pub(super) cap: usize,
    pub(super) scratch: Scratch<K>,
    replacements: Vec<(u32, B)>,
    /// The slot after the one last set. Callers mostly set their bodies in one order.
    likely_slot: usize,
}

impl<K, T: Scalar, B> Default for BroadPhase<K, T, B> {
    fn default() -> Self {
        let none = || Changes { keys: Vec::new(), ids: Vec::new() };
        Self {
            slots: HashMap::new(),
            keys: Vec::new(),
            bodies: Vec::new(),
            states: Vec::new(),
            free: Vec::new(),
            loose: Vec::new(),
            removed: Vec::new(),
            tiers: Default::default(),
            pairs: PairTable::default(),
            began: none(),
            ended: none(),
            events: Vec::new(),
            dt: T::NIL,
            cap: DEFAULT_CAP,
            scratch: Scratch::default(),
            replacements: Vec::new(),
            likely_slot: 0,
        }
    }
}

impl<K, T: Scalar, B> Debug for BroadPhase<K, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase")
            .field("len", &self.slots.len())
            .field("pairs", &self.pairs.len())
            .finish_non_exhaustive()
    }
}

/// Whether the body's pairs can depend on the time step.
#[inline]
fn moves<T: Scalar>(body: &impl Bounded<T>) -> bool {
    let turns = || body.as_rigid_body().map_or_else(|| body.aabb_during(T::one()) != body.aabb(), RigidBody::spins);
    body.velocity() != Vector3::zeros() || turns()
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

    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether a body has this key.
    pub fn contains(&self, key: K) -> bool {
        self.slots.contains_key(&key)
    }

    /// The body as it was last set.
    pub fn get(&self, key: K) -> Option<&B> {
        self.bodies[*self.slots.get(&key)? as usize].as_ref()
    }

    /// All bodies, in an order that depends only on the sequence of calls.
    pub fn iter(&self) -> impl Iterator<Item = (K, &B)> {
        self.keys.iter().zip(&self.bodies).filter_map(|(&key, body)| Some((key, body.as_ref()?)))
    }

    #[inline(always)]
    fn check(key: K, body: &B) -> Result<()> {
        if checked_aabb(body, None).1 {
            Ok(())
        } else {
            check_body(body, None).map_err(|fault| fault.of(BodyName::key(key)))
        }
    }

    /// Inserts or replaces a body. Queries see it at once, and pairs from the next update. Setting
    /// a sleeping body to the same place doesn't wake it.
    ///
    /// # Errors
    /// If the body is bad. Any body that had the key stays.
    #[inline]
    pub fn set(&mut self, key: K, body: B) -> Result<()> {
        Self::check(key, &body)?;
        let guessed = self.keys.get(self.likely_slot) == Some(&key) && self.states[self.likely_slot].present;
        let known = if guessed { Some(self.likely_slot as u32) } else { self.slots.get(&key).copied() };
        let slot = known.map_or_else(|| self.insert(key), Ok)?;
        self.likely_slot = slot as usize + 1;
        simd::prefetch_all(self.bodies.as_ptr().wrapping_add(self.likely_slot + 8));
        self.replace(slot, body);
        Ok(())
    }

    fn insert(&mut self, key: K) -> Result<u32> {
        let slot = self.free.pop().unwrap_or(self.keys.len() as u32);
        if slot as usize == self.keys.len() {
            check_count(self.keys.len() + 1)?;
            self.keys.push(key);
            self.bodies.push(None);
            self.states.push(State::default());
        }
        self.keys[slot as usize] = key;
        self.slots.insert(key, slot);
        Ok(slot)
    }

    #[inline(always)]
    fn replace(&mut self, slot: u32, body: B) {
        let (place, state, moving) = (&mut self.bodies[slot as usize], &mut self.states[slot as usize], moves(&body));
        let rest = |body: &B| (body.margin(), Tag::of(body), MovingPlane::of(body, None));
        let shifted = |old: &B| match old.as_rigid_body().zip(body.as_rigid_body()) {
            Some((old, new)) if old.position() != new.position() => true,
            _ => old.aabb() != body.aabb() || rest(old) != rest(&body),
        };
        let unchanged = !(moving || state.moves || place.as_ref().is_none_or(shifted));
        (state.present, state.moves, state.has_margin) = (true, moving, body.margin() > T::NIL);
        *place = Some(body);
        if !unchanged {
            self.unsettle(slot);
        }
    }

    #[inline(always)]
    fn unsettle(&mut self, slot: u32) {
        let state = &mut self.states[slot as usize];
        if let Some((tier, index)) = state.home.take() {
            self.tiers[tier as usize].vacate(index);
        }
        state.dirty = true;
        if !core::mem::replace(&mut state.loose, true) {
            self.loose.push(slot);
        }
    }

    /// Replaces each body for which `change` returns a new one, with no lookups by key.
    ///
    /// # Errors
    /// If any new body is bad. None is replaced then.
    pub fn set_all(&mut self, mut change: impl FnMut(K, &B) -> Option<B>) -> Result<()> {
        let mut replacements = core::mem::take(&mut self.replacements);
        let checked = (0..).zip(self.keys.iter().zip(&self.bodies)).try_for_each(|(slot, (&key, body))| {
            let Some(new) = body.as_ref().and_then(|body| change(key, body)) else { return Ok(()) };
            Self::check(key, &new).map(|()| replacements.push((slot, new)))
        });
        replacements.drain(..).filter(|_| checked.is_ok()).for_each(|(slot, body)| self.replace(slot, body));
        self.replacements = replacements;
        checked
    }

    /// Has the next update find the body's pairs again, as it must when your
    /// [predicate](Self::update_with) changes its mind about one. Says whether there is such a body.
    pub fn wake(&mut self, key: K) -> bool {
        self.slots.get(&key).copied().inspect(|&slot| self.unsettle(slot)).is_some()
    }

    /// Whether the body was left out of the last update, and hasn't changed since.
    pub fn is_asleep(&self, key: K) -> bool {
        self.slots
            .get(&key)
            .and_then(|&slot| self.states[slot as usize].home)
            .is_some_and(|(tier, _)| tier as usize != AWAKE)
    }

    /// Takes a body out and gives it back. Its pairs end at the next update, even if the key is
    /// set again by then.
    pub fn remove(&mut self, key: K) -> Option<B> {
        let slot = self.slots.remove(&key)?;
        self.take_out(slot)
    }

    /// Takes every body out, as [`remove`](Self::remove) would: their pairs end at the next update.
    /// The settings and the memory are kept.
    pub fn clear(&mut self) {
        self.slots.clear();
        for slot in 0..self.states.len() as u32 {
            if self.states[slot as usize].present {
                self.take_out(slot);
            }
        }
    }

    fn take_out(&mut self, slot: u32) -> Option<B> {
        self.unsettle(slot);
        if self.states[slot as usize].paired { &mut self.removed } else { &mut self.free }.push(slot);
        self.states[slot as usize].present = false;
        self.bodies[slot as usize].take()
    }

    /// Whether the pairs of the last update still hold for a body that is in `aabb` at `time`
    /// into the step: that is, whether it has kept within its margin of where it was heading.
    pub fn is_within_margin(&self, key: K, aabb: &Aabb<T>, time: T) -> bool {
        let current = self.slots.get(&key).is_some_and(|&slot| !self.states[slot as usize].dirty);
        let expected = self.get(key).filter(|body| current && time >= T::NIL && (time <= self.dt || !moves(body)));
        expected.is_some_and(|body| MovingBox::of(body, self.dt).moved(time.widen()).contains(&aabb.widened()))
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
        (0..self.pairs.id_end() as u32).filter_map(|id| Some((self.keys_of(self.pairs.slots(id)?), PairId(id))))
    }

    /// The id of the pair of two bodies, in either order, if they are one.
    pub fn pair_id(&self, a: K, b: K) -> Option<PairId> {
        self.pairs.id(Pair::new(*self.slots.get(&a)?, *self.slots.get(&b)?)).map(PairId)
    }

    /// The bodies that this one is paired with, and the ids.
    pub fn partners(&self, key: K) -> impl Iterator<Item = (K, PairId)> + '_ {
        let pairs = self.slots.get(&key).into_iter().flat_map(|&slot| self.pairs.of(slot));
        pairs.map(|(id, partner)| (self.keys[partner as usize], PairId(id)))
    }

    #[inline(always)]
    pub(super) fn keys_of(&self, [a, b]: [u32; 2]) -> (K, K) {
        (self.keys[a as usize], self.keys[b as usize])
    }
}
