//! A world that goes from rest to a storm and back changes its method on the way, and none of its answers.

use rayon::prelude::*;
use sweptgrid::internals::Validate;
use sweptgrid::{Aabb, BroadPhase, Filter, RigidBody, SpatialHashGrid};
use sweptgrid_testkit::brute::{self, assert_same, may_meet};
use sweptgrid_testkit::random::{Random, Vec3, cast};

type World = BroadPhase<usize, f32>;

const BODIES: usize = 1200;
const SIDE: f64 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pace {
    Calm,
    Brisk,
    Convoy,
    Shuffle,
}

/// A half-space and fast bodies make each update read the tree, so `plain` scenes have neither.
fn body(random: &mut Random, key: usize, plain: bool) -> RigidBody<f32> {
    let centre = cast::<f32>(random.point(0.0, SIDE));
    let body = random.pick(&[0.3, 0.5]);
    let body = if random.chance(0.5) { RigidBody::sphere(centre, body) } else { RigidBody::cuboid(centre, [body; 3]) };
    match random.below(40) {
        _ if key == 0 && !plain => RigidBody::half_space([0.0, random.range(0.0, 1.0) as f32, 0.0], [0.0, 1.0, 0.0]),
        0 => body.fixed(),
        1..4 => body.with_filter(Filter::new(2, 1)),
        4..8 => {
            body.with_velocity(cast::<f32>(random.direction() * random.pick(&[0.1, if plain { 0.1 } else { 3.0 }])))
        }
        _ => body,
    }
}

/// The exact pairs, or with fat boxes those of the bodies that have one.
fn assert_pairs(world: &World, bodies: &[RigidBody<f32>], dt: f32, what: &str) {
    let mut grid = SpatialHashGrid::default();
    grid.populate_swept(bodies, dt).unwrap();
    let (fat, mut expected) =
        (Vec::from_iter((0..BODIES).map(|key| world.fat_box(key))), brute::sorted(&grid.query_pairs()));
    assert!(expected.iter().all(|&(a, b)| world.pair_id(a, b).is_some()), "{what}: a pair is missing");
    expected.retain(|&(a, b)| fat[a].is_none() || fat[b].is_none());
    let overlap = |a: usize, b: usize| fat[a].zip(fat[b]).is_some_and(|(a, b)| a.overlaps(&b));
    expected.extend(brute::pairs_where(BODIES, |a, b| overlap(a, b) && may_meet(&bodies[a], &bodies[b])));
    // The half-space reaches more fat boxes than bodies.
    let is_judged = |&(a, b): &(usize, usize)| a > 0 || fat[b].is_none();
    let [mut expected, mut found] =
        [expected, world.pairs().collect()].map(|pairs| Vec::from_iter(pairs.into_iter().filter(is_judged)));
    expected.sort_unstable();
    found.sort_unstable();
    assert_same(&found, &expected, what);
}

fn assert_query(random: &mut Random, world: &World, bodies: &[RigidBody<f32>], what: &str) {
    let (corner, mut found) = (bodies[1 + random.below(BODIES - 1)].aabb().min(), Vec::new());
    let region = Aabb::new(corner, corner + cast::<f32>(Vec3::repeat(3.0)));
    world.for_each_in_aabb(&region, |key| found.extend((key > 0).then_some(key)));
    found.sort_unstable();
    assert!(found.into_iter().eq((1..BODIES).filter(|&key| bodies[key].aabb().overlaps(&region))), "{what}");
}

fn ride(random: &mut Random, mut world: World, asks: f64, plain: bool) -> (usize, usize) {
    use Pace::*;
    let mut bodies: Vec<_> = (0..BODIES).map(|key| body(random, key, plain)).collect();
    let (mut snapshot, mut rebuilt, mut lapsed) = (world.clone(), 0, 0);
    let paces = [(Calm, 2), (Brisk, 8), (Calm, 6), (Shuffle, 4), (Brisk, 2), (Convoy, 4), (Calm, 6)];
    for (step, pace) in paces.into_iter().flat_map(|(pace, steps)| vec![pace; steps]).enumerate() {
        let what = format!("step {step}, {pace:?}");
        for key in 0..BODIES {
            let (old, way) = (&bodies[key], cast::<f32>(random.direction()));
            bodies[key] = match pace {
                _ if random.chance(0.01) => body(random, key, plain).with_position(old.position()),
                _ if old.is_fixed() || random.chance(0.05) => old.clone(),
                Calm => old.translated(way * 0.002),
                Brisk => old.translated(way * 0.4),
                Convoy => old.translated([SIDE as f32, 0.0, 0.0]),
                Shuffle => old.clone().with_position(cast::<f32>(random.point(0.0, SIDE))),
            };
            // The slot that a removal frees goes to another key.
            let other = key.saturating_sub(1);
            let removed = random.chance(0.01).then(|| [other, key].map(|key| world.remove(key)));
            removed.inspect(|_| world.set(other, bodies[other].clone()).unwrap());
            world.set(key, bodies[key].clone()).unwrap();
            if step > 0 && key % 400 == 399 && random.chance(asks) {
                assert_query(random, &world, &bodies, &what);
            }
        }
        if random.chance(0.3) {
            snapshot.clone_from(&world);
            std::mem::swap(&mut snapshot, &mut world);
        }
        let dt = random.pick(&[0.0, 1.0, 1.0, 1.0]);
        world.update(dt).unwrap();
        world.validate();
        assert_pairs(&world, &bodies, dt, &what);
        rebuilt += usize::from(world.stats().rebuilt);
        lapsed += usize::from(world.stats().nodes < BODIES / 32);
    }
    assert!(!world.stats().rebuilt, "a calm world keeps its links");
    (rebuilt, lapsed)
}

#[test]
fn pairs_and_queries_hold_through_every_change_of_method() {
    for (seed, asks, plain) in [(1, 0.0, true), (2, 0.1, true), (3, 0.0, false), (4, 1.0, false)] {
        for world in [World::new(), World::new().with_fat_boxes()] {
            let (rebuilt, lapsed) = ride(&mut Random::new(seed), world, asks, plain);
            assert!(rebuilt >= 10 && (lapsed >= 4 || seed > 1), "{rebuilt} steps rebuilt, {lapsed} with no tree");
        }
    }
}

#[test]
fn queries_from_many_threads_wait_for_one_build_of_the_tree() {
    const COUNT: usize = 50_000;
    let place = |key: usize, step: usize| [key % 64, key / 64 % 64, key / 4096 + 40 * step].map(|at| 2.0 * at as f32);
    let mut world = World::new();
    for step in 0..3 {
        (0..COUNT).for_each(|key| world.set(key, RigidBody::sphere(place(key, step), 0.5)).unwrap());
        world.update(0.0).unwrap();
    }
    assert_eq!(world.stats().nodes, 0, "a convoy keeps no tree");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let hit = |key| world.cast_ray(place(key, 2), [1.0, 0.0, 0.0], 0.75).map(|hit| hit.index);
    assert!(pool.install(|| (0..COUNT).into_par_iter().all(|key| hit(key) == Some(key))));
    assert!(world.stats().nodes > COUNT / 16);
}
