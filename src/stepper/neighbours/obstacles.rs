//! Where the bounded obstacles are.

use super::boxes::{BoxEnds, FlightBox, cover, horizon};
use super::comoving::Comoving;
use super::envelopes::Envelopes;
use super::pieces::pieces;
use crate::geometry::{Aabb, Image, Periods};
use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::spatial::dynamic_grid::grid::DynamicGrid;
use crate::spatial::index::sections::Index;
use crate::spatial::periodic::{Images, span_of};
use crate::spatial::proxy::Proxy;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::stepper::queue::event::ScheduledEvent;
use crate::support::buffer;
use crate::support::math::{Vec3, max, max_norm};
use crate::support::simd::dispatch;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::ControlFlow::Continue;
use smallvec::SmallVec;

/// One box in the dynamic grid.
#[derive(Clone, Debug, Default)]
struct Entry {
    body: u32,
    /// Around the body's position, if it is only a piece of it.
    piece: Option<Aabb<f64>>,
}

/// What gives the box of an entry.
#[derive(Clone, Debug, Default)]
struct Entries {
    all: Vec<Entry>,
    free: Vec<u32>,
    /// By body.
    of: Vec<SmallVec<[u32; 2]>>,
    ends: BoxEnds,
    envelopes: Envelopes,
}

/// Fixed obstacles lie in the index that every front uses, in the world's coordinates. Kinematic ones are in a dynamic
/// grid, in the spheres' coordinates, and so are fixed ones that were added or moved since the index was built.
#[derive(Clone, Debug)]
pub(crate) struct Obstacles {
    index: Index<f64>,
    /// Holds the spans of its boxes.
    span: Aabb<f64>,
    /// The body of each of its ids.
    owners: Vec<u32>,
    /// By body, whether its boxes in the index still count.
    indexed: Vec<bool>,
    /// The fixed obstacles that were added, moved or removed since, with repeats.
    edited: Vec<u32>,
    moving: DynamicGrid,
    entries: Entries,
    /// Finer cells than the spheres' boxes would only be more cells to visit.
    least_size: f64,
}

impl Entries {
    fn aabb(&self, particles: &Particles, entry: u32, share: f64) -> Aabb<f64> {
        let Entry { body, piece } = &self.all[entry as usize];
        let enveloped = self.envelopes.get(*body).and_then(|envelope| envelope.aabb);
        enveloped.unwrap_or_else(|| self.ends.remainder(particles, *body, piece.as_ref(), share))
    }

    fn add(&mut self, body: u32, piece: Option<Aabb<f64>>) {
        let entry = self.free.pop().unwrap_or(self.all.len() as u32);
        buffer::set_padded(&mut self.all, entry as usize, Entry { body, piece }, Entry::default());
        self.of[body as usize].push(entry);
    }
}

/// The boxes of a fixed obstacle, in the world.
fn fixed_boxes(particles: &Particles, body: u32, size: f64, share: f64) -> impl Iterator<Item = Aabb<f64>> {
    let obstacle = particles.obstacle(body).expect("it is an obstacle");
    let pieces = pieces(obstacle, size);
    let whole = pieces.is_empty().then_some(obstacle.bounds);
    pieces
        .into_iter()
        .chain(whole)
        .map(move |own| cover(particles, body, &particles.present(body), &own, [0.0, share], None))
}

impl Obstacles {
    /// Indexes the fixed ones. The rest are still to be given boxes.
    pub fn new(particles: &Particles, least_size: f64) -> Self {
        let mut obstacles = Self {
            index: Index::default(),
            span: Aabb::empty(),
            owners: Vec::new(),
            indexed: Vec::new(),
            edited: particles.with_role(Role::Obstacle).collect(),
            moving: DynamicGrid::new(least_size, false, &particles.periods),
            entries: Entries::default(),
            least_size,
        };
        obstacles.edited.last().copied().inspect(|&last| obstacles.make_room_for(last));
        obstacles.reindex(particles);
        obstacles
    }

    /// Takes out all that are not indexed, which then need boxes in these coordinates.
    pub fn clear_boxes(&mut self, comoving: Option<Comoving>, periods: &Periods) {
        self.moving = DynamicGrid::new(self.least_size, false, periods);
        self.entries = Entries { ends: BoxEnds::new(comoving.as_slice()), ..Entries::default() };
        self.entries.of.resize(self.indexed.len(), SmallVec::new());
        self.entries.ends.make_room(self.indexed.len());
    }

    pub fn make_room_for(&mut self, body: u32) {
        if self.indexed.len() <= body as usize {
            buffer::resize(&mut self.indexed, body as usize + 1, false);
            buffer::resize(&mut self.entries.of, body as usize + 1, SmallVec::new());
            self.entries.ends.make_room(body as usize + 1);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.index.sections.is_empty() && self.moving.is_empty()
    }

    pub fn are_all_indexed(&self, particles: &Particles) -> bool {
        particles.with_role(Role::Obstacle).all(|body| self.indexed[body as usize])
    }

    #[inline(always)]
    pub fn envelopes(&self) -> &Envelopes {
        &self.entries.envelopes
    }

    /// An obstacle whose envelope is changed needs a new box.
    #[inline(always)]
    pub fn envelopes_mut(&mut self) -> &mut Envelopes {
        &mut self.entries.envelopes
    }

    fn reindex(&mut self, particles: &Particles) {
        let mut fixed = core::mem::take(&mut self.edited);
        fixed.append(&mut self.owners);
        fixed.retain(|&body| particles.role(body) == Role::Obstacle && particles.tag(body).fixed);
        fixed.sort_unstable();
        fixed.dedup();
        let mut proxies = Vec::with_capacity(fixed.len());
        for &body in &fixed {
            for aabb in fixed_boxes(particles, body, self.least_size, 1.0) {
                proxies.push(Proxy::new(aabb, self.owners.len() as u32));
                self.owners.push(body);
            }
        }
        self.index.reset(proxies.len(), 0);
        self.index.add_boxes(&mut proxies, 0, CellSize::Automatic);
        self.span = span_of(&self.index, &particles.periods, f64::INFINITY);
        for body in fixed {
            self.take_out(particles, body);
            self.indexed[body as usize] = true;
        }
    }

    fn take_out(&mut self, particles: &Particles, body: u32) {
        while let Some(entry) = self.entries.of[body as usize].pop() {
            // What is left of a body that has gone may still be rehashed, and any box will do for it.
            let box_of = |entry: u32| match particles.role(self.entries.all[entry as usize].body) {
                Role::Obstacle => self.entries.aabb(particles, entry, 1.0),
                _ => Aabb::at([0.0; 3]),
            };
            self.moving.remove(entry, &box_of);
            self.entries.free.push(entry);
        }
    }

    /// Takes an obstacle out, after it was added, moved or removed. If it is still there it then
    /// needs a box. The index is rebuilt after edits in proportion to its size.
    pub fn note_edit(&mut self, particles: &Particles, body: u32) {
        self.make_room_for(body);
        self.entries.ends.void(body);
        self.take_out(particles, body);
        self.indexed[body as usize] = false;
        if particles.tag(body).fixed {
            self.edited.push(body);
        }
        if 2 * self.edited.len() > self.index.len() + threshold(64, 2) {
            self.reindex(particles);
        }
    }

    /// Gives the obstacle a new box, or that of its envelope, and gives the event that ends it.
    pub fn renew(&mut self, particles: &Particles, body: u32, travel: f64) -> ScheduledEvent {
        if self.indexed[body as usize] {
            return ScheduledEvent::NONE;
        }
        let envelope = self.envelopes().get(body).map(|envelope| envelope.lasts(particles, body));
        let (is_whole, was_whole) =
            (envelope.is_some() || !particles.is_as_given(body), self.entries.of[body as usize].len() == 1);
        let FlightBox { aabb: whole, horizon: end, .. } = self.entries.ends.renew(particles, body, travel);
        if is_whole && !was_whole {
            self.take_out(particles, body);
        }
        if self.entries.of[body as usize].is_empty() {
            let obstacle = particles.obstacle(body).expect("it is an obstacle");
            let pieces = if is_whole { Vec::new() } else { pieces(obstacle, self.least_size) };
            let none = pieces.is_empty().then_some(None);
            pieces.into_iter().map(Some).chain(none).for_each(|piece| self.entries.add(body, piece));
            self.moving.make_room(self.entries.all.len());
        }
        let box_of = |entry| self.entries.aabb(particles, entry, 1.0);
        for &entry in &self.entries.of[body as usize] {
            let is_part = envelope.is_some() || self.entries.all[entry as usize].piece.is_some();
            let aabb = if is_part { box_of(entry) } else { whole };
            let size = max(max_norm(&aabb.size()), self.least_size);
            dispatch!(narrow simd => self.moving.put(simd, entry, &aabb, size, &box_of));
        }
        envelope.map_or(end, |lasts| horizon(particles, body, lasts).0)
    }

    /// The boxes that hold an obstacle until its horizon, in the spheres' coordinates. `None` if it has none in those.
    pub fn boxes_of(&self, particles: &Particles, body: u32) -> Option<SmallVec<[Aabb<f64>; 1]>> {
        if !self.indexed[body as usize] {
            return Some(
                self.entries.of[body as usize].iter().map(|&entry| self.entries.aabb(particles, entry, 1.0)).collect(),
            );
        }
        self.entries.ends.comoving.is_none().then(|| fixed_boxes(particles, body, self.least_size, 1.0).collect())
    }

    /// One box that does so, in the world and in the spheres' coordinates.
    pub fn aabbs(&self, particles: &Particles, body: u32) -> [Aabb<f64>; 2] {
        let (ends, enveloped) = (&self.entries.ends, self.envelopes().get(body).and_then(|envelope| envelope.aabb));
        match enveloped {
            Some(aabb) => [aabb; 2],
            // A fixed one sweeps through all of comoving coordinates, along the open axes.
            None if self.indexed[body as usize] && ends.comoving.is_some() => {
                let in_world = ends.in_world(particles, body);
                let open = particles.periods.tilted().map_or(particles.periods.open_axes(), |_| Vec3::repeat(1.0));
                [in_world, in_world.grown((open * 1e300).into())]
            }
            None => [ends.in_world(particles, body), ends.aabb(particles, body)],
        }
    }

    /// Visits at least each obstacle and image whose box overlaps one that is given in the world and in the spheres'
    /// coordinates, perhaps more than once.
    pub fn search(
        &self,
        [in_world, aabb]: &[Aabb<f64>; 2],
        (periods, overhang): (&Periods, f64),
        scratch: &mut Candidates,
        visit: &mut dyn FnMut(u32, Image),
    ) {
        // The coordinates differ only along open directions, so what they hold has the same periodic heights in both.
        let span = periods.span_within(in_world, overhang);
        let span = if periods.slanted().is_some() { span.intersection(&periods.span(aabb)) } else { span };
        for image in Images::new(&span, (self.index.len() > 0).then_some(&self.span), periods) {
            let _ = self.index.for_each_id(&in_world.translated(&-periods.shift(image)), &mut 0, |id| {
                let body = self.owners[id as usize];
                if self.indexed[body as usize] {
                    visit(body, image);
                }
                Continue(())
            });
        }
        if !self.moving.is_empty() {
            self.moving.search_span([aabb, &span], scratch, &mut |entry, image| {
                visit(self.entries.all[entry as usize].body, image)
            });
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

    /// Panics unless each obstacle is in the index or in the grid, with boxes that hold it.
    pub fn validate(&self, particles: &Particles) {
        let moving = particles.with_role(Role::Obstacle).filter(|&body| !self.indexed[body as usize]);
        assert!(moving.clone().all(|body| !self.entries.of[body as usize].is_empty()), "an obstacle has no box");
        let mut entries: Vec<_> = moving.flat_map(|body| self.entries.of[body as usize].clone()).collect();
        entries.sort_unstable();
        self.moving.validate(&entries, &|entry| self.entries.aabb(particles, entry, 0.5));
        self.index.validate();
        let (boxes, mut held) = (self.index.boxes(), alloc::collections::BTreeMap::<_, Vec<_>>::new());
        for (at, body) in (0..self.index.len()).map(|at| (at, self.owners[boxes.ids[at] as usize])) {
            if self.indexed[body as usize] {
                held.entry(body).or_default().push(boxes.aabb(at));
            }
        }
        assert_eq!(held.len(), self.indexed_count());
        for (body, boxes) in held {
            assert!(
                particles.role(body) == Role::Obstacle && particles.tag(body).fixed,
                "body {body} is wrongly indexed"
            );
            let is_held = |own| boxes.iter().any(|aabb: &Aabb<f64>| aabb.contains(&own));
            assert!(fixed_boxes(particles, body, self.least_size, 0.5).all(is_held), "body {body} is out of its boxes");
        }
    }
}
