//! Plans a body's next event.
//!
//! Every body owns a box that covers its path up to a horizon, and looks at the bodies whose boxes
//! overlap it whenever it takes a new one. Two bodies that touch are both inside their boxes, so
//! whichever took its box last has seen the other on its present course.

use super::Engine;
use super::best::Best;
use super::calendar::{Action, Plan, Target};
use super::candidates::Candidates;
use super::meeting::Encounter;
use super::reach::horizon;
use super::spheres::Quadratics;
use super::state::{Image, Role};
use crate::continuous::EventKind;
use crate::continuous::parabola::Forecast;
use crate::geometry::Aabb;
use crate::support::math::{max, max_norm, min};
use crate::support::simd::dispatch;
use alloc::vec::Vec;
use fearless_simd::Simd;

/// What a candidate of any other kind costs, in plain spheres.
const GENERAL_COST: u32 = 4;
/// A flight of more than this many contact distances is long.
pub(super) const FAR: f64 = 1000.0;

impl Engine {
    /// Gives a new box to a body that has been brought up to now.
    #[inline(never)]
    pub(super) fn take_box(&mut self, body: u32) -> Aabb<f64> {
        dispatch!(simd => self.take_box_with(simd, body))
    }

    #[inline(always)]
    fn take_box_with<S: Simd>(&mut self, simd: S, body: u32) -> Aabb<f64> {
        let (world, at) = (&mut self.world, body as usize);
        world.wrap(body);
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
            self.spheres.put(simd, world, body, &aabb, 2.0 * radius + travel);
        } else if role == Role::Obstacle {
            // Finer cells than the spheres' boxes would only be more cells to visit.
            self.obstacles.put(simd, world, body, &aabb, max(max_norm(&aabb.size()), self.reach.typical_diameter));
        } else {
            world.records[at].horizon = f64::INFINITY;
        }
        aabb
    }

    /// Gives the body a new box and a new plan.
    #[inline(always)]
    pub(super) fn replan(&mut self, body: u32) {
        self.world.advance(body, self.now);
        if self.world.has_cage(body) {
            return self.replan_caged(body, false);
        }
        let aabb = self.take_box(body);
        self.predict(&[body], &aabb);
    }

    /// Plans for every body, once each has taken a box at this time, or for every caged sphere.
    pub(super) fn plan_all(&mut self) {
        for body in 0..self.index_end() as u32 {
            if self.world.has_cage(body) {
                self.predict_caged(&[body]);
            } else if self.contains(body as usize) && !self.world.is_caged() {
                self.predict(&[body], &self.world.path_box(body));
            }
        }
    }

    /// Like `replan` for two spheres that are up to now and touch. They have mostly the same
    /// neighbours, so where their boxes are of a size and on one side of the periodic box they
    /// share a search.
    #[inline(always)]
    pub(super) fn replan_pair(&mut self, bodies: [u32; 2]) {
        if self.world.is_caged() {
            return self.predict_caged(&bodies);
        }
        let boxes = [self.take_box(bodies[0]), self.take_box(bodies[1])];
        let both = boxes[0].union(&boxes[1]);
        if boxes[0].overlaps(&boxes[1]) && both.size().sum() < 2.0 * min(boxes[0].size().sum(), boxes[1].size().sum()) {
            self.predict(&bodies, &both);
        } else {
            self.predict(&[bodies[0]], &boxes[0]);
            self.predict(&[bodies[1]], &boxes[1]);
        }
    }

    /// Plans for one body, or for two spheres, whose boxes are in `aabb`.
    #[inline(never)]
    fn predict<const N: usize>(&mut self, bodies: &[u32; N], aabb: &Aabb<f64>) {
        let mut best = bodies.map(|body| Best::new(body, self.world.records[body as usize].horizon));
        let (is_sphere, mut cost) = (self.world.records[bodies[0] as usize].role == Role::Sphere, 0);
        let mut candidates = core::mem::take(&mut self.candidates);
        if is_sphere {
            dispatch!(simd => {
                let (aabb, mut found) = (*aabb, [Quadratics::NONE; N]);
                for image in self.spheres.images(&aabb, &self.world.periods) {
                    self.spheres.search_with(simd, &self.world, &aabb, image, &mut candidates);
                    cost += candidates.ids().len() as u32;
                    self.consider_spheres(simd, bodies, (candidates.ids(), image), &mut found, &mut best);
                }
            });
        }
        if self.sensors > 0 || (is_sphere && self.has_obstacles()) {
            cost += GENERAL_COST * self.consider_obstacles(bodies, aabb, &mut candidates, &mut best);
        }
        self.candidates = candidates;
        for (&body, best) in bodies.iter().zip(&mut best) {
            if is_sphere {
                // The spheres are among their own candidates, and a shared box has half as many again.
                self.reach
                    .note(&mut self.world.records[body as usize], cost.saturating_sub(N as u32) * 2 / (N as u32 + 1));
            }
            self.make_images_lasting(body, best);
            self.enter_plans(body, best);
        }
    }

    #[inline(always)]
    pub(super) fn has_obstacles(&self) -> bool {
        !(self.obstacles.is_empty() && self.half_spaces.is_empty())
    }

    #[inline(always)]
    pub(super) fn make_images_lasting(&self, body: u32, best: &mut Best) {
        for target in &mut best.targets {
            *target = target.with_image(self.world.lasting_image(body, target.partner(), target.image()));
        }
    }

    #[inline(always)]
    pub(super) fn enter_plans(&mut self, body: u32, best: &Best) {
        let plan = |k: usize| Plan {
            time: self.now.after(best.delays[k]),
            target: best.targets[k],
            made_at: self.world.changes,
        };
        self.calendar.set(body, [plan(0), plan(1)]);
    }

    /// Gives the number of obstacles near.
    #[inline(never)]
    pub(super) fn consider_obstacles(
        &self,
        bodies: &[u32],
        aabb: &Aabb<f64>,
        candidates: &mut Candidates,
        best: &mut [Best],
    ) -> u32 {
        let mut count = 0;
        let mut consider = |partners: &[u32], image: Image| {
            for (&body, best) in bodies.iter().zip(&mut *best) {
                partners.iter().for_each(|&partner| self.consider(body, partner, image, best));
            }
        };
        if self.world.records[bodies[0] as usize].role != Role::HalfSpace {
            for image in self.obstacles.images(aabb, &self.world.periods) {
                self.obstacles.search(&self.world, aabb, image, candidates);
                count += candidates.ids().len() as u32;
                consider(candidates.ids(), image);
            }
            consider(&self.half_spaces, [0; 3]);
        }
        if !self.inside.is_empty() {
            bodies.iter().zip(best).for_each(|(&body, best)| self.consider_leaving(body, best));
        }
        count
    }

    #[inline(never)]
    pub(super) fn consider(&self, body: u32, partner: u32, image: Image, best: &mut Best) {
        let Some(sensing) = self.may_meet(body, partner) else { return };
        if sensing && self.inside.contains(&(body, partner, self.world.lasting_image(body, partner, image))) {
            return;
        }
        let encounter = Encounter::new(&self.world, body, partner, image, self.now);
        if sensing {
            self.offer(
                body,
                encounter.sensor_entry(best.horizon()),
                &encounter,
                (EventKind::Enter, partner, image),
                best,
            );
        } else {
            self.offer(body, encounter.entry(best.horizon()), &encounter, (EventKind::Impact, partner, image), best);
        }
    }

    fn consider_leaving(&self, body: u32, best: &mut Best) {
        let records = &self.world.records;
        for (partner, lasting) in self.overlapping(body) {
            // A sphere plans for its pairs with obstacles.
            if records[body as usize].role == Role::Sphere || records[partner as usize].role != Role::Sphere {
                let image = self.world.present_image(body, partner, lasting);
                let encounter = Encounter::new(&self.world, body, partner, image, self.now);
                self.offer(
                    body,
                    encounter.sensor_exit(best.horizon()),
                    &encounter,
                    (EventKind::Leave, partner, image),
                    best,
                );
            }
        }
    }

    fn offer(
        &self,
        body: u32,
        forecast: Forecast,
        encounter: &Encounter,
        (kind, partner, image): (EventKind, u32, Image),
        best: &mut Best,
    ) {
        let look_again = Target::new(Action::LookAgain, partner, image);
        match forecast {
            Forecast::Clear => {}
            Forecast::ClearUntil(delay) => best.offer(delay, look_again),
            Forecast::At(delay) => {
                // A meeting after a long flight is only as exact as that flight, so it is aimed at
                // again from close by, if the position is fine enough to get there.
                let path = &encounter.path;
                let flown = delay * max_norm(&(path.velocity + path.acceleration * delay));
                let visible = flown > 1e-6 * max_norm(&self.world.flights[body as usize].position()) + 1e-100;
                if kind == EventKind::Impact && visible && flown > FAR * (path.radius + encounter.solid.rounding()) {
                    best.offer(delay * (1.0 - 1e-5), look_again);
                } else {
                    best.offer(delay, Target::new(Action::Meet(kind), partner, image));
                }
            }
        }
    }

    /// Whether the pair has sensor events, or `None` if it has no events at all.
    #[inline]
    pub(super) fn may_meet(&self, body: u32, partner: u32) -> Option<bool> {
        let (own, other) = (&self.world.records[body as usize], &self.world.records[partner as usize]);
        let sensing = own.sensor || other.sensor;
        let allowed = self.world.tag(body).allows(self.world.tag(partner));
        let planes = own.role == Role::HalfSpace && other.role == Role::HalfSpace;
        (body != partner && allowed && !planes && (sensing || own.role == Role::Sphere || other.role == Role::Sphere))
            .then_some(sensing)
    }

    /// The bodies that could have an event with this one while it is in its box, with repeats.
    pub(super) fn neighbours(&mut self, body: u32) -> Vec<(u32, Image)> {
        let (world, mut found) = (&self.world, Vec::new());
        if world.records[body as usize].role == Role::HalfSpace {
            let present =
                (0..world.records.len() as u32).filter(|&other| world.records[other as usize].role != Role::Removed);
            found.extend(present.map(|other| (other, [0; 3])));
        } else {
            let aabb = world.path_box(body);
            let with_obstacles = self.sensors > 0;
            for space in [Some(&self.spheres), with_obstacles.then_some(&self.obstacles)].into_iter().flatten() {
                for image in space.images(&aabb, &world.periods) {
                    space.search(world, &aabb, image, &mut self.candidates);
                    found.extend(self.candidates.ids().iter().map(|&other| (other, image)));
                }
            }
            found.extend(self.half_spaces.iter().map(|&other| (other, [0; 3])));
        }
        found.retain(|&(other, _)| self.may_meet(body, other).is_some());
        found
    }
}
