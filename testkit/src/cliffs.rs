//! Scenes that have few pairs, but that one decision for the whole scene would make quadratic.

use crate::layouts::side;
use crate::random::{Random, Vec3, cast};
use sweptgrid::{Filter, RigidBody, Scalar};

pub const KINDS: [&str; 29] = [
    "rushing cluster",
    "rushing clusters",
    "rushing plates",
    "needles past a cluster",
    "converging",
    "converging late",
    "exploding",
    "vortex",
    "bullets between clouds",
    "one owner",
    "one owner, flying",
    "one owner's giants",
    "30 owners, flying",
    "one owner's heap in a vortex",
    "a fixed heap under fire",
    "two layers, flying",
    "300 one-way filters, flying",
    "a vortex and far strays",
    "a relay through a point",
    "counterflow",
    "all speeds",
    "300 filters",
    "300 one-way filters",
    "fixed heap in 300 filters",
    "tangent half-spaces",
    "tangent half-spaces, closing",
    "fixed on half-spaces",
    "one owner in half-spaces",
    "bullets along half-spaces",
];

/// The bodies of a kind, for a step of 1.
///
/// # Panics
/// If there is no such kind.
pub fn cliff<T: Scalar>(kind: &str, count: usize) -> Vec<RigidBody<T>> {
    let random = &mut Random::new(1);
    let (n, sparse) = (count as f64, side(count, 0.05));
    let ball = |centre: Vec3, radius: f64| RigidBody::sphere(cast::<T>(centre), cast::<T>(Vec3::repeat(radius)).x);
    let flying = |centre: Vec3, radius: f64, velocity: Vec3| ball(centre, radius).with_velocity(cast(velocity));
    let in_ball = |random: &mut Random, radius: f64| random.direction() * radius * random.range(0.0, 1.0).cbrt();
    let mut bodies: Vec<_> = (0..count)
        .map(|k| {
            let (place, heaped) = (random.point(-0.5, 0.5) * sparse, random.point(0.0, 0.8));
            let (aside, code) = (Vec3::x() * 2.0 * sparse, (k % 300) as u64 + 1);
            match kind {
                "rushing cluster" if k % 5 < 2 => flying(place, 0.5, Vec3::repeat(1.5 * sparse)),
                "rushing clusters" if k % 5 < 2 => {
                    let way = Vec3::from_fn(|a, _| if (k / 5) >> a & 1 == 0 { 1.0 } else { -1.0 });
                    flying(place + way * 3.0 * sparse, 0.5, way * 1.5 * sparse)
                }
                "rushing plates" if k % 5 < 2 => {
                    let (centre, half) = (Vec3::y() * k as f64 / n, Vec3::new(2.0, 0.1 / n, 2.0));
                    RigidBody::cuboid(cast::<T>(centre), cast::<T>(half)).with_velocity(cast(Vec3::y()))
                }
                "needles past a cluster" if k % 5 == 0 => ball(place + aside + Vec3::y() * 0.5 * sparse, 0.5),
                "needles past a cluster" if k % 20 == 1 => flying(place, 0.01, Vec3::new(3.0, -3.0, 3.0) * sparse),
                "rushing cluster" | "rushing clusters" | "rushing plates" | "needles past a cluster" => {
                    ball(place * 1e3, 0.5)
                }
                "converging" => flying(place * 30.0, 0.02, (random.point(-0.5, 0.5) * sparse - place * 30.0) * 2.0),
                "converging late" => flying(place * 300.0, 0.05, (random.point(0.0, sparse) - place * 300.0) / 0.99),
                "exploding" => flying(place, 0.5, place * 100.0),
                "vortex" => flying(place, 0.1, Vec3::z().cross(&place) * 3.0),
                "bullets between clouds" if k % 50 == 0 => flying(place + aside, 0.5, Vec3::repeat(1e3 * sparse)),
                "bullets between clouds" => ball(place + Vec3::repeat((k % 2) as f64 * 1e3 * sparse), 0.5),
                "one owner" | "one owner, flying" | "one owner's giants" | "two layers, flying" if k == 0 => {
                    ball(Vec3::zeros(), 0.5)
                }
                "one owner" => ball(heaped, 0.5).with_filter(Filter::ALL.part_of(7)),
                "one owner, flying" => flying(heaped, 0.5, place).with_filter(Filter::ALL.part_of(7)),
                "one owner's giants" => {
                    ball(place, if k % 10 == 0 { sparse } else { 0.5 }).with_filter(Filter::ALL.part_of(7))
                }
                "30 owners, flying" => {
                    let home = Vec3::new((k % 2) as f64, (k % 3) as f64, (k % 5) as f64) * sparse;
                    flying(heaped + home, 0.5, place).with_filter(Filter::ALL.part_of(k as u32 % 30))
                }
                "one owner's heap in a vortex" if k % 2 == 0 => ball(heaped, 0.5).with_filter(Filter::ALL.part_of(7)),
                "a vortex and far strays" if k % 3 == 0 => ball(place * 1e9, 0.1),
                "one owner's heap in a vortex" | "a vortex and far strays" => {
                    flying(place, 0.1, Vec3::z().cross(&place) * 3.0)
                }
                "a fixed heap under fire" if k % 2 == 0 => ball(heaped, 0.5).fixed(),
                "a fixed heap under fire" => {
                    let way = random.direction();
                    let past = way.cross(&place).normalize() * (3.0 + place.norm());
                    flying(past - way * sparse, 0.01, way * 2.0 * sparse)
                }
                "two layers, flying" => flying(heaped, 0.5, place).with_filter(Filter::new(1 << (k % 2), 4)),
                "300 one-way filters, flying" if k == 0 => ball(Vec3::zeros(), 0.5),
                "300 one-way filters, flying" => {
                    flying(heaped, 0.5, place).with_filter(Filter::new(1 << (k % 3) | code << 8, 1 << ((k + 1) % 3)))
                }
                "a relay through a point" => {
                    let velocity = random.direction() * n;
                    flying(velocity * -(k as f64 / n), 0.05, velocity)
                }
                "counterflow" => flying(place, 0.01, Vec3::x() * sparse * if k % 2 == 0 { 1.0 } else { -1.0 }),
                "all speeds" => flying(place, 0.05, random.direction() * random.log_range(1e-3, 1e6)),
                "300 filters" | "300 one-way filters" | "fixed heap in 300 filters" if k % 101 == 0 => {
                    ball(place + aside, 0.5)
                }
                "300 filters" => ball(heaped, 0.5).with_filter(Filter::new(code, 1 << 63)),
                "300 one-way filters" => {
                    ball(heaped, 0.5).with_filter(Filter::new(1 << (k % 3) | code << 8, 1 << ((k + 1) % 3)))
                }
                "fixed heap in 300 filters" => ball(heaped, 0.5).with_filter(Filter::new(code, u64::MAX)).fixed(),
                "tangent half-spaces" | "tangent half-spaces, closing" if k % 20 == 0 => {
                    let (way, closing) = (random.direction(), f64::from(kind.ends_with("closing")));
                    let point = way * (0.62 * sparse + 0.5 + 10.0 * closing);
                    RigidBody::half_space(cast::<T>(point), cast::<T>(-way)).with_velocity(cast(way * -10.0 * closing))
                }
                "tangent half-spaces" => ball(in_ball(random, 0.62 * sparse), 0.5),
                "tangent half-spaces, closing" => {
                    let centre = in_ball(random, 0.62 * sparse);
                    flying(centre, 0.5, centre * -0.5 * (k % 2) as f64)
                }
                "fixed on half-spaces" if k % 20 == 0 => {
                    RigidBody::half_space(cast::<T>(place), cast::<T>(random.direction())).fixed()
                }
                "fixed on half-spaces" if k == 1 => ball(place, 0.5),
                "fixed on half-spaces" => ball(place, 0.5).fixed(),
                "one owner in half-spaces" if k == 1 => ball(place, 0.5),
                "one owner in half-spaces" if k % 20 == 0 => {
                    let plane = RigidBody::half_space(cast::<T>(place), cast::<T>(random.direction()));
                    plane.with_filter(Filter::ALL.part_of(7))
                }
                "one owner in half-spaces" => ball(place, 0.5).with_filter(Filter::ALL.part_of(7)),
                "bullets along half-spaces" if k % 20 == 0 => {
                    let way = Vec3::x().cross(&random.direction()).normalize();
                    RigidBody::half_space(cast::<T>(way * (0.62 * sparse + 0.5)), cast::<T>(-way))
                }
                "bullets along half-spaces" => {
                    flying(in_ball(random, 0.62 * sparse), 0.01, Vec3::x() * random.range(-9.0, 9.0) * sparse)
                }
                _ => panic!("there is no cliff called {kind:?}"),
            }
        })
        .collect();
    random.shuffle(&mut bodies);
    bodies
}
