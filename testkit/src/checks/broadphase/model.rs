//! What a world should hold, and its pairs by brute force.

use super::edit::Edit;
use super::subjects::{Subject, moves_within};
use super::{Keys, World};
use crate::brute;
use crate::checks::stored::Storable;
use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use sweptgrid::{PairId, Result, time_of_impact};

pub struct Model<T, B> {
    pub bodies: BTreeMap<u16, B>,
    pub is_fat: bool,
    pairs: BTreeMap<Keys, PairId>,
    /// The predicate refuses a third of the pairs of these.
    jointed: BTreeSet<u16>,
    /// Since the last update.
    removed: BTreeSet<u16>,
    disturbed: BTreeSet<u16>,
    scalar: PhantomData<T>,
}

impl<T, B> Default for Model<T, B> {
    fn default() -> Self {
        let (bodies, is_fat, pairs, jointed, removed, disturbed, scalar) = Default::default();
        Self { bodies, is_fat, pairs, jointed, removed, disturbed, scalar }
    }
}

/// Every call that takes a body checks it by the same rules.
fn is_good<T: Storable, B: Subject<T>>(body: &B, dt: T) -> bool {
    time_of_impact(body, body, dt).is_ok()
}

impl<T: Storable, B: Subject<T>> Model<T, B> {
    /// Says what [`Edit::apply`] should.
    pub fn apply(&mut self, edit: &Edit<T, B>) -> bool {
        match edit {
            Edit::Set(key, body) => self.set_all(vec![(*key, body.copy())]),
            Edit::SetAll(bodies) => {
                let held = bodies.iter().filter(|(key, _)| self.bodies.contains_key(key));
                self.set_all(held.map(|(&key, body)| (key, body.copy())).collect())
            }
            Edit::Remove(key) => {
                self.removed.insert(*key);
                self.bodies.remove(key).is_some()
            }
            Edit::Wake(key) | Edit::Rejoin(key) => {
                if matches!(edit, Edit::Rejoin(_)) && !self.jointed.remove(key) {
                    self.jointed.insert(*key);
                }
                self.disturbed.insert(*key);
                self.bodies.contains_key(key)
            }
            Edit::Clear => {
                self.removed.extend(std::mem::take(&mut self.bodies).into_keys());
                true
            }
            Edit::ShiftOrigin(offset) => {
                let shifted = self.bodies.iter().map(|(&key, body)| (key, body.shifted(*offset)));
                let accepted = offset.iter().all(|x| x.is_finite()) && self.set_all(shifted.collect());
                self.disturbed.extend(self.bodies.keys().filter(|_| accepted));
                accepted
            }
            Edit::Fatten => {
                self.disturbed.extend(self.bodies.keys());
                self.is_fat = true;
                true
            }
        }
    }

    fn set_all(&mut self, bodies: Vec<(u16, B)>) -> bool {
        let accepted = bodies.iter().all(|(_, body)| is_good(body, T::zero()));
        for (key, body) in bodies.into_iter().filter(|_| accepted) {
            if self.bodies.get(&key) != Some(&body) {
                self.disturbed.insert(key);
            }
            self.bodies.insert(key, body);
        }
        accepted
    }

    /// A body for which an update must be refused.
    pub fn out_of_range(&self, dt: T) -> Option<u16> {
        self.bodies.iter().find(|(_, body)| !is_good(*body, dt)).map(|(&key, _)| key)
    }

    pub fn has_joints(&self) -> bool {
        !self.jointed.is_empty()
    }

    pub fn allows(&self, (a, b): Keys) -> bool {
        assert!(a < b, "the smaller key comes first");
        (a + b) % 3 != 1 || !(self.jointed.contains(&a) || self.jointed.contains(&b))
    }

    pub fn update(&self, world: &mut World<T, B>, dt: T, asks: bool) -> Result<()> {
        if asks { world.update_with(dt, |a, b| self.allows((a, b))) } else { world.update(dt) }
    }

    pub fn exact_pairs(&self, dt: T) -> BTreeSet<Keys> {
        let (keys, bodies): (Vec<u16>, Vec<&B>) = self.bodies.iter().unzip();
        let pairs = brute::swept_pairs(&bodies, dt).into_iter().map(|(i, j)| (keys[i], keys[j]));
        pairs.filter(|&pair| self.allows(pair)).collect()
    }

    pub fn judge_bodies(&self, world: &World<T, B>) {
        assert!(world.len() == self.bodies.len() && world.is_empty() == self.bodies.is_empty());
        assert_eq!(world.iter().collect::<BTreeMap<_, _>>(), self.bodies.iter().map(|(&key, b)| (key, b)).collect());
        assert!(self.bodies.iter().all(|(&key, body)| world.get(key) == Some(body)));
        assert!(self.removed.iter().all(|key| world.contains(*key) == self.bodies.contains_key(key)));
        assert!(self.removed.iter().all(|key| world.get(*key) == self.bodies.get(key)));
        assert!(world.pairs_with_ids().collect::<BTreeMap<_, _>>() == self.pairs, "an edit changed the pairs");
    }

    /// After an update, which should have given these pairs.
    pub fn judge_update(&mut self, world: &World<T, B>, expected: &BTreeSet<Keys>, dt: T) {
        let lasts = |pair: &Keys| {
            let stayed = !self.removed.contains(&pair.0) && !self.removed.contains(&pair.1);
            stayed && self.pairs.contains_key(pair) && expected.contains(pair)
        };
        let began: Vec<_> = expected.iter().copied().filter(|pair| !lasts(pair)).collect();
        let ended: Vec<_> = self.pairs.keys().copied().filter(|pair| !lasts(pair)).collect();
        brute::assert_same(world.began(), &began, "began");
        brute::assert_same(world.ended(), &ended, "ended");
        let taken: BTreeSet<_> = self.pairs.values().copied().collect();
        assert!(world.ended_ids().iter().copied().eq(ended.iter().filter_map(|pair| self.pairs.remove(pair))));
        assert!(world.began_ids().iter().all(|id| !taken.contains(id)), "an id was reused too soon");
        self.pairs.extend(began.into_iter().zip(world.began_ids().iter().copied()));
        self.judge_ids(world);

        for (&key, body) in &self.bodies {
            assert!(world.is_within_margin(key, &body.aabb(), T::zero()), "{key}: {body:?}");
            // A box that will grow in some longer step may count as moving.
            let must_sleep = !self.disturbed.contains(&key) && !moves_within(body, 1e6);
            let may_sleep = !moves_within(body, dt.into());
            assert!(if world.is_asleep(key) { may_sleep } else { !must_sleep }, "the sleep of {key}: {body:?}");
        }
        let stats = world.stats();
        assert!(stats.bodies == self.bodies.len() && stats.pairs == self.pairs.len() as u64, "{stats}");
        assert_eq!(stats.awake_bodies, self.bodies.keys().filter(|&&key| !world.is_asleep(key)).count());
        self.removed.clear();
        self.disturbed.clear();
    }

    fn judge_ids(&self, world: &World<T, B>) {
        let mut by_id: Vec<_> = self.pairs.iter().map(|(&pair, &id)| (pair, id)).collect();
        by_id.sort_unstable_by_key(|&(_, id)| id);
        assert!(world.pairs_with_ids().eq(by_id.iter().copied()));
        let mut partners = BTreeMap::<u16, Vec<_>>::new();
        for ((a, b), id) in by_id {
            assert_eq!(world.pair_id(b, a), Some(id));
            partners.entry(a).or_default().push((b, id));
            partners.entry(b).or_default().push((a, id));
        }
        assert!(self.bodies.keys().all(|key| world.partners(*key).eq(partners.remove(key).unwrap_or_default())));
    }
}
