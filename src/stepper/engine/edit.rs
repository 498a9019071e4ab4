//! Bodies coming, going and changing course.

use super::Engine;
use super::cage::Cage;
use super::calendar::Plan;
use super::reach::Reach;
use super::space::Space;
use super::state::{Flight, Record, Role};
use crate::geometry::{Solid, Tag};
use crate::support::buffer;
use crate::support::math::Vec3;
use alloc::vec::Vec;

/// A checked body, as the engine takes it.
pub(crate) struct Newcomer {
    pub solid: Solid,
    pub position: Vec3,
    pub velocity: Vec3,
    /// Infinite unless it is a dynamic sphere.
    pub mass: f64,
    pub restitution: f64,
    pub tag: Tag,
    pub sensor: bool,
}

impl Engine {
    /// Fills an empty engine.
    pub fn populate(&mut self, bodies: impl ExactSizeIterator<Item = Newcomer>) {
        let (len, world) = (bodies.len(), &mut self.world);
        (world.flights, world.radii, world.records) =
            (Vec::with_capacity(len), Vec::with_capacity(len), Vec::with_capacity(len));
        self.make_room(len);
        bodies.enumerate().for_each(|(body, newcomer)| self.store(body as u32, newcomer));
        self.start_over();
        if self.sensors > 0 {
            for body in 0..len as u32 {
                if self.world.records[body as usize].sensor {
                    self.start_inside(body);
                }
            }
        }
        self.plan_all();
    }

    /// Guesses the scale of the scene afresh, and gives every body a new box.
    pub(super) fn start_over(&mut self) {
        self.world.cages = Vec::new();
        let world = &self.world;
        let spheres: Vec<_> =
            (0..world.records.len()).filter(|&body| world.records[body].role == Role::Sphere).collect();
        self.reach = Reach::guess(spheres.len(), |at| {
            (world.periods.wrap(world.flights[spheres[at]].position()), world.radii[spheres[at]])
        });
        self.spheres = Space::new(self.reach.typical_diameter + self.reach.travel);
        self.obstacles = Space::new(self.reach.typical_diameter);
        self.guessed_for = spheres.len();
        for body in 0..self.world.records.len() as u32 {
            self.make_places(body);
            if self.contains(body as usize) {
                self.world.advance(body, self.now);
                self.take_box(body);
            }
        }
        self.spheres.refit_all(&self.world);
        self.obstacles.refit_all(&self.world);
    }

    fn make_places(&mut self, body: u32) {
        let space = if self.world.records[body as usize].role == Role::Sphere {
            &mut self.spheres
        } else {
            &mut self.obstacles
        };
        space.make_room(self.world.records.len());
    }

    fn make_room(&mut self, len: usize) {
        let world = &mut self.world;
        buffer::resize(&mut world.flights, len, Flight::default());
        buffer::resize(&mut world.radii, len, 0.0);
        buffer::resize(&mut world.records, len, Record::default());
        if world.is_caged() {
            buffer::resize(&mut world.cages, len, Cage::new(len as u32 - 1, Vec3::zeros()));
        }
        self.calendar.make_room(len);
    }

    fn store(&mut self, body: u32, Newcomer { solid, position, velocity, mass, restitution, tag, sensor }: Newcomer) {
        let (world, at) = (&mut self.world, body as usize);
        let changed_at = world.records[at].changed_at;
        let mut record = Record {
            mass,
            restitution,
            since_hit: f64::INFINITY,
            changed_at,
            sensor,
            role: Role::Sphere,
            ..Record::default()
        };
        world.radii[at] = solid.rounding();
        if mass == f64::INFINITY {
            let entry = (solid.relative_to(&solid.anchor(), 1.0), solid.anchor() - position);
            record.solid = self.free_solids.pop().unwrap_or(world.solids.len() as u32);
            match world.solids.get_mut(record.solid as usize) {
                Some(slot) => *slot = entry,
                None => world.solids.push(entry),
            }
            if matches!(solid, Solid::HalfSpace { .. }) {
                record.role = Role::HalfSpace;
                self.half_spaces.push(body);
            } else {
                record.role = Role::Obstacle;
                world.radii[at] += solid.core_reach(&position);
            }
        } else {
            self.equal_radii &= *self.first_radius.get_or_insert(solid.rounding()) == solid.rounding();
            self.filtered |= tag != Tag::OPEN;
            self.sphere_count += 1;
        }
        (world.flights[at], world.records[at]) = (Flight::new(position, velocity, self.now), record);
        if tag != *world.tag(body) {
            let len = world.tags.len().max(at + 1);
            buffer::resize(&mut world.tags, len, Tag::OPEN);
            world.tags[at] = tag;
        }
        self.sensors += usize::from(sensor);
    }

    /// The index that the next body gets.
    pub fn vacancy(&self) -> usize {
        self.free_bodies.last().map_or(self.world.records.len(), |&body| body as usize)
    }

    pub fn add(&mut self, newcomer: Newcomer) {
        let body = self.vacancy() as u32;
        if self.free_bodies.pop().is_none() {
            self.make_room(body as usize + 1);
        }
        self.store(body, newcomer);
        self.make_places(body);
        // The cost is amortised over a doubling of the spheres, or over the events that earned cages.
        let outgrown = self.sphere_count > 2 * self.guessed_for || (self.world.is_caged() && !self.suits_cages(body));
        if outgrown {
            self.start_over();
        } else if self.world.has_cage(body) {
            return self.replan_caged(body, true);
        }
        self.take_box(body);
        if self.sensors > 0 {
            self.start_inside(body);
        }
        if outgrown { self.plan_all() } else { self.announce(body) }
    }

    pub fn remove(&mut self, body: u32) {
        self.forget_overlaps(body);
        self.leave_cage(body);
        self.world.note_change(body);
        self.spheres.remove(&self.world, body);
        self.obstacles.remove(&self.world, body);
        self.calendar.set(body, [Plan::NONE; 2]);
        let record = &mut self.world.records[body as usize];
        match core::mem::take(&mut record.role) {
            Role::Sphere => self.sphere_count -= 1,
            role => {
                self.free_solids.push(record.solid);
                if role == Role::HalfSpace {
                    self.half_spaces.retain(|&other| other != body);
                }
            }
        }

        self.sensors -= usize::from(record.sensor);
        self.free_bodies.push(body);
    }

    /// Changes a body's position, its velocity or both.
    pub fn redirect(&mut self, body: u32, position: Option<Vec3>, velocity: Option<Vec3>) {
        self.world.advance(body, self.now);
        self.world.note_change(body);
        let (flight, record) = (&mut self.world.flights[body as usize], &mut self.world.records[body as usize]);
        *flight = Flight::new(position.unwrap_or(flight.position()), velocity.unwrap_or(flight.velocity()), self.now);
        *record = Record { since_hit: f64::INFINITY, streak: 0, stalls: 0, rattles: 0, boost: 0, ..*record };
        self.announce(body);
    }

    /// Plans for a body with a new box or course, and for those that plan on its behalf.
    pub(super) fn announce(&mut self, body: u32) {
        self.replan(body);
        let role = self.world.records[body as usize].role;
        if role == Role::Sphere {
            return;
        }
        let mut others: Vec<_> =
            self.neighbours(body).into_iter().chain(self.overlapping(body)).map(|(other, _)| other).collect();
        others.retain(|&other| match self.world.records[other as usize].role {
            Role::Sphere => true,
            other => other == Role::Obstacle && role == Role::HalfSpace,
        });
        others.sort_unstable();
        others.dedup();
        Reach::earn_boost(&mut self.world.records[body as usize], others.len() as u32);
        for other in others {
            if self.world.records[other as usize].role == Role::Sphere {
                self.replan(other)
            } else {
                self.announce(other)
            }
        }
    }
}
