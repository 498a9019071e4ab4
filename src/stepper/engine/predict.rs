//! Plans a body's next event.
//!
//! Every body owns a box that covers its path up to a horizon, and looks at the bodies whose boxes
//! overlap it whenever it takes a new one. Two bodies that touch are both inside their boxes, so
//! whichever took its box last has seen the other on its present course.

use super::Engine;
use super::calendar::{Action, Plan};
use super::meeting::Encounter;
use super::reach::horizon;
use super::state::{Image, Role};
use crate::continuous::EventKind;
use crate::continuous::parabola::Forecast;
use crate::continuous::quadratic::{Graze, Passage};
use crate::geometry::Aabb;
use crate::support::math::{Vec3, max, max_norm};
use crate::support::simd::{self, SetLanes, first_lanes};
use alloc::vec::Vec;
use fearless_simd::{dispatch, f64x8, prelude::*};

/// What a candidate of any other kind costs, in plain spheres.
const GENERAL_COST: u32 = 4;

/// The earliest thing found so far.
#[derive(Clone, Copy)]
struct Best {
    delay: f64,
    action: Action,
    partner: u32,
    image: Image,
}

impl Best {
    /// Of two meetings at one time, the one with the lower index is the lower pair.
    #[inline(always)]
    fn offer(&mut self, other: Self) {
        if other.delay < self.delay || (other.delay == self.delay && self.action != Action::Renew && other.partner < self.partner) {
            *self = other;
        }
    }
}

impl Engine {
    /// Brings the body up to now and gives it a new box.
    #[inline(always)]
    pub(super) fn take_box(&mut self, body: u32) -> Aabb<f64> {
        let (world, at) = (&mut self.world, body as usize);
        world.advance(body, self.now);
        let (role, radius) = (world.records[at].role, world.radii[at]);
        let mut travel = self.reach.of(&world.records[at], radius);
        let (velocity, gravity) = (world.flights[at].velocity(), world.gravity_on(body));
        world.records[at].horizon = horizon(&velocity, &gravity, travel, &world.periods.sides);
        let aabb = world.path_box(body);
        if role == Role::Sphere {
            // Where every axis is periodic, no box outgrows the period.
            if world.periods.sides.min() > 0.0 && travel > world.periods.sides.max() {
                travel = world.periods.sides.max();
            }
            self.spheres.put(world, body, &aabb, 2.0 * radius + travel);
        } else if role == Role::Obstacle {
            // Finer cells than the spheres' boxes would only be more cells to visit.
            self.obstacles.put(world, body, &aabb, max(max_norm(&aabb.size()), self.reach.typical_diameter));
        } else {
            world.records[at].horizon = f64::INFINITY;
        }
        aabb
    }

    /// Gives the body a new box and a new plan.
    #[inline(never)]
    pub(super) fn replan(&mut self, body: u32) {
        dispatch!(simd::level(), simd => {
            let aabb = self.take_box(body);
            self.predict(simd, body, &aabb);
        });
    }

    /// Like `replan` for a body whose box was taken at this time.
    pub(super) fn plan_in_box(&mut self, body: u32) {
        let aabb = self.world.path_box(body);
        dispatch!(simd::level(), simd => self.predict(simd, body, &aabb));
    }

    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, body: u32, aabb: &Aabb<f64>) {
        let record = &self.world.records[body as usize];
        let mut best = Best { delay: record.horizon, action: Action::Renew, partner: body, image: [0; 3] };
        let (is_sphere, mut cost) = (record.role == Role::Sphere, 0);
        let mut candidates = core::mem::take(&mut self.candidates);
        if is_sphere {
            for image in self.spheres.images(aabb, &self.world.periods) {
                self.spheres.search(simd, &self.world, aabb, image, &mut candidates);
                cost += candidates.ids().len() as u32;
                for ids in candidates.ids().chunks(8) {
                    for lane in SetLanes(self.sift(simd, body, ids, image, best.delay)) {
                        self.consider_sphere(body, ids[lane], image, &mut best);
                    }
                }
            }
        }
        if (is_sphere || self.sensors > 0) && !(self.obstacles.is_empty() && self.half_spaces.is_empty() && self.sensors == 0) {
            if self.world.records[body as usize].role != Role::HalfSpace {
                for image in self.obstacles.images(aabb, &self.world.periods) {
                    self.obstacles.search(simd, &self.world, aabb, image, &mut candidates);
                    cost += GENERAL_COST * candidates.ids().len() as u32;
                    candidates.ids().iter().for_each(|&partner| self.consider(body, partner, image, &mut best));
                }
                self.half_spaces.iter().for_each(|&partner| self.consider(body, partner, [0; 3], &mut best));
            }
            self.consider_leaving(body, &mut best);
        }
        self.candidates = candidates;
        if is_sphere {
            // One of the candidates was the sphere itself.
            self.reach.note(&mut self.world.records[body as usize], cost.saturating_sub(1));
        }
        let Best { delay, action, partner, image } = best;
        let (version, image) = (self.world.records[partner as usize].version, self.world.lasting_image(body, partner, image));
        self.calendar.set(body, Plan { time: self.now.after(delay), action, partner, version, image });
    }

    /// The lanes of up to eight spheres that `body` may touch within `horizon`. It only rejects,
    /// with room for rounding, so every instruction set leads to the same events.
    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, body: u32, ids: &[u32], image: Image, horizon: f64) -> u32 {
        let (world, own) = (&self.world, &self.world.flights[body as usize]);
        let (mut rows, mut radii) = ([f64x8::simd_from(simd, 0.0); 8], [0.0; 8]);
        for lane in 0..8 {
            let id = ids[lane.min(ids.len() - 1)] as usize;
            rows[lane] = f64x8::simd_from(simd, world.flights[id].0);
            radii[lane] = world.radii[if self.equal_radii { body as usize } else { id }];
        }
        for _ in 0..3 {
            let before = rows;
            for k in 0..4 {
                (rows[2 * k], rows[2 * k + 1]) = before[k].interleave(before[k + 4]);
            }
        }
        let age = -((rows[6] - self.now.rounded) + (rows[7] - self.now.residue));
        let (shift, zero) = (world.shift(image), f64x8::simd_from(simd, 0.0));
        let (mut a, mut b, mut c) = (zero, zero, zero);
        for axis in 0..3 {
            // The same operations as in `consider_sphere`, so the same offset and velocity.
            let gained = age * world.gravity[axis];
            let offset = (rows[axis] + (rows[axis + 3] + gained * 0.5) * age - own.0[axis]) + shift[axis];
            let velocity = rows[axis + 3] + gained - own.0[axis + 3];
            (a, b, c) = (a + velocity * velocity, b + offset * velocity, c + offset * offset);
        }
        let reach = f64x8::simd_from(simd, radii) + world.radii[body as usize];
        let gap = c * (1.0 - 1e-9) - reach * reach;
        // A hit needs a real root, and is no sooner than at the present closing rate.
        let hits = b.simd_lt(zero) & (b * b).simd_ge(a * gap) & gap.simd_le(b * (-2.000_001 * horizon));
        let sensed = if self.sensors > 0 { gap.simd_le(zero).to_bitmask() } else { 0 };
        (hits.to_bitmask() | sensed) as u32 & first_lanes(ids.len())
    }

    #[inline(always)]
    fn consider_sphere(&self, body: u32, partner: u32, image: Image, best: &mut Best) {
        let world = &self.world;
        if self.sensors > 0 && (world.records[body as usize].sensor || world.records[partner as usize].sensor) {
            return self.consider(body, partner, image, best);
        } else if self.filtered && !world.tags[body as usize].allows(&world.tags[partner as usize]) {
            return;
        }
        let (own, other) = (&world.flights[body as usize], world.flights[partner as usize].at(self.now, &world.gravity));
        let (offset, velocity) = ((other.position() - own.position()) + world.shift(image), other.velocity() - own.velocity());
        let reach = world.radii[body as usize] + world.radii[if self.equal_radii { body } else { partner } as usize];
        if let Some(delay) = Passage::new(&offset, &velocity, reach).entry(Graze::Misses) {
            best.offer(self.meeting(body, Best { delay, action: Action::Meet(EventKind::Impact), partner, image }, &velocity, reach));
        }
    }

    /// A meeting after a long flight is only as exact as that flight, so it is aimed at again.
    #[inline(always)]
    fn meeting(&self, body: u32, found: Best, velocity: &Vec3, size: f64) -> Best {
        let flown = found.delay * max_norm(velocity);
        if flown > 1000.0 * size && flown > 1e-6 * max_norm(&self.world.flights[body as usize].position()) + 1e-100 {
            return Best { delay: found.delay * (1.0 - 1e-5), action: Action::LookAgain, ..found };
        }
        found
    }

    fn consider(&self, body: u32, partner: u32, image: Image, best: &mut Best) {
        let Some(sensing) = self.may_meet(body, partner) else { return };
        if sensing && self.inside.contains(&(body, partner, self.world.lasting_image(body, partner, image))) {
            return;
        }
        let encounter = Encounter::new(&self.world, body, partner, image, self.now);
        if sensing {
            self.offer(body, encounter.sensor_entry(best.delay), &encounter, (EventKind::Enter, partner, image), best);
        } else {
            self.offer(body, encounter.entry(best.delay), &encounter, (EventKind::Impact, partner, image), best);
        }
    }

    fn consider_leaving(&self, body: u32, best: &mut Best) {
        let records = &self.world.records;
        for (partner, lasting) in self.overlapping(body) {
            // A sphere plans for its pairs with obstacles.
            if records[body as usize].role == Role::Sphere || records[partner as usize].role != Role::Sphere {
                let image = self.world.present_image(body, partner, lasting);
                let encounter = Encounter::new(&self.world, body, partner, image, self.now);
                self.offer(body, encounter.sensor_exit(best.delay), &encounter, (EventKind::Leave, partner, image), best);
            }
        }
    }

    fn offer(&self, body: u32, forecast: Forecast, encounter: &Encounter, (kind, partner, image): (EventKind, u32, Image), best: &mut Best) {
        match forecast {
            Forecast::Clear => {}
            Forecast::ClearUntil(delay) => best.offer(Best { delay, action: Action::LookAgain, partner, image }),
            Forecast::At(delay) => {
                let (path, found) = (&encounter.path, Best { delay, action: Action::Meet(kind), partner, image });
                let velocity = path.velocity + path.acceleration * delay;
                best.offer(if kind == EventKind::Impact { self.meeting(body, found, &velocity, path.radius) } else { found });
            }
        }
    }

    /// Whether the pair has sensor events, or `None` if it has no events at all.
    #[inline]
    pub(super) fn may_meet(&self, body: u32, partner: u32) -> Option<bool> {
        let (own, other) = (&self.world.records[body as usize], &self.world.records[partner as usize]);
        let sensing = own.sensor || other.sensor;
        let allowed = self.world.tags[body as usize].allows(&self.world.tags[partner as usize]);
        let planes = own.role == Role::HalfSpace && other.role == Role::HalfSpace;
        (body != partner && allowed && !planes && (sensing || own.role == Role::Sphere || other.role == Role::Sphere)).then_some(sensing)
    }

    /// The bodies that could have an event with this one while it is in its box, with repeats.
    pub(super) fn neighbours(&mut self, body: u32) -> Vec<(u32, Image)> {
        let (world, mut found) = (&self.world, Vec::new());
        if world.records[body as usize].role == Role::HalfSpace {
            let present = (0..world.records.len() as u32).filter(|&other| world.records[other as usize].role != Role::Removed);
            found.extend(present.map(|other| (other, [0; 3])));
        } else {
            let aabb = world.path_box(body);
            let with_obstacles = self.sensors > 0;
            for space in [Some(&self.spheres), with_obstacles.then_some(&self.obstacles)].into_iter().flatten() {
                for image in space.images(&aabb, &world.periods) {
                    dispatch!(simd::level(), simd => space.search(simd, world, &aabb, image, &mut self.candidates));
                    found.extend(self.candidates.ids().iter().map(|&other| (other, image)));
                }
            }
            found.extend(self.half_spaces.iter().map(|&other| (other, [0; 3])));
        }
        found.retain(|&(other, _)| self.may_meet(body, other).is_some());
        found
    }
}
