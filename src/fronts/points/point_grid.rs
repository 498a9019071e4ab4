//! The point grid type, and filling it.

use crate::error::{Fault, Result, check_count};
use crate::geometry::{Aabb, Boundary, Ghosts, Periods, Scalar, widen3};
use crate::spatial::index::sections::Index;
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::buffer;
use crate::support::threads::{CHUNK, Threads};
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt;
use nalgebra::Point3;

/// A grid of points, each with a payload stored beside it, in open or periodic space.
///
/// Any radius is right at any cell size; one near the usual query radius is fastest. Queries take
/// `&self`. They allocate only to build a tree, once, where they keep crossing much empty space or
/// meeting a pile of points. Radii are inclusive, and may be infinite. A NaN, a negative radius or an
/// inverted box matches nothing. In periodic space each point counts once, at its nearest image.
///
/// ```
/// use sweptgrid::PointGrid;
///
/// let mut points = PointGrid::<f32, char>::periodic(1.0, [10.0; 3])?;
/// points.rebuild_with_data(&[[0.5, 0.0, 0.0], [9.5, 0.0, 0.0], [5.0, 0.0, 0.0]], &['a', 'b', 'c'])?;
/// let other = points.nearest([0.5, 0.0, 0.0], f32::INFINITY, |hit| hit.index != 0).unwrap();
/// assert_eq!((other.payload, other.offset.x), ('b', -1.0));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct PointGrid<T: Scalar, P = ()> {
    pub(super) index: Index<T>,
    /// In the order of the index.
    pub(super) payloads: Vec<P>,
    /// Those of the last rebuild.
    pub(super) periods: Periods,
    /// How far rounding may have put a point and an image of it from where they belong, if the box is slanted.
    pub(super) rounding: f64,
    pub(super) ghosts: Option<Ghosts>,
    /// By index, the positions before they were wrapped. Empty if that moved none.
    pub(super) unwrapped: Vec<[T; 3]>,
    /// For the next.
    boundary: Boundary<T>,
    next_periods: Periods,
    next_ghosts: Option<Ghosts>,
    cell_size: T,
    proxies: Vec<Proxy<T>>,
}

impl<T: Scalar, P> fmt::Debug for PointGrid<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PointGrid");
        fields
            .field("len", &self.index.len())
            .field("cell_size", &self.cell_size)
            .field("boundary", &self.boundary)
            .finish_non_exhaustive()
    }
}

impl<T: Scalar> PointGrid<T> {
    /// Replaces the points.
    ///
    /// # Errors
    /// Names the first bad point, and leaves the grid as it was.
    pub fn rebuild<V: Copy + Into<Point3<T>> + Sync>(&mut self, positions: &[V]) -> Result<()> {
        // A vector of nothing has no heap.
        self.rebuild_with_data(positions, &alloc::vec![(); positions.len()])
    }
}

impl<T: Scalar, P: Copy + Send + Sync> PointGrid<T, P> {
    /// A grid in open space.
    ///
    /// # Errors
    /// If the cell size isn't positive and finite.
    pub fn new(cell_size: T) -> Result<Self> {
        Self::periodic(cell_size, Boundary::open())
    }

    /// A grid in a periodic box: `[T; 3]` for one from zero, or a [`Boundary`]. Positions outside
    /// are wrapped.
    ///
    /// # Errors
    /// If the cell size or a period isn't positive and finite, or the edges span no volume.
    pub fn periodic(cell_size: T, boundary: impl Into<Boundary<T>>) -> Result<Self> {
        Fault::unless_positive("the cell size", cell_size.widen()).map_err(Fault::argument)?;
        let boundary = boundary.into();
        let periods = boundary.checked()?;
        Ok(Self {
            index: Index::default(),
            payloads: Vec::new(),
            periods: periods.clone(),
            rounding: 0.0,
            ghosts: None,
            unwrapped: Vec::new(),
            next_periods: periods,
            next_ghosts: None,
            boundary,
            cell_size,
            proxies: Vec::new(),
        })
    }

    /// Changes the box from the next rebuild on.
    ///
    /// # Errors
    /// If a period isn't positive and finite, or the edges span no volume.
    pub fn set_boundary(&mut self, boundary: impl Into<Boundary<T>>) -> Result<()> {
        let boundary = boundary.into();
        (self.next_periods, self.boundary) = (boundary.checked()?, boundary);
        Ok(())
    }

    /// From the next rebuild on, its pairs are only those that this process reports, and only owned points get
    /// [lists](crate::NeighbourLists). Queries around a place still see every point. A rebuild with another number of
    /// points than there are ids is refused.
    pub fn set_ghosts(&mut self, ghosts: Option<Ghosts>) {
        self.next_ghosts = ghosts;
    }

    /// The box that was last set.
    pub fn boundary(&self) -> Boundary<T> {
        self.boundary
    }

    /// The size that it was given. Where points are sparse it merges cells.
    pub fn cell_size(&self) -> T {
        self.cell_size
    }

    /// How many points it holds.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether it holds no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each point's index once, in the grid's own order, in which neighbours are mostly close.
    /// Sorting your arrays this way now and then makes queries and rebuilds faster.
    pub fn order(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.index.boxes().ids[..self.len()].iter().map(|&id| id as usize)
    }

    /// The payloads, in the grid's [`order`](Self::order), to change them without a rebuild.
    ///
    /// ```
    /// let mut points = sweptgrid::PointGrid::<f32, usize>::new(1.0)?;
    /// points.rebuild_with_data(&[[9.0, 0.0, 0.0], [0.0; 3], [4.0, 0.0, 0.0]], &[0; 3])?;
    /// let order: Vec<_> = points.order().collect();
    /// points.payloads_mut().copy_from_slice(&order);
    /// points.for_each_in_radius([0.0; 3], 10.0, |hit| assert_eq!(hit.payload, hit.index));
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    pub fn payloads_mut(&mut self) -> &mut [P] {
        &mut self.payloads
    }

    /// Replaces the points and their payloads.
    ///
    /// # Errors
    /// Names the first bad point, or says that the lengths differ, and leaves the grid as it was.
    pub fn rebuild_with_data<V: Copy + Into<Point3<T>> + Sync>(
        &mut self,
        positions: &[V],
        payloads: &[P],
    ) -> Result<()> {
        let (len, periods, threads) = (positions.len(), self.next_periods.clone(), Threads::for_work(positions.len()));
        check_count(len)?;
        Ghosts::check(self.next_ghosts.as_ref(), len)?;
        Fault::unless(payloads.len() == len, "the number of payloads", payloads.len() as f64, "that of the positions")
            .map_err(Fault::argument)?;
        buffer::resize(&mut self.proxies, len, Proxy::FILLER);
        let in_range = |x: &T| x.abs() <= T::RANGE;
        let inside = periods.surely_inside::<T>();
        let stage = |(chunk, proxies): (usize, &mut [Proxy<T>])| {
            let (mut valid, mut moved, open) = (true, false, periods.is_open());
            for ((id, proxy), &position) in (chunk * CHUNK..).zip(proxies).zip(&positions[chunk * CHUNK..]) {
                let point: [T; 3] = position.into().into();
                valid &= in_range(&point[0]) & in_range(&point[1]) & in_range(&point[2]);
                let is_inside =
                    open || (0..3).fold(true, |all, a| all & (point[a] >= inside.min[a]) & (point[a] <= inside.max[a]));
                let wrapped = if is_inside { point } else { periods.wrap_as(widen3(point)) };
                moved |= !is_inside && wrapped != point;
                *proxy = Proxy::new(Aabb::at(wrapped), id as u32);
            }
            (valid, moved)
        };
        let staged = threads.reduce(self.proxies.chunks_mut(CHUNK).enumerate(), stage, |a, b| (a.0 & b.0, a.1 | b.1));
        let (valid, moved) = staged.unwrap_or((true, false));
        if !valid {
            for (at, &position) in positions.iter().enumerate() {
                position
                    .into()
                    .iter()
                    .try_for_each(|x| Fault::unless(in_range(x), "position", x.widen(), T::IN_RANGE))
                    .map_err(|fault| fault.at(at))?;
            }
        }
        (self.periods, self.ghosts) = (periods, self.next_ghosts.clone());
        buffer::resize(&mut self.unwrapped, if moved { len } else { 0 }, [T::NIL; 3]);
        threads.fill(&mut self.unwrapped, |at| positions[at].into().into());
        self.index.points_only = true;
        self.index.reset(len, 0);
        self.index.add_boxes(&mut self.proxies, 0, CellSize::AtLeast(self.cell_size.widen()));
        let is_rounded = self.periods.slanted().is_some() && len > 0;
        self.rounding = if is_rounded { self.periods.rounding_in::<T>(&self.index.bounds().widened()) } else { 0.0 };
        match payloads.first() {
            Some(&filler) => buffer::resize(&mut self.payloads, len, filler),
            None => self.payloads.clear(),
        }
        if size_of::<P>() > 0 {
            let ids = self.index.boxes().ids;
            threads.fill(&mut self.payloads, |at| payloads[ids[at] as usize]);
        }
        Ok(())
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar, P> Validate for PointGrid<T, P> {
    fn validate(&self) {
        self.index.validate();
        assert_eq!(self.payloads.len(), self.index.len());
        for point in (0..self.index.len()).map(|at| self.index.boxes().aabb(at).min) {
            let (point, sides) = (widen3(point), self.periods.sides);
            let is_inside = self.periods.slanted().map_or(self.periods.wrap(point) == point, |edges| {
                let from_middle = edges.normals * (point - self.periods.origin) - sides * 0.5;
                let rounding = 64.0 * T::ROUNDOFF * (point.amax() + self.periods.origin.amax() + sides.amax());
                (from_middle.abs() - sides * 0.5).max() <= rounding
            });
            assert!(is_inside, "{point:?} is outside the periodic box");
        }
    }
}
