//! The bodies, and the time.

use super::clock::Instant;
use super::flight::{Flight, walls_around};
use super::sensors::SensorOverlaps;
use crate::geometry::{Aabb, Collider, Filter, Periods, Pose, Surface, Tag};
use crate::support::buffer;
use crate::support::math::{Vec3, max, min};
use crate::support::simd::prefetch;
use alloc::{boxed::Box, sync::Arc, vec::Vec};

/// A checked body, as the stepper takes it.
pub(crate) struct BodyDefinition {
    pub collider: Collider<'static>,
    /// With its pose. The collider is then its box.
    pub mesh: Option<(Arc<Surface>, Pose)>,
    pub position: Vec3,
    pub velocity: Vec3,
    /// Infinite unless it is a dynamic sphere.
    pub mass: f64,
    pub restitution: f64,
    pub tag: Tag,
    pub sensor: bool,
}

/// Of two bodies, the one whose role comes first is the pair's mover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// Dynamic.
    Sphere,
    /// Fixed or kinematic, and bounded.
    Obstacle,
    HalfSpace,
    #[default]
    Removed,
}

/// What only a body's own collisions read. Half a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Particle {
    /// Infinite unless it is dynamic.
    pub mass: f64,
    pub restitution: f64,
    /// From its last collision to the start of its flight.
    pub since_hit: f64,
    /// Collisions in a row after next to no flight.
    pub stalls: u32,
    /// Collisions in a row after a very short flight.
    pub rattles: u16,
    pub role: Role,
    pub sensor: bool,
}

/// The shape of an obstacle or half-space.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// With its frame at the origin.
    pub collider: Collider<'static>,
    /// With its pose, as seen from there. The collider is then its box.
    pub mesh: Option<Box<(Arc<Surface>, Pose)>>,
    /// From the body's position to that frame.
    pub offset: Vec3,
    /// From the body's position.
    pub bounds: Aabb<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Particles {
    pub now: Instant,
    pub gravity: Vec3,
    pub periods: Periods,
    /// One over each period, or zero.
    pub per_side: Vec3,
    /// Where flights expire.
    walls: Aabb<f64>,
    // By body.
    pub flights: Vec<Flight>,
    pub records: Vec<Particle>,
    /// Of a sphere, or of a ball around an obstacle's position that holds it.
    pub radii: Vec<f64>,
    /// Bodies past its end are open to all.
    tags: Vec<Tag>,
    /// Where each obstacle is in `obstacles`. Bodies past its end are spheres.
    obstacle_slots: Vec<u32>,
    obstacles: Vec<Obstacle>,
    free_bodies: Vec<u32>,
    free_obstacles: Vec<u32>,
    pub half_spaces: Vec<u32>,
    pub overlaps: SensorOverlaps,
    /// Stands in for the radius of a body that has none. It is taken from the scene at the start and
    /// whenever the spheres have doubled, never by tuning.
    default_size: f64,
    /// How many spheres there were then.
    pub sized_for: usize,
    pub sphere_count: usize,
    pub sensor_count: usize,
    /// Whether any sphere ever had a filter.
    pub filtered: bool,
    /// Whether any body did.
    any_filter: bool,
    /// The least and greatest radius that any sphere ever had.
    radius_range: [f64; 2],
}

impl Particles {
    pub fn new(gravity: Vec3, periods: Periods, capacity: usize) -> Self {
        Self {
            now: Instant::default(),
            gravity,
            periods,
            per_side: periods.sides.map(|side| if side > 0.0 { 1.0 / side } else { 0.0 }),
            walls: walls_around(&periods),
            flights: Vec::with_capacity(capacity),
            records: Vec::with_capacity(capacity),
            radii: Vec::with_capacity(capacity),
            tags: Vec::new(),
            obstacle_slots: Vec::new(),
            obstacles: Vec::new(),
            free_bodies: Vec::new(),
            free_obstacles: Vec::new(),
            half_spaces: Vec::new(),
            overlaps: SensorOverlaps::default(),
            default_size: 1.0,
            sized_for: 0,
            sphere_count: 0,
            sensor_count: 0,
            filtered: false,
            any_filter: false,
            radius_range: [f64::INFINITY, 0.0],
        }
    }

    /// One more than the greatest index ever used.
    #[inline(always)]
    pub fn index_end(&self) -> usize {
        self.records.len()
    }

    pub fn len(&self) -> usize {
        self.index_end() - self.free_bodies.len()
    }

    pub fn contains(&self, body: usize) -> bool {
        self.records.get(body).is_some_and(|particle| particle.role != Role::Removed)
    }

    /// The index that the next body gets.
    pub fn vacancy(&self) -> usize {
        self.free_bodies.last().map_or(self.index_end(), |&body| body as usize)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = u32> {
        (0..self.index_end() as u32).filter(move |&body| self.role(body) == role)
    }

    #[inline(always)]
    pub fn role(&self, body: u32) -> Role {
        self.records[body as usize].role
    }

    #[inline(always)]
    pub fn tag(&self, body: u32) -> &Tag {
        self.tags.get(body as usize).unwrap_or(&Tag::OPEN)
    }

    /// The radius of every sphere, if they are known to share one.
    #[inline(always)]
    pub fn common_radius(&self) -> Option<f64> {
        (self.radius_range[0] == self.radius_range[1]).then_some(self.radius_range[0])
    }

    /// Spares a load where all spheres are alike.
    #[inline(always)]
    pub fn sphere_radius(&self, sphere: u32) -> f64 {
        self.common_radius().unwrap_or_else(|| self.radii[sphere as usize])
    }

    /// What the guards measure a sphere of this radius by.
    #[inline(always)]
    pub fn size(&self, radius: f64) -> f64 {
        if radius > 0.0 { radius } else { self.default_size }
    }

    /// What a body's flights are measured by, and so their rounding. A point's is small but not zero,
    /// or it would take ever shorter flights on its way to the origin.
    #[inline(always)]
    pub fn flight_radius(&self, body: u32) -> f64 {
        let radius = self.radii[body as usize];
        if radius > 0.0 { radius } else { 1e-6 * self.default_size }
    }

    /// The flights of points depend on it, so they start afresh. All caches must be rebuilt then.
    pub fn set_default_size(&mut self, size: f64) {
        (self.default_size, self.sized_for) = (size, self.sphere_count);
        for body in 0..self.index_end() as u32 {
            if self.role(body) <= Role::Obstacle && self.radii[body as usize] == 0.0 && !self.tag(body).fixed {
                self.restart(body);
            }
        }
    }

    /// `None` for a dynamic sphere.
    #[inline(always)]
    pub fn obstacle(&self, body: u32) -> Option<&Obstacle> {
        (self.role(body) != Role::Sphere).then(|| &self.obstacles[self.obstacle_slots[body as usize] as usize])
    }

    #[inline(always)]
    pub fn gravity_on(&self, body: u32) -> Vec3 {
        if self.role(body) == Role::Sphere { self.gravity } else { Vec3::zeros() }
    }

    #[inline(always)]
    pub fn flight_at(&self, body: u32, time: Instant) -> Flight {
        self.flights[body as usize].at(time, &self.gravity_on(body))
    }

    /// The position, which may be a little outside the periodic box, and the velocity.
    #[inline(always)]
    pub fn present(&self, body: u32) -> Flight {
        self.flight_at(body, self.now)
    }

    /// How long ago its flight began.
    #[inline(always)]
    pub fn age(&self, body: u32) -> f64 {
        self.now.since(self.flights[body as usize].start())
    }

    #[inline(always)]
    pub fn since_hit(&self, body: u32) -> f64 {
        self.records[body as usize].since_hit + self.age(body)
    }

    /// When the flight of a bounded body expires. It may give `None` instead if that is more than
    /// `unless_over` from now.
    #[inline(always)]
    pub fn expiry(&self, body: u32, unless_over: f64) -> Option<Instant> {
        let (flight, radius) = (&self.flights[body as usize], self.flight_radius(body));
        let duration = flight.duration(radius, &self.gravity_on(body), &self.walls, self.age(body) + unless_over)?;
        Some(flight.start().after(duration))
    }

    /// Whether a flight that starts now and keeps its centre in `region`, which is no more than a
    /// few radii wide, surely doesn't expire.
    #[inline(always)]
    pub fn lasts_within(&self, region: &Aabb<f64>) -> bool {
        self.walls.contains(region)
    }

    /// Whether the pair has sensor events, or `None` if it has no events at all.
    #[inline(always)]
    pub fn may_meet(&self, body: u32, partner: u32) -> Option<bool> {
        let (own, other) = (&self.records[body as usize], &self.records[partner as usize]);
        let (sensing, mover) = (own.sensor || other.sensor, own.role.min(other.role));
        let unfiltered = mover == Role::Sphere && !self.any_filter;
        let allowed = body != partner && (unfiltered || self.tag(body).allows(self.tag(partner)));
        (allowed && (mover == Role::Sphere || (sensing && mover == Role::Obstacle))).then_some(sensing)
    }

    /// Gives the body's index.
    pub fn insert(&mut self, definition: BodyDefinition) -> u32 {
        let BodyDefinition { collider, mesh, position, velocity, mass, restitution, tag, sensor } = definition;
        let at = self.vacancy();
        if self.free_bodies.pop().is_none() {
            buffer::resize(&mut self.flights, at + 1, Flight::default());
            buffer::resize(&mut self.records, at + 1, Particle::default());
            buffer::resize(&mut self.radii, at + 1, 0.0);
        }
        let (body, mut radius) = (at as u32, collider.shape.radius);
        let role = if mass.is_finite() {
            debug_assert!(collider.is_ball());
            self.radius_range = [min(radius, self.radius_range[0]), max(radius, self.radius_range[1])];
            self.filtered |= tag != Tag::OPEN;
            self.sphere_count += 1;
            Role::Sphere
        } else if collider.plane_normal().is_some() {
            self.half_spaces.push(body);
            Role::HalfSpace
        } else {
            radius = collider.bounding_radius(&position);
            Role::Obstacle
        };
        if role != Role::Sphere {
            self.insert_obstacle(at, &collider, mesh, &position);
        }
        self.any_filter |= tag.filter != Filter::ALL;
        if tag != *self.tag(body) {
            buffer::set_padded(&mut self.tags, at, tag, Tag::OPEN);
        }
        self.records[at] = Particle { mass, restitution, role, sensor, ..Particle::default() };
        self.radii[at] = radius;
        self.sensor_count += usize::from(sensor);
        self.overlaps.note_added(body, role == Role::HalfSpace);
        self.redirect(body, position, velocity);
        body
    }

    fn insert_obstacle(&mut self, at: usize, collider: &Collider, mesh: Option<(Arc<Surface>, Pose)>, position: &Vec3) {
        let seen = |pose: Pose| Pose { translation: pose.translation - collider.origin(), ..pose };
        let obstacle = Obstacle {
            collider: collider.relative_to(&collider.origin(), 1.0).detached(),
            mesh: mesh.map(|(surface, pose)| Box::new((surface, seen(pose)))),
            offset: collider.origin() - position,
            bounds: collider.relative_to(position, 1.0).rough_bounds(),
        };
        let slot = self.free_obstacles.pop().unwrap_or(self.obstacles.len() as u32);
        match self.obstacles.get_mut(slot as usize) {
            Some(vacant) => *vacant = obstacle,
            None => self.obstacles.push(obstacle),
        }
        buffer::set_padded(&mut self.obstacle_slots, at, slot, 0);
    }

    pub fn remove(&mut self, body: u32) {
        debug_assert!(self.contains(body as usize));
        self.overlaps.forget(body);
        let particle = core::mem::take(&mut self.records[body as usize]);
        match particle.role {
            Role::Sphere => self.sphere_count -= 1,
            _ => {
                let slot = self.obstacle_slots[body as usize];
                self.obstacles[slot as usize].mesh = None;
                self.free_obstacles.push(slot);
            }
        }
        if particle.role == Role::HalfSpace {
            self.half_spaces.retain(|&other| other != body);
        }
        self.sensor_count -= usize::from(particle.sensor);
        self.free_bodies.push(body);
    }

    /// Starts a flight that has no past, as after an edit.
    pub fn redirect(&mut self, body: u32, position: Vec3, velocity: Vec3) {
        let particle = &mut self.records[body as usize];
        *particle = Particle { since_hit: f64::INFINITY, stalls: 0, rattles: 0, ..*particle };
        self.launch(body, position, velocity);
    }

    /// Starts a new flight that carries on from the old one.
    pub fn restart(&mut self, body: u32) {
        let present = self.present(body);
        self.records[body as usize].since_hit = self.since_hit(body);
        self.launch(body, present.position(), present.velocity());
    }

    /// Starts the flight after a collision. It doesn't wrap, so that two spheres stay side by side.
    #[inline(always)]
    pub fn deflect(&mut self, sphere: u32, position: Vec3, velocity: Vec3) {
        debug_assert!(self.role(sphere) == Role::Sphere && velocity.iter().all(|x| x.is_finite()));
        self.flights[sphere as usize] = Flight::new(position, velocity, self.now);
        self.records[sphere as usize].since_hit = 0.0;
    }

    fn launch(&mut self, body: u32, position: Vec3, velocity: Vec3) {
        let wrapped = self.periods.wrap(position);
        for a in (0..3).filter(|&a| wrapped[a] != position[a]) {
            self.overlaps.note_wrap(body, a, libm::round((position[a] - wrapped[a]) / self.periods.sides[a]) as i64);
        }
        self.flights[body as usize] = Flight::new(wrapped, velocity, self.now);
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.flights.as_ptr().wrapping_add(body as usize));
        prefetch(self.records.as_ptr().wrapping_add(body as usize));
        prefetch(self.radii.as_ptr().wrapping_add(body as usize));
    }

    /// Panics unless the counts and lists agree with the bodies, and no flight has expired.
    #[cfg(feature = "internals")]
    pub fn validate(&self) {
        let sorted = |list: &[u32]| alloc::collections::BTreeSet::from_iter(list.iter().copied());
        assert_eq!(self.with_role(Role::Sphere).count(), self.sphere_count);
        assert_eq!(self.records.iter().filter(|particle| particle.sensor).count(), self.sensor_count);
        assert!(self.with_role(Role::Removed).eq(sorted(&self.free_bodies)));
        assert!(self.with_role(Role::HalfSpace).eq(sorted(&self.half_spaces)));
        assert_eq!(self.obstacles.len() - self.free_obstacles.len(), self.len() - self.sphere_count);
        for body in self.with_role(Role::Sphere).chain(self.with_role(Role::Obstacle)) {
            let flight = &self.flights[body as usize];
            assert!(flight.0.iter().all(|x| x.is_finite()) && flight.start() <= self.now, "body {body}: {flight:?}");
            assert!(self.expiry(body, 0.0).is_none_or(|expiry| expiry >= self.now), "the flight of {body} has expired");
            for (partner, image) in self.overlaps.of(body) {
                assert!(
                    self.may_meet(body, partner) == Some(true)
                        && self.overlaps.contains(partner, body, crate::geometry::opposite(image))
                );
            }
        }
    }
}
