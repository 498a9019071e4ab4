//! A sphere's cage: a ball that its centre stays in, and the spheres that it could touch from there.

use crate::support::math::Vec3;

pub(super) const MOST_NEIGHBOURS: usize = 24;

/// Each of two neighbours lists the other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cage {
    /// Any point near the sphere will do, so it is kept short.
    centre: [f32; 3],
    len: u32,
    /// The rest are the owner, which never hits itself.
    pub slots: [u32; MOST_NEIGHBOURS],
}

impl Cage {
    pub fn new(owner: u32, centre: Vec3) -> Self {
        Self { centre: centre.cast().into(), len: 0, slots: [owner; MOST_NEIGHBOURS] }
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        Vec3::new(self.centre[0].into(), self.centre[1].into(), self.centre[2].into())
    }

    #[inline(always)]
    pub fn neighbours(&self) -> &[u32] {
        &self.slots[..self.len as usize]
    }

    /// Where it lists `other`, as a mask.
    #[inline(always)]
    pub fn find(&self, other: u32) -> u32 {
        (0..).zip(self.slots).fold(0, |mask, (at, slot)| mask | u32::from(slot == other) << at)
    }

    /// `None` if it is full.
    #[inline(always)]
    pub fn link(&mut self, other: u32) -> Option<()> {
        *self.slots.get_mut(self.len as usize)? = other;
        self.len += 1;
        Some(())
    }

    /// `other` must be listed.
    #[inline(always)]
    pub fn unlink(&mut self, owner: u32, other: u32) {
        let (at, last) = (self.find(other).trailing_zeros() as usize, self.len as usize - 1);
        self.slots[at] = self.slots[last];
        self.slots[last] = owner;
        self.len -= 1;
    }
}
