//! Random rigid bodies and scenes of them.

use crate::layouts::{any_kind, layout};
use crate::random::{Random, Vec3, cast};
use sweptgrid::nalgebra::convert;
use sweptgrid::{Aabb, BodyKind, Filter, RigidBody, Scalar, Shape};

/// A bounded shape of about this size. One in four of its dimensions is thin or nothing.
pub fn shape<T: Scalar>(random: &mut Random, kind: usize, centre: Vec3, size: f64) -> RigidBody<T> {
    let length = |random: &mut Random| {
        size * if random.chance(0.25) { random.pick(&[0.0, 1e-6]) } else { random.range(0.2, 1.0) }
    };
    let point = |random: &mut Random, from: Vec3| from + random.direction() * length(random);
    let (a, b) = (point(random, centre), point(random, centre));
    let body = match kind {
        0 => RigidBody::sphere(cast::<T>(centre), convert(length(random))),
        1 => RigidBody::cuboid(cast::<T>(centre), cast(Vec3::from_fn(|_, _| length(random)))),
        2 => RigidBody::capsule(cast::<T>(a), cast(b), convert(0.5 * length(random))),
        _ => {
            let on_edge = a.lerp(&b, random.range(0.0, 1.0));
            RigidBody::triangle(cast::<T>(a), cast(b), cast(point(random, on_edge)))
        }
    };
    if random.chance(0.5) { body.with_rotation(random.rotation::<T>()) } else { body }
}

pub fn half_space<T: Scalar>(random: &mut Random, point: Vec3) -> RigidBody<T> {
    let normal =
        if random.chance(0.5) { random.direction() } else { Vec3::ith(random.below(3), random.pick(&[-2.0, 1.0])) };
    RigidBody::half_space(cast::<T>(point), cast(normal))
}

pub fn filter(random: &mut Random, layers: u32) -> Filter {
    let filter = Filter::new(1 << random.below(layers as usize), random.below(1 << layers) as u64);
    if random.chance(0.1) { filter.part_of(random.below(2) as u32) } else { filter }
}

/// The same body with every length times `factor`, as a sensor or not.
pub fn rebuilt<T: Scalar>(body: &RigidBody<T>, factor: T, sensor: bool) -> RigidBody<T> {
    let (at, free) = (body.position() * factor, body.clone().dynamic());
    let shape = match *body.shape() {
        Shape::Sphere { radius, .. } => RigidBody::sphere(at, radius * factor),
        Shape::HalfSpace { normal, .. } => RigidBody::half_space(at, normal),
        Shape::Cuboid { half_extents, .. } => RigidBody::cuboid(at, half_extents * factor),
        Shape::Capsule { ends: [a, b], radius, .. } => RigidBody::capsule(a * factor, b * factor, radius * factor),
        Shape::Triangle { vertices: [a, b, c], .. } => RigidBody::triangle(a * factor, b * factor, c * factor),
        _ => unreachable!("there is no other shape"),
    };
    let placed = shape.with_position(at).with_rotation(body.rotation()).with_margin(body.margin() * factor);
    let moving = placed.with_velocity(free.velocity() * factor).with_angular_velocity(free.angular_velocity());
    let new = moving.with_mass(body.mass()).with_restitution(body.restitution()).with_filter(body.filter());
    let new = if sensor { new.sensor() } else { new };
    match body.kind() {
        BodyKind::Fixed => new.fixed(),
        BodyKind::Kinematic => new.kinematic(),
        _ => new.dynamic(),
    }
}

/// Any bit patterns, and more often than not in order.
pub fn raw_box<T: Scalar>(random: &mut Random) -> Aabb<T> {
    let (ordered, sides) = (random.chance(0.8), [[0; 2]; 3].map(|ends| ends.map(|_| random.raw::<T>())));
    let sides = sides.map(|[a, b]| if ordered && b < a { [b, a] } else { [a, b] });
    Aabb::new(sides.map(|[min, _]| min), sides.map(|[_, max]| max))
}

/// Sets one field to any bit pattern.
pub fn corrupt<T: Scalar>(random: &mut Random, body: &RigidBody<T>) -> RigidBody<T> {
    let (mut vector, number) = (body.position().coords, random.raw::<T>());
    vector[random.below(3)] = number;
    match random.below(9) {
        0 | 1 => body.clone().with_position(vector),
        2 => body.clone().with_velocity(vector),
        3 => body.clone().with_angular_velocity(vector),
        4 => RigidBody::sphere(body.position(), number),
        5 => RigidBody::cuboid(body.position(), vector.abs()),
        6 => RigidBody::half_space(body.position(), vector),
        7 => body.clone().with_margin(number),
        _ => body.clone().with_mass(number),
    }
}

/// A layout of any kind, with a random mix of shapes, speeds, filters and half-spaces.
pub fn scene<T: Scalar>(random: &mut Random, count: usize) -> Vec<RigidBody<T>> {
    let kind = any_kind(random);
    let [shapes, spinning, fixed, filtered, sensors, margins, fast] =
        [0; 7].map(|_| random.pick(&[0.0, 0.0, 0.0, 0.05, 0.5, 1.0]));
    let (planes, layers) = (random.pick(&[0, 0, 1, 3]), random.pick(&[2, 9]));
    let (scale, offset) =
        (random.pick(&[1.0, 1.0, 1e-9, 1e9]), random.direction() * random.pick(&[0.0, 0.0, 1e4, 1e10]));
    let (drift, speed) = (random.direction() * random.pick(&[0.0, 0.0, 1e3]), random.pick(&[0.0, 0.1, 3.0]));
    let bullet_speed = random.pick(&[20.0, 200.0, 1e7]);
    let placed = layout(kind, count, random.below(1 << 30) as u64);
    let body = |(k, &(centre, half)): (usize, &(Vec3, Vec3))| {
        let (at, half) = ((centre + offset) * scale, half * scale);
        let mut body = if k < planes {
            let plane = half_space(random, at);
            if random.chance(0.5) { plane.kinematic() } else { plane }
        } else if random.chance(shapes) {
            let kind = random.below(4);
            shape(random, kind, at, half.max())
        } else if half.min() == half.max() {
            RigidBody::sphere(cast::<T>(at), convert(half.x))
        } else {
            RigidBody::cuboid(cast::<T>(at), cast(half))
        };
        let aimed = (placed[random.below(count)].0 - centre).try_normalize(0.0).unwrap_or_default();
        let velocity = if random.chance(fast) { aimed * bullet_speed } else { random.gaussian3() * speed };
        body.set_velocity(cast::<T>((velocity + drift) * scale));
        if random.chance(spinning) {
            body.set_angular_velocity(cast::<T>(random.direction() * random.log_range(1e-3, 30.0)));
        }
        body = if random.chance(0.95 * fixed) { body.fixed() } else { body };
        body = if random.chance(filtered) { body.with_filter(filter(random, layers)) } else { body };
        body = if random.chance(margins) { body.with_margin(convert(0.3 * scale)) } else { body };
        if random.chance(sensors) { body.sensor() } else { body }
    };
    placed.iter().enumerate().map(body).collect()
}
