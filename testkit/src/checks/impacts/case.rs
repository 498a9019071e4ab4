//! Pairs of bodies, set on the courses where a time of impact is hardest to get right.

use crate::figure::Figure;
use crate::outline::across;
use crate::random::{Random, Vec3, cast, wide};
use crate::specimen::{Kind, Specimen};
use sweptgrid::nalgebra::{UnitQuaternion, convert};
use sweptgrid::{RigidBody, Scalar, Tolerances};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    /// A point of each is at one place at some time.
    Aimed,
    /// They just touch or just miss, moving nearly along their surfaces.
    Grazing,
    /// Faces or edges meet that are parallel, or nearly.
    Parallel,
    /// They start in contact or overlapping, and move in any way.
    Touching,
    /// They start face to face, and slide, roll or spin on the spot.
    Sliding,
    /// They start face to face, and tremble.
    Resting,
    /// Flat shapes move in their plane.
    Planar,
}

#[derive(Clone, Debug)]
pub struct Case<T: Scalar> {
    pub motion: Motion,
    pub pair: [Specimen<T>; 2],
    pub dt: T,
    pub tolerance: Option<f64>,
    /// When they were meant to meet.
    pub planted: f64,
}

impl<T: Scalar> Case<T> {
    #[inline(never)]
    pub fn new(random: &mut Random) -> Self {
        use Motion::*;
        let motion =
            random.pick(&[Aimed, Aimed, Aimed, Aimed, Grazing, Grazing, Parallel, Touching, Sliding, Resting, Planar]);
        let dt = if random.chance(0.85) { 1.0 / 60.0 } else { 1.0 };
        let (mut pair, size) = shapes::<T>(random, motion);
        let time = if matches!(motion, Touching | Sliding | Resting) { 0.0 } else { dt * random.range(0.0, 1.05) };
        let mut normal = facing(random, &pair[0].figure());
        if matches!(motion, Parallel | Sliding | Resting) {
            let tilt = random.direction() * random.pick(&[0.0, 0.0, 0.0, 1e-12, 1e-8, 1e-4]);
            let own = facing(random, &pair[1].figure());
            let turn = UnitQuaternion::rotation_between(&own, &(tilt - normal)).unwrap_or_default();
            let turned = convert::<_, UnitQuaternion<T>>(turn) * pair[1].body.rotation();
            pair[1].body.set_rotation(turned);
        }
        let spinners = random.pick(&[[false; 2], [false; 2], [true, false], [false, true], [true; 2]]);
        for (specimen, _) in pair.iter_mut().zip(spinners).filter(|(_, spins)| *spins) {
            spin(random, specimen, motion, normal, dt);
        }

        let [a, b] = [0, 1].map(|k| pair[k].figure());
        let turns = [&a, &b].map(|figure| figure.turn_at(time));
        normal = turns[0].apply(normal);
        let is_inner = matches!(motion, Aimed | Planar) || (motion == Touching && random.chance(0.3));
        let [on_a, on_b] = [(&a, 0, normal), (&b, 1, -normal)].map(|(figure, k, way)| {
            // Directions that are all but the same give the corners of one face.
            let spread = if is_inner { 1e3 } else { 1e-9 };
            let [p, q, r] = [0; 3].map(|_| {
                let way = (way + random.point(-spread, spread)).normalize();
                figure.support(&turns[k], way) + way * figure.radius
            });
            let shares = [0; 2].map(|_| random.pick(&[0.0, 0.5, 0.3]));
            p.lerp(&q, shares[0]).lerp(&r, shares[1])
        });
        let gap = match random.below(4) {
            _ if is_inner => 0.0,
            0 => 0.0,
            1 => size * random.log_range(1e-13, 1e-2),
            2 => -size * random.log_range(1e-13, 1e-1),
            _ => size * random.range(-3e-4, 3e-4),
        };

        let fastest = random.pick(&[10.0, 10.0, 10.0, 1e3, 1e7]);
        let span = size + (a.size + b.size) * random.pick(&[0.0, 1.0, 1.0]);
        let (speed, heading) = (span * random.log_range(0.3, fastest) / dt, random.direction());
        let (aside, carried) = (heading.cross(&normal), b.spin.cross(&on_b) - a.spin.cross(&on_a));
        let sinking = normal * random.log_range(1e-12, 1e-1) * random.pick(&[0.0, 0.0, -1.0, 1.0]);
        let velocity = match motion {
            Aimed | Touching => heading * speed * random.pick(&[1.0, 1.0, 1.0, 1.0, 0.0]),
            Grazing => (aside + sinking) * speed - normal * normal.dot(&carried),
            Parallel => (aside * random.pick(&[0.0, 1.0]) - normal) * speed,
            Sliding => (aside + sinking) * speed * random.pick(&[0.0, 0.01, 1.0]) - carried * random.pick(&[0.0, 1.0]),
            Resting => heading * size * random.log_range(1e-8, 1e-3) / dt,
            Planar => heading.cross(&Vec3::y()) * speed,
        };
        let shared =
            if motion != Planar && random.chance(0.2) { random.direction() * size * 1e3 } else { Vec3::zeros() };
        pair[0].body.set_velocity(cast::<T>(shared));
        let shared = wide(pair[0].body.velocity());
        pair[1].body.set_velocity(cast::<T>(shared + velocity));
        let travel = (wide(pair[1].body.velocity()) - shared) * time;
        let mut position = a.position + (a.arm + on_a + normal * gap - on_b - b.arm - travel);
        position.y = if motion == Planar { a.position.y } else { position.y };
        pair[1].body.set_position(cast::<T>(position));
        if random.chance(0.5) {
            pair.swap(0, 1);
        }
        let tolerance = random.chance(0.1).then(|| size * random.log_range(1e-7, 1e-2));
        Self { motion, pair, dt: convert(dt), tolerance, planted: time }
    }

    pub fn bodies(&self) -> [&RigidBody<T>; 2] {
        [&self.pair[0].body, &self.pair[1].body]
    }

    pub fn figures(&self) -> [Figure; 2] {
        let [a, b] = [0, 1].map(|k| self.pair[k].figure());
        let half = Vec3::y() * 2.0 * (a.size + b.size);
        [if self.motion == Motion::Planar { a.extruded(half) } else { a }, b]
    }

    pub fn tolerances(&self) -> Tolerances {
        self.tolerance.map_or(Tolerances::new(), |tolerance| Tolerances::new().with_tolerance(tolerance).unwrap())
    }
}

/// Two bodies at rest, and about the size of the smaller.
fn shapes<T: Scalar>(random: &mut Random, motion: Motion) -> ([Specimen<T>; 2], f64) {
    let size = random.pick(&[1.0, 1.0, 1.0, 1.0, 1e-6, 1e6]);
    let ratio = random.pick(&[1.0, 1.0, 1.0, 1.0, 1.0, 0.1, 10.0, 0.03, 1e-3, 1e3]);
    let mut place = random.direction() * size * random.pick(&[0.0, 0.0, 0.0, 10.0, 1e3, 1e6]);
    // The mean of a triangle's corners must be in their plane, to the last bit.
    place.y = if motion == Motion::Planar { 0.0 } else { place.y };
    let pair = [(place, size), (Vec3::zeros(), size * ratio)].map(|(centre, own)| {
        let kind = random.pick(&Kind::BOUNDED);
        if motion == Motion::Planar {
            Specimen::flat(random, centre, own)
        } else {
            Specimen::new(random, kind, centre, own)
        }
    });
    let [a, b] = pair;
    let has_plane = motion != Motion::Planar && random.chance(0.08);
    ([if has_plane { Specimen::new(random, Kind::HalfSpace, place, size) } else { a }, b], size * ratio.min(1.0))
}

/// A unit vector that is often the normal of a face or an edge.
fn facing(random: &mut Random, figure: &Figure) -> Vec3 {
    if let Some(normal) = figure.plane {
        return normal;
    }
    let way = random.direction();
    let edge = |random: &mut Random| match figure.outline.lobes.first() {
        Some(lobe) => lobe.axes[random.below(2)],
        None => random.pick(&figure.outline.points) - random.pick(&figure.outline.points),
    };
    let first = edge(random);
    let face = (0..4).find_map(|_| first.cross(&edge(random)).try_normalize(1e-9 * first.norm_squared()));
    let side = first.cross(&way).try_normalize(0.0);
    let chosen = random.pick(&[face.or(side), face.or(side), face.or(side), side, None]).unwrap_or(way);
    chosen * random.pick(&[-1.0, 1.0])
}

/// Sets it spinning at up to 10,000 radians a second, and at times about a pivot.
fn spin<T: Scalar>(random: &mut Random, specimen: &mut Specimen<T>, motion: Motion, normal: Vec3, dt: f64) {
    let figure = specimen.figure();
    let (any, own) = (random.direction(), facing(random, &figure));
    let axis = match motion {
        Motion::Planar => Vec3::y() * random.pick(&[-1.0, 1.0]),
        Motion::Sliding | Motion::Parallel => random.pick(&[normal, normal, across(normal)[0], own, any]),
        _ => random.pick(&[any, any, any, own]),
    };
    let (least, most) = match motion {
        Motion::Resting => (1e-8 / dt, 1e-3 / dt),
        _ => random.pick(&[(1e-9, 0.1), (0.1, 10.0), (1.0, 100.0), (1.0, 100.0), (100.0, 1e4), (1e3, 1e4)]),
    };
    specimen.body.set_angular_velocity(cast::<T>(axis * random.log_range(least, most)));
    if random.chance(if figure.reach == 0.0 { 0.7 } else { 0.25 }) {
        let mut arm = random.direction() * figure.size.max(1e-9) * random.pick(&[0.3, 1.0, 3.0, 30.0]);
        arm.y = if motion == Motion::Planar { 0.0 } else { arm.y };
        specimen.body.set_pivot(cast::<T>(figure.position + arm));
    }
}
