//! A solver's broadphase: the cases that break other libraries.

use sweptgrid::nalgebra::{Quaternion, UnitQuaternion};
use sweptgrid::{Aabb, Bounded, BroadPhase, Error, Filter, RigidBody};
use sweptgrid_testkit::random::{Random, Vec3};

fn at(x: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, 0.0, 0.0], 0.5)
}

fn world(places: &[(u64, f64)]) -> BroadPhase<u64, f64> {
    let mut world = BroadPhase::new();
    places.iter().for_each(|&(key, x)| world.set(key, at(x)).unwrap());
    world.update(0.0).unwrap();
    world
}

/// An empty world with exact pairs, and one with fat boxes.
pub fn exact_and_fat<B: Bounded<f64> + Sync>() -> [BroadPhase<u64, f64, B>; 2] {
    [BroadPhase::new(), BroadPhase::new().with_fat_boxes()]
}

#[track_caller]
fn assert_step(world: &mut BroadPhase<u64, f64>, began: &[(u64, u64)], ended: &[(u64, u64)]) {
    world.update(0.0).unwrap();
    assert_eq!((world.began(), world.ended()), (began, ended));
}

#[test]
fn a_changed_filter_ends_and_begins_a_pair() {
    let mut world = world(&[(0, 0.0), (1, 0.75)]);
    world.set(1, at(0.75).with_filter(Filter::new(1, 0))).unwrap();
    assert_step(&mut world, &[], &[(0, 1)]);
    world.set(1, at(0.75)).unwrap();
    assert_step(&mut world, &[(0, 1)], &[]);
}

#[test]
fn a_new_body_in_an_old_ones_place_is_not_that_body() {
    let (mut world, mut seen) = (world(&[(0, 0.0), (1, 0.75)]), Vec::new());
    world.remove(1);
    world.set(2, at(0.75)).unwrap();
    world.for_each_in_radius([1.0, 0.0, 0.0], 0.1, |key| seen.push(key));
    assert_step(&mut world, &[(0, 2)], &[(0, 1)]);
    world.for_each_in_radius([1.0, 0.0, 0.0], 0.1, |key| seen.push(key));
    assert_eq!(seen, [2, 2]);
}

#[test]
fn the_order_of_insertion_does_not_show() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        assert_eq!(world(&order.map(|key| (key, 0.75 * key as f64))).clone().began(), [(0, 1), (1, 2)]);
    }
}

#[test]
fn a_ray_never_sees_a_stale_position() {
    let mut world = world(&[(7, 5.0)]);
    let time =
        |world: &BroadPhase<u64, f64>| world.cast_ray([0.0; 3], [1.0, 0.0, 0.0], f64::INFINITY).map(|hit| hit.time);
    assert_eq!(time(&world), Some(4.5));
    world.set(7, at(8.0)).unwrap();
    assert_eq!(time(&world), Some(7.5));
}

#[test]
fn sleeping_and_waking_keep_the_pair_and_its_id() {
    let mut world = world(&[(0, 0.0), (1, 0.75)]);
    let id = world.began_ids()[0];
    assert_step(&mut world, &[], &[]);
    world.set(1, at(0.75)).unwrap();
    assert!(world.is_asleep(0) && world.is_asleep(1));
    world.set(1, at(0.8)).unwrap();
    assert_step(&mut world, &[], &[]);
    assert!(!world.is_asleep(1) && world.pair_id(1, 0) == Some(id));
}

#[test]
fn a_rejected_body_or_step_leaves_the_rest_working() {
    let mut world = world(&[(3, 0.0), (4, 0.75), (5, 9.0)]).with_cap(1);
    assert!(world.set(4, at(f64::NAN)).unwrap_err().to_string().starts_with("body 4: position"));
    assert!(world.set_all(|key, _| Some(at(if key == 5 { f64::NAN } else { 50.0 * key as f64 }))).is_err());
    assert_step(&mut world, &[], &[]);
    world.set(5, at(-0.75)).unwrap();
    assert!(matches!(world.update(0.0), Err(Error::CapExceeded { .. })) && world.pairs().eq([(3, 4)]));
    world.remove(4);
    assert_step(&mut world, &[(3, 5)], &[(3, 4)]);
}

#[test]
fn each_bad_field_is_refused_in_place_of_a_good_body() {
    type Body = RigidBody<f64>;
    let spoilers: [fn(Body, f64) -> Body; 8] = [
        |body, x| Body::sphere(body.position(), x).with_velocity(body.velocity()),
        |body, x| body.with_mass(x),
        |body, x| body.with_restitution(x),
        |body, x| body.with_margin(x),
        |body, x| body.with_position([0.0, x * f64::MAX, 0.0]),
        |body, x| body.with_velocity([0.0, 0.0, x * f64::MAX]),
        |body, x| body.with_angular_velocity([x * f64::MAX, 0.0, 0.0]),
        |body, x| body.with_rotation(UnitQuaternion::new_unchecked(Quaternion::new(1.0, x, 0.0, 0.0))),
    ];
    for mut world in exact_and_fat() {
        for good in [at(0.0), at(0.0).with_velocity([0.01, 0.0, 0.0]), Body::cuboid([0.0; 3], [0.5; 3])] {
            world.set(1, good.clone()).unwrap();
            world.update(1.0).unwrap();
            for (field, spoil) in spoilers.iter().enumerate() {
                for bad in [f64::NAN, f64::INFINITY, -1.0] {
                    assert!(world.set(1, spoil(good.clone(), bad)).is_err(), "field {field} as {bad}");
                    assert_eq!(world.get(1), Some(&good));
                }
            }
        }
    }
}

#[test]
fn a_sleeper_that_changes_only_its_shape_is_woken() {
    let ball = |radius| RigidBody::sphere([0.0; 3], radius);
    let cube = |half| RigidBody::cuboid([0.0; 3], [half; 3]);
    let mut world = world(&[(1, 0.0), (2, 1.0 + 1e-6)]);
    assert_step(&mut world, &[], &[]);
    for (apart, touching) in [(ball(0.5), ball(0.50001)), (cube(0.5), cube(0.50001)), (ball(0.5), cube(0.50001))] {
        world.set(1, apart.clone()).unwrap();
        assert_step(&mut world, &[], &[]);
        world.set(1, touching).unwrap();
        assert_step(&mut world, &[(1, 2)], &[]);
        world.set(1, apart).unwrap();
        assert_step(&mut world, &[], &[(1, 2)]);
    }
}

#[test]
fn a_substep_can_ask_whether_it_left_the_margin() {
    let mut world = BroadPhase::<u8, f64>::default();
    world.set(0, at(0.0).with_velocity([4.0, 0.0, 0.0]).with_margin(0.25)).unwrap();
    world.update(1.0).unwrap();
    assert_eq!([2.0, 2.25, 2.3].map(|x| world.is_within_margin(0, &at(x).aabb(), 0.5)), [true, true, false]);
}

#[test]
fn it_holds_plain_boxes_and_a_fixed_crowd_costs_one_search() {
    let mut boxes = BroadPhase::<u32, f32, Aabb<f32>>::default();
    (0..2).for_each(|key| boxes.set(key, Aabb::new([0.0; 3], [1.0; 3])).unwrap());
    boxes.update(1.0).unwrap();
    assert_eq!(boxes.began(), [(0, 1)]);

    let mut world = BroadPhase::<u32, f64>::default();
    (1..=100_000).for_each(|key| world.set(key, at(0.0).fixed()).unwrap());
    for (x, pairs) in [(0.5, 100_000), (0.6, 100_000), (5.0, 0)] {
        world.set(0, at(x)).unwrap();
        world.update(1.0).unwrap();
        assert_eq!(world.pairs().count(), pairs);
    }
}

#[test]
fn clearing_ends_every_pair_and_leaves_a_working_world() {
    let mut world = world(&[(0, 0.0), (1, 0.75), (2, 9.0)]).with_cap(1);
    assert!(world.contains(1) && !world.contains(3));
    world.clear();
    assert!(
        world.is_empty() && !world.contains(1) && world.cast_ray([-5.0, 0.0, 0.0], [1.0, 0.0, 0.0], 99.0).is_none()
    );
    assert_step(&mut world, &[], &[(0, 1)]);
    [1, 2].into_iter().for_each(|key| world.set(key, at(0.0)).unwrap());
    assert_step(&mut world, &[(1, 2)], &[]);
    world.set(3, at(0.0)).unwrap();
    assert!(matches!(world.update(0.0), Err(Error::CapExceeded { cap: 1, .. })));
}

#[test]
fn removed_bodies_do_not_count_towards_the_cap() {
    for world in exact_and_fat() {
        let mut world = world.with_cap(1);
        (0..8).for_each(|key| world.set(key, at(3.0 * key as f64)).unwrap());
        (0..2).for_each(|_| assert_step(&mut world, &[], &[]));
        (0..3).for_each(|key| _ = world.remove(key));
        assert_step(&mut world, &[], &[]);
        world.set(8, RigidBody::sphere([3.0, 0.0, 0.0], 3.0)).unwrap();
        assert_step(&mut world, &[], &[]);
    }
}

#[test]
fn only_what_the_predicate_passes_counts_towards_the_cap() {
    for (world, speed) in [0.0, 100.0].into_iter().flat_map(|speed| exact_and_fat().map(|world| (world, speed))) {
        let mut world = world.with_cap(2);
        (0..3).for_each(|key| world.set(key, at(0.0).with_velocity([speed; 3])).unwrap());
        world.update_with(1.0, |_, _| false).unwrap();
        assert_eq!(world.pairs().count(), 0);
        (0..3).for_each(|key| assert!(world.wake(key)));
        assert!(matches!(world.update(1.0), Err(Error::CapExceeded { cap: 2, .. })));
        world.update_with(1.0, |a, _| a == 0).unwrap();
        assert_eq!(world.began(), [(0, 1), (0, 2)]);
    }
}

#[test]
fn near_misses_do_not_count_towards_the_cap() {
    let mut world = BroadPhase::new().with_cap(0);
    (0..50).for_each(|key| world.set(key, at(1.001 * key as f64)).unwrap());
    assert_step(&mut world, &[], &[]);
}

/// A unit box whose right face starts to move at time 2. It can't be cloned.
struct Piston {
    x: f64,
    speed: f64,
    fixed: bool,
}

impl Bounded<f64> for Piston {
    fn aabb(&self) -> Aabb<f64> {
        self.aabb_during(0.0)
    }

    fn aabb_during(&self, dt: f64) -> Aabb<f64> {
        Aabb::new([self.x, 0.0, 0.0], [self.x + 1.0 + self.speed * (dt - 2.0).max(0.0), 1.0, 1.0])
    }

    fn is_fixed(&self) -> bool {
        self.fixed
    }
}

#[test]
fn a_box_that_grows_only_late_has_its_pair_in_a_long_step() {
    for (fixed, short_steps) in [(false, 0), (false, 3), (true, 0), (true, 3)] {
        for mut world in exact_and_fat() {
            world.set(0, Piston { x: 0.0, speed: 2.0, fixed }).unwrap();
            world.set(1, Piston { x: 6.0, speed: 0.0, fixed: false }).unwrap();
            (0..short_steps).for_each(|_| world.update(1.0).unwrap());
            assert_eq!(world.pairs().count(), 0);
            world.update(5.0).unwrap();
            assert_eq!(world.began(), [(0, 1)]);
            world.update(1.0).unwrap();
            assert_eq!(world.ended(), [(0, 1)]);
        }
    }
}

#[test]
fn a_refused_long_step_leaves_boxes_that_grow_late_as_they_were() {
    for mut world in exact_and_fat() {
        (0..4).for_each(|key| world.set(key, Piston { x: 3.0 * key as f64, speed: 2.0, fixed: key < 3 }).unwrap());
        (0..2).for_each(|_| world.update(1.0).unwrap());
        let state = |world: &BroadPhase<_, _, _>| {
            world.iter().map(|(key, _)| (key, world.is_asleep(key), world.fat_box(key))).collect::<Vec<_>>()
        };
        let (before, mut world) = (state(&world), world.with_cap(0));
        assert!(matches!(world.update(5.0), Err(Error::CapExceeded { .. })));
        assert_eq!(state(&world), before);
    }
}

#[test]
fn a_body_that_jiggles_in_its_fat_box_changes_no_pair() {
    let [_, mut world] = exact_and_fat();
    for step in 0..100 {
        (0..2).for_each(|key| world.set(key, at(key as f64 * (1.0 + [1e-4, -1e-4][step % 2]))).unwrap());
        assert_step(&mut world, if step == 0 { &[(0, 1)] } else { &[] }, &[]);
        assert_eq!(world.stats().escaped_bodies, if step == 0 { 2 } else { 0 });
    }
}

#[test]
fn a_body_that_shrinks_or_stops_gives_up_its_room() {
    let [_, mut world] = exact_and_fat();
    world.set(1, at(3.0)).unwrap();
    for large in [RigidBody::sphere([0.0; 3], 9.0), at(0.0).with_velocity([2.5, 0.0, 0.0])] {
        for (body, pairs) in [(large, 1), (at(0.0), 0)] {
            world.set(0, body).and_then(|()| world.update(1.0)).unwrap();
            assert_eq!(world.pairs().count(), pairs);
        }
    }
}

#[test]
fn a_fat_box_holds_the_exact_one_far_along_one_axis() {
    let [_, mut world] = exact_and_fat();
    for x in [1e4, 1e10, 1e17, 1e40, 1e299] {
        let rod = RigidBody::capsule([0.1, 0.2, 0.3], [0.7, -0.2, -0.3], 0.01).with_position([x, 0.0, 0.0]);
        for body in [rod.clone().fixed(), rod.with_angular_velocity([3.0, 2.0, 1.0])] {
            world.set(0, body.clone()).and_then(|()| world.update(1.0)).unwrap();
            assert!(world.fat_box(0).is_some_and(|fat| fat.contains(&body.aabb_during(1.0))), "{body:?}");
        }
    }
}

#[test]
fn a_body_that_is_fixed_and_freed_keeps_its_pair_and_its_id() {
    for mut world in exact_and_fat() {
        [(0, 0.0), (1, 0.75)].into_iter().for_each(|(key, x)| world.set(key, at(x)).unwrap());
        assert_step(&mut world, &[(0, 1)], &[]);
        let id = world.pair_id(0, 1);
        for body in [at(0.75).fixed(), at(0.7), at(0.8).fixed()] {
            world.set(1, body).unwrap();
            assert_step(&mut world, &[], &[]);
            assert_eq!(world.pair_id(0, 1), id);
        }
        world.set(0, at(0.0).fixed()).unwrap();
        assert_step(&mut world, &[], &[(0, 1)]);
    }
}

#[test]
fn a_query_can_skip_sensors_and_layers() {
    let layer = |layers| Filter::new(layers, u64::MAX);
    let bodies = [at(2.0).with_filter(layer(3)).sensor(), at(4.0).with_filter(layer(1)), at(6.0).with_filter(layer(2))];
    let (mut world, mut grid) = (BroadPhase::<u64, f64>::new(), sweptgrid::SpatialHashGrid::default());
    (0..).zip(&bodies).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
    grid.populate(&bodies).unwrap();
    let ray = sweptgrid::Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
    for (layers, any, solid) in [(3, Some(0), Some(1)), (2, Some(0), Some(2)), (4, None, None)] {
        let (of_world, of_grid) = (world.query().in_layers(layers), grid.query(&bodies).in_layers(layers));
        let keys = [of_world.first_hit(&ray), of_world.without_sensors().first_hit(&ray)];
        let indices = [of_grid.first_hit(&ray), of_grid.without_sensors().first_hit(&ray)];
        assert_eq!(keys.map(|hit| hit.map(|hit| hit.index)), [any, solid]);
        assert_eq!(indices.map(|hit| hit.map(|hit| hit.index as u64)), [any, solid]);
    }
}

#[test]
fn shifting_the_origin_keeps_shared_vertices_pairs_and_ids() {
    const SIDE: usize = 8;
    let (mut random, far) = (Random::new(1), Vec3::new(1e6 / 3.0, -7e5 / 9.0, 0.1));
    let vertices: Vec<_> = (0..SIDE * SIDE)
        .map(|k| Vec3::new((k % SIDE) as f64, 0.0, (k / SIDE) as f64) + random.point(0.0, 0.3))
        .collect();
    let squares = || (0..SIDE * (SIDE - 1)).filter(|k| k % SIDE < SIDE - 1);
    let corners: Vec<_> = squares().flat_map(|k| [[k, k + 1, k + SIDE], [k + 1, k + SIDE + 1, k + SIDE]]).collect();
    for mut world in exact_and_fat() {
        for (key, [a, b, c]) in (0..).zip(corners.iter().map(|corners| corners.map(|k| vertices[k]))) {
            world.set(key, RigidBody::triangle(a, b, c).fixed()).unwrap();
        }
        world.set(1000, RigidBody::sphere([3.4, 0.0, 3.6], 1.0).sensor()).unwrap();
        world.update(1.0).unwrap();
        let (pairs, mut vertices) = (world.pairs_with_ids().collect::<Vec<_>>(), vertices.clone());
        assert!(pairs.len() > 8 && !world.sensor_events().is_empty());
        for offset in [far, -far * 0.999, Vec3::repeat(0.1)] {
            world.shift_origin(offset).unwrap();
            vertices.iter_mut().for_each(|vertex| *vertex -= offset);
            for (key, corners) in (0..).zip(&corners) {
                assert!(world.get(key).unwrap().world_points().eq(corners.map(|k| vertices[k].into())));
            }
            let inner = |k: &usize| (1..SIDE - 1).contains(&(k % SIDE)) && (1..SIDE - 1).contains(&(k / SIDE));
            for (k, next) in
                (0..SIDE * SIDE).filter(inner).flat_map(|k| [k + 1, k + SIDE, k + SIDE - 1].map(|n| (k, n)))
            {
                let above = vertices[k].lerp(&vertices[next], random.pick(&[0.0, 0.5, 1.0 / 3.0])) + Vec3::y() * 4.0;
                let ray = sweptgrid::Ray::new(above, -Vec3::y());
                assert!(world.query().without_sensors().first_hit(&ray).is_some(), "a crack below {above:?}");
            }
            assert_step(&mut world, &[], &[]);
            assert!(world.pairs_with_ids().eq(pairs.iter().copied()) && world.sensor_events().is_empty());
        }
    }
}

#[test]
fn a_refused_shift_moves_nothing() {
    let mut world = world(&[(0, 0.0), (1, 0.75), (2, 1e300)]);
    assert_step(&mut world, &[], &[]);
    assert!(world.shift_origin([f64::NAN, 0.0, 0.0]).unwrap_err().to_string().starts_with("the offset is NaN"));
    assert!(world.shift_origin([-1e300, 0.0, 0.0]).unwrap_err().to_string().starts_with("body 2: position"));
    assert!(world.get(0) == Some(&at(0.0)) && world.is_asleep(0));
}

#[test]
fn own_fat_boxes_pair_exactly_as_they_grow_shrink_and_move() {
    use sweptgrid::internals::Validate;
    use sweptgrid_testkit::random::Random;

    let (mut random, mut boxes) = (Random::new(7), [None::<Aabb<f64>>; 300]);
    let mut world = BroadPhase::<usize, f64, Aabb<f64>>::new().with_own_fat_boxes();
    for step in 0..30 {
        for _ in 0..100 {
            let key = random.below(boxes.len());
            let corner = boxes[key].map_or(random.point(0.0, 8.0), |old| old.min().coords + random.point(-0.02, 0.02));
            boxes[key] = random.chance(0.95).then(|| Aabb::new(corner, corner + random.point(0.9, 1.0)));
            match boxes[key] {
                Some(aabb) => world.set(key, aabb).unwrap(),
                None => drop(world.remove(key)),
            }
        }
        if step % 10 == 5 {
            world = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();
        }
        world.update(0.0).unwrap();
        world.validate();
        let overlap = |&(a, b): &(usize, usize)| boxes[a].zip(boxes[b]).is_some_and(|(a, b)| a.overlaps(&b));
        let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| (a, b)));
        let mut pairs: Vec<_> = world.pairs().collect();
        pairs.sort_unstable();
        assert!(!pairs.is_empty() && pairs.into_iter().eq(all.filter(overlap)), "step {step}");
    }
}
