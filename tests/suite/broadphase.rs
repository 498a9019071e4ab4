//! A solver's broadphase: the cases that break other libraries.

use sweptgrid::{Aabb, BroadPhase, Error, Filter, RigidBody};

fn at(x: f64) -> RigidBody<f64> {
    RigidBody::sphere([x, 0.0, 0.0], 0.5)
}

fn world(places: &[(u64, f64)]) -> BroadPhase<u64, f64> {
    let mut world = BroadPhase::new();
    places.iter().for_each(|&(key, x)| world.set(key, at(x)).unwrap());
    world.update(0.0).unwrap();
    world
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
