//! Copies of bodies that another process owns.

use super::pair::Pair;
use crate::error::{Fault, Result};
use alloc::{sync::Arc, vec::Vec};

/// Says that the first bodies of an input are *owned* and the rest are *ghosts*: copies of bodies that other processes
/// own. It holds each one's global id.
///
/// A pair is reported by the process that owns its lower id. So no pair of two ghosts is, and over all processes each
/// pair is reported once, if each has a copy of all that its own bodies touch. Set it on a
/// [`SpatialHashGrid`](crate::SpatialHashGrid::set_ghosts), a [`Sweep`](crate::Sweep::set_ghosts) or a
/// [`PointGrid`](crate::PointGrid::set_ghosts). Clones are cheap.
///
/// ```
/// use sweptgrid::{Ghosts, RigidBody, SpatialHashGrid};
///
/// let bodies = [0.0, 0.1, 0.2].map(|x| RigidBody::sphere([x, 0.0, 0.0], 1.0));
/// let mut grid = SpatialHashGrid::<f64>::default();
/// grid.set_ghosts(Some(Ghosts::new(1, &[20, 10, 30])?));
/// grid.populate(&bodies)?;
/// let pairs: Vec<_> = grid.query_pairs().iter().map(|pair| pair.indices()).collect();
/// assert_eq!(pairs, [(0, 2)]); // the owner of id 10 reports its two
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ghosts {
    owned: usize,
    ids: Arc<[u64]>,
    /// By body. Empty if none is.
    wide: Arc<[bool]>,
}

impl Ghosts {
    /// `ids` has the id of each owned body, then of each ghost. Several ghosts may share one, as periodic images do.
    /// A body's pair with its own ghost is always reported.
    ///
    /// # Errors
    /// If there are fewer ids than owned bodies.
    pub fn new(owned: usize, ids: &[u64]) -> Result<Self> {
        Fault::unless(owned <= ids.len(), "the number of owned bodies", owned as f64, "at most that of the ids")
            .map_err(Fault::argument)?;
        Ok(Self { owned, ids: ids.into(), wide: Vec::new().into() })
    }

    /// Marks the bodies, by index, that reach far: a floor, a bullet. A pair of a wide body and another is reported by
    /// the other's owner, so that a floor's owner needs no copy of all that stands on it. Every process must mark
    /// a body alike.
    #[must_use]
    pub fn with_wide(mut self, is_wide: impl FnMut(usize) -> bool) -> Self {
        self.wide = (0..self.ids.len()).map(is_wide).collect();
        self
    }

    /// How many bodies are owned.
    pub fn owned(&self) -> usize {
        self.owned
    }

    /// The global id of each body.
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    /// Whether this process reports the pair of these two indices. False if either is out of range.
    #[inline]
    pub fn reports(&self, i: usize, j: usize) -> bool {
        i.max(j) < self.ids.len() && (self.answers_for(i, j) | self.answers_for(j, i))
    }

    /// Whether the pair is reported on account of its first body.
    #[inline(always)]
    pub(crate) fn answers_for(&self, own: usize, other: usize) -> bool {
        (own < self.owned) & (self.precedence(own) <= self.precedence(other))
    }

    /// The lower of two answers for their pair.
    #[inline(always)]
    pub(crate) fn precedence(&self, at: usize) -> u128 {
        u128::from(self.wide.get(at) == Some(&true)) << 64 | u128::from(self.ids[at])
    }

    #[inline(always)]
    pub(crate) fn keeps(&self, pair: Pair) -> bool {
        (pair.j as usize) < self.owned || self.reports(pair.i as usize, pair.j as usize)
    }

    /// For an input of this length.
    pub(crate) fn check(ghosts: Option<&Self>, len: usize) -> Result<()> {
        let ids = ghosts.map_or(len, |ghosts| ghosts.ids.len());
        Fault::unless(ids == len, "the number of global ids", ids as f64, "that of the bodies").map_err(Fault::argument)
    }
}
