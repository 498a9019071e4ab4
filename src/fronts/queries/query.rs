//! The query type, and what it searches.

use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Bounded, Scalar, Tag};
use crate::narrow_phase::tolerances::Tolerances;
use crate::spatial::dynamic_bvh::search::{Visit, Wanted};
use crate::spatial::dynamic_bvh::tree::DynamicBvh;
use crate::spatial::scene::contents::HalfSpace;
use core::fmt;
use core::marker::PhantomData;
use core::ops::ControlFlow;

/// What a [`Query`] searches. It is sealed.
pub trait Searchable<T: Scalar>: sealed::Source<T, Self::Id> {
    /// How a body is named: its index in a grid, or its key in a broadphase.
    type Id: Copy + Ord;
}

pub(crate) mod sealed {
    use super::{Bounded, DynamicBvh, HalfSpace, Scalar, SpatialHashGrid};

    /// Each body is in one of these, under its handle.
    #[allow(missing_debug_implementations)]
    pub struct Structures<'a, T: Scalar> {
        pub(crate) grid: Option<&'a SpatialHashGrid<T>>,
        pub(crate) trees: [Option<&'a DynamicBvh<T>>; 3],
        pub(crate) half_spaces: &'a [HalfSpace],
    }

    pub trait Source<T: Scalar, Id> {
        fn structures(&self) -> Structures<'_, T>;

        fn body(&self, handle: u32) -> Option<(Id, impl Bounded<T>)>;
    }
}

/// Spatial questions about the bodies of a [`SpatialHashGrid`] or a
/// [`BroadPhase`](crate::BroadPhase), with optional ways to skip bodies.
///
/// Queries take `&self`, allocate nothing once warm and see the bodies at time 0, without margins. Radii are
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
    sensors: bool,
    pub(super) tolerances: Tolerances,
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
        Self {
            source,
            layers: None,
            sensors: true,
            tolerances: Tolerances::new(),
            predicate: None,
            scalar: PhantomData,
        }
    }

    /// Skips the bodies that are in none of these layers. Parts of the structure that hold no other
    /// are not searched.
    pub fn in_layers(self, layers: u64) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Skips the bodies that are sensors.
    pub fn without_sensors(self) -> Self {
        Self { sensors: false, ..self }
    }

    /// Sets the slop and the tolerance of [`cast_shape`](Self::cast_shape). A broadphase's query
    /// starts with the broadphase's.
    pub fn with_tolerances(self, tolerances: Tolerances) -> Self {
        Self { tolerances, ..self }
    }

    /// Skips the bodies that fail `predicate`, as well as any that were skipped already.
    pub fn matching(self, predicate: impl Fn(S::Id) -> bool) -> Query<T, S, impl Fn(S::Id) -> bool> {
        let Self { source, layers, sensors, tolerances, predicate: earlier, scalar } = self;
        Query {
            source,
            layers,
            sensors,
            tolerances,
            predicate: Some(move |id| earlier.as_ref().is_none_or(|earlier| earlier(id)) && predicate(id)),
            scalar,
        }
    }

    #[inline(always)]
    fn wants(&self, tag: &Tag) -> bool {
        self.layers.is_none_or(|layers| tag.filter.layers() & layers != 0)
    }

    /// The body, unless it is skipped.
    #[inline(always)]
    pub(super) fn admit(&self, handle: u32) -> Option<(S::Id, impl Bounded<T>)> {
        let (id, body) = self.source.body(handle)?;
        let wanted = self.wants(&Tag::of(&body)) && (self.sensors || !body.is_sensor());
        (wanted && self.predicate.as_ref().is_none_or(|predicate| predicate(id))).then_some((id, body))
    }

    /// Starts loading the body.
    #[inline(always)]
    pub(super) fn fetch(&self, handle: u32) {
        if let Some((_, body)) = self.source.body(handle) {
            body.as_rigid_body().inspect(|rigid| rigid.prefetch());
        }
    }

    /// Visits the handles of the half-spaces, and of what the searches find in the grid and in each
    /// tree. They are told which tags are wanted.
    #[inline]
    pub(super) fn candidates(
        &self,
        in_grid: impl FnOnce(&SpatialHashGrid<T>, Wanted, Visit) -> ControlFlow<()>,
        in_tree: impl Fn(&DynamicBvh<T>, Wanted, Visit) -> ControlFlow<()>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (sealed::Structures { grid, trees, half_spaces }, wanted) =
            (self.source.structures(), |tag: &_| self.wants(tag));
        half_spaces.iter().try_for_each(|half_space| visit(half_space.id))?;
        match grid {
            Some(grid) => in_grid(grid, &wanted, &mut visit),
            None => trees
                .into_iter()
                .flatten()
                .filter(|tree| tree.root().is_some())
                .try_for_each(|tree| in_tree(tree, &wanted, &mut visit)),
        }
    }
}
