//! How often each body has gone round the periodic box.

use crate::support::buffer;
use crate::support::math::Vec3;
use alloc::{collections::BTreeMap, vec::Vec};

#[derive(Clone, Debug, Default)]
pub(crate) struct Windings {
    /// Bodies past its end have none.
    counts: Vec<[i32; 3]>,
    /// In place of a count that is too large for that.
    large: BTreeMap<u32, Vec3>,
}

impl Windings {
    pub fn with_capacity(bodies: usize) -> Self {
        Self { counts: Vec::with_capacity(bodies), large: BTreeMap::new() }
    }

    /// Whole numbers.
    pub fn of(&self, body: u32) -> Vec3 {
        let small = || self.counts.get(body as usize).map_or_else(Vec3::zeros, |counts| counts.map(f64::from).into());
        self.large.get(&body).copied().unwrap_or_else(small)
    }

    pub fn set(&mut self, body: u32, counts: Vec3) {
        if counts.amax() > f64::from(i32::MAX) {
            self.large.insert(body, counts);
            return;
        }
        self.large.remove(&body);
        if counts != self.of(body) {
            buffer::set_padded(&mut self.counts, body as usize, counts.map(|count| count as i32).into(), [0; 3]);
        }
    }
}
