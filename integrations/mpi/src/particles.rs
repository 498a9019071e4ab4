//! Neighbour lists of points, in open space or any periodic box.

use crate::error::Result;
use crate::shard::Shard;
use crate::space::Space;
use serde::{Serialize, de::DeserializeOwned};
use sweptgrid::nalgebra::Point3;
use sweptgrid::{Boundary, NeighbourLists, PairRules, PointGrid, Scalar};

/// Anything with a position.
pub trait Particle<T: Scalar> {
    /// Where it is, wrapped or not.
    fn position(&self) -> Point3<T>;

    /// As in [`PairRules::with_radii`]. Zero by default.
    fn radius(&self) -> T {
        T::zero()
    }
}

impl<T: Scalar> Particle<T> for [T; 3] {
    fn position(&self) -> Point3<T> {
        (*self).into()
    }
}

/// Keeps the neighbour lists of a [`Shard`] of particles.
///
/// Each owned particle has the list that it would have in one process, in some order. A half list holds the neighbours
/// of higher id. A ghost is an unshifted copy, so offsets need the nearest image or the lists' shifts, as in one process.
#[derive(Clone, Debug)]
pub struct Particles<T: Scalar> {
    boundary: Boundary<T>,
    grid: Option<PointGrid<T>>,
    lists: NeighbourLists<T>,
    /// Those of the last rebuild.
    radii: Vec<T>,
}

impl<T: Scalar> Particles<T> {
    /// For lists of this kind, in this box. Both must be the same on every rank.
    pub fn new(lists: NeighbourLists<T>, boundary: impl Into<Boundary<T>>) -> Self {
        Self { boundary: boundary.into(), grid: None, lists, radii: Vec::new() }
    }

    /// Changes the box, for [`needs_rebuild`](Self::needs_rebuild) and the next rebuild.
    pub fn set_boundary(&mut self, boundary: impl Into<Boundary<T>>) {
        self.boundary = boundary.into();
    }

    /// The lists, by index in [`Shard::all`]. `None` unless the last rebuild succeeded.
    pub fn lists(&self) -> Option<&NeighbourLists<T>> {
        self.grid.as_ref().map(|_| &self.lists)
    }

    /// The points of the last rebuild, if it succeeded. Its pairs within the cutoff and skin are this rank's share.
    pub fn grid(&self) -> Option<&PointGrid<T>> {
        self.grid.as_ref()
    }

    /// Whether any rank's lists may miss a pair, or any rank has edited its shard. A radius that grows uses up skin as a
    /// move does. Collective.
    pub fn needs_rebuild<P: Particle<T>>(&self, shard: &Shard<P>) -> bool {
        let (positions, lists, boundary) = (positions(shard), &self.lists, self.boundary);
        let growths = shard.all().iter().zip(&self.radii).map(|(particle, &radius)| particle.radius() - radius);
        let growth =
            growths.fold(
                T::zero(),
                |most, growth| if growth.is_finite() { most.max(growth) } else { lists.skin() + T::one() },
            );
        let is_stale = |grid: &PointGrid<T>| {
            let used = || (growth + lists.largest_displacement(&positions, boundary)).into();
            let is_outgrown = !growth.is_zero() && (grid.boundary() != boundary || 2.0 * used() > lists.skin().into());
            is_outgrown || lists.needs_rebuild(&positions, boundary)
        };
        shard.ranks.any(shard.has_edits() || self.grid.as_ref().is_none_or(is_stale))
    }

    /// Moves the particles to their owners, exchanges ghosts and lists the neighbours. Collective.
    ///
    /// # Errors
    /// If the box or a particle is bad, a setting differs between ranks, or a rank has more entries than the cap.
    pub fn rebuild<P: Particle<T> + Serialize + DeserializeOwned>(&mut self, shard: &mut Shard<P>) -> Result<()> {
        self.list(shard, None)
    }

    /// Like [`rebuild`](Self::rebuild), without the pairs for which `is_excluded` holds. It is given their global ids,
    /// the lower first.
    ///
    /// # Errors
    /// As for `rebuild`.
    pub fn rebuild_excluding<P: Particle<T> + Serialize + DeserializeOwned>(
        &mut self,
        shard: &mut Shard<P>,
        is_excluded: impl Fn(u64, u64) -> bool + Sync,
    ) -> Result<()> {
        self.list(shard, Some(&is_excluded))
    }

    fn list<P: Particle<T> + Serialize + DeserializeOwned>(
        &mut self,
        shard: &mut Shard<P>,
        is_excluded: Option<&(dyn Fn(u64, u64) -> bool + Sync)>,
    ) -> Result<()> {
        let (kept, reach) = (self.grid.take(), self.lists.cutoff() + self.lists.skin());
        shard.settle();
        shard.ranks.agree_on("the boundary", self.boundary)?;
        shard.ranks.agree_on("the lists' settings", &self.lists)?;
        let cell_size = if reach > T::zero() && reach.is_finite() { reach } else { T::one() };
        let grid = kept.map_or_else(|| PointGrid::new(cell_size), Ok);
        let mut grid = shard.agree(grid.and_then(|mut grid| grid.set_boundary(self.boundary).map(|()| grid)))?;

        let space = Space::new(&shard.agree(self.boundary.reduced())?);
        let ball = |particle: &P| space.ball(particle.position(), particle.radius().into() + 0.5 * reach.into());
        shard.migrate(|particle| ball(particle).0)?;
        let spans: Vec<_> = shard.owned().iter().map(|particle| (ball(particle).1, false)).collect();
        grid.set_ghosts(Some(shard.borrow_ghosts(&space, &spans)?));

        let (radii, ids): (Vec<_>, _) = (shard.all().iter().map(P::radius).collect(), shard.ids());
        let by_index = is_excluded.map(|by_id| move |i: usize, j: usize| by_id(ids[i].min(ids[j]), ids[i].max(ids[j])));
        let rules = by_index.iter().fold(PairRules::new(), |rules, by_index| rules.excluding(by_index));
        let rules = if radii.iter().all(T::is_zero) { rules } else { rules.with_radii(&radii) };
        shard.agree(grid.rebuild(&positions(shard)).and_then(|()| self.lists.rebuild_with(&grid, rules)))?;
        (self.grid, self.radii) = (Some(grid), radii);
        Ok(())
    }
}

fn positions<T: Scalar, P: Particle<T>>(shard: &Shard<P>) -> Vec<Point3<T>> {
    shard.all().iter().map(P::position).collect()
}
