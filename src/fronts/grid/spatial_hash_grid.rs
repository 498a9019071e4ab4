//! The grid type, its settings, and filling it.

use crate::error::{Fault, Result};
use crate::geometry::{Aabb, Bounded, Ghosts, Scalar};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::swept_bounds::SweptBounds;
use crate::spatial::probe::Probe;
use crate::spatial::scene::contents::Scene;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::buffer;
use crate::support::math::{max, max_norm};
use crate::support::simd::reading_ahead;
use crate::support::threads::{CHUNK, Threads};
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

/// An unbounded 3D grid, sorted by cell hash and rebuilt each step, that finds overlapping boxes.
///
/// It chooses its own cells, and takes bodies of any size and speed.
///
/// ```
/// use sweptgrid::{RigidBody, SpatialHashGrid};
///
/// let bodies = [0.0, 0.75, 5.0].map(|x| RigidBody::sphere([x, 0.0, 0.0], 0.5));
/// let mut grid = SpatialHashGrid::<f32>::default();
/// grid.populate(&bodies)?;
/// let pairs = grid.query_pairs();
/// assert_eq!(pairs.len(), 1);
/// assert_eq!(pairs[0].indices(), (0, 1));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SpatialHashGrid<T: Scalar> {
    pub(crate) scene: Scene<T>,
    cell_size: Option<T>,
    /// By body, after a swept populate. The index then holds only bounds on these.
    pub(super) motions: Vec<MovingBox<T>>,
    /// By body, the boxes before spin and margin, if any body has either.
    plain_boxes: Vec<Aabb<T>>,
}

impl<T: Scalar> SpatialHashGrid<T> {
    /// A grid whose finest cells are cubes of this size. [`default`](Self::default) chooses the
    /// cells itself, which is nearly always faster.
    ///
    /// # Errors
    /// If the size isn't positive and finite.
    pub fn new(cell_size: T) -> Result<Self> {
        let mut grid = Self::default();
        grid.set_cell_size(cell_size)?;
        Ok(grid)
    }

    /// Sets the size of the finest cells from the next populate on. It changes speed, never the
    /// set of pairs.
    ///
    /// # Errors
    /// If the size isn't positive and finite.
    pub fn set_cell_size(&mut self, cell_size: T) -> Result<()> {
        Fault::unless_positive("the cell size", cell_size.widen()).map_err(Fault::argument)?;
        self.cell_size = Some(cell_size);
        Ok(())
    }

    /// From the next populate on, the grid's own pairs are only those that this process reports. Queries and pairs
    /// with another grid still see every body. A populate of another number of bodies than there are ids is refused.
    pub fn set_ghosts(&mut self, ghosts: Option<Ghosts>) {
        self.scene.next_ghosts = ghosts;
    }

    /// The size that was set, or else the shortest edge of the finest cells that the grid chose.
    /// Where it chose no cells, that is the size of the widest box, or 1.
    pub fn cell_size(&self) -> T {
        let index = &self.scene.index;
        let chosen = || {
            let levels = index.sections.iter().filter_map(|section| section.level());
            let widest =
                || (0..index.len()).fold(0.0, |widest, at| max(max_norm(&index.boxes().aabb(at).size()), widest));
            let edges = levels.map(|level| level.lattice.edges().into_iter().fold(f64::MAX, f64::min));
            let size = T::narrow(edges.reduce(f64::min).unwrap_or_else(widest));
            if size > T::NIL && size <= T::LARGEST { size } else { T::one() }
        };
        self.cell_size.unwrap_or_else(chosen)
    }

    /// One over [`cell_size`](Self::cell_size).
    pub fn inv_cell_size(&self) -> T {
        T::one() / self.cell_size()
    }

    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.scene.len
    }

    /// Whether it holds no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces the contents. The pairs are then exactly those that may meet and whose closed
    /// boxes overlap. A half-space pairs with the boxes that reach it.
    ///
    /// # Errors
    /// Names the first bad body, and leaves the grid as it was.
    pub fn populate<B: Bounded<T> + Sync>(&mut self, bodies: &[B]) -> Result<()> {
        self.populate_with(bodies.len(), reading_ahead(bodies))
    }

    /// Like [`populate`](Self::populate), for foreign types and scattered storage. `body` is
    /// called with indices below `len`, in any order and perhaps more than once.
    ///
    /// # Errors
    /// Names the first bad body, and leaves the grid as it was.
    pub fn populate_with<B: Bounded<T>>(&mut self, len: usize, body: impl Fn(usize) -> B + Sync) -> Result<()> {
        self.scene.populate(len, &body, None, self.cells())
    }

    /// Replaces the contents. The pairs are then exactly those that may meet and pass
    /// [`swept_overlap`](crate::swept_overlap): their moving boxes overlap at one same time in
    /// `[0, dt]`.
    ///
    /// # Errors
    /// Names the first bad body or a bad `dt`, and leaves the grid as it was.
    pub fn populate_swept<B: Bounded<T> + Sync>(&mut self, bodies: &[B], dt: T) -> Result<()> {
        self.populate_swept_with(bodies.len(), reading_ahead(bodies), dt)
    }

    /// Like [`populate_swept`](Self::populate_swept), with a closure as in
    /// [`populate_with`](Self::populate_with).
    ///
    /// # Errors
    /// Names the first bad body or a bad `dt`, and leaves the grid as it was.
    pub fn populate_swept_with<B: Bounded<T>>(
        &mut self,
        len: usize,
        body: impl Fn(usize) -> B + Sync,
        dt: T,
    ) -> Result<()> {
        self.scene.populate(len, &body, Some(dt), self.cells())?;
        let threads = Threads::for_work(len);
        buffer::resize(&mut self.motions, len, MovingBox::still(Aabb::empty()));
        let record = |(chunk, motions): (usize, &mut [MovingBox<T>])| {
            let mut grown = false;
            for (at, motion) in (chunk * CHUNK..).zip(motions) {
                let body = body(at);
                *motion = MovingBox::of(&body, dt);
                grown |= motion.aabb != body.aabb();
            }
            grown
        };
        let grown = threads.reduce(self.motions.chunks_mut(CHUNK).enumerate(), record, |a, b| a | b) == Some(true);
        buffer::resize(&mut self.plain_boxes, if grown { len } else { 0 }, Aabb::empty());
        threads.fill(&mut self.plain_boxes, |at| body(at).aabb());
        Ok(())
    }

    fn cells(&self) -> CellSize {
        self.cell_size.map_or(CellSize::Automatic, |size| CellSize::Exactly(size.widen()))
    }

    /// Visits the boxes of the index that pass the probe. After a swept populate those are bounds.
    #[inline]
    pub(crate) fn search(&self, probe: &impl Probe<T>, visit: impl FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()> {
        self.scene.index.for_each_id(probe, &mut 0, visit)
    }

    /// The box at time 0 of a body in the index, after a swept populate.
    #[inline]
    pub(crate) fn plain_box(&self, id: u32) -> Aabb<T> {
        self.plain_boxes.get(id as usize).copied().unwrap_or_else(|| self.motions[id as usize].aabb)
    }

    /// What stands for the body at an offset of the index.
    #[inline]
    pub(super) fn swept_bounds_at(&self, at: usize) -> SweptBounds<T> {
        let boxes = self.scene.index.boxes();
        SweptBounds::Box(if self.scene.dt().is_some() {
            self.motions[boxes.ids[at] as usize]
        } else {
            MovingBox::still(boxes.aabb(at))
        })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.scene.bytes() + buffer::bytes(&self.motions) + buffer::bytes(&self.plain_boxes)
    }
}

impl<T: Scalar> fmt::Debug for SpatialHashGrid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("SpatialHashGrid");
        fields
            .field("len", &self.len())
            .field("cell_size", &self.cell_size())
            .field("dt", &self.scene.dt())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for SpatialHashGrid<T> {
    fn validate(&self) {
        self.scene.validate();
        if self.scene.dt().is_some() {
            assert!(self.motions.len() == self.len() && [0, self.len()].contains(&self.plain_boxes.len()));
            let boxes = self.scene.index.boxes();
            for (at, &id) in boxes.ids[..self.scene.index.len()].iter().enumerate() {
                assert!(boxes.aabb(at).contains(&self.motions[id as usize].aabb), "the index doesn't cover body {id}");
            }
        }
    }
}
