//! A box on its way into the index.

use crate::geometry::{Aabb, Scalar};

/// A box and the id of whatever it stands for. In `f32` it is half a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Proxy<T> {
    /// The min corner, the max corner, the id and a spare word, which each stage of a build uses in turn under
    /// a name of its own. As one array, it is loaded as whole vectors.
    pub lanes: [T; 8],
}

macro_rules! spare_word {
    ($($(#[$doc:meta])* $get:ident, $set:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $get(&self) -> u32 {
            self.lanes[7].low_bits()
        }

        #[inline(always)]
        pub fn $set(&mut self, $get: u32) {
            self.lanes[7] = T::from_low_bits($get);
        }
    )*};
}

impl<T: Scalar> Proxy<T> {
    pub const FILLER: Self = Self { lanes: [T::NIL; 8] };

    #[inline(always)]
    pub fn new(Aabb { min, max }: Aabb<T>, id: u32) -> Self {
        Self { lanes: [min[0], min[1], min[2], max[0], max[1], max[2], T::from_low_bits(id), T::NIL] }
    }

    #[inline(always)]
    pub fn aabb(&self) -> Aabb<T> {
        let [a, b, c, d, e, f, ..] = self.lanes;
        Aabb { min: [a, b, c], max: [d, e, f] }
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.lanes[6].low_bits()
    }

    spare_word! {
        /// After staging: whether the body is slow, smeared, fast or a half-space.
        motion, set_motion;
        /// After grouping by filter.
        group, set_group;
        /// In the banded sort of a level. Past the last bucket for a box that doesn't fit.
        bucket, set_bucket;
        /// After ordering for a BVH: the depth of the split before it, if it is first in its leaf.
        split_depth, set_split_depth;
    }
}

/// The present box of whatever has this id.
pub(crate) type BoxOf<'a> = &'a dyn Fn(u32) -> Aabb<f64>;
