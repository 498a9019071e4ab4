//! Queries across empty space and at piles, at any scale, are right with spare trees and without.

use std::cell::RefCell;
use sweptgrid::nalgebra::{Vector3, convert};
use sweptgrid::{Aabb, Bounded, Filter, PointGrid, PointHit, Ray, RigidBody, Scalar, SpatialHashGrid};
use sweptgrid_testkit::brute::boxes_overlap;
use sweptgrid_testkit::checks::{epsilon, for_seeds};
use sweptgrid_testkit::random::{Random, Vec3, cast, wide};

const SIDE: f64 = 24.0;

/// A few clouds with much room between them. Lengths are in `unit`s, which is a power of two.
struct Clouds {
    corners: Vec<Vec3>,
    room: f64,
    unit: f64,
    places: Vec<Vec3>,
}

impl Clouds {
    fn new<T: Scalar>(random: &mut Random) -> Self {
        let most = if size_of::<T>() == 4 { 100 } else { 900 };
        let (unit, room) = (2f64.powi(random.pick(&[0, 0, most, -most, -most / 2])), random.log_range(50.0, 3000.0));
        let corners: Vec<_> = (0..2 + random.below(4)).map(|_| random.point(0.0, room).map(f64::round)).collect();
        let (on_lattice, piled) = (random.chance(0.3), random.pick(&[0.0, 0.0, 0.02, 0.2]));
        let place = |_| {
            let inside = if random.chance(piled) { Vec3::zeros() } else { random.point(0.0, SIDE) };
            random.pick(&corners) + if on_lattice { inside.map(f64::round) } else { inside }
        };
        Self { places: (0..6000).map(place).collect(), corners, room, unit }
    }

    fn scaled<T: Scalar>(&self, place: Vec3) -> Vector3<T> {
        cast(place * self.unit)
    }

    fn asker(&self, random: &mut Random) -> Vec3 {
        match random.below(5) {
            0 => random.pick(&self.corners),
            1 => random.pick(&self.corners) + random.point(-SIDE, SIDE).map(f64::round),
            _ => random.point(0.0, self.room),
        }
    }
}

fn points<T: Scalar>(random: &mut Random) {
    let (clouds, endless) = (Clouds::new::<T>(random), convert(f64::INFINITY));
    let (cell, period) = (convert(clouds.unit), convert((clouds.room + SIDE).ceil() * clouds.unit));
    let mut used = if random.chance(0.3) { PointGrid::periodic(cell, [period; 3]) } else { PointGrid::new(cell) };
    let used = used.as_mut().unwrap();
    used.rebuild(&Vec::from_iter(clouds.places.iter().map(|&place| clouds.scaled::<T>(place)))).unwrap();
    let k_nearest = |grid: &PointGrid<T>, asker: Vector3<T>, k: usize, one_in: usize| {
        let (mut hits, mut seen) = (vec![PointHit::default(); k], Vec::new());
        let len = grid.k_nearest(asker, endless, &mut hits, |hit| (seen.push(hit.index), hit.index % one_in == 0).1);
        hits.truncate(len);
        (hits, seen)
    };
    for _ in 0..300 {
        k_nearest(used, clouds.scaled(clouds.asker(random)), 1, 1);
    }
    for _ in 0..12 {
        let asker = clouds.scaled::<T>(clouds.asker(random));
        let (k, one_in) = (random.pick(&[1, 1, 4, 60, 255, 256, 7000]), random.pick(&[1, 1, 2, 500]));
        let mut all = Vec::new();
        used.for_each_in_radius(asker, endless, |hit| all.push(hit));
        assert_eq!(all.len(), clouds.places.len());
        all.retain(|hit| hit.index % one_in == 0);
        // Squares that overflow or vanish give way to the lengths themselves.
        let least = if size_of::<T>() == 4 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let key = |hit: &PointHit<T>| {
            let squared: f64 = hit.distance_squared.into();
            let is_lost = !(least..f64::INFINITY).contains(&squared);
            (squared, if is_lost { (wide(hit.offset) / clouds.unit).norm() } else { 0.0 }, hit.index)
        };
        all.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
        let found = k_nearest(used, asker, k, one_in);
        assert!(found.0 == all[..k.min(all.len())], "{k} nearest to {asker:?}, of one in {one_in}");
        assert!(found == k_nearest(&used.clone(), asker, k, one_in), "a clone has no trees");
    }
}

fn bodies<T: Scalar>(random: &mut Random) {
    let (clouds, endless) = (Clouds::new::<T>(random), convert(f64::INFINITY));
    let (pace, length) = (random.pick(&[0.0, 0.0, 1.0, 40.0]), |x: f64| convert::<f64, T>(x * clouds.unit));
    let body = |(k, &place): (usize, &Vec3)| {
        let radius = length(if k % 700 == 0 { 9.0 } else { 0.4 });
        let body = RigidBody::sphere(clouds.scaled::<T>(place), radius).with_filter(Filter::new(1 << (k % 2), 1));
        if k % 3 == 0 { body.fixed() } else { body.with_velocity(clouds.scaled(random.point(-pace, pace))) }
    };
    let (bodies, mut used) = (Vec::from_iter(clouds.places.iter().enumerate().map(body)), SpatialHashGrid::default());
    if pace == 0.0 { used.populate(&bodies) } else { used.populate_swept(&bodies, T::one()) }.unwrap();
    for _ in 0..300 {
        used.query(&bodies).nearest(clouds.scaled(clouds.asker(random)), endless).unwrap();
    }
    for _ in 0..12 {
        let (from, to) = (clouds.asker(random), random.pick(&clouds.places));
        let (asker, aim) = (clouds.scaled::<T>(from), clouds.scaled::<T>(to));
        let ray = Ray::new(asker, aim - asker).with_radius(length(random.pick(&[0.0, 0.0, 1.0, 3.0])));
        let (region, layers) = (Aabb::new(asker.inf(&aim), asker.sup(&aim)), random.pick(&[3, 3, 2]));
        let one_in = random.pick(&[1, 3, 500]);
        let wanted = || bodies.iter().enumerate().filter(|(k, _)| k / 2 % one_in == 0 && layers >> (k % 2) & 1 == 1);
        let hits: Vec<_> = wanted().filter_map(|(k, body)| Some((k, ray.hit(body)?.time))).collect();
        let inside: Vec<_> =
            wanted().filter(|(_, body)| boxes_overlap(&body.aabb(), &region)).map(|(k, _)| k).collect();
        let gap = |k: usize| {
            let offset = (wide(bodies[k].position()) - wide(asker)) / clouds.unit;
            (offset.norm() - if k.is_multiple_of(700) { 9.0 } else { 0.4 }).max(0.0)
        };
        let least = wanted().map(|(k, _)| gap(k)).fold(f64::MAX, f64::min);

        let transcript = |grid: &SpatialHashGrid<T>| {
            let seen = RefCell::new(Vec::new());
            let accept = |k: usize| (seen.borrow_mut().push(k), (k / 2).is_multiple_of(one_in)).1;
            let (query, mut met, mut found) = (grid.query(&bodies).in_layers(layers).matching(accept), vec![], vec![]);
            assert_eq!(query.first_hit(&ray).map(|hit| hit.time), hits.iter().map(|hit| hit.1).reduce(T::min));
            query.for_each_hit(&ray, |hit| met.push((hit.index, hit.time)));
            query.for_each_in_aabb(&region, |k| found.push(k));
            met.sort_by_key(|hit| hit.0);
            found.sort_unstable();
            assert!(met == hits && found == inside);
            assert!(gap(query.nearest(asker, endless).unwrap().index) <= least + 8.0 * epsilon::<T>() * clouds.room);
            seen.take()
        };
        assert!(transcript(&used) == transcript(&used.clone()), "a clone has no trees");
    }
}

#[test]
fn the_nearest_points_match_a_sort() {
    for_seeds(12, points::<f32>);
    for_seeds(12, points::<f64>);
}

#[test]
fn rays_regions_and_the_nearest_body_match_a_scan() {
    for_seeds(8, bodies::<f32>);
    for_seeds(8, bodies::<f64>);
}

#[test]
fn a_pile_at_the_least_distance_is_found() {
    let mut grid = PointGrid::<f64>::new(1.0).unwrap();
    for least in [5e-324, 1.5e-323, 1e-310] {
        grid.rebuild(&[[least, least, 0.0]; 1000]).unwrap();
        assert_eq!(grid.nearest([0.0; 3], f64::INFINITY, |_| true).map(|hit| hit.index), Some(0));
    }
}

#[test]
fn generic_code_may_unwind_past_a_query() {
    fn nearest<T: Scalar>(points: &PointGrid<T>, grid: &SpatialHashGrid<T>) -> bool {
        let query = || points.nearest([T::zero(); 3], T::one(), |_| true).is_none() && grid.query_pairs().is_empty();
        std::panic::catch_unwind(query).unwrap()
    }
    assert!(nearest::<f32>(&PointGrid::new(1.0).unwrap(), &SpatialHashGrid::default()));
}
