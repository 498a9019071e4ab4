//! The `Digest` of `tests/tour.cpp`: each of Rust's answers as the numbers that its C struct should have.

use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::*;

#[derive(Default)]
pub struct Digest {
    hash: u64,
    count: usize,
}

impl Digest {
    pub fn add(&mut self, value: impl Digested) {
        value.add_to(self);
    }

    pub fn print(&mut self, label: &str) {
        let Self { hash, count } = std::mem::take(self);
        println!("{label}: {count} numbers, {hash:016x}");
    }
}

/// Adds each of the values.
macro_rules! add {
    ($digest:expr, $($value:expr),*) => {{ $({ let value = $value; $digest.add(value); })* }};
}
pub(crate) use add;

pub trait Digested {
    fn add_to(self, digest: &mut Digest);
}

impl Digested for f64 {
    fn add_to(self, digest: &mut Digest) {
        digest.hash = (digest.hash.rotate_left(23) ^ self.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        digest.count += 1;
    }
}

macro_rules! digested {
    ($([$($generics:tt)*] $type:ty, |$value:pat_param| $($part:expr),*;)*) => {
        $(impl<$($generics)*> Digested for $type {
            fn add_to(self, digest: &mut Digest) {
                let $value = self;
                add!(digest, $($part),*);
            }
        })*
    };
}

pub fn or_none(index: Option<usize>) -> usize {
    index.unwrap_or(u32::MAX as usize)
}

fn kind(kind: EventKind) -> usize {
    [EventKind::Impact, EventKind::Enter, EventKind::Leave].iter().position(|known| *known == kind).unwrap()
}

/// So many zeros.
struct Zeros(usize);

/// A scalar.
#[derive(Clone, Copy)]
pub struct Real<T>(pub T);

digested! {
    [] usize, |x| x as f64;
    [] u64, |x| x as f64;
    [] bool, |x| f64::from(x);
    [] (), |()| 0.0;
    [] Zeros, |Zeros(count)| vec![0.0; count];
    [] Pair, |pair| pair.indices();
    [] PairId, |id| id.index();
    [] Report, |r| r.elapsed, r.collisions, r.sensor_events, r.virial, r.kinematic_work, r.guard_energy;
    [A: Digested, B: Digested] (A, B), |(a, b)| a, b;
    [T: Scalar] Real<T>, |Real(x)| Into::<f64>::into(x);
    [T: Scalar] Vector3<T>, |v| Real(v.x), Real(v.y), Real(v.z);
    [T: Scalar] Point3<T>, |point| point.coords;
    [T: Scalar] Aabb<T>, |aabb| aabb.min(), aabb.max();
    [T: Scalar] DebugBox<T>, |part| part.aabb, part.kind as usize, part.depth;
    [T: Scalar] PointHit<T, usize>, |hit| hit.index, hit.offset, Real(hit.distance_squared), hit.payload;
    [T: Scalar] Event<T>, |e| e.time, e.pair, kind(e.kind), e.point, e.normal, e.triangles().map(or_none).to_vec(),
        e.conservative, e.stopped_early, or_none(None), Real(e.impulse), e.tangential_impulse, e.angular_velocities.to_vec();
    [T: Scalar] KeyedEvent<usize, T>, |e| e.time, e.keys, kind(e.kind), e.point, e.normal,
        e.triangles().map(or_none).to_vec(), e.conservative, e.stopped_early, e.id, Zeros(10);
    [T: Scalar, Id: Digested + Copy] RayHit<T, Id>, |hit| hit.index, Real(hit.time), Zeros(2), hit.point, hit.normal,
        or_none(hit.triangle()), or_none(None), false;
    [T: Scalar] NearestHit<T>, |hit| hit.index, 0.0, Real(hit.distance), 0.0, hit.point, Zeros(3),
        or_none(hit.triangle()), or_none(None), false;
    [T: Scalar] ShapeHit<T>, |hit| hit.index, Real(hit.time), 0.0, Real(hit.depth), hit.point, hit.normal,
        or_none(hit.triangle()), or_none(hit.mover_triangle()), hit.conservative;
    [T: Scalar] &RigidBody<T>, |b| b.kind() as usize, b.is_sensor(), b.position(), b.velocity(), Real(b.rotation().i),
        Real(b.rotation().w), b.angular_velocity(), Real(b.mass()), Real(b.restitution()), Real(b.friction()),
        Real(b.tangential_restitution()), Real(b.rolling_resistance()), Real(b.margin()),
        or_none(b.filter().owner().map(|owner| owner as usize)), b.filter().layers(), b.filter().meets();
}

impl<V: Digested> Digested for Vec<V> {
    fn add_to(self, digest: &mut Digest) {
        self.into_iter().for_each(|value| digest.add(value));
    }
}

impl<V: Digested> Digested for Option<V> {
    fn add_to(self, digest: &mut Digest) {
        match self {
            Some(value) => digest.add(value),
            None => digest.add(-1.0),
        }
    }
}
