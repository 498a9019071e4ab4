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

/// A lattice of balls, whose layers are shifted one way and the other in turn.
fn place(world: &mut World, keys: std::ops::Range<usize>, shift: f32) {
    for key in keys {
        let [x, y, z] = [key % 12, key / 12 % 12, key / 144].map(|at| 1.5 * at as f32);
        world.set(key, RigidBody::sphere([x + shift * [1.0, -1.0][key / 144 % 2], y + 9.0, z], 0.5)).unwrap();
    }
}

fn slide(world: &mut World, keys: std::ops::Range<usize>, shift: f32) {
    place(world, keys, shift);
    world.update(0.0).unwrap();
}

#[test]
fn a_body_that_becomes_a_half_space_loses_its_pair_with_another_in_a_rebuild() {
    for mut world in [World::new(), World::new().with_fat_boxes()] {
        world.set(0, RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])).unwrap();
        world.set(1, RigidBody::sphere([0.0; 3], 0.5)).unwrap();
        slide(&mut world, 2..BODIES, 0.0);
        assert!(world.pairs().eq([(0, 1)]));
        world.set(1, RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0])).unwrap();
        slide(&mut world, 2..BODIES, 1.0);
        world.validate();
        assert!(world.stats().rebuilt && world.ended() == [(0, 1)] && world.pairs().next().is_none());
    }
}

#[test]
fn a_clone_of_a_world_whose_tree_has_lapsed_grows_the_same_tree() {
    for bodies in BODIES..BODIES + 4 {
        let mut world = World::new().with_fat_boxes();
        (0..9).for_each(|step| slide(&mut world, 0..bodies - step, step as f32));
        assert_eq!(world.stats().nodes, 0);
        let [first, second] = [world.clone(), world].map(|mut world| {
            (1..9).for_each(|step| slide(&mut world, 0..300, 8.0 + 0.3 * step as f32));
            let mut boxes = Vec::new();
            world.for_each_debug_box(|found| boxes.push(found.aabb));
            boxes
        });
        assert!(first == second && first.len() > bodies, "{bodies} bodies");
    }
}

#[test]
fn a_world_that_is_being_loaded_answers_in_full_and_so_do_its_copies() {
    for (seed, fixed_share) in [(1, 0.0), (2, 0.8), (3, 1.0)] {
        for mut world in [World::new(), World::new().with_fat_boxes()] {
            let random = &mut Random::new(seed);
            let mut bodies = Vec::from_iter((0..BODIES).map(|key| body(random, key, true)));
            bodies.iter_mut().filter(|_| random.chance(fixed_share)).for_each(|body| *body = body.clone().fixed());
            (0..BODIES).for_each(|key| world.set(key, bodies[key].clone()).unwrap());
            assert!(world.stats().nodes < BODIES / 32, "the load has built a tree");
            for key in (0..BODIES).step_by(7) {
                bodies[key] = body(random, key, true);
                (key % 2 == 0).then(|| world.remove(key));
                world.set(key, bodies[key].clone()).unwrap();
            }
            let mut used = World::new();
            (0..900).for_each(|key| used.set(key, body(random, key, true).fixed()).unwrap());
            slide(&mut used, 900..2000, 0.0);
            let (bystander, pairs) = (used.clone(), Vec::from_iter(used.pairs()));
            used.clone_from(&world);
            for (copy, mut world) in [world.clone(), world.clone(), used, world].into_iter().enumerate() {
                let what = format!("seed {seed}, copy {copy}");
                if copy == 0 {
                    assert_query(random, &world, &bodies, &what);
                }
                world.update(1.0).unwrap();
                assert!(world.stats().nodes > BODIES / 16, "{what}: a later step has to build a tree");
                world.validate();
                assert_pairs(&world, &bodies, 1.0, &what);
                (0..10).for_each(|_| assert_query(random, &world, &bodies, &what));
            }
            bystander.validate();
            assert!(bystander.pairs().eq(pairs));
        }
    }
}

#[test]
fn a_query_keeps_the_trees_through_a_load_and_a_shift_leaves_them_built() {
    let mut world = World::new();
    assert!(world.cast_ray([0.0; 3], [0.0, 1.0, 0.0], 20.0).is_none());
    place(&mut world, 0..BODIES, 0.0);
    assert!(world.stats().nodes > BODIES / 16);
    world.shift_origin([1.0, 0.0, 0.0]).unwrap();
    assert!(world.stats().nodes > BODIES / 16);
}

/// Where most bodies are fast their links are scanned, and where few are their lists are read.
#[test]
fn fast_bodies_lose_their_pairs_however_many_they_are() {
    for share in [0.02, 0.95] {
        for mut world in [World::new(), World::new().with_fat_boxes()] {
            let (random, mut ended) = (&mut Random::new(1), 0);
            let mut bodies = Vec::from_iter((0..BODIES).map(|key| body(random, key, true)));
            let fast = Vec::from_iter((0..BODIES).filter(|_| random.chance(share)));
            for step in 0..6 {
                for &key in &fast {
                    let velocity = cast::<f32>(Vec3::repeat(5.0) + random.direction());
                    bodies[key] = bodies[key].translated(cast::<f32>(random.direction())).with_velocity(velocity);
                }
                world.remove(fast[step]);
                (0..BODIES).for_each(|key| world.set(key, bodies[key].clone()).unwrap());
                world.update(1.0).unwrap();
                world.validate();
                assert_pairs(&world, &bodies, 1.0, &format!("share {share}, step {step}"));
                ended += world.ended().len();
            }
            assert!(ended > 3 * fast.len(), "{ended} pairs ended");
        }
    }
}

#[test]
fn a_query_now_and_then_keeps_the_tree() {
    let mut world = World::new().with_fat_boxes();
    for step in 0..400 {
        slide(&mut world, 0..BODIES, (step % 2) as f32);
        let is_kept = world.stats().nodes > 0;
        assert_eq!(is_kept, !(4..=10).contains(&step) && step <= 300, "step {step}");
        if step == 10 || step == 50 {
            assert!(world.cast_ray([0.0; 3], [0.0, 1.0, 0.0], 20.0).is_some());
        }
    }
}

/// The plates' candidates are nearly all waste and the heap's nearly all pairs, so a count that set
/// one against the other would depend on which a thread reached first.
#[test]
fn giving_up_on_wasted_searches_does_not_depend_on_the_threads() {
    let mut random = Random::new(1);
    let plate = |at: usize| Aabb::new([0.0, 1e-3 * at as f32, 0.0], [1.0, 1e-3 * (at as f32 + 0.5), 1.0]);
    for side in [-20.0, 20.0] {
        let heap: Vec<_> = (0..600).map(|_| cast::<f32>(random.point(side, side + 1.5))).collect();
        let boxes = |step: f32| {
            let heap = heap.iter().map(|&corner| Aabb::new(corner, corner + cast::<f32>(Vec3::repeat(1.0))));
            let moved = |aabb: Aabb<f32>| {
                let [low, high] = [aabb.min(), aabb.max()].map(|at| [at.x, at.y + 0.02 * step, at.z]);
                Aabb::new(low, high)
            };
            Vec::from_iter((0..1000).map(plate).map(moved).chain(heap.filter(|_| step > 0.0)))
        };
        let outcomes = [1, 2, 3, 8].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut world = BroadPhase::<usize, f32, Aabb<f32>>::new();
                for step in [0.0, 1.0] {
                    boxes(step).into_iter().enumerate().for_each(|(key, aabb)| world.set(key, aabb).unwrap());
                    world.update(0.0).unwrap();
                }
                (world.stats().rebuilt, world.began().to_vec())
            })
        });
        let last = boxes(1.0);
        let expected = brute::pairs_where(last.len(), |a, b| last[a].overlaps(&last[b]));
        assert!(outcomes.iter().all(|(rebuilt, began)| *rebuilt && *began == expected), "side {side}");
    }
}

/// One of the refused updates is the one that goes back from rebuilding to searching.
#[test]
fn a_refused_short_step_leaves_the_boxes_fit_for_a_long_one() {
    let mut refused_in_going_back = 0;
    for calm_steps in 0..8 {
        let mut world = World::new().with_cap(5);
        world.set(0, RigidBody::cuboid([1.8, -9.0, 0.0], [1.0; 3]).fixed()).unwrap();
        let step = |world: &mut World, shift: f32| {
            world.set(1, RigidBody::sphere([0.0, -9.0, 0.0], 0.5).with_velocity([0.4, 0.0, 0.0])).unwrap();
            place(world, 10..BODIES, shift);
            world.update(1.0).unwrap();
        };
        (0..5 + calm_steps).for_each(|at| step(&mut world, at.min(4) as f32));
        let rebuilt = world.stats().rebuilt;
        (2..10).for_each(|key| world.set(key, RigidBody::sphere([0.0, -99.0, 0.0], 0.5)).unwrap());
        assert!(world.update(0.0).is_err());
        refused_in_going_back += usize::from(rebuilt && !world.stats().rebuilt);
        world.validate();
        (2..10).for_each(|key| _ = world.remove(key));
        world.update(1.0).unwrap();
        assert!(world.pairs().eq([(0, 1)]), "after {calm_steps} calm steps");
    }
    assert_eq!(refused_in_going_back, 1);
}
