//! Allocation and footprint. The count is global, so this binary has one test.

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;
use sweptgrid::nalgebra::convert;
use sweptgrid::{BroadPhase, HeightField, NeighbourLists, PointGrid, Ray, RigidBody, Scalar, SpatialHashGrid, Sweep};
use sweptgrid::{closest_approach, time_of_impact};
use sweptgrid_testkit::checks::meshes::model::Model;
use sweptgrid_testkit::fluid::Fluid;
use sweptgrid_testkit::layouts::{HOSTILE, USUAL};
use sweptgrid_testkit::random::{Random, Vec3, cast};
use sweptgrid_testkit::scenes::Scene;

#[global_allocator]
static COUNTER: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How often `work` allocated, and how many more bytes are held after it.
fn watch(work: impl FnOnce()) -> (usize, isize) {
    let region = Region::new(COUNTER);
    work();
    let change = region.change();
    (change.allocations + change.reallocations, change.bytes_allocated as isize - change.bytes_deallocated as isize)
}

#[test]
fn memory() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for name in [
            "sparse 300",
            "sparse 1k",
            "nested 1k",
            "dense 10k",
            "dense 21k",
            "sparse 66k",
            "dense 100k",
            "mixed 100k",
            "blobs 130k",
            "sparse 270k",
            "nested 30k",
            "rods 10k",
        ] {
            a_grid_is_small(name);
            a_warm_frame_allocates_nothing(name);
        }
        for kind in USUAL.iter().chain(&HOSTILE) {
            [1000, 1201, 2000].iter().for_each(|count| a_grid_is_small(&format!("{kind} {count}")));
        }
        warm_steps_and_queries_allocate_nothing();
        a_warm_step_of_a_fast_crowd_allocates_nothing();
        a_mesh_is_small_and_its_queries_allocate_nothing::<f32>();
        a_mesh_is_small_and_its_queries_allocate_nothing::<f64>();
        for fat in [false, true] {
            for pace in [0.002, 0.03, 0.3] {
                a_warm_broadphase_allocates_nothing(fat, pace);
            }
            snapshots_and_streaming_cost_what_changed(fat);
            churn_and_endless_falls_stay_flat(fat);
        }
        for (count, fraction) in [(4000, 0.3), (32_000, 0.3), (4000, 0.49), (5324, 0.49), (32_000, 0.49)] {
            let mut stepper = None;
            let (_, bytes) =
                watch(|| stepper.insert(Fluid::new(count, fraction, 1).stepper()).advance(2.0).map(drop).unwrap());
            assert!(bytes <= 400 * count as isize, "{} bytes a sphere", bytes / count as isize);
        }
    });
}

fn a_mesh_is_small_and_its_queries_allocate_nothing<T: Scalar>() {
    let (mut hills, mut body) = (Model::default(), None);
    hills.add_sheet(150, [Vec3::zeros(), Vec3::x() * 50.0, Vec3::z() * 50.0]);
    let hills = hills.mapped(|vertex| vertex + Vec3::y() * (vertex.x + 0.7 * vertex.z).sin());
    let corners = hills.faces.iter().flatten().map(|&vertex| hills.vertices[vertex as usize]).collect();
    let unshared =
        Model { vertices: corners, faces: (0..45_000).map(|face| [0, 1, 2].map(|k| 3 * face + k)).collect() };
    for model in [&unshared, &Model::cube(8), &hills] {
        body = None;
        let (_, bytes) = watch(|| body = Some(model.body::<T>()));
        assert!(bytes <= 60 * model.faces.len() as isize, "{} bytes a triangle", bytes / model.faces.len() as isize);
    }
    let (heights, mut field) = ([T::zero(); 10_000], None);
    let (_, bytes) = watch(|| field = Some(HeightField::new(&heights, 100, [T::one(); 2]).unwrap()));
    assert!(bytes <= 20 * 2 * 99 * 99, "{bytes} bytes");

    let (level, down) = (body.unwrap(), cast::<T>(-Vec3::y()));
    let sunk = RigidBody::cuboid(cast::<T>(Vec3::new(20.0, 1.0, 20.0)), cast(Vec3::repeat(2.0))).with_velocity(down);
    let (allocations, _) = watch(|| {
        let copy = level.clone();
        assert!(time_of_impact(&copy, &sunk, T::one()).unwrap().is_some());
        assert!(closest_approach(&copy, &sunk, T::zero()).unwrap().distance < T::zero());
        assert!(Ray::new(sunk.position(), down).with_radius(convert(0.1)).hit(&copy).is_some());
        copy.for_each_triangle_near(&sunk, T::one(), |_| {}).unwrap();
    });
    assert_eq!(allocations, 0);
}

fn a_grid_is_small(name: &str) {
    let (boxes, mut grid) = (Scene::named(name).unwrap().boxes(0), SpatialHashGrid::default());
    let (_, bytes) = watch(|| grid.populate(&boxes).unwrap());
    assert!(bytes <= 96 * boxes.len().max(1000) as isize, "{name}: {} bytes a box", bytes / boxes.len() as isize);
}

fn a_warm_frame_allocates_nothing(name: &str) {
    let (scene, mut grid, mut pairs) = (Scene::named(name).unwrap(), SpatialHashGrid::default(), Vec::new());
    grid.populate(&scene.boxes(0)).unwrap();
    grid.query_pairs_into(&mut pairs);
    for frame in 1..12 {
        let boxes = scene.boxes(frame);
        let (allocations, _) = watch(|| grid.populate(&boxes).map(|()| grid.query_pairs_into(&mut pairs)).unwrap());
        assert_eq!(allocations, 0, "{name}, frame {frame}");
    }
}

fn a_warm_step_of_a_fast_crowd_allocates_nothing() {
    let (scene, mut sweep) = (Scene::named("sparse 10k").unwrap(), Sweep::default());
    for frame in 0..12 {
        let mut random = Random::new(1);
        let bodies = scene.spheres(frame, |_| random.direction() * 10.0);
        let (allocations, _) = watch(|| assert!(!sweep.events(&bodies, 1.0).unwrap().is_empty()));
        assert!(frame < 3 || allocations == 0, "{allocations} in frame {frame}");
    }
}

fn warm_steps_and_queries_allocate_nothing() {
    let scene = Scene::named("dense 10k").unwrap();
    let (mut sweep, mut world, mut points) =
        (Sweep::default(), BroadPhase::<usize, f32>::default(), PointGrid::new(1.0).unwrap());
    let mut lists = NeighbourLists::new(1.5, 0.3).unwrap().half().with_distances();
    for frame in 0..30 {
        let mut bodies = scene.spheres(frame, |k| Vec3::repeat(if k % 100 == 0 { 30.0 } else { 0.0 }));
        bodies
            .iter_mut()
            .zip(scene.spheres(0, |_| Vec3::zeros()))
            .skip(1)
            .step_by(2)
            .for_each(|(body, start)| *body = start.fixed());
        let positions: Vec<_> = bodies.iter().map(RigidBody::position).collect();
        let (allocations, _) = watch(|| {
            assert!(!sweep.events(&bodies, 1.0).unwrap().is_empty());
            bodies.iter().enumerate().for_each(|(key, body)| world.set(key, body.clone()).unwrap());
            world.update(1.0).unwrap();
            assert!(!world.events().is_empty() && world.cast_ray(positions[0], [1.0; 3], 9.0).is_some());
            points.rebuild(&positions).unwrap();
            lists.rebuild(&points).unwrap();
            assert!(
                points.nearest(positions[0], 9.0, |hit| hit.index > 0).is_some()
                    && world.query().nearest(positions[0], 9.0).is_some()
            );
        });
        assert!(frame < 3 || allocations == 0, "{allocations} allocations in frame {frame}");
    }
}

fn empty_world(fat: bool) -> BroadPhase<usize, f32> {
    if fat { BroadPhase::new().with_fat_boxes() } else { BroadPhase::new() }
}

/// Balls that go round in circles, by `pace` a step. Some are fixed, some sensors and some fast.
fn a_warm_broadphase_allocates_nothing(fat: bool, pace: f64) {
    // A little over one turn.
    const WARM: usize = 36;
    let (mut random, mut world) = (Random::new(1), empty_world(fat));
    let orbits: Vec<_> = (0..3000).map(|_| (random.point(0.0, 20.0), random.direction(), random.direction())).collect();
    let (mut snapshot, mut regrowths, mut escapes, mut events) = (world.clone(), 0, 0, 0);
    for step in 0..70 {
        let (sine, cosine) = (0.2 * step as f64).sin_cos();
        let body = |key: usize| {
            let (centre, across, up) = orbits[key];
            let ball = RigidBody::sphere(cast::<f32>(centre + (across * cosine + up * sine) * 5.0 * pace), 0.5);
            match key % 20 {
                0 | 1 => RigidBody::sphere(cast::<f32>(centre), 0.5).fixed(),
                2 => RigidBody::cuboid(cast::<f32>(centre), [1.0; 3]).fixed().sensor(),
                3 => ball.with_velocity(cast::<f32>(across * 4.0)),
                4..10 => ball.with_velocity(cast::<f32>((up * cosine - across * sine) * pace)),
                _ => ball,
            }
        };
        let (in_step, _) = watch(|| {
            // Setting a fixed body again would copy the page that it shares with the snapshot.
            let keys = (0..orbits.len()).filter(|key| step == 0 || key % 20 > 2);
            keys.for_each(|key| world.set(key, body(key)).unwrap());
            world.update(1.0).unwrap();
            events += world.sensor_events().len();
        });
        let (in_snapshot, _) = watch(|| snapshot.clone_from(&world));
        escapes += if step < WARM { 0 } else { world.stats().escaped_bodies };
        assert!(step < WARM || in_step == 0, "{in_step} allocations in step {step}, fat {fat}, pace {pace}");
        regrowths += if step < WARM { 0 } else { in_snapshot };
    }
    // A snapshot has no headroom, so it grows when a list is longer than it has ever been.
    assert!(regrowths <= 4, "{regrowths} allocations in snapshots, fat {fat}, pace {pace}");
    let (in_rollback, _) = watch(|| {
        world.clone_from(&snapshot);
        snapshot.clone_from(&world);
    });
    assert_eq!(in_rollback, 0, "fat {fat}, pace {pace}");
    assert!(events > 1000 && (pace < 0.1 || escapes > 10_000), "{events} events and {escapes} escapes");
}

fn snapshots_and_streaming_cost_what_changed(fat: bool) {
    let ball =
        |at: usize, height: f32| RigidBody::sphere([(at % 100) as f32 * 2.0, height, (at / 100) as f32 * 2.0], 0.5);
    let [few, many] = [2000, 100_000].map(|fixed: usize| {
        let mut world = empty_world(fat);
        (0..fixed).for_each(|at| world.set(1000 + at, ball(at, 0.0).fixed()).unwrap());
        let step = |world: &mut BroadPhase<_, _>, height: f32| {
            (0..1000).for_each(|at| world.set(at, ball(at, height)).unwrap());
            world.update(1.0).unwrap();
        };
        [0.9, 0.7].into_iter().for_each(|height| step(&mut world, height));
        let mut snapshot = None;
        let (_, cloned) = watch(|| snapshot = Some(world.clone()));
        let (_, stepped) = watch(|| step(&mut world, 0.5));
        assert_eq!(stepped, 0, "a step copied what it shares");
        // What it writes to is no longer shared, so this counts the work on the tree as well.
        let (_, streamed) = watch(|| {
            (1000..1500).for_each(|at| _ = world.remove(1000 + at));
            (0..500).for_each(|at| world.set(200_000 + at, ball(at, -9.0).fixed()).unwrap());
            world.update(1.0).unwrap();
        });
        (cloned, streamed, world.stats().bytes as isize)
    });
    assert!(many.0 <= few.0 + few.0 / 20, "a clone takes {} bytes, and {} with fewer fixed bodies", many.0, few.0);
    assert!(many.1 <= many.2 / 10, "streaming copied {} of {} bytes", many.1, many.2);
}

fn churn_and_endless_falls_stay_flat(fat: bool) {
    let mut world = if fat { BroadPhase::<u64, f64>::new().with_fat_boxes() } else { BroadPhase::new() };
    let mut step = |step: u64| {
        let ball = RigidBody::sphere([(step % 97) as f64 * 0.4, 0.0, 0.0], 0.5);
        let kinds = [ball.clone().fixed(), ball.clone().sensor(), ball];
        world.set(step + 1, kinds[step as usize % 3].clone()).unwrap();
        world.set(step.saturating_sub(100), kinds[step as usize % 2].clone()).unwrap();
        world.remove(step.saturating_sub(200));
        world
            .set(
                0,
                RigidBody::sphere([0.0, -(step as f64).powi(2), 0.0], 0.5).with_velocity([
                    0.0,
                    -2.0 * step as f64,
                    0.0,
                ]),
            )
            .unwrap();
        world.update(1.0).unwrap();
        world.sensor_events();
    };
    (0..3000).for_each(&mut step);
    assert!(watch(|| (3000..20_000).for_each(step)).1 < 4096);
}
