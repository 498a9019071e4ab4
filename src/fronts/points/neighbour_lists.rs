//! Verlet neighbour lists.

use super::near::point_at;
use super::pairs::POINTS_PER_TASK;
use super::point_grid::PointGrid;
use crate::error::{Error, Fault, Result};
use crate::geometry::{Boundary, Periods, Scalar, widen3};
use crate::support::buffer;
use crate::support::collect::{batched, collect};
use crate::support::math::length;
use crate::support::threads::Threads;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;
use nalgebra::Point3;

/// Ends each point's list.
const END: u32 = u32::MAX;

/// For each point, the others within a cutoff plus a skin. The lists hold every pair within the
/// cutoff until some point has moved half the skin.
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
#[derive(Clone, Debug)]
pub struct NeighbourLists<T> {
    list_radius: T,
    skin: T,
    cap: usize,
    entries: Vec<u32>,
    /// By point: its list in `entries`, and where it was.
    points: Vec<([usize; 2], [T; 3])>,
    periods: Periods,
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
            list_radius: cutoff + skin,
            skin,
            cap: 1 << 28,
            entries: Vec::new(),
            points: Vec::new(),
            periods: Periods::default(),
        })
    }

    /// Sets how many entries all lists together may hold. The default is 2^28.
    #[must_use]
    pub fn with_cap(mut self, cap: usize) -> Self {
        self.cap = cap;
        self
    }

    /// Lists the neighbours of the grid's points, in parallel.
    ///
    /// # Errors
    /// If there are more than the cap. The lists are then empty, and in need of a rebuild.
    pub fn rebuild<P: Copy + Send + Sync>(&mut self, grid: &PointGrid<T, P>) -> Result<()> {
        let (points, len, list_radius) = (grid.index.boxes(), grid.len(), self.list_radius);
        self.points.clear();
        let filled = collect(
            Threads::for_work(8 * len),
            len.div_ceil(POINTS_PER_TASK),
            self.cap.saturating_add(len),
            &mut self.entries,
            &|task, sink| {
                batched(END, sink, |emit| {
                    (task * POINTS_PER_TASK..len.min((task + 1) * POINTS_PER_TASK)).try_for_each(|own| {
                        grid.around(point_at(&points, own), list_radius, 0, |at, _| {
                            if at == own { Continue(()) } else { emit(points.ids[at]) }
                        })?;
                        emit(END)
                    })
                })
            },
        );
        filled.map_err(|_| Error::CapExceeded { cap: self.cap })?;
        buffer::resize(&mut self.points, len, ([0; 2], [T::NIL; 3]));
        let mut start = 0;
        for (at, list) in self.entries.split(|&entry| entry == END).take(len).enumerate() {
            self.points[points.ids[at] as usize] = ([start, start + list.len()], point_at(&points, at));
            start += list.len() + 1;
        }
        self.periods = grid.periods;
        Ok(())
    }

    /// The indices of a point's neighbours. Empty if there is no such point.
    pub fn of(&self, index: usize) -> &[u32] {
        self.points.get(index).map_or(&[], |&([start, end], _)| &self.entries[start..end])
    }

    /// Whether a pair within the cutoff may be missing, for these positions in this box. A change
    /// of the box's size uses up skin too. Bad input needs a rebuild, which then names it.
    pub fn needs_rebuild<V: Copy + Into<Point3<T>>>(&self, positions: &[V], boundary: impl Into<Boundary<T>>) -> bool {
        let Ok(now) = boundary.into().checked() else { return true };
        let same_axes = (0..3).all(|a| (now.sides[a] > 0.0) == (self.periods.sides[a] > 0.0));
        let allowed = 0.5 * (self.skin.widen() - 3.0 * length(&(now.sides - self.periods.sides)));
        let stayed = |(&position, (_, before)): (&V, &(_, [T; 3]))| {
            let moved = now.wrap(widen3(position.into())) - widen3(*before);
            length(&now.nearest_image(moved)) <= allowed
        };
        !(same_axes && positions.len() == self.points.len() && positions.iter().zip(&self.points).all(stayed))
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for NeighbourLists<T> {
    fn validate(&self) {
        for (own, &([start, end], _)) in (0..).zip(&self.points) {
            let others: alloc::collections::BTreeSet<_> = self.entries[start..end].iter().copied().collect();
            assert!(self.entries[end] == END && others.len() == end - start, "list {own} is unended or has a repeat");
            assert!(others.iter().all(|&other| other != own && (other as usize) < self.points.len()));
        }
    }
}
