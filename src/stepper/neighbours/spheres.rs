//! Where the dynamic spheres are: in boxes along their flights, or in Verlet lists.

use super::boxes::{BoxEnds, FlightBox};
use super::comoving::Comoving;
use crate::geometry::Aabb;
use crate::narrow_phase::quadratic::Quadratic;
use crate::spatial::dynamic_grid::candidates::Candidates;
use crate::spatial::dynamic_grid::grid::DynamicGrid;
use crate::spatial::periodic::for_each_overlap;
use crate::spatial::verlet::{VerletList, VerletLists};
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::support::math::{Vec3, max_norm, min};
use crate::support::simd::{dispatch, set_lanes};
use alloc::vec::Vec;
use core::ops::ControlFlow::{Break, Continue};
use fearless_simd::Simd;

/// A sphere that has to predict anyway takes a new list from this share of the way to the edge of
/// its old one, squared, and so spares an event.
const EARLY_RENEWAL: f64 = 0.8;
/// Verlet lists leave room for the spheres to grow by this share. Then they are all made afresh.
const ROOM_TO_GROW: f64 = 0.01;

/// All at once they come from the sorted grid. One at a time they are kept in a dynamic one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spheres {
    pub grid: DynamicGrid,
    /// Empty while the spheres have boxes.
    pub lists: VerletLists,
    /// The factor of growth that the lists leave room for.
    swelling: f64,
    pub ends: BoxEnds,
}

impl Spheres {
    /// Gives each sphere a box of the length that `travel` says, and tells `boxed`.
    pub fn in_boxes(
        particles: &Particles,
        coordinates: &[Comoving],
        typical_size: f64,
        travel: impl Fn(u32) -> f64,
        mut boxed: impl FnMut(u32, &FlightBox),
    ) -> Self {
        let (mut grid, mut ends) =
            (DynamicGrid::new(typical_size, false, &particles.periods), BoxEnds::new(coordinates));
        ends.make_room(particles.index_end());
        grid.make_room(particles.index_end());
        let renew = |sphere| {
            let new = ends.renew(particles, sphere, travel(sphere));
            boxed(sphere, &new);
            (sphere, new.size)
        };
        let sizes: Vec<_> = particles.with_role(Role::Sphere).map(renew).collect();
        grid.overhang = particles.overhang(particles.with_role(Role::Sphere));
        grid.fill(sizes.into_iter(), &|sphere| ends.aabb(particles, sphere));
        Self { grid, lists: VerletLists::default(), swelling: 1.0, ends }
    }

    /// `None` if a list overflows. Every sphere must suit lists of this skin.
    pub fn in_verlet_lists(particles: &Particles, skin: f64) -> Option<Self> {
        let spheres: Vec<_> = particles.with_role(Role::Sphere).collect();
        let centres = (0..particles.index_end() as u32).map(|body| particles.present(body).position());
        let (mut lists, swelling) = (VerletLists::new(skin, centres), room_to_grow(particles));
        spheres.iter().all(|&sphere| is_near_origin(&lists.centre(sphere), skin)).then_some(())?;
        let boxes: Vec<_> =
            (0..particles.index_end() as u32).map(|body| list_box(&lists, swelling, particles, body)).collect();
        let box_of = |sphere: u32| boxes[sphere as usize];
        let linked = for_each_overlap(&spheres, &box_of, (&particles.periods, f64::INFINITY), &mut |a, b, image| {
            let from = lists.centre(a) - particles.periods.shift(image);
            let near = lists.is_near(&from, b, (particles.first_radius(a) + particles.first_radius(b)) * swelling);
            if near && lists.link(a, b).is_none() { Break(()) } else { Continue(()) }
        });
        linked.continue_value()?;
        let mut grid = DynamicGrid::new(3.0 * skin, true, &particles.periods);
        grid.make_room(particles.index_end());
        grid.fill(spheres.iter().map(|&sphere| (sphere, 2.0 * particles.radius(sphere) + skin)), &box_of);
        Some(Self { grid, lists, swelling, ends: BoxEnds::default() })
    }

    /// Verlet lists know nothing of gravity, filters or sensors, and see only a neighbour's nearest
    /// image. Sizes far from the skin would waste or overflow them.
    pub fn suit_verlet_lists(
        particles: &Particles,
        skin: f64,
        swelling: f64,
        mut spheres: impl Iterator<Item = u32>,
    ) -> bool {
        let suits = |radius: f64| {
            let roomy = particles.periods.sides.iter().all(|&side| side == 0.0 || side > 4.0 * radius + 4.5 * skin);
            roomy && (0.125 * skin..4.0 * skin).contains(&radius)
        };
        let plain = particles.gravity == Vec3::zeros() && particles.sensor_count == 0 && !particles.filtered;
        plain && (1e-30..1e30).contains(&skin) && spheres.all(|sphere| suits(particles.first_radius(sphere) * swelling))
    }

    #[inline(always)]
    pub fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    /// For a body of any role that has just been added.
    pub fn make_room_for(&mut self, particles: &Particles, body: u32) {
        self.grid.make_room(particles.index_end());
        if self.has_lists() { self.lists.make_room_for(body) } else { self.ends.make_room(particles.index_end()) }
    }

    pub fn aabb(&self, particles: &Particles, sphere: u32) -> Aabb<f64> {
        box_of(&self.lists, self.swelling, &self.ends, particles)(sphere)
    }

    /// The factor of growth that Verlet lists leave room for: its own, or else new ones.
    pub fn room_to_grow(&self, particles: &Particles) -> f64 {
        if self.has_lists() && !self.have_outgrown_lists(particles) { self.swelling } else { room_to_grow(particles) }
    }

    #[inline(always)]
    fn time_to_grow(&self, particles: &Particles) -> f64 {
        (self.swelling - particles.swelling(particles.now)) / particles.growth_rate
    }

    /// Whether the spheres are about to be larger than their Verlet lists allow.
    pub fn have_outgrown_lists(&self, particles: &Particles) -> bool {
        particles.growth_rate != 0.0 && particles.swelling(particles.now) * (1.0 + 0.01 * ROOM_TO_GROW) > self.swelling
    }

    #[inline(never)]
    pub fn renew_box(&mut self, particles: &Particles, sphere: u32, travel: f64) -> FlightBox {
        debug_assert!(!self.has_lists());
        dispatch!(narrow simd => {
            let new = self.ends.renew(particles, sphere, travel);
            self.grid.overhang = particles.overhang([sphere]);
            self.grid.put(simd, sphere, &new.aabb, new.size, &|sphere| self.ends.aabb(particles, sphere));
            new
        })
    }

    /// For a sphere that has started a flight, and has to wait for its box while another takes one.
    #[inline(always)]
    pub fn void_box(&mut self, sphere: u32) {
        self.ends.void(sphere);
    }

    pub fn is_near_edge_of_list(&self, particles: &Particles, sphere: u32) -> bool {
        let moved = particles.present(sphere).position() - self.lists.centre(sphere);
        moved.norm_squared() > EARLY_RENEWAL * 0.25 * self.lists.skin * self.lists.skin
    }

    /// How long until the sphere, which is in this state now, has moved half the skin or outgrown its list.
    #[inline(always)]
    pub fn list_lifetime(&self, particles: &Particles, sphere: u32, present: &Flight) -> f64 {
        let moved = present.position() - self.lists.centre(sphere);
        let leaves = Quadratic::new(&moved, &present.velocity(), 0.5 * self.lists.skin).exit();
        if particles.growth_rate != 0.0 { min(self.time_to_grow(particles).abs(), leaves) } else { leaves }
    }

    /// Whether a flight that starts now surely outlasts the sphere's list.
    #[inline(always)]
    pub fn list_ends_first(&self, particles: &Particles, sphere: u32) -> bool {
        particles.lasts_within(&self.lists.cover(&self.lists.centre(sphere), 0.0))
    }

    /// Centres a sphere's Verlet list on it. After `None` the lists are unfit for use.
    #[inline(never)]
    pub fn renew_list(&mut self, particles: &Particles, sphere: u32, scratch: &mut Candidates) -> Option<()> {
        dispatch!(narrow simd => self.renew_list_with(simd, particles, sphere, scratch))
    }

    #[inline(always)]
    fn renew_list_with<S: Simd>(
        &mut self,
        simd: S,
        particles: &Particles,
        sphere: u32,
        scratch: &mut Candidates,
    ) -> Option<()> {
        let (swelling, Self { grid, lists, .. }) = (self.swelling, self);
        let radius = particles.first_radius(sphere) * swelling;
        let (mut new, centre) =
            (VerletList::new(sphere), lists.recentre(sphere, &particles.present(sphere).position()));
        is_near_origin(&centre, lists.skin).then_some(())?;
        let aabb = lists.cover(&centre, radius);
        for image in grid.images(&particles.periods.span(&aabb)) {
            let shift = particles.periods.shift(image);
            grid.search_with(simd, &aabb, &shift, scratch);
            let from = centre - shift;
            for group in scratch.ids().chunks(32) {
                let is_near = |other: u32| {
                    lists.is_near(&from, other, radius + particles.first_radius(other) * swelling) & (other != sphere)
                };
                let near = group.iter().rev().fold(0, |mask, &other| mask << 1 | u32::from(is_near(other)));
                for other in set_lanes(near).map(|lane| group[lane]) {
                    // A search may repeat a sphere.
                    if new.find(other) == 0 {
                        new.push(other)?;
                    }
                }
            }
        }
        lists.replace(sphere, &new)?;
        grid.put(simd, sphere, &aabb, 2.0 * radius + lists.skin, &|sphere| {
            list_box(lists, swelling, particles, sphere)
        });
        Some(())
    }

    pub fn remove(&mut self, particles: &Particles, sphere: u32) {
        if self.has_lists() {
            let emptied = self.lists.replace(sphere, &VerletList::new(sphere));
            debug_assert!(emptied.is_some(), "an empty list fills no other");
        }
        self.grid.remove(sphere, &box_of(&self.lists, self.swelling, &self.ends, particles));
    }

    pub fn rehash(&mut self, particles: &Particles) {
        self.grid.rehash_all(&box_of(&self.lists, self.swelling, &self.ends, particles));
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        if self.has_lists() {
            self.lists.prefetch(body);
        } else {
            self.grid.prefetch_place(body);
            self.ends.prefetch(body);
        }
    }

    /// Panics unless each sphere is in the grid, and in a Verlet list that leaves nobody out.
    #[cfg(feature = "internals")]
    pub fn validate(&self, particles: &Particles) {
        let spheres: Vec<_> = particles.with_role(Role::Sphere).collect();
        if !self.has_lists() {
            return self.grid.validate(&spheres, &|sphere| self.ends.remainder(particles, sphere, None, 0.5));
        }
        assert!(Self::suit_verlet_lists(particles, self.lists.skin, self.swelling, spheres.iter().copied()));
        self.grid.validate(&spheres, &|sphere| self.aabb(particles, sphere));
        self.lists.validate();
        for (at, &sphere) in spheres.iter().enumerate() {
            let list = self.lists.of(sphere);
            let moved = (particles.present(sphere).position() - self.lists.centre(sphere)).norm();
            assert!(moved <= 0.5 * self.lists.safe_skin(), "sphere {sphere} has left its Verlet list");
            assert!(list.neighbours().iter().all(|&other| particles.role(other) == Role::Sphere));
            for &other in &spheres[..at] {
                let apart =
                    particles.periods.nearest_image(self.lists.centre(other) - self.lists.centre(sphere)).norm();
                let within = particles.radius(sphere) + particles.radius(other) + self.lists.skin;
                assert!(apart > within || list.find(other) != 0, "sphere {sphere} doesn't list {other}");
            }
        }
    }
}

fn room_to_grow(particles: &Particles) -> f64 {
    if particles.growth_rate != 0.0 { particles.swelling(particles.now) * (1.0 + ROOM_TO_GROW) } else { 1.0 }
}

/// Any farther out, and a list's centre would be too coarse.
fn is_near_origin(centre: &Vec3, skin: f64) -> bool {
    max_norm(centre) < 5e5 * skin
}

#[inline(always)]
fn list_box(lists: &VerletLists, swelling: f64, particles: &Particles, sphere: u32) -> Aabb<f64> {
    lists.cover(&lists.centre(sphere), particles.radii[sphere as usize] * swelling)
}

fn box_of(lists: &VerletLists, swelling: f64, ends: &BoxEnds, particles: &Particles) -> impl Fn(u32) -> Aabb<f64> {
    move |sphere| {
        if lists.is_empty() { ends.aabb(particles, sphere) } else { list_box(lists, swelling, particles, sphere) }
    }
}
