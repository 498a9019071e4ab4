//! Scenes that would be quadratic to a simpler search have the right pairs, for near-linear work.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::LazyLock;
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::convert;
use sweptgrid::{Filter, GridStats, RigidBody, Scalar, Shape, SpatialHashGrid, Sweep, swept_overlap, time_of_impact};
use sweptgrid_testkit::brute::{self, assert_same, sorted};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::cliffs::{KINDS, cliff};
use sweptgrid_testkit::random::{Random, Vec3, cast, wide};

static POOLS: LazyLock<[ThreadPool; 2]> =
    LazyLock::new(|| [1, 2].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));

/// As `brute::swept_pairs`, which is too slow for so many. Boxes that miss by far are spared its test.
fn swept_pairs<T: Scalar>(bodies: &[RigidBody<T>]) -> brute::Pairs {
    let padded = |body: &RigidBody<T>| {
        let (low, high, velocity) = (wide(body.aabb().min()), wide(body.aabb().max()), wide(body.velocity()));
        let is_plane = matches!(body.shape(), Shape::HalfSpace { .. });
        let pad = if is_plane { f64::INFINITY } else { 1e-5 * (low.amax() + high.amax() + velocity.amax()) };
        [0, 1, 2].map(|a| [low[a] - pad, high[a] + pad, velocity[a]])
    };
    let boxes: Vec<_> = bodies.iter().map(padded).collect();
    brute::pairs_where(bodies.len(), |i, j| {
        let (mut enter, mut exit) = (0f64, 1f64);
        for ([low, high, speed], [other_low, other_high, other_speed]) in boxes[i].iter().zip(&boxes[j]) {
            let pace = 1.0 / (speed - other_speed);
            let (first, second) = ((other_low - high) * pace, (other_high - low) * pace);
            (enter, exit) = (enter.max(first.min(second)), exit.min(first.max(second)));
        }
        enter <= exit && brute::may_meet(&bodies[i], &bodies[j]) && swept_overlap(&bodies[i], &bodies[j], T::one())
    })
}

/// Pairs and events are those of brute force, each once, and in one order on one thread and two.
fn check<T: Scalar>(bodies: &[RigidBody<T>], name: &str) -> GridStats {
    let [alone, shared] = POOLS.each_ref().map(|pool| {
        pool.install(|| {
            let (mut grid, mut sweep) = (SpatialHashGrid::default(), Sweep::default());
            grid.populate_swept(bodies, T::one()).unwrap();
            grid.validate();
            ((grid.query_pairs(), sweep.events(bodies, T::one()).unwrap().to_vec()), grid.stats())
        })
    });
    assert!(alone.0 == shared.0 && alone.1.boxes_tested == shared.1.boxes_tested, "{name}: the threads show");
    let ((pairs, events), expected) = (alone.0, swept_pairs(bodies));
    assert_same(&sorted(&pairs), &expected, name);

    let mut impacts: Vec<_> = events.iter().map(|event| (event.pair.indices(), event.time.to_bits())).collect();
    impacts.sort_unstable();
    assert!(impacts.is_sorted_by(|a, b| a.0 < b.0), "{name}: a pair has two events");
    // A pair may be solved to touch where its boxes, which are exact, just don't.
    impacts.retain(|&((i, j), _)| swept_overlap(&bodies[i], &bodies[j], T::one()));
    let solve = |&(i, j): &(usize, usize)| {
        Some(((i, j), time_of_impact(&bodies[i], &bodies[j], T::one()).unwrap()?.time.to_bits()))
    };
    assert_same(&impacts, &Vec::from_iter(expected.iter().filter_map(solve)), name);
    alone.1
}

fn stats(kind: &str, count: usize) -> GridStats {
    let mut grid = SpatialHashGrid::<f32>::default();
    POOLS[0].install(|| grid.populate_swept(&cliff(kind, count), 1.0)).unwrap();
    grid.stats()
}

#[test]
fn each_cliff_matches_brute_force() {
    for kind in KINDS {
        // The kinetic search shares out its work from 2,500 bodies on.
        check(&cliff::<f32>(kind, 2600), kind);
        check(&cliff::<f64>(kind, 2000), kind);
    }
}

/// Where bodies cross much of their crowd, time is cut into more slices as the crowd grows, and the work goes
/// as `n^(4/3)`: 21.5 times. The slices double in steps, so it is more between some sizes, most of all where
/// a small crowd needs none.
fn most_growth(kind: &str) -> u64 {
    match kind {
        "converging" => 21,
        "converging late" | "one owner's heap in a vortex" => 23,
        "a vortex and far strays" | "a relay through a point" => 25,
        "a fixed heap under fire" | "tangent half-spaces, closing" => 28,
        "vortex" => 41,
        _ => 20,
    }
}

#[test]
fn ten_times_the_bodies_take_about_twenty_times_the_tests_at_most() {
    for kind in KINDS {
        let [small, large] = [4000, 40_000].map(|count| stats(kind, count));
        // Under one test a body, the ratio says nothing.
        let (before, after) = (small.boxes_tested.max(4000), large.boxes_tested);
        assert!(after <= most_growth(kind) * before, "{kind}: {before} and {after}");
        // A search that gives up counts no tests, but keeps the room for its pairs.
        assert!(large.bytes <= 500 * 40_000, "{kind}: {} bytes", large.bytes);
    }
}

/// Bodies that each cross much of their crowd. On a lattice every number is exact, so that many
/// touch just so, or first touch just where time is cut.
fn fast_crowd<T: Scalar>(random: &mut Random) -> Vec<RigidBody<T>> {
    let (count, on_lattice) = (random.log_range(300.0, 2000.0) as usize, random.chance(0.6));
    let side = 2f64.powi(random.pick(&[5, 6, 8]));
    let snap = |v: Vec3, step: f64| if on_lattice { (v / step).map(f64::round) * step } else { v };
    let flat = Vec3::new(1.0, 1.0, random.pick(&[1.0, 1.0, 1.0, 0.0]));
    let any_velocity = |random: &mut Random| snap(random.direction() * side * random.range(1.0, 3.0), 16.0);
    let convoys: Vec<_> = (0..6).map(|_| any_velocity(random)).collect();
    let (in_convoy, in_heap, is_tagged) =
        (random.pick(&[0.0, 0.3, 0.9]), random.pick(&[0.0, 0.0, 0.6]), random.chance(0.4));
    let most = if size_of::<T>() == 4 { 100 } else { 900 };
    let (unit, shift) = (2f64.powi(random.pick(&[0, 0, most, -most])), random.pick(&[0.0, 0.0, 65_536.0]));
    let body = |_| {
        let mut place = snap(random.point(0.0, side), 1.0);
        let mut velocity = if random.chance(in_convoy) { random.pick(&convoys) } else { any_velocity(random) };
        let mut filter = if is_tagged { Filter::ALL.part_of(random.below(4) as u32) } else { Filter::ALL };
        if random.chance(in_heap) {
            place = snap(random.point(0.0, 0.6), 0.5).add_scalar(0.5 * side);
            (velocity, filter) = (convoys[0], Filter::ALL.part_of(0));
        }
        let size = |random: &mut Random| random.pick(&[0.0, 0.125, 0.5, 0.5, 0.5, 0.5, 0.5, 1.0]);
        let (half, giant) = (Vec3::from_fn(|_, _| size(random)), if random.chance(0.01) { 8.0 } else { 1.0 });
        let centre = cast::<T>(place.component_mul(&flat).add_scalar(shift) * unit);
        let body = if random.chance(0.2) {
            RigidBody::cuboid(centre, cast::<T>(half * giant * unit))
        } else {
            RigidBody::sphere(centre, convert(half.x * giant * unit))
        };
        body.with_velocity(cast(velocity.component_mul(&flat) * unit)).with_filter(filter)
    };
    (0..count).map(body).collect()
}

#[test]
fn crowds_of_fast_bodies_match_brute_force() {
    let (fast, all) = (Cell::new(0), Cell::new(0));
    for_seeds(20, |random| {
        let (single, double) = (fast_crowd::<f32>(random), fast_crowd::<f64>(random));
        fast.set(fast.get() + check(&single, "f32").fast_bodies + check(&double, "f64").fast_bodies);
        all.set(all.get() + single.len() + double.len());
    });
    assert!(3 * fast.get() > 2 * all.get(), "{fast:?} of {all:?} were fast");
}

/// Two clouds are far apart but for a moment, in which they fly through each other.
#[test]
fn crowds_that_pass_through_each_other_cost_no_more_for_coming_from_far() {
    fn passing<T: Scalar>(count: usize, one_in: usize, (way, time): (Vec3, f64)) -> Vec<RigidBody<T>> {
        let (random, side) = (&mut Random::new(1), (count as f64).cbrt());
        let body = |k: usize| {
            let velocity = way * side * f64::from(k.is_multiple_of(one_in));
            RigidBody::sphere(cast::<T>(random.point(0.0, side) - velocity * time), convert(0.05))
                .with_velocity(cast(velocity))
        };
        (0..count).map(body).collect()
    }
    for (one_in, way, time) in
        [(2, Vec3::new(1.0, 2.0, 3.0), 0.5), (3, Vec3::new(1.0, -2.0, 0.4), 0.83), (2, -Vec3::repeat(1.0), 0.01)]
    {
        let name = format!("one in {one_in} along {way:?}");
        check(&passing::<f32>(2600, one_in, (way * 300.0, time)), &name);
        check(&passing::<f64>(2600, one_in, (way * 1e9, time)), &name);
        let [near, far] = [1e2, 1e9].map(|speed| {
            let mut grid = SpatialHashGrid::default();
            grid.populate_swept(&passing::<f64>(20_000, one_in, (way * speed, time)), 1.0).unwrap();
            grid.stats().boxes_tested
        });
        assert!(near > 0 && 4 * far <= 5 * near, "{name}: {near} and {far}");
    }
}
