//! The broadphase's invariants.

use super::broad_phase::BroadPhase;
use super::lookup::NONE;
use super::tiers::AWAKE;
use crate::geometry::{Bounded, Scalar};
use crate::support::validate::Validate;
use core::hash::Hash;

impl<K: Copy + Ord + Hash, T: Scalar, B: Bounded<T>> Validate for BroadPhase<K, T, B> {
    fn validate(&self) {
        self.pairs.validate();
        for (number, tier) in self.tiers.iter().enumerate() {
            tier.grid.validate();
            let held = (0..).zip(&tier.slots).filter(|&(_, &slot)| slot != NONE);
            assert_eq!(held.clone().count(), tier.live);
            for (index, state) in held.map(|(index, &slot)| (index, self.states[slot as usize])) {
                assert!(state.home == Some((number as u8, index)) && (number == AWAKE || !state.moves), "{state:?}");
            }
        }
        for (slot, state) in (0..).zip(&self.states) {
            let has_key = self.slots.get(&self.keys[slot as usize]) == Some(&slot);
            assert!(state.present == has_key && has_key == self.bodies[slot as usize].is_some(), "{state:?}");
            // A body is where queries look for it, and in one such place only.
            assert!(
                if state.present { state.home.is_some() != state.loose } else { state.home.is_none() },
                "{state:?}"
            );
            assert!(state.paired || self.pairs.of(slot).next().is_none(), "{state:?}");
        }
        assert_eq!(self.states.iter().filter(|state| state.loose).count(), self.loose.len());
        assert!(self.loose.iter().all(|&slot| self.states[slot as usize].loose));
        assert_eq!(self.slots.len() + self.free.len() + self.removed.len(), self.states.len(), "a slot has leaked");
    }
}
