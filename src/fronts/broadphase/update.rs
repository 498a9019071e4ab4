//! One step: find which links change, decide which are pairs, and only then commit them.

use super::broad_phase::BroadPhase;
use super::budget::Budget;
use super::fat_box::FatBox;
use super::footprint::moves;
use super::links::Link;
use super::proxies::Home;
use super::scratch::Edits;
use super::step::Step;
use crate::error::{BodyName, Error, Result};
use crate::geometry::{Aabb, Bounded, Scalar, check_fields, check_step, checked_aabb};
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::dynamic_bvh::lazy::LazyBvh;
use crate::support::arena::{NONE, SHARED};
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::math::min;
use crate::support::simd::{prefetch, prefetch_all};
use crate::support::threshold::threshold;
use core::fmt::Debug;
use core::hash::Hash;

/// Candidates that are no pairs take memory too. There may be so many for each pair of the cap,
/// which for this counts as no less than the second number.
const LINKS_PER_PAIR: usize = 4;
const LEAST_CAP: usize = 1 << 23;
/// With more new candidates than this that are no pairs, rebuilding is cheaper.
const MISSES_PER_BODY: usize = threshold(32, 2);

type Predicate<'a, K> = Option<&'a mut dyn FnMut(K, K) -> bool>;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Looks `dt` ahead from where the bodies were last set, and moves nothing. The pairs are then
    /// those of [`populate_swept`](crate::SpatialHashGrid::populate_swept), or with
    /// [fat boxes](Self::with_fat_boxes) a superset.
    ///
    /// # Errors
    /// If `dt` is bad, takes a body out of range, or there are more pairs than the cap. The pairs
    /// then stay as they were.
    pub fn update(&mut self, dt: T) -> Result<()> {
        self.step(dt, None)
    }

    /// Like [`update`](Self::update), keeping only the pairs that `allow` passes: for joints and
    /// the like. It gets the smaller key first, and isn't asked again about two sleeping bodies
    /// until one is [woken](Self::wake). Only the pairs that it passes count towards the cap.
    ///
    /// # Errors
    /// As for `update`.
    pub fn update_with(&mut self, dt: T, mut allow: impl FnMut(K, K) -> bool) -> Result<()> {
        self.step(dt, Some(&mut allow))
    }

    fn step(&mut self, dt: T, allow: Predicate<K>) -> Result<()> {
        check_step(dt)?;
        let (last_dt, longest_dt) = (self.dt, self.longest_dt);
        self.outgrown.clear();
        if let Err(error) = self.prepare(dt, allow) {
            self.set_dt(last_dt);
            // Going back can give up a fat box too. Each body's oldest is given back last.
            while let Some((slot, fat)) = self.outgrown.pop() {
                self.give_back(slot, fat);
            }
            self.set_longest_dt(longest_dt);
            return Err(error);
        }
        self.commit();
        Ok(())
    }

    /// All that can fail.
    fn prepare(&mut self, dt: T, allow: Predicate<K>) -> Result<()> {
        if dt > self.longest_dt {
            // Twice as far as it must, so that steps that creep up don't each read every body.
            self.set_longest_dt(min(dt * T::narrow(2.0), T::LARGEST));
        }
        self.check_travel(if dt == self.dt { &self.proxies.fast } else { &self.moving }, dt)?;
        self.set_dt(dt);
        self.proxies.end_load();
        let fixed = self.bodies.table.shared_len();
        self.proxies.choose_method(self.len() - fixed, fixed, dt);
        // Whether a search that is bound to fail first gives way to a rebuild depends on the threads.
        let pace = self.proxies.pace;
        self.find_edits(allow.is_some()).and_then(|()| self.decide(allow)).inspect_err(|_| self.proxies.pace = pace)
    }

    /// Finds the bodies whose box grows in one of the two times but not in the other. `set_dt` files
    /// those that start to move, so going back to the shorter time undoes it all.
    #[cold]
    fn set_longest_dt(&mut self, longest_dt: T) {
        let before = core::mem::replace(&mut self.longest_dt, longest_dt);
        if before == longest_dt {
            return;
        }
        for slot in self.bodies.values.indices() {
            let grows = self.bodies.values[slot].as_ref().is_some_and(|body| moves(body, self.longest_dt));
            if !grows && self.moving.contains(slot) && longest_dt > before {
                self.changed.insert(slot);
                self.file(slot, None);
            }
            self.moving.set(slot, grows);
        }
    }

    fn check_travel(&self, slots: &BitSet, dt: T) -> Result<()> {
        slots.iter().filter(|&slot| !checked_aabb(self.bodies.get(slot), Some(dt)).1).try_for_each(|slot| {
            check_fields(self.bodies.get(slot), Some(dt))
                .map_err(|fault| fault.of(BodyName::key(self.bodies.keys[slot])))
        })
    }

    /// Bodies are filed for a step as long as the last. This files them for another, and notes the
    /// fat boxes that they give up.
    fn set_dt(&mut self, dt: T) {
        if core::mem::replace(&mut self.dt, dt) == dt {
            return;
        }
        let mut moving = core::mem::take(&mut self.active);
        moving.clone_from(&self.moving);
        buffer::reserve(&mut self.outgrown, moving.len());
        for slot in moving.iter() {
            let fat = self.fat_box_at(slot);
            let slot = self.file(slot, None);
            // Exact pairs don't depend on them, and `choose_method` may fit them to a step that is then refused.
            if self.fat_box_at(slot) != fat && !self.proxies.is_exact() {
                self.outgrown.push((slot, fat));
            }
        }
        self.active = moving;
    }

    /// Fat boxes decide later pairs, so a refused update must leave them as they were.
    #[cold]
    fn give_back(&mut self, slot: u32, fat: Option<Aabb<T>>) {
        match fat {
            Some(fat) => self.proxies.give_fat_box(slot, FatBox::new(&fat)),
            None => {
                self.proxies.take(slot);
                self.file(slot, None);
            }
        }
    }

    fn find_edits(&mut self, asks: bool) -> Result<()> {
        let Self { bodies, proxies, links, scratch, active, .. } = self;
        active.clone_from(&self.changed);
        active.add_all(&self.moving);
        proxies.trees.iter_mut().filter_map(LazyBvh::kept_mut).for_each(|tree| tree.rebuild_if_new(4, &proxies.tags));
        scratch.workers.reset((links.len + bodies.values.end(0) as usize) / 2);

        let most_links = self.cap.max(LEAST_CAP).saturating_mul(LINKS_PER_PAIR).min(SHARED as usize - 1);
        let most_waste =
            if proxies.is_exact() { bodies.table.len().saturating_mul(MISSES_PER_BODY) } else { usize::MAX };
        let budget = Budget::new(if asks { usize::MAX } else { self.cap }, most_links, most_waste);
        let still = self.dt == T::NIL || self.moving.is_empty();
        let step = Step { proxies, links, awake: active, budget: &budget, dt: self.dt, still };
        let too_many = Error::CapExceeded { cap: self.cap };
        let bounds =
            |slot| if proxies.is_exact() { proxies.bounds(slot) } else { SweptBounds::of(bodies.get(slot), step.dt) };
        let prefetch_bounds = |slot| {
            if proxies.is_exact() {
                prefetch(&proxies.tight[slot]);
                prefetch(&proxies.velocities[slot]);
            } else {
                prefetch_all(&bodies.values[slot]);
            }
        };
        let has_movers = proxies.all_are_movers() || !proxies.fast.is_empty();
        step.list_seekers(scratch);
        let searched = match (proxies.pace.rebuilds, proxies.is_exact()) {
            (false, _) => step.search_escaped(scratch),
            (true, false) => step.rebuild_fat(scratch),
            (true, true) => Ok(()),
        };
        if budget.is_wasted() || (proxies.is_exact() && budget.has_too_many_links()) {
            proxies.pace.start();
            return self.find_edits(asks);
        } else if searched.is_err() || budget.is_spent() || (has_movers && step.search_fast(&bounds, scratch).is_err())
        {
            return Err(too_many);
        } else if has_movers || proxies.pace.rebuilds {
            step.look_up_crowded(&mut scratch.workers.first);
            step.drop_parted_fast(&bounds, &prefetch_bounds, &mut scratch.workers.first.edits.dropped);
            step.drop_ended(scratch);
        }
        // With fat boxes, or links that were all just found, only a predicate makes one that is no pair.
        if (proxies.is_exact() && !proxies.pace.rebuilds) || asks || links.len > self.pairs.len() {
            step.retest(asks, scratch);
        }
        let edits = &mut scratch.workers.first.edits;
        for &slot in &self.removed {
            let own = links.of(slot).filter(|&(partner, _)| slot < partner || proxies.homes[partner] != Home::None);
            edits.dropped.extend(own.map(|(_, link)| link));
        }
        let links = links.len + edits.touching.len() + edits.apart.len() - edits.dropped.len();
        if links > most_links { Err(too_many) } else { Ok(()) }
    }

    /// Leaves in `doubtful` just the links that gain or lose their id, and in `touching` just new pairs.
    fn decide(&mut self, allow: Predicate<K>) -> Result<()> {
        let (Edits { touching, apart, dropped, doubtful, .. }, all) =
            (&mut self.scratch.workers.first.edits, &self.links.all);
        if !doubtful.is_empty() {
            let doomed = &mut self.scratch.marked_links;
            doomed.clear();
            dropped.iter().for_each(|&link| doomed.insert(link));
            doubtful.retain(|&(link, _)| !doomed.contains(link));
        }
        if let Some(allow) = allow {
            let mut allows = |slots| {
                let (a, b) = self.bodies.in_order(slots).1;
                allow(a, b)
            };
            apart.extend(touching.extract_if(.., |slots| !allows(*slots)));
            doubtful.retain_mut(|(link, touch)| {
                let Link { slots, id, .. } = all[*link as usize];
                *touch = *touch && allows(slots);
                *touch != (id != NONE)
            });
        }
        if self.pairs.len() + touching.len() + doubtful.len() <= self.cap {
            return Ok(());
        }
        let gained = touching.len() + doubtful.iter().filter(|(_, touch)| *touch).count();
        let old = dropped.iter().chain(doubtful.iter().map(|(link, _)| link));
        let lost = old.filter(|&&link| all[link as usize].id != NONE).count();
        if self.pairs.len() + gained - lost > self.cap { Err(Error::CapExceeded { cap: self.cap }) } else { Ok(()) }
    }
}
