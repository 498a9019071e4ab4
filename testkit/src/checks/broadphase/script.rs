//! Draws the edits: bodies that creep through their fat boxes and out, and all that can interrupt them.

use super::edit::Edit;
use super::subjects::Subject;
use crate::bodies::{corrupt, filter, half_space, rebuilt, scene, shape};
use crate::checks::stored::Storable;
use crate::distance::core;
use crate::random::{Random, Vec3, cast, wide};
use std::collections::BTreeMap;
use sweptgrid::nalgebra::{UnitQuaternion, convert};
use sweptgrid::{Filter, RigidBody};

pub struct Script<T: Storable> {
    stock: Vec<RigidBody<T>>,
    /// What each key was last given, and how far it creeps in a step, in its own sizes.
    bodies: BTreeMap<u16, RigidBody<T>>,
    headings: Vec<Vec3>,
    /// The shares of the bodies that have no velocity, and that are moved in a step.
    resting: f64,
    creeping: f64,
    joints: bool,
    /// The step before which fat boxes are turned on.
    fat_from: usize,
    tame: bool,
    dt: f64,
}

/// A crowd of all shapes, of about size 1 and near the origin.
fn crowd<T: Storable>(random: &mut Random, count: usize) -> Vec<RigidBody<T>> {
    let (side, speed) = ((count as f64).cbrt() * random.pick(&[0.4, 0.8, 1.5]), random.pick(&[0.1, 1.0, 3.0]));
    let [planes, spinning, fixed, filtered, sensors, margins, fast] = [0; 7].map(|_| random.pick(&[0.0, 0.1, 0.4]));
    let body = |_| {
        let (at, kind, size) = (random.point(-side, side), random.below(4), random.pick(&[0.5, 1.0, 1.0, 3.0]));
        let mut body = match random.chance(0.2 * planes) {
            true if random.chance(0.5) => half_space(random, at),
            true => half_space(random, at).kinematic(),
            false => shape::<T>(random, kind, at, size),
        };
        body.set_velocity(cast::<T>(random.gaussian3() * if random.chance(fast) { 100.0 } else { speed }));
        if random.chance(spinning) {
            body.set_angular_velocity(cast::<T>(random.direction() * random.log_range(0.01, 10.0)));
        }
        body = body.with_mass(convert(random.pick(&[1.0, 1.0, 2.0])));
        body = body.with_restitution(convert(random.pick(&[1.0, 0.9, 0.25])));
        body = if random.chance(fixed) { body.fixed() } else { body };
        body = if random.chance(filtered) { body.with_filter(filter(random, 2)) } else { body };
        body = if random.chance(margins) { body.with_margin(convert(0.2)) } else { body };
        if random.chance(sensors + 0.1) { body.sensor() } else { body }
    };
    (0..count).map(body).collect()
}

fn size<T: Storable>(body: &RigidBody<T>) -> f64 {
    let (corners, radius) = core(body);
    corners[0].amax() + radius
}

impl<T: Storable> Script<T> {
    pub fn new(random: &mut Random, count: usize, steps: usize) -> Self {
        let (tame, pace, later) = (random.chance(0.6), random.pick(&[0.01, 0.05, 0.3]), random.below(steps));
        let fat_from = random.pick(&[0, 0, later, usize::MAX, usize::MAX]);
        let (resting, creeping) = (random.pick(&[0.0, 0.8, 1.0]), random.pick(&[0.0, 0.2, 1.0, 1.0]));
        let (joints, dt) = (random.chance(0.3), random.pick(&[0.016, 0.1, 1.0]));
        let stock = if tame { crowd(random, count) } else { scene(random, count) };
        let headings = (0..count).map(|_| random.direction() * pace).collect();
        Self { stock, bodies: BTreeMap::new(), headings, resting, creeping, joints, fat_from, tame, dt }
    }

    /// Whether every length stays far from the ends of the scalar's range.
    pub fn is_tame(&self) -> bool {
        self.tame
    }

    pub fn stock(&self) -> &[RigidBody<T>] {
        &self.stock
    }

    pub fn next_dt(&mut self, random: &mut Random) -> T {
        if random.chance(0.2) {
            self.dt = random.pick(&[0.0, 0.016, 0.017, 0.1, 1.0, 5.0]);
        }
        convert(self.dt)
    }

    pub fn edits<B: Subject<T>>(&mut self, random: &mut Random, step: usize) -> Vec<Edit<T, B>> {
        let (count, mut edits) = (self.stock.len(), Vec::new());
        if random.chance(0.03) {
            self.bodies.clear();
            edits.push(Edit::Clear);
        }
        if self.bodies.is_empty() {
            for key in 0..count {
                let body = self.draw(random, key);
                edits.push(self.set(key as u16, body));
            }
        } else {
            self.creep(random, &mut edits);
        }
        if step == self.fat_from {
            edits.insert(if random.chance(0.5) { 0 } else { edits.len() }, Edit::Fatten);
        }
        // The same key comes up again and again, as some faults need two edits of one body.
        let mut key = 0;
        for _ in 0..random.pick(&[0, 0, 1, 3, 6, count / 3]) {
            key = if random.chance(0.3) { key } else { random.below(count) as u16 };
            edits.push(self.interrupt(random, key));
        }
        if random.chance(0.06) {
            let reach = size(&self.stock[0]) * random.pick(&[0.0, 1.0, 100.0]);
            let mut offset = cast::<T>(random.direction() * reach);
            if self.tame || random.chance(0.7) {
                self.bodies.values_mut().for_each(|body| *body = body.translated(-offset));
            } else {
                offset.x = random.raw();
            }
            edits.push(Edit::ShiftOrigin(offset));
        }
        edits
    }

    fn set<B: Subject<T>>(&mut self, key: u16, body: RigidBody<T>) -> Edit<T, B> {
        let edit = Edit::Set(key, B::of(&body));
        self.bodies.insert(key, body);
        edit
    }

    fn draw(&self, random: &mut Random, at: usize) -> RigidBody<T> {
        let (mut body, rests) = (self.stock[at].clone(), random.chance(self.resting));
        if rests {
            body.set_velocity([T::zero(); 3]);
        }
        if rests && random.chance(0.8) {
            body.set_angular_velocity([T::zero(); 3]);
        }
        body
    }

    /// Most go where they were heading, or near it, and those with no velocity are pushed along.
    fn creep<B: Subject<T>>(&mut self, random: &mut Random, edits: &mut Vec<Edit<T, B>>) {
        let mut moved = BTreeMap::new();
        for (&key, body) in &mut self.bodies {
            let share = if body.is_fixed() { 0.1 * self.creeping } else { self.creeping };
            if !random.chance(share) {
                continue;
            }
            let travel = wide(body.velocity()) * self.dt * random.pick(&[1.0, 1.0, 0.98, 1.02, 0.0]);
            let way = if travel == Vec3::zeros() { self.headings[usize::from(key)] * size(body) } else { travel };
            // What has flown far is turned back, so that the crowd stays one.
            let from_start = wide(body.position()) - wide(self.stock[usize::from(key)].position());
            if self.tame && from_start.norm() > 4.0 && from_start.dot(&travel) > 0.0 {
                body.set_velocity(-body.velocity());
            }
            body.set_position(body.position() + cast::<T>(way));
            let turn = UnitQuaternion::from_scaled_axis(wide(body.angular_velocity()) * self.dt);
            if turn != UnitQuaternion::identity() {
                let turn = UnitQuaternion::new_normalize(turn.coords.map(convert::<f64, T>).into());
                body.set_rotation(turn * body.rotation());
            }
            moved.insert(key, B::of(body));
        }
        if random.chance(0.7) {
            return edits.extend(moved.into_iter().map(|(key, body)| Edit::Set(key, body)));
        }
        if random.chance(0.2) {
            let lost = RigidBody::sphere([convert(f64::NAN); 3], T::one());
            moved.insert(random.below(self.stock.len()) as u16, B::of(&lost));
        }
        edits.push(Edit::SetAll(moved));
    }

    fn interrupt<B: Subject<T>>(&mut self, random: &mut Random, key: u16) -> Edit<T, B> {
        let at = random.below(self.stock.len());
        let other = self.draw(random, at);
        let body = self.bodies.get(&key).unwrap_or(&other).clone();
        let body = match random.below(16) {
            0..=2 => {
                self.bodies.remove(&key);
                return Edit::Remove(key);
            }
            3 => return Edit::Wake(key),
            4 | 5 if self.joints => return Edit::Rejoin(key),
            6 if !self.tame => return Edit::Set(key, B::of(&corrupt(random, &body))),
            7 | 8 if body.is_fixed() => body.dynamic(),
            7 | 8 => body.fixed(),
            9 => body.with_filter(if random.chance(0.5) { Filter::ALL } else { filter(random, 2) }),
            10 => rebuilt(&body, T::one(), !body.is_sensor()),
            11 => other.with_position(body.position()),
            12 => body.with_velocity(other.velocity()).with_angular_velocity(other.angular_velocity()),
            13 => body.with_margin(convert(size(&other) * random.pick(&[0.0, 0.02, 0.5]))),
            14 => body,
            _ => other,
        };
        self.set(key, body)
    }
}
