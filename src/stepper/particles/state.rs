//! The bodies, and the time.

use super::clock::Instant;
use super::flight::{Flight, Walls};
use super::frame::Frame;
use super::obstacle::Obstacle;
use super::particle::{BodyDefinition, Flags, Particle, Role};
use super::rest::{Hop, Load, Meter, Mode, Power, Rest};
use super::sensors::SensorOverlaps;
use super::spin::Spin;
use super::windings::Windings;
use crate::geometry::{Filter, Material, Periods, Tag};
use crate::support::buffer;
use crate::support::math::{Vec3, max, min};
use crate::support::simd::prefetch;
use alloc::{collections::VecDeque, vec::Vec};

static FREE: Rest = Rest::FREE;

#[derive(Clone, Debug)]
pub(crate) struct Particles {
    pub now: Instant,
    /// As it is felt in the frame.
    pub gravity: Vec3,
    /// As the caller gave it.
    pub world_gravity: Vec3,
    pub growth_rate: f64,
    pub periods: Periods,
    /// One over each period, or zero.
    pub per_side: Vec3,
    /// Where flights expire.
    pub(super) walls: Walls,
    /// Whether a sphere's box can span periods that the sphere doesn't: in a slanted box, or far along an open axis.
    pub(super) has_loose_boxes: bool,
    pub frame: Frame,
    // By body.
    pub flights: Vec<Flight>,
    pub records: Vec<Particle>,
    /// Of a sphere at time 0, or of a ball around an obstacle's pivot that holds it.
    pub radii: Vec<f64>,
    // By body too, but only as far as the last one that differs from a smooth sphere in free flight.
    tags: Vec<Tag>,
    materials: Vec<Material>,
    /// As at the start of the flight.
    pub(super) spins: Vec<Spin>,
    rests: Vec<Rest>,
    /// Where each obstacle is in `obstacles`.
    obstacle_slots: Vec<u32>,
    pub windings: Windings,
    obstacles: Vec<Obstacle>,
    /// The last is used next.
    pub free_bodies: Vec<u32>,
    free_obstacles: Vec<u32>,
    pub half_spaces: Vec<u32>,
    pub overlaps: SensorOverlaps,
    /// Whether the last run had a response of the caller's, which lasting contacts must reach.
    pub hopping: bool,
    /// All at the present time.
    pub hops: VecDeque<Hop>,
    pub meter: Meter,
    /// Stands in for the radius of a body that has none. It is taken from the scene at the start and
    /// whenever the spheres have doubled, never by tuning.
    pub default_size: f64,
    /// How many spheres there were then.
    pub sized_for: usize,
    pub sphere_count: usize,
    pub sensor_count: usize,
    /// Of the spheres with `Flags::BOUND`.
    pub bound_count: usize,
    /// Whether any contact could ever change a spin. Until then, spheres keep the rotation that they were given.
    pub rough: bool,
    /// Whether any sphere ever had a filter.
    pub filtered: bool,
    /// Whether any body did.
    any_filter: bool,
    /// The least and greatest radius at time 0 that any sphere ever had.
    pub radius_range: [f64; 2],
}

impl Particles {
    pub fn new(gravity: Vec3, growth_rate: f64, periods: Periods, capacity: usize) -> Self {
        Self {
            now: Instant::default(),
            gravity,
            world_gravity: gravity,
            growth_rate,
            per_side: periods.sides.map(|side| if side > 0.0 { 1.0 / side } else { 0.0 }),
            walls: Walls::around(&periods),
            has_loose_boxes: periods.slanted().is_some() || (!periods.is_open() && periods.sides.min() == 0.0),
            frame: Frame::default(),
            flights: Vec::with_capacity(capacity),
            records: Vec::with_capacity(capacity),
            radii: Vec::with_capacity(capacity),
            tags: Vec::new(),
            materials: Vec::new(),
            spins: Vec::new(),
            rests: Vec::new(),
            obstacle_slots: Vec::new(),
            windings: Windings::with_capacity(if periods.is_open() { 0 } else { capacity }),
            periods,
            obstacles: Vec::new(),
            free_bodies: Vec::new(),
            free_obstacles: Vec::new(),
            half_spaces: Vec::new(),
            overlaps: SensorOverlaps::default(),
            hopping: false,
            hops: VecDeque::new(),
            meter: Meter::default(),
            default_size: 1.0,
            sized_for: 0,
            sphere_count: 0,
            sensor_count: 0,
            bound_count: 0,
            rough: false,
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

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = u32> + Clone {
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

    #[inline(always)]
    pub fn material(&self, body: u32) -> &Material {
        self.materials.get(body as usize).unwrap_or(&Material::SMOOTH)
    }

    /// Whether any body has ever spun, or could be made to.
    #[inline(always)]
    pub fn has_spins(&self) -> bool {
        self.rough || !self.spins.is_empty()
    }

    /// As at the start of its flight.
    #[inline(always)]
    pub fn first_spin(&self, body: u32) -> &Spin {
        self.spins.get(body as usize).unwrap_or(&Spin::NONE)
    }

    pub fn set_first_spin(&mut self, body: u32, spin: Spin) {
        if spin != *self.first_spin(body) {
            buffer::set_padded(&mut self.spins, body as usize, spin, Spin::NONE);
        }
    }

    #[inline(always)]
    pub fn is_bound(&self, body: u32) -> bool {
        self.records[body as usize].flags.has(Flags::BOUND)
    }

    #[inline(always)]
    pub fn rest(&self, body: u32) -> &Rest {
        if self.is_bound(body) { &self.rests[body as usize] } else { &FREE }
    }

    /// What changes an acceleration must follow the start of a new flight.
    #[inline]
    pub fn change_rest(&mut self, sphere: u32, change: impl FnOnce(&mut Rest)) {
        let (at, was_bound) = (sphere as usize, self.is_bound(sphere));
        if self.rests.len() <= at {
            buffer::resize(&mut self.rests, at + 1, Rest::FREE);
        }
        let (old, rest) = (self.rests[at].power, &mut self.rests[at]);
        change(rest);
        if rest.mode != Mode::Guided {
            (rest.acceleration, rest.spin_acceleration) = Default::default();
        }
        match rest.mode {
            Mode::Free => {
                rest.loads.clear();
                *rest = Rest {
                    solved: rest.solved,
                    sunk: rest.sunk,
                    loads: core::mem::take(&mut rest.loads),
                    ..Rest::FREE
                };
            }
            // It rises and sinks between ticks at no cost in speed, which the next tick makes up for.
            Mode::Held => {
                let guard = -self.records[at].mass * self.gravity.dot(&self.flights[at].velocity());
                rest.power = Power { kinematic: 0.0, guard };
            }
            Mode::Guided | Mode::Asleep => {}
        }
        let is_bound = rest.mode != Mode::Free || rest.solved;
        self.meter.replace(self.now, old, rest.power);
        self.records[at].flags.set(Flags::BOUND, is_bound);
        self.bound_count = self.bound_count + usize::from(is_bound) - usize::from(was_bound);
    }

    pub fn add_load(&mut self, sphere: u32, load: Load) {
        debug_assert!(self.is_bound(sphere));
        self.rests[sphere as usize].loads.push(load);
    }

    /// Leaves a sphere to gravity alone.
    pub fn unbind(&mut self, body: u32) {
        if self.is_bound(body) {
            self.change_rest(body, |rest| (rest.mode, rest.solved) = (Mode::Free, false));
        }
    }

    /// The radius at time 0 of every sphere, if they are known to share one.
    #[inline(always)]
    pub fn common_radius(&self) -> Option<f64> {
        (self.radius_range[0] == self.radius_range[1]).then_some(self.radius_range[0])
    }

    /// At time 0. It spares a load where all spheres are alike.
    #[inline(always)]
    pub fn first_radius(&self, sphere: u32) -> f64 {
        self.common_radius().unwrap_or_else(|| self.radii[sphere as usize])
    }

    /// Its entry in `radii`, likewise.
    #[inline(always)]
    pub fn bounding_radius(&self, body: u32) -> f64 {
        if self.role(body) == Role::Sphere { self.first_radius(body) } else { self.radii[body as usize] }
    }

    /// By what factor the spheres have grown.
    #[inline(always)]
    pub fn swelling(&self, time: Instant) -> f64 {
        1.0 + self.growth_rate * time.rounded
    }

    /// Now.
    #[inline(always)]
    pub fn radius(&self, sphere: u32) -> f64 {
        self.first_radius(sphere) * self.swelling(self.now)
    }

    /// How fast its radius grows. It is zero for an obstacle.
    #[inline(always)]
    pub fn growth(&self, body: u32) -> f64 {
        if self.growth_rate != 0.0 && self.role(body) == Role::Sphere {
            self.first_radius(body) * self.growth_rate
        } else {
            0.0
        }
    }

    /// What the guards measure a sphere by.
    #[inline(always)]
    pub fn size(&self, sphere: u32) -> f64 {
        let radius = self.radius(sphere);
        if radius > 0.0 { radius } else { self.default_size }
    }

    /// What a body's flights are measured by, and so their rounding. A point's is small but not zero,
    /// or it would take ever shorter flights on its way to the origin.
    #[inline(always)]
    pub fn flight_radius(&self, body: u32) -> f64 {
        let radius = self.bounding_radius(body);
        let grown =
            if self.growth_rate != 0.0 { self.growth(body) * self.flights[body as usize].start().rounded } else { 0.0 };
        if radius > 0.0 { radius + grown } else { 1e-6 * self.default_size }
    }

    /// `None` for a dynamic sphere.
    #[inline(always)]
    pub fn obstacle(&self, body: u32) -> Option<&Obstacle> {
        (self.role(body) != Role::Sphere).then(|| &self.obstacles[self.obstacle_slots[body as usize] as usize])
    }

    /// Whether the pair has sensor events, or `None` if it has no events at all.
    #[inline(always)]
    pub fn may_meet(&self, body: u32, partner: u32) -> Option<bool> {
        let (own, other) = (&self.records[body as usize], &self.records[partner as usize]);
        let (sensing, mover) = (own.is_sensor() || other.is_sensor(), own.role.min(other.role));
        let unfiltered = mover == Role::Sphere && !self.any_filter;
        let allowed = body != partner && (unfiltered || self.tag(body).allows(self.tag(partner)));
        (allowed && (mover == Role::Sphere || (sensing && mover == Role::Obstacle))).then_some(sensing)
    }

    /// Adds an index that no body has, and that isn't free.
    pub fn pad(&mut self) {
        let end = self.index_end() + 1;
        buffer::resize(&mut self.flights, end, Flight::default());
        buffer::resize(&mut self.records, end, Particle::default());
        buffer::resize(&mut self.radii, end, 0.0);
    }

    /// Gives the body's index. It is still to be given a flight.
    pub(super) fn enrol(&mut self, definition: BodyDefinition) -> u32 {
        let BodyDefinition { ref collider, pivot, mass, restitution, material, tag, sensor, .. } = definition;
        let at = self.vacancy();
        if self.free_bodies.pop().is_none() {
            self.pad();
        }
        let (body, mut radius) = (at as u32, collider.shape.radius.abs());
        let role = if mass.is_finite() {
            debug_assert!(collider.is_ball());
            radius /= self.swelling(self.now);
            self.filtered |= tag != Tag::OPEN;
            self.sphere_count += 1;
            Role::Sphere
        } else if collider.plane_normal().is_some() {
            self.half_spaces.push(body);
            Role::HalfSpace
        } else {
            radius = collider.bounding_radius(&pivot);
            Role::Obstacle
        };
        if role != Role::Sphere {
            self.insert_obstacle(at, Obstacle::new(definition));
        }
        self.any_filter |= tag.filter != Filter::ALL;
        if tag != *self.tag(body) {
            buffer::set_padded(&mut self.tags, at, tag, Tag::OPEN);
        }
        if material != *self.material(body) {
            buffer::set_padded(&mut self.materials, at, material, Material::SMOOTH);
        }
        self.records[at] = Particle { mass, restitution, role, ..Particle::default() };
        self.records[at].flags.set(Flags::SENSOR, sensor);
        self.set_radius(body, radius);
        self.sensor_count += usize::from(sensor);
        self.overlaps.note_added(body, role == Role::HalfSpace);
        body
    }

    /// Sets its entry in `radii`.
    pub fn set_radius(&mut self, body: u32, radius: f64) {
        self.radii[body as usize] = radius;
        if self.role(body) == Role::Sphere {
            self.radius_range = [min(radius, self.radius_range[0]), max(radius, self.radius_range[1])];
        }
    }

    fn insert_obstacle(&mut self, at: usize, obstacle: Obstacle) {
        let slot = self.free_obstacles.pop().unwrap_or(self.obstacles.len() as u32);
        match self.obstacles.get_mut(slot as usize) {
            Some(vacant) => *vacant = obstacle,
            None => self.obstacles.push(obstacle),
        }
        buffer::set_padded(&mut self.obstacle_slots, at, slot, 0);
    }

    pub fn obstacle_count(&self) -> usize {
        self.len() - self.sphere_count - self.half_spaces.len()
    }

    pub fn remove(&mut self, body: u32) {
        debug_assert!(self.contains(body as usize) && self.rest(body).mode != Mode::Asleep);
        self.overlaps.forget(body);
        self.forget_hops(body);
        self.unbind(body);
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
        self.sensor_count -= usize::from(particle.is_sensor());
        self.free_bodies.push(body);
    }

    pub(super) fn forget_hops(&mut self, body: u32) {
        self.hops.retain(|hop| hop.sphere != body && hop.partner != body);
    }

    #[inline(always)]
    pub fn prefetch(&self, body: u32) {
        prefetch(self.flights.as_ptr().wrapping_add(body as usize));
        prefetch(self.records.as_ptr().wrapping_add(body as usize));
        if self.common_radius().is_none() {
            prefetch(self.radii.as_ptr().wrapping_add(body as usize));
        }
    }

    /// Panics unless the counts and lists agree with the bodies, and the state is sound.
    #[cfg(feature = "internals")]
    pub fn validate(&self) {
        let count = |flags| self.records.iter().filter(|particle| particle.flags.has(flags)).count();
        assert_eq!(self.with_role(Role::Sphere).count(), self.sphere_count);
        assert_eq!([Flags::SENSOR, Flags::BOUND].map(count), [self.sensor_count, self.bound_count]);
        assert!(
            self.with_role(Role::HalfSpace)
                .eq(alloc::collections::BTreeSet::from_iter(self.half_spaces.iter().copied()))
        );
        assert_eq!(self.obstacles.len() - self.free_obstacles.len(), self.len() - self.sphere_count);
        assert_eq!(self.check(), Ok(()));
        for body in 0..self.index_end() as u32 {
            for (partner, image) in self.overlaps.of(body) {
                let is_mutual = self.overlaps.contains(partner, body, crate::geometry::opposite(image));
                assert!(self.may_meet(body, partner) == Some(true) && is_mutual);
            }
        }
    }
}
