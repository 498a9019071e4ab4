//! Open and periodic space, as the caller gives it.

use super::periods::Periods;
use super::scalar::{Scalar, narrow3, widen3};
use super::slant::Slant;
use crate::error::{Fault, Result};
use crate::support::math::{Vec3, length};
use alloc::sync::Arc;
use core::array::from_fn;
use nalgebra::{Matrix3, Point3, Vector3};

/// An origin, and up to three edges along which space repeats.
///
/// `[T; 3]` converts to a box from zero to those sides that is periodic on all three axes.
///
/// ```
/// use sweptgrid::Boundary;
///
/// let channel = Boundary::new([-5.0, 0.0, -5.0], [Some(10.0), None, Some(10.0)]);
/// assert_eq!(channel.periods()[1], None);
/// assert_eq!(Boundary::from([20.0; 3]).periods(), [Some(20.0); 3]);
/// let slab = Boundary::triclinic([0.0; 3], [Some([5.0, 0.0, 0.0]), Some([3.0, 4.0, 0.0]), None]);
/// assert_eq!(slab.periods(), [Some(5.0), Some(5.0), None]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary<T> {
    origin: [T; 3],
    edges: [Option<[T; 3]>; 3],
    /// Whether each edge is a period along its own axis.
    is_upright: bool,
}

impl<T: Scalar> Boundary<T> {
    /// Each axis with a period wraps into `[origin, origin + period)`. The others are open.
    pub fn new(origin: impl Into<Point3<T>>, periods: [Option<T>; 3]) -> Self {
        let edges = from_fn(|a| periods[a].map(|period| from_fn(|k| if k == a { period } else { T::NIL })));
        Self { origin: origin.into().into(), edges, is_upright: true }
    }

    /// A periodic box with these edges, of any slant and either hand. Space is open at right angles to those that
    /// are given.
    ///
    /// Whatever takes the boundary refuses edges that span no volume, or so little that their rounding could undo it.
    pub fn triclinic(origin: impl Into<Point3<T>>, edges: [Option<[T; 3]>; 3]) -> Self {
        let is_along =
            |a: usize, edge: [T; 3]| (0..3).all(|k| if k == a { edge[k] > T::NIL } else { edge[k] == T::NIL });
        let is_upright = (0..3).all(|a| edges[a].is_none_or(|edge| is_along(a, edge)));
        Self { origin: origin.into().into(), edges, is_upright }
    }

    /// Open on all axes. The default.
    pub fn open() -> Self {
        Self::new([T::NIL; 3], [None; 3])
    }

    /// The corner of the periodic box that its edges start from.
    pub fn origin(&self) -> Point3<T> {
        self.origin.into()
    }

    /// The period of each axis that has one. For a slanted box, the length of each edge.
    pub fn periods(&self) -> [Option<T>; 3] {
        from_fn(|a| self.edges[a].map(|edge| if self.is_upright { edge[a] } else { T::narrow(length(&widen3(edge))) }))
    }

    /// Each periodic edge.
    pub fn edges(&self) -> [Option<Vector3<T>>; 3] {
        self.edges.map(|edge| edge.map(Vector3::from))
    }

    /// The boundary with the same images whose edges are the shortest, each rounded to `T`. It is nearly square,
    /// however flat this one is.
    ///
    /// # Errors
    /// If a period isn't positive and finite, or the edges span no volume.
    pub fn reduced(&self) -> Result<Self> {
        self.checked().map(|periods| Self::with_edges(&periods, periods.edges()))
    }

    pub(crate) fn checked(&self) -> Result<Periods> {
        self.to_periods().map_err(Fault::argument)
    }

    fn to_periods(self) -> Result<Periods, Fault> {
        const RESOLVED: &str = "above the limit of 1024 rounding steps of its origin";
        let in_range = |name, x: T| Fault::unless(x.abs() <= T::RANGE, name, x.widen(), T::IN_RANGE);
        let resolves = |origin: T, period: T| origin + period * T::narrow(1.0 / 1024.0) > origin;
        self.origin.into_iter().try_for_each(|x| in_range("the boundary's origin", x))?;
        let origin = widen3(self.origin);
        if self.is_upright {
            let periods = self.periods();
            for (origin, period) in (0..3).filter_map(|a| Some((self.origin[a], periods[a]?))) {
                Fault::unless_positive("the period", period.widen())?;
                in_range("the period", period)?;
                Fault::unless(resolves(origin, period), "the period", period.widen(), RESOLVED)?;
            }
            return Ok(Periods { origin, sides: widen3(periods.map(|period| period.unwrap_or(T::NIL))), slant: None });
        }
        self.edges.into_iter().flatten().flatten().try_for_each(|x| in_range("an edge of the boundary", x))?;
        let slant = Slant::new(self.edges.map(|edge| edge.map(widen3)), T::ROUNDOFF)?;
        let (sides, across): (Vec3, _) = (slant.reduced.heights, slant.reduced.normals.abs() * origin.abs());
        for a in (0..3).filter(|&a| sides[a] > 0.0) {
            let is_resolved = resolves(T::narrow(across[a]), T::narrow(sides[a]));
            Fault::unless(is_resolved, "the height of the periodic box", sides[a], RESOLVED)?;
        }
        Ok(Periods { origin, sides, slant: Some(Arc::new(slant)) })
    }

    /// The one that was checked to give these.
    pub(crate) fn of(periods: &Periods) -> Self {
        Self::with_edges(periods, periods.given_edges())
    }

    fn with_edges(periods: &Periods, edges: Matrix3<f64>) -> Self {
        let narrow = narrow3::<T, [T; 3]>;
        Self::triclinic(
            narrow(periods.origin),
            from_fn(|a| (periods.sides[a] > 0.0).then(|| narrow(edges.column(a).into()))),
        )
    }
}

impl<T: Scalar> Default for Boundary<T> {
    fn default() -> Self {
        Self::open()
    }
}

impl<T: Scalar> From<[T; 3]> for Boundary<T> {
    fn from(sides: [T; 3]) -> Self {
        Self::new([T::NIL; 3], sides.map(Some))
    }
}

impl<T: Scalar> From<Vector3<T>> for Boundary<T> {
    fn from(sides: Vector3<T>) -> Self {
        <[T; 3]>::from(sides).into()
    }
}
