//! Verlet lists that are renewed one sphere at a time.
//!
//! Each sphere has a centre, and lists the spheres whose centres are within contact distance plus
//! the skin. While every sphere stays within half the skin of its centre, it can touch no other.

use crate::geometry::{Aabb, widen3};
use crate::support::buffer;
use crate::support::math::Vec3;
use crate::support::simd::{prefetch, prefetch_all, set_lanes};
use alloc::vec::Vec;

/// Three batches of the quadratic. A list then takes 112 bytes with its centre.
pub(crate) const MOST_NEIGHBOURS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct VerletList {
    len: u32,
    /// The rest are the owner, which never hits itself.
    pub slots: [u32; MOST_NEIGHBOURS],
}

impl VerletList {
    pub fn new(owner: u32) -> Self {
        Self { len: 0, slots: [owner; MOST_NEIGHBOURS] }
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
    pub fn push(&mut self, other: u32) -> Option<()> {
        debug_assert_eq!(self.find(other) & ((1 << self.len) - 1), 0, "a neighbour is listed once");
        *self.slots.get_mut(self.len as usize)? = other;
        self.len += 1;
        Some(())
    }

    #[inline(always)]
    fn remove(&mut self, owner: u32, other: u32) {
        debug_assert_ne!(self.find(other), 0, "lists are mutual");
        let (at, last) = (self.find(other).trailing_zeros() as usize, self.len as usize - 1);
        self.slots[at] = self.slots[last];
        self.slots[last] = owner;
        self.len -= 1;
    }
}

/// Lists by id, in which each of two neighbours has the other. A call that gives `None` found a
/// list full, and leaves them unfit for use.
#[derive(Clone, Debug, Default)]
pub(crate) struct VerletLists {
    lists: Vec<VerletList>,
    /// Any point near the sphere will do, so they are kept short. A new list reads many, so they are kept together.
    centres: Vec<[f32; 3]>,
    pub skin: f64,
}

impl VerletLists {
    /// Empty lists around these centres.
    pub fn new(skin: f64, centres: impl Iterator<Item = Vec3>) -> Self {
        let centres: Vec<_> = centres.map(|centre| centre.cast().into()).collect();
        Self { lists: (0..centres.len() as u32).map(VerletList::new).collect(), centres, skin }
    }

    #[inline(always)]
    pub fn centre(&self, id: u32) -> Vec3 {
        widen3(self.centres[id as usize])
    }

    /// Gives the centre as it is kept. The sphere then needs a new list.
    #[inline(always)]
    pub fn recentre(&mut self, id: u32, near: &Vec3) -> Vec3 {
        self.centres[id as usize] = near.cast().into();
        self.centre(id)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Adds an empty list if this id is the next.
    pub fn make_room_for(&mut self, id: u32) {
        if id as usize == self.lists.len() {
            buffer::resize(&mut self.lists, id as usize + 1, VerletList::new(id));
            buffer::resize(&mut self.centres, id as usize + 1, [0.0; 3]);
        }
    }

    #[inline(always)]
    pub fn of(&self, id: u32) -> &VerletList {
        &self.lists[id as usize]
    }

    /// The skin, with room for rounding.
    #[inline(always)]
    pub fn safe_skin(&self) -> f64 {
        1.0001 * self.skin
    }

    /// Whether a sphere with this centre has to list `other`, which it touches at this distance.
    #[inline(always)]
    pub fn is_near(&self, centre: &Vec3, other: u32, contact_distance: f64) -> bool {
        let within = contact_distance + self.safe_skin();
        (self.centre(other) - centre).norm_squared() <= within * within
    }

    /// All that a sphere with this centre covers.
    #[inline(always)]
    pub fn cover(&self, centre: &Vec3, radius: f64) -> Aabb<f64> {
        let half_side = radius + 0.5 * self.safe_skin();
        Aabb::new(centre.add_scalar(-half_side), centre.add_scalar(half_side))
    }

    pub fn link(&mut self, a: u32, b: u32) -> Option<()> {
        self.lists[a as usize].push(b)?;
        self.lists[b as usize].push(a)
    }

    /// Gives a sphere a new list, and tells the neighbours that it gains and loses.
    #[inline(always)]
    pub fn replace(&mut self, id: u32, new: &VerletList) -> Option<()> {
        let (old, mut kept) = (core::mem::replace(&mut self.lists[id as usize], *new), 0);
        for &other in new.neighbours() {
            kept |= old.find(other);
            if old.find(other) == 0 {
                self.lists[other as usize].push(id)?;
            }
        }
        for slot in set_lanes(!kept & ((1 << old.len) - 1)) {
            self.lists[old.slots[slot] as usize].remove(old.slots[slot], id);
        }
        Some(())
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        prefetch_all(self.lists.as_ptr().wrapping_add(id as usize));
        prefetch(self.centres.as_ptr().wrapping_add(id as usize));
    }

    /// Panics unless the lists are mutual, and padded with their owners.
    #[cfg(feature = "internals")]
    pub fn validate(&self) {
        for (id, list) in (0..).zip(&self.lists) {
            assert!(list.slots[list.len as usize..].iter().all(|&slot| slot == id), "list {id} is badly padded");
            for &other in list.neighbours() {
                let counts = [list.find(other), self.of(other).find(id)].map(u32::count_ones);
                assert!(other != id && counts == [1; 2], "{id} and {other} don't list each other once");
            }
        }
    }
}
