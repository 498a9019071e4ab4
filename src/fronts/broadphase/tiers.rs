//! The grids that hold a broadphase's bodies.
//!
//! Bodies that move or have changed are in the *awake* tier, which is rebuilt at each update. The
//! rest lie in tiers of growing size that are only rebuilt when they merge or are half empty, so
//! a body at rest costs a logarithmic number of rebuilds in all.

use super::lookup::NONE;
use crate::error::Result;
use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Bounded, Scalar};
use crate::support::buffer;
use crate::support::threshold::threshold;
use alloc::vec::Vec;

pub(super) const AWAKE: usize = 0;
/// Each resting tier holds eight times what the one before does.
pub(super) const TIERS: usize = 9;

#[derive(Clone, Debug, Default)]
pub(super) struct Tier<T: Scalar> {
    pub grid: SpatialHashGrid<T>,
    /// By index in the grid. `NONE` for a body that has changed or gone since.
    pub slots: Vec<u32>,
    pub live: usize,
}

/// The resting tier for so many bodies.
pub(super) fn tier_for(bodies: usize) -> usize {
    1 + (bodies / threshold(64, 1)).max(1).ilog2() as usize / 3
}

impl<T: Scalar> Tier<T> {
    /// Takes the bodies out of `slots`. On an error nothing changes.
    pub fn rebuild<'a, B: Bounded<T> + 'a>(
        &mut self,
        slots: &mut Vec<u32>,
        body: impl Fn(u32) -> &'a B + Sync,
        dt: Option<T>,
    ) -> Result<()> {
        let body = |at: usize| body(slots[at]);
        match dt {
            Some(dt) => self.grid.populate_swept_with(slots.len(), body, dt)?,
            None => self.grid.populate_with(slots.len(), body)?,
        }
        self.slots.clear();
        buffer::reserve(&mut self.slots, slots.len());
        self.slots.append(slots);
        self.live = self.slots.len();
        Ok(())
    }

    #[inline]
    pub fn vacate(&mut self, index: u32) {
        debug_assert_ne!(self.slots[index as usize], NONE, "a body leaves its tier once");
        self.slots[index as usize] = NONE;
        self.live -= 1;
    }

    /// Moves the bodies that it still holds to `out`.
    pub fn drain_into(&mut self, out: &mut Vec<u32>) {
        out.extend(self.slots.drain(..).filter(|&slot| slot != NONE));
        self.live = 0;
    }
}
