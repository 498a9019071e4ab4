//! Where the bounded obstacles are.

use super::boxes::{BoxEnds, FlightBox};
use crate::geometry::{Aabb, Image, Periods};
use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::spatial::dynamic_grid::grid::DynamicGrid;
use crate::spatial::index::sections::Index;
use crate::spatial::periodic::Images;
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::stepper::particles::state::{Particles, Role};
use crate::support::buffer;
use crate::support::math::{max, max_norm};
use crate::support::simd::dispatch;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;

/// Fixed obstacles lie in the index that every front uses. Kinematic ones are in a dynamic grid,
/// and so are fixed ones that were added or moved since the index was built.
#[derive(Clone, Debug)]
pub(crate) struct Obstacles {
    index: Index<f64>,
    /// By body, whether its box in the index still counts.
    indexed: Vec<bool>,
    /// The fixed obstacles that were added, moved or removed since, with repeats.
    edited: Vec<u32>,
    moving: DynamicGrid,
    ends: BoxEnds,
    /// Finer cells than the spheres' boxes would only be more cells to visit.
    least_size: f64,
}

impl Obstacles {
    /// Indexes the fixed ones. The rest are still to be given boxes.
    pub fn new(particles: &Particles, least_size: f64) -> Self {
        let mut obstacles = Self {
            index: Index::default(),
            indexed: Vec::new(),
            edited: particles.with_role(Role::Obstacle).collect(),
            moving: DynamicGrid::new(least_size, false),
            ends: BoxEnds::default(),
            least_size,
        };
        obstacles.edited.last().copied().inspect(|&last| obstacles.make_room_for(last));
        obstacles.reindex(particles);
        obstacles
    }

    pub fn make_room_for(&mut self, body: u32) {
        if self.indexed.len() <= body as usize {
            buffer::resize(&mut self.indexed, body as usize + 1, false);
            self.moving.make_room(body as usize + 1);
            self.ends.make_room(body as usize + 1);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.index.sections.is_empty() && self.moving.is_empty()
    }

    fn reindex(&mut self, particles: &Particles) {
        let mut fixed = core::mem::take(&mut self.edited);
        fixed.extend(&self.index.boxes().ids[..self.index.len()]);
        fixed.retain(|&body| particles.role(body) == Role::Obstacle && particles.tag(body).fixed);
        fixed.sort_unstable();
        fixed.dedup();
        let box_of = |body: u32| self.ends.aabb(particles, body);
        let mut proxies: Vec<_> = fixed.iter().map(|&body| Proxy::new(box_of(body), body)).collect();
        self.index.reset(proxies.len(), 0);
        self.index.add_boxes(&mut proxies, 0, CellSize::Automatic);
        for body in fixed {
            self.moving.remove(body, &box_of);
            self.indexed[body as usize] = true;
        }
    }

    /// Takes an obstacle out, after it was added, moved or removed. If it is still there it then
    /// needs a box. The index is rebuilt after edits in proportion to its size.
    pub fn note_edit(&mut self, particles: &Particles, body: u32) {
        self.make_room_for(body);
        self.moving.remove(body, &|body| self.ends.aabb(particles, body));
        self.indexed[body as usize] = false;
        if particles.tag(body).fixed {
            self.edited.push(body);
        }
        if 2 * self.edited.len() > self.index.len() + threshold(64, 2) {
            self.reindex(particles);
        }
    }

    /// Gives the obstacle a new box.
    pub fn renew(&mut self, particles: &Particles, body: u32, travel: f64) -> FlightBox {
        let new = self.ends.renew(particles, body, travel);
        if !self.indexed[body as usize] {
            let size = max(max_norm(&new.aabb.size()), self.least_size);
            let box_of = |body| self.ends.aabb(particles, body);
            dispatch!(narrow simd => self.moving.put(simd, body, &new.aabb, size, &box_of));
        }
        new
    }

    pub fn aabb(&self, particles: &Particles, body: u32) -> Aabb<f64> {
        self.ends.aabb(particles, body)
    }

    /// Visits at least each obstacle and image whose box overlaps `aabb`, perhaps more than once.
    pub fn search(
        &self,
        aabb: &Aabb<f64>,
        periods: &Periods,
        scratch: &mut Candidates,
        visit: &mut dyn FnMut(u32, Image),
    ) {
        for image in Images::new(aabb, (self.index.len() > 0).then(|| self.index.bounds()).as_ref(), periods) {
            let _ = self.index.for_each_id(&aabb.translated(&-periods.shift(image)), &mut 0, |body| {
                if self.indexed[body as usize] {
                    visit(body, image);
                }
                Continue(())
            });
        }
        if !self.moving.is_empty() {
            self.moving.search(aabb, periods, scratch, visit);
        }
    }
}

#[cfg(feature = "internals")]
impl Obstacles {
    pub fn rehashed(&self) -> usize {
        self.moving.rehashed
    }

    pub fn indexed_count(&self) -> usize {
        self.indexed.iter().filter(|&&indexed| indexed).count()
    }

    /// Panics unless each obstacle is in the index or in the grid, with a box that holds it.
    pub fn validate(&self, particles: &Particles) {
        let box_of = |body| self.ends.remainder(particles, body, 0.5);
        let moving: Vec<_> = particles.with_role(Role::Obstacle).filter(|&body| !self.indexed[body as usize]).collect();
        self.moving.validate(&moving, &box_of);
        self.index.validate();
        let boxes = self.index.boxes();
        let live = (0..self.index.len()).filter(|&at| self.indexed[boxes.ids[at] as usize]);
        assert_eq!(live.clone().count(), self.indexed_count());
        for (body, aabb) in live.map(|at| (boxes.ids[at], boxes.aabb(at))) {
            let is_fixed = particles.role(body) == Role::Obstacle && particles.tag(body).fixed;
            assert!(is_fixed && aabb.contains(&box_of(body)), "body {body} is wrongly indexed");
        }
    }
}
