//! One step: rebuild what changed, find its pairs, and compare them with the last ones.

use super::broad_phase::{BroadPhase, Changes, State};
use super::lookup::NONE;
use super::pairs::PairId;
use super::scratch::Scratch;
use super::tiers::{AWAKE, TIERS, tier_for};
use crate::error::{BodyName, Error, Result};
use crate::fronts::grid::join::Join;
use crate::geometry::{Bounded, Pair, Scalar, check_step};
use crate::support::buffer;
use crate::support::collect::{batched, collect};
use core::fmt::Debug;
use core::hash::Hash;

/// How many pairs ahead memory is fetched.
const AHEAD: usize = 16;

impl<K> Changes<K> {
    fn clear(&mut self, room: usize) {
        self.keys.clear();
        self.ids.clear();
        buffer::reserve(&mut self.keys, room);
        buffer::reserve(&mut self.ids, room);
    }
}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// Looks `dt` ahead from where the bodies were last set, and moves nothing. The pairs are then
    /// those of [`populate_swept`](crate::SpatialHashGrid::populate_swept).
    ///
    /// # Errors
    /// If `dt` is bad, takes a body out of range, or there are more pairs than the cap. The pairs
    /// then stay as they were.
    pub fn update(&mut self, dt: T) -> Result<()> {
        self.find_pairs(dt)?;
        self.compare(dt)
    }

    /// Like [`update`](Self::update), keeping only the pairs that `allow` passes: for joints and
    /// the like. It gets the smaller key first, and isn't asked again about two sleeping bodies
    /// until one is [woken](Self::wake).
    ///
    /// # Errors
    /// As for `update`.
    pub fn update_with(&mut self, dt: T, mut allow: impl FnMut(K, K) -> bool) -> Result<()> {
        self.find_pairs(dt)?;
        let keys = &self.keys;
        self.scratch.fresh.retain(|pair| {
            let (a, b) = (keys[pair.i as usize], keys[pair.j as usize]);
            allow(a.min(b), a.max(b))
        });
        self.compare(dt)
    }

    fn find_pairs(&mut self, dt: T) -> Result<()> {
        check_step(dt)?;
        self.rebuild_tiers(dt)?;
        let (awake, Scratch { fresh, part, .. }) = (&self.tiers[AWAKE], &mut self.scratch);
        awake.grid.query_pairs_capped(fresh, self.cap)?;
        fresh.iter_mut().for_each(|pair| *pair = Pair::new(awake.slots[pair.i as usize], awake.slots[pair.j as usize]));
        for resting in self.tiers[AWAKE + 1..].iter().filter(|tier| tier.live > 0) {
            let join = Join::with_still(&awake.grid, &resting.grid);
            // The cap is looser here, as some of these are with bodies that have left the tier.
            let paired = collect(
                join.threads(),
                join.tasks(),
                self.cap.saturating_sub(fresh.len()).saturating_add(self.cap),
                part,
                &|task, sink| batched(0, sink, |emit| join.run(task, &mut |(i, j)| emit((i as u64) << 32 | j as u64))),
            );
            paired.map_err(|_| Error::CapExceeded { cap: self.cap })?;
            buffer::reserve_generously(fresh, fresh.len() + part.len());
            let slots = part
                .iter()
                .map(|&both| Pair::new(awake.slots[(both >> 32) as usize], resting.slots[both as u32 as usize]));
            fresh.extend(slots.filter(|pair| pair.j != NONE));
        }
        Ok(())
    }

    fn rebuild_tiers(&mut self, dt: T) -> Result<()> {
        let Self { tiers, states, bodies, keys, scratch: Scratch { awake, resting, .. }, .. } = self;
        let body = |slot: u32| bodies[slot as usize].as_ref().expect("a tier holds no removed body");
        let needs_sweep = |states: &[State], slots: &[u32]| {
            slots
                .iter()
                .map(|&slot| states[slot as usize])
                .any(|state| state.has_margin || (dt > T::NIL && state.moves))
        };
        let settle = |states: &mut [State], tier: usize, slots: &[u32]| {
            (0..).zip(slots).for_each(|(index, &slot)| states[slot as usize].home = Some((tier as u8, index)));
        };
        awake.clear();
        resting.clear();
        for &slot in tiers[AWAKE].slots.iter().filter(|&&slot| slot != NONE) {
            if states[slot as usize].dirty || states[slot as usize].moves { &mut *awake } else { &mut *resting }
                .push(slot);
        }
        awake.extend(self.loose.iter().filter(|&&slot| states[slot as usize].present));
        let step = needs_sweep(states, awake).then_some(dt);
        tiers[AWAKE].rebuild(awake, body, step).map_err(|error| match error {
            Error::InvalidBody { body: BodyName::Index(at), field, value, expected } => {
                Error::InvalidBody { body: BodyName::key(keys[awake[at] as usize]), field, value, expected }
            }
            other => other,
        })?;
        self.loose.drain(..).for_each(|slot| states[slot as usize].loose = false);
        settle(states, AWAKE, &tiers[AWAKE].slots);

        for tier in &mut tiers[AWAKE + 1..] {
            if 2 * tier.live < tier.slots.len() {
                tier.drain_into(resting);
            }
        }
        if resting.is_empty() {
            return Ok(());
        }
        let mut tier = tier_for(resting.len()).min(TIERS - 1);
        while !tiers[tier].slots.is_empty() {
            tiers[tier].drain_into(resting);
            tier = tier_for(resting.len()).min(TIERS - 1);
        }
        let step = needs_sweep(states, resting).then_some(T::NIL);
        tiers[tier].rebuild(resting, body, step)?;
        settle(states, tier, &tiers[tier].slots);
        Ok(())
    }

    /// Ids are given and taken back in order of key, so they don't depend on how pairs were found.
    fn compare(&mut self, dt: T) -> Result<()> {
        self.sort_out_changes();
        let Scratch { began, ended, found, fresh, .. } = &mut self.scratch;
        if self.pairs.len() + began.len() - ended.len() > self.cap {
            return Err(Error::CapExceeded { cap: self.cap });
        }
        began.sort_unstable_by_key(|&(keys, _)| keys);
        ended.sort_unstable_by_key(|&(keys, _)| keys);
        self.began.clear(began.capacity());
        self.ended.clear(ended.capacity());
        for batch in began.chunks(AHEAD) {
            self.pairs.prepare_inserts(batch.iter().map(|&(_, slots)| slots));
            self.began.keys.extend(batch.iter().map(|&(keys, _)| keys));
            self.began.ids.extend(batch.iter().map(|&(_, slots)| PairId(self.pairs.insert(slots))));
        }
        for batch in ended.chunks(AHEAD) {
            self.pairs.prepare_removals(batch.iter().map(|&(_, id)| id));
            self.ended.keys.extend(batch.iter().map(|&(keys, _)| keys));
            self.ended.ids.extend(batch.iter().map(|&(_, id)| PairId(id)));
            batch.iter().for_each(|&(_, id)| self.pairs.remove(id));
        }
        self.pairs.keep_headroom(self.states.len());
        found.clear();
        buffer::reserve(found, fresh.capacity());
        found.extend_from_slice(fresh);
        for &slot in &self.tiers[AWAKE].slots {
            (self.states[slot as usize].dirty, self.states[slot as usize].paired) = (false, true);
        }
        self.removed.iter().for_each(|&slot| self.states[slot as usize] = State::default());
        self.free.append(&mut self.removed);
        self.dt = dt;
        Ok(())
    }

    /// Fills the scratch lists of pairs that are new, and of those that were not found again.
    fn sort_out_changes(&mut self) {
        let Self { pairs, states, keys, scratch: Scratch { fresh, seen, kept, began, ended, .. }, .. } = self;
        let keys_of = |[a, b]: [u32; 2]| (keys[a as usize], keys[b as usize]);
        buffer::reserve_generously(seen, pairs.id_end().max(fresh.len()) / 64);
        seen.resize(pairs.id_end().div_ceil(64), 0);
        kept.clear();
        began.clear();
        ended.clear();
        buffer::reserve_generously(kept, fresh.len());
        buffer::reserve_generously(began, fresh.len() / 2);
        buffer::reserve_generously(ended, fresh.len() / 2);
        for (at, &pair) in fresh.iter().enumerate() {
            fresh.get(at + AHEAD).inspect(|&&ahead| pairs.ids.prefetch(ahead));
            if let Some(id) = pairs.id(pair) {
                kept.push(id);
            } else {
                let slots =
                    if keys[pair.i as usize] < keys[pair.j as usize] { [pair.i, pair.j] } else { [pair.j, pair.i] };
                began.push((keys_of(slots), slots));
            }
        }
        kept.iter().for_each(|&id| seen[id as usize / 64] |= 1 << (id % 64));
        let is_unseen = |id: u32| seen[id as usize / 64] >> (id % 64) & 1 == 0;
        // Awake or removed: the bodies whose pairs were looked for.
        let was_searched = |slot: u32| states[slot as usize].home.is_none_or(|(tier, _)| tier as usize == AWAKE);
        let searched = self.tiers[AWAKE].slots.iter().chain(&self.removed);
        // Reading all ids in order is about eight times as fast as following the bodies' lists.
        if pairs.id_end() < 8 * (self.tiers[AWAKE].slots.len() + kept.len()) {
            let unseen =
                (0..pairs.id_end() as u32).filter(|&id| is_unseen(id)).filter_map(|id| Some((pairs.slots(id)?, id)));
            ended.extend(
                unseen
                    .filter(|(slots, _)| slots.iter().any(|&slot| was_searched(slot)))
                    .map(|(slots, id)| (keys_of(slots), id)),
            );
        } else {
            for &slot in searched {
                let unseen =
                    pairs.of(slot).filter(|&(id, partner)| is_unseen(id) && (slot < partner || !was_searched(partner)));
                ended.extend(unseen.filter_map(|(id, _)| Some((keys_of(pairs.slots(id)?), id))));
            }
        }
        kept.iter().for_each(|&id| seen[id as usize / 64] = 0);
    }
}
