//! A box on its way into the index.

use crate::geometry::{Aabb, Scalar};

/// A box and the id of whatever it stands for. In `f32` it is half a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Proxy<T> {
    pub aabb: Aabb<T>,
    pub id: u32,
    /// The one spare word, which each stage of a build uses in turn under a name of its own.
    spare: u32,
}

macro_rules! spare_word {
    ($($(#[$doc:meta])* $get:ident, $set:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $get(&self) -> u32 {
            self.spare
        }

        #[inline(always)]
        pub fn $set(&mut self, $get: u32) {
            self.spare = $get;
        }
    )*};
}

impl<T: Scalar> Proxy<T> {
    pub const FILLER: Self = Self::new(Aabb { min: [T::NIL; 3], max: [T::NIL; 3] }, 0);

    #[inline(always)]
    pub const fn new(aabb: Aabb<T>, id: u32) -> Self {
        Self { aabb, id, spare: 0 }
    }

    spare_word! {
        /// After staging: whether the body is slow, fast or a half-space.
        motion, set_motion;
        /// After grouping by filter.
        group, set_group;
        /// In the sort of a level. Past the last bucket for a box that doesn't fit.
        bucket, set_bucket;
        /// After ordering for a BVH: the depth of the split before it, if it is first in its leaf.
        split_depth, set_split_depth;
    }
}

/// The present box of whatever has this id.
pub(crate) type BoxOf<'a> = &'a dyn Fn(u32) -> Aabb<f64>;
