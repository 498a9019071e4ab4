//! A batch of rays has the hits of its rays one by one.

use sweptgrid::{BroadPhase, Ray, RigidBody, SpatialHashGrid};
use sweptgrid_testkit::bodies::shape;
use sweptgrid_testkit::random::{Random, cast};

/// Mostly plain, and else thick, short, along an axis or nonsense.
fn any_ray(random: &mut Random) -> Ray<f32> {
    let (mut origin, mut direction) = (cast::<f32>(random.point(-5.0, 45.0)), cast::<f32>(random.direction()));
    match random.below(20) {
        0 => origin[random.below(3)] = random.raw(),
        1 => direction[random.below(3)] = random.raw(),
        2 | 3 => (0..2).for_each(|_| direction[random.below(3)] = 0.0),
        _ => {}
    }
    let ray = Ray::new(origin, direction).with_radius(random.pick(&[0.0, 0.0, 0.0, 0.0, 0.3, 4.0, -1.0]));
    ray.with_max_time(random.pick(&[f32::INFINITY, f32::INFINITY, 6.0, 0.0]))
}

#[test]
fn a_batch_has_the_first_hit_of_each_ray_on_any_number_of_threads() {
    let random = &mut Random::new(1);
    let body = |k: usize| {
        let (place, size) = (random.point(0.0, 40.0), if k.is_multiple_of(500) { 4.0 } else { 0.4 });
        if k.is_multiple_of(5) { shape(random, k % 4, place, size) } else { RigidBody::sphere(cast::<f32>(place), 0.4) }
    };
    let mut bodies: Vec<_> = (0..5000).map(body).collect();
    bodies.push(RigidBody::half_space([0.0, -3.0, 0.0], [0.0, 1.0, 0.0]));
    let (mut grid, mut world) = (SpatialHashGrid::default(), BroadPhase::<usize, f32>::new());
    grid.populate(&bodies).unwrap();
    bodies.iter().enumerate().for_each(|(key, body)| world.set(key, body.clone()).unwrap());

    let rays: Vec<_> = (0..20_000).map(|_| any_ray(random)).collect();
    let wanted = |index: usize| index % 7 != 3;
    let (in_grid, in_world) = (grid.query(&bodies).matching(wanted), world.query().matching(wanted));
    let expected: Vec<_> = rays.iter().map(|ray| in_grid.first_hit(ray)).collect();
    assert!((5000..15_000).contains(&expected.iter().flatten().count()));
    for (ray, hit) in rays.iter().zip(&expected).take(500) {
        let times = bodies.iter().enumerate().filter(|(index, _)| wanted(*index)).filter_map(|(_, body)| ray.hit(body));
        assert_eq!(hit.map(|hit| hit.time), times.map(|hit| hit.time).reduce(f32::min), "{ray:?}");
    }
    let mut hits = Vec::new();
    for threads in [3, 1] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for range in [0..20_000, 7..10, 0..0, 100..1100] {
                in_world.first_hits(&rays[range.clone()], &mut hits);
                assert!(hits == expected[range.clone()], "a broadphase, {range:?} on {threads} threads");
                hits.reverse();
                in_grid.first_hits(&rays[range.clone()], &mut hits);
                assert!(hits == expected[range.clone()], "a grid, {range:?} on {threads} threads");
            }
        });
    }
}

/// The rays cross so much empty space that a tree is built part way, while other threads wait for it.
#[test]
fn a_predicate_may_query_again_on_a_small_stack() {
    let random = &mut Random::new(2);
    let mut place = |shift: f64| cast::<f32>(random.point(0.0, 20.0).add_scalar(shift));
    let bodies: Vec<_> = (0..8000).map(|k| RigidBody::sphere(place(f64::from(k % 2) * 2000.0), 0.4)).collect();
    let aimed = |body: &RigidBody<f32>| (place(1000.0), body.position().coords);
    let rays: Vec<_> = bodies[..3000].iter().map(aimed).map(|(from, to)| Ray::new(from, to - from)).collect();
    let mut grid = SpatialHashGrid::default();
    grid.populate(&bodies).unwrap();
    let (bytes, other) = (grid.stats().bytes, grid.clone());
    let expected: Vec<_> = rays.iter().map(|ray| other.query(&bodies).matching(|k| k % 3 > 0).first_hit(ray)).collect();

    let again = |k: usize| grid.query(&bodies).first_hit(&rays[k % 3000]).is_some() && !k.is_multiple_of(3);
    let (pool, mut hits) = (rayon::ThreadPoolBuilder::new().num_threads(3).stack_size(256 << 10), Vec::new());
    pool.build().unwrap().install(|| grid.query(&bodies).matching(again).first_hits(&rays, &mut hits));
    assert!(hits == expected && grid.stats().bytes > bytes);
}
