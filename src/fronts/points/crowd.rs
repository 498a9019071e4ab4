//! A crowd seen one cell at a time, so that its density costs nothing.

use super::near::{PointHit, point_at};
use super::point_grid::PointGrid;
use crate::error::{Fault, Result};
use crate::geometry::{Boundary, Scalar, narrow3, widen3};
use crate::support::math::{Vec3, floor_to_int};
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use hashbrown::HashMap;
use nalgebra::Point3;

/// One occupied cell of a [`Crowd`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdCell<T: Scalar> {
    /// The cell's lowest corner, in cell sizes from the boundary's origin.
    pub coordinates: [i64; 3],
    /// How many points it holds.
    pub count: usize,
    /// Their mean.
    pub centroid: Point3<T>,
}

#[derive(Clone, Copy, Debug)]
struct Tally<T> {
    coordinates: [i64; 3],
    count: usize,
    sum: Vec3,
    /// The two lowest indices and their positions: the representative, and its understudy.
    lowest: [(u32, [T; 3]); 2],
}

/// A summary of a [`PointGrid`] by cubic cells of its cell size: each one's count and centroid,
/// and one point to stand for it.
///
/// ```
/// use sweptgrid::{Crowd, PointGrid};
///
/// let mut points = PointGrid::<f64>::new(1.0)?;
/// points.rebuild(&[[0.25, 0.5, 0.5], [0.75, 0.5, 0.5], [5.0, 0.5, 0.5]])?;
/// let mut crowd = Crowd::default();
/// crowd.rebuild(&points)?;
/// assert_eq!((crowd.cells().len(), crowd.centroid().unwrap().x), (2, 2.0));
/// assert_eq!(crowd.approximate_nearest([0.25, 0.5, 0.5], 9.0, |index| index != 0).unwrap().index, 1);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Crowd<T: Scalar> {
    tallies: Vec<Tally<T>>,
    numbers: HashMap<[i64; 3], u32>,
    positions: Vec<[T; 3]>,
    /// Indexed as `tallies`.
    representatives: Option<PointGrid<T>>,
    count: usize,
    sum: Vec3,
}

impl<T: Scalar> Crowd<T> {
    /// An empty summary, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Summarises the grid's points in one pass. In periodic space they count where they wrap to: in a
    /// slanted box, that is the one with the shortest edges that has the same images.
    ///
    /// # Errors
    /// If a point is more than 2^62 cells from the origin. The summary is then as it was.
    pub fn rebuild<P: Copy + Send + Sync>(&mut self, grid: &PointGrid<T, P>) -> Result<()> {
        let (points, periods, size) = (grid.index.boxes(), &grid.periods, grid.cell_size().widen());
        let cells = |point: [T; 3]| (widen3(point) - periods.origin) / size;
        let bounds = grid.index.bounds();
        let farthest = if grid.is_empty() { 0.0 } else { cells(bounds.min).amax().max(cells(bounds.max).amax()) };
        Fault::unless(farthest <= (1u64 << 62) as f64, "a point's cell", farthest, "within the limit of 2^62")
            .map_err(Fault::argument)?;
        self.tallies.clear();
        self.numbers.clear();
        let mut number = 0;
        for at in 0..grid.len() {
            let member = (points.ids[at], point_at(&points, at));
            let coordinates = cells(member.1).map(floor_to_int).into();
            if self.tallies.get(number).is_none_or(|tally| tally.coordinates != coordinates) {
                number = *self.numbers.entry(coordinates).or_insert(self.tallies.len() as u32) as usize;
                if number == self.tallies.len() {
                    self.tallies.push(Tally {
                        coordinates,
                        count: 0,
                        sum: Vec3::zeros(),
                        lowest: [(u32::MAX, member.1); 2],
                    });
                }
            }
            let tally = &mut self.tallies[number];
            (tally.count, tally.sum) = (tally.count + 1, tally.sum + widen3(member.1));
            if member.0 < tally.lowest[1].0 {
                tally.lowest =
                    if member.0 < tally.lowest[0].0 { [member, tally.lowest[0]] } else { [tally.lowest[0], member] };
            }
        }
        (self.count, self.sum) = (grid.len(), self.tallies.iter().map(|tally| tally.sum).sum());
        self.positions.clear();
        self.positions.extend(self.tallies.iter().map(|tally| tally.lowest[0].1));
        let representatives = match &mut self.representatives {
            Some(kept) if kept.cell_size() == grid.cell_size() => kept,
            other => other.insert(PointGrid::new(grid.cell_size())?),
        };
        representatives.set_boundary(Boundary::of(periods))?;
        representatives.rebuild(&self.positions)
    }

    /// The occupied cells.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = CrowdCell<T>> + '_ {
        self.tallies.iter().map(|&Tally { coordinates, count, sum, .. }| CrowdCell {
            coordinates,
            count,
            centroid: narrow3(sum / count as f64),
        })
    }

    /// How many points there are in all.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The mean of all points, if there are any.
    pub fn centroid(&self) -> Option<Point3<T>> {
        (self.count > 0).then(|| narrow3(self.sum / self.count as f64))
    }

    /// A near point, found by reading one point for each cell, in a time that doesn't depend on
    /// the density. Where `accept` refuses a cell's point, one other of that cell stands in.
    ///
    /// If `accept` refuses at most one point, such as the asker, the answer is at most one cell
    /// diagonal farther than the true nearest. It is sure to be found if that is within
    /// `max_radius` less two diagonals.
    pub fn approximate_nearest(
        &self,
        centre: impl Into<Point3<T>>,
        max_radius: T,
        mut accept: impl FnMut(usize) -> bool,
    ) -> Option<PointHit<T>> {
        let mut stand_in = None::<PointHit<T>>;
        let found = self.representatives.as_ref()?.nearest(centre, max_radius, |hit| {
            let [first, second] = self.tallies[hit.index].lowest;
            let accepted = accept(first.0 as usize);
            if !accepted && second.0 != u32::MAX && accept(second.0 as usize) {
                let offset = self.nearest_image(widen3(hit.offset) + (widen3(second.1) - widen3(first.1)));
                let hit = PointHit {
                    index: second.0 as usize,
                    distance_squared: T::narrow(offset.norm_squared()),
                    offset: narrow3(offset),
                    payload: (),
                };
                if hit.distance_squared <= stand_in.map_or(max_radius * max_radius, |best| best.distance_squared) {
                    stand_in = Some(hit);
                }
            }
            accepted
        });
        let found = found.map(|hit| PointHit { index: self.tallies[hit.index].lowest[0].0 as usize, ..hit });
        found.into_iter().chain(stand_in).reduce(|a, b| if b.distance_squared < a.distance_squared { b } else { a })
    }

    fn nearest_image(&self, offset: Vec3) -> Vec3 {
        self.representatives.as_ref().map_or(offset, |grid| grid.periods.nearest_image(offset))
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for Crowd<T> {
    fn validate(&self) {
        assert_eq!(self.tallies.iter().map(|tally| tally.count).sum::<usize>(), self.count);
        assert!((0..).zip(&self.tallies).all(|(number, tally)| self.numbers[&tally.coordinates] == number));
        if let Some(representatives) = &self.representatives {
            representatives.validate();
            assert_eq!(representatives.len(), self.tallies.len());
        }
    }
}
