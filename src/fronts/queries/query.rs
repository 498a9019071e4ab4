//! The query type, and what it searches.

use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Bounded, Scalar};
use core::fmt;
use core::marker::PhantomData;
use core::ops::ControlFlow::{self, Continue};

/// What a [`Query`] searches. It is sealed.
pub trait Searchable<T: Scalar>: sealed::Source<T, Self::Id> {
    /// How a body is named: its index in a grid, or its key in a broadphase.
    type Id: Copy + Ord;
}

pub(crate) mod sealed {
    use super::{Bounded, ControlFlow, Scalar, SpatialHashGrid};

    /// Bodies, each known by a handle and held by at most one of several grids.
    pub trait Source<T: Scalar, Id> {
        fn for_each_grid(
            &self,
            visit: &mut dyn FnMut(&SpatialHashGrid<T>, usize) -> ControlFlow<()>,
        ) -> ControlFlow<()>;

        /// The handle of the body with this index in the grid with this number, if it is current.
        fn handle(&self, grid: usize, index: u32) -> Option<u32>;

        /// The handles of the bodies that no grid is current for.
        fn loose(&self) -> &[u32];

        fn body(&self, handle: u32) -> Option<(Id, impl Bounded<T>)>;
    }
}

/// Spatial questions about the bodies of a [`SpatialHashGrid`] or a
/// [`BroadPhase`](crate::BroadPhase), with optional ways to skip bodies.
///
/// Queries take `&self`, allocate nothing and see the bodies at time 0, without margins. Radii are
/// inclusive, and may be infinite. A NaN, a negative radius, an inverted box or a zero direction
/// matches nothing.
///
/// ```
/// use sweptgrid::{Ray, RigidBody, SpatialHashGrid};
///
/// let bodies = [0.0, 4.0, 8.0].map(|x| RigidBody::sphere([x, 0.0, 0.0], 0.5));
/// let mut grid = SpatialHashGrid::<f32>::default();
/// grid.populate(&bodies)?;
/// let others = grid.query(&bodies).matching(|index| index != 0);
/// let hit = others.first_hit(&Ray::new([0.0; 3], [1.0, 0.0, 0.0]).with_radius(1.0)).unwrap();
/// assert_eq!((hit.index, hit.time), (1, 2.5));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[must_use]
pub struct Query<T, S, F = fn(usize) -> bool> {
    pub(super) source: S,
    layers: Option<u64>,
    predicate: Option<F>,
    scalar: PhantomData<T>,
}

impl<T, S, F> fmt::Debug for Query<T, S, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("layers", &self.layers).finish_non_exhaustive()
    }
}

impl<T: Scalar, S: Searchable<T>, F: Fn(S::Id) -> bool> Query<T, S, F> {
    pub(crate) fn new(source: S) -> Self {
        Self { source, layers: None, predicate: None, scalar: PhantomData }
    }

    /// Skips the bodies that are in none of these layers.
    pub fn in_layers(self, layers: u64) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Skips the bodies that fail `predicate`, as well as any that were skipped already.
    pub fn matching(self, predicate: impl Fn(S::Id) -> bool) -> Query<T, S, impl Fn(S::Id) -> bool> {
        let Self { source, layers, predicate: earlier, scalar } = self;
        Query {
            source,
            layers,
            predicate: Some(move |id| earlier.as_ref().is_none_or(|earlier| earlier(id)) && predicate(id)),
            scalar,
        }
    }

    /// The body, unless it is skipped.
    #[inline(always)]
    pub(super) fn admit(&self, handle: u32) -> Option<(S::Id, impl Bounded<T>)> {
        let (id, body) = self.source.body(handle)?;
        let in_layers = self.layers.is_none_or(|layers| body.filter().layers() & layers != 0);
        (in_layers && self.predicate.as_ref().is_none_or(|predicate| predicate(id))).then_some((id, body))
    }

    /// Starts loading the body with this index in the grid with this number.
    #[inline(always)]
    pub(super) fn fetch(&self, grid: usize, index: u32) {
        if let Some((_, body)) = self.source.handle(grid, index).and_then(|handle| self.source.body(handle)) {
            body.as_rigid_body().inspect(|rigid| rigid.prefetch());
        }
    }

    /// Visits the handles of the loose bodies, the half-spaces, and what `search` finds in each
    /// grid.
    #[inline]
    pub(super) fn candidates(
        &self,
        mut search: impl FnMut(&SpatialHashGrid<T>, usize, &mut dyn FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.source.loose().iter().try_for_each(|&handle| visit(handle))?;
        self.source.for_each_grid(&mut |grid, number| {
            let mut found = |index: u32| self.source.handle(number, index).map_or(Continue(()), &mut visit);
            grid.scene.half_spaces.iter().try_for_each(|half_space| found(half_space.id))?;
            search(grid, number, &mut found)
        })
    }
}
