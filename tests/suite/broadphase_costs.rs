//! A broadphase's work follows what changed. It is counted, never timed.

use sweptgrid::{BroadPhase, BroadPhaseStats, Filter, RigidBody};

type World = BroadPhase<u32, f32>;

/// On a lattice, and apart.
fn ball(at: u32) -> RigidBody<f32> {
    RigidBody::sphere([at % 64, at / 64 % 64, at / 4096].map(|step| 2.0 * step as f32), 0.5)
}

fn settled(count: u32, body: impl Fn(u32) -> RigidBody<f32>) -> World {
    let mut world = World::new();
    (0..count).for_each(|key| world.set(key, body(key)).unwrap());
    (0..2).for_each(|_| world.update(1.0).unwrap());
    world
}

fn step(world: &mut World) -> BroadPhaseStats {
    world.update(1.0).unwrap();
    world.stats()
}

#[test]
fn huge_movers_do_not_search_sleepers_that_they_cannot_meet() {
    const SLEEPERS: u32 = 200_000;
    // In the second, a body that had the layers of both kinds and met what both do would meet the movers.
    for filters in [[Filter::new(1, 1), Filter::new(2, 2)], [Filter::new(1, 8), Filter::new(2, 4)]] {
        let mut world = settled(SLEEPERS, |key| ball(key).with_filter(filters[key.count_ones() as usize % 2]));
        for x in [0.0, 500.0] {
            let mover = RigidBody::sphere([x, 0.0, 0.0], 1000.0).with_filter(Filter::new(4, 1));
            (0..1000).for_each(|key| world.set(SLEEPERS + key, mover.clone()).unwrap());
            let stats = step(&mut world);
            assert_eq!((stats.awake_bodies, stats.escaped_bodies, stats.candidates), (1000, 1000, 0));
            // With all awake, each body would be tested at least once.
            assert!(stats.boxes_tested <= SLEEPERS.into(), "{filters:?}: {stats}");
        }
    }
}

#[test]
fn streaming_costs_the_same_in_a_larger_world() {
    const CHUNK: u32 = 5000;
    let [small, large] = [20_000, 200_000].map(|count| {
        let mut world = settled(count, |key| if key % 20 == 0 { ball(key) } else { ball(key).fixed() });
        let between = |at: u32| ball(at).translated([0.9, 0.0, 0.0]).fixed();
        (0..CHUNK).for_each(|at| world.set(count + at, between(at)).unwrap());
        let stats = step(&mut world);
        assert_eq!((stats.awake_bodies, stats.escaped_bodies, world.began().len()), (5000, 5000, 250));
        (0..CHUNK).for_each(|at| _ = world.remove(count + at));
        let after = step(&mut world);
        assert_eq!((after.awake_bodies, after.boxes_tested, after.candidates, world.ended().len()), (0, 0, 0, 250));
        stats.boxes_tested
    });
    assert!(large <= 2 * small && large <= 200 * u64::from(CHUNK), "{small} and {large} boxes tested");
}

#[test]
fn setting_sleepers_again_costs_no_search() {
    let mut world = settled(5000, ball);
    (0..5000).for_each(|key| world.set(key, ball(if key == 7 { 5001 } else { key })).unwrap());
    let stats = step(&mut world);
    assert!(stats.awake_bodies == 1 && stats.escaped_bodies == 1 && stats.boxes_tested < 500, "{stats}");
}

#[test]
fn the_statistics_count_each_kind_of_body() {
    let mut world = settled(10, |key| if key < 4 { ball(key).fixed() } else { ball(key) });
    world.set(10, RigidBody::half_space([0.0, -9.0, 0.0], [0.0, 1.0, 0.0])).unwrap();
    step(&mut world);
    world.set(11, ball(128).with_velocity([0.0, 50.0, 50.0])).unwrap();
    world.set(12, ball(0)).unwrap();
    let report = step(&mut world).to_string();
    let expected = "13 bodies: 5 fixed, 2 awake, 1 escaped, 1 fast, 1 half-spaces\n1 pairs of 1 candidates, ";
    assert!(report.starts_with(expected), "{report}");
    assert!(world.stats().bytes >= 13 * size_of::<RigidBody<f32>>());
}
