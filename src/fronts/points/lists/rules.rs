//! What the caller knows about single points and pairs.

use crate::geometry::Scalar;
use core::fmt;

/// Radii and exclusions for one [rebuild](crate::NeighbourLists::rebuild_with) of neighbour lists.
///
/// ```
/// use sweptgrid::{NeighbourLists, PairRules, PointGrid};
///
/// let (radii, molecule) = ([2.0, 0.5, 0.5], [0, 0, 1]);
/// let mut points = PointGrid::<f64>::new(1.0)?;
/// points.rebuild(&[[0.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]])?;
/// let bonded = |i: usize, j: usize| molecule[i] == molecule[j];
/// let mut lists = NeighbourLists::new(0.0, 0.1)?;
/// lists.rebuild_with(&points, PairRules::new().with_radii(&radii).excluding(&bonded))?;
/// assert_eq!(lists.of(0), [2]);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct PairRules<'a, T> {
    pub(super) radii: Option<&'a [T]>,
    pub(super) excluded: Option<&'a (dyn Fn(usize, usize) -> bool + Sync)>,
}

impl<'a, T: Scalar> PairRules<'a, T> {
    /// No radii and no exclusions, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// A radius for each point. A pair is then listed within the sum of its two radii, the cutoff and the skin.
    /// A radius that grows uses up skin as a move does, which `needs_rebuild` can't see.
    #[must_use]
    pub fn with_radii(self, radii: &'a [T]) -> Self {
        Self { radii: Some(radii), ..self }
    }

    /// Leaves out each pair, at all its images, for which `is_excluded(i, j)`. That is asked with `i <= j`, from any
    /// thread and perhaps more than once.
    #[must_use]
    pub fn excluding(self, is_excluded: &'a (dyn Fn(usize, usize) -> bool + Sync)) -> Self {
        Self { excluded: Some(is_excluded), ..self }
    }
}

impl<T> fmt::Debug for PairRules<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PairRules");
        fields.field("has_radii", &self.radii.is_some()).field("excludes", &self.excluded.is_some()).finish()
    }
}
