//! The lists' type.

use super::drift::Drift;
use super::links::Links;
use super::listing::{Listing, Settings, checked_radii};
use super::rules::PairRules;
use super::scan::Scan;
use super::table::{Table, count_wraps};
use crate::error::{Fault, Result};
use crate::fronts::points::point_grid::PointGrid;
use crate::geometry::{Boundary, Scalar};
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt;
use nalgebra::Point3;

/// For each point, the others within a cutoff plus a skin. The lists hold every pair within the
/// cutoff until some point has moved half the skin.
///
/// Unless told otherwise, they are *full*: a pair is in both its points' lists or in neither. And they have each
/// neighbour once, for its nearest image. Where the cutoff and skin can pass half a period, ask for
/// [every image](Self::every_image). [Ghosts](crate::Ghosts) have empty lists.
///
/// ```
/// use sweptgrid::{NeighbourLists, PointGrid};
///
/// let mut positions = [[0.0, 0.0, 0.0], [1.2, 0.0, 0.0], [5.0, 0.0, 0.0]];
/// let (mut points, mut lists) = (PointGrid::<f64>::new(1.5)?, NeighbourLists::new(1.0, 0.5)?);
/// points.rebuild(&positions)?;
/// lists.rebuild(&points)?;
/// assert_eq!(lists.of(0), [1]);
/// positions[2][0] -= 0.3;
/// assert!(lists.needs_rebuild(&positions, points.boundary()));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct NeighbourLists<T> {
    settings: Settings<T>,
    table: Table<T>,
    drift: Drift<T>,
    scan: Scan,
    /// For the nearest images, and for every one.
    links: (Links<()>, Links<[i32; 3]>),
    wraps: Vec<[i32; 3]>,
}

impl<T: fmt::Debug> fmt::Debug for NeighbourLists<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NeighbourLists").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl<T: Scalar> NeighbourLists<T> {
    /// Empty lists.
    ///
    /// # Errors
    /// If either length is negative or not finite.
    pub fn new(cutoff: T, skin: T) -> Result<Self> {
        Fault::if_negative("the cutoff", cutoff.widen())
            .and(Fault::if_negative("the skin", skin.widen()))
            .map_err(Fault::argument)?;
        Ok(Self {
            settings: Settings { cutoff, skin, cap: 1 << 28, half: false, every_image: false, distances: false },
            table: Table::new(),
            drift: Drift::default(),
            scan: Scan::default(),
            links: Default::default(),
            wraps: Vec::new(),
        })
    }

    /// Sets how many entries all lists together may hold. The default is 2^28.
    #[must_use]
    pub fn with_cap(mut self, cap: usize) -> Self {
        self.settings.cap = cap;
        self
    }

    /// From the next rebuild on, puts each pair in just one of its two lists, which may be either. With
    /// [ghosts](crate::Ghosts) it is that of the lower id, so a ghost's pairs that another process reports are left out.
    #[must_use]
    pub fn half(mut self) -> Self {
        self.settings.half = true;
        self
    }

    /// From the next rebuild on, lists every image that is in range, a point's own included, and gives
    /// [`shifts`](Self::shifts).
    ///
    /// ```
    /// use sweptgrid::{Boundary, NeighbourLists, PointGrid};
    ///
    /// let mut points = PointGrid::<f64>::periodic(2.5, Boundary::new([0.0; 3], [Some(4.2), None, None]))?;
    /// points.rebuild(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0]])?;
    /// let mut lists = NeighbourLists::new(2.5, 0.0)?.every_image();
    /// lists.rebuild(&points)?;
    /// assert_eq!((lists.of(0), &lists.shifts()[..2]), (&[1, 1][..], &[[0, 0, 0], [-1, 0, 0]][..]));
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    #[must_use]
    pub fn every_image(mut self) -> Self {
        self.settings.every_image = true;
        self
    }

    /// From the next rebuild on, gives [`distances`](Self::distances).
    #[must_use]
    pub fn with_distances(mut self) -> Self {
        self.settings.distances = true;
        self
    }

    /// The cutoff that it was given.
    pub fn cutoff(&self) -> T {
        self.settings.cutoff
    }

    /// The skin that it was given.
    pub fn skin(&self) -> T {
        self.settings.skin
    }

    /// Lists the neighbours of the grid's points, in parallel.
    ///
    /// # Errors
    /// If there are more than the cap, or a shift could pass 2^29 periods. The lists are then empty, and in need of a
    /// rebuild.
    pub fn rebuild<P: Copy + Send + Sync>(&mut self, grid: &PointGrid<T, P>) -> Result<()> {
        self.rebuild_with(grid, PairRules::new())
    }

    /// Like [`rebuild`](Self::rebuild), with radii or exclusions.
    ///
    /// # Errors
    /// As for that. Or if a radius is negative or not finite, or their number is wrong, which leaves the lists as they were.
    pub fn rebuild_with<P: Copy + Send + Sync>(&mut self, grid: &PointGrid<T, P>, rules: PairRules<T>) -> Result<()> {
        let listing = Listing {
            settings: self.settings,
            points: grid.index.boxes(),
            len: grid.len(),
            periods: &grid.periods,
            ghosts: grid.ghosts.as_ref(),
            rules,
            radius_range: checked_radii(&rules, grid.len())?,
        };
        self.list(grid, &listing).inspect_err(|_| {
            self.table.clear();
            self.drift.positions.clear();
        })
    }

    fn list<P: Copy + Send + Sync>(&mut self, grid: &PointGrid<T, P>, listing: &Listing<T>) -> Result<()> {
        self.drift.start(listing, &grid.unwrapped);
        if grid.is_empty() {
            self.table.clear();
            return Ok(());
        } else if self.settings.every_image {
            listing.check_own_images()?;
            count_wraps(listing, &grid.unwrapped, &mut self.wraps)?;
        }
        if let Some(found) = self.scan.find(listing, &grid.index.bounds().widened()) {
            return found.map(|()| self.scan.write(listing, &self.wraps, &mut self.table));
        }
        if self.settings.every_image {
            self.links.1.list(grid, listing, &self.wraps, &mut self.table)
        } else {
            self.links.0.list(grid, listing, &self.wraps, &mut self.table)
        }
    }

    /// The indices of a point's neighbours. Empty if there is no such point.
    #[inline]
    pub fn of(&self, index: usize) -> &[u32] {
        match self.table.offsets.get(index..) {
            Some(&[start, end, ..]) => &self.table.indices[start..end],
            _ => &[],
        }
    }

    /// Where each point's list starts in [`indices`](Self::indices), and then where the last ends.
    pub fn offsets(&self) -> &[usize] {
        &self.table.offsets
    }

    /// All lists, one after another.
    pub fn indices(&self) -> &[u32] {
        &self.table.indices
    }

    /// With [`every_image`](Self::every_image), each entry's count of the boundary's three edges. Else empty.
    ///
    /// From point `i` to its entry `j` is `positions[j] - positions[i]` plus those edges, for the positions as you gave
    /// them, wrapped or not.
    pub fn shifts(&self) -> &[[i32; 3]] {
        &self.table.shifts
    }

    /// With [`with_distances`](Self::with_distances), how far off each entry was at the rebuild. Else empty.
    pub fn distances(&self) -> &[T] {
        &self.table.distances
    }

    /// How far the point that has moved most since the rebuild has gone. Infinite for bad input, or another number of
    /// points.
    ///
    /// Wrapping a point is no move, unless the lists have shifts: it makes those wrong.
    pub fn largest_displacement<V: Copy + Into<Point3<T>>>(
        &self,
        positions: &[V],
        boundary: impl Into<Boundary<T>>,
    ) -> T {
        T::narrow_up(
            self.drift.checked(boundary.into()).map_or(f64::INFINITY, |now| self.drift.largest(positions, &now)),
        )
    }

    /// Whether a pair within the cutoff may be missing, for these positions in this box. A change
    /// of the box's size or shape uses up skin too. Bad input needs a rebuild, which then names it.
    pub fn needs_rebuild<V: Copy + Into<Point3<T>>>(&self, positions: &[V], boundary: impl Into<Boundary<T>>) -> bool {
        let Some(now) = self.drift.checked(boundary.into()) else { return true };
        let allowed = 0.5 * (self.settings.skin.widen() - self.drift.of_box(&now));
        self.drift.largest(positions, &now) > allowed
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for NeighbourLists<T> {
    fn validate(&self) {
        let (Table { offsets, indices, shifts, distances }, len) = (&self.table, self.drift.positions.len());
        assert!(offsets.len() == len + 1 && offsets.is_sorted() && offsets[len] == indices.len());
        assert!([shifts.len(), distances.len()].iter().all(|len| [0, indices.len()].contains(len)));
        for own in 0..len {
            let entries = (offsets[own]..offsets[own + 1]).map(|at| (indices[at] as usize, shifts.get(at).copied()));
            let entries: alloc::collections::BTreeSet<_> = entries.collect();
            assert_eq!(entries.len(), self.of(own).len(), "list {own} has a repeat");
            assert!(
                entries.iter().all(|&(other, shift)| other < len && (other, shift.unwrap_or([0; 3])) != (own, [0; 3]))
            );
        }
    }
}
