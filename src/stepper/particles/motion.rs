//! Where the bodies are at any time, and starting their flights.

use super::clock::Instant;
use super::flight::{CLOCK_SHARE, Flight, OVERSHOOT};
use super::frame::Frame;
use super::obstacle::{Obstacle, Placement};
use super::particle::{BodyDefinition, Flags, Role};
use super::rest::Mode;
use super::spin::Spin;
use super::state::Particles;
use crate::geometry::Aabb;
use crate::support::math::{Vec3, length, max, max_norm};
use crate::support::threshold::threshold;

/// The flight of an obstacle that turns expires after this angle, which bounds the work of a time of impact.
const LONGEST_TURN: f64 = 0.5;
/// Fewer spheres keep the world's frame, in which their velocities read back as they were given.
const FRAMED_FROM: usize = threshold(32, 2);
/// The limit on a spin times the time. It is well below where the clock could no longer resolve such flights.
pub(crate) const MOST_TURN: f64 = 1e20;

impl Particles {
    #[inline(always)]
    pub fn acceleration(&self, body: u32) -> Vec3 {
        if self.role(body) != Role::Sphere {
            return Vec3::zeros();
        }
        let rest = self.rest(body);
        if rest.mode == Mode::Free { self.gravity } else { rest.acceleration }
    }

    #[inline(always)]
    pub fn flight_at(&self, body: u32, time: Instant) -> Flight {
        self.flights[body as usize].at(time, &self.acceleration(body))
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

    /// Now.
    #[inline]
    pub fn angular_velocity(&self, body: u32) -> Vec3 {
        self.first_spin(body).velocity + self.rest(body).spin_acceleration * self.age(body)
    }

    pub fn spin_at(&self, body: u32, time: Instant) -> Spin {
        let (first, is_round) = (self.first_spin(body), self.obstacle(body).is_none_or(|obstacle| obstacle.is_round()));
        if is_round && !self.rough {
            return *first;
        }
        first.after(time.since(self.flights[body as usize].start()), &self.rest(body).spin_acceleration)
    }

    /// Whether its spin changes the space that it fills. That is so or not for the whole of a flight.
    #[inline(always)]
    pub fn turns(&self, body: u32) -> bool {
        let Spin { velocity, turn } = self.first_spin(body);
        let is_round = |obstacle: &Obstacle| obstacle.is_round_about(&turn.inverse_transform_vector(velocity));
        self.is_spinning_shape(body) && !self.obstacle(body).is_some_and(is_round)
    }

    /// Whether it is an obstacle that spins, and no ball that does so about its centre.
    #[inline(always)]
    pub fn is_spinning_shape(&self, body: u32) -> bool {
        self.first_spin(body).velocity != Vec3::zeros()
            && self.obstacle(body).is_some_and(|obstacle| !obstacle.is_round())
    }

    /// Whether it neither spins nor has turned.
    #[inline(always)]
    pub fn is_as_given(&self, body: u32) -> bool {
        self.spins.get(body as usize).is_none_or(|spin| *spin == Spin::NONE)
    }

    /// `None` for a dynamic sphere.
    pub fn placement(&self, body: u32, time: Instant) -> Option<Placement<'_>> {
        // A roller keeps its bits, so that a sphere which lies against it is never a rounding inside.
        let turn = if self.turns(body) { self.spin_at(body, time).turn } else { self.first_spin(body).turn };
        self.obstacle(body).map(|obstacle| obstacle.turned(&turn))
    }

    /// When the flight of a body expires. It may give `None` instead, or any later time, if that is more than
    /// `unless_over` from now.
    #[inline(always)]
    pub fn expiry(&self, body: u32, unless_over: f64) -> Option<Instant> {
        let (flight, radius) = (&self.flights[body as usize], self.flight_radius(body));
        let duration = flight.duration(radius, &self.acceleration(body), &self.walls, self.age(body) + unless_over);
        let expiry = duration.map(|duration| flight.start().after(duration));
        if self.role(body) == Role::Sphere && !self.is_bound(body) && self.growth_rate == 0.0 {
            return expiry;
        }
        Some(self.limit(body).earlier(expiry.filter(|_| self.role(body) != Role::HalfSpace).unwrap_or(Instant::NEVER)))
    }

    /// How far out of the periodic box these spheres can reach before their flights expire, by when they have at most
    /// doubled. Infinite where their boxes say no less.
    #[inline(always)]
    pub fn overhang(&self, spheres: impl IntoIterator<Item = u32>) -> f64 {
        if self.has_loose_boxes { self.loose_overhang(spheres) } else { f64::INFINITY }
    }

    #[inline(never)]
    fn loose_overhang(&self, spheres: impl IntoIterator<Item = u32>) -> f64 {
        let radius = self.radius_range[1] * self.swelling(self.now) * if self.growth_rate == 0.0 { 1.0 } else { 2.0 };
        // A flight that is too fast for the clock goes on past its walls, and after a collision the next starts out there.
        let least = CLOCK_SHARE * self.now.rounded;
        let beyond = |sphere: u32| {
            let flight = &self.flights[sphere as usize];
            let speed = max_norm(&flight.velocity()) + max_norm(&self.acceleration(sphere)) * least;
            self.periods.distance_outside(&flight.position()) + 2.0 * speed * least
        };
        radius + 2.0 * OVERSHOOT * max_norm(&self.periods.sides) + spheres.into_iter().map(beyond).fold(0.0, max)
    }

    /// When its flight ends wherever it goes: at a deadline, after a long turn, or when its radius has doubled.
    pub fn limit(&self, body: u32) -> Instant {
        let start = self.flights[body as usize].start();
        let lasts = if self.turns(body) {
            max(LONGEST_TURN / length(&self.first_spin(body).velocity), CLOCK_SHARE * start.rounded)
        } else if self.growth(body) > 0.0 {
            self.swelling(start) / self.growth_rate
        } else {
            f64::INFINITY
        };
        start.after(lasts).earlier(self.rest(body).deadline)
    }

    /// Whether a flight that starts now and keeps its centre in `region`, which is no more than a
    /// few radii wide, surely doesn't expire.
    #[inline(always)]
    pub fn lasts_within(&self, region: &Aabb<f64>) -> bool {
        self.walls.contains(region)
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

    /// Gives the body's index.
    pub fn insert(&mut self, definition: BodyDefinition) -> u32 {
        let BodyDefinition { position, velocity, spin, .. } = definition;
        if definition.material.is_rough() {
            self.make_rough();
        }
        let body = self.enrol(definition);
        self.flights[body as usize] = Flight::new(Vec3::zeros(), Vec3::zeros(), self.now);
        self.set_first_spin(body, Spin { velocity: spin, ..Spin::NONE });
        self.redirect(body, Some(position), Some(velocity), None);
        body
    }

    /// Starts a flight that has no past, as after an edit. The position and velocity are the caller's.
    pub fn redirect(&mut self, body: u32, position: Option<Vec3>, velocity: Option<Vec3>, spin: Option<Vec3>) {
        debug_assert!(self.rest(body).mode != Mode::Asleep);
        let (present, frame) = (self.present(body), self.frame_of(body));
        let [whole, part] = frame.offset(self.now, &self.periods);
        let velocity = velocity.map_or(present.velocity(), |velocity| velocity - frame.velocity_at(self.now));
        self.steer(body, velocity, spin);
        let start = position.map_or(present.position(), |position| position - self.swing(body) - part);
        if position.is_some() {
            self.windings.set(body, self.periods.turns_in(-whole));
        }
        self.launch(body, start, velocity);
        self.unbind(body);
        self.forget_hops(body);
        self.records[body as usize].calm();
        self.records[body as usize].flags.set(Flags::LOOSE, false);
        self.records[body as usize].since_hit = f64::INFINITY;
    }

    /// Starts a new flight that carries on from the old one.
    pub fn restart(&mut self, body: u32) {
        let present = self.present(body);
        self.steer(body, present.velocity(), None);
        self.launch(body, present.position(), present.velocity());
    }

    /// Starts a flight from where the body is, and with another spin if one is given. It doesn't wrap, so the
    /// body is still in its box.
    pub fn steer(&mut self, body: u32, velocity: Vec3, spin: Option<Vec3>) {
        let position = self.present(body).position();
        self.records[body as usize].since_hit = self.since_hit(body);
        if self.has_spins() || spin.is_some() {
            self.respin(body, spin);
        }
        self.flights[body as usize] = Flight::new(position, velocity, self.now);
    }

    /// From now on, round bodies turn with their spins.
    #[cold]
    pub fn make_rough(&mut self) {
        for body in 0..if self.rough { 0 } else { self.spins.len() as u32 } {
            if self.contains(body as usize) && self.obstacle(body).is_none_or(|obstacle| obstacle.is_round()) {
                self.spins[body as usize] = self.spins[body as usize].after(-self.age(body), &Vec3::zeros());
            }
        }
        self.rough = true;
    }

    /// Brings the spin up to now, just before a new flight starts.
    pub fn respin(&mut self, body: u32, velocity: Option<Vec3>) {
        let spin = if self.age(body) == 0.0 { *self.first_spin(body) } else { self.spin_at(body, self.now) };
        self.set_first_spin(body, Spin { velocity: velocity.unwrap_or(spin.velocity), ..spin });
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
        if wrapped != position {
            let turns = self.periods.turns_in(position - wrapped);
            (0..3).for_each(|a| self.overlaps.note_wrap(body, a, turns[a] as i64));
            self.windings.set(body, self.windings.of(body) + turns);
        }
        self.flights[body as usize] = Flight::new(wrapped, velocity, self.now);
    }

    /// From its flight's position to its own.
    fn swing(&self, body: u32) -> Vec3 {
        self.obstacle(body).map_or_else(Vec3::zeros, |obstacle| obstacle.swing(&self.spin_at(body, self.now).turn))
    }

    /// The one that its flight is given in.
    pub fn frame_of(&self, body: u32) -> Frame {
        if self.role(body) == Role::Sphere { self.frame } else { Frame::default() }
    }

    /// The position, not yet wrapped, and the velocity, as the caller sees them.
    #[inline]
    pub fn in_world(&self, body: u32) -> [Vec3; 2] {
        let (present, frame) = (self.present(body), self.frame_of(body));
        let position = present.position() + self.swing(body) + frame.offset(self.now, &self.periods)[1];
        [position, present.velocity() + frame.velocity_at(self.now)]
    }

    pub fn unwrapped_position(&self, body: u32) -> Vec3 {
        let whole = self.frame_of(body).offset(self.now, &self.periods)[0];
        self.in_world(body)[0] + (self.periods.shift_by(self.windings.of(body)) + whole)
    }

    /// Moves the frame to the spheres' mean velocity if that is well above their own, and lets it fall with them if
    /// nothing else is there. Says whether it changed.
    pub fn review_frame(&mut self) -> bool {
        self.frame.expiries = 0;
        let may_move = self.obstacle_count() == 0 && self.half_spaces.iter().all(|&body| self.is_as_given(body));
        if self.periods.is_open()
            || self.sphere_count == 0
            || !may_move
            || (self.sphere_count < FRAMED_FROM && !self.frame.moves())
        {
            return false;
        }
        let velocities =
            self.with_role(Role::Sphere).map(|sphere| self.periods.periodic_part(self.present(sphere).velocity()));
        let mean = velocities.clone().sum::<Vec3>() / self.sphere_count as f64;
        let spread = velocities.map(|velocity| length(&(velocity - mean))).sum::<f64>() / self.sphere_count as f64;
        let is_alone = self.half_spaces.is_empty()
            && self.with_role(Role::Sphere).all(|sphere| self.rest(sphere).mode == Mode::Free);
        let acceleration =
            if is_alone { self.periods.periodic_part(self.world_gravity) } else { self.frame.acceleration };
        let is_changed = length(&mean) > 2.0 * spread || acceleration != self.frame.acceleration;
        if is_changed {
            let velocity = self.periods.periodic_part(self.frame.velocity_at(self.now) + mean);
            // Spheres that have come to rest must be exactly so.
            let is_still = length(&velocity) <= 1e-9 * length(&mean) + spread;
            self.reframe(if is_still { Vec3::zeros() } else { velocity }, acceleration);
        }
        is_changed
    }

    /// Sees the spheres from a frame with this velocity and acceleration. All caches must be rebuilt then.
    pub fn reframe(&mut self, velocity: Vec3, acceleration: Vec3) {
        let ([carried, part], gained) =
            (self.frame.offset(self.now, &self.periods), self.frame.velocity_at(self.now) - velocity);
        for sphere in 0..self.index_end() as u32 {
            if self.role(sphere) == Role::Sphere {
                let present = self.present(sphere);
                self.steer(sphere, present.velocity(), None);
                self.launch(sphere, present.position() + part, present.velocity() + gained);
            }
        }
        self.gravity = self.world_gravity - acceleration;
        self.frame = Frame { start: self.now, velocity, acceleration, carried, expiries: 0 };
    }
}
